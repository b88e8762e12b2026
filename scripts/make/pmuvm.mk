# SPDX-License-Identifier: GPL-2.0

PMUVM_DIR := tools/testing/pmuvm
GUEST_CFLAGS := -O2 -static -s -Wall -Wextra -Wno-unused-parameter

.PHONY: pmuvm pmuvm-packages

pmuvm: pmuvm-packages build/bin/pmuvm build/guest/x86_64/init ## build only build/bin/pmuvm

pmuvm-packages: python
	@$(OVERLAY) packages base guest

# A copy, since it finds everything else from where it lies.
build/bin/pmuvm: $(PMUVM_DIR)/launcher.py | pmuvm-packages
	@install -D $< $@

# For another architecture, give that target its own GUEST_CC.
GUEST_CC := gcc
build/guest/%/init: $(wildcard $(PMUVM_DIR)/guest/*.[ch]) | pmuvm-packages
	@mkdir -p $(@D)
	@$(GUEST_CC) $(GUEST_CFLAGS) -o $@.new $(filter %.c,$^)
	@mv $@.new $@
