/*
 * The order is found in steps, and a replay of the samples in four shifted copies judges each.
 *
 *   lines   functions are paired so that they share lines (line_sharing.h)
 *   start   the best of several chainings of callers to callees (initial_order.h)
 *   pages   functions that run at the same times go on the same pages (page_packing.h)
 *   sets    functions move among their neighbours, and next to those that they call or evict, for
 *           as long as that saves L1i misses and costs few iTLB misses
 *
 * Only functions in the samples are searched. The others that ran follow them. Last, the order is
 * held against the linker's at its real addresses, and moves go on there until it is ahead.
 */
#include "collector/layout/search.h"

#include <math.h>
#include <string.h>

#include "collector/layout/initial_order.h"
#include "collector/layout/line_sharing.h"
#include "collector/layout/page_packing.h"

enum {
    ANNEALING_ROUNDS = 4,
    /* Points replayed for each window of a sample. A full sample takes about a second. */
    SETS_WORK = 20 * 1000 * 1000,
    MAX_PAID_WINDOWS = 32,
    MOVES_PER_FUNCTION = 100,
    NEIGHBOURHOOD = 6,
    /* A move is given up once it has been no gain over this many windows and points. */
    TRIAL_WINDOWS = 2,
    TRIAL_POINTS = 20 * 1000,
    /* 1% of the iTLB misses weighs a quarter of 1% of the L1i misses, within limits. */
    PAGE_SHARE_DIVISOR = 4,
    MAX_PAGE_WEIGHT = 64,
    /* The lead over the linker to try for, since the sample may not be the whole run. */
    LEAD_DIVISOR = 50,
    /* Nor should the real addresses be unluckier than shifted ones by more than this share. */
    BAD_LUCK_DIVISOR = 20,
};

struct search {
    const struct search_request *request;
    const struct graph *graph;
    const struct text_section *text;
    struct scorer *scorer;
    GRand *random;
    size_t count, sampled; /* the leaders in an order, and those at its start that are searched */
    uint32_t *order, *trial;
    uint32_t *positions; /* by leader, in `order` */
    uint32_t *followers; /* by leader */
    struct score score;  /* of `order` */
    uint64_t page_weight;
};

typedef uint64_t cost_function(const struct search *search, struct layout_misses misses);

static uint64_t page_cost(const struct search *search, struct layout_misses misses)
{
    return search->page_weight * misses.itlb;
}

static uint64_t whole_cost(const struct search *search, struct layout_misses misses)
{
    return misses.l1i + page_cost(search, misses);
}

static struct layout_misses misses_now(const struct search *search)
{
    return scorer_total(search->scorer, &search->score);
}

static void adopt_trial(struct search *search, const struct score *score)
{
    memcpy(search->order, search->trial, search->count * sizeof *search->order);
    for (size_t i = 0; i < search->count; i++)
        search->positions[search->order[i]] = i;
    search->score = *score;
}

static void restart_trial(struct search *search)
{
    memcpy(search->trial, search->order, search->count * sizeof *search->order);
}

static void measure_trial(struct search *search, struct score *score)
{
    scorer_place(search->scorer, search->trial, search->count);
    scorer_run(search->scorer, score);
}

static void keep_trial(struct search *search)
{
    struct score score = {0};
    measure_trial(search, &score);
    adopt_trial(search, &score);
}

static void keep_trial_if_better(struct search *search, cost_function *cost)
{
    struct score score = {0};
    measure_trial(search, &score);
    if (cost(search, scorer_total(search->scorer, &score)) < cost(search, misses_now(search)))
        adopt_trial(search, &score);
    restart_trial(search);
    scorer_place(search->scorer, search->order, search->count);
}

/* By leader. Unlike instructions run, this does not rate a tight loop above all else. */
static uint64_t *count_points(const struct text_section *text, const struct trace *trace)
{
    uint64_t *points = g_new0(uint64_t, text->count);
    for (size_t i = 0; i < trace->points->len; i++) {
        uint32_t piece = g_array_index(trace->points, struct point, i).piece;
        if (piece < text->count)
            points[text->pieces[piece].leader]++;
    }
    return points;
}

/* By leader. One that only another benchmark ran counts as one instruction. */
static uint64_t *count_instructions(const struct search *search)
{
    uint64_t *instructions = g_new0(uint64_t, search->text->count);
    for (uint32_t i = 0; i < search->text->count; i++)
        instructions[search->text->pieces[i].leader] +=
            MAX(search->graph->costs[i].instructions, search->request->ran[i]);
    return instructions;
}

static void add_leaders(struct search *search, const uint64_t *instructions, const uint64_t *points,
                        bool sampled)
{
    for (uint32_t i = 0; i < search->text->count; i++)
        if (search->text->pieces[i].order_name && instructions[i] && (points[i] > 0) == sampled)
            search->trial[search->count++] = i;
}

static void start(struct search *search)
{
    static const struct chain_rule rules[] = {
        {PAGE_BYTES, 8}, {0, 1}, {PAGE_BYTES, 2}, {4 * PAGE_BYTES, 4}, {256 * PAGE_BYTES, 8}};
    const struct graph *graph = search->graph;
    g_autofree uint64_t *points = count_points(search->text, &search->scorer->pages.trace);
    g_autofree uint64_t *instructions = count_instructions(search);
    add_leaders(search, instructions, points, true);
    search->sampled = search->count;
    add_leaders(search, instructions, points, false);
    initial_order_arrange(graph, instructions, rules[0], NULL, search->trial + search->sampled,
                          search->count - search->sampled);
    const struct replay *lines = &search->scorer->lines;
    search->followers = line_sharing_pair(search->text, &lines->trace, lines->sets * lines->ways,
                                          search->trial, search->sampled);

    /* First as they lie now, which is hard to beat in a program that has had an order before. */
    keep_trial(search);
    struct layout_misses misses = misses_now(search);
    search->page_weight =
        CLAMP(misses.l1i / (PAGE_SHARE_DIVISOR * misses.itlb + 1), 1, MAX_PAGE_WEIGHT);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(rules); i++) {
        initial_order_arrange(graph, i % 2 ? instructions : points, rules[i / 2], search->followers,
                              search->trial, search->sampled);
        keep_trial_if_better(search, whole_cost);
    }
}

/*
 * Each round cuts its epochs anew from the best order so far, and starts cooler. L1i misses have no
 * say: any reshuffle moves them by chance, and the next step settles them.
 */
static void pack_pages(struct search *search)
{
    const struct scorer *scorer = search->scorer;
    int rounds = (int)ceil(ANNEALING_ROUNDS * search->request->effort);
    for (int round = 0; round < rounds; round++) {
        if (!page_packing_anneal(search->text, &scorer->pages.trace, scorer->pages.ways,
                                 scorer->addresses[0], search->random, 1 - (double)round / rounds,
                                 search->followers, search->trial, search->sampled))
            return;
        if (round == 0) /* which also gathers inner loops, and no replay shows that */
            keep_trial(search);
        else
            keep_trial_if_better(search, page_cost);
    }
}

static void move(uint32_t *order, size_t from, size_t to)
{
    uint32_t leader = order[from];
    if (from < to)
        memmove(order + from, order + from + 1, (to - from) * sizeof *order);
    else
        memmove(order + to + 1, order + to, (from - to) * sizeof *order);
    order[to] = leader;
}

/* Favours the heavy ones: the arc of rank n is picked in proportion to 1/n. */
static const struct arc *pick_arc(GRand *random, const GArray *arcs)
{
    size_t rank = (size_t)pow(arcs->len + 1, g_rand_double(random)) - 1;
    return rank < arcs->len ? &g_array_index(arcs, struct arc, rank) : NULL;
}

/*
 * Neighbours share a line, and do not fight over a set. So a function moves a short way, or to one
 * that it calls or evicts. False if that changes nothing.
 */
static bool make_move(struct search *search, size_t movable)
{
    GRand *random = search->random;
    size_t from = g_rand_int_range(random, 0, (int)movable);
    size_t to = from + g_rand_int_range(random, -NEIGHBOURHOOD, NEIGHBOURHOOD + 1);
    int kind = g_rand_int_range(random, 0, 8);
    const struct arc *arc = kind == 0   ? pick_arc(random, search->graph->calls)
                            : kind == 1 ? pick_arc(random, search->graph->conflicts)
                                        : NULL;
    if (arc) {
        bool forward = g_rand_boolean(random);
        from = search->positions[search->text->pieces[forward ? arc->from : arc->to].leader];
        to = search->positions[search->text->pieces[forward ? arc->to : arc->from].leader];
    }
    if (from == to || from >= movable || to >= movable)
        return false;
    move(search->trial, from, to);
    return true;
}

/* Most moves are bad, and show it in the first few windows. */
static bool is_gain(struct search *search, struct score *score)
{
    int64_t gain = 0;
    for (size_t window = 0; window < search->scorer->windows; window++) {
        scorer_run_window(search->scorer, window, score);
        gain += search->score.lines[window] - score->lines[window] +
                search->page_weight * (search->score.pages[window] - score->pages[window]);
        if (gain <= 0 && window + 1 >= MAX(TRIAL_WINDOWS, search->request->benchmarks) &&
            g_array_index(search->scorer->lines.trace.window_ends, guint, window) >= TRIAL_POINTS)
            break;
    }
    return gain > 0;
}

/* Until the work is done, or both counts are down to `goal`. With a goal, placing is exact. */
static void make_moves(struct search *search, const struct layout_misses *goal)
{
    struct scorer *scorer = search->scorer;
    size_t windows = MIN(scorer->windows, MAX_PAID_WINDOWS) + 1;
    size_t movable = goal ? search->count : search->sampled;
    size_t placed = scorer->copies * (goal ? search->text->count : movable);
    uint64_t limit =
        scorer_work(scorer) + (uint64_t)(search->request->effort * SETS_WORK) * windows;
    struct score score = {0};
    for (size_t moves = 0; moves < MOVES_PER_FUNCTION * movable; moves++) {
        struct layout_misses misses = misses_now(search);
        if (scorer_work(scorer) + moves * placed > limit ||
            (goal && misses.l1i <= goal->l1i && misses.itlb <= goal->itlb))
            break;
        if (!make_move(search, movable))
            continue;
        (goal ? scorer_place : scorer_place_ordered)(scorer, search->trial, movable);
        if (is_gain(search, &score))
            adopt_trial(search, &score);
        else
            restart_trial(search);
    }
}

static bool is_level_with(const struct search *search, struct layout_misses other)
{
    struct layout_misses own = misses_now(search);
    return own.l1i <= other.l1i && whole_cost(search, own) <= whole_cost(search, other);
}

/* True if the order ends level with both of the linker's layouts, or ahead of them. */
static bool overtake_linker(struct search *search)
{
    const struct search_request *request = search->request;
    struct layout_misses best = {MIN(request->linked.l1i, request->by_lld.l1i),
                                 MIN(request->linked.itlb, request->by_lld.itlb)};
    struct score score = {0};
    scorer_place(request->testing, search->trial, search->count);
    scorer_run(request->testing, &score);
    uint64_t usual = scorer_total(request->testing, &score).l1i;
    struct layout_misses goal = {
        MIN(best.l1i - best.l1i / LEAD_DIVISOR, usual + usual / BAD_LUCK_DIVISOR), best.itlb};
    keep_trial(search);
    uint64_t page_weight = search->page_weight;
    if (misses_now(search).itlb <= goal.itlb)
        search->page_weight = 1;
    make_moves(search, &goal);
    search->page_weight = page_weight;
    return is_level_with(search, request->linked) && is_level_with(search, request->by_lld);
}

/* Starts again from those of `leaders` that an order can name. */
static bool overtake_from(struct search *search, const GArray *leaders)
{
    for (size_t i = 0; i < search->count; i++)
        search->positions[search->order[i]] = NO_PIECE;
    search->count = 0;
    for (guint i = 0; i < leaders->len; i++)
        if (search->text->pieces[g_array_index(leaders, uint32_t, i)].order_name)
            search->trial[search->count++] = g_array_index(leaders, uint32_t, i);
    return search->count > 0 && overtake_linker(search);
}

GArray *search_order(const struct search_request *request)
{
    const struct text_section *text = request->graph->text;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autofree uint32_t *order = g_new(uint32_t, text->count + 1);
    g_autofree uint32_t *trial = g_new(uint32_t, text->count + 1);
    g_autofree uint32_t *positions = g_new(uint32_t, text->count);
    struct search search = {.request = request,
                            .graph = request->graph,
                            .text = text,
                            .scorer = request->fitting,
                            .random = random,
                            .order = order,
                            .trial = trial,
                            .positions = positions};
    for (uint32_t i = 0; i < text->count; i++)
        positions[i] = NO_PIECE;
    start(&search);
    pack_pages(&search);
    make_moves(&search, NULL);
    g_free(search.followers);

    search.scorer = request->judging;
    bool found = overtake_linker(&search) || overtake_from(&search, text->earlier_order) ||
                 overtake_from(&search, request->lld_order);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *order), order,
                               found ? search.count : 0);
}
