#include "collector/suite/harness.h"

static const struct harness *const harnesses[] = {&google_benchmark, &old_google_benchmark};

const struct harness *harness_in_mapping(const struct stop *stop)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 0; i < G_N_ELEMENTS(harnesses); i++) {
        address_space_find(stop->space, stop->state.address, harnesses[i]->signature, found);
        if (found->len)
            return harnesses[i];
    }
    return NULL;
}

const struct harness *harness_that_ran(const struct codemap *codemap)
{
    for (size_t i = 0; i < G_N_ELEMENTS(harnesses); i++)
        if (codemap_ran(codemap, harnesses[i]->signature))
            return harnesses[i];
    return NULL;
}
