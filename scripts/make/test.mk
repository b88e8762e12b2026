# SPDX-License-Identifier: GPL-2.0

SCRIPT := PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=scripts $(PYTHON3) -m

.PHONY: test test-base samples

test: pmuvm samples ## run every x86 test (TESTS=regex, STOCK=1, SANITIZE=1, RESULTS=dir, LIST=1, V=1)
	@$(SCRIPT) runtests

test-base: pmuvm ## compare the base's own perf tests on stock and on ours (TESTS=text)
	@$(SCRIPT) base_tests

samples: python ## build the programs of samples/perf in build/samples
	@$(OVERLAY) packages base
	@$(MAKE) -s -C samples/perf O="$$(realpath build)/samples"
