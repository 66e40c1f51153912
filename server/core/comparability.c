#include "server/core/comparability.h"

#include "common/profile/isa.h"
#include <string.h>

#include "server/core/phrase.h"

enum {
    MAX_DESCRIBED = 3,
};

const char *const listing_options[] = {"topn", "cct", "model", "edges", "cases", NULL};

static void note_value(GPtrArray *differences, const char *subject, const char *base,
                       const char *head)
{
    if (g_strcmp0(base, head) != 0)
        sentences_add(differences, "%s changed from %s to %s", subject,
                      phrase_name(base ? base : "").text, phrase_name(head ? head : "").text);
}

/* Reports are posted in public, and the environment or the input may hold secrets. */
static void note_without_value(GPtrArray *differences, const char *name, const char *base,
                               const char *head)
{
    if (g_strcmp0(base, head) != 0)
        sentences_add(differences, "`%s` changed", name);
}

static void note_command(GPtrArray *differences, const char *subject, const char *base,
                         const char *head)
{
    if (!base != !head)
        sentences_add(differences, "%s was %s", subject, head ? "added" : "removed");
    else
        note_value(differences, subject, base, head);
}

GPtrArray *differences_in_work(const conditions *base, const conditions *head)
{
    GPtrArray *differences = sentences_new();
    if (base->is_case != head->is_case)
        sentences_add(differences, "one is a case of a suite, and the other a whole run");
    note_value(differences, "`args`", base->work.args, head->work.args);
    note_without_value(differences, "env", base->work.env, head->work.env);
    note_without_value(differences, "stdin", base->work.stdin, head->work.stdin);
    note_without_value(differences, "inputs", base->work.inputs, head->work.inputs);
    note_command(differences, "`load`", base->work.load, head->work.load);
    note_command(differences, "`warmup`", base->work.warmup, head->work.warmup);
    return differences;
}

static const char *value_of(const GArray *settings, const char *name)
{
    for (guint i = 0; i < settings->len; i++)
        if (g_str_equal(g_array_index(settings, struct setting, i).name, name))
            return g_array_index(settings, struct setting, i).value;
    return NULL;
}

/* A profile leaves this option out at its default. */
static const char *isa_of(const GArray *options)
{
    const char *isa = value_of(options, "isa");
    return isa ? isa : isa_names[ISA_V3];
}

static void note_options(GPtrArray *differences, const GArray *base, const GArray *head)
{
    for (guint i = 0; i < head->len; i++) {
        const struct setting *option = &g_array_index(head, struct setting, i);
        const char *before = value_of(base, option->name);
        if (before && !g_strv_contains(listing_options, option->name) &&
            !g_str_equal(option->name, "isa"))
            note_value(differences, phrase_format("option %s", phrase_name(option->name).text).text,
                       before, option->value);
    }
    note_value(differences, "option `isa`", isa_of(base), isa_of(head));
    /* Other options are absent only from older profiles. This one has no default. */
    const char *before = value_of(base, "instr_at_start"), *now = value_of(head, "instr_at_start");
    if (!before != !now)
        note_command(differences, "option `instr_at_start`", before, now);
}

GPtrArray *differences_in_options(const conditions *base, const conditions *head)
{
    GPtrArray *differences = sentences_new();
    note_options(differences, base->options, head->options);
    return differences;
}

static bool is_brought(const char *identity)
{
    return identity && g_str_has_prefix(identity, BROUGHT_PREFIX);
}

/* libssl.so.1.1 and libssl.so.3 are of one family, and so are all loaders. */
static size_t family_length(const char *name)
{
    if (g_str_has_prefix(name, "ld-"))
        return strlen("ld");
    size_t length = strcspn(name, ".");
    while (length > 0 && (g_ascii_isdigit(name[length - 1]) || name[length - 1] == '-'))
        length--;
    return length;
}

static const struct setting *find_library(const GArray *libraries, const char *name)
{
    for (guint i = 0; i < libraries->len; i++)
        if (g_str_equal(g_array_index(libraries, struct setting, i).name, name))
            return &g_array_index(libraries, struct setting, i);
    return NULL;
}

/* The base's library that a new one took the place of, under another name, or NULL. */
static const struct setting *find_replaced(const struct setting *library, const GArray *base,
                                           const GArray *head)
{
    size_t length = family_length(library->name);
    for (guint i = 0; i < base->len; i++) {
        const struct setting *old = &g_array_index(base, struct setting, i);
        if ((is_brought(old->value) || is_brought(library->value)) &&
            family_length(old->name) == length && strncmp(old->name, library->name, length) == 0 &&
            !find_library(head, old->name))
            return old;
    }
    return NULL;
}

/*
 * Notes the libraries that either job brought, or else those that are the workers' in both. A
 * library that only one of them used is a change in the program, and not in its environment.
 */
static void note_libraries(GPtrArray *differences, const GArray *base, const GArray *head,
                           bool brought)
{
    for (guint i = 0; i < head->len; i++) {
        const struct setting *library = &g_array_index(head, struct setting, i);
        const struct setting *same = find_library(base, library->name);
        const struct setting *old = same ? same : find_replaced(library, base, head);
        if (!old || brought != (is_brought(old->value) || is_brought(library->value)))
            continue;
        if (!same)
            sentences_add(differences, "the environment's %s became %s",
                          phrase_name(old->name).text, phrase_name(library->name).text);
        else if ((old->value || brought) && g_strcmp0(old->value, library->value) != 0)
            sentences_add(differences, "the %s %s changed", brought ? "environment's" : "workers'",
                          phrase_name(library->name).text);
    }
}

GPtrArray *differences_in_environment(const conditions *base, const conditions *head)
{
    GPtrArray *differences = sentences_new();
    note_libraries(differences, base->libraries, head->libraries, true);
    return differences;
}

GPtrArray *differences_in_method(const conditions *base, const conditions *head)
{
    GPtrArray *differences = sentences_new();
    if (base == head)
        return differences;
    note_value(differences, "the model's version", base->model_version, head->model_version);
    note_options(differences, base->options, head->options);
    note_value(differences, "the engine", base->engine, head->engine);
    note_libraries(differences, base->libraries, head->libraries, true);
    note_libraries(differences, base->libraries, head->libraries, false);
    return differences;
}

/* A change in the option is one of method, and says all that there is to say. */
static void note_iterations(GPtrArray *differences, const conditions *base, const conditions *head)
{
    if (base->is_case && head->is_case && base->iterations != head->iterations &&
        g_strcmp0(value_of(base->options, "iterations"), value_of(head->options, "iterations")) ==
            0)
        sentences_add(differences, "the case's iterations changed %s",
                      phrase_from_to((struct change){base->iterations, head->iterations}).text);
}

/* The sum of a suite leaves out all that runs between its cases. */
static void note_harness(GPtrArray *differences, const conditions *base, const conditions *head)
{
    if (!base->is_case && !head->is_case &&
        !value_of(base->options, "harness") != !value_of(head->options, "harness"))
        sentences_add(differences, "one is the sum of a suite's cases, and the other a whole run");
}

GPtrArray *differences_between(const conditions *base, const conditions *head)
{
    GPtrArray *differences = differences_in_work(base, head);
    g_ptr_array_extend_and_steal(differences, differences_in_method(base, head));
    note_iterations(differences, base, head);
    note_harness(differences, base, head);
    return differences;
}

char *differences_describe(const GPtrArray *differences)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(differences->len, MAX_DESCRIBED); i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", (const char *)differences->pdata[i]);
    if (differences->len > MAX_DESCRIBED)
        g_string_append_printf(text, "; and %u more", differences->len - MAX_DESCRIBED);
    return g_string_free(text, FALSE);
}
