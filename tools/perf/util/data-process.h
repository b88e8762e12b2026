/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_PROCESS_H
#define __PERF_DATA_PROCESS_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "hashmap.h"
#include "range-tree.h"

struct alloc_entry;
struct alloc_site;
struct machine;
struct thread;
union perf_event;

/**
 * struct data_thread - the owner of a stack or of TLS; it outlives its thread
 * @node: in the list of all
 * @pid: its process
 * @tid: its id
 * @comm: its name when its memory was last sampled
 * @counted: it was added to the @nr_threads of its process
 * @exited: it is gone
 * @needs_stack: it was started on a stack that an earlier thread had left
 * @guarded: its last mapping, if inaccessible: perhaps a stack in the making
 * @new_stack: the part of that which it made accessible, for its next thread
 */
struct data_thread {
	struct list_head	node;
	pid_t			pid;
	pid_t			tid;
	char			comm[16];
	bool			counted;
	bool			exited;
	bool			needs_stack;
	struct range		guarded;
	struct range		new_stack;
};

/* What a range of a process can be. Where they overlap, the first counts. */
enum data_layer {
	DATA_LAYER_TLS,		/* of a struct data_thread */
	DATA_LAYER_STACK,	/* of a struct data_thread */
	DATA_LAYER_BLOCK,	/* heap block */
	DATA_LAYER_MMAP,	/* anonymous mmap() */
	DATA_LAYER_MAPPING,	/* the first byte of each anonymous mapping */
	DATA_LAYERS
};

/**
 * struct data_process - what a process has in its address space, at the time reached
 * @id: differs for each process, and after each exec
 * @code_id: differs whenever the mapped code does
 * @pid: its pid
 * @nr_threads: how many are known to live
 * @has_allocs: it reports its allocations
 * @by_mapping: a sample fell in its heap while it did not
 * @moving: the memory that mremap() is moving had a site
 * @leader: perf's thread for it, once needed
 * @forker: the thread of an ancestor whose stack and TLS its first thread has
 * @layers: its ranges
 * @uses: struct alloc_site to how much this process has from there
 */
struct data_process {
	u64			id;
	u64			code_id;
	pid_t			pid;
	int			nr_threads;
	bool			has_allocs;
	bool			by_mapping;
	bool			moving;
	struct thread		*leader;
	struct data_thread	*forker;
	struct range_tree	layers[DATA_LAYERS];
	struct hashmap		uses;
};

void data_processes__apply_event(const union perf_event *event);
void data_processes__clear(void);

struct data_process *data_process__findnew(pid_t pid);
void data_process__apply_alloc(struct data_process *process, struct machine *machine,
			       const struct alloc_entry *entry);
struct data_thread *data_thread__findnew(pid_t pid, pid_t tid);
struct data_thread *data_process__owner(struct data_process *process, enum data_layer layer,
					u64 addr, pid_t tid);
struct alloc_site *data_process__site(const struct data_process *process, enum data_layer layer,
				      u64 addr);

#endif /* __PERF_DATA_PROCESS_H */
