#include "common/profile/layout_plan.h"

json_t *layout_plan_new(void)
{
    return json_pack("{s[] s[]}", "orders", "samples");
}

void layout_plan_add_order(json_t *plan, const char *module, json_t *names)
{
    json_array_append_new(json_object_get(plan, "orders"),
                          json_pack("{ss? so}", "module", module, "names", names));
}

void layout_plan_add_sample(json_t *plan, const char *module, const char *sample, size_t length)
{
    json_array_append_new(json_object_get(plan, "samples"),
                          json_pack("{ss? ss%}", "module", module, "sample", sample, length));
}

json_t *layout_plan_to_packet(json_t *plan)
{
    json_t *names;
    return json_incref(
        json_unpack(plan, "{s[{sn so}!] s[!]}", "orders", "module", "names", &names, "samples") == 0
            ? names
            : plan);
}

json_t *layout_plan_from_packet(json_t *order)
{
    if (!json_is_array(order))
        return json_incref(order);
    json_t *plan = layout_plan_new();
    layout_plan_add_order(plan, NULL, json_incref(order));
    return plan;
}
