/*
 * The programs and libraries of a run that their owner could link again, and the orders that were
 * given for them.
 */
#pragma once

#include <jansson.h>

#include "collector/codemap/codemap.h"
#include "collector/layout/text_section.h"

struct linked_file {
    const struct module *module;
    bool is_program; /* of a process that is counted */
    bool was_read;
    struct text_section *text; /* NULL if it is stripped, or not needed */
    const json_t *given;       /* the one of `orders` that is for it, or NULL */
    GStrv names;               /* of that order, or NULL if it has none */
    GArray *order;             /* the leaders that those stand for */
    uint64_t *addresses;       /* by piece, in that order */
};

struct linked_files {
    bool reads_text;
    json_t *orders;   /* those of the plan; one that has found its file gets the member `used` */
    GPtrArray *by_id; /* struct linked_file or NULL, by module */
    unsigned read;
};

/* `plan` is as common/profile/layout_plan.h describes it, or NULL. */
void linked_files_init(struct linked_files *files, const json_t *plan, bool reads_text);
void linked_files_clear(struct linked_files *files);

/* A process that is counted has mapped this file. */
void linked_files_note(struct linked_files *files, const struct module *module, const char *path,
                       bool is_program);

/* NULL unless it was noted. */
struct linked_file *linked_files_find(const struct linked_files *files, uint32_t module);
