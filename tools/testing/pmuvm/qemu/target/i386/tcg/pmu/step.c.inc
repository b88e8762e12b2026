/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tell the PMU model of each instruction, and what its opcode says of it. */

static uint64_t pmu_plain_kind(DisasContext *s)
{
    return FIELD_DP64(EV_STEP | EV_INSN, PMU_KIND, CPL, CPL(s));
}

/* Ahead of each instruction; pmu_classify() fills in what kind it is. */
static void gen_pmu_step(DisasContext *s)
{
    TCGv_i64 kind;

    if (!pmu_watching()) {
        return;
    }

    /*
     * The helper may leave the block, and some instructions tell the unwinder
     * that cc_op is in env.  It stays dirty: these ops are thrown away if the
     * instruction turns out not to fit the block.
     */
    if (s->cc_op_dirty) {
        tcg_gen_movi_i32(cpu_cc_op, s->cc_op);
    }

    kind = tcg_temp_new_i64();
    tcg_gen_movi_i64(kind, pmu_plain_kind(s));
    s->pmu_kind_op = tcg_last_op();
    gen_helper_pmu_step(tcg_env, eip_cur_tl(s), kind);
}

static const struct {
    X86GenFunc gen;
    uint32_t events;
} pmu_branches[] = {
    { gen_Jcc,      EV_COND },
    { gen_JCXZ,     EV_COND },
    { gen_LOOP,     EV_COND },
    { gen_LOOPE,    EV_COND },
    { gen_LOOPNE,   EV_COND },
    { gen_JMP,      EV_JUMP },
    { gen_JMP_m,    EV_JUMP | EV_INDIRECT },
    { gen_CALL,     EV_CALL },
    { gen_CALL_m,   EV_CALL | EV_INDIRECT },
    { gen_RET,      EV_RETURN },
    { gen_CALLF,    EV_FAR },
    { gen_CALLF_m,  EV_FAR },
    { gen_JMPF,     EV_FAR },
    { gen_JMPF_m,   EV_FAR },
    { gen_RETF,     EV_FAR },
    { gen_INT,      EV_FAR },
    { gen_INT3,     EV_FAR },
    { gen_IRET,     EV_FAR },
    { gen_SYSCALL,  EV_FAR },
    { gen_SYSRET,   EV_FAR },
    { gen_SYSENTER, EV_FAR },
    { gen_SYSEXIT,  EV_FAR },
};

/* Correct the argument of the call that gen_pmu_step() has emitted. */
static void pmu_classify(DisasContext *s, X86DecodedInsn *decode)
{
    if (!pmu_watching()) {
        return;
    }

    for (int i = 0; i < ARRAY_SIZE(pmu_branches); i++) {
        if (decode->e.gen == pmu_branches[i].gen) {
            uint64_t kind = pmu_plain_kind(s) | pmu_branches[i].events;

            kind = FIELD_DP64(kind, PMU_KIND, LENGTH, cur_insn_len(s));
            tcg_set_insn_param(s->pmu_kind_op, 1,
                               tcgv_i64_arg(tcg_constant_i64(kind)));
            return;
        }
    }
}
