# SPDX-License-Identifier: GPL-2.0

.PHONY: stress

stress: pmuvm ## abuse a kernel with KASAN, UBSAN and lockdep (MINUTES=30, CPUS=list, SEED=n)
	@$(SCRIPT) stress
