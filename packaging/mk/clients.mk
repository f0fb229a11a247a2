# `make test-clients` tries fits, samplers, libraries and the folder of `bmod home` with Stan's own clients, which it
# installs from conda-forge. brms loads rstan, whose build there does not load with a later RcppParallel.
CLIENTS = packaging/scripts/conda-prefix cmdstanpy 1.3 cmdstan=2.39 arviz-base=1.3 r-cmdstanr=0.9 r-brms=2.23 \
    r-rcppparallel=5.1.9 r-mass r-survival

.PHONY: test-clients
test-clients: all
	prefix=$$($(CLIENTS)) && BMOD=$(abspath $(BUILD))/bmod CMDSTAN=$$prefix/bin/cmdstan PATH="$$prefix/bin:$$PATH" \
	    CC=$$(command -v $(CC)) MAKEFLAGS= python -B -m unittest discover --start-directory tests/clients
