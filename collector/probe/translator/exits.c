/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/translator/exits.h"

#include "collector/probe/translator/switch.h"

static void emit_leave(struct code *code)
{
    emit_number(code, 0x070d8d48, 7); /* lea 7(%rip), %rcx: what follows the jump */
    emit_narrow(code, OPCODE_JUMP_OR_PUSH, EXTENSION_JUMP, in_variable(&switch_to_leave));
}

void exits_emit(struct code *code, struct exit exit)
{
    emit_leave(code);
    *(struct exit *)code->next = exit;
    code->next += sizeof exit;
}

/* Tries Valgrind's cache here, so that each indirect jump is predicted by its own history. */
void exits_emit_indirect(struct code *code)
{
    emit_spill(code, RDX);
    emit_save_flags(code);
    emit_narrow(code, OPCODE_LOAD, RDX, in_register(RCX));
    emit_narrow(code, 0xc1, 5, in_register(RDX)); /* shr */
    emit_number(code, FAST_CACHE_BITS, 1);
    emit_narrow(code, 0x33, RDX, in_register(RCX)); /* xor */
    emit_narrow(code, 0x81, 4, in_register(RDX));   /* and */
    emit_number(code, (1 << FAST_CACHE_BITS) - 1, 4);
    emit_narrow(code, 0xc1, 4, in_register(RDX)); /* shl */
    emit_number(code, FAST_CACHE_SET_BITS, 1);
    emit_wide(code, 0x03, RDX, in_variable(&switch_fast_cache)); /* add */
    emit_wide(code, 0x3b, RCX, at(RDX, 0));                      /* cmp */
    UChar *miss = emit_branch(code, CONDITION_NOT_EQUAL, 1);

    emit_wide(code, OPCODE_LOAD, RCX, at(RDX, sizeof(Addr)));
    emit_wide(code, OPCODE_ADDRESS, RCX, at(RCX, ENTRY_OFFSET));
    emit_restore_flags(code);
    emit_reload(code, RDX);
    emit_narrow(code, OPCODE_JUMP_OR_PUSH, EXTENSION_JUMP, in_register(RCX));

    emit_land(code, miss, 1);
    emit_narrow(code, OPCODE_JUMP_OR_PUSH, EXTENSION_JUMP, in_variable(&switch_to_search));
}

/*
 * Valgrind marks an empty pair with the address 1, so a jump to 1 would find one in that address's
 * set. There the mark becomes 0, which belongs to another set.
 */
void exits_prepare_cache(void)
{
    enum {
        EMPTY = 1,
        SET_WORDS = (1 << FAST_CACHE_SET_BITS) / sizeof(Addr)
    };
    Addr *set = switch_fast_cache + EMPTY * SET_WORDS;
    for (UInt i = 0; i < SET_WORDS; i += 2)
        if (set[i] == EMPTY)
            set[i] = 0;
}

static VexInvalRange patch(void *place, const UChar *bytes, const struct code *end)
{
    VG_(memcpy)(place, bytes, end->next - bytes);
    return (VexInvalRange){(HWord)place, end->next - bytes};
}

/* A conditional jump that leads to the exit can go straight on, if the target is near enough. */
static void aim_branch(UChar *place, Addr target)
{
    UChar *after = place - ((const struct exit *)(place + EXIT_CODE_BYTES))->detail;
    Long distance = target - (Addr)after;
    if (after != place && fits_32_bits(distance))
        __builtin_memcpy(after - sizeof(Int), &distance, sizeof(Int));
}

/* Valgrind remembers which exits it has had patched, and undoes that when a translation goes. */
VexInvalRange WRAP(LibVEX_Chain)(UNUSED VexArch host, UNUSED VexEndness order, void *place,
                                 UNUSED const void *unchained, const void *translation)
{
    UChar bytes[EXIT_BYTES];
    struct code code = {bytes};
    Addr entry = (Addr)translation + ENTRY_OFFSET;
    Long distance = entry - ((Addr)place + 5);
    aim_branch(place, entry);
    if (fits_32_bits(distance)) {
        emit_number(&code, 0xe9, 1);
        emit_number(&code, distance, 4);
    } else {
        emit_set_register(&code, RCX, entry);
        emit_narrow(&code, OPCODE_JUMP_OR_PUSH, EXTENSION_JUMP, in_register(RCX));
    }
    return patch(place, bytes, &code);
}

VexInvalRange WRAP(LibVEX_UnChain)(UNUSED VexArch host, UNUSED VexEndness order, void *place,
                                   UNUSED const void *translation, UNUSED const void *unchained)
{
    UChar bytes[EXIT_BYTES];
    struct code code = {bytes};
    aim_branch(place, (Addr)place);
    emit_leave(&code);
    return patch(place, bytes, &code);
}
