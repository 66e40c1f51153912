#include "collector/root/linkage.h"

#include <gelf.h>
#include <string.h>

#include "collector/codemap/elf_file.h"

enum {
    MAX_FOLDERS = 1024, /* in one search path; the rest are ignored */
    MAX_VERSIONS = 4096,
    MAX_NAME_BYTES = 1024, /* longer names are told apart by their start */
};

static void add_folders(linkage *self, const char *path, const char *search)
{
    char real[PATH_MAX];
    g_autofree char *origin =
        g_path_get_dirname(self->loader && realpath(path, real) ? real : path);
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
    size_t size = 0;
    const char *loader =
        elf_file_find_section(file, ".interp", &section) ? section_read(&section, &size) : NULL;
    linkage *self = g_new(linkage, 1);
    *self = (linkage){.needed = g_ptr_array_new_with_free_func(g_free),
                      .folders = g_ptr_array_new_with_free_func(g_free),
                      .loader = g_strndup(loader, MIN(size, PATH_MAX))};
    size = 0;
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
    g_free(self->loader);
    g_free(self);
}

bool linkage_needs(const linkage *self, const char *name)
{
    return g_ptr_array_find_with_equal_func(self->needed, name, g_str_equal, NULL);
}

static void add_name(GHashTable *names, const struct elf_file *file, const struct section *section,
                     size_t offset)
{
    const char *name = elf_strptr(file->elf, section->header->sh_link, offset);
    if (name && *name)
        g_hash_table_add(names, g_strndup(name, MAX_NAME_BYTES));
}

static void add_defined_versions(GHashTable *names, const struct elf_file *file)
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
        if (!(version.vd_flags & VER_FLG_BASE))
            add_name(names, file, &section, first.vda_name);
        if (version.vd_next == 0)
            return;
    }
}

static void add_needed_versions(GHashTable *names, const struct elf_file *file)
{
    struct section section;
    if (!elf_file_find_section(file, ".gnu.version_r", &section))
        return;
    Elf_Data *data = elf_getdata(section.handle, NULL);
    GElf_Verneed library;
    GElf_Vernaux version;
    for (unsigned count = 0, at = 0;
         count++ < MAX_VERSIONS && gelf_getverneed(data, (int)at, &library);
         at += library.vn_next) {
        for (unsigned i = 0, next = at + library.vn_aux;
             i < library.vn_cnt && count++ < MAX_VERSIONS &&
             gelf_getvernaux(data, (int)next, &version);
             i++, next += version.vna_next)
            add_name(names, file, &section, version.vna_name);
        if (library.vn_next == 0)
            return;
    }
}

static void add_symbols(GHashTable *names, const struct elf_file *file,
                        bool (*is_wanted)(const Elf64_Sym *symbol))
{
    struct section section;
    size_t size = 0;
    const Elf64_Sym *symbols =
        elf_file_find_section(file, ".dynsym", &section) ? section_read(&section, &size) : NULL;
    for (size_t i = 0; i < size / sizeof *symbols; i++)
        if (is_wanted(&symbols[i]))
            add_name(names, file, &section, symbols[i].st_name);
}

static bool is_defined(const Elf64_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF;
}

static bool is_undefined(const Elf64_Sym *symbol)
{
    return symbol->st_shndx == SHN_UNDEF;
}

static bool is_variable(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
           ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL;
}

void linkage_add_exports(GHashTable *names, const char *path)
{
    g_autoptr(elf_file_t) file = elf_file_open(path);
    if (!file)
        return;
    add_defined_versions(names, file);
    add_symbols(names, file, is_defined);
}

void linkage_add_imports(GHashTable *names, const char *path)
{
    g_autoptr(elf_file_t) file = elf_file_open(path);
    if (!file)
        return;
    add_needed_versions(names, file);
    add_symbols(names, file, is_undefined);
    /* A program defines its own copies of the libraries' variables that it uses. */
    struct section section;
    if (elf_file_find_section(file, ".interp", &section))
        add_symbols(names, file, is_variable);
}

int linkage_glibc_release(const char *path)
{
    static const char prefix[] = "GLIBC_2.";
    g_autoptr(elf_file_t) file = elf_file_open(path);
    g_autoptr(GHashTable) versions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (file)
        add_defined_versions(versions, file);
    guint64 release = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, versions);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        if (g_str_has_prefix(name, prefix))
            release = MAX(release, g_ascii_strtoull((char *)name + strlen(prefix), NULL, 10));
    return (int)MIN(release, INT_MAX);
}
