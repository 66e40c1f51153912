/* Large values are stored as zstd frames. */
#pragma once

#include <glib.h>

GBytes *packed_compress(const void *bytes, size_t size, int level);

/* Fails with "internal" if the frame is damaged or holds more than `max_size`. */
GBytes *packed_expand(GBytes *packed, size_t max_size, GError **error);

/* A frame that can be expanded only with the same `base`, of up to 12 MiB. */
GBytes *packed_make_delta(const void *bytes, size_t size, GBytes *base);

/* Fails with "internal" unless it gives `size` bytes with the checksum that it was made with. */
GBytes *packed_apply_delta(GBytes *delta, GBytes *base, size_t size, GError **error);
