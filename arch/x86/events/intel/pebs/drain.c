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

/*
 * The counters that a record is charged to. If it cannot be delivered to them,
 * *loss says why.
 */
static __always_inline u64 owners_of(const struct pebs_drain *drain, const u64 *record,
				     enum perf_lost_reason *loss)
{
	const struct pebs_format *format = &drain->format;
	u64 owners = record[format->status] & drain->enabled;

	if (likely(format->meaning == PEBS_STATUS_APPLICABLE)) {
		if (likely(owners && (!format->adaptive ||
				      (record[0] & ~PEBS_RETIRE_LATENCY) == format->header)))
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

static noinline void open_slots(struct pebs_drain *drain, u64 counters)
{
	drain->opened |= counters;

	for (; counters; counters &= counters - 1) {
		int idx = __ffs64(counters);
		struct pebs_slot *slot = &drain->slots[idx];

		slot->records = 0;
		drain->ops->open(drain, idx);
		perf_batch_open(&drain->batch, slot->precise, drain->has_time);
		slot->want = pebs_wants(&drain->format, slot->precise);

		/* PERF_SAMPLE_READ, BPF and handlers may look at any event's count. */
		if (!slot->precise->staged)
			drain->ops->count_ahead(drain);
	}
}

/**
 * pebs_drain_records - deliver or count each record
 * @drain: with everything before ->opened filled in, and at least one counter enabled
 * @irq_regs: the registers of the PMU's interrupt, or NULL outside it
 */
void pebs_drain_records(struct pebs_drain *drain, struct pt_regs *irq_regs)
{
	const size_t words = drain->format.words;
	const u64 *top = drain->top;

	drain->opened = 0;
	perf_batch_begin(&drain->batch, drain->stage, ARRAY_SIZE(drain->stage), irq_regs);

	for (const u64 *record = drain->base; record < top; record += words) {
		enum perf_lost_reason loss = PERF_LOST_UNSPECIFIED;
		u64 owners = owners_of(drain, record, &loss);

		if (unlikely(owners & ~drain->opened))
			open_slots(drain, owners & ~drain->opened);

		do {
			struct pebs_slot *slot = &drain->slots[__ffs64(owners)];

			slot->records++;
			if (unlikely(loss))
				perf_capture_lose(slot->precise, loss);
			else if (likely(!slot->early))
				perf_batch_add(&drain->batch, slot->precise,
					       pebs_decode(drain, slot, record));
			slot->period = slot->reload;
			owners &= owners - 1;
		} while (unlikely(owners));
	}

	perf_batch_end(&drain->batch);
}
