// SPDX-License-Identifier: GPL-2.0
/*
 * The template for an event's samples: for each word of the sample, where it
 * stands in a struct perf_capture or in the hardware's record. It is made when
 * the event is opened, and again, in NMI, if the layout of the records changes.
 * Nothing here locks or allocates.
 */
#include <linux/regs_table.h>

#include "internal.h"

#define FIELD(type, member)	{ type, offsetof(struct perf_capture, member) }

/*
 * The fields of a fixed size that a capture holds, in the order of the ABI. A
 * sample type that is not here gets no template, so a new one is safe without
 * a line; writer_test.c holds those that are here against perf_output_sample().
 */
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
	struct perf_template		*template;
	const struct perf_record_map	*map;
	unsigned int			words;
	unsigned int			span;	/* odd while words come from the record */
};

static bool add_word(struct builder *b, bool in_record, u16 from)
{
	if (b->span % 2 != in_record)
		b->span++;
	if (b->words == PERF_TEMPLATE_WORDS || b->span == PERF_TEMPLATE_SPANS)
		return false;

	b->template->from[b->words++] = from;
	b->template->spans[b->span]++;
	return true;
}

static bool add_reg(struct builder *b, int id)
{
	int offset;

	if (b->map && b->map->known & BIT_ULL(id))
		return add_word(b, true, b->map->word[id] * sizeof(u64));

	b->template->uses_hw = true;
	offset = perf_reg_offset(id);
	return offset >= 0 && add_word(b, false, offsetof(struct perf_capture, hw.regs) + offset);
}

static bool add_fields(struct builder *b, struct perf_event *event)
{
	u64 left = event->attr.sample_type;

	/* Where this set then comes from depends on the mode of the interrupt. */
	if (event->precise->filter.borrowed_sets & PERF_SAMPLE_REGS_USER)
		return false;

	/* A block of SIMD registers is neither in a capture nor in a record's map. */
	if (event_has_simd_regs(event))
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

/* On Ice Lake, a string copy of 8 words is no faster than the writer's own loop. */
#define LEAST_TAIL_WORDS	16

static void split_off_tail(struct builder *b)
{
	struct perf_template *template = b->template;
	const u16 *last = &template->from[b->words - 1];
	int run = 1;

	if (b->span % 2 == 0)
		return;

	while (run < template->spans[b->span] && last[-run] + run * sizeof(u64) == *last)
		run++;
	if (run < LEAST_TAIL_WORDS)
		return;

	template->tail_size = run * sizeof(u64);
	template->tail_from = *last + sizeof(u64) - template->tail_size;
	template->spans[b->span] -= run;
}

/* Leaves the lane's size 0 if the event's samples have to be written one by one. */
void perf_template_init(struct perf_event *event, const struct perf_record_map *map)
{
	struct builder b = { .template = &event->precise->template, .map = map };
	struct perf_lane *lane = &event->precise->lane;

	*b.template = (struct perf_template){ .key = map ? map->key : 0 };
	lane->size = 0;
	if (is_write_backward(event) || !add_fields(&b, event))
		return;

	b.template->uses_record = b.span;
	split_off_tail(&b);

	lane->size = b.words * sizeof(u64);
	for (unsigned int flags = 0; flags < ARRAY_SIZE(lane->headers); flags++) {
		lane->headers[flags] = (struct perf_event_header){
			.type	= PERF_RECORD_SAMPLE,
			.misc	= perf_capture_misc(flags),
			.size	= lane->size,
		};
	}
}
