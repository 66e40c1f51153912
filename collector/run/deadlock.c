#include "collector/run/deadlock.h"

#include <seccomp.h>
#include <string.h>

#include "common/util/error.h"

/* A job's error holds 4,096 bytes. */
enum {
    MOST_GROUPS = 8,
    MOST_CALLERS = 4,
    NAME_CHARACTERS = 70,
};

struct group {
    char *text;
    unsigned threads;
};

static void group_free(void *data)
{
    g_free(((struct group *)data)->text);
    g_free(data);
}

void deadlock_clear(struct deadlock *deadlock)
{
    g_clear_pointer(&deadlock->groups, g_ptr_array_unref);
    deadlock->is_whole = false;
}

static void append_name(GString *text, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    bool cut = g_utf8_strlen(valid, -1) > NAME_CHARACTERS;
    g_string_append_len(text, valid,
                        cut ? g_utf8_offset_to_pointer(valid, NAME_CHARACTERS) - valid : -1);
    g_string_append(text, cut ? "..." : "");
}

/* Of the C library's own frames, only the one that the program called says anything. */
static void append_chain(GString *text, const struct codemap *codemap, const GArray *sites)
{
    const struct site *chain = (const struct site *)sites->data;
    const struct module *innermost = codemap_function(codemap, chain)->module;
    guint first = 0;
    while (innermost->system && !innermost->main && first + 1 < sites->len &&
           codemap_function(codemap, &chain[first + 1])->module == innermost)
        first++;
    if (first + 1 == sites->len)
        first = 0;
    for (guint i = first; i < sites->len && i <= first + MOST_CALLERS; i++) {
        const struct function *function = codemap_function(codemap, &chain[i]);
        if (i > first + 1 && function->module == innermost && !innermost->main)
            break;
        g_string_append(text, i == first ? "" : i == first + 1 ? ", called from " : ", from ");
        append_name(text, function->name);
    }
}

void deadlock_add(struct deadlock *deadlock, const struct codemap *codemap, const char *program,
                  uint32_t call, const GArray *sites, const char *place)
{
    g_autofree char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, (int)call);
    g_autofree char *file = g_path_get_basename(program);
    GString *text = g_string_new(NULL);
    append_name(text, file);
    g_string_append_printf(text, ", in the system call %s: ", name ? name : "of no name");
    if (sites->len > 0)
        append_chain(text, codemap, sites);
    else
        append_name(text, place);

    if (!deadlock->groups)
        deadlock->groups = g_ptr_array_new_with_free_func(group_free);
    for (guint i = 0; i < deadlock->groups->len; i++) {
        struct group *group = deadlock->groups->pdata[i];
        if (g_str_equal(group->text, text->str) || i == MOST_GROUPS) {
            group->threads++;
            g_string_free(text, true);
            return;
        }
    }
    struct group group = {g_string_free(text, false), 1};
    g_ptr_array_add(deadlock->groups, g_memdup2(&group, sizeof group));
}

void deadlock_explain(const struct deadlock *deadlock, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; deadlock->groups && i < deadlock->groups->len; i++) {
        const struct group *group = deadlock->groups->pdata[i];
        g_string_append_printf(lines, "\n  %u %s%s", group->threads,
                               i == MOST_GROUPS ? "more " : "",
                               group->threads == 1 ? "thread" : "threads");
        if (i < MOST_GROUPS)
            g_string_append_printf(lines, " of %s", group->text);
    }
    error_set(error, "deadlock",
              "The program is deadlocked: all its threads wait, and nothing is left that could "
              "wake one. The same `seed` repeats it.%s",
              lines->str);
}
