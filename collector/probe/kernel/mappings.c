/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/kernel/mappings.h"

#include "collector/probe/kernel/differences.h"

#define VALGRIND_END (128ULL << 30)
#define HIGH_END (112ULL << 40) /* above it, the kernel puts the probe's first stack at random */

enum {
    MAP_FIXED_NOREPLACE = 0x100000,
    MREMAP_DONTUNMAP = 4,
    LOW_BYTES = 1 << 30, /* what Linux has for MAP_32BIT */

    /* Valgrind exits when its table, in which gaps count too, reaches 30,000. */
    MOST_SEGMENTS = 29000,
    MOST_SEGMENTS_FROM_A_CALL = 4,
    ANY_SEGMENT = SkFree | SkAnonC | SkAnonV | SkFileC | SkFileV | SkShmC | SkResvn,
};

static bool started;
static bool found_no_room; /* for the latest mapping */
static bool may_move;      /* the current call is an mremap that leaves the place open */

Addr REAL(VG_(am_get_advisory))(const struct map_request *request, Bool for_program, Bool *found);

bool mappings_are_vacant(Addr start, SizeT length)
{
    Bool found;
    struct map_request request = {MAP_REQUEST_HINT, start, length};
    return REAL(VG_(am_get_advisory))(&request, True, &found) == start && found;
}

void mappings_start(void)
{
    started = true;
}

/* Valgrind lists all that is unused above its end as reserved. */
static Addr find_high_place(SizeT length)
{
    for (Addr at = HIGH_START; at < HIGH_END && length <= HIGH_END - at;) {
        const NSegment *segment = VG_(am_find_nsegment)(at);
        if (segment->kind == SkResvn && length - 1 <= segment->end - at)
            return at;
        at = segment->end + 1;
    }
    return 0;
}

Addr WRAP(VG_(am_get_advisory))(const struct map_request *request, Bool for_program, Bool *found)
{
    Addr place = REAL(VG_(am_get_advisory))(request, for_program, found);
    if (!started || !for_program || request->kind == MAP_REQUEST_FIXED || request->length == 0 ||
        (*found && (place == request->start || place + request->length <= BREAK_START)))
        return place;
    place = find_high_place(request->length);
    *found = place != 0;
    found_no_room = !*found;
    return place;
}

/* For mremap and shmat. A mapping that can move does not grow into the break's way. */
Addr WRAP(VG_(am_get_advisory_client_simple))(Addr start, SizeT length, Bool *found)
{
    if (may_move && start && start <= BREAK_START && start + length > BREAK_START) {
        *found = False;
        return 0;
    }
    struct map_request request = {start ? MAP_REQUEST_FIXED : MAP_REQUEST_ANYWHERE, start, length};
    return WRAP(VG_(am_get_advisory))(&request, True, found);
}

/* Counting takes a pass over the table, so it is done only when the limit could have been reached.
 */
static bool is_table_full(void)
{
    static Int room;
    room -= MOST_SEGMENTS_FROM_A_CALL;
    if (room < 0) {
        Addr unused;
        Int negated_count = VG_(am_get_segment_starts)(ANY_SEGMENT, &unused, 1);
        room = MOST_SEGMENTS + negated_count;
    }
    return room < 0;
}

static bool splits_a_mapping(Addr start, SizeT length)
{
    const NSegment *segment = VG_(am_find_nsegment)(start);
    return segment && segment->kind != SkResvn && segment->start < start &&
           VG_PGROUNDUP(length) <= segment->end - start;
}

static bool touches_the_probe(Addr start, SizeT length)
{
    return length > 0 && start + length > start &&
           !VG_(am_is_valid_for_client_or_free_or_resvn)(start, length, VKI_PROT_NONE);
}

/* Valgrind takes MAP_FIXED_NOREPLACE for a hint, and refuses a hint that is not on a page. */
static void before_mmap(struct syscall *call)
{
    Addr start = call->arguments[0];
    SizeT length = call->arguments[1];
    UWord flags = call->arguments[3];
    found_no_room = false;
    if (!(flags & (VKI_MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        if (!VG_IS_PAGE_ALIGNED(start))
            syscall_replace_argument(call, 0, VG_PGROUNDDN(start));
    } else if (!VG_IS_PAGE_ALIGNED(start)) {
        syscall_answer(call, -VKI_EINVAL);
    } else if (touches_the_probe(start, length)) {
        differences_report(DIFFERENCE_ADDRESS, 0);
        syscall_answer(call, flags & MAP_FIXED_NOREPLACE ? -VKI_EEXIST : -VKI_ENOMEM);
    } else if (flags & MAP_FIXED_NOREPLACE && length > 0 && !mappings_are_vacant(start, length)) {
        syscall_answer(call, -VKI_EEXIST);
    }
}

/* Above its own end, Valgrind could only move a mapping that is to grow. */
static void before_mremap(struct syscall *call)
{
    Addr start = call->arguments[0];
    SizeT old_length = VG_PGROUNDUP(call->arguments[1]), length = VG_PGROUNDUP(call->arguments[2]);
    const NSegment *old = VG_(am_find_nsegment)(start);
    if (start < VALGRIND_END || call->arguments[3] & ~VKI_MREMAP_MAYMOVE || length <= old_length ||
        !old || old->kind != SkAnonC ||
        !mappings_are_vacant(start + old_length, length - old_length))
        return;
    UInt protection = (old->hasR ? VKI_PROT_READ : 0) | (old->hasW ? VKI_PROT_WRITE : 0) |
                      (old->hasX ? VKI_PROT_EXEC : 0);
    if (kernel(mremap, start, old_length, length) < 0)
        return;
    VG_(am_notify_client_mmap)(start + old_length, length - old_length, protection,
                               VKI_MAP_ANONYMOUS, -1, 0);
    syscall_answer(call, start);
}

void mappings_before_syscall(struct syscall *call)
{
    UWord number = call->number;
    may_move = number == __NR_mremap && call->arguments[3] == VKI_MREMAP_MAYMOVE;
    bool may_add =
        number == __NR_mmap || number == __NR_mprotect || number == __NR_mremap ||
        number == __NR_shmat ||
        (number == __NR_munmap && splits_a_mapping(call->arguments[0], call->arguments[1]));
    if (may_add && is_table_full()) {
        differences_report(DIFFERENCE_MAPPINGS, 0);
        syscall_answer(call, -VKI_ENOMEM);
    } else if (number == __NR_mmap) {
        before_mmap(call);
    } else if (number == __NR_mremap) {
        before_mremap(call);
    }
}

static void after_failed_mremap(const struct syscall *call)
{
    UWord flags = call->arguments[3];
    if (call->arguments[1] == 0 || flags & MREMAP_DONTUNMAP)
        differences_report(DIFFERENCE_ARGUMENTS, call->number);
    else if (flags & VKI_MREMAP_FIXED && touches_the_probe(call->arguments[4], call->arguments[2]))
        differences_report(DIFFERENCE_ADDRESS, 0);
}

void mappings_after_syscall(struct syscall *call)
{
    if (call->number == __NR_mmap && call->result == -VKI_EINVAL && found_no_room)
        call->result = -VKI_ENOMEM;
    else if (call->number == __NR_mmap && call->result == -VKI_ENOMEM &&
             call->arguments[3] & VKI_MAP_32BIT && call->arguments[1] < LOW_BYTES)
        differences_report(DIFFERENCE_LOW_MEMORY, 0);
    else if (call->number == __NR_mremap && call->result < 0)
        after_failed_mremap(call);
    else if (call->number == __NR_munmap && call->result < 0 &&
             VG_IS_PAGE_ALIGNED(call->arguments[0]) &&
             touches_the_probe(call->arguments[0], call->arguments[1]))
        differences_report(DIFFERENCE_ADDRESS, 0);
}
