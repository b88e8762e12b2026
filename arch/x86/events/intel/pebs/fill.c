// SPDX-License-Identifier: GPL-2.0
/*
 * How the hardware fills a CPU's PEBS buffer: with which records, and with how
 * many before it interrupts.
 *
 * All of this can run in NMI, and neither locks nor allocates.
 */
#include <linux/irq_work.h>

#include "../../perf_event.h"
#include "pebs.h"

/* Disabling the PMU drains the buffer, and enabling it sets the threshold. */
static void drain_for_core(bool resize)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	if (cpuc->n_pebs && (resize || pebs_records_wait(cpuc)))
		__intel_pmu_resume(__intel_pmu_quiesce());
}

static void drain_unannounced(struct irq_work *work)
{
	drain_for_core(false);
}

static DEFINE_PER_CPU(struct irq_work, unannounced) = IRQ_WORK_INIT_HARD(drain_unannounced);

/**
 * intel_pebs_after_late_ack - look for a record whose interrupt was masked
 * @cpuc: this CPU, whose NMI handler has just unmasked the PMU's interrupt
 *
 * Some CPUs have their counters restarted first. A short period can end in
 * between, and the request for its interrupt is then dropped. A counter that
 * waits for the handler to restart it would wait for good. If the request did
 * get through, its NMI comes before the work does, which then finds nothing.
 */
void intel_pebs_after_late_ack(struct cpu_hw_events *cpuc)
{
	if (cpuc->n_pebs != cpuc->n_large_pebs && unlikely(pebs_records_wait(cpuc)))
		irq_work_queue(this_cpu_ptr(&unannounced));
}

/* Why @event, which could batch when it was opened, cannot just now */
static unsigned long present_blockers(struct cpu_hw_events *cpuc, struct perf_event *event)
{
	unsigned long blockers = 0;

	if (cpuc->n_pebs != cpuc->n_large_pebs)
		blockers |= BIT(PERF_BLOCKER_OTHER_EVENT);
	/* The kernel can give up on the TSC at any time. */
	if (event->attr.sample_type & PERF_SAMPLE_TIME && !pebs_tsc_is_the_clock())
		blockers |= BIT(PERF_BLOCKER_TIME);

	return blockers;
}

/**
 * intel_pebs_set_threshold - choose how many records may wait for an interrupt
 * @cpuc: this CPU, whose PMU is about to be enabled
 *
 * A late NMI can start the counters meanwhile; the old threshold will do for so long.
 */
void intel_pebs_set_threshold(struct cpu_hw_events *cpuc)
{
	u64 enabled = pebs_enabled_counters(cpuc);
	struct debug_store *ds = cpuc->ds;
	unsigned int records;

	if (!enabled)
		return;

	/* A full buffer takes no more records, so leave a quarter for a late interrupt. */
	records = x86_pmu.pebs_buffer_size / 4 * 3 / cpuc->pebs_record_size;
	for (; enabled; enabled &= enabled - 1) {
		struct perf_event *event = READ_ONCE(cpuc->events[__ffs64(enabled)]);

		/* A late NMI may have throttled it since. */
		if (!event)
			continue;
		records = min(records, perf_capture_batch_limit(event->precise, cpuc->n_pebs,
								present_blockers(cpuc, event)));
	}

	ds->pebs_interrupt_threshold = ds->pebs_buffer_base + records * cpuc->pebs_record_size;
	perf_capture_set_drain(drain_for_core);
}

/**
 * intel_pebs_set_layout - choose the groups of the adaptive records to come
 * @cpuc: this CPU, whose PMU is disabled
 * @data_cfg: bits of MSR_PEBS_DATA_CFG
 */
void intel_pebs_set_layout(struct cpu_hw_events *cpuc, u64 data_cfg)
{
	struct pebs_format format;

	pebs_format_describe(&format, x86_pmu.intel_cap.pebs_format, data_cfg);
	cpuc->pebs_record_size = format.words * sizeof(u64);
	cpuc->active_pebs_data_cfg = data_cfg;
	wrmsrl(MSR_PEBS_DATA_CFG, data_cfg);
}

/**
 * intel_pebs_restore_layout - give a CPU that was off or asleep its record layout back
 */
void intel_pebs_restore_layout(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	if (x86_pmu.pebs && x86_pmu.intel_cap.pebs_baseline)
		intel_pebs_set_layout(cpuc, cpuc->active_pebs_data_cfg);
}
