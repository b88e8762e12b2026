// SPDX-License-Identifier: GPL-2.0
/*
 * The blocks, stacks and TLS of each process, kept up to date as a recording is
 * replayed. Only what is live is held, and each step takes logarithmic time.
 */
#include <err.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../allocs/ring.h"
#include "alloc-site.h"
#include "data-process.h"
#include "event.h"
#include "machine.h"
#include "map.h"
#include "number-map.h"
#include "thread.h"

/* No thread library puts a larger guard under a stack by default. */
#define MAX_GUARD	SZ_1M

/**
 * struct site_use - what one process has from one site
 * @node: in the list of all; a child's blocks can outlive the parent
 * @site: the site
 * @process_id: the process
 * @live: bytes
 */
struct site_use {
	struct list_head	node;
	struct alloc_site	*site;
	u64			process_id;
	u64			live;
};

/* By pid and by tid. */
static struct hashmap processes = NUMBER_MAP_INIT;
static struct hashmap threads = NUMBER_MAP_INIT;
static LIST_HEAD(all_threads);
static LIST_HEAD(all_uses);
static u64 last_id;

/* A report that went on would name memory wrongly. */
static void *new_entry(struct hashmap *map, long key, size_t size)
{
	void *entry = zalloc(size);

	if (!entry || hashmap__set(map, key, entry, NULL, NULL))
		errx(1, "out of memory for data objects");
	return entry;
}

static struct data_thread *data_thread__new(pid_t pid, pid_t tid)
{
	struct data_thread *thread = new_entry(&threads, tid, sizeof(*thread));

	thread->pid = pid;
	thread->tid = tid;
	list_add(&thread->node, &all_threads);
	return thread;
}

struct data_thread *data_thread__findnew(pid_t pid, pid_t tid)
{
	struct data_thread *thread;

	if (hashmap__find(&threads, tid, &thread) && thread->pid == pid)
		return thread;
	return data_thread__new(pid, tid);
}

static void process__free(struct data_process *process)
{
	for (int i = 0; i < DATA_LAYERS; i++)
		range_tree__clear(&process->layers[i]);
	hashmap__clear(&process->uses);
	thread__put(process->leader);
	free(process);
}

static void process__delete(pid_t pid)
{
	struct data_process *process;

	if (hashmap__delete(&processes, pid, NULL, &process))
		process__free(process);
}

struct data_process *data_process__findnew(pid_t pid)
{
	struct data_process *process;

	if (hashmap__find(&processes, pid, &process))
		return process;

	process = new_entry(&processes, pid, sizeof(*process));
	process->id = ++last_id;
	process->code_id = ++last_id;
	process->pid = pid;
	process->nr_threads = 1;
	number_map__init(&process->uses);
	return process;
}

/* Stacks and TLS */

static void set_owner(struct data_process *process, enum data_layer layer, u64 start, u64 end,
		      struct data_thread *owner)
{
	struct range range = { .start = start, .end = end, .data = owner };

	range_tree__insert(&process->layers[layer], &range, NULL, NULL);
	if (layer == DATA_LAYER_STACK)
		owner->needs_stack = false;
}

/**
 * data_process__owner - the thread whose stack or TLS holds an address
 * @process: the process
 * @layer: DATA_LAYER_STACK or DATA_LAYER_TLS
 * @addr: the address
 * @tid: the thread that accessed it
 *
 * Return: a living thread of @process, or NULL.
 */
struct data_thread *data_process__owner(struct data_process *process, enum data_layer layer,
					u64 addr, pid_t tid)
{
	const struct range *range = range_tree__find(&process->layers[layer], addr);
	struct data_thread *owner = range ? range->data : NULL;

	if (!owner)
		return NULL;
	if (owner == process->forker)
		return data_thread__findnew(process->pid, process->pid);
	if (owner->pid == process->pid && !owner->exited)
		return owner;
	if (layer != DATA_LAYER_STACK)
		return NULL;

	/* No record tells of a stack's reuse, but the new thread soon touches it. */
	owner = data_thread__findnew(process->pid, tid);
	if (!owner->needs_stack)
		return NULL;
	set_owner(process, layer, range->start, range->end, owner);
	return owner;
}

/*
 * Thread libraries map a stack inaccessible, open all but the guard at its
 * bottom, and then start the thread. That finds stacks without --allocs.
 */
static void watch_for_stack(struct data_thread *thread, const struct range *range, u32 prot)
{
	const struct range *guarded = &thread->guarded;

	if ((prot & PROT_WRITE) && range->start > guarded->start && range->start < guarded->end &&
	    range->end + MAX_GUARD >= guarded->end) {
		thread->new_stack.start = range->start;
		thread->new_stack.end = min(range->end, guarded->end);
	}
	thread->guarded = prot == PROT_NONE ? *range : (struct range) {};
}

/* Records from the kernel */

static void apply_mmap(const struct perf_record_mmap2 *mmap)
{
	struct range range = { .start = mmap->start, .end = mmap->start + mmap->len };
	struct data_process *process = data_process__findnew(mmap->pid);
	const struct range *stack = range_tree__floor(&process->layers[DATA_LAYER_STACK],
						      range.end - 1);

	if (mmap->prot & PROT_EXEC)
		process->code_id = ++last_id;

	/* What is mapped over an abandoned stack is something else now. */
	if (stack && stack->end > range.start && ((struct data_thread *)stack->data)->exited &&
	    stack->data != process->forker)
		range_tree__remove(&process->layers[DATA_LAYER_STACK], stack->start, stack->end,
				   NULL, NULL);

	if (!is_anon_memory(mmap->filename))
		return;

	watch_for_stack(data_thread__findnew(mmap->pid, mmap->tid), &range, mmap->prot);
	range.end = range.start + 1;
	range_tree__insert(&process->layers[DATA_LAYER_MAPPING], &range, NULL, NULL);
}

static void apply_fork(const struct perf_record_fork *fork)
{
	/* Made up by perf for a task that was running already, and inherits nothing now. */
	bool synthesized = fork->header.misc & PERF_RECORD_MISC_FORK_EXEC;
	struct data_thread *creator = data_thread__findnew(fork->ppid, fork->ptid);
	struct data_thread *thread = data_thread__new(fork->pid, fork->tid);
	struct data_process *parent, *child;

	if (fork->pid == fork->ppid) {
		child = data_process__findnew(fork->pid);
		child->nr_threads++;
		thread->counted = true;
		thread->needs_stack = !synthesized;
		if (creator->new_stack.end)
			set_owner(child, DATA_LAYER_STACK, creator->new_stack.start,
				  creator->new_stack.end, thread);
		creator->new_stack = (struct range) {};
		return;
	}

	process__delete(fork->pid);
	if (synthesized || !hashmap__find(&processes, fork->ppid, &parent))
		return;

	child = data_process__findnew(fork->pid);
	child->code_id = parent->code_id;
	child->has_allocs = parent->has_allocs;
	child->forker = creator->tid == creator->pid && parent->forker ? parent->forker : creator;
	for (int i = 0; i < DATA_LAYERS; i++)
		range_tree__copy(&child->layers[i], &parent->layers[i]);
}

static void apply_exit(const struct perf_record_fork *exit)
{
	struct data_thread *thread = data_thread__findnew(exit->pid, exit->tid);
	struct data_process *process;

	thread->exited = true;
	/* A thread whose FORK record was lost must not take the process with it. */
	if (!thread->counted && exit->tid != exit->pid)
		return;
	if (hashmap__find(&processes, exit->pid, &process) && !--process->nr_threads)
		process__delete(exit->pid);
}

/* Follow a record of the host's, in the order of time. */
void data_processes__apply_event(const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_MMAP2:
		if ((event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
			apply_mmap(&event->mmap2);
		break;
	case PERF_RECORD_FORK:
		apply_fork(&event->fork);
		break;
	case PERF_RECORD_EXIT:
		apply_exit(&event->fork);
		break;
	case PERF_RECORD_COMM:
		if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
			process__delete(event->comm.pid);
			data_thread__new(event->comm.pid, event->comm.tid);
		}
		break;
	default:
		break;
	}
}

/* Entries from the preloaded library */

static void released(const struct range *piece, void *arg)
{
	const struct data_process *process = arg;
	struct site_use *use = piece->data;

	/* A child frees only its copy of an inherited block. */
	if (use->process_id == process->id)
		use->live -= piece->end - piece->start;
}

static void release(struct data_process *process, enum data_layer layer, u64 start, u64 end)
{
	range_tree__remove(&process->layers[layer], start, end, released, process);
}

static void allocate(struct data_process *process, enum data_layer layer, struct machine *machine,
		     const struct alloc_entry *entry)
{
	struct range range = {
		.start	= entry->addr,
		.end	= entry->addr + entry->size,
		.time	= entry->time,
	};
	struct alloc_site *site = NULL;
	struct site_use *use;

	if (!process->leader)
		process->leader = machine__findnew_thread(machine, process->pid, process->pid);
	if (process->leader)
		site = alloc_sites__find(process->leader, process->code_id, entry);
	if (!site)
		return;

	if (!hashmap__find(&process->uses, site, &use)) {
		use = new_entry(&process->uses, (long)site, sizeof(*use));
		use->site = site;
		use->process_id = process->id;
		list_add(&use->node, &all_uses);
	}

	range.data = use;
	range_tree__insert(&process->layers[layer], &range, released, process);
	use->live += entry->size;
	site->blocks++;
	site->peak = max(site->peak, use->live);
}

static void free_block(struct data_process *process, const struct alloc_entry *entry)
{
	const struct range *block = range_tree__find(&process->layers[DATA_LAYER_BLOCK],
						     entry->addr);

	/* realloc() tells of its old block late, perhaps after another thread got the address. */
	if (block && block->start == entry->addr && block->time <= entry->time)
		release(process, DATA_LAYER_BLOCK, block->start, block->end);
}

/* Follow an entry of --allocs, once @machine has the maps of its time. */
void data_process__apply_alloc(struct data_process *process, struct machine *machine,
			       const struct alloc_entry *entry)
{
	u64 start = entry->addr, end = start + entry->size;

	switch (entry->kind) {
	case ALLOC_BLOCK:
		allocate(process, DATA_LAYER_BLOCK, machine, entry);
		break;
	case ALLOC_FREE:
		free_block(process, entry);
		break;
	case ALLOC_MAP:
		allocate(process, DATA_LAYER_MMAP, machine, entry);
		break;
	case ALLOC_MOVE_FROM:
		process->moving = data_process__site(process, DATA_LAYER_MMAP, start);
		fallthrough;
	case ALLOC_UNMAP:
		release(process, DATA_LAYER_MMAP, start, end);
		break;
	case ALLOC_MOVE_TO:
		if (process->moving)
			allocate(process, DATA_LAYER_MMAP, machine, entry);
		else
			release(process, DATA_LAYER_MMAP, start, end);
		break;
	case ALLOC_STACK:
	case ALLOC_TLS:
		set_owner(process, entry->kind == ALLOC_TLS ? DATA_LAYER_TLS : DATA_LAYER_STACK,
			  start, end, data_thread__findnew(entry->pid, entry->tid));
		break;
	default:
		break;
	}
}

/* @layer is DATA_LAYER_BLOCK or DATA_LAYER_MMAP. Return: NULL if nothing there holds @addr. */
struct alloc_site *data_process__site(const struct data_process *process, enum data_layer layer,
				      u64 addr)
{
	const struct range *range = range_tree__find(&process->layers[layer], addr);

	return range ? ((struct site_use *)range->data)->site : NULL;
}

void data_processes__clear(void)
{
	struct data_thread *thread, *next_thread;
	struct site_use *use, *next_use;
	struct hashmap_entry *cur;
	size_t bucket;

	hashmap__for_each_entry((&processes), cur, bucket)
		process__free(cur->pvalue);
	hashmap__clear(&processes);
	hashmap__clear(&threads);

	list_for_each_entry_safe(thread, next_thread, &all_threads, node)
		free(thread);
	INIT_LIST_HEAD(&all_threads);
	list_for_each_entry_safe(use, next_use, &all_uses, node)
		free(use);
	INIT_LIST_HEAD(&all_uses);
}
