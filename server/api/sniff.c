#include "server/api/sniff.h"

#include <elf.h>

enum {
    MAX_PATH_BYTES = 4096
};

#define SIGNATURE(offset, bytes, what, is_archive)                                                 \
    {offset, bytes, sizeof(bytes) - 1, what, is_archive}

static const struct signature {
    off_t offset;
    const char *bytes;
    size_t size;
    const char *what;
    bool is_archive;
} signatures[] = {
    SIGNATURE(0, "\xcf\xfa\xed\xfe", "a Mach-O file, for macOS", false),
    SIGNATURE(0, "\xce\xfa\xed\xfe", "a Mach-O file, for macOS", false),
    SIGNATURE(0, "\xca\xfe\xba\xbe", "a universal Mach-O file for macOS, or a Java class", false),
    SIGNATURE(0, "MZ", "a PE file, for Windows", false),
    SIGNATURE(0, "\0asm", "a WebAssembly module", false),
    SIGNATURE(0, "!<arch>\n", "a static library", false),
    SIGNATURE(0, "#!", "a script", false),
    SIGNATURE(0, "version https://git-lfs", "a Git LFS pointer", false),
    SIGNATURE(0, "\x1f\x8b", "a gzip archive", true),
    SIGNATURE(0, "\3757zXZ", "an xz archive", true),
    SIGNATURE(0, "\x28\xb5\x2f\xfd", "a zstd archive", true),
    SIGNATURE(0, "PK\3\4", "a zip archive", true),
    SIGNATURE(257, "ustar", "a tar archive", true),
};

static bool read_at(const struct form_file *file, void *bytes, size_t size, uint64_t offset)
{
    return offset < file->spool.bytes &&
           pread(file->spool.fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool has_bytes(const struct form_file *file, off_t offset, const char *bytes, size_t size)
{
    char found[32];
    return read_at(file, found, size, offset) && memcmp(found, bytes, size) == 0;
}

static const struct signature *find_signature(const struct form_file *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (has_bytes(file, signatures[i].offset, signatures[i].bytes, signatures[i].size))
            return &signatures[i];
    return NULL;
}

static bool is_elf(const struct form_file *file)
{
    return has_bytes(file, 0, ELFMAG, SELFMAG);
}

static bool check_was_sent(const struct form_file *file, const char *field, const char *code,
                           GError **error)
{
    if (file->spool.bytes == 0)
        return fail(error, code, "%s is an empty file", field);
    char text[MAX_PATH_BYTES + 1] = "";
    if (!file->name && file->spool.bytes <= MAX_PATH_BYTES &&
        read_at(file, text, file->spool.bytes, 0) &&
        g_utf8_validate_len(text, file->spool.bytes, NULL))
        return fail(
            error, code,
            "%s is the text \"%.200s\", not a file: with curl, put @ before the path, as in "
            "-F %s=@%.200s",
            field, text, field, text);
    return true;
}

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_386:
        return "x86";
    case EM_X86_64:
        return "x86-64";
    case EM_ARM:
        return "ARM";
    case EM_AARCH64:
        return "AArch64";
    case EM_RISCV:
        return "RISC-V";
    case EM_PPC64:
        return "POWER";
    case EM_S390:
        return "IBM Z";
    default:
        return "another processor";
    }
}

static bool fail_truncated(GError **error)
{
    return fail(error, "bad_binary", "binary is an ELF file that is truncated or damaged");
}

static bool check_segments(const struct form_file *file, const Elf64_Ehdr *header, GError **error)
{
    if (header->e_phnum == 0 || header->e_phentsize != sizeof(Elf64_Phdr))
        return fail_truncated(error);
    bool has_code = false;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_at(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment))
            return fail_truncated(error);
        if (segment.p_type != PT_LOAD || segment.p_filesz == 0)
            continue;
        if (segment.p_offset > file->spool.bytes ||
            segment.p_filesz > file->spool.bytes - segment.p_offset)
            return fail_truncated(error);
        has_code = has_code || segment.p_flags & PF_X;
    }
    return has_code ||
           fail(error, "bad_binary",
                "binary holds no code, like a file of debug information: send the program");
}

static bool check_elf(const struct form_file *file, GError **error)
{
    Elf64_Ehdr header = {0};
    if (!read_at(file, &header, sizeof(Elf32_Ehdr), 0))
        return fail_truncated(error);
    bool is_64 = header.e_ident[EI_CLASS] == ELFCLASS64;
    bool is_big = header.e_ident[EI_DATA] == ELFDATA2MSB;
    if (!is_64 || is_big || header.e_machine != EM_X86_64)
        return fail(error, "bad_binary",
                    "binary is a %s ELF file for %s: build it for 64-bit x86-64",
                    is_64 ? "64-bit" : "32-bit",
                    machine_name(is_big ? GUINT16_FROM_BE(header.e_machine) : header.e_machine));
    if (!read_at(file, &header, sizeof header, 0))
        return fail_truncated(error);
    if (header.e_type == ET_REL)
        return fail(error, "bad_binary", "binary is an object file: link it into a program");
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return fail(error, "bad_binary",
                    "binary is a core dump or another ELF file that cannot run");
    if (header.e_entry == 0)
        return fail(
            error, "bad_binary",
            "binary is a shared library: send it in a bundle, with a program that calls it");
    return check_segments(file, &header, error);
}

bool sniff_binary(const struct form_file *file, GError **error)
{
    if (is_elf(file))
        return check_elf(file, error);
    if (!check_was_sent(file, "binary", "bad_binary", error))
        return false;
    const struct signature *signature = find_signature(file);
    if (!signature)
        return fail(error, "bad_binary", "binary is not an ELF file: send an x86-64 Linux program");
    return fail(error, "bad_binary", "binary is %s, not an x86-64 Linux ELF program%s",
                signature->what, signature->is_archive ? ": send it as bundle, with command" : "");
}

bool sniff_archive(const struct form_file *file, const char *field, GError **error)
{
    g_autofree char *code = g_strconcat("bad_", field, NULL);
    if (is_elf(file))
        return fail(error, code, "%s is an ELF file, not an archive: %s", field,
                    g_str_equal(field, "runtime") ? "pack it with tar -czhPf"
                                                  : "send it as binary");
    return check_was_sent(file, field, code, error);
}
