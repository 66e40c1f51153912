#include "collector/suite/case_list.h"

#include <string.h>

#include "collector/model/cases.h"
#include "common/profile/suite.h"
#include "common/profile/variation.h"

enum {
    /* For the hash of a name that is cut, and the number of one that is repeated. */
    NAME_ENDING_BYTES = 32,
};

static void case_free(void *data)
{
    struct case_result *result = data;
    g_free(result->name);
    g_clear_error(&result->failure);
    g_free(result->skipped);
    g_free(result);
}

void case_list_init(struct case_list *list)
{
    *list = (struct case_list){.cases = g_ptr_array_new_with_free_func(case_free),
                               .names = g_hash_table_new(g_str_hash, g_str_equal)};
}

void case_list_clear(struct case_list *list)
{
    g_hash_table_unref(list->names);
    g_ptr_array_unref(list->cases);
}

static char *usable_name(const char *given)
{
    g_autofree char *name = g_utf8_make_valid(*given ? given : "[unnamed]", -1);
    if (strlen(name) <= SUITE_MAX_NAME - NAME_ENDING_BYTES)
        return g_steal_pointer(&name);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, given, -1);
    *g_utf8_find_prev_char(name, name + SUITE_MAX_NAME - NAME_ENDING_BYTES) = '\0';
    return g_strdup_printf("%s...%.16s", name, hash);
}

struct case_result *case_list_add(struct case_list *list, const char *name)
{
    g_autofree char *usable = usable_name(name);
    struct case_result *result = g_new0(struct case_result, 1);
    result->name = g_strdup(usable);
    for (unsigned number = 2; g_hash_table_contains(list->names, result->name); number++) {
        g_free(result->name);
        result->name = g_strdup_printf("%s#%u", usable, number);
    }
    g_hash_table_add(list->names, result->name);
    g_ptr_array_add(list->cases, result);
    return result;
}

void case_list_open(struct case_list *list, const char *name)
{
    case_list_close(list);
    list->open = case_list_add(list, name);
    analysis_open_case(list->analysis, list->open->name);
    /* A process tells of its first look at a real clock alone, and likewise of the outside. */
    *list->variation &= ~(VARIATION_THREADS | VARIATION_PROCESSES | VARIATION_SEED);
}

void case_list_end_pass(struct case_list *list, uint64_t iterations)
{
    if (!list->open)
        return;
    struct costs counted = analysis_dump_case(list->analysis);
    if (list->open->passes++ == 0)
        list->open->cold = counted;
    list->open->iterations += iterations;
}

static bool is_undecided(const struct case_result *result)
{
    return result && !result->failure && !result->skipped;
}

void case_list_fail(struct case_list *list, const char *code, const char *detail)
{
    if (is_undecided(list->open))
        error_set(&list->open->failure, code, "%s", detail);
}

void case_list_skip(struct case_list *list, const char *reason)
{
    if (is_undecided(list->open))
        list->open->skipped = g_strdup(reason);
}

void case_list_close(struct case_list *list)
{
    if (!list->open)
        return;
    if (!list->open->passes)
        case_list_fail(list, "nothing_counted",
                       "The case ended without running its timed loop, or the harness was linked "
                       "with LTO, which hides where the loop starts.");
    list->open->variation = *list->variation;
    list->open = NULL;
    analysis_watch(list->analysis, false);
    analysis_open_case(list->analysis, NULL);
}

void case_list_drop_last(struct case_list *list)
{
    case_list_close(list);
    const struct case_result *last = list->cases->pdata[list->cases->len - 1];
    g_hash_table_remove(list->names, last->name);
    g_ptr_array_remove_index(list->cases, list->cases->len - 1);
}
