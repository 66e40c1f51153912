/* Reading jobs, and ending them. */
#include "server/store/jobs.h"

#include <inttypes.h>

#include "common/profile/report/report.h"
#include "common/profile/suite.h"
#include "server/api/access.h"
#include "server/api/handlers.h"
#include "server/api/lists.h"
#include "server/api/query.h"
#include "server/api/waiter.h"
#include "server/core/parse.h"
#include "server/http/gzip.h"
#include "server/http/reply.h"
#include "server/runtime/locks.h"
#include "server/store/profiles.h"
#include "server/store/retention.h"
#include "server/store/suites.h"

enum {
    DEFAULT_PAGE = 50,
    MAX_PAGE = 1000,
};

static struct turnstile long_lists = {.places = 2};

/* Some of `choices` between commas, in their own spelling. Gives NULL if the parameter is absent.
 */
static bool read_choices(const struct request *request, const char *name,
                         const char *const *choices, char **list, GError **error)
{
    const char *text = request_query(request, name);
    if (!text)
        return true;
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (size_t i = 0; words[i]; i++) {
        int index;
        if (!parse_choice(name, words[i], choices, &index, error))
            return query_blame(error);
        g_free(words[i]);
        words[i] = g_strdup(choices[index]);
    }
    *list = g_strjoinv(",", words);
    return true;
}

static bool read_labels(const struct request *request, json_t **labels, GError **error)
{
    const char *text = request_query(request, "labels");
    return !text || (*labels = list_labels("labels", text, error)) || query_blame(error);
}

static json_t *find_jobs(const struct request *request, int64_t limit, GError **error)
{
    g_autofree char *commit = NULL, *branch = NULL, *state = NULL, *kind = NULL;
    g_autoptr(json_t) labels = NULL;
    int64_t before = 0;
    if (!query_name(request, "commit", parse_commit, &commit, error) ||
        !query_name(request, "branch", parse_branch, &branch, error) ||
        !read_labels(request, &labels, error) ||
        !read_choices(request, "state", job_state_names, &state, error) ||
        !read_choices(request, "kind", job_kind_names, &kind, error) ||
        !query_int(request, "before", 1, INT64_MAX, &before, error))
        return NULL;
    struct job_filter filter = {
        .readable = access_readable(request),
        .project = request_query(request, "project"),
        .benchmark = request_query(request, "benchmark"),
        .branch = branch,
        .commit = commit,
        .state = state,
        .kind = kind,
        .labels = labels,
        .before = before,
        .limit = limit,
    };
    return jobs_list(&filter, error);
}

/* This request again, for the jobs before `last`. */
static char *next_page(const struct request *request, const json_t *last)
{
    g_autofree char *id = json_dumps(json_object_get(last, "id"), JSON_ENCODE_ANY);
    return query_next_page(request, "/jobs", "before", id);
}

bool get_jobs(struct request *request, GError **error)
{
    int64_t limit = DEFAULT_PAGE;
    if (!query_int(request, "limit", 1, MAX_PAGE, &limit, error))
        return false;
    /* A job's fields may take 256 KiB, so a long page can be as large as a profile. */
    pass_turnstile(limit > DEFAULT_PAGE ? &long_lists : NULL);
    g_autoptr(json_t) jobs = find_jobs(request, limit + 1, error);
    if (!jobs)
        return false;
    bool more = json_array_remove(jobs, limit) == 0;
    g_autofree char *next = more ? next_page(request, json_array_get(jobs, limit - 1)) : NULL;
    g_autoptr(json_t) page = json_pack("{s:O, s:s?}", "jobs", jobs, "next", next);
    return reply_json(request, 200, page);
}

bool get_job(struct request *request, GError **error)
{
    g_autoptr(waiter) waiting = waiter_for_job(request, request->job_id, error);
    if (!waiting)
        return false;
    for (;;) {
        g_autoptr(json_t) job = job_load(request->job_id, error);
        if (!job || job_has_ended(job) || !waiter_wait(waiting))
            return job && reply_json(request, 200, job);
    }
}

bool get_log(struct request *request, GError **error)
{
    g_autoptr(GBytes) log = job_load_log(request->job_id, error);
    return log && (g_bytes_get_size(log) > 0 || retention_check(request->job_id, "log", error)) &&
           reply_bytes(request, 200, TYPE_TEXT, log);
}

bool get_cases(struct request *request, GError **error)
{
    int64_t after = 0, limit = MAX_PAGE;
    if (!query_int(request, "after", 0, SUITE_MAX_CASES, &after, error) ||
        !query_int(request, "limit", 1, MAX_PAGE, &limit, error))
        return false;
    g_autoptr(measurement) only = NULL;
    if (request_query(request, "case") && !(only = query_case(request, error)))
        return false;
    pass_turnstile(&long_lists);
    g_autoptr(json_t) cases =
        suite_list_cases(request->job_id, only ? only->benchmark : NULL, after, limit + 1, error);
    if (!cases)
        return false;
    g_autofree char *path = g_strdup_printf("/jobs/%" PRId64 "/cases", request->job_id);
    g_autofree char *listed = g_strdup_printf("%" PRId64, after + limit);
    g_autofree char *next = json_array_remove(cases, limit) == 0
                                ? query_next_page(request, path, "after", listed)
                                : NULL;
    g_autoptr(json_t) page = json_pack("{s:O, s:s?}", "cases", cases, "next", next);
    return reply_json(request, 200, page);
}

static GBytes *render_profile(const measurement *of, const struct report_format *format,
                              GError **error)
{
    if (!format->write)
        return profile_load_text(of->job, of->benchmark, error);
    g_autoptr(profile_t) profile = profile_load(of->job, of->benchmark, format->parts, error);
    return profile ? report_render(format, profile, error) : NULL;
}

/* The text report lists only the top of each table, so it needs no room for a large export. */
static enum profile_use use_of(const measurement *of, const struct report_format *format)
{
    if (!format->write)
        return of->case_name ? PROFILE_PARSED : PROFILE_AS_TEXT;
    return g_str_equal(format->name, "text") ? PROFILE_PARSED : PROFILE_EXPORTED;
}

bool get_profile(struct request *request, GError **error)
{
    const char *name = request_query(request, "format");
    const struct report_format *format = report_format_find(name ? name : "json", error);
    g_autoptr(measurement) of = format ? query_case(request, error) : NULL;
    g_autoptr(reservation) memory =
        of ? profiles_reserve(&of->job, 1, use_of(of, format), error) : NULL;
    g_autoptr(GBytes) report = memory ? render_profile(of, format, error) : NULL;
    if (!report)
        return false;
    if (format->gzip)
        reply_bytes(request, 200, format->media_type, report);
    else
        gzip_reply(request, format->media_type, report);
    g_autofree char *disposition = g_strdup_printf("inline; filename=\"job-%" PRId64 ".%s\"",
                                                   request->job_id, format->extension);
    reply_header(request, "Content-Disposition", disposition);
    return true;
}

bool post_cancel(struct request *request, GError **error)
{
    g_autoptr(json_t) job =
        job_cancel(request->job_id, error) ? job_load(request->job_id, error) : NULL;
    return job && reply_json(request, 200, job);
}

bool delete_job(struct request *request, GError **error)
{
    return job_delete(request->job_id, error) && reply_empty(request, 204);
}
