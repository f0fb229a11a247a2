# `make libraries` builds libbmod, shared and static. Each holds its own LLVM, GSL and C++ library, and shows only
# the functions of bmod.h, so that it can share a process with other copies of those.
LIBRARY_OBJECTS := $(call within,library hosts/shared) $(COMPILER_OBJECTS) $(RUNTIME_OBJECTS)
# The structs of bmod.h may change with each minor release.
SONAME = libbmod.so.$(basename $(VERSION))
# hosts/shared/streams.c says why.
WRAP_STREAMS := -Wl,--wrap=stdin,--wrap=stdout,--wrap=stderr

.PHONY: libraries
libraries: $(BUILD)/libbmod.so $(BUILD)/libbmod.a $(BUILD)/include/bmod.h

# One file, with the project's headers written into it.
$(BUILD)/include/bmod.h: library/bmod.h abi/source.h support/error_record.h
	@mkdir -p $(@D)
	sed -E 's/^#include "(.*)"/cat \1/e' $< > $@

$(BUILD)/gen/exports.txt: library/bmod.h
	@mkdir -p $(@D)
	sed -nE 's/^[A-Za-z].*[ *](bmod_[a-z_]+)\(.*/\1/p' $< > $@

$(BUILD)/gen/exports.map: $(BUILD)/gen/exports.txt
	{ echo '{ global:'; sed 's/$$/;/' $<; echo 'local: *; };'; } > $@

$(BUILD)/libbmod.so: $(BUILD)/gen/exports.map $(LIBRARY_OBJECTS) | $(BUILD)/include/bmod.h
	$(CC) -shared $(LINK) $(LDFLAGS) -o $@ -static-libgcc $(WRAP_STREAMS) \
	    -Wl,--gc-sections,--no-undefined,-soname,$(SONAME),--version-script=$< \
	    $(LIBRARY_OBJECTS) $(LLVM_LIBS) $(RUNTIME_LIBS)

# C++'s unique symbols can be made local only once they are weak.
$(BUILD)/libbmod.a: $(BUILD)/gen/exports.txt $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib -static -o $(BUILD)/gen/libbmod.o $(WRAP_STREAMS) $(addprefix -u ,$(file <$<)) \
	    -Wl,--gc-sections,--force-group-allocation,--strip-debug \
	    $(LIBRARY_OBJECTS) $(filter -L% -l%,$(LLVM_LIBS)) $(CORE_LIBS)
	objcopy --wildcard --weaken-symbol='_Z*' $(BUILD)/gen/libbmod.o
	objcopy --keep-global-symbols=$< $(BUILD)/gen/libbmod.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/gen/libbmod.o
