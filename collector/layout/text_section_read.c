/* Cuts a linked program back into the sections that it was linked from, by its symbols. */
#include <string.h>

#include "collector/layout/link_order.h"
#include "common/profile/report/layout.h"
#include "common/util/cleanup.h"
#include "common/util/sorting.h"

enum {
    /* What GCC, Clang and rustc give a function unless it is cold or optimised for size. */
    DEFAULT_ALIGNMENT = 16,
    /* Even a cold part has this, since an odd pointer to a C++ method means a virtual one. */
    METHOD_ALIGNMENT = 2,
    MAX_ALIGNMENT = 1 << 21,
    MOST_PERCENT = 85,
    NEIGHBOURS = 3,                /* on each side */
    MAX_SECTION_BYTES = INT32_MAX, /* as far as a call reaches */
    MAX_FUNCTION_BYTES = 64 << 20,
    TRAP = 0xcc, /* what lld fills the gaps between sections with */
};

struct function_symbol {
    uint64_t start, size;
    const char *name;
    bool local;
    uint32_t index;
};

static enum linker find_linker(const struct elf_file *file)
{
    struct section section;
    if (elf_file_find_section(file, ".note.gnu.gold-version", &section))
        return LINKER_GOLD;
    size_t size = 0;
    const void *comment =
        elf_file_find_section(file, ".comment", &section) ? section_read(&section, &size) : NULL;
    return comment && memmem(comment, size, "LLD ", strlen("LLD ")) ? LINKER_LLD : LINKER_OTHER;
}

/* Of aliases, a global one comes first, since no other function can share its name. */
static int compare_symbols(const void *left, const void *right)
{
    const struct function_symbol *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    order = order ? order : ORDER(b->size, a->size);
    order = order ? order : ORDER(a->local, b->local);
    return order ? order : strcmp(a->name, b->name);
}

static GArray *read_symbols(struct text_section *text, const struct section *table)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct function_symbol));
    size_t size;
    const Elf64_Sym *entries = section_read(table, &size);
    for (size_t i = 0; i < size / sizeof *entries; i++) {
        const Elf64_Sym *entry = &entries[i];
        int type = ELF64_ST_TYPE(entry->st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry->st_value < text->start ||
            entry->st_value >= text->end || entry->st_size > text->end - entry->st_value)
            continue;
        const char *name = elf_strptr(text->file->elf, table->header->sh_link, entry->st_name);
        if (!name || !*name)
            continue;
        struct function_symbol symbol = {entry->st_value, entry->st_size,
                                         g_string_chunk_insert(text->names, name),
                                         ELF64_ST_BIND(entry->st_info) == STB_LOCAL, i};
        g_array_append_val(symbols, symbol);
    }
    g_array_sort(symbols, compare_symbols);
    return symbols;
}

static struct piece *last_piece(const GArray *pieces)
{
    return pieces->len ? &g_array_index(pieces, struct piece, pieces->len - 1) : NULL;
}

static void add_alias(struct piece *piece, const char *name)
{
    if (!piece->aliases)
        piece->aliases = g_ptr_array_new();
    g_ptr_array_add(piece->aliases, (char *)name);
}

/* The least alignment that explains the padding before `start`, or as much of it as can be. */
static uint32_t alignment_for_padding(const struct text_section *text, uint64_t start,
                                      uint64_t padding)
{
    uint32_t alignment = 1;
    while (alignment <= padding && alignment < text->alignment && start % (2 * alignment) == 0)
        alignment *= 2;
    return alignment;
}

static void add_nameless(GArray *pieces, uint64_t start, uint64_t end)
{
    struct piece piece = {.start = start, .size = end - start, .alignment = 1, .in_text = true};
    if (end > start)
        g_array_append_val(pieces, piece);
}

/* gold may align a group of sections, and then one of them again. It fills with a jump over no-ops.
 */
static bool is_golds_fill(const struct text_section *text, const uint8_t *code, uint64_t start,
                          uint64_t end)
{
    static const uint8_t jump = 0xe9, jump_bytes = 5, no_op = 0x90;
    bool is_fill = code && text->linker == LINKER_GOLD && end - start > jump_bytes &&
                   code[start - text->start] == jump;
    for (uint64_t at = start + jump_bytes; is_fill && at < end; at++)
        is_fill = code[at - text->start] == no_op || code[at - text->start] == 0;
    return is_fill;
}

/*
 * The start-up code of the C library shares its sections. It is the entry point, and functions
 * whose symbols have no size; those reach to the next symbol.
 */
static GArray *cut_text(const struct text_section *text, const uint8_t *code, const GArray *symbols)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
    g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t entry = elf64_getehdr(text->file->elf)->e_entry, end = text->start;
    for (size_t i = 0; i < symbols->len; i++) {
        const struct function_symbol *symbol = &g_array_index(symbols, struct function_symbol, i);
        uint32_t copy = 0;
        if (symbol->local) {
            copy = GPOINTER_TO_UINT(g_hash_table_lookup(copies, symbol->name)) + 1;
            g_hash_table_insert(copies, (char *)symbol->name, GUINT_TO_POINTER(copy));
        }
        struct piece *last = last_piece(pieces);
        if (last && symbol->start == last->start)
            add_alias(last, symbol->name);
        if (last && (symbol->start == last->start || symbol->start < end))
            continue;
        if (last && last->size == 0)
            last->size = (end = symbol->start) - last->start;

        struct piece piece = {.start = symbol->start,
                              .size = symbol->size,
                              .alignment =
                                  alignment_for_padding(text, symbol->start, symbol->start - end),
                              .name = symbol->name,
                              .copy = copy,
                              .symbol = symbol->index,
                              .in_text = true,
                              .is_function = symbol->size > 0 && symbol->start != entry};
        if (symbol->start - end >= piece.alignment &&
            !is_golds_fill(text, code, end, symbol->start))
            add_nameless(pieces, end, symbol->start);
        g_array_append_val(pieces, piece);
        end = symbol->start + symbol->size;
    }
    struct piece *last = last_piece(pieces);
    if (last && last->size == 0)
        last->size = text->end - last->start;
    else
        add_nameless(pieces, end, text->end);
    return pieces;
}

static bool is_cold_part(const struct piece *piece)
{
    return piece->name && g_str_has_suffix(piece->name, ".cold");
}

/* A cold part is never aligned, so it says nothing of how its neighbours were compiled. */
static bool lies_unaligned(const GArray *pieces, size_t index)
{
    if (index >= pieces->len)
        return false;
    const struct piece *piece = &g_array_index(pieces, struct piece, index);
    return piece->start % DEFAULT_ALIGNMENT != 0 && !is_cold_part(piece);
}

static bool lies_among_unaligned(const GArray *pieces, size_t index)
{
    unsigned unaligned = 0;
    for (size_t distance = 1; distance <= NEIGHBOURS; distance++)
        unaligned +=
            lies_unaligned(pieces, index - distance) + lies_unaligned(pieces, index + distance);
    return unaligned >= NEIGHBOURS;
}

/* More than the compilers' own if most functions have it, as with -falign-functions=64. */
static uint32_t usual_alignment(const struct text_section *text, const GArray *pieces)
{
    uint32_t alignment = DEFAULT_ALIGNMENT;
    for (; alignment < text->alignment; alignment *= 2) {
        size_t aligned = 0, twice = 0;
        for (size_t i = 0; i < pieces->len; i++) {
            const struct piece *piece = &g_array_index(pieces, struct piece, i);
            aligned += piece->is_function && piece->start % alignment == 0;
            twice += piece->is_function && piece->start % (2 * alignment) == 0;
        }
        if (100 * twice <= MOST_PERCENT * aligned)
            break;
    }
    return alignment;
}

/* A function in a namespace is named just as a method is. */
static bool could_be_method(const struct piece *piece)
{
    return piece->name && g_str_has_prefix(piece->name, "_ZN") &&
           piece->start % METHOD_ALIGNMENT == 0;
}

/*
 * A linked program does not say how its sections were aligned. Padding gives a lower bound. An
 * aligned function with no more padding than a method needs is taken to be so by chance only if it
 * is a cold part, or if it lies among others that are not.
 */
static void settle_alignments(const struct text_section *text, GArray *pieces)
{
    uint32_t usual = usual_alignment(text, pieces);
    for (size_t i = 0; i < pieces->len; i++) {
        struct piece *piece = &g_array_index(pieces, struct piece, i);
        uint32_t least = could_be_method(piece) ? METHOD_ALIGNMENT : 1;
        bool by_chance = piece->alignment <= least &&
                         (!piece->name || is_cold_part(piece) || lies_among_unaligned(pieces, i));
        if (piece->start % DEFAULT_ALIGNMENT == 0 && !by_chance)
            least = piece->start % usual ? DEFAULT_ALIGNMENT : usual;
        piece->alignment = MAX(piece->alignment, least);
    }
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return ORDER(a->start, b->start);
}

static void add_other_sections(const struct text_section *text, GArray *pieces)
{
    for (struct section section = {0}; elf_file_next_section(text->file, &section);) {
        const Elf64_Shdr *header = section.header;
        struct piece piece = {.start = header->sh_addr,
                              .size = header->sh_size,
                              .alignment = CLAMP(header->sh_addralign, 1, MAX_ALIGNMENT)};
        if ((header->sh_flags & SHF_EXECINSTR) && piece.size > 0 &&
            piece.size <= MAX_SECTION_BYTES &&
            (piece.start >= text->end || piece.start + piece.size <= text->start))
            g_array_append_val(pieces, piece);
    }
    g_array_sort(pieces, compare_pieces);
}

enum padding {
    PADDING_UNKNOWN,
    PADDING_LINKER,
    PADDING_ASSEMBLER,
};

/*
 * An assembler pads with no-ops, and lld with traps. The other linkers use no-ops too, but only GNU
 * as follows its longest one with another.
 */
static enum padding padding_before(const struct text_section *text, const uint8_t *code,
                                   uint32_t index)
{
    static const uint8_t longest[] = {0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0};
    const struct piece *piece = &text->pieces[index], *before = piece - 1;
    if (!code || index == 0 || !piece->is_function || !before->is_function)
        return PADDING_LINKER;
    uint64_t start = before->start + before->size, length = piece->start - start;
    const uint8_t *gap = code + (start - text->start);
    if (text->linker == LINKER_LLD && length > 0)
        return gap[length - 1] == TRAP ? PADDING_LINKER : PADDING_ASSEMBLER;
    if (length <= sizeof longest || length >= DEFAULT_ALIGNMENT)
        return PADDING_UNKNOWN;
    return memcmp(gap, longest, sizeof longest) == 0 ? PADDING_ASSEMBLER : PADDING_LINKER;
}

/*
 * Finds the functions that were compiled without a section each. Only lld's padding is proof by
 * itself. Elsewhere they share one if the nearest padding on both sides is the assembler's.
 */
static void join_sections(struct text_section *text, const uint8_t *code)
{
    enum padding last = PADDING_LINKER;
    for (uint32_t i = 0, unsettled = 0; i < text->count; i++) {
        enum padding padding = padding_before(text, code, i);
        if (padding == PADDING_UNKNOWN)
            continue;
        for (; unsettled <= i; unsettled++)
            text->pieces[unsettled].joined =
                padding == PADDING_ASSEMBLER &&
                (last == PADDING_ASSEMBLER || (unsettled == i && text->linker == LINKER_LLD));
        last = padding;
    }
    for (uint32_t i = 0; i < text->count; i++) {
        struct piece *piece = &text->pieces[i];
        piece->leader = text_section_starts_section(text, i) ? i : piece[-1].leader;
        piece->next_namesake = NO_PIECE;
        struct piece *leader = &text->pieces[piece->leader];
        if (leader->start % piece->alignment == 0)
            leader->alignment = MAX(leader->alignment, piece->alignment);
    }
}

static void index_name(struct text_section *text, const char *name, uint32_t index)
{
    GSList *others = g_hash_table_lookup(text->by_name, name);
    if (others && GPOINTER_TO_UINT(others->data) == index) /* the linker folded two copies */
        return;
    g_hash_table_steal(text->by_name, name);
    g_hash_table_insert(text->by_name, (char *)name,
                        g_slist_prepend(others, GUINT_TO_POINTER(index)));
}

static void offer_order_name(struct text_section *text, const char *name, uint32_t index)
{
    struct piece *leader = &text->pieces[text->pieces[index].leader];
    if (!text_section_named(text, name)->next && layout_is_plain_name(name))
        leader->order_name = name;
}

/* From the last function back, so that lists are by address and first names are chosen. */
static void visit_names(struct text_section *text,
                        void (*visit)(struct text_section *text, const char *name, uint32_t index))
{
    for (uint32_t i = text->count; i-- > 0;) {
        const struct piece *piece = &text->pieces[i];
        if (!piece->is_function)
            continue;
        for (size_t j = piece->aliases ? piece->aliases->len : 0; j-- > 0;)
            visit(text, piece->aliases->pdata[j], i);
        visit(text, piece->name, i);
    }
}

/* gold keeps the sections of one name in their sequence. */
static void link_namesakes(struct text_section *text)
{
    for (uint32_t i = 0; i < text->count; i++) {
        struct piece *first = &text->pieces[i], *last = first;
        const GSList *each = first->is_function ? text_section_named(text, first->name) : NULL;
        if (!each || GPOINTER_TO_UINT(each->data) != i || first->leader != i ||
            !layout_is_plain_name(first->name))
            continue;
        first->order_name = first->name;
        while ((each = each->next)) {
            struct piece *next = &text->pieces[GPOINTER_TO_UINT(each->data)];
            if (next <= last || !g_str_equal(next->name, first->name))
                continue;
            last->next_namesake = GPOINTER_TO_UINT(each->data);
            last = next;
            last->leader = i;
            last->order_name = NULL;
        }
    }
}

static void index_names(struct text_section *text)
{
    visit_names(text, index_name);
    visit_names(text, offer_order_name);
    if (text->linker == LINKER_GOLD)
        link_namesakes(text);
}

struct text_section *text_section_read(const char *path)
{
    g_autoptr(elf_file_t) file = elf_file_open(path);
    struct section code, table;
    if (!file || !elf_file_find_section(file, ".text", &code) ||
        !elf_file_find_section(file, ".symtab", &table) ||
        code.header->sh_size > MIN(MAX_SECTION_BYTES, (uint64_t)file->status.st_size) ||
        code.header->sh_addr > INT64_MAX)
        return NULL;
    struct text_section *text = g_new(struct text_section, 1);
    *text = (struct text_section){.linker = find_linker(file),
                                  .start = code.header->sh_addr,
                                  .end = code.header->sh_addr + code.header->sh_size,
                                  .alignment = MIN(code.header->sh_addralign, MAX_ALIGNMENT),
                                  .file_offset = code.header->sh_offset,
                                  .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                                   (GDestroyNotify)g_slist_free),
                                  .names = g_string_chunk_new(1 << 16)};
    text->file = g_steal_pointer(&file);

    g_autoptr(GArray) symbols = read_symbols(text, &table);
    size_t size;
    const uint8_t *bytes = section_read(&code, &size);
    bytes = size == text->end - text->start ? bytes : NULL;
    GArray *pieces = cut_text(text, bytes, symbols);
    settle_alignments(text, pieces);
    add_other_sections(text, pieces);
    text->count = pieces->len;
    text->pieces = (struct piece *)g_array_free(pieces, FALSE);
    join_sections(text, bytes);
    index_names(text);
    link_order_find(text);
    elf_file_rest(text->file);
    return text;
}

uint8_t *text_section_read_code(const struct text_section *text, const struct piece *piece)
{
    if (piece->size > MAX_FUNCTION_BYTES)
        return NULL;
    g_autofree uint8_t *code = g_malloc(piece->size);
    ssize_t got =
        pread(text->file->fd, code, piece->size, text->file_offset + piece->start - text->start);
    return got == (ssize_t)piece->size ? g_steal_pointer(&code) : NULL;
}

void text_section_free(struct text_section *text)
{
    if (!text)
        return;
    for (uint32_t i = 0; i < text->count; i++)
        g_clear_pointer(&text->pieces[i].aliases, g_ptr_array_unref);
    g_free(text->pieces);
    g_hash_table_unref(text->by_name);
    g_array_unref(text->earlier_order);
    g_array_unref(text->link_order);
    g_string_chunk_free(text->names);
    elf_file_close(text->file);
    g_free(text);
}
