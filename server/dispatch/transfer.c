#include "server/dispatch/transfer.h"

#include "server/runtime/metrics.h"
#include "server/store/uploads.h"

enum {
    FILES = 3
};

G_STATIC_ASSERT((int)PIECE_MAX_BYTES <= (int)PACKET_MAX_PIECE_BYTES);

struct file {
    enum packet_type type;
    const char *sha256;
    int64_t bytes;
};

struct transfer {
    int64_t project_id;
    bool worker_has_cache;
    struct file files[FILES];
    size_t file; /* the worker has those before it, and this one up to `offset` */
    int64_t offset;

    /* The pieces of the last offer from `next` on are still to be dealt with. */
    struct recipe pieces[PACKET_MAX_OFFERED];
    uint8_t wanted[PACKET_MAX_OFFERED];
    size_t count, next;
    bool awaits_answer;
};

static int64_t ordered_bytes(const struct claim *claim, const char *name)
{
    return json_integer_value(json_object_get(claim->order, name));
}

/* Moves on to the next byte that the worker lacks. */
static void skip_what_it_has(struct transfer *transfer)
{
    for (; transfer->next < transfer->count; transfer->next++) {
        const struct recipe *piece = &transfer->pieces[transfer->next];
        if (!transfer->wanted[transfer->next]) {
            transfer->offset += piece->bytes;
            metrics_count_transfer(TRANSFER_CACHED, piece->bytes);
        } else if (transfer->offset < piece->start + piece->bytes) {
            return;
        }
    }
    while (transfer->file < FILES && transfer->offset >= transfer->files[transfer->file].bytes) {
        transfer->file++;
        transfer->offset = 0;
    }
}

struct transfer *transfer_new(const struct claim *claim, bool worker_has_cache)
{
    struct transfer *transfer = g_new(struct transfer, 1);
    *transfer = (struct transfer){
        .project_id = claim->project_id,
        .worker_has_cache = worker_has_cache,
        .files = {{PACKET_UPLOAD, claim->upload, ordered_bytes(claim, "upload_bytes")},
                  {PACKET_STDIN, claim->stdin, ordered_bytes(claim, "stdin_bytes")},
                  {PACKET_ROOT, claim->root, ordered_bytes(claim, "root_bytes")}},
    };
    skip_what_it_has(transfer);
    return transfer;
}

void transfer_free(struct transfer *transfer)
{
    g_free(transfer);
}

bool transfer_is_ready(const struct transfer *transfer)
{
    return transfer->file < FILES && !transfer->awaits_answer;
}

/* Each project has keys of its own, or a job's short transfer would tell of another's files. */
static void make_key(int64_t project_id, const char *sha256, uint8_t key[PACKET_KEY_BYTES])
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)&project_id, sizeof project_id);
    g_checksum_update(sum, (const guchar *)sha256, -1);
    g_checksum_get_digest(sum, key, &(gsize){PACKET_KEY_BYTES});
}

static void send_offer(struct transfer *transfer, const GArray *pieces, struct packet_pipe *pipe)
{
    size_t count = pieces->len;
    memcpy(transfer->pieces, pieces->data, count * sizeof *transfer->pieces);
    struct offered_piece offer[PACKET_MAX_OFFERED];
    for (size_t i = 0; i < count; i++) {
        offer[i].file = transfer->files[transfer->file].type;
        offer[i].bytes = GUINT32_TO_LE(transfer->pieces[i].bytes);
        make_key(transfer->project_id, transfer->pieces[i].sha256, offer[i].key);
    }
    packet_pipe_send(pipe, PACKET_OFFER, offer, count * sizeof *offer);
    transfer->count = count;
    transfer->next = 0;
    transfer->awaits_answer = true;
}

bool transfer_send(struct transfer *transfer, struct packet_pipe *pipe, GError **error)
{
    const struct file *file = &transfer->files[transfer->file];
    if (transfer->worker_has_cache && transfer->next == transfer->count) {
        g_autoptr(GArray) pieces =
            upload_list_pieces(file->sha256, transfer->offset, PACKET_MAX_OFFERED, error);
        if (!pieces)
            return false;
        /* An upload of an earlier release may not be in pieces yet. */
        if (pieces->len > 0 && g_array_index(pieces, struct recipe, 0).start == transfer->offset) {
            send_offer(transfer, pieces, pipe);
            return true;
        }
    }
    g_autoptr(GBytes) part = upload_read(file->sha256, transfer->offset, error);
    if (!part)
        return false;
    size_t size;
    const void *bytes = g_bytes_get_data(part, &size);
    if (transfer->next < transfer->count) { /* the upload may have been cut anew since the offer */
        const struct recipe *piece = &transfer->pieces[transfer->next];
        size = MIN(size, (size_t)(piece->start + piece->bytes - transfer->offset));
    }
    packet_pipe_send(pipe, file->type, bytes, size);
    metrics_count_transfer(TRANSFER_SENT, size);
    transfer->offset += (int64_t)size;
    skip_what_it_has(transfer);
    return true;
}

bool transfer_take_answer(struct transfer *transfer, const struct packet *packet, GError **error)
{
    if (!transfer->awaits_answer || packet->length != transfer->count)
        return fail(error, "bad_packet", "its list of wanted pieces answers no offer");
    memcpy(transfer->wanted, packet->bytes, packet->length);
    transfer->awaits_answer = false;
    skip_what_it_has(transfer);
    return true;
}
