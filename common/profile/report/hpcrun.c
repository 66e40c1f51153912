/*
 * HPCToolkit's measurement file, version 2, which is what CCTLib writes. It has a header and one
 * epoch: the metrics, the load map, and the nodes of the calling-context tree. Numbers are
 * big-endian, and a string follows its length.
 *
 * A node is an address. A call is an inner node, at one past the call site, as a return address
 * would be. A context's costs are a leaf at its function's entry. Costs that the tree has folded
 * into callers go below the root that HPCToolkit keeps for partial call paths.
 */
#include <string.h>

#include "common/profile/report/flat_costs.h"
#include "common/profile/report/names.h"

enum {
    NO_NODE = 0,
    NO_MODULE = 0,
    ROOT_ADDRESS = 0,
    PARTIAL_ROOT_ADDRESS = 1,
};

struct writer {
    GString *load_map, *nodes;
    GHashTable *modules; /* a name, to its id in the load map */
    GHashTable *calls;   /* a parent and a call site, to the id of that node */
    uint32_t node_count;
};

static const uint64_t no_costs[COSTS];

static void put_number(GString *out, int bytes, uint64_t value)
{
    while (bytes-- > 0)
        g_string_append_c(out, (char)(value >> 8 * bytes));
}

static void put_text(GString *out, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    append_name(safe, text, REPORT_MAX_NAME_BYTES, "");
    put_number(out, 4, safe->len);
    g_string_append(out, safe->str);
}

static void write_headers(const char *program, GString *out)
{
    /* One file holds all threads. A trace's times are 0 where there is none. */
    const char *const facts[][2] = {
        {"program-name", program}, {"program-path", program},
        {"env-path", ""},          {"job-id", ""},
        {"thread-id", "0"},        {"host-id", "0"},
        {"process-id", "0"},       {"trace-min-time", "0"},
        {"trace-max-time", "0"},
    };
    g_string_append(out, "HPCRUN-profile____02.00b");
    put_number(out, 4, G_N_ELEMENTS(facts));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        put_text(out, facts[i][0]);
        put_text(out, facts[i][1]);
    }
    g_string_append(out, "EPOCH___");
    put_number(out, 8, 0); /* flags */
    put_number(out, 8, 1); /* the granularity of addresses */
    put_number(out, 4, 1); /* from a call site to its node's address */
    put_number(out, 4, 0); /* facts about the epoch */
}

static void write_metrics(GString *out)
{
    /* Raw counts, as integers, shown with their percentages. */
    static const char flags[16] = {[0] = 1, [2] = 1, [6] = 1, [7] = 1};
    /* No formula or display format, and none of what a sampled hardware counter would have. */
    static const char unused[4 + 4 + 2 + 2 + 8 + 8];
    put_number(out, 4, COSTS);
    for (int cost = 0; cost < COSTS; cost++) {
        put_text(out, stat_name(cost_stats[cost]));
        put_text(out, stat_name(cost_stats[cost])); /* its description */
        g_string_append_len(out, flags, sizeof flags);
        put_number(out, 8, 1); /* the period: every event counts */
        g_string_append_len(out, unused, sizeof unused);
    }
}

static uint16_t add_module(struct writer *writer, const char *module, const char *file_name)
{
    unsigned id = g_hash_table_size(writer->modules) + 1;
    if (id > UINT16_MAX)
        return NO_MODULE;
    g_hash_table_insert(writer->modules, (char *)module, GUINT_TO_POINTER(id));
    put_number(writer->load_map, 2, id);
    put_text(writer->load_map, *file_name ? file_name : "[unknown]");
    put_number(writer->load_map, 8, 0); /* flags */
    return id;
}

static uint16_t module_id(struct writer *writer, const char *module)
{
    unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->modules, module));
    return id ? id : add_module(writer, module, module);
}

/* An odd id would refer to a trace, and a negative one marks a leaf. */
static int32_t add_node(struct writer *writer, int32_t parent, uint16_t module, uint64_t address,
                        const uint64_t costs[COSTS])
{
    int32_t id = (int32_t)++writer->node_count * (costs == no_costs ? 2 : -2);
    put_number(writer->nodes, 4, (uint32_t)id);
    put_number(writer->nodes, 4, (uint32_t)parent);
    put_number(writer->nodes, 2, module);
    put_number(writer->nodes, 8, address);
    for (int cost = 0; cost < COSTS; cost++)
        put_number(writer->nodes, 8, costs[cost]);
    return id;
}

/* The functions that one site calls share its node. */
static int32_t call_node(struct writer *writer, int32_t parent, const struct profile_frame *site)
{
    uint16_t module = module_id(writer, site->module);
    g_autofree char *key =
        g_strdup_printf("%d %u %" G_GUINT64_FORMAT, parent, module, site->address);
    int32_t id = GPOINTER_TO_INT(g_hash_table_lookup(writer->calls, key));
    if (id == NO_NODE) {
        id = add_node(writer, parent, module, site->address + 1, no_costs);
        g_hash_table_insert(writer->calls, g_steal_pointer(&key), GINT_TO_POINTER(id));
    }
    return id;
}

static bool has_costs(const uint64_t costs[COSTS])
{
    return memcmp(costs, no_costs, sizeof no_costs) != 0;
}

static void write_tree(struct writer *writer, const struct profile *profile)
{
    int32_t root = add_node(writer, NO_NODE, NO_MODULE, ROOT_ADDRESS, no_costs);
    g_autoptr(GHashTable) shown = flat_costs_new();
    g_autofree int32_t *called_from = g_new(int32_t, profile->context_count);
    uint64_t costs[COSTS];
    for (size_t i = 0; i < profile->context_count && !report_is_full(writer->nodes); i++) {
        const struct profile_context *context = &profile->contexts[i], *parent = context->parent;
        called_from[i] = parent ? call_node(writer, called_from[parent - profile->contexts],
                                            context->call_depth ? context->call[0] : parent->frame)
                                : root;
        flat_costs_of_context(shown, context, costs);
        if (has_costs(costs))
            add_node(writer, called_from[i], module_id(writer, context->frame->module),
                     context->frame->address, costs);
    }

    int32_t partial = profile->context_count ? NO_NODE : root;
    for (size_t i = 0; i < profile->function_count && !report_is_full(writer->nodes); i++) {
        const struct profile_function *function = &profile->functions[i];
        flat_costs_left_over(shown, function, costs);
        if (!has_costs(costs))
            continue;
        if (partial == NO_NODE)
            partial = add_node(writer, root, NO_MODULE, PARTIAL_ROOT_ADDRESS, no_costs);
        add_node(writer, partial, module_id(writer, function->module), function->address, costs);
    }
}

void report_write_hpcrun(const struct profile *profile, GString *out)
{
    g_autoptr(GString) load_map = g_string_new(NULL), nodes = g_string_new(NULL);
    g_autoptr(GHashTable) modules = g_hash_table_new(g_str_hash, g_str_equal),
                          calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct writer writer = {load_map, nodes, modules, calls, 0};
    const char *program = *profile->options.process && profile->thread_count
                              ? profile->threads[0].name
                              : profile->program;
    add_module(&writer, "main", program);
    write_tree(&writer, profile);

    write_headers(program, out);
    write_metrics(out);
    put_number(out, 4, g_hash_table_size(modules));
    g_string_append_len(out, load_map->str, (gssize)load_map->len);
    put_number(out, 8, writer.node_count);
    g_string_append_len(out, nodes->str, (gssize)nodes->len);
}
