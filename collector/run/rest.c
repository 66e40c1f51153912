#include "collector/run/rest.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "collector/run/link.h"
#include "collector/run/sleepers.h"

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum {
    FIELD_FIRST_TIME = 11,
    FIELD_LAST_TIME = 14,
};

struct rest {
    const GPtrArray *links;
    struct umpire *umpire;
    GHashTable *pids;
};

struct rest *rest_new(const GPtrArray *links, struct umpire *umpire)
{
    struct rest *rest = g_new(struct rest, 1);
    *rest = (struct rest){links, umpire, g_hash_table_new(NULL, NULL)};
    return rest;
}

void rest_free(struct rest *rest)
{
    g_hash_table_unref(rest->pids);
    g_free(rest);
}

void rest_watch(struct rest *rest, pid_t pid)
{
    if (pid > 0)
        g_hash_table_add(rest->pids, GINT_TO_POINTER(pid));
}

static void watch_links(struct rest *rest)
{
    for (guint i = 0; i < rest->links->len; i++)
        rest_watch(rest, ((const struct link *)rest->links->pdata[i])->pid);
}

static bool all_asleep(const struct rest *rest, uint64_t *switches)
{
    GHashTableIter pids;
    g_hash_table_iter_init(&pids, rest->pids);
    for (void *pid; g_hash_table_iter_next(&pids, &pid, NULL);)
        if (!sleepers_is_asleep(GPOINTER_TO_INT(pid), switches))
            return false;
    return true;
}

/* Otherwise a process may be asleep because its ring is full, or have a child that is not known. */
static bool all_read(const struct rest *rest)
{
    for (guint i = 0; i < rest->links->len; i++) {
        const struct link *link = rest->links->pdata[i];
        struct pollfd socket = {.fd = link->socket, .events = POLLIN};
        if (link->has_message || link->ended || link->pid == 0 || poll(&socket, 1, 0) != 0)
            return false;
    }
    return true;
}

/* Threads are read one by one and may wake each other meanwhile, so two readings must agree. */
bool rest_is_reached(struct rest *rest)
{
    watch_links(rest);
    if (rest->umpire && umpire_is_turn_held(rest->umpire))
        return all_read(rest) && umpire_saw_rest(rest->umpire);
    uint64_t first = 0, second = 0;
    return all_asleep(rest, &first) && all_asleep(rest, &second) && first == second &&
           all_read(rest);
}

/* False if the process is gone. */
static bool add_ticks(pid_t pid, uint64_t *ticks)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *stat = NULL;
    const char *name_end = g_file_get_contents(path, &stat, NULL, NULL) ? strrchr(stat, ')') : NULL;
    if (!name_end || !name_end[1])
        return false;
    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", FIELD_LAST_TIME + 2);
    for (guint i = FIELD_FIRST_TIME; i <= FIELD_LAST_TIME && i < g_strv_length(fields); i++)
        *ticks += g_ascii_strtoull(fields[i], NULL, 10);
    return true;
}

double rest_busy_seconds(struct rest *rest)
{
    watch_links(rest);
    uint64_t ticks = 0;
    GHashTableIter pids;
    g_hash_table_iter_init(&pids, rest->pids);
    for (void *pid; g_hash_table_iter_next(&pids, &pid, NULL);)
        if (!add_ticks(GPOINTER_TO_INT(pid), &ticks))
            g_hash_table_iter_remove(&pids);
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}
