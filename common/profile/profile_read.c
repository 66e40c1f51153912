/*
 * From a profile's JSON to struct profile. jansson's getters take NULL and any type, so a member
 * that is absent or malformed reads as empty without a test of its own.
 */
#include "common/profile/json_count.h"
#include "common/profile/profile.h"
#include "common/util/error.h"

enum {
    STRING_CHUNK_BYTES = 16 << 10,
};

const char *const ranked_layout_names[LAYOUTS_RANKED] = {"linked", "call_graph", "order",
                                                         "old_order", "no_order"};

static const double MAX_SECONDS = 1e12; /* its microseconds fit in an int64_t */

static const struct profile_frame unknown_frame = {
    .function = "", .module = "", .file = "", .offset = ""};

static uint64_t to_count(const json_t *value)
{
    json_int_t number = json_integer_value(value);
    return CLAMP(number, 0, (json_int_t)STAT_MAX);
}

static uint64_t get_count(const json_t *object, const char *key)
{
    return to_count(json_object_get(object, key));
}

static double get_real(const json_t *object, const char *key, double most)
{
    double number = json_number_value(json_object_get(object, key));
    return CLAMP(number, 0, most);
}

static bool get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static const char *to_text(struct profile *profile, const json_t *value)
{
    const char *text = json_string_value(value);
    return text && *text ? g_string_chunk_insert(profile->strings, text) : "";
}

static const char *get_text(struct profile *profile, const json_t *object, const char *key)
{
    return to_text(profile, json_object_get(object, key));
}

static bool is_index(const json_t *value, size_t count)
{
    return is_count(value) && (size_t)json_integer_value(value) < count;
}

static void *new_array(struct profile *profile, size_t count, size_t size)
{
    if (count == 0)
        return NULL;
    void *array = g_malloc0_n(count, size);
    g_ptr_array_add(profile->arrays, array);
    return array;
}

/*
 * The length of an array whose rows are all of one type, or else 0. A table of bare numbers would
 * take far more memory as structs than it does as JSON.
 */
static size_t count_rows(const json_t *rows, json_type type)
{
    size_t count = json_array_size(rows);
    for (size_t i = 0; i < count; i++)
        if (json_typeof(json_array_get(rows, i)) != type)
            return 0;
    return count;
}

typedef void row_reader(struct profile *profile, const json_t *json, void *row);

static const void *read_rows(struct profile *profile, const json_t *rows, size_t count,
                             size_t row_size, row_reader *read_row)
{
    char *array = new_array(profile, count, row_size);
    for (size_t i = 0; i < count; i++)
        read_row(profile, json_array_get(rows, i), array + i * row_size);
    return array;
}

/* Sets the lvalues `array` and `count` from a JSON array of objects, up to `most` of them. */
#define READ_FIRST_ROWS(profile, rows, most, array, count, read_row)                               \
    ((count) = count_rows(rows, JSON_OBJECT), (count) = MIN(count, most),                          \
     (array) = read_rows(profile, rows, count, sizeof *(array), read_row))

#define READ_ROWS(profile, rows, array, count, read_row)                                           \
    READ_FIRST_ROWS(profile, rows, SIZE_MAX, array, count, read_row)

static struct profile_strings read_strings(struct profile *profile, const json_t *strings)
{
    size_t count = json_array_size(strings);
    const char **items = new_array(profile, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = to_text(profile, json_array_get(strings, i));
    return (struct profile_strings){items, count};
}

static void read_row_stats(const json_t *json, struct row_stats *stats)
{
    for (int i = 0; json && i < ROW_STATS; i++)
        stats->count[i] = get_count(json, stat_name(row_stat_ids[i]));
}

static void read_reuse(const json_t *json, struct histogram reuse[GRAINS])
{
    for (int grain = 0; grain < GRAINS; grain++) {
        const json_t *histogram = json_object_get(json, grain_names[grain]);
        const json_t *bins = json_object_get(histogram, "bins");
        for (size_t bin = 0; bin < REUSE_BINS; bin++)
            reuse[grain].bins[bin] = to_count(json_array_get(bins, bin));
        reuse[grain].cold = get_count(histogram, "cold");
    }
}

static void read_region(struct profile *profile, const json_t *json, void *row)
{
    struct profile_section *region = row;
    region->name = get_text(profile, json, "name");
    stats_read(&region->stats, json_object_get(json, "stats"));
    read_reuse(json_object_get(json, "reuse"), region->reuse);
}

static void read_thread(struct profile *profile, const json_t *json, void *row)
{
    struct profile_section *thread = row;
    read_region(profile, json, thread);
    thread->name = get_text(profile, json, "program");
    thread->process = get_count(json, "process");
    thread->thread = get_count(json, "thread");
}

static enum toolchain to_toolchain(const json_t *name)
{
    for (enum toolchain toolchain = 0; toolchain < TOOLCHAINS; toolchain++)
        if (g_strcmp0(json_string_value(name), toolchain_name(toolchain)) == 0)
            return toolchain;
    return TOOLCHAIN_OTHER;
}

static void read_module(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_module *)row = (struct profile_module){
        .name = get_text(profile, json, "name"),
        .build_id = get_text(profile, json, "build_id"),
        .sha256 = get_text(profile, json, "sha256"),
        .compiler = get_text(profile, json, "compiler"),
        .system = get_flag(json, "system"),
        .stripped = get_flag(json, "stripped"),
        .toolchain = to_toolchain(json_object_get(json, "toolchain")),
    };
}

static void read_curve_point(G_GNUC_UNUSED struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_curve_point *)row = (struct profile_curve_point){
        .bytes = get_count(json, "bytes"),
        .misses = get_count(json, "misses"),
        .ratio = get_real(json, "ratio", 1),
    };
}

static void read_line(struct profile *profile, const json_t *json, void *row)
{
    struct profile_line *line = row;
    line->file = get_text(profile, json, "file");
    line->line = get_count(json, "line");
    read_row_stats(json_object_get(json, "stats"), &line->stats);
}

static void read_function(struct profile *profile, const json_t *json, void *row)
{
    struct profile_function *function = row;
    function->name = get_text(profile, json, "name");
    function->id = get_text(profile, json, "id");
    function->module = get_text(profile, json, "module");
    function->file = get_text(profile, json, "file");
    function->offset = get_text(profile, json, "offset");
    function->address = g_ascii_strtoull(function->offset, NULL, 16);
    function->size = get_count(json, "size");
    function->line = get_count(json, "line");
    function->code_hash = get_text(profile, json, "code_hash");
    function->static_libc = get_flag(json, "static_libc");
    read_row_stats(json_object_get(json, "stats"), &function->stats);
    const json_t *lines = json_object_get(json, "lines");
    READ_ROWS(profile, lines, function->lines, function->line_count, read_line);
}

static void read_frame(struct profile *profile, const json_t *json, void *row)
{
    struct profile_frame *frame = row;
    frame->function = get_text(profile, json, "function");
    frame->module = get_text(profile, json, "module");
    frame->file = get_text(profile, json, "file");
    frame->offset = get_text(profile, json, "offset");
    frame->address = g_ascii_strtoull(frame->offset, NULL, 16);
    frame->line = get_count(json, "line");
    frame->inlined = get_flag(json, "inlined");
}

static struct profile_chain read_chain(struct profile *profile, const json_t *frames)
{
    struct profile_chain chain;
    READ_ROWS(profile, frames, chain.frames, chain.depth, read_frame);
    return chain;
}

static void read_context_pair(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_context_pair *)row = (struct profile_context_pair){
        .count = get_count(json, "count"),
        .evicted = read_chain(profile, json_object_get(json, "evicted")),
        .incoming = read_chain(profile, json_object_get(json, "incoming")),
    };
}

static void read_function_pair(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_function_pair *)row = (struct profile_function_pair){
        .count = get_count(json, "count"),
        .evicted = get_text(profile, json, "evicted"),
        .incoming = get_text(profile, json, "incoming"),
        .evicted_id = get_text(profile, json, "evicted_id"),
        .incoming_id = get_text(profile, json, "incoming_id"),
    };
}

static const struct profile_frame *frame_at(struct profile_chain table, const json_t *index)
{
    return is_index(index, table.depth) ? &table.frames[json_integer_value(index)] : &unknown_frame;
}

static struct profile_path read_path(struct profile *profile, struct profile_chain table,
                                     const json_t *indexes)
{
    size_t depth = MIN(json_array_size(indexes), PROFILE_MAX_STACK);
    const struct profile_frame **frames =
        new_array(profile, depth, sizeof(const struct profile_frame *));
    for (size_t i = 0; i < depth; i++)
        frames[i] = frame_at(table, json_array_get(indexes, i));
    return (struct profile_path){frames, depth};
}

/* A pair's first path is its heaviest. */
static void read_pair_paths(struct profile *profile, const json_t *json,
                            struct profile_function_pair *pairs, size_t count)
{
    struct profile_chain frames = read_chain(profile, json_object_get(json, "frames"));
    size_t i;
    const json_t *path;
    json_array_foreach (json_object_get(json, "paths"), i, path) {
        const json_t *index = json_object_get(path, "pair");
        struct profile_function_pair *pair =
            is_index(index, count) ? &pairs[json_integer_value(index)] : NULL;
        if (pair && pair->evicted_path.depth == 0) {
            pair->evicted_path = read_path(profile, frames, json_object_get(path, "evicted"));
            pair->incoming_path = read_path(profile, frames, json_object_get(path, "incoming"));
        }
    }
}

static void read_evictions(struct profile *profile, const json_t *json, unsigned parts,
                           struct profile_evictions *evictions)
{
    evictions->total = get_count(json, "total");
    evictions->by_function_other = get_count(json, "by_function_other");

    /* The pairs that were checked stay, even if a later one is malformed. */
    const json_t *rows = json_object_get(json, "by_function");
    evictions->by_function_count =
        MAX(count_rows(rows, JSON_OBJECT), MIN(json_array_size(rows), PROFILE_CHECKED_PAIRS));
    evictions->by_function = read_rows(profile, rows, evictions->by_function_count,
                                       sizeof *evictions->by_function, read_function_pair);

    if (!(parts & PROFILE_CONTEXT_PAIRS))
        return;
    rows = json_object_get(json, "pairs");
    READ_ROWS(profile, rows, evictions->by_context, evictions->by_context_count, read_context_pair);
    read_pair_paths(profile, json_object_get(json, "by_function_paths"),
                    (struct profile_function_pair *)evictions->by_function,
                    evictions->by_function_count);
}

static void read_contexts(struct profile *profile, const json_t *json)
{
    struct profile_chain frames = read_chain(profile, json_object_get(json, "frames"));
    const json_t *nodes = json_object_get(json, "nodes");
    profile->context_count = count_rows(nodes, JSON_OBJECT);
    struct profile_context *contexts = new_array(profile, profile->context_count, sizeof *contexts);
    profile->contexts = contexts;
    for (size_t i = 0; i < profile->context_count; i++) {
        const json_t *node = json_array_get(nodes, i);
        const json_t *parent = json_object_get(node, "parent"),
                     *sites = json_object_get(node, "call");
        size_t depth = json_array_size(sites);
        const struct profile_frame **call = new_array(profile, depth, sizeof(void *));
        for (size_t site = 0; site < depth; site++)
            call[site] = frame_at(frames, json_array_get(sites, site));
        contexts[i] = (struct profile_context){
            .parent = is_index(parent, i) ? &contexts[json_integer_value(parent)] : NULL,
            .frame = frame_at(frames, json_object_get(node, "frame")),
            .call = call,
            .call_depth = depth,
        };
        read_row_stats(json_object_get(node, "stats"), &contexts[i].stats);
        read_row_stats(json_object_get(node, "folded_stats"), &contexts[i].folded);
    }
}

static void read_call(struct profile *profile, const json_t *json, void *row)
{
    const json_t *site = json_array_get(json_object_get(json, "called_at"), 0);
    *(struct profile_call *)row = (struct profile_call){
        .caller = get_text(profile, json, "caller"),
        .callee = get_text(profile, json, "callee"),
        .module = get_text(profile, json, "module"),
        .inlined = get_count(json, "inlined"),
        .called = get_count(json, "called"),
        .file = get_text(profile, site, "file"),
        .line = get_count(site, "line"),
    };
}

static void read_code_map(struct profile *profile, const json_t *json, unsigned parts)
{
    profile->code_map_bytes = get_count(json, "bytes");
    profile->code_bytes = get_count(json, "code_bytes");
    const json_t *calls = parts & PROFILE_CALLS ? json_object_get(json, "calls") : NULL;
    READ_ROWS(profile, calls, profile->calls, profile->call_count, read_call);
}

static void read_advised_function(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_advised_function *)row = (struct profile_advised_function){
        .name = get_text(profile, json, "name"),
        .module = get_text(profile, json, "module"),
        .id = get_text(profile, json, "id"),
        .misses = get_count(json, "misses"),
    };
}

static void read_advice_step(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_advice_step *)row = (struct profile_advice_step){
        .text = get_text(profile, json, "text"),
        .flags = get_text(profile, json, "flags"),
    };
}

static void read_advice(struct profile *profile, const json_t *json, void *row)
{
    struct profile_advice *advice = row;
    advice->kind = get_text(profile, json, "kind");
    advice->summary = get_text(profile, json, "summary");
    advice->module = get_text(profile, json, "module");
    advice->misses = get_count(json, "misses");
    READ_ROWS(profile, json_object_get(json, "functions"), advice->functions,
              advice->function_count, read_advised_function);
    READ_ROWS(profile, json_object_get(json, "steps"), advice->steps, advice->step_count,
              read_advice_step);
}

static void read_symbol(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_symbol *)row = (struct profile_symbol){
        .name = get_text(profile, json, "name"),
        .copy = get_count(json, "copy"),
        .aliases = read_strings(profile, json_object_get(json, "aliases")),
        .split = get_flag(json, "split"),
    };
}

/* Among those of the order that is being read. */
static const struct profile_symbol *symbol_at(const struct profile *profile, const json_t *index)
{
    const struct profile_order *order = &profile->layout.orders[profile->layout.order_count - 1];
    return is_index(index, order->symbol_count) ? &order->symbols[json_integer_value(index)] : NULL;
}

static void read_layout_call(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_edge *)row = (struct profile_edge){
        .from = symbol_at(profile, json_array_get(json, 0)),
        .to = symbol_at(profile, json_array_get(json, 1)),
        .count = to_count(json_array_get(json, 2)),
    };
}

static void read_layout_branch(struct profile *profile, const json_t *json, void *row)
{
    *(struct profile_edge *)row = (struct profile_edge){
        .from = symbol_at(profile, json_array_get(json, 0)),
        .from_offset = to_count(json_array_get(json, 1)),
        .to = symbol_at(profile, json_array_get(json, 2)),
        .to_offset = to_count(json_array_get(json, 3)),
        .count = to_count(json_array_get(json, 4)),
    };
}

static struct layout_misses read_layout_misses(const json_t *json)
{
    return (struct layout_misses){get_count(json, "l1i.misses"), get_count(json, "itlb.misses")};
}

static void read_ranking(const json_t *json, struct layout_ranking *ranking)
{
    for (int kind = 0; kind < LAYOUTS_RANKED; kind++) {
        const json_t *row = json_object_get(json, ranked_layout_names[kind]);
        const json_t *benchmarks = json_object_get(row, "benchmarks");
        struct layout_score *score = &ranking->scores[kind];
        score->known = json_is_object(row);
        score->in_place = read_layout_misses(row);
        score->shifted = read_layout_misses(json_object_get(row, "shifted"));
        size_t count = MIN(json_array_size(benchmarks), G_N_ELEMENTS(score->benchmarks));
        for (size_t i = 0; i < count; i++)
            score->benchmarks[i] = read_layout_misses(json_array_get(benchmarks, i));
        ranking->benchmarks = MAX(ranking->benchmarks, count);
    }
}

static struct profile_strings read_caveats(struct profile *profile, const json_t *json)
{
    struct profile_strings caveats = read_strings(profile, json_object_get(json, "caveats"));
    caveats.count = MIN(caveats.count, LAYOUT_MAX_CAVEATS);
    return caveats;
}

static void read_order(struct profile *profile, const json_t *json, unsigned parts,
                       struct profile_order *order)
{
    const char *module = get_text(profile, json, "module");
    order->module = *module ? module : "main";
    order->caveats = read_caveats(profile, json);
    order->left_out = get_count(json, "left_out");
    order->sample = "";
    read_ranking(json_object_get(json, "misses"), &order->ranking);
    if (!(parts & PROFILE_LAYOUT_GRAPH))
        return;
    order->names = read_strings(profile, json_object_get(json, "order"));
    order->sample = get_text(profile, json, "sample");
    READ_ROWS(profile, json_object_get(json, "symbols"), order->symbols, order->symbol_count,
              read_symbol);
    const json_t *calls = json_object_get(json, "calls");
    order->call_count = count_rows(calls, JSON_ARRAY);
    order->calls =
        read_rows(profile, calls, order->call_count, sizeof *order->calls, read_layout_call);
    const json_t *branches = json_object_get(json, "branches");
    order->branch_count = count_rows(branches, JSON_ARRAY);
    order->branches = read_rows(profile, branches, order->branch_count, sizeof *order->branches,
                                read_layout_branch);
}

/* The program's order is in the layout itself. */
static void read_layout(struct profile *profile, const json_t *json, unsigned parts)
{
    struct profile_layout *layout = &profile->layout;
    READ_ROWS(profile, json_object_get(json, "advice"), layout->advice, layout->advice_count,
              read_advice);
    layout->caveats = read_caveats(profile, json);
    const json_t *libraries = json_object_get(json, "libraries");
    size_t most = 1 + MIN(json_array_size(libraries), LAYOUT_MAX_LIBRARIES);
    struct profile_order *orders = new_array(profile, most, sizeof *orders);
    layout->orders = orders;
    for (size_t i = 0; i < most; i++) {
        const json_t *row = i ? json_array_get(libraries, i - 1) : json;
        if (!json_is_array(json_object_get(row, "symbols")))
            continue;
        struct profile_order *order = &orders[layout->order_count++];
        order->is_program = i == 0;
        read_order(profile, row, parts, order);
    }
}

struct profile_placement profile_read_placement(const json_t *json)
{
    struct profile_placement placement = {
        .layouts = get_count(json, "layouts"),
        .low = get_count(json, "low"),
        .high = get_count(json, "high"),
        .density = get_real(json, "density", 1),
    };
    bool valid = placement.layouts && is_count(json_object_get(json, "low")) &&
                 is_count(json_object_get(json, "high")) && placement.low <= placement.high &&
                 json_is_number(json_object_get(json, "density"));
    return valid ? placement : (struct profile_placement){0};
}

static void read_options(struct profile *profile, json_t *json)
{
    if (!options_parse(&profile->options, json, NULL))
        options_parse(&profile->options, NULL, NULL);
    const char *what_if = get_text(profile, json, "what_if");
    profile->what_if = *what_if ? what_if : "none";

    struct profile_setting *settings = new_array(profile, json_object_size(json), sizeof *settings);
    profile->settings = settings;
    const char *name;
    json_t *value;
    json_object_foreach (json, name, value) {
        g_autofree char *number =
            json_is_integer(value)
                ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                : NULL;
        settings[profile->setting_count++] = (struct profile_setting){
            .name = g_string_chunk_insert(profile->strings, name),
            .value =
                number ? g_string_chunk_insert(profile->strings, number) : to_text(profile, value),
        };
    }
}

static void read_case(struct profile *profile, const json_t *json, void *row)
{
    const json_t *problem = json_object_get(json, "error"), *why = json_object_get(json, "skipped");
    struct suite_case *each = row;
    each->name = get_text(profile, json, "name");
    each->state = problem ? CASE_FAILED : why ? CASE_SKIPPED : CASE_MEASURED;
    each->code = get_text(profile, problem, "code");
    each->detail = problem ? get_text(profile, problem, "detail") : to_text(profile, why);
    stats_read(&each->stats, json_object_get(json, "stats"));
}

static void read_suite(struct profile *profile, const json_t *json)
{
    const json_t *suite = json_object_get(json, "suite");
    profile->case_name = get_text(profile, json, "case");
    profile->harness = get_text(profile, suite, "harness");
    profile->looks_like_suite = get_text(profile, json, "looks_like_suite");
    READ_FIRST_ROWS(profile, json_object_get(suite, "cases"), SUITE_MAX_CASES, profile->cases,
                    profile->case_count, read_case);
}

/* What ran, and how the run went. */
static void read_run(struct profile *profile, const json_t *json)
{
    const json_t *program = json_object_get(json, "program");
    profile->program = get_text(profile, program, "name");
    profile->args = read_strings(profile, json_object_get(program, "args"));
    read_options(profile, json_object_get(json_object_get(json, "model"), "options"));
    READ_ROWS(profile, json_object_get(json, "modules"), profile->modules, profile->module_count,
              read_module);

    const json_t *folded = json_object_get(json, "folded"), *usage = json_object_get(json, "usage");
    profile->regions_folded = get_flag(folded, "regions");
    profile->contexts_folded = get_flag(folded, "contexts");
    profile->pairs_folded = get_flag(folded, "pairs");
    profile->warnings = read_strings(profile, json_object_get(json, "warnings"));
    profile->variation = variation_of_profile(json);
    profile->unstable = get_flag(json_object_get(json, "repeat"), "unstable");
    profile->user_seconds = get_real(usage, "user_seconds", MAX_SECONDS);
    profile->system_seconds = get_real(usage, "system_seconds", MAX_SECONDS);
    profile->peak_rss_bytes = get_count(usage, "peak_rss_bytes");
}

static void read_counts(struct profile *profile, const json_t *json, unsigned parts)
{
    stats_read(&profile->stats, json_object_get(json, "stats"));
    read_reuse(json_object_get(json, "reuse"), profile->reuse);
    READ_ROWS(profile, json_object_get(json, "miss_curve"), profile->miss_curve,
              profile->miss_curve_count, read_curve_point);
    READ_FIRST_ROWS(profile, json_object_get(json, "regions"), PROFILE_MAX_SECTIONS,
                    profile->regions, profile->region_count, read_region);
    if (parts & PROFILE_THREADS)
        READ_FIRST_ROWS(profile, json_object_get(json, "threads"), PROFILE_MAX_SECTIONS,
                        profile->threads, profile->thread_count, read_thread);

    const json_t *functions = json_object_get(json, "functions");
    profile->function_total = json_array_size(functions);
    READ_FIRST_ROWS(profile, functions,
                    parts & PROFILE_FUNCTIONS ? SIZE_MAX : PROFILE_TOP_FUNCTIONS,
                    profile->functions, profile->function_count, read_function);
    const json_t *evictions = json_object_get(json, "evictions");
    for (int level = 0; level < LEVELS; level++)
        read_evictions(profile, json_object_get(evictions, level_names[level]), parts,
                       &profile->evictions[level]);
    if (parts & PROFILE_CONTEXTS)
        read_contexts(profile, json_object_get(json, "contexts"));
}

struct profile *profile_read(const json_t *json, unsigned parts, GError **error)
{
    return profile_is_valid(json, error) ? profile_read_stored(json, parts) : NULL;
}

struct profile *profile_read_stored(const json_t *json, unsigned parts)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->arrays = g_ptr_array_new_with_free_func(g_free);
    profile->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
    read_run(profile, json);
    read_suite(profile, json);
    read_counts(profile, json, parts);
    read_code_map(profile, json_object_get(json, "code_map"), parts);
    read_layout(profile, json_object_get(json, "layout"), parts);
    profile->placement = profile_read_placement(json_object_get(json, "placement"));
    return profile;
}

json_t *profile_parse_json(const void *text, size_t size, GError **error)
{
    json_error_t problem;
    json_t *json = json_loadb(size ? text : "", size, JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        error_set(error, "bad_result", "the profile is not JSON, from byte %d", problem.position);
    return json;
}
