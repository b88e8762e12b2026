// SPDX-License-Identifier: GPL-2.0
/*
 * How allocations are stored in perf.data.
 *
 * They travel in PERF_RECORD_EVENT_UPDATE records of a kind of their own, which
 * a perf that does not know it passes over. After the record's type and id come
 * unsigned LEB128 numbers, which have no byte order. Version 2 is:
 *
 *	version, min_size, lost, census
 *	{ 2 * kind + new_pid, [pid], *time, *addr, [size, detail], [frames] } ...
 *	zeros, up to a multiple of 8 bytes
 *	a checksum, in 8 bytes with the lowest first
 *
 * An ALLOC_FREE has no size and no detail. An ALLOC_CHAIN has as many frames as
 * its size says, and comes before the file's first allocation that has its number.
 *
 * Version 1, which is only read, has no checksum, and frames in place of numbers:
 *
 *	version, min_size, lost
 *	{ kind, *time, *pid, detail, *addr, size, nr_frames, *frames[nr_frames] } ...
 *	zeros, up to a multiple of 8 bytes
 *
 * A starred number is the difference from the same field of the entry before.
 * Each record starts from zeros. Times are on the samples' clock.
 */
#include <errno.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <string.h>

#include "../event.h"
#include "log.h"

#define VERSION		2
#define PAYLOAD		offsetof(struct perf_record_event_update, name)
#define CHECKSUM_LEN	sizeof(u64)

/* Start a record in @event, which has room for ALLOC_LOG_RECORD_SIZE bytes. */
void alloc_log__begin(struct alloc_log *log, union perf_event *event,
		      const struct alloc_log_head *head)
{
	/* The id 0 stands for the first event, in every perf. */
	memset(event, 0, PAYLOAD);
	event->header.type = PERF_RECORD_EVENT_UPDATE;
	event->event_update.type = PERF_EVENT_UPDATE__ALLOCS;

	*log = (struct alloc_log) {
		.at.pos = (u8 *)event + PAYLOAD,
		.at.end = (u8 *)event + ALLOC_LOG_RECORD_SIZE - CHECKSUM_LEN,
	};
	leb128__put(&log->at, VERSION);
	leb128__put(&log->at, head->min_size);
	leb128__put(&log->at, head->lost);
	leb128__put(&log->at, head->census);
}

/* Of the payload before the checksum. No run of zeros leaves it as it was. */
static u64 checksum(const union perf_event *event)
{
	const u8 *end = (const u8 *)event + event->header.size - CHECKSUM_LEN;
	u64 sum = 0;

	for (const u8 *at = (const u8 *)event + PAYLOAD; at + sizeof(u64) <= end; at += sizeof(u64))
		sum = (sum ^ sum >> 32 ^ get_unaligned_le64(at)) * GOLDEN_RATIO_64 + 1;
	return sum;
}

/* Fill in the checksum of a record that has its size, if it has room for one. */
void alloc_log__seal(union perf_event *event)
{
	if (event->header.size >= PAYLOAD + CHECKSUM_LEN)
		put_unaligned_le64(checksum(event),
				   (u8 *)event + event->header.size - CHECKSUM_LEN);
}

void alloc_log__end(struct alloc_log *log, union perf_event *event)
{
	while ((log->at.pos - (u8 *)event) % sizeof(u64))
		leb128__put(&log->at, ALLOC_END);
	event->header.size = log->at.pos - (u8 *)event + CHECKSUM_LEN;
	alloc_log__seal(event);
}

bool perf_event__is_alloc_log(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_EVENT_UPDATE && event->header.size >= PAYLOAD &&
	       event->event_update.type == PERF_EVENT_UPDATE__ALLOCS;
}

static struct leb128 payload_of(const union perf_event *event)
{
	return (struct leb128) {
		.pos = (u8 *)event + PAYLOAD,
		.end = (u8 *)event + event->header.size,
	};
}

/* Whether a record of allocations says that it is a census; quicker than to open it. */
bool alloc_log__claims_census(const union perf_event *event)
{
	struct leb128 at = payload_of(event);

	if (leb128__get(&at) != VERSION)
		return false;
	/* Past min_size and lost. */
	leb128__get(&at);
	leb128__get(&at);
	return leb128__get(&at);
}

/* Return: 0, or -EINVAL if the record is damaged or from a later perf. */
int alloc_log__open(struct alloc_log *log, const union perf_event *event)
{
	struct leb128 *at = &log->at;

	*log = (struct alloc_log) { .at = payload_of(event) };
	log->version = leb128__get(at);
	if (log->version == VERSION) {
		if (at->end - at->pos < (long)CHECKSUM_LEN)
			return -EINVAL;
		at->end -= CHECKSUM_LEN;
		if (get_unaligned_le64(at->end) != checksum(event))
			return -EINVAL;
	} else if (log->version != 1) {
		return -EINVAL;
	}

	log->head.min_size = leb128__get(at);
	log->head.lost = leb128__get(at);
	log->head.census = log->version == VERSION && leb128__get(at);
	return at->bad ? -EINVAL : 0;
}

static bool set_nr_frames(struct alloc_log *log, u64 nr)
{
	log->nr_frames = nr <= ALLOC_FRAMES ? nr : 0;
	return nr <= ALLOC_FRAMES;
}

static bool read_version_1(struct alloc_log *log)
{
	struct alloc_entry *entry = &log->entry;
	struct leb128 *at = &log->at;
	u64 kind = leb128__get(at);

	entry->kind = kind;
	entry->time += leb128__get_change(at);
	entry->pid += leb128__get_change(at);
	entry->detail = leb128__get(at);
	entry->addr += leb128__get_change(at);
	entry->size = leb128__get(at);
	if (!set_nr_frames(log, leb128__get(at)))
		return false;

	for (u32 i = 0; i < log->nr_frames; i++)
		log->frames[i] += leb128__get_change(at);
	return kind <= ALLOC_TLS;
}

static bool read_version_2(struct alloc_log *log)
{
	struct alloc_entry *entry = &log->entry;
	struct leb128 *at = &log->at;
	u64 first = leb128__get(at);

	entry->kind = first / 2;
	if (first % 2)
		entry->pid = leb128__get(at);
	entry->time += leb128__get_change(at);
	entry->addr += leb128__get_change(at);
	entry->size = entry->kind == ALLOC_FREE ? 0 : leb128__get(at);
	entry->detail = entry->kind == ALLOC_FREE ? 0 : leb128__get(at);
	if (!set_nr_frames(log, entry->kind == ALLOC_CHAIN ? entry->size : 0))
		return false;

	for (u32 i = 0; i < log->nr_frames; i++)
		log->frames[i] = leb128__get(at);
	return true;
}

/* Return: 1 with the next entry in @log->entry, 0 at the end, or -EINVAL. */
int alloc_log__read(struct alloc_log *log)
{
	size_t left = log->at.end - log->at.pos;

	/* More zeros than it takes to fill a word have taken the place of entries. */
	if (!left || *log->at.pos == ALLOC_END)
		return left < sizeof(u64) && !memchr_inv(log->at.pos, 0, left) ? 0 : -EINVAL;

	if (!(log->version == 1 ? read_version_1(log) : read_version_2(log)) || log->at.bad)
		return -EINVAL;
	return 1;
}
