/*
 * Base64 of a zstd stream of numbers, seven bits to a byte:
 *
 *   VERSION, the number of functions, and for each its key and its size
 *   for each window, the number of points, and for each a function and an offset
 *
 * Function 0 is the code of other modules. The stream is flushed after each window.
 */
#include "collector/layout/packed_sample.h"

#include <string.h>
#include <zstd.h>

#include "common/profile/report/layout.h"

enum {
    VERSION = 1,
    COMPRESSION_LEVEL = 9,
    MAX_UNPACKED_BYTES = 16 << 20,
    MAX_WINDOW_LOG = 24,
    /* Missing functions lie from here on, and never run into each other. */
    MISSING_START = 32 << 20,
    MAX_OTHER_OFFSET = (1 << 30) - 1,
};

/* By piece: a hash of its name, and of how many before it have that name. */
static uint32_t *find_keys(const struct text_section *text)
{
    uint32_t *keys = g_new(uint32_t, text->count);
    g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < text->count; i++) {
        const char *name = text->pieces[i].name ? text->pieces[i].name : "";
        uint32_t copy = GPOINTER_TO_UINT(g_hash_table_lookup(copies, name)), key = 0x811c9dc5;
        g_hash_table_insert(copies, (char *)name, GUINT_TO_POINTER(copy + 1));
        for (; *name; name++)
            key = (key ^ (uint8_t)*name) * 0x01000193;
        keys[i] = key + copy * 0x9e3779b1;
    }
    return keys;
}

static void put_number(GByteArray *bytes, uint32_t number)
{
    do {
        uint8_t byte = (number & 0x7f) | (number > 0x7f) << 7;
        g_byte_array_append(bytes, &byte, 1);
    } while (number >>= 7);
}

/* Empties `bytes`. False if there is no room for them, and then `out` is as it was. */
static bool flush(ZSTD_CCtx *stream, GByteArray *bytes, ZSTD_outBuffer *out)
{
    size_t before = out->pos;
    bool fits = ZSTD_compressStream2(stream, out, &(ZSTD_inBuffer){bytes->data, bytes->len, 0},
                                     ZSTD_e_flush) == 0;
    out->pos = fits ? out->pos : before;
    g_byte_array_set_size(bytes, 0);
    return fits;
}

/* Sets `numbers`, by piece. */
static void put_functions(GByteArray *bytes, const struct graph *graph, uint32_t *numbers)
{
    const struct text_section *text = graph->text;
    g_autofree uint32_t *keys = find_keys(text);
    uint32_t count = 0;
    for (uint32_t i = 0; i < text->count; i++)
        numbers[i] = graph->costs[i].instructions ? ++count : 0;
    put_number(bytes, VERSION);
    put_number(bytes, count);
    for (uint32_t i = 0; i < text->count; i++) {
        if (!numbers[i])
            continue;
        put_number(bytes, keys[i]);
        put_number(bytes, text->pieces[i].size);
    }
}

char *packed_sample_write(const struct graph *graph, const struct trace *lines)
{
    size_t room = LAYOUT_MAX_SAMPLE_BYTES / 4 * 3, windows = lines->window_ends->len;
    g_autofree uint8_t *packed = g_malloc(room);
    ZSTD_outBuffer out = {packed, room, 0};
    ZSTD_CCtx *stream = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(stream, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autofree uint32_t *numbers = g_new0(uint32_t, graph->text->count + 1);
    put_functions(bytes, graph, numbers);
    for (size_t turn = 0, count;
         flush(stream, bytes, &out) && turn < MIN(windows, PACKED_SAMPLE_WINDOWS); turn++) {
        const struct point *points =
            trace_window(lines, trace_spread_window(turn, windows), &count);
        put_number(bytes, count);
        for (size_t i = 0; i < count; i++) {
            put_number(bytes, numbers[points[i].piece]);
            put_number(bytes, points[i].offset);
        }
    }
    ZSTD_freeCCtx(stream);
    return g_base64_encode(packed, out.pos);
}

struct reader {
    const uint8_t *at, *end;
    bool failed;
};

static uint32_t take_number(struct reader *reader)
{
    uint32_t number = 0;
    for (int shift = 0; shift < 32 && reader->at < reader->end; shift += 7) {
        number |= (uint32_t)(*reader->at & 0x7f) << shift;
        if (*reader->at++ <= 0x7f)
            return number;
    }
    reader->failed = true;
    return 0;
}

/* As much as is sound. */
static size_t unpack(const char *packed, uint8_t *bytes)
{
    g_autofree char *whole = g_strndup(packed, strlen(packed) / 4 * 4);
    size_t size;
    g_autofree uint8_t *compressed = g_base64_decode(whole, &size);
    ZSTD_outBuffer out = {bytes, MAX_UNPACKED_BYTES, 0};
    ZSTD_DCtx *stream = ZSTD_createDCtx();
    ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    ZSTD_decompressStream(stream, &out, &(ZSTD_inBuffer){compressed, size, 0});
    ZSTD_freeDCtx(stream);
    return out.pos;
}

bool packed_sample_is_sound(const char *packed)
{
    g_autofree uint8_t *bytes = g_malloc(MAX_UNPACKED_BYTES);
    return g_str_is_ascii(packed) && unpack(packed, bytes) > 0 && bytes[0] == VERSION;
}

/* A struct point for each function: where it starts in this build. */
static GArray *take_functions(struct reader *reader, const struct text_section *text, bool *ran)
{
    g_autofree uint32_t *keys = find_keys(text);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < text->count; i++)
        g_hash_table_insert(by_key, GUINT_TO_POINTER(keys[i]), GUINT_TO_POINTER(i + 1));

    GArray *starts = g_array_new(FALSE, FALSE, sizeof(struct point));
    struct point missing = {text->count, MISSING_START};
    g_array_append_vals(starts, &(struct point){text->count, 0}, 1);
    for (uint32_t count = take_number(reader); count && !reader->failed; count--) {
        uint32_t key = take_number(reader), size = take_number(reader);
        uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(by_key, GUINT_TO_POINTER(key)));
        struct point start = found ? (struct point){found - 1, 0} : missing;
        g_array_append_val(starts, start);
        if (found)
            ran[found - 1] = true;
        else
            missing.offset += (size + 15) & -16U;
    }
    return starts;
}

struct trace packed_sample_read(const char *packed, const struct text_section *text, bool *ran)
{
    struct trace trace = trace_new();
    g_autofree uint8_t *bytes = g_malloc(MAX_UNPACKED_BYTES);
    struct reader reader = {bytes, bytes + unpack(packed, bytes), false};
    if (take_number(&reader) != VERSION)
        return trace;
    g_autoptr(GArray) starts = take_functions(&reader, text, ran);
    g_autoptr(GArray) window = g_array_new(FALSE, FALSE, sizeof(struct point));
    while (!reader.failed && trace.window_ends->len < PACKED_SAMPLE_WINDOWS) {
        g_array_set_size(window, 0);
        for (uint32_t count = take_number(&reader); count && !reader.failed; count--) {
            uint32_t function = take_number(&reader), offset = take_number(&reader);
            struct point point =
                g_array_index(starts, struct point, function < starts->len ? function : 0);
            bool is_own = point.piece < text->count; /* and it may have shrunk */
            point.offset += is_own ? MIN(offset, text->pieces[point.piece].size - 1) : offset;
            point.offset &= is_own ? UINT32_MAX : MAX_OTHER_OFFSET;
            g_array_append_val(window, point);
        }
        if (!reader.failed)
            trace_add_window(&trace, (const struct point *)window->data, window->len);
    }
    return trace;
}
