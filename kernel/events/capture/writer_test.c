// SPDX-License-Identifier: GPL-2.0
/*
 * The staged writer against the one-by-one path: both get the same random
 * captures, and must leave the same bytes in the rings and the same ledgers.
 */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "internal.h"
#include "../internal.h"

#define ROUNDS		300
#define MAX_EVENTS	4
#define RINGS		2
#define DRAINS		6
#define MAX_STAGE	32
#define SEED		0x70656273

enum writer { STAGED, ONE_BY_ONE, WRITERS };

struct round {
	struct rnd_state	rnd;
	int			nr_events;
	struct perf_event	*events[MAX_EVENTS];
	struct perf_buffer	*rings[WRITERS][RINGS];
	struct perf_ledger	ledgers[WRITERS][MAX_EVENTS];
	u64			ring_losses[WRITERS];
	struct perf_record_map	map;
	u64			records[MAX_STAGE * 2][64];
	struct perf_capture	stage[MAX_STAGE];
};

/* Over all rounds, so that the test can tell that it reached what it is for */
struct coverage {
	u64	staged, ring_full, filtered;
};

static u32 below(struct round *round, u32 limit)
{
	return prandom_u32_state(&round->rnd) % limit;
}

static u64 any(struct round *round)
{
	u64 value;

	prandom_bytes_state(&round->rnd, &value, sizeof(value));
	return value;
}

static u64 stopped_clock(void)
{
	return 123456789;
}

static struct perf_event *random_event(struct kunit *test, struct round *round)
{
	const u64 ids = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	const u64 sets = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR;
	const u64 types = ids | sets | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD |
			  PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION;
	const u64 gprs = GENMASK_ULL(PERF_REG_X86_SS, PERF_REG_X86_AX) |
			 GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R8);
	const struct perf_capture_source source = {
		.name = "test", .regs = ~0ULL, .batches = true, .exact = true,
	};
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.size		= sizeof(attr),
		.sample_period	= 1,
		.disabled	= 1,
	};
	struct perf_event *event;

	attr.sample_type = any(round) & types;
	if (below(round, 2))
		attr.sample_type |= below(round, 2) ? PERF_SAMPLE_WEIGHT :
						      PERF_SAMPLE_WEIGHT_STRUCT;
	attr.sample_regs_user = (any(round) & gprs) ?: gprs;
	attr.sample_regs_intr = (any(round) & gprs) ?: gprs;
	attr.sample_id_all = below(round, 2);
	attr.exclude_kernel = below(round, 2);
	attr.wakeup_events = below(round, 4) ? 0 : 1 + below(round, 9);

	event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, event);

	/* Only the system call works these out. */
	event->header_size = hweight64(attr.sample_type & ~(ids | sets)) * sizeof(u64);
	event->id_header_size = hweight64(attr.sample_type & ids) * sizeof(u64);

	/* A software PMU would have refused these. */
	event->attr.exact_only = !below(round, 4);
	if (below(round, 2))
		event->attr.sample_regs_intr |= any(round) & PERF_REG_EXTENDED_MASK;
	/* An unbroken run of them gives the template a tail. */
	if (!below(round, 3))
		event->attr.sample_regs_intr |= PERF_REG_EXTENDED_MASK << below(round, 32);
	kfree(event->regs_plans);
	event->regs_plans = NULL;
	event->clock = stopped_clock;

	KUNIT_ASSERT_EQ(test, perf_regs_init(event), 0);
	KUNIT_ASSERT_EQ(test, perf_capture_attach(event, &source), 0);
	KUNIT_ASSERT_EQ(test, perf_capture_init(event), 0);
	return event;
}

static void random_rings(struct kunit *test, struct round *round, int ring)
{
	int pages = 1 << below(round, 4);
	int flags = below(round, 5) ? RING_BUFFER_WRITABLE : 0;
	long watermark = below(round, 3) ? 0 : 1 + below(round, pages * PAGE_SIZE);
	unsigned long head = (unsigned long)any(round) & -8;
	unsigned long unread = below(round, pages * PAGE_SIZE) & -8;
	bool paused = !below(round, 30);

	for (int writer = 0; writer < WRITERS; writer++) {
		struct perf_buffer *rb = rb_alloc(pages, watermark, -1, flags);

		KUNIT_ASSERT_NOT_NULL(test, rb);
		local_set(&rb->head, head);
		local_set(&rb->wakeup, head);
		rb->user_page->data_tail = head - unread;
		rb->paused = paused;
		round->rings[writer][ring] = rb;
	}
}

/* The captures here are whole from the start. */
static unsigned int complete_nothing(struct perf_batch *batch, const struct perf_lane *lane,
				     const void *record)
{
	return 0;
}

/* Returns whether it was staged. */
static bool add_random_capture(struct round *round, enum writer writer, struct perf_batch *batch,
			       const struct perf_lane *lane, u64 *record)
{
	struct perf_capture *capture = perf_batch_next(batch);
	struct perf_sample_data *data = &capture->data;
	bool user = below(round, 4);
	unsigned int flags = user ? PERF_CAPTURE_USER : PERF_CAPTURE_KERNEL;

	if (!below(round, 8))
		flags |= PERF_CAPTURE_INEXACT;
	if (!below(round, 16))
		flags |= PERF_CAPTURE_KERNEL_REGS;
	if (!below(round, 16))
		flags |= PERF_CAPTURE_KERNEL_ADDR;

	perf_sample_data_init(data, 0, any(round));
	data->ip = any(round);
	data->time = any(round);
	data->addr = any(round);
	data->weight.full = any(round);
	data->data_src.val = any(round);
	data->txn = any(round);

	prandom_bytes_state(&round->rnd, &capture->hw.regs, sizeof(capture->hw.regs));
	capture->hw.regs.csx = user ? __USER_CS : __KERNEL_CS;
	prandom_bytes_state(&round->rnd, record, sizeof(round->records[0]));
	capture->hw.xmm_regs = record + PERF_REG_X86_XMM0;
	for (u64 ids = round->map.known & ~PERF_REG_EXTENDED_MASK; ids; ids &= ids - 1)
		record[round->map.word[__ffs64(ids)]] = perf_reg_value(&capture->hw.regs,
								       __ffs64(ids));

	if (writer == ONE_BY_ONE) {
		__perf_batch_deliver(batch, lane, flags, record);
		return false;
	}

	perf_batch_add(batch, lane, flags, record);
	return !(flags & lane->one_by_one);
}

/* Records hold XMM, and the general registers up to some id, in reverse. */
static void random_map(struct round *round)
{
	struct perf_record_map *map = &round->map;
	u64 selectors = GENMASK_ULL(PERF_REG_X86_GS, PERF_REG_X86_CS);

	map->known = (BIT_ULL(below(round, PERF_REG_X86_64_MAX + 1)) - 1) & ~selectors;
	map->known |= PERF_REG_EXTENDED_MASK;
	map->key = map->known;
	for (int id = 0; id < ARRAY_SIZE(map->word); id++)
		map->word[id] = id < PERF_REG_X86_XMM0 ? PERF_REG_X86_XMM0 - 1 - id : id;
}

static void random_drain(struct round *round, enum writer writer, struct coverage *coverage)
{
	int captures = below(round, ARRAY_SIZE(round->records));
	bool has_time = below(round, 4);
	const struct perf_lane *lanes[MAX_EVENTS] = {};
	struct perf_batch batch;

	guard(irqsave)();

	random_map(round);
	perf_batch_begin(&batch, round->stage, 1 + below(round, MAX_STAGE), NULL, complete_nothing);
	for (int i = 0; i < captures; i++) {
		int which = below(round, round->nr_events);
		struct perf_event *event = round->events[which];

		if (!lanes[which])
			lanes[which] = perf_batch_open(&batch, event, has_time, &round->map);
		coverage->staged += add_random_capture(round, writer, &batch, lanes[which],
						       round->records[i]);
	}
	perf_batch_end(&batch);
}

/* A reader takes some of what is in a ring, so that losses come and go. */
static void random_read(struct round *round, struct perf_buffer *rb)
{
	unsigned long unread = local_read(&rb->head) - rb->user_page->data_tail;

	rb->user_page->data_tail += below(round, unread + 1) & -8;
}

static void run_writer(struct round *round, enum writer writer, struct coverage *coverage)
{
	struct perf_buffer **rings = round->rings[writer];

	for (int i = 0; i < round->nr_events; i++)
		round->events[i]->rb = rings[below(round, 4) ? 0 : 1];

	for (int drain = 0; drain < DRAINS; drain++) {
		random_drain(round, writer, coverage);
		random_read(round, rings[below(round, RINGS)]);
	}

	round->ring_losses[writer] = 0;
	for (int i = 0; i < round->nr_events; i++) {
		struct perf_event *event = round->events[i];

		irq_work_sync(&event->pending_irq);
		event->rb = NULL;
		round->ring_losses[writer] += atomic64_xchg(&event->lost_samples, 0);
		round->ledgers[writer][i] = event->precise->accounts.own;
		event->precise->accounts.own = (struct perf_ledger){};
	}
}

static void compare_rings(struct kunit *test, struct perf_buffer *a, struct perf_buffer *b, int n)
{
	KUNIT_EXPECT_EQ_MSG(test, local_read(&a->head), local_read(&b->head), "round %d", n);
	KUNIT_EXPECT_EQ_MSG(test, local_read(&a->lost), local_read(&b->lost), "round %d", n);
	KUNIT_EXPECT_EQ_MSG(test, local_read(&a->events), local_read(&b->events), "round %d", n);

	for (int page = 0; page < a->nr_pages; page++)
		KUNIT_EXPECT_FALSE_MSG(test, memcmp(a->data_pages[page], b->data_pages[page],
						    PAGE_SIZE << page_order(a)),
				       "round %d, page %d", n, page);
}

static void compare_ledgers(struct kunit *test, struct round *round, struct coverage *coverage)
{
	u64 ring_full = 0;

	for (int i = 0; i < round->nr_events; i++) {
		struct perf_ledger *ledger = &round->ledgers[STAGED][i];

		KUNIT_EXPECT_MEMEQ(test, ledger, &round->ledgers[ONE_BY_ONE][i], sizeof(*ledger));
		ring_full += local64_read(&ledger->lost[PERF_LOST_RING_FULL]);
		coverage->filtered += local64_read(&ledger->lost[PERF_LOST_PRIVILEGE]);
	}

	KUNIT_EXPECT_EQ(test, round->ring_losses[STAGED], ring_full);
	KUNIT_EXPECT_EQ(test, round->ring_losses[ONE_BY_ONE], ring_full);
	coverage->ring_full += ring_full;
}

static void both_writers_fill_the_rings_alike(struct kunit *test)
{
	struct round *round = kunit_kzalloc(test, sizeof(*round), GFP_KERNEL);
	struct coverage coverage[WRITERS] = {};

	KUNIT_ASSERT_NOT_NULL(test, round);

	for (int n = 0; n < ROUNDS; n++) {
		struct rnd_state start;

		prandom_seed_state(&round->rnd, SEED + n);
		round->nr_events = 1 + below(round, MAX_EVENTS);
		for (int i = 0; i < round->nr_events; i++)
			round->events[i] = random_event(test, round);
		for (int ring = 0; ring < RINGS; ring++)
			random_rings(test, round, ring);

		/* Samples name their CPU. */
		migrate_disable();
		start = round->rnd;
		run_writer(round, STAGED, &coverage[STAGED]);
		round->rnd = start;
		run_writer(round, ONE_BY_ONE, &coverage[ONE_BY_ONE]);
		migrate_enable();

		compare_ledgers(test, round, &coverage[STAGED]);
		for (int ring = 0; ring < RINGS; ring++) {
			compare_rings(test, round->rings[STAGED][ring],
				      round->rings[ONE_BY_ONE][ring], n);
			rb_free(round->rings[STAGED][ring]);
			rb_free(round->rings[ONE_BY_ONE][ring]);
		}
		for (int i = 0; i < round->nr_events; i++)
			perf_event_release_kernel(round->events[i]);
	}

	KUNIT_EXPECT_GT(test, coverage[STAGED].staged, ROUNDS * DRAINS * MAX_STAGE / 2);
	KUNIT_EXPECT_GT(test, coverage[STAGED].ring_full, ROUNDS);
	KUNIT_EXPECT_GT(test, coverage[STAGED].filtered, ROUNDS);
}

/* What PERF_EVENT_IOC_SET_OUTPUT on another CPU does, while this one is in a drain */
static void a_redirection_takes_no_staged_sample_along(struct kunit *test)
{
	struct round *round = kunit_kzalloc(test, sizeof(*round), GFP_KERNEL);
	struct perf_buffer *shared = rb_alloc(4, 0, -1, 0), *other = rb_alloc(4, 0, -1, 0);
	const struct perf_lane *lanes[2];
	struct perf_batch batch;
	long size = 0, staged = 0;

	KUNIT_ASSERT_TRUE(test, round && shared && other);
	prandom_seed_state(&round->rnd, SEED);
	for (int i = 0; i < 2; i++) {
		round->events[i] = random_event(test, round);
		round->events[i]->rb = shared;
	}

	/* An event with XMM registers has a template only if they are in the record. */
	round->map.known = PERF_REG_EXTENDED_MASK;
	round->map.key = round->map.known;

	scoped_guard(irqsave) {
		perf_batch_begin(&batch, round->stage, MAX_STAGE, NULL, complete_nothing);
		for (int i = 0; i < 2; i++)
			lanes[i] = perf_batch_open(&batch, round->events[i], true, &round->map);
		for (int i = 0; i < 2; i++) {
			perf_batch_add(&batch, lanes[i], PERF_CAPTURE_USER, round->records[i]);
			size += lanes[i]->size;
		}
		staged = batch.next - batch.first;
		round->events[0]->rb = other;
		perf_batch_end(&batch);
	}

	KUNIT_EXPECT_EQ(test, staged, 2);
	KUNIT_EXPECT_EQ(test, local_read(&shared->head), size);
	KUNIT_EXPECT_EQ(test, local_read(&other->head), 0);

	for (int i = 0; i < 2; i++) {
		irq_work_sync(&round->events[i]->pending_irq);
		round->events[i]->rb = NULL;
		perf_event_release_kernel(round->events[i]);
	}
	rb_free(shared);
	rb_free(other);
}

/* No PMU takes these attributes yet, so they are set behind its back; the values are 0. */
static void simd_blocks_follow_the_sets_that_have_them(struct kunit *test)
{
	const u64 abi = perf_reg_abi(current), simd = abi | PERF_SAMPLE_REGS_ABI_SIMD;
	const u64 want[] = {
		simd, 77, 1, 2, 0, 1, 0, 0,			/* REGS_USER: one vector */
		simd, 77, 2, 2, 1, 1, 0, 0, 0, 0, 0,		/* REGS_INTR: two, one predicate */
		abi, 77,					/* REGS_PMI */
	};
	struct round *round = kunit_kzalloc(test, sizeof(*round), GFP_KERNEL);
	struct perf_buffer *rb = rb_alloc(1, 0, -1, 0);
	struct pt_regs regs = { .ax = 77, .csx = __USER_CS };
	struct perf_event_header *header;
	struct perf_event *event;

	KUNIT_ASSERT_TRUE(test, round && rb);
	prandom_seed_state(&round->rnd, SEED);
	event = random_event(test, round);
	event->header_size = 0;
	event->id_header_size = 0;
	event->rb = rb;
	event->attr.sample_regs_user = BIT(PERF_REG_X86_AX);
	event->attr.sample_regs_intr = BIT(PERF_REG_X86_AX);
	event->attr.sample_simd_vec_reg_qwords = 2;
	event->attr.sample_simd_pred_reg_qwords = 1;
	event->attr.sample_simd_vec_reg_user = 0x4;
	event->attr.sample_simd_vec_reg_intr = 0x9;
	event->attr.sample_simd_pred_reg_intr = 0x2;
	event->attr.sample_simd_regs_enabled = 1;

	/* Without the interrupt's set, only the block stands between this event and a template. */
	event->attr.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR;
	KUNIT_EXPECT_EQ(test, perf_capture_init(event), 0);
	KUNIT_EXPECT_EQ(test, event->precise->lane.size, 0);

	event->attr.sample_type |= PERF_SAMPLE_REGS_PMI;
	kfree(event->regs_plans);
	event->regs_plans = NULL;
	KUNIT_ASSERT_EQ(test, perf_regs_init(event), 0);
	KUNIT_EXPECT_EQ(test, perf_regs_max_size(event, U64_MAX), sizeof(want));

	scoped_guard(irqsave) {
		struct perf_capture *capture = round->stage;
		const struct perf_lane *lane;
		struct perf_batch batch;

		perf_batch_begin(&batch, capture, 1, &regs, complete_nothing);
		lane = perf_batch_open(&batch, event, true, NULL);
		perf_sample_data_init(&capture->data, 0, 1);
		capture->hw.regs = regs;
		perf_batch_add(&batch, lane, PERF_CAPTURE_USER | PERF_CAPTURE_RAISED_IRQ, NULL);
		perf_batch_end(&batch);

		/* And as the sample of a PMU that captures nothing */
		perf_sample_data_init(&capture->data, 0, 1);
		perf_event_output(event, &capture->data, &regs);
	}

	KUNIT_EXPECT_EQ(test, local_read(&rb->head), 2 * (sizeof(*header) + sizeof(want)));
	for (int i = 0; i < 2; i++) {
		header = rb->data_pages[0] + i * (sizeof(*header) + sizeof(want));
		KUNIT_EXPECT_EQ(test, header->size, sizeof(*header) + sizeof(want));
		KUNIT_EXPECT_MEMEQ(test, header + 1, want, sizeof(want));
	}

	irq_work_sync(&event->pending_irq);
	event->rb = NULL;
	perf_event_release_kernel(event);
	rb_free(rb);
}

static struct kunit_case batch_cases[] = {
	KUNIT_CASE(simd_blocks_follow_the_sets_that_have_them),
	KUNIT_CASE(a_redirection_takes_no_staged_sample_along),
	KUNIT_CASE_SLOW(both_writers_fill_the_rings_alike),
	{}
};

static struct kunit_suite batch_suite = {
	.name		= "perf_batch",
	.test_cases	= batch_cases,
};

kunit_test_suite(batch_suite);
