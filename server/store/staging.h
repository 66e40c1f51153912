/* A new job's files on their way into the store: cut into pieces, which are stored and held. */
#pragma once

#include "server/runtime/spool.h"
#include "server/store/db.h"

/* It must outlive the transaction that adds the job. */
typedef struct staging staging;

/* The id is 0 for a project that is yet to be made. Borrows `benchmark`, which may be NULL. */
staging *staging_new(int64_t project_id, const char *benchmark);
void staging_free(staging *staged);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(staging, staging_free)

/* Call it before that transaction, for the file of this column of `jobs`. Takes a NULL `spool`. */
bool staging_add(staging *staged, const char *column, const struct spool *spool, GError **error);

/* The rows of `upload_pieces` for a file that was added. */
const json_t *staging_rows(const staging *staged, const struct spool *spool);
