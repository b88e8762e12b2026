/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PEBS: from the hardware's records to the core's captures.
 * See Documentation/arch/x86/pebs.rst. Include perf_event.h first.
 */
#ifndef _X86_EVENTS_INTEL_PEBS_H
#define _X86_EVENTS_INTEL_PEBS_H

#include <linux/perf_capture.h>
#include <linux/sched/clock.h>

#include <asm/timer.h>

/* What a record's status field says */
enum pebs_status {
	PEBS_STATUS_NONE,	/* there is none; only counter 0 does PEBS */
	PEBS_STATUS_SNAPSHOT,	/* GLOBAL_STATUS, whatever the record was written for */
	PEBS_STATUS_APPLICABLE,	/* exactly the counters that it was written for */
};

/* A field that a record lacks. No optional field stands first in any format. */
#define PEBS_ABSENT	0

/**
 * struct pebs_format - where a record's fields are, counted in 64-bit words
 * @words: the size of a record
 * @meaning: of the status field
 * @adaptive: the first word describes the record, and optional groups follow
 * @split_latency: the latency field holds the instruction's and the cache's apart
 * @retire_latency: the first word holds one too
 * @has_gprs: whether @gprs is valid; it is 0 in the fixed formats
 * @gprs: flags, the next instruction's ip, then the 16 general registers
 * @status: the status field
 * @eventing_ip: the ip of the instruction that caused the record
 * @tsc: the time
 * @mem: the data address, followed by its source and latency
 * @tsx: how a transaction aborted
 * @xmm: the XMM registers
 * @lbr: the branch records
 * @header_mask: the bits of the first word that describe the record
 * @header: what they must be
 * @maps: the registers, for events with the eventing ip [0] and with the next [1]
 */
struct pebs_format {
	u16			words;
	enum pebs_status	meaning : 8;
	bool			adaptive;
	bool			split_latency;
	bool			retire_latency;
	bool			has_gprs;
	u8			gprs;
	u8			status;
	u8			eventing_ip;
	u8			tsc;
	u8			mem;
	u8			tsx;
	u8			xmm;
	u8			lbr;
	u64			header_mask;
	u64			header;
	struct perf_record_map	maps[2];
};

/* The words of a record's register group */
enum {
	PEBS_FLAGS,
	PEBS_NEXT_IP,
	PEBS_AX,
};

/* What must be decoded for a staged capture, beyond its ip and time */
#define PEBS_WANT_NEXT_IP	BIT(0)	/* the ip is not the eventing one */
#define PEBS_WANT_MEM		BIT(1)
#define PEBS_WANT_RECORD	BIT(2)	/* registers are copied from it */
#define PEBS_WANT_GPRS		BIT(3)	/* and it has the general ones */
#define PEBS_WANT_HW_REGS	BIT(4)	/* some are not in the record */

/* One more than any counter's index */
#define PEBS_NO_COUNTER		(INTEL_PMC_IDX_FIXED + MAX_FIXED_PEBS_EVENTS)

/**
 * struct pebs_slot - one counter's part in a drain
 * @sole: while the slot is open and not @early, its bit and that of PEBS_NO_COUNTER; else 0
 * @precise: its event
 * @period: the period that ended with its next record
 * @reload: the period that the hardware reloads, or @period if it does not
 * @records: how many have named it so far
 * @source: the last data source that was decoded, which the next record often repeats
 * @data_src: what it decoded to, or 0
 * @want: PEBS_WANT_*
 * @early: its records end only a piece of a period too long for the counter
 */
struct pebs_slot {
	u64			sole;
	struct perf_precise	*precise;
	u64			period;
	u64			reload;
	u64			source, data_src;
	unsigned int		records;
	u8			want;
	bool			early;
} __aligned(64);

/* Enough to make a reservation's cost small; more would only take cache. */
#define PEBS_STAGE_CAPTURES	48

struct pebs_drain;

/**
 * struct pebs_counter_ops - what a drain needs of the counters
 * @open: fill in slot @idx's ->precise, ->period, ->reload and ->early
 * @count_ahead: bring every count up to date, since a sample may read them
 */
struct pebs_counter_ops {
	void (*open)(struct pebs_drain *drain, int idx);
	void (*count_ahead)(struct pebs_drain *drain);
};

/**
 * struct pebs_drain - one pass over a buffer of records
 * @format: of every record in it
 * @base: the first record
 * @top: the end of the last
 * @raiser: the record that raised the interrupt, if any
 * @enabled: the counters that can have written them
 * @ops: the counters
 * @has_time: whether records have a TSC, and @clock turns it into perf's time
 * @clock: see @has_time
 * @opened: the counters that a record has named
 * @batch: the core's part
 * @slots: by counter; valid for those in @opened
 * @stage: for @batch
 */
struct pebs_drain {
	struct pebs_format		format;
	const u64			*base, *top, *raiser;
	u64				enabled;
	const struct pebs_counter_ops	*ops;
	bool				has_time;
	struct cyc2ns_data		clock;

	u64				opened;
	struct perf_batch		batch;
	struct pebs_slot		slots[PEBS_NO_COUNTER + 1];
	struct perf_capture		stage[PEBS_STAGE_CAPTURES];
};

/*
 * KVM's events and those that write to a PT trace have their records read by
 * someone else, so nothing that our drain can or cannot do applies to them.
 */
static inline bool pebs_drained_by_us(struct perf_event *event)
{
	return !event->attr.aux_output && is_default_overflow_handler(event);
}

/* The counters that write to the buffer; pebs_enabled has control bits too. */
static inline u64 pebs_enabled_counters(struct cpu_hw_events *cpuc)
{
	u64 capable = hybrid(cpuc->pmu, pebs_events_mask);

	if (cpuc->n_pebs_via_pt)
		return 0;
	if (x86_pmu.flags & PMU_FL_PEBS_ALL)
		capable |= hybrid(cpuc->pmu, fixed_cntr_mask64) << INTEL_PMC_IDX_FIXED;

	return cpuc->pebs_enabled & capable;
}

/* Whether a record's TSC can be turned into a time of perf's default clock */
static inline bool pebs_tsc_is_the_clock(void)
{
	return sched_clock_stable() && using_native_sched_clock();
}

/* Whether records wait in this CPU's buffer; the answer costs no MSR access. */
static inline bool pebs_records_wait(struct cpu_hw_events *cpuc)
{
	return READ_ONCE(cpuc->ds->pebs_index) > cpuc->ds->pebs_buffer_base;
}

/* format.c */
void pebs_format_describe(struct pebs_format *format, int version, u64 data_cfg);
u64 intel_pebs_data_cfg(struct perf_event *event);

/* drain.c */
void pebs_drain_records(struct pebs_drain *drain, struct pt_regs *irq_regs);
unsigned int pebs_count_records(struct pebs_drain *drain, int idx);

/* event.c */
int intel_pebs_event_init(struct perf_event *event);

/* counter.c */
void pebs_counter_open(struct perf_event *event, struct pebs_slot *slot);
void pebs_counter_count(struct perf_event *event, unsigned int records);
void pebs_counter_revive(struct perf_event *event, bool buffer_full);
void intel_pebs_start(struct perf_event *event);
void intel_pebs_stop(struct perf_event *event);

/* buffer.c */
int pebs_get_cpu_state(void);
void pebs_put_cpu_state(void);
void intel_pebs_drain(struct pt_regs *irq_regs);
void intel_pebs_read(struct perf_event *event);

/* fill.c */
void intel_pebs_after_late_ack(struct cpu_hw_events *cpuc);
void intel_pebs_set_threshold(struct cpu_hw_events *cpuc);
void intel_pebs_set_layout(struct cpu_hw_events *cpuc, u64 data_cfg);
void intel_pebs_restore_layout(void);

/* ds.c */
u64 get_data_src(struct perf_event *event, u64 aux);
int intel_pmu_pebs_fixup_ip(struct pt_regs *regs);
u64 intel_get_tsx_weight(u64 tsx_tuning);
u64 intel_get_tsx_transaction(u64 tsx_tuning, u64 ax);

#endif /* _X86_EVENTS_INTEL_PEBS_H */
