/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_OBJECT_H
#define __PERF_DATA_OBJECT_H

#include <linux/types.h>
#include <stdbool.h>

struct machine;
struct perf_sample;
struct thread;
union perf_event;

/* What a data address lies in, and what @ptr and @num of struct data_object are then. */
enum data_kind {
	DATA_NO_ADDRESS,
	DATA_UNKNOWN,		/* in no known mapping */
	DATA_OVERHEAD,		/* the preloaded library's own memory */
	DATA_KERNEL,		/* kernel memory without a symbol */
	DATA_NO_BLOCK,		/* heap of a process with --allocs, in no recorded block */
	DATA_BRK,		/* heap of another; its first struct data_thread */
	DATA_ANON,		/* the same, and the start of the anonymous mapping */
	/* The rest have a name of their own. */
	DATA_SYMBOL,		/* struct symbol, and the short name of its file */
	DATA_FILE,		/* the long name of a file, and the short one */
	DATA_STACK,		/* struct data_thread */
	DATA_TLS,		/* struct data_thread */
	DATA_BLOCK,		/* struct alloc_site */
	DATA_MMAP,		/* struct alloc_site */
};

/* What @ptr points to lives as long as the session. */
struct data_object {
	enum data_kind	kind;
	const void	*ptr;
	u64		num;
};

/**
 * struct data_objects_stats - what a session has shown so far
 * @has_allocs: it was recorded with --allocs
 * @min_size: and this size
 * @lost: entries that perf record lost
 * @damaged: records of allocations that could not be read
 * @heaps_by_mapping: processes with samples in their heap, but no allocations
 */
struct data_objects_stats {
	bool	has_allocs;
	u64	min_size;
	u64	lost;
	u64	damaged;
	u64	heaps_by_mapping;
};

void data_objects__enable(void);
const struct data_objects_stats *data_objects__stats(void);
struct data_object data_object__find(struct thread *thread, const struct perf_sample *sample);

/* For session.c. They do nothing until data_objects__enable(). */
int data_objects__queue(const union perf_event *event);
void data_objects__advance(struct machine *host, const union perf_event *event,
			   const struct perf_sample *sample);
void data_objects__warn(void);
void data_objects__clear(void);

#endif /* __PERF_DATA_OBJECT_H */
