#include "collector/suite/harness.h"

static const struct harness *const harnesses[] = {&google_benchmark, &old_google_benchmark,
                                                  &go_testing, &criterion};

/* CodSpeed's forks of these harnesses choose their own iterations, and mark their cases. */
static const char *const marked_forks[] = {
    "_ZN9benchmark5StateC*8codspeed8CodSpeedE*",
    "*8codspeed8codspeed*8CodSpeed3new*",
};

typedef bool symbol_test(const void *program, const char *glob);

static const struct harness *find_harness(symbol_test *has, const void *program)
{
    const struct harness *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(harnesses); i++)
        if (has(program, harnesses[i]->signature))
            found = harnesses[i];
    for (size_t i = 0; found && i < G_N_ELEMENTS(marked_forks); i++)
        if (has(program, marked_forks[i]))
            return NULL;
    return found;
}

static bool is_mapped(const void *program, const char *glob)
{
    const struct stop *stop = program;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint64_t));
    address_space_find(stop->space, stop->state.address, glob, found);
    return found->len > 0;
}

static bool has_run(const void *codemap, const char *glob)
{
    return codemap_ran(codemap, glob);
}

const struct harness *harness_in_mapping(const struct stop *stop)
{
    return find_harness(is_mapped, stop);
}

const struct harness *harness_that_ran(const struct codemap *codemap)
{
    return find_harness(has_run, codemap);
}
