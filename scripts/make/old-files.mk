# SPDX-License-Identifier: GPL-2.0

.PHONY: old-files

old-files: python ## record the files that later releases must open (FROM=checkout)
	@$(SCRIPT) old_files
