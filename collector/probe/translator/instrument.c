/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A block's words are written before its first instruction runs: load the cursor, store the id,
 * advance. If an instruction then faults, block_ids_cut_last() corrects the stream. So that nothing
 * else can leave a block early, it is ended after any instruction that may jump.
 *
 * Valgrind runs a `rep` instruction, and a locked one that lost a race, by jumping back to it.
 * Such a jump leaves the address in SHADOW_RESUMING, and the block there then writes nothing.
 */
#include "collector/probe/translator/instrument.h"

#include "collector/probe/link/block_ids.h"
#include "collector/probe/link/stops.h"
#include "collector/probe/translator/prune.h"

enum {
    CLIENT_REQUEST_BYTES = 19, /* four rotations and an exchange, which Valgrind takes as one */
    WORD_BYTES = sizeof(uint32_t),
};

struct shape {
    struct block block;
    Int first; /* the statements that start the first instruction and the last */
    Int last;
    Addr last_address;
    bool restarts; /* the last instruction may jump back to itself to carry on */
    bool undecodable;
};

/* An exit that does not raise a signal. */
static bool is_jump(const IRStmt *statement)
{
    if (statement->tag != Ist_Exit)
        return false;
    IRJumpKind kind = statement->Ist.Exit.jk;
    return kind != Ijk_SigSEGV && kind != Ijk_SigBUS;
}

static void end_after_first_jump(IRSB *in, Int first)
{
    bool jumped = false;
    for (Int i = first; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (jumped && statement->tag == Ist_IMark) {
            in->stmts_used = i;
            in->next = mkIRExpr_HWord(statement->Ist.IMark.addr);
            in->jumpkind = Ijk_Boring;
        }
        jumped |= is_jump(statement);
    }
}

static void add_instruction(struct shape *shape, UInt length)
{
    struct block *block = &shape->block;
    if (length == CLIENT_REQUEST_BYTES) {
        /* Valgrind's limit on instructions is low enough for a block of nothing else. */
        for (; length > 4; length -= 4)
            block->lengths[block->count++] = 4;
    }
    shape->undecodable = length == 0;
    block->lengths[block->count++] = VG_MIN(VG_MAX(length, 1), STREAM_MAX_INSTRUCTION_BYTES);
}

static bool is_prefix(UChar byte)
{
    switch (byte) {
    case 0x26:
    case 0x2e:
    case 0x36:
    case 0x3e:
    case 0x40 ... 0x4f:
    case 0x64 ... 0x67:
    case 0xf0:
    case 0xf2:
    case 0xf3:
        return true;
    default:
        return false;
    }
}

/* The IR does not tell a jump to the next instruction from no jump, so this reads the opcode. */
static enum block_end classify_end(Addr address)
{
    const UChar *opcode = (const UChar *)address;
    tl_assert(opcode);
    while (is_prefix(*opcode))
        opcode++;
    switch (*opcode) {
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
    case 0xe9:
    case 0xeb:
        return BLOCK_BRANCH;
    case 0x0f:
        return (opcode[1] & 0xf0) == 0x80 ? BLOCK_BRANCH : BLOCK_FALLS;
    case 0xe8:
        return BLOCK_CALL;
    case 0xc2:
    case 0xc3:
        return BLOCK_RETURN;
    case 0xff: {
        UInt operation = opcode[1] >> 3 & 7;
        return operation == 2 ? BLOCK_CALL : operation == 4 ? BLOCK_JUMP : BLOCK_FALLS;
    }
    default:
        return BLOCK_FALLS;
    }
}

static bool goes_to(const IRExpr *target, Addr address)
{
    return target->tag == Iex_Const && target->Iex.Const.con->Ico.U64 == address;
}

static bool jumps_back(const IRStmt *statement, const struct shape *shape)
{
    return is_jump(statement) && statement->Ist.Exit.dst->Ico.U64 == shape->last_address;
}

static bool restarts(const IRSB *in, const struct shape *shape)
{
    if (shape->block.end != BLOCK_FALLS)
        return false;
    for (Int i = shape->last; i < in->stmts_used; i++)
        if (jumps_back(in->stmts[i], shape))
            return true;
    return in->jumpkind == Ijk_Boring && goes_to(in->next, shape->last_address);
}

/* A value as the stack pointer at the block's start plus a constant, if it is one. */
struct relative {
    bool known;
    Long offset;
};

static struct relative evaluate(const IRExpr *value, const struct relative *temporaries,
                                struct relative stack_pointer)
{
    if (value->tag == Iex_RdTmp)
        return temporaries[value->Iex.RdTmp.tmp];
    if (value->tag == Iex_Get && value->Iex.Get.offset == REGISTER(RSP) &&
        value->Iex.Get.ty == Ity_I64)
        return stack_pointer;
    if (value->tag != Iex_Binop)
        return (struct relative){0};

    IROp operation = value->Iex.Binop.op;
    const IRExpr *left = value->Iex.Binop.arg1;
    const IRExpr *right = value->Iex.Binop.arg2;
    if ((operation != Iop_Add64 && operation != Iop_Sub64) || left->tag != Iex_RdTmp ||
        right->tag != Iex_Const)
        return (struct relative){0};
    struct relative result = temporaries[left->Iex.RdTmp.tmp];
    ULong step = right->Iex.Const.con->Ico.U64;
    result.offset = result.offset + (operation == Iop_Add64 ? step : -step);
    return result;
}

static void find_stack_delta(const IRSB *in, struct block *block)
{
    SizeT bytes = in->tyenv->types_used * sizeof(struct relative);
    struct relative *temporaries = LibVEX_Alloc(bytes);
    VG_(memset)(temporaries, 0, bytes);
    struct relative stack_pointer = {.known = true};
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_WrTmp)
            temporaries[statement->Ist.WrTmp.tmp] =
                evaluate(statement->Ist.WrTmp.data, temporaries, stack_pointer);
        else if (statement->tag == Ist_Put && statement->Ist.Put.offset == REGISTER(RSP))
            stack_pointer = evaluate(statement->Ist.Put.data, temporaries, stack_pointer);
    }
    block->dynamic_stack =
        !stack_pointer.known || stack_pointer.offset != (Int)stack_pointer.offset;
    block->stack_delta = block->dynamic_stack ? 0 : stack_pointer.offset;
}

static void find_shape(IRSB *in, struct shape *shape)
{
    while (in->stmts[shape->first]->tag != Ist_IMark)
        shape->first++;
    end_after_first_jump(in, shape->first);

    shape->block.address = in->stmts[shape->first]->Ist.IMark.addr;
    for (Int i = shape->first; i < in->stmts_used; i++) {
        if (in->stmts[i]->tag != Ist_IMark)
            continue;
        shape->last = i;
        shape->last_address = in->stmts[i]->Ist.IMark.addr;
        add_instruction(shape, in->stmts[i]->Ist.IMark.len);
    }
    shape->block.end = shape->undecodable ? BLOCK_FALLS : classify_end(shape->last_address);
    shape->restarts = restarts(in, shape);
    find_stack_delta(in, &shape->block);
}

static IRExpr *bind(IRSB *out, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *get(IRSB *out, Int offset)
{
    return bind(out, Ity_I64, IRExpr_Get(offset, Ity_I64));
}

static IRExpr *plus(IRSB *out, IRExpr *value, ULong amount)
{
    return bind(out, Ity_I64, IRExpr_Binop(Iop_Add64, value, mkIRExpr_HWord(amount)));
}

static IRExpr *word(uint32_t value)
{
    return IRExpr_Const(IRConst_U32(value));
}

/* Stores the id, moves the cursor past the block's words, and returns where they start. */
static IRExpr *write_id(IRSB *out, const struct shape *shape)
{
    IRExpr *cursor = get(out, SHADOW_CURSOR);
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, cursor, word(block_ids_assign(&shape->block))));
    IRExpr *next = plus(out, cursor, WORD_BYTES);
    if (shape->block.dynamic_stack) {
        /* The payload comes later. Until then these must not look like ids, in case of a fault. */
        ULong blank = (ULong)STREAM_PAYLOAD << 32 | STREAM_PAYLOAD;
        addStmtToIRSB(out, IRStmt_Store(Iend_LE, next, mkIRExpr_HWord(blank)));
        next = plus(out, cursor, BLOCK_MAX_WORDS * WORD_BYTES);
    }
    if (shape->restarts && shape->first == shape->last) {
        IRExpr *resuming = bind(out, Ity_I1,
                                IRExpr_Binop(Iop_CmpEQ64, get(out, SHADOW_RESUMING),
                                             mkIRExpr_HWord(shape->last_address)));
        next = bind(out, Ity_I64, IRExpr_ITE(resuming, cursor, next));
        addStmtToIRSB(out, IRStmt_Put(SHADOW_RESUMING, mkIRExpr_HWord(0)));
    }
    addStmtToIRSB(out, IRStmt_Put(SHADOW_CURSOR, next));
    return cursor;
}

static void write_payload(IRSB *out, IRExpr *cursor, IRExpr *old_stack_pointer)
{
    IRExpr *delta =
        bind(out, Ity_I64, IRExpr_Binop(Iop_Sub64, get(out, REGISTER(RSP)), old_stack_pointer));
    IRExpr *shift = IRExpr_Const(IRConst_U8(STREAM_PAYLOAD_BITS));
    IRExpr *parts[] = {delta, bind(out, Ity_I64, IRExpr_Binop(Iop_Shr64, delta, shift))};
    for (UInt i = 0; i < LENGTH(parts); i++) {
        IRExpr *bits = bind(out, Ity_I32, IRExpr_Unop(Iop_64to32, parts[i]));
        IRExpr *payload = bind(out, Ity_I32, IRExpr_Binop(Iop_Or32, bits, word(STREAM_PAYLOAD)));
        addStmtToIRSB(out, IRStmt_Store(Iend_LE, plus(out, cursor, (i + 1) * WORD_BYTES), payload));
    }
}

static void mark_resuming(IRSB *out, IRExpr *condition, Addr address)
{
    IRExpr *value = mkIRExpr_HWord(address);
    if (condition)
        value = bind(out, Ity_I64, IRExpr_ITE(condition, value, mkIRExpr_HWord(0)));
    addStmtToIRSB(out, IRStmt_Put(SHADOW_RESUMING, value));
}

static void report_undecodable(Addr address)
{
    SizeT length = STREAM_MAX_INSTRUCTION_BYTES;
    while (length > 0 && !guest_readable(address, length))
        length--;
    /* The block's word must be in before the record, which may end the slot. */
    ThreadId tid = VG_(get_running_tid)();
    channel_commit((uint32_t *)state_get(tid, SHADOW_CURSOR));
    channel_record(RECORD_UNDECODABLE, address, (const void *)address, length);
    state_set(tid, SHADOW_CURSOR, (Addr)channel_reserve());
}

static void call_report_undecodable(IRSB *out, Addr address)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "report_undecodable", report_undecodable,
                                      mkIRExprVec_1(mkIRExpr_HWord(address)));
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

/* Leaves the slice, unless the thread has just stopped here. See stops.c. */
static void check_breakpoint(IRSB *out, Addr address)
{
    IRExpr *stopping =
        bind(out, Ity_I1,
             IRExpr_Binop(Iop_CmpNE64, get(out, SHADOW_BREAKPOINT), mkIRExpr_HWord(address)));
    IRExpr *state = IRExpr_ITE(stopping, mkIRExpr_HWord(BREAKPOINT_REACHED), mkIRExpr_HWord(0));
    addStmtToIRSB(out, IRStmt_Put(SHADOW_BREAKPOINT, bind(out, Ity_I64, state)));
    addStmtToIRSB(out, IRStmt_Exit(stopping, Ijk_Yield, IRConst_U64(address), out->offsIP));
}

static void copy_statement(IRSB *out, IRStmt *statement, const struct shape *shape)
{
    if (shape->restarts && jumps_back(statement, shape))
        mark_resuming(out, statement->Ist.Exit.guard, shape->last_address);
    if (statement->tag != Ist_NoOp)
        addStmtToIRSB(out, statement);
}

IRSB *instrument(IRSB *in)
{
    struct shape shape = {0};
    find_shape(in, &shape);
    prune(in);

    IRSB *out = emptyIRSB();
    out->tyenv = in->tyenv;
    out->next = in->next;
    out->jumpkind = in->jumpkind;
    out->offsIP = in->offsIP;

    /* Before the first instruction comes the check for rewritten code, which runs none. */
    Int i = 0;
    for (; i < shape.first; i++)
        if (in->stmts[i]->tag != Ist_NoOp)
            addStmtToIRSB(out, in->stmts[i]);
    if (stops_has_breakpoint(shape.block.address))
        check_breakpoint(out, shape.block.address);
    IRExpr *cursor = write_id(out, &shape);
    IRExpr *stack_pointer = shape.block.dynamic_stack ? get(out, REGISTER(RSP)) : NULL;
    for (; i < in->stmts_used && !is_jump(in->stmts[i]); i++)
        copy_statement(out, in->stmts[i], &shape);
    if (shape.block.dynamic_stack)
        write_payload(out, cursor, stack_pointer);
    for (; i < in->stmts_used; i++)
        copy_statement(out, in->stmts[i], &shape);

    if (shape.restarts && goes_to(in->next, shape.last_address))
        mark_resuming(out, NULL, shape.last_address);
    if (shape.undecodable)
        call_report_undecodable(out, shape.last_address);
    return out;
}
