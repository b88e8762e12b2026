/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PRECISE_CULPRIT_H
#define __PERF_PRECISE_CULPRIT_H

#include <stddef.h>
#include <linux/types.h>

struct perf_event_attr;
struct precise_machine;

enum precise_culprit_kind {
	CULPRIT_NONE,
	CULPRIT_SHORT_PERIOD,
	CULPRIT_OPTION,
	CULPRIT_COMPANION,	/* another event of its group */
	CULPRIT_GROUP_SIZE,
	CULPRIT_ONLY_COUNTED,	/* precise, but with no period */
};

/**
 * struct precise_culprit - the part of a request that the kernel refuses
 * @kind: which
 * @err: the kernel's answer, as a negative errno
 * @least_period: for CULPRIT_SHORT_PERIOD, the least that it accepts
 * @what: for CULPRIT_OPTION, what the option asks for
 * @option: and how it is typed
 * @companion: for CULPRIT_COMPANION, that event's place in the group
 */
struct precise_culprit {
	enum precise_culprit_kind	kind;
	int				err;
	u64				least_period;
	const char			*what;
	const char			*option;
	int				companion;
};

struct precise_culprit precise_culprit__find(const struct precise_machine *machine,
					     const struct perf_event_attr *group, int nr);
void precise_culprit__reason(const struct precise_culprit *culprit, char *msg, size_t size);
int precise_culprit__explain(const struct precise_culprit *culprit,
			     const struct precise_machine *machine, const char *name,
			     const char *companion, char *msg, size_t size);

#endif /* __PERF_PRECISE_CULPRIT_H */
