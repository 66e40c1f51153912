/*
 * docs/model.md by brute force. It keeps a record of every counted instruction, worked out with
 * plain lists, and shares no code with the analyser.
 */
#pragma once

#include "collector/model/results.h"

struct oracle *oracle_new(const struct options *options);
void oracle_free(struct oracle *oracle);

/* `chain` has the addresses of the calls that are open, outermost first. */
void oracle_fetch(struct oracle *oracle, uint32_t thread, const struct instruction *instruction,
                  uint64_t function_start, enum block_end kind, const uint64_t *chain,
                  uint32_t depth, bool counted);

void oracle_dump(struct oracle *oracle, const char *region);
void oracle_zero(struct oracle *oracle);

/* Asserts that every tally is the oracle's. */
void oracle_check_tallies(const struct oracle *oracle, const struct results *results);

/* The same for costs by site and scope, pairs and edges. */
void oracle_check_attribution(const struct oracle *oracle, const struct results *results);

/* The same for a snapshot's tally and, if no table is full, the counts of its `top` pairs. */
void oracle_check_snapshot(const struct oracle *oracle, const struct results *snapshot,
                           uint32_t top);
