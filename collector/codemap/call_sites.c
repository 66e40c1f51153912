/*
 * Inlined edges come from the debug information. Direct calls and tail calls are decoded from the
 * instructions that ran, because the context tree gives a tail call to the caller's caller. Only
 * the targets of indirect calls come from the tree.
 */
#include "collector/codemap/call_sites.h"

#include <Zydis/Zydis.h>

#include "common/util/sorting.h"

struct collector {
    struct codemap *codemap;
    const struct module_state *module;
    const struct debug_info *info;
    const struct results *results;
    ZydisDecoder decoder;
    uint64_t *runs;    /* for each of info's sites */
    GHashTable *edges; /* a set of struct source_call, by caller and callee */
};

/* A site, by its index in `info`, that reached a function. */
struct taken_call {
    uint32_t site;
    const char *callee;
};

static guint hash_edge(const void *key)
{
    const struct source_call *edge = key;
    return g_direct_hash(edge->caller) * 31 + g_direct_hash(edge->callee);
}

static gboolean equal_edges(const void *left, const void *right)
{
    const struct source_call *a = left, *b = right;
    return a->caller == b->caller && a->callee == b->callee;
}

/* NULL for an edge that is not listed: recursion, or a jump between parts of one function. */
static struct source_call *find_edge(struct collector *collector, const char *caller,
                                     const char *callee)
{
    if (!caller || !callee || caller == callee)
        return NULL;
    struct source_call key = {&collector->module->public, .caller = caller, .callee = callee};
    struct source_call *edge = g_hash_table_lookup(collector->edges, &key);
    if (!edge)
        g_hash_table_add(collector->edges, edge = g_memdup2(&key, sizeof key));
    return edge;
}

static void add_inlined(struct collector *collector)
{
    const struct debug_info *info = collector->info;
    g_autofree uint64_t *weights = g_new0(uint64_t, info->instances->len);
    for (size_t i = 0; i < info->sites->len; i++)
        weights[debug_info_site(info, i)->instance] += collector->runs[i];
    for (size_t i = info->instances->len; i-- > 0;) {
        const struct instance *instance = debug_info_instance(info, i);
        if (!instance->parent || !weights[i])
            continue;
        weights[instance->parent] += weights[i];
        struct source_call *edge =
            find_edge(collector, debug_info_instance(info, instance->parent)->name, instance->name);
        if (edge) {
            edge->inlined++;
            edge->weight += weights[i];
        }
    }
}

/* Decodes the instruction at a site from the module's file. False if the file does not hold it. */
static bool decode(const struct collector *collector, const struct site *site,
                   ZydisDecodedInstruction *instruction)
{
    const uint8_t *code = module_code(collector->module, site->offset, site->length);
    return code && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&collector->decoder, NULL, code,
                                                              site->length, instruction));
}

/* The target of a call, a jump or a conditional jump, if the instruction itself gives it. */
static bool direct_target(const struct collector *collector, const struct site *site,
                          uint64_t *target)
{
    ZydisDecodedInstruction instruction;
    if (!decode(collector, site, &instruction) || !instruction.raw.imm[0].is_relative)
        return false;
    *target = site->offset + instruction.length + instruction.raw.imm[0].value.s;
    return true;
}

static bool is_indirect_call(const struct collector *collector, const struct site *site)
{
    ZydisDecodedInstruction instruction;
    return decode(collector, site, &instruction) && instruction.mnemonic == ZYDIS_MNEMONIC_CALL &&
           !instruction.raw.imm[0].is_relative;
}

/* The debug information's name if it has one, which is the name that its inlined copies have. */
static const char *source_name(const struct collector *collector, const struct function *function)
{
    size_t entry = debug_info_find(collector->info, function->offset);
    if (function->module != &collector->module->public || entry == collector->info->sites->len)
        return function->name;
    const char *name =
        debug_info_body(collector->info, debug_info_site(collector->info, entry))->name;
    return name ? name : function->name;
}

static void find_direct(const struct collector *collector, GArray *taken)
{
    for (uint32_t i = 0; i < collector->info->sites->len; i++) {
        const struct site *site =
            &collector->results->sites[debug_info_site(collector->info, i)->site];
        uint64_t target;
        if (!collector->runs[i] || !direct_target(collector, site, &target))
            continue;
        const struct function_state *callee =
            module_function(collector->codemap, collector->module, target);
        if (!callee || callee->public.offset != target ||
            callee->public.name == codemap_function(collector->codemap, site)->name)
            continue;
        struct taken_call call = {i, source_name(collector, &callee->public)};
        g_array_append_val(taken, call);
    }
}

static void find_indirect(const struct collector *collector, GArray *taken)
{
    const struct results *results = collector->results;
    for (uint32_t i = 1; i < results->scope_count; i++) {
        const struct scope *scope = &results->scopes[i];
        const struct site *site = &results->sites[scope->call_site];
        if (scope->call_site == NO_SITE || site->module != collector->module->public.id ||
            !is_indirect_call(collector, site))
            continue;
        struct taken_call call = {
            debug_info_find(collector->info, site->offset),
            source_name(collector,
                        codemap_function(collector->codemap, &results->sites[scope->site]))};
        if (collector->runs[call.site])
            g_array_append_val(taken, call);
    }
}

static int compare_taken(const void *left, const void *right)
{
    const struct taken_call *a = left, *b = right;
    int order = ORDER(a->site, b->site);
    return order ? order : ORDER((uintptr_t)a->callee, (uintptr_t)b->callee);
}

static void add_called(struct collector *collector)
{
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(struct taken_call));
    find_direct(collector, taken);
    find_indirect(collector, taken);
    g_array_sort(taken, compare_taken);
    for (size_t i = 0; i < taken->len; i++) {
        const struct taken_call *call = &g_array_index(taken, struct taken_call, i);
        if (i > 0 && compare_taken(call, call - 1) == 0)
            continue;
        const struct source_site *site = debug_info_site(collector->info, call->site);
        const char *caller = debug_info_instance(collector->info, site->instance)->name;
        struct source_call *edge = find_edge(collector, caller, call->callee);
        if (!edge)
            continue;
        if (edge->called < CODEMAP_CALL_SITES)
            edge->called_at[edge->called] =
                (struct source_frame){caller, site->file, site->line, false};
        edge->called++;
        edge->weight += collector->runs[call->site];
    }
}

void call_sites_collect(struct codemap *codemap, const struct module_state *module,
                        const struct debug_info *info, const struct results *results)
{
    g_autoptr(GHashTable) edges = g_hash_table_new_full(hash_edge, equal_edges, g_free, NULL);
    g_autofree uint64_t *runs = g_new(uint64_t, info->sites->len);
    for (size_t i = 0; i < info->sites->len; i++)
        runs[i] = results_site_costs(results, debug_info_site(info, i)->site).instructions;
    struct collector collector = {codemap, module, info, results, .runs = runs, .edges = edges};
    ZydisDecoderInit(&collector.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&collector.decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    add_inlined(&collector);
    add_called(&collector);

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, edges);
    for (void *edge; g_hash_table_iter_next(&iterator, &edge, NULL);)
        g_array_append_vals(codemap->source_calls, edge, 1);
}
