#include "collector/job/resource_usage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "collector/root/root.h"
#include "common/protocol/sandbox.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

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

/* No look goes by an absolute path, since a job that owns its root can take away its permissions.
 */
static int proc = -1;
static GArray *writable; /* a descriptor of each folder */

bool resource_usage_open(GError **error)
{
    static const char *const usual[] = {SANDBOX_WRITABLE, NULL};
    static const char *const own[] = {SANDBOX_OWN_WRITABLE, NULL};
    writable = g_array_new(FALSE, FALSE, sizeof(int));
    bool opened = (proc = open("/proc", O_PATH | O_CLOEXEC)) >= 0;
    for (const char *const *folder = root_is_own() ? own : usual; opened && *folder; folder++) {
        int fd = open(*folder, O_PATH | O_CLOEXEC);
        g_array_append_val(writable, fd);
        opened = fd >= 0;
    }
    return opened || fail(error, "internal", "cannot watch the sandbox: %s", g_strerror(errno));
}

static int open_proc(const char *task, const char *name)
{
    g_autofree char *path = g_build_filename(task, name, NULL);
    return openat(proc, path, O_RDONLY | O_CLOEXEC);
}

static DIR *list_proc(const char *task, const char *name)
{
    int fd = open_proc(task, name);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder)
        close_fd(&fd);
    return folder;
}

/* NULL if the process has gone, or has made itself unreadable. */
static char *read_proc(const char *task, const char *name)
{
    auto_fd int fd = open_proc(task, name);
    GString *text = g_string_new(NULL);
    char block[PAGE];
    for (ssize_t count; fd >= 0 && (count = read(fd, block, sizeof block)) > 0;)
        g_string_append_len(text, block, count);
    return g_string_free(text, text->len == 0);
}

/* Their folders in /proc. The list is taken first, so that a look ends however fast they come. */
static GStrv list_processes(void)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(DIR) listing = list_proc(".", ".");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (g_ascii_isdigit(entry->d_name[0]))
            g_ptr_array_add(folders, g_strdup(entry->d_name));
    }
    g_ptr_array_add(folders, NULL);
    return (GStrv)g_ptr_array_steal(folders, NULL);
}

/* A folder has two links, and one more for each folder in it. */
static int64_t count_threads(const char *process)
{
    g_autofree char *path = g_build_filename(process, "task", NULL);
    struct stat folder;
    return fstatat(proc, path, &folder, 0) == 0 ? (int64_t)folder.st_nlink - 2 : 0;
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
        if (g_str_equal(*process, "1"))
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
    g_autoptr(DIR) folder = list_proc(task, "fd");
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
    g_autoptr(DIR) tasks = list_proc(process, "task");
    for (struct dirent *entry; tasks && (entry = readdir(tasks));) {
        g_autofree char *task = g_build_filename(process, "task", entry->d_name, NULL);
        if (g_ascii_isdigit(entry->d_name[0]) && count_memory(count, task, exact))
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
    int64_t bytes = 0;
    for (guint i = 0; i < writable->len; i++) {
        struct statvfs use;
        if (fstatvfs(g_array_index(writable, int, i), &use) == 0)
            bytes += MAX((use.f_blocks - use.f_bfree) * use.f_frsize,
                         (use.f_files - use.f_ffree) * PAGE);
    }
    return bytes;
}
