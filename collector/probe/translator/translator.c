/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/translator.h"

#include "collector/probe/link/block_ids.h"
#include "collector/probe/link/stops.h"
#include "collector/probe/translator/direct.h"

bool translator_valgrind_only;

void translator_configure(void)
{
    VexControl *control = &VG_(clo_vex_control);
    /* Chasing runs instructions that the program would have skipped. */
    control->guest_chase = False;
    control->iropt_unroll_thresh = 0;
    control->iropt_level = 1;
    /* prune.c removes the updates that are not needed. */
    control->iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
    VG_(clo_px_file_backed) = VexRegUpdAllregsAtEachInsn;
    control->guest_max_insns = BLOCK_ENGINE_INSTRUCTIONS;
}

static bool may_be_rewritten(const NSegment *segment)
{
    if (segment->kind != SkFileC || segment->hasW)
        return true;
    /* Compilers that run with the program map such files twice, to write and to execute. */
    const HChar *path = VG_(am_get_filename)(segment);
    return !path || VG_STREQN(9, path, "/dev/shm/") || VG_(strstr)(path, " (deleted)");
}

/* Valgrind's own rule trusts all code that comes from a file. */
static UInt needs_self_check(UNUSED void *closure, UNUSED VexRegisterUpdates *updates,
                             const VexGuestExtents *extents)
{
    return may_be_rewritten(VG_(am_find_nsegment)(extents->base[0]));
}

VexTranslateResult REAL(LibVEX_Translate)(VexTranslateArgs *arguments);
VexTranslateResult WRAP(LibVEX_Translate)(VexTranslateArgs *arguments)
{
    /* A redirected block has a preamble, and one that skips a redirection is not chained. */
    bool ordinary = !arguments->preamble_function && arguments->disp_cp_xindir &&
                    !stops_has_breakpoint(arguments->guest_bytes_addr);
    const NSegment *segment = VG_(am_find_nsegment)(arguments->guest_bytes_addr);
    VexTranslateResult result;
    if (!translator_valgrind_only && ordinary && !may_be_rewritten(segment) &&
        direct_translate(arguments, segment, &result))
        return result;

    /* A slice is bounded only if every block counts towards it, and the fast entry does not. */
    arguments->disp_cp_chain_me_to_fastEP = arguments->disp_cp_chain_me_to_slowEP;
    arguments->needs_self_check = needs_self_check;
    /* These two come from the seed, so every host with AVX2 can show the same processor. */
    if (arguments->archinfo_host.hwcaps & VEX_HWCAPS_AMD64_AVX2) {
        arguments->archinfo_host.hwcaps |= VEX_HWCAPS_AMD64_RDRAND | VEX_HWCAPS_AMD64_RDSEED;
        arguments->archinfo_guest.hwcaps = arguments->archinfo_host.hwcaps;
    }
    return REAL(LibVEX_Translate)(arguments);
}

/* Keeps the back end from moving a load past the update of any register. */
Bool WRAP(guest_amd64_state_requires_precise_mem_exns)(UNUSED Int first, UNUSED Int last,
                                                       UNUSED VexRegisterUpdates updates)
{
    return True;
}

/* Valgrind checks its IR, and tidies it again after the tool. Ours needs neither. */
void WRAP(sanityCheckIRSB)(UNUSED const IRSB *block, UNUSED const HChar *caller, UNUSED Bool flat,
                           UNUSED IRType word)
{
}

void WRAP(do_deadcode_BB)(UNUSED IRSB *block)
{
}

IRSB *WRAP(cprop_BB)(IRSB *block)
{
    return block;
}
