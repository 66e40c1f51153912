/* Reading query parameters. Each leaves `value` alone if it is absent, and fails with "bad_query".
 */
#pragma once

#include "server/core/measurement.h"
#include "server/http/request.h"

bool query_int(const struct request *request, const char *name, int64_t min, int64_t max,
               int64_t *value, GError **error);
bool query_flag(const struct request *request, const char *name, bool *value, GError **error);
typedef char *name_parser(const char *field, const char *text, GError **error);
bool query_name(const struct request *request, const char *name, name_parser *parse, char **value,
                GError **error);

/* The index of `format` in `formats`, which ends with NULL. Fails with "bad_format". */
bool query_format(const struct request *request, const char *const *formats, int *value,
                  GError **error);

/* `stat`, which must be one number. */
bool query_stat(const struct request *request, enum stat_id *stat, GError **error);

/* Makes a field's parser's error a "bad_query", and is false. */
bool query_blame(GError **error);

/* The id in a required query parameter, of a job that the caller may read. */
bool query_job(const struct request *request, const char *name, int64_t *id, GError **error);

/* The measurement of the path's job that `case` names, or without that the job's own. */
measurement *query_case(const struct request *request, GError **error);

/* The id at this placeholder of the path. Fails with "not_found". */
bool path_id(const struct request *request, const char *name, int64_t *id, GError **error);

/* `path` with this request's query, in which the parameter `name` is set to `value`. */
char *query_next_page(const struct request *request, const char *path, const char *name,
                      const char *value);
