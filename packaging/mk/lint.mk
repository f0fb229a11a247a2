# `make lint` checks layout and runs the static checkers; `make format` fixes layout.
# `make build/lint/support/arena.c.ok` runs clang-tidy on one file.
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
RUFF ?= $(or $(shell command -v ruff),"$$(packaging/scripts/conda-prefix ruff 0.16)/bin/ruff")

FORMATTED := $(sort $(shell find $(LAYERS) docs tests bench -name '*.[ch]' -o -name '*.cpp') $(wildcard r/src/*.[ch]))
# The C++ in bench/ includes Stan's headers. LINT_BENCH=1 has clang-tidy read it too, installing CmdStan.
TIDIED := $(call sources,$(LAYERS) tests $(if $(LINT_BENCH),bench)) $(wildcard r/src/*.c)
TIDY_STAMPS := $(TIDIED:%=$(BUILD)/lint/%.ok)
TIDY_FLAGS = $(if $(filter %.c,$<),-std=gnu11,-std=c++17) $(INCLUDES) $(CPPFLAGS)

.PHONY: lint lint-format lint-layers lint-tidy lint-python lint-shell format
lint: lint-format lint-layers lint-tidy lint-python lint-shell

lint-format:
	@$(CLANG_FORMAT) --dry-run -Werror $(FORMATTED)

lint-layers:
	@packaging/scripts/check-layers $(LAYERS)

lint-tidy: $(TIDY_STAMPS)

lint-python:
	$(RUFF) check --no-cache bench python tests/python $(wildcard tests/clients)
	$(RUFF) format --no-cache --check bench python tests/python $(wildcard tests/clients)
	mypy --strict --cache-dir $(BUILD)/lint/mypy bench

lint-shell:
	shellcheck .ci/run r/configure r/cleanup tests/fuzz/seeds packaging/cmdstan/program packaging/cmdstan/examples/bernoulli/bernoulli \
	    $(shell grep -l '^#!/.*sh$$' packaging/scripts/*)

$(BUILD)/lint/bench/%.ok: CPPFLAGS += $(shell python3 -m bench.cmdstan)

R_TIDY_STAMPS := $(filter $(BUILD)/lint/r/%,$(TIDY_STAMPS))
$(R_TIDY_STAMPS): $(BUILD)/include/bmod.h
$(R_TIDY_STAMPS): CPPFLAGS += -DR_NO_REMAP -isystem $(BUILD)/include $(patsubst -I%,-isystem %,$(shell R CMD config --cppflags))

# Without carets, the compiler does not count aloud the warnings it hid in system headers.
$(BUILD)/lint/%.ok: % .clang-tidy | $(GRAMMAR)
	@mkdir -p $(@D)
	@echo clang-tidy $<
	@$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics
	@$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@touch $@

format:
	$(CLANG_FORMAT) -i $(FORMATTED)

-include $(wildcard $(TIDY_STAMPS:.ok=.d))
