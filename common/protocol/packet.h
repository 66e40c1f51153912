/*
 * Packets on the pipe between a server and a worker: one byte of type, four bytes of little-endian
 * length, and that many bytes. A worker holds one job at a time, from PACKET_JOB to PACKET_RESULT.
 * A pipe that closes, or carries an unexpected packet, ends the job's attempt.
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PACKET_PROTOCOL = 1,
    PACKET_HEADER_BYTES = 5,
    PACKET_MAX_BYTES = 1 << 20,
    PACKET_MAX_PROFILE_BYTES = 64 << 20,
    PACKET_MAX_LOG_BYTES = 1 << 20,
    PACKET_MAX_OFFERED = 64,
    PACKET_MAX_PIECE_BYTES = 4 << 20,
    PACKET_KEY_BYTES = 32,
};

enum packet_type {
    /* From the server. */

    /*
     * JSON: id, upload_bytes, stdin_bytes, command (null for a lone binary, else the path in the
     * bundle), setup (words, or null), inputs (paths), args (words), env (NAME=VALUE strings),
     * options (for options_parse()), repeat, timeout (seconds), memory and disk (bytes), order
     * (see common/profile/layout_plan.h, or null); for a server also load and warmup (words).
     * With a runtime or an image: root ("runtime" or "image"), and root_bytes, which is 0 if the
     * upload is the image.
     */
    PACKET_JOB = 1,
    PACKET_UPLOAD, /* the next bytes of the upload */
    PACKET_STDIN,  /* then those of the input; the job starts when all its files are complete */
    PACKET_CANCEL, /* empty; the worker stops the job and still sends PACKET_RESULT */

    /* From the worker. */

    /*
     * JSON: protocol, name, version, limits (the names of those in force), load (true: it runs
     * one), instruction_sets (from isa_host_sets()), cache (true: it takes PACKET_OFFER).
     */
    PACKET_HELLO,
    PACKET_HEARTBEAT, /* empty; each second while it holds a job */
    PACKET_PROGRESS,  /* JSON: stage, run, and while running stats, reuse and evictions so far */
    PACKET_LOG,       /* the next bytes of the log: its head as it comes, its tail at the end */
    PACKET_PROFILE,   /* the next bytes of the profile JSON */
    /*
     * JSON: error (null, or code and detail; only "internal" is worth another attempt here),
     * seconds (transfer, run, symbolize), inputs_hash (of the bundle's `inputs`, or null).
     */
    PACKET_RESULT,

    /* From the server, to a worker whose hello has `root`: the next bytes of a runtime or image. */
    PACKET_ROOT,

    /*
     * From the server: the next pieces of the job's files, as 1 to PACKET_MAX_OFFERED of struct
     * offered_piece. The worker answers with PACKET_WANTED, which has a byte for each: 0 if its
     * cache has the piece. The server then sends the bytes of the others, in order, with no packet
     * that spans two. Only after that may it make another offer, or send bytes without one.
     */
    PACKET_OFFER,
    PACKET_WANTED,
    PACKET_TYPES,
};

struct __attribute__((packed)) offered_piece {
    uint8_t file;                  /* the type of the packets that would carry it */
    uint32_t bytes;                /* little-endian, from 1 to PACKET_MAX_PIECE_BYTES */
    uint8_t key[PACKET_KEY_BYTES]; /* pieces with the same key have the same bytes */
};

struct packet {
    enum packet_type type;
    const uint8_t *bytes;
    size_t length; /* at most PACKET_MAX_BYTES */
};

/* Appends one packet, header and bytes, to `stream`. */
void packet_encode(GByteArray *stream, const struct packet *packet);

/* The JSON object that a packet holds. Fails with "bad_packet". */
json_t *packet_to_json(const struct packet *packet, GError **error);

/* Splits a stream, which arrives in pieces of any size, into packets. Starts zeroed. */
struct packet_decoder {
    GByteArray *buffer;
    size_t consumed;
};

void packet_decoder_feed(struct packet_decoder *decoder, const void *bytes, size_t length);

/*
 * Takes the next whole packet, whose bytes last until the next feed. False without an error means
 * that more bytes are needed. An unknown type or an excessive length fails with "bad_packet" as
 * soon as its header arrives, and on every later call.
 */
bool packet_decoder_next(struct packet_decoder *decoder, struct packet *packet, GError **error);

void packet_decoder_clear(struct packet_decoder *decoder);
