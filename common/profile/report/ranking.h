/* How an order ranks among other layouts, and what is left of an old one's gain. */
#pragma once

#include "common/profile/profile.h"

/* As a profile's `misses` has it. */
json_t *layout_ranking_to_json(const struct layout_ranking *ranking);

/* Each order of the layout, without its names and edges, and with a summary in words. */
json_t *layout_orders_to_json(const struct profile_layout *layout);

/* Appends a line. */
void layout_write_caveat(const char *caveat, GString *out);

/* Appends the orders as text. `brief` leaves out the figures. */
void layout_write_orders(const struct profile_layout *layout, bool brief, GString *out);
