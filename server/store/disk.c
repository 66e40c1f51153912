#include "server/store/disk.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "common/util/cleanup.h"
#include "common/util/log.h"
#include "server/runtime/settings.h"
#include "server/runtime/spool.h"

#define RESERVE "reserve"

enum {
    MIB = 1 << 20,
    WAL_FILE_BYTES = 16 * MIB,
    WAL_NAME_LENGTH = 24,
    LEAST_BYTES = WAL_FILE_BYTES + 2 * MIB, /* with less, the next WAL file may not fit */
};

static int cluster_folder = -1;
static bool holds_spools;
static atomic_int_fast64_t segment_bytes;

struct disk {
    int64_t size, available;
};

static struct disk measure(void)
{
    struct statvfs status = {0};
    fstatvfs(cluster_folder, &status);
    return (struct disk){(int64_t)(status.f_blocks * status.f_frsize),
                         (int64_t)(status.f_bavail * status.f_frsize)};
}

/* A sixteenth of the disk, within these bounds. */
static int64_t share(int least_mib, int most_mib)
{
    int64_t mib = measure().size / 16 / MIB;
    return CLAMP(mib, least_mib, most_mib) * MIB;
}

static int64_t reserve_bytes(void)
{
    return share(20, 64);
}

int64_t disk_wal_limit(void)
{
    return share(32, 256);
}

void disk_watch(int folder)
{
    cluster_folder = folder;
    struct stat cluster, data;
    holds_spools = fstat(folder, &cluster) == 0 && stat(settings()->data, &data) == 0 &&
                   cluster.st_dev == data.st_dev;
}

/* max_wal_size only starts a checkpoint, and the WAL grows on until that has ended. */
static int64_t wal_growth(void)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/cluster/pg_wal", cluster_folder);
    g_autoptr(GDir) files = g_dir_open(path, 0, NULL);
    int64_t growth = disk_wal_limit() * 3 / 2 + WAL_FILE_BYTES;
    for (const char *name; files && (name = g_dir_read_name(files));)
        if (strlen(name) == WAL_NAME_LENGTH)
            growth -= WAL_FILE_BYTES;
    return MAX(growth, 0);
}

static int64_t reserved(void)
{
    struct stat status;
    return fstatat(cluster_folder, RESERVE, &status, 0) == 0 ? status.st_size : 0;
}

/* The free bytes that uploads must leave. */
static int64_t kept_free(void)
{
    int64_t for_results = share(24, 256), unreserved = reserve_bytes() - reserved();
    return wal_growth() + for_results + segment_bytes + MAX(unreserved, 0);
}

static void make_reserve(void)
{
    auto_fd int fd =
        openat(cluster_folder, RESERVE, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd >= 0 && posix_fallocate(fd, 0, reserve_bytes()) != 0)
        unlinkat(cluster_folder, RESERVE, 0);
}

void disk_tend(void)
{
    int64_t available = measure().available;
    if (available < LEAST_BYTES && unlinkat(cluster_folder, RESERVE, 0) == 0)
        log_warning("the disk is nearly full, so the database is given its reserve");
    else if (reserved() < reserve_bytes() && available > kept_free())
        make_reserve();
    if (holds_spools)
        spool_keep_free(kept_free());
}

void disk_keep_for_segment(int64_t bytes)
{
    segment_bytes = bytes;
}

int64_t disk_left(void)
{
    if (cluster_folder < 0)
        return INT64_MAX;
    int64_t left = measure().available - kept_free();
    return MAX(left, 0);
}

bool disk_can_copy(int64_t bytes)
{
    if (cluster_folder < 0)
        return true;
    int64_t growth = wal_growth();
    return bytes + MIN(bytes, growth) + LEAST_BYTES <= measure().available;
}
