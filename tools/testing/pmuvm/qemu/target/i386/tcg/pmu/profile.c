/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An exact profile of the guest's kernel while any counter is enabled, for
 * finding what a sample costs.  The guest cannot take that profile itself: the
 * code of interest runs in an NMI, with the counters stopped.
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/notify.h"
#include "system/system.h"
#include "pmu.h"

/* Each CPU has a table from address to count, so adding takes no lock. */
static GPtrArray *tables;
static FILE *file;

static void add(GHashTable *table, gpointer ip, size_t n)
{
    n += GPOINTER_TO_SIZE(g_hash_table_lookup(table, ip));
    g_hash_table_insert(table, ip, GSIZE_TO_POINTER(n));
}

void pmu_profile_add(GHashTable *profile, uint64_t ip)
{
    add(profile, GSIZE_TO_POINTER(ip), 1);
}

static void sum_entry(gpointer ip, gpointer count, gpointer total)
{
    add(total, ip, GPOINTER_TO_SIZE(count));
}

static void print_entry(gpointer ip, gpointer count, gpointer unused)
{
    fprintf(file, "%zx %zu\n", GPOINTER_TO_SIZE(ip), GPOINTER_TO_SIZE(count));
}

static void write_profile(Notifier *notifier, void *data)
{
    g_autoptr(GHashTable) total = g_hash_table_new(NULL, NULL);

    for (int i = 0; i < tables->len; i++) {
        g_hash_table_foreach(tables->pdata[i], sum_entry, total);
    }
    g_hash_table_foreach(total, print_entry, NULL);
    if (fflush(file) || ferror(file)) {
        error_report("pmu: cannot write the profile: %s", strerror(errno));
    }
}

GHashTable *pmu_profile_open(const char *path, Error **errp)
{
    static Notifier at_exit = { .notify = write_profile };
    GHashTable *table;

    if (!file) {
        file = fopen(path, "w");
        if (!file) {
            error_setg_errno(errp, errno, "cannot create the profile %s", path);
            return NULL;
        }
        tables = g_ptr_array_new();
        qemu_add_exit_notifier(&at_exit);
    }

    table = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(tables, table);
    return table;
}
