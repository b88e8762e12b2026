# SPDX-License-Identifier: GPL-2.0

.PHONY: lint docs

lint: python ## check style and warnings (FILES="a b", CHECKS="checkpatch mypy")
	@$(SCRIPT) lint

docs: python ## build the manual as HTML in build/docs
	@$(OVERLAY) packages docs
	@$(SCRIPT) sphinx -q -W --keep-going -c scripts/docs -d build/obj/docs Documentation build/docs
	@echo "  The manual is build/docs/tools/perf-precise/index.html"
