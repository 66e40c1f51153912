/*
 * No live position lies inside a streak's old range, so its holes can all be recorded at the
 * range's first word. That makes an update three vector additions, whatever the streak's length.
 * The sums of sections are prefix sums, so a recent position, the common case, touches only the
 * newest of them. The 16-bit sums cannot overflow, since a section and a streak are each at most
 * REUSE_BATCH long.
 */
#include "collector/model/plain/reuse_stack.h"

#include <emmintrin.h>
#include <string.h>

#include "collector/model/base/memory.h"
#include "collector/model/base/self_stats.h"

enum {
    WORD_BITS = 6,
    GROUP_BITS = WORD_BITS + 4,
    SECTION_BITS = GROUP_BITS + 4,
    SECTION = 1 << SECTION_BITS,
    SECTION_LANES = 8,
    FIRST_ROOM = 4 * SECTION, /* small, for short threads */
    LEAST_ROOM = 16 * SECTION,
    /* A compaction visits every unit, so leave the clock room in proportion. */
    ROOM_PER_UNIT = 32,
    LARGEST_ROOM = 1 << 26,
};

typedef uint16_t short_sums __attribute__((vector_size(32), may_alias));
typedef uint32_t long_sums __attribute__((vector_size(32), may_alias));
typedef uint32_t four_positions __attribute__((vector_size(16), aligned(4), may_alias));

typedef uint16_t short_mask __attribute__((vector_size(32), aligned(2), may_alias));
typedef uint32_t long_mask __attribute__((vector_size(32), aligned(4), may_alias));

/* A window into one of these is a mask of the lanes before some lane, or from it on. */
#define ALL UINT16_MAX
static const uint16_t earlier_lanes[32] __attribute__((aligned(64))) = {
    ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL};
static const uint32_t later_lanes[16]
    __attribute__((aligned(64))) = {[8] = ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U};

static size_t bytes_of_sums(size_t sections)
{
    size_t groups = sections << (SECTION_BITS - GROUP_BITS);
    size_t words = sections << (SECTION_BITS - WORD_BITS);
    return (words + groups) * sizeof(uint16_t) + (sections + SECTION_LANES) * sizeof(uint32_t);
}

/* One allocation, with the sums aligned for whole vectors. */
static void allocate_holes(struct holes *holes, size_t sections)
{
    size_t groups = sections << (SECTION_BITS - GROUP_BITS);
    size_t words = sections << (SECTION_BITS - WORD_BITS);
    size_t sums_at = words * sizeof *holes->words;
    char *memory = g_malloc0(sums_at + sizeof(short_sums) + bytes_of_sums(sections));
    sums_at += -(uintptr_t)(memory + sums_at) % sizeof(short_sums);

    holes->words = (void *)memory;
    holes->from_word = (void *)(memory + sums_at);
    holes->later_in_section = holes->from_word + words;
    holes->up_to_section = (void *)(holes->later_in_section + groups);
}

/* Starts the clock after `live` positions that have no holes. */
static void open_window(struct reuse_stack *stack, size_t least_room)
{
    size_t room = MIN((size_t)stack->unit_capacity * ROOM_PER_UNIT, LARGEST_ROOM);
    size_t sections = (stack->holes.live + room + least_room) / SECTION;
    g_free(stack->holes.words);
    allocate_holes(&stack->holes, sections);
    stack->window = sections * SECTION - REUSE_BATCH;
    stack->now = REUSE_FIRST_POSITION + stack->holes.live;
    stack->holes.sections = 0;
}

void reuse_stack_init(struct reuse_stack *stack)
{
    *stack = (struct reuse_stack){0};
    open_window(stack, FIRST_ROOM);
}

void reuse_stack_copy(struct reuse_stack *copy, const struct reuse_stack *stack)
{
    *copy = *stack;
    DUPLICATE(copy->stamps, stack->unit_capacity);
    size_t sections = ((size_t)stack->window + REUSE_BATCH) / SECTION;
    allocate_holes(&copy->holes, sections);
    memcpy(copy->holes.words, stack->holes.words,
           (sections << (SECTION_BITS - WORD_BITS)) * sizeof *stack->holes.words);
    memcpy(copy->holes.from_word, stack->holes.from_word, bytes_of_sums(sections));
}

void reuse_stack_clear(struct reuse_stack *stack)
{
    g_free(stack->stamps);
    g_free(stack->holes.words);
}

void reuse_stack_reserve(struct reuse_stack *stack, uint32_t units)
{
    RESERVE(stack->stamps, stack->unit_capacity, units);
}

void reuse_stack_split(struct reuse_stack *stack, uint32_t head, uint32_t tail, uint32_t length)
{
    if (stack->stamps[head])
        stack->stamps[tail] = stack->stamps[head] + length;
}

/* How many live positions are above `old`. */
INLINED uint32_t distance_of(const struct holes *holes, size_t old)
{
    uint64_t earlier = holes->words[old >> WORD_BITS] & ((UINT64_C(1) << old % 64) - 1);
    uint32_t holes_below = holes->up_to_section[old >> SECTION_BITS] -
                           holes->later_in_section[old >> GROUP_BITS] -
                           holes->from_word[old >> WORD_BITS] + __builtin_popcountll(earlier);
    return REUSE_FIRST_POSITION - 1 + holes->live - old + holes_below;
}

INLINED void add_holes(const struct holes *holes, size_t old, uint32_t weight)
{
    /* A streak that reaches the word's end leaves nothing above it to read the bits that it misses.
     */
    size_t word = old >> WORD_BITS, group = old >> GROUP_BITS, section = old >> SECTION_BITS;
    holes->words[word] |= ((UINT64_C(1) << weight % 64) - 1) << old % 64;
    ((short_sums *)holes->from_word)[group] +=
        *(const short_mask *)(earlier_lanes + (~word & 15)) & (uint16_t)weight;
    ((short_sums *)holes->later_in_section)[section] +=
        *(const short_mask *)(earlier_lanes + 1 + (~group & 15)) & (uint16_t)weight;

    long_sums *sums = (long_sums *)holes->up_to_section + section / SECTION_LANES;
    *sums += *(const long_mask *)(later_lanes + 1 + (~section & 7)) & weight;
    while (G_UNLIKELY((uint32_t *)++sums < holes->up_to_section + holes->sections))
        *sums += weight;
}

static void count_cold(const struct reuse_sink *sink, uint32_t live, uint32_t weight)
{
    sink->histogram->cold += weight;
    for (int level = 0; sink->capacities && level < CACHE_LEVELS; level++) {
        int64_t beyond = (int64_t)live + weight - sink->capacities[level];
        sink->capacity_misses[level] += weight;
        sink->capacity_evictions[level] += CLAMP(beyond, 0, weight);
    }
}

/* Past a capacity, a repeated access is a miss in a full cache, and so an eviction too. */
static void count_capacity_misses(const struct reuse_sink *sink, const struct access_queue *queue,
                                  const uint32_t *bins)
{
    for (int level = 0; level < CACHE_LEVELS; level++) {
        uint32_t capacity = sink->capacities[level], misses = 0;
        if (capacity & (capacity - 1)) {
            for (uint32_t i = 0, distance = 0; i < queue->count; i++) {
                if (queue->streak_starts[i / 64] >> i % 64 & 1)
                    distance = queue->old[i];
                if (distance >= capacity && distance != REUSE_COLD)
                    misses += queue->now[i + 1] - queue->now[i];
            }
        } else {
            for (unsigned bin = 1 + __builtin_ctz(capacity); bin < REUSE_BINS; bin++)
                misses += bins[bin];
        }
        sink->capacity_misses[level] += misses;
        sink->capacity_evictions[level] += misses;
    }
}

VECTORISED void reuse_stack_compact(struct reuse_stack *stack)
{
    uint32_t newest = REUSE_FIRST_POSITION + stack->holes.live - 1;
    for (uint32_t unit = 1; unit < stack->unit_capacity; unit++)
        if (stack->stamps[unit])
            stack->stamps[unit] = newest - distance_of(&stack->holes, stack->stamps[unit]);
    open_window(stack, LEAST_ROOM);
    SELF_COUNT(compactions, 1);
}

/* For each of four accesses from `index`, all ones if the access after it is in the same streak. */
INLINED __m128i continued(const struct access_queue *queue, size_t index, bool weighted)
{
    const four_positions *old = (const void *)(queue->old + index);
    const four_positions *next_old = (const void *)(queue->old + index + 1);
    const four_positions *now = (const void *)(queue->now + index);
    const four_positions *next_now = (const void *)(queue->now + index + 1);
    return (__m128i)(weighted ? *next_old - *old == *next_now - *now : *next_old - *old == 1);
}

/* A bit for each of 64 accesses from `index` that ends a streak. */
INLINED uint64_t streak_ends(const struct access_queue *queue, size_t index, bool weighted)
{
    uint64_t continues = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 64; i += 16) {
        size_t at = index + i;
        __m128i low =
            _mm_packs_epi32(continued(queue, at, weighted), continued(queue, at + 4, weighted));
        __m128i high = _mm_packs_epi32(continued(queue, at + 8, weighted),
                                       continued(queue, at + 12, weighted));
        continues |= (uint64_t)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << i;
    }
    size_t left = queue->count - index;
    return left > 64 ? ~continues
                     : (~continues | UINT64_C(1) << (left - 1)) & UINT64_MAX >> (64 - left);
}

/* Leaves each streak's distance in place of its first old position. */
INLINED void resolve_streaks(struct holes *holes, struct access_queue *queue,
                             const struct reuse_sink *sink, uint32_t *bins, bool weighted)
{
    /* A copy, which the compiler knows that the vector stores cannot change. */
    struct holes copy = *holes;
    struct streak *listed = weighted && sink->streaks ? sink->streaks->streaks : NULL;
    size_t start = 0;
    for (size_t index = 0; index < queue->count; index += 64) {
        uint64_t ends = streak_ends(queue, index, weighted);
        queue->streak_starts[index / 64] = ends << 1 | (start == index);
        SELF_COUNT(streaks, __builtin_popcountll(ends));
        for (size_t next; ends; ends &= ends - 1, start = next) {
            next = index + 1 + __builtin_ctzll(ends);
            uint32_t old = queue->old[start], distance = REUSE_COLD;
            uint32_t weight = weighted ? queue->now[next] - queue->now[start] : next - start;
            if (G_UNLIKELY(!old)) {
                count_cold(sink, copy.live, weight);
                copy.live += weight;
            } else {
                distance = distance_of(&copy, old);
                add_holes(&copy, old, weight);
                bins[reuse_stack_bin(distance)] += weight;
            }
            queue->old[start] = distance;
            if (listed)
                *listed++ = (struct streak){old, queue->now[start], distance};
        }
    }
    if (listed) {
        listed->now = queue->end;
        sink->streaks->count = listed - sink->streaks->streaks;
    }
    holes->live = copy.live;
}

VECTORISED void reuse_stack_resolve(struct holes *holes, struct access_queue *queue,
                                    const struct reuse_sink *sink)
{
    uint32_t bins[REUSE_BINS] = {0};
    for (; holes->sections <= queue->end >> SECTION_BITS; holes->sections++)
        holes->up_to_section[holes->sections] =
            holes->sections ? holes->up_to_section[holes->sections - 1] : 0;

    if (sink->capacities) {
        SELF_COUNT(accesses_saved_by_atoms, queue->end - queue->now[0] - queue->count);
        resolve_streaks(holes, queue, sink, bins, true);
        count_capacity_misses(sink, queue, bins);
    } else {
        resolve_streaks(holes, queue, sink, bins, false);
    }
    for (unsigned bin = 0; bin < REUSE_BINS; bin++)
        sink->histogram->bins[bin] += bins[bin];
    SELF_COUNT(accesses, queue->count);
    queue->count = 0;
}
