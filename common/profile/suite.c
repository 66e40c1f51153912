#include "common/profile/suite.h"

#include <string.h>

#include "common/profile/profile.h"
#include "common/util/cleanup.h"

/* The members that a case takes from its suite. */
static const char *const shared_members[] = {"format",  "program", "model",    "engine",
                                             "modules", "usage",   "warnings", NULL};

/* NULL unless the value is a string of 1 to `most` bytes, none of them NUL. */
static const char *to_name(const json_t *value, size_t most)
{
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    return length > 0 && length <= most && strlen(text) == length ? text : NULL;
}

static const char *to_code(const json_t *value)
{
    const char *code = to_name(value, SUITE_MAX_CODE);
    return code && !code[strspn(code, "abcdefghijklmnopqrstuvwxyz0123456789_-")] ? code : NULL;
}

bool profile_is_suite(const json_t *profile)
{
    return json_object_get(profile, "suite") != NULL;
}

const char *profile_looks_like_suite(const json_t *profile)
{
    return to_code(json_object_get(profile, "looks_like_suite"));
}

const char *suite_harness_title(const char *harness)
{
    static const char *const titles[][2] = {
        {"google-benchmark", "Google Benchmark"},
        {"go", "Go"},
        {"criterion", "Criterion"},
        {"markers", "marked"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (strcmp(titles[i][0], harness) == 0)
            return titles[i][1];
    return harness;
}

json_t *suite_case_profile(const struct suite *suite, const struct suite_case *measured)
{
    json_t *profile = json_object();
    for (const char *const *name = shared_members; *name; name++) {
        json_t *shared = json_object_get(suite->profile, *name);
        if (shared)
            json_object_set(profile, *name, shared);
    }
    json_object_set_new(profile, "case", json_string(measured->name));
    json_object_update_missing(profile, (json_t *)measured->json);
    json_object_del(profile, "name");
    json_object_del(profile, "suite");
    return profile;
}

/* The messages go on from "in case 3 of the suite, ". */
static bool read_case(const struct suite *suite, const json_t *json, struct suite_case *each,
                      GError **error)
{
    *each = (struct suite_case){.code = "", .detail = "", .json = json};
    each->name = to_name(json_object_get(json, "name"), SUITE_MAX_NAME);
    if (!each->name)
        return fail(error, "bad_result", "the name is not text of 1 to %d bytes", SUITE_MAX_NAME);
    if (suite_find(suite, each->name))
        return fail(error, "bad_result", "the name is that of an earlier case");

    const json_t *problem = json_object_get(json, "error"), *why = json_object_get(json, "skipped");
    if (problem) {
        each->state = CASE_FAILED;
        each->code = to_code(json_object_get(problem, "code"));
        each->detail = json_string_value(json_object_get(problem, "detail"));
        return (each->code && each->detail) || fail(error, "bad_result", "\"error\" is malformed");
    }
    if (why) {
        each->state = CASE_SKIPPED;
        each->detail = json_string_value(why);
        return each->detail || fail(error, "bad_result", "\"skipped\" is malformed");
    }
    stats_read(&each->stats, json_object_get(json, "stats"));
    g_autoptr(json_t) profile = suite_case_profile(suite, each);
    return profile_is_valid(profile, error);
}

struct suite *suite_read(const json_t *profile, GError **error)
{
    const json_t *json = json_object_get(profile, "suite"), *cases = json_object_get(json, "cases");
    const char *harness = to_code(json_object_get(json, "harness"));
    if (!harness || !json_is_array(cases)) {
        error_set(error, "bad_result", "the profile's \"suite\" is malformed");
        return NULL;
    }
    if (json_array_size(cases) > SUITE_MAX_CASES) {
        error_set(error, "bad_result", "the suite has more than %d cases", SUITE_MAX_CASES);
        return NULL;
    }

    g_autoptr(suite_t) suite = g_new0(struct suite, 1);
    suite->harness = harness;
    suite->profile = json_incref((json_t *)profile);
    suite->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    suite->case_count = json_array_size(cases);
    suite->cases = g_new0(struct suite_case, suite->case_count);
    for (size_t i = 0; i < suite->case_count; i++) {
        struct suite_case *each = &suite->cases[i];
        if (!read_case(suite, json_array_get(cases, i), each, error)) {
            g_prefix_error(error, "in case %zu of the suite, ", i + 1);
            return NULL;
        }
        g_hash_table_insert(suite->by_name, (char *)each->name, each);
        suite->counts[each->state]++;
    }
    return g_steal_pointer(&suite);
}

void suite_free(struct suite *suite)
{
    if (!suite)
        return;
    g_hash_table_unref(suite->by_name);
    json_decref(suite->profile);
    g_free(suite->cases);
    g_free(suite);
}

const struct suite_case *suite_find(const struct suite *suite, const char *name)
{
    return g_hash_table_lookup(suite->by_name, name);
}
