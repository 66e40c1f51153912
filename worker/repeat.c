#include "worker/repeat.h"

#include <string.h>

#include "common/profile/options.h"
#include "common/profile/variation.h"
#include "common/protocol/packet.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    MAX_KEPT_BYTES = 1 << 30
};

/* The text is far smaller than its parsed form, so only the statistics stay parsed. */
struct kept_run {
    json_t *stats;
    json_t *cases; /* by name: the `place` of each in the suite, and its `stats` or `error` */
    GBytes *profile;
};

/* One run of the whole program, or of one case. */
struct sample {
    guint run;
    json_t *stats;
};

struct repeat {
    GArray *runs; /* of struct kept_run */
    size_t bytes;
    bool varies_seed; /* the first run had a fixed schedule, which another seed changes */
    uint64_t first_seed;
};

static void clear_run(void *element)
{
    struct kept_run *run = element;
    json_decref(run->stats);
    json_decref(run->cases);
    g_bytes_unref(run->profile);
}

struct repeat *repeat_new(void)
{
    struct repeat *repeat = g_new0(struct repeat, 1);
    repeat->runs = g_array_new(FALSE, FALSE, sizeof(struct kept_run));
    g_array_set_clear_func(repeat->runs, clear_run);
    return repeat;
}

void repeat_free(struct repeat *repeat)
{
    g_array_unref(repeat->runs);
    g_free(repeat);
}

static json_t *parse(GBytes *profile)
{
    return json_loadb(g_bytes_get_data(profile, NULL), g_bytes_get_size(profile), 0, NULL);
}

static json_t *cases_of(const json_t *profile)
{
    return json_object_get(json_object_get(profile, "suite"), "cases");
}

static json_t *index_cases(const json_t *profile)
{
    json_t *index = json_object(), *each;
    size_t place;
    json_array_foreach (cases_of(profile), place, each)
        json_object_set_new(index, json_string_value(json_object_get(each, "name")),
                            json_pack("{s:I, s:O*, s:O*}", "place", (json_int_t)place, "stats",
                                      json_object_get(each, "stats"), "error",
                                      json_object_get(each, "error")));
    return index;
}

bool repeat_add(struct repeat *repeat, GBytes *profile, GError **error)
{
    repeat->bytes += g_bytes_get_size(profile);
    if (repeat->bytes > MAX_KEPT_BYTES)
        return fail(error, "profile_limit",
                    "The runs' profiles are larger than %d MiB together. Lower `repeat` or `topn`.",
                    MAX_KEPT_BYTES >> 20);
    g_autoptr(json_t) parsed = parse(profile);
    json_t *stats = json_object_get(parsed, "stats");
    if (!json_is_object(stats))
        return fail(error, "bad_result", "The collector sent a profile without statistics.");
    if (repeat->runs->len == 0) {
        repeat->varies_seed = variation_of_profile(parsed) & VARIATION_SEED;
        const json_t *options = json_object_get(json_object_get(parsed, "model"), "options");
        repeat->first_seed = json_integer_value(json_object_get(options, "seed"));
    }
    struct kept_run run = {json_incref(stats), index_cases(parsed), g_bytes_ref(profile)};
    g_array_append_val(repeat->runs, run);
    return true;
}

unsigned repeat_next_seed_offset(const struct repeat *repeat)
{
    return repeat->varies_seed ? repeat->runs->len : 0;
}

/* Counts are compared as integers, since a double holds only 53 bits of one. */
static int compare_numbers(const json_t *a, const json_t *b)
{
    if (json_is_integer(a) && json_is_integer(b))
        return (json_integer_value(a) > json_integer_value(b)) -
               (json_integer_value(a) < json_integer_value(b));
    return (json_number_value(a) > json_number_value(b)) -
           (json_number_value(a) < json_number_value(b));
}

static int compare_stat(const struct sample *a, const struct sample *b, const char *name)
{
    return compare_numbers(json_object_get(a->stats, name), json_object_get(b->stats, name));
}

static int compare_runs(const void *a, const void *b)
{
    int order = compare_stat(a, b, "l1i.misses");
    return order ? order : compare_stat(a, b, "instructions");
}

static json_t *range_of(const GArray *samples, const char *name, json_t *median)
{
    json_t *least = median, *most = median;
    for (size_t i = 0; i < samples->len; i++) {
        json_t *value = json_object_get(g_array_index(samples, struct sample, i).stats, name);
        if (json_is_number(value) && compare_numbers(value, least) < 0)
            least = value;
        if (json_is_number(value) && compare_numbers(value, most) > 0)
            most = value;
    }
    return json_pack("{s:O, s:O}", "min", least, "max", most);
}

static json_t *describe(const GArray *samples, json_t *median_stats)
{
    json_t *spread = json_object();
    bool unstable = false;
    const char *name;
    json_t *value;
    json_object_foreach (median_stats, name, value) {
        if (!json_is_number(value))
            continue;
        json_t *range = range_of(samples, name, value);
        unstable |= !json_equal(json_object_get(range, "min"), json_object_get(range, "max"));
        json_object_set_new(spread, name, range);
    }
    return json_pack("{s:i, s:b, s:o}", "runs", (int)samples->len, "unstable", unstable, "spread",
                     spread);
}

static const struct kept_run *run_at(const struct repeat *repeat, guint index)
{
    return &g_array_index(repeat->runs, struct kept_run, index);
}

/* The run to take something from, and the `repeat` to give it, which may be NULL. */
struct choice {
    guint run;
    json_t *repeat;
};

/* For the case of this name, or with NULL for the whole. If no run measured it, it stays `usual`.
 */
static struct choice choose(const struct repeat *repeat, const char *name, guint usual)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct sample));
    for (guint i = 0; i < repeat->runs->len; i++) {
        const json_t *own = json_object_get(run_at(repeat, i)->cases, name);
        if (json_object_get(own, "error"))
            return (struct choice){i, NULL};
        struct sample sample = {i, name ? json_object_get(own, "stats") : run_at(repeat, i)->stats};
        if (sample.stats)
            g_array_append_val(samples, sample);
    }
    if (samples->len == 0)
        return (struct choice){usual, NULL};
    g_array_sort(samples, compare_runs);
    const struct sample *median = &g_array_index(samples, struct sample, (samples->len - 1) / 2);
    json_t *described = describe(samples, median->stats);
    if (repeat->varies_seed)
        json_object_set_new(
            described, "seed",
            json_integer((json_int_t)options_shift_seed(repeat->first_seed, median->run)));
    return (struct choice){median->run, described};
}

static const char *name_at(const json_t *cases, size_t place)
{
    return json_string_value(json_object_get(json_array_get(cases, place), "name"));
}

/* Puts each case's own median in `cases`, which are of run `usual`. Parses one run at a time. */
static void choose_cases(const struct repeat *repeat, json_t *cases, guint usual)
{
    size_t count = json_array_size(cases);
    g_autofree struct choice *choices = g_new(struct choice, count + 1);
    for (size_t i = 0; i < count; i++)
        choices[i] = name_at(cases, i) ? choose(repeat, name_at(cases, i), usual)
                                       : (struct choice){usual, NULL};
    for (guint run = 0; run < repeat->runs->len; run++) {
        g_autoptr(json_t) other = NULL;
        for (size_t i = 0; run != usual && i < count; i++) {
            if (choices[i].run != run)
                continue;
            other = other ? other : parse(run_at(repeat, run)->profile);
            const json_t *own = json_object_get(run_at(repeat, run)->cases, name_at(cases, i));
            size_t place = json_integer_value(json_object_get(own, "place"));
            json_array_set(cases, i, json_array_get(cases_of(other), place));
        }
    }
    for (size_t i = 0; i < count; i++)
        if (choices[i].repeat)
            json_object_set_new(json_array_get(cases, i), "repeat", choices[i].repeat);
}

GBytes *repeat_median(struct repeat *repeat, GError **error)
{
    struct choice median = choose(repeat, NULL, 0);
    g_autoptr(json_t) profile = parse(run_at(repeat, median.run)->profile);
    json_object_set_new(profile, "repeat", median.repeat);
    choose_cases(repeat, cases_of(profile), median.run);
    g_autofree char *text = json_dumps(profile, JSON_COMPACT);
    size_t size = strlen(text);
    if (size <= PACKET_MAX_PROFILE_BYTES)
        return g_bytes_new_take(g_steal_pointer(&text), size);
    error_set(error, "profile_limit",
              "With the spread of its runs, the profile is larger than %d MiB. Lower `topn`.",
              PACKET_MAX_PROFILE_BYTES >> 20);
    return NULL;
}
