#include "collector/model/counts/case_counts.h"

#include "common/util/sorting.h"

/* A counter that is not zero. Every case keeps its own until the end, so they are kept small. */
struct count {
    uint32_t id, counter;
    uint64_t value;
};

/* In the order of their counters and ids. */
struct count_list {
    struct count *items;
    size_t length;
};

struct case_counts {
    struct count_list sites, scopes;
    struct flat_map pairs[LEVELS];
    struct sample sample;
    uint64_t next_window;
};

/* The ids of the tree that a case uses. Once numbered, `known` gives each its new id plus one. */
struct numbering {
    struct flat_map known;
    GArray *ids;
};

struct case_counts *case_counts_new(void)
{
    struct case_counts *counts = g_new0(struct case_counts, 1);
    sample_init(&counts->sample, SAMPLE_PLACEMENT);
    return counts;
}

void case_counts_free(struct case_counts *counts)
{
    if (!counts)
        return;
    g_free(counts->sites.items);
    g_free(counts->scopes.items);
    for (int level = 0; level < LEVELS; level++)
        flat_map_clear(&counts->pairs[level]);
    sample_clear(&counts->sample);
    g_free(counts);
}

static uint64_t key_of(const struct count *count)
{
    return (uint64_t)count->counter << 32 | count->id;
}

/* Appends `count`, after those of `old` that come before it. `taken` says how many are copied. */
static void merge_count(GArray *merged, const struct count_list *old, size_t *taken,
                        struct count count)
{
    for (; *taken < old->length && key_of(&old->items[*taken]) < key_of(&count); ++*taken)
        g_array_append_val(merged, old->items[*taken]);
    if (*taken < old->length && key_of(&old->items[*taken]) == key_of(&count))
        count.value += old->items[(*taken)++].value;
    g_array_append_val(merged, count);
}

static void add_costs(struct count_list *list, const struct cost_array *array)
{
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(struct count));
    size_t taken = 0;
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        const struct column *column = &array->columns[counter];
        for (uint32_t chunk = 0; chunk < column->capacity; chunk++) {
            for (uint32_t i = 0; column->chunks[chunk] && i < COLUMN_CHUNK; i++) {
                struct count count = {chunk * COLUMN_CHUNK + i, counter, 0};
                if ((count.value = column_read(column, count.id)))
                    merge_count(merged, list, &taken, count);
            }
        }
    }
    if (taken < list->length)
        g_array_append_vals(merged, list->items + taken, list->length - taken);
    g_free(list->items);
    *list = (struct count_list){g_memdup2(merged->data, merged->len * sizeof(struct count)),
                                merged->len};
}

void case_counts_add(struct case_counts *counts, const struct attribution *interval)
{
    add_costs(&counts->sites, &interval->sites);
    add_costs(&counts->scopes, &interval->scopes);
    for (int level = 0; level < LEVELS; level++) {
        g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(struct pair));
        attribution_list_pairs(interval, level, pairs);
        for (guint i = 0; i < pairs->len; i++) {
            const struct pair *pair = &g_array_index(pairs, struct pair, i);
            flat_map_add(&counts->pairs[level], context_key(pair->evicted),
                         context_key(pair->incoming), pair->count);
        }
    }
}

void case_counts_add_sample(struct case_counts *counts, struct sample *interval)
{
    sample_append(&counts->sample, interval, &counts->next_window);
}

/* False if it was in use already. */
static bool use(struct numbering *numbering, uint32_t id)
{
    if (flat_map_find(&numbering->known, id, 0))
        return false;
    flat_map_insert(&numbering->known, id, 0, 1);
    g_array_append_val(numbering->ids, id);
    return true;
}

static struct numbering numbering_new(uint32_t none)
{
    struct numbering numbering = {.ids = g_array_new(false, false, sizeof(uint32_t))};
    use(&numbering, none);
    return numbering;
}

static void numbering_clear(struct numbering *numbering)
{
    flat_map_clear(&numbering->known);
    g_array_unref(numbering->ids);
}

static int compare_ids(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* The order stays, so a caller's id is still below its callee's. */
static void number(struct numbering *numbering)
{
    g_array_sort(numbering->ids, compare_ids);
    for (guint i = 0; i < numbering->ids->len; i++)
        *flat_map_find(&numbering->known, g_array_index(numbering->ids, uint32_t, i), 0) = i + 1;
}

static uint32_t new_id(const struct numbering *numbering, uint32_t id)
{
    return *flat_map_find(&numbering->known, id, 0) - 1;
}

static void use_context(struct numbering *sites, struct numbering *scopes,
                        const struct context_tree *tree, struct context context)
{
    use(sites, context.site);
    for (uint32_t id = context.scope; use(scopes, id); id = tree->scopes[id].caller) {
        use(sites, tree->scopes[id].call_site);
        use(sites, tree->scopes[id].site);
    }
}

static void find_used(const struct case_counts *counts, const struct context_tree *tree,
                      struct numbering *sites, struct numbering *scopes)
{
    const struct flat_map_entry *entry = NULL;
    for (size_t i = 0; i < counts->sites.length; i++)
        use(sites, counts->sites.items[i].id);
    for (size_t i = 0; i < counts->scopes.length; i++)
        use_context(sites, scopes, tree, (struct context){counts->scopes.items[i].id, NO_SITE});
    for (int level = 0; level < LEVELS; level++) {
        while ((entry = flat_map_next(&counts->pairs[level], entry))) {
            use_context(sites, scopes, tree, context_of_key(entry->first));
            use_context(sites, scopes, tree, context_of_key(entry->second));
        }
    }
    for (guint i = 0; i < counts->sample.blocks->len; i++) {
        use(sites, g_array_index(counts->sample.blocks, struct sampled_block, i).first);
        use(sites, g_array_index(counts->sample.blocks, struct sampled_block, i).last);
    }
    number(sites);
    number(scopes);
}

static void unpack_tree(struct unpacked_case *unpacked, const struct context_tree *tree,
                        const struct numbering *sites, const struct numbering *scopes)
{
    unpacked->sites = g_array_sized_new(false, false, sizeof(struct site), sites->ids->len);
    for (guint i = 0; i < sites->ids->len; i++)
        g_array_append_val(unpacked->sites, tree->sites[g_array_index(sites->ids, uint32_t, i)]);
    unpacked->scopes = g_array_sized_new(false, false, sizeof(struct scope), scopes->ids->len);
    for (guint i = 0; i < scopes->ids->len; i++) {
        const struct scope *old = &tree->scopes[g_array_index(scopes->ids, uint32_t, i)];
        struct scope scope = {new_id(scopes, old->caller), new_id(sites, old->call_site),
                              old->function, new_id(sites, old->site)};
        g_array_append_val(unpacked->scopes, scope);
    }
}

static void unpack_costs(struct cost_array *array, const struct count_list *list,
                         const struct numbering *numbering)
{
    for (size_t i = 0; i < list->length; i++) {
        const struct count *count = &list->items[i];
        column_add(&array->columns[count->counter], new_id(numbering, count->id), count->value);
    }
}

static void unpack_pairs(GArray *pairs, const struct flat_map *map, const struct numbering *sites,
                         const struct numbering *scopes)
{
    g_array_set_size(pairs, 0);
    for (const struct flat_map_entry *entry = NULL; (entry = flat_map_next(map, entry));) {
        struct pair old = {context_of_key(entry->first), context_of_key(entry->second),
                           entry->value};
        struct pair pair = {{new_id(scopes, old.evicted.scope), new_id(sites, old.evicted.site)},
                            {new_id(scopes, old.incoming.scope), new_id(sites, old.incoming.site)},
                            old.count};
        g_array_append_val(pairs, pair);
    }
}

static void unpack_sample(struct sample *sample, const struct sample *packed,
                          const struct numbering *sites)
{
    sample_merge(sample, packed);
    for (guint i = 0; i < sample->blocks->len; i++) {
        struct sampled_block *block = &g_array_index(sample->blocks, struct sampled_block, i);
        block->first = new_id(sites, block->first);
        block->last = new_id(sites, block->last);
    }
}

void case_counts_unpack(const struct case_counts *counts, const struct context_tree *tree,
                        struct unpacked_case *unpacked, GArray *pairs[LEVELS])
{
    __attribute__((cleanup(numbering_clear))) struct numbering sites = numbering_new(NO_SITE);
    __attribute__((cleanup(numbering_clear))) struct numbering scopes = numbering_new(NO_SCOPE);
    find_used(counts, tree, &sites, &scopes);
    unpack_tree(unpacked, tree, &sites, &scopes);

    struct attribution *attribution = &unpacked->attribution;
    *attribution = (struct attribution){.budget = &unpacked->no_pairs};
    unpack_costs(&attribution->sites, &counts->sites, &sites);
    unpack_costs(&attribution->scopes, &counts->scopes, &scopes);
    for (int level = 0; level < LEVELS; level++)
        unpack_pairs(pairs[level], &counts->pairs[level], &sites, &scopes);
    for (int kind = 0; kind < SAMPLES; kind++)
        sample_init(&unpacked->samples[kind], kind);
    unpack_sample(&unpacked->samples[SAMPLE_PLACEMENT], &counts->sample, &sites);
}

void unpacked_case_clear(struct unpacked_case *unpacked)
{
    if (!unpacked->sites)
        return;
    g_array_unref(unpacked->sites);
    g_array_unref(unpacked->scopes);
    attribution_clear(&unpacked->attribution);
    for (int kind = 0; kind < SAMPLES; kind++)
        sample_clear(&unpacked->samples[kind]);
    *unpacked = (struct unpacked_case){0};
}
