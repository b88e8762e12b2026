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
static u64 owners_of(const struct pebs_drain *drain, const u64 *record,
		     enum perf_lost_reason *loss)
{
	const struct pebs_format *format = &drain->format;
	u64 owners;

	/* Only one counter does PEBS. */
	if (format->meaning == PEBS_STATUS_NONE)
		return drain->enabled;

	owners = record[format->status] & drain->enabled;
	if (format->meaning == PEBS_STATUS_APPLICABLE) {
		if (owners && pebs_well_formed(format, record) &&
		    (!format->counts || pebs_snapshot_fits(format, record)))
			return owners;

		/* Nobody knows whose it was, so everybody is told. */
		*loss = PERF_LOST_MALFORMED;
		return owners ?: drain->enabled;
	}

	/* A snapshot is empty if the status was cleared just as the record was written. */
	if (!owners)
		owners = drain->enabled;

	/*
	 * Of several bits, any may belong to a counter that is only armed and
	 * will get a record of its own. To guess would be to misattribute.
	 */
	if (owners & (owners - 1))
		*loss = PERF_LOST_COLLISION;
	return owners;
}

/* As owners_of(), but without the suspects that the record itself does not name. */
static u64 named_by(const struct pebs_drain *drain, const u64 *record, bool *collided)
{
	enum perf_lost_reason loss = PERF_LOST_UNSPECIFIED;
	u64 owners = owners_of(drain, record, &loss);

	*collided = loss == PERF_LOST_COLLISION;
	return loss ? owners & record[drain->format.status] : owners;
}

/**
 * pebs_count_records - how many of a drain's records a counter is known to have made
 * @drain: with its records claimed
 * @idx: the counter
 * @was_armed: the counters that were armed when an interrupt last cleared their bits
 * @armed: those that may be armed now
 *
 * A record of doubtful origin is reported as lost to every counter that may have made it.
 * That will not do for counts, to which each record adds a period: a rare event stays armed
 * for long, and is named by all the records of others meanwhile. So these alone count:
 *
 * - a record that names one counter;
 * - a bit that is gone from the next record, since only its counter's own record clears it;
 * - all records, if all name the same counters and none of those is left armed: they
 *   run in step;
 * - the record of a counter in @was_armed that has since gone on. It lacks its own bit, so
 *   it names nobody, or passes for that of a counter that was only armed.
 *
 * Return: the number, which with formats 1 and 2 can be too low.
 */
unsigned int pebs_count_records(struct pebs_drain *drain, int idx, u64 was_armed, u64 armed)
{
	const struct pebs_claim *claim = &drain->claim;
	const unsigned int words = drain->format.words;
	u64 always = U64_MAX, ever = 0, later = armed, unnamed;
	int records, empty = 0, disguised;
	bool collided, in_step;
	const u64 *record;

	for (record = claim->base; record < claim->top; record += words) {
		u64 named = named_by(drain, record, &collided);

		always &= named;
		ever |= named;
		empty += !named;
	}
	in_step = always == ever && !(always & armed);

	/*
	 * A counter that is armed or named again may not have gone on at all, or have had its
	 * bit in its own record after all. Only enough empty records prove the opposite.
	 */
	unnamed = empty >= hweight64(was_armed) ? was_armed : was_armed & ~armed & ~ever;
	disguised = (int)hweight64(unnamed) - empty;
	records = unnamed >> idx & 1;

	while (record > claim->base) {
		u64 named, makers;

		record -= words;
		named = named_by(drain, record, &collided);
		makers = named & ~later;
		later = named;

		if (named && !makers && disguised > 0)
			disguised--;
		else if (!collided || in_step)
			makers = named;
		records += makers >> idx & 1;
	}
	return records;
}

static noinline void open_slot(struct pebs_drain *drain, int idx)
{
	struct perf_event *event = drain->counters->open(drain, idx);
	const struct pebs_format *format = &drain->format;
	struct pebs_slot *slot = &drain->slots[idx];

	slot->lane = perf_batch_open(&drain->batch, event, drain->has_time,
				     &format->maps[pebs_reports_next_ip(format, event)]);
	pebs_plan_decoding(format, slot);

	drain->opened |= BIT_ULL(idx);
	slot->ready_bit = slot->mid_period ? 0 : BIT_ULL(idx);
	slot->records = 0;
	slot->counted = 0;

	/* Counts are otherwise updated after the last record, which is too late for a reader. */
	if (slot->lane->reads_counts)
		drain->counters->count_ahead(drain);
}

/* The general case, which is right for any record. */
static noinline void drain_record(struct pebs_drain *drain, const u64 *record)
{
	enum perf_lost_reason loss = PERF_LOST_UNSPECIFIED;
	u64 owners = owners_of(drain, record, &loss);

	for (u64 closed = owners & ~drain->opened; closed; closed &= closed - 1)
		open_slot(drain, __ffs64(closed));

	/* The slots are about to be charged with a record that not all of them made. */
	if (loss)
		drain->counters->count_ahead(drain);

	if (owners & drain->snapshot.counters && !loss)
		pebs_snapshot_take(drain, record, owners);

	for (; owners; owners &= owners - 1) {
		struct pebs_slot *slot = &drain->slots[__ffs64(owners)];

		slot->records++;
		if (loss) {
			perf_capture_lose(slot->lane->event, loss);
			slot->period = slot->reload;
		} else if (!slot->mid_period) {
			pebs_deliver(drain, slot, record);
		}
	}
}

/*
 * Most records name one counter, and in every format with a status field such a
 * record is that counter's. It is mostly the last record's too, so that slot is
 * kept. For another, the comparison with ->ready_bit finds at once that the
 * record names no second counter, that the slot is open, and that a sample is due.
 */
static void drain_by_status(struct pebs_drain *drain, const u64 *record, const u64 *end)
{
	const struct pebs_format *format = &drain->format;
	const unsigned long words = format->words;
	struct pebs_slot *slot = NULL;
	u64 last = U64_MAX;

	for (; record < end; record += words) {
		u64 named = record[format->status] & drain->enabled;

		if (named != last) {
			if (unlikely(!named))
				goto general;

			slot = &drain->slots[__ffs64(named)];
			if (unlikely(named != slot->ready_bit)) {
				if (!(drain->opened & BIT_ULL(__ffs64(named))))
					open_slot(drain, __ffs64(named));
				if (named != slot->ready_bit)
					goto general;
			}
			last = named;
		}

		if (likely(pebs_well_formed(format, record))) {
			slot->records++;
			pebs_deliver(drain, slot, record);
			continue;
		}
general:
		drain_record(drain, record);
		last = U64_MAX;
	}
}

/**
 * pebs_drain_records - deliver or count each record
 * @drain: with ->format to ->clock and ->snapshot filled in, and a counter enabled
 * @irq_regs: the registers of the PMU's interrupt, or NULL outside it
 */
void pebs_drain_records(struct pebs_drain *drain, struct pt_regs *irq_regs)
{
	const u64 *record = drain->claim.base, *top = drain->claim.top;

	drain->opened = 0;
	perf_batch_begin(&drain->batch, drain->stage, ARRAY_SIZE(drain->stage), irq_regs,
			 pebs_complete);

	if (likely(drain->format.meaning != PEBS_STATUS_NONE && !drain->format.counts)) {
		drain_by_status(drain, record, top);
	} else {
		for (; record < top; record += drain->format.words)
			drain_record(drain, record);
	}

	perf_batch_end(&drain->batch);
	for (u64 left = drain->opened; left; left &= left - 1)
		drain->slots[__ffs64(left)].ready_bit = 0;
}
