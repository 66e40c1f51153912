#include "server/gate/accepting.h"

#include <inttypes.h>

#include "server/core/phrase.h"
#include "server/gate/gate.h"
#include "server/gate/judging.h"
#include "server/store/history.h"
#include "server/store/rosters.h"

static bool check_acceptable(const judgement *judged, GError **error)
{
    if (judged->superseded_by)
        return fail(error, "nothing_to_accept",
                    "Job %" PRId64 " is a later run of this benchmark and commit, and the gate now "
                    "goes by that one. Accept its judgement instead.",
                    judged->superseded_by);
    return judged->verdict == VERDICT_REGRESSION ||
           fail(error, "nothing_to_accept",
                "The verdict is %s, and only a regression can be accepted.",
                phrase_name(verdict_names[judged->verdict]).text);
}

GPtrArray *accept_judgement(const struct project *project, int64_t id,
                            const struct acceptance_signature *signature, GError **error)
{
    /* The lock makes the second of two clicks see the first one's acceptance. */
    g_autoptr(db_transaction) transaction = project_lock_judging(project->id, error);
    g_autoptr(judgement) judged = transaction ? judging_load_one(project->id, id, error) : NULL;
    if (!judged || !check_acceptable(judged, error))
        return NULL;
    g_autoptr(GArray) ids = ids_new();
    ids_add(ids, id);
    g_autoptr(GPtrArray) added = acceptances_add(ids, signature, error);
    return added && db_commit(transaction, error) ? g_steal_pointer(&added) : NULL;
}

GPtrArray *accept_judgements(const struct project *project, const GArray *ids,
                             const struct acceptance_signature *signature, GError **error)
{
    g_autoptr(db_transaction) transaction = project_lock_judging(project->id, error);
    g_autoptr(GPtrArray) judgements = transaction ? judging_load(project->id, ids, error) : NULL;
    if (!judgements)
        return NULL;
    if (judgements->len < ids->len) {
        error_set(error, "not_found",
                  "This project lacks some of these judgements, so none was accepted. Their jobs "
                  "may have been deleted.");
        return NULL;
    }
    for (guint i = 0; i < judgements->len; i++) {
        if (!check_acceptable(judgements->pdata[i], error)) {
            g_prefix_error(error, "Nothing was accepted, because of %s. ",
                           phrase_name(judgement_benchmark(judgements->pdata[i])).text);
            return NULL;
        }
    }
    g_autoptr(GPtrArray) added = acceptances_add(ids, signature, error);
    return added && db_commit(transaction, error) ? g_steal_pointer(&added) : NULL;
}

/* The commit's judgements. Call it with the judging lock, which keeps them as they are. */
static GPtrArray *load_judgements(const struct accept_query *query, GError **error)
{
    int64_t project_id = query->project->id;
    g_autofree char *base = query->base ? history_resolve(project_id, query->base, error) : NULL;
    if (query->base && !base)
        return NULL;
    g_autoptr(GArray) measured = rosters_judged(project_id, query->commit, error);
    return measured ? judging_load_for(project_id, measured, base, error) : NULL;
}

static bool is_acceptable(const judgement *judged, const struct accept_query *query)
{
    if (g_strcmp0(query->benchmark, judged->judged->benchmark) == 0)
        return judged->judged->state == JOB_SUCCEEDED;
    return judged->verdict == VERDICT_REGRESSION && judged->wanted_reruns->len == 0;
}

/* A report names a case without its suite. Gives the benchmark of one with this name, or NULL. */
static const char *benchmark_of_case(const gate *judged, const char *name)
{
    for (guint i = 0; name && i < judged->judgements->len; i++) {
        const measurement *own = ((judgement *)judged->judgements->pdata[i])->judged;
        if (own && g_strcmp0(own->case_name, name) == 0)
            return own->benchmark;
    }
    return NULL;
}

static void explain_refusal(const struct accept_query *query, const gate *judged,
                            const GPtrArray *pending, bool has_cases, GError **error)
{
    const char *meant = benchmark_of_case(judged, query->benchmark);
    if (pending->len > 0)
        error_set(error, "nothing_to_accept",
                  "Nothing can be accepted yet: commit %s has %s still to be judged, such as %s. "
                  "Run `fetchline gate` first, which waits.",
                  phrase_commit(query->commit).text, phrase_count(pending->len, "benchmark").text,
                  phrase_name(pending->pdata[0]).text);
    else if (has_cases)
        error_set(error, "nothing_to_accept",
                  "No case of %s regressed in commit %s. To accept a level all the same, name one "
                  "case's benchmark.",
                  phrase_name(query->benchmark).text, phrase_commit(query->commit).text);
    else if (meant)
        error_set(error, "nothing_to_accept", "%s is the name of a case. Give its benchmark, %s.",
                  phrase_name(query->benchmark).text, phrase_name(meant).text);
    else if (query->benchmark)
        error_set(error, "nothing_to_accept", "Commit %s has no succeeded job of benchmark %s.",
                  phrase_commit(query->commit).text, phrase_name(query->benchmark).text);
    else
        error_set(error, "nothing_to_accept",
                  "%s To accept a level all the same, name the `benchmark`.", judged->summary);
}

GPtrArray *accept_commit(const struct accept_query *query,
                         const struct acceptance_signature *signature, GPtrArray *pending,
                         GError **error)
{
    /* This may start reruns, which must not wait for the queue while they hold the lock. */
    g_autoptr(gate) judged =
        gate_judge(&(struct gate_query){query->project, query->commit, query->base,
                                        .may_rerun = !query->benchmark},
                   error);
    g_autoptr(db_transaction) transaction =
        judged ? project_lock_judging(query->project->id, error) : NULL;
    g_autoptr(GPtrArray) judgements = transaction ? load_judgements(query, error) : NULL;
    if (!judgements)
        return NULL;

    g_autoptr(GArray) ids = ids_new();
    bool has_cases = false;
    for (guint i = 0; i < judgements->len; i++) {
        const judgement *each = judgements->pdata[i];
        const char *name = judgement_benchmark(each);
        bool of_suite = query->benchmark && g_strcmp0(each->judged->suite, query->benchmark) == 0;
        if (query->benchmark && !of_suite && !g_str_equal(name, query->benchmark))
            continue;
        has_cases |= of_suite && each->judged->case_name;
        if (is_acceptable(each, query))
            ids_add(ids, each->id);
        else if ((each->verdict == VERDICT_PENDING || each->wanted_reruns->len > 0) &&
                 !g_ptr_array_find_with_equal_func(pending, name, g_str_equal, NULL))
            g_ptr_array_add(pending, g_strdup(name));
    }
    if (ids->len == 0) {
        explain_refusal(query, judged, pending, has_cases, error);
        return NULL;
    }
    g_autoptr(GPtrArray) added = acceptances_add(ids, signature, error);
    return added && db_commit(transaction, error) ? g_steal_pointer(&added) : NULL;
}
