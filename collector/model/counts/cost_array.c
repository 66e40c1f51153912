#include "collector/model/counts/cost_array.h"

uint16_t *column_add_chunk(struct column *column, uint32_t chunk)
{
    RESERVE(column->chunks, column->capacity, chunk + 1);
    return column->chunks[chunk] = arena_take(&column->arena, COLUMN_CHUNK * sizeof(uint16_t));
}

struct costs cost_array_read(const struct cost_array *array, uint32_t id)
{
    const struct column *columns = array->columns;
    struct costs costs = {
        .instructions = column_read(&columns[COUNTER_INSTRUCTIONS], id),
        .code_misses = column_read(&columns[COUNTER_CODE_MISSES], id),
        .misses[LEVEL_L2] = column_read(&columns[COUNTER_L2_MISSES], id),
        .misses[LEVEL_L3] = column_read(&columns[COUNTER_L3_MISSES], id),
        .misses[LEVEL_ITLB] = column_read(&columns[COUNTER_ITLB_MISSES], id),
    };
    for (int kind = 0; kind < MISS_KINDS; kind++) {
        costs.l1i_misses[kind] = column_read(&columns[COUNTER_L1I_MISSES + kind], id);
        costs.misses[LEVEL_L1I] += costs.l1i_misses[kind];
    }
    return costs;
}

static void add_column(struct column *sums, const struct column *part)
{
    for (uint32_t chunk = 0; chunk < part->capacity; chunk++)
        for (uint32_t i = 0; part->chunks[chunk] && i < COLUMN_CHUNK; i++) {
            uint32_t id = chunk * COLUMN_CHUNK + i;
            column_add(sums, id, column_read(part, id));
        }
}

void cost_array_merge(struct cost_array *whole, struct cost_array *part)
{
    for (int counter = 0; counter < COUNTERS; counter++) {
        struct column *sums = &whole->columns[counter], *own = &part->columns[counter];
        /* The smaller goes into the larger. For one process with no dumps, that moves nothing. */
        if (own->arena.bytes > sums->arena.bytes)
            SWAP(*sums, *own);
        add_column(sums, own);
    }
    cost_array_clear(part);
}

void cost_array_clear(struct cost_array *array)
{
    for (struct column *column = array->columns; column < array->columns + COUNTERS; column++) {
        g_free(column->chunks);
        flat_map_clear(&column->carries);
        arena_clear(&column->arena);
        *column = (struct column){0};
    }
}
