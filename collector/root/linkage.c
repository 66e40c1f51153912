#include "collector/root/linkage.h"

#include <gelf.h>
#include <string.h>

#include "collector/codemap/elf_file.h"

enum {
    MAX_FOLDERS = 1024, /* in one search path; the rest are ignored */
    MAX_VERSIONS = 4096,
};

static void add_folders(linkage *self, const char *path, const char *search)
{
    char real[PATH_MAX];
    g_autofree char *origin =
        g_path_get_dirname(self->is_program && realpath(path, real) ? real : path);
    g_auto(GStrv) entries = g_strsplit(search, ":", MAX_FOLDERS);
    for (char **entry = entries; *entry; entry++) {
        if (strlen(*entry) >= PATH_MAX)
            continue;
        GString *folder = g_string_new(*entry);
        g_string_replace(folder, "${ORIGIN}", origin, 1);
        g_string_replace(folder, "$ORIGIN", origin, 1);
        g_ptr_array_add(self->folders, g_string_free(folder, FALSE));
    }
}

linkage *linkage_read(const char *path)
{
    g_autoptr(elf_file_t) file = elf_file_open(path);
    if (!file)
        return NULL;
    struct section section;
    linkage *self = g_new(linkage, 1);
    *self = (linkage){.needed = g_ptr_array_new_with_free_func(g_free),
                      .folders = g_ptr_array_new_with_free_func(g_free),
                      .is_program = elf_file_find_section(file, ".interp", &section)};
    size_t size = 0;
    const Elf64_Dyn *entries =
        elf_file_find_section(file, ".dynamic", &section) ? section_read(&section, &size) : NULL;
    const char *rpath = NULL, *runpath = NULL;
    for (size_t i = 0; i < size / sizeof *entries; i++) {
        const char *text = elf_strptr(file->elf, section.header->sh_link, entries[i].d_un.d_val);
        if (entries[i].d_tag == DT_NEEDED && text)
            g_ptr_array_add(self->needed, g_strndup(text, NAME_MAX));
        rpath = entries[i].d_tag == DT_RPATH ? text : rpath;
        runpath = entries[i].d_tag == DT_RUNPATH ? text : runpath;
    }
    self->passes_folders = !runpath;
    if (runpath || rpath)
        add_folders(self, path, runpath ? runpath : rpath);
    return self;
}

void linkage_free(linkage *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->needed);
    g_ptr_array_unref(self->folders);
    g_free(self);
}

bool linkage_needs(const linkage *self, const char *name)
{
    return g_ptr_array_find_with_equal_func(self->needed, name, g_str_equal, NULL);
}

/* The names are the file's, and last until it is closed. */
static void add_versions(GHashTable *names, const struct elf_file *file)
{
    struct section section;
    if (!elf_file_find_section(file, ".gnu.version_d", &section))
        return;
    Elf_Data *data = elf_getdata(section.handle, NULL);
    GElf_Verdef version;
    GElf_Verdaux first;
    for (unsigned i = 0, at = 0; i < MAX_VERSIONS && gelf_getverdef(data, (int)at, &version) &&
                                 gelf_getverdaux(data, (int)(at + version.vd_aux), &first);
         i++, at += version.vd_next) {
        char *name = elf_strptr(file->elf, section.header->sh_link, first.vda_name);
        if (name && !(version.vd_flags & VER_FLG_BASE))
            g_hash_table_add(names, name);
        if (version.vd_next == 0)
            return;
    }
}

int linkage_glibc_release(const char *path)
{
    static const char prefix[] = "GLIBC_2.";
    g_autoptr(elf_file_t) file = elf_file_open(path);
    g_autoptr(GHashTable) versions = g_hash_table_new(NULL, NULL);
    if (file)
        add_versions(versions, file);
    guint64 release = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, versions);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        if (g_str_has_prefix(name, prefix))
            release = MAX(release, g_ascii_strtoull((char *)name + strlen(prefix), NULL, 10));
    return (int)MIN(release, INT_MAX);
}

/* Weak symbols are left out: they are copies of templates, which come and go with the compiler. */
static GHashTable *read_exports(const struct elf_file *file)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    add_versions(names, file);
    struct section section;
    size_t size = 0;
    const Elf64_Sym *symbols =
        elf_file_find_section(file, ".dynsym", &section) ? section_read(&section, &size) : NULL;
    for (size_t i = 0; i < size / sizeof *symbols; i++) {
        char *name = elf_strptr(file->elf, section.header->sh_link, symbols[i].st_name);
        /* Older linkers export marks such as _end, which have no type. */
        if (name && symbols[i].st_shndx != SHN_UNDEF &&
            ELF64_ST_BIND(symbols[i].st_info) == STB_GLOBAL &&
            ELF64_ST_TYPE(symbols[i].st_info) != STT_NOTYPE && !g_str_equal(name, "_init") &&
            !g_str_equal(name, "_fini"))
            g_hash_table_add(names, name);
    }
    return names;
}

bool linkage_is_later(const char *path, const char *other_path)
{
    g_autoptr(elf_file_t) file = elf_file_open(path), other = elf_file_open(other_path);
    if (!file || !other)
        return false;
    g_autoptr(GHashTable) exports = read_exports(file), others = read_exports(other);
    GHashTableIter each;
    g_hash_table_iter_init(&each, others);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        if (!g_hash_table_contains(exports, name))
            return false;
    return g_hash_table_size(others) > 0 && g_hash_table_size(exports) > g_hash_table_size(others);
}
