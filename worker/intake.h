/* Gives a job its files in order, from the cache and from the server, as PACKET_OFFER describes. */
#pragma once

#include "common/protocol/packet_pipe.h"
#include "worker/cache.h"
#include "worker/job.h"

struct intake;

/* For one job. `cache` may be NULL, and then no offer is expected. */
struct intake *intake_new(struct job *job, struct cache *cache);
void intake_free(struct intake *intake);

/* Takes a PACKET_OFFER, and answers it on `pipe`. */
bool intake_take_offer(struct intake *intake, const struct packet *packet, struct packet_pipe *pipe,
                       GError **error);

/* Takes a PACKET_UPLOAD, PACKET_STDIN or PACKET_ROOT. */
bool intake_take_bytes(struct intake *intake, const struct packet *packet, GError **error);
