/*
 * The analyser's counters about itself. They exist only where FETCHLINE_SELF_STATS is defined: in a
 * build with -Dself_stats=true, and in the tests that must know that a fast path really ran.
 */
#pragma once

#include <stdint.h>

#define SELF_STATS(X)                                                                              \
    X(words)                                                                                       \
    X(blocks_stepped)                                                                              \
    X(single_paths_run)                                                                            \
    X(short_paths_run)                                                                             \
    X(middle_paths_run)                                                                            \
    X(long_paths_run)                                                                              \
    X(longest_paths_run)                                                                           \
    X(paths_built)                                                                                 \
    X(paths_stale)                                                                                 \
    X(path_bytes)                                                                                  \
    X(path_caches_emptied)                                                                         \
    X(scopes_known_to_paths)                                                                       \
    X(scopes_known_by_site)                                                                        \
    X(scopes_guessed)                                                                              \
    X(scopes_found_in_recent)                                                                      \
    X(footprint_marks_saved)                                                                       \
    X(accesses)                                                                                    \
    X(accesses_saved_by_atoms)                                                                     \
    X(atoms_split)                                                                                 \
    X(streaks)                                                                                     \
    X(pairs_spilled)                                                                               \
    X(compactions)                                                                                 \
    X(code_cache_compactions)                                                                      \
    X(series_repeated)                                                                             \
    X(cache_clocks_wound_back)                                                                     \
    X(page_accesses_saved)                                                                         \
    X(span_clean_ups)                                                                              \
    X(stages_on_other_threads)

#ifdef FETCHLINE_SELF_STATS
#define SELF_MEMBER(name) _Atomic uint64_t name;
extern struct self_stats {
    SELF_STATS(SELF_MEMBER)
} self_stats;
#define SELF_COUNT(name, amount) (self_stats.name += (amount))
#else
#define SELF_COUNT(name, amount) ((void)0)
#endif

/* Prints the counters to standard error, in a build with -Dself_stats=true. */
void self_stats_print(void);
