#include "server/core/rebaseline.h"

#include <inttypes.h>

#include "server/core/comparability.h"
#include "server/core/phrase.h"

GHashTable *reruns_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)measurement_unref);
}

static char *key_in_table(const char *key, const measurement *of)
{
    return g_strconcat(key, of->case_name ? " " : NULL, of->benchmark, NULL);
}

void reruns_add(GHashTable *reruns, const measurement *rerun)
{
    g_hash_table_replace(reruns, key_in_table(rerun->rerun_key, rerun), measurement_ref(rerun));
}

const measurement *reruns_find(GHashTable *reruns, const char *key, const measurement *side)
{
    g_autofree char *own = key_in_table(key, side);
    const measurement *found = g_hash_table_lookup(reruns, own);
    return found ? found : g_hash_table_lookup(reruns, key);
}

void pairing_clear(struct pairing *pairing)
{
    g_free(pairing->detail);
}

G_GNUC_PRINTF(3, 4)
static void conclude(struct pairing *pairing, enum pairing_state state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pairing->state = state;
    g_free(pairing->detail);
    pairing->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static bool measured_alike(const struct pairing *pairing)
{
    g_autoptr(GPtrArray) differences =
        differences_in_method(pairing->base->conditions, pairing->head->conditions);
    return differences->len == 0;
}

static bool environments_differ(const measurement *base, const measurement *head)
{
    g_autoptr(GPtrArray) differences =
        differences_in_environment(base->conditions, head->conditions);
    return differences->len > 0;
}

/* Replaces `side` with its rerun as `other` was measured, or says in the pairing why it cannot. */
static void use_rerun(struct pairing *pairing, const measurement **side, const measurement *other,
                      GHashTable *reruns, const char *why)
{
    int64_t job = (*side)->job;
    bool borrows = environments_differ(*side, other);
    struct rerun wanted = {
        .job = job, .options_job = other->job, .root_job = borrows ? other->job : 0};
    g_snprintf(wanted.key, sizeof wanted.key, "baseline:%" PRId64 ":%s", job,
               other->conditions->fingerprint);
    const measurement *rerun = reruns_find(reruns, wanted.key, *side);
    if (!rerun && !(*side)->can_rerun) {
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "Job %" PRId64 " was measured differently (%s), and its upload has expired. "
                 "Submit its commit again.",
                 job, why);
    } else if (!rerun && borrows && !other->can_rerun) {
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "Job %" PRId64 " was measured differently (%s), and the files of job %" PRId64
                 " have expired. Submit its commit again.",
                 job, why, other->job);
    } else if (!rerun) {
        pairing->wanted = wanted;
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "The two jobs were measured differently: %s. The gate will profile job %" PRId64
                 " again when it is next asked with one of the project's tokens.",
                 why, job);
    } else if (job_is_waiting(rerun->state)) {
        pairing->awaited_job = rerun->job;
        conclude(pairing, PAIRING_PENDING,
                 "Job %" PRId64 " is being profiled again, as job %" PRId64 ": %s.", job,
                 rerun->job, why);
    } else if (!rerun_has_counts(rerun) && borrows) {
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "The two jobs ran in different environments: %s. The program of job %" PRId64
                 " does not run in that of job %" PRId64 ", as job %" PRId64
                 " shows. Build its commit again on the same system, and submit it.",
                 why, job, other->job, rerun->job);
    } else if (!rerun_has_counts(rerun)) {
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "Job %" PRId64 " was measured differently (%s), and its rerun did not succeed. "
                 "Delete job %" PRId64 " to try again.",
                 job, why, rerun->job);
    } else {
        conclude(pairing, PAIRING_READY,
                 "Job %" PRId64 " was profiled again, as job %" PRId64 ": %s.", job, rerun->job,
                 why);
        *side = rerun;
    }
}

static void match_methods(struct pairing *pairing, GHashTable *reruns)
{
    g_autoptr(GPtrArray) differences =
        differences_in_method(pairing->base->conditions, pairing->head->conditions);
    if (differences->len == 0)
        return;
    g_autofree char *why = differences_describe(differences);
    if (!reruns) {
        conclude(pairing, PAIRING_NOT_COMPARABLE, "The two jobs were measured differently: %s.",
                 why);
        return;
    }
    bool has_image = pairing->base->has_image || pairing->head->has_image;
    if (!has_image || !environments_differ(pairing->base, pairing->head))
        use_rerun(pairing, &pairing->base, pairing->head, reruns, why);
    /* A program whose loader is under a prefix of its own keeps to it, whatever it is lent. */
    if (pairing->state == PAIRING_READY && environments_differ(pairing->base, pairing->head))
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "The two jobs ran in different environments: %s. Build the baseline's commit "
                 "again on the same system, and submit it.",
                 why);
    if (pairing->state == PAIRING_READY && !measured_alike(pairing))
        use_rerun(pairing, &pairing->head, pairing->base, reruns, why);
    if (pairing->state == PAIRING_READY && !measured_alike(pairing))
        conclude(pairing, PAIRING_NOT_COMPARABLE,
                 "Both jobs were profiled again, but the workers differ from each other: %s.", why);
}

struct pairing pairing_find(const measurement *base, const measurement *head, GHashTable *reruns)
{
    struct pairing pairing = {base ? PAIRING_READY : PAIRING_NO_BASE, base, head, .detail = NULL};
    if (!base)
        return pairing;
    if (job_is_waiting(base->state)) {
        pairing.awaited_job = base->job;
        conclude(&pairing, PAIRING_PENDING, "Job %" PRId64 ", of %s, is %s.", base->job,
                 phrase_commit(base->commit).text, job_state_names[base->state]);
        return pairing;
    }

    if (measurement_is_empty(base)) {
        conclude(&pairing, PAIRING_NOT_COMPARABLE, "Job %" PRId64 " counted nothing.", base->job);
        return pairing;
    }

    pairing.has_new_toolchain = g_strcmp0(base->runtime, head->runtime) != 0 && base->compiler &&
                                head->compiler && !g_str_equal(base->compiler, head->compiler);
    g_autoptr(GPtrArray) differences = differences_in_work(base->conditions, head->conditions);
    if (differences->len == 0) {
        match_methods(&pairing, reruns);
        if (pairing.state != PAIRING_READY)
            return pairing;
        g_ptr_array_extend_and_steal(
            differences, differences_between(pairing.base->conditions, pairing.head->conditions));
    }
    if (differences->len > 0) {
        g_autofree char *why = differences_describe(differences);
        conclude(&pairing, PAIRING_NOT_COMPARABLE, "The two jobs did different work: %s.", why);
    }
    return pairing;
}
