/* A profile in the formats that people and other tools read. Everything is thread-safe. */
#pragma once

#include "common/profile/profile.h"

enum {
    REPORT_MAX_BYTES = 256 << 20,
};

struct report_format {
    const char *name;
    const char *media_type;
    const char *extension; /* of a file that holds it, without the dot */
    /* NULL for json, which is the profile as it was written and needs no conversion. */
    void (*write)(const struct profile *profile, GString *out);
    unsigned parts; /* the bits of enum profile_parts that `write` needs */
    bool gzip;
};

/* By its name in docs/formats.md, in any letter case. Fails with "bad_format". */
const struct report_format *report_format_find(const char *name, GError **error);

/* For a format that has `write`. Fails with "report_too_large" past REPORT_MAX_BYTES. */
GBytes *report_render(const struct report_format *format, const struct profile *profile,
                      GError **error);

/* For any format, from a profile's JSON. Also fails as profile_read() does. */
GBytes *report_render_json(const struct report_format *format, const json_t *json, GError **error);

/*
 * One screen for the terminal: the totals, and the functions and pairs with the most misses. A
 * suite has a table of cases for its totals. It needs only PROFILE_SUMMARY. The caller frees it.
 */
char *report_summary(const struct profile *profile);
