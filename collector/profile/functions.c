/* The function table, with counts by source line for the hottest rows. */
#include <string.h>

#include "collector/profile/builder.h"
#include "common/profile/stats.h"
#include "common/util/cleanup.h"
#include "common/util/sorting.h"

enum {
    MAX_FUNCTIONS = 40000,
    LINED_FUNCTIONS = 100,        /* the first rows that have lines, */
    LINED_INSTRUCTION_PART = 200, /* and any other with this part of all instructions */
    MAX_LINES = 1000,
};

struct counts {
    struct costs costs;
    uint64_t footprint;
};

struct line {
    const char *file;
    uint32_t line;
    struct counts counts;
};

struct row {
    const struct function *function;
    struct counts counts;
    GHashTable *lines; /* a set of struct line, or NULL */
    json_t *json;      /* while a case's rows are being chosen */
};

static void counts_add(struct counts *sum, const struct counts *part)
{
    costs_add(&sum->costs, &part->costs);
    sum->footprint += part->footprint;
}

static struct counts site_counts(const struct builder *builder, uint32_t site)
{
    struct costs costs = results_site_costs(builder->results, site);
    return (struct counts){costs, costs.instructions > 0};
}

static int compare_counts(const struct counts *a, const struct counts *b)
{
    int order = ORDER(b->costs.misses[LEVEL_L1I], a->costs.misses[LEVEL_L1I]);
    return order ? order : ORDER(b->costs.instructions, a->costs.instructions);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    int order = compare_counts(&a->counts, &b->counts);
    return order ? order : function_compare(a->function, b->function);
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = compare_counts(&a->counts, &b->counts);
    order = order ? order : g_strcmp0(a->file, b->file);
    return order ? order : ORDER(a->line, b->line);
}

static guint hash_line(const void *key)
{
    const struct line *line = key;
    return g_direct_hash(line->file) + line->line;
}

static gboolean equal_lines(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->file == b->file && a->line == b->line;
}

/* Gives the hottest rows a table of lines. False if none has any. */
static bool choose_lined(const struct builder *builder, const GPtrArray *sorted)
{
    uint64_t busy = builder->results->tally.costs.instructions / LINED_INSTRUCTION_PART;
    size_t chosen = 0;
    for (size_t i = 0; i < sorted->len; i++) {
        struct row *row = sorted->pdata[i];
        if (row->function->line &&
            (chosen < LINED_FUNCTIONS || row->counts.costs.instructions > busy)) {
            row->lines = g_hash_table_new_full(hash_line, equal_lines, g_free, NULL);
            chosen++;
        }
    }
    return chosen > 0;
}

static void count_lines(const struct builder *builder, const struct row *rows)
{
    for (uint32_t site = 0; site < builder->results->site_count; site++) {
        GHashTable *lines = rows[function_of(builder, site)->index].lines;
        struct counts counts = lines ? site_counts(builder, site) : (struct counts){0};
        if (!counts.footprint)
            continue;
        struct source_frame frames[CODEMAP_MAX_FRAMES];
        codemap_frames(builder->codemap, &builder->results->sites[site], frames);
        struct line key = {.file = frames[0].file, .line = frames[0].line};
        struct line *line = g_hash_table_lookup(lines, &key);
        if (!line)
            g_hash_table_add(lines, line = g_memdup2(&key, sizeof key));
        counts_add(&line->counts, &counts);
    }
}

static void put_stats(json_t *row, const struct counts *counts)
{
    json_t *stats = stats_costs_to_json(&counts->costs, true);
    put_count(stats, "footprint.instructions", counts->footprint);
    json_object_set_new_nocheck(row, "stats", stats);
}

static json_t *line_to_json(struct builder *builder, const struct line *line)
{
    json_t *row = json_object();
    put_source(builder, row, line->file, line->line);
    put_stats(row, &line->counts);
    return row;
}

/* Lines past the limit are summed in one that has no file. */
static json_t *lines_to_json(struct builder *builder, GHashTable *lines)
{
    json_t *array = json_array();
    struct line rest = {0};
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(lines), compare_lines);
    for (const GList *link = sorted; link; link = link->next) {
        const struct line *line = link->data;
        if (line->file && json_array_size(array) < MAX_LINES)
            json_array_append_new(array, line_to_json(builder, line));
        else
            counts_add(&rest.counts, &line->counts);
    }
    if (rest.counts.footprint)
        json_array_append_new(array, line_to_json(builder, &rest));
    return array;
}

static json_t *row_to_json(struct builder *builder, const struct row *row)
{
    const struct function *function = row->function;
    json_t *object = json_object();
    put_text(builder, object, "name", function->name);
    put_text(builder, object, "symbol", function->symbol);
    put_text(builder, object, "id", function->id);
    put_text(builder, object, "module", function->module->name);
    put_offset(object, function->offset);
    put_count(object, "size", MIN(function->size, INT64_MAX));
    put_source(builder, object, function->file, function->line);
    if (*function->code_hash)
        put_text(builder, object, "code_hash", function->code_hash);
    if (function->static_libc)
        json_object_set_new_nocheck(object, "static_libc", json_true());
    put_stats(object, &row->counts);
    return object;
}

static json_t *rest_to_json(struct builder *builder, const GPtrArray *sorted, size_t first)
{
    static const struct module module = {.name = "[other]"};
    static const struct function other = {
        .module = &module, .name = "[other functions]", .id = "0000000000000000"};
    struct row rest = {.function = &other};
    for (size_t i = first; i < sorted->len; i++)
        counts_add(&rest.counts, &((const struct row *)sorted->pdata[i])->counts);
    json_t *object = row_to_json(builder, &rest);
    put_count(object, "folded", sorted->len - first);
    return object;
}

/* Stops at the first row that does not fit. */
static json_t *list_rows(struct builder *builder, const GPtrArray *sorted, size_t bytes)
{
    json_t *table = json_array();
    for (size_t i = 0; i < MIN(sorted->len, MAX_FUNCTIONS); i++) {
        const struct row *row = sorted->pdata[i];
        json_t *object = row_to_json(builder, row);
        if (row->lines)
            json_object_set_new(object, "lines", lines_to_json(builder, row->lines));
        if (!append_within(table, object, &bytes))
            break;
    }
    return table;
}

static double weight_of(const struct row *row, const struct costs *all)
{
    const struct costs *own = &row->counts.costs;
    return (double)own->instructions / (double)all->instructions +
           (double)own->misses[LEVEL_L1I] / (double)MAX(all->misses[LEVEL_L1I], 1);
}

static int compare_weights(const void *left, const void *right, void *all)
{
    int order = ORDER(weight_of(*(struct row *const *)right, all),
                      weight_of(*(struct row *const *)left, all));
    return order ? order : compare_rows(left, right);
}

/*
 * A case may have little room, and is judged on its instructions too. So the rows with the largest
 * shares of either come in first, and their lines after all rows. They end up first in `sorted`.
 */
static json_t *list_rows_of_case(struct builder *builder, GPtrArray *sorted, size_t bytes)
{
    g_ptr_array_sort_with_data(sorted, compare_weights, (void *)&builder->results->tally.costs);
    struct row **rows = (struct row **)sorted->pdata;
    g_autoptr(json_t) kept = json_array();
    size_t count = 0;
    for (; count < MIN(sorted->len, MAX_FUNCTIONS); count++) {
        rows[count]->json = row_to_json(builder, rows[count]);
        if (!append_within(kept, rows[count]->json, &bytes))
            break;
    }
    for (size_t i = 0; i < count; i++) {
        g_autoptr(json_t) lines = rows[i]->lines ? lines_to_json(builder, rows[i]->lines) : NULL;
        size_t needed = lines ? json_bytes(lines) + sizeof "\"lines\"" : 0;
        if (needed > bytes)
            break;
        if (lines)
            json_object_set(rows[i]->json, "lines", lines);
        bytes -= needed;
    }
    if (count)
        qsort(rows, count, sizeof(struct row *), compare_rows);
    json_t *table = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(table, rows[i]->json);
    return table;
}

json_t *build_functions(struct builder *builder, size_t bytes)
{
    size_t count = codemap_function_count(builder->codemap);
    g_autofree struct row *rows = g_new0(struct row, count);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (uint32_t site = 0; site < builder->results->site_count; site++) {
        struct counts counts = site_counts(builder, site);
        if (!counts.footprint)
            continue;
        const struct function *function = function_of(builder, site);
        struct row *row = &rows[function->index];
        if (!row->function)
            g_ptr_array_add(sorted, row);
        row->function = function;
        counts_add(&row->counts, &counts);
    }
    g_ptr_array_sort(sorted, compare_rows);
    if (choose_lined(builder, sorted))
        count_lines(builder, rows);

    json_t *table = builder->options->suite ? list_rows_of_case(builder, sorted, bytes)
                                            : list_rows(builder, sorted, bytes);
    size_t listed = json_array_size(table);
    if (listed < sorted->len)
        json_array_append_new(table, rest_to_json(builder, sorted, listed));
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&rows[i].lines, g_hash_table_unref);
    return table;
}
