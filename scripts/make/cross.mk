# SPDX-License-Identifier: GPL-2.0

CROSS := PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=scripts $(PYTHON3) -m cross

.PHONY: cross guest

cross: pmuvm ## compile for other architectures, boot ppc64le (ARCHES=all: boot four, and stock)
	@$(CROSS) test

guest: pmuvm ## build only what pmuvm --arch boots (ARCHES=ppc64le, STOCK=1)
	@$(CROSS) build
