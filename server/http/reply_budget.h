/* Bounds the memory of large replies that their clients have yet to read. */
#pragma once

#include "server/http/request.h"

enum {
    /* A smaller reply is always sent, so that slow downloads hold up no job or gate. */
    REPLY_LARGE_BYTES = 1 << 20,
};

/* Counts the reply that was just made. Fails with "too_many_downloads", and counts nothing. */
bool reply_budget_add(struct request *request, GError **error);

void reply_budget_remove(const struct request *request);
