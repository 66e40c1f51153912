#include "server/gate/explanations.h"

#include "server/core/impact.h"
#include "server/runtime/locks.h"
#include "server/store/profiles.h"

enum {
    MAX_REMEMBERED = 100,
    MAX_REMEMBERED_BYTES = 128 << 10, /* each */
};

/* With no `max_functions` it only explains. */
static comparison *read_and_compare(const int64_t jobs[SIDES], const char *const benchmarks[SIDES],
                                    enum stat_id stat, const size_t *max_functions, GError **error)
{
    /* Parsing a profile takes many times the size of its text. */
    static struct turnstile comparing = {.places = 2};
    pass_turnstile(&comparing);
    g_autoptr(profile_t) base =
        profile_load(jobs[BASE], benchmarks[BASE], COMPARED_BASE_PARTS, error);
    g_autoptr(profile_t) head =
        base ? profile_load(jobs[HEAD], benchmarks[HEAD], COMPARED_HEAD_PARTS, error) : NULL;
    if (!head)
        return NULL;
    return max_functions ? compare_profiles(base, head, stat, *max_functions)
                         : explain_profiles(base, head, stat);
}

comparison *compare_measurements(measurement *const sides[SIDES], enum stat_id stat,
                                 size_t max_functions, GError **error)
{
    return read_and_compare((int64_t[]){sides[BASE]->job, sides[HEAD]->job},
                            (const char *[]){sides[BASE]->benchmark, sides[HEAD]->benchmark}, stat,
                            &max_functions, error);
}

/* Profiles never change, and CI asks for one explanation in several formats. */
static struct remembered {
    int64_t measurement, jobs[SIDES];
    enum stat_id stat;
    comparison *explanation;
} remembered[MAX_REMEMBERED];
static size_t oldest;
static GMutex remembered_lock;

static comparison *recall(const measurement *judged, const int64_t jobs[SIDES], enum stat_id stat)
{
    hold_lock(&remembered_lock);
    for (const struct remembered *entry = remembered; entry < remembered + MAX_REMEMBERED; entry++)
        if (entry->measurement == judged->id && entry->jobs[BASE] == jobs[BASE] &&
            entry->jobs[HEAD] == jobs[HEAD] && entry->stat == stat)
            return comparison_ref(entry->explanation);
    return NULL;
}

static void remember(const measurement *judged, const int64_t jobs[SIDES], enum stat_id stat,
                     comparison *explanation)
{
    hold_lock(&remembered_lock);
    comparison_unref(remembered[oldest].explanation);
    remembered[oldest] = (struct remembered){
        judged->id, {jobs[BASE], jobs[HEAD]}, stat, comparison_ref(explanation)};
    oldest = (oldest + 1) % MAX_REMEMBERED;
}

bool explain_judgement(const judgement *judged, comparison **explanation, GError **error)
{
    const struct check *check = judgement_main_check(judged);
    *explanation = NULL;
    if (judged->verdict == VERDICT_PENDING ||
        (check ? !check->jobs[BASE] : !impact_of(judged).warns))
        return true;
    int64_t jobs[SIDES];
    judgement_main_jobs(judged, jobs);
    enum stat_id stat = check ? check->rule.stat : STAT_INSTRUCTIONS;
    if ((*explanation = recall(judged->judged, jobs, stat)))
        return true;
    const char *benchmark = judgement_benchmark(judged);
    *explanation =
        read_and_compare(jobs, (const char *[]){benchmark, benchmark}, stat, NULL, error);
    if (*explanation && (*explanation)->arena.bytes <= MAX_REMEMBERED_BYTES)
        remember(judged->judged, jobs, stat, *explanation);
    return *explanation != NULL;
}
