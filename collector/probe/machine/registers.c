/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/registers.h"

#include "collector/probe/machine/cpuid.h"

enum {
    FLAGS_ALWAYS_SET = 0x202,
    FIRST_X87_CONTROL = 0x37f,
    FIRST_MXCSR = 0x1f80,
    X87_AND_SSE = 3,

    /* Linux puts these in the description and after the area. */
    FRAME_MAGIC = 0x46505853,
    FRAME_END_MAGIC = 0x46505845,
};

_Static_assert(offsetof(struct vectors, parts_in_use) == 512, "the layout is the processor's");
_Static_assert(sizeof(struct vectors) == CPUID_LARGEST_STATE_BYTES, "and so is the size");

#define IN_CONTEXT(name) offsetof(struct vki_sigcontext, name)

/* In the order of their numbers. */
static const UChar context_offsets[] = {
    IN_CONTEXT(rax), IN_CONTEXT(rcx), IN_CONTEXT(rdx), IN_CONTEXT(rbx),
    IN_CONTEXT(rsp), IN_CONTEXT(rbp), IN_CONTEXT(rsi), IN_CONTEXT(rdi),
    IN_CONTEXT(r8),  IN_CONTEXT(r9),  IN_CONTEXT(r10), IN_CONTEXT(r11),
    IN_CONTEXT(r12), IN_CONTEXT(r13), IN_CONTEXT(r14), IN_CONTEXT(r15)};

static struct registers **threads;
static UInt mxcsr_mask;

struct registers *registers_of(ThreadId tid)
{
    return threads[tid];
}

static void start(void)
{
    static struct vectors host;
    __asm__("fxsave64 %0" : "=m"(host));
    mxcsr_mask = host.mxcsr_mask;
    threads = VG_(calloc)("registers", VG_N_THREADS, sizeof(struct registers *));
}

void registers_make_thread(ThreadId parent, ThreadId child)
{
    if (!threads)
        start();
    if (!threads[child]) {
        SizeT alignment = _Alignof(struct registers);
        void *room = VG_(malloc)("registers", sizeof(struct registers) + alignment);
        threads[child] = (struct registers *)VG_ROUNDUP(room, alignment);
    }

    if (parent != VG_INVALID_THREADID) {
        *threads[child] = *threads[parent];
    } else {
        threads[child]->flags = FLAGS_ALWAYS_SET;
        registers_clear_vectors(child);
    }
}

/* Valgrind notes what clone was given, and does not pass it on to the kernel. */
void registers_prepare_thread(ThreadId tid)
{
    ULong base = state_get(tid, REGISTER(FS_CONST));
    if (base)
        kernel(arch_prctl, VKI_ARCH_SET_FS, base);
    state_set(tid, REGISTER(FS_CONST), 0);
}

void registers_before_syscall(struct syscall *call)
{
    UWord code = call->arguments[0];
    if (call->number == __NR_arch_prctl && code >= VKI_ARCH_SET_GS && code <= VKI_ARCH_GET_GS)
        syscall_answer(call, kernel(arch_prctl, code, call->arguments[1]));
}

void registers_clear_vectors(ThreadId tid)
{
    threads[tid]->vectors = (struct vectors){
        .x87_control = FIRST_X87_CONTROL, .mxcsr = FIRST_MXCSR, .mxcsr_mask = mxcsr_mask};
}

void registers_to_context(ThreadId tid, struct vki_sigcontext *context)
{
    for (UInt i = 0; i < LENGTH(context_offsets); i++)
        *(ULong *)((UChar *)context + context_offsets[i]) = state_get(tid, GENERAL_REGISTER(i));
    context->rip = VG_(get_IP)(tid);
    context->eflags = threads[tid]->flags;
    context->cs = USER_CODE_SEGMENT;
    context->__pad0 = USER_STACK_SEGMENT;

    struct vectors *vectors = (struct vectors *)context->fpstate;
    *vectors = threads[tid]->vectors;
    if (!cpuid_host_state())
        return;
    vectors->description.magic = FRAME_MAGIC;
    vectors->description.bytes = sizeof *vectors;
    vectors->description.bytes_with_end = sizeof *vectors + sizeof(UInt);
    vectors->description.parts = cpuid_host_state();
    /* So that what a handler writes to these takes effect. */
    vectors->parts_in_use |= X87_AND_SSE;
    *(UInt *)(vectors + 1) = FRAME_END_MAGIC;
}

/* The program may have written anything there, and xrstor must not fault on it. */
static void take_vectors(struct vectors *vectors, const struct vectors *saved)
{
    bool extended = saved->description.magic == FRAME_MAGIC;
    SizeT bytes = extended ? VG_MIN(saved->description.bytes, sizeof *vectors) : 0;
    VG_(memcpy)(vectors, saved, VG_MAX(bytes, offsetof(struct vectors, parts_in_use)));
    VG_(memset)(&vectors->description, 0, sizeof vectors->description);
    VG_(memset)(vectors->header_rest, 0, sizeof vectors->header_rest);
    vectors->parts_in_use = (extended ? vectors->parts_in_use : X87_AND_SSE) & cpuid_host_state();
    vectors->mxcsr &= mxcsr_mask;
}

void registers_from_context(ThreadId tid, const struct vki_sigcontext *context)
{
    for (UInt i = 0; i < LENGTH(context_offsets); i++)
        state_set(tid, GENERAL_REGISTER(i),
                  *(const ULong *)((const UChar *)context + context_offsets[i]));
    state_set(tid, REGISTER(RIP), context->rip);
    threads[tid]->flags = (context->eflags & FLAGS_OF_PROGRAM) | FLAGS_ALWAYS_SET;
    if (context->fpstate)
        take_vectors(&threads[tid]->vectors, (const struct vectors *)context->fpstate);
    else
        registers_clear_vectors(tid);
}
