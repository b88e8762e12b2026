// SPDX-License-Identifier: GPL-2.0
/*
 * An event's part in a drain: the choice of a writer before its first record,
 * and what becomes of the event after its last.
 *
 * Runs in NMI: nothing here locks or allocates.
 */
#include <linux/pid_namespace.h>

#include "internal.h"

/* Most of these can be set after the event is opened, so ask at each drain. */
static inline bool only_writes_to_ring(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return is_default_overflow_handler(event) && !READ_ONCE(event->prog) &&
	       !atomic_read(&event->event_limit) && !READ_ONCE(event->pending_disable) &&
	       !*perf_event_fasync(event) && !attr->sigtrap && !attr->aux_pause &&
	       !attr->aux_resume;
}

static bool can_stage(struct perf_batch *batch, struct perf_precise *precise)
{
	struct perf_lane *lane = &precise->lane;

	/* The template has room for every register set, so a sample that lacks one does not fit. */
	return lane->size && lane->rb && only_writes_to_ring(lane->event) &&
	       (!precise->filter.borrowed_sets || perf_batch_lends_regs(batch, lane->event));
}

#define REGS_TYPES	(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

#define OTHER_IDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
			 PERF_SAMPLE_CPU)

/* The task and the CPU cannot change within a drain, so their ids are looked up once. */
static void share_ids(struct perf_batch *batch, struct perf_lane *lane)
{
	struct perf_sample_data *ids = &perf_batch_next(batch)->data;
	struct perf_event *event = lane->event;
	u64 type = event->attr.sample_type;

	/* A drain of one record would spend a fortieth of its time on the general case. */
	if (!(type & OTHER_IDS) && (event->parent ?: event)->ns == &init_pid_ns &&
	    pid_alive(current)) {
		lane->tid.pid = task_tgid_nr(current);
		lane->tid.tid = task_pid_nr(current);
		return;
	}

	__perf_event_header__init_id(ids, event, type & ~(u64)PERF_SAMPLE_TIME);
	lane->tid = ids->tid_entry;

	if (type & OTHER_IDS) {
		lane->fill |= __PERF_FILL_IDS;
		lane->id = ids->id;
		lane->cpu = ids->cpu_entry;
	}
}

/**
 * perf_batch_open - prepare for an event's first capture in a drain
 * @batch: the drain; this spoils perf_batch_next()
 * @event: the event
 * @has_time: whether the driver will give each capture its local_clock() time;
 *	if not, the event's clock is read for each
 * @map: where registers stand in all its records of this drain, or NULL
 *
 * Return: the event's lane, which is valid until perf_batch_end().
 */
const struct perf_lane *perf_batch_open(struct perf_batch *batch, struct perf_event *event,
					bool has_time, const struct perf_record_map *map)
{
	struct perf_precise *precise = event->precise;
	struct perf_lane *lane = &precise->lane;

	if (map && unlikely(map->key != precise->template.key))
		perf_template_init(event, map);

	lane->user_abi = perf_reg_abi(current);
	lane->rb = perf_event_ring(event);
	lane->fill = event->regs_plans ? __PERF_FILL_REGS : 0;
	if (event->attr.sample_type & PERF_SAMPLE_TIME && (!has_time || event->attr.use_clockid))
		lane->fill |= __PERF_FILL_TIME;

	if (!can_stage(batch, precise)) {
		u64 type = event->attr.sample_type;

		/* Every capture has a mode, so this takes them all. */
		lane->one_by_one = PERF_CAPTURE_KERNEL | PERF_CAPTURE_USER;
		lane->wants_hw = false;
		lane->reads_regs = type & REGS_TYPES || !only_writes_to_ring(event);
		lane->reads_counts = type & PERF_SAMPLE_READ || !only_writes_to_ring(event);
		return lane;
	}

	/* The staged writer neither drops nor trims. */
	lane->one_by_one = precise->filter.flags;
	lane->wants_hw = precise->template.uses_hw;
	lane->reads_regs = true;
	lane->reads_counts = false;
	share_ids(batch, lane);

	/* The ring counts samples only for those who are woken after a number of them. */
	if (!event->attr.watermark && event->attr.wakeup_events)
		batch->counts_samples = true;

	if (batch->rb && batch->rb != lane->rb)
		batch->several_rings = true;
	batch->rb = lane->rb;
	return lane;
}

/* The leader is marked first, so this holds also in a drain that the throttling has asked for. */
static bool group_is_throttled(struct perf_event *event)
{
	return event->group_leader->hw.interrupts == MAX_INTERRUPTS;
}

/* The general case of perf_capture_account() */
static noinline enum perf_capture_verdict account(struct perf_event *event, unsigned int records,
						  bool interrupt)
{
	struct perf_precise *precise = event->precise;

	if (unlikely(precise->reports.due))
		perf_report_losses(event);
	if (unlikely(!records))
		return PERF_CAPTURE_CONTINUE;

	/* The limit stopped it at once, but a tick may have started it again. */
	if (unlikely(READ_ONCE(event->pending_disable))) {
		event->pmu->stop(event, 0);
		return PERF_CAPTURE_STOPPED;
	}

	/* Starting it now, or counting an interrupt for it, would hide the group from the tick. */
	if (unlikely(group_is_throttled(event))) {
		perf_throttle_add(&precise->throttle, records, interrupt);
		return PERF_CAPTURE_STOPPED;
	}

	/* With an interrupt for each record, the core's usual control of the period works. */
	if (event->attr.freq && interrupt && !precise->source.batches)
		__perf_event_account_interrupt(event, 0);

	perf_throttle_add(&precise->throttle, records, interrupt);
	if (perf_throttle_exceeded(&precise->throttle)) {
		perf_throttle_until_tick(event);
		return PERF_CAPTURE_STOPPED;
	}

	if (event->attr.freq && precise->source.batches) {
		precise->tuning.records += records;
		if (interrupt && precise->tuning.records >= perf_tune_records(event))
			return PERF_CAPTURE_RESTART;
	}
	return PERF_CAPTURE_CONTINUE;
}

/**
 * perf_capture_account - close an event's part in a drain
 * @event: the event
 * @records: how many named it, whatever became of them; 0 if the event is being
 *	stopped anyway, and so is not to be throttled
 * @interrupt: whether the drain ran in the PMU's interrupt
 *
 * Return: what the driver must do with the event.
 */
enum perf_capture_verdict perf_capture_account(struct perf_event *event, unsigned int records,
					       bool interrupt)
{
	struct perf_precise *precise = event->precise;

	if (unlikely(precise->reports.due || event->attr.freq ||
		     READ_ONCE(event->pending_disable) || group_is_throttled(event) ||
		     precise->throttle.debt + records > perf_samples_per_tick()))
		return account(event, records, interrupt);

	perf_throttle_add(&precise->throttle, records, interrupt);
	return PERF_CAPTURE_CONTINUE;
}
