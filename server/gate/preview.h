/* What other rules would make of a project's recent commits. No judgement by them is stored. */
#pragma once

#include "server/gate/gate.h"

enum {
    PREVIEW_MAX_COMMITS = 50,
    PREVIEW_MAX_JUDGEMENTS = 5000, /* no further commit is begun past this many */
};

/* A benchmark whose verdict would change. */
struct turned {
    const judgement *stored;
    judgement *proposed;
};

struct previewed_commit {
    gate *stored;
    enum verdict verdict; /* under the other rules */
    GArray *turned;       /* of struct turned; never empty */
};

typedef struct preview {
    guint commits_tried;
    GArray *commits; /* of struct previewed_commit, the last to be submitted first */
} preview;

/* The project must outlive it. */
preview *preview_rules(const struct project *project, const GArray *old_rules,
                       const GArray *new_rules, GError **error);

void preview_free(preview *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(preview, preview_free)
