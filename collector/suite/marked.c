#include "collector/suite/marked.h"

#include "collector/suite/driver.h"
#include "common/profile/suite.h"
#include "common/util/error.h"

const char *const marked_variables[] = {
    /* Without these, the plugins for pytest and Node.js send no markers. */
    "CODSPEED_ENV=runner",
    "CODSPEED_RUNNER_MODE=instrumentation",
    /* The Rust libraries panic without it, and put it in front of each name. */
    "CODSPEED_CARGO_WORKSPACE_ROOT=",
    NULL,
};

void marked_init(struct marked *marked)
{
    *marked =
        (struct marked){.cases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void marked_clear(struct marked *marked)
{
    g_hash_table_unref(marked->cases);
    g_free(marked->unselected);
}

/* CodSpeed's libraries report their own name and version with a dump. */
static bool names_case(const char *name)
{
    return !g_str_has_prefix(name, "Metadata: ");
}

const char *marked_case_of_dump(const char *name, void *data)
{
    struct driver *driver = data;
    struct marked *marked = &driver->marked;
    if (!names_case(name))
        return NULL;
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    if (!options_select_case(driver->request->options, shown)) {
        if (!marked->unselected)
            marked->unselected = g_steal_pointer(&shown);
        return NULL;
    }
    if (!g_hash_table_contains(marked->cases, name)) {
        size_t count = driver->cases.cases->len + 1;
        if (!driver_check_count(driver, count, count))
            return NULL;
        g_hash_table_insert(marked->cases, g_strdup(name),
                            case_list_add(&driver->cases, name)->name);
    }
    return marked->last = g_hash_table_lookup(marked->cases, name);
}

static void add_failed_case(struct driver *driver, const GError *failure)
{
    error_set(&case_list_add(&driver->cases, "[unfinished]")->failure, error_code(failure),
              "%s Any later cases did not run. The last one measured was %s.", failure->message,
              driver->marked.last);
    driver->ending->wait_status = 0;
}

void marked_conclude(struct driver *driver)
{
    const struct ending *ending = driver->ending;
    g_autoptr(GError) failure =
        failure_explain(&driver->destination->evidence, ending->wait_status, ending->place);
    guint count = driver->cases.cases->len;
    /* With no case, or no room for another, the failure stays the job's own. */
    if (failure && count > 0 && count < SUITE_MAX_CASES)
        add_failed_case(driver, failure);
    if (failure || count > 0)
        return;
    if (driver->marked.unselected)
        driver_fail(driver, "no_cases",
                    "The option `cases` matches none of the program's named dumps. It is a shell "
                    "pattern for a case's whole name, and the first name was %s.",
                    driver->marked.unselected);
    else
        driver_fail(
            driver, "no_cases",
            "The program is no suite: it uses no harness that Fetchline knows, and ended no "
            "case with CALLGRIND_DUMP_STATS_AT. If it has a harness, check that it is not "
            "stripped. If it has markers, check that it was not built with -DNVALGRIND.");
}

bool marked_has_cases(const struct results *results)
{
    for (guint i = 0; i < results->regions->len; i++)
        if (names_case(g_array_index(results->regions, struct region_result, i).name))
            return true;
    return false;
}
