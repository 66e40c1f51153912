/*
 * The file is an array of blocks, and a piece has any of them. The index is in memory. A job's own
 * pieces are never dropped for it, so that files larger than the cache still find their first part
 * there the next time.
 */
#include "worker/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>

#include "common/protocol/packet.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    BLOCK_BYTES = 16 << 10,
    SPARED_PERCENT = 10, /* of the file system, which the database may be on too */
};

static const uint64_t MAX_SPARED_BYTES = UINT64_C(16) << 30;

struct piece {
    GList link; /* in `by_use` */
    GBytes *key;
    uint64_t job; /* the last to use it */
    size_t size;
    uint32_t blocks[];
};

struct cache {
    int fd;
    uint32_t blocks, max_blocks;
    GArray *free_blocks;
    GHashTable *pieces;
    GQueue by_use; /* the least recently used first */
    uint64_t job;
};

static size_t blocks_for(size_t size)
{
    return (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
}

struct cache *cache_open(const char *folder, int64_t max_bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "fetchline-cache-XXXXXX", NULL);
    auto_fd int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0 || unlink(path) < 0) {
        error_set(error, "internal", "cannot make a file in %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    struct cache *cache = g_new(struct cache, 1);
    *cache = (struct cache){
        .fd = g_steal_fd(&fd),
        .max_blocks = max_bytes / BLOCK_BYTES,
        .free_blocks = g_array_new(false, false, sizeof(uint32_t)),
        .pieces = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                        g_free),
    };
    return cache;
}

void cache_free(struct cache *cache)
{
    close_fd(&cache->fd);
    g_array_unref(cache->free_blocks);
    g_hash_table_unref(cache->pieces);
    g_free(cache);
}

void cache_begin_job(struct cache *cache)
{
    cache->job++;
}

static struct piece *look_up(const struct cache *cache, const uint8_t *key)
{
    g_autoptr(GBytes) wanted = g_bytes_new_static(key, PACKET_KEY_BYTES);
    return g_hash_table_lookup(cache->pieces, wanted);
}

bool cache_find(struct cache *cache, const uint8_t *key, size_t size)
{
    struct piece *piece = look_up(cache, key);
    if (!piece || piece->size != size)
        return false;
    piece->job = cache->job;
    g_queue_unlink(&cache->by_use, &piece->link);
    g_queue_push_tail_link(&cache->by_use, &piece->link);
    return true;
}

static void drop(struct cache *cache, struct piece *piece)
{
    g_array_append_vals(cache->free_blocks, piece->blocks, blocks_for(piece->size));
    g_queue_unlink(&cache->by_use, &piece->link);
    g_hash_table_remove(cache->pieces, piece->key);
}

static off_t place_of(const struct piece *piece, size_t offset)
{
    return (off_t)piece->blocks[offset / BLOCK_BYTES] * BLOCK_BYTES;
}

GBytes *cache_read(struct cache *cache, const uint8_t *key, GError **error)
{
    struct piece *piece = look_up(cache, key);
    g_autofree uint8_t *bytes = g_malloc(piece->size);
    for (size_t done = 0; done < piece->size; done += BLOCK_BYTES) {
        ssize_t size = (ssize_t)MIN(piece->size - done, BLOCK_BYTES);
        if (pread(cache->fd, bytes + done, size, place_of(piece, done)) != size) {
            drop(cache, piece);
            error_set(error, "internal", "the worker cannot read its cache");
            return NULL;
        }
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), piece->size);
}

static bool disk_has_room(const struct cache *cache)
{
    struct statvfs disk;
    return fstatvfs(cache->fd, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize >
               MIN(disk.f_blocks * disk.f_frsize / 100 * SPARED_PERCENT, MAX_SPARED_BYTES);
}

static bool free_up(struct cache *cache, size_t blocks)
{
    uint32_t most = disk_has_room(cache) ? cache->max_blocks : cache->blocks;
    for (; cache->free_blocks->len < blocks && cache->blocks < most; cache->blocks++)
        g_array_append_val(cache->free_blocks, cache->blocks);
    while (cache->free_blocks->len < blocks) {
        struct piece *oldest = g_queue_peek_head(&cache->by_use);
        if (!oldest || oldest->job == cache->job)
            return false;
        drop(cache, oldest);
    }
    return true;
}

void cache_add(struct cache *cache, const uint8_t *key, const uint8_t *bytes, size_t size)
{
    size_t blocks = blocks_for(size);
    if (look_up(cache, key) || !free_up(cache, blocks))
        return;
    struct piece *piece = g_malloc(sizeof *piece + blocks * sizeof(uint32_t));
    *piece = (struct piece){.link.data = piece,
                            .key = g_bytes_new(key, PACKET_KEY_BYTES),
                            .job = cache->job,
                            .size = size};
    guint left = cache->free_blocks->len - blocks;
    memcpy(piece->blocks, &g_array_index(cache->free_blocks, uint32_t, left),
           blocks * sizeof(uint32_t));
    g_array_set_size(cache->free_blocks, left);
    g_hash_table_insert(cache->pieces, piece->key, piece);
    g_queue_push_tail_link(&cache->by_use, &piece->link);
    for (size_t done = 0; done < size; done += BLOCK_BYTES) {
        ssize_t part = (ssize_t)MIN(size - done, BLOCK_BYTES);
        if (pwrite(cache->fd, bytes + done, part, place_of(piece, done)) != part) {
            drop(cache, piece);
            return;
        }
    }
}
