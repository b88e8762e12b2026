/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PEBS: from the hardware's records to the core's captures.
 *
 *	event.c		what is captured for an event, and whether it batches
 *	format.c	where a record's fields are
 *	layout.c	which groups a CPU's records have
 *	ds_area.c	the buffer of formats 0 to 6, behind struct pebs_buffer_ops
 *	arch_buffer.c	that of architectural PEBS
 *	fragments.c	putting its records together
 *	waiting.c	how many records may wait in the buffer
 *	cpu.c		emptying a CPU's buffer, by means of the next three
 *	drain.c		whose each record is
 *	decode.h	a record as a capture
 *	snapshot.c	the counts in a record, for a group that reads them
 *	counters.c	counts, and counters that have fallen silent
 *
 * See Documentation/arch/x86/pebs.rst, whose section "Late NMIs" has the timeline
 * that the comments' windows A to D refer to. Include perf_event.h first.
 */
#ifndef _X86_EVENTS_INTEL_PEBS_H
#define _X86_EVENTS_INTEL_PEBS_H

#include <linux/perf_capture.h>
#include <linux/sched/clock.h>

#include <asm/msr.h>
#include <asm/timer.h>

/* The first format whose records name their own counters */
#define PEBS_FORMAT_APPLICABLE	3

/* The first format with optional groups, and the number that stands for architectural PEBS */
#define PEBS_FORMAT_ADAPTIVE	4
#define PEBS_FORMAT_ARCH	0xf

/* What a record's status field says */
enum pebs_status {
	PEBS_STATUS_NONE,	/* there is none; only counter 0 does PEBS */
	PEBS_STATUS_SNAPSHOT,	/* GLOBAL_STATUS, whatever the record was written for */
	PEBS_STATUS_APPLICABLE,	/* exactly the counters that it was written for */
};

/**
 * struct pebs_format - where a record's fields are, counted in 64-bit words
 * @words: the size of a record
 * @meaning: of the status field
 * @adaptive: the first word describes the record, and optional groups follow
 * @split_latency: the latency field holds the instruction's and the cache's apart
 * @retire_latency: the record tells how long its instruction took to retire
 * @arch: it is one of architectural PEBS, and its size is a multiple of two words
 * @has_gprs: whether @gprs is valid; it is 0 in the fixed formats
 * @gprs: flags, the next instruction's ip, then the 16 general registers
 * @status: the status field
 * @eventing_ip: the ip of the instruction that caused the record
 * @tsc: the time
 * @addr: the data address
 * @source: its source, followed by its latency
 * @tsx: how a transaction aborted
 * @xmm: the XMM registers
 * @lbr: the branch records
 * @counts: the snapshot of counters, which comes last
 * @header_mask: the bits of the first word that describe the record
 * @header: what they must be
 * @maps: the registers, for events with the eventing ip [0] and with the next [1]
 *
 * The places from @status to @counts are 0 for a field that the format lacks. None of
 * them stands first in any format.
 */
struct pebs_format {
	u16			words;
	enum pebs_status	meaning : 8;
	bool			adaptive;
	bool			split_latency;
	bool			retire_latency;
	bool			arch;
	bool			has_gprs;
	u8			gprs;
	u8			status;
	u8			eventing_ip;
	u8			tsc;
	u8			addr;
	u8			source;
	u8			tsx;
	u8			xmm;
	u8			lbr;
	u8			counts;
	u64			header_mask;
	u64			header;
	struct perf_record_map	maps[2];
};

static __always_inline bool pebs_well_formed(const struct pebs_format *format, const u64 *record)
{
	return (record[0] & format->header_mask) == format->header;
}

#define PEBS_WORDS(type)	(sizeof(type) / sizeof(u64))

/* The words of a record's register group */
enum {
	PEBS_FLAGS,
	PEBS_NEXT_IP,
	PEBS_AX,
};

/* What a snapshot has of topdown: the slots, and what share of them each metric took */
#define PEBS_TOPDOWN_WORDS	2

/* What must be decoded for each of an event's captures, beyond its ip and time */
#define PEBS_WANT_REGS_MODE	BIT(0)	/* whether the record's registers are the kernel's */
#define PEBS_WANT_NEXT_IP	BIT(1)	/* the ip is not the eventing one */
#define PEBS_WANT_MEM		BIT(2)	/* the data address, its source and the weight */
#define PEBS_WANT_HW_REGS	BIT(3)	/* some registers are not in the record */
#define PEBS_WANT_RETIRE	BIT(4)	/* the weight has the retirement latency too */
#define PEBS_WANT_NO_MEM	BIT(5)	/* in place of PEBS_WANT_MEM, for records without */
#define PEBS_WANT_TXN		BIT(6)

/* One more than any counter's index */
#define PEBS_MAX_COUNTERS	(INTEL_PMC_IDX_FIXED + MAX_FIXED_PEBS_EVENTS)

/**
 * struct pebs_slot - one counter's part in a drain
 * @ready_bit: the counter's bit while the slot is open and samples are due; else 0
 * @lane: its event, and that event's way into the core's batch
 * @period: the period that ended with its next record
 * @reload: the period that the hardware reloads, or @period if it does not
 * @source: the last data source that was decoded, which the next record often repeats
 * @data_src: what it decoded to
 * @latency_mask: the bits of the weight that the record's latency field gives
 * @records: how many have named it so far
 * @ip: the word of a record from which the sample's ip comes
 * @tsx: the word that gives the weight where there is no latency, or 0
 * @want: PEBS_WANT_*
 * @mid_period: the period is too long for the counter, and this drain's records
 *	end only a piece of it. They are counted, but no sample is due.
 * @counted: how many of @records are in the event's count already
 */
struct pebs_slot {
	u64			ready_bit;
	const struct perf_lane	*lane;
	u64			period;
	u64			reload;
	u64			source, data_src;
	u64			latency_mask;
	unsigned int		records;
	u8			ip, tsx;
	u8			want;
	bool			mid_period;
	unsigned int		counted;
};

/* Enough to make a reservation's cost small; more would only take cache. */
#define PEBS_STAGE_CAPTURES	48

struct pebs_drain;

/**
 * struct pebs_claim - what a drain has taken out of the hardware's hands
 * @base: the start of the records, which have one size and no gaps between them
 * @top: their end; equal to @base if there are none
 * @at_threshold: the record with which the buffer reached its threshold, and so
 *	asked for an interrupt; it matches none if the buffer did not get so far
 * @full: the buffer had no room for one more record
 */
struct pebs_claim {
	const u64	*base, *top;
	const u64	*at_threshold;
	bool		full;
};

/**
 * struct pebs_buffer_ops - a kind of buffer that the hardware writes records to
 * @has_records: whether any wait. This is asked before each side-band record, with
 *	the counters running, so it should be cheap.
 * @claim: fill in @claim, and give the hardware an empty buffer. The counters
 *	stand still until the drain is over, so the records stay as they are.
 * @release: if not NULL, called when the claimed records are no longer needed
 * @set_layout: have the records to come laid out as cpuc->active_pebs_data_cfg says
 * @set_threshold: have the hardware interrupt when @records of them wait, and call
 *	perf_capture_watch()
 * @reload_value: what the hardware writes to counter @idx with each record
 * @max_reload: the longest period that it can reload
 *
 * All of them can run in NMI, and neither lock nor allocate.
 */
struct pebs_buffer_ops {
	bool (*has_records)(struct cpu_hw_events *cpuc);
	void (*claim)(struct cpu_hw_events *cpuc, const struct pebs_format *format,
		      struct pebs_claim *claim);
	void (*release)(struct cpu_hw_events *cpuc);
	void (*set_layout)(struct cpu_hw_events *cpuc);
	void (*set_threshold)(struct cpu_hw_events *cpuc, unsigned int records);
	u64 (*reload_value)(int idx);
	u64 max_reload;
};

extern const struct pebs_buffer_ops pebs_ds_area, pebs_arch_buffer;

/* This machine's kind of buffer */
static inline const struct pebs_buffer_ops *pebs_buffer(void)
{
	return x86_pmu.arch_pebs ? &pebs_arch_buffer : &pebs_ds_area;
}

/* Whether software chooses what a record holds */
static inline bool pebs_has_groups(void)
{
	return x86_pmu.intel_cap.pebs_baseline || x86_pmu.arch_pebs;
}

/**
 * struct pebs_snapshot - the counters whose counts follow the records; snapshot.c
 * @counters: those that run in a group that takes its counts from records
 * @events: their events
 * @last: for each, its hw.prev_count as the drain last knew it
 */
struct pebs_snapshot {
	u64			counters;
	struct perf_event	*events[PEBS_MAX_COUNTERS];
	s64			last[PEBS_MAX_COUNTERS];
};

/**
 * struct pebs_counter_ops - what a drain needs of the counters
 * @open: fill in slot @idx's ->period, ->reload and ->mid_period, and return its event
 * @count_ahead: bring every count up to date, by pebs_count_records() and not by the slots
 * @topdown: update the topdown events from a record's slots and metrics
 */
struct pebs_counter_ops {
	struct perf_event *(*open)(struct pebs_drain *drain, int idx);
	void (*count_ahead)(struct pebs_drain *drain);
	void (*topdown)(struct pebs_drain *drain, u64 *values);
};

/**
 * struct pebs_drain - one pass over a buffer of records
 * @slots: by counter; valid for those in @opened
 * @format: of every record in the buffer
 * @claim: the records
 * @enabled: the counters that can have written them
 * @counters: how to reach those
 * @has_time: whether records have a TSC, and @clock turns it into perf's time
 * @clock: see @has_time
 * @opened: the counters that a record has named
 * @batch: the core's part
 * @stage: for @batch
 * @snapshot: has no counters unless @format has counts; filled in before the claim
 */
struct pebs_drain {
	struct pebs_slot		slots[PEBS_MAX_COUNTERS];

	struct pebs_format		format;
	struct pebs_claim		claim;
	u64				enabled;
	const struct pebs_counter_ops	*counters;
	bool				has_time;
	struct cyc2ns_data		clock;

	u64				opened;
	struct perf_batch		batch;
	struct perf_capture		stage[PEBS_STAGE_CAPTURES];
	struct pebs_snapshot		snapshot;
};

/*
 * KVM's events and those that write to a PT trace have their records read by
 * someone else, so nothing that our drain can or cannot do applies to them.
 */
static inline bool pebs_drained_by_us(struct perf_event *event)
{
	return !event->attr.aux_output && is_default_overflow_handler(event);
}

/* Auto counter reload: other counters' overflows reload this event's, and leave no trace. */
static inline bool pebs_reloaded_by_others(struct perf_event *event)
{
	return event->attr.config2 && hybrid(event->pmu, acr_cause_mask64);
}

/**
 * intel_pebs_after_overflows - let the hardware know of events that an NMI has stopped
 * @cpuc: this CPU, in the PMU's interrupt, where a stop writes no PEBS_ENABLE
 * @before: cpuc->pebs_enabled before the overflows were handled
 *
 * Any of them can throttle a group, and so stop a PEBS event. Its bit would turn
 * the counter's next event into a precise one. Bits are only cleared: a late NMI
 * finds them all off, and whoever has disabled the PMU counts on that.
 */
static inline void intel_pebs_after_overflows(struct cpu_hw_events *cpuc, u64 before)
{
	u64 bits;

	if (likely(cpuc->pebs_enabled == before) || !x86_pmu.ds_pebs)
		return;

	rdmsrq(MSR_IA32_PEBS_ENABLE, bits);
	wrmsrq(MSR_IA32_PEBS_ENABLE, bits & cpuc->pebs_enabled);
}

/* The counters that write to the buffer; pebs_enabled has control bits too. */
static inline u64 pebs_enabled_counters(struct cpu_hw_events *cpuc)
{
	u64 capable = hybrid(cpuc->pmu, pebs_events_mask);

	if (cpuc->n_pebs_via_pt)
		return 0;
	if (x86_pmu.arch_pebs)
		capable = hybrid(cpuc->pmu, arch_pebs_cap).counters;
	else if (x86_pmu.flags & PMU_FL_PEBS_ALL)
		capable |= hybrid(cpuc->pmu, fixed_cntr_mask64) << INTEL_PMC_IDX_FIXED;

	return cpuc->pebs_enabled & capable;
}

/* Of the @enabled counters, those whose records can be taken for another's: all, or none. */
static inline u64 pebs_can_collide(u64 enabled)
{
	if (x86_pmu.intel_cap.pebs_format >= PEBS_FORMAT_APPLICABLE)
		return 0;
	return enabled & (enabled - 1) ? enabled : 0;
}

/**
 * intel_pebs_must_drain - has an interrupt erased what a count needs?
 * @cpuc: this CPU, in the PMU's interrupt
 * @status: the overflow bits that it has just cleared
 *
 * An armed counter that loses its bit will make a record without its name. Only a
 * drain now, which sees that it is armed, lets the next one count that record.
 *
 * Return: true if so, whatever the interrupt was for.
 */
static inline bool intel_pebs_must_drain(struct cpu_hw_events *cpuc, u64 status)
{
	return unlikely(status & cpuc->pebs_enabled) &&
	       status & pebs_can_collide(pebs_enabled_counters(cpuc));
}

/* Whether a record's TSC can be turned into a time of perf's default clock */
static inline bool pebs_tsc_is_the_clock(void)
{
	return sched_clock_stable() && using_native_sched_clock();
}

/* format.c */
void pebs_format_describe(struct pebs_format *format, int version, u64 data_cfg);

/* drain.c */
void pebs_drain_records(struct pebs_drain *drain, struct pt_regs *irq_regs);
unsigned int pebs_count_records(struct pebs_drain *drain, int idx, u64 was_armed, u64 armed);

/* event.c */
int intel_pebs_event_init(struct perf_event *event);

/* counters.c */
u64 pebs_pdist_counters(struct pmu *pmu);
void pebs_counter_open(struct perf_event *event, struct pebs_slot *slot, bool snapshots);
bool pebs_counter_restart(struct perf_event *event);
void pebs_counter_advance(struct perf_event *event, u64 raw, unsigned int records, u64 reload);
bool pebs_counter_was_armed(struct perf_event *event);
bool pebs_counter_may_be_armed(struct perf_event *event);
void pebs_counter_count(struct perf_event *event, unsigned int records);
void pebs_counter_revive(struct perf_event *event, bool buffer_full);
void pebs_counter_settle(struct perf_event *event);
void intel_pebs_start(struct perf_event *event);

/* snapshot.c */
void pebs_snapshot_add(struct pebs_snapshot *snapshot, struct perf_event *event);
bool pebs_snapshot_fits(const struct pebs_format *format, const u64 *record);
void pebs_snapshot_take(struct pebs_drain *drain, const u64 *record, u64 owners);

/* cpu.c */
int pebs_get_cpu_state(void);
void pebs_put_cpu_state(void);
void intel_pebs_cpu_starting(void);
void intel_pebs_drain(struct pt_regs *irq_regs);
void intel_pebs_read(struct perf_event *event);
void intel_pebs_stop(struct perf_event *event);

/* waiting.c */
void intel_pebs_after_late_ack(struct cpu_hw_events *cpuc);
void intel_pebs_set_threshold(void);

/* layout.c */
u64 intel_pebs_data_cfg(struct perf_event *event);
void intel_pebs_update_layout(struct cpu_hw_events *cpuc);
void intel_pebs_restore_layout(void);

/* arch_buffer.c */
void intel_arch_pebs_enable(struct perf_event *event);
void pebs_arch_restore(struct cpu_hw_events *cpuc);

/* fragments.c */
u64 *pebs_join_fragments(const struct pebs_format *format, u64 *base, const u64 *top);

/* ../core.c */
void __intel_pmu_update_event_ext(int idx, u64 ext);

/* ../ds.c */
u64 pebs_update_adaptive_cfg(struct perf_event *event);
u64 get_data_src(struct perf_event *event, u64 aux);
int intel_pmu_pebs_fixup_ip(struct pt_regs *regs);
u64 intel_get_tsx_weight(u64 tsx_tuning);
u64 intel_get_tsx_transaction(u64 tsx_tuning, u64 ax);

#endif /* _X86_EVENTS_INTEL_PEBS_H */
