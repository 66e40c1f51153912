#include "worker/job.h"

#include <inttypes.h>
#include <string.h>

#include "common/protocol/job_error.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/log.h"
#include "worker/repeat.h"
#include "worker/run.h"
#include "worker/spool.h"

struct incoming_file {
    int spool;
    int64_t missing_bytes;
};

/* A job receives until `started_at`, runs while `run` is set, and ends when `deadline` closes. */
struct job {
    uv_timer_t deadline;
    const struct host *host;
    const struct job_events *events;
    void *data;

    struct job_spec spec;
    json_t *described;
    int description; /* the same, as the current run gets it */
    struct incoming_file upload;
    struct incoming_file input;
    struct incoming_file root;
    bool own_root; /* a runtime gets one only once a run has found that the worker cannot supply it
                    */

    struct run *run;
    int64_t runs_started;
    const char *doing;    /* what the run was last seen to do, for the message on a timeout */
    char *running_case;   /* likewise, in a suite */
    int64_t instructions; /* at the run's last progress */
    struct repeat *repeat;

    GError *failure;
    GBytes *profile;
    char *inputs_hash;
    int64_t received_at, started_at; /* microseconds */
    double symbolize_seconds;
};

static bool is_over(const struct job *job)
{
    return uv_is_closing((const uv_handle_t *)&job->deadline);
}

static json_t *build_result(const struct job *job)
{
    int64_t now = g_get_monotonic_time();
    int64_t started_at = job->started_at ? job->started_at : now;
    double running = (double)(now - started_at) / G_USEC_PER_SEC;
    double symbolize = MIN(job->symbolize_seconds, running);
    return json_pack("{s:o, s:{s:f, s:f, s:f}, s:s?}", "error", job_error_to_json(job->failure),
                     "seconds", "transfer",
                     (double)(started_at - job->received_at) / G_USEC_PER_SEC, "run",
                     running - symbolize, "symbolize", symbolize, "inputs_hash", job->inputs_hash);
}

static void job_free(struct job *job)
{
    job_spec_clear(&job->spec);
    json_decref(job->described);
    close_fd(&job->description);
    close_fd(&job->upload.spool);
    close_fd(&job->input.spool);
    close_fd(&job->root.spool);
    g_clear_pointer(&job->repeat, repeat_free);
    g_clear_error(&job->failure);
    g_bytes_unref(job->profile);
    g_free(job->inputs_hash);
    g_free(job->running_case);
    g_free(job);
}

static void on_over(uv_handle_t *handle)
{
    struct job *job = handle->data;
    if (job->failure)
        log_job_info(job->spec.id, "failed: %s: %s", error_code(job->failure),
                     job->failure->message);
    g_autoptr(json_t) result = build_result(job);
    job->events->finished(result, job->failure ? NULL : job->profile, job->data);
    job_free(job);
}

static void finish(struct job *job)
{
    uv_close((uv_handle_t *)&job->deadline, on_over);
}

/* Takes ownership of `reason`. */
static void stop(struct job *job, GError *reason)
{
    if (job->run) {
        run_stop(job->run, reason);
        return;
    }
    g_clear_error(&job->failure);
    job->failure = reason;
    finish(job);
}

static const char *describe_activity(struct job *job, const json_t *progress)
{
    const char *stage = json_string_value(json_object_get(progress, "stage"));
    if (g_str_equal(stage, "unpacking"))
        return "while its files were being unpacked. Raise `timeout`, or send a smaller bundle or "
               "image.";
    if (g_str_equal(stage, "setup"))
        return "while `setup` was running. Raise `timeout`, and check that `setup` ends by itself.";
    if (g_str_equal(stage, "starting"))
        return "before the server accepted connections. Check that it listens on a TCP or Unix "
               "socket. If it only starts slowly under the profiler, raise `timeout`.";
    if (g_str_equal(stage, "warmup"))
        return "while `warmup` was running. Check that it ends by itself, and that it names the "
               "server's address. Otherwise, raise `timeout`.";
    if (g_str_equal(stage, "load"))
        return "while `load` was running. Check that it ends by itself, and that it names the "
               "server's address. Otherwise, raise `timeout`, or send fewer requests.";

    int64_t before = job->instructions;
    job->instructions =
        json_integer_value(json_object_get(json_object_get(progress, "stats"), "instructions"));
    if (before > 0 && job->instructions == before)
        return "while nothing was being counted. Check that the program is not asleep or waiting: "
               "a job has no network, and no input except `stdin`. Otherwise, raise `timeout`.";
    return "while the program was running, which is many times slower under the profiler. Raise "
           "`timeout`, or give the program less work.";
}

static void on_deadline(uv_timer_t *timer)
{
    struct job *job = timer->data;
    GError *reason = NULL;
    g_autofree char *doing =
        job->running_case ? g_strdup_printf("in the case \"%s\". Raise `timeout`, lower "
                                            "`iterations`, or leave slow cases out with `cases`.",
                                            job->running_case)
                          : g_strdup(job->doing);
    error_set(&reason, "timeout", "The job was stopped at its timeout of %" PRId64 " s, %s",
              job->spec.timeout, doing);
    stop(job, reason);
}

static void on_progress(json_t *progress, void *data)
{
    struct job *job = data;
    job->doing = describe_activity(job, progress);
    g_free(job->running_case);
    job->running_case = g_strdup(json_string_value(json_object_get(progress, "case")));
    json_object_set_new(progress, "run", json_integer(job->runs_started));
    job->events->progress(progress, job->data);
}

static void on_output(const char *bytes, size_t length, void *data)
{
    struct job *job = data;
    job->events->output(bytes, length, job->data);
}

static bool describe_run(struct job *job, unsigned seed_offset, GError **error)
{
    json_object_set_new(job->described, "seed_offset", json_integer(seed_offset));
    g_autofree char *text = json_dumps(job->described, JSON_COMPACT);
    close_fd(&job->description);
    return (job->description = spool_from_text(text, error)) >= 0;
}

static void start_run(struct job *job);
static void start_sandbox(struct job *job);

static void on_run_ended(const struct run_result *result, void *data)
{
    struct job *job = data;
    job->run = NULL;
    if (result->needs_own_root && !job->own_root) {
        job->own_root = true;
        start_sandbox(job);
        return;
    }
    job->symbolize_seconds += result->symbolize_seconds;
    if (!job->inputs_hash)
        job->inputs_hash = g_strdup(result->inputs_hash);

    if (result->failure) {
        job->failure = g_error_copy(result->failure);
        if (job->repeat)
            g_prefix_error(&job->failure, "Run %" PRId64 " of %" PRId64 ": ", job->runs_started,
                           job->spec.repeat);
    } else if (!job->repeat) {
        job->profile = g_bytes_ref(result->profile);
    } else if (repeat_add(job->repeat, result->profile, &job->failure)) {
        if (job->runs_started < job->spec.repeat) {
            if (!describe_run(job, repeat_next_seed_offset(job->repeat), &job->failure))
                finish(job);
            else
                start_run(job);
            return;
        }
        job->profile = repeat_median(job->repeat, &job->failure);
    }
    finish(job);
}

static void start_run(struct job *job)
{
    job->runs_started++;
    job->instructions = 0;
    g_clear_pointer(&job->running_case, g_free);
    job->doing = "while its sandbox was being built. Raise `timeout`.";
    if (job->repeat) {
        g_autofree char *heading = g_strdup_printf("[fetchline: run %" PRId64 " of %" PRId64 "]\n",
                                                   job->runs_started, job->spec.repeat);
        on_output(heading, strlen(heading), job);
    }
    start_sandbox(job);
}

static void start_sandbox(struct job *job)
{
    static const struct run_events events = {on_progress, on_output, on_run_ended};
    struct sandbox_request request = {
        .spec = &job->spec,
        .argument = "--job",
        .description = job->description,
        .upload = job->upload.spool,
        .input = job->input.spool,
        .root = job->root.spool,
        .own_root = job->own_root,
    };
    job->run = run_start(job->deadline.loop, job->host, &request, &events, job);
}

/* Even a job that has already failed waits for its last byte, so that no packet is left over. */
static void start_if_whole(struct job *job)
{
    if (job->started_at || job->upload.missing_bytes > 0 || job->input.missing_bytes > 0 ||
        job->root.missing_bytes > 0)
        return;
    job->started_at = g_get_monotonic_time();
    if (job->failure || !spool_seal(job->input.spool, &job->failure) ||
        !spool_seal(job->upload.spool, &job->failure) ||
        !spool_seal(job->root.spool, &job->failure)) {
        finish(job);
        return;
    }
    uv_timer_start(&job->deadline, on_deadline, job->spec.timeout * 1000, 0);
    start_run(job);
}

static bool make_spools(struct job *job, GError **error)
{
    if (job->spec.upload_bytes + job->spec.stdin_bytes > job->spec.disk)
        return job_error_disk_limit(&job->spec, "The upload and `stdin`", error);
    if (job->spec.upload_bytes + job->spec.stdin_bytes + job->spec.root_bytes > job->spec.disk)
        return job_error_disk_limit(&job->spec, "The upload and its runtime or image", error);
    return describe_run(job, 0, error) && (job->upload.spool = spool_create(error)) >= 0 &&
           (job->root.spool = spool_create(error)) >= 0 &&
           (job->input.spool = spool_create(error)) >= 0;
}

struct job *job_new(uv_loop_t *loop, const struct host *host, const json_t *description,
                    const struct job_events *events, void *data, GError **error)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){
        .host = host,
        .events = events,
        .data = data,
        .description = -1,
        .upload.spool = -1,
        .input.spool = -1,
        .root.spool = -1,
        .received_at = g_get_monotonic_time(),
    };
    g_autoptr(json_t) limited = json_deep_copy(description);
    json_object_set_new(limited, "processes", json_integer(host->max_processes));
    if (!job_spec_parse(&job->spec, limited, error)) {
        job_free(job);
        return NULL;
    }
    job->upload.missing_bytes = job->spec.upload_bytes;
    job->input.missing_bytes = job->spec.stdin_bytes;
    job->root.missing_bytes = job->spec.root_bytes;
    job->own_root = job->spec.root == JOB_ROOT_IMAGE;
    job->repeat = job->spec.repeat > 1 ? repeat_new() : NULL;
    uv_timer_init(loop, &job->deadline);
    job->deadline.data = job;
    job->described = json_incref(limited);
    make_spools(job, &job->failure);
    start_if_whole(job);
    return job;
}

bool job_receive(struct job *job, const struct packet *packet, GError **error)
{
    struct incoming_file *file = packet->type == PACKET_UPLOAD  ? &job->upload
                                 : packet->type == PACKET_STDIN ? &job->input
                                                                : &job->root;
    if (is_over(job))
        return true;
    if ((int64_t)packet->length > file->missing_bytes)
        return fail(error, "bad_packet", "a job's file is longer than its declared size");
    file->missing_bytes -= packet->length;
    if (!job->failure)
        spool_append(file->spool, packet->bytes, packet->length, &job->failure);
    start_if_whole(job);
    return true;
}

void job_cancel(struct job *job)
{
    if (is_over(job))
        return;
    GError *reason = NULL;
    error_set(&reason, "canceled", "The job was canceled.");
    stop(job, reason);
}
