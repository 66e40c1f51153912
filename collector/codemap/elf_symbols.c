/*
 * Finds the functions of an ELF file. Its symbol table says most. Without one, the dynamic symbols
 * or Go's own table give names, and the unwind tables give the bounds of the rest.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "collector/codemap/go_table.h"
#include "collector/codemap/names.h"
#include "collector/codemap/symbols.h"

struct elf_table {
    const Elf64_Sym *entries;
    size_t count;
    const char *names;
    size_t names_size;
};

static bool open_table(struct symbols *symbols, const struct elf_file *file, const char *name,
                       struct elf_table *table)
{
    struct section section;
    *table = (struct elf_table){0};
    if (!file || !elf_file_find_section(file, name, &section) ||
        section.header->sh_entsize != sizeof *table->entries)
        return false;
    table->entries = section_read(&section, &table->count);
    table->count /= sizeof *table->entries;
    const void *names = elf_file_read(file, section.header->sh_link, &table->names_size);
    table->names = symbols_keep(symbols, names, table->names_size);
    return table->count > 0;
}

static const char *name_of(const struct elf_table *table, size_t index)
{
    if (index >= table->count || table->entries[index].st_name >= table->names_size)
        return "";
    return table->names + table->entries[index].st_name;
}

static bool is_code(const struct elf_file *file, const Elf64_Sym *entry)
{
    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS)
        return false;
    int type = ELF64_ST_TYPE(entry->st_info);
    if (type != STT_NOTYPE)
        return type == STT_FUNC || type == STT_GNU_IFUNC;
    const Elf64_Shdr *section = elf64_getshdr(elf_getscn(file->elf, entry->st_shndx));
    return section && (section->sh_flags & SHF_EXECINSTR) &&
           entry->st_value - section->sh_addr < section->sh_size;
}

/* mold moves an indirect function's symbol to its stub, and leaves it the function's size. */
static uint64_t size_of(const struct elf_file *file, const Elf64_Sym *entry)
{
    const Elf64_Shdr *section = elf64_getshdr(elf_getscn(file->elf, entry->st_shndx));
    return section && entry->st_value - section->sh_addr >= section->sh_size ? 0 : entry->st_size;
}

/* Local symbols follow the STT_FILE symbol of the file that they came from. */
static void add_table(struct symbols *symbols, const struct elf_file *file,
                      const struct elf_table *table)
{
    const char *source = NULL;
    uint32_t objects = 0;
    for (size_t i = 0; i < table->count; i++) {
        const Elf64_Sym *entry = &table->entries[i];
        const char *name = name_of(table, i);
        int type = ELF64_ST_TYPE(entry->st_info), binding = ELF64_ST_BIND(entry->st_info);
        if (type == STT_FILE) {
            source = names_source_file(name);
            objects++;
        }
        if (!*name || !is_code(file, entry))
            continue;
        bool is_static =
            binding == STB_LOCAL && ELF64_ST_VISIBILITY(entry->st_other) == STV_DEFAULT;
        symbols_add(symbols, (struct symbol){
                                 .start = entry->st_value,
                                 .end = entry->st_value + size_of(file, entry),
                                 .name = name,
                                 .file = is_static ? source : NULL,
                                 .order = is_static && source ? objects : 0,
                                 .kind = type == STT_NOTYPE ? SYMBOL_LABEL : SYMBOL_FUNCTION,
                                 .local = binding == STB_LOCAL,
                                 .weak = binding == STB_WEAK,
                             });
    }
}

/* Compilers for x86-64 put this encoding, four bytes relative to themselves, last in a CIE. */
static bool has_usual_addresses(const Dwarf_CIE *cie)
{
    return strchr(cie->augmentation, 'R') && cie->augmentation_data_size > 0 &&
           cie->augmentation_data[cie->augmentation_data_size - 1] ==
               (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

static void add_unwind_table(struct symbols *symbols, const struct elf_file *file)
{
    struct section section;
    Elf_Data *data;
    if (!elf_file_find_section(file, ".eh_frame", &section) ||
        !(data = elf_getdata(section.handle, NULL)) || !data->d_buf)
        return;
    const unsigned char *ident = elf64_getehdr(file->elf)->e_ident;
    g_autoptr(GHashTable) usual = g_hash_table_new(NULL, NULL);
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next; dwarf_next_cfi(ident, data, true, at, &next, &entry) == 0;
         at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            if (has_usual_addresses(&entry.cie))
                g_hash_table_add(usual, GSIZE_TO_POINTER(at));
        } else if (entry.fde.end - entry.fde.start >= 8 &&
                   g_hash_table_contains(usual, GSIZE_TO_POINTER(entry.fde.CIE_pointer))) {
            uint64_t start = section.header->sh_addr +
                             (entry.fde.start - (const uint8_t *)data->d_buf) +
                             (int32_t)read_32(entry.fde.start);
            symbols_add(symbols, (struct symbol){start, start + read_32(entry.fde.start + 4),
                                                 .kind = SYMBOL_UNNAMED});
        }
    }
}

/* Maps each slot of the GOT to the name of the function that the loader puts there. */
static GHashTable *read_slots(const struct symbols *symbols, const struct elf_file *file,
                              const struct elf_table *dynamic)
{
    GHashTable *slots = g_hash_table_new(NULL, NULL);
    for (struct section section = {0}; elf_file_next_section(file, &section);) {
        if (section.header->sh_type != SHT_RELA || !(section.header->sh_flags & SHF_ALLOC))
            continue;
        size_t size;
        const Elf64_Rela *relocations = section_read(&section, &size);
        for (size_t i = 0; i < size / sizeof *relocations; i++) {
            const Elf64_Rela *relocation = &relocations[i];
            uint32_t type = ELF64_R_TYPE(relocation->r_info);
            const char *name = NULL;
            if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
                name = name_of(dynamic, ELF64_R_SYM(relocation->r_info));
            else if (type == R_X86_64_IRELATIVE)
                name = symbols_at(symbols, symbols_find(symbols, relocation->r_addend))->name;
            if (name && *name)
                g_hash_table_insert(slots, GSIZE_TO_POINTER(relocation->r_offset), (char *)name);
        }
    }
    return slots;
}

/* Every linker's stubs differ, but each holds one `jmp *slot(%rip)`. */
static void add_stubs(struct symbols *symbols, const struct section *section, GHashTable *slots)
{
    enum {
        JUMP_BYTES = 6,
    };
    const Elf64_Shdr *header = section->header;
    bool narrow = header->sh_entsize ? header->sh_entsize == 8 : header->sh_addralign < 16;
    size_t size, stub_size = narrow ? 8 : 16;
    const uint8_t *code = section_read(section, &size);
    for (size_t stub = 0; stub + stub_size <= size; stub += stub_size) {
        const char *name = NULL;
        for (size_t at = stub; !name && at + JUMP_BYTES <= stub + stub_size; at++) {
            uint64_t slot = header->sh_addr + at + JUMP_BYTES + (int32_t)read_32(code + at + 2);
            if (code[at] == 0xff && code[at + 1] == 0x25)
                name = g_hash_table_lookup(slots, GSIZE_TO_POINTER(slot));
        }
        uint64_t start = header->sh_addr + stub;
        symbols_add(symbols, (struct symbol){start, start + stub_size, name, .kind = SYMBOL_STUB});
    }
}

static void add_plt(struct symbols *symbols, const struct elf_file *file,
                    const struct elf_table *dynamic)
{
    g_autoptr(GHashTable) slots = read_slots(symbols, file, dynamic);
    for (struct section section = {0}; elf_file_next_section(file, &section);)
        if (g_str_has_prefix(section.name, ".plt") || strcmp(section.name, ".iplt") == 0)
            add_stubs(symbols, &section, slots);
}

static void add_boundaries(struct symbols *symbols, const struct elf_file *file)
{
    for (struct section section = {0}; elf_file_next_section(file, &section);) {
        uint64_t start = section.header->sh_addr, end = start + section.header->sh_size;
        if (section.header->sh_flags & SHF_EXECINSTR) {
            symbols_add(symbols, (struct symbol){start, start, .kind = SYMBOL_BOUNDARY});
            symbols_add(symbols, (struct symbol){end, end, .kind = SYMBOL_BOUNDARY});
        }
    }
}

void symbols_read_elf(struct symbols *symbols, const struct elf_file *file,
                      const struct elf_file *debug)
{
    struct section section;
    symbols->go = elf_file_find_section(file, ".go.buildinfo", &section);

    struct elf_table full, dynamic;
    open_table(symbols, file, ".dynsym", &dynamic);
    if (open_table(symbols, file, ".symtab", &full)) {
        add_table(symbols, file, &full);
    } else if (open_table(symbols, debug, ".symtab", &full)) {
        add_table(symbols, debug, &full);
    } else {
        add_table(symbols, file, &dynamic);
        go_table_add(symbols, file);
        add_unwind_table(symbols, file);
    }
    add_boundaries(symbols, file);
    symbols_sort(symbols); /* stubs of indirect functions are named by looking up their resolvers */
    add_plt(symbols, file, &dynamic);
    symbols_sort(symbols);
}
