/* The size of the code map, and its heaviest edges between source functions. */
#include <string.h>

#include "collector/profile/builder.h"
#include "collector/profile/top_n.h"
#include "common/util/sorting.h"

enum {
    MAX_CALLS = 20000,
};

static int compare_calls(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct source_call *a = *(struct source_call *const *)left;
    const struct source_call *b = *(struct source_call *const *)right;
    int order = ORDER(b->weight, a->weight);
    order = order ? order : module_compare(a->module, b->module);
    order = order ? order : strcmp(a->caller, b->caller);
    return order ? order : strcmp(a->callee, b->callee);
}

static json_t *call_to_json(struct builder *builder, const struct source_call *call)
{
    json_t *row = json_object();
    put_text(builder, row, "caller", call->caller);
    put_text(builder, row, "callee", call->callee);
    put_text(builder, row, "module", call->module->name);
    put_count(row, "inlined", call->inlined);
    put_count(row, "called", call->called);
    json_t *sites = json_array();
    for (size_t i = 0; i < MIN(call->called, CODEMAP_CALL_SITES); i++) {
        json_t *site = json_object();
        put_source(builder, site, call->called_at[i].file, call->called_at[i].line);
        json_array_append_new(sites, site);
    }
    json_object_set_new_nocheck(row, "called_at", sites);
    return row;
}

/* `names` is a set of source functions, or NULL for all. */
static json_t *build_calls(struct builder *builder, GHashTable *names, size_t bytes)
{
    size_t count = 0;
    const GArray *calls = codemap_source_calls(builder->codemap);
    struct top_n heaviest = top_n_new(sizeof(struct source_call *), MAX_CALLS, compare_calls, NULL);
    for (size_t i = 0; i < calls->len; i++) {
        const struct source_call *call = &g_array_index(calls, struct source_call, i);
        if (names && !(g_hash_table_contains(names, call->caller) &&
                       g_hash_table_contains(names, call->callee)))
            continue;
        top_n_offer(&heaviest, &call);
        count++;
    }
    g_autoptr(GArray) chosen = top_n_finish(&heaviest);
    json_t *listed = json_array();
    for (size_t i = 0; i < chosen->len; i++)
        if (!append_within(listed,
                           call_to_json(builder, g_array_index(chosen, struct source_call *, i)),
                           &bytes))
            break;

    uint64_t map_bytes, code_bytes;
    codemap_size(builder->codemap, &map_bytes, &code_bytes);
    json_t *map = json_object();
    put_count(map, "bytes", map_bytes);
    put_count(map, "code_bytes", MIN(code_bytes, INT64_MAX));
    json_object_set_new(map, "calls", listed);
    put_count(map, "unlisted_calls", count - json_array_size(listed));
    return map;
}

json_t *build_code_map(struct builder *builder, size_t bytes)
{
    return build_calls(builder, NULL, bytes);
}

json_t *build_case_code_map(struct builder *builder, size_t bytes)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (uint32_t site = NO_SITE + 1; site < builder->results->site_count; site++) {
        struct source_frame frames[CODEMAP_MAX_FRAMES];
        size_t count = codemap_frames(builder->codemap, &builder->results->sites[site], frames);
        for (size_t i = 0; i < count; i++)
            g_hash_table_add(names, (void *)frames[i].function);
    }
    return build_calls(builder, names, bytes);
}
