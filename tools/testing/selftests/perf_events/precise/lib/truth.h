/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU model's log of what really happened, under pmuvm --truth. */
#ifndef PRECISE_TRUTH_H
#define PRECISE_TRUTH_H

#include <stdbool.h>
#include <sys/types.h>

#include "pmu-truth.h"
#include "workloads.h"

/*
 * The entries logged between truth_begin() and truth_end().
 *
 * IBS may take a sample in the few instructions between a stop's reading of the
 * control register and its writing of it, and any switch of tasks is a stop.
 * The write erases the only sign of that sample, so no driver can know of it,
 * and here it shows only as a TRUTH_HIDDEN and the TRUTH_ERASED that follows.
 */
struct truth {
	struct pmu_truth *entries;
	size_t nr;
	off_t start;
};

bool truth_available(void);

/* Both need every counter to be off, and give 0 or a negative errno. */
int truth_begin(struct truth *truth);
int truth_end(struct truth *truth);

/* The first entry of @type after @entry, or from the start if that is NULL; or NULL. */
const struct pmu_truth *truth_next(const struct truth *truth, const struct pmu_truth *entry,
				   enum pmu_truth_type type);

/* How many entries of @type one of @counters caused. */
size_t truth_count(const struct truth *truth, enum pmu_truth_type type, uint64_t counters);

/* How many entries have @flag. */
size_t truth_flagged(const struct truth *truth, uint64_t flag);

/* The interrupt that @entry asked for, alone or with others; or NULL. */
const struct pmu_truth *truth_interrupt(const struct truth *truth, const struct pmu_truth *entry);

/* Where in planted_loop() @t was; its IP register always names the next instruction. */
static inline __u64 truth_position(const struct pmu_truth *t)
{
	return planted_position(t->regs[TRUTH_IP], false, t->regs[TRUTH_CX]);
}

#define ANY_COUNTER	(~0ULL)
#define TRUTH_HIDDEN	0	/* a type that the model does not use */

#define for_each_truth(t, truth, type) \
	for (const struct pmu_truth *(t) = NULL; ((t) = truth_next(truth, t, type));)

#endif /* PRECISE_TRUTH_H */
