/*
 * The C library's start-up code comes from the first object files. So what lies before it was put
 * there: by an order, or by GNU ld and gold, which gather cold and start-up functions unless they
 * are given one. The file does not say where those came from. A cold part was just before its
 * function, and for the others the symbol table roughly follows the object files.
 */
#include "collector/layout/link_order.h"

#include <stdlib.h>
#include <string.h>

#include "common/util/sorting.h"

struct position {
    uint32_t piece, symbol;
    uint64_t place; /* twice the piece that it is or follows, and one less to come before it */
};

static uint32_t find_start_up_code(const struct text_section *text)
{
    for (uint32_t i = 0, first = NO_PIECE; i < text->count; i++) {
        if (g_strcmp0(text->pieces[i].name, "_start") == 0)
            first = i;
        if (g_strcmp0(text->pieces[i].name, "deregister_tm_clones") == 0)
            return MIN(first, i);
    }
    return 0;
}

/* The function that a piece is the cold part of, or NO_PIECE. Of several, the nearest symbol. */
static uint32_t find_hot_part(const struct text_section *text, const struct piece *cold)
{
    if (!cold->name || !g_str_has_suffix(cold->name, ".cold"))
        return NO_PIECE;
    g_autofree char *name = g_strndup(cold->name, strlen(cold->name) - strlen(".cold"));
    uint32_t nearest = NO_PIECE;
    int64_t least = INT64_MAX;
    for (const GSList *each = text_section_named(text, name); each; each = each->next) {
        const struct piece *hot = &text->pieces[GPOINTER_TO_UINT(each->data)];
        int64_t distance = llabs((int64_t)hot->symbol - cold->symbol);
        if (distance < least)
            nearest = text->linker == LINKER_LLD ? hot->leader : GPOINTER_TO_UINT(each->data);
        least = MIN(least, distance);
    }
    return nearest;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct position *a = left, *b = right;
    return ORDER(a->symbol, b->symbol);
}

static int compare_places(const void *left, const void *right)
{
    const struct position *a = left, *b = right;
    return ORDER(a->place, b->place);
}

void link_order_find(struct text_section *text)
{
    text->displaced = find_start_up_code(text);
    text->earlier_order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    text->link_order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(struct position));
    for (uint32_t i = 0; i < text->count; i++) {
        if (!text->pieces[i].in_text || !text_section_starts_section(text, i))
            continue;
        g_array_append_vals(positions, &(struct position){i, text->pieces[i].symbol, 0}, 1);
        if (i < text->displaced && text->linker == LINKER_LLD)
            g_array_append_val(text->earlier_order, i);
    }
    g_array_sort(positions, compare_symbols);
    for (guint i = 0, last = text->displaced; i < positions->len; i++) {
        struct position *position = &g_array_index(positions, struct position, i);
        bool is_displaced = position->piece < text->displaced;
        uint32_t hot =
            is_displaced ? find_hot_part(text, &text->pieces[position->piece]) : NO_PIECE;
        last = is_displaced ? last : position->piece;
        position->place =
            hot != NO_PIECE && hot >= text->displaced ? 2 * (uint64_t)hot - 1 : 2 * (uint64_t)last;
    }
    g_array_sort(positions, compare_places); /* stable */
    for (guint i = 0; i < positions->len; i++)
        g_array_append_val(text->link_order, g_array_index(positions, struct position, i).piece);
}
