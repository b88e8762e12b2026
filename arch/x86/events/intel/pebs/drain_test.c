// SPDX-License-Identifier: GPL-2.0
/*
 * The PEBS drain on records that are built here, for what no model or machine
 * at hand can be made to write. Offsets are given in bytes, as Intel's manual
 * has them, and owe nothing to format.c.
 */
#include "test_rig.h"

#define USER_IP		0x401000
#define KERNEL_IP	0xffffffff81000000
#define FIXED2		(INTEL_PMC_IDX_FIXED + 2)
#define SLOTS		INTEL_PMC_IDX_FIXED_SLOTS

/* What an event's handler was given */
struct seen {
	int			counter;
	struct perf_sample_data	data;
	struct pt_regs		regs;
	u64			xmm1_high;
	u64			branch_from, branches;
	u64			count, member_count, slots;
};

struct rig {
	struct pebs_drain	drain;
	struct perf_event	*events[X86_PMC_IDX_MAX];
	u64			buffer[512];
	u64			*record;
	struct seen		seen[8];
	int			nr_seen;
	u64			topdown[PEBS_TOPDOWN_WORDS];
};

static void handler(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct rig *rig = event->overflow_handler_context;
	struct seen *seen = &rig->seen[rig->nr_seen++ % ARRAY_SIZE(rig->seen)];

	seen->counter = event->hw.idx;
	seen->data = *data;
	seen->regs = *regs;
	seen->count = local64_read(&event->count);
	seen->member_count = rig->events[FIXED2] ? local64_read(&rig->events[FIXED2]->count) : 0;
	seen->slots = rig->topdown[0];
	seen->xmm1_high = perf_reg_value(regs, PERF_REG_X86_XMM1 + 1);
	if (data->sample_flags & PERF_SAMPLE_BRANCH_STACK) {
		seen->branches = data->br_stack->nr;
		seen->branch_from = data->br_stack->entries[1].from;
	}
}

static struct perf_event *open_counter(struct pebs_drain *drain, int idx)
{
	struct rig *rig = container_of(drain, struct rig, drain);

	drain->slots[idx] = (struct pebs_slot){ .period = 100, .reload = 200 };
	return rig->events[idx];
}

static void count_nothing(struct pebs_drain *drain)
{
}

static void keep_topdown(struct pebs_drain *drain, u64 *values)
{
	struct rig *rig = container_of(drain, struct rig, drain);

	memcpy(rig->topdown, values, sizeof(rig->topdown));
}

static const struct pebs_counter_ops ops = {
	.open = open_counter, .count_ahead = count_nothing, .topdown = keep_topdown,
};

static struct rig *new_rig(struct kunit *test, int version, u64 data_cfg)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rig);
	pebs_format_describe(&rig->drain.format, version, data_cfg);
	rig->drain.format.split_latency = false;
	rig->drain.format.retire_latency = false;
	rig->drain.counters = &ops;
	rig->drain.claim.base = rig->buffer;
	rig->drain.claim.top = rig->buffer;
	return rig;
}

/* A handler always gets the registers, so no event here has to ask for them. */
static struct perf_event *add_event(struct kunit *test, struct rig *rig, int idx, u64 type,
				    unsigned int want)
{
	const struct perf_capture_source source = {
		.name = "test", .batches = true, .driver = want,
	};
	struct perf_event *event = bare_event(test, type | PERF_SAMPLE_IP);

	event->hw.idx = idx;
	event->overflow_handler = handler;
	event->overflow_handler_context = rig;
	KUNIT_ASSERT_EQ(test, perf_capture_attach(event, &source), 0);
	rig->events[idx] = event;
	rig->drain.enabled |= BIT_ULL(idx);
	return event;
}

static void put(struct rig *rig, unsigned int offset, u64 value)
{
	rig->record[offset / sizeof(u64)] = value;
}

static void add_record(struct rig *rig, unsigned int size)
{
	rig->record = (u64 *)rig->drain.claim.top;
	rig->drain.claim.top += size / sizeof(u64);
}

static void add_fixed(struct rig *rig, unsigned int size, u64 status, u64 ip)
{
	add_record(rig, size);
	put(rig, 0x08, ip + 3);
	if (size > 0x90)
		put(rig, 0x90, status);
	if (size > 0xb0)
		put(rig, 0xb0, ip);
}

static void add_adaptive(struct rig *rig, unsigned int size, u64 groups, u64 status, u64 ip)
{
	add_record(rig, size);
	put(rig, 0x00, (u64)size << 48 | groups);
	put(rig, 0x08, ip);
	put(rig, 0x10, status);
}

static void drain(struct rig *rig)
{
	guard(irqsave)();
	pebs_drain_records(&rig->drain, NULL);
}

static u64 lost(struct rig *rig, int idx, enum perf_lost_reason reason)
{
	return local64_read(&rig->events[idx]->precise->accounts.own.lost[reason]);
}

static void record_sizes_are_intels(struct kunit *test)
{
	static const struct { int version; u64 cfg; int size; } cases[] = {
		{ 0, 0, 0x90 }, { 1, 0, 0xb0 }, { 2, 0, 0xc0 }, { 3, 0, 0xc8 }, { 4, 0, 0x20 },
		{ 4, 0x1, 0x40 }, { 5, 0x2, 0xb0 }, { 5, 0x4, 0x120 }, { 6, 0x1f00000f, 0x4d0 },
		{ 6, 0x0004000300000010, 0x48 }, { 6, 0x0008000100000031, 0x70 },
		{ 15, 0, 0x40 }, { 15, 0x3, 0x120 }, { 15, 0x1f00000c, 0x480 },
		{ 15, 0x0004000300000010, 0x70 },
	};
	struct pebs_format format;

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		pebs_format_describe(&format, cases[i].version, cases[i].cfg);
		KUNIT_EXPECT_EQ_MSG(test, format.words * sizeof(u64), cases[i].size, "case %d", i);
	}
}

static void fixed_record_gives_registers_and_memory(struct kunit *test)
{
	struct rig *rig = new_rig(test, 3, 0);
	struct seen *seen = rig->seen;

	add_event(test, rig, 1, MEM_TYPE, PEBS_WANT_MEM)->hw.flags = PERF_X86_EVENT_PEBS_LDLAT;
	add_fixed(rig, 0xc8, BIT(1), USER_IP);
	put(rig, 0x00, 0x246);
	for (int offset = 0x10; offset < 0x90; offset += 8)
		put(rig, offset, offset);
	put(rig, 0x98, 0x7000);
	put(rig, 0xa8, 77);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, seen->data.ip, USER_IP);
	KUNIT_EXPECT_EQ(test, seen->data.misc, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP);
	KUNIT_EXPECT_EQ(test, seen->data.addr, 0x7000);
	KUNIT_EXPECT_EQ(test, seen->data.weight.full, 77);
	KUNIT_EXPECT_EQ(test, seen->regs.flags, 0x246);
	KUNIT_EXPECT_EQ(test, seen->regs.bx, 0x18);
	KUNIT_EXPECT_EQ(test, seen->regs.si, 0x30);
	KUNIT_EXPECT_EQ(test, seen->regs.sp, 0x48);
	KUNIT_EXPECT_EQ(test, seen->regs.r15, 0x88);
}

static void format_6_gives_every_group(struct kunit *test)
{
	struct rig *rig = new_rig(test, 6, 0x7);
	struct seen *seen = rig->seen;

	rig->drain.format.split_latency = true;
	rig->drain.format.retire_latency = true;
	add_event(test, rig, FIXED2, MEM_TYPE, PEBS_WANT_MEM);
	add_adaptive(rig, 0x1d0, 0x7 | 33ULL << 32, BIT_ULL(FIXED2), KERNEL_IP);
	put(rig, 0x20, 0x7000);
	put(rig, 0x30, 11ULL << 32 | 22);
	for (int offset = 0x50; offset < 0x1d0; offset += 8)
		put(rig, offset, offset);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, seen->data.misc, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP);
	KUNIT_EXPECT_EQ(test, seen->data.addr, 0x7000);
	KUNIT_EXPECT_EQ(test, seen->data.weight.var1_dw, 11);
	KUNIT_EXPECT_EQ(test, seen->data.weight.var2_w, 22);
	KUNIT_EXPECT_EQ(test, seen->data.weight.var3_w, 33);
	KUNIT_EXPECT_EQ(test, seen->regs.ip, KERNEL_IP);
	KUNIT_EXPECT_EQ(test, seen->regs.cx, 0x58);
	KUNIT_EXPECT_EQ(test, seen->regs.bx, 0x68);
	KUNIT_EXPECT_EQ(test, seen->regs.sp, 0x70);
	KUNIT_EXPECT_EQ(test, seen->regs.di, 0x88);
	KUNIT_EXPECT_EQ(test, seen->xmm1_high, 0xd0 + 24);
}

static void format_4_without_baseline_has_only_an_ip(struct kunit *test)
{
	struct rig *rig = new_rig(test, 4, 0);

	add_event(test, rig, 0, MEM_TYPE, PEBS_WANT_MEM)->attr.precise_ip = 1;
	add_adaptive(rig, 0x20, 0, BIT(0), USER_IP);
	memset((void *)rig->drain.claim.top, 0xff, 256);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->data.ip, USER_IP);
	KUNIT_EXPECT_TRUE(test, rig->seen->data.misc & PERF_RECORD_MISC_EXACT_IP);
	KUNIT_EXPECT_EQ(test, rig->seen->data.addr | rig->seen->data.weight.full, 0);
	KUNIT_EXPECT_EQ(test, rig->seen->regs.ax, 0);
}

static void tsx_abort_gives_cycles_and_code(struct kunit *test)
{
	const u64 tuning = 500 | BIT_ULL(33) | BIT_ULL(34), ax = 0x5a000001;
	const u64 txn = PERF_TXN_TRANSACTION | PERF_TXN_SYNC | 0x5aULL << PERF_TXN_ABORT_SHIFT;
	struct rig *rigs[] = { new_rig(test, 2, 0), new_rig(test, 4, 0x3) };

	add_fixed(rigs[0], 0xc0, BIT(0), USER_IP);
	put(rigs[0], 0x10, ax);
	put(rigs[0], 0xb8, tuning);
	add_adaptive(rigs[1], 0xd0, 0x3, BIT(0), USER_IP);
	put(rigs[1], 0x50, ax);
	put(rigs[1], 0x38, tuning);

	for (int i = 0; i < ARRAY_SIZE(rigs); i++) {
		add_event(test, rigs[i], 0, MEM_TYPE, PEBS_WANT_MEM);
		drain(rigs[i]);
		KUNIT_ASSERT_EQ(test, rigs[i]->nr_seen, 1);
		KUNIT_EXPECT_EQ(test, rigs[i]->seen->data.txn, txn);
		KUNIT_EXPECT_EQ(test, rigs[i]->seen->data.weight.full, 500);
	}
}

static void branches_come_from_the_record(struct kunit *test)
{
	const int real = x86_pmu.lbr_nr, entries = real ?: 8;
	const u64 cfg = PEBS_DATACFG_LBRS | (entries - 1) << 24;
	struct rig *rig = new_rig(test, 5, cfg);

	add_event(test, rig, 0, PERF_SAMPLE_BRANCH_STACK, 0);
	add_adaptive(rig, 0x20 + entries * 24, cfg, BIT(0), USER_IP);
	for (int i = 0; i < entries; i++) {
		put(rig, 0x20 + i * 24, USER_IP + i);
		put(rig, 0x28 + i * 24, USER_IP + 0x100);
	}

	scoped_guard(irqsave) {
		u64 filter = this_cpu_xchg(cpu_hw_events.br_sel, X86_BR_ALL);

		x86_pmu.lbr_nr = entries;
		drain(rig);
		x86_pmu.lbr_nr = real;
		this_cpu_write(cpu_hw_events.br_sel, filter);
	}

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->branches, entries);
	KUNIT_EXPECT_EQ(test, rig->seen->branch_from, USER_IP + 1);
}

/* The counters are those of a hybrid machine's large core, which has ten general ones. */
static void applicable_counters_each_get_a_sample_in_order(struct kunit *test)
{
	static const struct { int counter; u64 ip, period; } want[] = {
		{ FIXED2, 1, 100 }, { 9, 2, 100 }, { FIXED2, 2, 200 }, { 9, 3, 200 },
	};
	struct rig *rig = new_rig(test, 6, 0);

	add_event(test, rig, 9, 0, 0);
	add_event(test, rig, FIXED2, 0, 0);
	add_adaptive(rig, 0x20, 0, BIT_ULL(FIXED2), 1);
	add_adaptive(rig, 0x20, 0, BIT_ULL(FIXED2) | BIT(9), 2);
	add_adaptive(rig, 0x20, 0, BIT(9) | BIT(3), 3);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, ARRAY_SIZE(want));
	for (int i = 0; i < ARRAY_SIZE(want); i++) {
		KUNIT_EXPECT_EQ(test, rig->seen[i].counter, want[i].counter);
		KUNIT_EXPECT_EQ(test, rig->seen[i].data.ip, want[i].ip);
		KUNIT_EXPECT_EQ(test, rig->seen[i].data.period, want[i].period);
	}
	KUNIT_EXPECT_EQ(test, pebs_count_records(&rig->drain, 9, 0, 0), 2);
}

static void snapshot_is_delivered_only_to_a_sole_owner(struct kunit *test)
{
	struct rig *rig = new_rig(test, 2, 0);

	add_event(test, rig, 0, 0, 0);
	add_event(test, rig, 2, 0, 0);
	add_fixed(rig, 0xc0, BIT(0) | BIT(2), 1);
	add_fixed(rig, 0xc0, BIT(1) | BIT(2) | BIT_ULL(62), 2);
	add_fixed(rig, 0xc0, 0, 3);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->counter, 2);
	KUNIT_EXPECT_EQ(test, rig->seen->data.ip, 2);
	KUNIT_EXPECT_EQ(test, lost(rig, 0, PERF_LOST_COLLISION), 2);
	KUNIT_EXPECT_EQ(test, lost(rig, 2, PERF_LOST_COLLISION), 2);
}

static void empty_snapshot_goes_to_the_only_counter(struct kunit *test)
{
	struct rig *rig = new_rig(test, 1, 0);

	add_event(test, rig, 3, 0, 0)->attr.precise_ip = 1;
	add_fixed(rig, 0xb0, 0, USER_IP);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->data.ip, USER_IP + 3);
	KUNIT_EXPECT_EQ(test, rig->seen->data.misc, PERF_RECORD_MISC_USER);
}

static void a_collision_counts_only_for_its_maker(struct kunit *test)
{
	enum { A = BIT(0), B = BIT(1), END = 0xff };
	static const struct {
		u8 was_armed, status[5], armed, made[2];
	} cases[] = {
		/* B waited for its event */
		{ 0, { A, A | B, B, END }, 0, { 2, 1 } },
		/* and is still waiting */
		{ 0, { A | B, END }, B, { 1, 0 } },
		/* they run in step */
		{ 0, { A | B, A | B, END }, 0, { 2, 2 } },
		/* the first two are anybody's */
		{ 0, { A | B, A | B, A | B, A, END }, 0, { 1, 1 } },
		/* an interrupt took B's bit */
		{ B, { A, 0, A, END }, 0, { 2, 1 } },
		/* and B is armed anew */
		{ B, { A, 0, END }, B, { 1, 1 } },
		/* or still */
		{ B, { A, END }, B, { 1, 0 } },
		/* B's record, with A armed */
		{ B, { A, END }, A, { 0, 1 } },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig *rig = new_rig(test, 2, 0);

		rig->drain.enabled = A | B;
		for (const u8 *status = cases[i].status; *status != END; status++)
			add_fixed(rig, 0xc0, *status, USER_IP);
		for (int idx = 0; idx < 2; idx++)
			KUNIT_EXPECT_EQ_MSG(test, cases[i].made[idx],
					    pebs_count_records(&rig->drain, idx, cases[i].was_armed,
							       cases[i].armed), "case %d", i);
	}
}

/* Format 0 starts with FLAGS, whose low bits must not be taken for counters. */
static void format_0_has_no_status(struct kunit *test)
{
	struct rig *rig = new_rig(test, 0, 0);

	add_event(test, rig, 0, 0, 0)->attr.precise_ip = 1;
	for (int i = 0; i < 2; i++) {
		add_fixed(rig, 0x90, 0, USER_IP + i);
		put(rig, 0x00, 0x246 + i);
	}
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 2);
	KUNIT_EXPECT_EQ(test, rig->seen[0].data.ip, USER_IP + 3);
	KUNIT_EXPECT_EQ(test, rig->seen[1].data.ip, USER_IP + 4);
}

#define BASIC		BIT_ULL(63)
#define CONTINUED	BIT_ULL(31)

static void add_fragment(struct rig *rig, unsigned int size, u64 groups, u64 ip)
{
	add_record(rig, size);
	put(rig, 0x00, groups | size);
	if (groups & BASIC) {
		put(rig, 0x10, ip);
		put(rig, 0x18, BIT(0));
	}
}

static void join_and_drain(struct rig *rig)
{
	struct pebs_claim *claim = &rig->drain.claim;

	claim->top = pebs_join_fragments(&rig->drain.format, rig->buffer, claim->top);
	drain(rig);
}

static void fragments_make_one_record(struct kunit *test)
{
	struct rig *rig = new_rig(test, 15, PEBS_DATACFG_MEMINFO | PEBS_DATACFG_GP);

	add_event(test, rig, 0, MEM_TYPE, PEBS_WANT_MEM);
	add_fragment(rig, 0x20, 0, 0);
	add_fragment(rig, 0x40, BASIC | CONTINUED, USER_IP);
	add_fragment(rig, 0x10, 0, 0);
	add_fragment(rig, 0x50, ARCH_PEBS_AUX | CONTINUED, 0);
	put(rig, 0x10, 0x7000);
	add_fragment(rig, 0xb0, ARCH_PEBS_GPR, 0);
	put(rig, 0x20, 0xa1);
	add_fragment(rig, 0x120, BASIC | ARCH_PEBS_AUX | ARCH_PEBS_GPR, USER_IP + 1);
	put(rig, 0x40, 0x8000);
	put(rig, 0x90, 0xa2);
	add_fragment(rig, 0x10, 0, 0);
	join_and_drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 2);
	for (int i = 0; i < 2; i++) {
		KUNIT_EXPECT_EQ(test, rig->seen[i].data.ip, USER_IP + i);
		KUNIT_EXPECT_EQ(test, rig->seen[i].data.addr, 0x7000 + 0x1000 * i);
		KUNIT_EXPECT_EQ(test, rig->seen[i].regs.ax, 0xa1 + i);
	}
	KUNIT_EXPECT_EQ(test, lost(rig, 0, PERF_LOST_MALFORMED), 0);
}

static void broken_fragments_are_counted(struct kunit *test)
{
	struct rig *rig = new_rig(test, 15, PEBS_DATACFG_GP);

	add_event(test, rig, 0, 0, 0);
	/* A wrong size costs one record, and the last has been cut short by a full buffer. */
	add_fragment(rig, 0xe0, BASIC | ARCH_PEBS_GPR, 1);
	put(rig, 0x00, BASIC | ARCH_PEBS_GPR | 0xfff8);
	add_fragment(rig, 0xe0, BASIC | ARCH_PEBS_GPR, 2);
	add_fragment(rig, 0x40, BASIC | CONTINUED, 3);
	join_and_drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->data.ip, 2);
	KUNIT_EXPECT_EQ(test, lost(rig, 0, PERF_LOST_MALFORMED), 2);
}

static void malformed_records_are_counted_and_passed(struct kunit *test)
{
	struct rig *rig = new_rig(test, 4, 0);

	add_event(test, rig, 0, 0, 0);
	add_adaptive(rig, 0x20, 0, BIT(0), 1);
	put(rig, 0x00, 0);
	add_adaptive(rig, 0x20, 0, BIT(0), 2);
	put(rig, 0x00, 0xfff8ULL << 48);
	add_adaptive(rig, 0x20, PEBS_DATACFG_XMMS, BIT(0), 3);
	add_adaptive(rig, 0x20, 0, BIT(5), 4);
	add_adaptive(rig, 0x20, 0, BIT(0), 5);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->data.ip, 5);
	KUNIT_EXPECT_EQ(test, lost(rig, 0, PERF_LOST_MALFORMED), 4);
}

/* Have a counter that starts at @start follow the records; it makes none unless it exists. */
static struct perf_event *join_group(struct kunit *test, struct rig *rig, int idx, s64 start)
{
	struct perf_event *event = rig->events[idx] ?: bare_event(test, 0);

	event->hw.idx = idx;
	local64_set(&event->hw.prev_count, start);
	local64_set(&event->hw.period_left, -start);
	rig->events[idx] = event;
	pebs_snapshot_add(&rig->drain.snapshot, event);
	return event;
}

/* General counters 0 and 1 and fixed counter 2, of which the first and the last are a group */
#define SNAPSHOT_CFG	0x0004000300000010

static struct rig *new_group(struct kunit *test, int flags)
{
	struct rig *rig = new_rig(test, 6, SNAPSHOT_CFG);

	add_event(test, rig, 0, PERF_SAMPLE_READ, 0)->hw.flags = flags;
	join_group(test, rig, 0, -100);
	join_group(test, rig, FIXED2, -5000);
	return rig;
}

static void add_snapshot(struct kunit *test, struct rig *rig, u64 status, s64 first, s64 fixed)
{
	add_adaptive(rig, 0x48, lower_32_bits(SNAPSHOT_CFG), status, USER_IP);
	put(rig, 0x20, 0x4ULL << 32 | 0x3);
	put(rig, 0x30, raw(test, first));
	put(rig, 0x38, 0xbad);
	put(rig, 0x40, raw(test, fixed));
}

static void each_sample_of_a_batch_has_the_counts_of_its_record(struct kunit *test)
{
	static const struct { u64 count, member; bool read; } want[] = {
		{ 101, 1000, true }, { 0, 1000, false }, { 302, 4500, true }, { 505, 5007, true },
	};
	struct rig *rig = new_group(test, PERF_X86_EVENT_AUTO_RELOAD);

	/* The second record is that of an event outside the group. */
	add_event(test, rig, 1, 0, 0);
	add_snapshot(test, rig, BIT(0), 1, -4000);
	add_snapshot(test, rig, BIT(1), -150, -3000);
	add_snapshot(test, rig, BIT(0), 1, -500);
	add_snapshot(test, rig, BIT(0), 3, 7);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, ARRAY_SIZE(want));
	for (int i = 0; i < ARRAY_SIZE(want); i++) {
		struct seen *seen = &rig->seen[i];

		KUNIT_EXPECT_EQ(test, seen->count, want[i].count);
		KUNIT_EXPECT_EQ(test, seen->member_count, want[i].member);
		KUNIT_EXPECT_EQ(test, !!(seen->data.sample_flags & PERF_SAMPLE_READ), want[i].read);
	}
	KUNIT_EXPECT_EQ(test, rig->drain.slots[0].counted, 3);
	KUNIT_EXPECT_EQ(test, local64_read(&rig->events[0]->hw.prev_count), -200);
	/* The member has overflowed, which its own interrupt must still find. */
	KUNIT_EXPECT_EQ(test, local64_read(&rig->events[FIXED2]->hw.period_left), -7);
}

static void a_snapshot_leaves_a_counter_without_reload_at_zero(struct kunit *test)
{
	struct rig *rig = new_group(test, 0);

	add_snapshot(test, rig, BIT(0), 1, -4000);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->count, 101);
	KUNIT_EXPECT_EQ(test, local64_read(&rig->events[0]->hw.prev_count), 0);
	KUNIT_EXPECT_EQ(test, local64_read(&rig->events[0]->hw.period_left), -1);
}

static void a_snapshot_does_not_undo_a_late_nmi(struct kunit *test)
{
	struct rig *rig = new_group(test, PERF_X86_EVENT_AUTO_RELOAD);
	struct perf_event *member = rig->events[FIXED2];

	add_snapshot(test, rig, BIT(0), 1, -4000);
	add_snapshot(test, rig, BIT(0), 1, -10);
	/* What serving the member's overflow, 4 events ago, leaves behind */
	local64_set(&member->count, 5004);
	local64_set(&member->hw.prev_count, -4996);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 2);
	KUNIT_EXPECT_EQ(test, rig->seen[1].count, 302);
	KUNIT_EXPECT_EQ(test, local64_read(&member->count), 5004);
	KUNIT_EXPECT_EQ(test, local64_read(&member->hw.prev_count), -4996);
}

static void a_snapshot_that_overruns_its_record_is_malformed(struct kunit *test)
{
	struct rig *rig = new_group(test, PERF_X86_EVENT_AUTO_RELOAD);

	add_snapshot(test, rig, BIT(0), 1, -4000);
	put(rig, 0x20, 0x4ULL << 32 | 0xff);
	add_snapshot(test, rig, BIT(0), 1, -3000);
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 1);
	KUNIT_EXPECT_EQ(test, rig->seen->member_count, 2000);
	KUNIT_EXPECT_EQ(test, lost(rig, 0, PERF_LOST_MALFORMED), 1);
	/* Its reload is left for the count after the drain. */
	KUNIT_EXPECT_EQ(test, rig->drain.slots[0].records - rig->drain.slots[0].counted, 1);
}

static void topdown_values_follow_the_counters(struct kunit *test)
{
	struct rig *rig = new_rig(test, 6, 0x0008000100000031);

	add_event(test, rig, 0, PERF_SAMPLE_READ, 0)->hw.flags = PERF_X86_EVENT_AUTO_RELOAD;
	join_group(test, rig, 0, -100);
	join_group(test, rig, SLOTS, 0);
	for (int i = 1; i <= 2; i++) {
		add_adaptive(rig, 0x70, 0x31, BIT(0), USER_IP);
		put(rig, 0x40, 0x8ULL << 32 | 0x1);
		put(rig, 0x48, 0x3);
		put(rig, 0x50, raw(test, 1));
		put(rig, 0x58, 0xbad);
		put(rig, 0x60, 1000 * i);
		put(rig, 0x68, 0x40302010 + i);
	}
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, 2);
	KUNIT_EXPECT_EQ(test, rig->seen[0].slots, 1000);
	KUNIT_EXPECT_EQ(test, rig->seen[1].slots, 2000);
	KUNIT_EXPECT_EQ(test, rig->topdown[1], 0x40302012);
	KUNIT_EXPECT_EQ(test, local64_read(&rig->events[SLOTS]->count), 0);
}

/* Panther Cove's sources are wider than the older ones, and some name a region of memory. */
static void data_sources_come_from_the_cpus_own_table(struct kunit *test)
{
	static const u64 sources[] = { 0x001, 0x109, 0x109, 0x10a, 0x001 };
	struct rig *rig = new_rig(test, 6, PEBS_DATACFG_MEMINFO);
	struct perf_event *event = add_event(test, rig, 0, PERF_SAMPLE_DATA_SRC, PEBS_WANT_MEM);

	borrow_pmu(test);
	x86_pmu.pebs_latency_data = pnc_latency_data;
	event->hw.flags = PERF_X86_EVENT_PEBS_LAT_HYBRID;
	for (int i = 0; i < ARRAY_SIZE(sources); i++) {
		add_adaptive(rig, 0x40, PEBS_DATACFG_MEMINFO, BIT(0), USER_IP);
		put(rig, 0x28, sources[i]);
	}
	drain(rig);

	KUNIT_ASSERT_EQ(test, rig->nr_seen, ARRAY_SIZE(sources));
	for (int i = 0; i < ARRAY_SIZE(sources); i++)
		KUNIT_EXPECT_EQ(test, rig->seen[i].data.data_src.val,
				pnc_latency_data(event, sources[i]));
	KUNIT_EXPECT_NE(test, (int)rig->seen[2].data.data_src.mem_region,
			(int)rig->seen[3].data.data_src.mem_region);
}

static struct kunit_case pebs_cases[] = {
	KUNIT_CASE(record_sizes_are_intels),
	KUNIT_CASE(fixed_record_gives_registers_and_memory),
	KUNIT_CASE(format_6_gives_every_group),
	KUNIT_CASE(format_4_without_baseline_has_only_an_ip),
	KUNIT_CASE(tsx_abort_gives_cycles_and_code),
	KUNIT_CASE(branches_come_from_the_record),
	KUNIT_CASE(applicable_counters_each_get_a_sample_in_order),
	KUNIT_CASE(snapshot_is_delivered_only_to_a_sole_owner),
	KUNIT_CASE(empty_snapshot_goes_to_the_only_counter),
	KUNIT_CASE(a_collision_counts_only_for_its_maker),
	KUNIT_CASE(format_0_has_no_status),
	KUNIT_CASE(fragments_make_one_record),
	KUNIT_CASE(broken_fragments_are_counted),
	KUNIT_CASE(malformed_records_are_counted_and_passed),
	KUNIT_CASE(each_sample_of_a_batch_has_the_counts_of_its_record),
	KUNIT_CASE(a_snapshot_leaves_a_counter_without_reload_at_zero),
	KUNIT_CASE(a_snapshot_does_not_undo_a_late_nmi),
	KUNIT_CASE(a_snapshot_that_overruns_its_record_is_malformed),
	KUNIT_CASE(topdown_values_follow_the_counters),
	KUNIT_CASE(data_sources_come_from_the_cpus_own_table),
	{}
};

static struct kunit_suite pebs_suite = {
	.name		= "intel_pebs",
	.test_cases	= pebs_cases,
};

kunit_test_suite(pebs_suite);
