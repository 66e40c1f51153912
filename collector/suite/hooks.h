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

/* The handler of the function that starts there, or NULL. */
hook_handler *hooks_find(const struct hooks *hooks, uint64_t address);

/* At a function's entry: calls `returned` once, when this thread is back in the caller. */
void hooks_await_return(struct hooks *hooks, const struct stop *stop, hook_handler *returned);

/* Whether the stopped thread has yet to make a return that `returned` waits for. */
bool hooks_awaits(const struct hooks *hooks, const struct stop *stop, hook_handler *returned);

/* As hooks_await_return(), for when this thread reaches the start of a function. */
void hooks_await(struct hooks *hooks, const struct stop *stop, uint64_t address,
                 hook_handler *reached);

/* Waits no longer for anything from this thread. */
void hooks_cancel(struct hooks *hooks, const struct stop *stop);

/*
 * Ignores all other processes from now on. In this one, what counts as a thread above is a
 * coroutine, whose address is in that register.
 */
void hooks_narrow(struct hooks *hooks, const struct stop *stop, enum guest_register coroutine);
