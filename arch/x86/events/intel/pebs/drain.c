// SPDX-License-Identifier: GPL-2.0
/*
 * One pass over a buffer of PEBS records, of any format, in the order in which
 * they were written. Each is delivered to, or counted as lost by, every event
 * that it names.
 *
 * Nothing here touches the PMU, so made-up records can test it. Runs in NMI:
 * no locks, no allocation.
 */
#include "../../perf_event.h"
#include "decode.h"

static __always_inline bool well_formed(const struct pebs_format *format, const u64 *record)
{
	return (record[0] & format->header_mask) == format->header;
}

/*
 * The counters that a record is charged to. If it cannot be delivered to them,
 * *loss says why.
 */
static u64 owners_of(const struct pebs_drain *drain, const u64 *record,
		     enum perf_lost_reason *loss)
{
	const struct pebs_format *format = &drain->format;
	u64 owners = record[format->status] & drain->enabled;

	if (format->meaning == PEBS_STATUS_APPLICABLE) {
		if (owners && well_formed(format, record))
			return owners;

		/* Nobody knows whose it was, so everybody is told. */
		*loss = PERF_LOST_MALFORMED;
		return owners ?: drain->enabled;
	}

	/* A snapshot is empty if the status was cleared just as the record was written. */
	if (format->meaning == PEBS_STATUS_NONE || !owners)
		owners = drain->enabled;

	/*
	 * Of several bits, any may belong to a counter that is only armed and
	 * will get a record of its own. To guess would be to misattribute.
	 */
	if (owners & (owners - 1))
		*loss = PERF_LOST_COLLISION;
	return owners;
}

/**
 * pebs_count_records - how many records the whole drain will charge to a counter
 * @drain: a drain that is under way
 * @idx: the counter
 *
 * Return: what its slot's ->records will be at the end.
 */
unsigned int pebs_count_records(struct pebs_drain *drain, int idx)
{
	enum perf_lost_reason loss;
	unsigned int records = 0;

	for (const u64 *record = drain->base; record < drain->top; record += drain->format.words)
		records += owners_of(drain, record, &loss) >> idx & 1;

	return records;
}

static noinline void open_slot(struct pebs_drain *drain, int idx)
{
	const struct pebs_format *format = &drain->format;
	struct pebs_slot *slot = &drain->slots[idx];
	struct perf_precise *precise;

	drain->ops->open(drain, idx);
	precise = slot->precise;
	perf_batch_open(&drain->batch, precise, drain->has_time,
			&format->maps[pebs_reports_next_ip(format, precise->event)]);

	drain->opened |= BIT_ULL(idx);
	slot->sole = slot->early ? 0 : BIT_ULL(idx) | BIT_ULL(PEBS_NO_COUNTER);
	slot->want = pebs_wants(format, precise);
	slot->records = 0;
	slot->data_src = 0;

	/* PERF_SAMPLE_READ, BPF and handlers may look at any event's count. */
	if (!precise->staged)
		drain->ops->count_ahead(drain);
}

/* The general case: a record that names several counters or none, or a bad one. */
static noinline void drain_record(struct pebs_drain *drain, const u64 *record)
{
	enum perf_lost_reason loss = PERF_LOST_UNSPECIFIED;

	for (u64 owners = owners_of(drain, record, &loss); owners; owners &= owners - 1) {
		int idx = __ffs64(owners);
		struct pebs_slot *slot = &drain->slots[idx];

		if (!(drain->opened & BIT_ULL(idx)))
			open_slot(drain, idx);

		slot->records++;
		if (loss) {
			perf_capture_lose(slot->precise, loss);
			slot->period = slot->reload;
		} else if (!slot->early) {
			pebs_deliver(drain, slot, record);
		}
	}
}

/**
 * pebs_drain_records - deliver or count each record
 * @drain: with everything before ->opened filled in, and at least one counter enabled
 * @irq_regs: the registers of the PMU's interrupt, or NULL outside it
 */
void pebs_drain_records(struct pebs_drain *drain, struct pt_regs *irq_regs)
{
	const struct pebs_format *format = &drain->format;
	const u64 *record = drain->base;

	drain->opened = 0;
	perf_batch_begin(&drain->batch, drain->stage, ARRAY_SIZE(drain->stage), irq_regs);

	while (record < drain->top) {
		u64 named = (record[format->status] & drain->enabled) | BIT_ULL(PEBS_NO_COUNTER);
		struct pebs_slot *slot = &drain->slots[__ffs64(named)];

		if (likely(named == slot->sole && well_formed(format, record))) {
			/* In every format, a record that names one counter is that counter's. */
			slot->records++;
			pebs_deliver(drain, slot, record);
		} else if (named & ~drain->opened & drain->enabled) {
			open_slot(drain, __ffs64(named & ~drain->opened));
			continue;
		} else {
			drain_record(drain, record);
		}
		record += format->words;
	}

	perf_batch_end(&drain->batch);
	for (u64 left = drain->opened; left; left &= left - 1)
		drain->slots[__ffs64(left)].sole = 0;
}
