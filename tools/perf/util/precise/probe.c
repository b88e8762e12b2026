// SPDX-License-Identifier: GPL-2.0
/* Asking the kernel a question, by opening an event that never counts. */
#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "../../perf-sys.h"
#include "probe.h"

/**
 * probe_event - an event that needs the least permission
 * @type: its PMU
 * @config: which of that PMU's events
 *
 * Return: the event, turned off.
 */
struct perf_event_attr probe_event(u32 type, u64 config)
{
	return (struct perf_event_attr) {
		.size		= sizeof(struct perf_event_attr),
		.type		= type,
		.config		= config,
		.disabled	= 1,
		.exclude_kernel	= 1,
	};
}

/* A @cpu of -1 means the calling thread. */
static int open_on(int cpu, struct perf_event_attr *attr, int leader)
{
	int fd = sys_perf_event_open(attr, cpu < 0 ? 0 : -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/**
 * probe_event__open - open an event on the calling thread
 * @attr: the event
 * @leader: the descriptor of its group, or -1
 *
 * Return: its descriptor, or a negative errno.
 */
int probe_event__open(struct perf_event_attr *attr, int leader)
{
	return open_on(-1, attr, leader);
}

static int try_members(int cpu, struct perf_event_attr *attrs, int nr, int leader)
{
	int fd = open_on(cpu, attrs, leader);
	int err = 0;

	if (fd < 0)
		return fd;
	if (nr > 1)
		err = try_members(cpu, attrs + 1, nr - 1, leader < 0 ? fd : leader);
	close(fd);
	return err;
}

/**
 * probe_event__try - open events as one group, and close them again
 * @attrs: the events, the leader first
 * @nr: how many
 *
 * The first event on any task turns on the scheduler's calls into perf, on all CPUs and
 * until a second after it is closed. A recording of whole CPUs does without those, and
 * would show them in its profile. The kernel's fixed types count a task as well as a CPU,
 * so a CPU is asked about them first. Its refusal says little, since not everybody may
 * watch a CPU; the calling thread has the last word.
 *
 * Return: 0, or the first refusal as a negative errno.
 */
int probe_event__try(struct perf_event_attr *attrs, int nr)
{
	if (attrs->type < PERF_TYPE_MAX && !try_members(sched_getcpu(), attrs, nr, -1))
		return 0;

	return try_members(-1, attrs, nr, -1);
}

/**
 * probe_event__denied - was an event refused for lack of permission?
 * @err: the kernel's answer, as a negative errno
 *
 * Return: true if so.
 */
bool probe_event__denied(int err)
{
	return err == -EACCES || err == -EPERM;
}
