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

/* In the format that log.c gives. @frames are for an ALLOC_CHAIN. Return: false if it is full. */
static inline bool alloc_log__write(struct alloc_log *log, const struct alloc_entry *entry,
				    const u64 *frames)
{
	struct alloc_entry *last = &log->entry;
	struct leb128 at = log->at;

	if (at.end - at.pos < (6 + ALLOC_FRAMES) * LEB128_MAX_LEN)
		return false;

	leb128__put(&at, 2 * entry->kind + (entry->pid != last->pid));
	if (entry->pid != last->pid)
		leb128__put(&at, entry->pid);
	last->pid = entry->pid;
	leb128__put_change(&at, &last->time, entry->time);
	leb128__put_change(&at, &last->addr, entry->addr);

	if (entry->kind != ALLOC_FREE) {
		leb128__put(&at, entry->size);
		leb128__put(&at, entry->detail);
	}
	for (u64 i = 0; frames && entry->kind == ALLOC_CHAIN && i < entry->size; i++)
		leb128__put(&at, frames[i]);

	log->at = at;
	return true;
}

void alloc_log__begin(struct alloc_log *log, union perf_event *event,
		      const struct alloc_log_head *head);
void alloc_log__end(struct alloc_log *log, union perf_event *event);
void alloc_log__seal(union perf_event *event);

bool perf_event__is_alloc_log(const union perf_event *event);
bool alloc_log__claims_census(const union perf_event *event);
int alloc_log__open(struct alloc_log *log, const union perf_event *event);
int alloc_log__read(struct alloc_log *log);

#endif /* __PERF_ALLOCS_LOG_H */
