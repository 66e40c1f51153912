/*
 * What a project's uploads count against its quota: the size of each different file as it was sent.
 * Compression and shared pieces lower nothing, so the sum tells nothing of other projects.
 */
#pragma once

#include "server/store/db.h"

bool quota_used(int64_t project_id, int64_t *bytes, GError **error);

/*
 * Fails with "quota_exceeded" if these uploads, an object of sizes by hash, would take the project
 * past its quota. Those that it is charged for already always pass.
 */
bool quota_check(int64_t project_id, const json_t *sizes, GError **error);

/*
 * Checks the uploads of a new job in the same way, unless the gate made it, and charges them. Call
 * it in the transaction that adds the job, with the project held.
 */
bool quota_charge(int64_t job_id, GError **error);
