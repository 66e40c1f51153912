/*
 * No piece is stored here: the whole file is hashed, checked and cut as any other is. So a caller
 * chooses neither a stored piece's name nor its size, and gets no further with a hash alone than to
 * its own project's bytes.
 */
#include "server/api/assembly.h"

#include <errno.h>
#include <fcntl.h>
#include <zlib.h>

#include "server/api/piece_list.h"
#include "server/runtime/locks.h"
#include "server/runtime/settings.h"
#include "server/store/project_pieces.h"

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

bool assembly_is_needed(const struct form *form)
{
    return form_file(form, "pieces") || form_listed_file(form, 0);
}

static bool fail_missing(const struct listed_piece *piece, GError **error)
{
    return fail(error, "pieces_missing",
                "the project has no piece %s: ask POST /pieces/missing again, and send those",
                piece->sha256);
}

static GBytes *take_sent(gzFile sent, const struct listed_piece *piece, GError **error)
{
    g_autofree void *bytes = g_malloc(piece->bytes);
    if (!sent || gzread(sent, bytes, piece->bytes) != (int)piece->bytes) {
        error_set(error, "bad_pieces",
                  "the field pieces must hold every piece that is marked \"sent\", in gzip, but "
                  "it ends or is damaged before the end of %s",
                  piece->sha256);
        return NULL;
    }
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, piece->bytes);
    if (g_str_equal(hash, piece->sha256))
        return g_bytes_new_take(g_steal_pointer(&bytes), piece->bytes);
    error_set(error, "bad_pieces",
              "the bytes sent as the piece %s have another hash: did the file change meanwhile?",
              piece->sha256);
    return NULL;
}

static GBytes *take_stored(GHashTable *known, const struct listed_piece *piece, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GBytes *bytes = recipe_read(g_hash_table_lookup(known, piece->sha256), &cause);
    if (cause && g_str_equal(error_code(cause), "not_found"))
        fail_missing(piece, error);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return bytes;
}

/* Where the file has a piece already. */
struct place {
    uint64_t offset;
    size_t bytes;
};

static GBytes *take_repeated(const struct spool *file, const struct place *place, GError **error)
{
    g_autofree void *bytes = g_malloc(place->bytes);
    return spool_read(file, bytes, place->bytes, place->offset, error)
               ? g_bytes_new_take(g_steal_pointer(&bytes), place->bytes)
               : NULL;
}

static bool check_available(const GArray *pieces, GHashTable *known, GError **error)
{
    g_autoptr(GHashTable) sent = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pieces->len; i++) {
        struct listed_piece *piece = &g_array_index(pieces, struct listed_piece, i);
        if (piece->is_sent)
            g_hash_table_add(sent, piece->sha256);
        else if (!g_hash_table_contains(known, piece->sha256) &&
                 !g_hash_table_contains(sent, piece->sha256))
            return fail_missing(piece, error);
    }
    return true;
}

/* The pieces have passed check_available(). */
static bool append_pieces(struct spool *file, const GArray *pieces, GHashTable *known, gzFile sent,
                          GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < pieces->len; i++) {
        struct listed_piece *piece = &g_array_index(pieces, struct listed_piece, i);
        const struct place *earlier = g_hash_table_lookup(places, piece->sha256);
        g_autoptr(GBytes) bytes = piece->is_sent ? take_sent(sent, piece, error)
                                  : earlier      ? take_repeated(file, earlier, error)
                                                 : take_stored(known, piece, error);
        if (!bytes)
            return false;
        if (g_bytes_get_size(bytes) != piece->bytes)
            return fail(error, "bad_pieces", "the piece %s has %zu bytes, not %zu", piece->sha256,
                        g_bytes_get_size(bytes), piece->bytes);
        struct place place = {file->bytes, piece->bytes};
        g_hash_table_insert(places, piece->sha256, g_memdup2(&place, sizeof place));
        if (!spool_append(file, g_bytes_get_data(bytes, NULL), piece->bytes, error))
            return false;
    }
    return true;
}

static bool open_sent(const struct form *form, gzFile *sent, GError **error)
{
    const struct form_file *file = form_file(form, "pieces");
    if (!file)
        return true;
    auto_fd int fd = fcntl(file->spool.fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0 || lseek(fd, 0, SEEK_SET) < 0 || !(*sent = gzdopen(fd, "r")))
        return fail(error, "internal", "cannot read the upload back: %s", g_strerror(errno));
    (void)g_steal_fd(&fd);
    return true;
}

static bool replace_lists(struct form *form, const GPtrArray *lists, GHashTable *known,
                          GError **error)
{
    g_auto(gzFile) sent = NULL;
    if (!open_sent(form, &sent, error))
        return false;
    for (guint i = 0; i < lists->len; i++) {
        struct spool *file = &form_listed_file(form, i)->spool;
        spool_close(file);
        if (!spool_open(file, settings()->data, error) ||
            !append_pieces(file, lists->pdata[i], known, sent, error))
            return false;
    }
    return !sent || gzgetc(sent) < 0 ||
           fail(error, "bad_pieces",
                "the field pieces holds more than the pieces that are marked \"sent\"");
}

bool assembly_run(struct form *form, int64_t project_id, GError **error)
{
    if (!form_listed_file(form, 0))
        return fail(error, "bad_pieces", "the field pieces goes with a file of the type %s",
                    FORM_TYPE_PIECES);
    /* A small request can ask for much work. */
    static struct turnstile assembling = {.places = 4};
    pass_turnstile(&assembling);

    g_autoptr(json_t) hashes = json_array();
    struct piece_totals totals = {.hashes = hashes};
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (const struct form_file *file; (file = form_listed_file(form, lists->len));) {
        GArray *pieces = piece_list_read(&file->spool, file->field, &totals, error);
        if (!pieces)
            return false;
        g_ptr_array_add(lists, pieces);
    }
    g_autoptr(GHashTable) known = project_pieces_find(project_id, hashes, error);
    for (guint i = 0; known && i < lists->len; i++)
        if (!check_available(lists->pdata[i], known, error))
            return false;
    bool replaced = known && replace_lists(form, lists, known, error);
    pieces_let_go();
    return replaced;
}

json_t *assembly_find_missing(const struct form_file *list, int64_t project_id, GError **error)
{
    static struct turnstile asking = {.places = 4};
    pass_turnstile(&asking);
    g_autoptr(json_t) hashes = json_array();
    g_autoptr(GArray) pieces =
        piece_list_read(&list->spool, list->field, &(struct piece_totals){.hashes = hashes}, error);
    g_autoptr(GHashTable) known = pieces ? project_pieces_find(project_id, hashes, error) : NULL;
    if (!known)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *missing = json_array();
    for (guint i = 0; i < pieces->len; i++) {
        char *hash = g_array_index(pieces, struct listed_piece, i).sha256;
        if (!g_hash_table_contains(known, hash) && g_hash_table_add(seen, hash))
            json_array_append_new(missing, json_string(hash));
    }
    return missing;
}
