/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the x86 tests of precise sampling share.
 *
 * Lines like "// pmuvm: --cpu haswell" in a test name the emulated machines
 * that it is meant for, and mean nothing on hardware. On a hybrid CPU, a test
 * takes the kind of core that it is started on.
 */
#ifndef PRECISE_H
#define PRECISE_H

#include <asm/processor-flags.h>
#include <linux/const.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "../../kselftest_harness.h"
#include "lib/machine.h"
#include "lib/recording.h"
#include "lib/system.h"
#include "lib/truth.h"
#include "lib/workloads.h"

#define PERIOD		1009	/* a prime, so samples visit each instruction of a loop */
#define OTHER_PERIOD	1201
#define NEVER		_BITULL(30)	/* a period that no test reaches */
#define RING_PAGES	128
#define TAG		1	/* for a planted_loop() that needs no particular one */

/* Fewer records than interrupt a batch, on any format; and more. */
#define FEW_RECORDS	20
#define MANY_RECORDS	500

#define UNTHROTTLED	100000000	/* samples a second */

/* One statement, which the harness's own macros are not. */
#define ASSERT_OK(call)	({ ASSERT_EQ(0, call); })

#define EXPECT_NEAR(expected, seen, tolerance) \
	expect_near(_metadata, __FILE__, __LINE__, #seen, expected, seen, tolerance)

static inline void expect_near(struct __test_metadata *_metadata, const char *file, int line,
			       const char *what, __s64 expected, __s64 seen, __s64 tolerance)
{
	if (llabs(seen - expected) <= tolerance)
		return;
	fprintf(TH_LOG_STREAM, "# %s:%d:%s:Expected %s (%lld) within %lld of %lld\n",
		file, line, _metadata->name, what, seen, tolerance, expected);
	_metadata->exit_code = KSFT_FAIL;
}

/* Ends a test that cannot go on without the log. What it has checked so far still counts. */
#define NEED_TRUTH()								\
	do {									\
		if (!truth_available() && __test_passed(_metadata))		\
			SKIP(, "needs the truth log of pmuvm --truth");		\
		if (!truth_available())						\
			_exit(_metadata->exit_code);				\
	} while (0)

/* An instructions event with the registers that say where in planted_loop() a sample is. */
static inline struct perf_event_attr planted_attr(__u64 period, bool batched)
{
	struct perf_event_attr attr = instructions_attr(period);

	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = REGS_PEBS;
	if (!batched)
		unbatch(&attr);
	return attr;
}

/*
 * An overflow only arms the counter, and the next event is recorded; but not on
 * a counter with precise distribution. These say which a CPU's first event gets.
 */
static inline __u64 armed_stride(__u64 period)
{
	return period + machine.pebs;
}

/* The instructions from one record of an instructions_attr() to the next. */
static inline __u64 stride(__u64 period)
{
	return instructions_are_distributed() ? period : armed_stride(period);
}

/* The accesses from one record of a loads_attr() or a stores_attr() to the next. */
static inline __u64 access_stride(__u64 period, bool store)
{
	if (machine.design == CORE_GRACEMONT || (store && machine.design != CORE_OLDER))
		return period;
	return armed_stride(period);
}

/* A counter mask of 1 takes precise distribution away, and on the model changes no count. */
static inline void always_arm(struct perf_event_attr *attr)
{
	if (machine.format >= 4)
		attr->config |= _BITULL(24);
}

/* Iterations of planted_loop() that give @records records, and half a period more. */
static inline __u64 iterations_for(__u64 records, __u64 period)
{
	return (records * stride(period) + period / 2) / PLANTED_STEPS;
}

/* Iterations of planted_loop() that take @ms milliseconds while nothing samples. */
static inline __u64 iterations_for_ms(unsigned int ms)
{
	const __u64 trial = 100000;
	__u64 best = ~0ULL;

	for (int i = 0; i < 3; i++) {
		__u64 start = now_ns(), took;

		planted_loop(trial, TAG);
		took = now_ns() - start;
		best = took < best ? took : best;
	}
	return ms * 1000000ULL * trial / best;
}

/*
 * How far a number of events or records may be from the computed one. Real
 * counters also count interrupts, and are blind while they write a record.
 */
static inline __u64 noise(__u64 number)
{
	return machine.modelled ? 0 : number / 20;
}

/* Each stops this thread's events, and a stop may take a sample before its interrupt has come. */
static inline size_t task_switches(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Where in planted_loop() a PEBS sample of planted_attr() was taken; 0 if elsewhere. */
static inline __u64 sample_position(const struct sample *s)
{
	if (!s->intr.values)
		return 0;
	return planted_position(s->ip, sample_is_exact(s), sample_reg(&s->intr, PERF_REG_X86_CX));
}

/* The same for a set of an interrupt's registers; 0 also if it is empty. */
static inline __u64 regs_position(const struct sample_regs *regs)
{
	if (!regs->values)
		return 0;
	return planted_position(sample_reg(regs, PERF_REG_X86_IP), false,
				sample_reg(regs, PERF_REG_X86_CX));
}

/* How many of @event's samples came from a planted_loop() with @tag. */
static inline size_t count_tagged(const struct recording *rec, const struct event *event, __u64 tag)
{
	size_t nr = 0;

	for_each_sample(s, rec) {
		nr += s->event == event && sample_position(s) &&
		      sample_reg(&s->intr, PERF_REG_X86_R15) == tag;
	}
	return nr;
}

/* Asserts that each register of @regs, but IP and FLAGS, is as it was at @position. */
static inline void assert_planted(struct __test_metadata *_metadata, const struct planted_run *run,
				  __u64 position, const struct sample_regs *regs)
{
	ASSERT_EQ(PERF_SAMPLE_REGS_ABI_64, regs->abi);
	for_each_reg(id, regs->mask & ~(REG(IP) | REG(FLAGS))) {
		ASSERT_EQ(planted_value(run, position, id), sample_reg(regs, id))
			TH_LOG("register %d at position %llu", id, position);
	}
}

/* Asserts that the registers of @mask are those of an entry of the truth log. */
static inline void assert_true_regs(struct __test_metadata *_metadata, const struct pmu_truth *t,
				    const struct sample_regs *regs, __u64 mask)
{
	ASSERT_EQ(PERF_SAMPLE_REGS_ABI_64, regs->abi)
		TH_LOG("entry %lu of the log", t->seq);
	for_each_reg(id, regs->mask & mask) {
		ASSERT_EQ(t->regs[id], sample_reg(regs, id))
			TH_LOG("register %d, entry %lu of the log", id, t->seq);
	}
}

/* Reads @event's ledger, and expects it to add up and to agree with what was read. */
static inline struct ledger check_ledger(struct __test_metadata *_metadata,
					 const struct event *event, const struct recording *rec)
{
	struct ledger ledger;
	size_t exact = 0;

	ASSERT_OK(event_ledger(event, &ledger));
	for_each_sample(s, rec)
		exact += s->event == event && sample_is_exact(s);

	EXPECT_EQ(ledger.records, ledger.delivered + ledger_lost(&ledger));
	EXPECT_EQ(recording_count(rec, event), ledger.delivered);
	EXPECT_EQ(exact, ledger.exact);
	/* An IBS op has no ip at all if its RIP is invalid and a stop overtakes its interrupt. */
	if (!machine.ibs || event->attr.exclude_kernel)
		EXPECT_EQ(0, ledger.lost[PERF_LOST_MALFORMED]);
	return ledger;
}

/* Expects @ledger to hold each record of the log that the kernel could know of. */
static inline void expect_true_records(struct __test_metadata *_metadata, const struct truth *truth,
				       enum pmu_truth_type type, const struct ledger *ledger)
{
	EXPECT_EQ(truth_count(truth, type, ANY_COUNTER), ledger->records);
}

/* Starts all the events that this thread opened, at the same user-mode instruction. */
static inline int enable_all(void)
{
	return prctl(PR_TASK_PERF_EVENTS_ENABLE);
}

static inline int disable_all(void)
{
	return prctl(PR_TASK_PERF_EVENTS_DISABLE);
}

static inline void assert_exits_cleanly(struct __test_metadata *_metadata, pid_t pid)
{
	int status;

	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	ASSERT_EQ(0, status);
}

/* Fills machine, or skips the program if no test of precise sampling can run. */
static inline void precise_probe(void)
{
	if (geteuid())
		ksft_exit_skip("needs root\n");
	if (!machine_probe())
		ksft_exit_skip("needs PEBS or IBS\n");
}

/*
 * The entry of the log that @s, the sample after that of @t, was made of. An IBS
 * op without a RIP has no sample if a stop has overtaken its interrupt.
 */
static inline const struct pmu_truth *source_of(const struct truth *truth,
						const struct pmu_truth *t,
						enum pmu_truth_type type, const struct sample *s)
{
	while ((t = truth_next(truth, t, type)) && t->flags & TRUTH_F_RIP_INVALID) {
		const struct pmu_truth *nmi = truth_interrupt(truth, t);

		if (nmi && nmi->ip == s->ip && !sample_is_exact(s))
			break;
	}
	return t;
}

/* Runs the tests on one CPU, with the kernel's limits out of their way. */
static inline int precise_run(int argc, char **argv)
{
	struct limits saved = limits_get();
	struct limits roomy = { .paranoid = 2, .max_sample_rate = UNTHROTTLED };
	int status = 0;
	pid_t pid;

	if (pin_to_cpu(machine.cpu) || limits_set(&roomy))
		ksft_exit_fail_msg("cannot move to CPU %d or set perf's sysctls\n", machine.cpu);

	/* The harness exits when it is done. */
	pid = fork();
	if (!pid)
		exit(test_harness_run(argc, argv));
	if (pid < 0 || waitpid(pid, &status, 0) != pid || limits_set(&saved))
		return KSFT_FAIL;
	return WIFEXITED(status) ? WEXITSTATUS(status) : KSFT_FAIL;
}

#endif /* PRECISE_H */
