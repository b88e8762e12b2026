/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_WRITER_H
#define __PERF_ALLOCS_WRITER_H

#include "../hashmap.h"
#include "../synthetic-events.h"
#include "log.h"

struct known_chain;

/**
 * struct alloc_writer - puts entries into records, and records into the file
 * @tool: for @write
 * @write: adds a record to the file
 * @record: the one being filled
 * @log: the place in it
 * @head: its head
 * @pending: it has something to say
 * @file: counts the files, from 1
 * @by_hash: the call chains that the library has sent
 * @by_number: the same, from 1
 * @room: in @by_number
 * @recent: the last that were looked up, by the low bits of their hashes
 */
struct alloc_writer {
	const struct perf_tool	*tool;
	perf_event__handler_t	write;
	union perf_event	*record;
	struct alloc_log	log;
	struct alloc_log_head	head;
	bool			pending;
	u32			file;
	struct hashmap		by_hash;
	struct known_chain	**by_number;
	size_t			room;
	struct known_chain	*recent[256];
};

int alloc_writer__init(struct alloc_writer *writer, u64 min_size, const struct perf_tool *tool,
		       perf_event__handler_t write);
void alloc_writer__exit(struct alloc_writer *writer);
void alloc_writer__new_file(struct alloc_writer *writer);
int alloc_writer__learn_frames(struct alloc_writer *writer, const struct alloc_entry *pair);
const u64 *alloc_writer__frames(const struct alloc_writer *writer, u64 number);
void alloc_writer__begin(struct alloc_writer *writer, u64 lost, bool census);
int alloc_writer__add(struct alloc_writer *writer, struct alloc_entry *entries, size_t nr);
int alloc_writer__add_numbered(struct alloc_writer *writer, const struct alloc_entry *entry);
int alloc_writer__flush(struct alloc_writer *writer);

#endif /* __PERF_ALLOCS_WRITER_H */
