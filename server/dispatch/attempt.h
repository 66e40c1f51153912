/*
 * One attempt to run a job on a worker. Packets only change the state in memory. attempt_advance()
 * writes it to the pipe and the database, and resumes where it stopped after a database failure.
 */
#pragma once

#include "common/protocol/packet_pipe.h"
#include "server/store/queue.h"

struct attempt;

/* Takes ownership of the claim, and sends the job to the worker whose `hello` it borrows. */
struct attempt *attempt_start(struct claim *claim, struct packet_pipe *pipe, const json_t *hello);
void attempt_free(struct attempt *attempt);

/* False once the worker has finished and only database writes remain. */
bool attempt_is_with_worker(const struct attempt *attempt);

bool attempt_has_fault(const struct attempt *attempt);

/* Fails with "bad_packet", after which the worker is not to be trusted. */
bool attempt_take_packet(struct attempt *attempt, const struct packet *packet, GError **error);

/* The pipe is gone. `fault` says what the worker did, and is NULL if the server disconnected it. */
void attempt_lose_worker(struct attempt *attempt, const char *fault);

/* Makes the next attempt_advance() ask whether the job is still ours. */
void attempt_doubt_lease(struct attempt *attempt);

enum advance {
    ADVANCE_WAITING, /* for the worker, the pipe or the database */
    ADVANCE_AGAIN,   /* there is more to send at once */
    ADVANCE_DONE,    /* the worker is free, and the database knows the outcome */
};

enum advance attempt_advance(struct attempt *attempt);
