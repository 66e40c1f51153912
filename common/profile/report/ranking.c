#include "common/profile/report/ranking.h"

#include <math.h>

#include "common/profile/report/names.h"
#include "common/profile/report/report.h"
#include "common/util/text.h"

enum {
    /* A new order that gains less than this gives nothing to measure an old one by. */
    LEAST_GAIN_PERCENT = 1,
    LEAST_GAIN_MISSES = 100,
    WORN_PERCENT = 50,
    MODULE_NAME_BYTES = 200,
};

static json_t *misses_to_json(struct layout_misses misses)
{
    return json_pack("{sI sI}", "l1i.misses", (json_int_t)misses.l1i, "itlb.misses",
                     (json_int_t)misses.itlb);
}

json_t *layout_ranking_to_json(const struct layout_ranking *ranking)
{
    json_t *json = json_object();
    for (int kind = 0; kind < LAYOUTS_RANKED; kind++) {
        const struct layout_score *score = &ranking->scores[kind];
        if (!score->known)
            continue;
        json_t *row = misses_to_json(score->in_place), *benchmarks = json_array();
        for (size_t i = 0; i < ranking->benchmarks; i++)
            json_array_append_new(benchmarks, misses_to_json(score->benchmarks[i]));
        json_object_set_new(row, "shifted", misses_to_json(score->shifted));
        json_object_set_new(row, "benchmarks", benchmarks);
        json_object_set_new(json, ranked_layout_names[kind], row);
    }
    return json;
}

static bool is_slight(double misses, uint64_t all)
{
    return misses < LEAST_GAIN_MISSES || 100 * misses < LEAST_GAIN_PERCENT * (double)all;
}

/*
 * The old order's gain as a share of the new one's. NAN if neither has one to speak of, unless the
 * old one does harm.
 */
static double share_left(uint64_t none, uint64_t old, uint64_t new)
{
    double gain = (double)none - (double)MIN(old, new);
    if (is_slight(gain, none))
        return is_slight((double)old - (double)none, none) ? NAN : 0;
    return round(100 * MAX((double)none - (double)old, 0) / gain) / 100;
}

struct gain_left {
    double l1i, itlb;
    bool worn;
};

/* In the shifted copies, so that the luck of one link has no say. */
static struct gain_left find_gain_left(const struct layout_score *scores)
{
    struct layout_misses none = scores[LAYOUT_NO_ORDER].shifted,
                         old = scores[LAYOUT_OLD_ORDER].shifted,
                         new = scores[LAYOUT_ORDER].known ? scores[LAYOUT_ORDER].shifted : old;
    struct gain_left left = {share_left(none.l1i, old.l1i, new.l1i),
                             share_left(none.itlb, old.itlb, new.itlb), false};
    left.worn = 100 * left.l1i < WORN_PERCENT || 100 * left.itlb < WORN_PERCENT;
    return left;
}

/* What would be shown as -0.0 is 0. */
static double percent_change(uint64_t from, uint64_t to)
{
    double change = from ? 100 * ((double)to - (double)from) / (double)from : 0;
    return fabs(change) < 0.05 ? 0 : change;
}

static void describe_new_order(const struct profile_order *order, GString *out)
{
    const struct layout_score *linked = &order->ranking.scores[LAYOUT_LINKED];
    const struct layout_score *own = &order->ranking.scores[LAYOUT_ORDER];
    if (!own->known) {
        g_string_append(out, "No order was found that is as good as the linker's own layouts, so "
                             "the order file is empty.");
        return;
    }
    g_string_append(out, "On a sample of ");
    if (order->ranking.benchmarks > 1)
        g_string_append_printf(out, "%zu benchmarks", order->ranking.benchmarks);
    else
        g_string_append(out, "the run");
    double l1i = percent_change(linked->in_place.l1i, own->in_place.l1i);
    double itlb = percent_change(linked->in_place.itlb, own->in_place.itlb);
    double shifted_l1i = percent_change(linked->shifted.l1i, own->shifted.l1i);
    double shifted_itlb = percent_change(linked->shifted.itlb, own->shifted.itlb);
    if (l1i == 0 && itlb == 0 && shifted_l1i == 0 && shifted_itlb == 0)
        g_string_append(out, ", a new order makes no difference.");
    else
        g_string_append_printf(out,
                               ", a new order changes L1i misses by %+.1f%% and iTLB misses by "
                               "%+.1f%%, and by %+.1f%% "
                               "and %+.1f%% once other edits have shifted the code.",
                               l1i, itlb, shifted_l1i, shifted_itlb);
    if (order->left_out)
        g_string_append_printf(out, " It leaves out %s function%s that no unique name can move.",
                               text_count(order->left_out).text, order->left_out > 1 ? "s" : "");
}

static void describe_old_order(struct gain_left left, GString *out)
{
    if (isnan(left.l1i) && isnan(left.itlb)) {
        g_string_append(out, " Neither the old order nor a new one gains much here.");
        return;
    }
    g_string_append(out, " The old order still has ");
    if (!isnan(left.l1i))
        g_string_append_printf(out, "%.0f%% of the L1i gain%s", 100 * left.l1i,
                               isnan(left.itlb) ? "" : " and ");
    if (!isnan(left.itlb))
        g_string_append_printf(out, "%.0f%% of the iTLB gain", 100 * left.itlb);
    g_string_append_printf(out, " of a new one, so %s.",
                           left.worn ? "replace it" : "it can be kept");
}

/* "" for an order that a release found without ranking it. */
static char *summarise(const struct profile_order *order)
{
    GString *out = g_string_new(NULL);
    if (order->ranking.scores[LAYOUT_LINKED].known)
        describe_new_order(order, out);
    if (order->ranking.scores[LAYOUT_OLD_ORDER].known)
        describe_old_order(find_gain_left(order->ranking.scores), out);
    return g_string_free(out, FALSE);
}

static json_t *gain_left_to_json(const struct layout_score *scores)
{
    if (!scores[LAYOUT_OLD_ORDER].known)
        return json_null();
    struct gain_left left = find_gain_left(scores);
    return json_pack("{so? so? sb}", "l1i.misses", json_real(left.l1i), "itlb.misses",
                     json_real(left.itlb), "replace", left.worn); /* json_real(NAN) is NULL */
}

json_t *layout_orders_to_json(const struct profile_layout *layout)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < layout->order_count; i++) {
        const struct profile_order *order = &layout->orders[i];
        g_autofree char *summary = summarise(order);
        json_t *caveats = json_array();
        for (size_t j = 0; j < order->caveats.count; j++)
            json_array_append_new(caveats, json_string(order->caveats.items[j]));
        json_array_append_new(rows, json_pack("{ss sb ss so so so}", "module", order->module,
                                              "program", order->is_program, "summary", summary,
                                              "misses", layout_ranking_to_json(&order->ranking),
                                              "gain_left", gain_left_to_json(order->ranking.scores),
                                              "caveats", caveats));
    }
    return rows;
}

static void write_row(GString *out, const char *label, struct layout_misses base,
                      struct layout_misses misses)
{
    g_string_append_printf(out, "%15s %+7.1f%% %11s %+7.1f%%  %s\n", text_count(misses.l1i).text,
                           percent_change(base.l1i, misses.l1i), text_count(misses.itlb).text,
                           percent_change(base.itlb, misses.itlb), label);
}

static void write_figures(const struct layout_ranking *ranking, GString *out)
{
    static const char *const labels[LAYOUTS_RANKED] = {
        [LAYOUT_LINKED] = "as linked",       [LAYOUT_CALL_GRAPH] = "lld's own order",
        [LAYOUT_ORDER] = "the new order",    [LAYOUT_OLD_ORDER] = "the old order",
        [LAYOUT_NO_ORDER] = "with no order",
    };
    const struct layout_score *linked = &ranking->scores[LAYOUT_LINKED];
    g_string_append_printf(out, "%15s %20s\n", "L1i misses", "iTLB misses");
    for (int kind = 0; kind < LAYOUTS_RANKED; kind++) {
        const struct layout_score *score = &ranking->scores[kind];
        if (!score->known)
            continue;
        write_row(out, labels[kind], linked->in_place, score->in_place);
        for (size_t i = 0;
             kind == LAYOUT_ORDER && ranking->benchmarks > 1 && i < ranking->benchmarks; i++) {
            g_autofree char *label = g_strdup_printf("  in other benchmark %zu", i);
            write_row(out, i ? label : "  in this run", linked->benchmarks[i],
                      score->benchmarks[i]);
        }
    }
}

void layout_write_caveat(const char *caveat, GString *out)
{
    g_string_append(out, "  Caution: ");
    append_name(out, caveat, REPORT_MAX_NAME_BYTES, "");
    g_string_append_c(out, '\n');
}

void layout_write_orders(const struct profile_layout *layout, bool brief, GString *out)
{
    for (size_t i = 0; i < layout->order_count; i++) {
        const struct profile_order *order = &layout->orders[i];
        g_autofree char *summary = summarise(order);
        if (!*summary)
            continue;
        g_string_append(out, "\nThe order for ");
        append_name(out, order->is_program ? "the program" : order->module, MODULE_NAME_BYTES, "");
        g_string_append_printf(out, "\n  %s\n", summary);
        for (size_t j = 0; j < order->caveats.count; j++)
            layout_write_caveat(order->caveats.items[j], out);
        if (!brief)
            write_figures(&order->ranking, out);
    }
}
