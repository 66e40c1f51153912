#include "server/dispatch/attempt.h"

#include <math.h>

#include "common/util/log.h"
#include "server/dispatch/transfer.h"
#include "server/runtime/metrics.h"
#include "server/runtime/settings.h"

enum {
    OUTPUT_INTERVAL = 250 * G_TIME_SPAN_MILLISECOND,
    RENEWALS_PER_LEASE = 4,
    MAX_LOG_BYTES = PACKET_MAX_LOG_BYTES + 4096, /* with the note on what was dropped */
    MAX_DETAIL_BYTES = 8192,
    MAX_NAME_BYTES = 128,
};

struct attempt {
    struct claim claim;
    const json_t *instruction_sets; /* the worker's */
    struct packet_pipe *pipe;       /* NULL once the worker has nothing more to send */
    struct transfer *transfer;
    int64_t renewed_at, written_at;

    /* Output that is not in the database yet. */
    GByteArray *log;
    size_t log_offset;
    json_t *progress;

    GByteArray *profile_text;
    struct checked_profile profile;
    json_t *seconds;
    char *inputs_hash;
    GError *failure; /* the program failed, which is the job's result */
    char *fault;     /* Fetchline failed, so the job gets another attempt */
    bool has_result;
    bool stale; /* the job is no longer ours */
    bool told_to_stop;
    bool database_down;
};

bool attempt_is_with_worker(const struct attempt *attempt)
{
    return attempt->pipe != NULL;
}

bool attempt_has_fault(const struct attempt *attempt)
{
    return attempt->fault != NULL;
}

static int64_t attempt_job_id(const struct attempt *attempt)
{
    return attempt->claim.lease.job_id;
}

static bool is_suite(const struct claim *claim)
{
    const json_t *harness = json_object_get(json_object_get(claim->order, "options"), "harness");
    return g_strcmp0(json_string_value(harness), "auto") == 0;
}

static void note_seconds(struct attempt *attempt, enum stage stage, double seconds)
{
    seconds = CLAMP(seconds, 0, INT32_MAX);
    metrics_time_stage(stage, seconds);
    json_object_set_new(attempt->seconds, stage_names[stage],
                        json_real(round(seconds * 1e3) / 1e3));
}

/* A worker of an older release runs a job with its own libraries, which often do. */
static void drop_runtime_if_unknown(json_t *job, const json_t *hello)
{
    if (json_is_true(json_object_get(hello, "root")) ||
        g_strcmp0(json_string_value(json_object_get(job, "root")), "runtime") != 0)
        return;
    json_object_del(job, "root");
    json_object_del(job, "root_bytes");
}

static bool send_job(struct packet_pipe *pipe, const json_t *job, const json_t *hello,
                     GError **error)
{
    /* An older worker would ignore these, and profile an idle server or in the wrong system. */
    static const char *const features[][2] = {{"load", "`load`"}, {"root", "an image"}};
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        if (json_object_get(job, features[i][0]) &&
            !json_is_true(json_object_get(hello, features[i][0])))
            return fail(error, "worker_outdated",
                        "The worker that took this job is too old to run %s. Ask the operator to "
                        "upgrade the workers to the server's release.",
                        features[i][1]);
    return packet_pipe_send_json(pipe, PACKET_JOB, job) ||
           fail(error, "too_large",
                "args, env, setup, load, warmup and inputs together exceed 1 MiB as JSON");
}

struct attempt *attempt_start(struct claim *claim, struct packet_pipe *pipe, const json_t *hello)
{
    drop_runtime_if_unknown(claim->order, hello);
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){
        .claim = *claim,
        .instruction_sets = json_object_get(hello, "instruction_sets"),
        .pipe = pipe,
        .transfer = transfer_new(claim, json_is_true(json_object_get(hello, "cache"))),
        .renewed_at = g_get_monotonic_time(),
        .log = g_byte_array_new(),
        .profile_text = g_byte_array_new(),
        .seconds = json_object(),
    };
    note_seconds(attempt, STAGE_QUEUE, claim->queue_seconds);
    if (!send_job(pipe, claim->order, hello, &attempt->failure)) {
        attempt->has_result = true;
        attempt->pipe = NULL;
    }
    return attempt;
}

void attempt_free(struct attempt *attempt)
{
    transfer_free(attempt->transfer);
    claim_clear(&attempt->claim);
    g_byte_array_unref(attempt->log);
    json_decref(attempt->progress);
    g_clear_pointer(&attempt->profile_text, g_byte_array_unref);
    checked_profile_clear(&attempt->profile);
    json_decref(attempt->seconds);
    g_free(attempt->inputs_hash);
    g_clear_error(&attempt->failure);
    g_free(attempt->fault);
    g_free(attempt);
}

static void note_fault(struct attempt *attempt, const char *fault)
{
    if (!attempt->fault)
        attempt->fault = g_strdup(fault);
}

/* A string member, cut to `max_bytes`, or NULL. */
static char *bounded_text(const json_t *object, const char *name, size_t max_bytes)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? g_utf8_make_valid(text, (gssize)strnlen(text, max_bytes)) : NULL;
}

static bool take_failure(struct attempt *attempt, const json_t *failure, GError **error)
{
    g_autofree char *code = bounded_text(failure, "code", MAX_NAME_BYTES);
    g_autofree char *detail = bounded_text(failure, "detail", MAX_DETAIL_BYTES);
    if (!code || !*code || !detail)
        return fail(error, "bad_packet", "the result's error needs a code and a detail");
    if (g_str_equal(code, "internal") || g_str_equal(code, "canceled"))
        note_fault(attempt, detail);
    else
        error_set(&attempt->failure, code, "%s", detail);
    return true;
}

static bool take_result(struct attempt *attempt, const struct packet *packet, GError **error)
{
    g_autoptr(json_t) result = packet_to_json(packet, error);
    if (!result)
        return false;
    const json_t *failure = json_object_get(result, "error");
    if (failure && !json_is_null(failure) && !take_failure(attempt, failure, error))
        return false;
    for (enum stage stage = STAGE_TRANSFER; stage <= STAGE_SYMBOLIZE; stage++) {
        const json_t *seconds =
            json_object_get(json_object_get(result, "seconds"), stage_names[stage]);
        if (json_is_number(seconds))
            note_seconds(attempt, stage, json_number_value(seconds));
    }
    attempt->inputs_hash = bounded_text(result, "inputs_hash", MAX_NAME_BYTES);
    attempt->has_result = true;
    attempt->pipe = NULL;
    return true;
}

static bool append(GByteArray *bytes, size_t room, const struct packet *packet, GError **error)
{
    if (bytes->len + packet->length > room)
        return fail(error, "bad_packet", "the log or the profile is over its limit");
    g_byte_array_append(bytes, packet->bytes, packet->length);
    return true;
}

bool attempt_take_packet(struct attempt *attempt, const struct packet *packet, GError **error)
{
    if (!attempt->pipe && packet->type != PACKET_HEARTBEAT)
        return fail(error, "bad_packet", "a packet of type %d came after the result", packet->type);
    switch (packet->type) {
    case PACKET_HEARTBEAT:
        return true;
    case PACKET_WANTED:
        return transfer_take_answer(attempt->transfer, packet, error);
    case PACKET_PROGRESS:
        json_decref(attempt->progress);
        return (attempt->progress = packet_to_json(packet, error)) != NULL;
    case PACKET_LOG:
        return append(attempt->log, MAX_LOG_BYTES - attempt->log_offset, packet, error);
    case PACKET_PROFILE:
        return append(attempt->profile_text, PACKET_MAX_PROFILE_BYTES, packet, error);
    case PACKET_RESULT:
        return take_result(attempt, packet, error);
    default:
        return fail(error, "bad_packet", "a packet of type %d came during a job", packet->type);
    }
}

void attempt_lose_worker(struct attempt *attempt, const char *fault)
{
    attempt->pipe = NULL;
    if (!attempt->has_result)
        note_fault(attempt, fault);
}

void attempt_doubt_lease(struct attempt *attempt)
{
    attempt->renewed_at = 0;
}

static bool renew_if_due(struct attempt *attempt, GError **error)
{
    int64_t now = g_get_monotonic_time();
    int64_t interval = settings()->lease * G_TIME_SPAN_SECOND / RENEWALS_PER_LEASE;
    if (attempt->stale || (attempt->renewed_at && now - attempt->renewed_at < interval))
        return true;
    if (!queue_renew(attempt->claim.lease, error))
        return false;
    attempt->renewed_at = now;
    return true;
}

static bool write_output(struct attempt *attempt, GError **error)
{
    if (!attempt->log->len && !attempt->progress)
        return true;
    if (!queue_write_output(attempt->claim.lease, attempt->log_offset, attempt->log->data,
                            attempt->log->len, attempt->progress, error))
        return false;
    attempt->log_offset += attempt->log->len;
    g_byte_array_set_size(attempt->log, 0);
    g_clear_pointer(&attempt->progress, json_decref);
    attempt->written_at = g_get_monotonic_time();
    return true;
}

static bool has_more_to_send(const struct attempt *attempt)
{
    return attempt->pipe && !attempt->told_to_stop && !packet_pipe_congested(attempt->pipe) &&
           transfer_is_ready(attempt->transfer);
}

static bool keep_going(struct attempt *attempt, GError **error)
{
    if (!renew_if_due(attempt, error))
        return false;
    if (has_more_to_send(attempt) && !transfer_send(attempt->transfer, attempt->pipe, error))
        return false;
    return g_get_monotonic_time() - attempt->written_at < OUTPUT_INTERVAL ||
           write_output(attempt, error);
}

/* In the job, or in any case of its suite. */
static bool lacked_an_instruction(const struct attempt *attempt)
{
    static const char code[] = "unsupported_instruction";
    if (attempt->failure)
        return g_str_equal(error_code(attempt->failure), code);
    const json_t *cases = json_object_get(attempt->profile.cases, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *found = json_object_get(json_array_get(cases, i), "error_code");
        if (g_strcmp0(json_string_value(found), code) == 0)
            return true;
    }
    return false;
}

static bool store_result(struct attempt *attempt, GError **error)
{
    int64_t started = g_get_monotonic_time();
    g_autoptr(GByteArray) text = g_steal_pointer(&attempt->profile_text);
    if (text && !attempt->failure)
        profile_check(&attempt->profile, text->data, text->len, is_suite(&attempt->claim),
                      &attempt->failure);
    bool passed = false;
    if (lacked_an_instruction(attempt) &&
        !queue_pass_on(attempt->claim.lease, attempt->instruction_sets, &passed, error))
        return false;
    if (passed) {
        log_job_info(attempt_job_id(attempt),
                     "queued again for a worker with more instruction sets");
        metrics_count_attempt(ATTEMPT_RELEASED);
        return true;
    }
    struct outcome outcome = {
        .profile = attempt->failure ? NULL : &attempt->profile,
        .failure = attempt->failure,
        .inputs_hash = attempt->inputs_hash,
        .seconds = attempt->seconds,
    };
    if (!queue_finish(attempt->claim.lease, &outcome, error))
        return false;
    metrics_time_stage(STAGE_STORE,
                       (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND);
    metrics_count_attempt(attempt->failure ? ATTEMPT_FAILED : ATTEMPT_SUCCEEDED);
    if (attempt->failure)
        log_job_info(attempt_job_id(attempt), "failed, %s: %s", error_code(attempt->failure),
                     attempt->failure->message);
    else
        log_job_info(attempt_job_id(attempt), "succeeded");
    return true;
}

static bool settle(struct attempt *attempt, GError **error)
{
    if (attempt->stale) {
        write_output(attempt, NULL); /* a canceled job keeps its log */
        metrics_count_attempt(ATTEMPT_STALE);
        return true;
    }
    if (attempt->has_result && !attempt->fault)
        return renew_if_due(attempt, error) && write_output(attempt, error) &&
               store_result(attempt, error);
    write_output(attempt, NULL);
    if (!queue_release(attempt->claim.lease, attempt->fault, error))
        return false;
    metrics_count_attempt(ATTEMPT_RELEASED);
    return true;
}

static void handle_error(struct attempt *attempt, const GError *error)
{
    const char *code = error_code(error);
    if (g_str_equal(code, "unavailable") || g_str_equal(code, "storage_full") ||
        g_str_equal(code, "object_store_failed")) {
        if (!attempt->database_down)
            log_job_warning(attempt_job_id(attempt), "waiting: %s", error->message);
        attempt->database_down = true;
    } else if (g_str_equal(code, "lease_lost") || attempt->fault) {
        /* After a second fault, give up. The job is queued again when its lease expires. */
        if (!attempt->stale)
            log_job_info(attempt_job_id(attempt), "attempt dropped: %s", error->message);
        attempt->stale = true;
    } else {
        note_fault(attempt, error->message);
    }
}

enum advance attempt_advance(struct attempt *attempt)
{
    g_autoptr(GError) error = NULL;
    if (!attempt->pipe && settle(attempt, &error))
        return ADVANCE_DONE;
    if (attempt->pipe && keep_going(attempt, &error))
        return has_more_to_send(attempt) ? ADVANCE_AGAIN : ADVANCE_WAITING;

    handle_error(attempt, error);
    if (attempt->pipe && (attempt->stale || attempt->fault) && !attempt->told_to_stop) {
        packet_pipe_send(attempt->pipe, PACKET_CANCEL, "", 0);
        attempt->told_to_stop = true;
    }
    return ADVANCE_WAITING;
}
