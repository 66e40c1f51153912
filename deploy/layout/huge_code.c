/*
 * Moves a program's code to 2 MiB pages as it starts. Link this file into the program, with
 *
 *     -Wl,-z,separate-code -Wl,-z,max-page-size=0x200000
 *
 * so that nothing else lies on those pages. Few kernels map a file with huge pages, so the code is
 * replaced by an anonymous copy. Where a step fails, the code stays as it is.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static const uintptr_t HUGE_BYTES = 2 << 20;

static uintptr_t round_up(uintptr_t bytes)
{
    return (bytes + HUGE_BYTES - 1) & -HUGE_BYTES;
}

/* Segments are listed by address. */
static int has_its_pages_alone(const struct dl_phdr_info *program, const Elf64_Phdr *code)
{
    const Elf64_Phdr *next = code + 1;
    return (program->dlpi_addr + code->p_vaddr) % HUGE_BYTES == 0 && next->p_type == PT_LOAD &&
           next->p_vaddr - code->p_vaddr >= round_up(code->p_memsz);
}

static void replace(char *code, size_t bytes)
{
    size_t size = round_up(bytes);
    char *room = (char *)mmap(NULL, size + HUGE_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return;
    char *copy = room + -(uintptr_t)room % HUGE_BYTES;
    if (madvise(copy, size, MADV_HUGEPAGE) == 0 &&
        mprotect(memcpy(copy, code, bytes), size, PROT_READ | PROT_EXEC) == 0)
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, code);
    munmap(room, size + HUGE_BYTES);
}

/* The first module is the program. */
static int move_program(struct dl_phdr_info *program, size_t size, void *data)
{
    (void)size, (void)data;
    for (int i = 0; i + 1 < program->dlpi_phnum; i++) {
        const Elf64_Phdr *code = &program->dlpi_phdr[i];
        if (code->p_type == PT_LOAD && (code->p_flags & PF_X) && has_its_pages_alone(program, code))
            replace((char *)(program->dlpi_addr + code->p_vaddr), code->p_memsz);
    }
    return 1;
}

__attribute__((constructor(101))) static void move_code_to_huge_pages(void)
{
    dl_iterate_phdr(move_program, NULL);
}
