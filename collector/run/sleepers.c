#include "collector/run/sleepers.h"

#include <glib.h>
#include <string.h>

static uint64_t number_after(const char *text, const char *label)
{
    const char *place = strstr(text, label);
    return place ? g_ascii_strtoull(place + strlen(label), NULL, 10) : 0;
}

bool sleepers_is_asleep(pid_t pid, uint64_t *switches)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *file = g_build_filename(path, thread, "status", NULL);
        g_autofree char *status = NULL;
        if (!g_file_get_contents(file, &status, NULL, NULL))
            continue;
        if (strstr(status, "\nState:\tR") || strstr(status, "\nState:\tD"))
            return false;
        *switches += 1 + number_after(status, "\nvoluntary_ctxt_switches:") +
                     number_after(status, "\nnonvoluntary_ctxt_switches:");
    }
    return true;
}

static void add_children(GArray *family, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *file = g_build_filename(path, thread, "children", NULL), *list = NULL;
        g_file_get_contents(file, &list, NULL, NULL);
        pid_t child;
        for (char *at = list; at && (child = (pid_t)g_ascii_strtoll(at, &at, 10));)
            g_array_append_val(family, child);
    }
}

static bool read_family(pid_t pid, uint64_t *switches)
{
    g_autoptr(GArray) family = g_array_new(false, false, sizeof(pid_t));
    g_array_append_val(family, pid);
    for (guint i = 0; i < family->len; i++) {
        if (!sleepers_is_asleep(g_array_index(family, pid_t, i), switches))
            return false;
        add_children(family, g_array_index(family, pid_t, i));
    }
    return true;
}

/* Threads are read one by one and may wake each other meanwhile, so two readings must agree. */
bool sleepers_is_family_asleep(pid_t pid)
{
    uint64_t first = 0, second = 0;
    return read_family(pid, &first) && read_family(pid, &second) && first == second;
}
