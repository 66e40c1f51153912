#include "server/report/links.h"

#include <inttypes.h>

char *link_to_job(int64_t job, const char *case_name)
{
    g_autofree char *escaped = g_uri_escape_string(case_name ? case_name : "", NULL, FALSE);
    return job ? g_strdup_printf("/ui/jobs/%" PRId64 "%s%s", job, case_name ? "?case=" : "",
                                 escaped)
               : NULL;
}

char *link_to_comparison(const int64_t jobs[SIDES], const char *case_name)
{
    if (!jobs[BASE])
        return NULL;
    g_autofree char *escaped = g_uri_escape_string(case_name ? case_name : "", NULL, FALSE);
    return g_strdup_printf("/ui/compare?base=%" PRId64 "&head=%" PRId64 "%s%s", jobs[BASE],
                           jobs[HEAD], case_name ? "&case=" : "", escaped);
}

char *link_to_judgement(const judgement *judged)
{
    if (!judged || !judged->id)
        return NULL;
    g_autofree char *project = g_uri_escape_string(judged->judged->project, NULL, FALSE);
    return g_strdup_printf("/ui/judgement?project=%s&id=%" PRId64, project, judged->id);
}

char *link_to_trend(const char *project, const char *benchmark, const char *branch,
                    enum stat_id stat)
{
    GString *path = g_string_new("/ui/trend?project=");
    g_string_append_uri_escaped(path, project, NULL, FALSE);
    g_string_append_uri_escaped(g_string_append(path, "&benchmark="), benchmark, NULL, FALSE);
    g_string_append_uri_escaped(g_string_append(path, "&branch="), branch, NULL, FALSE);
    g_string_append_printf(path, "&stat=%s", stat_name(stat));
    return g_string_free(path, FALSE);
}
