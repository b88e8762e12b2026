/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tell the PMU model of generated code's loads and stores.  This must come
 * before the translator's first access.  A block translated without
 * HF_PMU_MASK gets no calls, so the model is free while nothing counts.
 */

#include "events.h"

static bool pmu_watching(void)
{
    return tcg_ctx->gen_tb->flags & HF_PMU_MASK;
}

/* A load may overwrite the temporary that holds its address. */
static TCGv gen_pmu_keep_address(TCGv addr)
{
    TCGv copy;

    if (!pmu_watching()) {
        return NULL;
    }
    copy = tcg_temp_new();
    tcg_gen_mov_tl(copy, addr);
    return copy;
}

static void gen_pmu_access(TCGv addr, int mmu_idx, MemOp op, uint32_t how)
{
    if (addr) {
        how = FIELD_DP32(how, PMU_ACCESS, MMU_IDX, mmu_idx);
        how = FIELD_DP32(how, PMU_ACCESS, SIZE, memop_size(op));
        gen_helper_pmu_access(tcg_env, addr, tcg_constant_i32(how));
    }
}

/*
 * The rest of the translator reaches memory through the macros below.  The
 * model hears of an access after it succeeded, so one that faults leaves the
 * caches alone, and QEMU's own TLB is sure to hold the page.
 */
#define PMU_WATCH(how, addr, idx, op, access)           \
    do {                                                \
        TCGv pmu_addr = gen_pmu_keep_address(addr);     \
        access;                                         \
        gen_pmu_access(pmu_addr, idx, op, how);         \
    } while (0)

#define PMU_HOW_LOAD    R_PMU_ACCESS_LOAD_MASK
#define PMU_HOW_STORE   R_PMU_ACCESS_STORE_MASK
#define PMU_HOW_UPDATE  (PMU_HOW_LOAD | PMU_HOW_STORE)
#define PMU_HOW_LOCKED  (PMU_HOW_UPDATE | R_PMU_ACCESS_LOCKED_MASK)

#define PMU_LD(fn, v, a, i, op) \
    PMU_WATCH(PMU_HOW_LOAD, a, i, op, (tcg_gen_##fn)(v, a, i, op))
#define PMU_ST(fn, v, a, i, op) \
    PMU_WATCH(PMU_HOW_STORE, a, i, op, (tcg_gen_##fn)(v, a, i, op))
#define PMU_RMW(fn, r, a, v, i, op) \
    PMU_WATCH(PMU_HOW_LOCKED, a, i, op, (tcg_gen_atomic_##fn)(r, a, v, i, op))
#define PMU_CAS(how, fn, r, a, c, v, i, op) \
    PMU_WATCH(how, a, i, op, (tcg_gen_##fn)(r, a, c, v, i, op))

#define tcg_gen_qemu_ld_i32(...)    PMU_LD(qemu_ld_i32, __VA_ARGS__)
#define tcg_gen_qemu_ld_i64(...)    PMU_LD(qemu_ld_i64, __VA_ARGS__)
#define tcg_gen_qemu_ld_i128(...)   PMU_LD(qemu_ld_i128, __VA_ARGS__)
#define tcg_gen_qemu_st_i32(...)    PMU_ST(qemu_st_i32, __VA_ARGS__)
#define tcg_gen_qemu_st_i64(...)    PMU_ST(qemu_st_i64, __VA_ARGS__)
#define tcg_gen_qemu_st_i128(...)   PMU_ST(qemu_st_i128, __VA_ARGS__)

#define tcg_gen_atomic_add_fetch_i64(...)   PMU_RMW(add_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_and_fetch_i64(...)   PMU_RMW(and_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_or_fetch_i64(...)    PMU_RMW(or_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_xor_fetch_i64(...)   PMU_RMW(xor_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_add_i64(...)   PMU_RMW(fetch_add_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_and_i64(...)   PMU_RMW(fetch_and_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_or_i64(...)    PMU_RMW(fetch_or_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_xor_i64(...)   PMU_RMW(fetch_xor_i64, __VA_ARGS__)
#define tcg_gen_atomic_xchg_i64(...)        PMU_RMW(xchg_i64, __VA_ARGS__)

#define tcg_gen_atomic_cmpxchg_i64(...) \
    PMU_CAS(PMU_HOW_LOCKED, atomic_cmpxchg_i64, __VA_ARGS__)
#define tcg_gen_atomic_cmpxchg_i128(...) \
    PMU_CAS(PMU_HOW_LOCKED, atomic_cmpxchg_i128, __VA_ARGS__)
#define tcg_gen_nonatomic_cmpxchg_i64(...) \
    PMU_CAS(PMU_HOW_UPDATE, nonatomic_cmpxchg_i64, __VA_ARGS__)
#define tcg_gen_nonatomic_cmpxchg_i128(...) \
    PMU_CAS(PMU_HOW_UPDATE, nonatomic_cmpxchg_i128, __VA_ARGS__)
