// SPDX-License-Identifier: GPL-2.0
/*
 * What is done to events while they run. Much of it is wrong on purpose, so
 * the kernel may refuse any action; each returns whether it took effect.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/filter.h"
#include "stress.h"

static int offline_cpu;		/* or 0, which always stays */

static struct subject *any_open(struct round *round)
{
	struct subject *s = &round->subjects[below(round->nr ?: 1)];

	return round->nr && s->event.fd >= 0 ? s : NULL;
}

static void check_sample(const struct sample *s)
{
	const struct sample_regs *sets[] = { &s->user, &s->intr, &s->pmi };
	const struct perf_event_attr *attr = &s->event->attr;
	bool user = sample_mode(s) == PERF_RECORD_MISC_USER;

	if (attr->exact_only && !sample_is_exact(s))
		complain("exact_only gave an inexact sample");
	if (!attr->precise_ip)
		return;
	if (user ? attr->exclude_user : attr->exclude_kernel)
		complain("a sample at %#llx is from an excluded mode", s->ip);
	if (!attr->exclude_kernel)
		return;

	if (is_kernel_address(s->ip) || is_kernel_address(s->addr))
		complain("exclude_kernel gave ip %#llx and address %#llx", s->ip, s->addr);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		if (sets[i]->values && is_kernel_address(sample_reg(sets[i], PERF_REG_X86_IP)))
			complain("exclude_kernel gave the kernel's registers");
	}
}

static void read_ring(struct round *round, struct subject *owner)
{
	struct event reader = {
		.attr.sample_type = PERF_SAMPLE_IDENTIFIER,
		.page = owner->event.page,
		.next = &round->subjects[round->nr - 1].event,
	};
	struct recording rec = {};

	if (!reader.page || owner->overwrites)
		return;
	if (recording_read(&rec, &reader))
		complain("a ring is malformed");

	for_each_sample(s, &rec) {
		struct subject *subject = (struct subject *)s->event;

		subject->seen++;
		subject->exact += sample_is_exact(s);
		check_sample(s);
	}
	for (int i = 0; i < PERF_LOST_MAX; i++)
		round->lost_samples[i] += rec.lost_samples[i];
	recording_clear(&rec);
}

void read_rings(struct round *round)
{
	for_each_subject(s, round)
		read_ring(round, s);
}

static void writes_to(struct subject *s, struct subject *owner)
{
	s->ring = owner;
	s->unread |= owner && owner->overwrites;
}

static bool map_ring(struct round *round, struct subject *s)
{
	bool overwrites = s->event.attr.write_backward || one_in(10);
	size_t pages = 1 << (one_in(3) ? below(2) : below(8));
	void *page;

	/* Mapping a redirected event would only give a second view of its ring. */
	if (s->ring)
		return false;
	page = mmap(NULL, (pages + 1) * getpagesize(), PROT_READ | (overwrites ? 0 : PROT_WRITE),
		    MAP_SHARED, s->event.fd, 0);
	if (page == MAP_FAILED)
		return false;

	s->event.page = page;
	s->overwrites = overwrites;
	writes_to(s, s);
	return true;
}

static bool unmap_ring(struct round *round, struct subject *owner)
{
	struct perf_event_mmap_page *page = owner->event.page;

	if (!page)
		return false;

	read_ring(round, owner);
	munmap(page, page->data_offset + page->data_size);
	owner->event.page = NULL;
	for_each_subject(s, round) {
		if (s->ring == owner) {
			s->unread = true;
			s->ring = NULL;
		}
	}
	return true;
}

/* Any of the round's rings will do, if the kernel allows it. */
static bool set_output(struct round *round, struct subject *s)
{
	int first = below(round->nr);

	for (int i = 0; i < round->nr; i++) {
		struct subject *to = &round->subjects[(first + i) % round->nr];

		if (to->event.page &&
		    !event_ioctl(&s->event, PERF_EVENT_IOC_SET_OUTPUT, to->event.fd)) {
			writes_to(s, to);
			return true;
		}
	}
	return false;
}

static bool open_on(struct round *round, pid_t pid, int cpu, unsigned long flags, int leader)
{
	struct subject *s = &round->subjects[round->nr];

	if (round->nr == MAX_EVENTS)
		return false;

	*s = (struct subject) { .pid = pid, .cpu = cpu, .flags = flags };
	s->event.attr = random_attr();
	s->event.fd = syscall(__NR_perf_event_open, &s->event.attr, pid, cpu, leader,
			      flags | PERF_FLAG_FD_CLOEXEC);
	if (s->event.fd < 0)
		return false;

	event_ioctl(&s->event, PERF_EVENT_IOC_ID, (unsigned long)&s->event.id);
	s->event.next = round->nr++ ? &s[-1].event : NULL;
	if (!one_in(8) && !(one_in(3) && set_output(round, s)))
		map_ring(round, s);
	return true;
}

static bool open_on_task(struct round *round, struct subject *unused)
{
	return open_on(round, tasks[below(NR_TASKS)], one_in(2) ? -1 : below(nr_cpus), 0, -1);
}

static bool open_on_cpu(struct round *round, struct subject *unused)
{
	return open_on(round, -1, below(nr_cpus), 0, -1);
}

static bool open_on_cgroup(struct round *round, struct subject *unused)
{
	return open_on(round, cgroup_fd, below(nr_cpus), PERF_FLAG_PID_CGROUP, -1);
}

static bool open_in_group(struct round *round, struct subject *leader)
{
	if (leader->event.attr.inherit && leader->pid > 0 && !leader->flags)
		tasks_inherit_a_group();
	return open_on(round, leader->pid, leader->cpu, leader->flags, leader->event.fd);
}

static bool close_running(struct round *round, struct subject *s)
{
	if (!round->may_close)
		return false;

	unmap_ring(round, s);
	event_close(&s->event);
	round->closed++;
	return true;
}

static bool control(struct subject *s, unsigned long request)
{
	return !event_ioctl(&s->event, request, one_in(3) ? PERF_IOC_FLAG_GROUP : 0);
}

static bool enable(struct round *round, struct subject *s)
{
	return control(s, PERF_EVENT_IOC_ENABLE);
}

static bool disable(struct round *round, struct subject *s)
{
	return control(s, PERF_EVENT_IOC_DISABLE);
}

static bool reset(struct round *round, struct subject *s)
{
	return control(s, PERF_EVENT_IOC_RESET);
}

static bool refresh(struct round *round, struct subject *s)
{
	return !event_ioctl(&s->event, PERF_EVENT_IOC_REFRESH, 1 + below(50));
}

static bool set_period(struct round *round, struct subject *s)
{
	return !event_set_period(&s->event, random_period(&s->event.attr));
}

static bool pause_ring(struct round *round, struct subject *s)
{
	return !event_ioctl(&s->event, PERF_EVENT_IOC_PAUSE_OUTPUT, one_in(3));
}

static bool set_filter(struct round *round, struct subject *s)
{
	static int filter;

	filter = filter ?: load_odd_filter();
	return !event_ioctl(&s->event, PERF_EVENT_IOC_SET_BPF, filter);
}

/* Nobody owns the descriptor, so no signal is sent; batching stops all the same. */
static bool toggle_sigio(struct round *round, struct subject *s)
{
	return !fcntl(s->event.fd, F_SETFL, fcntl(s->event.fd, F_GETFL) ^ O_ASYNC);
}

static bool read_count(struct round *round, struct subject *s)
{
	__u64 values[3 + 3 * MAX_EVENTS];

	return read(s->event.fd, values, sizeof(values)) > 0;
}

static bool read_ledger(struct round *round, struct subject *s)
{
	struct ledger ledger;

	return !event_ledger(&s->event, &ledger);
}

static int set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return write_number(path, online);
}

void restore_cpus(void)
{
	if (offline_cpu && set_online(offline_cpu, true))
		complain("CPU %d does not come back online", offline_cpu);
	offline_cpu = 0;
}

static bool hotplug(struct round *round, struct subject *unused)
{
	int cpu = below(nr_cpus);

	if (offline_cpu)
		restore_cpus();
	else if (cpu && !set_online(cpu, false))
		offline_cpu = cpu;
	return offline_cpu;
}

#define ACTION(function, ...)	{ #function, function, __VA_ARGS__ }

static struct action {
	const char *name;
	bool (*run)(struct round *round, struct subject *subject);
	unsigned int weight;
	bool needs_subject;
	unsigned long took_effect;
} actions[] = {
	ACTION(open_on_task, 20),
	ACTION(open_on_cpu, 6),
	ACTION(open_on_cgroup, 4),
	ACTION(hotplug, 2),
	ACTION(open_in_group, 20, true),
	ACTION(close_running, 8, true),
	ACTION(enable, 20, true),
	ACTION(disable, 8, true),
	ACTION(reset, 3, true),
	ACTION(refresh, 3, true),
	ACTION(set_period, 12, true),
	ACTION(map_ring, 8, true),
	ACTION(unmap_ring, 2, true),
	ACTION(set_output, 10, true),
	ACTION(pause_ring, 3, true),
	ACTION(set_filter, 3, true),
	ACTION(toggle_sigio, 2, true),
	ACTION(read_count, 8, true),
	ACTION(read_ledger, 8, true),
};

void act_at_random(struct round *round)
{
	struct subject *subject = any_open(round);
	struct action *action = actions;
	unsigned int total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		total += actions[i].weight;
	for (unsigned int draw = below(total); draw >= action->weight; action++)
		draw -= action->weight;

	if (subject || !action->needs_subject)
		action->took_effect += action->run(round, subject);
}

bool report_actions(void)
{
	bool all = true;

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		ksft_print_msg("%-16s%lu\n", actions[i].name, actions[i].took_effect);
		all &= actions[i].took_effect > 0;
	}
	return all;
}
