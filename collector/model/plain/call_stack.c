#include "collector/model/plain/call_stack.h"

#include <string.h>

#include "collector/model/base/memory.h"

enum {
    /* Every throw and longjmp sets a chain aside too, so both bounds are needed. */
    DEEPEST_SUSPENDED = 1024,
    MOST_SUSPENDED_FRAMES = 1 << 21,
};

/* It never changes, so a forked image shares its parent's. */
struct chain {
    int64_t slot; /* of its top frame */
    uint32_t depth;
    uint32_t inside;
    struct call_frame frames[];
};

struct signal {
    uint32_t depth; /* of the handler's frame */
    int64_t interrupted_stack;
    struct position interrupted;
    bool switched; /* as the call stack had it */
};

void call_stack_init(struct call_stack *stack, bool inside)
{
    *stack = (struct call_stack){.inside = inside ? 0 : NOT_INSIDE};
    RESERVE(stack->frames, stack->capacity, 1);
    stack->frames[0].slot = INT64_MAX;
}

void call_stack_copy(struct call_stack *copy, const struct call_stack *stack)
{
    *copy = *stack;
    copy->frames = g_memdup2(stack->frames, stack->capacity * sizeof *stack->frames);
    copy->signals = stack->signals ? g_array_copy(stack->signals) : NULL;
}

void call_stack_clear(struct call_stack *stack)
{
    g_free(stack->frames);
    g_clear_pointer(&stack->signals, g_array_unref);
}

void call_stack_clear_suspended(struct suspended_stacks *suspended)
{
    g_clear_pointer(&suspended->chains, g_hash_table_unref);
    suspended->frames = 0;
}

static const struct signal *newest_signal(const struct call_stack *stack)
{
    if (!stack->signals || !stack->signals->len)
        return NULL;
    return &g_array_index(stack->signals, struct signal, stack->signals->len - 1);
}

uint32_t call_stack_signal_depth(const struct call_stack *stack)
{
    return newest_signal(stack) ? newest_signal(stack)->depth : 0;
}

static void push(struct call_stack *stack, int64_t slot)
{
    if (stack->depth == CALL_STACK_MAX_DEPTH)
        return;
    stack->depth++;
    RESERVE(stack->frames, stack->capacity, stack->depth + 1);
    stack->frames[stack->depth] = (struct call_frame){slot, stack->position.last};
    stack->position.from = stack->position.last;
}

static void pop(struct call_stack *stack)
{
    if (call_stack_signal_depth(stack) == stack->depth)
        g_array_set_size(stack->signals, stack->signals->len - 1);
    stack->position.from = (struct context){stack->frames[stack->depth].call.scope, NO_SITE};
    if (--stack->depth < stack->inside)
        stack->inside = NOT_INSIDE;
}

static void pop_below(struct call_stack *stack, int64_t stack_pointer)
{
    while (stack->frames[stack->depth].slot < stack_pointer)
        pop(stack);
}

void call_stack_resume(struct call_stack *stack)
{
    pop_below(stack, stack->stack_pointer);
    stack->position.last_end = BLOCK_FALLS;
    stack->switched = false;
}

static void forget_chain(struct suspended_stacks *suspended, int64_t slot)
{
    const struct chain *chain = g_hash_table_lookup(suspended->chains, &slot);
    if (chain) {
        suspended->frames -= chain->depth;
        g_hash_table_remove(suspended->chains, &slot);
    }
}

static void keep_chain(struct suspended_stacks *suspended, struct chain *chain)
{
    if (!suspended->chains)
        suspended->chains =
            g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_rc_box_release);
    forget_chain(suspended, chain->slot);
    g_hash_table_insert(suspended->chains, &chain->slot, chain);
    suspended->frames += chain->depth;
}

void call_stack_copy_suspended(struct suspended_stacks *copy,
                               const struct suspended_stacks *suspended)
{
    if (!suspended->chains)
        return;
    GHashTableIter chains;
    g_hash_table_iter_init(&chains, suspended->chains);
    for (void *chain; g_hash_table_iter_next(&chains, NULL, &chain);)
        keep_chain(copy, g_rc_box_acquire(chain));
}

static void suspend(const struct call_stack *stack, struct suspended_stacks *suspended)
{
    if (!stack->depth || stack->depth > DEEPEST_SUSPENDED)
        return;
    if (suspended->frames > MOST_SUSPENDED_FRAMES)
        call_stack_clear_suspended(suspended);

    size_t size = stack->depth * sizeof(struct call_frame);
    struct chain *chain = g_rc_box_alloc(sizeof *chain + size);
    *chain = (struct chain){stack->frames[stack->depth].slot, stack->depth, stack->inside};
    memcpy(chain->frames, stack->frames + 1, size);
    keep_chain(suspended, chain);
}

void call_stack_arrive(struct call_stack *stack, struct suspended_stacks *suspended,
                       const struct context_tree *tree, uint32_t site)
{
    if (!stack->switched)
        return;
    stack->switched = false;
    int64_t slot = stack_add(stack->stack_pointer, -RETURN_ADDRESS_BYTES);
    const struct chain *chain =
        suspended->chains ? g_hash_table_lookup(suspended->chains, &slot) : NULL;
    if (!chain || !context_tree_follows(tree, chain->frames[chain->depth - 1].call.site, site))
        return;

    RESERVE(stack->frames, stack->capacity, chain->depth + 1);
    memcpy(stack->frames + 1, chain->frames, chain->depth * sizeof(struct call_frame));
    stack->depth = chain->depth;
    stack->inside = chain->inside;
    g_clear_pointer(&stack->signals, g_array_unref);
    pop(stack);
    forget_chain(suspended, slot);
}

/*
 * A longjmp out of a handler whose alternate stack lies above the thread's own moves the pointer
 * down, so the handler's frames would never be gone.
 */
static void leave_higher_signal_stack(struct call_stack *stack)
{
    const struct signal *signal = newest_signal(stack);
    if (!signal || stack->stack_pointer < signal->interrupted_stack)
        return;
    for (uint32_t depth = signal->depth; stack->depth >= depth;)
        pop(stack);
}

void call_stack_depart(struct call_stack *stack, struct suspended_stacks *suspended,
                       enum block_end end, int64_t stack_delta)
{
    int64_t pointer = stack->stack_pointer = stack_add(stack->stack_pointer, stack_delta);
    int64_t top = stack->frames[stack->depth].slot;
    stack->position.last_end = end;
    stack->position.from = (struct context){stack->position.last.scope, NO_SITE};
    if (end == BLOCK_FALLS)
        return;

    /* A call has pushed its own return address by now. */
    int64_t before = end == BLOCK_CALL ? stack_add(pointer, RETURN_ADDRESS_BYTES) : pointer;
    bool returned = stack->depth && top == stack_add(pointer, -RETURN_ADDRESS_BYTES);
    bool jumped_down = end == BLOCK_JUMP && stack_delta < -CALL_STACK_LEAP;
    if (end == BLOCK_RETURN ? !returned : top < before || jumped_down) {
        suspend(stack, suspended);
        stack->switched = end == BLOCK_RETURN || end == BLOCK_JUMP;
        if (jumped_down)
            leave_higher_signal_stack(stack);
    }
    pop_below(stack, before);
    if (end == BLOCK_CALL)
        push(stack, pointer);
}

void call_stack_enter_signal(struct call_stack *stack, int64_t stack_pointer)
{
    struct signal signal = {stack->depth + 1, stack->stack_pointer, stack->position,
                            stack->switched};
    /* One slot up, so that the frame outlasts the handler's return to the sigreturn stub. */
    push(stack, stack_add(stack_pointer, RETURN_ADDRESS_BYTES));
    if (stack->depth == signal.depth) {
        if (!stack->signals)
            stack->signals = g_array_new(false, false, sizeof signal);
        g_array_append_val(stack->signals, signal);
    }
    stack->stack_pointer = stack_pointer;
    stack->position.last_end = BLOCK_FALLS;
    stack->switched = false;
}

void call_stack_leave_signal(struct call_stack *stack, int64_t stack_pointer)
{
    stack->stack_pointer = stack_pointer;
    if (!newest_signal(stack))
        return;
    struct signal signal = *newest_signal(stack);
    while (stack->depth >= signal.depth)
        pop(stack);
    stack->position = signal.interrupted;
    stack->switched = signal.switched;
}
