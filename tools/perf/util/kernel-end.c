// SPDX-License-Identifier: GPL-2.0
/*
 * What perf needs of kallsyms to make the kernel's maps, in one pass. The kernel
 * formats each of its 100,000 lines anew for each reader, so a pass takes some
 * 50 ms, and a short perf record spends most of its time on them.
 */
#include <linux/compiler.h>
#include <string.h>
#include <symbol/kallsyms.h>

#include "kernel-end.h"

struct landmarks {
	u64	*end;
	bool	trampoline;
};

static int note_landmark(void *arg, const char *name, char type __maybe_unused, u64 addr)
{
	struct landmarks *seen = arg;
	bool last;

	if (*name != '_')
		return 0;

	/* Only a kernel with CONFIG_KALLSYMS_ALL lists its data, which follows its code. */
	last = !strcmp(name, "_edata");
	if (last || !strcmp(name, "_etext"))
		*seen->end = addr;
	seen->trampoline |= !strcmp(name, "_entry_trampoline");
	return last;
}

/**
 * kallsyms__find_kernel_end - read where the kernel's image ends
 * @filename: a kallsyms file
 * @end: gets the end of its data, or else of its code; untouched if neither is listed
 * @extra_maps: gets whether machine__create_extra_kernel_maps() may find any. Those
 *	are copies of an entry trampoline, which only x86 had, until Linux 4.20
 */
void kallsyms__find_kernel_end(const char *filename, u64 *end, bool *extra_maps)
{
	struct landmarks seen = { .end = end };

	kallsyms__parse(filename, &seen, note_landmark);
	*extra_maps = seen.trampoline;
}
