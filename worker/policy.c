/*
 * The whole policy is in this file, with the reason beside each rule. It has two aims: a job
 * can reach nothing on the host, and sees the same surroundings on every worker, since a program's
 * counts depend on its paths, variables and files. docs/sandbox.md has the threat model.
 */
#include "worker/policy.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/netlink.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "common/protocol/sandbox.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "worker/spool.h"

#define COLLECTOR "bin/fetchline-collect"
#define HELPERS "libexec/fetchline"

static const char *const isolation[] = {
    /* The job has its own processes, mounts, IPC and network. The network is loopback only. */
    "--unshare-all", "--unshare-user",
    /* Nested namespaces would open much of the kernel, and give the job mounts of its own. */
    "--disable-userns",
    /* The job has no terminal to inject input into, and dies when the worker does. */
    "--new-session", "--die-with-parent",
    /* The collector is process 1, which the program cannot signal. */
    "--as-pid-1",
    /* The same identity on every worker. */
    "--uid", "1000", "--gid", "1000", "--hostname", "fetchline", "--chdir", SANDBOX_WORK,
    "--clearenv"};

static const char *const environment[][2] = {
    {"PATH", "/usr/bin:/bin:/usr/sbin:/sbin"},
    {"HOME", SANDBOX_WORK},
    {"USER", "fetchline"},
    {"LOGNAME", "fetchline"},
    {"LANG", "C.UTF-8"},
    {"TZ", "UTC"},
};

/*
 * Read-only. Not the whole of /usr: data directories and checkouts live in /usr/local and
 * /usr/src. Not /etc/ld.so.cache: the loader's search of it would cost more instructions with each
 * package that an operator installs.
 */
static const char *const system_paths[] = {
    "/usr/bin",     "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
    "/usr/include", "/bin",      "/sbin",    "/lib",       "/lib64",       "/etc/alternatives",
};

/* Debian's Java keeps a part of itself here, and has no random numbers or logging without it. */
#define JAVA_SETTINGS "/etc/java-*-openjdk"

static const char *const fixed_files[][2] = {
    /* Servers such as PostgreSQL look up their user, and the name of the loopback. */
    {"/etc/passwd", "fetchline:x:1000:1000:Fetchline job:" SANDBOX_WORK ":/bin/sh\n"},
    {"/etc/group", "fetchline:x:1000:\n"},
    {"/etc/hosts", "127.0.0.1 localhost fetchline\n::1 localhost\n"},
    {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
    /* One processor, as the engine runs one thread at a time. Pools are sized from these. */
    {"/sys/devices/system/cpu/online", "0\n"},
    {"/sys/devices/system/cpu/possible", "0\n"},
    {"/proc/cpuinfo", "processor\t: 0\nmodel name\t: Fetchline\ncpu MHz\t\t: 1000.000\n\n"},
    /* Hosts are sometimes given secrets on the kernel's command line. */
    {"/proc/cmdline", "\n"},
};

/*
 * The system calls that a job may make. Any other returns ENOSYS, which programs take as the cue to
 * fall back. So there is no reaching into another process (ptrace, process_vm_readv, pidfd_getfd),
 * no mounting or joining of namespaces, no keyring, and none of the interfaces in which kernel bugs
 * are most often found (bpf, io_uring, perf_event_open, userfaultfd). clone3 is left out because a
 * filter cannot read its flags.
 */
static const char *const allowed_calls[] = {
    /* Files */
    "access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat "
    "faccessat2 fadvise64 fallocate fchdir fchmod fchmodat fchown fchownat fcntl fdatasync "
    "fgetxattr flistxattr flock fremovexattr fsetxattr fstat fstatfs fsync ftruncate futimesat "
    "getcwd getdents getdents64 getxattr ioctl lchown lgetxattr link linkat listxattr llistxattr "
    "lremovexattr lseek lsetxattr lstat mkdir mkdirat mknod mknodat newfstatat open openat openat2 "
    "pipe pipe2 pread64 preadv preadv2 pwrite64 pwritev pwritev2 read readahead readlink "
    "readlinkat readv removexattr rename renameat renameat2 rmdir sendfile setxattr splice stat "
    "statfs statx symlink symlinkat sync_file_range syncfs tee truncate umask unlink unlinkat "
    "utime utimensat utimes write writev",
    /* Memory */
    "brk get_mempolicy madvise mbind membarrier memfd_create mincore mlock mlock2 mlockall mmap "
    "mprotect mremap msync munlock munlockall munmap set_mempolicy",
    /* Processes, threads and their identity */
    "arch_prctl capget capset execve execveat exit exit_group fork futex get_robust_list getcpu "
    "getegid geteuid getgid getgroups getpgid getpgrp getpid getppid getpriority getresgid "
    "getresuid getrlimit getrusage getsid gettid getuid personality pidfd_open prctl rseq "
    "sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr sched_getparam "
    "sched_getscheduler sched_rr_get_interval sched_setaffinity sched_yield seccomp "
    "set_robust_list set_tid_address setfsgid setfsuid setgid setgroups setpgid setpriority "
    "setregid setresgid setresuid setreuid setrlimit setsid setuid vfork wait4 waitid",
    /* Signals */
    "kill pause pidfd_send_signal restart_syscall rt_sigaction rt_sigpending rt_sigprocmask "
    "rt_sigqueueinfo rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sigaltstack "
    "signalfd signalfd4 tgkill tkill",
    /* Time, and facts about the machine */
    "alarm clock_getres clock_gettime clock_nanosleep getitimer getrandom gettimeofday nanosleep "
    "setitimer sysinfo time timer_create timer_delete timer_getoverrun timer_gettime timer_settime "
    "timerfd_create timerfd_gettime timerfd_settime times uname",
    /* Waiting for events */
    "epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 "
    "inotify_add_watch inotify_init inotify_init1 inotify_rm_watch io_cancel io_destroy "
    "io_getevents io_setup io_submit poll ppoll pselect6 select",
    /* Sockets, once made */
    "accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg "
    "recvmsg sendmmsg sendmsg sendto setsockopt shutdown",
    /* System V and POSIX IPC, which the namespace keeps private */
    "mq_getsetattr mq_notify mq_open mq_timedreceive mq_timedsend mq_unlink msgctl msgget msgrcv "
    "msgsnd semctl semget semop semtimedop shmat shmctl shmdt shmget",
};

enum {
    NEW_NAMESPACES = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC |
                     CLONE_NEWUTS | CLONE_NEWCGROUP,
};

/* Calls that are allowed only with these arguments. */
static const struct {
    int call;
    unsigned count;
    struct scmp_arg_cmp when[2];
} allowed_uses[] = {
    {SCMP_SYS(clone), 1, {{0, SCMP_CMP_MASKED_EQ, NEW_NAMESPACES, 0}}},
    /* A process may set its own limits and read any, but not set the collector's. */
    {SCMP_SYS(prlimit64), 1, {{0, SCMP_CMP_EQ, 0, 0}}},
    {SCMP_SYS(prlimit64), 1, {{2, SCMP_CMP_EQ, 0, 0}}},
    /* Some other families, such as vsock, ignore network namespaces. */
    {SCMP_SYS(socketpair), 1, {{0, SCMP_CMP_EQ, AF_UNIX, 0}}},
    {SCMP_SYS(socket), 1, {{0, SCMP_CMP_EQ, AF_UNIX, 0}}},
    {SCMP_SYS(socket), 1, {{0, SCMP_CMP_EQ, AF_INET, 0}}},
    {SCMP_SYS(socket), 1, {{0, SCMP_CMP_EQ, AF_INET6, 0}}},
    /* getaddrinfo() lists the interfaces. */
    {SCMP_SYS(socket), 2, {{0, SCMP_CMP_EQ, AF_NETLINK, 0}, {2, SCMP_CMP_EQ, NETLINK_ROUTE, 0}}},
};

enum {
    /* Programs size tables and stacks from these, so they are fixed and not inherited. */
    OPEN_FILES = 4096,
    STACK_BYTES = 8 << 20,

    /* A margin, so that the watchdog sees a job pass its limit before the kernel steps in. */
    SPARE_DISK_BYTES = 1 << 20,
    SPARE_MEMORY_BYTES = 256 << 20,
    SPARE_TASKS = 32,
};

struct copied_file {
    char *path;
    int fd;
    const char *mode;
};

struct policy {
    GArray *files; /* of struct copied_file */
    int filter;
};

static int add_rules(scmp_filter_ctx filter)
{
    /* 32-bit and x32 calls have other numbers, and would bypass the rules. */
    int status = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
    for (size_t i = 0; i < G_N_ELEMENTS(allowed_calls); i++) {
        g_auto(GStrv) names = g_strsplit(allowed_calls[i], " ", -1);
        for (char **name = names; *name && status == 0; name++)
            status =
                seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*name), 0);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(allowed_uses) && status == 0; i++)
        status = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, allowed_uses[i].call,
                                        allowed_uses[i].count, allowed_uses[i].when);
    return status;
}

static bool compile_filter(struct policy *policy, GError **error)
{
    if ((policy->filter = spool_create(error)) < 0)
        return false;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int status = filter ? add_rules(filter) : -ENOSYS;
    if (status == 0)
        status = seccomp_export_bpf(filter, policy->filter);
    seccomp_release(filter);
    return status == 0 ||
           fail(error, "internal", "cannot compile the seccomp filter: %s", g_strerror(-status));
}

static void add_file(struct policy *policy, char *path, int fd, const char *mode)
{
    struct copied_file file = {path, fd, mode};
    g_array_append_val(policy->files, file);
}

static bool add_program(struct policy *policy, const char *prefix, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(prefix, name, NULL);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(error, "internal", "cannot open %s: %s. Install Fetchline again.", path,
                    g_strerror(errno));
    add_file(policy, g_build_filename(SANDBOX_PREFIX, name, NULL), fd, "0555");
    return true;
}

static bool add_helpers(struct policy *policy, const char *prefix, GError **error)
{
    g_autofree char *folder = g_build_filename(prefix, HELPERS, NULL);
    g_autoptr(GDir) helpers = g_dir_open(folder, 0, error);
    if (!helpers)
        return false;
    for (const char *name; (name = g_dir_read_name(helpers));) {
        g_autofree char *helper = g_build_filename(HELPERS, name, NULL);
        if (!add_program(policy, prefix, helper, error))
            return false;
    }
    return true;
}

static bool add_fixed_files(struct policy *policy, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_files); i++) {
        int fd = spool_from_text(fixed_files[i][1], error);
        if (fd < 0)
            return false;
        add_file(policy, g_strdup(fixed_files[i][0]), fd, "0444");
    }
    return true;
}

static void clear_file(void *element)
{
    struct copied_file *file = element;
    g_free(file->path);
    close_fd(&file->fd);
}

struct policy *policy_open(const char *prefix, GError **error)
{
    struct policy *policy = g_new(struct policy, 1);
    *policy = (struct policy){g_array_new(FALSE, FALSE, sizeof(struct copied_file)), -1};
    g_array_set_clear_func(policy->files, clear_file);
    if (add_fixed_files(policy, error) && add_program(policy, prefix, COLLECTOR, error) &&
        add_helpers(policy, prefix, error) && compile_filter(policy, error))
        return policy;
    policy_free(policy);
    return NULL;
}

void policy_free(struct policy *policy)
{
    g_array_unref(policy->files);
    close_fd(&policy->filter);
    g_free(policy);
}

G_GNUC_NULL_TERMINATED static void add(GByteArray *options, ...)
{
    va_list words;
    va_start(words, options);
    for (const char *word; (word = va_arg(words, const char *));)
        g_byte_array_append(options, (const guint8 *)word, strlen(word) + 1);
    va_end(words);
}

/* Returns the number that bubblewrap will know `fd` by. */
static char *pass_fd(GArray *fds, int fd)
{
    lseek(fd, 0, SEEK_SET);
    g_array_append_val(fds, fd);
    return g_strdup_printf("%u", fds->len - 1);
}

/* In a root of the job's own, links stand for the worker's folders until the job replaces them. */
static void show_folder(GByteArray *options, const char *path, bool own_root)
{
    g_autofree char *aside = g_strconcat(SANDBOX_WORKER, path, NULL);
    if (!own_root)
        add(options, "--ro-bind-try", path, path, NULL);
    else if (g_file_test(path, G_FILE_TEST_EXISTS))
        add(options, "--ro-bind", path, aside, "--symlink", aside, path, NULL);
}

static void mount_system(GByteArray *options, bool own_root)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++) {
        g_autofree char *target = g_file_read_link(system_paths[i], NULL);
        g_autofree char *aside = g_strconcat(SANDBOX_WORKER, system_paths[i], NULL);
        if (target)
            add(options, "--symlink", target, system_paths[i], NULL);
        else
            show_folder(options, system_paths[i], own_root);
        if (target && own_root)
            add(options, "--symlink", target, aside, NULL);
    }
    __attribute__((cleanup(globfree))) glob_t java = {0};
    glob(JAVA_SETTINGS, 0, NULL, &java);
    for (size_t i = 0; i < java.gl_pathc; i++)
        show_folder(options, java.gl_pathv[i], own_root);
    /* The engine needs procfs. The devices are null, zero, full, the random ones and terminals. */
    add(options, "--proc", "/proc", "--dev", "/dev", NULL);
}

static void copy_files(GByteArray *options, const struct policy *policy, GArray *fds)
{
    for (size_t i = 0; i < policy->files->len; i++) {
        const struct copied_file *file = &g_array_index(policy->files, struct copied_file, i);
        g_autofree char *number = pass_fd(fds, file->fd);
        const char *how = g_str_has_prefix(file->path, "/proc/") ? "--ro-bind-data" : "--file";
        add(options, "--perms", file->mode, how, number, file->path, NULL);
    }
}

/* A job's files are in memory: they have no path on the host, and vanish with the sandbox. */
static void mount_disk(GByteArray *options, const struct job_spec *spec, const char *folder)
{
    g_autofree char *size = g_strdup_printf("%" PRId64, spec->disk + SPARE_DISK_BYTES);
    add(options, "--size", size, "--tmpfs", folder, NULL);
}

static void mount_usual_root(GByteArray *options, const struct policy *policy,
                             const struct job_spec *spec, GArray *fds)
{
    static const char *const folders[] = {SANDBOX_WRITABLE};
    mount_system(options, false);
    copy_files(options, policy, fds);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        mount_disk(options, spec, folders[i]);
    /* These two are file systems in memory as well, and have no size. */
    add(options, "--remount-ro", "/dev", "--remount-ro", "/", NULL);
}

/*
 * The job gains no privilege by it: the collector fills this root with ordinary file operations.
 * Our programs and the worker's system are on read-only mounts, which cannot be moved or covered.
 */
static void mount_own_root(GByteArray *options, const struct policy *policy,
                           const struct job_spec *spec, GArray *fds)
{
    mount_disk(options, spec, "/");
    add(options, "--tmpfs", SANDBOX_PREFIX, "--dir", SANDBOX_WORK, "--dir", "/tmp", NULL);
    mount_system(options, true);
    copy_files(options, policy, fds);
    mount_disk(options, spec, "/dev/shm");
    add(options, "--remount-ro", "/dev", "--remount-ro", SANDBOX_PREFIX, NULL);
    add(options, "--setenv", "LD_AUDIT", SANDBOX_SEAL, NULL);
}

GByteArray *policy_options(const struct policy *policy, const struct job_spec *spec, bool own_root,
                           GArray *fds)
{
    GByteArray *options = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(isolation); i++)
        add(options, isolation[i], NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(environment); i++)
        add(options, "--setenv", environment[i][0], environment[i][1], NULL);
    (own_root ? mount_own_root : mount_usual_root)(options, policy, spec, fds);
    g_autofree char *filter = pass_fd(fds, policy->filter);
    add(options, "--seccomp", filter, NULL);
    return options;
}

/* No limit can be raised above the worker's own. */
static void add_limit(GStrvBuilder *argv, const char *name, int resource, rlim_t soft, rlim_t hard)
{
    struct rlimit own;
    if (getrlimit(resource, &own) == 0)
        hard = MIN(hard, own.rlim_max);
    g_autofree char *word =
        g_strdup_printf("--%s=%ju:%ju", name, (uintmax_t)MIN(soft, hard), (uintmax_t)hard);
    g_strv_builder_add(argv, word);
}

/* Limits are set inside the sandbox. Outside, all of a user's jobs would share one process count.
 */
void policy_add_command(GStrvBuilder *argv, const struct job_spec *spec, const char *argument)
{
    g_strv_builder_add(argv, "prlimit");
    add_limit(argv, "nproc", RLIMIT_NPROC, policy_hard_tasks(spec), policy_hard_tasks(spec));
    add_limit(argv, "nofile", RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES);
    add_limit(argv, "stack", RLIMIT_STACK, STACK_BYTES, RLIM_INFINITY);
    /* Exactly 1 also keeps the kernel from piping a core to the host's crash handler. */
    add_limit(argv, "core", RLIMIT_CORE, 1, 1);
    g_strv_builder_add_many(argv, SANDBOX_PREFIX "/" COLLECTOR, argument, NULL);
}

/* A cgroup is charged for the job's files too. */
int64_t policy_hard_memory(const struct job_spec *spec)
{
    return spec->memory + spec->disk + SPARE_MEMORY_BYTES;
}

int64_t policy_hard_tasks(const struct job_spec *spec)
{
    return spec->processes * SANDBOX_THREADS_PER_PROCESS + SPARE_TASKS;
}
