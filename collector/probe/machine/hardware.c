/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/hardware.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/machine/cpuid.h"
#include "collector/probe/machine/memory_map.h"
#include "collector/probe/machine/random.h"

#define MEMORY_BYTES (8ULL << 30)

enum {
    O_CLOEXEC = 02000000,
    MFD_CLOEXEC = 1
};

static const HChar *processor_list(void)
{
    return "0\n";
}

/* It agrees with cpuid. */
static const HChar *processor_description(void)
{
    static HChar text[512];
    VG_(strcpy)
    (text, "processor\t: 0\nmodel name\t: Valgrind\ncpu MHz\t\t: 1000.000\n"
           "physical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\ncpu cores\t: 1\n"
           "flags\t\t:");
    cpuid_append_flags(text);
    return VG_(strcat)(text, "\n\n");
}

static const HChar *random_uuid(void)
{
    static HChar text[40];
    UShort parts[8];
    random_fill(parts, sizeof parts);
    VG_(sprintf)
    (text, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x\n", parts[0], parts[1], parts[2],
     parts[3] & 0xfffU, (parts[4] & 0x3fffU) | 0x8000, parts[5], parts[6], parts[7]);
    return text;
}

static const HChar *boot_id(void)
{
    return "00000000-0000-4000-8000-000000000001\n";
}

static const struct {
    const HChar *path;
    const HChar *(*contents)(void);
} files[] = {
    {"/proc/cpuinfo", processor_description},
    {"/proc/self/maps", memory_map_describe},
    {"/proc/sys/kernel/random/boot_id", boot_id},
    {"/proc/sys/kernel/random/uuid", random_uuid},
    {"/sys/devices/system/cpu/online", processor_list},
    {"/sys/devices/system/cpu/possible", processor_list},
    {"/sys/devices/system/cpu/present", processor_list},
};

/*
 * With virtual time, these are fixed too. Runtimes read them to size their heaps and pools, and the
 * real ones differ for each sandbox, or from one moment to the next.
 */
static const struct {
    const HChar *path, *text;
} steady_files[] = {
    {"/proc/cgroups", "#subsys_name\thierarchy\tnum_cgroups\tenabled\n"},
    {"/proc/self/cgroup", "0::/\n"},
    {"/proc/self/mountinfo", "1 1 0:1 / / rw - rootfs rootfs rw\n"},
    {"/proc/meminfo", "MemTotal:        8388608 kB\nMemFree:         4194304 kB\n"
                      "MemAvailable:    4194304 kB\nBuffers:               0 kB\n"
                      "Cached:                0 kB\nActive:                0 kB\n"
                      "Inactive:              0 kB\nSwapTotal:             0 kB\n"
                      "SwapFree:              0 kB\nShmem:                 0 kB\n"
                      "Hugepagesize:       2048 kB\n"},
    {"/proc/stat", "cpu  0 0 0 360000 0 0 0 0 0 0\ncpu0 0 0 0 360000 0 0 0 0 0 0\nintr 0\nctxt 0\n"
                   "btime 1893452400\nprocesses 1\nprocs_running 1\nprocs_blocked 0\n"},
};

/* NULL if the file is the host's. */
static const HChar *find_contents(Addr path)
{
    for (UInt i = 0; i < LENGTH(files); i++)
        if (guest_string_is(path, files[i].path))
            return files[i].contents();
    for (UInt i = 0; clock_is_virtual() && i < LENGTH(steady_files); i++)
        if (guest_string_is(path, steady_files[i].path))
            return steady_files[i].text;
    return NULL;
}

static void open_stand_in(struct syscall *call, Addr path, UWord flags)
{
    const HChar *text = find_contents(path);
    if (!text)
        return;
    Word fd = kernel(memfd_create, (UWord) "machine", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (fd >= 0)
        kernel(pwrite64, fd, (UWord)text, VG_(strlen)(text), 0);
    syscall_answer(call, fd);
}

static void give_affinity(struct syscall *call)
{
    ULong *mask = (ULong *)call->arguments[2];
    if (call->arguments[1] >= sizeof *mask && guest_writable((Addr)mask, sizeof *mask)) {
        *mask = 1;
        syscall_answer(call, sizeof *mask);
    }
}

void hardware_before_syscall(struct syscall *call)
{
    switch (call->number) {
    case __NR_open:
        open_stand_in(call, call->arguments[0], call->arguments[1]);
        break;
    case __NR_openat:
        open_stand_in(call, call->arguments[1], call->arguments[2]);
        break;
    case NR_OPENAT2:
        if (guest_readable(call->arguments[2], sizeof(UWord)))
            open_stand_in(call, call->arguments[1], *(const UWord *)call->arguments[2]);
        break;
    case __NR_sched_getaffinity:
        give_affinity(call);
        break;
    case __NR_sched_setaffinity:
        syscall_answer(call, 0);
        break;
    }
}

void hardware_after_syscall(struct syscall *call)
{
    if (call->result != 0)
        return;
    if (call->number == __NR_getcpu) {
        for (Int i = 0; i < 2; i++)
            if (call->arguments[i])
                *(UInt *)call->arguments[i] = 0;
    } else if (call->number == __NR_sysinfo) {
        struct vki_sysinfo *info = (struct vki_sysinfo *)call->arguments[0];
        *info = (struct vki_sysinfo){.uptime = info->uptime,
                                     .totalram = MEMORY_BYTES,
                                     .freeram = MEMORY_BYTES / 2,
                                     .procs = 1,
                                     .mem_unit = 1};
    }
}
