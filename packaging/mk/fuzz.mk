# `make fuzz` runs each libFuzzer target of tests/fuzz/ for FUZZ_SECONDS, under ASan and UBSan; `make fuzz-data`
# runs one. A target's corpus grows in build/fuzz/runs/NAME, where a failing input is left too.
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_TARGETS := $(patsubst tests/fuzz/%.dict,%,$(wildcard tests/fuzz/*.dict))
# Clang's check of pointer arithmetic objects to the end of an empty list, NULL + 0, also in RapidJSON.
FUZZ_MAKE = $(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang-14 CXX=clang++-14 LLVM_CONFIG= \
    CFLAGS='-O1 -gline-tables-only -fno-sanitize=pointer-overflow'\
    SANITIZE=address,undefined,fuzzer-no-link

.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	@+$(FUZZ_MAKE) $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%-fuzzer)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers
	tests/fuzz/seeds $* $(FUZZ_BUILD)/runs/$*
	cd $(FUZZ_BUILD)/runs/$* && ../../$*-fuzzer corpus -dict=dictionary -max_len=4096 -timeout=25 \
	    -max_total_time=$(FUZZ_SECONDS) -print_final_stats=1

# Each target takes from this archive only what it needs.
$(BUILD)/libfuzzed.a: $(patsubst %.c,%.o,$(GRAMMAR)) $(BUILD)/gen/stdlib.o \
    $(call objects,$(call sources,ast lexer parser sema ir formula)) \
    $(filter-out $(OPTIONAL_OBJECTS),$(RUNTIME_OBJECTS))
	rm -f $@
	$(AR) rcs $@ $^

$(FUZZ_TARGETS:%=$(BUILD)/%-fuzzer): $(BUILD)/%-fuzzer: $(call objects,tests/fuzz/% tests/fuzz/harness) $(BUILD)/libfuzzed.a
	$(CXX) -pthread -fsanitize=address,undefined,fuzzer -o $@ $^ $(CORE_LIBS) -lm
