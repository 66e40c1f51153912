/*
 * Resolves batches in order, on a second thread, while the first fills the next ones. The probe
 * needs well under one core, so this puts the rest of that core to use.
 *
 * Whoever has to wait for a batch resolves it, unless the other thread is already at it. So short
 * bursts wake no thread, and a resolver with no thread of its own works too.
 */
#pragma once

#include "collector/model/batch.h"

struct resolver *resolver_new(const struct options *options, unsigned batch_count);
void resolver_free(struct resolver *resolver);

/* The batch to fill. */
struct batch *resolver_batch(struct resolver *resolver);

/* Hands that batch over. */
void resolver_submit(struct resolver *resolver);

/* Returns when every batch that was handed over is resolved. */
void resolver_finish(struct resolver *resolver);
