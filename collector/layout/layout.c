#include "collector/layout/layout.h"

#include "collector/layout/advice.h"
#include "collector/layout/export.h"
#include "collector/layout/placement.h"
#include "collector/profile/builder.h"
#include "common/protocol/packet.h"
#include "common/util/error.h"

enum {
    /* Left for the advice, the order, and what the run and the worker add to the profile. */
    RESERVED_BYTES = 3 << 20,
};

struct layout {
    const struct options *options;
    char *const *names;
    struct text_section *text; /* or NULL */
    GArray *order;             /* the leaders that `names` stand for, with what_if=order */
    uint64_t *addresses;       /* by piece, in that order */
};

struct layout *layout_new(const struct options *options, char *const *order)
{
    struct layout *layout = g_new(struct layout, 1);
    *layout = (struct layout){.options = options, .names = order};
    return layout;
}

static void forget_program(struct layout *layout)
{
    g_clear_pointer(&layout->text, text_section_free);
    g_clear_pointer(&layout->order, g_array_unref);
    g_clear_pointer(&layout->addresses, g_free);
}

void layout_free(struct layout *layout)
{
    forget_program(layout);
    g_free(layout);
}

/* As in lld, a name that is unknown or repeated is passed over. */
static GArray *find_leaders(const struct text_section *text, char *const *names)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *taken = g_new0(bool, text->count);
    for (; names && *names; names++) {
        uint32_t piece = text_section_piece_named(text, *names);
        if (piece != NO_PIECE && !taken[piece]) {
            taken[piece] = true;
            g_array_append_val(order, piece);
        }
    }
    return order;
}

static void place(const struct text_section *text, const GArray *order, uint64_t *addresses)
{
    text_section_place(text, (const uint32_t *)order->data, order->len, addresses);
}

bool layout_open(struct layout *layout, const char *path, GError **error)
{
    forget_program(layout);
    unsigned what_if = layout->options->what_if;
    if (what_if ? what_if & WHAT_IF_ORDER : layout->options->edges)
        layout->text = text_section_read(path);
    if (!(what_if & WHAT_IF_ORDER))
        return true;
    if (layout->text)
        layout->order = find_leaders(layout->text, layout->names);
    if (!layout->text || layout->order->len == 0)
        return fail(error, "bad_order",
                    "The order names no function of %s. It must hold symbol names, one per line, "
                    "and the program must not be stripped.",
                    path);
    layout->addresses = g_new(uint64_t, layout->text->count);
    place(layout->text, layout->order, layout->addresses);
    return true;
}

void layout_move(struct layout *layout, const struct codemap *codemap,
                 struct instruction *instruction)
{
    if (!layout->options->what_if || !codemap_module(codemap, instruction->module)->main)
        return;
    instruction->huge = layout->options->what_if & WHAT_IF_HUGE_PAGES;
    uint32_t piece =
        layout->addresses ? text_section_piece_at(layout->text, instruction->offset) : NO_PIECE;
    if (piece != NO_PIECE)
        instruction->address += layout->addresses[piece] - layout->text->pieces[piece].start;
}

static void put_placement(json_t *profile, const struct results *results,
                          const struct codemap *codemap, const struct options *options)
{
    json_t *placement = results->samples[SAMPLE_PLACEMENT].counted
                            ? placement_build(results, codemap, options)
                            : NULL;
    if (placement)
        json_object_set_new(profile, "placement", placement);
}

/* All that needs no search for an order. */
static void report_plainly(const struct options *options, const struct results *results,
                           const struct codemap *codemap, json_t *profile)
{
    json_t *advice = NULL;
    if (!options->what_if) {
        struct miss_causes causes = miss_causes_find(results, codemap, options);
        advice = advice_build(&results->tally, options, &causes, NULL, LINKER_LLD,
                              codemap_toolchain(codemap));
    }
    json_object_set_new(profile, "layout",
                        json_pack("{so}", "advice", advice ? advice : json_array()));
    if (!options->what_if)
        put_placement(profile, results, codemap, options);
}

void layout_report_case(const struct layout *layout, const struct results *results,
                        const struct codemap *codemap, json_t *entry)
{
    report_plainly(layout->options, results, codemap, entry);
}

void layout_report(const struct layout *layout, struct analysis *analysis,
                   const struct codemap *codemap, json_t *profile)
{
    const struct options *options = layout->options;
    const struct results *results = analysis_results(analysis);
    if (options->what_if || !layout->text) {
        report_plainly(options, results, codemap, profile);
        if (layout->order)
            json_object_set_new(json_object_get(profile, "layout"), "order",
                                export_name_order(layout->text, layout->order));
        return;
    }

    json_t *member = json_object();
    json_object_set_new(profile, "layout", member);
    put_placement(profile, results, codemap, options);
    struct miss_causes causes = miss_causes_find(results, codemap, options);
    struct graph graph;
    graph_init(&graph, layout->text, results, codemap);
    struct proposal proposal = search_order(&graph, options);
    json_object_set_new(member, "advice",
                        advice_build(&results->tally, options, &causes, &proposal,
                                     layout->text->linker, codemap_toolchain(codemap)));
    json_object_set_new(member, "order", export_name_order(layout->text, proposal.order));
    size_t taken = MIN(json_bytes(profile) + RESERVED_BYTES, PACKET_MAX_PROFILE_BYTES);
    export_add_edges(member, &graph, PACKET_MAX_PROFILE_BYTES - taken);
    g_array_unref(proposal.order);
    graph_clear(&graph);
}
