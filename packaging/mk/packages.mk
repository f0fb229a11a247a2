# The goals below work on a fresh system: they install what is missing and use every core. The installation
# happens while this file is read, so whatever the Makefile evaluates after it already sees the packages.
SELF_INSTALLING := $(filter demo test test-clients test-python test-r test-threads lint bench fuzz,$(MAKECMDGOALS))
DRY_RUN := $(findstring n,$(firstword -$(MAKEFLAGS)))

ifneq ($(SELF_INSTALLING),)
  ifeq ($(DRY_RUN),)
    $(shell packaging/scripts/install-packages $(filter lint bench fuzz test-clients test-r,$(MAKECMDGOALS)) >&2)
    ifneq ($(.SHELLSTATUS),0)
      $(error packages are missing)
    endif
  endif
  # A -j on the command line wins. `clean` must not run beside a build.
  ifeq ($(filter clean,$(MAKECMDGOALS)),)
    MAKEFLAGS += -j$(shell nproc)
  endif
endif
