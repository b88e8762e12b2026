/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_MISSED_H
#define __PERF_ALLOCS_MISSED_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>

#include "../../allocs/ring.h"

#define ALLOC_NAME_SIZE	16

/**
 * struct alloc_missed - the processes that --allocs has missed; starts as zeros
 * @processes: how many the recording has, missed or not
 * @nr: how many were missed
 * @room: in @list
 * @list: an ALLOC_MISSED for each
 */
struct alloc_missed {
	u64			processes;
	size_t			nr;
	size_t			room;
	struct alloc_entry	*list;
};

void alloc_entry__set_name(struct alloc_entry *entry, const char *name);
int alloc_missed__add(struct alloc_missed *missed, const struct alloc_entry *entry);
size_t alloc_missed__fprintf(struct alloc_missed *missed, const char *indent, bool each, FILE *fp);
void alloc_missed__exit(struct alloc_missed *missed);

#endif /* __PERF_ALLOCS_MISSED_H */
