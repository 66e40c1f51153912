/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tool of the build: unpin ARCHIVE COPY. It copies Valgrind's core so that it can be linked above
 * 2 GiB, out of the way of a program's static data. Its C code allows that already, but its
 * assembly has a few 32-bit addresses. Any that this tool does not know stays, and then the link
 * fails.
 */
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* How Valgrind's entry point finds its stack, and the same by the distance from the instruction. */
static const char move_to_rdi[] = {0x48, (char)0xc7, (char)0xc7};
static const char address_to_rdi[] = {0x48, (char)0x8d, 0x3d};

/* `place` is the address in the section. Nothing unwinds the probe, or runs Valgrind's dispatcher.
 */
static void unpin(Elf64_Rela *relocation, const char *member, const char *section, char *place)
{
    Elf64_Xword symbol = ELF64_R_SYM(relocation->r_info);
    char *opcode = place - sizeof move_to_rdi;
    if (g_str_equal(section, ".eh_frame") || strstr(member, "dispatch-amd64-linux")) {
        relocation->r_info = ELF64_R_INFO(symbol, R_X86_64_NONE);
    } else if (strstr(member, "m_main") && memcmp(opcode, move_to_rdi, sizeof move_to_rdi) == 0) {
        memcpy(opcode, address_to_rdi, sizeof address_to_rdi);
        relocation->r_info = ELF64_R_INFO(symbol, R_X86_64_PC32);
        relocation->r_addend -= (Elf64_Sxword)sizeof(int32_t);
    }
}

/* `bytes` are the member's in the copy, where they may be at any alignment. */
static void unpin_member(Elf *member, char *bytes)
{
    size_t names;
    if (elf_getshdrstrndx(member, &names) != 0)
        return;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(member, each));) {
        GElf_Shdr table, target;
        if (!gelf_getshdr(each, &table) || table.sh_type != SHT_RELA ||
            !gelf_getshdr(elf_getscn(member, table.sh_info), &target) ||
            !(target.sh_flags & SHF_ALLOC))
            continue;
        for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Rela)) {
            Elf64_Rela relocation;
            memcpy(&relocation, bytes + table.sh_offset + at, sizeof relocation);
            Elf64_Xword type = ELF64_R_TYPE(relocation.r_info);
            if (type != R_X86_64_32 && type != R_X86_64_32S)
                continue;
            unpin(&relocation, elf_getarhdr(member)->ar_name,
                  elf_strptr(member, names, target.sh_name),
                  bytes + target.sh_offset + relocation.r_offset);
            memcpy(bytes + table.sh_offset + at, &relocation, sizeof relocation);
        }
    }
}

int main(int argc, char **argv)
{
    g_assert(argc == 3);
    g_autofree char *copy = NULL;
    size_t size;
    g_autoptr(GError) error = NULL;
    if (g_file_get_contents(argv[1], &copy, &size, &error)) {
        elf_version(EV_CURRENT);
        int fd = open(argv[1], O_RDONLY);
        Elf *archive = elf_begin(fd, ELF_C_READ, NULL), *member;
        for (Elf_Cmd next = ELF_C_READ; (member = elf_begin(fd, next, archive)); elf_end(member)) {
            unpin_member(member, copy + elf_getbase(member));
            next = elf_next(member);
        }
        g_file_set_contents(argv[2], copy, (gssize)size, &error);
    }
    if (error)
        g_printerr("unpin: %s\n", error->message);
    return error != NULL;
}
