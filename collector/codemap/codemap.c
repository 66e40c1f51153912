#include "collector/codemap/codemap.h"

#include <fnmatch.h>
#include <string.h>

#include "collector/codemap/call_sites.h"
#include "collector/codemap/code_hash.h"
#include "collector/codemap/identity.h"
#include "collector/codemap/modules.h"
#include "collector/codemap/static_libc.h"
#include "common/util/sorting.h"

struct codemap *codemap_new(const struct options *options)
{
    struct codemap *codemap = g_new0(struct codemap, 1);
    codemap->collect = g_strdup(options->collect);
    codemap->bundle_root = g_get_current_dir();
    codemap->perf_maps = perf_maps_new();
    codemap->strings = g_string_chunk_new(1 << 16);
    codemap->modules = g_ptr_array_new_with_free_func((GDestroyNotify)module_free);
    codemap->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    codemap->functions = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(codemap->functions, NULL); /* index 0 is no function */
    codemap->source_calls = g_array_new(FALSE, FALSE, sizeof(struct source_call));
    module_add_unknown(codemap);
    return codemap;
}

void codemap_free(struct codemap *codemap)
{
    if (!codemap)
        return;
    g_free(codemap->collect);
    g_free(codemap->bundle_root);
    perf_maps_free(codemap->perf_maps);
    g_string_chunk_free(codemap->strings);
    g_ptr_array_unref(codemap->modules);
    g_hash_table_unref(codemap->by_key);
    g_ptr_array_unref(codemap->functions);
    g_array_unref(codemap->source_calls);
    g_free(codemap);
}

/* A function's file and line are those of its first instruction that ran. */
static void describe_functions(struct codemap *codemap, const struct module_state *module,
                               const struct debug_info *info, const struct results *results)
{
    const struct function_state *previous = NULL;
    for (size_t i = 0; i < info->sites->len; i++) {
        const struct source_site *site = debug_info_site(info, i);
        struct function_state *function =
            codemap->functions->pdata[results->sites[site->site].function];
        if (function == previous)
            continue;
        previous = function;
        struct source_frame frames[CODEMAP_MAX_FRAMES];
        size_t outermost = source_map_frames(module->sources, site->offset, frames) - 1;
        function->public.file = frames[outermost].file;
        function->public.line = frames[outermost].line;
        function->described = site->instance != 0;
        function->unit = debug_info_body(info, site)->unit;
        function->static_file = debug_info_body(info, site)->static_file;
    }
}

/* Takes `sites`. */
static void read_sources(struct codemap *codemap, struct module_state *module, Dwarf *dwarf,
                         GArray *sites, const struct results *results)
{
    g_auto(debug_info_t) info = debug_info_read(sites, dwarf, codemap->strings);
    module->sources = source_map_new(&info);
    describe_functions(codemap, module, &info, results);
    call_sites_collect(codemap, module, &info, results);
}

/* Names run-time code, and returns the sites of each module that has debug information. */
static GArray **gather_sites(struct codemap *codemap, const struct results *results)
{
    GArray **sites = g_new0(GArray *, codemap->modules->len);
    for (uint32_t i = 1; i < results->site_count; i++) {
        const struct site *site = &results->sites[i];
        struct module_state *module = codemap->modules->pdata[site->module];
        if (module->public.run_time)
            module_name_run_time(codemap, module, site->offset);
        if (!module->dwarf)
            continue;
        if (!sites[site->module])
            sites[site->module] = g_array_new(FALSE, FALSE, sizeof(struct source_site));
        struct source_site source = {.offset = site->offset, .site = i};
        g_array_append_val(sites[site->module], source);
    }
    return sites;
}

static void find_families(struct codemap *codemap)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < codemap->functions->len; i++) {
        struct function *function = codemap->functions->pdata[i];
        if (!function)
            continue;
        function->family = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, function->id));
        if (!function->family)
            g_hash_table_insert(firsts, function->id, GUINT_TO_POINTER(function->family = i));
    }
}

void codemap_finish(struct codemap *codemap, const struct results *results)
{
    if (codemap->finished)
        return;
    codemap->finished = true;
    struct module_state **modules = (struct module_state **)codemap->modules->pdata;
    for (size_t i = 0; i < codemap->modules->len; i++)
        if (modules[i]->public.run_time && modules[i]->public.ran)
            module_read_perf_map(codemap, modules[i]);

    g_autofree GArray **sites = gather_sites(codemap, results);
    for (size_t i = 0; i < codemap->modules->len; i++) {
        g_autoptr(GArray) own_sites = sites[i];
        Dwarf *dwarf = own_sites ? module_open_dwarf(modules[i]) : NULL;
        if (!own_sites) /* stops the thread that may be mapping the file */
            g_clear_pointer(&modules[i]->dwarf, dwarf_file_free);
        if (dwarf)
            read_sources(codemap, modules[i], dwarf, g_steal_pointer(&own_sites), results);
        identity_assign(codemap, modules[i], dwarf);
        if (modules[i]->public.main)
            static_libc_mark(codemap, modules[i]);
        /* A system file changes only as a whole, which its build id shows. */
        if (modules[i]->file && !modules[i]->public.system && elf_file_map(modules[i]->file))
            code_hash_assign(codemap, modules[i]);
        module_close_files(modules[i]);
    }
    find_families(codemap);
}

const struct module *codemap_module(const struct codemap *codemap, uint32_t id)
{
    return id < codemap->modules->len ? codemap->modules->pdata[id] : NULL;
}

const struct module *codemap_main_module(const struct codemap *codemap)
{
    const struct module *module;
    for (uint32_t id = 0; (module = codemap_module(codemap, id)); id++)
        if (module->main)
            break;
    return module;
}

enum toolchain codemap_toolchain(const struct codemap *codemap)
{
    const struct module *main = codemap_main_module(codemap);
    return main ? main->toolchain : TOOLCHAIN_OTHER;
}

const struct function *codemap_function(const struct codemap *codemap, const struct site *site)
{
    const struct function_state *function = codemap->functions->pdata[site->function];
    if (!function)
        function = module_function(codemap, codemap->modules->pdata[site->module], site->offset);
    return &function->public;
}

bool codemap_is_provisional(const struct codemap *codemap, uint32_t function)
{
    return codemap->functions->pdata[function] == NULL;
}

uint32_t codemap_function_count(const struct codemap *codemap)
{
    return codemap->functions->len;
}

bool codemap_ran(const struct codemap *codemap, const char *glob)
{
    for (size_t i = 0; i < codemap->functions->len; i++) {
        const struct function *function = codemap->functions->pdata[i];
        if (function && function->symbol && fnmatch(glob, function->symbol, FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

GArray *codemap_function_bounds(const struct codemap *codemap, const struct module *module)
{
    const struct module_state *state = codemap->modules->pdata[module->id];
    const struct symbols *symbols = &state->symbols;
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(struct function_bounds));
    for (size_t i = 1; i < symbols->table->len; i++) {
        const struct symbol *symbol = symbols_at(symbols, i);
        if (bounds->len && symbol->kind == SYMBOL_STUB && symbol[-1].kind == SYMBOL_STUB)
            g_array_index(bounds, struct function_bounds, bounds->len - 1).end = symbol->end;
        else
            g_array_append_vals(bounds, &(struct function_bounds){symbol->start, symbol->end}, 1);
    }
    return bounds;
}

size_t codemap_frames(const struct codemap *codemap, const struct site *site,
                      struct source_frame frames[CODEMAP_MAX_FRAMES])
{
    const struct module_state *module = codemap->modules->pdata[site->module];
    frames[0] = (struct source_frame){0};
    size_t count = module->sources ? source_map_frames(module->sources, site->offset, frames) : 1;
    for (size_t i = 0; i < count; i++)
        if (!frames[i].inlined || !frames[i].function)
            frames[i].function = codemap_function(codemap, site)->name;
    return count;
}

const GArray *codemap_source_calls(const struct codemap *codemap)
{
    return codemap->source_calls;
}

void codemap_size(const struct codemap *codemap, uint64_t *map_bytes, uint64_t *code_bytes)
{
    *map_bytes = *code_bytes = 0;
    for (size_t i = 0; i < codemap->functions->len; i++) {
        const struct function *function = codemap->functions->pdata[i];
        if (function) {
            *map_bytes += sizeof(struct symbol) + strlen(function->name) + 1;
            *code_bytes += function->size;
        }
    }
    for (size_t i = 0; i < codemap->modules->len; i++) {
        const struct module_state *module = codemap->modules->pdata[i];
        *map_bytes += module->sources ? source_map_bytes(module->sources) : 0;
    }
}

int module_compare(const struct module *a, const struct module *b)
{
    if (a == b)
        return 0;
    int order = strcmp(a->name, b->name);
    order = order ? order : g_strcmp0(a->build_id, b->build_id);
    /* Nothing else tells these apart, such as the run-time code of two processes. */
    return order ? order : ORDER(a->id, b->id);
}

int function_compare(const struct function *a, const struct function *b)
{
    int order = module_compare(a->module, b->module);
    return order ? order : ORDER(a->offset, b->offset);
}
