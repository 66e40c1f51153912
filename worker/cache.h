/*
 * Pieces of earlier jobs' files, so that the server need not send them again. They lie in one file
 * that has no name: no job can reach it, and a worker that ends, however it ends, leaves nothing.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct cache;

/* Its file is in `folder`, and never grows beyond `max_bytes`. */
struct cache *cache_open(const char *folder, int64_t max_bytes, GError **error);
void cache_free(struct cache *cache);

/* Whatever is found or added from now on stays until the next call. */
void cache_begin_job(struct cache *cache);

/* A key has PACKET_KEY_BYTES. */
bool cache_find(struct cache *cache, const uint8_t *key, size_t size);

/* A piece that cache_find() found for this job. If it cannot be read, it is dropped. */
GBytes *cache_read(struct cache *cache, const uint8_t *key, GError **error);

/* Drops the least recently used pieces to make room. Does nothing if there is still none. */
void cache_add(struct cache *cache, const uint8_t *key, const uint8_t *bytes, size_t size);
