/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_LOG_H
#define __PERF_ALLOCS_LOG_H

#include <linux/types.h>
#include <stdbool.h>

#include "../../allocs/ring.h"
#include "leb128.h"

union perf_event;

/* The kind of PERF_RECORD_EVENT_UPDATE that holds allocations: "alloc". */
#define PERF_EVENT_UPDATE__ALLOCS	0x616c6c6f63ULL
#define ALLOC_LOG_RECORD_SIZE		32768

/**
 * struct alloc_log_head - what stands before a record's entries
 * @min_size: as given to --allocs
 * @lost: how many entries were lost since the record before
 * @census: the entries are ALLOC_CENSUS and ALLOC_MISSED, and have no time
 */
struct alloc_log_head {
	u64	min_size;
	u64	lost;
	bool	census;
};

/**
 * struct alloc_log - a place in one record of allocations
 * @at: the next entry
 * @version: of the record's format
 * @head: of the record
 * @entry: the last one read or written
 * @nr_frames: how many frames came with it: those of an ALLOC_CHAIN, or in
 *	version 1 those of an allocation
 * @frames: return addresses, the allocator's caller first
 */
struct alloc_log {
	struct leb128		at;
	u64			version;
	struct alloc_log_head	head;
	struct alloc_entry	entry;
	u32			nr_frames;
	u64			frames[ALLOC_FRAMES];
};

static inline bool alloc_kind__allocates(u32 kind)
{
	return kind == ALLOC_BLOCK || kind == ALLOC_MAP || kind == ALLOC_MOVE_TO;
}

void alloc_log__begin(struct alloc_log *log, union perf_event *event,
		      const struct alloc_log_head *head);
bool alloc_log__write(struct alloc_log *log, const struct alloc_entry *entry, const u64 *frames);
void alloc_log__end(struct alloc_log *log, union perf_event *event);
void alloc_log__seal(union perf_event *event);

bool perf_event__is_alloc_log(const union perf_event *event);
bool alloc_log__claims_census(const union perf_event *event);
int alloc_log__open(struct alloc_log *log, const union perf_event *event);
int alloc_log__read(struct alloc_log *log);

#endif /* __PERF_ALLOCS_LOG_H */
