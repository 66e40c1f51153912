/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind's stack starts wherever the strings above it end, and holds the host kernel's auxiliary
 * vector. A new one is built below it, at a round address, so that the size of the environment
 * does not move the program's data.
 */
#include "collector/probe/machine/startup.h"

#include <elf.h>

#include "collector/probe/machine/random.h"
#include "collector/probe/valgrind/preload.h"

#define PRELOAD "LD_PRELOAD="
#define PLATFORM "x86_64"

enum {
    STACK_ALIGNMENT = 1 << 17,
    RANDOM_BYTES = 16,
};
#define HARDWARE_CAPABILITIES 0xbfebfbffU /* edx of cpuid leaf 1 */

/* These entries are passed on. The others vary with the kernel. */
static const UWord kept_entries[] = {AT_PAGESZ, AT_CLKTCK, AT_PHDR,  AT_PHENT, AT_PHNUM,
                                     AT_BASE,   AT_FLAGS,  AT_ENTRY, AT_UID,   AT_EUID,
                                     AT_GID,    AT_EGID,   AT_SECURE};
enum {
    AUXILIARY_ENTRIES = LENGTH(kept_entries) + 5
};

static const Elf64_auxv_t *engines_vector;
static HChar *executable;

struct builder {
    UWord *words;
    HChar *strings;
};

static UWord auxiliary(UWord type)
{
    for (const Elf64_auxv_t *entry = engines_vector; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            return entry->a_un.a_val;
    return 0;
}

static UWord add_string(struct builder *builder, const HChar *text)
{
    HChar *copy = VG_(strcpy)(builder->strings, text);
    builder->strings += VG_(strlen)(text) + 1;
    return (UWord)copy;
}

static void add_variable(struct builder *builder, const HChar *variable)
{
    if (VG_STREQN(13, variable, "VALGRIND_LIB="))
        return;
    if (!VG_STREQN(sizeof PRELOAD - 1, variable, PRELOAD)) {
        *builder->words++ = add_string(builder, variable);
        return;
    }
    /* Valgrind has put its library first. After an exec, a colon may end the list. */
    const HChar *rest = VG_(strchr)(variable, ':');
    *builder->words++ = add_string(builder, PRELOAD PRELOAD_PATH);
    if (rest && rest[1]) {
        builder->strings--;
        add_string(builder, rest);
    }
}

static void add_entry(struct builder *builder, UWord type, UWord value)
{
    *builder->words++ = type;
    *builder->words++ = value;
}

static void add_auxiliary_vector(struct builder *builder)
{
    for (UInt i = 0; i < LENGTH(kept_entries); i++)
        add_entry(builder, kept_entries[i], auxiliary(kept_entries[i]));
    add_entry(builder, AT_HWCAP, HARDWARE_CAPABILITIES);
    add_entry(builder, AT_EXECFN, add_string(builder, VG_(args_the_exename)));

    builder->strings = (HChar *)VG_ROUNDUP(builder->strings, 64);
    add_entry(builder, AT_RANDOM, (UWord)builder->strings);
    random_fill(builder->strings, RANDOM_BYTES);
    /* /proc/self/auxv points to the old place. */
    VG_(memcpy)((void *)auxiliary(AT_RANDOM), builder->strings, RANDOM_BYTES);
    builder->strings += RANDOM_BYTES;
    add_entry(builder, AT_PLATFORM, add_string(builder, PLATFORM));
    add_entry(builder, AT_NULL, 0);
}

static const HChar *file_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment ? VG_(am_get_filename)(segment) : NULL;
}

/* Valgrind would grow it only for an access near the stack pointer, and Linux does for any. */
static void map_whole_stack(ThreadId tid, Addr stack_pointer)
{
    Addr top = VG_(thread_get_stack_max)(tid) + 1;
    Addr bottom = top - VG_(thread_get_stack_size)(tid) + VKI_PAGE_SIZE;
    if (stack_pointer <= bottom || !VG_(extend_stack)(tid, bottom)) {
        VG_(printf)("the probe cannot fit the arguments and the environment on the stack\n");
        VG_(exit)(1);
    }
}

void startup_rebuild_stack(ThreadId tid, const HChar *name)
{
    UWord *old = (UWord *)VG_(get_SP)(tid);
    Word argument_count = old[0];
    const HChar **arguments = (const HChar **)old + 1;
    const HChar **variables = arguments + argument_count + 1;
    Word variable_count = 0;
    while (variables[variable_count])
        variable_count++;
    engines_vector = (const Elf64_auxv_t *)(variables + variable_count + 1);

    const HChar *file = file_at(auxiliary(AT_ENTRY));
    executable = VG_(strdup)("executable", file ? file : VG_(args_the_exename));
    bool script = argument_count != 1 + VG_(sizeXA)(VG_(args_for_client));

    /* The old stack holds all that the new one will, but for the name and some padding. */
    SizeT vector_bytes = (argument_count + variable_count + 3 + 2 * AUXILIARY_ENTRIES) * 8;
    SizeT old_bytes = VG_(thread_get_stack_max)(tid) - (Addr)old;
    SizeT bytes = old_bytes + VG_(strlen)(name) + 2 * VKI_PAGE_SIZE;
    Addr stack_pointer = VG_ROUNDDN((Addr)old - bytes, STACK_ALIGNMENT);
    map_whole_stack(tid, stack_pointer);

    struct builder builder = {(UWord *)stack_pointer,
                              (HChar *)VG_PGROUNDUP(stack_pointer + vector_bytes)};
    *builder.words++ = argument_count;
    for (Word i = 0; i < argument_count; i++)
        *builder.words++ = add_string(&builder, i == 0 && !script ? name : arguments[i]);
    *builder.words++ = 0;
    for (Word i = 0; i < variable_count; i++)
        add_variable(&builder, variables[i]);
    *builder.words++ = 0;
    add_auxiliary_vector(&builder);
    state_set(tid, REGISTER(RSP), stack_pointer);
}

const HChar *startup_executable(void)
{
    return executable;
}

bool startup_is_in_loader(Addr address)
{
    const HChar *loader = auxiliary(AT_BASE) ? file_at(auxiliary(AT_BASE)) : NULL;
    const HChar *file = file_at(address);
    return loader && file && VG_STREQ(loader, file);
}
