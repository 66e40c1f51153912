/* The gate, its judgements, and comparisons. */
#include "server/api/access.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/api/waiter.h"
#include "server/core/parse.h"
#include "server/core/phrase.h"
#include "server/gate/judging.h"
#include "server/http/reply.h"
#include "server/report/json.h"
#include "server/report/text.h"
#include "server/store/judgements.h"
#include "server/store/measurements.h"
#include "server/store/profiles.h"

enum {
    DEFAULT_FUNCTIONS = 1000,
    MAX_FUNCTIONS = 20000,
};

enum format {
    FORMAT_JSON,
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JUNIT,
};

static const char *const media_types[] = {
    [FORMAT_TEXT] = TYPE_TEXT,
    [FORMAT_MARKDOWN] = "text/markdown; charset=utf-8",
    [FORMAT_JUNIT] = "application/xml; charset=utf-8",
};

/* Without `base_case`, the base is the same case as the head, even if it was renamed since. */
static measurement *find_base(const struct request *request, int64_t job, const measurement *head,
                              GError **error)
{
    const char *name = request_query(request, "base_case");
    return name || !request_query(request, "case") ? measurement_of_job(job, name, error)
                                                   : measurement_like(job, head, error);
}

bool get_comparison(struct request *request, GError **error)
{
    static const char *const formats[] = {"json", "text", "markdown", NULL};
    int format = FORMAT_JSON;
    int64_t jobs[SIDES], limit = DEFAULT_FUNCTIONS;
    enum stat_id stat = STAT_L1I_MISSES;
    bool by_stat = false;
    if (!query_job(request, "base", &jobs[BASE], error) ||
        !query_job(request, "head", &jobs[HEAD], error) || !query_stat(request, &stat, error) ||
        !query_format(request, formats, &format, error) ||
        !query_flag(request, "by_stat", &by_stat, error) ||
        !query_int(request, "limit", 0, MAX_FUNCTIONS, &limit, error))
        return false;

    g_autoptr(measurement) head =
        measurement_of_job(jobs[HEAD], request_query(request, "case"), error);
    g_autoptr(measurement) base = head ? find_base(request, jobs[BASE], head, error) : NULL;
    g_autoptr(reservation) memory =
        base ? profiles_reserve(jobs, SIDES, PROFILE_COMPARED, error) : NULL;
    g_autoptr(review) compared =
        memory ? review_measurements((measurement *[]){base, head},
                                     request_query(request, "stat") ? &stat : NULL,
                                     by_stat ? MAX_FUNCTIONS : limit, error)
               : NULL;
    if (!compared)
        return false;
    if (by_stat)
        comparison_order_by_stat(compared->changes, limit);
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) json = review_to_json(compared);
        return reply_json(request, 200, json);
    }
    g_autofree char *base_url = request_base_url(request);
    g_autofree char *report = report_review(compared, format == FORMAT_MARKDOWN, base_url);
    return reply_text(request, 200, media_types[format], report);
}

/* Until its jobs are in, the verdict can only be pending, so nothing is judged. */
static bool await_jobs(waiter *waiting, const struct gate_query *query, GError **error)
{
    bool complete = false;
    int64_t awaited_job;
    while (waiter_has_time(waiting)) {
        if (!gate_check_jobs(query, &complete, &awaited_job, error))
            return false;
        if (complete || !waiter_wait_for_job(waiting, awaited_job))
            break;
    }
    return true;
}

static gate *await_gate(const struct request *request, const struct gate_query *query,
                        GError **error)
{
    g_autoptr(waiter) waiting = waiter_for_project(request, error);
    while (waiting && await_jobs(waiting, query, error)) {
        g_autoptr(gate) judged = gate_judge(query, error);
        if (!judged)
            return NULL;
        if (judged->judgements->len == 0) {
            error_set(
                error, "not_found",
                "Project %s has no jobs for commit %s. Submit them with `commit` set to it%s.",
                phrase_name(query->project->name).text, phrase_name(query->commit).text,
                query->merged_into ? ", and with the same `merged_into`" : "");
            return NULL;
        }
        if (judged->verdict != VERDICT_PENDING ||
            !waiter_wait_for_job(waiting, judged->awaited_job))
            return g_steal_pointer(&judged);
    }
    return NULL;
}

static bool reply_gate(struct request *request, const gate *judged, enum format format)
{
    unsigned status = verdict_passes(judged->verdict, judged->strict) ? 200 : 409;
    if (judged->verdict == VERDICT_PENDING)
        status = 425;

    if (format == FORMAT_JSON) {
        g_autoptr(json_t) json = gate_to_json(judged);
        reply_json(request, status, json);
    } else {
        g_autofree char *base_url = request_base_url(request);
        g_autofree char *report = format == FORMAT_JUNIT
                                      ? report_gate_junit(judged, base_url)
                                      : report_gate(judged, format == FORMAT_MARKDOWN, base_url);
        reply_text(request, status, media_types[format], report);
    }
    reply_header(request, "Fetchline-Verdict", verdict_names[judged->verdict]);
    return true;
}

bool get_gate(struct request *request, GError **error)
{
    static const char *const formats[] = {"json", "text", "markdown", "junit", NULL};
    int format = FORMAT_JSON;
    struct gate_query query = {.project = &request->project,
                               .may_rerun = access_covers(&request->token, &request->project)};
    if (!query_format(request, formats, &format, error) ||
        !query_int(request, "expect", 0, GATE_MAX_EXPECTED, &query.expect, error) ||
        !query_flag(request, "strict", &query.strict, error))
        return false;

    g_autofree char *commit = NULL, *base = NULL, *merged_into = NULL;
    if (!query_name(request, "commit", parse_commit, &commit, error) ||
        !query_name(request, "base", parse_commit, &base, error) ||
        !query_name(request, "merged_into", parse_commit, &merged_into, error))
        return false;
    if (!commit)
        return fail(error, "bad_query", "`commit` is needed: the commit to judge.");

    query.commit = commit;
    query.base = base;
    query.merged_into = merged_into;
    g_autoptr(gate) judged = await_gate(request, &query, error);
    return judged && gate_explain(judged, error) && reply_gate(request, judged, format);
}

bool get_judgement(struct request *request, GError **error)
{
    int64_t id;
    g_autoptr(judgement) judged = path_id(request, "judgement", &id, error)
                                      ? judging_load_one(request->project.id, id, error)
                                      : NULL;
    g_autoptr(comparison) explanation = NULL;
    if (!judged || !explain_judgement(judged, &explanation, error))
        return false;
    g_autoptr(json_t) json = judgement_to_json(judged, explanation);
    return reply_json(request, 200, json);
}

bool get_job_judgements(struct request *request, GError **error)
{
    g_autoptr(measurement) of = query_case(request, error);
    g_autoptr(GArray) ids =
        of ? judgements_of_job(of->job, of->case_name ? of->benchmark : NULL, error) : NULL;
    g_autoptr(GPtrArray) judgements = ids ? judging_load(request->project.id, ids, error) : NULL;
    if (!judgements)
        return false;
    json_t *list = json_array();
    for (guint i = 0; i < judgements->len; i++)
        json_array_append_new(list, judgement_brief_to_json(judgements->pdata[i], STAT_L1I_MISSES));
    g_autoptr(json_t) answer = json_pack("{so}", "judgements", list);
    return reply_json(request, 200, answer);
}
