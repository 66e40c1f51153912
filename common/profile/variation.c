#include "common/profile/variation.h"

#include <glib.h>

static const struct {
    enum variation bit;
    const char *name, *phrase;
} reasons[] = {
    {VARIATION_THREADS, "threads", "had several threads"},
    {VARIATION_PROCESSES, "processes", "had several processes"},
    {VARIATION_CLOCK, "clock", "read a real clock"},
    {VARIATION_LOAD, "load", "served a load"},
    {VARIATION_INPUT, "input", "had a pipe, a socket or a terminal open to another program"},
    {VARIATION_NETWORK, "network", "used a network socket"},
    {VARIATION_SIGNAL, "signal", "had a process killed or stopped, or got a signal from outside"},
    {VARIATION_WAIT, "wait", "waited in a way that the fixed schedule cannot order"},
    {VARIATION_HOST, "host", "read the host's statistics in /proc or /sys"},
    {VARIATION_SEED, "seed", NULL},
};

json_t *variation_to_json(unsigned variation)
{
    json_t *names = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (variation & reasons[i].bit)
            json_array_append_new(names, json_string(reasons[i].name));
    return names;
}

unsigned variation_read(const json_t *names)
{
    unsigned variation = 0;
    for (size_t at = 0; at < json_array_size(names); at++)
        for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
            if (g_strcmp0(json_string_value(json_array_get(names, at)), reasons[i].name) == 0)
                variation |= reasons[i].bit;
    return variation;
}

void variation_add_to_profile(json_t *profile, unsigned variation)
{
    json_object_set_new(profile, "variation", variation_to_json(variation & ~VARIATION_SEED));
    json_object_set_new(profile, "scheduled", json_boolean(variation & VARIATION_SEED));
}

unsigned variation_of_profile(const json_t *profile)
{
    return variation_read(json_object_get(profile, "variation")) |
           (json_is_true(json_object_get(profile, "scheduled")) ? VARIATION_SEED : 0);
}

const char *variation_advise(unsigned variation)
{
    if (!(variation & VARIATION_OF_REAL_CLOCK))
        return "";
    /* Reruns cannot even a server's out: a worker may be busy for all of one build's runs. */
    return variation & VARIATION_LOAD
               ? " A server's timers fire more often on a busy worker, and its threads take other "
                 "turns, unless it is profiled with `clock=virtual`."
               : " To fix its time and its schedule, so that runs repeat, profile it with "
                 "`clock=virtual`.";
}

char *variation_describe(unsigned variation)
{
    variation &= ~VARIATION_SEED;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (!(variation & reasons[i].bit))
            continue;
        variation &= ~reasons[i].bit;
        if (text->len)
            g_string_append(text, variation ? ", " : " and ");
        g_string_append(text, reasons[i].phrase);
    }
    return g_string_free(text, FALSE);
}
