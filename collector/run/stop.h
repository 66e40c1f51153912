/*
 * The collector's end of ring/stops.h: a process that has stopped, and what can be done with it.
 * The analyser has seen all that the process ran. If the process is killed meanwhile, orders have
 * no effect and its memory reads as empty.
 */
#pragma once

#include "collector/codemap/codemap.h"
#include "collector/ring/stops.h"

struct stop {
    int socket; /* also tells the live processes apart */
    struct address_space *space;
    struct image *image; /* NULL if the `process` option leaves it out */
    struct stop_state state;
};

/* Fills in `state`. False if the process is gone. */
bool stop_begin(struct stop *stop);
void stop_end(const struct stop *stop);

static inline bool stop_is_at_mapping(const struct stop *stop)
{
    return stop->state.thread == 0;
}

static inline uint64_t stop_register(const struct stop *stop, enum guest_register number)
{
    return stop->state.registers[number];
}

void stop_set_register(struct stop *stop, enum guest_register number, uint64_t value);

/* At most STOP_MAX_READ bytes. It leaves those that are not mapped as they were. */
void stop_read(const struct stop *stop, uint64_t address, void *bytes, size_t size);

/* 0 if it is not mapped. */
uint64_t stop_read_word(const struct stop *stop, uint64_t address);
void stop_write_word(const struct stop *stop, uint64_t address, uint64_t value);

/* Up to a zero byte, `most` bytes or STOP_MAX_READ, as valid UTF-8. The caller frees it. */
char *stop_read_text(const struct stop *stop, uint64_t address, uint64_t most);

/* At a function's entry: returns to its caller without running it. */
void stop_return(struct stop *stop);

void stop_add_breakpoint(const struct stop *stop, uint64_t address);
void stop_remove_breakpoint(const struct stop *stop, uint64_t address);

/* These have no effect with clock=real. */
void stop_advance_clock(const struct stop *stop, uint64_t seconds);
void stop_round_calendar(const struct stop *stop);
void stop_restart_schedule(const struct stop *stop);

/* See ORDER_HOLD. */
void stop_hold(const struct stop *stop);
