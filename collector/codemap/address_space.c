/* Follows an image's mappings, to turn each address into a module, an offset and a function. */
#include <fnmatch.h>
#include <string.h>

#include "collector/codemap/modules.h"
#include "common/util/sorting.h"

struct mapping {
    uint64_t start, end, file_offset;
    struct module_state *module;
};

/* Addresses that lie in one function of one mapping. */
struct function_range {
    uint64_t start, size;
    uint64_t bias; /* an address plus this is its offset */
    uint32_t module, function;
    bool collected;
    uint64_t origin;
};

struct address_space {
    struct codemap *codemap;
    GArray *mappings;              /* struct mapping, of files only, sorted and apart */
    struct module_state *run_time; /* for every other address */
    struct function_range last;
};

struct address_space *address_space_new(struct codemap *codemap, const char *program, int pid)
{
    if (!codemap->has_main && stat(program, &codemap->main_file) != 0)
        codemap->main_file = (struct stat){0};
    codemap->has_main = true;
    struct address_space *space = g_new0(struct address_space, 1);
    space->codemap = codemap;
    space->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
    space->run_time = module_for_run_time(codemap, pid, NULL);
    return space;
}

struct address_space *address_space_fork(const struct address_space *parent, int pid)
{
    struct address_space *space = g_new0(struct address_space, 1);
    space->codemap = parent->codemap;
    space->mappings = g_array_copy(parent->mappings);
    space->run_time = module_for_run_time(parent->codemap, pid, parent->run_time);
    return space;
}

void address_space_free(struct address_space *space)
{
    if (!space)
        return;
    g_array_unref(space->mappings);
    g_free(space);
}

static struct mapping *mapping_at(const struct address_space *space, size_t index)
{
    return index < space->mappings->len ? &g_array_index(space->mappings, struct mapping, index)
                                        : NULL;
}

static size_t first_ending_after(const struct address_space *space, uint64_t address)
{
    return COUNT_UP_TO(space->mappings, struct mapping, end, address);
}

/* Makes `address` a boundary between mappings, and returns the index of the first after it. */
static size_t split_at(struct address_space *space, uint64_t address)
{
    size_t index = first_ending_after(space, address);
    struct mapping *head = mapping_at(space, index);
    if (!head || head->start >= address)
        return index;
    struct mapping tail = {address, head->end, head->file_offset + (address - head->start),
                           head->module};
    head->end = address;
    g_array_insert_val(space->mappings, index + 1, tail);
    return index + 1;
}

const struct module *address_space_map(struct address_space *space, uint64_t start, uint64_t length,
                                       const char *path, uint64_t file_offset)
{
    uint64_t end = start + MIN(length, UINT64_MAX - start);
    if (end == start)
        return NULL;
    size_t first = split_at(space, start), after = split_at(space, end);
    g_array_remove_range(space->mappings, first, after - first);
    struct mapping mapping = {start, end, file_offset,
                              path ? module_for_file(space->codemap, path) : NULL};
    if (mapping.module)
        g_array_insert_val(space->mappings, first, mapping);
    space->last.size = 0;
    return mapping.module ? &mapping.module->public : NULL;
}

/* Where a byte of the file lies among its virtual addresses. */
static uint64_t offset_of(const struct module_state *module, uint64_t file_offset)
{
    for (size_t i = 0; i < module->segments->len; i++) {
        const struct segment *segment = &g_array_index(module->segments, struct segment, i);
        if (file_offset - segment->file_offset < segment->size)
            return segment->offset + (file_offset - segment->file_offset);
    }
    return file_offset;
}

static struct function_range find_range(struct address_space *space, uint64_t address)
{
    const struct mapping *mapping = mapping_at(space, first_ending_after(space, address));
    struct module_state *module = space->run_time;
    uint64_t offset = address, before = UINT64_MAX, after = UINT64_MAX;
    if (mapping && mapping->start <= address) {
        module = mapping->module;
        before = address - mapping->start;
        after = mapping->end - address;
        offset = offset_of(module, mapping->file_offset + before);
    }
    struct extent extent = module_extent(space->codemap, module, offset);
    before = MIN(before, offset - extent.start);
    after = MIN(after, extent.end - offset);
    return (struct function_range){address - before,  before + after,  offset - address,
                                   module->public.id, extent.function, extent.collected,
                                   extent.origin};
}

void address_space_locate(struct address_space *space, uint64_t address, uint8_t length,
                          struct instruction *instruction)
{
    if (address - space->last.start >= space->last.size)
        space->last = find_range(space, address);
    *instruction = (struct instruction){
        .address = address,
        .offset = address + space->last.bias,
        .module = space->last.module,
        .function = space->last.function,
        .length = length,
        .collected = space->last.collected,
        .code_byte = (address + space->last.bias - space->last.origin) % LINE_BYTES,
    };
}

/* Where a mapping holds a virtual address of its file, or 0. Segments may share a page of it. */
static uint64_t address_of(const struct mapping *mapping, uint64_t offset)
{
    const GArray *segments = mapping->module->segments;
    for (size_t i = 0; i < segments->len; i++) {
        const struct segment *segment = &g_array_index(segments, struct segment, i);
        uint64_t place = segment->file_offset + (offset - segment->offset) - mapping->file_offset;
        if (offset - segment->offset < segment->size && place < mapping->end - mapping->start)
            return mapping->start + place;
    }
    return 0;
}

static void find_among(const GArray *symbols, const struct mapping *mapping, const char *glob,
                       GArray *addresses)
{
    for (guint i = 0; i < symbols->len; i++) {
        const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
        uint64_t address = address_of(mapping, symbol->start);
        if (address && symbol->name && symbol->kind != SYMBOL_STUB &&
            fnmatch(glob, symbol->name, FNM_EXTMATCH) == 0 && !strstr(symbol->name, ".cold"))
            g_array_append_val(addresses, address);
    }
}

void address_space_find(const struct address_space *space, uint64_t address, const char *glob,
                        GArray *addresses)
{
    const struct mapping *mapping = mapping_at(space, first_ending_after(space, address));
    if (!mapping || mapping->start > address)
        return;
    find_among(mapping->module->symbols.table, mapping, glob, addresses);
    find_among(mapping->module->symbols.aliases, mapping, glob, addresses);
}

char *address_space_describe(struct address_space *space, uint64_t address)
{
    struct function_range range = find_range(space, address);
    struct site site = {address + range.bias, range.module, range.function, 1};
    const struct function *function = codemap_function(space->codemap, &site);
    return g_strdup_printf("%s (%s+0x%" G_GINT64_MODIFIER "x)", function->name,
                           function->module->name, site.offset);
}
