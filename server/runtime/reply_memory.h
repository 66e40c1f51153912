/*
 * Keeps the work on exports and comparisons within --max-reply-memory, together with the large
 * replies that are still being read. Work reserves the most that it can need, and waits in line
 * until that fits. Work that could never fit runs alone. A share is set aside for small work, so
 * that it does not wait for the large.
 */
#pragma once

#include <stdint.h>

#include "common/util/error.h"

enum turn {
    TURN_LAST,
    TURN_FIRST, /* for the gate, which CI is waiting for */
};

/* Hold only one at a time. Fails with "too_many_downloads" after --reply-wait, or "draining". */
typedef struct reservation reservation;
reservation *reply_memory_reserve(int64_t bytes, enum turn turn, GError **error);
void reply_memory_release(reservation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reservation, reply_memory_release)

/* Counts a reply that is made, unless it and others would together be over --max-unsent. */
bool reply_memory_add_unsent(int64_t bytes);
void reply_memory_remove_unsent(int64_t bytes);
