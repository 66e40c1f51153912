/*
 * The parts of a profile, and what they share.
 *
 * Two rules hold in all of them. Order depends only on counts, modules and offsets, never on an id,
 * so that equal runs give equal bytes. And each part is given a number of bytes, and folds its
 * lightest rows to stay within it, so that totals stay exact whatever the program.
 */
#pragma once

#include <jansson.h>

#include "collector/codemap/codemap.h"

struct builder {
    const struct results *results;
    const struct codemap *codemap;
    const struct options *options;
    GHashTable *strings; /* the code map's strings, by address, to JSON strings that rows share */
    GHashTable *frames;  /* a site, to an array of its frames */
};

void builder_init(struct builder *builder, const struct results *results,
                  const struct codemap *codemap, const struct options *options);
void builder_clear(struct builder *builder);

json_t *build_functions(struct builder *builder, size_t bytes);
json_t *build_evictions(struct builder *builder, size_t bytes);
json_t *build_contexts(struct builder *builder, size_t bytes);
json_t *build_code_map(struct builder *builder, size_t bytes);

/* With only the calls between source functions that the builder's results have sites in. */
json_t *build_case_code_map(struct builder *builder, size_t bytes);

/* `total`, `pairs` and `other`, with at most `top` pairs. */
json_t *build_context_pairs(struct builder *builder, enum level level, size_t top, size_t bytes);

static inline const struct function *function_of(const struct builder *builder, uint32_t site)
{
    return codemap_function(builder->codemap, &builder->results->sites[site]);
}

/* By module and offset, with NO_SITE first. */
int compare_sites(const struct builder *builder, uint32_t a, uint32_t b);

/* The call site of a context. That of a root is NO_SITE. */
struct context caller_of(const struct builder *builder, struct context context);

/* Of two struct pair: the heavier first, then by their incoming and their evicted sites. */
int compare_context_pairs(const void *left, const void *right, void *builder);

/* Members of rows. `text` is one of the code map's strings, or NULL; line 0 is unknown. */
void put_text(struct builder *builder, json_t *row, const char *key, const char *text);
void put_count(json_t *row, const char *key, uint64_t count);
void put_offset(json_t *row, uint64_t offset);
void put_source(struct builder *builder, json_t *row, const char *file, uint32_t line);

json_t *source_frame_to_json(struct builder *builder, const struct module *module, uint64_t offset,
                             const struct source_frame *frame);

/* The frames at a site, innermost first. The builder keeps the reference. */
json_t *site_frames(struct builder *builder, uint32_t id);

/* A table from pointers to JSON values, of which it holds a reference. */
GHashTable *json_table_new(void);

/* No less than the bytes that the value takes as compact JSON. */
size_t json_bytes(const json_t *value);

/* Takes `value`, and appends it to `array` if it fits in `*bytes`, which then shrinks. */
bool append_within(json_t *array, json_t *value, size_t *bytes);
