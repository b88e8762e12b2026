/* SPDX-License-Identifier: GPL-2.0 */
/* What ibs.c, which runs the two engines, and the files that make samples ask of each other. */
#ifndef _X86_EVENTS_AMD_IBS_SAMPLE_H
#define _X86_EVENTS_AMD_IBS_SAMPLE_H

#include <linux/perf_capture.h>

struct perf_ibs_data;

/* IBS names the instruction; every other register is the interrupt's. */
#define IBS_CAPTURED_REGS	BIT_ULL(PERF_REG_X86_IP)

/* perf_capture_source::driver */
#define IBS_IS_OP		BIT(0)
#define IBS_ZERO_RIP_IS_BOGUS	BIT(1)	/* erratum 1197 */
#define IBS_HIDE_PHYS		BIT(2)	/* the user may not see physical addresses */

/* ibs_event.c */
extern struct attribute *amd_ibs_caps_attrs[];
int amd_ibs_event_init(struct perf_event *event, unsigned int flags);
int amd_ibs_check_period(struct perf_event *event, u64 period);
void amd_ibs_keep_period(struct perf_event *event);
void amd_ibs_raise_period(struct perf_event *event, u64 *period);

/* ibs_sample.c */
bool amd_ibs_sample(struct perf_event *event, u64 ctl, u64 period, struct pt_regs *irq_regs);

/* ibs.c */
void perf_ibs_parse_ld_st_data(__u64 sample_type, struct perf_ibs_data *ibs_data,
			       struct perf_sample_data *data);

#endif /* _X86_EVENTS_AMD_IBS_SAMPLE_H */
