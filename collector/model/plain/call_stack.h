/*
 * One thread's call stack, kept by the stack pointer: after any jump, call or return, a frame is
 * gone if the pointer is above the slot of its return address.
 *
 * A block that drops frames other than by returning from the top one may be a switch between
 * coroutines, so the chain is set aside first. It comes back if some thread later arrives at its
 * top frame's return address with the stack pointer just above that frame.
 */
#pragma once

#include "collector/model/code/context_tree.h"

enum {
    CALL_STACK_MAX_DEPTH = 1 << 22,
    /* An indirect jump that lowers the pointer by more has left its stack. */
    CALL_STACK_LEAP = 4096,
    RETURN_ADDRESS_BYTES = 8,
};
#define NOT_INSIDE UINT32_MAX

struct call_frame {
    int64_t slot;        /* the address of its return address */
    struct context call; /* the call that made it */
};

/* Where a thread is, between two blocks. */
struct position {
    struct context from; /* for context_tree_scope() */
    struct context last; /* the last instruction that ran */
    enum block_end last_end;
};

struct call_stack {
    struct call_frame *frames; /* from 1; frames[0] is never gone */
    uint32_t depth;
    uint32_t capacity;
    int64_t stack_pointer;
    struct position position;
    uint32_t inside; /* the depth at which a collected function began, or NOT_INSIDE */
    bool switched;   /* the last block may have resumed a chain that was set aside */
    GArray *signals; /* the handlers that are running, or NULL */
};

/* The chains that an image's threads set aside. All zero is none. */
struct suspended_stacks {
    GHashTable *chains;
    size_t frames;
};

static inline int64_t stack_add(int64_t pointer, int64_t delta)
{
    return (int64_t)((uint64_t)pointer + (uint64_t)delta);
}

void call_stack_init(struct call_stack *stack, bool inside);
void call_stack_copy(struct call_stack *copy, const struct call_stack *stack);
void call_stack_clear(struct call_stack *stack);

/* Before a block whose first instruction is `site`. */
void call_stack_arrive(struct call_stack *stack, struct suspended_stacks *suspended,
                       const struct context_tree *tree, uint32_t site);

/* After a block, with position.last set to its last instruction. */
void call_stack_depart(struct call_stack *stack, struct suspended_stacks *suspended,
                       enum block_end end, int64_t stack_delta);

/* Blocks have run unseen, and `stack_pointer` was set anew. Drops the frames that have ended. */
void call_stack_resume(struct call_stack *stack);

/* The depth of the newest handler's frame, or 0. */
uint32_t call_stack_signal_depth(const struct call_stack *stack);

void call_stack_enter_signal(struct call_stack *stack, int64_t stack_pointer);
void call_stack_leave_signal(struct call_stack *stack, int64_t stack_pointer);

void call_stack_copy_suspended(struct suspended_stacks *copy,
                               const struct suspended_stacks *suspended);
void call_stack_clear_suspended(struct suspended_stacks *suspended);
