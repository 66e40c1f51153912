#include "common/profile/report/report.h"

#include <zlib.h>

#include "common/profile/report/formats.h"
#include "common/util/error.h"
#include "common/util/text.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

static const struct report_format formats[] = {
    {"json", "application/json", "json", NULL, PROFILE_SUMMARY, false},
    {"text", PLAIN_TEXT, "txt", report_write_text, PROFILE_CONTEXT_PAIRS | PROFILE_THREADS, false},
    {"pprof", "application/octet-stream", "pb.gz", report_write_pprof,
     PROFILE_FUNCTIONS | PROFILE_CONTEXTS, true},
    {"callgrind", PLAIN_TEXT, "callgrind", report_write_callgrind,
     PROFILE_FUNCTIONS | PROFILE_CONTEXTS, false},
    {"folded", PLAIN_TEXT, "folded", report_write_folded, PROFILE_FUNCTIONS | PROFILE_CONTEXTS,
     false},
    {"cctlib", PLAIN_TEXT, "jsonl", report_write_cctlib, PROFILE_CONTEXT_PAIRS | PROFILE_THREADS,
     false},
    {"hpcrun", "application/octet-stream", "hpcrun", report_write_hpcrun,
     PROFILE_FUNCTIONS | PROFILE_CONTEXTS | PROFILE_THREADS, false},
};

const struct report_format *report_format_find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].name);
    }
    error_set(error, "bad_format", "The format must be one of %s.", known->str);
    return NULL;
}

const enum stat_id cost_stats[COSTS] = {STAT_INSTRUCTIONS, STAT_L1I_MISSES, STAT_L2_MISSES,
                                        STAT_L3_MISSES, STAT_ITLB_MISSES};

void report_costs(const struct row_stats *stats, uint64_t costs[COSTS])
{
    for (int cost = 0; cost < COSTS; cost++)
        costs[cost] = row_stat(stats, cost_stats[cost]);
}

void report_write_json(const json_t *value, GString *out)
{
    text_append_json(out, value);
    g_string_append_c(out, '\n');
}

static GBytes *gzipped(const GString *plain)
{
    enum {
        GZIP_WINDOW_BITS = 16 + MAX_WBITS
    };
    z_stream stream = {.next_in = (Bytef *)plain->str, .avail_in = plain->len};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    stream.avail_out = deflateBound(&stream, plain->len);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

/* Takes `text`. */
static GBytes *finish(const struct report_format *format, GString *text, GError **error)
{
    g_autoptr(GString) out = text;
    if (report_is_full(out)) {
        error_set(error, "report_too_large",
                  "In the %s format this profile takes more than %d MiB. Use the json format, or "
                  "profile fewer functions with the option collect.",
                  format->name, REPORT_MAX_BYTES >> 20);
        return NULL;
    }
    return format->gzip ? gzipped(out) : g_string_free_to_bytes(g_steal_pointer(&out));
}

GBytes *report_render(const struct report_format *format, const struct profile *profile,
                      GError **error)
{
    GString *out = g_string_new(NULL);
    format->write(profile, out);
    return finish(format, out, error);
}

GBytes *report_render_json(const struct report_format *format, const json_t *json, GError **error)
{
    if (format->write) {
        g_autoptr(profile_t) profile = profile_read(json, format->parts, error);
        return profile ? report_render(format, profile, error) : NULL;
    }
    GString *out = g_string_new(NULL);
    report_write_json(json, out);
    return finish(format, out, error);
}
