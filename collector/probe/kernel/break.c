/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/kernel/break.h"

#include "collector/probe/kernel/differences.h"
#include "collector/probe/kernel/mappings.h"
#include "collector/probe/link/block_ids.h"

#define STEP (256ULL << 20)
#define LEAST_ROOM (8ULL << 30)

static Addr first, current;

/* Static data may reach past the usual place. */
void break_start(void)
{
    for (first = BREAK_START; !mappings_are_vacant(first, LEAST_ROOM);)
        first += STEP;
    current = first;
}

/* As on Linux, a page stays free between the break and the next mapping. */
static bool grow(Addr start, SizeT length)
{
    if (mappings_are_vacant(start, length + VKI_PAGE_SIZE))
        return !sr_isError(
            VG_(am_mmap_anon_fixed_client)(start, length, VKI_PROT_READ | VKI_PROT_WRITE));
    differences_report(DIFFERENCE_BREAK, 0);
    return false;
}

static bool shrink(Addr start, SizeT length)
{
    Bool had_code;
    if (sr_isError(VG_(am_munmap_client)(&had_code, start, length)))
        return false;
    block_ids_forget_mappings(start, length);
    if (had_code)
        VG_(discard_translations)(start, length, "break");
    return true;
}

static bool move_to(Addr wanted)
{
    if (wanted < first || wanted >= HIGH_START)
        return false;
    Addr old_end = VG_PGROUNDUP(current), new_end = VG_PGROUNDUP(wanted);
    if (new_end > old_end)
        return grow(old_end, new_end - old_end);
    return new_end == old_end || shrink(new_end, old_end - new_end);
}

void break_before_syscall(struct syscall *call)
{
    if (call->number != __NR_brk)
        return;
    if (move_to(call->arguments[0]))
        current = call->arguments[0];
    syscall_answer(call, current);
}
