/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ALLOCS_CLOCK_H
#define __PERF_ALLOCS_CLOCK_H

#include <linux/math64.h>
#include <linux/types.h>

#include "../../allocs/ring.h"
#include "../tsc.h"

struct perf_event_mmap_page;
struct record_opts;

/**
 * struct alloc_clock - the library's clock, and how it relates to the samples'
 * @id: the library's: a clockid_t, or ALLOC_CLOCK_TSC
 * @samples_id: the samples', unless there is a @page
 * @page: in which the kernel says how to convert the TSC; or NULL
 * @conversion: what that said at the last reading, or else a line through the last two
 * @offset: what perf's time namespace adds to @samples_id
 * @ticks: the last reading
 * @ns: the same moment on the samples' clock
 */
struct alloc_clock {
	int				id;
	int				samples_id;
	struct perf_event_mmap_page	*page;
	struct perf_tsc_conversion	conversion;
	s64				offset;
	u64				ticks;
	u64				ns;
};

void alloc_clock__init(struct alloc_clock *clock, struct record_opts *opts);
u64 alloc_clock__now(const struct alloc_clock *clock);
u64 alloc_clock__read(struct alloc_clock *clock);
void alloc_clock__exit(struct alloc_clock *clock);

static inline u64 alloc_clock__to_samples(const struct alloc_clock *clock, u64 ticks)
{
	const struct perf_tsc_conversion *line = &clock->conversion;

	if (clock->id != ALLOC_CLOCK_TSC)
		return ticks - clock->offset;
	return line->time_zero + mul_u64_u32_shr(ticks, line->time_mult, line->time_shift);
}

#endif /* __PERF_ALLOCS_CLOCK_H */
