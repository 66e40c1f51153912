/*
 * Keeps the runtime of a Go program from making its counts vary.
 *
 * With one processor and no monitor thread, goroutines change only where they block, so the program
 * is as good as single-threaded. All of this works without debug information or a symbol table.
 */
#pragma once

#include "collector/run/stop.h"

/* Go passes arguments and results in RAX, RBX, RCX and RDI, and keeps the goroutine here. */
#define GO_GOROUTINE GUEST_R14

enum {
    GO_THREAD_WORDS = STOP_MAX_READ / sizeof(uint64_t), /* more than a runtime.m has */
};

/* One process's. All zero to begin with. */
struct go_runtime {
    uint64_t monitor; /* the thread that runs sysmon */
    enum {
        MONITOR_TO_HOLD,
        MONITOR_HELD,
        MONITOR_NEEDED
    } monitor_state;

    uint64_t first_thread; /* a runtime.m, and what it held early on */
    uint64_t early_words[GO_THREAD_WORDS];
    uint64_t random_offset; /* in any runtime.m, or 0 until it is known */
};

extern const char *const go_runtime_variables[];

/* At the entry of runtime.usleep. */
void go_runtime_sleep(struct go_runtime *runtime, const struct stop *stop);

/* If the program got stuck and was given its monitor back, takes it away again. */
void go_runtime_hold_monitor(struct go_runtime *runtime);

/* Call it once, in any goroutine, well before go_runtime_seed(). */
void go_runtime_note_thread(struct go_runtime *runtime, const struct stop *stop);

/* Restarts the random numbers that this thread uses for maps, `select` and math/rand. */
void go_runtime_seed(struct go_runtime *runtime, const struct stop *stop, uint32_t seed);

/*
 * At the entry of a function that checks its stack. If the goroutine's stack is small, this returns
 * true, and the function doubles the stack and is entered again.
 */
bool go_runtime_grow_stack(const struct stop *stop);

/* The string that two registers describe, as valid UTF-8. The caller frees it. */
char *go_runtime_read_string(const struct stop *stop, enum guest_register start,
                             enum guest_register length);
