// SPDX-License-Identifier: GPL-2.0
/*
 * perf mem record's --type and --ldlat on IBS, which samples every op. This decides
 * what to keep; the rest is dropped as it leaves the ring.
 */
#include <limits.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <subcmd/parse-options.h>

#include "../debug.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../map_symbol.h"
#include "../mem-events.h"
#include "../precise/conf.h"
#include "../precise/evsel-state.h"
#include "filter.h"

/**
 * mem_filter__parse_ldlat - the callback of --ldlat
 * @opt: the option
 * @str: its argument
 * @unset: it was --no-ldlat
 *
 * Return: 0, or -1 after reporting an error.
 */
int mem_filter__parse_ldlat(const struct option *opt __maybe_unused, const char *str, int unset)
{
	unsigned long long cycles = 0;
	char *end;

	if (!unset) {
		cycles = strtoull(str, &end, 10);
		if (!isdigit(*str) || *end || cycles > UINT_MAX) {
			pr_err("Error: --ldlat takes a number of cycles, not '%s'.\n", str);
			return -1;
		}
	}
	perf_mem_events__loads_ldlat = cycles;
	precise_conf.ldlat_given = !unset;
	return 0;
}

/**
 * mem_filter__setup - take on the selection that the PMU cannot make
 * @pmu: the one with memory events
 * @loads: --type asks for loads
 * @stores: --type asks for stores
 *
 * Return: true if perf will filter, and needs loads, stores and their weights.
 */
bool mem_filter__setup(struct perf_pmu *pmu, bool loads, bool stores)
{
	const struct perf_mem_event *both;

	both = perf_pmu__mem_events_ptr(pmu, PERF_MEM_EVENTS__LOAD_STORE);
	if (!both->tag || perf_pmu__mem_events_ptr(pmu, PERF_MEM_EVENTS__LOAD)->tag)
		return false;

	/* A store has no latency, so a threshold leaves only loads. */
	if (stores && !loads) {
		precise_conf.mem_ops = PERF_MEM_OP_STORE;
	} else if (precise_conf.ldlat_given || (loads && !stores)) {
		precise_conf.mem_ops = PERF_MEM_OP_LOAD;
		/* The default threshold is for hardware that must have one. */
		if (precise_conf.ldlat_given)
			precise_conf.mem_latency = perf_mem_events__loads_ldlat;
	}

	/*
	 * The PMU's own threshold would save interrupts, but keeps less than was asked for: on
	 * Zen 5 the kernel makes it drop whatever the L3 serves, however slowly, and that
	 * includes the lines that the cores of one complex fight over.
	 */
	perf_mem_events__loads_ldlat = 0;
	return precise_conf.mem_ops;
}

/**
 * mem_filter__prepare - give the filter of mem_filter__setup() to the events it is for
 * @evlist: the events, after precise_open__prepare()
 */
void mem_filter__prepare(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->precise->source == PRECISE_SOURCE_IBS) {
			evsel->precise->mem_ops = precise_conf.mem_ops;
			evsel->precise->mem_latency = precise_conf.mem_latency;
		}
	}
}
