#include "server/api/piece_list.h"

#include "server/runtime/settings.h"

enum {
    MAX_LIST_BYTES = 6 << 20
};

static const char blanks[] = " \t\r";

static bool read_line(char *line, struct listed_piece *piece)
{
    const char *hash = strtok_r(line, blanks, &line), *size = strtok_r(NULL, blanks, &line);
    const char *mark = strtok_r(NULL, blanks, &line);
    guint64 bytes;
    if (strlen(hash) != PIECE_HASH_SIZE - 1 || hash[strspn(hash, "0123456789abcdef")] || !size ||
        !g_ascii_string_to_unsigned(size, 10, 1, PIECE_MAX_BYTES, &bytes, NULL) ||
        (mark && !g_str_equal(mark, "sent")) || strtok_r(NULL, blanks, &line))
        return false;
    *piece = (struct listed_piece){.bytes = bytes, .is_sent = mark != NULL};
    g_strlcpy(piece->sha256, hash, sizeof piece->sha256);
    return true;
}

static bool add_to_totals(struct piece_totals *totals, const struct listed_piece *piece,
                          GError **error)
{
    if (json_array_size(totals->hashes) == PIECE_LIST_MAX_PIECES)
        return fail(error, "too_large", "a request may list %d pieces: send the files whole",
                    PIECE_LIST_MAX_PIECES);
    json_array_append_new(totals->hashes, json_string(piece->sha256));
    if ((totals->bytes += piece->bytes) <= (uint64_t)settings()->max_upload)
        return true;
    g_autofree char *limit = g_format_size_full(settings()->max_upload, G_FORMAT_SIZE_IEC_UNITS);
    return fail(error, "too_large", "the listed pieces are over this server's limit of %s", limit);
}

/* In lower case. */
static char *read_text(const struct spool *list, const char *field, GError **error)
{
    if (list->bytes > MAX_LIST_BYTES) {
        error_set(error, "too_large", "the list of pieces in %s is over %d MiB", field,
                  MAX_LIST_BYTES >> 20);
        return NULL;
    }
    g_autofree char *text = g_malloc0(list->bytes + 1);
    if (!spool_read(list, text, list->bytes, 0, error))
        return NULL;
    if (strlen(text) == list->bytes)
        return g_ascii_strdown(text, -1);
    error_set(error, "bad_pieces", "%s must be a list of pieces, but is not text", field);
    return NULL;
}

GArray *piece_list_read(const struct spool *list, const char *field, struct piece_totals *totals,
                        GError **error)
{
    g_autofree char *text = read_text(list, field, error);
    if (!text)
        return NULL;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct listed_piece));
    char *rest = text;
    for (unsigned number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        if (!line[strspn(line, blanks)])
            continue;
        struct listed_piece piece;
        if (!read_line(line, &piece)) {
            error_set(error, "bad_pieces",
                      "line %u of %s must be a piece's SHA-256 in hex, its size from 1 to %d "
                      "bytes, and perhaps the word \"sent\"",
                      number, field, PIECE_MAX_BYTES);
            return NULL;
        }
        if (!add_to_totals(totals, &piece, error))
            return NULL;
        g_array_append_val(pieces, piece);
    }
    return g_steal_pointer(&pieces);
}
