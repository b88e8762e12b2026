// SPDX-License-Identifier: GPL-2.0
/*
 * From the MSRs of one IBS sample to a capture.
 *
 * Runs in NMI: no locks, no allocation.
 */
#include <kunit/static_stub.h>
#include <linux/sched/clock.h>

#include <asm/amd/ibs.h>

#include "../../perf_event.h"
#include "../../precise.h"
#include "ibs.h"

/* Places in perf_ibs_data::regs. They are ABI: tools decode PERF_SAMPLE_RAW by position. */
enum {
	IBS_CTL,
	IBS_RIP,

	FETCH_PHYS = IBS_RIP + 1,

	OP_DATA = IBS_RIP + 1,
	OP_DATA2,
	OP_DATA3,
	OP_ADDR,
	OP_PHYS,
	OP_BRANCH_TARGET,
	OP_MAX = OP_BRANCH_TARGET + 2,
};

#define OP_MEM_TYPE	(PERF_CAPTURE_ADDR_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE)

/* struct perf_ibs_data is one register short if both optional op registers exist. */
union ibs_msrs {
	struct perf_ibs_data	data;
	struct {
		u32		size;
		u32		caps;
		u64		regs[OP_MAX];
	};
};

/**
 * struct ibs_sample - a sample on its way to the core
 * @batch: a drain of one
 * @engine: perf_capture_source::driver
 * @flags: PERF_CAPTURE_*, once the ip and the address are decoded
 * @msrs: as far as they have been read
 * @raw: PERF_SAMPLE_RAW, which points into @msrs
 */
struct ibs_sample {
	struct perf_batch	batch;
	unsigned int		engine;
	unsigned int		flags;
	union ibs_msrs		msrs;
	struct perf_raw_record	raw;
};

/* The tests put registers of their own here. */
inline u64 amd_ibs_read_msr(u32 msr)
{
	u64 value;

	KUNIT_STATIC_STUB_REDIRECT(amd_ibs_read_msr, msr);
	rdmsrq(msr, value);
	return value;
}

static void read_msr(struct perf_event *event, union ibs_msrs *msrs, int place)
{
	msrs->regs[place] = amd_ibs_read_msr(event->hw.config_base + place);
}

/* Read every register after the RIP, and return how many there are in all. */
static int read_all(struct perf_event *event, union ibs_msrs *msrs, bool op)
{
	int fixed = op ? MSR_AMD64_IBSOP_REG_COUNT : MSR_AMD64_IBSFETCH_REG_COUNT;
	int n;

	for (n = IBS_RIP + 1; n < fixed; n++)
		read_msr(event, msrs, n);

	if (op && msrs->caps & IBS_CAPS_BRNTRGT)
		msrs->regs[n++] = amd_ibs_read_msr(MSR_AMD64_IBSBRTARGET);
	if (op && msrs->caps & IBS_CAPS_OPDATA4)
		msrs->regs[n++] = amd_ibs_read_msr(MSR_AMD64_IBSOPDATA4);
	if (!op && msrs->caps & IBS_CAPS_FETCHCTLEXTD)
		msrs->regs[n++] = amd_ibs_read_msr(MSR_AMD64_ICIBSEXTDCTL);

	return n;
}

/* An MSR takes about a hundred cycles to read, so read only what the sample will hold. */
static void read_needed(struct perf_event *event, union ibs_msrs *msrs)
{
	u64 type = event->attr.sample_type;
	union ibs_op_data3 data3;

	/* The parser is given them all, and must not see what the stack held before. */
	if (type & OP_MEM_TYPE)
		memset(&msrs->regs[OP_DATA], 0, (OP_PHYS - OP_DATA + 1) * sizeof(u64));

	if (msrs->caps & IBS_CAPS_RIPINVALIDCHK || type & PERF_SAMPLE_WEIGHT_STRUCT)
		read_msr(event, msrs, OP_DATA);
	if (!(type & OP_MEM_TYPE))
		return;

	read_msr(event, msrs, OP_DATA3);
	data3.val = msrs->regs[OP_DATA3];
	if (!data3.ld_op && !data3.st_op)
		return;

	if (type & PERF_SAMPLE_DATA_SRC)
		read_msr(event, msrs, OP_DATA2);
	if (type & PERF_CAPTURE_ADDR_TYPE && data3.dc_lin_addr_valid)
		read_msr(event, msrs, OP_ADDR);
	if (type & PERF_SAMPLE_PHYS_ADDR && data3.dc_phy_addr_valid)
		read_msr(event, msrs, OP_PHYS);
}

/*
 * The hardware's latency filters go in steps of 128 cycles, and let through some
 * samples that have no latency at all. This holds them to what the user asked for.
 */
static bool is_too_fast(struct ibs_sample *sample, struct perf_event *event)
{
	unsigned int least = FIELD_GET(IBS_LEAST_LATENCY, sample->engine);
	union ibs_fetch_ctl fetch = { .val = sample->msrs.regs[IBS_CTL] };
	union ibs_op_data3 op;

	if (likely(!least))
		return false;
	if (!(sample->engine & IBS_IS_OP))
		return fetch.fetch_lat < least;

	/* Only a load that missed the first level has been timed. */
	op.val = amd_ibs_read_msr(MSR_AMD64_IBSOPDATA3);
	return (op.ld_op && op.dc_miss ? op.dc_miss_lat : 0) < least;
}

static unsigned int decode_mem(struct perf_event *event, union ibs_msrs *msrs,
			       struct perf_capture *capture, bool op)
{
	struct perf_sample_data *data = &capture->data;
	u64 type = event->attr.sample_type;

	/* The parser sets only what is valid, and never all of the weight. */
	data->addr = 0;
	data->weight.full = 0;
	data->data_src.val = PERF_MEM_NA;
	data->txn = 0;
	if (!op || !(type & OP_MEM_TYPE))
		return 0;

	if (type & PERF_CAPTURE_ADDR_TYPE)
		type |= PERF_SAMPLE_ADDR;
	perf_ibs_parse_ld_st_data(type, &msrs->data, data);

	return x86_capture_addr(capture, data->addr);
}

/*
 * The core cannot read RAW, so exclude_kernel is ours to enforce there. A
 * register that is not valid still holds an earlier sample's value, which may
 * be the kernel's. The bit for a valid physical address stays even if the
 * address goes, since it also tells decoders that the page size is valid.
 */
static void scrub_op(union ibs_msrs *msrs, bool exact, bool hide_phys)
{
	union ibs_op_data data = { .val = msrs->regs[OP_DATA] };
	union ibs_op_data3 data3 = { .val = msrs->regs[OP_DATA3] };

	if (!exact)
		msrs->regs[IBS_RIP] = 0;

	if (!data3.dc_lin_addr_valid || msrs->regs[OP_ADDR] >= TASK_SIZE_MAX) {
		msrs->regs[OP_ADDR] = 0;
		data3.dc_lin_addr_valid = 0;
	}
	if (!data3.dc_phy_addr_valid || !data3.dc_lin_addr_valid || hide_phys)
		msrs->regs[OP_PHYS] = 0;
	msrs->regs[OP_DATA3] = data3.val;

	if (msrs->caps & IBS_CAPS_BRNTRGT &&
	    (!data.op_brn_ret || msrs->regs[OP_BRANCH_TARGET] >= TASK_SIZE_MAX))
		msrs->regs[OP_BRANCH_TARGET] = 0;
}

static void scrub_fetch(union ibs_msrs *msrs, bool hide_phys)
{
	union ibs_fetch_ctl ctl = { .val = msrs->regs[IBS_CTL] };

	if (!ctl.phy_addr_valid || hide_phys)
		msrs->regs[FETCH_PHYS] = 0;
}

static bool rip_is_valid(union ibs_msrs *msrs, bool op)
{
	return !op || !(msrs->caps & IBS_CAPS_RIPINVALIDCHK) ||
	       !(msrs->regs[OP_DATA] & IBS_RIP_INVALID);
}

/* Where the sample's instruction was: its RIP or, failing that, where the interrupt landed. */
static unsigned int decode_ip(struct perf_event *event, union ibs_msrs *msrs,
			      struct perf_capture *capture, bool op, struct pt_regs *irq_regs)
{
	unsigned int guest = perf_guest_state(), flags = guest ? PERF_CAPTURE_GUEST : 0;

	if (rip_is_valid(msrs, op)) {
		capture->data.ip = (unsigned long)msrs->regs[IBS_RIP];
	} else {
		/* Not perf_instruction_pointer(): its 0 for the kernel looks like a user's ip. */
		capture->data.ip = guest ? perf_guest_get_ip() :
					   perf_arch_instruction_pointer(irq_regs);
		flags |= PERF_CAPTURE_INEXACT;
		/*
		 * Only the RIP tells the op's mode: the interrupt of a kernel op can
		 * land in user mode. That does no harm while the sample holds nothing
		 * but what the interrupt saw.
		 */
		if (event->attr.sample_type & (OP_MEM_TYPE | PERF_SAMPLE_RAW))
			flags |= PERF_CAPTURE_MAYBE_KERNEL;
	}

	/* The interrupt may have skidded into the guest, so its word alone makes no user sample. */
	if (guest && !(guest & PERF_GUEST_USER))
		return flags | PERF_CAPTURE_KERNEL;
	return flags | x86_capture_mode(capture->data.ip);
}

/* It is no loss if the event's filters could not have let it through. */
static enum perf_lost_reason loss_without_ip(struct perf_event *event)
{
	if (event->attr.exact_only)
		return PERF_LOST_INEXACT;

	return event->attr.exclude_kernel ? PERF_LOST_PRIVILEGE : PERF_LOST_MALFORMED;
}

static void decode_regs(struct ibs_sample *sample, const struct perf_lane *lane)
{
	struct perf_capture *capture = perf_batch_next(&sample->batch);

	perf_capture_seed_regs(&sample->batch, lane->event, sample->flags & PERF_CAPTURE_USER,
			       &capture->hw.regs);
	capture->hw.xmm_regs = NULL;
	x86_capture_ip_regs(capture, lane);
}

static void save_raw(struct ibs_sample *sample, struct perf_event *event)
{
	/* A child's own flag tells of the task that forked, not of whoever opened the event. */
	bool hide_phys = (event->parent ?: event)->hw.flags & PERF_X86_EVENT_UNPRIVILEGED;
	union ibs_msrs *msrs = &sample->msrs;

	if (event->attr.exclude_kernel && sample->engine & IBS_IS_OP)
		scrub_op(msrs, !(sample->flags & PERF_CAPTURE_INEXACT), hide_phys);
	else if (event->attr.exclude_kernel)
		scrub_fetch(msrs, hide_phys);

	sample->raw.frag = (struct perf_raw_frag){
		.data = &msrs->caps,
		.size = sizeof(msrs->caps) + msrs->size,
	};
	perf_sample_save_raw_data(&perf_batch_next(&sample->batch)->data, event, &sample->raw);
}

/* The batch's perf_complete_fn */
static unsigned int complete_capture(struct perf_batch *batch, const struct perf_lane *lane,
				     const void *record)
{
	struct ibs_sample *sample = container_of(batch, struct ibs_sample, batch);

	/* If the lane wanted them, they are there already. */
	if (!lane->wants_hw)
		decode_regs(sample, lane);
	if (lane->event->attr.sample_type & PERF_SAMPLE_RAW)
		save_raw(sample, lane->event);

	return PERF_CAPTURE_RAISED_IRQ;
}

static void capture_sample(struct ibs_sample *sample, struct perf_event *event, u64 period,
			   const struct amd_ibs_nmi *nmi)
{
	/*
	 * The handler has read the clock to time itself. That was nearer to the sample than
	 * now is, and saves reading the TSC again. Only a stable clock can be worked out from it.
	 */
	bool has_time = nmi && sched_clock_stable();
	struct perf_batch *batch = &sample->batch;
	struct perf_capture *capture = perf_batch_next(batch);
	union ibs_msrs *msrs = &sample->msrs;
	bool op = sample->engine & IBS_IS_OP;
	const struct perf_lane *lane;

	if (event->attr.sample_type & PERF_SAMPLE_RAW)
		msrs->size = read_all(event, msrs, op) * sizeof(u64);
	else if (op)
		read_needed(event, msrs);

	/* A stop has overtaken the interrupt, so there is no ip at all. */
	if (!rip_is_valid(msrs, op) && !batch->irq_regs) {
		perf_capture_lose(event, loss_without_ip(event));
		return;
	}

	lane = perf_batch_open(batch, event, has_time, NULL);
	perf_sample_data_init(&capture->data, 0, period);
	if (has_time)
		capture->data.time = nmi->stamp + __sched_clock_offset;
	sample->flags = decode_ip(event, msrs, capture, op, batch->irq_regs);
	sample->flags |= decode_mem(event, msrs, capture, op);
	if (lane->wants_hw)
		decode_regs(sample, lane);

	perf_batch_add(batch, lane, sample->flags, NULL);
}

/**
 * amd_ibs_sample - deliver or count the sample that an IBS engine holds
 * @event: the engine's event
 * @ctl: its control register, with the valid bit set
 * @period: the period that ended with this sample
 * @nmi: its interrupt, or NULL if the event is being stopped before that came
 *
 * Return: true if the core has stopped the event.
 */
bool amd_ibs_sample(struct perf_event *event, u64 ctl, u64 period, const struct amd_ibs_nmi *nmi)
{
	struct perf_capture capture __uninitialized;
	struct ibs_sample sample __uninitialized;

	sample.engine = perf_capture_source(event)->driver;
	sample.msrs.caps = get_ibs_caps();
	sample.msrs.regs[IBS_CTL] = ctl;
	read_msr(event, &sample.msrs, IBS_RIP);

	if (sample.engine & IBS_ZERO_RIP_IS_BOGUS && !sample.msrs.regs[IBS_RIP]) {
		perf_capture_lose(event, PERF_LOST_MALFORMED);
	} else if (is_too_fast(&sample, event)) {
		perf_capture_lose(event, PERF_LOST_FILTERED);
	} else {
		perf_batch_begin(&sample.batch, &capture, 1, nmi ? nmi->regs : NULL,
				 complete_capture);
		capture_sample(&sample, event, period, nmi);
		perf_batch_end(&sample.batch);
	}

	/* A filtered sample costs an interrupt like any other, so it counts toward the rate. */
	return perf_capture_account(event, !!nmi, nmi) == PERF_CAPTURE_STOPPED;
}
