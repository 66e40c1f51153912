#include "collector/model/plain/capacity_model.h"

#include "collector/model/base/memory.h"

struct capacity_entry {
    struct context user;
    uint32_t older[CACHE_LEVELS];
    uint32_t newer[CACHE_LEVELS];
    bool resident[CACHE_LEVELS];
};

static void take_out(struct capacity_entry *entries, int level, uint32_t index)
{
    struct capacity_entry *entry = &entries[index];
    entries[entry->older[level]].newer[level] = entry->newer[level];
    entries[entry->newer[level]].older[level] = entry->older[level];
    entry->resident[level] = false;
}

static void put_newest(struct capacity_entry *entries, int level, uint32_t index)
{
    uint32_t newest = entries[0].older[level];
    entries[index].older[level] = newest;
    entries[index].newer[level] = 0;
    entries[index].resident[level] = true;
    entries[newest].newer[level] = index;
    entries[0].older[level] = index;
}

void capacity_model_access(struct capacity_model *model, const uint32_t *capacities,
                           uint32_t instruction, struct context user,
                           struct context evicted[CACHE_LEVELS])
{
    RESERVE(model->entries, model->entry_capacity, (size_t)instruction + 1);
    struct capacity_entry *entries = model->entries;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        evicted[level] = (struct context){NO_SCOPE, NO_SITE};
        if (entries[instruction].resident[level]) {
            take_out(entries, level, instruction);
        } else if (model->held[level] < capacities[level]) {
            model->held[level]++;
        } else {
            uint32_t oldest = entries[0].newer[level];
            evicted[level] = entries[oldest].user;
            take_out(entries, level, oldest);
        }
        put_newest(entries, level, instruction);
    }
    entries[instruction].user = user;
}

void capacity_model_copy(struct capacity_model *copy, const struct capacity_model *model)
{
    *copy = *model;
    DUPLICATE(copy->entries, model->entry_capacity);
}

void capacity_model_clear(struct capacity_model *model)
{
    g_free(model->entries);
}
