/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follow the instructions of a CPU that counts.
 *
 * Retiring a step is plain arithmetic, and is all that most steps need.  When
 * a counter runs out or a skid ends, the CPU is first brought to an exact
 * instruction boundary, so that everything else in the model can read the
 * registers and the TSC, and raise an interrupt, without a thought for TCG.
 */

#include "qemu/osdep.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "system/cpu-timers.h"
#include "pmu.h"

/* What PAUSE costs under icount, in instructions, while nothing counts */
#define PAUSE_TICKS 1000

/* One two-bit saturating counter for each conditional branch */
static inline uint32_t predict(X86PMU *pmu, uint64_t ip, bool taken)
{
    uint8_t *state = &pmu->predictor[ip % ARRAY_SIZE(pmu->predictor)];
    bool guess = *state >= 2;

    if (taken) {
        *state += *state < 3;
        return EV_COND_TAKEN | (guess ? 0 : EV_MISS_TAKEN);
    }
    *state -= *state > 0;
    return EV_COND_NOT_TAKEN | (guess ? EV_MISS_NOT_TAKEN : 0);
}

/* Count the step that has led to @next_ip.  Returns whether to attend(). */
static inline QEMU_ALWAYS_INLINE bool retire(X86PMU *pmu, uint64_t next_ip)
{
    PMUStep *step = &pmu->step;
    uint32_t events = step->events;
    bool attention = ++pmu->steps >= pmu->next_due;
    PMUCounter **list = pmu->active[pmu_mode(step->cpl)];

    if (events & EV_COND) {
        events |= predict(pmu, step->ip, next_ip != step->ip + step->length);
        step->events = events;
    } else if (unlikely(next_ip == step->ip) && !(events & EV_BRANCH)) {
        /* REP goes round again. */
        events &= ~EV_INSN;
        step->events = events;
    }

    for (PMUCounter *c; (c = *list); list++) {
        int64_t n = (int64_t)c->per_cycle * step->cycles +
                    (events & c->events ? c->per_event : 0);

        c->counted += n;
        c->left -= n;
        attention |= c->left <= 0;
    }
    return attention;
}

/* The CPU's state must be that after the step just retired. */
static void attend(X86PMU *pmu)
{
    pmu->model->vendor->expire(pmu);
    pmu_deliver(pmu, pmu->steps);
}

static inline void begin(X86PMU *pmu, uint64_t ip, uint64_t kind)
{
    PMUStep *step = &pmu->step;

    step->ip = ip;
    step->events = FIELD_EX64(kind, PMU_KIND, EVENTS);
    step->length = FIELD_EX64(kind, PMU_KIND, LENGTH);
    step->cycles = 1;
    step->cpl = pmu->env->hflags & HF_CPL_MASK;
    step->running = true;

    if (unlikely(pmu->profile) && !step->cpl) {
        pmu_profile_add(pmu->profile, ip);
    }
}

static G_NORETURN __attribute__((noinline))
void leave_block_and_attend(X86PMU *pmu, uintptr_t ra)
{
    CPUState *cs = env_cpu(pmu->env);

    /* This also gives back the icount of the rest of the block. */
    cpu_restore_state(cs, ra);
    cs->neg.can_do_io = true;
    attend(pmu);
    cpu_loop_exit_noexc(cs);
}

void helper_pmu_step(CPUX86State *env, target_ulong ip, uint64_t kind)
{
    X86PMU *pmu = env->pmu;

    if (likely(pmu->step.running) && unlikely(retire(pmu, ip))) {
        leave_block_and_attend(pmu, GETPC());
    }
    begin(pmu, ip, kind);
}

/* Retire the last step when no instruction follows it directly. */
static void finish(X86PMU *pmu)
{
    if (pmu->step.running) {
        pmu->step.running = false;
        if (retire(pmu, pmu->env->eip)) {
            attend(pmu);
        }
    }
}

void x86_pmu_cancel(CPUX86State *env)
{
    if (env->pmu) {
        env->pmu->step.running = false;
    }
}

void x86_pmu_exception(CPUX86State *env)
{
    X86PMU *pmu = env->pmu;

    /* INT n is a branch: it retires once the CPU has reached the handler. */
    if (!pmu || env->exception_is_int) {
        return;
    }

    if (env->eip == pmu->step.ip) {
        x86_pmu_cancel(env);
    } else {
        /* A trap, or a fault in fetching the next instruction */
        finish(pmu);
    }
}

int x86_pmu_before_interrupt(CPUX86State *env)
{
    CPUState *cs = env_cpu(env);

    if (!(env->hflags & HF_PMU_MASK)) {
        return 0;
    }

    finish(env->pmu);
    if (!(env->hflags & HF_PMU_MASK)) {
        /* The last block must not be chained to one of the other kind. */
        cs->interrupt_request |= CPU_INTERRUPT_EXITTB;
    }
    return cs->interrupt_request & CPU_INTERRUPT_NMI;
}

void x86_pmu_halt(CPUX86State *env)
{
    if (env->hflags & HF_PMU_MASK) {
        finish(env->pmu);
        /* No more instructions are coming to end a skid. */
        pmu_deliver(env->pmu, UINT64_MAX);
    }
}

/*
 * PAUSE returns to QEMU's main loop, which takes microseconds.  At one tick a
 * turn, a guest's delay loops would take a thousand times what they ask for.
 */
void x86_pmu_pause(CPUX86State *env)
{
    if (env->pmu && !(env->hflags & HF_PMU_MASK) && icount_enabled()) {
        uint16_t *budget = &env_cpu(env)->neg.icount_decr.u16.low;

        *budget -= MIN(*budget, PAUSE_TICKS);
    }
}
