#include "collector/job/resource_usage.h"

#include <dirent.h>
#include <glib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "collector/root/root.h"
#include "common/protocol/sandbox.h"
#include "common/util/cleanup.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

enum {
    KIB = 1024,
    STAT_BLOCK = 512,
    PAGE = 4096
};

/* Shared memory is seen in two ways, and most of it in both. The larger view counts. */
struct count {
    int64_t private;
    int64_t shared_mapped;  /* in address spaces */
    int64_t shared_objects; /* memfds and System V segments, mapped or not */
    dev_t memfd_device;
    GHashTable *memfds; /* the inodes counted so far */
};

/* NULL if the process has gone, or has made itself unreadable. */
static char *read_proc(const char *task, const char *name)
{
    g_autofree char *path = g_build_filename(task, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* Their folders in /proc. The list is taken first, so that a look ends however fast they come. */
static GStrv list_processes(void)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *name; proc && (name = g_dir_read_name(proc));) {
        if (g_ascii_isdigit(name[0]))
            g_ptr_array_add(folders, g_build_filename("/proc", name, NULL));
    }
    g_ptr_array_add(folders, NULL);
    return (GStrv)g_ptr_array_steal(folders, NULL);
}

/* A folder has two links, and one more for each folder in it. */
static int64_t count_threads(const char *process)
{
    g_autofree char *path = g_build_filename(process, "task", NULL);
    struct stat folder;
    return stat(path, &folder) == 0 ? (int64_t)folder.st_nlink - 2 : 0;
}

static bool has_address_space(const char *process)
{
    g_autofree char *pages = read_proc(process, "statm");
    return pages && pages[0] != '0';
}

struct resource_usage_tasks resource_usage_tasks(int64_t max_processes)
{
    struct resource_usage_tasks tasks = {0};
    g_auto(GStrv) processes = list_processes();
    for (char **process = processes; *process && tasks.processes <= max_processes; process++) {
        if (g_str_equal(*process, "/proc/1"))
            continue;
        int64_t threads = count_threads(*process);
        tasks.threads += threads;
        tasks.processes += threads > 1 || has_address_space(*process);
    }
    return tasks;
}

static int64_t field(const char *text, const char *label)
{
    const char *found = g_strstr_len(text, -1, label);
    return found ? g_ascii_strtoll(found + strlen(label), NULL, 10) : 0;
}

static void count_memfds(struct count *count, const char *task)
{
    g_autofree char *path = g_build_filename(task, "fd", NULL);
    g_autoptr(DIR) folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        struct stat file;
        if (fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 &&
            file.st_dev == count->memfd_device &&
            g_hash_table_add(count->memfds, GSIZE_TO_POINTER(file.st_ino)))
            count->shared_objects += file.st_blocks * STAT_BLOCK;
    }
}

/* False for a thread that has exited, which has no address space to show. */
static bool count_memory(struct count *count, const char *task, bool exact)
{
    g_autofree char *status = read_proc(task, "status");
    if (!status || !strstr(status, "\nRssAnon:"))
        return false;
    g_autofree char *shares = exact ? read_proc(task, "smaps_rollup") : NULL;
    int64_t private = field(status, "\nVmPTE:");
    if (shares && strstr(shares, "\nPss_Anon:")) {
        private += field(shares, "\nPss_Anon:") + field(shares, "\nSwapPss:");
        count->shared_mapped += field(shares, "\nPss_Shmem:") * KIB;
    } else {
        private += field(status, "\nRssAnon:") + field(status, "\nVmSwap:");
        count->shared_mapped += field(status, "\nRssShmem:") * KIB;
    }
    count->private += private * KIB;
    count_memfds(count, task);
    return true;
}

static void count_process(struct count *count, const char *process, bool exact)
{
    if (count_memory(count, process, exact))
        return;
    /* Its first thread has exited, and others may go on. */
    g_autofree char *path = g_build_filename(process, "task", NULL);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *name; tasks && (name = g_dir_read_name(tasks));) {
        g_autofree char *task = g_build_filename(path, name, NULL);
        if (count_memory(count, task, exact))
            return;
    }
}

static int64_t system_v_bytes(void)
{
    struct shm_info info;
    if (shmctl(0, SHM_INFO, (struct shmid_ds *)&info) < 0)
        return 0;
    return (int64_t)(info.shm_rss + info.shm_swp) * PAGE;
}

int64_t resource_usage_memory(bool exact)
{
    g_autoptr(GHashTable) memfds = g_hash_table_new(NULL, NULL);
    struct count count = {.shared_objects = system_v_bytes(), .memfds = memfds};

    /* The job's input is a memfd of the worker's: it shows their device, and is not charged. */
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0) {
        count.memfd_device = input.st_dev;
        g_hash_table_add(memfds, GSIZE_TO_POINTER(input.st_ino));
    }

    g_auto(GStrv) processes = list_processes();
    for (char **process = processes; *process; process++)
        count_process(&count, *process, exact);
    return count.private + MAX(count.shared_mapped, count.shared_objects);
}

int64_t resource_usage_disk(void)
{
    static const char *const usual[] = {SANDBOX_WRITABLE, NULL};
    static const char *const own[] = {SANDBOX_OWN_WRITABLE, NULL};
    int64_t bytes = 0;
    for (const char *const *folder = root_is_own() ? own : usual; *folder; folder++) {
        struct statvfs use;
        if (statvfs(*folder, &use) == 0)
            bytes += MAX((use.f_blocks - use.f_bfree) * use.f_frsize,
                         (use.f_files - use.f_ffree) * PAGE);
    }
    return bytes;
}
