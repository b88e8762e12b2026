/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_OBJECTS_SHARING_H
#define __PERF_MEM_OBJECTS_SHARING_H

#include <stdio.h>
#include <sys/types.h>

#include "../hashmap.h"
#include "field.h"
#include "object.h"

struct addr_location;
struct perf_sample;
struct symbol;

/**
 * struct line_use - one thread's samples at one offset of a line
 * @tid: the thread
 * @offset: in the line
 * @size: of the widest access; 1 if none tells
 * @writes: one of them does
 * @others: how many earlier threads it stands for too
 * @latest: the time of the last
 * @cost: of them
 * @object_cost: of all the line's uses of @object; set by sharing__fought_over()
 * @object: that the first lay in
 * @field: likewise
 * @function: of the first; or NULL
 */
struct line_use {
	pid_t			tid;
	u8			offset;
	u16			size;
	bool			writes;
	u32			others;
	u64			latest;
	u64			cost;
	u64			object_cost;
	struct data_object	object;
	struct data_field	field;
	const struct symbol	*function;
};

/**
 * struct shared_line - a cache line of one process, while the same objects lie in it
 * @pid: the process
 * @addr: its first address
 * @last: its latest sample
 * @written: one of its samples writes
 * @contests: how many have shown that another CPU had it
 * @changes: how many have been of another thread than the one before
 * @meetings: how many of those were on that thread's bytes
 * @cost: of all of them
 * @nr: how many @uses; none are kept until its first contest
 * @uses: of it
 */
struct shared_line {
	u32		pid;
	u64		addr;
	struct {
		u32	tid;
		u32	cpu;
		u64	time;
	} last;
	bool		written;
	u64		contests;
	u64		changes;
	u64		meetings;
	u64		cost;
	unsigned int	nr;
	struct line_use	*uses;
};

/**
 * struct sharing - the cache lines that threads fight over; starts as zeros
 * @lines: each that has had a contest
 * @recent: some of the others; NULL until there has been a sample
 * @cost: of all samples
 * @cpu: of the first sample
 * @has_other_cpus: some are from another
 * @has_timer: some are the timer's
 */
struct sharing {
	struct hashmap		lines;
	struct shared_line	*recent;
	u64			cost;
	u32			cpu;
	bool			has_other_cpus;
	bool			has_timer;
};

int sharing__add(struct sharing *sharing, const struct perf_sample *sample,
		 const struct addr_location *al, bool is_transfer);
struct shared_line **sharing__fought_over(const struct sharing *sharing, size_t *nr);
const char *shared_line__verdict(const struct shared_line *line);
int sharing__fprintf(const struct sharing *sharing, FILE *fp);
void sharing__exit(struct sharing *sharing);

#endif /* __PERF_MEM_OBJECTS_SHARING_H */
