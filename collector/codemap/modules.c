/* Opens each mapped file once, and reads at once all that names its functions. */
#include "collector/codemap/modules.h"

#include <string.h>

#include "collector/codemap/names.h"

enum {
    /* Descriptors kept until the run ends. Modules past it have names, and no lines or hashes. */
    MAX_HELD_FILES = 256,
    MAX_COMPILER_BYTES = 256,
};

static void make_slots(struct module_state *module)
{
    g_free(module->slots);
    module->slots = g_new0(uint32_t, 2 * module->symbols.table->len);
}

struct module_state *module_new(struct codemap *codemap, const char *name)
{
    struct module_state *module = g_new0(struct module_state, 1);
    module->public.id = codemap->modules->len;
    module->public.name = names_intern(codemap->strings, name);
    module->segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    symbols_init(&module->symbols);
    make_slots(module);
    g_ptr_array_add(codemap->modules, module);
    return module;
}

Dwarf *module_open_dwarf(struct module_state *module)
{
    /* This comes first, since it stops the thread that may be mapping the same file. */
    Dwarf *dwarf = dwarf_file_open(module->dwarf);
    return dwarf && elf_file_map(module->file) ? dwarf : NULL;
}

const uint8_t *module_code(const struct module_state *module, uint64_t offset, uint64_t size)
{
    size_t file_size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(module->file->elf, &file_size);
    for (size_t i = 0; file && i < module->segments->len; i++) {
        const struct segment *segment = &g_array_index(module->segments, struct segment, i);
        uint64_t at = segment->file_offset + (offset - segment->offset);
        if (offset - segment->offset < segment->size && at < file_size && size <= file_size - at)
            return file + at;
    }
    return NULL;
}

void module_close_files(struct module_state *module)
{
    g_clear_pointer(&module->dwarf, dwarf_file_free);
    g_clear_pointer(&module->file, elf_file_close);
    g_clear_pointer(&module->debug, elf_file_close);
}

void module_free(struct module_state *module)
{
    g_array_unref(module->segments);
    symbols_clear(&module->symbols);
    g_free(module->slots);
    module_close_files(module);
    source_map_free(module->sources);
    g_clear_pointer(&module->granules, g_hash_table_unref);
    g_free(module);
}

static void read_segments(struct module_state *module, const struct elf_file *file)
{
    size_t count;
    const Elf64_Phdr *headers = elf64_getphdr(file->elf);
    if (!headers || elf_getphdrnum(file->elf, &count) != 0)
        return;
    for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
        if (header->p_type != PT_LOAD)
            continue;
        struct segment segment = {header->p_offset, header->p_filesz, header->p_vaddr};
        bool executable = header->p_flags & PF_X;
        g_array_insert_val(module->segments, executable ? 0 : module->segments->len, segment);
        /* These bound the code of a file that has no section headers. */
        uint64_t start = header->p_vaddr, end = start + header->p_memsz;
        if (elf64_getehdr(file->elf)->e_type == ET_EXEC) {
            module->fixed_start = module->fixed_end ? MIN(module->fixed_start, start) : start;
            module->fixed_end = MAX(module->fixed_end, end + 1);
        }
        if (executable) {
            symbols_add(&module->symbols, (struct symbol){start, start, .kind = SYMBOL_BOUNDARY});
            symbols_add(&module->symbols, (struct symbol){end, end, .kind = SYMBOL_BOUNDARY});
        }
    }
}

static const char *read_soname(const struct elf_file *file)
{
    struct section section;
    if (!elf_file_find_section(file, ".dynamic", &section))
        return NULL;
    size_t size;
    const Elf64_Dyn *entries = section_read(&section, &size);
    for (size_t i = 0; i < size / sizeof *entries; i++)
        if (entries[i].d_tag == DT_SONAME)
            return elf_strptr(file->elf, section.header->sh_link, entries[i].d_un.d_val);
    return NULL;
}

/* libz.so.1.2.13 is libz.so.1, so that its functions keep their identity in the next release. */
static char *module_name(const char *path, const struct elf_file *file)
{
    g_autofree char *base = g_path_get_basename(path);
    const char *soname = file ? read_soname(file) : NULL;
    if (soname && *soname && g_str_has_prefix(base, soname) && base[strlen(soname)] == '.')
        return g_strdup(soname);
    return strcmp(base, "main") == 0 ? g_strdup("./main") : g_steal_pointer(&base);
}

static bool has_prefix_among(const char *path, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(path, *prefixes))
            return true;
    return false;
}

/* Before 1.73, rustc did not sign its work. */
static enum toolchain find_toolchain(const struct symbols *symbols, const struct elf_file *file)
{
    static const char signature[] = "rustc version";
    if (symbols->go)
        return TOOLCHAIN_GO;
    struct section section;
    size_t size = 0;
    const void *comment =
        elf_file_find_section(file, ".comment", &section) ? section_read(&section, &size) : NULL;
    if (comment && memmem(comment, size, signature, strlen(signature)))
        return TOOLCHAIN_RUST;
    for (size_t i = 0; i < symbols->table->len; i++)
        if (g_strcmp0(symbols_at(symbols, i)->name, "rust_eh_personality") == 0)
            return TOOLCHAIN_RUST;
    return TOOLCHAIN_OTHER;
}

/* Each compiler and linker that had a part in the file adds a string to this section. */
static char *find_compiler(const struct elf_file *file)
{
    struct section section;
    size_t size = 0;
    const char *comment =
        elf_file_find_section(file, ".comment", &section) ? section_read(&section, &size) : NULL;
    size = MIN(size, MAX_COMPILER_BYTES);
    GString *names = g_string_new(NULL);
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strnlen(comment + at, size - at);
        if (length > 0)
            g_string_append_printf(names, "%s%.*s", names->len ? "; " : "", (int)length,
                                   comment + at);
    }
    return g_string_free(names, names->len == 0);
}

void codemap_set_origins(struct codemap *codemap, struct origins origins)
{
    codemap->origins = origins;
}

static enum origin origin_of(const struct codemap *codemap, const char *path)
{
    static const char *const system[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", NULL};
    if (codemap->origins.of)
        return codemap->origins.of(path, codemap->origins.data);
    /* The engine's library is installed with Fetchline, which can be anywhere. */
    return has_prefix_among(path, system) ||
                   g_str_has_suffix(path, "/vgpreload_core-amd64-linux.so")
               ? ORIGIN_MACHINE
               : ORIGIN_BUILD;
}

static void read_file(struct codemap *codemap, struct module_state *module, const char *path,
                      struct elf_file *opened)
{
    g_autoptr(elf_file_t) file = opened, debug = NULL;
    enum origin origin = origin_of(codemap, path);
    module->public.system = origin != ORIGIN_BUILD;
    /* Many libraries of conda and of musl have no build id. */
    g_autofree char *sha256 = origin == ORIGIN_BROUGHT ? elf_file_sha256(file) : NULL;
    module->public.sha256 = names_intern(codemap->strings, sha256);
    g_autofree char *compiler = origin == ORIGIN_BUILD ? find_compiler(file) : NULL;
    module->public.compiler = names_intern(codemap->strings, compiler);
    module->public.build_id = names_intern(codemap->strings, file->build_id);
    module->public.stripped = (module->public.main || !module->public.system) &&
                              !elf_file_find_section(file, ".symtab", &(struct section){0});

    bool has_dwarf = elf_file_has_dwarf(file), from_system = false;
    if (!has_dwarf)
        debug = elf_file_find_debug(file, path, codemap->bundle_root, &from_system);
    read_segments(module, file);
    symbols_read_elf(&module->symbols, file, debug);
    if (module->public.main || !module->public.system)
        module->public.toolchain = find_toolchain(&module->symbols, file);

    /* The system's debug files give only names: to unpack libc's takes longer than a short run. */
    has_dwarf |= debug && !from_system && elf_file_has_dwarf(debug);
    if ((!has_dwarf && module->public.system) || codemap->held_files >= MAX_HELD_FILES)
        return;
    codemap->held_files++;
    elf_file_rest(module->file = g_steal_pointer(&file));
    if (!has_dwarf)
        return;
    if (debug) {
        codemap->held_files++;
        elf_file_rest(module->debug = g_steal_pointer(&debug));
    }
    module->dwarf = dwarf_file_new(module->debug ? module->debug : module->file);
    /*
     * The thread takes a pid. The probe waits while a file that is not the system's is opened, so
     * the program's own pids still repeat.
     */
    if (module->public.main && !module->public.system)
        dwarf_file_read_ahead(module->dwarf);
}

static char *key_on_disk(const struct stat *status)
{
    return g_strdup_printf("file %ju %ju %jd %jd.%ld", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

/* The file went before it could be opened. Its code is counted under its name, with no symbols. */
static struct module_state *module_for_missing(struct codemap *codemap, const char *path)
{
    static const char *const memory[] = {"/memfd:", "/dev/", "/SYSV", NULL};
    if (has_prefix_among(path, memory))
        return NULL;
    g_autofree char *name = module_name(path, NULL);
    if (g_str_has_suffix(name, " (deleted)"))
        *strrchr(name, ' ') = '\0';
    g_autofree char *key = g_strconcat("missing ", name, NULL);
    struct module_state *module = g_hash_table_lookup(codemap->by_key, key);
    if (!module) {
        module = module_new(codemap, name);
        g_hash_table_insert(codemap->by_key, g_steal_pointer(&key), module);
    }
    return module;
}

struct module_state *module_for_file(struct codemap *codemap, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return module_for_missing(codemap, path);
    g_autofree char *disk_key = key_on_disk(&status);
    struct module_state *module = g_hash_table_lookup(codemap->by_key, disk_key);
    if (module)
        return module;
    g_autoptr(elf_file_t) file = elf_file_open(path);
    if (!file)
        return NULL;

    bool is_main =
        status.st_dev == codemap->main_file.st_dev && status.st_ino == codemap->main_file.st_ino;
    g_autofree char *file_name = module_name(path, file);
    const char *name = is_main ? "main" : file_name;
    /* A file that was copied or touched is still the same module. */
    g_autofree char *build_key =
        file->build_id ? g_strconcat("build ", file->build_id, " ", name, NULL) : NULL;
    module = build_key ? g_hash_table_lookup(codemap->by_key, build_key) : NULL;
    if (!module) {
        module = module_new(codemap, name);
        module->file_name = names_intern(codemap->strings, file_name);
        module->public.main = is_main;
        read_file(codemap, module, path, g_steal_pointer(&file));
        make_slots(module);
        if (build_key)
            g_hash_table_insert(codemap->by_key, g_steal_pointer(&build_key), module);
    }
    g_hash_table_insert(codemap->by_key, g_steal_pointer(&disk_key), module);
    return module;
}

void codemap_set_main(struct codemap *codemap, const char *path)
{
    g_autoptr(elf_file_t) file = elf_file_open(path);
    codemap->has_main = true;
    if (!file || stat(path, &codemap->main_file) != 0)
        return;
    g_autofree char *key = key_on_disk(&codemap->main_file);
    struct module_state *chosen = g_hash_table_lookup(codemap->by_key, key); /* if it is mapped */
    for (guint i = 0; i < codemap->modules->len; i++) {
        struct module_state *module = codemap->modules->pdata[i];
        if (module->public.main == (module == chosen))
            continue;
        module->public.main = module == chosen;
        module_rename(codemap, module, module == chosen ? "main" : module->file_name);
        if (module == chosen)
            module->public.toolchain = find_toolchain(&module->symbols, file);
    }
}

struct module_state *module_for_run_time(struct codemap *codemap, int pid,
                                         const struct module_state *forked_from)
{
    struct module_state *module = module_new(codemap, "[jit]");
    module->public.run_time = true;
    module->pid = pid;
    module->forked_from = forked_from;
    module->granules = g_hash_table_new(NULL, NULL);
    return module;
}

void module_read_perf_map(struct codemap *codemap, struct module_state *module)
{
    /* A forked child that writes no map of its own runs what its parent made. */
    const struct symbols *map = NULL;
    for (const struct module_state *writer = module; writer && !map; writer = writer->forked_from)
        map = perf_maps_read(codemap->perf_maps, writer->pid);
    if (!map)
        return;

    /* The module takes only the names of the code that it ran. */
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, module->granules);
    for (void *granule; g_hash_table_iter_next(&iterator, &granule, NULL);) {
        uint64_t start = GPOINTER_TO_SIZE(granule) * GRANULE_BYTES;
        size_t last = symbols_find(map, start + GRANULE_BYTES - 1);
        for (size_t i = symbols_find(map, start); i <= last; i++)
            symbols_add(&module->symbols, *symbols_at(map, i));
    }
    symbols_sort(&module->symbols);
    make_slots(module);
}
