# SPDX-License-Identifier: GPL-2.0

.PHONY: fuzz

fuzz: python ## fuzz perf's parsers under ASan and UBSan (MINUTES=10 for each, PARSERS=list)
	@$(SCRIPT) fuzz
