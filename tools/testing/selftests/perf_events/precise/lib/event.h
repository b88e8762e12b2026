/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opening, mapping and controlling perf events, on any architecture.
 *
 * Functions that return int give 0, or a negative errno.
 */
#ifndef PRECISE_EVENT_H
#define PRECISE_EVENT_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/**
 * struct event - an open perf event
 * @fd: its descriptor
 * @id: what PERF_SAMPLE_IDENTIFIER holds for it and for its children
 * @attr: what it was opened with
 * @page: the control page of its ring, if it mapped one
 * @next: the next event that writes to the same ring
 */
struct event {
	int fd;
	__u64 id;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *page;
	struct event *next;
};

/**
 * struct ledger - what /proc/PID/fdinfo says of a precise event
 * @source: "pebs" or "ibs"
 * @regs: the registers that the hardware captures for it
 * @records: what the hardware produced
 * @delivered: what reached the ring
 * @exact: how many of @delivered had an exact ip
 * @lost: the rest, by enum perf_lost_reason
 * @skipped: periods for which the hardware made no record
 * @buffer_full: how often a full PEBS buffer was why
 * @batching: whether records may wait in the hardware's buffer
 * @blockers: if not, why: words with a space between them
 */
struct ledger {
	char source[16];
	__u64 regs;
	__u64 records;
	__u64 delivered;
	__u64 exact;
	__u64 lost[PERF_LOST_MAX];
	__u64 skipped;
	__u64 buffer_full;
	bool batching;
	char blockers[256];
};

/* A disabled event that samples IP, TID and IDENTIFIER, in user mode only. */
struct perf_event_attr event_attr(__u32 type, __u64 config, __u64 period);

/* @pid, @cpu: as for perf_event_open(). @leader may be NULL. */
int event_open(struct event *event, const struct perf_event_attr *attr, pid_t pid, int cpu,
	       const struct event *leader);

/* Gives @event a ring of @pages data pages, a power of two. */
int event_map(struct event *event, size_t pages);

/* Opens an event on the calling thread, and maps it. */
int event_open_self(struct event *event, const struct perf_event_attr *attr, size_t pages);

/* Makes @event write to @owner's ring. Both need PERF_SAMPLE_IDENTIFIER. */
int event_redirect(struct event *event, struct event *owner);

int event_ioctl(const struct event *event, unsigned long request, unsigned long arg);
int event_enable(const struct event *event);
int event_disable(const struct event *event);
int event_set_period(const struct event *event, __u64 period);

/* The count, children included; -1 if it cannot be read. */
__s64 event_count(const struct event *event);

/* -ENODATA if the kernel keeps no ledger for @event, -EPROTO if a line is missing. */
int event_ledger(const struct event *event, struct ledger *ledger);

/* The sum of the losses of every reason. */
__u64 ledger_lost(const struct ledger *ledger);

bool ledger_blocked_by(const struct ledger *ledger, const char *blocker);

void event_close(struct event *event);

#endif /* PRECISE_EVENT_H */
