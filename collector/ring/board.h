/*
 * The board: the memory that all of a run's processes share under clock=virtual, and on which the
 * probe keeps its schedule (see probe/schedule/choice.h). The probe includes this too, so it needs
 * no libc.
 *
 * Only the thread that has the turn runs, and only it touches the members that are not atomic. The
 * collector makes the board, and takes the turn from a thread that cannot pass it on. The program
 * can write all of this, so the collector trusts none of it.
 *
 * Threads and processes are known by their places, which start at 1.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    BOARD_THREADS = 1 << 15,
    BOARD_PROCESSES = 1 << 12,
    BOARD_TIMERS = 1 << 12,
    BOARD_IDS = 1 << 22,   /* the kernel's limit on those of processes */
    BOARD_INHERITED = 256, /* the descriptors that are looked at as the run starts */
};

enum turn_phase {
    TURN_OFFERED, /* its thread has been rung, and has yet to take it */
    TURN_TAKEN,
    TURN_IN_CALL, /* its thread is in a system call that might wait for long */
    TURN_LOST,    /* its thread is stuck or gone, and any other may take it */
};

/* A turn is a phase, a thread, and a serial number that each change raises. */
static inline enum turn_phase turn_phase(uint64_t turn)
{
    return (enum turn_phase)(turn & 3);
}

static inline uint32_t turn_thread(uint64_t turn)
{
    return (uint32_t)(turn >> 2) % BOARD_THREADS;
}

static inline uint64_t turn_after(uint64_t turn, uint32_t thread, enum turn_phase phase)
{
    return ((turn >> 32) + 1) << 32 | (uint64_t)thread << 2 | phase;
}

enum thread_state {
    THREAD_FREE,
    THREAD_READY,
    THREAD_CHOSEN,
    THREAD_WAITING,
    THREAD_SPAWNING, /* until its child of vfork has called exec */
    THREAD_AWAY,     /* it lost the turn, and is not back yet */
};

/* What a waiting thread waits for, beside its deadline and a signal that interrupts it. */
enum awaited {
    AWAITS_DESCRIPTOR = 1 << 0,
    AWAITS_CHANGE = 1 << 1,   /* anything else that a system call can bring about */
    AWAITS_SIGNAL = 1 << 2,   /* it is there to take one */
    AWAITS_STRANGER = 1 << 3, /* memory that a process outside the run may share */
};

#define NEVER UINT64_MAX

struct board_thread {
    _Atomic uint32_t bell; /* a futex, on which it sleeps until its turn */
    _Atomic int32_t id;    /* the kernel's */
    _Atomic uint16_t process;
    _Atomic bool present; /* it is waiting for the turn */
    uint8_t state;        /* enum thread_state */
    uint8_t awaited;      /* bits of enum awaited */
    uint16_t futex;       /* one more than the page offset of a shared futex that it waits on */
    uint64_t deadline;    /* in virtual time, or NEVER */
    uint64_t patience;    /* the board's `idle` at which a wait for the outside has run out */
};

struct board_process {
    _Atomic int32_t id; /* the kernel's, or 0 for a free place */
    _Atomic bool ended; /* the collector saw it die while it was on the board */
    bool signalled;     /* it may have been sent a signal since it last looked */
    bool reported;      /* it has described its part of a deadlock */
    uint32_t signals;   /* how often `signalled` was set */
    uint32_t spawner;   /* its thread that is spawning, which stops all the others; or 0 */
    uint32_t releases;  /* the thread of its parent that is spawning it, or 0 */
    uint64_t changes;   /* the board's, when it last looked at its waits */
    uint64_t looked_at; /* in virtual time */
    uint64_t chosen_at; /* the board's `choices` */
    uint64_t worked;    /* its processor time */
};

enum timer_kind {
    TIMER_FREE,
    TIMER_INTERVAL, /* of setitimer, whose `which` is its id */
    TIMER_POSIX,
    TIMER_DESCRIPTOR,
};

struct board_timer {
    uint8_t kind; /* enum timer_kind */
    bool silent;  /* its end wakes nobody: it has no signal, or its descriptor is yet to be read */
    uint16_t process;
    int32_t id;     /* or the descriptor */
    int32_t clock;  /* a clockid_t */
    int32_t thread; /* the kernel's id of the one that it signals, or 0 for any */
    uint32_t tag;   /* by which its descriptor is known */
    uint32_t overruns;
    uint64_t end; /* in virtual time, or in its process's processor time; or NEVER */
    uint64_t interval;
    uint64_t patience;
};

/* Virtual time, in nanoseconds, is the sum of the two. */
struct board_time {
    uint64_t worked, waited;
};

struct board {
    /* From the collector. */
    uint64_t seed;
    bool sealed; /* nothing else runs in the sandbox, and nobody can send a signal */
    bool serves; /* a load runs beside it */

    _Atomic uint64_t turn;
    _Atomic uint32_t thread_end, process_end; /* past the last place in use */
    uint32_t timer_end, timer_tags;

    /* The collector raises the first. The second follows once nobody has anything to do. */
    _Atomic uint32_t rest_asked, rest_answered;
    uint32_t rest_in_question;

    /* From when a server accepts until it is stopped; and whether its client was seen asleep. */
    _Atomic bool has_client, client_sleeps;

    uint64_t random;
    struct board_time time;
    uint64_t turn_ends; /* in virtual time */
    uint64_t changes;   /* rises when a descriptor or a lock may have become ready */
    uint64_t choices;
    uint32_t last_chosen;
    uint64_t idle;         /* real nanoseconds spent waiting for the outside */
    uint64_t quiet;        /* those since a thread last ran */
    bool exposed;          /* a process outside the run could make a descriptor ready */
    bool takes_input;      /* from such a process */
    bool doubted;          /* since a thread last ran, every process was asked to look again */
    bool kernel_signals;   /* a process has asked for SIGIO, or for a signal as its parent ends */
    uint64_t sent_signals; /* a bit for each number that the run's own processes have sent */

    /* Who passed the turn on while exiting, and whose end the next thread waits for. */
    struct {
        int32_t process, thread; /* the kernel's ids; `thread` is 0 for the whole process */
        int32_t parent;
    } leaving;

    uint64_t pipe_device;
    uint32_t inherited_count;
    struct {
        uint64_t device, inode;
    } inherited[BOARD_INHERITED];

    uint8_t own_ids[BOARD_IDS / 8]; /* a bit for each process that the run has had */
    struct board_process processes[BOARD_PROCESSES];
    struct board_timer timers[BOARD_TIMERS];
    struct board_thread threads[BOARD_THREADS];
};
