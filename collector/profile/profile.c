#include "collector/profile/profile.h"

#include "collector/profile/builder.h"
#include "common/profile/stats.h"
#include "common/protocol/packet.h"
#include "common/util/text.h"

enum {
    FORMAT = 1,
    /* Rises whenever a run would be counted differently, so that baselines are profiled again. */
    MODEL_VERSION = 4,
    /* Left for `program` and the other members that the run and the worker add. */
    RESERVED_BYTES = 4 << 20,
    MAX_MODULE_BYTES = 2 << 20,
    MAX_REGION_BYTES = 32 << 20,

    /* How the bytes that are left after the fixed parts are shared, in percent. */
    FUNCTIONS_SHARE = 34,
    CONTEXTS_SHARE = 18,
    CALLS_SHARE = 8,
    EVICTIONS_SHARE = 40,

    SNAPSHOT_PAIRS = 5,
    SNAPSHOT_LEVEL_BYTES = 16 << 10,
};

G_STATIC_ASSERT(FUNCTIONS_SHARE + CONTEXTS_SHARE + CALLS_SHARE + EVICTIONS_SHARE == 100);

static void put_tally(json_t *object, const struct tally *tally)
{
    json_object_set_new(object, "stats", stats_to_json(tally));
    json_object_set_new(object, "reuse", stats_reuse_to_json(tally));
}

static int compare_modules(const void *left, const void *right)
{
    return module_compare(*(struct module *const *)left, *(struct module *const *)right);
}

static json_t *build_modules(const struct codemap *codemap)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    const struct module *module;
    for (uint32_t id = 0; (module = codemap_module(codemap, id)); id++)
        if (module->ran && !module->run_time)
            g_ptr_array_add(files, (void *)module);
    g_ptr_array_sort(files, compare_modules);

    json_t *modules = json_array();
    size_t bytes = MAX_MODULE_BYTES;
    for (size_t i = 0; i < files->len; i++) {
        module = files->pdata[i];
        append_within(modules,
                      json_pack("{ss ss? ss* sb ss* ss* so*}", "name", module->name, "build_id",
                                module->build_id, "sha256", module->sha256, "system",
                                module->system, "toolchain", toolchain_name(module->toolchain),
                                "compiler", module->compiler, "stripped",
                                module->stripped ? json_true() : NULL),
                      &bytes);
    }
    return modules;
}

static json_t *build_threads(const struct results *results)
{
    json_t *threads = json_array();
    for (size_t i = 0; i < results->threads->len; i++) {
        const struct thread_result *thread =
            &g_array_index(results->threads, struct thread_result, i);
        g_autofree char *program = g_path_get_basename(thread->program);
        json_t *row = json_object();
        put_count(row, "process", thread->process);
        put_count(row, "thread", thread->thread);
        json_object_set_new(row, "program", text_to_json(program));
        put_tally(row, &thread->tally);
        json_array_append_new(threads, row);
    }
    return threads;
}

static json_t *build_regions(const struct results *results)
{
    json_t *regions = json_array();
    size_t bytes = MAX_REGION_BYTES;
    for (size_t i = 0; i < results->regions->len; i++) {
        const struct region_result *region =
            &g_array_index(results->regions, struct region_result, i);
        json_t *row = json_object();
        json_object_set_new(row, "name", text_to_json(region->name));
        put_count(row, "dumps", region->dumps);
        put_tally(row, &region->tally);
        if (!append_within(regions, row, &bytes))
            break;
    }
    return regions;
}

/* A suite lists its regions as cases. */
static void put_totals(json_t *profile, const struct results *results, bool of_suite)
{
    put_tally(profile, &results->tally);
    json_object_set_new(profile, "miss_curve", stats_miss_curve_to_json(&results->tally));
    json_object_set_new(profile, "threads", build_threads(results));
    json_t *regions = of_suite ? json_array() : build_regions(results);
    bool regions_folded =
        results->regions_folded || (!of_suite && json_array_size(regions) < results->regions->len);
    json_object_set_new(profile, "regions", regions);
    json_object_set_new(profile, "folded",
                        json_pack("{sb sb sb}", "contexts", results->contexts_folded, "pairs",
                                  results->pairs_folded, "regions", regions_folded));
}

json_t *profile_build(struct analysis *analysis, struct codemap *codemap,
                      const struct options *options)
{
    const struct results *results = analysis_results(analysis);
    codemap_finish(codemap, results);

    json_t *profile =
        json_pack("{si s{si so} so}", "format", FORMAT, "model", "version", MODEL_VERSION,
                  "options", options_to_json(options), "modules", build_modules(codemap));
    put_totals(profile, results, options->suite);

    /* The fixed parts are bounded by their limits, and leave a part of the whole. */
    size_t taken =
        RESERVED_BYTES + json_bytes(profile) + (options->suite ? PROFILE_CASES_BYTES : 0);
    size_t percent = (PACKET_MAX_PROFILE_BYTES - MIN(taken, PACKET_MAX_PROFILE_BYTES)) / 100;
    struct builder builder;
    builder_init(&builder, results, codemap, options);
    json_object_set_new(profile, "functions", build_functions(&builder, FUNCTIONS_SHARE * percent));
    json_object_set_new(profile, "evictions", build_evictions(&builder, EVICTIONS_SHARE * percent));
    json_object_set_new(profile, "contexts", build_contexts(&builder, CONTEXTS_SHARE * percent));
    json_object_set_new(profile, "code_map", build_code_map(&builder, CALLS_SHARE * percent));
    builder_clear(&builder);
    return profile;
}

/* Each table may take a part of what those before it have left. Comparisons need functions most. */
void profile_add_case(json_t *entry, const struct results *results, const struct codemap *codemap,
                      const struct options *options, size_t bytes)
{
    static const struct {
        const char *name;
        json_t *(*build)(struct builder *builder, size_t bytes);
        size_t percent;
    } tables[] = {{"functions", build_functions, 75},
                  {"contexts", build_contexts, 40},
                  {"code_map", build_case_code_map, 25},
                  {"evictions", build_evictions, 100}};
    put_totals(entry, results, true);
    struct builder builder;
    builder_init(&builder, results, codemap, options);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        json_t *table = tables[i].build(&builder, bytes * tables[i].percent / 100);
        json_object_set_new(entry, tables[i].name, table);
        bytes -= MIN(bytes, json_bytes(table));
    }
    builder_clear(&builder);
}

json_t *profile_snapshot(struct analysis *analysis, struct codemap *codemap,
                         const struct options *options)
{
    uint32_t top = MIN(options->topn, SNAPSHOT_PAIRS);
    const struct results *results = analysis_snapshot(analysis, top);
    struct builder builder;
    builder_init(&builder, results, codemap, options);
    json_t *snapshot = json_object(), *evictions = json_object();
    put_tally(snapshot, &results->tally);
    for (int level = 0; level < LEVELS; level++)
        json_object_set_new(evictions, level_names[level],
                            build_context_pairs(&builder, level, top, SNAPSHOT_LEVEL_BYTES));
    json_object_set_new(snapshot, "evictions", evictions);
    builder_clear(&builder);
    return snapshot;
}
