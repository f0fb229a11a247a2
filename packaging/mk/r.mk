# `make r-package` writes the R source package to $(BUILD)/r. `make test-r` runs R CMD check on that in a temporary
# folder, which installs it and runs its examples and tests; and then lintr, which needs it installed.
R_TARBALL = $(abspath $(BUILD))/r/bmod_$(VERSION).tar.gz

.PHONY: r-package test-r
r-package:
	@mkdir -p $(BUILD)/r
	cd $(BUILD)/r && R CMD build $(CURDIR)/r

# The package carries libbmod, so its size is not checked. Any other note fails. An empty repository keeps the
# check off the network.
test-r: all $(BUILD)/libbmod.so $(BUILD)/include/bmod.h r-package
	site=$$(mktemp -d) && trap 'rm -rf "$$site"' EXIT && \
	    mkdir -p $$site/src/contrib && touch $$site/src/contrib/PACKAGES && \
	    echo "options(repos = c(CRAN = 'file://$$site'))" > $$site/profile && \
	    R_PROFILE_USER=$$site/profile BMOD=$(abspath $(BUILD))/bmod BMOD_BUILD=$(abspath $(BUILD)) MAKEFLAGS= LC_ALL=C.UTF-8 \
	    _R_CHECK_PKG_SIZES_=false _R_CHECK_TESTS_NLINES_=0 \
	    R CMD check --no-manual --output=$$site $(R_TARBALL) && \
	    grep -qx 'Status: OK' $$site/bmod.Rcheck/00check.log && \
	    cd r && R_LIBS=$$site/bmod.Rcheck Rscript -e 'found <- lintr::lint_dir(); print(found); quit(status = length(found) > 0)'
