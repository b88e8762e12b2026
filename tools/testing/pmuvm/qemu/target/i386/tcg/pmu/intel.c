/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Intel's architectural performance monitoring, versions 2 to 5, after the
 * chapter "Performance Monitoring" in volume 3B of Intel's manual.
 */

#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "pmu.h"

#define IA32_PMC0                   0x0c1
#define IA32_PERFEVTSEL0            0x186
#define IA32_FIXED_CTR0             0x309
#define IA32_PERF_CAPABILITIES      0x345
#define IA32_FIXED_CTR_CTRL         0x38d
#define IA32_PERF_GLOBAL_STATUS     0x38e
#define IA32_PERF_GLOBAL_CTRL       0x38f
#define IA32_PERF_GLOBAL_OVF_CTRL   0x390
#define IA32_PERF_GLOBAL_STATUS_SET 0x391
#define IA32_PEBS_ENABLE            0x3f1
#define MSR_PEBS_DATA_CFG           0x3f2
#define MSR_PEBS_LD_LAT             0x3f6
#define IA32_A_PMC0                 0x4c1
#define IA32_DS_AREA                0x600

FIELD(MISC_ENABLE, PERFMON, 7, 1)
FIELD(MISC_ENABLE, NO_BTS, 11, 1)
FIELD(MISC_ENABLE, NO_PEBS, 12, 1)

FIELD(PERF_CAP, PEBS_TRAP, 6, 1)
FIELD(PERF_CAP, PEBS_ARCH_REGS, 7, 1)
FIELD(PERF_CAP, PEBS_FORMAT, 8, 4)
FIELD(PERF_CAP, FULL_WRITE, 13, 1)
FIELD(PERF_CAP, PEBS_BASELINE, 14, 1)

/* One counter's share of IA32_FIXED_CTR_CTRL, shifted down */
FIELD(FIXED_CTRL, OS, 0, 1)
FIELD(FIXED_CTRL, USR, 1, 1)
FIELD(FIXED_CTRL, PMI, 3, 1)
FIELD(FIXED_CTRL, ADAPTIVE, 32, 1)

#define RDPMC_FIXED BIT(30)

/* Instructions, core cycles, reference cycles, top-down slots */
static const uint16_t fixed_event[PMU_MAX_FIXED] = {
    0x00c0, 0x003c, 0x013c, 0x01a4
};

static void intel_cpuid(X86PMU *pmu, uint32_t leaf, uint32_t *eax,
                        uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    const PMUModel *m = pmu->model;

    if (leaf == 1) {
        *ecx |= CPUID_EXT_DTES64 | CPUID_EXT_PDCM;
        *edx |= CPUID_DTS;
    } else if (leaf == 0xa) {
        /* The eighth architectural event, slots, came with its counter. */
        int nr_events = m->nr_fixed > 3 ? 8 : 7;

        *eax = m->version | m->nr_general << 8 | m->width << 16 |
               nr_events << 24;
        *ebx = 0;
        *ecx = m->version >= 5 ? MAKE_64BIT_MASK(0, m->nr_fixed) : 0;
        *edx = m->nr_fixed | m->width << 5;
    } else if (leaf == 0x15) {
        /* The TSC is 1/1 of the crystal, which also drives the APIC's timer. */
        *eax = *ebx = 1;
        *ecx = NANOSECONDS_PER_SECOND;
    } else if (leaf == 0x16) {
        *eax = *ebx = NANOSECONDS_PER_SECOND / 1000000;
    }
}

static bool has_full_write(const PMUModel *m)
{
    return m->pebs_format >= 2;
}

static uint64_t capabilities(const PMUModel *m)
{
    uint64_t caps = R_PERF_CAP_PEBS_TRAP_MASK | R_PERF_CAP_PEBS_ARCH_REGS_MASK;

    caps = FIELD_DP64(caps, PERF_CAP, PEBS_FORMAT, m->pebs_format);
    caps = FIELD_DP64(caps, PERF_CAP, FULL_WRITE, has_full_write(m));
    return FIELD_DP64(caps, PERF_CAP, PEBS_BASELINE, m->pebs_baseline);
}

/* The counter that @msr stands for in a bank that starts at @base, or NULL */
static PMUCounter *general(X86PMU *pmu, uint32_t msr, uint32_t base)
{
    uint32_t n = msr - base;

    return n < pmu->model->nr_general ? &pmu->counter[n] : NULL;
}

static PMUCounter *fixed(X86PMU *pmu, uint32_t msr, uint32_t base)
{
    uint32_t n = msr - base;

    return n < pmu->model->nr_fixed ? &pmu->counter[PMU_FIXED0 + n] : NULL;
}

/* The counter that @msr reads and writes in its whole width, or NULL */
static PMUCounter *whole_counter(X86PMU *pmu, uint32_t msr)
{
    PMUCounter *c = fixed(pmu, msr, IA32_FIXED_CTR0);

    if (!c && has_full_write(pmu->model)) {
        c = general(pmu, msr, IA32_A_PMC0);
    }
    return c;
}

/* The registers that read back what was written, or NULL */
static uint64_t *plain_register(X86PMU *pmu, uint32_t msr)
{
    int format = pmu->model->pebs_format;

    switch (msr) {
    case IA32_FIXED_CTR_CTRL:
        return &pmu->fixed_ctrl;
    case IA32_PERF_GLOBAL_CTRL:
        return &pmu->global_ctrl;
    case IA32_PEBS_ENABLE:
        return &pmu->pebs_enable;
    case IA32_DS_AREA:
        return &pmu->ds_area;
    case MSR_PEBS_LD_LAT:
        return format >= 1 ? &pmu->load_latency : NULL;
    case MSR_PEBS_DATA_CFG:
        return pmu->model->pebs_baseline ? &pmu->pebs_data_cfg : NULL;
    default:
        return NULL;
    }
}

static void intel_rdmsr(X86PMU *pmu, uint32_t msr, uint64_t *val)
{
    PMUCounter *value = general(pmu, msr, IA32_PMC0) ?: whole_counter(pmu, msr);
    PMUCounter *select = general(pmu, msr, IA32_PERFEVTSEL0);
    uint64_t *plain = plain_register(pmu, msr);

    if (value) {
        *val = pmu_counter_read(pmu, value);
    } else if (select) {
        *val = select->select;
    } else if (plain) {
        *val = *plain;
    } else if (msr == IA32_PERF_GLOBAL_STATUS) {
        *val = pmu->global_status;
    } else if (msr == IA32_PERF_CAPABILITIES) {
        *val = capabilities(pmu->model);
    } else if (msr == MSR_IA32_MISC_ENABLE) {
        *val |= R_MISC_ENABLE_PERFMON_MASK | R_MISC_ENABLE_NO_BTS_MASK;
        *val &= ~R_MISC_ENABLE_NO_PEBS_MASK;
    }
}

/* Give each fixed counter the event select that would do the same. */
static void select_fixed(X86PMU *pmu)
{
    for (int i = 0; i < pmu->model->nr_fixed; i++) {
        uint64_t ctrl = pmu->fixed_ctrl >> 4 * i;
        bool os = FIELD_EX64(ctrl, FIXED_CTRL, OS);
        bool usr = FIELD_EX64(ctrl, FIXED_CTRL, USR);
        uint64_t select = fixed_event[i];

        select = FIELD_DP64(select, EVTSEL, OS, os);
        select = FIELD_DP64(select, EVTSEL, USR, usr);
        select = FIELD_DP64(select, EVTSEL, EN, os || usr);
        select = FIELD_DP64(select, EVTSEL, INT,
                            FIELD_EX64(ctrl, FIXED_CTRL, PMI));
        select = FIELD_DP64(select, EVTSEL, INTEL_ADAPTIVE,
                            FIELD_EX64(ctrl, FIXED_CTRL, ADAPTIVE));
        pmu_counter_select(pmu, &pmu->counter[PMU_FIXED0 + i], select);
    }
}

static void disarm_unless_precise(X86PMU *pmu)
{
    FOR_EACH_COUNTER(c, pmu) {
        if (c->armed && !pmu_pebs_enabled(pmu, c)) {
            pmu_counter_write(pmu, c, pmu_counter_read(pmu, c));
        }
    }
}

static bool intel_wrmsr(X86PMU *pmu, uint32_t msr, uint64_t val)
{
    PMUCounter *whole = whole_counter(pmu, msr);
    PMUCounter *narrow = general(pmu, msr, IA32_PMC0);
    PMUCounter *select = general(pmu, msr, IA32_PERFEVTSEL0);
    uint64_t *plain = plain_register(pmu, msr);

    if (whole) {
        pmu_counter_write(pmu, whole, val);
    } else if (narrow) {
        pmu_counter_write(pmu, narrow, (int32_t)val);
    } else if (select) {
        pmu_counter_select(pmu, select, val);
    } else if (plain) {
        *plain = val;
        if (msr == IA32_FIXED_CTR_CTRL) {
            select_fixed(pmu);
        } else if (msr == IA32_PEBS_ENABLE) {
            disarm_unless_precise(pmu);
        }
    } else if (msr == IA32_PERF_GLOBAL_OVF_CTRL) {
        pmu->global_status &= ~val;
    } else if (msr == IA32_PERF_GLOBAL_STATUS_SET && pmu->model->version >= 4) {
        pmu->global_status |= val;
    } else {
        return false;
    }
    return true;
}

static PMUCounter *intel_rdpmc(X86PMU *pmu, uint32_t index)
{
    return general(pmu, index, 0) ?: fixed(pmu, index, RDPMC_FIXED);
}

static void intel_expire(X86PMU *pmu)
{
    FOR_EACH_COUNTER(c, pmu) {
        if (c->left <= 0 && !pmu_pebs_enabled(pmu, c)) {
            pmu_counter_overflow(pmu, c);
        }
    }
    pmu_pebs_expire(pmu);
}

const PMUVendor pmu_intel = {
    .id = CPUID_VENDOR_INTEL,
    .cpuid = intel_cpuid,
    .rdmsr = intel_rdmsr,
    .wrmsr = intel_wrmsr,
    .rdpmc = intel_rdpmc,
    .expire = intel_expire,
    .latched_pmi = true,
};
