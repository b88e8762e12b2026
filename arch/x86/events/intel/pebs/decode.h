/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One PEBS record, decoded for one event. This is the body of the drain's loop,
 * hence a header; it runs in NMI, and neither locks nor allocates.
 */
#ifndef _X86_EVENTS_INTEL_PEBS_DECODE_H
#define _X86_EVENTS_INTEL_PEBS_DECODE_H

#include <linux/math64.h>

#include "../../precise.h"
#include "pebs.h"

/* Fill in all of a capture's registers, for those who cannot read them from the record. */
static noinline void pebs_decode_regs(struct pebs_drain *drain, const struct perf_lane *lane,
				      struct perf_capture *capture, const u64 *record)
{
	const struct pebs_format *format = &drain->format;
	const u8 *word = format->maps[0].word;
	struct pt_regs *regs = &capture->hw.regs;

	perf_capture_seed_regs(&drain->batch, lane->event, !kernel_ip(capture->data.ip), regs);
	if (format->has_gprs) {
		regs->flags = record[word[PERF_REG_X86_FLAGS]];
		regs->ax = record[word[PERF_REG_X86_AX]];
		regs->bx = record[word[PERF_REG_X86_BX]];
		regs->cx = record[word[PERF_REG_X86_CX]];
		regs->dx = record[word[PERF_REG_X86_DX]];
		regs->si = record[word[PERF_REG_X86_SI]];
		regs->di = record[word[PERF_REG_X86_DI]];
		regs->bp = record[word[PERF_REG_X86_BP]];
		regs->sp = record[word[PERF_REG_X86_SP]];
#ifdef CONFIG_X86_64
		regs->r8 = record[word[PERF_REG_X86_R8]];
		regs->r9 = record[word[PERF_REG_X86_R9]];
		regs->r10 = record[word[PERF_REG_X86_R10]];
		regs->r11 = record[word[PERF_REG_X86_R11]];
		regs->r12 = record[word[PERF_REG_X86_R12]];
		regs->r13 = record[word[PERF_REG_X86_R13]];
		regs->r14 = record[word[PERF_REG_X86_R14]];
		regs->r15 = record[word[PERF_REG_X86_R15]];
#endif
	}

	capture->hw.xmm_regs = format->xmm ? (u64 *)record + format->xmm : NULL;
	x86_capture_ip_regs(capture, lane);
}

/* The capture has the next instruction's ip. The interrupt's branch records may lead back. */
static noinline unsigned int pebs_rewind_ip(const struct perf_lane *lane,
					    struct perf_capture *capture)
{
	struct pt_regs *regs = &capture->hw.regs;

	if (lane->event->attr.precise_ip == 1)
		return PERF_CAPTURE_INEXACT;

	regs->flags = 0;
	set_linear_ip(regs, capture->data.ip);
	if (!intel_pmu_pebs_fixup_ip(regs))
		return PERF_CAPTURE_INEXACT;

	capture->data.ip = regs->ip;
	return 0;
}

static inline u16 pebs_retire_latency(const struct pebs_format *format, const u64 *record)
{
	const struct arch_pebs_header *header = (const void *)record;
	const struct arch_pebs_basic *basic = (const void *)(header + 1);

	if (!format->arch)
		return ((const struct pebs_basic *)record)->retire_latency;
	return basic->valid ? basic->retire : 0;
}

static __always_inline u64 pebs_weight(const struct pebs_format *format,
				       const struct pebs_slot *slot, const u64 *record, u64 latency)
{
	union perf_sample_weight weight;

	/* A record has the instruction's latency below the cache's, and a weight has it above. */
	if (format->split_latency)
		latency = ror64(latency, 32);
	weight.full = latency & slot->latency_mask;

	if (!(u32)weight.full && slot->tsx && unlikely(record[slot->tsx]))
		weight.full |= intel_get_tsx_weight(record[slot->tsx]);
	if (slot->want & PEBS_WANT_RETIRE)
		weight.var3_w = pebs_retire_latency(format, record);
	return weight.full;
}

/* Whoever asks for one of these fields mostly asks for all, so all are filled in. */
static __always_inline unsigned int pebs_decode_mem(const struct pebs_format *format,
						    struct pebs_slot *slot,
						    struct perf_capture *capture,
						    const u64 *record)
{
	u64 source = record[format->source], latency = record[format->source + 1];

	capture->data.weight.full = pebs_weight(format, slot, record, latency);
	if (unlikely(source != slot->source)) {
		slot->source = source;
		slot->data_src = get_data_src(slot->lane->event, source);
	}
	capture->data.data_src.val = slot->data_src;

	return x86_capture_addr(capture, record[format->addr]);
}

/* What few events ask for, or few machines need. Return the capture's flags. */
static noinline unsigned int pebs_decode_rare(const struct pebs_format *format,
					      const struct pebs_slot *slot,
					      struct perf_capture *capture, const u64 *record,
					      unsigned int flags)
{
	struct perf_sample_data *data = &capture->data;

	if (slot->want & PEBS_WANT_NEXT_IP) {
		/* The mode goes with the ip, which this may change. */
		flags &= ~(PERF_CAPTURE_KERNEL | PERF_CAPTURE_USER);
		flags |= pebs_rewind_ip(slot->lane, capture);
		flags |= x86_capture_mode(data->ip);
	}
	if (slot->want & PEBS_WANT_NO_MEM) {
		data->addr = 0;
		data->data_src.val = PERF_MEM_NA;
		data->weight.full = 0;
		if (slot->want & PEBS_WANT_RETIRE)
			data->weight.var3_w = pebs_retire_latency(format, record);
	}
	if (slot->want & PEBS_WANT_TXN) {
		u64 ax = format->has_gprs ? record[format->gprs + PEBS_AX] : 0;

		data->txn = format->tsx ? intel_get_tsx_transaction(record[format->tsx], ax) : 0;
	}
	return flags;
}

#define PEBS_WANT_RARE	(PEBS_WANT_NEXT_IP | PEBS_WANT_NO_MEM | PEBS_WANT_TXN)

static inline void pebs_decode_branches(const struct pebs_format *format, struct perf_event *event,
					struct perf_capture *capture, const u64 *record)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	if (!format->adaptive) {
		perf_sample_save_brstack(&capture->data, event, &cpuc->lbr_stack, NULL);
	} else if (format->lbr) {
		intel_pmu_store_pebs_lbrs((struct lbr_entry *)(record + format->lbr));
		intel_pmu_lbr_save_brstack(&capture->data, cpuc, event);
	}
}

/* Level 1 gets the next instruction's ip, unless the record has only the eventing one. */
static inline bool pebs_reports_next_ip(const struct pebs_format *format, struct perf_event *event)
{
	return event->attr.precise_ip == 1 && format->has_gprs;
}

static inline void pebs_plan_mem(const struct pebs_format *format, struct pebs_slot *slot)
{
	const union perf_sample_weight split = { .var1_dw = U16_MAX, .var2_w = U16_MAX };
	struct perf_event *event = slot->lane->event;
	bool one_number = event->attr.sample_type & PERF_SAMPLE_WEIGHT;
	bool loads = event->hw.flags & PERF_X86_EVENT_PEBS_LDLAT;

	/* No record has this source, whose reserved bits are all set. */
	slot->source = U64_MAX;
	slot->data_src = PERF_MEM_NA;

	/* In the fixed formats, the latency field means something only for load latency. */
	slot->tsx = format->adaptive || !loads ? format->tsx : 0;
	if (!format->adaptive)
		slot->latency_mask = loads ? U64_MAX : 0;
	else if (format->split_latency)
		slot->latency_mask = one_number ? U16_MAX : split.full;
	else
		slot->latency_mask = one_number ? U64_MAX : U32_MAX;

	if (format->retire_latency && !one_number)
		slot->want |= PEBS_WANT_RETIRE;
	if (event->attr.sample_type & PERF_SAMPLE_TRANSACTION)
		slot->want |= PEBS_WANT_TXN;
	if (!format->addr)
		slot->want ^= PEBS_WANT_MEM | PEBS_WANT_NO_MEM;
}

/* Work out once what pebs_deliver() must do for each record of a slot whose lane is open. */
static inline void pebs_plan_decoding(const struct pebs_format *format, struct pebs_slot *slot)
{
	struct perf_event *event = slot->lane->event;

	slot->want = perf_capture_source(event)->driver;
	slot->ip = format->eventing_ip;

	if (slot->want & PEBS_WANT_MEM)
		pebs_plan_mem(format, slot);
	if (!format->eventing_ip || pebs_reports_next_ip(format, event)) {
		slot->want |= PEBS_WANT_NEXT_IP;
		slot->ip = format->gprs + PEBS_NEXT_IP;
	}
	if (event->regs_plans && format->has_gprs)
		slot->want |= PEBS_WANT_REGS_MODE;
	if (slot->lane->wants_hw)
		slot->want |= PEBS_WANT_HW_REGS;
}

/* The batch's perf_complete_fn */
static unsigned int pebs_complete(struct perf_batch *batch, const struct perf_lane *lane,
				  const void *record)
{
	struct pebs_drain *drain = container_of(batch, struct pebs_drain, batch);
	struct perf_capture *capture = perf_batch_next(batch);

	perf_sample_data_init(&capture->data, 0, capture->data.period);
	if (lane->reads_regs)
		pebs_decode_regs(drain, lane, capture, record);
	if (has_branch_stack(lane->event))
		pebs_decode_branches(&drain->format, lane->event, capture, record);
	/* The group's counts are this record's, so the core must not read the counters. */
	if (drain->snapshot.counters & BIT_ULL(lane->event->hw.idx))
		capture->data.sample_flags |= PERF_SAMPLE_READ;

	return batch->irq_regs && record == drain->claim.at_threshold ? PERF_CAPTURE_RAISED_IRQ : 0;
}

static __always_inline u64 pebs_time(const struct cyc2ns_data *clock, u64 tsc)
{
	/* The shift is at most 32. Told that it is below 64, the compiler makes no test for it. */
	return clock->cyc2ns_offset +
	       mul_u64_u32_shr(tsc, clock->cyc2ns_mul, clock->cyc2ns_shift % 64);
}

/* Make a capture of a record, and hand it to the core. */
static __always_inline void pebs_deliver(struct pebs_drain *drain, struct pebs_slot *slot,
					 const u64 *record)
{
	struct perf_capture *capture = perf_batch_next(&drain->batch);
	const struct pebs_format *format = &drain->format;
	const struct perf_lane *lane = slot->lane;
	unsigned int flags;

	/* Without drain->has_time this is nonsense, and the core puts its own in its place. */
	capture->data.time = pebs_time(&drain->clock, record[format->tsc]);
	capture->data.period = slot->period;
	slot->period = slot->reload;
	capture->data.ip = (unsigned long)record[slot->ip];
	flags = x86_capture_mode(capture->data.ip);

	/* The tests are nested so that the commonest events pass the fewest. */
	if (slot->want) {
		if (slot->want & PEBS_WANT_MEM)
			flags |= pebs_decode_mem(format, slot, capture, record);
		if (slot->want & PEBS_WANT_REGS_MODE &&
		    kernel_ip(record[format->gprs + PEBS_NEXT_IP]))
			flags |= PERF_CAPTURE_KERNEL_REGS;
		if (slot->want & (PEBS_WANT_RARE | PEBS_WANT_HW_REGS)) {
			if (unlikely(slot->want & PEBS_WANT_RARE))
				flags = pebs_decode_rare(format, slot, capture, record, flags);
			if (slot->want & PEBS_WANT_HW_REGS && likely(format->has_gprs))
				x86_capture_ip_regs(capture, lane);
			else if (slot->want & PEBS_WANT_HW_REGS)
				pebs_decode_regs(drain, lane, capture, record);
		}
	}

	perf_batch_add(&drain->batch, lane, flags, record);
}

#endif /* _X86_EVENTS_INTEL_PEBS_DECODE_H */
