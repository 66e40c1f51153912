/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Valgrind tool: turns Valgrind's events into records.
 *
 * Valgrind runs one thread at a time, in slices. During a slice the thread's blocks write their
 * words through a cursor in its shadow registers; between slices the cursor is the channel's.
 */
#include "callgrind.h"
#include "collector/probe/link/block_ids.h"
#include "collector/probe/link/stops.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/hardware.h"
#include "collector/probe/machine/random.h"
#include "collector/probe/process.h"
#include "collector/probe/real_clock.h"
#include "collector/probe/server.h"
#include "collector/probe/translator/direct.h"
#include "collector/probe/translator/instrument.h"
#include "collector/probe/translator/translator.h"
#include "collector/probe/valgrind/preload.h"

enum {
    CACHEGRIND_START = VG_USERREQ_TOOL_BASE('C', 'G'),
    CACHEGRIND_STOP,
};

static syscall_filter *const filters_before[] = {process_before_syscall,
                                                 hardware_before_syscall,
                                                 clock_before_syscall,
                                                 server_before_syscall,
                                                 stops_before_syscall,
                                                 preload_before_syscall,
                                                 NULL};
static syscall_filter *const filters_after[] = {process_after_syscall,
                                                hardware_after_syscall,
                                                clock_after_syscall,
                                                real_clock_after_syscall,
                                                random_after_syscall,
                                                server_after_syscall,
                                                NULL};

static ThreadId current; /* as far as the collector knows */
static ThreadId highest_thread;
static bool in_slice;

static void switch_to(ThreadId tid)
{
    if (tid != current)
        channel_record(RECORD_THREAD, tid, NULL, 0);
    current = tid;
}

static void record(ThreadId tid, enum record_type type, ULong value)
{
    switch_to(tid);
    channel_record(type, value, NULL, 0);
}

static void record_stack_pointer(ThreadId tid, enum record_type type)
{
    record(tid, type, VG_(get_SP)(tid));
}

static void start_slice(ThreadId tid, UNUSED ULong blocks)
{
    clock_start_slice(tid);
    server_start_slice();
    /* In a suite, the analyser may not have followed the thread's last blocks. */
    if (stops_enabled && tid != current)
        record_stack_pointer(tid, RECORD_STACK_POINTER);
    switch_to(tid);
    state_set(tid, SHADOW_CURSOR, (Addr)channel_reserve());
    in_slice = true;
}

static void end_slice(ThreadId tid, ULong blocks)
{
    if (!in_slice)
        return;
    channel_commit((uint32_t *)state_get(tid, SHADOW_CURSOR));
    clock_count_blocks(tid);
    in_slice = false;
    stops_after_slice(tid, blocks);
}

static void note_fault(ThreadId tid, UInt mark)
{
    end_slice(tid, 0);
    block_ids_cut_last(tid, mark);
    record_stack_pointer(tid, RECORD_STACK_POINTER);
}

/*
 * Valgrind offers each signal to its debugger first, whether or not the program has a handler.
 * One that comes during a slice is a fault: the others wait. Its `info` is then in the kernel's
 * signal frame, right after the host's registers.
 */
Bool WRAP(VG_(gdbserver_report_signal))(vki_siginfo_t *info, ThreadId tid)
{
    if (in_slice)
        note_fault(tid, direct_fault_mark(&((struct vki_ucontext *)info)[-1].uc_mcontext));
    return True;
}

/* A fault that Valgrind's own IR finds, such as a misaligned vector. */
void REAL(VG_(synth_fault))(ThreadId tid);
void WRAP(VG_(synth_fault))(ThreadId tid)
{
    note_fault(tid, 0);
    REAL(VG_(synth_fault))(tid);
}

static void before_signal(ThreadId tid, UNUSED Int signal, UNUSED Bool alternate_stack)
{
    syscall_interrupted(tid);
}

/* This is how a tool learns the handler's stack pointer. */
static void register_written(CorePart part, ThreadId tid, PtrdiffT offset, UNUSED SizeT size)
{
    if (part != Vg_CoreSignal || offset != REGISTER(RSP))
        return;
    record_stack_pointer(tid, RECORD_SIGNAL);
    /* The signal's frame holds the old value, for when the handler returns. */
    state_set(tid, SHADOW_RESUMING, 0);
}

static void after_signal(ThreadId tid, UNUSED Int signal)
{
    record_stack_pointer(tid, RECORD_SIGNAL_END);
}

/* Threads are numbered as they are made: the order in which they first run is the kernel's. */
static void thread_made(ThreadId parent, ThreadId child)
{
    highest_thread = VG_MAX(highest_thread, child);
    if (parent != VG_INVALID_THREADID)
        record_stack_pointer(child, RECORD_STACK_POINTER);
}

/* In a forked child Valgrind clears every thread's place, used or not, and so copies them all. */
void REAL(VG_(do_atfork_child))(ThreadId tid);
void WRAP(VG_(do_atfork_child))(ThreadId tid)
{
    UInt places = VG_N_THREADS;
    VG_N_THREADS = highest_thread + 1;
    REAL(VG_(do_atfork_child))(tid);
    VG_N_THREADS = places;
}

static void thread_starts(ThreadId tid)
{
    static bool started;
    if (started)
        return;
    started = true;
    process_start(tid);
    record_stack_pointer(tid, RECORD_STACK_POINTER);
}

static void thread_ends(ThreadId tid)
{
    channel_record(RECORD_THREAD_END, tid, NULL, 0);
    if (tid == current)
        current = VG_INVALID_THREADID;
}

static void record_named_dump(ThreadId tid, Addr name)
{
    SizeT length = guest_string_length(name, ~(SizeT)0);
    ULong hash = 0xcbf29ce484222325; /* FNV-1a */
    for (SizeT i = 0; i < length; i++)
        hash = (hash ^ ((const UChar *)name)[i]) * 0x100000001b3;
    switch_to(tid);
    channel_record(RECORD_DUMP, name ? hash << 1 | 1 : 0, (const void *)name,
                   VG_MIN(length, RECORD_MAX_TEXT + 1));
}

static Bool client_request(ThreadId tid, UWord *arguments, UWord *result)
{
    switch (arguments[0]) {
    case VG_USERREQ__START_INSTRUMENTATION:
    case CACHEGRIND_START:
        record(tid, RECORD_INSTRUMENTATION, 1);
        break;
    case VG_USERREQ__STOP_INSTRUMENTATION:
    case CACHEGRIND_STOP:
        record(tid, RECORD_INSTRUMENTATION, 0);
        break;
    case VG_USERREQ__TOGGLE_COLLECT:
        record(tid, RECORD_TOGGLE, 0);
        break;
    case VG_USERREQ__ZERO_STATS:
        record(tid, RECORD_ZERO, 0);
        break;
    case VG_USERREQ__DUMP_STATS:
        record(tid, RECORD_DUMP, 0);
        break;
    case VG_USERREQ__DUMP_STATS_AT:
        record_named_dump(tid, arguments[1]);
        break;
    default:
        return False;
    }
    *result = 0;
    return True;
}

static void mapped(Addr start, SizeT length, UNUSED Bool readable, UNUSED Bool writable,
                   UNUSED Bool executable, UNUSED ULong debug_info)
{
    block_ids_forget_mappings(start, length);
}

static void protection_changed(Addr start, SizeT length, UNUSED Bool readable, Bool writable,
                               UNUSED Bool executable)
{
    if (writable)
        block_ids_distrust(start, length);
}

static IRSB *instrument_block(UNUSED VgCallbackClosure *closure, IRSB *block,
                              UNUSED const VexGuestLayout *layout,
                              UNUSED const VexGuestExtents *extents, UNUSED const VexArchInfo *host,
                              UNUSED IRType guest_word, UNUSED IRType host_word)
{
    real_clock_inspect_block(block);
    return instrument(block);
}

static void after_options(void)
{
    translator_configure();
    process_init();
    preload_init();
    block_ids_init();
    syscall_init(filters_before, filters_after);
}

static void finish(UNUSED Int status)
{
    channel_record(RECORD_EXIT, VG_(get_IP)(VG_(get_running_tid)()), NULL, 0);
}

static void print_no_usage(void)
{
}

static void before_options(void)
{
    VG_(details_name)("fetchline");
    VG_(details_version)(FETCHLINE_VERSION);
    VG_(details_description)("the probe of fetchline-collect");
    VG_(details_copyright_author)("GNU GPL, version 2 or later");
    VG_(details_bug_reports_to)("the Fetchline project");
    VG_(details_avg_translation_sizeB)(200);

    VG_(basic_tool_funcs)(after_options, instrument_block, finish);
    VG_(needs_command_line_options)(process_option, print_no_usage, print_no_usage);
    VG_(needs_client_requests)(client_request);

    VG_(track_start_client_code)(start_slice);
    VG_(track_stop_client_code)(end_slice);
    VG_(track_pre_thread_ll_create)(thread_made);
    VG_(track_pre_thread_first_insn)(thread_starts);
    VG_(track_pre_thread_ll_exit)(thread_ends);
    VG_(track_pre_deliver_signal)(before_signal);
    VG_(track_post_reg_write)(register_written);
    VG_(track_post_deliver_signal)(after_signal);
    VG_(track_new_mem_mmap)(mapped);
    VG_(track_die_mem_munmap)(block_ids_forget_mappings);
    VG_(track_change_mem_mprotect)(protection_changed);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
