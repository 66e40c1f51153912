/*
 * Takes a server through its run: it starts up, serves `warmup`, is counted under `load`, and is
 * stopped. Before each step the server must come to rest, so that no work spills into the next.
 */
#pragma once

#include "collector/run/follow.h"
#include "collector/run/umpire.h"

enum {
    LOAD_LOOK_MILLISECONDS = 10, /* load_advance() must be called at least this often */
};

struct load;

/* `links` are those of the server's processes. All three must outlast the load. */
struct load *load_new(const struct run_request *request, struct destination *destination,
                      const GPtrArray *links, struct umpire *umpire);

/* Does what is due, without waiting. Only for a server that still runs. */
void load_advance(struct load *load);

/* Readable when load_advance() has work to do, or -1. */
int load_descriptor(const struct load *load);

/* "starting", "warmup" or "load". */
const char *load_stage(const struct load *load);

void load_note_link_ended(struct load *load, pid_t pid);
void load_note_reaped(struct load *load, pid_t pid, int wait_status);

/*
 * Once the server has ended: turns its `ending` into the run's. That is a success if the load was,
 * however the server took being stopped.
 */
void load_conclude(struct load *load, struct ending *ending);

void load_free(struct load *load);
