/* Trends and the overview, as JSON. */
#include "server/report/json.h"
#include "server/report/json_writer.h"
#include "server/store/history.h"

/* A trend may have 50,000 points, so their judgements have only the figures that a chart shows. */
static void write_judgement(GString *out, const struct point *point)
{
    json_write_open(out, "judgement", '{');
    json_write_id(out, "id", point->judgement_id);
    json_write_text(out, "verdict", verdict_names[point->verdict]);
    json_write_text(out, "baseline_commit", point->baseline_commit);
    json_write_id(out, "base_job", point->jobs[BASE]);
    json_write_id(out, "head_job", point->jobs[HEAD]);
    json_write_id(out, "superseded_by", point->superseded_by);
    if (point->has_change)
        json_write_change(out, "change", point->change);
    else
        json_write(out, "change", json_null());
    g_string_append_c(out, '}');
}

static void write_point(GString *out, const char *name, const struct trend_point *marked,
                        bool with_judgement)
{
    const struct point *point = marked->point;
    json_write_open(out, name, '{');
    json_write_text(out, "commit", point->commit);
    json_write_id(out, "job", point->job);
    json_write_figure(out, "value", point->value);
    json_write_text(out, "time", time_to_text(point->time).text);
    json_write_text(out, "message", point->subject);
    if (!isnan(point->misses) && point->misses != point->value)
        json_write_figure(out, "linked", point->misses);
    if (!isnan(point->low)) {
        json_write_figure(out, "low", point->low);
        json_write_figure(out, "high", point->high);
    }
    if (with_judgement && point->case_name)
        json_write_text(out, "case", point->case_name);
    if (with_judgement)
        write_judgement(out, point);
    if (marked->break_reason)
        json_write_text(out, "break", marked->break_reason);
    if (marked->step_from) {
        json_write_change(out, "step", (struct change){marked->step_from->value, point->value});
        json_write_id(out, "step_from_job", marked->step_from->job);
    }
    if (marked->accepted)
        json_write(out, "accepted",
                   json_pack("{sI ss ss}", "id", (json_int_t)marked->accepted->id, "by",
                             marked->accepted->by, "reason", marked->accepted->reason));
    g_string_append_c(out, '}');
}

static void write_points(GString *out, const trend *self, bool with_judgements)
{
    json_write_text(out, "stat", stat_name(self->stat));
    json_write_open(out, "points", '[');
    for (guint i = 0; i < self->points->len; i++)
        write_point(out, NULL, &g_array_index(self->points, struct trend_point, i),
                    with_judgements);
    g_string_append_c(out, ']');
}

char *report_trend_json(const struct series *series, const trend *self)
{
    GString *out = g_string_new("{");
    json_write_text(out, "project", series->project->name);
    json_write_text(out, "benchmark", self->benchmark);
    const struct point *latest =
        self->points->len
            ? g_array_index(self->points, struct trend_point, self->points->len - 1).point
            : NULL;
    json_write_text(out, "suite", latest ? latest->suite : NULL);
    json_write_text(out, "case", latest ? latest->case_name : NULL);
    json_write_text(out, "branch", series->branch);
    json_write(out, "has_older", json_boolean(self->has_older));
    json_write(out, "some_lack_stat", json_boolean(self->stored->any_lack));
    write_points(out, self, true);
    return g_string_free(g_string_append(out, "}\n"), FALSE);
}

static void write_benchmark(GString *out, const struct benchmark_overview *benchmark)
{
    json_write_open(out, NULL, '{');
    json_write_text(out, "name", benchmark->name);
    if (benchmark->suite) {
        json_write_text(out, "suite", benchmark->suite);
        json_write_text(out, "case", benchmark->case_name);
    }
    json_write(out, "latest", judgement_brief_to_json(benchmark->latest, benchmark->recent->stat));
    if (benchmark->last_rise)
        write_point(out, "last_rise", benchmark->last_rise, false);
    if (benchmark->no_rise_within)
        json_write_figure(out, "no_rise_within", (double)benchmark->no_rise_within);
    write_points(out, benchmark->recent, false);
    g_string_append_c(out, '}');
}

static json_t *suite_to_json(const struct suite_overview *suite)
{
    const measurement *latest = suite->latest;
    json_t *jobs = json_array(), *verdicts = json_object();
    for (guint i = 0; i < suite->jobs->len; i++)
        json_array_append_new(jobs, json_integer(g_array_index(suite->jobs, int64_t, i)));
    const char *worst = NULL;
    for (int verdict = 0; verdict < VERDICTS; verdict++) {
        if (suite->verdicts[verdict] == 0)
            continue;
        json_object_set_new(verdicts, verdict_names[verdict],
                            json_integer(suite->verdicts[verdict]));
        worst = worst ? worst : verdict_names[verdict];
    }
    return json_pack("{ss ss ss so sI ss so}", "name", latest->suite, "commit", latest->commit,
                     "time", time_to_text(latest->place.time).text, "jobs", jobs, "cases",
                     (json_int_t)suite->cases, "verdict",
                     worst ? worst : verdict_names[VERDICT_PENDING], "verdicts", verdicts);
}

char *report_overview_json(const overview *self, const char *next)
{
    const struct overview_query *query = &self->query;
    GString *out = g_string_new("{");
    json_write_text(out, "project", query->project->name);
    json_write_text(out, "main_branch", query->project->main_branch);
    json_write_text(out, "branch", query->branch);
    json_write_text(out, "stat", stat_name(query->stat));
    json_write_text(out, "next", next);
    json_write(out, "has_more_branches", json_boolean(self->has_more_branches));
    json_write_open(out, "branches", '[');
    for (guint i = 0; i < self->branches->len; i++) {
        const struct branch *branch = &g_array_index(self->branches, struct branch, i);
        json_write(out, NULL,
                   json_pack("{ss ss ss}", "name", branch->name, "commit", branch->commit, "time",
                             time_to_text(branch->time).text));
    }
    json_write_open(g_string_append_c(out, ']'), "suites", '[');
    for (guint i = 0; i < self->suites->len; i++)
        json_write(out, NULL,
                   suite_to_json(&g_array_index(self->suites, struct suite_overview, i)));
    json_write_open(g_string_append_c(out, ']'), "benchmarks", '[');
    for (guint i = 0; i < self->benchmarks->len; i++)
        write_benchmark(out, &g_array_index(self->benchmarks, struct benchmark_overview, i));
    return g_string_free(g_string_append(out, "]}\n"), FALSE);
}
