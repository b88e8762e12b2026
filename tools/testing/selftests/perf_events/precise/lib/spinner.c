// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spinner.h"
#include "system.h"

#define PATIENCE_NS	20000000000ULL
#define RING_PAGES	16

int spinner_fork(struct spinner *spinner, void (*run)(void))
{
	__u64 values[MAX_PROBED];
	int gate[2];
	char byte;

	*spinner = (struct spinner) { .pid = -1, .gate = -1 };
	if (pipe2(gate, O_CLOEXEC))
		return -errno;

	spinner->pid = fork();
	if (spinner->pid) {
		int err = spinner->pid < 0 ? -errno : 0;

		close(gate[0]);
		spinner->gate = gate[1];
		return err;
	}

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close(gate[1]);
	if (read(gate[0], &byte, 1) != 1)
		_exit(EXIT_FAILURE);

	for (int i = 0; i < architecture.nr_regs; i++)
		values[i] = spinner_value(i);
	if (run)
		run();
	else
		fill_and_spin(values);
	_exit(EXIT_FAILURE);
}

void spinner_release(struct spinner *spinner)
{
	if (write(spinner->gate, "", 1) != 1)
		kill(spinner->pid, SIGKILL);
}

int spinner_status(const struct spinner *spinner)
{
	siginfo_t info = {};

	if (waitid(P_PID, spinner->pid, &info, WEXITED | WNOHANG | WNOWAIT) || !info.si_pid)
		return -1;

	return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

void spinner_kill(struct spinner *spinner)
{
	if (spinner->pid > 0) {
		kill(spinner->pid, SIGKILL);
		waitpid(spinner->pid, NULL, 0);
		close(spinner->gate);
	}
	spinner->pid = -1;
}

int spinner_record(struct spinner *spinner, struct event *event,
		   const struct perf_event_attr *attr, struct recording *rec,
		   bool (*enough)(const struct recording *rec))
{
	__u64 deadline = now_ns() + PATIENCE_NS;
	int err;

	err = event_open(event, attr, spinner->pid, -1, NULL) ?: event_map(event, RING_PAGES) ?:
	      event_enable(event);
	if (err)
		return err;

	spinner_release(spinner);
	while (!enough(rec)) {
		if (spinner_status(spinner) >= 0)
			return -ECHILD;
		if (now_ns() > deadline)
			return -ETIMEDOUT;

		usleep(2000);
		err = recording_read(rec, event);
		if (err)
			return err;
	}

	return event_disable(event);
}

struct perf_event_attr clock_attr(__u64 sample_type, __u64 mask)
{
	/* Not a round number, lest it beat with the tick or with a loop. */
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
						 499979);

	attr.sample_type |= sample_type;
	if (sample_type & PERF_SAMPLE_REGS_USER)
		attr.sample_regs_user = mask;
	if (sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_PMI))
		attr.sample_regs_intr = mask;

	return attr;
}

int try_mask(__u64 sample_type, __u64 mask)
{
	struct perf_event_attr attr = clock_attr(sample_type, mask);
	struct event event;
	int err = event_open(&event, &attr, 0, -1, NULL);

	event_close(&event);
	return err;
}

bool can_probe(void)
{
	return !access(TRACING "uprobe_events", W_OK);
}

static int tell_uprobe_events(const char *command)
{
	int fd = open(TRACING "uprobe_events", O_WRONLY | O_APPEND);
	int err;

	if (fd < 0)
		return -errno;

	err = write(fd, command, strlen(command)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

/* Where @code lies in the program's file, or -1. */
static long file_offset(const void *code)
{
	unsigned long address = (unsigned long)code, start, end, offset;
	FILE *maps = fopen("/proc/self/maps", "r");
	long result = -1;

	if (!maps)
		return -1;

	while (fscanf(maps, "%lx-%lx %*s %lx%*[^\n]", &start, &end, &offset) == 3) {
		if (address >= start && address < end)
			result = address - start + offset;
	}

	fclose(maps);
	return result;
}

static bool was_hit(const struct recording *rec)
{
	return rec->nr;
}

/* The record holds the common fields, the probe's address, and then the arguments. */
#define FIRST_ARGUMENT	(8 + sizeof(long))

static int read_probe(int id, int nr, __u64 *values)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_TRACEPOINT, id, 1);
	struct event event = { .fd = -1 };
	struct recording rec = {};
	struct spinner spinner;
	int err;

	attr.sample_type |= PERF_SAMPLE_RAW;
	err = spinner_fork(&spinner, NULL) ?:
	      spinner_record(&spinner, &event, &attr, &rec, was_hit);
	if (!err && rec.samples->raw_size < FIRST_ARGUMENT + nr * sizeof(*values))
		err = -EPROTO;
	if (!err)
		memcpy(values, rec.samples->raw + FIRST_ARGUMENT, nr * sizeof(*values));

	spinner_kill(&spinner);
	event_close(&event);
	recording_clear(&rec);
	return err;
}

int probe_registers(const char * const *names, int nr, __u64 *values)
{
	char probe[32], text[4096];
	int length, err;

	snprintf(probe, sizeof(probe), "precise/regs_%d", getpid());
	length = snprintf(text, sizeof(text), "p:%s /proc/self/exe:%#lx", probe,
			  file_offset(spinner_ready));
	for (int i = 0; i < nr && length < sizeof(text); i++)
		length += snprintf(text + length, sizeof(text) - length, " %%%s:x64", names[i]);
	if (length >= sizeof(text))
		return -E2BIG;

	err = tell_uprobe_events(text);
	if (err)
		return err;

	snprintf(text, sizeof(text), TRACING "events/%s/id", probe);
	if (values)
		err = read_probe(read_number(text, 0), nr, values);

	snprintf(text, sizeof(text), "-:%s", probe);
	return tell_uprobe_events(text) ?: err;
}
