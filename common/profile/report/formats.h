/* The writers behind report.h. Each appends to `out`, and may stop once it is full. */
#pragma once

#include "common/profile/report/report.h"

void report_write_text(const struct profile *profile, GString *out);
void report_write_pprof(const struct profile *profile, GString *out);
void report_write_callgrind(const struct profile *profile, GString *out);
void report_write_folded(const struct profile *profile, GString *out);
void report_write_cctlib(const struct profile *profile, GString *out);
void report_write_hpcrun(const struct profile *profile, GString *out);

enum {
    COSTS = 5,
};

/* The statistics that functions, lines and contexts all have. Instructions come first. */
extern const enum stat_id cost_stats[COSTS];

void report_costs(const struct row_stats *stats, uint64_t costs[COSTS]);

/* Appends the value and a line end. */
void report_write_json(const json_t *value, GString *out);

/* Frames are shared by index, so a small profile can expand into a huge report. */
static inline bool report_is_full(const GString *out)
{
    return out->len > REPORT_MAX_BYTES;
}
