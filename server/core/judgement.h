/* A judgement is a measurement against its baseline, under the rules in force. */
#pragma once

#include "server/core/acceptance.h"
#include "server/core/phrase.h"
#include "server/core/rebaseline.h"
#include "server/core/verdict.h"

enum {
    BASELINE_MAX_LISTED = 20, /* skipped commits that are named */
};

enum baseline_source {
    BASELINE_ASKED,    /* the commit that the gate was given as `base` */
    BASELINE_ANCESTOR, /* the nearest ancestor that has a measurement */
    BASELINE_MAIN,     /* the main branch's latest earlier measurement */
};

struct baseline {
    measurement *measurement; /* NULL if there is none */
    enum baseline_source source;
    guint skipped;              /* nearer commits that have no measurement */
    GPtrArray *skipped_commits; /* the first of them */
};

/* Fills a baseline that is empty, as a new judgement's is. */
void baseline_copy(struct baseline *copy, const struct baseline *baseline);
void baseline_clear(struct baseline *baseline);

/* The first three are of a rule that is broken, in the order in which they need explaining. */
enum check_outcome {
    CHECK_BROKEN,
    CHECK_ACCEPTED,
    CHECK_UNSTABLE,
    CHECK_PASS,
    CHECK_SKIPPED, /* it needs something to compare with */
};

/* As the API and the database spell them. Each list ends with NULL. */
extern const char *const baseline_source_names[];
extern const char *const check_outcome_names[];

/* One rule, applied. */
struct check {
    struct rule rule;
    enum check_outcome outcome;
    int64_t jobs[SIDES];  /* that gave the figures. The base is 0 if there was none. */
    struct change change; /* in the rule's statistic */
};

/* Its figure in a few words, such as "L1i misses +3.6% since `0123abcd45`". */
struct phrase check_headline(const struct check *check);

typedef struct judgement {
    int64_t id;            /* 0 unless it is stored */
    char *asked_base;      /* or NULL */
    measurement *judged;   /* NULL for a benchmark that only the baseline has */
    int64_t superseded_by; /* a later job of the same benchmark and commit, or 0 */

    enum verdict verdict;
    char *detail;
    GPtrArray *notes;
    GArray *checks;         /* of struct check */
    acceptance *acceptance; /* that let a broken rule pass, or NULL */

    struct baseline baseline;
    /* The baseline and the judged measurement, or their reruns. NULL if they do not compare. */
    measurement *compared[SIDES];

    int64_t awaited_job;   /* the latest job that a pending verdict waits for */
    GArray *wanted_reruns; /* of struct rerun */
} judgement;

judgement *judgement_new(const measurement *judged);
void judgement_free(judgement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(judgement, judgement_free)

/* An empty array that owns its judgements. */
GPtrArray *judgements_new(void);

/* What it is of: the judged measurement, or the baseline's if the commit has none. */
const measurement *judgement_subject(const judgement *self);
const char *judgement_benchmark(const judgement *self);

/* Whether it is of a case that the program skipped. Its verdict is then a pass. */
static inline bool judgement_was_skipped(const judgement *self)
{
    return self->judged && self->judged->state == JOB_SKIPPED;
}

/* The check that most needs explaining: broken, else accepted, else unstable; or NULL. */
const struct check *judgement_main_check(const judgement *self);

/* Whether it rests on comparing these two jobs. */
bool judgement_compares(const judgement *self, int64_t base_job, int64_t head_job);

/* The two jobs whose comparison best explains it. The base is 0 if it compared none. */
void judgement_main_jobs(const judgement *self, int64_t jobs[SIDES]);
