/*
 * An interval is what one image has counted since its last dump or zero. A dump, or the image's
 * end, adds it to the totals, and a zero drops it. Either way the next interval starts empty.
 *
 * Instructions are not counted one by one. Each block has a number of runs, which is multiplied out
 * for a thread when it stops running, and for the block's sites when the interval ends.
 */
#pragma once

#include "collector/model/code/block_table.h"
#include "collector/model/counts/footprint.h"
#include "collector/model/counts/totals.h"

/* One thread's part of the interval. */
struct thread_counts {
    struct tally tally; /* its footprints stay 0 */
    struct footprint footprint;
    struct footprint earlier_footprint; /* of the intervals that are in the totals */
    uint64_t id;                        /* differs for each thread and interval of the image */
    uint32_t row;                       /* in the totals' threads */
    GList link;                         /* in the interval's threads */
    struct tally tally_aside;
    struct footprint footprint_aside;
};

/* How often a block ran while counting was on. */
struct block_runs {
    uint64_t pending;   /* by the current thread, and not yet in its tally */
    uint64_t flushed;   /* in some thread's tally, and not yet at the block's sites */
    uint64_t marked_in; /* the id of thread counts whose footprint is known to have the block */
};

struct interval {
    struct totals *totals;
    const struct block_table *code;
    struct attribution attribution;
    struct sampler samplers[SAMPLES];

    struct block_runs *runs; /* by block id */
    uint32_t runs_capacity;
    GArray *pending_blocks; /* the ids whose `pending` is not 0 */
    GArray *flushed_blocks; /* likewise for `flushed` */

    GQueue threads;        /* struct thread_counts, of the threads that live */
    GArray *ended_threads; /* struct ended_thread */
    uint64_t last_id;

    struct footprint footprint;         /* of all threads; complete only while they are summed */
    struct footprint earlier_footprint; /* of the image's intervals that are in the totals */
    struct flat_map region_footprints;  /* likewise for each region, by the address of its name */

    struct {
        struct attribution attribution;
        struct sample samples[SAMPLES];
        GArray *ended_threads;
        struct footprint footprint;
    } aside; /* see interval_swap() */
};

void interval_init(struct interval *interval, struct totals *totals, const struct block_table *code,
                   uint32_t process);

/* Every thread must have ended. */
void interval_clear(struct interval *interval);

void interval_start_thread(struct interval *interval, struct thread_counts *thread, uint32_t row);

/* Keeps what the thread counted, and frees what `thread` holds. Its runs must have been flushed. */
void interval_end_thread(struct interval *interval, struct thread_counts *thread);

/* Notes runs of a block by the current thread. */
void interval_count_block(struct interval *interval, uint32_t id, uint64_t runs);

/* Moves the runs of blocks into the tally and the footprint of the thread that made them. */
void interval_flush_runs(struct interval *interval, struct thread_counts *thread);

/* Lets the id be given to another block. The runs of the old one must be at their sites. */
void interval_forget_block(struct interval *interval, uint32_t id);

/* The functions below need all runs to have been flushed. */

/* Gives each instruction's site the runs of the blocks that it is in. */
void interval_attribute_runs(struct interval *interval);

/* Adds the interval so far to `tally`, with the units that are new to the image as footprints. */
void interval_read(struct interval *interval, struct tally *tally);

/* Moves the interval into the totals, and adds it to `region` too unless that is NULL. */
void interval_flush(struct interval *interval, const char *region);

void interval_drop(struct interval *interval);

/*
 * Exchanges all that the interval has counted with what is set aside, which is nothing at first.
 * No other function reads what is set aside. It must be nothing again before a flush.
 */
void interval_swap(struct interval *interval);
