/* SPDX-License-Identifier: GPL-2.0 */
/* A hashmap whose keys are pids, pointers or other plain numbers. */
#ifndef __PERF_NUMBER_MAP_H
#define __PERF_NUMBER_MAP_H

#include <linux/compiler.h>

#include "hashmap.h"

static inline size_t number_map__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool number_map__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

#define NUMBER_MAP_INIT	{ .hash_fn = number_map__hash, .equal_fn = number_map__equal }

static inline void number_map__init(struct hashmap *map)
{
	hashmap__init(map, number_map__hash, number_map__equal, NULL);
}

#endif /* __PERF_NUMBER_MAP_H */
