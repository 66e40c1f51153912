#include "server/gate/explanations.h"

#include "server/core/impact.h"
#include "server/runtime/locks.h"
#include "server/store/profiles.h"

enum {
    MAX_REMEMBERED = 2000,
    MAX_REMEMBERED_BYTES = 16 << 20,
    MAX_BYTES_OF_ONE = 128 << 10,
};

/* With no `max_functions` it only explains. */
static comparison *read_and_compare(struct kept_suite *const kept[SIDES], const int64_t jobs[SIDES],
                                    const char *const benchmarks[SIDES], enum stat_id stat,
                                    const size_t *max_functions, GError **error)
{
    g_autoptr(profile_t) base =
        profile_load_keeping(kept[BASE], jobs[BASE], benchmarks[BASE], COMPARED_BASE_PARTS, error);
    g_autoptr(profile_t) head = base
                                    ? profile_load_keeping(kept[HEAD], jobs[HEAD], benchmarks[HEAD],
                                                           COMPARED_HEAD_PARTS, error)
                                    : NULL;
    if (!head)
        return NULL;
    return max_functions ? compare_profiles(base, head, stat, *max_functions)
                         : explain_profiles(base, head, stat);
}

comparison *compare_measurements(measurement *const sides[SIDES], enum stat_id stat,
                                 size_t max_functions, GError **error)
{
    g_auto(kept_suite_t) base = {0}, head = {0};
    return read_and_compare((struct kept_suite *[]){&base, &head},
                            (int64_t[]){sides[BASE]->job, sides[HEAD]->job},
                            (const char *[]){sides[BASE]->benchmark, sides[HEAD]->benchmark}, stat,
                            &max_functions, error);
}

/* What an explanation is of. */
struct question {
    int64_t measurement, jobs[SIDES];
    enum stat_id stat;
};

/* False if the judgement has nothing to explain. */
static bool question_of(const judgement *judged, struct question *question)
{
    const struct check *check = judgement_main_check(judged);
    if (judged->verdict == VERDICT_PENDING ||
        (check ? !check->jobs[BASE] : !impact_of(judged).warns))
        return false;
    question->measurement = judged->judged->id;
    question->stat = check ? check->rule.stat : STAT_INSTRUCTIONS;
    judgement_main_jobs(judged, question->jobs);
    return true;
}

bool has_explanation(const judgement *judged)
{
    return question_of(judged, &(struct question){0});
}

/* Profiles never change, and CI asks for one explanation in several formats. */
struct remembered {
    struct question question;
    comparison *explanation;
};

static GQueue remembered = G_QUEUE_INIT; /* the newest first */
static size_t remembered_bytes;
static GMutex remembered_lock;

static size_t bytes_of(const comparison *explanation)
{
    return sizeof *explanation + explanation->arena.bytes;
}

static comparison *recall(const struct question *wanted)
{
    hold_lock(&remembered_lock);
    for (const GList *link = remembered.head; link; link = link->next) {
        const struct remembered *entry = link->data;
        const struct question *asked = &entry->question;
        if (asked->measurement == wanted->measurement && asked->jobs[BASE] == wanted->jobs[BASE] &&
            asked->jobs[HEAD] == wanted->jobs[HEAD] && asked->stat == wanted->stat)
            return comparison_ref(entry->explanation);
    }
    return NULL;
}

static void remember(const struct question *question, comparison *explanation)
{
    if (bytes_of(explanation) > MAX_BYTES_OF_ONE)
        return;
    hold_lock(&remembered_lock);
    struct remembered entry = {*question, comparison_ref(explanation)};
    g_queue_push_head(&remembered, g_memdup2(&entry, sizeof entry));
    remembered_bytes += bytes_of(explanation);
    while (remembered.length > MAX_REMEMBERED || remembered_bytes > MAX_REMEMBERED_BYTES) {
        g_autofree struct remembered *oldest = g_queue_pop_tail(&remembered);
        remembered_bytes -= bytes_of(oldest->explanation);
        comparison_unref(oldest->explanation);
    }
}

static int by_job(const void *left_slot, const void *right_slot)
{
    int64_t left = (*(judgement *const *)left_slot)->judged->job;
    int64_t right = (*(judgement *const *)right_slot)->judged->job;
    return (left > right) - (left < right);
}

static reservation *reserve_for(const GPtrArray *judgements, GError **error)
{
    g_autofree int64_t *jobs = g_new(int64_t, (size_t)judgements->len *SIDES);
    for (size_t i = 0; i < judgements->len; i++)
        judgement_main_jobs(judgements->pdata[i], &jobs[i * SIDES]);
    return profiles_reserve(jobs, (size_t)judgements->len * SIDES, PROFILE_EXPLAINED, error);
}

/* The verdict rests on statistics alone, so it stands. Takes over `failure`. */
static bool do_without(judgement *judged, GError *failure, GError **error)
{
    if (!g_str_equal(error_code(failure), "detail_expired")) {
        g_propagate_error(error, failure);
        return false;
    }
    sentences_add(judged->notes, "The functions that changed cannot be named. %s",
                  failure->message);
    g_error_free(failure);
    return true;
}

/* The cases of a suite are read one after another, so that it is expanded only once. */
static bool read_explanations(GPtrArray *judgements, GHashTable *explanations, GError **error)
{
    g_ptr_array_sort(judgements, by_job);
    g_autoptr(reservation) memory = reserve_for(judgements, error);
    if (!memory)
        return false;
    g_auto(kept_suite_t) base = {0}, head = {0};
    for (guint i = 0; i < judgements->len; i++) {
        const char *benchmark = judgement_benchmark(judgements->pdata[i]);
        struct question question = {0};
        question_of(judgements->pdata[i], &question);
        GError *failure = NULL;
        comparison *explanation =
            read_and_compare((struct kept_suite *[]){&base, &head}, question.jobs,
                             (const char *[]){benchmark, benchmark}, question.stat, NULL, &failure);
        if (!explanation && !do_without(judgements->pdata[i], failure, error))
            return false;
        if (!explanation)
            continue;
        remember(&question, explanation);
        g_hash_table_insert(explanations, judgements->pdata[i], explanation);
    }
    return true;
}

bool explain_judgements(const GPtrArray *judgements, GHashTable *explanations, GError **error)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint i = 0; i < judgements->len; i++) {
        struct question question;
        if (!question_of(judgements->pdata[i], &question))
            continue;
        comparison *explanation = recall(&question);
        if (explanation)
            g_hash_table_insert(explanations, judgements->pdata[i], explanation);
        else
            g_ptr_array_add(unknown, judgements->pdata[i]);
    }
    return unknown->len == 0 || read_explanations(unknown, explanations, error);
}

bool explain_judgement(judgement *judged, comparison **explanation, GError **error)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(alone, judged);
    bool explained = explain_judgements(alone, found, error);
    *explanation = g_hash_table_lookup(found, judged);
    return explained;
}
