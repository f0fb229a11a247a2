# `make bench` times bmod beside CmdStan. ARGS passes options; see `python3 -m bench --help`.
.PHONY: bench
bench: all
	@python3 -m bench --bmod $(BUILD)/bmod $(ARGS)
