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

char *variation_describe(unsigned variation)
{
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
