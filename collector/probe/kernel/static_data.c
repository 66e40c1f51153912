/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind's loader puts every program at the lowest addresses, and keeps a .bss's size in 32 bits.
 * So a large program is moved if it can be, and its .bss is mapped before Valgrind loads the rest.
 */
#include <elf.h>

#include "collector/probe/kernel/mappings.h"

#define LARGE_BYTES (1ULL << 30)

/* How Valgrind's ExeInfo starts. A program that can be moved goes two thirds into the range. */
struct load_request {
    const HChar **arguments;
    Addr lowest, highest;
};

static bool read_segment(Int fd, const Elf64_Ehdr *header, UInt index, Elf64_Phdr *segment)
{
    *segment = (Elf64_Phdr){0};
    return kernel(pread64, fd, (UWord)segment, sizeof *segment,
                  header->e_phoff + index * sizeof *segment) == sizeof *segment &&
           segment->p_type == PT_LOAD;
}

static Addr end_of_segments(Int fd, const Elf64_Ehdr *header)
{
    Addr end = 0;
    Elf64_Phdr segment;
    for (UInt i = 0; i < header->e_phnum; i++)
        if (read_segment(fd, header, i, &segment))
            end = VG_MAX(end, segment.p_vaddr + segment.p_memsz);
    return end;
}

static void map_zeroes(const HChar *name, const Elf64_Phdr *segment, Addr base)
{
    Addr start = VG_PGROUNDUP(base + segment->p_vaddr + segment->p_filesz);
    Addr end = VG_PGROUNDUP(base + segment->p_vaddr + segment->p_memsz);
    if (end <= start)
        return;
    const HChar *problem = NULL;
    if (!mappings_are_vacant(start, end - start))
        problem = "would cover the profiler. Build it with -fPIE -pie, which can be put elsewhere";
    else if (sr_isError(VG_(am_mmap_anon_fixed_client)(start, end - start,
                                                       VKI_PROT_READ | VKI_PROT_WRITE)))
        problem = "is more than this machine lets a process have";
    if (problem) {
        VG_(printf)("The %lu MiB of static data of %s %s.\n", (end - start) >> 20, name, problem);
        VG_(exit)(126);
    }
}

Int REAL(VG_(load_ELF))(Int fd, const HChar *name, struct load_request *request);
Int WRAP(VG_(load_ELF))(Int fd, const HChar *name, struct load_request *request)
{
    Elf64_Ehdr header = {0};
    kernel(pread64, fd, (UWord)&header, sizeof header, 0);
    Addr end = header.e_ident[EI_CLASS] == ELFCLASS64 ? end_of_segments(fd, &header) : 0;
    if (end < LARGE_BYTES)
        return REAL(VG_(load_ELF))(fd, name, request);

    Addr base = 0;
    if (header.e_type == ET_DYN) {
        base = HIGH_START;
        request->lowest = 0;
        request->highest = base / 2 * 3;
    }
    Elf64_Phdr segment;
    for (UInt i = 0; i < header.e_phnum; i++)
        if (read_segment(fd, &header, i, &segment))
            map_zeroes(name, &segment, base);
    return REAL(VG_(load_ELF))(fd, name, request);
}
