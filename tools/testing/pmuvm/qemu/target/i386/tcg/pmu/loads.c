/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The latency of every load, sampled or not, added up by page for the truth
 * log.  A memory profile is an estimate of these sums.
 *
 * They are written once, when QEMU exits.  A guest stops its counters at every
 * tick, and an entry for each page each time would be gigabytes.
 */

#include "qemu/osdep.h"
#include "qemu/notify.h"
#include "system/runstate.h"
#include "system/system.h"
#include "pmu.h"

typedef struct PageLoads {
    uint64_t cr3, addr;     /* the key */
    uint64_t count, latency;
} PageLoads;

/* Set before any CPU runs.  Each has its own set of pages, so none locks. */
bool pmu_loads_wanted;

static guint page_hash(gconstpointer key)
{
    const PageLoads *page = key;

    return (page->cr3 ^ page->addr) >> TARGET_PAGE_BITS;
}

static gboolean page_equal(gconstpointer left, gconstpointer right)
{
    const PageLoads *a = left, *b = right;

    return a->cr3 == b->cr3 && a->addr == b->addr;
}

static void write_page(gpointer key, gpointer value, gpointer cpu)
{
    const PageLoads *page = key;
    PMUTruth t = {
        .type = TRUTH_LOADS,
        .cpu = CPU(cpu)->cpu_index,
        .cr3 = page->cr3,
        .addr = page->addr,
        .count = page->count,
        .latency = page->latency,
    };

    pmu_truth_write(&t);
}

static void write_pages(Notifier *notifier, void *data)
{
    CPUState *cs;

    /* After a fatal error, the CPUs may still be adding to their sets. */
    if (runstate_is_running()) {
        return;
    }

    CPU_FOREACH(cs) {
        X86PMU *pmu = cpu_env(cs)->pmu;

        if (pmu && pmu->loads) {
            g_hash_table_foreach(pmu->loads, write_page, cs);
        }
    }
    pmu_truth_flush();
}

void pmu_loads_start(void)
{
    static Notifier at_exit = { .notify = write_pages };

    pmu_loads_wanted = true;
    qemu_add_exit_notifier(&at_exit);
}

void pmu_loads_add(X86PMU *pmu, uint64_t addr, unsigned latency)
{
    PageLoads *page, key = {
        /* All address spaces share the upper half. */
        .cr3 = (int64_t)addr < 0 ? 0 : pmu->env->cr[3],
        .addr = addr & TARGET_PAGE_MASK,
    };

    if (!pmu->loads) {
        pmu->loads = g_hash_table_new(page_hash, page_equal);
    }
    page = g_hash_table_lookup(pmu->loads, &key);
    if (!page) {
        page = g_memdup2(&key, sizeof(key));
        g_hash_table_add(pmu->loads, page);
    }
    page->count++;
    page->latency += latency;
}
