// SPDX-License-Identifier: GPL-2.0
/*
 * Which part of a request the kernel refuses, when the event itself is fine.
 *
 * Start from the bare event, which opens, and put the request back together one
 * part at a time. The first part with which it no longer opens is in the way.
 * Taking parts off the whole request would find nothing when two are at fault.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "../event.h"
#include "culprit.h"
#include "diagnose.h"
#include "probe.h"

/* A sample field, along with the members of the attr that go with it. */
static void add_field(struct perf_event_attr *attr, const struct perf_event_attr *full, u64 field)
{
	attr->sample_type |= full->sample_type & field;
	if (field & PERF_SAMPLE_BRANCH_STACK)
		attr->branch_sample_type = full->branch_sample_type;
	if (field & PERF_SAMPLE_REGS_INTR)
		attr->sample_regs_intr = full->sample_regs_intr;
	if (field & PERF_SAMPLE_REGS_USER)
		attr->sample_regs_user = full->sample_regs_user;
	if (field & PERF_SAMPLE_STACK_USER)
		attr->sample_stack_user = full->sample_stack_user;
	if (field & PERF_SAMPLE_CALLCHAIN) {
		attr->sample_max_stack = full->sample_max_stack;
		attr->exclude_callchain_kernel = full->exclude_callchain_kernel;
	}
}

static void add_exclude_idle(struct perf_event_attr *attr, const struct perf_event_attr *full)
{
	attr->exclude_idle = full->exclude_idle;
}

static void add_namespaces(struct perf_event_attr *attr, const struct perf_event_attr *full)
{
	attr->namespaces = full->namespaces;
}

static void add_inherited_read(struct perf_event_attr *attr, const struct perf_event_attr *full)
{
	attr->inherit = full->inherit;
	add_field(attr, full, PERF_SAMPLE_TID | PERF_SAMPLE_READ);
}

/* Each has either sample fields, or a function for what is no field. */
static const struct {
	const char	*what;
	const char	*option;
	u64		fields;
	void		(*add)(struct perf_event_attr *attr, const struct perf_event_attr *full);
} parts[] = {
	{ "physical addresses", "--phys-data", PERF_SAMPLE_PHYS_ADDR, NULL },
	{ "branch stacks", "-b, -j or --call-graph lbr", PERF_SAMPLE_BRANCH_STACK, NULL },
	{ "these registers", "--intr-regs", PERF_SAMPLE_REGS_INTR, NULL },
	{ "these user registers", "--user-regs", PERF_SAMPLE_REGS_USER, NULL },
	{ "user stacks", "--call-graph dwarf", PERF_SAMPLE_STACK_USER, NULL },
	{ "call chains of this depth", "max-stack", PERF_SAMPLE_CALLCHAIN, NULL },
	{ "raw data", "-R", PERF_SAMPLE_RAW, NULL },
	{ "samples without idle time", "the modifier I", 0, add_exclude_idle },
	{ "namespace records", "--namespaces", 0, add_namespaces },
	{ "counter values in the samples of child tasks", "the modifier S", 0, add_inherited_read },
};

/**
 * struct trial - a group that is being put back together
 * @machine: to ask
 * @attrs: room for the whole group
 * @nr: how many of @attrs are in use; the last is the event in question
 */
struct trial {
	const struct precise_machine	*machine;
	struct perf_event_attr		*attrs;
	int				nr;
};

static int trial__open(const struct trial *trial)
{
	return trial->machine->try_open(trial->attrs, trial->nr);
}

/* The probe's own period opens and @refused does not, so the least lies between them. */
static u64 least_period(const struct trial *trial, u64 refused)
{
	struct perf_event_attr *attr = &trial->attrs[trial->nr - 1];
	u64 accepted = PRECISE_PROBE_PERIOD;

	while (accepted - refused > 1) {
		attr->sample_period = refused + (accepted - refused) / 2;
		if (trial__open(trial))
			refused = attr->sample_period;
		else
			accepted = attr->sample_period;
	}
	return accepted;
}

static struct precise_culprit find_option(const struct trial *trial,
					  const struct perf_event_attr *full)
{
	struct perf_event_attr *attr = &trial->attrs[trial->nr - 1];
	struct precise_culprit culprit = { .kind = CULPRIT_OPTION };

	if (full->sample_period) {
		attr->freq = full->freq;
		attr->sample_period = full->sample_period;
		culprit.err = trial__open(trial);
	}
	if (culprit.err && !full->freq && full->sample_period < PRECISE_PROBE_PERIOD) {
		culprit.kind = CULPRIT_SHORT_PERIOD;
		culprit.least_period = least_period(trial, full->sample_period);
		return culprit;
	}
	if (culprit.err) {
		culprit.what = full->freq ? "this frequency" : "this period";
		culprit.option = full->freq ? "-F" : "-c";
		return culprit;
	}

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].add)
			parts[i].add(attr, full);
		else
			add_field(attr, full, parts[i].fields);

		culprit.err = trial__open(trial);
		if (culprit.err) {
			culprit.what = parts[i].what;
			culprit.option = parts[i].option;
			return culprit;
		}
	}
	return (struct precise_culprit) {};
}

/* A member that is off would not be counted against the PMU's counters. */
static struct perf_event_attr bare_at(const struct perf_event_attr *full, int place)
{
	struct perf_event_attr attr = precise_probe__bare(full, full->precise_ip);

	attr.exact_only = full->exact_only;
	attr.disabled = !place;
	return attr;
}

static struct precise_culprit find_in_group(struct trial *trial,
					    const struct perf_event_attr *group, int nr)
{
	struct precise_culprit culprit = { .kind = CULPRIT_COMPANION };

	trial->nr = 2;
	trial->attrs[1] = bare_at(&group[nr - 1], 1);
	for (; culprit.companion < nr - 1; culprit.companion++) {
		trial->attrs[0] = bare_at(&group[culprit.companion], 0);
		culprit.err = trial__open(trial);
		/* Not if the other event cannot lead a group at all. */
		if (culprit.err && !trial->machine->try_open(trial->attrs, 1))
			return culprit;
	}

	for (trial->nr = 0; trial->nr < nr; trial->nr++)
		trial->attrs[trial->nr] = bare_at(&group[trial->nr], trial->nr);
	culprit.err = nr > 2 ? trial__open(trial) : 0;
	culprit.kind = culprit.err == -EINVAL ? CULPRIT_GROUP_SIZE : CULPRIT_NONE;
	return culprit;
}

/* Return: the refusal, if an event without a period would open but for its precise level. */
static int refusal_to_count(const struct precise_machine *machine,
			    const struct perf_event_attr *full)
{
	struct perf_event_attr attr = precise_probe__bare(full, 0);

	attr.sample_period = 0;
	if (full->sample_period || !full->precise_ip || machine->try_open(&attr, 1))
		return 0;
	attr.precise_ip = full->precise_ip;
	return machine->try_open(&attr, 1);
}

/**
 * precise_culprit__find - find what keeps an event from opening
 * @machine: the machine
 * @group: the events of its group that opened before it, and last the event itself
 * @nr: how many; 1 if it is alone or leads
 *
 * Return: the culprit, whose kind is CULPRIT_NONE if even the bare event is
 * refused, or if nothing that is tried here is.
 */
struct precise_culprit precise_culprit__find(const struct precise_machine *machine,
					     const struct perf_event_attr *group, int nr)
{
	const struct perf_event_attr *full = &group[nr - 1];
	struct trial trial = { machine, NULL, 1 };
	struct precise_culprit culprit = {};
	int err = refusal_to_count(machine, full);

	if (err)
		return (struct precise_culprit) { .kind = CULPRIT_ONLY_COUNTED, .err = err };

	trial.attrs = calloc(nr, sizeof(*group));
	if (!trial.attrs)
		return culprit;

	trial.attrs[0] = bare_at(full, 0);
	err = trial__open(&trial);
	/* Some events, such as mem-loads on Sapphire Rapids, open only behind their leader. */
	if (err && nr > 1) {
		trial.attrs[0] = bare_at(&group[0], 0);
		trial.attrs[trial.nr++] = bare_at(full, 1);
		err = trial__open(&trial);
	}

	if (!err)
		culprit = find_option(&trial, full);
	if (!err && !culprit.kind && nr > 1)
		culprit = find_in_group(&trial, group, nr);

	free(trial.attrs);
	return culprit;
}

/**
 * precise_culprit__reason - say in a few words why an event is not precise
 * @culprit: what it could have been precise without; not CULPRIT_NONE
 * @msg: where to write
 * @size: of @msg
 */
void precise_culprit__reason(const struct precise_culprit *culprit, char *msg, size_t size)
{
	if (culprit->kind == CULPRIT_SHORT_PERIOD)
		scnprintf(msg, size, "no precise sampling with a period below %" PRIu64,
			  culprit->least_period);
	else if (culprit->kind == CULPRIT_OPTION)
		scnprintf(msg, size, "no precise sampling with %s", culprit->what);
	else
		scnprintf(msg, size, "no precise sampling in this group");
}

/**
 * precise_culprit__explain - word an error: the cause, then the way out
 * @culprit: the cause
 * @machine: on which it was found
 * @name: the event
 * @companion: for CULPRIT_COMPANION, the other event
 * @msg: where to write, without a final newline
 * @size: of @msg
 *
 * Return: the length, or 0 for CULPRIT_NONE.
 */
int precise_culprit__explain(const struct precise_culprit *culprit,
			     const struct precise_machine *machine, const char *name,
			     const char *companion, char *msg, size_t size)
{
	switch (culprit->kind) {
	case CULPRIT_SHORT_PERIOD:
		return scnprintf(msg, size,
				 "%s: the period is too short; the least here is %" PRIu64 ".\n"
				 "Use -c %" PRIu64 " or more, or a frequency (-F).",
				 name, culprit->least_period, culprit->least_period);
	case CULPRIT_OPTION:
		if (probe_event__denied(culprit->err))
			return scnprintf(msg, size,
					 "%s: no permission for %s (perf_event_paranoid is %d).\n"
					 "Leave out %s, or record as root.", name, culprit->what,
					 perf_event_paranoid(), culprit->option);
		return scnprintf(msg, size,
				 "%s: this PMU or kernel does not support %s for this event.\n"
				 "Change or leave out %s.", name, culprit->what, culprit->option);
	case CULPRIT_COMPANION:
		return scnprintf(msg, size,
				 "%s cannot be in one group with %s.\n"
				 "A group's events must share a PMU, and fit on it together%s.\n"
				 "Leave out the braces.", name, companion,
				 machine->has_ibs ?
				 ";\nprecise events go to IBS, a PMU with one counter" : "");
	case CULPRIT_GROUP_SIZE:
		return scnprintf(msg, size,
				 "%s: its group has more events than the PMU can count at once.\n"
				 "Split the group, or leave out the braces.", name);
	case CULPRIT_ONLY_COUNTED:
		return scnprintf(msg, size,
				 "%s takes no samples, so it cannot be precise.\n"
				 "Leave out its p, or give it a period; in a group with the\n"
				 "modifier S, only the first event has one.", name);
	case CULPRIT_NONE:
	default:
		return 0;
	}
}
