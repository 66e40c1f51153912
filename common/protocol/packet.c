#include "common/protocol/packet.h"

#include <string.h>

#include "common/util/error.h"

void packet_encode(GByteArray *stream, const struct packet *packet)
{
    g_assert(packet->length <= PACKET_MAX_BYTES);
    uint8_t header[PACKET_HEADER_BYTES] = {packet->type};
    uint32_t length = GUINT32_TO_LE(packet->length);
    memcpy(header + 1, &length, sizeof length);
    g_byte_array_append(stream, header, sizeof header);
    if (packet->length > 0)
        g_byte_array_append(stream, packet->bytes, packet->length);
}

json_t *packet_to_json(const struct packet *packet, GError **error)
{
    json_error_t problem;
    json_t *value =
        json_loadb((const char *)packet->bytes, packet->length, JSON_REJECT_DUPLICATES, &problem);
    if (json_is_object(value))
        return value;
    json_decref(value);
    error_set(error, "bad_packet", "a packet of type %d does not hold a JSON object", packet->type);
    return NULL;
}

void packet_decoder_feed(struct packet_decoder *decoder, const void *bytes, size_t length)
{
    if (!decoder->buffer)
        decoder->buffer = g_byte_array_new();
    if (decoder->consumed > 0)
        g_byte_array_remove_range(decoder->buffer, 0, decoder->consumed);
    decoder->consumed = 0;
    g_byte_array_append(decoder->buffer, bytes, length);
}

bool packet_decoder_next(struct packet_decoder *decoder, struct packet *packet, GError **error)
{
    size_t available = decoder->buffer ? decoder->buffer->len - decoder->consumed : 0;
    if (available < PACKET_HEADER_BYTES)
        return false;

    const uint8_t *header = decoder->buffer->data + decoder->consumed;
    uint32_t length;
    memcpy(&length, header + 1, sizeof length);
    length = GUINT32_FROM_LE(length);
    if (header[0] < PACKET_JOB || header[0] >= PACKET_TYPES)
        return fail(error, "bad_packet", "a packet has the unknown type %u", header[0]);
    if (length > PACKET_MAX_BYTES)
        return fail(error, "bad_packet", "a packet of %u bytes is over the limit of %d", length,
                    PACKET_MAX_BYTES);
    if (available - PACKET_HEADER_BYTES < length)
        return false;

    *packet = (struct packet){header[0], header + PACKET_HEADER_BYTES, length};
    decoder->consumed += PACKET_HEADER_BYTES + length;
    return true;
}

void packet_decoder_clear(struct packet_decoder *decoder)
{
    g_clear_pointer(&decoder->buffer, g_byte_array_unref);
    decoder->consumed = 0;
}
