/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/process.h"

#include "collector/probe/kernel/stack.h"
#include "collector/probe/link/channel.h"
#include "collector/probe/link/stops.h"
#include "collector/probe/machine/cpuid.h"
#include "collector/probe/machine/random.h"
#include "collector/probe/machine/startup.h"
#include "collector/probe/schedule/schedule.h"
#include "collector/probe/server.h"

static Int socket_option = -1;
static const HChar *name_option = "";
static Int board_option = -1;
static bool v4_option;

/* The rest of `option`, if it starts with `prefix`. */
static const HChar *after_prefix(const HChar *option, const HChar *prefix)
{
    SizeT length = VG_(strlen)(prefix);
    return VG_STREQN(length, option, prefix) ? option + length : NULL;
}

Bool process_option(const HChar *option)
{
    const HChar *value;
    if ((value = after_prefix(option, "--socket=")))
        socket_option = VG_(strtoull10)(value, NULL);
    else if ((value = after_prefix(option, "--seed=")))
        random_state = VG_(strtoull10)(value, NULL);
    else if ((value = after_prefix(option, "--board=")))
        board_option = VG_(strtoull10)(value, NULL);
    else if ((value = after_prefix(option, "--name=")))
        name_option = value;
    else if ((value = after_prefix(option, "--isa=v4")))
        v4_option = true;
    else if ((value = after_prefix(option, "--stops")))
        stops_init();
    else if ((value = after_prefix(option, "--server")))
        server_enable();
    return value != NULL;
}

static void before_fork(UNUSED ThreadId tid)
{
    channel_before_fork();
    schedule_before_fork();
}

static void after_fork_in_parent(ThreadId tid)
{
    random_after_fork(false);
    channel_after_fork_in_parent();
    schedule_after_fork_in_parent(tid);
}

static void after_fork_in_child(ThreadId tid)
{
    random_after_fork(true);
    channel_after_fork_in_child();
    /* clone may have given it a stack of its own. */
    channel_record(RECORD_STACK_POINTER, VG_(get_SP)(tid), NULL, 0);
}

void process_init(void)
{
    if (socket_option < 0) {
        VG_(printf)("This is a part of fetchline-collect, which starts it.\n");
        VG_(exit)(2);
    }
    cpuid_init(v4_option);
    channel_open(socket_option);
    if (board_option >= 0)
        board_option = schedule_start(board_option);
    VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
}

void process_start(ThreadId tid)
{
    startup_rebuild_stack(tid, name_option);

    SizeT given_bytes = VG_(strnlen)(VG_(args_the_exename), RECORD_MAX_TEXT);
    SizeT file_bytes = VG_(strnlen)(startup_executable(), RECORD_MAX_TEXT);
    uint8_t *tail =
        channel_begin_record(RECORD_PROGRAM, cpuid_model(), given_bytes + 1 + file_bytes);
    VG_(memcpy)(tail, VG_(args_the_exename), given_bytes);
    tail[given_bytes] = '\0';
    VG_(memcpy)(tail + given_bytes + 1, startup_executable(), file_bytes);
    channel_end_record();
}

/* Valgrind passes its own options on to the next image. This changes one of them. */
static void pass_text(const HChar *prefix, const HChar *value, SizeT length)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        HChar **option = VG_(indexXA)(VG_(args_for_valgrind), i);
        if (after_prefix(*option, prefix)) {
            HChar *text = VG_(calloc)("option", 1, VG_(strlen)(prefix) + length + 1);
            *option = VG_(strncat)(VG_(strcpy)(text, prefix), value, length);
        }
    }
}

static void pass_number(const HChar *prefix, ULong value)
{
    HChar text[24];
    pass_text(prefix, text, VG_(sprintf)(text, "%llu", value));
}

/* To the kernel, /proc/self/exe is the probe. */
static void exec_the_program_itself(struct syscall *call, Int path_index)
{
    SysRes page = VG_(am_mmap_anon_float_client)(VKI_PATH_MAX, VKI_PROT_READ | VKI_PROT_WRITE);
    if (sr_isError(page))
        return;
    VG_(strncpy)((HChar *)sr_Res(page), startup_executable(), VKI_PATH_MAX - 1);
    syscall_replace_argument(call, path_index, sr_Res(page));
}

static void before_exec(struct syscall *call, Int path_index)
{
    if (guest_string_is(call->arguments[path_index], "/proc/self/exe"))
        exec_the_program_itself(call, path_index);

    /* Valgrind would put the path in the place of argv[0]. */
    Addr arguments = call->arguments[path_index + 1];
    Addr name = guest_readable(arguments, sizeof(Addr)) ? *(Addr *)arguments : 0;
    SizeT length = guest_string_length(name, RECORD_MAX_TEXT);
    pass_text("--name=", length ? (const HChar *)name : "", length);
    pass_number("--socket=", channel_socket());
    pass_number("--main-stacksize=", stack_allowed_bytes());
    pass_number("--seed=", random_state);
    pass_number("--board=", board_option);
}

/* The loader says only here which library it lacks. */
static void copy_loader_message(const struct syscall *call)
{
    const struct vki_iovec *parts = (const struct vki_iovec *)call->arguments[1];
    if (call->arguments[0] != 2 || !startup_is_in_loader(VG_(get_IP)(call->tid)))
        return;
    static HChar text[RECORD_MAX_TEXT];
    SizeT length = 0;
    for (UWord i = 0; i < call->arguments[2] && guest_readable((Addr)&parts[i], sizeof *parts);
         i++) {
        SizeT bytes = guest_string_length((Addr)parts[i].iov_base,
                                          VG_MIN(parts[i].iov_len, sizeof text - length));
        VG_(memcpy)(text + length, parts[i].iov_base, bytes);
        length += bytes;
    }
    channel_record(RECORD_LOADER, 0, text, length);
}

/* Valgrind itself refuses most calls on its descriptors, but not these. */
static void refuse_engines_descriptor(struct syscall *call)
{
    if ((Int)call->arguments[0] >= VG_(fd_hard_limit))
        syscall_answer(call, -VKI_EBADF);
}

void process_before_syscall(struct syscall *call)
{
    switch (call->number) {
    case __NR_execve:
        before_exec(call, 0);
        break;
    case __NR_execveat:
        before_exec(call, 1);
        break;
    case __NR_clone:
        /* Valgrind would abort. Its first place is no thread's. */
        if (call->arguments[0] & VKI_CLONE_THREAD &&
            (UInt)VG_(count_living_threads)() >= VG_N_THREADS - 1)
            syscall_answer(call, -VKI_EAGAIN);
        break;
    case __NR_writev:
        copy_loader_message(call);
        break;
    case __NR_close:
    case __NR_dup:
    case __NR_dup2:
    case __NR_dup3:
    case __NR_fcntl:
    case __NR_fstat:
    case __NR_newfstatat:
    case __NR_statx:
    case __NR_ioctl:
    case __NR_shutdown:
    case __NR_sendto:
    case __NR_sendmsg:
    case __NR_recvfrom:
    case __NR_recvmsg:
        refuse_engines_descriptor(call);
        break;
    }
}

static bool lists_descriptors(Int directory)
{
    HChar link[32];
    HChar target[64] = "";
    VG_(sprintf)(link, "/proc/self/fd/%d", directory);
    kernel(readlink, (UWord)link, (UWord)target, sizeof target - 1);
    const HChar *name = VG_(strrchr)(target, '/');
    return after_prefix(target, "/proc/") && (VG_STREQ(name, "/fd") || VG_STREQ(name, "/fdinfo"));
}

/* Descriptors are listed in order, and Valgrind's are the highest. */
static void hide_engines_descriptors(struct syscall *call)
{
    for (Word offset = 0; offset < call->result;) {
        const struct vki_dirent64 *entry = (const void *)(call->arguments[1] + offset);
        if (VG_(strtoll10)(entry->d_name, NULL) >= VG_(fd_hard_limit))
            call->result = offset;
        offset += entry->d_reclen;
    }
}

void process_after_syscall(struct syscall *call)
{
    /* In case this was a fork that failed. */
    channel_after_fork_in_parent();
    if (call->number == __NR_getdents64 && lists_descriptors(call->arguments[0]))
        hide_engines_descriptors(call);
}
