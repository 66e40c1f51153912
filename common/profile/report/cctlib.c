/* What CCTLib's ins_reuse_client writes: JSON objects one after another, here one a line. */
#include "common/profile/report/formats.h"

static void write_object(json_t *object, GString *out)
{
    report_write_json(object, out);
    json_decref(object);
}

static void write_command(const struct profile *profile, GString *out)
{
    g_autoptr(GString) args = g_string_new(NULL);
    for (size_t i = 0; i < profile->args.count; i++)
        g_string_append_printf(args, "%s%s", i ? " " : "", profile->args.items[i]);
    write_object(json_pack("{ss ss}", "exe", profile->program, "args", args->str), out);
}

static void write_histograms(const char *source, const struct stats *stats,
                             const struct histogram reuse[GRAINS], GString *out)
{
    static const struct {
        const char *metric;
        enum stat_id footprint;
    } grains[GRAINS] = {
        {"InsReuse", STAT_FOOTPRINT_INSTRUCTIONS},
        {"64B CacheLineReuse", STAT_FOOTPRINT_LINES},
        {"4K OS PageSizeReuse", STAT_FOOTPRINT_PAGES},
        {"2M Huge PageSizeReuse", STAT_FOOTPRINT_HUGE_PAGES},
    };
    for (int grain = 0; grain < GRAINS; grain++) {
        const uint64_t *bins = reuse[grain].bins;
        double total = 0;
        for (int bin = 0; bin < REUSE_BINS; bin++)
            total += (double)bins[bin];
        json_t *raw = json_array(), *relative = json_array();
        for (int bin = 0; bin < REUSE_BINS; bin++) {
            json_array_append_new(raw, json_integer((json_int_t)bins[bin]));
            json_array_append_new(relative, json_real(total > 0 ? (double)bins[bin] / total : 0));
        }
        json_int_t footprint = (json_int_t)stats->value[grains[grain].footprint];
        write_object(json_pack("{ss ss so so sI}", "Source", source, "Metric", grains[grain].metric,
                               "raw", raw, "relative", relative, "Footprint", footprint),
                     out);
    }
}

static json_t *function_names(struct profile_chain chain)
{
    json_t *names = json_array();
    for (size_t i = 0; i < chain.depth; i++)
        json_array_append_new(names, json_string(chain.frames[i].function));
    return names;
}

static json_t *ranked_pairs(const struct profile_evictions *evictions)
{
    json_t *ranked = json_array();
    for (size_t i = 0; i < MIN(evictions->by_context_count, OPTIONS_MAX_TOPN); i++) {
        const struct profile_context_pair *pair = &evictions->by_context[i];
        double percentage =
            evictions->total ? 100 * (double)pair->count / (double)evictions->total : 0;
        json_array_append_new(ranked,
                              json_pack("{sI sI sf so so}", "rank", (json_int_t)i + 1, "count",
                                        (json_int_t)pair->count, "percentage", percentage,
                                        "evicted", function_names(pair->evicted), "incoming",
                                        function_names(pair->incoming)));
    }
    return ranked;
}

/* That tool knows of a miss only by its pair, so its total is of the misses that evict. */
static void write_pairs(const struct profile *profile, GString *out)
{
    static const char *const metrics[LEVELS] = {"EvictionPairs_L1i", "EvictionPairs_L2",
                                                "EvictionPairs_L3", "EvictionPairs_iTLB"};
    const struct options *options = &profile->options;
    for (int level = 0; level < LEVELS; level++) {
        bool by_lines = level < CACHE_LEVELS && !options->capacity_pairs;
        const struct profile_evictions *evictions = &profile->evictions[level];
        json_int_t capacity = by_lines ? (json_int_t)options->caches[level].bytes / LINE_BYTES
                                       : options->capacities[level];
        write_object(json_pack("{ss sI sI so}", "Metric", metrics[level], "Capacity", capacity,
                               "TotalMisses", (json_int_t)evictions->total, "pairs",
                               ranked_pairs(evictions)),
                     out);
    }
}

static json_int_t microseconds(double seconds)
{
    return (json_int_t)(seconds * G_USEC_PER_SEC);
}

void report_write_cctlib(const struct profile *profile, GString *out)
{
    write_command(profile, out);
    for (size_t i = 0; i < profile->thread_count && !report_is_full(out); i++) {
        g_autofree char *source = g_strdup_printf("TID %zu", i);
        write_histograms(source, &profile->threads[i].stats, profile->threads[i].reuse, out);
    }
    write_histograms("Whole program", &profile->stats, profile->reuse, out);
    write_pairs(profile, out);
    write_object(json_pack("{sI sI sI}", "utime", microseconds(profile->user_seconds), "stime",
                           microseconds(profile->system_seconds), "RSS",
                           (json_int_t)profile->peak_rss_bytes / 1024),
                 out);
}
