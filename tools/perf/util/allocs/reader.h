/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_READER_H
#define __PERF_ALLOCS_READER_H

#include <linux/types.h>
#include <stdbool.h>

#include "../../allocs/ring.h"

/**
 * struct lane_reader - perf's side of one lane
 * @taken: how many entries have been taken in all
 * @batch: those of the last pass, in the order of time
 * @nr: how many
 * @next: the first that has not been handed on
 */
struct lane_reader {
	unsigned long		taken;
	struct alloc_entry	*batch;
	size_t			nr;
	size_t			next;
};

/**
 * struct alloc_reader - perf's side of the ring
 * @ring: the shared memory
 * @setting: the value of ALLOC_RING_ENV that leads to it
 * @lanes: one for each of the ring's
 * @busy: the last pass found some lane well filled
 */
struct alloc_reader {
	struct alloc_ring	*ring;
	char			setting[80];
	struct lane_reader	lanes[ALLOC_LANES];
	bool			busy;
};

int alloc_reader__init(struct alloc_reader *reader, u64 min_size, int clock, bool no_inherit);
void alloc_reader__take(struct alloc_reader *reader, u64 limit);
size_t alloc_reader__next(struct alloc_reader *reader, struct alloc_entry **first);
void alloc_reader__exit(struct alloc_reader *reader);

#endif /* __PERF_ALLOCS_READER_H */
