#include "collector/layout/miss_causes.h"

#include "collector/layout/graph.h"
#include "collector/model/base/flat_map.h"
#include "common/util/sorting.h"

enum kind {
    DEAD_BYTES,
    CAPACITY,
    OWN_CONFLICTS,
    OWN_PAGES,
    MAIN_PAGES,
    KINDS,
};

/* By function. Sums are of integers, so that they do not depend on the order of the sites. */
struct account {
    const struct function *function;
    uint64_t sixty_fourths[KINDS];
};

static void mark_bytes(struct flat_map *lines, uint32_t module, uint64_t line, uint64_t bytes)
{
    uint64_t *known = flat_map_find(lines, line, module);
    if (known)
        *known |= bytes;
    else
        flat_map_insert(lines, line, module, bytes);
}

/* From a line and its module to a bit for each of its bytes that ran. */
static void find_live_bytes(struct flat_map *lines, const struct results *results)
{
    for (uint32_t id = 1; id < results->site_count; id++) {
        const struct site *site = &results->sites[id];
        if (!results_site_costs(results, id).instructions)
            continue;
        uint64_t bytes = (UINT64_C(1) << site->length) - 1, line = site->offset / LINE_BYTES;
        unsigned start = site->offset % LINE_BYTES;
        mark_bytes(lines, site->module, line, bytes << start);
        if (start + site->length > LINE_BYTES)
            mark_bytes(lines, site->module, line + 1, bytes >> (LINE_BYTES - start));
    }
}

static void charge(struct account *account, struct flat_map *lines, const struct site *site,
                   const struct costs *costs, const struct module *program)
{
    /* An instruction across two lines is reached through the first, so it misses on the second. */
    const uint64_t *bytes =
        flat_map_find(lines, (site->offset + site->length - 1) / LINE_BYTES, site->module);
    unsigned live = bytes ? __builtin_popcountll(*bytes) : LINE_BYTES;
    uint64_t capacity = costs->l1i_misses[MISS_CAPACITY];
    account->sixty_fourths[DEAD_BYTES] += capacity * (LINE_BYTES - live);
    account->sixty_fourths[CAPACITY] += capacity * live;
    const struct module *module = account->function->module;
    if (module == program)
        account->sixty_fourths[MAIN_PAGES] += costs->misses[LEVEL_ITLB] * LINE_BYTES;
    if (module == program || (!module->system && !module->run_time)) {
        account->sixty_fourths[OWN_CONFLICTS] += costs->l1i_misses[MISS_CONFLICT] * LINE_BYTES;
        account->sixty_fourths[OWN_PAGES] += costs->misses[LEVEL_ITLB] * LINE_BYTES;
    }
}

static bool outweighs(const struct function_misses *a, const struct function_misses *b)
{
    if (!b->function || a->misses != b->misses)
        return a->misses > b->misses;
    return function_compare(a->function, b->function) < 0;
}

static struct miss_cause sum_accounts(const struct account *accounts, size_t count, enum kind kind)
{
    struct miss_cause cause = {0};
    for (size_t i = 0; i < count; i++) {
        struct function_misses blame = {accounts[i].function,
                                        accounts[i].sixty_fourths[kind] / LINE_BYTES};
        cause.misses += blame.misses;
        for (size_t rank = 0; blame.misses && rank < MISS_CAUSES_MAX_FUNCTIONS; rank++) {
            struct function_misses held = cause.functions[rank];
            if (outweighs(&blame, &held)) {
                cause.functions[rank] = blame;
                blame = held;
            }
        }
    }
    return cause;
}

static int compare_rivals(const void *left, const void *right)
{
    const struct miss_cause *a = left, *b = right;
    int order = ORDER(b->misses, a->misses);
    order = order ? order : function_compare(a->functions[0].function, b->functions[0].function);
    return order ? order : function_compare(a->functions[1].function, b->functions[1].function);
}

static void add_rivalry(GArray *rivals, struct flat_map *known, const struct function *evicted,
                        const struct function *incoming, uint64_t misses)
{
    bool incoming_first = function_compare(incoming, evicted) < 0;
    const struct function *first = incoming_first ? incoming : evicted;
    const struct function *second = incoming_first ? evicted : incoming;
    const uint64_t *row = flat_map_find(known, first->index, second->index);
    size_t index = row ? *row - 1 : rivals->len;
    if (!row) {
        struct miss_cause cause = {.functions = {{.function = first}, {.function = second}}};
        g_array_append_val(rivals, cause);
        flat_map_insert(known, first->index, second->index, rivals->len);
    }
    struct miss_cause *cause = &g_array_index(rivals, struct miss_cause, index);
    cause->misses += misses;
    cause->functions[!incoming_first].misses += misses;
}

static void find_rivals(struct miss_causes *causes, const struct results *results,
                        const struct codemap *codemap)
{
    /* Lighter pairs are the great majority, and would take most of the time. */
    enum {
        NEGLIGIBLE_SHARE = 20000
    };
    uint64_t negligible = results->tally.costs.misses[LEVEL_L1I] / NEGLIGIBLE_SHARE;
    g_autoptr(GArray) rivals = g_array_new(FALSE, FALSE, sizeof(struct miss_cause));
    __attribute__((cleanup(flat_map_clear))) struct flat_map known = {0};
    for (size_t i = 0; i < results->pairs[LEVEL_L1I]->len; i++) {
        const struct pair *pair = &g_array_index(results->pairs[LEVEL_L1I], struct pair, i);
        uint64_t misses = pair->count > negligible ? pair_conflicts(results, pair) : 0;
        if (!misses)
            continue;
        const struct function *evicted =
            codemap_function(codemap, &results->sites[pair->evicted.site]);
        const struct function *incoming =
            codemap_function(codemap, &results->sites[pair->incoming.site]);
        if (evicted != incoming)
            add_rivalry(rivals, &known, evicted, incoming, misses);
    }
    g_array_sort(rivals, compare_rivals);
    for (size_t i = 0; i < MIN(rivals->len, MISS_CAUSES_MAX_RIVALS); i++)
        causes->rivals[i] = g_array_index(rivals, struct miss_cause, i);
}

struct miss_causes miss_causes_find(const struct results *results, const struct codemap *codemap,
                                    const struct options *options, const struct module *program)
{
    struct miss_causes causes = {0};
    __attribute__((cleanup(flat_map_clear))) struct flat_map lines = {0};
    find_live_bytes(&lines, results);

    size_t count = codemap_function_count(codemap);
    g_autofree struct account *accounts = g_new0(struct account, count);
    for (uint32_t id = 1; id < results->site_count; id++) {
        struct costs costs = results_site_costs(results, id);
        if (!costs.misses[LEVEL_L1I] && !costs.misses[LEVEL_ITLB])
            continue;
        const struct function *function = codemap_function(codemap, &results->sites[id]);
        accounts[function->index].function = function;
        charge(&accounts[function->index], &lines, &results->sites[id], &costs, program);
    }
    causes.dead_bytes = sum_accounts(accounts, count, DEAD_BYTES);
    causes.capacity = sum_accounts(accounts, count, CAPACITY);
    causes.own_conflicts = sum_accounts(accounts, count, OWN_CONFLICTS);
    causes.own_pages = sum_accounts(accounts, count, OWN_PAGES);
    causes.main_pages = sum_accounts(accounts, count, MAIN_PAGES);
    if (!options->capacity_pairs)
        find_rivals(&causes, results, codemap);
    return causes;
}
