/*
 * The search spends its time here. About half of a trace's points miss the L1i, so its sets are
 * kept in vectors, most recent first, and updated with no branch. Nearly all hit the iTLB, so there
 * a hit is a test and a store.
 */
#include "collector/layout/replay.h"

#include <immintrin.h>
#include <string.h>

enum {
    LANES = 8,
    USUAL_SETS = 64,
    /* Page numbers wrap here, as tags do at 16 bits: code 256 MiB apart may be taken for one. */
    PAGE_NUMBERS = 1 << 16,
};

typedef int16_t tags __attribute__((vector_size(2 * LANES), aligned(2)));
typedef char tag_bytes __attribute__((vector_size(2 * LANES)));

/* A page is held if its last use is at or after the time `oldest`. Time counts points from 1. */
struct tlb {
    uint32_t now, oldest, held;
    uint32_t last_use[PAGE_NUMBERS];
    uint16_t pages[]; /* by time */
};

static uint32_t vectors_for(uint32_t ways)
{
    return (ways + LANES - 1) / LANES;
}

void replay_init(struct replay *replay, struct trace trace, const struct options *options,
                 enum level level, size_t copies)
{
    *replay = (struct replay){.level = level,
                              .trace = trace,
                              .copies = copies,
                              .sets = 1,
                              .ways = options->capacities[LEVEL_ITLB]};
    replay->state_bytes = sizeof(struct tlb) + (replay->trace.points->len + 1) * sizeof(uint16_t);
    if (level == LEVEL_L1I) {
        replay->ways = options->caches[LEVEL_L1I].ways;
        replay->sets = options->caches[LEVEL_L1I].bytes / LINE_BYTES / replay->ways;
        replay->state_bytes = copies * replay->sets * vectors_for(replay->ways) * sizeof(tags);
    }
    replay->state = g_malloc0(replay->state_bytes);
}

void replay_clear(struct replay *replay)
{
    trace_clear(&replay->trace);
    g_free(replay->state);
}

/* Puts `first` in front, and moves the others back as far as `tag`. Returns its lane, or LANES. */
static inline unsigned move_to_front(tags *vector, int16_t tag, int16_t first)
{
    static const tags lanes = {0, 1, 2, 3, 4, 5, 6, 7}, none = {0};
    tags old = *vector;
    unsigned found = __builtin_ia32_pmovmskb128((tag_bytes)(old == tag));
    int16_t lane = __builtin_ctz(found | 1U << 2 * LANES) / 2;
    tags shifted = __builtin_shufflevector(none, old, 7, 8, 9, 10, 11, 12, 13, 14);
    shifted[0] = first;
    tags stays = lanes > lane;
    *vector = (old & stays) | (shifted & ~stays);
    return lane;
}

/* The tag's place in the set before this access. */
static inline unsigned access_set(tags *set, uint32_t vectors, int16_t tag)
{
    int16_t carried = tag;
    for (uint32_t i = 0; i + 1 < vectors; i++) {
        int16_t last = set[i][LANES - 1];
        unsigned lane = move_to_front(&set[i], tag, carried);
        if (lane < LANES)
            return i * LANES + lane;
        carried = last;
    }
    return (vectors - 1) * LANES + move_to_front(&set[vectors - 1], tag, carried);
}

static inline __attribute__((always_inline)) uint64_t run_sets(tags *cache, uint32_t sets,
                                                               uint32_t ways,
                                                               const uint64_t *addresses,
                                                               const struct point *point,
                                                               const struct point *end)
{
    uint64_t misses = 0;
    for (uint32_t vectors = vectors_for(ways); point < end; point++) {
        uint32_t line = (addresses[point->piece] + point->offset) / LINE_BYTES;
        misses += access_set(cache + line % sets * vectors, vectors, ~(line / sets)) >= ways;
    }
    return misses;
}

/*
 * Accesses one set in each of two usual caches that lie side by side, and returns how many hit.
 * Each half of a vector is a set. A lane stays if one before it holds the tag.
 */
__attribute__((target("avx2"))) static inline unsigned access_two(tags *caches, uint32_t first,
                                                                  uint32_t second)
{
    __m128i *low = (__m128i *)(caches + first / LINE_BYTES % USUAL_SETS);
    __m128i *high = (__m128i *)(caches + USUAL_SETS + second / LINE_BYTES % USUAL_SETS);
    int bits = __builtin_ctz(USUAL_SETS * LINE_BYTES);
    __m256i both = _mm256_set1_epi64x((int64_t)~(first | (uint64_t)second << 32));
    both = _mm256_srlv_epi64(both, _mm256_set_epi64x(0, 32 + bits, 0, bits));
    __m256i tag = _mm256_shuffle_epi8(both, _mm256_set1_epi16(0x0100));

    __m256i old = _mm256_loadu2_m128i(high, low), found = _mm256_cmpeq_epi16(old, tag);
    const int64_t top_byte = 0x0707070707070707;
    __m256i stays = _mm256_bslli_epi128(found, 2);
    stays |= -stays; /* to the end of each 64 bits, and then from the lower 64 to the upper */
    stays |= _mm256_shuffle_epi8(stays, _mm256_set_epi64x(top_byte, 0, top_byte, 0));
    _mm256_storeu2_m128i(high, low,
                         _mm256_blendv_epi8(_mm256_alignr_epi8(old, tag, 14), old, stays));
    return __builtin_popcount(_mm256_movemask_epi8(found | stays) & 0x80008000U);
}

/* This takes less than half the time of one copy after another. */
__attribute__((target("avx2"))) static uint64_t run_four_usual(tags *caches,
                                                               const uint64_t *const *addresses,
                                                               const struct point *point,
                                                               const struct point *end)
{
    const uint64_t *a = addresses[0], *b = addresses[1], *c = addresses[2], *d = addresses[3];
    uint64_t misses = 4 * (end - point);
    for (; point < end; point++) {
        uint32_t piece = point->piece, offset = point->offset;
        misses -= access_two(caches, a[piece] + offset, b[piece] + offset);
        misses -= access_two(caches + 2 * USUAL_SETS, c[piece] + offset, d[piece] + offset);
    }
    return misses;
}

static uint64_t run_cache(struct replay *replay, const uint64_t *const *addresses,
                          const struct point *point, const struct point *end)
{
    bool is_usual = replay->sets == USUAL_SETS && replay->ways == LANES;
    if (is_usual && replay->copies == 4 && __builtin_cpu_supports("avx2"))
        return run_four_usual(replay->state, addresses, point, end);
    uint64_t misses = 0;
    for (size_t copy = 0; copy < replay->copies; copy++) {
        tags *cache = (tags *)replay->state + copy * replay->sets * vectors_for(replay->ways);
        /* With constants, the usual geometry has no division and no inner loop. */
        misses += is_usual
                      ? run_sets(cache, USUAL_SETS, LANES, addresses[copy], point, end)
                      : run_sets(cache, replay->sets, replay->ways, addresses[copy], point, end);
    }
    return misses;
}

static uint64_t run_tlb(struct replay *replay, const uint64_t *addresses, const struct point *point,
                        const struct point *end)
{
    struct tlb *tlb = replay->state;
    uint64_t misses = 0;
    uint32_t now = tlb->now, oldest = tlb->oldest, held = tlb->held;
    for (; point < end; point++) {
        uint16_t page = (addresses[point->piece] + point->offset) / PAGE_BYTES;
        bool miss = tlb->last_use[page] < oldest;
        tlb->last_use[page] = ++now;
        tlb->pages[now] = page;
        if (G_LIKELY(!miss))
            continue;
        misses++;
        if (held < replay->ways) {
            held++;
            continue;
        }
        while (tlb->last_use[tlb->pages[oldest]] != oldest)
            oldest++;
        oldest++;
    }
    tlb->now = now;
    tlb->oldest = oldest;
    tlb->held = held;
    return misses;
}

static void empty(struct replay *replay)
{
    if (replay->level == LEVEL_L1I) {
        memset(replay->state, 0, replay->state_bytes);
        replay->work += replay->state_bytes / sizeof(tags);
        return;
    }
    struct tlb *tlb = replay->state;
    for (uint32_t time = 1; time <= tlb->now; time++)
        tlb->last_use[tlb->pages[time]] = 0;
    tlb->now = tlb->held = 0;
    tlb->oldest = 1;
}

uint64_t replay_window(struct replay *replay, const uint64_t *const *addresses, size_t window)
{
    if (window == 0)
        empty(replay);
    size_t count;
    const struct point *points = trace_window(&replay->trace, window, &count);
    replay->work += replay->copies * count;
    return replay->level == LEVEL_L1I ? run_cache(replay, addresses, points, points + count)
                                      : run_tlb(replay, *addresses, points, points + count);
}
