/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/link/block_ids.h"

#include "collector/probe/link/stops.h"
#include "collector/probe/valgrind/preload.h"
#include "pub_tool_hashtable.h"

/*
 * Rewritten code gets another id, and its old one is used again only after this many more. The
 * analyser drops its cached paths when an id in them gets a new meaning, and so does that seldom.
 */
enum {
    RESTING_IDS = 1 << 17
};

/* What the collector was last told of an id. It starts as a VgHashNode does. */
struct known_block {
    struct known_block *next;
    UWord key;
    uint32_t id;
    uint32_t mapping;
    struct block block; /* allocated only as far as its lengths go */
};

struct mapping {
    Addr start;
    Addr last;
    uint32_t serial;
    bool file;
};

static VgHashTable *by_key;
static XArray *by_id;    /* struct known_block * */
static XArray *mappings; /* struct mapping: those that the collector knows of */
static uint32_t mappings_announced;
static uint32_t *resting_ids; /* a ring, once some code has been rewritten */
static uint64_t rewrites;

void block_ids_init(void)
{
    by_key = VG_(HT_construct)("blocks");
    by_id = VG_(newXA)(VG_(malloc), "blocks", VG_(free), sizeof(struct known_block *));
    mappings = VG_(newXA)(VG_(malloc), "mappings", VG_(free), sizeof(struct mapping));
}

void block_ids_forget_mappings(Addr start, SizeT length)
{
    for (Word i = VG_(sizeXA)(mappings) - 1; i >= 0; i--) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);
        if (mapping->start < start + length && start <= mapping->last)
            VG_(removeIndexXA)(mappings, i);
    }
}

void block_ids_distrust(Addr start, SizeT length)
{
    for (Word i = 0; i < VG_(sizeXA)(mappings); i++) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);
        if (mapping->file && mapping->start < start + length && start <= mapping->last)
            VG_(discard_translations)(start, length, "mprotect");
    }
}

static uint32_t announce_mapping(const NSegment *segment)
{
    const HChar *path = VG_(am_get_filename)(segment);
    SizeT path_bytes = path ? VG_(strnlen)(path, RECORD_MAX_TEXT) : 0;
    struct mapping_record record = {segment->end + 1 - segment->start, path ? segment->offset : 0};
    uint8_t *tail =
        channel_begin_record(RECORD_MAPPING, segment->start, sizeof record + path_bytes);
    VG_(memcpy)(tail, &record, sizeof record);
    VG_(memcpy)(tail + sizeof record, path, path_bytes);
    channel_end_record();
    /* The collector must open the file before the program can delete it. The system's will stay. */
    if (path && stops_enabled)
        stops_at_mapping(segment->start);
    else if (path && (VG_STREQN(5, path, "/usr/") || preload_is_at(path)))
        channel_flush();
    else if (path)
        channel_drain();

    block_ids_forget_mappings(segment->start, record.length);
    struct mapping mapping = {segment->start, segment->end, ++mappings_announced, path != NULL};
    VG_(addToXA)(mappings, &mapping);
    return mapping.serial;
}

/* Mappings are announced when their code first runs, so that data files cost nothing. */
static uint32_t mapping_at(Addr address)
{
    for (Word i = VG_(sizeXA)(mappings) - 1; i >= 0; i--) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);
        if (mapping->start <= address && address <= mapping->last)
            return mapping->serial;
    }
    return announce_mapping(VG_(am_find_nsegment)(address));
}

static void describe(uint32_t id, const struct block *block)
{
    struct block_record record = {id, block->stack_delta, block->end, block->dynamic_stack};
    uint8_t *tail =
        channel_begin_record(RECORD_BLOCK, block->address, sizeof record + block->count);
    __builtin_memcpy(tail, &record, sizeof record);
    VG_(memcpy)(tail + sizeof record, block->lengths, block->count);
    channel_end_record();
}

static uint32_t replace_id(struct known_block *known)
{
    if (!resting_ids)
        resting_ids = VG_(malloc)("ids", RESTING_IDS * sizeof *resting_ids);
    uint32_t *oldest = &resting_ids[rewrites % RESTING_IDS];
    uint32_t id = rewrites++ < RESTING_IDS ? VG_(addToXA)(by_id, &known) : *oldest;
    *(struct known_block **)VG_(indexXA)(by_id, id) = known;
    *oldest = known->id;
    return id;
}

static uint32_t identify(const struct block *block, bool cut)
{
    /* User addresses take 47 bits. The count is in the key, so an entry never changes its size. */
    UWord key = block->address ^ (UWord)block->count << 48 ^ (UWord)cut << 56;
    SizeT bytes = offsetof(struct block, lengths) + block->count;
    uint32_t mapping = mapping_at(block->address);

    struct known_block *known = VG_(HT_lookup)(by_key, key);
    if (known && known->mapping == mapping && VG_(memcmp)(&known->block, block, bytes) == 0)
        return known->id;

    if (known) {
        known->id = replace_id(known);
    } else {
        known = VG_(malloc)("block", offsetof(struct known_block, block) + bytes);
        known->key = key;
        VG_(HT_add_node)(by_key, known);
        known->id = VG_(addToXA)(by_id, &known);
    }
    known->mapping = mapping;
    VG_(memcpy)(&known->block, block, bytes);
    describe(known->id, block);
    return known->id;
}

uint32_t block_ids_assign(const struct block *block)
{
    return identify(block, false);
}

const struct block *block_ids_last(void)
{
    uint32_t id;
    if (!channel_last_block(&id) || id >= VG_(sizeXA)(by_id))
        return NULL;
    return &(*(struct known_block **)VG_(indexXA)(by_id, id))->block;
}

void block_ids_cut_last(UInt count)
{
    const struct block *whole = block_ids_last();
    if (!whole)
        return;
    struct block part = {.address = whole->address, .end = BLOCK_FALLS, .count = count};
    VG_(memcpy)(part.lengths, whole->lengths, count);
    channel_drop_last_block();
    uint32_t id = identify(&part, true);
    uint32_t *word = channel_reserve();
    *word = id;
    channel_commit(word + 1);
}
