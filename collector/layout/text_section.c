/* Finds pieces, and places them as lld and gold do. */
#include "collector/layout/text_section.h"

#define UNPLACED UINT64_MAX

uint32_t text_section_piece_at(const struct text_section *text, uint64_t offset)
{
    uint32_t low = 0, high = text->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (text->pieces[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && offset - text->pieces[low - 1].start < text->pieces[low - 1].size ? low - 1
                                                                                    : NO_PIECE;
}

const GSList *text_section_named(const struct text_section *text, const char *name)
{
    return g_hash_table_lookup(text->by_name, name);
}

GArray *text_section_find_order(const struct text_section *text, char *const *names)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *taken = g_new0(bool, text->count);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *names; names++) {
        if (!g_hash_table_add(seen, *names))
            continue;
        for (const GSList *each = text_section_named(text, *names); each; each = each->next) {
            uint32_t leader = text->pieces[GPOINTER_TO_UINT(each->data)].leader;
            if (!taken[leader])
                g_array_append_val(order, leader);
            taken[leader] = true;
        }
    }
    return order;
}

static uint64_t aligned(uint64_t address, uint64_t alignment)
{
    return (address + alignment - 1) & -alignment;
}

bool text_section_starts_section(const struct text_section *text, uint32_t piece)
{
    return piece == text->count || text->linker != LINKER_LLD || !text->pieces[piece].joined;
}

uint64_t text_section_bytes_moved(const struct text_section *text, uint32_t leader)
{
    uint64_t bytes = 0;
    for (uint32_t i = leader; i != NO_PIECE; i = text->pieces[i].next_namesake) {
        uint32_t end = i + 1;
        while (!text_section_starts_section(text, end))
            end++;
        const struct piece *first = &text->pieces[i], *last = &text->pieces[end - 1];
        bytes += aligned(last->start + last->size - first->start, first->alignment);
    }
    return bytes;
}

/* Places the section that starts with piece `i`. */
static uint64_t place(const struct text_section *text, uint32_t i, uint64_t end,
                      uint64_t *addresses)
{
    uint64_t move = aligned(end, text->pieces[i].alignment) - text->pieces[i].start;
    do {
        addresses[i] = text->pieces[i].start + move;
        end = addresses[i] + text->pieces[i].size;
    } while (!text_section_starts_section(text, ++i));
    return end;
}

uint64_t text_section_place_ordered(const struct text_section *text, const uint32_t *order,
                                    size_t count, uint64_t shift, uint64_t *addresses)
{
    /* An order does not move the start of .text, but another linker does. */
    uint64_t end = text->linker == LINKER_OTHER ? aligned(text->start, PAGE_BYTES) : text->start;
    end += shift;
    for (size_t i = 0; i < count; i++)
        for (uint32_t piece = order[i]; piece != NO_PIECE;
             piece = text->pieces[piece].next_namesake)
            end = place(text, piece, end, addresses);
    return end;
}

void text_section_place_as_linked(const struct text_section *text, uint64_t shift,
                                  uint64_t *addresses)
{
    for (uint32_t i = 0; i < text->count; i++)
        addresses[i] = text->pieces[i].start + (text->pieces[i].start < text->start ? 0 : shift);
}

void text_section_place(const struct text_section *text, const uint32_t *order, size_t count,
                        uint64_t shift, uint64_t *addresses)
{
    for (uint32_t i = 0; i < text->count; i++)
        addresses[i] = UNPLACED;
    uint64_t end = text_section_place_ordered(text, order, count, shift, addresses);
    for (guint i = 0; i < text->link_order->len; i++) {
        uint32_t first = g_array_index(text->link_order, uint32_t, i);
        if (addresses[first] == UNPLACED)
            end = place(text, first, end, addresses);
    }

    /* lld puts the other sections of code after .text, wherever another linker had them. */
    for (uint32_t i = 0; i < text->count; i++) {
        const struct piece *piece = &text->pieces[i];
        if (piece->in_text)
            continue;
        if (piece->start < text->start && text->linker != LINKER_OTHER)
            addresses[i] = piece->start;
        else
            end = place(text, i, end, addresses);
    }
}
