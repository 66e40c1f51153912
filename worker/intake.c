#include "worker/intake.h"

#include <string.h>

#include "common/util/error.h"

struct intake {
    struct job *job;
    struct cache *cache;

    /* The pieces of the last offer from `next` on are still to come. */
    struct offered_piece pieces[PACKET_MAX_OFFERED];
    uint8_t wanted[PACKET_MAX_OFFERED];
    size_t count, next;
    GByteArray *arriving; /* the start of the next */
};

struct intake *intake_new(struct job *job, struct cache *cache)
{
    struct intake *intake = g_new(struct intake, 1);
    *intake = (struct intake){.job = job, .cache = cache, .arriving = g_byte_array_new()};
    if (cache)
        cache_begin_job(cache);
    return intake;
}

void intake_free(struct intake *intake)
{
    g_byte_array_unref(intake->arriving);
    g_free(intake);
}

static size_t size_of(const struct offered_piece *piece)
{
    return GUINT32_FROM_LE(piece->bytes);
}

static bool give_cached_pieces(struct intake *intake, GError **error)
{
    for (; intake->next < intake->count && !intake->wanted[intake->next]; intake->next++) {
        const struct offered_piece *piece = &intake->pieces[intake->next];
        g_autoptr(GBytes) bytes = cache_read(intake->cache, piece->key, error);
        if (!bytes || !job_receive(intake->job,
                                   &(struct packet){piece->file, g_bytes_get_data(bytes, NULL),
                                                    size_of(piece)},
                                   error))
            return false;
    }
    return true;
}

static bool is_well_formed(const struct offered_piece *piece)
{
    return (piece->file == PACKET_UPLOAD || piece->file == PACKET_STDIN ||
            piece->file == PACKET_ROOT) &&
           size_of(piece) > 0 && size_of(piece) <= PACKET_MAX_PIECE_BYTES;
}

bool intake_take_offer(struct intake *intake, const struct packet *packet, struct packet_pipe *pipe,
                       GError **error)
{
    if (!intake->cache || intake->next < intake->count || packet->length == 0 ||
        packet->length > sizeof intake->pieces || packet->length % sizeof *intake->pieces)
        return fail(error, "bad_packet", "an offer of pieces is malformed or out of turn");
    memcpy(intake->pieces, packet->bytes, packet->length);
    intake->count = packet->length / sizeof *intake->pieces;
    intake->next = 0;
    for (size_t i = 0; i < intake->count; i++) {
        const struct offered_piece *piece = &intake->pieces[i];
        if (!is_well_formed(piece))
            return fail(error, "bad_packet", "an offered piece is malformed");
        intake->wanted[i] = !cache_find(intake->cache, piece->key, size_of(piece));
    }
    packet_pipe_send(pipe, PACKET_WANTED, intake->wanted, intake->count);
    return give_cached_pieces(intake, error);
}

bool intake_take_bytes(struct intake *intake, const struct packet *packet, GError **error)
{
    if (intake->next == intake->count)
        return job_receive(intake->job, packet, error);
    const struct offered_piece *piece = &intake->pieces[intake->next];
    GByteArray *arriving = intake->arriving;
    if (packet->type != piece->file || arriving->len + packet->length > size_of(piece))
        return fail(error, "bad_packet", "a piece is not the one that was offered");
    g_byte_array_append(arriving, packet->bytes, packet->length);
    if (!job_receive(intake->job, packet, error))
        return false;
    if (arriving->len < size_of(piece))
        return true;
    cache_add(intake->cache, piece->key, arriving->data, arriving->len);
    g_byte_array_set_size(arriving, 0);
    intake->next++;
    return give_cached_pieces(intake, error);
}
