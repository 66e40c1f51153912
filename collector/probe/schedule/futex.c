/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Waiters are woken in the order that they came. The probe does not know which memory is shared,
 * so a wake-up of a shared futex also ends every shared wait at the same offset in a page, as a
 * futex is allowed to. And a shared wait ends when its word has changed: that is how it learns of
 * the kernel's own wake-ups as a thread exits, and of those from outside.
 */
#include "collector/probe/schedule/futex.h"

#include "collector/probe/schedule/turn.h"

enum {
    FUTEX_LOCK_PI2 = 13,
    FUTEX_WAITV_MOST = 128,
    FUTEX_32_BITS = 2,
    OWNER_ID = 0x3fffffff,
    OWNER_DIED = 0x40000000,
    EDEADLK = 35,
};
#define HAS_WAITERS 0x80000000U
#define ANY_BITS 0xffffffffU

/* futex_waitv's. */
struct word {
    ULong expected;
    Addr address;
    UInt flags, reserved;
};

struct waiter {
    struct word *words;
    UInt count;
    UInt bits;
    ULong arrival;
};

static ULong arrivals;

static bool is_word(Addr address)
{
    return address % sizeof(UInt) == 0 && guest_readable(address, sizeof(UInt));
}

static bool has_changed(const struct word *word)
{
    return !is_word(word->address) || *(const UInt *)word->address != (UInt)word->expected;
}

static UShort offset_of(Addr address)
{
    return address % VKI_PAGE_SIZE + 1;
}

static bool attempt_wait(struct wait *wait)
{
    const struct waiter *waiter = wait->state;
    for (UInt i = 0; i < waiter->count; i++)
        if (!(waiter->words[i].flags & VKI_FUTEX_PRIVATE_FLAG) && has_changed(&waiter->words[i]))
            return wait_finish(wait, i);
    /* Another process has woken it. */
    bool woken = wait_of(wait->call->tid) && wait->futex &&
                 !board->threads[turn_place_of(wait->call->tid)].futex;
    return woken && wait_finish(wait, 0);
}

static bool may_be_a_strangers(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *file = VG_(am_get_filename)(segment);
    return segment->kind == SkShmC || (file && VG_STREQN(9, file, "/dev/shm/"));
}

static void wait_on(struct wait *wait, struct word *words, UInt count, UInt bits)
{
    for (UInt i = 0; i < count; i++) {
        if (has_changed(&words[i])) {
            wait_finish(wait, is_word(words[i].address) ? -VKI_EAGAIN : -VKI_EFAULT);
            return;
        }
        if (words[i].flags & VKI_FUTEX_PRIVATE_FLAG)
            continue;
        wait->futex = offset_of(words[i].address);
        wait->any_thread_attempts = true;
        wait->awaited |=
            AWAITS_CHANGE | (may_be_a_strangers(words[i].address) ? AWAITS_STRANGER : 0);
    }
    struct waiter waiter = {words, count, bits, arrivals++};
    wait->state = &waiter;
    wait->attempt = attempt_wait;
    wait->expired = -ETIMEDOUT;
    wait->restarts = wait->deadline == NEVER;
    wait_run(wait);
    wait->state = NULL;
}

/* The wait that came first of those on this word, and which of its words that is. */
static struct wait *first_waiter(Addr address, UInt bits, ULong before, UInt *index)
{
    struct wait *first = NULL;
    for (ThreadId tid = 1; tid < turn_tid_end(); tid++) {
        struct wait *wait = wait_of(tid);
        if (!wait || wait->attempt != attempt_wait || wait->is_over)
            continue;
        const struct waiter *waiter = wait->state;
        for (UInt i = 0; i < waiter->count && waiter->arrival < before; i++) {
            if (waiter->words[i].address == address && waiter->bits & bits) {
                first = wait;
                before = waiter->arrival;
                *index = i;
            }
        }
    }
    return first;
}

static void make_ready(struct board_thread *thread)
{
    thread->futex = 0;
    if (thread->state == THREAD_WAITING)
        thread->state = THREAD_READY;
}

static Word wake_elsewhere(Addr address)
{
    Word woken = 0;
    for (UInt place = 1; place < board->thread_end; place++) {
        struct board_thread *thread = &board->threads[place];
        if (thread->state != THREAD_FREE && thread->futex == offset_of(address)) {
            make_ready(thread);
            woken++;
        }
    }
    return woken;
}

static Word wake(Addr address, Int most, UInt bits, bool shared)
{
    Word woken = 0;
    UInt index = 0;
    for (struct wait *wait; woken < most && (wait = first_waiter(address, bits, arrivals, &index));
         woken++) {
        wait_finish(wait, index);
        make_ready(&board->threads[turn_place_of(wait->call->tid)]);
    }
    if (shared && woken < most)
        woken += wake_elsewhere(address);
    return VG_MIN(woken, most);
}

/* Waiters on a shared futex are woken in place of being moved. */
static Word requeue(const UWord *arguments, bool shared)
{
    Int to_wake = arguments[2], to_move = arguments[3];
    if (shared)
        return wake(arguments[0], VG_MIN((Long)to_wake + to_move, INT32_MAX), ANY_BITS, true);
    Word woken = wake(arguments[0], to_wake, ANY_BITS, false), moved = 0;
    ULong before = arrivals;
    UInt index = 0;
    for (struct wait *wait;
         moved < to_move && (wait = first_waiter(arguments[0], ANY_BITS, before, &index));
         moved++) {
        struct waiter *waiter = wait->state;
        waiter->words[index].address = arguments[4];
        waiter->arrival = arrivals++;
    }
    return woken + moved;
}

/* The test of FUTEX_WAKE_OP, on what the second word held. */
static bool passes_test(UInt operation, Int old)
{
    Int operand = (Int)(operation << 20) >> 20;
    bool outcomes[] = {old == operand, old != operand,  (old < operand),
                       old <= operand, (old > operand), old >= operand};
    return outcomes[(operation >> 24 & 15) % LENGTH(outcomes)];
}

/* The kernel checks the arguments, and changes the second word where the call says to. */
static Word do_wake(const struct syscall *call, UInt command, bool shared)
{
    const UWord *arguments = call->arguments;
    Int old = command == VKI_FUTEX_WAKE_OP && is_word(arguments[4]) ? *(Int *)arguments[4] : 0;
    Word strangers = kernel_call(__NR_futex, arguments);
    if (strangers < 0)
        return strangers;
    if (command == VKI_FUTEX_REQUEUE || command == VKI_FUTEX_CMP_REQUEUE)
        return requeue(arguments, shared);
    UInt bits = command == VKI_FUTEX_WAKE_BITSET ? arguments[5] : ANY_BITS;
    Word woken = wake(arguments[0], VG_MAX((Int)arguments[2], 1), bits, shared);
    if (command == VKI_FUTEX_WAKE_OP && passes_test(arguments[5], old))
        woken += wake(arguments[4], VG_MAX((Int)arguments[3], 1), ANY_BITS, shared);
    return strangers + woken;
}

/* A lock with priority inheritance holds its owner's id. The kernel clears that to unlock it. */
static bool attempt_lock(struct wait *wait)
{
    if (!guest_writable(wait->call->arguments[0], sizeof(UInt)))
        return wait_finish(wait, -VKI_EFAULT);
    UInt *word = (UInt *)wait->call->arguments[0];
    UInt id = board->threads[turn_place_of(wait->call->tid)].id;
    if ((*word & OWNER_ID) == id)
        return wait_finish(wait, -EDEADLK);
    if (*word & OWNER_ID) {
        *word |= HAS_WAITERS;
        return false;
    }
    *word = id | (*word & OWNER_DIED) | HAS_WAITERS;
    return wait_finish(wait, 0);
}

static bool handle_lock(struct wait *wait, Int clock)
{
    if (!wait_limit_until(wait, wait->call->arguments[3], clock))
        return false;
    wait->attempt = attempt_lock;
    wait->any_thread_attempts = true;
    wait->awaited = AWAITS_CHANGE;
    wait->expired = -ETIMEDOUT;
    wait_run(wait);
    if (wait->interruption)
        wait->interruption = WAIT_TO_RESTART;
    return true;
}

static bool handle_waitv(struct wait *wait)
{
    const UWord *arguments = wait->call->arguments;
    struct word words[FUTEX_WAITV_MOST];
    UInt count = arguments[1];
    if (count == 0 || count > FUTEX_WAITV_MOST || arguments[2] != 0 ||
        !guest_readable(arguments[0], count * sizeof *words) ||
        (arguments[3] && arguments[4] > VKI_CLOCK_MONOTONIC) ||
        !wait_limit_until(wait, arguments[3], arguments[4]))
        return false;
    VG_(memcpy)(words, (const void *)arguments[0], count * sizeof *words);
    for (UInt i = 0; i < count; i++)
        if ((words[i].flags & ~VKI_FUTEX_PRIVATE_FLAG) != FUTEX_32_BITS || words[i].reserved ||
            !is_word(words[i].address))
            return false;
    wait_on(wait, words, count, ANY_BITS);
    return true;
}

bool futex_handle(struct wait *wait)
{
    const struct syscall *call = wait->call;
    if (call->number != __NR_futex)
        return call->number == NR_FUTEX_WAITV && handle_waitv(wait);
    const UWord *arguments = call->arguments;
    UInt flags = arguments[1] & (VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
    UInt command = arguments[1] & ~flags;
    Int clock = flags & VKI_FUTEX_CLOCK_REALTIME ? VKI_CLOCK_REALTIME : VKI_CLOCK_MONOTONIC;
    struct word word = {arguments[2], arguments[0], flags, 0};
    if (!is_word(word.address))
        return false;
    switch (command) {
    case VKI_FUTEX_WAIT:
        if (!wait_limit_to(wait, arguments[3], 1))
            return false;
        wait_on(wait, &word, 1, ANY_BITS);
        return true;
    case VKI_FUTEX_WAIT_BITSET:
        if ((UInt)arguments[5] == 0 || !wait_limit_until(wait, arguments[3], clock))
            return false;
        wait_on(wait, &word, 1, arguments[5]);
        return true;
    case VKI_FUTEX_WAKE:
    case VKI_FUTEX_WAKE_BITSET:
    case VKI_FUTEX_WAKE_OP:
    case VKI_FUTEX_REQUEUE:
    case VKI_FUTEX_CMP_REQUEUE:
        return wait_finish(wait, do_wake(call, command, !(flags & VKI_FUTEX_PRIVATE_FLAG)));
    case VKI_FUTEX_LOCK_PI:
        return handle_lock(wait, VKI_CLOCK_REALTIME);
    case FUTEX_LOCK_PI2:
        return handle_lock(wait, clock);
    case VKI_FUTEX_UNLOCK_PI:
        board->changes++;
        return false;
    default:
        return false;
    }
}
