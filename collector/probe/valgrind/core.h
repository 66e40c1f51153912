/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind's tool headers, and what the probe uses of its core beyond them.
 *
 * The core is a static library, so the linker can put a function of ours in the place of one of
 * its own. WRAP(f) defines the replacement and REAL(f) names the original; meson.build lists each.
 */
#pragma once

#include <stdbool.h>

#include "pub_tool_basics.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"
#include "pub_tool_xarray.h"

#include "pub_tool_clientstate.h"

#define WRAP(name) VGAPPEND(__wrap_, name)
#define REAL(name) VGAPPEND(__real_, name)
#define UNUSED __attribute__((unused))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

extern Int VG_(fd_hard_limit); /* descriptors from here up are Valgrind's */
extern struct {
    Int fd;
} VG_(log_output_sink);

enum {
    MAIN_THREAD = 1,
    THREAD_YIELDING = 4, /* VgTs_Yielding */
};

void VG_(release_BigLock)(ThreadId tid, Int status, const HChar *who);
Bool VG_(is_exiting)(ThreadId tid);
void VG_(poll_signals)(ThreadId tid);
Int VG_(safe_fd)(Int fd);
Int VG_(count_living_threads)(void);
Bool VG_(extend_stack)(ThreadId tid, Addr address);
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);
Bool VG_(search_transtab)(Addr *translation, void *sector, void *entry, Addr address, Bool cache);
void VG_(synth_fault_perms)(ThreadId tid, Addr address);
void VG_(set_default_handler)(Int signal);
SysRes VG_(do_sys_sigaction)(Int signal, const vki_sigaction_toK_t *action,
                             vki_sigaction_fromK_t *old);
SysRes VG_(do_sys_sigprocmask)(ThreadId tid, Int how, vki_sigset_t *set, vki_sigset_t *old);
SysRes VG_(am_mmap_anon_float_client)(SizeT length, Int protection);
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT length);
SysRes VG_(am_mmap_anon_fixed_client)(Addr start, SizeT length, UInt protection);
Bool VG_(am_notify_client_mmap)(Addr start, SizeT length, UInt protection, UInt flags, Int fd,
                                Off64T offset);
SysRes VG_(am_munmap_client)(Bool *had_code, Addr start, SizeT length);
Bool VG_(am_is_valid_for_client_or_free_or_resvn)(Addr start, SizeT length, UInt protection);
void VG_(sanitize_client_sigmask)(vki_sigset_t *mask);

/* Valgrind's MapRequest. */
struct map_request {
    enum {
        MAP_REQUEST_FIXED,
        MAP_REQUEST_HINT,
        MAP_REQUEST_ANYWHERE
    } kind;
    Addr start;
    SizeT length;
};

/* Offsets in a thread's state. The probe keeps a word in the registers' first shadow. */
#define REGISTER(name) ((Int)offsetof(VexGuestAMD64State, guest_##name))
#define GENERAL_REGISTER(number) (REGISTER(RAX) + (Int)(number) * (Int)sizeof(ULong))
#define SHADOW_BREAKPOINT ((Int)sizeof(VexGuestAMD64State) + REGISTER(RAX))

static inline ULong state_get(ThreadId tid, Int offset)
{
    ULong value;
    Int size = sizeof(VexGuestAMD64State);
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, offset / size, offset % size, sizeof value);
    return value;
}

static inline void state_set(ThreadId tid, Int offset, ULong value)
{
    Int size = sizeof(VexGuestAMD64State);
    VG_(set_shadow_regs_area)(tid, offset / size, offset % size, sizeof value, (UChar *)&value);
}

/* A system call of the probe's own. A failure is the negated error number. */
#define kernel(number, ...) kernel_call(__NR_##number, (const UWord[6]){__VA_ARGS__})

static inline Word kernel_call(Word number, const UWord arguments[6])
{
    register UWord fourth __asm__("r10") = arguments[3];
    register UWord fifth __asm__("r8") = arguments[4];
    register UWord sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

static inline bool guest_readable(Addr address, SizeT length)
{
    return address != 0 && VG_(am_is_valid_for_client)(address, length, VKI_PROT_READ);
}

static inline bool guest_writable(Addr address, SizeT length)
{
    return VG_(am_is_valid_for_client)(address, length, VKI_PROT_WRITE);
}

/* The length of the program's string, as far as it is readable and up to `limit`. */
static inline SizeT guest_string_length(Addr address, SizeT limit)
{
    SizeT length = 0;
    for (Addr at = address; length < limit; at++, length++) {
        bool new_page = at == address || VG_IS_PAGE_ALIGNED(at);
        if ((new_page && !guest_readable(at, 1)) || *(const HChar *)at == '\0')
            break;
    }
    return length;
}

static inline bool guest_string_is(Addr address, const HChar *text)
{
    SizeT size = VG_(strlen)(text) + 1;
    return guest_readable(address, size) && VG_(memcmp)((const void *)address, text, size) == 0;
}
