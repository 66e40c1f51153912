/*
 * Makes a function the first time that its code runs.
 *
 * A program may write its perf map at any time, even as it exits, so run-time code cannot be named
 * while it runs. Each granule of it stands as a function until the end, when the map is read.
 */
#include "collector/codemap/collect.h"
#include "collector/codemap/modules.h"
#include "collector/codemap/names.h"

char *module_symbol_name(const struct module_state *module, const struct symbol *symbol,
                         uint64_t start, bool parameters)
{
    if (symbol && symbol->kind == SYMBOL_STUB) {
        g_autofree char *target = symbol->name ? names_demangle(symbol->name, parameters) : NULL;
        return target ? g_strconcat(target, "@plt", NULL) : g_strdup("[plt]");
    }
    if (symbol && symbol->name) {
        bool verbatim = symbol->kind == SYMBOL_VERBATIM || module->symbols.go;
        return verbatim ? g_strdup(symbol->name) : names_demangle(symbol->name, parameters);
    }
    if (module->public.run_time)
        return g_strdup("[run-time code]");
    return g_strdup_printf("[%s+0x%" G_GINT64_MODIFIER "x]", module->public.name, start);
}

/* `symbol` is NULL for a gap between symbols. */
static struct function_state *function_new(struct codemap *codemap, struct module_state *module,
                                           const struct symbol *symbol, uint64_t start,
                                           uint64_t end)
{
    g_autofree char *name = module_symbol_name(module, symbol, start, true);
    bool linked = symbol && symbol->kind != SYMBOL_STUB;
    struct function_state *function = g_new0(struct function_state, 1);
    function->public = (struct function){
        .index = codemap->functions->len,
        .module = &module->public,
        .offset = start,
        .size = end == UINT64_MAX ? 0 : end - start,
        .symbol = linked ? names_intern(codemap->strings, symbol->name) : NULL,
        .name = names_intern(codemap->strings, name),
    };
    function->collected = collect_matches(codemap, module, symbol, &function->public);
    g_ptr_array_add(codemap->functions, function);
    module->public.ran = true;
    if (module->dwarf)
        dwarf_file_expect(module->dwarf, start);
    return function;
}

void module_rename(struct codemap *codemap, struct module_state *module, const char *name)
{
    module->public.name = names_intern(codemap->strings, name);
    for (guint i = 0; i < codemap->functions->len; i++) {
        struct function_state *state = codemap->functions->pdata[i];
        struct function *function = state ? &state->public : NULL;
        if (!function || function->module != &module->public || function->symbol ||
            function->name[0] != '[' || !strstr(function->name, "+0x"))
            continue;
        g_autofree char *own = module_symbol_name(module, NULL, function->offset, true);
        function->name = names_intern(codemap->strings, own);
    }
}

void module_add_unknown(struct codemap *codemap)
{
    struct module_state *module = module_new(codemap, "[unknown]");
    module->nameless = function_new(codemap, module, NULL, 0, UINT64_MAX);
    module->nameless->public.name = module->public.name;
    module->public.ran = false;
}

static struct extent granule_extent(struct codemap *codemap, struct module_state *module,
                                    uint64_t address)
{
    if (!module->nameless)
        module->nameless = function_new(codemap, module, NULL, 0, UINT64_MAX);
    void *key = GSIZE_TO_POINTER(address / GRANULE_BYTES);
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(module->granules, key));
    if (!index) {
        index = codemap->functions->len;
        g_ptr_array_add(codemap->functions, NULL);
        g_hash_table_insert(module->granules, key, GUINT_TO_POINTER(index));
    }
    uint64_t start = address - address % GRANULE_BYTES;
    return (struct extent){start, start + GRANULE_BYTES, index, module->nameless->collected, start};
}

static struct extent symbol_extent(struct codemap *codemap, struct module_state *module,
                                   uint64_t offset)
{
    size_t index = symbols_find(&module->symbols, offset);
    const struct symbol *symbol = symbols_at(&module->symbols, index);
    bool in_gap = offset >= symbol->end;
    struct extent extent = {.start = symbol->start, .end = symbol->end};
    if (in_gap) {
        extent.start = symbol->end;
        extent.end = index + 1 < module->symbols.table->len ? symbol[1].start : UINT64_MAX;
    }
    uint32_t *slot = &module->slots[2 * index + in_gap];
    if (!*slot) {
        struct function_state *made =
            function_new(codemap, module, in_gap ? NULL : symbol, extent.start, extent.end);
        /* A gap starts with padding, whose length depends on the function before it. */
        made->origin = in_gap ? offset : extent.start;
        *slot = made->public.index;
    }
    const struct function_state *function = codemap->functions->pdata[*slot];
    extent.function = *slot;
    extent.collected = function->collected;
    extent.origin = function->origin;
    return extent;
}

struct extent module_extent(struct codemap *codemap, struct module_state *module, uint64_t offset)
{
    return module->public.run_time ? granule_extent(codemap, module, offset)
                                   : symbol_extent(codemap, module, offset);
}

void module_name_run_time(struct codemap *codemap, struct module_state *module, uint64_t offset)
{
    if (offset < symbols_at(&module->symbols, symbols_find(&module->symbols, offset))->end)
        symbol_extent(codemap, module, offset);
}

struct function_state *module_function(const struct codemap *codemap,
                                       const struct module_state *module, uint64_t offset)
{
    size_t index = symbols_find(&module->symbols, offset);
    bool in_gap = offset >= symbols_at(&module->symbols, index)->end;
    uint32_t slot = module->slots[2 * index + in_gap];
    return slot ? codemap->functions->pdata[slot] : module->nameless;
}
