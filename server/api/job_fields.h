/* From the text fields of POST /jobs to the columns of the job. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "common/util/error.h"

struct job_context {
    const char *upload_name;   /* as the client gave it, or NULL */
    bool is_binary, is_bundle; /* neither, if the upload is an image */
    bool has_image;
    int64_t max_timeout, max_memory, max_disk;
};

/*
 * `fields` is an object of strings, in which an empty one counts as absent. The result has a member
 * for each column, and `project` if that was given. Fails with "bad_field" or "bad_option".
 */
json_t *job_fields_parse(const json_t *fields, const struct job_context *context, GError **error);
