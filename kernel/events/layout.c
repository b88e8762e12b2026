// SPDX-License-Identifier: GPL-2.0
/*
 * The template for an event's samples: for each word of the sample, where it
 * stands in a struct perf_capture or in the hardware's record. It is made when
 * the event is opened, and again, in NMI, if the layout of the records changes.
 * Nothing here locks or allocates.
 */
#include <linux/regs_table.h>

#include "capture.h"

#define FIELD(type, member)	{ type, offsetof(struct perf_capture, member) }

/* The fields of a fixed size that a capture holds, in the order of the ABI */
static const struct {
	u64	type;
	u16	from;
} fields[] = {
	FIELD(PERF_SAMPLE_IDENTIFIER,	data.id),
	FIELD(PERF_SAMPLE_IP,		data.ip),
	FIELD(PERF_SAMPLE_TID,		data.tid_entry),
	FIELD(PERF_SAMPLE_TIME,		data.time),
	FIELD(PERF_SAMPLE_ADDR,		data.addr),
	FIELD(PERF_SAMPLE_ID,		data.id),
	FIELD(PERF_SAMPLE_STREAM_ID,	data.stream_id),
	FIELD(PERF_SAMPLE_CPU,		data.cpu_entry),
	FIELD(PERF_SAMPLE_PERIOD,	data.period),
	FIELD(PERF_SAMPLE_REGS_USER,	abi),
	FIELD(PERF_SAMPLE_WEIGHT_TYPE,	data.weight),
	FIELD(PERF_SAMPLE_DATA_SRC,	data.data_src),
	FIELD(PERF_SAMPLE_TRANSACTION,	data.txn),
	FIELD(PERF_SAMPLE_REGS_INTR,	abi),
};

struct builder {
	struct perf_layout		*layout;
	const struct perf_record_map	*map;
	unsigned int			words;
	unsigned int			span;	/* odd while words come from the record */
};

static bool add_word(struct builder *b, bool in_record, u16 from)
{
	if (b->span % 2 != in_record)
		b->span++;
	if (b->words == PERF_LAYOUT_WORDS || b->span == PERF_LAYOUT_SPANS)
		return false;

	b->layout->from[b->words++] = from;
	b->layout->spans[b->span]++;
	return true;
}

static bool add_reg(struct builder *b, int id)
{
	int offset;

	if (b->map && b->map->known & BIT_ULL(id))
		return add_word(b, true, b->map->word[id] * sizeof(u64));

	b->layout->uses_hw = true;
	offset = perf_reg_offset(id);
	return offset >= 0 && add_word(b, false, offsetof(struct perf_capture, hw.regs) + offset);
}

static bool add_fields(struct builder *b, struct perf_event *event)
{
	u64 left = event->attr.sample_type;

	/* Where this set then comes from depends on the mode of the interrupt. */
	if (event->precise->borrowed & PERF_SAMPLE_REGS_USER)
		return false;

	add_word(b, false, offsetof(struct perf_capture, header));

	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		u64 type = fields[i].type & left, regs = 0;

		if (type && !add_word(b, false, fields[i].from))
			return false;
		left &= ~type;

		if (type == PERF_SAMPLE_REGS_USER)
			regs = event->attr.sample_regs_user;
		else if (type == PERF_SAMPLE_REGS_INTR)
			regs = event->attr.sample_regs_intr;
		for (; regs; regs &= regs - 1) {
			if (!add_reg(b, __ffs64(regs)))
				return false;
		}
	}

	return !left;
}

/* Leaves the size in the header 0 if the event's samples have to be written one by one. */
void perf_layout_init(struct perf_layout *layout, struct perf_event *event,
		      const struct perf_record_map *map)
{
	struct builder b = { .layout = layout, .map = map };

	*layout = (struct perf_layout){ .key = map ? map->key : 0 };
	if (is_write_backward(event) || !add_fields(&b, event))
		return;

	layout->header.type = PERF_RECORD_SAMPLE;
	layout->header.misc = PERF_RECORD_MISC_EXACT_IP;
	layout->header.size = b.words * sizeof(u64);
}
