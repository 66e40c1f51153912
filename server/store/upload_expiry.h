/* Which uploads are no longer needed. Removal takes the locks that uploads.h describes. */
#pragma once

#include "server/store/db.h"

/* Deletes the upload unless a job refers to it. */
bool upload_drop_if_unused(const char *sha256, GError **error);

/* The same for every upload. */
bool uploads_drop_unused(GError **error);

/* Removes the bytes of the uploads that were last used `days` ago and that no kept job needs. */
bool uploads_expire(int days, GError **error);

/* The same for those that have lost a piece, so that nobody counts on running them again. */
bool uploads_expire_broken(GError **error);
