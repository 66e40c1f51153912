/* Sends a job's files to its worker: all of them, or the pieces that the worker's cache lacks. */
#pragma once

#include "common/protocol/packet_pipe.h"
#include "server/store/queue.h"

struct transfer;

/* Borrows the claim's hashes. */
struct transfer *transfer_new(const struct claim *claim, bool worker_has_cache);
void transfer_free(struct transfer *transfer);

/* False when all is sent, and while the worker has yet to answer an offer. */
bool transfer_is_ready(const struct transfer *transfer);

/* Sends one packet. After a failure it can be called again. */
bool transfer_send(struct transfer *transfer, struct packet_pipe *pipe, GError **error);

/* Takes a PACKET_WANTED. Fails with "bad_packet". */
bool transfer_take_answer(struct transfer *transfer, const struct packet *packet, GError **error);
