/* Says why a program failed, and what to do about it. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/codemap/codemap.h"
#include "collector/run/deadlock.h"

/* For every "missing_library". docs/environments.md and the dashboard have the same recipe. */
#define LIBRARY_ADVICE                                                                             \
    "Submit it with `fetchline run` where it was built, which sends its libraries. With curl, "    \
    "run `tar -czhPf runtime.tgz $(ldd ./app | grep -o '/[^ ]*')` there, and add "                 \
    "`-F runtime=@runtime.tgz`. The project's own libraries go in a bundle, and a job with an "    \
    "image needs the others in the image. For a local run, set LD_LIBRARY_PATH."

/*
 * What was seen in any of the run's processes that could explain a failure. A program may recover
 * from these, so they count only if the run fails.
 */
struct evidence {
    GError *cause; /* the latest */
    char *hint;    /* too weak to be called the cause */
};

void evidence_clear(struct evidence *evidence);

/* An instruction did not run. See instruction.h. */
void evidence_add_instruction(struct evidence *evidence, const char *explanation);
void evidence_add_loader_message(struct evidence *evidence, const char *text);
void evidence_add_deadlock(struct evidence *evidence, const struct deadlock *deadlock);

/* A way in which the run differed from Linux. */
void evidence_add_warning(struct evidence *evidence, const char *sentence);

/* A file whose code has run. */
void evidence_add_file(struct evidence *evidence, const char *path);

/* What Valgrind said in a process that has ended, in good order or not. */
void evidence_add_engine_log(struct evidence *evidence, const char *log, gboolean orderly);

/* NULL if the program exited with 0. `place` is where it stopped, or NULL. */
GError *failure_explain(const struct evidence *evidence, int wait_status, const char *place);

/* Why a run counted no instruction. The code map must be finished. */
GError *failure_nothing_counted(const struct options *options, bool has_load,
                                const struct codemap *codemap, const struct results *results);
