#include "server/core/confirmation.h"

#include <inttypes.h>

#include "server/core/comparability.h"

static unsigned variation_of(const struct pairing *pairing)
{
    return pairing->base->variation | pairing->head->variation;
}

bool confirmation_is_needed(const struct pairing *pairing)
{
    return variation_of(pairing) && MIN(pairing->base->runs, pairing->head->runs) < CONFIRMING_RUNS;
}

/* The side itself if it was repeated enough, else its rerun; or NULL, and then `wanted` is set. */
static const measurement *repeated(const measurement *side, GHashTable *reruns,
                                   struct rerun *wanted)
{
    if (side->runs >= CONFIRMING_RUNS)
        return side;
    /* Reruns are found by the job in history, even when another rerun stands in for it. */
    struct rerun rerun = {.job = side->kind == JOB_BASELINE ? side->rerun_of : side->job,
                          .options_job = side->job,
                          .root_job = side->job,
                          .runs = CONFIRMING_RUNS};
    g_snprintf(rerun.key, sizeof rerun.key, "confirm:%" PRId64 ":%s", rerun.job,
               side->conditions->fingerprint);
    const measurement *found = reruns_find(reruns, rerun.key, side);
    if (!found)
        *wanted = rerun;
    return found;
}

/* Why the reruns will never give an answer, or "". */
static struct phrase obstacle_of(const struct confirmation *self, const struct pairing *pairing)
{
    const measurement *given[SIDES] = {pairing->base, pairing->head};
    int succeeded = 0;
    for (enum side side = 0; side < SIDES; side++) {
        const measurement *rerun = self->sides[side];
        if (!rerun && !given[side]->can_rerun)
            return phrase_format("the upload of job %" PRId64 " has expired", given[side]->job);
        if (rerun && rerun_has_counts(rerun))
            succeeded++;
        else if (rerun && !job_is_waiting(rerun->state))
            return phrase_format("the rerun did not succeed. Delete job %" PRId64 " to try again",
                                 rerun->job);
    }
    if (succeeded < SIDES)
        return (struct phrase){""};
    g_autoptr(GPtrArray) differences =
        differences_between(self->sides[BASE]->conditions, self->sides[HEAD]->conditions);
    g_autofree char *why = differences_describe(differences);
    return phrase_format("%s", why);
}

static struct phrase describe_doubt(unsigned variation)
{
    g_autofree char *reasons = variation_describe(variation);
    if (*reasons)
        return phrase_format("The program %s, so its counts may vary.%s", reasons,
                             variation_advise(variation));
    return phrase_format("The program's threads take turns in an order that any change can shift, "
                         "so the gate judges it over several seeds.");
}

struct confirmation confirmation_find(const struct pairing *pairing, GHashTable *reruns)
{
    struct confirmation self = {0};
    self.sides[BASE] = repeated(pairing->base, reruns, &self.wanted[BASE]);
    self.sides[HEAD] = repeated(pairing->head, reruns, &self.wanted[HEAD]);
    for (enum side side = 0; side < SIDES; side++)
        if (self.sides[side] && job_is_waiting(self.sides[side]->state))
            self.awaited_job = MAX(self.awaited_job, self.sides[side]->job);

    struct phrase opening = describe_doubt(variation_of(pairing));
    struct phrase obstacle = obstacle_of(&self, pairing);
    if (*obstacle.text) {
        self.state = CONFIRMATION_IMPOSSIBLE;
        self.detail =
            phrase_format("%s The rise could not be confirmed: %s.", opening.text, obstacle.text);
    } else if (!self.sides[BASE] || !self.sides[HEAD]) {
        self.state = CONFIRMATION_WANTED;
        self.detail = phrase_format("%s The gate will confirm the rise when it is next asked with "
                                    "one of the project's tokens.",
                                    opening.text);
    } else if (self.awaited_job) {
        self.state = CONFIRMATION_PENDING;
        self.detail = phrase_format("%s Both builds are being run %d times to confirm a rise.",
                                    opening.text, CONFIRMING_RUNS);
    } else {
        self.state = CONFIRMATION_READY;
        self.detail = phrase_format(
            "%s The first runs broke a rule, so each build was run at least %d times, as jobs "
            "%" PRId64 " and %" PRId64 ". The figures are of their median runs.",
            opening.text, CONFIRMING_RUNS, self.sides[BASE]->job, self.sides[HEAD]->job);
    }
    return self;
}
