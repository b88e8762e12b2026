// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

#define NOBODY		65534

#define PARANOID	SYSCTL_DIR "perf_event_paranoid"
#define SAMPLE_RATE	SYSCTL_DIR "perf_event_max_sample_rate"
#define CPU_TIME	SYSCTL_DIR "perf_cpu_time_max_percent"

int read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "r");

	if (!file)
		return -errno;
	if (!fgets(line, size, file))
		line[0] = '\0';
	fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return 0;
}

long long read_number(const char *path, long long absent)
{
	char line[64], *end;
	long long number;

	if (read_line(path, line, sizeof(line)))
		return absent;
	number = strtoull(line, &end, 0);
	return end == line ? absent : number;
}

int write_number(const char *path, long long number)
{
	FILE *file = fopen(path, "w");

	if (!file)
		return -errno;
	fprintf(file, "%lld\n", number);
	return fclose(file) ? -errno : 0;
}

int pmu_type(const char *pmu)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_DIR "%s/type", pmu);
	return read_number(path, -1);
}

struct limits limits_get(void)
{
	return (struct limits) {
		.paranoid		= read_number(PARANOID, 2),
		.max_sample_rate	= read_number(SAMPLE_RATE, 100000),
		.cpu_time_percent	= read_number(CPU_TIME, 25),
	};
}

int limits_set(const struct limits *limits)
{
	/* The rate cannot be written while the percentage is 0 or 100. */
	return write_number(CPU_TIME, 25) ?:
	       write_number(SAMPLE_RATE, limits->max_sample_rate) ?:
	       write_number(CPU_TIME, limits->cpu_time_percent) ?:
	       write_number(PARANOID, limits->paranoid);
}

int limit_sample_rate(long rate)
{
	struct limits limits = limits_get();

	limits.max_sample_rate = rate;
	limits.cpu_time_percent = 0;
	return limits_set(&limits);
}

int pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -errno : 0;
}

int keep_the_cpu(bool keep)
{
	struct sched_param param = { .sched_priority = keep };

	return sched_setscheduler(0, keep ? SCHED_FIFO : SCHED_OTHER, &param) ? -errno : 0;
}

int cgroup_open(const char *path)
{
	if (access(CGROUP_ROOT CGROUP_PROCS, F_OK))
		return -1;

	mkdir(path, 0755);
	return open(path, O_RDONLY | O_CLOEXEC);
}

int become_nobody(void)
{
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
		return -errno;

	/* As after an exec. Otherwise /proc/self stays root's. */
	return prctl(PR_SET_DUMPABLE, 1) ? -errno : 0;
}

__u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

const char *beside_program(const char *name)
{
	static char path[PATH_MAX + NAME_MAX];
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);

	while (length > 0 && path[length - 1] != '/')
		length--;
	snprintf(path + (length > 0 ? length : 0), NAME_MAX, "%s", name);
	return path;
}
