/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The Valgrind tool: turns Valgrind's events into records.
 *
 * Valgrind runs one thread at a time, in slices. During a slice the thread's blocks write their
 * words to the stream. Records are written only between slices.
 */
#include "callgrind.h"
#include "collector/probe/kernel/break.h"
#include "collector/probe/kernel/calls.h"
#include "collector/probe/kernel/differences.h"
#include "collector/probe/kernel/mappings.h"
#include "collector/probe/kernel/stack.h"
#include "collector/probe/kernel/vfork.h"
#include "collector/probe/link/block_ids.h"
#include "collector/probe/link/real_clock.h"
#include "collector/probe/link/stops.h"
#include "collector/probe/link/threads.h"
#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/hardware.h"
#include "collector/probe/machine/memory_map.h"
#include "collector/probe/machine/random.h"
#include "collector/probe/machine/registers.h"
#include "collector/probe/process.h"
#include "collector/probe/schedule/closing.h"
#include "collector/probe/schedule/hold.h"
#include "collector/probe/schedule/members.h"
#include "collector/probe/schedule/outside.h"
#include "collector/probe/schedule/schedule.h"
#include "collector/probe/schedule/timers.h"
#include "collector/probe/server.h"
#include "collector/probe/signal_mask.h"
#include "collector/probe/signal_stack.h"
#include "collector/probe/translator/rewritable.h"
#include "collector/probe/translator/slice.h"
#include "collector/probe/valgrind/preload.h"

enum {
    CACHEGRIND_START = VG_USERREQ_TOOL_BASE('C', 'G'),
    CACHEGRIND_STOP,
};

static syscall_filter *const filters_before[] = {
    schedule_before_syscall,  members_before_syscall,      differences_before_syscall,
    vfork_before_syscall,     mappings_before_syscall,     break_before_syscall,
    calls_before_syscall,     process_before_syscall,      hardware_before_syscall,
    clock_before_syscall,     timers_before_syscall,       closing_before_syscall,
    server_before_syscall,    stops_before_syscall,        preload_before_syscall,
    registers_before_syscall, signal_stack_before_syscall, NULL};
static syscall_filter *const filters_after[] = {differences_after_syscall,
                                                vfork_after_syscall,
                                                stack_after_syscall,
                                                mappings_after_syscall,
                                                process_after_syscall,
                                                hardware_after_syscall,
                                                clock_after_syscall,
                                                real_clock_after_syscall,
                                                random_after_syscall,
                                                rewritable_after_syscall,
                                                server_after_syscall,
                                                members_after_syscall,
                                                outside_after_syscall,
                                                timers_after_syscall,
                                                schedule_after_syscall,
                                                signal_mask_after_syscall,
                                                NULL};

static ThreadId highest_thread;

static void record_stack_pointer(ThreadId tid)
{
    threads_record(tid, RECORD_STACK_POINTER, VG_(get_SP)(tid));
}

static void start_slice(ThreadId tid, UNUSED ULong blocks)
{
    server_start_slice();
    /* In a suite, the analyser may not have followed the thread's last blocks. */
    if (stops_enabled && !threads_is_current(tid))
        record_stack_pointer(tid);
    threads_switch_to(tid);
}

static void end_slice(ThreadId tid, UNUSED ULong blocks)
{
    if (slice_ran_out())
        schedule_after_slice(tid);
    else
        hold_after_slice(tid);
}

/* Threads are numbered as they are made: the order in which they first run is the kernel's. */
static void thread_made(ThreadId parent, ThreadId child)
{
    highest_thread = VG_MAX(highest_thread, child);
    registers_make_thread(parent, child);
    signal_stack_make_thread(child);
    if (parent == VG_INVALID_THREADID)
        return;
    record_stack_pointer(child);
    schedule_add_thread(child);
}

static void thread_ends(ThreadId tid)
{
    threads_end(tid);
    schedule_end_thread(tid);
}

/* In a forked child Valgrind clears every thread's place, used or not, and so copies them all. */
void REAL(VG_(do_atfork_child))(ThreadId tid);
void WRAP(VG_(do_atfork_child))(ThreadId tid)
{
    UInt places = VG_N_THREADS;
    VG_N_THREADS = highest_thread + 1;
    REAL(VG_(do_atfork_child))(tid);
    VG_N_THREADS = places;
    schedule_after_fork_in_child(tid);
}

static void thread_starts(ThreadId tid)
{
    static bool started;
    registers_prepare_thread(tid);
    slice_prepare_thread(tid);
    if (started)
        return;
    started = true;
    mappings_start();
    break_start();
    stack_start(tid);
    process_start(tid);
    memory_map_start(tid);
    record_stack_pointer(tid);
}

static void record_named_dump(ThreadId tid, Addr name)
{
    SizeT length = guest_string_length(name, ~(SizeT)0);
    ULong hash = 0xcbf29ce484222325; /* FNV-1a */
    for (SizeT i = 0; i < length; i++)
        hash = (hash ^ ((const UChar *)name)[i]) * 0x100000001b3;
    threads_switch_to(tid);
    channel_record(RECORD_DUMP, name ? hash << 1 | 1 : 0, (const void *)name,
                   VG_MIN(length, RECORD_MAX_TEXT + 1));
}

static Bool client_request(ThreadId tid, UWord *arguments, UWord *result)
{
    switch (arguments[0]) {
    case VG_USERREQ__START_INSTRUMENTATION:
    case CACHEGRIND_START:
        threads_record(tid, RECORD_INSTRUMENTATION, 1);
        break;
    case VG_USERREQ__STOP_INSTRUMENTATION:
    case CACHEGRIND_STOP:
        threads_record(tid, RECORD_INSTRUMENTATION, 0);
        break;
    case VG_USERREQ__TOGGLE_COLLECT:
        threads_record(tid, RECORD_TOGGLE, 0);
        break;
    case VG_USERREQ__ZERO_STATS:
        threads_record(tid, RECORD_ZERO, 0);
        break;
    case VG_USERREQ__DUMP_STATS:
        threads_record(tid, RECORD_DUMP, 0);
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

/* Valgrind insists on this, but translates nothing. */
static IRSB *instrument_nothing(UNUSED VgCallbackClosure *closure, IRSB *block,
                                UNUSED const VexGuestLayout *layout,
                                UNUSED const VexGuestExtents *extents,
                                UNUSED const VexArchInfo *host, UNUSED IRType guest_word,
                                UNUSED IRType host_word)
{
    return block;
}

static void after_options(void)
{
    process_init();
    preload_init();
    block_ids_init();
    syscall_init(filters_before, filters_after, schedule_syscall_done);
}

static void finish(UNUSED Int status)
{
    channel_record(RECORD_EXIT, VG_(get_IP)(VG_(get_running_tid)()), NULL, 0);
    channel_flush();
    schedule_end_process();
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

    VG_(basic_tool_funcs)(after_options, instrument_nothing, finish);
    VG_(needs_command_line_options)(process_option, print_no_usage, print_no_usage);
    VG_(needs_client_requests)(client_request);

    VG_(track_start_client_code)(start_slice);
    VG_(track_stop_client_code)(end_slice);
    VG_(track_pre_thread_ll_create)(thread_made);
    VG_(track_pre_thread_first_insn)(thread_starts);
    VG_(track_pre_thread_ll_exit)(thread_ends);
    VG_(track_new_mem_mmap)(mapped);
    VG_(track_die_mem_munmap)(block_ids_forget_mappings);
    VG_(track_change_mem_mprotect)(protection_changed);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
