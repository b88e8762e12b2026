/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PRECISE_LOST_H
#define __PERF_PRECISE_LOST_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/perf_event.h>
#include <linux/types.h>

struct evsel;
struct perf_sample;
union perf_event;

enum perf_lost_reason lost_samples__reason(u16 misc);
bool lost_samples__is_total(const struct evsel *evsel, const union perf_event *event,
			    const struct perf_sample *sample);
int lost_samples__fprintf(const struct evsel *evsel, const union perf_event *event,
			  const struct perf_sample *sample, FILE *fp);

#endif /* __PERF_PRECISE_LOST_H */
