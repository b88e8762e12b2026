# SPDX-License-Identifier: GPL-2.0

.PHONY: bench-allocs

bench-allocs: pmuvm ## what --allocs names and costs (PARTS="coverage cost peer scale")
	@$(SCRIPT) bench_allocs
