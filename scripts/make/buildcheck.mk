# SPDX-License-Identifier: GPL-2.0

.PHONY: check-commits check-configs

check-commits: python ## git am the series, and compile each commit's files (FROM=number)
check-configs: python ## build with only Intel, only AMD, without perf, and so on (CONFIGS=)

check-commits check-configs:
	@$(SCRIPT) buildcheck $@
