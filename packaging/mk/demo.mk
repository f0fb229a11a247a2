# `make demo` shows a model and its data, then fits it.
.PHONY: demo
demo: all
	@printf '\n'
	@tail -n +1 models/proportion.bmod models/proportion.csv
	@printf '\n'
	$(BUILD)/bmod run models/proportion.bmod models/proportion.csv -o $(BUILD)/demo-fit --force
