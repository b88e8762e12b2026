// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of pmuvm's PMU model, not of the kernel. They run on the unpatched
 * kernel, which was written against real CPUs, and hold its samples and the
 * model's log to what is known of the workload.
 */
// pmuvm: --stock --truth --cpu core2
// pmuvm: --stock --truth --cpu nehalem --skid 0
// pmuvm: --stock --truth --cpu haswell --skid 7
// pmuvm: --stock --truth --cpu skylake --skid 30
// pmuvm: --stock --truth --cpu icelake
// pmuvm: --stock --truth --cpu icelake --skid 30 --parallel
// pmuvm: --stock --truth --cpu sapphirerapids --skid 0
// pmuvm: --stock --truth --cpu graniterapids --prefetch
// pmuvm: --stock --truth --cpu alderlake --smp 4
// pmuvm: --stock --truth --cpu alderlake --smp 4 -- taskset -c 3
// pmuvm: --stock --truth --cpu lunarlake --smp 4
// pmuvm: --stock --truth --cpu lunarlake --smp 4 -- taskset -c 3
// pmuvm: --stock --truth --cpu pantherlake --smp 4
// pmuvm: --stock --truth --cpu pantherlake --smp 4 -- taskset -c 3
// pmuvm: --stock --truth --cpu zen5
// pmuvm: --stock --truth --cpu zen2 --skid 7
// pmuvm: --stock --truth --cpu zen4
#include <sys/mman.h>
#include <sys/wait.h>

#include "../../kselftest_harness.h"
#include "lib/machine.h"
#include "lib/system.h"
#include "lib/truth.h"
#include "lib/workloads.h"

#define ITERATIONS	20000
#define PERIOD		1009
#define RING_PAGES	256
#define MAX_SKID	32	/* if none was asked for */
#define SAMPLE_RATE	10000000

#define IBS_OP_COUNT_OPS	(1ULL << 19)

FIXTURE(model)
{
	struct event event, other;
	struct recording rec;
	struct truth log;
	struct limits limits;
};

static const struct pmu_truth *log_find(const struct truth *log, __u64 seq)
{
	return &log->entries[seq - log->entries[0].seq];
}

FIXTURE_SETUP(model)
{
	ASSERT_TRUE(machine_probe());
	ASSERT_EQ(0, pin_to_cpu(machine.cpu));
	self->event.fd = -1;
	self->other.fd = -1;
	ASSERT_EQ(0, truth_begin(&self->log));
	/* Under --parallel the kernel has its usual limits, and would throttle these tests. */
	self->limits = limits_get();
	ASSERT_EQ(0, limit_sample_rate(SAMPLE_RATE));
}

FIXTURE_TEARDOWN(model)
{
	limits_set(&self->limits);
}

#define COLLECT()							\
	do {								\
		ASSERT_EQ(0, recording_read(&self->rec, &self->event));	\
		ASSERT_EQ(0, truth_end(&self->log));			\
	} while (0)

/* The unpatched kernel filters IBS by privilege only with swfilt, and counts no drops. */
static struct perf_event_attr for_stock(struct perf_event_attr attr)
{
	if (machine.ibs) {
		attr.exclude_kernel = 0;
		attr.exclude_hv = 0;
		attr.exclude_guest = 0;
	}
	return attr;
}

static int precise_type(void)
{
	return machine.ibs ? TRUTH_IBS_OP : TRUTH_PEBS;
}

static bool arms(void)
{
	return machine.pebs && !instructions_are_distributed();
}

TEST_F(model, logs_nothing_while_nothing_counts)
{
	struct perf_event_attr attr = for_stock(instructions_attr(PERIOD));

	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_loop(ITERATIONS, 1);
	COLLECT();
	EXPECT_EQ(0, self->log.nr);
	EXPECT_EQ(0, self->rec.nr);
}

TEST_F(model, counts_exactly)
{
	struct perf_event_attr attr = generic_attr(PERF_COUNT_HW_INSTRUCTIONS, 0);
	__u64 logged = 0;

	ASSERT_EQ(0, event_open(&self->event, &attr, 0, -1, NULL));
	attr = generic_attr(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0);
	ASSERT_EQ(0, event_open(&self->other, &attr, 0, -1, NULL));
	planted_window(ITERATIONS);
	ASSERT_EQ(0, truth_end(&self->log));

	EXPECT_EQ(window_instructions(ITERATIONS), event_count(&self->event));
	/* The epilogue has a conditional branch and a system call. */
	EXPECT_EQ(ITERATIONS + 2, event_count(&self->other));
	for_each_truth(t, &self->log, TRUTH_COUNT)
		logged += t->count;
	EXPECT_EQ(window_instructions(ITERATIONS) + ITERATIONS + 2, logged);
}

/* The instructions between two RDPMCs, around a REP STOSB. */
static __u64 count_fill(unsigned int counter, void *to, size_t size)
{
	__u32 before, after;

	asm volatile("rdpmc\n\t"
		     "mov %%eax, %[before]\n\t"
		     "mov %[size], %%rcx\n\t"
		     "rep stosb\n\t"
		     "mov %[counter], %%ecx\n\t"
		     "rdpmc"
		     : [before] "=&r"(before), "=&a"(after), "+D"(to), "+c"(counter)
		     : [size] "m"(size), [counter] "m"((unsigned int){ counter })
		     : "rdx", "memory");
	return after - before;
}

TEST_F(model, rep_is_one_instruction_even_if_it_faults)
{
	struct perf_event_attr attr = generic_attr(PERF_COUNT_HW_INSTRUCTIONS, 0);
	size_t size = 16 * 4096;
	void *fresh = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_NE(MAP_FAILED, fresh);
	ASSERT_EQ(0, event_open_self(&self->event, &attr, 1));
	ASSERT_EQ(0, event_enable(&self->event));
	ASSERT_NE(0, self->event.page->index);
	EXPECT_EQ(5, count_fill(self->event.page->index - 1, fresh, size));
}

TEST_F(model, log_has_the_state_after_the_instruction)
{
	struct perf_event_attr attr = for_stock(instructions_attr(PERIOD));
	struct planted_run run = { .iterations = ITERATIONS };
	__u64 last = 0, seen = 0;

	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	run.sp = planted_window(ITERATIONS);
	COLLECT();

	for_each_truth(t, &self->log, precise_type()) {
		__u64 position = truth_position(t);

		if (!position || planted_step(t->ip) < 0)
			continue;
		ASSERT_EQ(position, planted_position(t->ip, true, t->regs[TRUTH_CX]));
		ASSERT_EQ(3, t->cpl);
		ASSERT_EQ(machine.cpu, t->cpu);
		for_each_reg(id, REGS_ALL & ~(REG(IP) | REG(FLAGS)))
			ASSERT_EQ(planted_value(&run, position, id), t->regs[id]);
		for_each_reg(id, REGS_XMM)
			ASSERT_EQ(planted_value(&run, position, id), t->xmm[id / 2 - 16][id % 2]);

		/* IBS counts the kernel too, so its samples are not evenly spaced here. */
		if (machine.pebs && last)
			ASSERT_EQ(PERIOD + arms(), position - last);
		last = position;
		seen++;
	}
	EXPECT_GT(seen, window_instructions(ITERATIONS) / PERIOD / 4);
}

/* The events from one record to the next, less the period, of an event with this @config. */
static void expect_arming(struct __test_metadata *_metadata, __u64 config, int events_each_lap,
			  int expected)
{
	struct perf_event_attr attr = instructions_attr(PERIOD);
	__u64 last = 0, seen = 0;
	struct event event;
	struct truth log;

	attr.config = config;
	ASSERT_EQ(0, event_open_self(&event, &attr, RING_PAGES));
	ASSERT_EQ(0, truth_begin(&log));
	planted_window(ITERATIONS);
	ASSERT_EQ(0, truth_end(&log));
	event_close(&event);

	for_each_truth(t, &log, TRUTH_PEBS) {
		__u64 events = truth_position(t) * events_each_lap / PLANTED_STEPS;

		if (last)
			ASSERT_EQ(PERIOD + expected, events - last);
		last = events;
		seen++;
	}
	EXPECT_GT(seen, 10);
}

TEST_F(model, only_precise_distribution_does_not_arm)
{
	const __u64 all_loads = 0x81d0;

	if (machine.format < 2)
		SKIP(return, "needs precise distribution");

	expect_arming(_metadata, machine.format >= 4 ? 0x0100 : 0x01c0, PLANTED_STEPS, 0);
	/* This takes counter 0, which on the later cores has it for every event. */
	expect_arming(_metadata, all_loads, 1, machine.design == CORE_OLDER);
}

TEST_F(model, samples_are_those_of_the_log)
{
	struct perf_event_attr attr = for_stock(instructions_attr(PERIOD));
	size_t n = 0;

	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REGS_PEBS & ~(REG(IP) | REG(FLAGS));
	if (machine.format >= 4)
		attr.sample_regs_intr |= REGS_XMM;
	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_window(ITERATIONS);
	COLLECT();
	ASSERT_GT(self->rec.nr, 100);

	for_each_truth(t, &self->log, precise_type()) {
		const struct sample *s = &self->rec.samples[n];
		bool exact = machine_is_exact() && !(t->flags & TRUTH_F_RIP_INVALID);

		/* The kernel drops an IBS sample that is pending when it stops the event. */
		if (n++ == self->rec.nr && machine.ibs && !t->cpl)
			return;
		ASSERT_LE(n, self->rec.nr);
		ASSERT_EQ(exact, sample_is_exact(s));
		if (exact)
			ASSERT_EQ(t->ip, s->ip);
		if (machine.ibs)
			continue;
		if (!exact)
			ASSERT_EQ(t->regs[TRUTH_IP], s->ip);
		for_each_reg(id, attr.sample_regs_intr) {
			ASSERT_EQ(id < 32 ? t->regs[id] : t->xmm[id / 2 - 16][id % 2],
				  sample_reg(&s->intr, id));
		}
	}
	EXPECT_EQ(n, self->rec.nr);
}

TEST_F(model, interrupt_skids_as_asked)
{
	struct perf_event_attr attr = generic_attr(PERF_COUNT_HW_INSTRUCTIONS,
						 PERIOD);
	__u64 least = -1, most = 0;
	size_t n = 0;

	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REG(CX) | REG(FLAGS);
	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_window(ITERATIONS);
	COLLECT();
	ASSERT_EQ(window_instructions(ITERATIONS) / PERIOD, self->rec.nr);

	for_each_truth(t, &self->log, TRUTH_INTERRUPT) {
		const struct pmu_truth *cause = log_find(&self->log, t->cause);
		const struct sample *s = &self->rec.samples[n++];
		__u64 skid = t->steps - cause->steps;

		ASSERT_LE(n, self->rec.nr);
		ASSERT_EQ(TRUTH_OVERFLOW, cause->type);
		ASSERT_EQ(n * PERIOD - WINDOW_PROLOGUE, truth_position(cause));
		least = skid < least ? skid : least;
		most = skid > most ? skid : most;
		/* A timer interrupt may have come between. */
		if (!t->cpl)
			continue;
		ASSERT_EQ(t->ip, s->ip);
		ASSERT_EQ(t->regs[TRUTH_CX], sample_reg(&s->intr, PERF_REG_X86_CX));
		ASSERT_EQ(t->regs[TRUTH_FLAGS], sample_reg(&s->intr, PERF_REG_X86_FLAGS));
		ASSERT_EQ(skid, truth_position(t) - truth_position(cause));
	}
	EXPECT_EQ(self->rec.nr, n);

	if (machine.skid >= 0) {
		EXPECT_EQ(machine.skid, least);
		EXPECT_EQ(machine.skid, most);
	} else {
		EXPECT_GE(least, 1);
		EXPECT_LE(most, MAX_SKID);
		EXPECT_GT(most - least, MAX_SKID / 2);
	}
}

static bool has_load(const struct recording *rec, __u64 addr, __u64 level, __u64 weight)
{
	for_each_sample(s, rec) {
		if (s->addr == addr && (s->data_src.mem_lvl & level) && s->weight.full == weight)
			return true;
	}
	return false;
}

TEST_F(model, chase_hits_the_level_of_its_size)
{
	static const struct {
		size_t size;
		__u64 level, latency, perf_level;
	} cases[] = {
		{ 16 << 10,  TRUTH_L1,  5,   PERF_MEM_LVL_L1 },
		{ 128 << 10, TRUTH_L2,  14,  PERF_MEM_LVL_L2 },
		{ 1 << 20,   TRUTH_L3,  50,  PERF_MEM_LVL_L3 },
		{ 6 << 20,   TRUTH_RAM, 200, PERF_MEM_LVL_LOC_RAM },
	};
	struct perf_event_attr attr = for_stock(loads_attr(machine.ibs ? 4016 : 1009));

	EXPECT_EQ(32 << 10, cache_size(1));
	EXPECT_EQ(256 << 10, cache_size(2));
	EXPECT_EQ(4 << 20, cache_size(3));
	/* Format 0 has no load latency, but the counters still see the cache. */
	if (machine.pebs && !machine.format) {
		attr = raw_attr(0x0f40, PERIOD);
		attr.precise_ip = 0;
	}
	ASSERT_EQ(0, open_loads(&self->event, &self->other, &attr, RING_PAGES));

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		void **start = chase_create(cases[i].size);
		int type = attr.precise_ip ? precise_type() : TRUTH_OVERFLOW;
		size_t lap = cases[i].size / 64, loads = 0, right = 0, told = 0;

		ASSERT_NE(NULL, start);
		ASSERT_EQ(0, truth_begin(&self->log));
		ASSERT_EQ(0, event_enable(&self->event));
		chase(start, lap + 200000);
		ASSERT_EQ(0, event_disable(&self->event));
		recording_clear(&self->rec);
		COLLECT();

		for_each_truth(t, &self->log, type) {
			__u64 tlb = t->flags & TRUTH_F_TLB_WALK ? 30 :
				    t->flags & TRUTH_F_TLB_MISS ? 7 : 0;
			__u64 weight = t->latency;

			/* SI counts down, and the first lap is cold. */
			if (t->ip != (__u64)chase_load || t->regs[TRUTH_SI] > 200000)
				continue;
			loads++;
			ASSERT_EQ(t->regs[TRUTH_DI], *(__u64 *)t->addr);
			if (t->level != cases[i].level)
				continue;
			right++;
			ASSERT_EQ(cases[i].latency + tlb, t->latency);

			/* IBS gives the time of a miss, without the TLB's share. */
			if (machine.ibs)
				weight = t->level == TRUTH_L1 ? 0 : cases[i].latency;
			told += has_load(&self->rec, t->addr, cases[i].perf_level, weight);
		}

		/* Interrupts evict some lines, where the kernel is counted too. */
		EXPECT_GT(loads, 20);
		EXPECT_GE(right, machine.ibs ? loads * 3 / 4 : loads);
		if (attr.precise_ip)
			EXPECT_GE(told, machine.ibs ? right * 3 / 4 : right);
	}
}

TEST_F(model, stores_have_their_address)
{
	struct perf_event_attr attr = for_stock(stores_attr(machine.ibs ? 1008 : 101));
	size_t stores = 0;

	if (machine.pebs && machine.format < 2) {
		/* These CPUs do not sample stores, and the kernel knows it. */
		EXPECT_NE(0, access(PMU_DIR "cpu/events/mem-stores", F_OK));
		return;
	}

	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_window(4 * ITERATIONS);
	COLLECT();

	for_each_truth(t, &self->log, precise_type()) {
		if (t->ip == planted_ip(PLANTED_STORE_STEP))
			ASSERT_EQ(planted_store_address(t->regs[TRUTH_CX]), t->addr);
	}
	for_each_sample(s, &self->rec) {
		if (s->ip != planted_ip(PLANTED_STORE_STEP) || !sample_is_exact(s))
			continue;
		ASSERT_TRUE(s->data_src.mem_op == PERF_MEM_OP_STORE);
		ASSERT_LT(s->addr - planted_store_address(0), PLANTED_SLOTS * 8);
		stores++;
	}
	EXPECT_GT(stores, 20);
}

TEST_F(model, samples_a_32_bit_task)
{
	struct perf_event_attr attr = for_stock(instructions_attr(10007));
	size_t seen = 0;
	int go[2];
	pid_t pid;

	ASSERT_EQ(0, pipe(go));
	pid = fork();
	if (!pid) {
		if (read(go[0], &pid, 1) == 1)
			execl(beside_program("planted32"), "planted32", NULL);
		_exit(1);
	}
	attr.enable_on_exec = 1;
	ASSERT_EQ(0, event_open(&self->event, &attr, pid, -1, NULL));
	ASSERT_EQ(0, event_map(&self->event, RING_PAGES));
	ASSERT_EQ(1, write(go[1], "", 1));
	ASSERT_EQ(pid, waitpid(pid, NULL, 0));
	COLLECT();

	for_each_truth(t, &self->log, precise_type()) {
		if (!t->cpl)
			continue;
		ASSERT_LT(t->ip - t->regs[TRUTH_AX], PLANTED32_LOOP_SIZE);
		ASSERT_EQ(PLANTED32(1), t->regs[TRUTH_BX]);
		seen++;
	}
	EXPECT_GT(seen, 30);
	EXPECT_GE(self->rec.nr, seen);
}

TEST_F(model, samples_after_hotplug)
{
	struct perf_event_attr attr = for_stock(instructions_attr(PERIOD));
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", machine.cpu);
	ASSERT_EQ(0, pin_to_cpu(machine.other_cpu));
	ASSERT_EQ(0, write_number(path, 0));
	ASSERT_EQ(0, write_number(path, 1));
	ASSERT_EQ(0, pin_to_cpu(machine.cpu));

	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_window(ITERATIONS);
	COLLECT();
	EXPECT_GE(self->rec.nr, window_instructions(ITERATIONS) / (PERIOD + 1));
}

/* Two counters at once: what a record's status field says depends on the format. */
static void check_status_field(struct __test_metadata *_metadata, struct _test_data_model *self)
{
	struct perf_event_attr attr = instructions_attr(PERIOD);
	size_t shared = 0, foreign = 0;

	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	attr.sample_period = 130;
	ASSERT_EQ(0, event_open_self(&self->other, &attr, RING_PAGES));
	planted_window(ITERATIONS);
	COLLECT();

	for_each_truth(t, &self->log, TRUTH_PEBS) {
		shared += __builtin_popcountll(t->counters) > 1;
		foreign += !!(t->status & ~t->counters & 0xff);
	}
	if (machine.format == 0) {
		/* Its events take turns on one counter. */
		EXPECT_EQ(0, shared);
		EXPECT_GT(self->log.nr, 0);
	} else if (machine.format <= 2) {
		EXPECT_GT(foreign, 0);
	} else {
		EXPECT_GT(shared, 0);
		EXPECT_EQ(0, foreign);
	}
}

/* Period 1 fills the buffer's last slots within the skid, unless there is none. */
static void check_full_buffer(struct __test_metadata *_metadata, struct _test_data_model *self)
{
	struct perf_event_attr attr = instructions_attr(1);
	size_t written = 0, skipped = 0;
	bool silent = false;
	__u64 iterations = 1000;

	/* For errata, the kernel allows no short period on these; the buffer never fills. */
	if (machine.format == 1 || machine.format == 2) {
		attr.sample_period = 128;
		iterations = ITERATIONS;
	}
	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_window(iterations);
	COLLECT();

	/* A skipped record reloads nothing, so none follows until the kernel has stepped in. */
	for (const struct pmu_truth *t = self->log.entries; t < self->log.entries + self->log.nr;
	     t++) {
		if (t->type == TRUTH_PEBS) {
			ASSERT_FALSE(silent);
			silent = t->flags & TRUTH_F_SKIPPED;
			skipped += silent;
			written += !silent;
		} else if (t->type == TRUTH_INTERRUPT) {
			silent = false;
		}
	}
	EXPECT_GT(written, 20);
	EXPECT_EQ(written, self->rec.nr);
	if (!machine.skid || attr.sample_period > 1)
		EXPECT_EQ(0, skipped);
	if (machine.skid >= 30 && attr.sample_period == 1)
		EXPECT_GT(skipped, 0);
}

static struct perf_event_attr ibs_attr(const char *pmu, __u64 config)
{
	return for_stock(event_attr(pmu_type(pmu), config, 1008));
}

/* Ops of every kind and mode are tagged, and some have no RIP. */
static void check_ibs_op(struct __test_metadata *_metadata, struct _test_data_model *self)
{
	struct perf_event_attr attr = ibs_attr("ibs_op", IBS_OP_COUNT_OPS);
	size_t all = 0, invalid = 0, kernel = 0, plain = 0, translated = 0;
	void *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC;
	/* At a switch of tasks the unpatched kernel may drop a sample that the log has. */
	ASSERT_EQ(0, keep_the_cpu(true));
	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	ASSERT_EQ(0, event_enable(&self->event));
	entry_loop(100, page, 200);
	ASSERT_EQ(0, event_disable(&self->event));
	COLLECT();

	for_each_truth(t, &self->log, TRUTH_IBS_OP) {
		const struct sample *s = &self->rec.samples[all];

		if (all++ >= self->rec.nr)
			break;
		invalid += !sample_is_exact(s);
		kernel += !t->cpl;
		plain += !t->level;
		if (!t->level)
			continue;
		ASSERT_EQ(t->addr, s->addr);
		ASSERT_EQ(t->phys, s->phys_addr);
		ASSERT_EQ(t->addr % 4096, t->phys % 4096);
		translated++;
	}
	EXPECT_GT(invalid, all / 100);
	EXPECT_LT(invalid, all / 10);
	EXPECT_GT(kernel, all / 10);
	EXPECT_LT(kernel, all);
	EXPECT_GT(plain, all / 10);
	EXPECT_GT(translated, all / 10);
}

static void check_ibs_fetch(struct __test_metadata *_metadata, struct _test_data_model *self)
{
	struct perf_event_attr attr = ibs_attr("ibs_fetch", 0);
	size_t n = 0, in_loop = 0;

	ASSERT_EQ(0, event_open_self(&self->event, &attr, RING_PAGES));
	planted_window(ITERATIONS);
	COLLECT();

	for_each_truth(t, &self->log, TRUTH_IBS_FETCH) {
		if (n == self->rec.nr)
			break;
		ASSERT_EQ(t->ip, self->rec.samples[n++].ip);
		in_loop += planted_step(t->ip) >= 0;
	}
	EXPECT_GT(in_loop, 50);
}

TEST_F(model, pebs_status_field_or_ibs_op)
{
	if (machine.pebs)
		check_status_field(_metadata, self);
	else
		check_ibs_op(_metadata, self);
}

TEST_F(model, pebs_full_buffer_or_ibs_fetch)
{
	if (machine.pebs)
		check_full_buffer(_metadata, self);
	else
		check_ibs_fetch(_metadata, self);
}

/* A line costs 200 cycles from RAM, and 14 if the prefetcher has brought it to L2. */
TEST_F(model, a_stream_misses_unless_it_is_prefetched)
{
	const size_t lines = (16 << 20) / 64;
	struct perf_event_attr attr = generic_attr(PERF_COUNT_HW_CPU_CYCLES, 0);
	void **stream = aligned_alloc(4096, lines * 64);

	ASSERT_NE(NULL, stream);
	for (size_t i = 0; i < lines; i++)
		stream[8 * i] = &stream[8 * ((i + 1) % lines)];
	ASSERT_EQ(0, event_open(&self->event, &attr, 0, -1, NULL));
	ASSERT_EQ(0, event_enable(&self->event));
	chase(stream, lines);
	ASSERT_EQ(0, event_disable(&self->event));

	EXPECT_GE(event_count(&self->event) / lines, getenv("PMUVM_PREFETCH") ? 14 : 195);
	EXPECT_LE(event_count(&self->event) / lines, getenv("PMUVM_PREFETCH") ? 25 : 205);
}

int main(int argc, char **argv)
{
	if (!truth_available())
		ksft_exit_skip("this tests the model; run it under pmuvm --truth\n");
	return test_harness_run(argc, argv);
}
