# This folder stands in for CmdStan's, so that cmdstanr, cmdstanpy and brms run models on bmod.
# `make PATH/model` makes a launcher of PATH/model.stan. No compiler is needed.
CMDSTAN_VERSION := 2.39.0

-include make/local

MAKEFLAGS += --no-builtin-rules
quoted = '$(subst ','\'',$1)'

.PHONY: help build clean clean-all
help:
	@echo 'This is bmod, standing in for CmdStan. `make PATH/model` makes a launcher of PATH/model.stan.'

# Clients call these to rebuild CmdStan.
build clean clean-all:
	@:

print-%:
	@echo $(call quoted,$* = $($*))

%: %.stan
	$(if $(USER_HEADER),$(error bmod cannot call the C++ in $(USER_HEADER)))
	@bin/stanc $(STANCFLAGS) $(if $(STAN_THREADS),--threads) --launcher=$(call quoted,$@) -- $(call quoted,$<)
