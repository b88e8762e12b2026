/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_CENSUS_H
#define __PERF_ALLOCS_CENSUS_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

struct alloc_census;
struct alloc_entry;
struct alloc_missed;
union perf_event;

struct alloc_census *alloc_census__new(pid_t workload, const char *program, int obstacle);
void alloc_census__delete(struct alloc_census *census);
int alloc_census__add_event(struct alloc_census *census, const union perf_event *event, u64 time);
bool alloc_census__wants_blocks(const struct alloc_census *census);
int alloc_census__add_entry(struct alloc_census *census, const struct alloc_entry *entry);
int alloc_census__take(struct alloc_census *census, u64 since, u64 until,
		       struct alloc_missed *missed);

#endif /* __PERF_ALLOCS_CENSUS_H */
