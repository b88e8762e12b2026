/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOC_LOG_H
#define __PERF_ALLOC_LOG_H

#include <linux/types.h>
#include <stdbool.h>

#include "../allocs/ring.h"

union perf_event;

/* The kind of PERF_RECORD_EVENT_UPDATE that holds allocations: "alloc". */
#define PERF_EVENT_UPDATE__ALLOCS	0x616c6c6f63ULL
#define ALLOC_LOG_RECORD_SIZE		32768

/**
 * struct alloc_log - a place in one record of allocations
 * @pos: the next byte
 * @end: the end of the record, or of the room for it
 * @min_size: as given to --allocs
 * @lost: how many entries were lost since the record before
 * @entry: the last one read or written
 */
struct alloc_log {
	u8			*pos;
	u8			*end;
	u64			min_size;
	u64			lost;
	struct alloc_entry	entry;
};

void alloc_log__begin(struct alloc_log *log, union perf_event *event, u64 min_size, u64 lost);
bool alloc_log__write(struct alloc_log *log, const struct alloc_entry *entry);
void alloc_log__end(struct alloc_log *log, union perf_event *event);

bool perf_event__is_alloc_log(const union perf_event *event);
int alloc_log__open(struct alloc_log *log, union perf_event *event);
int alloc_log__read(struct alloc_log *log);

#endif /* __PERF_ALLOC_LOG_H */
