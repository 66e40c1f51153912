/*
 * Unlike a bundle, a system has links with absolute targets and writes through them, so every path
 * is resolved in the tree. All files are the job's: owners, set-id bits and attributes are dropped.
 */
#include "collector/root/layer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/root/tree.h"
#include "common/protocol/job_error.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

#define WHITEOUT ".wh."
#define OPAQUE WHITEOUT WHITEOUT ".opq"

typedef struct archive archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive, archive_free)

enum {
    READ_BYTES = 256 << 10
};

struct layer {
    struct layers *all;
    struct archive *reader;
    GHashTable *written; /* real paths, and the folders above them, which whiteouts spare */

    int fd;
    bool consume;
    off_t offset;
    GChecksum *sum; /* or NULL */
    guchar *block;
};

static la_ssize_t read_block(G_GNUC_UNUSED struct archive *reader, void *data, const void **block)
{
    struct layer *layer = data;
    ssize_t count = pread(layer->fd, layer->block, READ_BYTES, layer->offset);
    *block = layer->block;
    if (count <= 0)
        return count;
    if (layer->sum)
        g_checksum_update(layer->sum, layer->block, count);
    if (layer->consume)
        fallocate(layer->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, layer->offset, count);
    layer->offset += count;
    return count;
}

static bool too_large(const struct layer *layer, GError **error)
{
    g_autofree char *what = g_strconcat(layer->all->subject, ", once unpacked,", NULL);
    return job_error_disk_limit(layer->all->spec, what, error);
}

static bool unreadable(const struct layer *layer, GError **error)
{
    if (archive_errno(layer->reader) == ENOSPC)
        return too_large(layer, error);
    const char *reason = archive_error_string(layer->reader);
    return fail(error, layer->all->code,
                "%s cannot be read: %s. It must be a complete, unencrypted tar (plain, gzip, xz or "
                "zstd).",
                layer->all->subject, reason ? reason : "it ends too early");
}

/* Reports errno. */
static bool unwritable(const struct layer *layer, const char *name, GError **error)
{
    if (errno == ENOSPC)
        return too_large(layer, error);
    return fail(error, layer->all->code, "%s has an entry \"%.500s\" that cannot be unpacked: %s.",
                layer->all->subject, name, g_strerror(errno));
}

static bool count_entry(struct layer *layer, struct archive_entry *entry, GError **error)
{
    struct layers *all = layer->all;
    return unpacked_count_entry(&all->unpacked, all->subject, all->code, error) &&
           (unpacked_add_size(&all->unpacked, entry, all->spec) || too_large(layer, error));
}

static bool climbs_out(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    int depth = 0;
    for (char **part = parts; *part && depth >= 0; part++)
        depth += g_str_equal(*part, "..") ? -1 : **part && !g_str_equal(*part, ".");
    return depth < 0;
}

static void note_written(struct layer *layer, const char *path)
{
    char *each = g_strdup(path);
    while (g_hash_table_add(layer->written, each))
        each = g_path_get_dirname(each);
}

/* It removes only what earlier layers wrote, wherever it stands among its own layer's entries. */
static void apply_whiteout(struct layer *layer, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    const char *hidden = name + strlen(WHITEOUT);
    note_written(layer, folder);
    if (g_str_equal(name, OPAQUE)) {
        tree_remove(folder, layer->written);
    } else if (*hidden && !g_str_equal(hidden, ".") && !g_str_equal(hidden, "..")) {
        g_autofree char *inside = g_build_filename(folder + strlen(layer->all->root), hidden, NULL);
        g_autofree char *real = tree_resolve(layer->all->root, inside, 0);
        if (real)
            tree_remove(real, layer->written);
    }
}

static bool write_file(struct layer *layer, struct archive_entry *entry, const char *path,
                       GError **error)
{
    const struct timespec time = {archive_entry_mtime(entry), archive_entry_mtime_nsec(entry)};
    auto_fd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          (archive_entry_perm(entry) & 0777) | 0600);
    if (fd >= 0 && archive_read_data_into_fd(layer->reader, fd) < ARCHIVE_WARN)
        return unreadable(layer, error);
    return (fd >= 0 && ftruncate(fd, archive_entry_size(entry)) == 0 &&
            futimens(fd, (struct timespec[]){time, time}) == 0) ||
           unwritable(layer, archive_entry_pathname(entry), error);
}

static bool write_hard_link(const struct layer *layer, const char *target, const char *path)
{
    g_autofree char *real = tree_resolve(layer->all->root, target, 0);
    if (!real)
        return errno == EROFS;
    if (g_str_equal(real, path)) /* tar writes this for a file that it is given twice */
        return true;
    tree_remove(path, NULL);
    return link(real, path) == 0;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool write_entry(struct layer *layer, struct archive_entry *entry, const char *path,
                        GError **error)
{
    const char *name = archive_entry_pathname(entry), *target = archive_entry_symlink(entry);
    mode_t type = archive_entry_filetype(entry);
    note_written(layer, path);
    if (type == AE_IFDIR && is_folder(path))
        return true;
    if (strlen(path) <= strlen(layer->all->root) + 1)
        return fail(error, layer->all->code, "%s has an entry \"%.500s\" in the place of its root.",
                    layer->all->subject, name);
    if (archive_entry_hardlink(entry))
        return write_hard_link(layer, archive_entry_hardlink(entry), path) ||
               unwritable(layer, name, error);

    tree_remove(path, NULL);
    if (type == AE_IFREG)
        return write_file(layer, entry, path, error);
    if ((type == AE_IFDIR && mkdir(path, (archive_entry_perm(entry) & 0777) | 0700) < 0) ||
        (type == AE_IFLNK && symlink(target ? target : "", path) < 0))
        return unwritable(layer, name, error);
    return true;
}

static bool unpack_entry(struct layer *layer, struct archive_entry *entry, GError **error)
{
    const char *name = archive_entry_pathname(entry);
    if (!name)
        return unreadable(layer, error);
    if (!count_entry(layer, entry, error))
        return false;
    if (climbs_out(name))
        return fail(error, layer->all->code, "%s has an entry \"%.500s\" outside its root.",
                    layer->all->subject, name);
    g_autofree char *path = tree_resolve(layer->all->root, name, TREE_MAKE);
    bool is_whiteout = false;
    if (layer->all->whiteouts) {
        int reason = errno;
        g_autofree char *last = g_path_get_basename(name);
        is_whiteout = g_str_has_prefix(last, WHITEOUT);
        errno = reason;
    }
    /* Some builders hide the files of a folder that the same layer has replaced with a file. */
    if (!path)
        return errno == EROFS || (is_whiteout && errno == ENOTDIR) ||
               unwritable(layer, name, error);
    if (!is_whiteout)
        return write_entry(layer, entry, path, error);
    apply_whiteout(layer, path);
    return true;
}

static bool unpack_entries(struct layer *layer, GError **error)
{
    if (archive_read_open(layer->reader, layer, NULL, read_block, NULL) != ARCHIVE_OK)
        return unreadable(layer, error);
    for (;;) {
        struct archive_entry *entry;
        int status = archive_read_next_header(layer->reader, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return unreadable(layer, error);
        if (!unpack_entry(layer, entry, error))
            return false;
    }
}

static bool check_sum(struct layer *layer, const char *sha256, GError **error)
{
    for (const void *block; read_block(NULL, layer, &block) > 0;)
        continue;
    return g_str_equal(g_checksum_get_string(layer->sum), sha256) ||
           fail(error, layer->all->code, "%s is damaged: it does not have the digest sha256:%s.",
                layer->all->subject, sha256);
}

bool layer_unpack(struct layers *layers, int fd, bool consume, const char *sha256, GError **error)
{
    /* Each is named: "all" would bring filters that run outside programs. */
    g_autoptr(archive) reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_empty(reader);

    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GChecksum) sum = sha256 ? g_checksum_new(G_CHECKSUM_SHA256) : NULL;
    g_autofree guchar *block = g_malloc(READ_BYTES);
    struct layer layer = {layers, reader, written, fd, consume, 0, sum, block};
    return unpack_entries(&layer, error) && (!sha256 || check_sum(&layer, sha256, error));
}
