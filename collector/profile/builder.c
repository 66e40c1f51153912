#include "collector/profile/builder.h"

#include <string.h>

#include "common/util/sorting.h"

static void release(void *value)
{
    json_decref(value);
}

GHashTable *json_table_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, release);
}

void builder_init(struct builder *builder, const struct results *results,
                  const struct codemap *codemap, const struct options *options)
{
    *builder = (struct builder){
        .results = results,
        .codemap = codemap,
        .options = options,
        .strings = json_table_new(),
        .frames = json_table_new(),
    };
}

void builder_clear(struct builder *builder)
{
    g_hash_table_unref(builder->strings);
    g_hash_table_unref(builder->frames);
}

int compare_sites(const struct builder *builder, uint32_t a, uint32_t b)
{
    if (a == b || a == NO_SITE || b == NO_SITE)
        return ORDER(a, b);
    const struct site *left = &builder->results->sites[a], *right = &builder->results->sites[b];
    if (left->module == right->module)
        return ORDER(left->offset, right->offset);
    return module_compare(codemap_module(builder->codemap, left->module),
                          codemap_module(builder->codemap, right->module));
}

struct context caller_of(const struct builder *builder, struct context context)
{
    const struct scope *scope = &builder->results->scopes[context.scope];
    return (struct context){scope->caller, scope->call_site};
}

/* From the innermost site outwards. Every chain ends in NO_SITE, so a shorter one comes first. */
static int compare_chains(const struct builder *builder, struct context a, struct context b)
{
    while (a.site == b.site && a.scope != b.scope) {
        a = caller_of(builder, a);
        b = caller_of(builder, b);
    }
    return compare_sites(builder, a.site, b.site);
}

int compare_context_pairs(const void *left, const void *right, void *builder)
{
    const struct pair *a = left, *b = right;
    int order = ORDER(b->count, a->count);
    order = order ? order : compare_chains(builder, a->incoming, b->incoming);
    return order ? order : compare_chains(builder, a->evicted, b->evicted);
}

void put_text(struct builder *builder, json_t *row, const char *key, const char *text)
{
    json_t *value = text ? g_hash_table_lookup(builder->strings, text) : json_null();
    if (!value)
        g_hash_table_insert(builder->strings, (char *)text, value = json_string_nocheck(text));
    json_object_set_nocheck(row, key, value);
}

void put_count(json_t *row, const char *key, uint64_t count)
{
    json_object_set_new_nocheck(row, key, json_integer((json_int_t)count));
}

void put_offset(json_t *row, uint64_t offset)
{
    char text[sizeof "0xffffffffffffffff"];
    g_snprintf(text, sizeof text, "0x%" G_GINT64_MODIFIER "x", offset);
    json_object_set_new_nocheck(row, "offset", json_string_nocheck(text));
}

void put_source(struct builder *builder, json_t *row, const char *file, uint32_t line)
{
    put_text(builder, row, "file", file);
    json_object_set_new_nocheck(row, "line", line ? json_integer(line) : json_null());
}

json_t *source_frame_to_json(struct builder *builder, const struct module *module, uint64_t offset,
                             const struct source_frame *frame)
{
    json_t *row = json_object();
    put_text(builder, row, "function", frame->function);
    put_text(builder, row, "module", module->name);
    put_offset(row, offset);
    put_source(builder, row, frame->file, frame->line);
    json_object_set_new_nocheck(row, "inlined", json_boolean(frame->inlined));
    return row;
}

json_t *site_frames(struct builder *builder, uint32_t id)
{
    json_t *array = g_hash_table_lookup(builder->frames, GUINT_TO_POINTER(id));
    if (array)
        return array;
    const struct site *site = &builder->results->sites[id];
    const struct module *module = codemap_module(builder->codemap, site->module);
    struct source_frame frames[CODEMAP_MAX_FRAMES];
    size_t count = codemap_frames(builder->codemap, site, frames);
    array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array,
                              source_frame_to_json(builder, module, site->offset, &frames[i]));
    g_hash_table_insert(builder->frames, GUINT_TO_POINTER(id), array);
    return array;
}

static size_t string_bytes(const char *text)
{
    size_t bytes = sizeof "\"\"";
    for (; *text; text++)
        bytes +=
            (unsigned char)*text < ' ' ? strlen("\\u0000") : 1U + (*text == '"' || *text == '\\');
    return bytes;
}

static size_t integer_bytes(uint64_t number)
{
    size_t bytes = sizeof "0";
    for (; number >= 10; number /= 10)
        bytes++;
    return bytes;
}

/* Each value counts one byte more, for the comma or colon that follows it. */
size_t json_bytes(const json_t *value)
{
    size_t bytes = sizeof "{}", i;
    const char *key;
    json_t *member;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        json_object_foreach ((json_t *)value, key, member)
            bytes += strlen(key) + sizeof "\"\"" + json_bytes(member);
        return bytes;
    case JSON_ARRAY:
        json_array_foreach (value, i, member)
            bytes += json_bytes(member);
        return bytes;
    case JSON_STRING:
        return string_bytes(json_string_value(value));
    case JSON_INTEGER:
        return integer_bytes(json_integer_value(value));
    case JSON_REAL:
        return sizeof "-1.2345678901234567e-123";
    default:
        return sizeof "false";
    }
}

bool append_within(json_t *array, json_t *value, size_t *bytes)
{
    size_t needed = json_bytes(value);
    if (needed > *bytes) {
        json_decref(value);
        return false;
    }
    *bytes -= needed;
    json_array_append_new(array, value);
    return true;
}
