/*
 * Confirming before failing. A run with threads, several processes or a real clock may not repeat,
 * and one with a fixed schedule may have drawn an unlucky one. When it breaks a rule, both builds
 * are run again a few times, once, and their medians are judged.
 */
#pragma once

#include "server/core/rebaseline.h"

enum {
    CONFIRMING_RUNS = 5,
};

/* Whether a ready pairing could come out differently, and has not been repeated enough to tell. */
bool confirmation_is_needed(const struct pairing *pairing);

struct confirmation {
    enum {
        CONFIRMATION_WANTED, /* a rerun has yet to be made */
        CONFIRMATION_PENDING,
        CONFIRMATION_IMPOSSIBLE,
        CONFIRMATION_READY,
    } state;
    const measurement *sides[SIDES]; /* when ready, the two to judge; borrowed */
    struct phrase detail;
    int64_t awaited_job;
    struct rerun wanted[SIDES]; /* `job` is 0 where none is */
};

/* `reruns` is as for pairing_find(), and not NULL. */
struct confirmation confirmation_find(const struct pairing *pairing, GHashTable *reruns);
