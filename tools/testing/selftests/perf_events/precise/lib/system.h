/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files in /proc and /sys, CPUs, users and time, on any architecture.
 *
 * Functions that return int give 0, or a negative errno.
 */
#ifndef PRECISE_SYSTEM_H
#define PRECISE_SYSTEM_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define PMU_DIR		"/sys/bus/event_source/devices/"
#define SYSCTL_DIR	"/proc/sys/kernel/"
#define TRACING		"/sys/kernel/tracing/"
#define CGROUP_ROOT	"/sys/fs/cgroup"
#define CGROUP_PROCS	"/cgroup.procs"

/* The kernel's limits on sampling, which a test may move and must put back. */
struct limits {
	long paranoid;
	long max_sample_rate;
	long cpu_time_percent;
};

/* The first line of a file, without its newline. */
int read_line(const char *path, char *line, size_t size);

/* The number that starts a file, decimal or 0x; @absent if there is none. */
long long read_number(const char *path, long long absent);

int write_number(const char *path, long long number);

/* The attr.type of a PMU, or -1 if there is no such PMU. */
int pmu_type(const char *pmu);

struct limits limits_get(void);
int limits_set(const struct limits *limits);

/* Sets the rate above which events are throttled, and stops the kernel from lowering it. */
int limit_sample_rate(long rate);

/* Moves the calling thread to @cpu, for good. */
int pin_to_cpu(int cpu);

/* While @keep, no ordinary task takes the CPU from the calling thread. */
int keep_the_cpu(bool keep);

/* Makes the cgroup at @path if need be. Returns a descriptor of it, or -1. */
int cgroup_open(const char *path);

/* Gives up root, for good. */
int become_nobody(void);

/* CLOCK_MONOTONIC. */
__u64 now_ns(void);

/* The path of a file that is installed beside the running program. */
const char *beside_program(const char *name);

#endif /* PRECISE_SYSTEM_H */
