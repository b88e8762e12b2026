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

/* The words of a record's register group */
enum {
	PEBS_FLAGS,
	PEBS_NEXT_IP,
	PEBS_AX,
	PEBS_R8 = PEBS_AX + 8,
};

/* The words that follow pebs_format::mem */
enum {
	PEBS_DATA_ADDR,
	PEBS_DATA_SOURCE,
	PEBS_LATENCY,
};

static __always_inline void pebs_copy_gprs(struct pt_regs *regs, const u64 *gprs, bool adaptive)
{
	const u64 *low = gprs + PEBS_AX;

	/* Adaptive records have the order of the instruction encoding, fixed ones do not. */
	regs->flags = gprs[PEBS_FLAGS];
	regs->ax = low[0];
	regs->bx = low[adaptive ? 3 : 1];
	regs->cx = low[adaptive ? 1 : 2];
	regs->dx = low[adaptive ? 2 : 3];
	regs->si = low[adaptive ? 6 : 4];
	regs->di = low[adaptive ? 7 : 5];
	regs->bp = low[adaptive ? 5 : 6];
	regs->sp = low[adaptive ? 4 : 7];
#ifdef CONFIG_X86_64
	regs->r8 = gprs[PEBS_R8];
	regs->r9 = gprs[PEBS_R8 + 1];
	regs->r10 = gprs[PEBS_R8 + 2];
	regs->r11 = gprs[PEBS_R8 + 3];
	regs->r12 = gprs[PEBS_R8 + 4];
	regs->r13 = gprs[PEBS_R8 + 5];
	regs->r14 = gprs[PEBS_R8 + 6];
	regs->r15 = gprs[PEBS_R8 + 7];
#endif
}

static __always_inline unsigned int pebs_decode_regs(struct pebs_drain *drain,
						     struct perf_precise *precise,
						     struct perf_capture *capture,
						     const u64 *record)
{
	const struct pebs_format *format = &drain->format;
	const u64 *gprs = record + format->gprs;
	unsigned int flags = 0;

	if (unlikely(!format->has_gprs || !precise->staged))
		perf_capture_seed_regs(&drain->batch, precise->event, &capture->hw.regs);

	if (likely(format->has_gprs)) {
		if (format->adaptive)
			pebs_copy_gprs(&capture->hw.regs, gprs, true);
		else
			pebs_copy_gprs(&capture->hw.regs, gprs, false);
		if (kernel_ip(gprs[PEBS_NEXT_IP]))
			flags = PERF_CAPTURE_KERNEL_REGS;
	}

	capture->hw.xmm_regs = format->xmm ? (u64 *)record + format->xmm : NULL;
	x86_capture_ip_regs(capture, precise);
	return flags;
}

/* Without an eventing ip, the branch records of the interrupt may lead back to it. */
static inline unsigned int pebs_decode_next_ip(struct pebs_drain *drain, struct perf_event *event,
					       struct perf_capture *capture, const u64 *record)
{
	struct pt_regs *regs = &capture->hw.regs;

	capture->data.ip = (unsigned long)record[drain->format.gprs + PEBS_NEXT_IP];
	if (event->attr.precise_ip == 1)
		return PERF_CAPTURE_INEXACT;

	regs->flags = 0;
	set_linear_ip(regs, capture->data.ip);
	if (!intel_pmu_pebs_fixup_ip(regs))
		return PERF_CAPTURE_INEXACT;

	capture->data.ip = regs->ip;
	return 0;
}

static __always_inline u64 pebs_weight(const struct pebs_format *format, struct perf_event *event,
				       const u64 *record)
{
	u64 latency = format->mem ? record[format->mem + PEBS_LATENCY] : 0;
	union perf_sample_weight weight = {};

	if (!format->adaptive) {
		if (event->hw.flags & PERF_X86_EVENT_PEBS_LDLAT)
			return latency;
		return format->tsx ? intel_get_tsx_weight(record[format->tsx]) : 0;
	}

	if (format->split_latency) {
		const struct pebs_meminfo split = { .mem_latency = latency };

		weight.var2_w = split.instr_latency;
		latency = split.cache_latency;
	}
	if (!latency && format->tsx)
		latency = intel_get_tsx_weight(record[format->tsx]);
	if (event->attr.sample_type & PERF_SAMPLE_WEIGHT)
		return latency;

	weight.var1_dw = latency;
	if (format->retire_latency)
		weight.var3_w = ((const struct pebs_basic *)record)->retire_latency;
	return weight.full;
}

static __always_inline unsigned int pebs_decode_mem(const struct pebs_format *format,
						    struct perf_event *event,
						    struct perf_capture *capture,
						    const u64 *record)
{
	struct perf_sample_data *data = &capture->data;
	u64 type = event->attr.sample_type;
	u64 addr = 0, source = 0;

	if (likely(format->mem)) {
		addr = record[format->mem + PEBS_DATA_ADDR];
		source = record[format->mem + PEBS_DATA_SOURCE];
	}

	if (type & PERF_SAMPLE_DATA_SRC)
		data->data_src.val = get_data_src(event, source);
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		data->weight.full = pebs_weight(format, event, record);
	if (unlikely(type & PERF_SAMPLE_TRANSACTION)) {
		u64 ax = format->has_gprs ? record[format->gprs + PEBS_AX] : 0;

		data->txn = format->tsx ? intel_get_tsx_transaction(record[format->tsx], ax) : 0;
	}

	return x86_capture_addr(capture, addr);
}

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

/* PEBS_WANT_* for an event that has been opened in this drain */
static inline unsigned int pebs_wants(const struct pebs_format *format,
				      struct perf_precise *precise)
{
	unsigned int want = precise->source.driver;

	/* A level 1 event gets the eventing ip only if the record has no other. */
	if (!format->eventing_ip || (precise->event->attr.precise_ip == 1 && format->has_gprs))
		want |= PEBS_WANT_NEXT_IP;
	if (perf_capture_wants_regs(precise))
		want |= PEBS_WANT_REGS;

	return want;
}

/* Fill in the batch's next capture, and return its PERF_CAPTURE_* flags. */
static __always_inline unsigned int pebs_decode(struct pebs_drain *drain, struct pebs_slot *slot,
						const u64 *record)
{
	struct perf_capture *capture = perf_batch_next(&drain->batch);
	const struct pebs_format *format = &drain->format;
	struct perf_precise *precise = slot->precise;
	unsigned int want = slot->want, flags = 0;

	perf_sample_data_init(&capture->data, 0, slot->period);
	capture->data.ip = (unsigned long)record[format->eventing_ip];
	if (drain->has_time)
		capture->data.time = drain->clock.cyc2ns_offset +
				     mul_u64_u32_shr(record[format->tsc], drain->clock.cyc2ns_mul,
						     drain->clock.cyc2ns_shift % 64);

	if (want) {
		if (unlikely(want & PEBS_WANT_NEXT_IP))
			flags |= pebs_decode_next_ip(drain, precise->event, capture, record);
		if (want & PEBS_WANT_MEM)
			flags |= pebs_decode_mem(format, precise->event, capture, record);
		if (unlikely(want & PEBS_WANT_BRANCHES))
			pebs_decode_branches(format, precise->event, capture, record);
		if (want & PEBS_WANT_REGS) {
			flags |= pebs_decode_regs(drain, precise, capture, record);
			if (record == drain->raiser)
				flags |= PERF_CAPTURE_RAISED_IRQ;
		}
	}

	return flags | x86_capture_mode(capture->data.ip);
}

#endif /* _X86_EVENTS_INTEL_PEBS_DECODE_H */
