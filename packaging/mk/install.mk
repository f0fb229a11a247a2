# `make install` and `make uninstall` honour PREFIX and DESTDIR. `make dist` and `make deb` write to $(BUILD).
PREFIX ?= /usr/local
VERSION := $(file <VERSION)
HOME_DIR = $(DESTDIR)$(PREFIX)/lib/bmod
LIB = $(DESTDIR)$(PREFIX)/lib
SHARE = $(DESTDIR)$(PREFIX)/share

# Each file that lies outside bmod's own folders, as SOURCE:PLACE under share/.
SHARED_FILES = $(BUILD)/bmod.1:man/man1/bmod.1 \
    packaging/share/completion/bmod.bash:bash-completion/completions/bmod \
    packaging/share/completion/_bmod:zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_bmod \
    $(foreach part,syntax ftdetect ftplugin,packaging/share/vim/$(part)/bmod.vim:vim/vimfiles/$(part)/bmod.vim)

VERSIONED_SOURCES := hosts/cli/main.c library/call.c runtime/fit/manifest.c
VERSIONED := $(call objects,$(VERSIONED_SOURCES)) $(VERSIONED_SOURCES:%=$(BUILD)/lint/%.ok)
$(VERSIONED): VERSION
$(VERSIONED): private INCLUDES += -DBMOD_VERSION='"$(VERSION)"'

$(BUILD)/bmod.1: packaging/scripts/man-page packaging/share/bmod.1.in $(BUILD)/bmod
	packaging/scripts/man-page $(BUILD)/bmod packaging/share/bmod.1.in > $@

$(BUILD)/bmod.pc: packaging/share/bmod.pc VERSION
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

.PHONY: install uninstall dist deb test-install
# bmod finds the sampler's libraries beside itself, so what is on the PATH is a link.
install: all libraries $(BUILD)/bmod.1 $(BUILD)/bmod.pc
	install -D -s -t "$(HOME_DIR)" $(BUILD)/bmod
	install -m 644 -t "$(HOME_DIR)" $(BUILD)/libbmod-*.a
	$(call fill-home,$(HOME_DIR)/cmdstan)
	install -d "$(DESTDIR)$(PREFIX)/bin"
	ln -sf ../lib/bmod/bmod "$(DESTDIR)$(PREFIX)/bin/bmod"
	install -s -m 644 $(BUILD)/libbmod.so "$(LIB)/$(SONAME)"
	ln -sf $(SONAME) "$(LIB)/libbmod.so"
	install -m 644 -t "$(LIB)" $(BUILD)/libbmod.a
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" $(BUILD)/include/bmod.h
	install -D -m 644 -t "$(LIB)/pkgconfig" $(BUILD)/bmod.pc
	for pair in $(SHARED_FILES); do install -D -m 644 "$${pair%:*}" "$(SHARE)/$${pair#*:}" || exit; done
	find README.md CHANGELOG.md LICENSE docs models -type f -exec install -D -m 644 {} "$(SHARE)/doc/bmod/{}" ';'
	install -D -m 644 -t "$(SHARE)/bmod/vscode" packaging/share/vscode/*

uninstall:
	rm -rf "$(HOME_DIR)" "$(SHARE)/doc/bmod" "$(SHARE)/bmod"
	rm -f "$(DESTDIR)$(PREFIX)/bin/bmod" "$(DESTDIR)$(PREFIX)/include/bmod.h"
	rm -f "$(LIB)/$(SONAME)" "$(LIB)/libbmod.so" "$(LIB)/libbmod.a" "$(LIB)/pkgconfig/bmod.pc"
	for pair in $(SHARED_FILES); do rm -f "$(SHARE)/$${pair#*:}"; done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=bmod-$(VERSION)/ -o $(BUILD)/bmod-$(VERSION).tar.gz HEAD

deb: all libraries $(BUILD)/bmod.1
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb
	packaging/scripts/debian-package $(BUILD)/deb $(VERSION) $(BUILD)

test-install: all libraries $(BUILD)/bmod.1 $(BUILD)/bmod.pc
	MAKE="$(MAKE)" tests/install/run
