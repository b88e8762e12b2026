// SPDX-License-Identifier: GPL-2.0
/* What is decided about a PEBS event, for features that no model or machine at hand has. */
#include "test_rig.h"

static struct perf_event *ring_event(struct kunit *test, u64 type)
{
	struct perf_event *event = bare_event(test, type);

	event->overflow_handler = perf_event_output_forward;
	return event;
}

static void read_batches_where_records_hold_the_counts(struct kunit *test)
{
	borrow_pmu(test);

	for (int snapshots = 0; snapshots <= 1; snapshots++) {
		struct perf_event *event = ring_event(test, PERF_SAMPLE_READ);

		x86_pmu.large_pebs_flags = snapshots ? PERF_SAMPLE_READ : 0;
		KUNIT_ASSERT_EQ(test, intel_pebs_event_init(event), 0);
		KUNIT_EXPECT_EQ(test, event->precise->source.batches, snapshots);
	}
}

static void an_aux_action_stops_the_batching(struct kunit *test)
{
	borrow_pmu(test);

	for (int i = 0; i < 4; i++) {
		struct perf_event *event = ring_event(test, PERF_SAMPLE_IP);

		event->attr.aux_pause = i == 1;
		event->attr.aux_resume = i == 2;
		event->attr.aux_sample_size = i == 3 ? PAGE_SIZE : 0;
		KUNIT_ASSERT_EQ(test, intel_pebs_event_init(event), 0);
		KUNIT_EXPECT_EQ(test, event->precise->source.blockers,
				i ? BIT(PERF_BLOCKER_AUX_ACTION) : 0);
		KUNIT_EXPECT_EQ(test, !(event->hw.flags & PERF_X86_EVENT_LARGE_PEBS), !!i);
	}
}

static void a_reload_by_another_counter_is_no_missed_sample(struct kunit *test)
{
	borrow_pmu(test);
	x86_pmu.acr_cause_mask64 = 0x3;
	x86_pmu.pebs_prec_dist = 0;

	for (int acr = 0; acr <= 1; acr++) {
		struct perf_event *event = ring_event(test, PERF_SAMPLE_IP);
		struct perf_ledger *ledger;

		event->attr.config2 = acr ? 0x2 : 0;
		event->attr.wakeup_events = 1;
		KUNIT_ASSERT_EQ(test, intel_pebs_event_init(event), 0);
		KUNIT_EXPECT_EQ(test, !!(event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD), acr);
		ledger = &event->precise->accounts.own;

		/* 700 events of a period of 1000; then it is found only 200 into one. */
		local64_set(&event->hw.prev_count, -1000);
		pebs_counter_advance(event, raw(test, -300), 0, 1000);
		pebs_counter_advance(event, raw(test, -800), 0, 1000);
		KUNIT_EXPECT_EQ(test, local64_read(&event->count), acr ? 900 : 1201);
		KUNIT_EXPECT_EQ(test, local64_read(&ledger->skipped), !acr);
		KUNIT_EXPECT_EQ(test, local64_read(&event->hw.period_left), 800);

		/* A record stands for a whole period either way. */
		local64_set(&event->count, 0);
		pebs_counter_advance(event, raw(test, -800), 1, 1000);
		KUNIT_EXPECT_EQ(test, local64_read(&event->count), 1001);
	}
}

static void architectural_pebs_captures_what_the_cpu_offers(struct kunit *test)
{
	struct perf_event *event = ring_event(test, GP_TYPE | MEM_TYPE);

	borrow_pmu(test);
	x86_pmu.ds_pebs = 0;
	x86_pmu.arch_pebs = 1;

	event->attr.sample_regs_intr = PEBS_GP_REGS;
	x86_pmu.arch_pebs_cap.caps = ARCH_PEBS_AUX;
	KUNIT_EXPECT_EQ(test, intel_pebs_data_cfg(event), PEBS_DATACFG_MEMINFO);

	x86_pmu.arch_pebs_cap.caps = 0;
	KUNIT_EXPECT_EQ(test, intel_pebs_captured_regs(NULL), BIT(PERF_REG_X86_IP));
	x86_pmu.arch_pebs_cap.caps = ARCH_PEBS_GPR;
	KUNIT_EXPECT_EQ(test, intel_pebs_captured_regs(NULL), PEBS_GP_REGS);
	x86_pmu.arch_pebs_cap.caps |= ARCH_PEBS_VECR_XMM;
	KUNIT_EXPECT_EQ(test, intel_pebs_captured_regs(NULL),
			PEBS_GP_REGS | PERF_REG_EXTENDED_MASK);
}

static void kvm_and_pt_events_keep_their_flags(struct kunit *test)
{
	const int batch = PERF_X86_EVENT_AUTO_RELOAD | PERF_X86_EVENT_LARGE_PEBS;
	static const struct { u64 type, regs; bool freq; int flags; } cases[] = {
		{ 0, 0, false, batch },
		{ PERF_SAMPLE_PHYS_ADDR, 0, false, batch },
		{ PERF_SAMPLE_IP, 0, true, 0 },
		{ GP_TYPE, BIT(PERF_REG_X86_CS), false, PERF_X86_EVENT_AUTO_RELOAD },
	};

	if (!x86_pmu.ds_pebs)
		kunit_skip(test, "no PEBS in the debug store");

	for (int i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		struct perf_event *event = bare_event(test, cases[i / 2].type);
		bool via_pt = i % 2;

		event->attr.sample_regs_intr = cases[i / 2].regs;
		event->attr.freq = cases[i / 2].freq;
		event->attr.aux_output = via_pt;
		event->overflow_handler = via_pt ? perf_event_output_forward : NULL;

		KUNIT_ASSERT_EQ(test, intel_pebs_event_init(event), 0);
		KUNIT_EXPECT_EQ_MSG(test, event->hw.flags, cases[i / 2].flags, "case %d", i);
		KUNIT_EXPECT_EQ(test, !event->precise, via_pt);
		/* Starting either kind does this when it has to round a period up. */
		perf_capture_miss(event, 1, 2, false);
	}
}

static struct kunit_case pebs_event_cases[] = {
	KUNIT_CASE(read_batches_where_records_hold_the_counts),
	KUNIT_CASE(an_aux_action_stops_the_batching),
	KUNIT_CASE(a_reload_by_another_counter_is_no_missed_sample),
	KUNIT_CASE(architectural_pebs_captures_what_the_cpu_offers),
	KUNIT_CASE(kvm_and_pt_events_keep_their_flags),
	{}
};

static struct kunit_suite pebs_event_suite = {
	.name		= "intel_pebs_event",
	.test_cases	= pebs_event_cases,
};

kunit_test_suite(pebs_event_suite);
