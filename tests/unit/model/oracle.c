#include "tests/unit/model/oracle.h"

#include <string.h>

#include "tests/unit/unit.h"

enum {
    MAX_CHAIN = 64,
    COLD = -1,
};
#define ANY_THREAD UINT32_MAX

static const int unit_bits[GRAINS] = {0, 6, 12, 21};

/* A context is the hash of its chain, and an address. */
struct user {
    uint64_t chain;
    uint64_t address;
};

struct entry {
    uint64_t unit;
    struct user user;
};

struct simulated_thread {
    GArray *stacks[GRAINS]; /* struct entry, the most recent last */
    GArray *code_lines;     /* likewise */
    GHashTable *sets[LEVELS];
    uint64_t last_address;
    enum block_end last_kind;
};

struct access {
    uint64_t unit;
    int64_t distance;
};

struct record {
    uint32_t thread;
    const char *region;
    struct user user;
    uint32_t function;
    uint64_t previous_address;
    enum block_end previous_kind;
    int access_counts[GRAINS];
    struct access accesses[GRAINS][2];
    struct costs costs;
    int eviction_counts[LEVELS];
    struct user evicted[LEVELS][2];
    bool capacity_evicts[CACHE_LEVELS];
    struct user capacity_evicted[CACHE_LEVELS];
};

struct oracle {
    struct options options;
    GArray *threads;
    GArray *records;
    guint dumped; /* records up to here are safe from a zero */
};

struct oracle *oracle_new(const struct options *options)
{
    struct oracle *oracle = g_new0(struct oracle, 1);
    oracle->options = *options;
    oracle->threads = g_array_new(false, true, sizeof(struct simulated_thread));
    oracle->records = g_array_new(false, true, sizeof(struct record));
    return oracle;
}

void oracle_free(struct oracle *oracle)
{
    for (guint i = 0; i < oracle->threads->len; i++) {
        struct simulated_thread *thread =
            &g_array_index(oracle->threads, struct simulated_thread, i);
        for (int grain = 0; grain < GRAINS; grain++)
            g_array_unref(thread->stacks[grain]);
        g_array_unref(thread->code_lines);
        for (int level = 0; level < LEVELS; level++)
            g_hash_table_unref(thread->sets[level]);
    }
    g_array_unref(oracle->threads);
    g_array_unref(oracle->records);
    g_free(oracle);
}

static GArray *new_list(void)
{
    return g_array_new(false, false, sizeof(struct entry));
}

static struct simulated_thread *thread_at(struct oracle *oracle, uint32_t number)
{
    while (oracle->threads->len <= number) {
        struct simulated_thread thread = {.code_lines = new_list()};
        for (int grain = 0; grain < GRAINS; grain++)
            thread.stacks[grain] = new_list();
        for (int level = 0; level < LEVELS; level++)
            thread.sets[level] =
                g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_array_append_val(oracle->threads, thread);
    }
    return &g_array_index(oracle->threads, struct simulated_thread, number);
}

/* Returns how many entries were more recent than the unit's, or COLD. */
static int64_t move_to_top(GArray *list, uint64_t unit, struct user user)
{
    int64_t at = (int64_t)list->len - 1;
    while (at >= 0 && g_array_index(list, struct entry, at).unit != unit)
        at--;
    int64_t distance = at < 0 ? COLD : list->len - 1 - at;
    if (at >= 0)
        g_array_remove_index(list, at);
    g_array_append_vals(list, &(struct entry){unit, user}, 1);
    return distance;
}

static bool misses(const struct oracle *oracle, struct simulated_thread *thread, enum level level,
                   uint64_t unit, struct record *record)
{
    uint64_t ways = oracle->options.capacities[LEVEL_ITLB], sets = 1;
    if (level != LEVEL_ITLB) {
        ways = oracle->options.caches[level].ways;
        sets = oracle->options.caches[level].bytes / 64 / ways;
    }
    void *key = GSIZE_TO_POINTER(unit % sets);
    if (!g_hash_table_contains(thread->sets[level], key))
        g_hash_table_insert(thread->sets[level], key, new_list());
    GArray *set = g_hash_table_lookup(thread->sets[level], key);
    if (move_to_top(set, unit, record->user) != COLD)
        return false;
    record->costs.misses[level]++;
    if (set->len > ways) {
        record->evicted[level][record->eviction_counts[level]++] =
            g_array_index(set, struct entry, 0).user;
        g_array_remove_index(set, 0);
    }
    return true;
}

static void access_unit(const struct oracle *oracle, struct simulated_thread *thread,
                        enum grain grain, uint64_t unit, struct record *record)
{
    GArray *stack = thread->stacks[grain];
    int64_t distance = move_to_top(stack, unit, record->user);
    record->accesses[grain][record->access_counts[grain]++] = (struct access){unit, distance};

    for (int level = 0; grain == GRAIN_INSTRUCTION && level < CACHE_LEVELS; level++) {
        uint32_t capacity = oracle->options.capacities[level];
        if ((distance != COLD && distance < capacity) || stack->len <= capacity)
            continue;
        record->capacity_evicts[level] = true;
        record->capacity_evicted[level] =
            g_array_index(stack, struct entry, stack->len - 1 - capacity).user;
    }
    if (grain == GRAIN_PAGE)
        misses(oracle, thread, LEVEL_ITLB, unit, record);
    if (grain == GRAIN_LINE && misses(oracle, thread, LEVEL_L1I, unit, record)) {
        int64_t lines = oracle->options.caches[LEVEL_L1I].bytes / 64;
        record->costs.l1i_misses[distance == COLD    ? MISS_COLD
                                 : distance >= lines ? MISS_CAPACITY
                                                     : MISS_CONFLICT]++;
        if (misses(oracle, thread, LEVEL_L2, unit, record))
            misses(oracle, thread, LEVEL_L3, unit, record);
    }
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * 0xff51afd7ed558ccdU;
    return hash ^ hash >> 31;
}

/* A call from a site that is already on the chain goes back to that site's node. */
static uint64_t hash_of_folded(const uint64_t *chain, uint32_t depth)
{
    uint64_t folded[MAX_CHAIN];
    uint32_t length = 0;
    for (uint32_t i = 0; i < depth; i++) {
        uint32_t at = 0;
        while (at < length && folded[at] != chain[i])
            at++;
        folded[at] = chain[i];
        length = at + 1;
    }
    uint64_t hash = 0;
    for (uint32_t i = 0; i < length; i++)
        hash = mix(hash, folded[i]);
    return hash;
}

/* Each function is given 4 GiB of its own, and starts where they do. */
static void access_code_lines(const struct oracle *oracle, struct simulated_thread *thread,
                              const struct instruction *instruction, uint64_t function_start,
                              struct record *record)
{
    uint64_t moved =
        ((uint64_t)instruction->function << 32) + instruction->address - function_start;
    int64_t lines = oracle->options.caches[LEVEL_L1I].bytes / 64;
    for (uint64_t line = moved / 64; line <= (moved + instruction->length - 1) / 64; line++) {
        int64_t distance = move_to_top(thread->code_lines, line, record->user);
        record->costs.code_misses += distance == COLD || distance >= lines;
    }
}

void oracle_fetch(struct oracle *oracle, uint32_t thread, const struct instruction *instruction,
                  uint64_t function_start, enum block_end kind, const uint64_t *chain,
                  uint32_t depth, bool counted)
{
    struct simulated_thread *simulated = thread_at(oracle, thread);
    uint64_t address = instruction->address;
    struct record record = {
        .thread = thread,
        .user = {oracle->options.cct ? hash_of_folded(chain, depth) : 0, address},
        .function = instruction->function,
        .previous_address = simulated->last_address,
        .previous_kind = simulated->last_kind,
        .costs.instructions = 1,
    };
    simulated->last_address = address;
    simulated->last_kind = kind;

    access_unit(oracle, simulated, GRAIN_INSTRUCTION, address, &record);
    for (int grain = GRAIN_LINE; grain < GRAINS; grain++) {
        uint64_t last = (address + instruction->length - 1) >> unit_bits[grain];
        for (uint64_t unit = address >> unit_bits[grain]; unit <= last; unit++)
            access_unit(oracle, simulated, grain, unit, &record);
    }
    access_code_lines(oracle, simulated, instruction, function_start, &record);
    if (counted)
        g_array_append_val(oracle->records, record);
}

void oracle_dump(struct oracle *oracle, const char *region)
{
    for (; oracle->dumped < oracle->records->len; oracle->dumped++)
        g_array_index(oracle->records, struct record, oracle->dumped).region = region;
}

void oracle_zero(struct oracle *oracle)
{
    g_array_set_size(oracle->records, oracle->dumped);
}

static void count_access(struct histogram *histogram, int64_t distance)
{
    int bin = 0;
    while (distance >= INT64_C(1) << bin)
        bin++;
    ++*(distance == COLD ? &histogram->cold : &histogram->bins[bin]);
}

static void count_record(const struct oracle *oracle, const struct record *record,
                         struct tally *tally, GHashTable *seen)
{
    costs_add(&tally->costs, &record->costs);
    for (int level = 0; level < LEVELS; level++)
        tally->evictions[level] += record->eviction_counts[level];
    for (int level = 0; level < CACHE_LEVELS; level++) {
        int64_t distance = record->accesses[GRAIN_INSTRUCTION][0].distance;
        tally->capacity_misses[level] +=
            distance == COLD || distance >= oracle->options.capacities[level];
        tally->capacity_evictions[level] += record->capacity_evicts[level];
    }
    for (int grain = 0; grain < GRAINS; grain++) {
        for (int i = 0; i < record->access_counts[grain]; i++) {
            const struct access *access = &record->accesses[grain][i];
            count_access(&tally->reuse[grain], access->distance);
            tally->footprint[grain] +=
                g_hash_table_add(seen, GSIZE_TO_POINTER(access->unit * GRAINS + grain));
        }
    }
}

static void check_tally(const struct oracle *oracle, uint32_t thread, const char *region,
                        const struct tally *actual)
{
    struct tally expected = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < oracle->records->len; i++) {
        const struct record *record = &g_array_index(oracle->records, struct record, i);
        if ((thread == ANY_THREAD || record->thread == thread) &&
            (!region || !g_strcmp0(region, record->region)))
            count_record(oracle, record, &expected, seen);
    }
    assert_memory_equal(actual, &expected, sizeof expected);
}

void oracle_check_tallies(const struct oracle *oracle, const struct results *results)
{
    check_tally(oracle, ANY_THREAD, NULL, &results->tally);
    assert_true(results->threads->len >= oracle->threads->len);
    for (guint i = 0; i < results->threads->len; i++)
        check_tally(oracle, i, NULL,
                    &g_array_index(results->threads, struct thread_result, i).tally);
    for (guint i = 0; i < results->regions->len; i++) {
        const struct region_result *region =
            &g_array_index(results->regions, struct region_result, i);
        check_tally(oracle, ANY_THREAD, region->name, &region->tally);
    }
}

/*
 * Attributions are compared as a balance: the oracle adds each count under the hash of what it is a
 * count of, the analyser's are taken off, and nothing may remain.
 */
static void add(GHashTable *balance, uint64_t subject, int64_t amount)
{
    void *key = GSIZE_TO_POINTER(subject);
    size_t sum = GPOINTER_TO_SIZE(g_hash_table_lookup(balance, key)) + amount;
    if (sum)
        g_hash_table_insert(balance, key, GSIZE_TO_POINTER(sum));
    else
        g_hash_table_remove(balance, key);
}

static void add_costs(GHashTable *balance, uint64_t subject, struct costs costs, int sign)
{
    uint64_t counts[sizeof costs / sizeof(uint64_t)];
    memcpy(counts, &costs, sizeof costs);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i])
            add(balance, mix(subject, i), sign * (int64_t)counts[i]);
}

static uint64_t site_subject(uint64_t address)
{
    return mix(mix(0, 's'), address);
}

static uint64_t scope_subject(uint64_t chain, uint32_t function)
{
    return mix(mix(chain, 'f'), function);
}

static uint64_t pair_subject(int level, struct user evicted, struct user incoming)
{
    return mix(mix(mix(mix(mix(level, 'p'), evicted.chain), evicted.address), incoming.chain),
               incoming.address);
}

static uint64_t edge_subject(uint64_t from, uint64_t to, enum block_end kind)
{
    return mix(mix(mix(kind, 'e'), from), to);
}

static void add_pairs(GHashTable *balance, const struct options *options,
                      const struct record *record, int level)
{
    if (!options->cct)
        return;
    if (options->capacity_pairs && level != LEVEL_ITLB)
        add(balance, pair_subject(level, record->capacity_evicted[level], record->user),
            record->capacity_evicts[level]);
    else
        for (int i = 0; i < record->eviction_counts[level]; i++)
            add(balance, pair_subject(level, record->evicted[level][i], record->user), 1);
}

static void add_record(GHashTable *balance, const struct options *options,
                       const struct record *record)
{
    struct user user = record->user;
    add_costs(balance, site_subject(user.address), record->costs, 1);
    add_costs(balance, scope_subject(user.chain, record->function), record->costs, 1);
    if (options->edges && record->previous_kind != BLOCK_FALLS)
        add(balance, edge_subject(record->previous_address, user.address, record->previous_kind),
            1);
    for (int level = 0; level < LEVELS; level++)
        add_pairs(balance, options, record, level);
}

static uint64_t chain_of(const struct results *results, uint32_t id)
{
    const struct scope *scope = &results->scopes[id];
    if (scope->call_site == NO_SITE)
        return 0;
    return mix(chain_of(results, scope->caller), results->sites[scope->call_site].offset);
}

static struct user user_of(const struct results *results, struct context context)
{
    return (struct user){chain_of(results, context.scope), results->sites[context.site].offset};
}

void oracle_check_attribution(const struct oracle *oracle, const struct results *results)
{
    g_autoptr(GHashTable) balance = g_hash_table_new(NULL, NULL);
    const struct site *sites = results->sites;
    for (guint i = 0; i < oracle->records->len; i++)
        add_record(balance, &oracle->options, &g_array_index(oracle->records, struct record, i));

    for (uint32_t id = 0; id < results->site_count; id++)
        add_costs(balance, site_subject(sites[id].offset), results_site_costs(results, id), -1);
    for (uint32_t id = 0; id < results->scope_count; id++)
        add_costs(balance, scope_subject(chain_of(results, id), results->scopes[id].function),
                  results_scope_costs(results, id), -1);
    for (guint i = 0; i < results->edges->len; i++) {
        const struct edge *edge = &g_array_index(results->edges, struct edge, i);
        add(balance, edge_subject(sites[edge->from].offset, sites[edge->to].offset, edge->kind),
            -(int64_t)edge->count);
    }
    for (int level = 0; level < LEVELS; level++) {
        for (guint i = 0; i < results->pairs[level]->len; i++) {
            const struct pair *pair = &g_array_index(results->pairs[level], struct pair, i);
            add(balance,
                pair_subject(level, user_of(results, pair->evicted),
                             user_of(results, pair->incoming)),
                -(int64_t)pair->count);
        }
        if (oracle->options.cct)
            assert_int_equal(results->unlisted[level], 0);
    }
    assert_int_equal(g_hash_table_size(balance), 0);
}

static int compare_descending(const void *left, const void *right)
{
    return (left < right) - (left > right);
}

void oracle_check_snapshot(const struct oracle *oracle, const struct results *snapshot,
                           uint32_t top)
{
    check_tally(oracle, ANY_THREAD, NULL, &snapshot->tally);
    if (snapshot->contexts_folded || snapshot->pairs_folded)
        return;
    for (int level = 0; level < LEVELS; level++) {
        g_autoptr(GHashTable) sums = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < oracle->records->len; i++)
            add_pairs(sums, &oracle->options, &g_array_index(oracle->records, struct record, i),
                      level);
        g_autoptr(GList) counts = g_list_sort(g_hash_table_get_values(sums), compare_descending);
        assert_int_equal(snapshot->pairs[level]->len, MIN(top, g_hash_table_size(sums)));

        for (guint i = 0; i < snapshot->pairs[level]->len; i++) {
            const struct pair *pair = &g_array_index(snapshot->pairs[level], struct pair, i);
            uint64_t subject = pair_subject(level, user_of(snapshot, pair->evicted),
                                            user_of(snapshot, pair->incoming));
            assert_int_equal(pair->count, GPOINTER_TO_SIZE(g_list_nth_data(counts, i)));
            assert_int_equal(pair->count, GPOINTER_TO_SIZE(g_hash_table_lookup(
                                              sums, GSIZE_TO_POINTER(subject))));
            g_hash_table_remove(sums, GSIZE_TO_POINTER(subject));
        }
    }
}
