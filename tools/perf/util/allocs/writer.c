// SPDX-License-Identifier: GPL-2.0
/*
 * Writing the log. The library names a call chain by a hash, and sends its frames
 * whenever it is not sure that it has. A file has a short number for each, and
 * the frames once. Functions that return an int give 0 or a negative errno.
 */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>

#include "../event.h"
#include "../util.h"
#include "writer.h"

/**
 * struct known_chain - a call chain
 * @hash: the library's name for it
 * @number: the files'
 * @file: the last that has its frames
 * @frames: padded with zeros
 */
struct known_chain {
	u64	hash;
	u32	number;
	u32	file;
	u64	frames[ALLOC_FRAMES];
};

/* The keys point to the hashes, which are wider than a long on some machines. */
static size_t hash__hash(long key, void *ctx __maybe_unused)
{
	return *(const u64 *)key;
}

static bool hash__equal(long a, long b, void *ctx __maybe_unused)
{
	return *(const u64 *)a == *(const u64 *)b;
}

int alloc_writer__init(struct alloc_writer *writer, u64 min_size, const struct perf_tool *tool,
		       perf_event__handler_t write)
{
	*writer = (struct alloc_writer) {
		.tool		= tool,
		.write		= write,
		.record		= malloc(ALLOC_LOG_RECORD_SIZE),
		.head.min_size	= min_size,
	};
	hashmap__init(&writer->by_hash, hash__hash, hash__equal, NULL);
	alloc_writer__new_file(writer);
	return writer->record ? 0 : -ENOMEM;
}

void alloc_writer__exit(struct alloc_writer *writer)
{
	for (size_t i = 1; i <= writer->by_hash.sz; i++)
		free(writer->by_number[i]);
	zfree(&writer->by_number);
	hashmap__clear(&writer->by_hash);
	zfree(&writer->record);
}

void alloc_writer__new_file(struct alloc_writer *writer)
{
	writer->file++;
	/* Even an empty first record tells a report that --allocs was given. */
	writer->pending = true;
}

/* Takes in an ALLOC_FRAME_PAIR. */
int alloc_writer__learn_frames(struct alloc_writer *writer, const struct alloc_entry *pair)
{
	size_t first = 2 * (pair->kind - ALLOC_FRAME_PAIR), number = writer->by_hash.sz + 1;
	struct known_chain *chain;

	if (first >= ALLOC_FRAMES)
		return 0;

	if (!hashmap__find(&writer->by_hash, &pair->detail, &chain)) {
		chain = zalloc(sizeof(*chain));
		if (chain)
			*chain = (struct known_chain) { .hash = pair->detail, .number = number };
		if (!chain ||
		    realloc_array_as_needed(writer->by_number, writer->room, number, NULL) ||
		    hashmap__add(&writer->by_hash, &chain->hash, chain)) {
			free(chain);
			return -ENOMEM;
		}
		writer->by_number[number] = chain;
	}
	chain->frames[first] = pair->addr;
	chain->frames[first + 1] = pair->size;
	return 0;
}

/* Return: the ALLOC_FRAMES frames of a chain that has been given @number, padded with zeros. */
const u64 *alloc_writer__frames(const struct alloc_writer *writer, u64 number)
{
	return writer->by_number[number]->frames;
}

/* Starts a run of entries, which alloc_writer__flush() ends. See struct alloc_log_head. */
void alloc_writer__begin(struct alloc_writer *writer, u64 lost, bool census)
{
	writer->head.lost = lost;
	writer->head.census = census;
	writer->pending |= !!lost;
	alloc_log__begin(&writer->log, writer->record, &writer->head);
}

int alloc_writer__flush(struct alloc_writer *writer)
{
	if (!writer->pending)
		return 0;
	writer->pending = false;
	alloc_log__end(&writer->log, writer->record);
	return writer->write(writer->tool, writer->record, NULL, NULL) < 0 ? -EIO : 0;
}

static noinline int put(struct alloc_writer *writer, const struct alloc_entry *entry,
			const u64 *frames)
{
	while (!alloc_log__write(&writer->log, entry, frames)) {
		int err = alloc_writer__flush(writer);

		if (err)
			return err;
		alloc_writer__begin(writer, /*lost=*/0, writer->head.census);
	}
	writer->pending = true;
	return 0;
}

static int define(struct alloc_writer *writer, const struct alloc_entry *user,
		  struct known_chain *chain)
{
	struct alloc_entry definition = *user;

	definition.kind = ALLOC_CHAIN;
	definition.size = 0;
	while (definition.size < ALLOC_FRAMES && chain->frames[definition.size])
		definition.size++;

	chain->file = writer->file;
	return put(writer, &definition, chain->frames);
}

/* @chain may be NULL. */
static inline int add(struct alloc_writer *writer, const struct alloc_entry *entry,
		      struct known_chain *chain)
{
	int err = chain && chain->file != writer->file ? define(writer, entry, chain) : 0;

	if (!err && writer->pending && alloc_log__write(&writer->log, entry, NULL))
		return 0;
	return err ?: put(writer, entry, NULL);
}

/* For an entry whose call chain, if it has one, is given by its number. */
int alloc_writer__add_numbered(struct alloc_writer *writer, const struct alloc_entry *entry)
{
	bool has_chain = alloc_kind__allocates(entry->kind) && entry->detail;

	return add(writer, entry, has_chain ? writer->by_number[entry->detail] : NULL);
}

static inline struct known_chain *find_chain(struct alloc_writer *writer, const u64 *hash)
{
	struct known_chain **chain = &writer->recent[*hash % ARRAY_SIZE(writer->recent)];

	if ((!*chain || (*chain)->hash != *hash) && !hashmap__find(&writer->by_hash, hash, chain))
		*chain = NULL;
	return *chain;
}

/* For entries from the ring. A chain's hash is changed to its number, or to 0 if it has none. */
int alloc_writer__add(struct alloc_writer *writer, struct alloc_entry *entries, size_t nr)
{
	int err = 0;

	for (struct alloc_entry *entry = entries; !err && nr--; entry++) {
		struct known_chain *chain = NULL;

		if (alloc_kind__allocates(entry->kind)) {
			chain = find_chain(writer, &entry->detail);
			entry->detail = chain ? chain->number : 0;
		}
		err = add(writer, entry, chain);
	}
	return err;
}
