# `make test-clients` tries fits, samplers and libraries with Stan's own clients, which it installs from conda-forge.
CLIENTS = packaging/scripts/conda-prefix cmdstanpy 1.3 cmdstan=2.39 arviz-base=1.3 r-cmdstanr=0.9

.PHONY: test-clients
test-clients: all
	prefix=$$($(CLIENTS)) && BMOD=$(abspath $(BUILD))/bmod CMDSTAN=$$prefix/bin/cmdstan PATH="$$prefix/bin:$$PATH" \
	    CC=$$(command -v $(CC)) python -B -m unittest discover --start-directory tests/clients
