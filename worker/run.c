#include "worker/run.h"

#include "common/util/cleanup.h"
#include "common/util/error.h"

struct run {
    struct sandbox *sandbox;
    const struct run_events *events;
    void *data;

    GByteArray *profile;
    bool has_result;
    GError *failure;
    char *inputs_hash;
    double symbolize_seconds;
    int needs_own_root;
};

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool take_progress(struct run *run, const struct packet *packet)
{
    static const char *const stages[] = {"unpacking", "setup", "running", "starting",
                                         "warmup",    "load",  NULL};
    g_autoptr(json_t) progress = packet_to_json(packet, NULL);
    const char *stage = json_string_value(json_object_get(progress, "stage"));
    if (!stage || !g_strv_contains(stages, stage))
        return false;
    run->events->progress(progress, run->data);
    return true;
}

static void take_profile(struct run *run, const struct packet *packet)
{
    if (run->profile->len + packet->length <= PACKET_MAX_PROFILE_BYTES) {
        g_byte_array_append(run->profile, packet->bytes, packet->length);
        return;
    }
    GError *reason = NULL;
    error_set(&reason, "profile_limit",
              "The profile is larger than %d MiB. Lower `topn`, or count less with `collect` or "
              "`process`.",
              PACKET_MAX_PROFILE_BYTES >> 20);
    run_stop(run, reason);
}

static bool take_result(struct run *run, const struct packet *packet)
{
    g_autoptr(json_t) result = packet_to_json(packet, NULL);
    json_t *failure;
    const char *hash = NULL;
    if (json_unpack(result, "{s:o, s?s, s?F, s?b}", "error", &failure, "inputs_hash", &hash,
                    "symbolize", &run->symbolize_seconds, "needs_own_root",
                    &run->needs_own_root) < 0 ||
        (hash && !matches("^[0-9a-f]{64}$", hash)))
        return false;
    run->has_result = true;
    run->inputs_hash = g_strdup(hash);
    if (json_is_null(failure))
        return run->profile->len > 0;

    const char *code, *detail;
    if (json_unpack(failure, "{s:s, s:s}", "code", &code, "detail", &detail) < 0 ||
        !matches("^[a-z_]{1,40}$", code))
        return false;
    error_set(&run->failure, code, "%s", detail);
    return true;
}

static void on_packet(const struct packet *packet, void *data)
{
    struct run *run = data;
    if (run->has_result) {
        sandbox_reject(run->sandbox, "a packet after its result");
    } else if (packet->type == PACKET_PROFILE) {
        take_profile(run, packet);
    } else if (packet->type == PACKET_PROGRESS) {
        if (!take_progress(run, packet))
            sandbox_reject(run->sandbox, "malformed progress");
    } else if (packet->type != PACKET_RESULT || !take_result(run, packet)) {
        sandbox_reject(run->sandbox, "a malformed result");
    }
}

static void on_output(const char *bytes, size_t length, void *data)
{
    struct run *run = data;
    run->events->output(bytes, length, run->data);
}

static void on_ended(const GError *failure, void *data)
{
    struct run *run = data;
    bool was_stopped = failure != NULL;
    /* The collector's result counts, even if the timeout passes before its sandbox is gone. */
    if (run->failure && !run->needs_own_root)
        failure = run->failure;
    if (!run->has_result)
        error_set(&run->failure, "internal", "The collector ended without a result.");
    g_autoptr(GBytes) profile = g_byte_array_free_to_bytes(run->profile);
    struct run_result result = {
        .failure = failure ? failure : run->failure,
        .profile = profile,
        .inputs_hash = run->inputs_hash,
        .symbolize_seconds = CLAMP(run->symbolize_seconds, 0, G_MAXINT),
        .needs_own_root = run->needs_own_root && !was_stopped,
    };
    run->events->ended(&result, run->data);
    g_clear_error(&run->failure);
    g_free(run->inputs_hash);
    g_free(run);
}

struct run *run_start(uv_loop_t *loop, const struct host *host,
                      const struct sandbox_request *request, const struct run_events *events,
                      void *data)
{
    static const struct sandbox_events sandbox_events = {on_packet, on_output, on_ended};
    struct run *run = g_new0(struct run, 1);
    run->events = events;
    run->data = data;
    run->profile = g_byte_array_new();
    run->sandbox = sandbox_start(loop, host, request, &sandbox_events, run);
    return run;
}

void run_stop(struct run *run, GError *reason)
{
    sandbox_stop(run->sandbox, reason);
}
