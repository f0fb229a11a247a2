# `make` builds build/bmod, and `make libraries` libbmod.
# BUILD names another folder; SANITIZE=address,undefined instruments it.
include packaging/mk/packages.mk

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla $(if $(WERROR),-Werror)
C_WARNINGS := -Wstrict-prototypes -Wmissing-prototypes
INCLUDES := -D_GNU_SOURCE -I. -I$(BUILD)/gen
COMMON = $(INCLUDES) $(WARNINGS) -MMD -MP -fPIC -fno-semantic-interposition -fno-math-errno -pthread \
    -ffunction-sections -fdata-sections $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
LINK := -fuse-ld=gold -pthread $(if $(SANITIZE),-fsanitize=$(SANITIZE))
# The libraries are static, so that a built sampler stands alone and bmod starts quickly.
CORE_LIBS := -lgsl -lgslcblas -ljansson -lcsv -lutf8proc -lz -lstdc++
RUNTIME_LIBS := -Wl,-Bstatic $(CORE_LIBS) -Wl,-Bdynamic -lm

# LLVM 19 or newer. With none (or `make LLVM_CONFIG=`), bmod has the C back end only.
LLVM_CONFIG ?= $(firstword $(foreach name,$(addprefix llvm-config,-19 -20 -21 -22),$(shell command -v $(name))) \
    $(if $(shell llvm-config --version 2>/dev/null | grep -E '^(19|[2-9][0-9])\.'),llvm-config))
ifneq ($(LLVM_CONFIG),)
  LLVM := $(shell $(LLVM_CONFIG) --includedir) $(shell $(LLVM_CONFIG) --libdir)
  INCLUDES += -isystem $(firstword $(LLVM)) -DBMOD_WITH_LLVM
  LLVM_LIBS := -L$(lastword $(LLVM)) $(shell $(LLVM_CONFIG) --link-static --libs orcjit native passes) \
      -Wl,-Bstatic -lzstd -Wl,-Bdynamic
else
  LEFT_OUT := codegen/llvm/%
endif
SAMPLER_LINK := $(LINK) -Wl,--build-id=none -Wl,-Bstatic -lgsl -lgslcblas -Wl,-Bdynamic -lm
INCLUDES += -DBMOD_SAMPLER_LINK='$(foreach word,$(SAMPLER_LINK),"$(word)",)'
HOST_LINK := $(LINK) -Wl,--gc-sections -no-pie -static-libgcc

sources = $(filter-out $(LEFT_OUT),$(sort $(shell find $1 -name '*.c' -o -name '*.cpp')))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $1))

# The product's folders, from the top down. Each includes only from itself and those after it.
LAYERS := hosts library present analysis formula codegen ir sema parser lexer ast runtime abi support

GRAMMAR := $(BUILD)/gen/parser.tab.c $(BUILD)/gen/lexer.yy.c
STDLIB := $(sort $(shell find stdlib -name '*.bmod'))
within = $(call objects,$(call sources,$1))
RUNTIME_OBJECTS := $(call within,runtime abi support)
COMPILER_OBJECTS := $(call within,$(filter-out hosts library runtime abi support,$(LAYERS))) \
    $(patsubst %.c,%.o,$(GRAMMAR)) $(BUILD)/gen/stdlib.o $(BUILD)/gen/symbols.o
CLI_OBJECTS := $(call within,hosts/cli hosts/home hosts/cmdstan hosts/common)
TEST_OBJECTS := $(call objects,$(filter-out tests/fuzz/%,$(call sources,tests)))

.PHONY: all test clean
all: $(BUILD)/bmod $(BUILD)/libbmod-sampler.a

# The part that every sampler needs is linked beforehand into one object. That takes most of the time out of the
# link in `bmod build`.
PRELINK = $(CC) -r -nostdlib -Wl,--force-group-allocation,--discard-all,--strip-debug -o $@ -T $^ -static
OPTIONAL_OBJECTS := $(call within,runtime/kernels runtime/special)
# All that a sampler has of the analysis: the approximations to a posterior.
APPROXIMATION_OBJECTS := $(call within,analysis/approximate analysis/mode analysis/draws/psis.c analysis/draws/arrays.c)

$(BUILD)/gen/sampler-core.o: packaging/prelink.ld $(call within,hosts/standalone hosts/cmdstan hosts/common) \
    $(APPROXIMATION_OBJECTS) $(filter-out $(OPTIONAL_OBJECTS),$(RUNTIME_OBJECTS))
	$(PRELINK) $(CORE_LIBS)

# One object, so that a library that needs any of BridgeStan's functions has them all.
$(BUILD)/gen/bridgestan.o: $(call within,hosts/bridgestan)
	$(CC) -r -nostdlib -o $@ $^

# What `bmod build` links a model with; bmod looks for it beside itself.
$(BUILD)/libbmod-sampler.a: $(BUILD)/gen/sampler-core.o $(OPTIONAL_OBJECTS) $(BUILD)/gen/bridgestan.o \
    $(call within,hosts/shared)
	rm -f $@
	$(AR) rcs $@ $^
	strip --strip-debug $@

$(BUILD)/bmod: $(CLI_OBJECTS) $(COMPILER_OBJECTS) $(RUNTIME_OBJECTS) | $(BUILD)/cmdstan/makefile
	$(CC) $(HOST_LINK) $(LDFLAGS) -o $@ $^ $(LLVM_LIBS) $(RUNTIME_LIBS)

$(BUILD)/tests: $(TEST_OBJECTS) $(filter-out %/main.o,$(CLI_OBJECTS)) $(call within,library) $(COMPILER_OBJECTS) \
    $(RUNTIME_OBJECTS)
	$(CC) $(HOST_LINK) $(LDFLAGS) -o $@ $^ $(LLVM_LIBS) $(RUNTIME_LIBS) -lcmocka

$(BUILD)/obj/%.o: %.c | $(GRAMMAR)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(COMMON) $(C_WARNINGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -fno-exceptions $(COMMON) $(CXXFLAGS) -c -o $@ $<

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(GRAMMAR)
	$(CC) -std=gnu11 $(COMMON) $(CFLAGS) -c -o $@ $<

$(BUILD)/gen/parser.tab.c: parser/parser.y
	@mkdir -p $(@D)
	bison -Wall -Werror --header=$(@:.c=.h) -o $@ $<

$(BUILD)/gen/lexer.yy.c: lexer/lexer.l
	@mkdir -p $(@D)
	flex --header-file=$(@:.c=.h) -o $@ $<

$(BUILD)/gen/stdlib.c: packaging/scripts/embed-stdlib $(STDLIB)
	@mkdir -p $(@D)
	packaging/scripts/embed-stdlib $(STDLIB) > $@

$(BUILD)/gen/symbols.c: packaging/scripts/list-symbols $(call within,runtime analysis)
	@$^ > $@

test: all $(BUILD)/libbmod.so $(BUILD)/tests
	$(BUILD)/tests

clean:
	rm -rf $(BUILD)

include $(filter-out packaging/mk/packages.mk,$(sort $(wildcard packaging/mk/*.mk)))

.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)
