# SPDX-License-Identifier: GPL-2.0

.PHONY: lint docs

lint: python ## check style and warnings (FILES="a b", CHECKS="checkpatch mypy")
	@$(SCRIPT) lint

docs: python ## build the manual as HTML in build/docs
	@$(SCRIPT) manual
