/* Values as users type them. Each function fails with "bad_field", naming `field`. */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

/* A commit hash of 4 to 64 hex digits, or another system's revision name, trimmed. Hex is lowered.
 */
char *parse_commit(const char *field, const char *text, GError **error);

/* A name on one line, trimmed, of 1 to `max_bytes` bytes. */
char *parse_name(const char *field, const char *text, size_t max_bytes, GError **error);

char *parse_project(const char *field, const char *text, GError **error);
char *parse_benchmark(const char *field, const char *text, GError **error);

/* A branch's name, without any "refs/heads/". */
char *parse_branch(const char *field, const char *text, GError **error);

/* The address of a repository's web page, from that or from one that git clones it by. */
char *parse_repository(const char *field, const char *text, GError **error);

/* An absolute path. */
char *parse_folder(const char *field, const char *text, GError **error);

/* A date in one of git's formats, as ISO 8601 in UTC. */
char *parse_time(const char *field, const char *text, GError **error);

/* Bytes, with K, M, G or T for powers of 1,024 ("512M", "1.5 GiB"). */
bool parse_size(const char *field, const char *text, int64_t min, int64_t max, int64_t *bytes,
                GError **error);

/* Seconds, with s, m or h, rounded up. */
bool parse_duration(const char *field, const char *text, int64_t max, int64_t *seconds,
                    GError **error);

/* 1, true, yes or on, or their opposites. */
bool parse_flag(const char *field, const char *text, bool *value, GError **error);

/* The index in `choices`, which ends with NULL, in any letter case. */
bool parse_choice(const char *field, const char *text, const char *const *choices, int *index,
                  GError **error);
