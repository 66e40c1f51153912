/*
 * An x86-64 ELF file, held by descriptor so that it may be deleted meanwhile. It is read, and not
 * mapped, while the program runs: the program may truncate it.
 */
#pragma once

#include <glib.h>
#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

struct elf_file {
    int fd;
    Elf *elf;
    struct stat status; /* when it was opened */
    char *build_id;     /* in hexadecimal, or NULL */
};

/* NULL unless the path is such a file. */
struct elf_file *elf_file_open(const char *path);
void elf_file_close(struct elf_file *file);

typedef struct elf_file elf_file_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(elf_file_t, elf_file_close)

/* Drops what has been read, and keeps only the descriptor. */
void elf_file_rest(struct elf_file *file);

/* Maps a resting file, once nothing will truncate it. False if it has been written to. */
bool elf_file_map(struct elf_file *file);

struct section {
    Elf_Scn *handle;
    const Elf64_Shdr *header;
    const char *name;
};

/* Steps a zeroed `section` through those that have contents. False after the last. */
bool elf_file_next_section(const struct elf_file *file, struct section *section);
bool elf_file_find_section(const struct elf_file *file, const char *name, struct section *section);

/* The contents of section number `index`, or NULL and a size of 0. */
const void *elf_file_read(const struct elf_file *file, size_t index, size_t *size);
const void *section_read(const struct section *section, size_t *size);

/* A number in a section's contents, at any alignment. */
static inline uint32_t read_32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

bool elf_file_has_dwarf(const struct elf_file *file);

char *elf_file_sha256(const struct elf_file *file);

/* The file with the symbols and debug information that were stripped from `file`, or NULL. */
struct elf_file *elf_file_find_debug(const struct elf_file *file, const char *path,
                                     const char *bundle_root, bool *from_system);
