#include "server/runtime/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/statvfs.h>

#include "common/util/cleanup.h"

static atomic_int_fast64_t kept_free;

void spool_keep_free(int64_t bytes)
{
    kept_free = bytes;
}

bool spool_fail_full(GError **error)
{
    return fail(error, "storage_full",
                "the server's disk has too little room left for this upload: delete old jobs or "
                "projects, or give it a larger disk");
}

static bool check_room(const struct statvfs *disk, uint64_t bytes, GError **error)
{
    return disk->f_bavail * disk->f_frsize >= bytes + kept_free || spool_fail_full(error);
}

bool spool_check_room(const char *folder, uint64_t bytes, GError **error)
{
    struct statvfs disk;
    return bytes <= SPOOL_SMALL_BYTES || statvfs(folder, &disk) < 0 ||
           check_room(&disk, bytes, error);
}

static bool fail_to_spool(GError **error)
{
    return fail(error, errno == ENOSPC || errno == EDQUOT ? "storage_full" : "internal",
                "the server cannot store the upload: %s", g_strerror(errno));
}

bool spool_open(struct spool *spool, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "upload-XXXXXX", NULL);
    *spool = (struct spool){.hash = g_checksum_new(G_CHECKSUM_SHA256)};
    spool->fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    return (spool->fd >= 0 && unlink(path) == 0) || fail_to_spool(error);
}

bool spool_append(struct spool *spool, const void *bytes, size_t size, GError **error)
{
    struct statvfs disk;
    if (spool->bytes / SPOOL_SMALL_BYTES != (spool->bytes + size) / SPOOL_SMALL_BYTES &&
        fstatvfs(spool->fd, &disk) == 0 && !check_room(&disk, size, error))
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t written = write(spool->fd, (const char *)bytes + done, size - done);
        if (written < 0)
            return fail_to_spool(error);
        done += written;
    }
    g_checksum_update(spool->hash, bytes, (gssize)size);
    spool->bytes += size;
    return true;
}

bool spool_read(const struct spool *spool, void *bytes, size_t size, uint64_t offset,
                GError **error)
{
    return pread(spool->fd, bytes, size, (off_t)offset) == (ssize_t)size ||
           fail(error, "internal", "cannot read the upload back: %s", g_strerror(errno));
}

const char *spool_sha256(const struct spool *spool)
{
    return g_checksum_get_string(spool->hash);
}

void spool_close(struct spool *spool)
{
    if (spool->hash)
        close_fd(&spool->fd);
    g_clear_pointer(&spool->hash, g_checksum_free);
}
