/* Calls a harness's handlers when the program enters certain functions, or returns from them. */
#pragma once

#include "collector/run/stop.h"

typedef void hook_handler(struct stop *stop, void *data);

struct hook {
    const char *symbol; /* a glob for linker names */
    hook_handler *entered;
};

struct hooks;

/* `table` ends with an empty row, and must last. The handlers are given `data`. */
struct hooks *hooks_new(const struct hook *table, void *data);
void hooks_free(struct hooks *hooks);

/* Sets the breakpoints of a new mapping, or calls the handlers of the one that was reached. */
void hooks_serve(struct hooks *hooks, struct stop *stop);

/* At a function's entry: calls `returned` once, when this thread is back in the caller. */
void hooks_await_return(struct hooks *hooks, const struct stop *stop, hook_handler *returned);

/* Whether the stopped thread has yet to make a return that `returned` waits for. */
bool hooks_awaits(const struct hooks *hooks, const struct stop *stop, hook_handler *returned);
