#include "collector/codemap/dwarf_file.h"

#include <dwarf.h>
#include <string.h>
#include <zstd.h>

#include "common/util/sorting.h"

enum {
    COMPRESS_ZSTD = 2, /* ELFCOMPRESS_ZSTD */
    /* The thread is woken once for so much code. Smaller units that it misses are quick to read. */
    EXPECTED_BYTES = 4096,
};

/* What the compressed sections of one file may unpack to. A few KiB of zstd can claim far more. */
#define MAX_UNPACKED_BYTES (UINT64_C(4) << 30)

struct dwarf_file {
    /* These four belong to the thread while there is one. */
    struct elf_file *file;
    bool begun;
    Dwarf *dwarf;
    GPtrArray *unpacked;

    GThread *thread;
    GAsyncQueue *offsets; /* as pointers; the dwarf_file itself tells the thread to stop */
    GHashTable *expected;
};

struct unit_range {
    uint64_t start, end;
    Dwarf_Die unit;
};

struct dwarf_file *dwarf_file_new(struct elf_file *file)
{
    struct dwarf_file *dwarf = g_new0(struct dwarf_file, 1);
    dwarf->file = file;
    dwarf->unpacked = g_ptr_array_new_with_free_func(g_free);
    dwarf->offsets = g_async_queue_new();
    dwarf->expected = g_hash_table_new(NULL, NULL);
    return dwarf;
}

static void stop_thread(struct dwarf_file *dwarf)
{
    g_async_queue_push_front(dwarf->offsets, dwarf);
    g_clear_pointer(&dwarf->thread, g_thread_join);
}

void dwarf_file_free(struct dwarf_file *dwarf)
{
    if (!dwarf)
        return;
    stop_thread(dwarf);
    dwarf_end(dwarf->dwarf);
    g_ptr_array_unref(dwarf->unpacked);
    g_async_queue_unref(dwarf->offsets);
    g_hash_table_unref(dwarf->expected);
    g_free(dwarf);
}

/* The size that a section claims to unpack to, or 0 if it is not compressed. */
static uint64_t unpacked_size(const struct section *section)
{
    bool old_style = g_str_has_prefix(section->name, ".zdebug");
    if (!old_style && !(section->header->sh_flags & SHF_COMPRESSED))
        return 0;
    size_t size;
    const uint8_t *bytes = section_read(section, &size);
    size_t at = old_style ? strlen("ZLIB") : offsetof(Elf64_Chdr, ch_size);
    uint64_t claimed = 0;
    if (size >= at + sizeof claimed)
        memcpy(&claimed, bytes + at, sizeof claimed);
    return old_style ? GUINT64_FROM_BE(claimed) : claimed;
}

static bool is_small_enough(const struct elf_file *file)
{
    uint64_t left = MAX_UNPACKED_BYTES;
    for (struct section section = {0}; elf_file_next_section(file, &section);) {
        uint64_t size = unpacked_size(&section);
        if (size > left)
            return false;
        left -= size;
    }
    return true;
}

/* libdw unpacks zlib sections itself, and before 0.189 no others. */
static void unpack_zstd(const struct section *section, GPtrArray *unpacked)
{
    Elf64_Chdr packed;
    bool wanted = section->header->sh_flags & SHF_COMPRESSED && !strstr(section->name, "_loc");
    Elf_Data *data = wanted ? elf_getdata(section->handle, NULL) : NULL;
    if (!data || data->d_size < sizeof packed)
        return;
    memcpy(&packed, data->d_buf, sizeof packed);
    void *plain = packed.ch_type == COMPRESS_ZSTD ? g_try_malloc(packed.ch_size) : NULL;
    if (!plain)
        return;
    g_ptr_array_add(unpacked, plain);
    if (ZSTD_decompress(plain, packed.ch_size, (char *)data->d_buf + sizeof packed,
                        data->d_size - sizeof packed) != packed.ch_size)
        return;
    /* Some releases of libdw read a section's data, and others its raw data. */
    Elf_Data *raw = elf_rawdata(section->handle, NULL);
    data->d_buf = raw->d_buf = plain;
    data->d_size = raw->d_size = packed.ch_size;
    elf64_getshdr(section->handle)->sh_flags &= ~(Elf64_Xword)SHF_COMPRESSED;
}

/*
 * A linker keeps the lines of a function that it discards, and starts them at address 0. In a
 * position-independent file, those of a long function then reach into the code that was kept, and
 * libdw sorts the two together. So this moves them far away, in our private copy of the section.
 */
static void move_discarded_lines(const struct elf_file *file)
{
    static const uint8_t set_address_0[3 + sizeof(uint64_t)] = {0, 1 + sizeof(uint64_t),
                                                                DW_LNE_set_address};
    struct section section;
    if (!elf_file_find_section(file, ".debug_line", &section) &&
        !elf_file_find_section(file, ".zdebug_line", &section))
        return;
    size_t size;
    uint8_t *start = (uint8_t *)section_read(&section, &size), *next = start;
    while (next &&
           (next = memmem(next, size - (next - start), set_address_0, sizeof set_address_0))) {
        next += sizeof set_address_0;
        next[-1] = 0x40; /* the address's top byte */
    }
}

static Dwarf *begin(struct dwarf_file *dwarf)
{
    if (!elf_file_map(dwarf->file))
        return NULL;
    if (dwarf->begun || !is_small_enough(dwarf->file))
        return dwarf->dwarf;
    dwarf->begun = true;
    for (struct section section = {0}; elf_file_next_section(dwarf->file, &section);)
        unpack_zstd(&section, dwarf->unpacked);
    dwarf->dwarf = dwarf_begin_elf(dwarf->file->elf, DWARF_C_READ, NULL);
    move_discarded_lines(dwarf->file);
    return dwarf->dwarf;
}

Dwarf *dwarf_file_open(struct dwarf_file *dwarf)
{
    stop_thread(dwarf);
    return begin(dwarf);
}

static int compare_starts(const void *left, const void *right)
{
    const struct unit_range *a = left, *b = right;
    return ORDER(a->start, b->start);
}

static int compare_to_offset(const void *element, const void *key)
{
    const struct unit_range *range = element;
    const uint64_t *offset = key;
    return range->end <= *offset ? -1 : range->start > *offset;
}

static GArray *read_unit_ranges(Dwarf *dwarf)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct unit_range));
    struct unit_range range;
    Dwarf_CU *unit = NULL;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0) {
        Dwarf_Addr base;
        ptrdiff_t at = 0;
        while ((at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0)
            g_array_append_val(ranges, range);
    }
    g_array_sort(ranges, compare_starts);
    return ranges;
}

/* libdw keeps each line table that it has decoded. */
static void *decode_line_tables(void *data)
{
    struct dwarf_file *dwarf = data;
    g_autoptr(GArray) ranges = read_unit_ranges(begin(dwarf));
    for (void *next; (next = g_async_queue_pop(dwarf->offsets)) != dwarf;) {
        uint64_t offset = GPOINTER_TO_SIZE(next);
        guint index;
        Dwarf_Lines *rows;
        size_t count;
        if (g_array_binary_search(ranges, &offset, compare_to_offset, &index))
            dwarf_getsrclines(&g_array_index(ranges, struct unit_range, index).unit, &rows, &count);
    }
    return NULL;
}

void dwarf_file_read_ahead(struct dwarf_file *dwarf)
{
    dwarf->thread = g_thread_try_new("dwarf", decode_line_tables, dwarf, NULL);
}

void dwarf_file_expect(struct dwarf_file *dwarf, uint64_t offset)
{
    if (dwarf->thread && offset &&
        g_hash_table_add(dwarf->expected, GSIZE_TO_POINTER(offset / EXPECTED_BYTES)))
        g_async_queue_push(dwarf->offsets, GSIZE_TO_POINTER(offset));
}
