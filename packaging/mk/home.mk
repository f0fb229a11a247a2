# The folder that `bmod home` names, which lies beside bmod.
HOME_SOURCES := $(shell find packaging/cmdstan -type f)
EXAMPLE := examples/bernoulli

# Fills the folder $1. Clients would make the example's launcher again if it were older than its model.
define fill-home
install -d "$1/bin" "$1/make" "$1/$(EXAMPLE)"
for name in stanc stansummary diagnose; do install packaging/cmdstan/program "$1/bin/$$name" || exit; done
install -m 644 -t "$1/$(EXAMPLE)" packaging/cmdstan/$(EXAMPLE)/bernoulli.*
install -t "$1/$(EXAMPLE)" packaging/cmdstan/$(EXAMPLE)/bernoulli
install -m 644 -t "$1" packaging/cmdstan/makefile
endef

$(BUILD)/cmdstan/makefile: $(HOME_SOURCES)
	$(call fill-home,$(@D))
