#include "server/core/cutting.h"

enum {
    REACH_BYTES = 128 << 10, /* pieces average about 1.75 times this */
    RANKS = 1000003,
};

static int64_t rank_of(const uint8_t *last)
{
    int64_t number = 0;
    for (const uint8_t *byte = last - CUT_CONTEXT_BYTES; byte <= last; byte++)
        number = 10 * number + *byte % 10;
    return number % RANKS;
}

size_t cut_piece(const uint8_t *bytes, size_t size)
{
    const uint8_t *previous = bytes - 1;
    size_t end = size;
    int64_t best = -1;
    for (size_t at = 0; at < end; at++) {
        if (previous[at] % 10 != 7 || bytes[at] % 10 != 0)
            continue;
        int64_t rank = rank_of(bytes + at);
        if (rank <= best)
            continue;
        best = rank;
        end = at + 1 + REACH_BYTES < size ? at + 1 + REACH_BYTES : size;
    }
    return end;
}
