// SPDX-License-Identifier: GPL-2.0
/* What a program did not ask for, it does not get or pay for because of batching. */
// pmuvm: --cpu haswell
// pmuvm: --cpu skylake
// pmuvm: --cpu icelake
// pmuvm: --cpu zen4
// pmuvm: --cpu pantherlake --smp 4 --truth
#include <x86intrin.h>

#include "lib/filter.h"
#include "precise.h"

#define FREQUENCY	4000
#define SWITCHES	200
#define BRANCHES	0x00c4
#define SLOW_RATE	1000
#define WRITE_MSR	TRACING "events/msr/write_msr/id"

static struct perf_event_attr frequency_attr(void)
{
	struct perf_event_attr attr = cycles_attr(0);

	attr.freq = 1;
	attr.sample_freq = FREQUENCY;
	return attr;
}

TEST(frequency_mode_has_rdpmc_and_prompt_samples)
{
	struct perf_event_attr attr = frequency_attr();
	const __u64 turn = iterations_for_ms(1) / 2;
	struct recording rec = {};
	struct ledger ledger;
	struct event event;
	int empty = 0;

	if (machine.ibs)
		SKIP(return, "needs PEBS");

	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));
	ASSERT_OK(event_enable(&event));
	planted_loop(20 * turn, TAG);
	EXPECT_TRUE(event.page->cap_user_rdpmc && event.page->index);

	/* Two samples are due in each turn, and a batch would come once a tick. */
	for (int i = 0; i < 40; i++) {
		ASSERT_OK(recording_read(&rec, &event));
		planted_loop(turn, TAG);
		empty += !ring_pending(&event);
	}
	EXPECT_LE(empty, 2);

	ASSERT_OK(event_ledger(&event, &ledger));
	EXPECT_STREQ("frequency", ledger.blockers);
}

static __s64 count_in_page(const volatile struct perf_event_mmap_page *page)
{
	int unused = 64 - page->pmc_width;
	__u32 lock, index;
	__s64 count;

	do {
		lock = page->lock;
		index = page->index;
		count = page->offset;
		if (index)
			count += (__s64)(__rdpmc(index - 1) << unused) >> unused;
	} while (lock != page->lock);

	return count;
}

FIXTURE(throttled) {};

FIXTURE_SETUP(throttled)
{
	ASSERT_OK(limit_sample_rate(SLOW_RATE));
}

FIXTURE_TEARDOWN_PARENT(throttled)
{
	limit_sample_rate(UNTHROTTLED);
}

/* A stopped event is not started on its new counter, and it is the start that names that one. */
TEST_F(throttled, an_event_that_is_moved_does_not_point_to_its_old_counter)
{
	struct perf_event_attr plain = raw_attr(BRANCHES, 0), precise = raw_attr(BRANCHES, 200);
	struct event first, moved, last;

	if (machine.ibs)
		SKIP(return, "needs PEBS");

	ASSERT_OK(event_open(&last, &plain, 0, -1, NULL));
	plain.pinned = 1;
	ASSERT_OK(event_open(&first, &plain, 0, -1, NULL));
	precise.pinned = 1;
	precise.precise_ip = 2;
	precise.wakeup_events = 1;
	ASSERT_OK(event_open_self(&moved, &precise, RING_PAGES));

	/* Several times, since a tick may end the throttle. */
	for (int i = 0; i < 4; i++) {
		__s64 before, seen;

		ASSERT_OK(event_enable(&first));
		ASSERT_OK(event_enable(&moved));
		planted_loop(20000, TAG);
		before = event_count(&moved);

		/* Counters are dealt out anew for a newcomer, and the first is free by then. */
		ASSERT_OK(event_disable(&first));
		ASSERT_OK(event_enable(&last));
		seen = count_in_page(moved.page);
		ASSERT_GE(seen, before);
		ASSERT_LE(seen, event_count(&moved));

		ASSERT_OK(event_disable(&last));
		ASSERT_OK(event_disable(&moved));
	}
}

FIXTURE(bpf) {};

FIXTURE_VARIANT(bpf) {
	bool freq;
	bool while_running;
};

FIXTURE_VARIANT_ADD(bpf, fixed_period) {};
FIXTURE_VARIANT_ADD(bpf, frequency) { .freq = true };
FIXTURE_VARIANT_ADD(bpf, attached_while_running) { .while_running = true };

FIXTURE_SETUP(bpf)
{
}

FIXTURE_TEARDOWN(bpf)
{
}

/* The event asks for no register, and many of its interrupts land in the kernel. */
TEST_F(bpf, sees_real_registers)
{
	struct perf_event_attr attr = variant->freq ? frequency_attr() : instructions_attr(PERIOD);
	void *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int filter = load_stack_filter();
	struct recording rec = {};
	struct ledger ledger;
	struct event event;

	ASSERT_GE(filter, 0);
	can_wait(&attr);
	ASSERT_OK(event_open_self(&event, &attr, RING_PAGES));
	if (variant->while_running) {
		ASSERT_OK(event_enable(&event));
		planted_loop(iterations_for(FEW_RECORDS, PERIOD), TAG);
	}
	ASSERT_OK(event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, filter));
	ASSERT_OK(event_enable(&event));
	for (int i = 0; i < 2000 && rec.nr < MANY_RECORDS / 2; i++) {
		entry_loop(50, page, variant->freq ? 400 : 50);
		ASSERT_OK(recording_read(&rec, &event));
	}
	ASSERT_OK(event_disable(&event));
	ASSERT_OK(recording_read(&rec, &event));

	EXPECT_GE(rec.nr, MANY_RECORDS / 2);
	ledger = check_ledger(_metadata, &event, &rec);
	EXPECT_EQ(0, ledger.lost[PERF_LOST_BPF]);
	EXPECT_TRUE(ledger_blocked_by(&ledger, "bpf"));
}

/* The MSR writes of this CPU while two tasks take turns, and one maps memory. */
static __u64 msr_writes(struct __test_metadata *_metadata, struct event *tracepoint)
{
	int there[2], back[2];
	__u64 writes;
	char byte = 0;
	pid_t pid;

	ASSERT_OK(pipe(there) || pipe(back));
	pid = fork();
	if (!pid) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}

	writes = -event_count(tracepoint);
	for (int i = 0; i < SWITCHES / 2; i++) {
		ASSERT_EQ(1, write(there[1], &byte, 1));
		ASSERT_EQ(1, read(back[0], &byte, 1));
		munmap(mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
	}
	writes += event_count(tracepoint);

	close(there[1]);
	assert_exits_cleanly(_metadata, pid);
	return writes;
}

TEST(an_empty_buffer_costs_no_msr_write)
{
	struct perf_event_attr attr = instructions_attr(NEVER), writes;
	struct event event, tracepoint;
	__u64 without;

	writes = event_attr(PERF_TYPE_TRACEPOINT, read_number(WRITE_MSR, 0), 0);
	if (!writes.config)
		SKIP(return, "needs the tracepoint msr:write_msr");
	writes.exclude_kernel = 0;
	ASSERT_OK(event_open(&tracepoint, &writes, -1, machine.cpu, NULL));
	ASSERT_OK(event_enable(&tracepoint));
	without = msr_writes(_metadata, &tracepoint);

	attr.mmap = 1;
	ASSERT_OK(event_open(&event, &attr, -1, machine.cpu, NULL));
	ASSERT_OK(event_map(&event, RING_PAGES));
	ASSERT_OK(event_enable(&event));
	EXPECT_GT(event_count(&tracepoint), without);
	/* A timer's interrupt may write some too. */
	EXPECT_LT(msr_writes(_metadata, &tracepoint), without + SWITCHES / 4);
}

int main(int argc, char **argv)
{
	precise_probe();
	return precise_run(argc, argv);
}
