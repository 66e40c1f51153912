/* Some compressed pieces, on their way into a segment or the object store. */
#pragma once

#include "server/store/db.h"

typedef struct batch {
    json_t *rows;     /* an array of objects, with the columns of BATCH_ROWS */
    GByteArray *data; /* the frames, one after another */
} batch;

/* SQL for the rows in $1, as a table. `start` is the offset of a frame in the data. */
#define BATCH_ROWS                                                                                 \
    "jsonb_to_recordset($1) AS batch (sha256 text COLLATE \"C\", bytes integer,"                   \
    " start integer, stored_bytes integer, segment smallint, object uuid)"

batch *batch_new(void);
void batch_add(batch *self, const char *sha256, size_t plain_size, GBytes *packed);

/* It points into the batch. */
GBytes *batch_frame(const batch *self, size_t index);

void batch_free(batch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(batch, batch_free)
