/* How much a bundle, a runtime or an image has unpacked, within the limits of its job. */
#pragma once

#include <archive_entry.h>

#include "common/protocol/job_spec.h"

struct unpacked {
    int64_t entries, bytes;
};

/* Fails with `code` past the limit on entries. `subject` starts the message, as "The image" does.
 */
bool unpacked_count_entry(struct unpacked *unpacked, const char *subject, const char *code,
                          GError **error);

/* Whether the job's disk has room for the entry too, which is then counted. */
bool unpacked_add_size(struct unpacked *unpacked, struct archive_entry *entry,
                       const struct job_spec *spec);
