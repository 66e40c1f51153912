#include "collector/layout/layout.h"

#include "collector/layout/advice.h"
#include "collector/layout/caveats.h"
#include "collector/layout/export.h"
#include "collector/layout/linked_files.h"
#include "collector/layout/placement.h"
#include "collector/layout/proposal.h"
#include "collector/profile/builder.h"
#include "common/profile/report/layout.h"
#include "common/profile/report/ranking.h"
#include "common/protocol/packet.h"
#include "common/util/error.h"
#include "common/util/sorting.h"

enum {
    /* Left for the advice, the orders, and what the run and the worker add to the profile. */
    RESERVED_BYTES = 3 << 20,
    /* Each module gets this share of the search's work and the profile's room, or more. */
    LEAST_SHARE_DIVISOR = 4 * LAYOUT_MAX_LIBRARIES,
};

struct layout {
    const struct options *options;
    const json_t *plan;
    struct linked_files files;
    bool main_is_own; /* and not a shell or an interpreter of the system */
};

struct layout *layout_new(const struct options *options, const json_t *plan)
{
    struct layout *layout = g_new(struct layout, 1);
    *layout = (struct layout){.options = options, .plan = plan};
    linked_files_init(&layout->files, plan,
                      options->what_if ? options->what_if & WHAT_IF_ORDER : options->edges);
    return layout;
}

void layout_free(struct layout *layout)
{
    linked_files_clear(&layout->files);
    g_free(layout);
}

void layout_note_file(struct layout *layout, const struct module *module, const char *path,
                      bool is_program)
{
    layout->main_is_own |= module->main && !module->system;
    linked_files_note(&layout->files, module, path, is_program);
}

void layout_move(struct layout *layout, struct instruction *instruction)
{
    unsigned what_if = layout->options->what_if;
    const struct linked_file *file =
        what_if ? linked_files_find(&layout->files, instruction->module) : NULL;
    if (!file)
        return;
    instruction->huge = what_if & WHAT_IF_HUGE_PAGES && file->is_program &&
                        !(file->module->system && layout->main_is_own);
    uint32_t piece =
        file->addresses ? text_section_piece_at(file->text, instruction->offset) : NO_PIECE;
    if (piece != NO_PIECE)
        instruction->address += file->addresses[piece] - file->text->pieces[piece].start;
}

static bool is_used(const json_t *order)
{
    return json_object_get(order, "used") != NULL;
}

static const char *module_of(const json_t *entry)
{
    return json_string_value(json_object_get(entry, "module"));
}

bool layout_check_orders(const struct layout *layout, GError **error)
{
    const json_t *orders = layout->files.orders;
    for (size_t i = 0; i < json_array_size(orders); i++)
        if (is_used(json_array_get(orders, i)))
            return true;
    const char *module = module_of(json_array_get(orders, 0));
    return json_array_size(orders) == 0 ||
           fail(error, "bad_order",
                "The order names no function of %s. It must hold symbol names, one per line, and "
                "the file that it is for must run and not be stripped.",
                module ? module : "the program or its libraries");
}

/* A file in which something was counted. */
struct busy_file {
    const struct linked_file *file;
    uint64_t instructions, weight;
};

static int compare_weights(const void *left, const void *right)
{
    const struct busy_file *a = left, *b = right;
    int order = ORDER(b->weight, a->weight);
    return order ? order : module_compare(a->file->module, b->file->module);
}

/* Those with the most misses first. */
static GArray *find_busy_files(const struct layout *layout, const struct results *results)
{
    guint count = layout->files.by_id->len;
    g_autofree struct costs *costs = g_new0(struct costs, count);
    for (uint32_t id = 1; id < results->site_count; id++) {
        struct costs own = results_site_costs(results, id);
        if (results->sites[id].module < count)
            costs_add(&costs[results->sites[id].module], &own);
    }
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct busy_file));
    for (guint id = 0; id < count; id++) {
        struct busy_file busy = {linked_files_find(&layout->files, id), costs[id].instructions,
                                 1 + costs[id].misses[LEVEL_L1I] + costs[id].misses[LEVEL_ITLB]};
        if (busy.file && busy.instructions)
            g_array_append_val(files, busy);
    }
    g_array_sort(files, compare_weights);
    return files;
}

/* The main program, unless that is the system's and another did more, as under a start script. */
static const struct module *choose_program(const GArray *files, const struct codemap *codemap)
{
    const struct busy_file *busiest = NULL;
    for (guint i = 0; i < files->len; i++) {
        const struct busy_file *busy = &g_array_index(files, struct busy_file, i);
        if (busy->file->module->main && !busy->file->module->system)
            return busy->file->module;
        if (busy->file->is_program && (!busiest || busy->instructions > busiest->instructions))
            busiest = busy;
    }
    return busiest ? busiest->file->module : codemap_main_module(codemap);
}

static const char *subject_of(const struct linked_file *file, const struct module *program)
{
    return file->module == program ? "the program" : file->module->name;
}

static void put_placement(json_t *profile, const struct results *results,
                          const struct codemap *codemap, const struct options *options)
{
    json_t *placement = results->samples[SAMPLE_PLACEMENT].counted
                            ? placement_build(results, codemap, options)
                            : NULL;
    if (placement)
        json_object_set_new(profile, "placement", placement);
}

/* The object in `member` that describes a module's order. */
static json_t *row_for(json_t *member, const struct module *module, const struct module *program)
{
    json_t *row = member;
    if (module != program) {
        if (!json_object_get(member, "libraries"))
            json_object_set_new(member, "libraries", json_array());
        json_array_append_new(json_object_get(member, "libraries"), row = json_object());
    }
    json_object_set_new(row, "module", json_string(module->name));
    return row;
}

/* Says so if a busier file has taken the same order, which names no module. */
static void check_sharing(json_t *caveats, const GArray *files, guint index)
{
    const struct linked_file *file = g_array_index(files, struct busy_file, index).file;
    for (guint i = 0; i < index && !module_of(file->given); i++) {
        const struct linked_file *other = g_array_index(files, struct busy_file, i).file;
        if (other->given != file->given)
            continue;
        json_array_append_new(
            caveats, json_sprintf("The order was tried on both %s and %s, since each has its "
                                  "functions. To try it on one alone, use `--order MODULE=FILE`.",
                                  other->module->name, file->module->name));
        return;
    }
}

static const char *why_unused(const json_t *orders, const json_t *order)
{
    for (size_t i = 0; i < json_array_size(orders); i++) {
        const json_t *other = json_array_get(orders, i);
        if (is_used(other) && g_strcmp0(module_of(other), module_of(order)) == 0)
            return "another was given for the same file";
    }
    return "no such file ran, or it has none of the order's functions";
}

static json_t *describe_what_if(const struct layout *layout, const struct results *results,
                                const struct codemap *codemap, bool with_orders)
{
    json_t *caveats = json_array(), *member = json_pack("{s[] so}", "advice", "caveats", caveats);
    g_autoptr(GArray) files = find_busy_files(layout, results);
    const struct module *program = choose_program(files, codemap);
    size_t bytes = LAYOUT_MAX_ORDER_BYTES;
    for (guint i = 0; i < files->len; i++) {
        const struct linked_file *file = g_array_index(files, struct busy_file, i).file;
        if (!file->order)
            continue;
        struct graph graph;
        graph_init(&graph, file->text, results, file->module->id);
        caveats_add(caveats, &graph, file->order, file->names, subject_of(file, program));
        graph_clear(&graph);
        check_sharing(caveats, files, i);
        if (with_orders)
            json_object_set_new(row_for(member, file->module, program), "order",
                                export_name_order(file->text, file->order, &bytes));
    }
    size_t i;
    const json_t *order;
    json_array_foreach (layout->files.orders, i, order)
        if (!is_used(order))
            json_array_append_new(caveats,
                                  json_sprintf("The order for %s was not tried: %s.",
                                               module_of(order) ? module_of(order) : "the program",
                                               why_unused(layout->files.orders, order)));
    return member;
}

/* What the modules' orders share. */
struct ordering {
    const struct layout *layout;
    const struct results *results;
    const struct module *program;
    int32_t *site_moves;
    size_t order_bytes, edge_bytes;
    GArray *found; /* struct found_order */
};

static bool is_for(const json_t *entry, const struct module *module, const struct module *program)
{
    return module_of(entry) ? g_str_equal(module_of(entry), module->name) : module == program;
}

static GPtrArray *samples_for(const struct ordering *ordering, const struct module *module)
{
    GPtrArray *samples = g_ptr_array_new();
    const json_t *all = json_object_get(ordering->layout->plan, "samples");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *entry = json_array_get(all, i);
        const char *sample = json_string_value(json_object_get(entry, "sample"));
        if (sample && is_for(entry, module, ordering->program))
            g_ptr_array_add(samples, (char *)sample);
    }
    return samples;
}

/* The next module is fitted to this one as it will lie. */
static void note_moves(struct ordering *ordering, const struct graph *graph, const GArray *order)
{
    const struct text_section *text = graph->text;
    g_autofree uint64_t *addresses = g_new(uint64_t, text->count);
    text_section_place(text, (const uint32_t *)order->data, order->len, 0, addresses);
    for (uint32_t id = 0; order->len && id < graph->results->site_count; id++) {
        uint32_t piece = graph->site_pieces[id];
        if (piece != NO_PIECE)
            ordering->site_moves[id] = (int32_t)(addresses[piece] - text->pieces[piece].start);
    }
}

static size_t count_left_out(const struct graph *graph)
{
    size_t count = 0;
    for (uint32_t i = 0; i < graph->text->count; i++) {
        const struct piece *piece = &graph->text->pieces[i];
        count += piece->is_function && graph->costs[i].instructions &&
                 !graph->text->pieces[piece->leader].order_name;
    }
    return count;
}

/* An old order that has none of the file's functions left gets no figures. */
static bool has_unused_order(const struct ordering *ordering, const struct linked_file *file)
{
    const json_t *orders = ordering->layout->files.orders;
    for (size_t i = 0; !file->given && i < json_array_size(orders); i++) {
        const json_t *order = json_array_get(orders, i);
        if (!is_used(order) && is_for(order, file->module, ordering->program))
            return true;
    }
    return false;
}

static void order_file(struct ordering *ordering, const struct linked_file *file, double share,
                       json_t *row)
{
    struct graph graph;
    graph_init(&graph, file->text, ordering->results, file->module->id);
    g_autoptr(GPtrArray) samples = samples_for(ordering, file->module);
    struct proposal proposal = proposal_make(&(struct proposal_request){
        &graph, ordering->layout->options, ordering->site_moves, samples, file->order, share});
    note_moves(ordering, &graph, proposal.order);

    json_t *caveats = json_array();
    if (proposal.order->len)
        caveats_add(caveats, &graph, proposal.order, NULL, subject_of(file, ordering->program));
    json_object_set_new(row, "order",
                        export_name_order(file->text, proposal.order, &ordering->order_bytes));
    if (json_array_size(json_object_get(row, "order")) < proposal.order->len)
        json_array_append_new(caveats, json_sprintf("The order was cut short at %d KiB of names, "
                                                    "and its figures are for the whole of it.",
                                                    LAYOUT_MAX_ORDER_BYTES >> 10));
    bool may_differ = json_array_size(caveats) > 0;
    if (has_unused_order(ordering, file))
        json_array_append_new(caveats,
                              json_sprintf("The old order was not judged, because its names are "
                                           "not those of the functions of %s. Replace it.",
                                           subject_of(file, ordering->program)));
    json_object_set_new(row, "caveats", caveats);
    json_object_set_new(row, "left_out", json_integer((json_int_t)count_left_out(&graph)));
    json_object_set_new(row, "misses", layout_ranking_to_json(&proposal.ranking));
    json_object_set_new(row, "sample", json_string(proposal.sample));
    export_add_edges(row, &graph, (size_t)(share * (double)ordering->edge_bytes));

    struct found_order found = {file->module, file->text->linker, proposal.ranking, may_differ};
    g_array_append_val(ordering->found, found);
    proposal_clear(&proposal);
    graph_clear(&graph);
}

/* The program, and the other files with the most misses. Of those with one name, only the first. */
static GArray *choose_files(const GArray *files, const struct module *program)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(struct busy_file));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++) {
        const struct busy_file *busy = &g_array_index(files, struct busy_file, i);
        const struct module *module = busy->file->module;
        if (busy->file->text &&
            (module == program || (g_hash_table_size(names) < LAYOUT_MAX_LIBRARIES &&
                                   g_hash_table_add(names, (char *)module->name))))
            g_array_append_val(chosen, *busy);
    }
    return chosen;
}

static void order_files(struct ordering *ordering, const GArray *files, json_t *profile)
{
    g_autoptr(GArray) chosen = choose_files(files, ordering->program);
    if (chosen->len == 0)
        return;
    double weight = 0, least = 1.0 / LEAST_SHARE_DIVISOR;
    for (guint i = 0; i < chosen->len; i++)
        weight += (double)g_array_index(chosen, struct busy_file, i).weight;
    size_t taken = json_bytes(profile) + RESERVED_BYTES + chosen->len * LAYOUT_MAX_SAMPLE_BYTES;
    g_autofree int32_t *site_moves = g_new0(int32_t, ordering->results->site_count);
    ordering->site_moves = site_moves;
    ordering->order_bytes = LAYOUT_MAX_ORDER_BYTES;
    ordering->edge_bytes = PACKET_MAX_PROFILE_BYTES - MIN(taken, PACKET_MAX_PROFILE_BYTES);
    for (guint i = 0; i < chosen->len; i++) {
        const struct busy_file *busy = &g_array_index(chosen, struct busy_file, i);
        order_file(
            ordering, busy->file, least + (1 - least * chosen->len) * (double)busy->weight / weight,
            row_for(json_object_get(profile, "layout"), busy->file->module, ordering->program));
    }
    ordering->site_moves = NULL;
}

static void report(const struct layout *layout, const struct results *results,
                   const struct codemap *codemap, bool with_orders, json_t *profile)
{
    const struct options *options = layout->options;
    if (options->what_if) {
        json_object_set_new(profile, "layout",
                            describe_what_if(layout, results, codemap, with_orders));
        return;
    }
    json_t *member = json_pack("{s[]}", "advice");
    json_object_set_new(profile, "layout", member);
    put_placement(profile, results, codemap, options);
    g_autoptr(GArray) files = find_busy_files(layout, results);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct found_order));
    struct ordering ordering = {layout, results, choose_program(files, codemap), .found = found};
    if (with_orders)
        order_files(&ordering, files, profile);
    struct miss_causes causes = miss_causes_find(results, codemap, options, ordering.program);
    json_object_set_new(member, "advice",
                        advice_build(&results->tally, options, &causes, ordering.program, found));
}

void layout_report_case(const struct layout *layout, const struct results *results,
                        const struct codemap *codemap, json_t *entry)
{
    report(layout, results, codemap, false, entry);
}

void layout_report(const struct layout *layout, struct analysis *analysis,
                   const struct codemap *codemap, json_t *profile)
{
    report(layout, analysis_results(analysis), codemap, true, profile);
}
