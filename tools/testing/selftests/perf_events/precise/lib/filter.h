/* SPDX-License-Identifier: GPL-2.0 */
/* BPF programs for PERF_EVENT_IOC_SET_BPF, on x86-64. */
#ifndef PRECISE_FILTER_H
#define PRECISE_FILTER_H

/* The descriptor of a program that keeps a sample if CX is odd, or -1. */
int load_odd_filter(void);

/* The same for one that keeps it unless SP is 0. */
int load_stack_filter(void);

#endif /* PRECISE_FILTER_H */
