/*
 * pprof's profile.proto. There is a sample for each context. Counts that the tree has folded into
 * callers are taken from the function table and put under a root called "[folded]", so that each
 * function's flat count is exact.
 *
 * The fields of a message may come in any order, so each string, mapping, function and location is
 * written when it is first needed.
 */
#include <string.h>

#include "common/profile/report/flat_costs.h"
#include "common/profile/report/names.h"

/* Field numbers. */
enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE = 2,
    PPROF_MAPPING = 3,
    PPROF_LOCATION = 4,
    PPROF_FUNCTION = 5,
    PPROF_STRING = 6,
    PPROF_DEFAULT_SAMPLE_TYPE = 14,
    VALUE_TYPE = 1,
    VALUE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    ANY_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
};

struct writer {
    GString *out;
    GHashTable *strings, *mappings, *functions; /* text to id */
    GHashTable *locations;                      /* a frame, by its address, to id */
    GHashTable *shown;                          /* of flat_costs.h */
    unsigned location_count;
};

static void put_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static void put_number(GString *message, unsigned field, uint64_t value)
{
    put_varint(message, field << 3);
    put_varint(message, value);
}

static void put_bytes(GString *message, unsigned field, const GString *bytes)
{
    put_varint(message, field << 3 | 2);
    put_varint(message, bytes->len);
    g_string_append_len(message, bytes->str, (gssize)bytes->len);
}

/* Finds the key's id, counting from 1. True if the key is new. */
static bool intern(GHashTable *table, const char *key, uint64_t *id)
{
    *id = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    if (*id)
        return false;
    *id = g_hash_table_size(table) + 1;
    return g_hash_table_insert(table, g_strdup(key), GUINT_TO_POINTER(*id));
}

static uint64_t string_index(struct writer *writer, const char *text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    append_name(name, text, REPORT_MAX_NAME_BYTES, "");
    uint64_t id;
    if (intern(writer->strings, name->str, &id))
        put_bytes(writer->out, PPROF_STRING, name);
    return id - 1;
}

static uint64_t mapping_id(struct writer *writer, const char *module)
{
    uint64_t id;
    if (intern(writer->mappings, module, &id)) {
        g_autoptr(GString) mapping = g_string_new(NULL);
        put_number(mapping, ANY_ID, id);
        put_number(mapping, MAPPING_LIMIT, INT64_MAX);
        put_number(mapping, MAPPING_FILE, string_index(writer, module));
        put_number(mapping, MAPPING_HAS_FUNCTIONS, true);
        put_bytes(writer->out, PPROF_MAPPING, mapping);
    }
    return id;
}

static uint64_t function_id(struct writer *writer, const char *name, const char *file)
{
    uint64_t id, name_index = string_index(writer, name), file_index = string_index(writer, file);
    g_autofree char *key = g_strdup_printf("%u %u", (unsigned)name_index, (unsigned)file_index);
    if (intern(writer->functions, key, &id)) {
        g_autoptr(GString) function = g_string_new(NULL);
        put_number(function, ANY_ID, id);
        put_number(function, FUNCTION_NAME, name_index);
        put_number(function, FUNCTION_FILE, file_index);
        put_bytes(writer->out, PPROF_FUNCTION, function);
    }
    return id;
}

static uint64_t location_id(struct writer *writer, const struct profile_frame *frame)
{
    uint64_t id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->locations, frame));
    if (id)
        return id;
    id = ++writer->location_count;
    g_hash_table_insert(writer->locations, (void *)frame, GUINT_TO_POINTER(id));

    g_autoptr(GString) line = g_string_new(NULL), location = g_string_new(NULL);
    put_number(line, LINE_FUNCTION, function_id(writer, frame->function, frame->file));
    put_number(line, LINE_NUMBER, frame->line);
    put_number(location, ANY_ID, id);
    put_number(location, LOCATION_MAPPING, mapping_id(writer, frame->module));
    put_number(location, LOCATION_ADDRESS, frame->address);
    put_bytes(location, LOCATION_LINE, line);
    put_bytes(writer->out, PPROF_LOCATION, location);
    return id;
}

static void write_sample(struct writer *writer, const struct profile_frame *const *stack,
                         size_t depth, const uint64_t costs[COSTS])
{
    if (costs[0] == 0)
        return;
    g_autoptr(GString) locations = g_string_new(NULL), values = g_string_new(NULL);
    for (size_t i = 0; i < depth; i++)
        put_varint(locations, location_id(writer, stack[i]));
    for (int cost = 0; cost < COSTS; cost++)
        put_varint(values, costs[cost]);
    g_autoptr(GString) sample = g_string_new(NULL);
    put_bytes(sample, SAMPLE_LOCATIONS, locations);
    put_bytes(sample, SAMPLE_VALUES, values);
    put_bytes(writer->out, PPROF_SAMPLE, sample);
}

static void write_context(struct writer *writer, const struct profile_context *context)
{
    const struct profile_frame *stack[PROFILE_MAX_STACK];
    size_t depth = profile_stack(context, stack);
    uint64_t costs[COSTS];
    flat_costs_of_context(writer->shown, context, costs);
    write_sample(writer, stack, depth, costs);
}

/* Writes the function's costs that no context holds. `root` is NULL for a profile with no tree. */
static void write_remainder(struct writer *writer, const struct profile_function *function,
                            const struct profile_frame *root)
{
    const struct profile_frame entry = {.function = function->name,
                                        .module = function->module,
                                        .file = function->file,
                                        .offset = function->offset,
                                        .address = function->address,
                                        .line = function->line};
    uint64_t costs[COSTS];
    flat_costs_left_over(writer->shown, function, costs);
    const struct profile_frame *stack[] = {&entry, root};
    write_sample(writer, stack, root ? 2 : 1, costs);
    g_hash_table_remove(writer->locations, &entry); /* the next entry may have this address */
}

static void write_header(struct writer *writer)
{
    string_index(writer, "");
    mapping_id(writer, "main"); /* pprof takes the first mapping for the program */
    for (int cost = 0; cost < COSTS; cost++) {
        g_autoptr(GString) type = g_string_new(NULL);
        put_number(type, VALUE_TYPE, string_index(writer, stat_name(cost_stats[cost])));
        put_number(type, VALUE_UNIT, string_index(writer, "count"));
        put_bytes(writer->out, PPROF_SAMPLE_TYPE, type);
    }
    put_number(writer->out, PPROF_DEFAULT_SAMPLE_TYPE,
               string_index(writer, stat_name(STAT_L1I_MISSES)));
}

static GHashTable *text_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void report_write_pprof(const struct profile *profile, GString *out)
{
    g_autoptr(GHashTable) strings = text_table(), mappings = text_table(), functions = text_table(),
                          shown = flat_costs_new(), locations = g_hash_table_new(NULL, NULL);
    struct writer writer = {out, strings, mappings, functions, locations, shown, 0};
    write_header(&writer);

    for (size_t i = 0; i < profile->context_count && !report_is_full(out); i++)
        write_context(&writer, &profile->contexts[i]);

    static const struct profile_frame root = {
        .function = "[folded]", .module = "main", .file = "", .offset = ""};
    for (size_t i = 0; i < profile->function_count && !report_is_full(out); i++)
        write_remainder(&writer, &profile->functions[i], profile->context_count ? &root : NULL);
}
