/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOC_SITE_H
#define __PERF_ALLOC_SITE_H

#include <linux/types.h>

struct alloc_entry;
struct map;
struct option;
struct symbol;
struct thread;

/**
 * struct alloc_site - a call that allocates, in whichever process
 * @map: the code that it is in, or NULL
 * @sym: its function, or NULL
 * @addr: its return address, relative to @map
 * @name: "function+offset", "file+offset" or an address
 * @srcline: "file:line" once looked up, and empty if unknown
 * @blocks: how many it has allocated
 * @peak: the most bytes that it had live at once, in any one process
 */
struct alloc_site {
	struct map	*map;
	struct symbol	*sym;
	u64		addr;
	char		*name;
	char		*srcline;
	u64		blocks;
	u64		peak;
};

int alloc_sites__parse_skip(const struct option *opt, const char *arg, int unset);
struct alloc_site *alloc_sites__find(struct thread *thread, u64 code_id,
				     const struct alloc_entry *entry);
const char *alloc_site__srcline(struct alloc_site *site);
void alloc_sites__clear(void);

#endif /* __PERF_ALLOC_SITE_H */
