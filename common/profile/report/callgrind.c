/*
 * The Callgrind format. Own costs come from the function table, and so are exact; the costs of
 * calls come from the context tree. A profile does not count calls, so each context is one call.
 */
#include <string.h>

#include "common/profile/report/formats.h"
#include "common/profile/report/names.h"

struct writer {
    GString *out;
    GHashTable *ids;   /* a name that has been written, to its number */
    GHashTable *files; /* the key of a function, to the file that its costs are listed under */
};

static char *function_key(const char *offset, const char *module)
{
    return g_strdup_printf("%.32s %.*s", offset, REPORT_MAX_NAME_BYTES, module);
}

/* Writes `field=(id) name` for a name's first use in its `space`, and `field=(id)` after that. */
static void write_name(struct writer *writer, const char *field, char space, const char *name)
{
    g_autoptr(GString) key = g_string_new_len(&space, 1);
    append_name(key, *name ? name : "???", REPORT_MAX_NAME_BYTES, "");
    unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->ids, key->str));
    if (id) {
        g_string_append_printf(writer->out, "%s=(%u)\n", field, id);
        return;
    }
    id = g_hash_table_size(writer->ids) + 1;
    g_hash_table_insert(writer->ids, g_strdup(key->str), GUINT_TO_POINTER(id));
    g_string_append_printf(writer->out, "%s=(%u) %s\n", field, id, key->str + 1);
}

static void write_costs(GString *out, const uint64_t costs[COSTS])
{
    for (int cost = 0; cost < COSTS; cost++)
        g_string_append_printf(out, " %" G_GUINT64_FORMAT, costs[cost]);
    g_string_append_c(out, '\n');
}

static void write_line(GString *out, uint64_t line, const uint64_t costs[COSTS])
{
    g_string_append_printf(out, "%" G_GUINT64_FORMAT, line);
    write_costs(out, costs);
}

static void write_function(struct writer *writer, const struct profile_function *function)
{
    const char *file = function->file;
    g_hash_table_insert(writer->files, function_key(function->offset, function->module),
                        (char *)file);
    write_name(writer, "ob", 'o', function->module);
    write_name(writer, "fl", 'f', file);
    write_name(writer, "fn", 'n', function->name);

    uint64_t rest[COSTS];
    report_costs(&function->stats, rest);
    const char *current = file;
    for (size_t i = 0; i < function->line_count; i++) {
        const struct profile_line *line = &function->lines[i];
        if (!*line->file)
            continue;
        if (strcmp(current, line->file) != 0)
            write_name(writer, "fi", 'f', current = line->file);
        uint64_t costs[COSTS];
        report_costs(&line->stats, costs);
        write_line(writer->out, line->line, costs);
        for (int cost = 0; cost < COSTS; cost++)
            rest[cost] -= MIN(rest[cost], costs[cost]);
    }
    if (rest[0] == 0)
        return;
    if (strcmp(current, file) != 0)
        write_name(writer, "fe", 'f', file);
    write_line(writer->out, 0, rest);
}

static const char *file_of(const struct writer *writer, const struct profile_frame *entry_frame)
{
    g_autofree char *key = function_key(entry_frame->offset, entry_frame->module);
    const char *file = g_hash_table_lookup(writer->files, key);
    return file ? file : entry_frame->file;
}

static void write_call(struct writer *writer, const struct profile_context *context,
                       const uint64_t inclusive[COSTS])
{
    const struct profile_frame *caller = context->parent->frame, *callee = context->frame;
    uint64_t line = context->call_depth ? context->call[context->call_depth - 1]->line : 0;
    write_name(writer, "ob", 'o', caller->module);
    write_name(writer, "fl", 'f', file_of(writer, caller));
    write_name(writer, "fn", 'n', caller->function);
    write_name(writer, "cob", 'o', callee->module);
    write_name(writer, "cfi", 'f', file_of(writer, callee));
    write_name(writer, "cfn", 'n', callee->function);
    g_string_append_printf(writer->out, "calls=1 %" G_GUINT64_FORMAT "\n", callee->line);
    write_line(writer->out, line, inclusive);
}

static void write_calls(struct writer *writer, const struct profile *profile)
{
    g_autofree uint64_t *inclusive = g_malloc0_n(profile->context_count, sizeof(uint64_t[COSTS]));
    for (size_t node = profile->context_count; node-- > 0 && !report_is_full(writer->out);) {
        const struct profile_context *context = &profile->contexts[node];
        if (!context->parent)
            continue;
        size_t parent = context->parent - profile->contexts;
        uint64_t own[COSTS], *costs = &inclusive[node * COSTS];
        report_costs(&context->stats, own);
        for (int cost = 0; cost < COSTS; cost++) {
            costs[cost] += own[cost];
            inclusive[parent * COSTS + cost] += costs[cost];
        }
        write_call(writer, context, costs);
    }
}

void report_write_callgrind(const struct profile *profile, GString *out)
{
    uint64_t totals[COSTS];
    for (int cost = 0; cost < COSTS; cost++)
        totals[cost] = (uint64_t)profile->stats.value[cost_stats[cost]];
    g_string_append(out, "# callgrind format\nversion: 1\ncreator: fetchline\ncmd: ");
    append_name(out, profile->program, REPORT_MAX_NAME_BYTES, "");
    g_string_append(out, "\npositions: line\nevents: Ir I1mr I2mr I3mr ITLBmr\nsummary:");
    write_costs(out, totals);
    g_string_append_c(out, '\n');

    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct writer writer = {out, ids, files};
    for (size_t i = 0; i < profile->function_count && !report_is_full(out); i++)
        write_function(&writer, &profile->functions[i]);
    write_calls(&writer, profile);
    g_string_append(out, "\ntotals:");
    write_costs(out, totals);
}
