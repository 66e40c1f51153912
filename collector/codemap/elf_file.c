#include "collector/codemap/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <zlib.h>

#include "common/util/cleanup.h"

enum {
    MAX_BUILD_ID_BYTES = 64,
};

static char *read_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    if (length < 2 || length > MAX_BUILD_ID_BYTES)
        return NULL;
    GString *hex = g_string_new(NULL);
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(hex, FALSE);
}

struct elf_file *elf_file_open(const char *path)
{
    g_autoptr(elf_file_t) file = g_new0(struct elf_file, 1);
    /* Without O_NONBLOCK, a FIFO at the path would stop the run. */
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file->fd < 0 || fstat(file->fd, &file->status) != 0 || !S_ISREG(file->status.st_mode))
        return NULL;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    const Elf64_Ehdr *header = elf64_getehdr(file->elf);
    if (!header || header->e_machine != EM_X86_64)
        return NULL;
    file->build_id = read_build_id(file->elf);
    return g_steal_pointer(&file);
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    close_fd(&file->fd);
    g_free(file->build_id);
    g_free(file);
}

void elf_file_rest(struct elf_file *file)
{
    g_clear_pointer(&file->elf, elf_end);
}

bool elf_file_map(struct elf_file *file)
{
    struct stat now;
    if (fstat(file->fd, &now) != 0 || now.st_size != file->status.st_size ||
        memcmp(&now.st_mtim, &file->status.st_mtim, sizeof now.st_mtim) != 0)
        return false;
    if (!file->elf)
        file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    return file->elf != NULL;
}

bool elf_file_next_section(const struct elf_file *file, struct section *section)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return false;
    while ((section->handle = elf_nextscn(file->elf, section->handle))) {
        section->header = elf64_getshdr(section->handle);
        if (!section->header || section->header->sh_type == SHT_NOBITS)
            continue;
        section->name = elf_strptr(file->elf, names, section->header->sh_name);
        if (section->name)
            return true;
    }
    return false;
}

bool elf_file_find_section(const struct elf_file *file, const char *name, struct section *section)
{
    *section = (struct section){0};
    while (elf_file_next_section(file, section))
        if (strcmp(section->name, name) == 0)
            return true;
    return false;
}

const void *section_read(const struct section *section, size_t *size)
{
    const Elf_Data *data = elf_getdata(section->handle, NULL);
    *size = data && data->d_buf ? data->d_size : 0;
    return *size ? data->d_buf : NULL;
}

const void *elf_file_read(const struct elf_file *file, size_t index, size_t *size)
{
    return section_read(&(struct section){.handle = elf_getscn(file->elf, index)}, size);
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    struct section section;
    return elf_file_find_section(file, ".debug_info", &section) ||
           elf_file_find_section(file, ".zdebug_info", &section);
}

static uint32_t checksum(const struct elf_file *file)
{
    uint8_t buffer[1 << 16];
    uLong sum = 0;
    ssize_t length;
    for (off_t at = 0; (length = pread(file->fd, buffer, sizeof buffer, at)) > 0; at += length)
        sum = crc32(sum, buffer, (uInt)length);
    return (uint32_t)sum;
}

char *elf_file_sha256(const struct elf_file *file)
{
    uint8_t buffer[1 << 16];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    ssize_t length;
    for (off_t at = 0; (length = pread(file->fd, buffer, sizeof buffer, at)) > 0; at += length)
        g_checksum_update(sum, buffer, length);
    return g_strdup(g_checksum_get_string(sum));
}

/* Opens a candidate, unless it is the file itself or comes from another build. */
static struct elf_file *open_debug(const struct elf_file *file, uint32_t link_checksum,
                                   const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(elf_file_t) debug = elf_file_open(path);
    if (!debug || (debug->status.st_dev == file->status.st_dev &&
                   debug->status.st_ino == file->status.st_ino))
        return NULL;
    bool same_build = file->build_id ? g_strcmp0(file->build_id, debug->build_id) == 0
                                     : checksum(debug) == link_checksum;
    return same_build ? g_steal_pointer(&debug) : NULL;
}

/* Looks in one folder: by build id, by debug link, and under the file's name with ".debug". */
static struct elf_file *search(const struct elf_file *file, const char *path, const char *folder)
{
    GElf_Word link_checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &link_checksum);
    struct elf_file *debug = NULL;
    if (file->build_id) {
        g_autofree char *name =
            g_strdup_printf(".build-id/%.2s/%s.debug", file->build_id, file->build_id + 2);
        debug = open_debug(file, link_checksum, folder, name);
    }
    if (!debug && link)
        debug = open_debug(file, link_checksum, folder, link);
    if (!debug && file->build_id) {
        g_autofree char *base = g_path_get_basename(path);
        g_autofree char *name = g_strconcat(base, ".debug", NULL);
        debug = open_debug(file, link_checksum, folder, name);
    }
    return debug;
}

struct elf_file *elf_file_find_debug(const struct elf_file *file, const char *path,
                                     const char *bundle_root, bool *from_system)
{
    static const char *const folders[] = {".", ".debug", "debug", "usr/lib/debug"};
    g_autofree char *beside = g_path_get_dirname(path);
    const char *roots[] = {beside, bundle_root};

    struct elf_file *debug = search(file, path, "/usr/lib/debug");
    *from_system = debug != NULL;
    for (size_t root = 0; root < G_N_ELEMENTS(roots); root++) {
        for (size_t i = 0; !debug && i < G_N_ELEMENTS(folders); i++) {
            g_autofree char *folder = g_build_filename(roots[root], folders[i], NULL);
            debug = search(file, path, folder);
        }
    }
    return debug;
}
