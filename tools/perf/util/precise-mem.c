// SPDX-License-Identifier: GPL-2.0
/*
 * perf mem where the hardware does not fit it: a machine that samples no memory
 * accesses, and IBS, which samples every op, whether it touches memory or not.
 */
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <subcmd/parse-options.h>
#include "addr_location.h"
#include "debug.h"
#include "dso.h"
#include "env.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "map.h"
#include "map_symbol.h"
#include "mem-events.h"
#include "precise-info.h"
#include "precise-mem.h"
#include "precise-probe.h"
#include "sample.h"
#include "symbol.h"

static void print_words(int argc, const char **argv)
{
	for (int i = 0; i < argc; i++)
		fprintf(stderr, strpbrk(argv[i], " \t;&|*$") ? " '%s'" : " %s", argv[i]);
}

/* The options have not been parsed, so the command is known only in plain cases. */
static void print_command(int argc, const char **argv)
{
	int start = 0;

	if (argc && argv[0][0] == '-') {
		while (start < argc && strcmp(argv[start], "--"))
			start++;
		start++;
	}

	if (start < argc)
		print_words(argc - start, argv + start);
	else
		fputs(" COMMAND", stderr);
}

/* Says why no PMU has memory events, and what to do instead. */
static int explain_unavailable(const char *tool, int argc, const char **argv, const char *cause)
{
	const struct precise_machine machine = precise_machine__local();
	enum precise_obstacle obstacle = precise_machine__obstacle(&machine);

	if (obstacle == PRECISE_NO_PERMISSION) {
		fprintf(stderr, "Error: no memory sampling: no permission to use the PMU.\n");
		fprintf(stderr, "       Run as root, or set %s (now %d) to 2 or less.\n",
			"kernel.perf_event_paranoid", perf_event_paranoid());
		return -1;
	}

	if (obstacle == PRECISE_NO_PMU)
		cause = precise_machine__is_virtual() ? "this virtual machine has no PMU" :
							"the kernel found no PMU";
	else if (obstacle == PRECISE_NO_SAMPLING)
		cause = "this PMU has no precise sampling";

	fprintf(stderr, "Error: no memory sampling: %s. Either\n", cause);
	fprintf(stderr, "         pmuvm -- perf %s record", tool);
	print_words(argc - 1, argv + 1);
	fputs(argc > 1 ? "" : " COMMAND", stderr);
	fputs("    (emulated)\n         perf record -e page-faults -c1 -d", stderr);
	print_command(argc - 1, argv + 1);
	fputs("    (first touches only)\n", stderr);
	return -1;
}

/**
 * precise_mem__check - see that this machine samples memory accesses
 * @tool: "mem" or "c2c"
 * @argc: of its record command
 * @argv: of that, from the word "record" on, and not yet parsed
 *
 * Return: 0, or -1 after reporting an error.
 */
int precise_mem__check(const char *tool, int argc, const char **argv)
{
	const struct precise_machine machine = precise_machine__local();

	precise_conf.mem_record = true;

	if (!perf_mem_events_find_pmu() || perf_pmu__mem_events_init())
		return explain_unavailable(tool, argc, argv,
					   "this PMU does not sample loads and stores");
	if (!strcmp(perf_env__arch(NULL), "x86") && precise_machine__lacks_addresses(&machine))
		return explain_unavailable(tool, argc, argv, PRECISE_NO_ADDRESSES);
	return 0;
}

/**
 * precise_mem__want_phys_addr - decide on physical addresses, for a tool that can do without
 *
 * Return: true if the user may have them; else false, after a note.
 */
bool precise_mem__want_phys_addr(void)
{
	const struct precise_machine machine = precise_machine__local();

	if (precise_machine__allows_phys_addr(&machine))
		return true;

	pr_warning("Warning: no permission for physical addresses (perf_event_paranoid is %d).\n",
		   perf_event_paranoid());
	pr_warning("         Recording without them; the report will lack each line's node.\n");
	return false;
}

/* The default threshold is for hardware that must have one; perf applies only the user's. */
static bool ldlat_given;

/**
 * precise_mem__parse_ldlat - the callback of --ldlat
 * @opt: the option
 * @str: its argument
 * @unset: it was --no-ldlat
 *
 * Return: 0, or -1 after reporting an error.
 */
int precise_mem__parse_ldlat(const struct option *opt __maybe_unused, const char *str, int unset)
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
	ldlat_given = !unset;
	return 0;
}

/**
 * precise_mem__setup - take on the selection that the PMU cannot make
 * @pmu: the one with memory events
 * @loads: --type asks for loads
 * @stores: --type asks for stores
 *
 * Return: true if perf will filter, and needs loads, stores and their weights.
 */
bool precise_mem__setup(struct perf_pmu *pmu, bool loads, bool stores)
{
	const struct perf_mem_event *both;

	both = perf_pmu__mem_events_ptr(pmu, PERF_MEM_EVENTS__LOAD_STORE);
	if (!both->tag || both->ldlat || perf_pmu__mem_events_ptr(pmu, PERF_MEM_EVENTS__LOAD)->tag)
		return false;

	/* A store has no latency, so a threshold leaves only loads. */
	if (stores && !loads) {
		precise_conf.mem_ops = PERF_MEM_OP_STORE;
	} else if (ldlat_given || (loads && !stores)) {
		precise_conf.mem_ops = PERF_MEM_OP_LOAD;
		precise_conf.mem_latency = ldlat_given ? perf_mem_events__loads_ldlat : 0;
	}
	return precise_conf.mem_ops;
}

/**
 * precise_mem__prepare - give the filter of precise_mem__setup() to the events it is for
 * @evlist: the events, after precise_open__prepare()
 */
void precise_mem__prepare(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->precise->source == PRECISE_SOURCE_IBS) {
			evsel->precise->mem_ops = precise_conf.mem_ops;
			evsel->precise->mem_latency = precise_conf.mem_latency;
		}
	}
}

/* A function in a file of its own, made once and kept for good. */
static struct symbol *nowhere(struct map **map)
{
	static struct map *nowhere_map;
	static struct symbol *nowhere_sym;

	if (!nowhere_map) {
		struct dso *dso = dso__new("[none]");

		if (!dso)
			return NULL;
		dso__set_loaded(dso);
		nowhere_map = map__new2(0, dso);
		dso__put(dso);
	}
	if (nowhere_map && !nowhere_sym)
		nowhere_sym = symbol__new(0, 1, STB_GLOBAL, STT_FUNC, "[no memory access]");

	*map = nowhere_map;
	return nowhere_sym;
}

static bool report_on_data;

/**
 * precise_mem__report_on_data - say whether precise_mem__fold() is to do anything
 * @on_data: some column of the report shows a data address or object
 */
void precise_mem__report_on_data(bool on_data)
{
	report_on_data = on_data;
}

/**
 * precise_mem__fold - put the ops that touch no memory into one row
 * @evsel: a sample's event
 * @sample: the sample
 * @al: its instruction, which is replaced if it is such an op
 *
 * They are most of what IBS samples. In a report on data they would take a row
 * for each function, and tell nothing; one sorted only by code keeps them apart.
 */
void precise_mem__fold(struct evsel *evsel, const struct perf_sample *sample,
		       struct addr_location *al)
{
	const union perf_mem_data_src source = { .val = sample->data_src };
	struct symbol *sym;
	struct map *map;

	if (sample->addr || source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE) || al->filtered)
		return;
	if (!report_on_data || evsel__precise_source(evsel) != PRECISE_SOURCE_IBS)
		return;

	sym = nowhere(&map);
	if (!sym)
		return;

	map__put(al->map);
	al->map = map__get(map);
	al->sym = sym;
	al->addr = 0;
	al->level = '.';
}
