# SPDX-License-Identifier: GPL-2.0
# perf-fuzz, for Makefile.perf. It is built only on request, and needs clang:
#
#   make CC=clang EXTRA_CFLAGS=-fsanitize=address,undefined,fuzzer-no-link perf-fuzz
FUZZ_RUNTIME = $(shell $(CC) -print-file-name=libclang_rt.fuzzer_no_main-$(shell uname -m).a)

$(OUTPUT)perf-fuzz: $(wildcard tests/fuzz/*.[ch]) $(PERFLIBS) $(PERF_IN)
	$(QUIET_LINK)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=main $(filter %.c,$^) $(PERF_IN) \
		$(LIBS) $(FUZZ_RUNTIME) -lstdc++ -o $@
