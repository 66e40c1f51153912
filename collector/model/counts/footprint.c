#include "collector/model/counts/footprint.h"

static void mark(struct footprint *footprint, enum grain grain, uint32_t index)
{
    RESERVE(footprint->bits[grain], footprint->capacities[grain], index / 64 + 1);
    footprint->bits[grain][index / 64] |= UINT64_C(1) << index % 64;
}

static void mark_line(struct footprint *footprint, const struct units *units, uint32_t line)
{
    for (int grain = GRAIN_LINE; grain < GRAINS; grain++)
        mark(footprint, grain, units_around(units, line, grain));
}

void footprint_mark(struct footprint *footprint, const struct units *units,
                    const struct fetch *fetches, uint32_t count)
{
    uint32_t marked = 0;
    for (const struct fetch *fetch = fetches; fetch < fetches + count; fetch++) {
        uint32_t line = fetch->place / LINE_BYTES;
        mark(footprint, GRAIN_INSTRUCTION, fetch->place);
        if (line != marked)
            mark_line(footprint, units, line);
        if (fetch->last_line != line)
            mark_line(footprint, units, fetch->last_line);
        marked = fetch->last_line;
    }
}

void footprint_count_new(const struct footprint *whole, const struct footprint *part,
                         uint64_t counts[GRAINS])
{
    for (int grain = 0; grain < GRAINS; grain++) {
        for (uint32_t i = 0; i < part->capacities[grain]; i++) {
            uint64_t known = i < whole->capacities[grain] ? whole->bits[grain][i] : 0;
            if (part->bits[grain][i])
                counts[grain] += __builtin_popcountll(part->bits[grain][i] & ~known);
        }
    }
}

void footprint_merge(struct footprint *whole, const struct footprint *part)
{
    for (int grain = 0; grain < GRAINS; grain++) {
        RESERVE(whole->bits[grain], whole->capacities[grain], part->capacities[grain]);
        for (uint32_t i = 0; i < part->capacities[grain]; i++)
            whole->bits[grain][i] |= part->bits[grain][i];
    }
}

void footprint_merge_sparse(struct flat_map *sets, uint64_t set, const struct footprint *part,
                            uint64_t counts[GRAINS])
{
    for (int grain = 0; grain < GRAINS; grain++) {
        for (uint32_t i = 0; i < part->capacities[grain]; i++) {
            uint64_t bits = part->bits[grain][i], word = (uint64_t)i * GRAINS + grain;
            if (!bits)
                continue;
            uint64_t *known = flat_map_find(sets, set, word);
            counts[grain] += __builtin_popcountll(known ? bits & ~*known : bits);
            if (known)
                *known |= bits;
            else
                flat_map_insert(sets, set, word, bits);
        }
    }
}

void footprint_clear(struct footprint *footprint)
{
    for (int grain = 0; grain < GRAINS; grain++)
        g_free(footprint->bits[grain]);
    *footprint = (struct footprint){0};
}
