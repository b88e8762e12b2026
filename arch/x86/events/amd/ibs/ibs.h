/* SPDX-License-Identifier: GPL-2.0 */
/* What ../ibs.c, which runs the two engines, and this directory ask of each other. */
#ifndef _X86_EVENTS_AMD_IBS_H
#define _X86_EVENTS_AMD_IBS_H

#include <linux/bitfield.h>
#include <linux/perf_capture.h>

struct perf_ibs_data;

/* IBS names the instruction; every other register is the interrupt's. */
#define IBS_CAPTURED_REGS	BIT_ULL(PERF_REG_X86_IP)

/* perf_capture_source::driver */
#define IBS_IS_OP		BIT(0)
#define IBS_ZERO_RIP_IS_BOGUS	BIT(1)	/* erratum 1197 */
#define IBS_LEAST_LATENCY	GENMASK(31, 16)

/* Both engines are given their periods in units of this. */
#define IBS_PERIOD_UNIT		0x10

/**
 * struct amd_ibs_stop - what an NMI hands to the stop that it interrupts; see stop.c
 * @ctl: the control register as the NMI found it, with a valid sample; or 0
 * @in_handler: the NMI handler is delivering the engine's sample
 */
struct amd_ibs_stop {
	u64	ctl;
	bool	in_handler;
};

/**
 * struct amd_ibs_nmi - the interrupt in which a sample is taken
 * @regs: its registers
 * @stamp: sched_clock() when the handler turned to the sample's engine
 */
struct amd_ibs_nmi {
	struct pt_regs	*regs;
	u64		stamp;
};

/* caps.c */
extern struct attribute *amd_ibs_caps_attrs[];

/* event.c */
int amd_ibs_event_init(struct perf_event *event, unsigned int flags, u16 least_latency);
void amd_ibs_keep_period(struct perf_event *event);

/* sample.c */
u64 amd_ibs_read_msr(u32 msr);
bool amd_ibs_sample(struct perf_event *event, u64 ctl, u64 period, const struct amd_ibs_nmi *nmi);

/* stop.c */
bool amd_ibs_interrupt(struct amd_ibs_stop *stop, struct perf_event *event, u64 ctl, u64 period,
		       const struct amd_ibs_nmi *nmi);
void amd_ibs_stop_begin(struct amd_ibs_stop *stop);
void amd_ibs_stop_hand_over(struct amd_ibs_stop *stop, u64 ctl);
void amd_ibs_stop_end(struct amd_ibs_stop *stop, struct perf_event *event, u64 *ctl, u64 valid);

/* ../ibs.c */
bool perf_ibs_end_period(struct perf_event *event, u64 *config);
void perf_ibs_parse_ld_st_data(__u64 sample_type, struct perf_ibs_data *ibs_data,
			       struct perf_sample_data *data);

#endif /* _X86_EVENTS_AMD_IBS_H */
