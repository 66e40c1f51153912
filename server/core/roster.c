#include "server/core/roster.h"

#include <string.h>

#include "common/profile/options.h"

static void entry_clear(void *data)
{
    struct roster_entry *entry = data;
    g_free(entry->benchmark);
    g_free(entry->suite);
    g_free(entry->case_name);
    g_free(entry->selection);
}

GArray *roster_new(void)
{
    GArray *roster = g_array_new(FALSE, FALSE, sizeof(struct roster_entry));
    g_array_set_clear_func(roster, entry_clear);
    return roster;
}

static GHashTable *names_new(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

/* `firsts` has the first entry that was seen of each job's name and selection. */
static bool is_replaced(const struct roster_entry *entry, GHashTable *firsts)
{
    const char *name = entry->suite ? entry->suite : entry->benchmark;
    g_autofree char *all = g_strconcat(name, "\n", NULL);
    g_autofree char *own = g_strconcat(all, entry->selection, NULL);
    const struct roster_entry *first = g_hash_table_lookup(firsts, own);
    if (!first)
        first = g_hash_table_lookup(firsts, all);
    if (first)
        return first->job != entry->job;
    g_hash_table_insert(firsts, g_steal_pointer(&own), (void *)entry);
    return false;
}

static int by_benchmark(const void *left_entry, const void *right_entry)
{
    const struct roster_entry *left = left_entry, *right = right_entry;
    int order = strcmp(left->benchmark, right->benchmark);
    return order ? order : (left->job > right->job) - (left->job < right->job);
}

void roster_keep_standing(GArray *roster)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) benchmarks = names_new();
    g_autofree bool *stands = g_new(bool, roster->len + 1);
    for (guint i = 0; i < roster->len; i++) {
        const struct roster_entry *entry = roster_at(roster, i);
        stands[i] = !is_replaced(entry, firsts) &&
                    (entry->is_sum || g_hash_table_add(benchmarks, entry->benchmark));
    }
    for (guint i = roster->len; i-- > 0;)
        if (!stands[i])
            g_array_remove_index_fast(roster, i);
    g_array_sort(roster, by_benchmark);
}

GArray *roster_judged(const GArray *roster)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < roster->len; i++)
        if (roster_is_judged(roster_at(roster, i)))
            g_array_append_vals(ids, &roster_at(roster, i)->id, 1);
    return ids;
}

struct roster_counts roster_count(const GArray *roster)
{
    struct roster_counts counts = {0};
    for (guint i = 0; i < roster->len; i++) {
        const struct roster_entry *entry = roster_at(roster, i);
        counts.jobs += !entry->case_name;
        counts.benchmarks += roster_is_judged(entry);
        counts.has_suite |= entry->is_sum;
        counts.has_shard |= *entry->selection != '\0';
        if (job_is_waiting(entry->state))
            counts.last_waiting_job = MAX(counts.last_waiting_job, entry->job);
    }
    return counts;
}

/* Whether a job of its suite selected the case, and every job that did has its results. */
static bool is_due(const struct roster_entry *absent, const GPtrArray *sums)
{
    bool due = false;
    for (guint i = 0; i < sums->len; i++) {
        const struct roster_entry *sum = sums->pdata[i];
        if (!g_str_equal(sum->suite, absent->suite))
            continue;
        struct options options = {0};
        g_strlcpy(options.cases, sum->selection, sizeof options.cases);
        if (!options_select_case(&options, absent->case_name))
            continue;
        if (sum->state != JOB_SUCCEEDED)
            return false;
        due = true;
    }
    return due;
}

GArray *roster_lacking(const GArray *own, const GArray *other)
{
    g_autoptr(GHashTable) benchmarks = names_new(), suites = names_new();
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    for (guint i = 0; i < own->len; i++) {
        const struct roster_entry *entry = roster_at(own, i);
        g_hash_table_add(entry->is_sum ? suites : benchmarks, entry->benchmark);
        if (entry->is_sum)
            g_ptr_array_add(sums, (void *)entry);
    }

    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < other->len; i++) {
        const struct roster_entry *entry = roster_at(other, i);
        bool is_lacking;
        if (entry->is_sum) /* adding it keeps its other shards off the list */
            is_lacking = g_hash_table_add(suites, entry->benchmark);
        else if (g_hash_table_contains(benchmarks, entry->benchmark))
            is_lacking = false;
        else if (entry->case_name)
            is_lacking = entry->state != JOB_SKIPPED && is_due(entry, sums);
        else
            is_lacking = !g_hash_table_contains(suites, entry->benchmark);
        if (is_lacking)
            g_array_append_vals(ids, &entry->id, 1);
    }
    return ids;
}
