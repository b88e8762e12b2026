// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "mem-access/access.h"
#include "mem-access/filter.h"
#include "mem-access/sampling.h"
#include "mem-events.h"
#include "mmap.h"
#include "pmu.h"
#include "precise/conf.h"
#include "precise/count-ring.h"
#include "precise/count.h"
#include "precise/obstacle.h"
#include "precise/summary-format.h"
#include "precise/summary-print.h"
#include "sample.h"
#include "tests.h"

/* A kernel and its PMU, reduced to the answers that they give. */
static struct scripted_kernel {
	bool		no_pmu;
	bool		ibs;
	bool		guest;		/* its PEBS has only instructions, at level 3 */
	bool		stock;		/* has no exact_only, and does not filter IBS unasked */
	bool		swfilt;		/* but does if asked */
	bool		no_ledger;	/* knows exact_only, but not for this PMU */
	int		paranoid;
	unsigned int	max_level;
} kernel;

static int scripted_open(struct perf_event_attr *attr, int nr __maybe_unused)
{
	bool cycles = attr->config == PERF_COUNT_HW_CPU_CYCLES;

	if (attr->exact_only && kernel.stock)
		return -EINVAL;
	if (kernel.paranoid > 2 || (kernel.paranoid == 2 && !attr->exclude_kernel))
		return -EACCES;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->exact_only ? -EOPNOTSUPP : 0;
	if (kernel.no_pmu)
		return -ENOENT;
	if (!attr->precise_ip)
		return attr->exact_only ? -EOPNOTSUPP : 0;

	if (kernel.ibs) {
		if (attr->precise_ip == 3 && !attr->exact_only)
			return -EOPNOTSUPP;
		if (!cycles)
			return -ENOENT;
		return kernel.stock && attr->exclude_kernel && !(kernel.swfilt && attr->config2) ?
		       -EINVAL : 0;
	}
	if (attr->precise_ip > kernel.max_level || (attr->exact_only && kernel.max_level < 2))
		return -EOPNOTSUPP;
	if (attr->exact_only && kernel.no_ledger)
		return -EOPNOTSUPP;
	if (kernel.guest)
		return attr->config == PERF_COUNT_HW_INSTRUCTIONS && attr->precise_ip == 3 ?
		       0 : -EINVAL;
	return cycles ? 0 : -EINVAL;
}

enum { USER_ONLY = 1, EXACT_ONLY = 2, BRANCHES = 4, INSTRUCTIONS = 8 };

static int test__obstacles(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		struct scripted_kernel	kernel;
		unsigned int		level, flags;
		enum precise_obstacle	want;
	} cases[] = {
		{ { .no_pmu = true }, 2, 0, PRECISE_NO_PMU },
		{ { .no_pmu = true }, 0, 0, PRECISE_NO_PMU },
		/* More permission would not help. */
		{ { .no_pmu = true, .paranoid = 2 }, 2, 0, PRECISE_NO_PMU },
		{ { .max_level = 3, .paranoid = 2 }, 2, 0, PRECISE_NO_PERMISSION },
		{ { .max_level = 3, .paranoid = 3 }, 2, USER_ONLY, PRECISE_NO_PERMISSION },
		{ { .max_level = 0 }, 2, 0, PRECISE_NO_SAMPLING },
		{ { .max_level = 0 }, PRECISE_HIGHEST, 0, PRECISE_NO_SAMPLING },
		{ { .max_level = 0 }, 0, 0, PRECISE_UNEXPLAINED },
		{ { .max_level = 3 }, 2, BRANCHES, PRECISE_NOT_THIS_EVENT },
		{ { .max_level = 1 }, 2, 0, PRECISE_NOT_THIS_LEVEL },
		{ { .max_level = 1 }, PRECISE_HIGHEST, EXACT_ONLY, PRECISE_NEVER_EXACT },
		{ { .max_level = 2 }, PRECISE_HIGHEST, 0, PRECISE_OTHER_OPTIONS },
		{ { .max_level = 3, .guest = true }, PRECISE_HIGHEST, 0, PRECISE_NOT_THIS_EVENT },
		{ { .max_level = 3, .guest = true }, 2, INSTRUCTIONS, PRECISE_ONLY_HIGHER },
		{ { .ibs = true }, 2, BRANCHES, PRECISE_NOT_THIS_EVENT },
		{ { .ibs = true }, 3, 0, PRECISE_NOT_THIS_LEVEL },
		{ { .ibs = true }, 3, EXACT_ONLY | USER_ONLY, PRECISE_OTHER_OPTIONS },
		{ { .ibs = true, .stock = true }, 2, USER_ONLY, PRECISE_NO_EXCLUDE },
		{ { .ibs = true, .stock = true, .swfilt = true }, 2, USER_ONLY,
		  PRECISE_OTHER_OPTIONS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const bool branches = cases[i].flags & BRANCHES;
		struct precise_machine machine = {
			.try_open = scripted_open,
			.max_precise = cases[i].kernel.max_level,
			.has_ibs = cases[i].kernel.ibs,
			.has_swfilt = cases[i].kernel.swfilt,
		};
		bool instructions = cases[i].flags & INSTRUCTIONS;
		u64 other = instructions ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_HW_CPU_CYCLES;
		const struct perf_event_attr attr = {
			.type = PERF_TYPE_HARDWARE,
			.config = branches ? PERF_COUNT_HW_BRANCH_MISSES : other,
			.config2 = machine.has_swfilt ? IBS_SWFILT : 0,
			.exclude_kernel = !!(cases[i].flags & USER_ONLY),
			.exact_only = !!(cases[i].flags & EXACT_ONLY),
		};
		const struct precise_request req = {
			.attr = &attr,
			.level = cases[i].level,
			.core = true,
			.ibs = machine.has_ibs && !branches,
		};
		enum precise_obstacle got;
		unsigned int best;

		kernel = cases[i].kernel;
		pr_debug("case %zu\n", i);
		got = precise_machine__diagnose(&machine, &req, &best);
		TEST_ASSERT_EQUAL("obstacle", got, cases[i].want);
		TEST_ASSERT_VAL("addresses", precise_machine__lacks_addresses(&machine) ==
					     kernel.guest);
		if (got == PRECISE_NOT_THIS_LEVEL)
			TEST_ASSERT_VAL("best level", best == cases[i].level - 1);
	}
	return TEST_OK;
}

static bool drops_inexact(struct scripted_kernel which)
{
	const struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE };
	struct precise_machine machine = { .try_open = scripted_open };

	kernel = which;
	kernel.max_level = 3;
	return precise_machine__drops_inexact(&machine, &cycles);
}

static int test__who_drops(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("the kernel", drops_inexact((struct scripted_kernel) {}));
	TEST_ASSERT_VAL("stock", !drops_inexact((struct scripted_kernel) { .stock = true }));
	TEST_ASSERT_VAL("this PMU", !drops_inexact((struct scripted_kernel) { .no_ledger = true }));
	return TEST_OK;
}

static int test__messages(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const enum precise_obstacle obstacles[] = {
		PRECISE_NO_PMU, PRECISE_NO_SAMPLING, PRECISE_NO_PERMISSION
	};
	static const char * const words[] = { "no PMU", "no precise sampling", "no permission" };
	struct precise_machine machine = { .try_open = scripted_open };
	char msg[BUFSIZ];

	for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++) {
		precise_obstacle__explain(obstacles[i], &machine, "cycles:pp", 0, msg, sizeof(msg));
		TEST_ASSERT_VAL("names the event", strstr(msg, "cycles:pp"));
		for (size_t j = 0; j < ARRAY_SIZE(words); j++)
			TEST_ASSERT_VAL("only its cause", !strstr(msg, words[j]) == (i != j));
	}
	return TEST_OK;
}

static const char plain_fdinfo[] =
	"pos:\t0\nflags:\t02000002\nmnt_id:\t15\nino:\t1057\n"
	"perf_event_attr.type:\t0\npmu_type:\t4\nperf_event_attr.config:\t0x0\n";

static const char ledger_fdinfo[] =
	"pos:\t0\nflags:\t02000002\n"
	"precise_source:\tpebs\nprecise_regs:\t0xff03ff\n"
	"records:\t5000000116\ndelivered:\t5000000000\nexact:\t4999999999\n"
	"lost_collision:\t2\nlost_inexact:\t0\nlost_ring_full:\t110\nlost_to_the_future:\t4\n"
	"lost_filtered:\t9\nbatching:\toff\nbatching_blockers:\tcallchain moon_phase\n";

static int test__fdinfo(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct precise_info info = {};

	TEST_ASSERT_VAL("stock", !precise_summary__add_fdinfo(&info, plain_fdinfo));
	TEST_ASSERT_VAL("stock has no ledger", !info.has_ledger);

	for (int cpu = 0; cpu < 2; cpu++)
		TEST_ASSERT_VAL("ledger", !precise_summary__add_fdinfo(&info, ledger_fdinfo));
	TEST_ASSERT_VAL("bad count",
			precise_summary__add_fdinfo(&info, "delivered:\t7\nlost_bpf:\t-1\n"));

	TEST_ASSERT_VAL("source", info.has_ledger && info.source == PRECISE_SOURCE_PEBS);
	TEST_ASSERT_VAL("registers", info.regs == 0xff03ff);
	TEST_ASSERT_VAL("delivered", info.tally.delivered == 10000000000ULL);
	TEST_ASSERT_VAL("collisions", info.tally.lost[PERF_LOST_COLLISION] == 4);
	TEST_ASSERT_VAL("ring", info.tally.lost[PERF_LOST_RING_FULL] == 220);
	TEST_ASSERT_VAL("filtered", info.tally.lost[PERF_LOST_FILTERED] == 18);
	TEST_ASSERT_VAL("a new reason still counts", info.tally.lost[PERF_LOST_UNSPECIFIED] == 8);
	return TEST_OK;
}

static int test__loss_kinds(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int reason = 0; reason < PRECISE_LOST_MAX; reason++) {
		const struct loss_kind *kind = loss_kind__of(reason);

		TEST_ASSERT_EQUAL("reason", kind->reason, reason);
		TEST_ASSERT_VAL("key", kind->key && loss_kind__by_key(kind->key) == kind);
		TEST_ASSERT_VAL("words", kind->after_count);
		TEST_ASSERT_VAL("in a record", !kind->in_record == (reason >= PERF_LOST_MAX));
	}

	/* The field has room for more reasons than there are. */
	for (u16 n = 0; n <= PERF_RECORD_MISC_LOST_MASK >> PERF_RECORD_MISC_LOST_SHIFT; n++)
		TEST_ASSERT_VAL("misc", lost_samples__reason(n << PERF_RECORD_MISC_LOST_SHIFT) ==
					(n < PERF_LOST_MAX ? n : PERF_LOST_UNSPECIFIED));
	return TEST_OK;
}

union summary_record {
	union perf_event	event;
	char			bytes[PRECISE_SUMMARY_MAX];
};

static int test__round_trip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct precise_info in, out;
	union summary_record record;

	/* The longest that a summary can be. */
	memset(&in, 0, sizeof(in));
	memset(&out, 0, sizeof(out));
	memset(in.asked_name, 'n', sizeof(in.asked_name) - 1);
	memset(in.shortfall, 's', sizeof(in.shortfall) - 1);
	memset(in.dropped, 'd', sizeof(in.dropped) - 1);
	memset(&in.tally, 0xff, sizeof(in.tally));
	in.known = true;
	in.asked = PRECISE_HIGHEST;
	in.replaced = true;
	in.kernel_denied = true;
	in.foreign_clock = true;
	in.evicted = true;
	in.source = PRECISE_SOURCE_IBS;
	in.exact_only = true;
	in.mem_ops = PERF_MEM_OP_LOAD;
	in.mem_latency = ~0U;
	in.has_ledger = true;
	in.regs = ~0ULL;
	in.blockers = (1ULL << precise_nr_blockers) - 1;

	precise_summary__encode(&in, 42, &record.event);
	TEST_ASSERT_VAL("aligned", record.event.header.size % sizeof(u64) == 0);
	TEST_ASSERT_VAL("decodes", !precise_summary__decode(&out, &record.event));
	TEST_ASSERT_VAL("is the same", !memcmp(&in, &out, sizeof(in)));

	/* The second file of --switch-output holds only its own share. */
	in.stored = in.tally;
	in.stored.lost[PERF_LOST_COLLISION] -= 3;
	memset(&out, 0, sizeof(out));
	precise_summary__encode(&in, 42, &record.event);
	TEST_ASSERT_VAL("decodes", !precise_summary__decode(&out, &record.event));
	TEST_ASSERT_VAL("is the difference", out.has_ledger && !out.tally.delivered &&
			out.tally.lost[PERF_LOST_COLLISION] == 3);
	return TEST_OK;
}

static int test__corruption(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const size_t start = offsetof(struct perf_record_event_update, name);
	struct precise_info in = { .asked = 2 }, out = {};
	union summary_record record;
	size_t end;

	precise_summary__add_fdinfo(&in, ledger_fdinfo);
	precise_summary__encode(&in, 1, &record.event);
	end = start + strlen(record.bytes + start) + 1;

	for (size_t bit = start * 8; bit < end * 8; bit++) {
		record.bytes[bit / 8] ^= 1 << bit % 8;
		TEST_ASSERT_VAL("a flipped bit", precise_summary__decode(&out, &record.event));
		record.bytes[bit / 8] ^= 1 << bit % 8;
	}
	for (size_t size = 0; size < end; size++) {
		record.event.header.size = size;
		TEST_ASSERT_VAL("a short record", precise_summary__decode(&out, &record.event));
	}
	TEST_ASSERT_VAL("nothing was taken in", !out.known && !out.has_ledger);

	record.event.header.size = end;
	TEST_ASSERT_VAL("the whole record", !precise_summary__decode(&out, &record.event));
	return TEST_OK;
}

static struct evlist *one_event(struct perf_event_attr *attr, enum precise_source source)
{
	struct evlist *evlist = evlist__new();
	struct evsel *evsel = evsel__new(attr);

	if (!evlist || !evsel || !evsel__precise_info(evsel)) {
		evsel__put(evsel);
		evlist__put(evlist);
		return NULL;
	}
	evlist__add(evlist, evsel);
	evsel->precise->known = true;
	evsel->precise->asked = attr->precise_ip;
	evsel->precise->source = source;
	return evlist;
}

/* 40 bytes, so that most turns of a ring end within one. */
struct mem_sample {
	struct perf_event_header	header;
	u64				ip, addr, weight, data_src;
};

#define NR_SAMPLES	30

struct pushed {
	struct mem_sample	samples[NR_SAMPLES];
	size_t			size;
};

static int collect(struct mmap *map __maybe_unused, void *to, void *buf, size_t size)
{
	struct pushed *pushed = to;

	if (pushed->size + size > sizeof(pushed->samples))
		return -1;
	memcpy((char *)pushed->samples + pushed->size, buf, size);
	pushed->size += size;
	return 0;
}

/* Sample i has ip and weight i, is exact unless 3 divides i, and is a load if i is even. */
static int push_ring(struct evlist *evlist, size_t tail, struct pushed *pushed)
{
	struct perf_event_mmap_page *control = calloc(2, page_size);
	struct mmap map = { .core = { .base = control, .mask = page_size - 1, .prev = tail } };
	char *ring = (char *)control + page_size;
	size_t head = tail;
	int err;

	if (!control)
		return -ENOMEM;

	for (int i = 0; i < NR_SAMPLES; i++) {
		const struct mem_sample sample = {
			.header.type = PERF_RECORD_SAMPLE,
			.header.misc = i % 3 ? PERF_RECORD_MISC_EXACT_IP : 0,
			.header.size = sizeof(sample),
			.ip = i,
			.weight = i,
			.data_src = i % 2 ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD),
		};

		for (size_t byte = 0; byte < sizeof(sample); byte++)
			ring[head++ % page_size] = ((const char *)&sample)[byte];
	}
	control->data_head = head;
	refcount_set(&map.core.refcnt, 2);

	pushed->size = 0;
	err = ring_count__push(evlist, NULL, &map, pushed, collect);
	if (!err && control->data_tail != head)
		err = -EINVAL;
	free(control);
	return err;
}

static int check_ring(struct evlist *evlist, size_t tail)
{
	static const u64 slow_exact_loads[] = { 10, 14, 16, 20, 22, 26, 28 };
	struct precise_info *info = evlist__first(evlist)->precise;
	struct pushed pushed;

	*info = (struct precise_info) { .asked = 2 };
	TEST_ASSERT_VAL("push", !push_ring(evlist, tail, &pushed));
	TEST_ASSERT_VAL("all are kept", pushed.size == sizeof(pushed.samples));
	for (u64 i = 0; i < NR_SAMPLES; i++)
		TEST_ASSERT_VAL("in order", pushed.samples[i].ip == i);
	TEST_ASSERT_VAL("all are counted", info->seen.samples == 30 && info->seen.exact == 20);

	*info = (struct precise_info) {
		.asked = 2, .drop_inexact = true, .mem_ops = PERF_MEM_OP_LOAD, .mem_latency = 10,
	};
	TEST_ASSERT_VAL("push", !push_ring(evlist, tail, &pushed));
	TEST_ASSERT_VAL("7 are kept", pushed.size == 7 * sizeof(struct mem_sample));
	for (size_t i = 0; i < ARRAY_SIZE(slow_exact_loads); i++)
		TEST_ASSERT_VAL("the right ones", pushed.samples[i].ip == slow_exact_loads[i]);
	TEST_ASSERT_VAL("each is counted once", info->seen.samples == 7 &&
			info->tally.lost[PRECISE_LOST_PERF_INEXACT] == 10 &&
			info->tally.lost[PRECISE_LOST_PERF_MEMORY] == 13);
	return TEST_OK;
}

static int test__ring(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
			       PERF_SAMPLE_DATA_SRC,
	};
	struct evlist *evlist = one_event(&attr, PRECISE_SOURCE_IBS);
	int ret = TEST_OK;

	TEST_ASSERT_VAL("memory", evlist);
	for (size_t tail = 0; ret == TEST_OK && tail < page_size; tail += sizeof(u64))
		ret = check_ring(evlist, tail);
	evlist__put(evlist);
	return ret;
}

static int test__access(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	enum { LOAD = PERF_MEM_OP_LOAD, STORE = PERF_MEM_OP_STORE, OTHER = PERF_MEM_OP_NA };
	enum { CYCLES = AMD_EVENT_CYCLES, OPS = AMD_EVENT_RETIRED_OPS };
	static const struct {
		enum precise_source	source;
		u64			config, op, weight, cost;
		enum mem_unit		unit;
		u32			size;
	} cases[] = {
		{ PRECISE_SOURCE_PEBS, 0, LOAD, 200, 200, MEM_UNIT_LATENCY, 0 },
		{ PRECISE_SOURCE_PEBS, 0, STORE, 0, 1, MEM_UNIT_EVENTS, 0 },
		{ PRECISE_SOURCE_PEBS, 0, OTHER, 200, 1, MEM_UNIT_EVENTS, 0 },
		{ PRECISE_SOURCE_IBS, OPS, LOAD, 200, 230, MEM_UNIT_LATENCY, 8 },
		{ PRECISE_SOURCE_IBS, OPS, LOAD, 0, 35, MEM_UNIT_LATENCY, 8 },
		{ PRECISE_SOURCE_IBS, OPS, STORE, 0, 1, MEM_UNIT_LATENCY, 8 },
		{ PRECISE_SOURCE_IBS, OPS, OTHER, 0, 0, MEM_UNIT_LATENCY, 0 },
		{ PRECISE_SOURCE_IBS, CYCLES, LOAD, 200, 1, MEM_UNIT_TIME, 8 },
	};
	/* IbsOpData3 starts at byte 36. It tells of 8 bytes, and of 30 cycles for the TLB. */
	u8 raw[44] = { [39] = 1, [42] = 30 }, copy[sizeof(raw)];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_RAW,
			.config = cases[i].config,
			.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
		};
		struct perf_sample sample = {
			.weight = cases[i].weight,
			.data_src = cases[i].op << PERF_MEM_OP_SHIFT,
			.raw_data = raw,
			.raw_size = sizeof(raw),
		};
		struct evlist *evlist = one_event(&attr, cases[i].source);
		struct mem_access access;

		if (cases[i].op != OTHER)
			sample.addr = 0x1000;
		TEST_ASSERT_VAL("memory", evlist);
		sample.evsel = evlist__first(evlist);
		access = mem_access__resolve(&sample);

		memset(copy, 0xff, sizeof(copy));
		if (cases[i].source == PRECISE_SOURCE_IBS)
			TEST_ASSERT_VAL("scrubbed", mem_access__scrub_raw(&sample, copy) &&
					!memcmp(copy, raw, sizeof(raw)));
		else
			TEST_ASSERT_VAL("not IBS's", !mem_access__scrub_raw(&sample, copy));
		evlist__put(evlist);

		pr_debug("case %zu\n", i);
		TEST_ASSERT_VAL("address", access.addr == sample.addr);
		TEST_ASSERT_VAL("origin", (access.origin == MEM_ORIGIN_NONE) == !sample.addr);
		TEST_ASSERT_VAL("ops", access.ops == (cases[i].op & (LOAD | STORE)));
		TEST_ASSERT_VAL("size", access.size == cases[i].size);
		TEST_ASSERT_VAL("cost", access.cost == cases[i].cost);
		TEST_ASSERT_VAL("unit", access.unit == cases[i].unit);
	}
	return TEST_OK;
}

static int test__ibs_threshold(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char	*ldlat;
		bool		loads, stores;
		u64		ops;
		unsigned int	latency;
	} cases[] = {
		{ NULL, true, true, 0, 0 },
		{ NULL, true, false, PERF_MEM_OP_LOAD, 0 },
		{ NULL, false, true, PERF_MEM_OP_STORE, 0 },
		{ "127", true, true, PERF_MEM_OP_LOAD, 127 },
		{ "128", true, false, PERF_MEM_OP_LOAD, 128 },
		{ "128", false, true, PERF_MEM_OP_STORE, 0 },
	};
	/* Zen 5's events. */
	struct perf_mem_event events[PERF_MEM_EVENTS__MAX] = {
		[PERF_MEM_EVENTS__LOAD_STORE] = {
			.tag = "mem-ldst", .name = "%s/ldlat=%u/", .ldlat = true,
		},
	};
	struct perf_pmu_format cnt_ctl = { .name = (char *)"cnt_ctl" };
	struct perf_pmu pmu = { .name = "ibs_op", .mem_events = events };
	const struct precise_conf conf = precise_conf;
	unsigned int ldlat = perf_mem_events__loads_ldlat;
	int ret = TEST_OK;

	INIT_LIST_HEAD(&pmu.format);
	list_add(&cnt_ctl.list, &pmu.format);
	mem_sampling__choose_events(&pmu);
	TEST_ASSERT_VAL("counts ops, and keeps the threshold",
			!strcmp(events[PERF_MEM_EVENTS__LOAD_STORE].name,
				"%s/cnt_ctl=1,ldlat=%u/"));

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		mem_filter__parse_ldlat(NULL, cases[i].ldlat, /*unset=*/!cases[i].ldlat);
		if (mem_filter__setup(&pmu, cases[i].loads, cases[i].stores) != !!cases[i].ops ||
		    precise_conf.mem_ops != cases[i].ops ||
		    precise_conf.mem_latency != cases[i].latency || perf_mem_events__loads_ldlat) {
			pr_debug("case %zu\n", i);
			ret = TEST_FAIL;
		}
		precise_conf = conf;
	}
	perf_mem_events__loads_ldlat = ldlat;
	return ret;
}

static int test__no_ledger(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int has_ledger = 0; has_ledger < 2; has_ledger++) {
		struct perf_event_attr attr = { .precise_ip = 2, .sample_period = 1000 };
		struct evlist *evlist = one_event(&attr, PRECISE_SOURCE_PEBS);
		char text[BUFSIZ] = "";
		FILE *fp = fmemopen(text, sizeof(text), "w");

		TEST_ASSERT_VAL("memory", evlist && fp);
		precise_summary__add_fdinfo(evlist__first(evlist)->precise,
					    has_ledger ? ledger_fdinfo : plain_fdinfo);
		precise_summary__fprintf(evlist, /*all=*/false, fp);
		fclose(fp);
		evlist__put(evlist);

		pr_debug("%s", text);
		TEST_ASSERT_VAL("ledger", !!strstr(text, "ledger:     none") != has_ledger);
		TEST_ASSERT_VAL("batching", !!strstr(text, "batching:   not told") != has_ledger);
		TEST_ASSERT_VAL("filtered", !!strstr(text, "filtered:   9 under") == has_ledger);
	}
	return TEST_OK;
}

static int test__group_throttles(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("6.15", !kernel_throttles_groups("6.15.11-amd64"));
	TEST_ASSERT_VAL("6.16", kernel_throttles_groups("6.16.0-rc1"));
	TEST_ASSERT_VAL("7.0", kernel_throttles_groups("7.0"));
	TEST_ASSERT_VAL("unknown", !kernel_throttles_groups(NULL) && !kernel_throttles_groups("x"));
	return TEST_OK;
}

/* x86's numbers, whatever the host is. */
enum { AX = 1 << 0, IP = 1 << 8, CS = 1 << 10, SS = 1 << 11, GPRS = 0xff03ff };
#define XMM0	(3ULL << 32)

static int test__registers(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		enum precise_source	source;
		u64			captured, wanted, type;
		const char		*want;
	} cases[] = {
		{ PRECISE_SOURCE_PEBS, GPRS, 0, 0, "none" },
		{ PRECISE_SOURCE_PEBS, GPRS, AX | CS | SS, PERF_SAMPLE_REGS_INTR,
		  "from the PEBS record, after the instruction; CS and SS derived" },
		{ PRECISE_SOURCE_PEBS, GPRS, AX | XMM0, PERF_SAMPLE_REGS_INTR,
		  "from the PEBS record, after the instruction; XMM0 from the interrupt" },
		{ PRECISE_SOURCE_PEBS, 0, AX, PERF_SAMPLE_REGS_INTR, "from the interrupt" },
		{ PRECISE_SOURCE_PEBS, GPRS, AX, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		  "from the interrupt" },
		{ PRECISE_SOURCE_IBS, IP, AX | IP, PERF_SAMPLE_REGS_INTR,
		  "from the interrupt, after the skid; IP from IBS" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct perf_event_attr attr = {
			.precise_ip = 2,
			.sample_period = 1000,
			.sample_type = cases[i].type,
			.sample_regs_intr = cases[i].wanted,
			.sample_regs_user = cases[i].wanted,
		};
		struct evlist *evlist = one_event(&attr, cases[i].source);
		char text[BUFSIZ] = "", line[128];
		FILE *fp = fmemopen(text, sizeof(text), "w");

		TEST_ASSERT_VAL("memory", evlist && fp);
		evlist__first(evlist)->precise->has_ledger = true;
		evlist__first(evlist)->precise->regs = cases[i].captured;
		precise_summary__fprintf(evlist, /*all=*/false, fp);
		fclose(fp);
		evlist__put(evlist);

		pr_debug("%s", text);
		scnprintf(line, sizeof(line), "registers:  %s\n", cases[i].want);
		TEST_ASSERT_VAL(cases[i].want, strstr(text, line));
	}
	return TEST_OK;
}

static struct test_case tests__precise_info[] = {
	TEST_CASE("Finding why an event is not precise", obstacles),
	TEST_CASE("Whether the kernel or perf drops inexact samples", who_drops),
	TEST_CASE("Three causes, three messages", messages),
	TEST_CASE("Adding up the ledgers of fdinfo", fdinfo),
	TEST_CASE("Every reason for a loss has its names", loss_kinds),
	TEST_CASE("Storing a summary and reading it back", round_trip),
	TEST_CASE("Noticing any damage to a summary", corruption),
	TEST_CASE("Counting and filtering wherever the ring wraps", ring),
	TEST_CASE("What a sample touched, and its cost", access),
	TEST_CASE("Sharing --ldlat between IBS and perf", ibs_threshold),
	TEST_CASE("Saying that there is no ledger", no_ledger),
	TEST_CASE("Which kernels throttle a group as one", group_throttles),
	TEST_CASE("Telling where registers come from", registers),
	{ .name = NULL }
};

struct test_suite suite__precise_info = {
	.desc = "What was really recorded",
	.test_cases = tests__precise_info,
};
