// SPDX-License-Identifier: GPL-2.0
/*
 * What became of each record of a precise event, and how the user is told.
 *
 * An event is on one CPU at a time and its drains do not nest, so its ledger
 * has one writer. A reader adds up the event and its children.
 */
#include <linux/bitfield.h>
#include <linux/math64.h>
#include <linux/seq_file.h>

#include "capture.h"

/*
 * The losses that get a record of their own. A full ring has PERF_RECORD_LOST,
 * and the rest were asked for: tools would warn of them for nothing.
 */
#define REPORTED_REASONS	(BIT(PERF_LOST_COLLISION) | BIT(PERF_LOST_MALFORMED))

static const char * const reason_names[PERF_LOST_MAX] = {
	[PERF_LOST_COLLISION]	= "collision",
	[PERF_LOST_INEXACT]	= "inexact",
	[PERF_LOST_PRIVILEGE]	= "privilege",
	[PERF_LOST_BPF]		= "bpf",
	[PERF_LOST_LIMIT]	= "limit",
	[PERF_LOST_MALFORMED]	= "malformed",
	[PERF_LOST_RING_FULL]	= "ring_full",
};

static const char * const blocker_names[PERF_BLOCKER_MAX] = {
	[PERF_BLOCKER_HARDWARE]		= "hardware",
	[PERF_BLOCKER_CALLCHAIN]	= "callchain",
	[PERF_BLOCKER_READ]		= "read",
	[PERF_BLOCKER_USER_STACK]	= "user_stack",
	[PERF_BLOCKER_PMI_REGS]		= "pmi_regs",
	[PERF_BLOCKER_WAKEUP_EVENTS]	= "wakeup_events",
	[PERF_BLOCKER_CLOCKID]		= "clockid",
	[PERF_BLOCKER_TIME]		= "time",
	[PERF_BLOCKER_REGISTERS]	= "registers",
	[PERF_BLOCKER_SAMPLE_TYPE]	= "sample_type",
	[PERF_BLOCKER_FREQUENCY]	= "frequency",
	[PERF_BLOCKER_SIGTRAP]		= "sigtrap",
	[PERF_BLOCKER_SIGIO]		= "sigio",
	[PERF_BLOCKER_BPF]		= "bpf",
	[PERF_BLOCKER_OTHER_EVENT]	= "other_event",
};

/**
 * perf_capture_lose - count a record that will not become a sample
 * @precise: an event that the record names
 * @reason: why; a driver gives one only for a record that it cannot make a capture of
 *
 * Runs in NMI: no locks, no allocation.
 */
void perf_capture_lose(struct perf_precise *precise, enum perf_lost_reason reason)
{
	local64_inc(&precise->ledger.lost[reason]);
	if (BIT(reason) & REPORTED_REASONS)
		precise->unreported = true;
}

/**
 * perf_capture_miss - count events that no record will stand for
 * @precise: their event
 * @events: how many
 * @period: how many a record stands for
 * @buffer_full: whether a full buffer was the cause
 *
 * Runs in NMI: no locks, no allocation.
 */
void perf_capture_miss(struct perf_precise *precise, u64 events, u64 period, bool buffer_full)
{
	local64_add(div64_u64_rem(precise->unsampled + events, period, &precise->unsampled),
		    &precise->ledger.skipped);
	local64_add(buffer_full, &precise->ledger.buffer_full);
}

static bool write_loss(struct perf_event *event, enum perf_lost_reason reason, u64 count)
{
	struct perf_buffer *rb = perf_event_ring(event);
	struct perf_output_handle handle;
	struct perf_event_header header;
	struct perf_sample_data id = {};

	perf_event_header__init(&header, &id, PERF_RECORD_LOST_SAMPLES,
				FIELD_PREP(PERF_RECORD_MISC_LOST_MASK, reason),
				sizeof(header) + sizeof(count), event);
	if (!rb || perf_ring_room(rb, event) < header.size ||
	    perf_output_begin(&handle, &id, event, header.size))
		return false;

	perf_output_put(&handle, header);
	perf_output_put(&handle, count);
	perf_event__output_id_sample(event, &handle, &id);
	perf_output_end(&handle);
	return true;
}

/*
 * Write the losses that the ring has not been told of; those that do not fit
 * wait for the next drain. Runs in NMI: no locks, no allocation.
 */
void perf_ledger_report(struct perf_precise *precise)
{
	unsigned long reasons = REPORTED_REASONS;
	int reason;

	guard(rcu)();

	for_each_set_bit(reason, &reasons, PERF_LOST_MAX) {
		u64 count = local64_read(&precise->ledger.lost[reason]) - precise->reported[reason];

		if (count && !write_loss(precise->event, reason, count))
			return;
		precise->reported[reason] += count;
	}
	precise->unreported = false;
}

static void ledger_add(struct perf_ledger *sum, struct perf_ledger *ledger)
{
	for (int i = 0; i < ARRAY_SIZE(sum->delivered); i++)
		local64_add(local64_read(&ledger->delivered[i]), &sum->delivered[i]);
	for (int i = 0; i < ARRAY_SIZE(sum->lost); i++)
		local64_add(local64_read(&ledger->lost[i]), &sum->lost[i]);
	local64_add(local64_read(&ledger->skipped), &sum->skipped);
	local64_add(local64_read(&ledger->buffer_full), &sum->buffer_full);
}

/* Keep the ledger of a child that is going away. */
void perf_ledger_inherit(struct perf_event *parent, struct perf_event *child)
{
	int blocker;

	lockdep_assert_held(&parent->child_mutex);

	if (!parent->precise || !child->precise)
		return;

	ledger_add(&parent->precise->departed, &child->precise->ledger);
	for_each_set_bit(blocker, &child->precise->held_back, PERF_BLOCKER_MAX)
		set_bit(blocker, &parent->precise->held_back);
}

/* Add up the family's ledgers, and return why it does not batch. */
static unsigned long ledger_sum(struct perf_event *event, struct perf_ledger *sum)
{
	unsigned long blockers = event->precise->source.blockers | perf_late_blockers(event) |
				 READ_ONCE(event->precise->held_back);
	struct perf_event *child;

	guard(mutex)(&event->child_mutex);

	ledger_add(sum, &event->precise->ledger);
	ledger_add(sum, &event->precise->departed);
	list_for_each_entry(child, &event->child_list, child_list) {
		ledger_add(sum, &child->precise->ledger);
		blockers |= READ_ONCE(child->precise->held_back);
	}

	return blockers;
}

/* An event's /proc/PID/fdinfo entry; see Documentation/ABI/testing/procfs-perf-event-fdinfo. */
void perf_ledger_show(struct seq_file *m, struct file *file)
{
	struct perf_event *event = file->private_data;
	u64 exact, delivered, records;
	struct perf_ledger sum = {};
	const char *separator = "";
	unsigned long blockers;
	int i;

	if (!event->precise)
		return;

	perf_capture_sync(event);
	blockers = ledger_sum(event, &sum);

	exact = local64_read(&sum.delivered[true]);
	delivered = exact + local64_read(&sum.delivered[false]);
	records = delivered;
	for (i = PERF_LOST_COLLISION; i < PERF_LOST_MAX; i++)
		records += local64_read(&sum.lost[i]);

	seq_printf(m, "precise_source:\t%s\nprecise_regs:\t0x%llx\n",
		   event->precise->source.name, event->precise->source.regs);
	seq_printf(m, "records:\t%llu\ndelivered:\t%llu\nexact:\t%llu\n",
		   records, delivered, exact);
	for (i = PERF_LOST_COLLISION; i < PERF_LOST_MAX; i++)
		seq_printf(m, "lost_%s:\t%llu\n", reason_names[i], (u64)local64_read(&sum.lost[i]));
	seq_printf(m, "skipped:\t%llu\nbuffer_full:\t%llu\n", (u64)local64_read(&sum.skipped),
		   (u64)local64_read(&sum.buffer_full));

	seq_printf(m, "batching:\t%s\nbatching_blockers:\t", blockers ? "off" : "on");
	for_each_set_bit(i, &blockers, PERF_BLOCKER_MAX) {
		seq_printf(m, "%s%s", separator, blocker_names[i]);
		separator = " ";
	}
	seq_putc(m, '\n');
}
