/*
 * What a run is given for layout, besides its options. It is a JSON object with two arrays:
 *
 *   orders    {"module": NAME, "names": [...]}. A what-if run tries them, and a run with edges
 *             reports what is left of their gain.
 *   samples   {"module": NAME, "sample": TEXT}, of other benchmarks that an order must also fit
 *
 * A module of null stands for the program.
 */
#pragma once

#include <jansson.h>

json_t *layout_plan_new(void);

/* Takes `names`. */
void layout_plan_add_order(json_t *plan, const char *module, json_t *names);
void layout_plan_add_sample(json_t *plan, const char *module, const char *sample, size_t length);

/*
 * To and from the `order` of a job's packet. A lone order for the program is there a bare array,
 * which is all that older workers read. Both return a new reference.
 */
json_t *layout_plan_to_packet(json_t *plan);
json_t *layout_plan_from_packet(json_t *order);
