#include "server/report/links.h"

#include <inttypes.h>
#include <string.h>

/* A case's own name may be too long for an address, and its benchmark will do as well. */
static char *finish_with_case(GString *path, const char *joint, const measurement *of)
{
    if (of && of->case_name)
        g_string_append_uri_escaped(g_string_append(path, joint),
                                    strlen(of->case_name) < strlen(of->benchmark) ? of->case_name
                                                                                  : of->benchmark,
                                    NULL, FALSE);
    return g_string_free(path, FALSE);
}

char *link_to_job(int64_t job, const measurement *of)
{
    if (!job)
        return NULL;
    GString *path = g_string_new(NULL);
    g_string_printf(path, "/ui/jobs/%" PRId64, job);
    return finish_with_case(path, "?case=", of);
}

char *link_to_comparison(const int64_t jobs[SIDES], const measurement *of)
{
    if (!jobs[BASE])
        return NULL;
    GString *path = g_string_new(NULL);
    g_string_printf(path, "/ui/compare?base=%" PRId64 "&head=%" PRId64, jobs[BASE], jobs[HEAD]);
    return finish_with_case(path, "&case=", of);
}

static void append_parameter(GString *path, const char *joint, const char *value)
{
    if (value)
        g_string_append_uri_escaped(g_string_append(path, joint), value, NULL, FALSE);
}

char *link_to_commit(const gate *judged)
{
    GString *path = g_string_new("/ui/commit");
    append_parameter(path, "?project=", judged->project->name);
    append_parameter(path, "&commit=", judged->commit);
    append_parameter(path, "&base=", judged->base);
    append_parameter(path, "&merged_into=", judged->merged_into);
    if (judged->expect)
        g_string_append_printf(path, "&expect=%" PRId64, judged->expect);
    return g_string_free(path, FALSE);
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
    GString *path = g_string_new("/ui/trend");
    append_parameter(path, "?project=", project);
    append_parameter(path, "&benchmark=", benchmark);
    append_parameter(path, "&branch=", branch);
    g_string_append_printf(path, "&stat=%s", stat_name(stat));
    return g_string_free(path, FALSE);
}
