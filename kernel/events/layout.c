// SPDX-License-Identifier: GPL-2.0
/*
 * The template for an event's samples: for each word of the sample, where it
 * stands in a struct perf_capture. It is made once, when the event is opened.
 */
#include "capture.h"
#include "regs.h"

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

static bool add_word(struct perf_layout *layout, u16 from)
{
	if (layout->nr == PERF_LAYOUT_WORDS)
		return false;

	layout->from[layout->nr++] = from;
	return true;
}

/* Extended registers have the highest ids of the last set, so they end the sample. */
static bool add_ext_reg(struct perf_layout *layout, int id)
{
	u64 ext = PERF_REG_EXTENDED_MASK;

	if (!(ext & BIT_ULL(id)) || layout->nr_ext == PERF_LAYOUT_EXT_WORDS)
		return false;

	layout->from[layout->nr + layout->nr_ext++] = (id - __ffs64(ext)) * sizeof(u64);
	return true;
}

static bool add_regs(struct perf_layout *layout, const struct perf_regs_plan *plan)
{
	for (int i = 0; i < plan->nr; i++) {
		int from = plan->from[i];

		if (from < 0 ? !add_ext_reg(layout, ~from) :
			       !add_word(layout, offsetof(struct perf_capture, hw.regs) + from))
			return false;
	}
	return true;
}

static bool add_fields(struct perf_layout *layout, struct perf_event *event)
{
	u64 left = event->attr.sample_type;

	add_word(layout, offsetof(struct perf_capture, header));

	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		u64 type = fields[i].type;

		if (!(left & type))
			continue;
		left &= ~type;

		if (!add_word(layout, fields[i].from))
			return false;
		if (type == PERF_SAMPLE_REGS_INTR && !add_regs(layout, &event->regs_plans->intr))
			return false;
		if (type != PERF_SAMPLE_REGS_USER)
			continue;
		/* With only an ip captured, where this set comes from depends on the interrupt. */
		if (!event->precise->source.gprs || !add_regs(layout, &event->regs_plans->user))
			return false;
	}

	return !left;
}

/* Leaves layout->nr 0 if the event's samples have to be written one by one. */
void perf_layout_init(struct perf_layout *layout, struct perf_event *event)
{
	if (is_write_backward(event) || !add_fields(layout, event)) {
		layout->nr = 0;
		return;
	}

	layout->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_EXACT_IP,
		.size = (layout->nr + layout->nr_ext) * sizeof(u64),
	};
}
