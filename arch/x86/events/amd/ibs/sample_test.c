// SPDX-License-Identifier: GPL-2.0
/*
 * IBS on registers that are made up here, for what the model of the PMU does not
 * do. Bits are given by number, as AMD's manuals have them.
 */
#include <kunit/static_stub.h>
#include <kunit/test.h>
#include <kunit/test-bug.h>

#include "../../../../../kernel/events/capture/internal.h"
#include "../../perf_event.h"
#include "ibs.h"

#define USER_IP		0x401000
#define PERIOD		0x1000

#define OP_VALID	BIT_ULL(18)
#define FETCH_VALID	BIT_ULL(49)
#define LOAD		BIT_ULL(0)
#define STORE		BIT_ULL(1)
#define MISS		BIT_ULL(7)
#define HAS_ADDRESS	BIT_ULL(17)
/* In the fetch engine's control register, and in the op engine's third data register */
#define CYCLES(n)	((u64)(n) << 32)

struct rig {
	struct perf_event	event;
	struct pmu		pmu;
	struct amd_ibs_stop	stop;
	u64			data3, address;
	u64			seen, seen_raw;
	u64			ctl;
	int			samples, periods, stops;
};

static u64 read_msr(u32 msr)
{
	struct rig *rig = kunit_get_current_test()->priv;

	if (msr == MSR_AMD64_IBSOPRIP || msr == MSR_AMD64_IBSFETCHLINAD)
		return USER_IP;
	if (msr == MSR_AMD64_IBSDCLINAD)
		return rig->address;
	return msr == MSR_AMD64_IBSOPDATA3 ? rig->data3 : 0;
}

static bool end_period(struct perf_event *event, u64 *config)
{
	container_of(event, struct rig, event)->periods++;
	return true;
}

static void handler(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct rig *rig = container_of(event, struct rig, event);

	rig->samples += data->ip == USER_IP;
	rig->seen = data->sample_flags & PERF_SAMPLE_ADDR ? data->addr : 0;
	/* The capabilities come first, and the address is the sixth register. */
	if (data->sample_flags & PERF_SAMPLE_RAW && event->hw.config_base == MSR_AMD64_IBSOPCTL)
		memcpy(&rig->seen_raw, data->raw->frag.data + sizeof(u32) + 5 * sizeof(u64),
		       sizeof(u64));
}

/* An NMI that finds a Zen 6 engine disabled, or being stopped */
static void late_nmi(struct rig *rig)
{
	amd_ibs_stop_hand_over(&rig->stop, rig->ctl);
	rig->ctl &= ~OP_VALID;
}

static void finish_stop(struct rig *rig, u64 ctl)
{
	guard(irqsave)();
	amd_ibs_stop_end(&rig->stop, &rig->event, &ctl, OP_VALID);
}

static void stop(struct perf_event *event, int flags)
{
	struct rig *rig = container_of(event, struct rig, event);

	rig->stops++;
	amd_ibs_stop_begin(&rig->stop);
	finish_stop(rig, rig->ctl);
}

static void free_event(void *event)
{
	perf_capture_detach(event);
}

static void ignore_work(struct irq_work *work)
{
}

/* Its event is for user mode only. */
static struct rig *new_rig(struct kunit *test, unsigned int flags, u64 type, u16 least_latency)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct perf_event *event;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	event = &rig->event;
	event->attr.sample_type = type | PERF_SAMPLE_IP;
	event->attr.sample_period = PERIOD;
	event->attr.exclude_kernel = 1;
	event->hw.config_base = flags & IBS_IS_OP ? MSR_AMD64_IBSOPCTL : MSR_AMD64_IBSFETCHCTL;
	event->group_leader = event;
	event->overflow_handler = handler;
	event->pmu = &rig->pmu;
	event->pending_disable_irq = IRQ_WORK_INIT_HARD(ignore_work);
	rig->pmu.stop = stop;
	KUNIT_ASSERT_EQ(test, amd_ibs_event_init(event, flags, least_latency), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_event, event), 0);

	test->priv = rig;
	kunit_activate_static_stub(test, amd_ibs_read_msr, read_msr);
	kunit_activate_static_stub(test, perf_ibs_end_period, end_period);
	return rig;
}

static u64 lost(struct rig *rig, enum perf_lost_reason reason)
{
	return local64_read(&rig->event.precise->accounts.own.lost[reason]);
}

static void expect_fate(struct kunit *test, struct rig *rig, u64 ctl, bool delivered)
{
	u64 filtered = lost(rig, PERF_LOST_FILTERED);

	rig->samples = 0;
	scoped_guard(irqsave)
		amd_ibs_sample(&rig->event, ctl, PERIOD, NULL);

	KUNIT_EXPECT_EQ_MSG(test, rig->samples, delivered, "%#llx, %#llx", ctl, rig->data3);
	KUNIT_EXPECT_EQ(test, lost(rig, PERF_LOST_FILTERED), filtered + !delivered);
}

static void load_filter_goes_by_the_cycle_and_counts_its_drops(struct kunit *test)
{
	/* The first has no other reason to read the register with the latency. */
	static const u64 types[] = { 0, PERF_SAMPLE_RAW, PERF_SAMPLE_WEIGHT };
	static const struct { u64 data3; bool delivered; } cases[] = {
		{ LOAD | MISS | CYCLES(200), true },
		{ LOAD | MISS | CYCLES(199), false },
		{ LOAD | CYCLES(900), false },
		{ STORE | MISS | CYCLES(900), false },
		{ 0, false },
	};

	for (int type = 0; type < ARRAY_SIZE(types); type++) {
		struct rig *rig = new_rig(test, IBS_IS_OP, types[type], 200);

		for (int i = 0; i < ARRAY_SIZE(cases); i++) {
			rig->data3 = cases[i].data3;
			expect_fate(test, rig, OP_VALID, cases[i].delivered);
		}
	}
	expect_fate(test, new_rig(test, IBS_IS_OP, 0, 0), OP_VALID, true);
}

static void fetch_filter_goes_by_the_cycle_and_counts_its_drops(struct kunit *test)
{
	struct rig *rig = new_rig(test, 0, 0, 300);

	expect_fate(test, rig, FETCH_VALID | CYCLES(300), true);
	expect_fate(test, rig, FETCH_VALID | CYCLES(299), false);
	expect_fate(test, new_rig(test, 0, 0, 0), FETCH_VALID, true);
}

/* A user's instruction can read the kernel's memory, as when it loads a descriptor. */
static void a_kernel_address_is_withheld_and_its_sample_kept(struct kunit *test)
{
	struct rig *rig = new_rig(test, IBS_IS_OP, PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW, 0);

	rig->data3 = LOAD | HAS_ADDRESS;
	for (int in_kernel = 0; in_kernel < 2; in_kernel++) {
		rig->address = in_kernel ? (unsigned long)rig : PAGE_SIZE;
		expect_fate(test, rig, OP_VALID, true);
		KUNIT_EXPECT_EQ(test, rig->seen, in_kernel ? 0 : PAGE_SIZE);
		KUNIT_EXPECT_EQ(test, rig->seen_raw, rig->seen);
	}
}

static void zen6_stop_takes_the_sample_once_wherever_the_nmi_lands(struct kunit *test)
{
	for (char window = 'B'; window <= 'D'; window++) {
		struct rig *rig = new_rig(test, IBS_IS_OP, 0, 0);
		u64 ctl;

		rig->ctl = OP_VALID;
		amd_ibs_stop_begin(&rig->stop);
		if (window == 'B')
			late_nmi(rig);
		ctl = rig->ctl;
		if (window == 'C')
			late_nmi(rig);
		finish_stop(rig, ctl);
		if (window == 'D')
			late_nmi(rig);

		/* It is started, and stopped again before it has another sample. */
		rig->event.hw.state = 0;
		stop(&rig->event, 0);

		KUNIT_EXPECT_EQ_MSG(test, rig->samples, 1, "window %c", window);
		KUNIT_EXPECT_EQ_MSG(test, rig->periods, 1, "window %c", window);
	}
}

static void stop_at_the_limit_repeats_no_sample(struct kunit *test)
{
	for (int in_handler = 0; in_handler < 2; in_handler++) {
		struct rig *rig = new_rig(test, IBS_IS_OP, 0, 0);

		rig->ctl = OP_VALID;
		atomic_set(&rig->event.event_limit, 1);
		scoped_guard(irqsave) {
			if (in_handler)
				amd_ibs_interrupt(&rig->stop, &rig->event, rig->ctl, PERIOD, NULL);
			else
				stop(&rig->event, 0);
		}
		irq_work_sync(&rig->event.pending_disable_irq);

		KUNIT_EXPECT_EQ(test, rig->stops, 2 - in_handler);
		KUNIT_EXPECT_EQ(test, rig->samples, 1);
		KUNIT_EXPECT_EQ(test, rig->periods, !in_handler);
		KUNIT_EXPECT_EQ(test, lost(rig, PERF_LOST_LIMIT), 0);
	}
}

static void a_throttled_groups_stop_repeats_no_sample(struct kunit *test)
{
	struct rig *rig = new_rig(test, IBS_IS_OP, 0, 0);
	struct pt_regs regs = { .ip = USER_IP, .cs = __USER_CS };
	const struct amd_ibs_nmi nmi = { .regs = &regs };

	/* The core has marked the leader, and the NMI lands before it has stopped this event. */
	rig->event.hw.interrupts = U64_MAX;
	rig->ctl = OP_VALID;
	scoped_guard(irqsave)
		KUNIT_EXPECT_TRUE(test, amd_ibs_interrupt(&rig->stop, &rig->event, rig->ctl, PERIOD,
							  &nmi));
	stop(&rig->event, 0);

	KUNIT_EXPECT_EQ(test, rig->samples, 1);
}

static struct kunit_case ibs_cases[] = {
	KUNIT_CASE(load_filter_goes_by_the_cycle_and_counts_its_drops),
	KUNIT_CASE(fetch_filter_goes_by_the_cycle_and_counts_its_drops),
	KUNIT_CASE(a_kernel_address_is_withheld_and_its_sample_kept),
	KUNIT_CASE(zen6_stop_takes_the_sample_once_wherever_the_nmi_lands),
	KUNIT_CASE(stop_at_the_limit_repeats_no_sample),
	KUNIT_CASE(a_throttled_groups_stop_repeats_no_sample),
	{}
};

static struct kunit_suite ibs_suite = {
	.name		= "amd_ibs",
	.test_cases	= ibs_cases,
};

kunit_test_suite(ibs_suite);
