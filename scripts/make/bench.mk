# SPDX-License-Identifier: GPL-2.0

.PHONY: bench

bench: pmuvm ## cost of a sample, stock and ours (ROWS=regex, PROFILE=row, ONLY=ours, SAMPLES=n)
	@$(SCRIPT) bench
