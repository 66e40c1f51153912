/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/memory_map.h"

enum {
    NAME_COLUMN = 73,
    READ_BYTES = 4096,
};

struct line {
    Addr start, end;
    const HChar *access; /* such as "r-xp" */
    ULong offset, inode;
    const HChar *name;
};

static Addr stack; /* an address in the main thread's */

void memory_map_start(ThreadId tid)
{
    stack = VG_(get_SP)(tid);
}

static XArray *new_text(void)
{
    return VG_(newXA)(VG_(malloc), "memory map", VG_(free), 1);
}

static XArray *read_kernels_text(void)
{
    XArray *text = new_text();
    HChar bytes[READ_BYTES];
    Word fd = kernel(open, (UWord) "/proc/thread-self/maps", VKI_O_RDONLY);
    for (Word count; (count = kernel(read, fd, (UWord)bytes, sizeof bytes)) > 0;)
        VG_(addBytesToXA)(text, bytes, count);
    kernel(close, fd);
    VG_(addBytesToXA)(text, "", 1);
    return text;
}

/* "start-end access offset device inode name". It ends the two strings where they stand. */
static struct line parse(HChar *at)
{
    struct line line;
    line.start = VG_(strtoull16)(at, &at);
    line.end = VG_(strtoull16)(at + 1, &at);
    line.access = ++at;
    at += VG_(strcspn)(at, " ");
    *at = '\0';
    line.offset = VG_(strtoull16)(at + 1, &at);
    line.inode = VG_(strtoull10)(at + 1 + VG_(strcspn)(at + 1, " "), &at);
    line.name = at + VG_(strspn)(at, " ");
    return line;
}

/* Whether the kernel keeps two such neighbours apart depends on their history. */
static bool continues(const struct line *last, const struct line *next)
{
    return last->end == next->start && !*last->name && !*next->name &&
           VG_STREQ(last->access, next->access);
}

static void print(XArray *text, const struct line *line, UInt file)
{
    const HChar *name =
        !*line->name && line->start <= stack && stack < line->end ? "[stack]" : line->name;
    Word begun = VG_(sizeXA)(text);
    VG_(xaprintf)(text, "%08lx-%08lx %s %08llx 00:%02x %u ", line->start, line->end, line->access,
                  line->offset, line->inode ? 1U : 0U, line->inode ? file : 0U);
    while (*name && VG_(sizeXA)(text) - begun < NAME_COLUMN)
        VG_(addBytesToXA)(text, " ", 1);
    VG_(xaprintf)(text, "%s\n", name);
}

const HChar *memory_map_describe(void)
{
    static XArray *text;
    if (text)
        VG_(deleteXA)(text);
    text = new_text();
    XArray *kernels = read_kernels_text();
    struct line last = {0};
    UInt file = 1; /* stands for the inode */
    HChar *rest = NULL;
    for (HChar *row = VG_(strtok_r)(VG_(indexXA)(kernels, 0), "\n", &rest); row;
         row = VG_(strtok_r)(NULL, "\n", &rest)) {
        struct line next = parse(row);
        if (!VG_(am_is_valid_for_client)(next.start, 1, VKI_PROT_NONE))
            continue;
        if (last.end && continues(&last, &next)) {
            last.end = next.end;
            continue;
        }
        if (last.end)
            print(text, &last, file);
        file += last.end && next.inode && next.inode != last.inode;
        last = next;
    }
    if (last.end)
        print(text, &last, file);
    VG_(deleteXA)(kernels);
    VG_(addBytesToXA)(text, "", 1);
    return VG_(indexXA)(text, 0);
}
