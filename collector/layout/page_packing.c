/*
 * The trace is cut into epochs, a few of which make up the iTLB's memory, and each chunk of code
 * gets a bit for every epoch in which it would keep its page in the iTLB. A page has the bits of
 * all its chunks. It costs a miss for each run of bits, and a rent for each bit, since the entry
 * that it holds is denied to another page. That follows a replay closely, and prices a move a
 * hundred times as fast, which is what simulated annealing needs.
 *
 * Half of the bits are for a much smaller iTLB. They keep the code of each inner loop in one
 * stretch, which spreads it evenly over the L1i's sets, also in workloads that stay in that loop.
 */
#include "collector/layout/page_packing.h"

#include <math.h>
#include <string.h>

#include "collector/model/base/flat_map.h"
#include "common/util/sorting.h"

enum {
    CHUNK_BYTES = 256,
    SCALES = 2,
    BRIEF_DIVISOR = 5,
    SCALE_WORDS = 12,
    EPOCH_WORDS = SCALES * SCALE_WORDS,
    MAX_EPOCHS = 64 * SCALE_WORDS,
    EPOCHS_HELD = 3,
    /* In rents. A page that is used once then costs about as much in rent as in its miss. */
    MISS_COST = 4,
    /* Limits on a call: chunks priced, about half a second's worth, and moves. */
    MAX_WORK = 80 * 1000 * 1000,
    MOVES_PER_FUNCTION = 400,
    MAX_GROUP = 8, /* functions that move together */
};

/* At first, a move that costs this many rents for each epoch is taken about one time in three. */
static const double FIRST_TEMPERATURE = 0.03;

struct epochs {
    uint64_t words[EPOCH_WORDS];
};

struct chunk {
    uint32_t item;
    uint32_t offset, last; /* of the bytes that ran, from the item's address */
    struct epochs used;
};

/* Leaders that stay together. */
struct item {
    uint32_t first, count; /* in the order that was given */
    uint32_t bytes;
    const struct chunk *chunks, *chunks_end;
};

/* The item that a leader is in. */
struct home {
    bool is_ordered;
    uint32_t item;
    uint64_t address;
};

struct annealer {
    struct item *items, *trial;
    uint64_t *starts; /* by position, and one for the end */
    size_t count;
    uint64_t work;
};

/* Where in the trace each epoch ends. */
static GArray *cut_epochs(const struct trace *trace, uint32_t entries, const uint64_t *addresses)
{
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GHashTable) pages = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, start = 0; i < trace->points->len; i++) {
        const struct point *point = &g_array_index(trace->points, struct point, i);
        g_hash_table_add(pages,
                         GSIZE_TO_POINTER((addresses[point->piece] + point->offset) / PAGE_BYTES));
        if (g_hash_table_size(pages) > entries) {
            for (size_t part = 1; part <= EPOCHS_HELD; part++) {
                size_t end = start + (i - start) * part / EPOCHS_HELD;
                g_array_append_val(ends, end);
            }
            start = i;
            g_hash_table_remove_all(pages);
        }
    }
    return ends;
}

static int compare_chunks(const void *left, const void *right)
{
    const struct chunk *a = left, *b = right;
    return a->item != b->item ? ORDER(a->item, b->item) : ORDER(a->offset, b->offset);
}

static struct chunk *chunk_at(GArray *chunks, struct flat_map *known, uint32_t item,
                              uint32_t offset)
{
    const uint64_t *found = flat_map_find(known, item, offset / CHUNK_BYTES);
    size_t number = found ? *found : 0;
    if (!number) {
        struct chunk added = {.item = item, .offset = offset};
        number = g_array_append_val(chunks, added)->len;
        flat_map_insert(known, item, offset / CHUNK_BYTES, number);
    }
    struct chunk *chunk = &g_array_index(chunks, struct chunk, number - 1);
    chunk->offset = MIN(chunk->offset, offset);
    chunk->last = MAX(chunk->last, offset);
    return chunk;
}

/* Sorted by item and offset. Of too many epochs, evenly spread words of them are taken. */
static GArray *find_chunks(const struct text_section *text, const struct trace *trace,
                           GArray *const *scales, const uint64_t *addresses,
                           const struct home *homes)
{
    GArray *chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk));
    __attribute__((cleanup(flat_map_clear))) struct flat_map known = {0};
    uint64_t held = (1 << EPOCHS_HELD) - 1;
    for (size_t bit = 0; bit < (size_t)SCALES * MAX_EPOCHS; bit++) {
        const GArray *ends = scales[bit / MAX_EPOCHS];
        size_t taken = MIN(ends->len, MAX_EPOCHS), turn = bit % MAX_EPOCHS;
        if (turn >= taken)
            continue;
        size_t epoch = turn / 64 * 64 * ends->len / taken + turn % 64;
        for (size_t i = epoch ? g_array_index(ends, size_t, epoch - 1) : 0;
             i < g_array_index(ends, size_t, epoch); i++) {
            const struct point *point = &g_array_index(trace->points, struct point, i);
            if (point->piece == text->count)
                continue;
            const struct home *home = &homes[text->pieces[point->piece].leader];
            if (!home->is_ordered)
                continue;
            uint32_t offset = addresses[point->piece] - home->address + point->offset;
            chunk_at(chunks, &known, home->item, offset)->used.words[bit / 64] |= held << bit % 64;
        }
    }
    g_array_sort(chunks, compare_chunks);
    return chunks;
}

/* Returns how many there are. */
static size_t make_items(const struct text_section *text, const uint64_t *addresses,
                         const uint32_t *followers, const uint32_t *order, size_t count,
                         struct item *items, struct home *homes)
{
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || followers[order[i - 1]] != order[i])
            items[made++].first = i;
        struct item *item = &items[made - 1];
        item->count++;
        item->bytes += text_section_bytes_moved(text, order[i]);
        homes[order[i]] = (struct home){true, made - 1, addresses[order[item->first]]};
    }
    return made;
}

INLINED int64_t page_cost(const struct epochs *epochs)
{
    int64_t cost = 0;
    for (int i = 0; i < EPOCH_WORDS; i++) {
        uint64_t held = epochs->words[i];
        cost += __builtin_popcountll(held) + MISS_COST * __builtin_popcountll(held & ~(held << 1));
    }
    return cost;
}

/* The cost of the items from `first` to before `end`. */
VECTORISED static int64_t price(struct annealer *annealer, const struct item *items, size_t first,
                                size_t end)
{
    int64_t cost = 0;
    struct epochs used = {0};
    uint64_t address = annealer->starts[first], page = 0;
    for (const struct item *item = items + first; item < items + end; address += item++->bytes) {
        annealer->work += 1 + (item->chunks_end - item->chunks);
        for (const struct chunk *chunk = item->chunks; chunk < item->chunks_end; chunk++) {
            if ((address + chunk->offset) / PAGE_BYTES != page) {
                page = (address + chunk->offset) / PAGE_BYTES;
                cost += page_cost(&used);
                used = (struct epochs){0};
            }
            for (int i = 0; i < EPOCH_WORDS; i++)
                used.words[i] |= chunk->used.words[i];
            if ((address + chunk->last) / PAGE_BYTES != page) {
                page++;
                cost += page_cost(&used);
                used = chunk->used;
            }
        }
    }
    return cost + page_cost(&used);
}

static void set_starts(struct annealer *annealer, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        annealer->starts[i + 1] = annealer->starts[i] + annealer->items[i].bytes;
}

/* Changes the trial from `first` to before `end`: swaps its ends, reverses it, or rotates it. */
static void shuffle(struct annealer *annealer, GRand *random, size_t first, size_t end)
{
    const struct item *items = annealer->items + first;
    struct item *trial = annealer->trial + first;
    size_t length = end - first;
    int kind = g_rand_int_range(random, 0, 4);
    if (kind == 0) {
        trial[0] = items[length - 1];
        trial[length - 1] = items[0];
    } else if (kind == 1) {
        for (size_t i = 0; i < length; i++)
            trial[i] = items[length - 1 - i];
    } else {
        size_t group = (size_t)pow(MIN(length, MAX_GROUP), g_rand_double(random));
        size_t cut = kind == 2 ? group : length - group;
        memcpy(trial, items + cut, (length - cut) * sizeof *items);
        memcpy(trial + length - cut, items, cut * sizeof *items);
    }
}

/* Short stretches are tried most. Only the pages that one touches are priced. */
static void try_move(struct annealer *annealer, GRand *random, double temperature)
{
    size_t count = annealer->count, length = (size_t)pow(count, g_rand_double(random)) + 1;
    length = MIN(length, count);
    size_t first = g_rand_int_range(random, 0, (int)(count - length + 1)), end = first + length;
    shuffle(annealer, random, first, end);

    const uint64_t *starts = annealer->starts;
    size_t low = first, high = end;
    while (low > 0 && starts[low] > starts[first] / PAGE_BYTES * PAGE_BYTES)
        low--;
    while (high < count && starts[high] / PAGE_BYTES == starts[end] / PAGE_BYTES)
        high++;
    struct item *items = annealer->items, *trial = annealer->trial;
    int64_t rise = price(annealer, trial, low, high) - price(annealer, items, low, high);
    if ((double)rise <= -temperature * log(1 - g_rand_double(random))) {
        memcpy(items + first, trial + first, length * sizeof *items);
        set_starts(annealer, first, end);
    } else {
        memcpy(trial + first, items + first, length * sizeof *items);
    }
}

bool page_packing_anneal(const struct text_section *text, const struct trace *trace,
                         uint32_t entries, const uint64_t *addresses, GRand *random, double heat,
                         const uint32_t *followers, uint32_t *order, size_t count)
{
    g_autoptr(GArray) ends = cut_epochs(trace, entries, addresses);
    g_autoptr(GArray) brief = cut_epochs(trace, MAX(entries / BRIEF_DIVISOR, 2), addresses);
    if (ends->len == 0 || count == 0)
        return false;
    g_autofree struct home *homes = g_new0(struct home, text->count);
    g_autofree struct item *items = g_new0(struct item, count);
    g_autofree uint32_t *given = g_memdup2(order, count * sizeof *order);
    count = make_items(text, addresses, followers, given, count, items, homes);
    if (count < 2)
        return false;
    g_autoptr(GArray) chunks =
        find_chunks(text, trace, (GArray *[]){ends, brief}, addresses, homes);
    for (size_t i = 0; i < chunks->len; i++) {
        const struct chunk *chunk = &g_array_index(chunks, struct chunk, i);
        struct item *item = &items[chunk->item];
        item->chunks = item->chunks ? item->chunks : chunk;
        item->chunks_end = chunk + 1;
    }
    g_autofree struct item *trial = g_memdup2(items, count * sizeof *items);
    g_autofree uint64_t *starts = g_new(uint64_t, count + 1);
    struct annealer annealer = {items, trial, starts, count, 0};
    starts[0] = addresses[order[0]];
    set_starts(&annealer, 0, count);

    double hottest = heat * FIRST_TEMPERATURE * MIN(ends->len, MAX_EPOCHS), done = 0;
    for (size_t moves = 1; done < 1; moves++) {
        try_move(&annealer, random, hottest * (1 - done));
        done = fmax((double)annealer.work / MAX_WORK,
                    (double)moves / (double)(MOVES_PER_FUNCTION * count));
    }
    for (size_t i = 0; i < count; order += items[i++].count)
        memcpy(order, given + items[i].first, items[i].count * sizeof *order);
    return true;
}
