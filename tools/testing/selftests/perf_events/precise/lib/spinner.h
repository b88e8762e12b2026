/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A child process that spins with a known value in every general register, the
 * stack pointer included, and ways to read those with perf and probe events.
 * It works on x86-64, powerpc64, arm64, riscv64 and s390x, and needs no PMU.
 *
 * Functions that return int give 0, or a negative errno.
 */
#ifndef PRECISE_SPINNER_H
#define PRECISE_SPINNER_H

#include "recording.h"

#define MAX_PROBED	64

/**
 * struct general_reg - a register that the child fills
 * @name: what probe events call it
 * @alias: another such name, or NULL
 * @id: what perf calls it
 */
struct general_reg {
	const char *name;
	const char *alias;
	int id;
};

/**
 * struct architecture - what this one's ABI promises
 * @regs: its general registers
 * @nr_regs: how many; 0 if it is none of those above
 * @ip_id: the perf id of the instruction pointer
 * @ip_name: the name by which probe events see that, or NULL if they do not
 * @ids: the ids that a software event accepts on every machine
 * @perf_only: names of registers that only perf sees, ending in NULL
 */
struct architecture {
	const struct general_reg *regs;
	int nr_regs;
	int ip_id;
	const char *ip_name;
	__u64 ids;
	const char * const *perf_only;
};

extern const struct architecture architecture;

/* With the registers filled, the child passes the first address once and stays at the second. */
extern const char spinner_ready[], spinner_loop[];

/* What the child puts in architecture.regs[@index]. No two bytes of it are equal. */
static inline __u64 spinner_value(int index)
{
	return 0xb070503010d0f090ULL ^ 0x0101010101010101ULL * index;
}

/* Loads architecture.regs[i] from @values[i], and never returns. */
void fill_and_spin(const __u64 *values);

struct spinner {
	pid_t pid;
	int gate;
};

/* Forks a child that waits for spinner_release(), then calls @run; NULL fills and spins. */
int spinner_fork(struct spinner *spinner, void (*run)(void));
void spinner_release(struct spinner *spinner);

/* The child's exit status if it has given up, else -1. */
int spinner_status(const struct spinner *spinner);
void spinner_kill(struct spinner *spinner);

/*
 * Opens @event on a waiting child, releases it, and reads into @rec until @enough
 * says so. -ECHILD if the child ends first, -ETIMEDOUT after a long time.
 */
int spinner_record(struct spinner *spinner, struct event *event,
		   const struct perf_event_attr *attr, struct recording *rec,
		   bool (*enough)(const struct recording *rec));

/* A cpu-clock event that samples the registers in @mask as @sample_type says. */
struct perf_event_attr clock_attr(__u64 sample_type, __u64 mask);

/* What opening such an event gives. */
int try_mask(__u64 sample_type, __u64 mask);

/* Whether this user can make probe events on user space. */
bool can_probe(void);

/*
 * Fetches the @nr registers @names with one probe event; if @values is NULL, only
 * defines that. -EINVAL if a name is refused.
 */
int probe_registers(const char * const *names, int nr, __u64 *values);

#endif /* PRECISE_SPINNER_H */
