/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_TIMER_SPREAD_H
#define __PERF_MEM_TIMER_SPREAD_H

#include <stdio.h>
#include <linux/types.h>

#include "../hashmap.h"

struct data_object;
struct mem_access;
struct perf_sample;
struct recent_line;
struct sample_key;
struct sample_value;
struct spread;

/**
 * struct spreads - how the timer's samples lie in each object of a session
 * @by_row: each struct spread
 * @last: the one that was last looked up
 * @recent: the cache lines that were sampled lately
 */
struct spreads {
	struct hashmap		by_row;
	struct spread		*last;
	struct recent_line	*recent;
};

void spreads__init(struct spreads *spreads);
void spreads__exit(struct spreads *spreads);
struct spread *spreads__findnew(struct spreads *spreads, int key, const struct sample_value *row);
void spreads__add(struct spreads *spreads, struct spread *spread, const struct perf_sample *sample,
		  const struct mem_access *access, const struct data_object *object);
size_t spreads__fprintf_legend(const struct spreads *spreads, FILE *fp);

int spread__format(struct spread *spread, char *bf, size_t size);
int spread__format_notes(struct spread *spread, char *bf, size_t size);

/* The first of the columns that follow var_daddr, and the one that follows alloc_site. */
extern const struct sample_key object_spread_key, site_note_key;

#endif /* __PERF_MEM_TIMER_SPREAD_H */
