/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BLOCK_HISTORY_H
#define __PERF_BLOCK_HISTORY_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/**
 * struct past_block - memory that has been given back
 * @start: its first address
 * @end: the one after its last
 * @born: when it was obtained
 * @died: when it was given back
 * @tag: the user's; small numbers take the least room
 */
struct past_block {
	u64	start;
	u64	end;
	u64	born;
	u64	died;
	u64	tag;
};

struct history_page;

/**
 * struct block_history - every block that a process has given back; starts as zeros
 * @latest: the last few, as they are
 * @nr_latest: how many
 * @latest_room: in @latest
 * @pages: the others, packed, the oldest first
 * @nr_pages: how many
 * @page_room: in @pages
 * @nr_unpacked: how many of those have an unpacked copy
 * @last_death: the greatest @died of all
 */
struct block_history {
	struct past_block	*latest;
	size_t			nr_latest;
	size_t			latest_room;
	struct history_page	*pages;
	size_t			nr_pages;
	size_t			page_room;
	size_t			nr_unpacked;
	u64			last_death;
};

int block_history__add(struct block_history *history, const struct past_block *block);
bool block_history__find(struct block_history *history, u64 addr, u64 time,
			 struct past_block *block);
void block_history__clear(struct block_history *history);

#endif /* __PERF_BLOCK_HISTORY_H */
