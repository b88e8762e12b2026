// SPDX-License-Identifier: GPL-2.0
/*
 * Which object a sample's data address lies in, at the sample's time.
 *
 * Allocations come in the file ahead of the samples that need them. They wait
 * here, still packed, and are replayed up to the time of each record that the
 * session delivers. One session at a time can use this.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/list.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "addr_location.h"
#include "alloc-log.h"
#include "alloc-preload.h"
#include "alloc-site.h"
#include "data-addr.h"
#include "data-object.h"
#include "data-process.h"
#include "debug.h"
#include "dso.h"
#include "event.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "sample.h"
#include "thread.h"

/**
 * struct waiting_record - a record of allocations that is not yet used up
 * @node: in the queue
 * @log: holds its next entry
 * @event: a copy of it
 */
struct waiting_record {
	struct list_head	node;
	struct alloc_log	log;
	u64			event[];
};

static bool enabled;
static LIST_HEAD(queue);
static struct data_objects_stats stats;

/* Several columns ask about each sample. */
static struct {
	const struct perf_sample	*sample;
	struct data_object		object;
} last;
static bool in_session;

void data_objects__enable(void)
{
	enabled = true;
}

const struct data_objects_stats *data_objects__stats(void)
{
	return &stats;
}

static void next_entry(struct waiting_record *record)
{
	int ret = alloc_log__read(&record->log);

	if (ret > 0)
		return;
	stats.damaged += ret < 0;
	list_del(&record->node);
	free(record);
}

/* Keep @event if it holds allocations. Return: 0 or -ENOMEM. */
int data_objects__queue(const union perf_event *event)
{
	struct waiting_record *record;

	if (!enabled || !perf_event__is_alloc_log(event))
		return 0;

	record = malloc(sizeof(*record) + event->header.size);
	if (!record)
		return -ENOMEM;
	memcpy(record->event, event, event->header.size);

	if (alloc_log__open(&record->log, (union perf_event *)record->event)) {
		stats.damaged++;
		free(record);
		return 0;
	}
	stats.has_allocs = true;
	stats.min_size = record->log.min_size;
	stats.lost += record->log.lost;
	list_add_tail(&record->node, &queue);
	next_entry(record);
	return 0;
}

static void apply(struct machine *host, const struct alloc_entry *entry)
{
	struct data_process *process = data_process__findnew(entry->pid);

	/* The dynamic loader has used some memory before the library starts. */
	if (!process->has_allocs)
		stats.heaps_by_mapping -= process->by_mapping;
	process->has_allocs = true;
	data_process__apply_alloc(process, host, entry);
}

/* Call this before each record is delivered, so that older allocations see the older maps. */
void data_objects__advance(struct machine *host, const union perf_event *event,
			   const struct perf_sample *sample)
{
	if (!enabled)
		return;

	in_session = true;
	last.sample = NULL;
	while (!list_empty(&queue) && sample->time != (u64)-1) {
		struct waiting_record *record = list_first_entry(&queue, typeof(*record), node);

		if (record->log.entry.time > sample->time)
			break;
		apply(host, &record->log.entry);
		next_entry(record);
	}
	data_processes__apply_event(event);
}

static struct data_object owned_by(enum data_kind kind, struct data_thread *owner,
				   struct machine *machine)
{
	struct thread *thread = machine__find_thread(machine, owner->pid, owner->tid);

	/* Threads name themselves after they have started. */
	if (thread && !owner->exited)
		strlcpy(owner->comm, thread__comm_str(thread) ?: "", sizeof(owner->comm));
	thread__put(thread);
	return (struct data_object) { .kind = kind, .ptr = owner };
}

/* These go before the maps, which still show whatever was unmapped to make room. */
static bool find_live(struct data_process *process, struct machine *machine, pid_t tid, u64 addr,
		      struct data_object *object)
{
	for (enum data_layer layer = DATA_LAYER_TLS; layer <= DATA_LAYER_STACK; layer++) {
		struct data_thread *owner = data_process__owner(process, layer, addr, tid);

		if (owner) {
			*object = owned_by(layer == DATA_LAYER_TLS ? DATA_TLS : DATA_STACK, owner,
					   machine);
			return true;
		}
	}

	for (enum data_layer layer = DATA_LAYER_BLOCK; layer <= DATA_LAYER_MMAP; layer++) {
		*object = (struct data_object) {
			.kind	= layer == DATA_LAYER_BLOCK ? DATA_BLOCK : DATA_MMAP,
			.ptr	= data_process__site(process, layer, addr),
		};
		if (object->ptr)
			return true;
	}
	return false;
}

/* Executable memory of any of these sorts goes by the name of a JIT's symbol file. */
static struct data_object find_anonymous(struct data_process *process, struct machine *machine,
					 const struct map *map, u64 addr)
{
	struct data_thread *first = data_thread__findnew(process->pid, process->pid);
	const char *name = dso__long_name(map__dso(map));
	struct data_object object;
	const struct range *start;

	if (strstarts(name, "[stack"))
		return owned_by(DATA_STACK, first, machine);

	if (!(map__flags(map) & MAP_SHARED) && !(map__prot(map) & PROT_EXEC)) {
		if (process->has_allocs)
			return (struct data_object) { .kind = DATA_NO_BLOCK };
		stats.heaps_by_mapping += !process->by_mapping;
		process->by_mapping = true;
	}
	if (!strcmp(name, "[heap]"))
		return owned_by(DATA_BRK, first, machine);

	/* The kernel merges neighbours, so a map's own start moves with each new one. */
	start = range_tree__floor(&process->layers[DATA_LAYER_MAPPING], addr);
	object = owned_by(DATA_ANON, first, machine);
	object.num = max(start ? start->start : 0, map__start(map));
	return object;
}

static struct data_object find(struct thread *thread, const struct perf_sample *sample,
			       struct addr_location *al)
{
	struct machine *machine = maps__machine(thread__maps(thread));
	u64 addr = thread__find_data(thread, sample->cpumode, sample->addr, al);
	struct dso *dso = al->map ? map__dso(al->map) : NULL;
	const char *file = dso ? dso__short_name(dso) : "";
	struct data_process *process = NULL;
	struct data_object object;

	if (al->level == '.') {
		process = data_process__findnew(thread__pid(thread));
		if (find_live(process, machine, thread__tid(thread), addr, &object))
			return object;
	}

	if (stats.has_allocs && (!strcmp(file, ALLOC_LIBRARY) || strstarts(file, ALLOC_RING_FILE)))
		return (struct data_object) { .kind = DATA_OVERHEAD };
	if (al->sym)
		return (struct data_object) { DATA_SYMBOL, al->sym, (uintptr_t)file };
	if (al->level == 'k' || al->level == 'g')
		return (struct data_object) { .kind = DATA_KERNEL };
	if (!dso)
		return (struct data_object) { .kind = DATA_UNKNOWN };
	if (process && map__mapping_type(al->map) == MAPPING_TYPE__IDENTITY)
		return find_anonymous(process, machine, al->map, addr);
	return (struct data_object) { DATA_FILE, dso__long_name(dso), (uintptr_t)file };
}

/* Call this while @sample is being delivered. */
struct data_object data_object__find(struct thread *thread, const struct perf_sample *sample)
{
	struct addr_location al;

	if (!sample->addr)
		return (struct data_object) { .kind = DATA_NO_ADDRESS };

	if (last.sample != sample || !in_session) {
		addr_location__init(&al);
		last.object = find(thread, sample, &al);
		last.sample = sample;
		addr_location__exit(&al);
	}
	return last.object;
}

void data_objects__warn(void)
{
	if (stats.lost)
		ui__warning("Lost %" PRIu64 " allocation records while recording.\n"
			    "Some blocks have no site, or the wrong one.\n\n", stats.lost);
	if (stats.damaged)
		ui__warning("%" PRIu64 " allocation records are damaged, or from a later perf.\n"
			    "Some blocks have no site, or the wrong one.\n\n", stats.damaged);
}

void data_objects__clear(void)
{
	struct waiting_record *record, *next;

	list_for_each_entry_safe(record, next, &queue, node)
		free(record);
	INIT_LIST_HEAD(&queue);
	data_processes__clear();
	alloc_sites__clear();
	memset(&stats, 0, sizeof(stats));
	last.sample = NULL;
}
