#include "server/gate/gate.h"

#include <inttypes.h>

#include "server/core/impact.h"
#include "server/core/judge.h"
#include "server/core/phrase.h"
#include "server/gate/judging.h"
#include "server/store/baselines.h"
#include "server/store/history.h"
#include "server/store/jobs.h"
#include "server/store/measurements.h"
#include "server/store/rosters.h"

enum {
    MAX_LISTINGS = 5,
};

/*
 * `expect` counts jobs. Someone may have counted cases instead: that is taken to be so if it is
 * exactly their number, and nothing suggests that another job is to come.
 */
static int64_t count_to_come(const struct gate_query *query, struct roster_counts counts,
                             bool any_missing)
{
    if (counts.benchmarks == query->expect && !counts.has_shard && !any_missing)
        return 0;
    return query->expect - counts.jobs;
}

bool gate_check_jobs(const struct gate_query *query, bool *complete, int64_t *awaited_job,
                     GError **error)
{
    g_autofree char *commit = history_resolve(query->project->id, query->commit, error);
    g_autoptr(GArray) roster =
        commit ? roster_of_commit(query->project->id, commit, query->merged_into, error) : NULL;
    if (!roster)
        return false;
    struct roster_counts counts = roster_count(roster);
    *complete = count_to_come(query, counts, false) <= 0 && !counts.last_waiting_job;
    *awaited_job = counts.last_waiting_job;
    return true;
}

/* Starts the reruns that the judgements want, and sets `changed` if they must be loaded again. */
static bool start_reruns(const GPtrArray *judgements, bool *changed, GError **error)
{
    g_autoptr(GHashTable) started = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < judgements->len; i++) {
        const GArray *wanted = ((judgement *)judgements->pdata[i])->wanted_reruns;
        for (guint j = 0; j < wanted->len; j++) {
            struct rerun *rerun = &g_array_index(wanted, struct rerun, j);
            if (!g_hash_table_add(started, rerun->key)) /* the cases of a suite want the same */
                continue;
            g_autoptr(GError) refusal = NULL;
            job_rerun_for_gate(rerun, &refusal);
            const char *code = refusal ? error_code(refusal) : "";
            if (g_str_equal(code, "queue_full"))
                return true;
            /* A job that is gone and an upload that has expired are changes like any other. */
            if (refusal && !g_str_equal(code, "not_found") &&
                !g_str_equal(code, "upload_expired")) {
                g_propagate_error(error, g_steal_pointer(&refusal));
                return false;
            }
            *changed = true;
        }
    }
    return true;
}

/* A rerun that is still wanted found no room in the queue, and the gate must not pass meanwhile. */
static void hold_for_reruns(judgement *self)
{
    if (self->wanted_reruns->len == 0)
        return;
    self->verdict = VERDICT_PENDING;
    g_free(self->detail);
    self->detail =
        g_strdup_printf("Job %" PRId64 " must be profiled again, and is waiting for room "
                        "in the project's queue.",
                        g_array_index(self->wanted_reruns, struct rerun, 0).job);
}

/*
 * After the listing, a suite may give way to its cases, and a job that is deleted to an earlier
 * one. Sets `roster` to the listing that held.
 */
static GPtrArray *load_commit(const struct gate_query *query, const char *commit, const char *base,
                              GArray **roster, GError **error)
{
    int64_t project_id = query->project->id;
    for (int attempt = 0; attempt < MAX_LISTINGS; attempt++) {
        g_clear_pointer(roster, g_array_unref);
        *roster = roster_of_commit(project_id, commit, query->merged_into, error);
        g_autoptr(GArray) ids = *roster ? roster_judged(*roster) : NULL;
        g_autoptr(GPtrArray) judgements =
            ids ? judging_load_for(project_id, ids, base, error) : NULL;
        if (!judgements || judgements->len == ids->len)
            return g_steal_pointer(&judgements);
    }
    error_set(error, "unavailable", "The commit's jobs keep changing. Try again.");
    return NULL;
}

static GPtrArray *judge_commit(const struct gate_query *query, const char *commit, const char *base,
                               GArray **roster, GError **error)
{
    g_autoptr(GPtrArray) judgements = load_commit(query, commit, base, roster, error);
    if (!judgements || !query->may_rerun)
        return g_steal_pointer(&judgements);

    bool changed = false;
    if (!start_reruns(judgements, &changed, error))
        return NULL;
    if (changed) {
        g_ptr_array_unref(judgements);
        judgements = load_commit(query, commit, base, roster, error);
    }
    for (guint i = 0; judgements && i < judgements->len; i++)
        hold_for_reruns(judgements->pdata[i]);
    return g_steal_pointer(&judgements);
}

static const measurement *newest_of(const GPtrArray *judgements)
{
    const measurement *newest = NULL;
    for (guint i = 0; i < judgements->len; i++) {
        const measurement *judged = ((judgement *)judgements->pdata[i])->judged;
        if (!newest || judged->job > newest->job)
            newest = judged;
    }
    return newest;
}

/* If the first commit that was tried gave the measurement its baseline, none is nearer. */
static bool take_nearest(const GPtrArray *judgements, struct baseline_search *search)
{
    for (guint i = 0; i < judgements->len; i++) {
        const judgement *each = judgements->pdata[i];
        const struct baseline *baseline = &each->baseline;
        if (each->judged->id != search->measurement_id || !baseline->measurement ||
            baseline->source == BASELINE_MAIN || baseline->skipped > 0)
            continue;
        search->found_id = baseline->measurement->id;
        search->source = baseline->source;
        search->tried = g_ptr_array_new();
        g_ptr_array_add(search->tried, baseline->measurement->commit);
        return true;
    }
    return false;
}

/* Adds the benchmarks that the nearest profiled commit has, and the roster lacks. */
static bool add_missing(GPtrArray *judgements, const struct project *project, const GArray *roster,
                        const measurement *newest, const char *base, GError **error)
{
    g_autoptr(GArray) searches = baseline_searches_new();
    g_array_append_vals(
        searches,
        &(struct baseline_search){.measurement_id = newest->id, .asked_base = g_strdup(base)}, 1);
    struct baseline_search *nearest = &g_array_index(searches, struct baseline_search, 0);
    if (!take_nearest(judgements, nearest) && !baselines_find(project, searches, true, error))
        return false;
    if (!nearest->found_id)
        return true;
    g_autoptr(GArray) other = roster_around(project->id, nearest->found_id, NULL, error);
    g_autoptr(GArray) ids = other ? roster_lacking(roster, other) : NULL;
    g_autoptr(GHashTable) lacking = ids ? measurements_load(ids, error) : NULL;
    for (guint i = 0; lacking && i < ids->len; i++) {
        struct baseline baseline =
            baseline_of(nearest, measurement_in(lacking, g_array_index(ids, int64_t, i)));
        if (baseline.measurement)
            g_ptr_array_add(judgements, judge_missing(&baseline));
        baseline_clear(&baseline);
    }
    return lacking != NULL;
}

/* How far a benchmark moved, as a percentage. A broken rule counts before any other change. */
static double movement_of(const judgement *self)
{
    const struct check *check = judgement_main_check(self);
    if (check)
        return fabs(change_percent(check->change));
    struct impact impact = impact_of(self);
    return fabs(impact.warns ? change_percent(impact.instructions) : impact.run_time_percent);
}

static int worst_first(const void *left_slot, const void *right_slot)
{
    const judgement *left = *(judgement *const *)left_slot,
                    *right = *(judgement *const *)right_slot;
    int order = (int)left->verdict - (int)right->verdict;
    if (!order)
        order = !judgement_main_check(left) - !judgement_main_check(right);
    if (!order)
        order = impact_of(right).warns - impact_of(left).warns;
    return order ? order : largest_first(movement_of(left), movement_of(right));
}

/* Such as "Commit `0123abcd45` on `main`: 1 benchmark regressed, 19 passed." */
static char *summarize(const gate *self, int64_t yet_to_come, bool has_suite)
{
    static const char *const words[] = {
        [VERDICT_PENDING] = "pending",
        [VERDICT_FAILED] = "failed to run",
        [VERDICT_REGRESSION] = "regressed",
        [VERDICT_MISSING] = "missing",
        [VERDICT_NOT_COMPARABLE] = "not comparable",
        [VERDICT_NO_BASELINE] = "without a baseline",
        [VERDICT_UNSTABLE] = "unstable",
        [VERDICT_PASS] = "passed",
        [VERDICTS] = "skipped",
    };
    int counts[G_N_ELEMENTS(words)] = {0};
    for (guint i = 0; i < self->judgements->len; i++) {
        const judgement *each = self->judgements->pdata[i];
        counts[judgement_was_skipped(each) ? VERDICTS : each->verdict]++;
    }

    GString *text = g_string_new(NULL);
    g_string_printf(text, "Commit %s on %s: ", phrase_commit(self->commit).text,
                    phrase_name(self->branch).text);
    for (size_t i = 0, listed = 0; i < G_N_ELEMENTS(words); i++)
        if (counts[i] > 0 && listed++ > 0)
            g_string_append_printf(text, ", %s %s", phrase_number(counts[i]).text, words[i]);
        else if (counts[i] > 0)
            g_string_append_printf(text, "%s %s", phrase_count(counts[i], "benchmark").text,
                                   words[i]);
    if (self->gaps->set_aside->len > 0)
        g_string_append_printf(text, "; %s set aside",
                               phrase_count(self->gaps->set_aside->len, "job").text);
    if (yet_to_come > 0)
        g_string_append_printf(text, "; %s more expected%s",
                               phrase_number((double)yet_to_come).text,
                               has_suite ? ", since `expect` counts a suite's job as one" : "");
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

gate *gate_judge(const struct gate_query *query, GError **error)
{
    const struct project *project = query->project;
    g_autofree char *commit = history_resolve(project->id, query->commit, error), *base = NULL;
    if (!commit || (query->base && !(base = history_resolve(project->id, query->base, error))))
        return NULL;
    g_autoptr(GArray) roster = NULL;
    g_autoptr(GPtrArray) judgements = judge_commit(query, commit, base, &roster, error);
    if (!judgements)
        return NULL;
    const measurement *newest = newest_of(judgements);
    if (newest && !add_missing(judgements, project, roster, newest, base, error))
        return NULL;
    struct roster_counts counts = roster_count(roster);
    int64_t yet_to_come = count_to_come(query, counts, judgements->len > counts.benchmarks);
    g_ptr_array_sort(judgements, worst_first);
    gaps *found = gaps_find(project, roster, judgements, base, error);
    if (!found)
        return NULL;

    gate *self = g_new(gate, 1);
    *self = (gate){
        .project = project,
        .commit = g_steal_pointer(&commit),
        .newest = newest,
        .base = g_strdup(base),
        .merged_into = g_strdup(query->merged_into),
        .expect = yet_to_come > 0 ? query->expect : 0,
        .branch = newest ? newest->branch : "",
        .strict = query->strict,
        .verdict = newest && yet_to_come <= 0 ? ((judgement *)judgements->pdata[0])->verdict
                                              : VERDICT_PENDING,
        .judgements = g_ptr_array_ref(judgements),
        .explanations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)comparison_unref),
        .gaps = found,
    };
    /* Legs that share a name share a baseline too, so no verdict on them can be trusted. */
    if (found->unjudged > 0)
        self->verdict = MIN(self->verdict, VERDICT_NOT_COMPARABLE);
    self->summary = summarize(self, yet_to_come, counts.has_suite);
    for (guint i = 0; i < judgements->len; i++)
        self->awaited_job =
            MAX(self->awaited_job, ((judgement *)judgements->pdata[i])->awaited_job);
    return self;
}

bool gate_explain(gate *self, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    int benchmarks = GATE_MAX_EXPLAINED, cases = GATE_MAX_EXPLAINED_CASES;
    for (guint i = 0; i < self->judgements->len; i++) {
        judgement *each = self->judgements->pdata[i];
        if (has_explanation(each) && (each->judged->case_name ? cases-- : benchmarks--) > 0)
            g_ptr_array_add(chosen, each);
    }
    return explain_judgements(chosen, self->explanations, error);
}

void gate_free(gate *self)
{
    g_free(self->commit);
    g_free(self->base);
    g_free(self->merged_into);
    g_free(self->summary);
    gaps_free(self->gaps);
    g_ptr_array_unref(self->judgements);
    g_hash_table_unref(self->explanations);
    g_free(self);
}
