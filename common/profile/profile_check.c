/*
 * Whether JSON is a profile. Stored profiles must keep opening, so these checks can never get
 * stricter.
 */
#include "common/profile/json_count.h"
#include "common/profile/profile.h"
#include "common/util/error.h"

static bool format_is_valid(json_t *format)
{
    return json_integer_value(format) == 1;
}

static bool stats_are_valid(json_t *stats)
{
    const char *name;
    json_t *value;
    json_object_foreach (stats, name, value) {
        const struct statistic *statistic = stats_find(name);
        if (!statistic ||
            !(statistic->kind == STAT_KIND_RATIO ? json_is_number(value) : is_count(value)))
            return false;
    }
    return json_object_get(stats, stat_name(STAT_INSTRUCTIONS)) &&
           json_object_get(stats, stat_name(STAT_L1I_MISSES));
}

static bool reuse_is_valid(json_t *reuse)
{
    for (int grain = 0; grain < GRAINS; grain++) {
        const json_t *histogram = json_object_get(reuse, grain_names[grain]);
        const json_t *bins = json_object_get(histogram, "bins");
        if (json_array_size(bins) != REUSE_BINS || !is_count(json_object_get(histogram, "cold")))
            return false;
        for (size_t bin = 0; bin < REUSE_BINS; bin++)
            if (!is_count(json_array_get(bins, bin)))
                return false;
    }
    return json_object_size(reuse) == GRAINS;
}

static bool functions_are_valid(json_t *functions)
{
    size_t index;
    const json_t *function;
    json_array_foreach (functions, index, function) {
        const json_t *name = json_object_get(function, "name");
        const json_t *stats = json_object_get(function, "stats");
        if (!json_is_string(name) || !json_is_object(stats))
            return false;
    }
    return json_is_array(functions);
}

static bool evictions_are_valid(json_t *evictions)
{
    for (int level = 0; level < LEVELS; level++) {
        const json_t *pairs =
            json_object_get(json_object_get(evictions, level_names[level]), "by_function");
        for (size_t i = 0; i < MIN(json_array_size(pairs), PROFILE_CHECKED_PAIRS); i++) {
            const json_t *pair = json_array_get(pairs, i);
            if (!is_count(json_object_get(pair, "count")) ||
                !json_string_value(json_object_get(pair, "evicted")) ||
                !json_string_value(json_object_get(pair, "incoming")))
                return false;
        }
    }
    return true;
}

bool profile_is_valid(const json_t *json, GError **error)
{
    static const struct {
        const char *name;
        bool (*is_valid)(json_t *member);
    } members[] = {
        {"format", format_is_valid},        {"stats", stats_are_valid},
        {"reuse", reuse_is_valid},          {"functions", functions_are_valid},
        {"evictions", evictions_are_valid},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (!members[i].is_valid(json_object_get(json, members[i].name)))
            return fail(error, "bad_result", "the profile's \"%s\" is malformed", members[i].name);
    return true;
}
