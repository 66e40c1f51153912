#include "collector/model/base/memory.h"

#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    SMALLEST_CHUNK = 16 << 10,
    LARGEST_CHUNK = 16 << 20,
    WORTH_HUGE_PAGES = HUGE_PAGE_BYTES / 2,
};

void *memory_scattered(size_t size)
{
    if (size < WORTH_HUGE_PAGES)
        return g_malloc0(size);
    size_t pages = (size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES;
    void *memory = g_aligned_alloc(pages, HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
    madvise(memory, pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    /* This zeroes it without touching it, so that pages cost nothing until they are used. */
    if (madvise(memory, pages * HUGE_PAGE_BYTES, MADV_DONTNEED) != 0)
        memset(memory, 0, size);
    return memory;
}

void *memory_grow(void *array, uint32_t *capacity, size_t needed, size_t element_size)
{
    size_t grown = MAX(needed + needed / 2, 16);
    g_assert(grown <= UINT32_MAX);
    void *larger = memory_scattered(grown * element_size);
    if (array)
        memcpy(larger, array, *capacity * element_size);
    g_free(array);
    *capacity = grown;
    return larger;
}

void *arena_take(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->left) {
        arena->left = MAX(size, CLAMP(arena->bytes, SMALLEST_CHUNK, LARGEST_CHUNK));
        arena->chunks = g_slist_prepend(arena->chunks, memory_scattered(arena->left + CACHE_LINE));
        arena->next = memory_align(arena->chunks->data);
        arena->bytes += arena->left;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void arena_clear(struct arena *arena)
{
    g_slist_free_full(arena->chunks, g_free);
    *arena = (struct arena){0};
}
