/* Arrays indexed by id, and arenas. Inner loops index these directly, which GArray would hide. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/model/base/compiler.h"

void *memory_grow(void *array, uint32_t *capacity, size_t needed, size_t element_size);

/* Makes room for `needed` elements. New ones are zero. */
#define RESERVE(array, capacity, needed)                                                           \
    do {                                                                                           \
        if (G_UNLIKELY((size_t)(needed) > (capacity)))                                             \
            (array) = memory_grow((array), &(capacity), (needed), sizeof *(array));                \
    } while (0)

/* Makes `array` a copy of what it points to, which has room for that many elements. */
#define DUPLICATE(array, capacity) ((array) = g_memdup2((array), (capacity) * sizeof *(array)))

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped = (a);                                                               \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

/* Many small allocations that are freed together. All zero is an empty arena. */
struct arena {
    GSList *chunks;
    char *next;
    size_t left;
    size_t bytes; /* in all chunks */
};

/* Zeroed. Aligned to 8 bytes, or to a cache line if every size taken is a multiple of one. */
void *arena_take(struct arena *arena, size_t size);
void arena_clear(struct arena *arena);

/* Zeroed memory for a table that is probed at random, on huge pages if large. For g_free(). */
void *memory_scattered(size_t size);

/* The first cache line that starts in `memory`. */
static inline void *memory_align(void *memory)
{
    return (char *)memory + -(uintptr_t)memory % CACHE_LINE;
}
