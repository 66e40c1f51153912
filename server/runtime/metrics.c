#include "server/runtime/metrics.h"

#include <inttypes.h>
#include <math.h>

#include "common/util/distribution.h"
#include "server/runtime/locks.h"

enum {
    STATUSES = 600
};

const char *const stage_names[STAGES] = {"queue", "transfer", "run", "symbolize", "store"};
static const char *const end_names[ATTEMPT_ENDS] = {"succeeded", "failed", "released", "stale"};
static const char *const way_names[TRANSFER_WAYS] = {"sent", "cached"};
static const double edges[] = {0, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600};

static GMutex lock;
static struct distribution *stages[STAGES];
static uint64_t attempts[ATTEMPT_ENDS];
static uint64_t transferred[TRANSFER_WAYS];
static uint64_t replies[STATUSES];

static struct distribution *stage_distribution(enum stage stage)
{
    if (!stages[stage])
        stages[stage] = distribution_new_edges(edges, G_N_ELEMENTS(edges));
    return stages[stage];
}

void metrics_time_stage(enum stage stage, double seconds)
{
    hold_lock(&lock);
    distribution_add(stage_distribution(stage), seconds);
}

void metrics_count_attempt(enum attempt_end end)
{
    hold_lock(&lock);
    attempts[end]++;
}

void metrics_count_transfer(enum transfer_way way, uint64_t bytes)
{
    hold_lock(&lock);
    transferred[way] += bytes;
}

void metrics_count_reply(unsigned status)
{
    hold_lock(&lock);
    replies[status % STATUSES]++;
}

static void describe(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP fetchline_%s %s\n# TYPE fetchline_%s %s\n", name, help,
                           name, type);
}

static void add_gauge(GString *out, const char *name, double value, const char *help)
{
    describe(out, name, "gauge", help);
    g_string_append_printf(out, "fetchline_%s %.15g\n", name, value);
}

static void add_stage(GString *out, enum stage stage)
{
    const struct distribution *times = stage_distribution(stage);
    const char *name = stage_names[stage];
    for (size_t edge = 1; edge < G_N_ELEMENTS(edges); edge++)
        g_string_append_printf(
            out, "fetchline_stage_seconds_bucket{stage=\"%s\",le=\"%g\"} %" PRIu64 "\n", name,
            edges[edge], distribution_below(times, edge));
    g_string_append_printf(out,
                           "fetchline_stage_seconds_bucket{stage=\"%s\",le=\"+Inf\"} %" PRIu64 "\n"
                           "fetchline_stage_seconds_sum{stage=\"%s\"} %.6f\n"
                           "fetchline_stage_seconds_count{stage=\"%s\"} %" PRIu64 "\n",
                           name, times->samples, name, times->sum, name, times->samples);
}

static void add_counted(GString *out)
{
    hold_lock(&lock);
    describe(out, "stage_seconds", "histogram", "Time that jobs spent in each stage.");
    for (enum stage stage = 0; stage < STAGES; stage++)
        add_stage(out, stage);
    describe(out, "attempts_total", "counter", "Attempts at jobs, by how they ended.");
    for (int end = 0; end < ATTEMPT_ENDS; end++)
        g_string_append_printf(out, "fetchline_attempts_total{end=\"%s\"} %" PRIu64 "\n",
                               end_names[end], attempts[end]);
    describe(out, "transfer_bytes_total", "counter",
             "Bytes of jobs' files that workers were sent, or had in their caches.");
    for (int way = 0; way < TRANSFER_WAYS; way++)
        g_string_append_printf(out, "fetchline_transfer_bytes_total{way=\"%s\"} %" PRIu64 "\n",
                               way_names[way], transferred[way]);
    describe(out, "http_replies_total", "counter", "HTTP replies, by status.");
    for (int status = 0; status < STATUSES; status++)
        if (replies[status])
            g_string_append_printf(out, "fetchline_http_replies_total{status=\"%d\"} %" PRIu64 "\n",
                                   status, replies[status]);
}

static void add_storage(GString *out, const struct gauges *gauges)
{
    add_gauge(out, "storage_used_bytes", gauges->database_bytes,
              "Size of the database, without its WAL.");
    if (isfinite(gauges->left_bytes))
        add_gauge(out, "storage_left_bytes", gauges->left_bytes,
                  "Room that uploads may still take.");
    describe(out, "stored_bytes", "gauge", "Size of the uploads as stored, by where they are.");
    g_string_append_printf(out,
                           "fetchline_stored_bytes{place=\"database\"} %.15g\n"
                           "fetchline_stored_bytes{place=\"object_store\"} %.15g\n"
                           "fetchline_stored_bytes{place=\"earlier_release\"} %.15g\n",
                           gauges->piece_bytes_in_database, gauges->piece_bytes_in_objects,
                           gauges->old_upload_bytes);
}

char *metrics_render(const struct gauges *gauges)
{
    GString *out = g_string_new(NULL);
    add_gauge(out, "jobs_queued", gauges->jobs_queued, "Queued jobs, on all servers.");
    add_gauge(out, "jobs_running", gauges->jobs_running, "Running jobs, on all servers.");
    add_gauge(out, "queue_age_seconds", gauges->queue_age_seconds, "Age of the oldest queued job.");
    add_gauge(out, "workers", gauges->workers, "Connected workers, on all servers.");
    add_gauge(out, "upload_bytes", gauges->upload_bytes,
              "Size of the stored uploads before compression.");
    add_storage(out, gauges);
    add_gauge(out, "http_connections", gauges->http_connections, "Open connections.");
    add_gauge(out, "http_waiters", gauges->http_waiters, "Requests that wait or stream events.");
    add_counted(out);
    return g_string_free(out, false);
}
