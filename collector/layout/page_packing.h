/* Puts functions that run at the same times on the same pages. */
#pragma once

#include "collector/layout/trace.h"

/*
 * Rearranges the `count` leaders of `order`, which lie at `addresses` and are all those in the
 * iTLB's `trace`. `heat`, up to 1, is how far the order may stray at first. A leader that
 * lies before its follower stays there.
 * False if there is nothing to gain, because they never fill the iTLB.
 */
bool page_packing_anneal(const struct text_section *text, const struct trace *trace,
                         uint32_t entries, const uint64_t *addresses, GRand *random, double heat,
                         const uint32_t *followers, uint32_t *order, size_t count);
