/*
 * The records that go into the analyser and come out of it.
 *
 * A site is an instruction, a scope is a function running under a chain of call sites, and a
 * context is a site in a scope. Their ids are indexes into the arrays of struct results. Their
 * order depends on how processes interleave, so reports sort by module and offset and never by id.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/model/base/stream.h"
#include "common/profile/tally.h"

/* One instruction of a block, as the code map places it. */
struct instruction {
    uint64_t address;  /* where the model fetches it */
    uint64_t offset;   /* with `module`, its identity in every process */
    uint32_t module;   /* the code map's ids */
    uint32_t function; /* the same for the same module and offset */
    uint8_t length;
    bool collected;    /* its function matches the `collect` option */
    bool huge;         /* count it as lying on a 2 MiB page, for what-if runs */
    uint8_t code_byte; /* its byte in a line, if its function were to start one */
};

struct block_description {
    const struct instruction *instructions;
    uint32_t count;
    enum block_end end;
    bool dynamic_stack;  /* payload words follow each run of it, and `stack_delta` is unused */
    int32_t stack_delta; /* the stack pointer after it, less the one before */
};

enum {
    NO_SITE = 0, /* sites[0] is no instruction */
    NO_SCOPE = 0,
    RESULTS_MAX_THREADS = 4096, /* the last row also holds all later threads */
    RESULTS_MAX_REGIONS = 8192, /* later names count only toward the totals */
};

struct site {
    uint64_t offset;
    uint32_t module;
    uint32_t function;
    uint8_t length;
};

/*
 * A thread's outermost functions have NO_SCOPE and NO_SITE as `caller` and `call_site`. So has each
 * function with cct=0, and once the tree is full. A caller's id is below its callee's.
 */
struct scope {
    uint32_t caller;    /* the scope in which `call_site` ran */
    uint32_t call_site; /* the call, or the instruction that a signal came after */
    uint32_t function;
    uint32_t site; /* some instruction of the function; which one may vary between runs */
};

struct context {
    uint32_t scope;
    uint32_t site;
};

struct pair {
    struct context evicted;
    struct context incoming;
    uint64_t count;
};

/* If not, it sums the light pairs of two functions, and each site only stands for its function. */
static inline bool pair_has_contexts(const struct pair *pair)
{
    return pair->incoming.scope != NO_SCOPE;
}

/* How often `to` ran right after the jump, call or return at `from`, taken or not. */
struct edge {
    uint32_t from;
    uint32_t to;
    enum block_end kind;
    uint64_t count;
};

struct thread_result {
    uint32_t process; /* images, numbered in the order that they start */
    uint32_t thread;
    const char *program;
    struct tally tally;
};

/* Dumps with one name are summed. */
struct region_result {
    const char *name;
    uint64_t dumps;
    struct tally tally;
    struct case_counts *counts; /* in a suite; the totals own it */
};

static inline uint64_t context_key(struct context context)
{
    return context.scope | (uint64_t)context.site << 32;
}

static inline struct context context_of_key(uint64_t key)
{
    return (struct context){.scope = (uint32_t)key, .site = key >> 32};
}
