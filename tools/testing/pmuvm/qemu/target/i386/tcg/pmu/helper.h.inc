/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What generated code calls while HF_PMU_MASK is set */

DEF_HELPER_FLAGS_3(pmu_step, TCG_CALL_NO_WG, void, env, tl, i64)
DEF_HELPER_FLAGS_3(pmu_access, TCG_CALL_NO_RWG, void, env, tl, i32)
