/* SPDX-License-Identifier: GPL-2.0 */
/* A BPF program for PERF_EVENT_IOC_SET_BPF, on x86-64. */
#ifndef PRECISE_FILTER_H
#define PRECISE_FILTER_H

/* The descriptor of a program that keeps a sample if CX is odd, or -1. */
int load_odd_filter(void);

#endif /* PRECISE_FILTER_H */
