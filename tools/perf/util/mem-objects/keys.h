/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_KEYS_H
#define __PERF_DATA_KEYS_H

#include <stdbool.h>

struct addr_location;
struct evsel;
struct perf_sample;
struct perf_session;

/* For perf mem report and perf report, in the order in which they call them. */
void data_keys__hide_unresolved(void);
bool data_keys__setup_report(bool *mem_mode);
int data_keys__setup_diff(bool *mem_keys);
bool data_keys__hide_sample(struct evsel *evsel, const struct perf_sample *sample,
			    const struct addr_location *al);
void data_keys__finish_report(const struct perf_session *session, char **tip);

#endif /* __PERF_DATA_KEYS_H */
