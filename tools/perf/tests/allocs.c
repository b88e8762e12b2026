// SPDX-License-Identifier: GPL-2.0
/* The two data structures behind --allocs, against simple models of them. */
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "alloc-log.h"
#include "debug.h"
#include "event.h"
#include "range-tree.h"
#include "tests.h"

#define ADDRESSES	256
#define COPIES		4
#define STEPS		20000

/* What a tree should say of each address: the time of its range, or 0. */
struct model {
	struct range_tree	tree;
	u64			time[ADDRESSES];
};

static void count_gone(const struct range *piece, void *arg)
{
	*(u64 *)arg += piece->end - piece->start;
}

static bool agrees(const struct model *model)
{
	for (u64 addr = 0; addr < ADDRESSES; addr++) {
		const struct range *range = range_tree__find(&model->tree, addr);

		if ((range ? range->time : 0) != model->time[addr])
			return false;
	}
	return true;
}

/* Return: whether the tree told of exactly the addresses that it lost. */
static bool change(struct model *model, u64 time, unsigned int *seed)
{
	struct range range = { .start = rand_r(seed) % ADDRESSES, .time = time };
	u64 gone = 0, expected = 0;

	range.end = min_t(u64, range.start + rand_r(seed) % 12, ADDRESSES);
	if (time)
		range_tree__insert(&model->tree, &range, count_gone, &gone);
	else
		range_tree__remove(&model->tree, range.start, range.end, count_gone, &gone);

	for (u64 addr = range.start; addr < range.end; addr++) {
		expected += !!model->time[addr];
		model->time[addr] = time;
	}
	return gone == expected;
}

static int test__range_tree(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct model models[COPIES] = {};
	unsigned int seed = 1;
	bool right = true;

	for (u64 step = 1; step <= STEPS && right; step++) {
		struct model *model = &models[rand_r(&seed) % COPIES];
		struct model *other = &models[rand_r(&seed) % COPIES];
		int action = rand_r(&seed) % 100;

		if (action < 2) {
			range_tree__copy(&model->tree, &other->tree);
			memmove(model->time, other->time, sizeof(model->time));
		} else {
			right = change(model, action < 70 ? step : 0, &seed);
		}
		right = right && agrees(model) && agrees(other);
	}

	for (int i = 0; i < COPIES; i++)
		range_tree__clear(&models[i].tree);
	return right ? TEST_OK : TEST_FAIL;
}

/* Of any length, so that every length of the encoding comes up. */
static u64 random_number(unsigned int *seed)
{
	u64 bits = (u64)rand_r(seed) << 33 ^ (u64)rand_r(seed) << 16 ^ rand_r(seed);

	return bits >> rand_r(seed) % 64;
}

static void random_entry(struct alloc_entry *entry, unsigned int *seed)
{
	*entry = (struct alloc_entry) { .kind = ALLOC_START + rand_r(seed) % ALLOC_TLS };
	entry->time = random_number(seed);
	entry->addr = random_number(seed);
	entry->size = random_number(seed);
	entry->pid = random_number(seed);
	entry->tid = random_number(seed);
	entry->nr_frames = rand_r(seed) % (ALLOC_FRAMES + 1);
	for (u32 i = 0; i < entry->nr_frames; i++)
		entry->frames[i] = random_number(seed);
}

/* Return: how many entries fill the record. */
static int fill(union perf_event *event)
{
	struct alloc_entry entry;
	unsigned int seed = 1;
	struct alloc_log log;
	int nr = -1;

	alloc_log__begin(&log, event, 4096, 7);
	do {
		random_entry(&entry, &seed);
		nr++;
	} while (alloc_log__write(&log, &entry));
	alloc_log__end(&log, event);
	return nr;
}

static int test__round_trip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 buffer[ALLOC_LOG_RECORD_SIZE / sizeof(u64)];
	union perf_event *event = (union perf_event *)buffer;
	int nr = fill(event);
	unsigned int seed = 1;
	struct alloc_log log;

	TEST_ASSERT_VAL("recognised", perf_event__is_alloc_log(event));
	TEST_ASSERT_VAL("size", event->header.size <= sizeof(buffer) && !(event->header.size % 8));
	TEST_ASSERT_VAL("head", !alloc_log__open(&log, event));
	TEST_ASSERT_VAL("its fields", log.min_size == 4096 && log.lost == 7 && nr > 100);

	while (nr--) {
		struct alloc_entry entry;

		random_entry(&entry, &seed);
		TEST_ASSERT_EQUAL("read", alloc_log__read(&log), 1);
		TEST_ASSERT_VAL("entry", !memcmp(&entry, &log.entry,
						 (char *)&entry.frames[entry.nr_frames] -
						 (char *)&entry));
	}
	TEST_ASSERT_EQUAL("end", alloc_log__read(&log), 0);
	return TEST_OK;
}

static int test__damaged(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 buffer[ALLOC_LOG_RECORD_SIZE / sizeof(u64)];
	union perf_event *event = (union perf_event *)buffer;
	const int payload = offsetof(struct perf_record_event_update, name);
	unsigned int seed = 1;
	int refused = 0;

	for (int i = 0; i < 500; i++) {
		struct alloc_log log;
		int ret;

		fill(event);
		event->header.size = payload + rand_r(&seed) % 1000;
		((u8 *)event)[payload + rand_r(&seed) % 1000] = rand_r(&seed);

		ret = alloc_log__open(&log, event) ?: 1;
		while (ret > 0) {
			ret = alloc_log__read(&log);
			TEST_ASSERT_VAL("within", log.pos <= (u8 *)event + event->header.size);
			TEST_ASSERT_VAL("frames", log.entry.nr_frames <= ALLOC_FRAMES);
		}
		refused += ret == -EINVAL;
	}
	TEST_ASSERT_VAL("most cuts are noticed", refused > 250);
	return TEST_OK;
}

static struct test_case tests__allocs[] = {
	TEST_CASE("Address ranges, and copies of them", range_tree),
	TEST_CASE("Entries come back as they were written", round_trip),
	TEST_CASE("Damaged records", damaged),
	{}
};

struct test_suite suite__allocs = {
	.desc = "Recorded allocations",
	.test_cases = tests__allocs,
};
