// SPDX-License-Identifier: GPL-2.0
/*
 * How allocations are stored in perf.data.
 *
 * They travel in PERF_RECORD_EVENT_UPDATE records of a kind of their own, which
 * a perf that does not know it passes over. After the record's type and id come
 * unsigned LEB128 numbers, which have no byte order:
 *
 *	version, min_size, lost
 *	{ kind, *time, *pid, tid, *addr, size, nr_frames, *frames[nr_frames] } ...
 *	zeros, up to a multiple of 8 bytes
 *
 * A starred number is the difference from the same field of the entry before,
 * with its sign in the lowest bit. Each record starts from zeros, so it can be
 * read alone. Times are on the samples' clock, and rise within a record.
 */
#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "alloc-log.h"
#include "event.h"

#define VERSION		1
#define MAX_NUMBER_LEN	10
#define MAX_ENTRY_LEN	((7 + ALLOC_FRAMES) * MAX_NUMBER_LEN)
#define PAYLOAD		offsetof(struct perf_record_event_update, name)

static void put(struct alloc_log *log, u64 value)
{
	for (; value > 0x7f; value >>= 7)
		*log->pos++ = value | 0x80;
	*log->pos++ = value;
}

static void put_change(struct alloc_log *log, u64 from, u64 to)
{
	u64 delta = to - from;

	put(log, delta << 1 ^ -(delta >> 63));
}

/* Start a record in @event, which has room for ALLOC_LOG_RECORD_SIZE bytes. */
void alloc_log__begin(struct alloc_log *log, union perf_event *event, u64 min_size, u64 lost)
{
	/* The id 0 stands for the first event, in every perf. */
	memset(event, 0, PAYLOAD);
	event->header.type = PERF_RECORD_EVENT_UPDATE;
	event->event_update.type = PERF_EVENT_UPDATE__ALLOCS;

	*log = (struct alloc_log) {
		.pos = (u8 *)event + PAYLOAD,
		.end = (u8 *)event + ALLOC_LOG_RECORD_SIZE,
	};
	put(log, VERSION);
	put(log, min_size);
	put(log, lost);
}

/* Return: false if the record is full. */
bool alloc_log__write(struct alloc_log *log, const struct alloc_entry *entry)
{
	struct alloc_entry *last = &log->entry;
	u32 nr_frames = min_t(u32, entry->nr_frames, ALLOC_FRAMES);

	if (log->end - log->pos < MAX_ENTRY_LEN)
		return false;

	put(log, entry->kind);
	put_change(log, last->time, entry->time);
	put_change(log, last->pid, entry->pid);
	put(log, entry->tid);
	put_change(log, last->addr, entry->addr);
	put(log, entry->size);
	put(log, nr_frames);
	for (u32 i = 0; i < nr_frames; i++) {
		put_change(log, last->frames[i], entry->frames[i]);
		last->frames[i] = entry->frames[i];
	}
	last->time = entry->time;
	last->pid = entry->pid;
	last->addr = entry->addr;
	return true;
}

void alloc_log__end(struct alloc_log *log, union perf_event *event)
{
	while ((log->pos - (u8 *)event) % sizeof(u64))
		put(log, ALLOC_END);
	event->header.size = log->pos - (u8 *)event;
}

/* A number that is cut short or too long reads as 0, and sets *@bad. */
static u64 get(struct alloc_log *log, bool *bad)
{
	u64 value = 0;

	for (int shift = 0; shift < 64 && log->pos < log->end; shift += 7) {
		u8 byte = *log->pos++;

		value |= (u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	*bad = true;
	return 0;
}

static u64 get_change(struct alloc_log *log, bool *bad)
{
	u64 value = get(log, bad);

	return value >> 1 ^ -(value & 1);
}

bool perf_event__is_alloc_log(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_EVENT_UPDATE && event->header.size >= PAYLOAD &&
	       event->event_update.type == PERF_EVENT_UPDATE__ALLOCS;
}

/* Return: 0, or -EINVAL if the record is damaged or from a later perf. */
int alloc_log__open(struct alloc_log *log, union perf_event *event)
{
	bool bad = false;

	*log = (struct alloc_log) {
		.pos = (u8 *)event + PAYLOAD,
		.end = (u8 *)event + event->header.size,
	};
	if (get(log, &bad) != VERSION)
		return -EINVAL;
	log->min_size = get(log, &bad);
	log->lost = get(log, &bad);
	return bad ? -EINVAL : 0;
}

/* Return: 1 with the next entry in @log->entry, 0 at the end, or -EINVAL. */
int alloc_log__read(struct alloc_log *log)
{
	struct alloc_entry *entry = &log->entry;
	bool bad = false;
	u64 nr_frames;

	if (log->pos == log->end || *log->pos == ALLOC_END)
		return 0;

	entry->kind = get(log, &bad);
	entry->time += get_change(log, &bad);
	entry->pid += get_change(log, &bad);
	entry->tid = get(log, &bad);
	entry->addr += get_change(log, &bad);
	entry->size = get(log, &bad);
	nr_frames = get(log, &bad);
	if (nr_frames > ALLOC_FRAMES)
		return -EINVAL;

	entry->nr_frames = nr_frames;
	for (u32 i = 0; i < nr_frames; i++)
		entry->frames[i] += get_change(log, &bad);
	return bad ? -EINVAL : 1;
}
