/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PRECISE_PROBE_H
#define __PERF_PRECISE_PROBE_H

#include <stdbool.h>
#include <stddef.h>

struct perf_event_attr;

/* What stands between an event and the precision that was asked of it. */
enum precise_obstacle {
	PRECISE_UNEXPLAINED,	/* nothing to do with precision */
	PRECISE_NO_PMU,
	PRECISE_NO_PERMISSION,
	PRECISE_NO_SAMPLING,	/* the PMU samples no event precisely */
	PRECISE_NOT_THIS_EVENT,
	PRECISE_NOT_THIS_LEVEL,
	PRECISE_NO_EXCLUDE,	/* IBS, on a kernel that cannot filter it */
	PRECISE_NEVER_EXACT,
	PRECISE_OTHER_OPTIONS,	/* it is precise without the rest of the request */
	PRECISE_SOFTWARE,
};

/**
 * struct precise_machine - the kernel and the PMU to ask
 * @try_open: opens and closes an event; returns 0 or a negative errno
 * @has_ibs: precise core events go to IBS
 */
struct precise_machine {
	int	(*try_open)(struct perf_event_attr *attr);
	bool	has_ibs;
};

/**
 * struct precise_request - an event that did not open as asked
 * @attr: the event
 * @level: the precise level, or PRECISE_HIGHEST
 * @core: it belongs to a core PMU
 * @ibs: IBS would take it
 */
struct precise_request {
	const struct perf_event_attr	*attr;
	unsigned int			level;
	bool				core;
	bool				ibs;
};

struct precise_machine precise_machine__local(void);
bool precise_machine__knows_exact_only(const struct precise_machine *machine);
enum precise_obstacle precise_machine__obstacle(const struct precise_machine *machine);
enum precise_obstacle precise_machine__diagnose(const struct precise_machine *machine,
						const struct precise_request *req,
						unsigned int *best);
bool precise_machine__is_virtual(void);

#endif /* __PERF_PRECISE_PROBE_H */
