/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The probe's end of protocol.h. If the collector goes away, the process is killed. */
#pragma once

#include "collector/probe/valgrind/core.h"
#include "collector/ring/protocol.h"

/* Takes over the socket, and starts this image's ring. */
void channel_open(Int socket);

/* Where the next word goes. There is room for a slice's words, which channel_commit() then adds. */
uint32_t *channel_reserve(void);
void channel_commit(const uint32_t *end);

/* The id of the latest slice's last block. False if the slice has run none. */
bool channel_last_block(uint32_t *id);
void channel_drop_last_block(void);

/* Adds a record, and returns the place for its tail, which channel_end_record() publishes. */
uint8_t *channel_begin_record(enum record_type type, ULong value, SizeT tail_bytes);
void channel_end_record(void);
void channel_record(enum record_type type, ULong value, const void *tail, SizeT tail_bytes);

/* Hands over what there is without waiting for the slot to fill. */
void channel_flush(void);

/* The same, and waits until the collector has read it. */
void channel_drain(void);

/* Hands over what there is, and says that orders are awaited. The next two then carry the talk. */
void channel_stop(void);
void channel_send(const void *bytes, SizeT size);
void channel_receive(void *bytes, SizeT size);

/* For a process that has told the collector why the run cannot go on. */
_Noreturn void channel_await_death(void);

/* Around a fork. The parent's call is due whether or not the fork succeeded. */
void channel_before_fork(void);
void channel_after_fork_in_parent(void);
void channel_after_fork_in_child(void);

/* The socket's descriptor, which stays open over exec. */
Int channel_socket(void);

/* The real monotonic clock, which the collector and all probes share. */
ULong channel_nanoseconds(void);
