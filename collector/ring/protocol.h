/*
 * What passes between a probe and the collector. The probe includes this too, so it needs no libc.
 *
 * Each process has a socket, which it keeps over exec, and each image a ring of slots in shared
 * memory. A slot holds words (see stream.h) and, apart from them, the records that say everything
 * else, each tagged with the number of the slot's words that came before it. The probe fills one
 * slot at a time and then sends a message. The slot that it is filling is valid as far as its
 * counts say, so an image needs no closing message: when it execs, exits or is killed, the
 * collector reads that slot too.
 *
 * The program shares the probe's address space and can write all of this. Nothing in it is trusted.
 */
#pragma once

#include <stdint.h>

#include "collector/model/base/stream.h"

enum {
    RING_SLOTS = 32,
    /* The probe moves on from a slot that holds this many words... */
    SLOT_FULL_WORDS = 1 << 16,
    /* ...and Valgrind runs at most this many blocks before the probe can look again. */
    SLICE_BLOCKS = 100000,
    BLOCK_MAX_WORDS = 3,
    SLOT_WORDS = SLOT_FULL_WORDS + SLICE_BLOCKS * BLOCK_MAX_WORDS,
    SLOT_RECORD_BYTES = 1 << 17,
    RECORD_MAX_TEXT = 4096,
};

/* The main thread's stack follows RLIMIT_STACK within these. */
enum {
    MAIN_STACK_LEAST_BYTES = 1 << 20,
    MAIN_STACK_MOST_BYTES = 256 << 20,
};

struct slot {
    uint64_t number; /* from 1, so that a slot's last use is not taken for this one */
    uint32_t word_count;
    uint32_t record_bytes;
    uint8_t records[SLOT_RECORD_BYTES];
    uint32_t words[SLOT_WORDS];
};

struct ring {
    _Atomic uint64_t consumed; /* slots that the collector has finished with */
    _Atomic uint64_t wake_at;  /* the probe sleeps until `consumed` reaches this, or 0 */
    struct slot slots[RING_SLOTS];
};

/* A datagram that does not start with a zero byte is no message, but text from Valgrind. */
enum message_type {
    MESSAGE_RING = 1, /* a new image; carries the descriptor of its ring */
    MESSAGE_SLOT,     /* the next slot is full */
    MESSAGE_FORK,     /* the same, and a fork follows it; carries the child's socket */
    MESSAGE_STOP,     /* the next slot is full, and the process waits for orders: see stops.h */
};

struct message {
    uint32_t zero;
    uint32_t type;
    uint64_t nanoseconds; /* the monotonic clock, which orders the messages of all processes */
};

/* With what `value` holds, and then the bytes that follow the record. */
enum record_type {
    RECORD_PROGRAM,       /* enum cpu_model; the path given to exec, a zero, the ELF file's path */
    RECORD_MAPPING,       /* its start; struct mapping_record, then its path if it has one */
    RECORD_BLOCK,         /* its address; struct block_record, then each instruction's length */
    RECORD_THREAD,        /* the thread that runs from here on */
    RECORD_THREAD_END,    /* the thread */
    RECORD_STACK_POINTER, /* the stack pointer */
    RECORD_SIGNAL,        /* the handler's stack pointer */
    RECORD_SIGNAL_END,    /* the restored stack pointer */
    RECORD_INSTRUMENTATION, /* 0 or 1 */
    RECORD_TOGGLE,
    RECORD_ZERO,
    RECORD_DUMP,       /* 0 for no name, or an odd hash of the whole name; its first bytes */
    RECORD_ILLEGAL,    /* the address of an instruction that raised SIGILL; its first bytes */
    RECORD_REFUSED,    /* the same, for one that the probe does not run; no bytes for a trap flag */
    RECORD_LOADER,     /* nothing; what the dynamic loader wrote to standard error */
    RECORD_EXIT,       /* where the last thread stopped; Valgrind ends in good order */
    RECORD_CLOCK,      /* nothing; the image reads a real clock for the first time */
    RECORD_TIME,       /* in a server, the monotonic clock as a slice starts, in nanoseconds */
    RECORD_ACCEPTING,  /* nothing; a server waits for a connection for the first time */
    RECORD_DIFFERENCE, /* enum difference, and from bit 32 up a system call's number */
    RECORD_OUTSIDE,    /* enum outside */
    RECORD_WAITING,    /* in a deadlock, where a thread waits; struct waiting_record */
    RECORD_DEADLOCK,   /* nothing; all have been described, and the run waits to be killed */
};

/* What a run with a fixed schedule can still depend on. */
enum outside {
    OUTSIDE_INPUT,   /* a pipe, a socket or a terminal whose other end is not the run's */
    OUTSIDE_NETWORK, /* a socket whose timing is the kernel's */
    OUTSIDE_SIGNAL,  /* a signal from a stranger, or the death of a process that was killed */
    OUTSIDE_WAIT,    /* a wait that the schedule cannot order */
    OUTSIDE_HOST,    /* statistics in /proc or /sys */
    OUTSIDES,
};

/* Where a run departs from Linux. run/warnings.c has a sentence for each. */
enum difference {
    DIFFERENCE_CALL,
    DIFFERENCE_ARGUMENTS,
    DIFFERENCE_ADDRESS,
    DIFFERENCE_MAPPINGS,
    DIFFERENCE_BREAK,
    DIFFERENCE_MEMORY_LIMIT,
    DIFFERENCE_VFORK,
    DIFFERENCE_SECCOMP,
    DIFFERENCE_FILE_LIMIT,
    DIFFERENCE_LOW_MEMORY,
    DIFFERENCES,
};

/* Records are packed, with no alignment. */
struct record {
    uint16_t type;
    uint16_t tail_bytes;
    uint32_t position;
    uint64_t value;
};

struct mapping_record {
    uint64_t length;
    uint64_t file_offset;
};

struct waiting_record {
    uint32_t thread;
    uint32_t call; /* the number of the system call */
};

struct block_record {
    uint32_t id;
    int32_t stack_delta;
    uint16_t end; /* enum block_end */
    uint16_t dynamic_stack;
};

/* The processors that a program can be shown. Each has the instructions of those before it. */
enum cpu_model {
    CPU_K8,
    CPU_WESTMERE,
    CPU_SANDY_BRIDGE,
    CPU_HASWELL,
    CPU_SKYLAKE_AVX512,
    CPU_MODELS,
};
