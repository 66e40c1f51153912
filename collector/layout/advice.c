#include "collector/layout/advice.h"

#include "collector/layout/order_files.h"
#include "common/util/sorting.h"
#include "common/util/text.h"

enum {
    /* Advice must be about this many misses, one in this many instructions, and this share. */
    LEAST_MISSES = 1000,
    INSTRUCTIONS_PER_MISS = 10000,
    LEAST_PERCENT = 2,
    /* Padding and the ends of functions leave less than this of any program's lines unused. */
    LEAST_DEAD_PERCENT = 15,
    WORKING_SET_PERCENT = 90,
    NAME_CHARACTERS = 120,
};

struct adviser {
    const struct tally *tally;
    const struct options *options;
    const struct module *program; /* or NULL */
    const GArray *orders;
    enum toolchain toolchain; /* of the program */
    GPtrArray *items;
};

static double percent_of(const struct adviser *adviser, enum level level, uint64_t misses)
{
    uint64_t all = adviser->tally->costs.misses[level];
    return all ? 100 * (double)misses / (double)all : 0;
}

static bool is_worth_it(const struct adviser *adviser, enum level level, uint64_t misses)
{
    return misses >= LEAST_MISSES &&
           misses >= adviser->tally->costs.instructions / INSTRUCTIONS_PER_MISS &&
           percent_of(adviser, level, misses) >= LEAST_PERCENT;
}

/* Takes `summary`, and returns the item's list of steps. */
static json_t *add_item(struct adviser *adviser, const char *kind, uint64_t misses,
                        const struct miss_cause *cause, json_t *summary)
{
    json_t *functions = json_array(), *steps = json_array();
    for (size_t i = 0; cause && i < MISS_CAUSES_MAX_FUNCTIONS && cause->functions[i].function;
         i++) {
        const struct function *function = cause->functions[i].function;
        json_array_append_new(functions,
                              json_pack("{ss ss ss sI}", "name", function->name, "module",
                                        function->module->name, "id", function->id, "misses",
                                        (json_int_t)cause->functions[i].misses));
    }
    g_ptr_array_add(adviser->items,
                    json_pack("{ss sI so so so}", "kind", kind, "misses", (json_int_t)misses,
                              "summary", summary, "functions", functions, "steps", steps));
    return steps;
}

static void add_step(json_t *steps, const char *text, const char *flags)
{
    json_array_append_new(steps, json_pack("{ss ss?}", "text", text, "flags", flags));
}

/* `flags` are those of a C compiler that links. rustc passes each one on. */
static void add_linker_step(enum toolchain toolchain, json_t *steps, const char *text,
                            const char *flags)
{
    g_autoptr(GString) spelled = g_string_new(flags);
    if (toolchain == TOOLCHAIN_RUST) {
        g_string_replace(spelled, " ", " -C link-arg=", 0);
        g_string_prepend(spelled, "-C link-arg=");
    }
    add_step(steps, text, spelled->str);
}

static void add_edges_step(const struct adviser *adviser, json_t *steps)
{
    if (!adviser->options->edges)
        add_step(steps, "Profile again with `edges=1` to get the files for the linker and BOLT.",
                 NULL);
}

/* A library, or a second program, that is the user's to link. */
static bool is_library(const struct adviser *adviser, const struct module *module)
{
    return module != adviser->program && !module->system && !module->run_time;
}

static const struct found_order *order_of(const struct adviser *adviser,
                                          const struct module *module)
{
    for (guint i = 0; i < adviser->orders->len; i++)
        if (g_array_index(adviser->orders, struct found_order, i).module == module)
            return &g_array_index(adviser->orders, struct found_order, i);
    return NULL;
}

/* The path of a module's file within the folder of --layout, as a shell needs it. */
static char *path_of(const struct adviser *adviser, const struct module *module, const char *file)
{
    if (module == adviser->program)
        return g_strdup(file);
    g_autofree char *subfolder = order_files_subfolder(module->name);
    g_autofree char *path = g_build_filename(subfolder, file, NULL);
    return g_regex_match_simple("^[\\w./+-]+$", path, G_REGEX_RAW, 0) ? g_steal_pointer(&path)
                                                                      : g_shell_quote(path);
}

static void add_link_steps(const struct adviser *adviser, json_t *steps,
                           const struct module *module)
{
    enum toolchain toolchain = module ? module->toolchain : TOOLCHAIN_OTHER;
    if (toolchain == TOOLCHAIN_GO)
        return;
    const char *subject = module == adviser->program ? "the program" : module->name;
    g_autofree char *compile =
        g_strdup_printf(toolchain == TOOLCHAIN_RUST
                            ? "Do not strip %s."
                            : "Compile each function into its own section, and do not strip %s.",
                        subject);
    add_step(steps, compile, toolchain == TOOLCHAIN_RUST ? "-C strip=none" : "-ffunction-sections");
    add_edges_step(adviser, steps);

    const struct found_order *found = order_of(adviser, module);
    enum linker linker = found ? found->linker : LINKER_LLD;
    bool by_call_graph =
        found && !found->ranking.scores[LAYOUT_ORDER].known && linker != LINKER_GOLD;
    const char *format = by_call_graph ? "lld-call-graph" : linker == LINKER_GOLD ? "gold" : "lld";
    bool by_gold = g_str_equal(format, "gold");
    g_autofree char *file = g_strconcat(format, ".txt", NULL);
    g_autofree char *path = path_of(adviser, module, file);
    g_autofree char *flags =
        g_strdup_printf("-fuse-ld=%s%s -Wl,--%s-ordering-file=%s", by_gold ? "gold" : "lld",
                        linker == LINKER_OTHER ? " -Wl,-z,separate-code" : "",
                        by_gold         ? "section"
                        : by_call_graph ? "call-graph"
                                        : "symbol",
                        path);
    g_autofree char *link = g_strdup_printf("Link %s with the %s for %s (`%s`).", subject,
                                            by_call_graph ? "call graph" : "order file",
                                            by_gold ? "gold" : "lld", format);
    add_linker_step(toolchain, steps, link, flags);
}

/* A page misses once in any order. */
static uint64_t repeated_page_misses(const struct adviser *adviser, const struct miss_cause *pages)
{
    const struct tally *tally = adviser->tally;
    return MIN(pages->misses, tally->costs.misses[LEVEL_ITLB] - tally->reuse[GRAIN_PAGE].cold);
}

/* Of the function with most of the misses, if that is a library's. Else the program. */
static const struct module *module_to_change(const struct adviser *adviser,
                                             const struct miss_cause *cause)
{
    const struct function *first = cause->functions[0].function;
    return first && is_library(adviser, first->module) ? first->module : adviser->program;
}

static void advise_untried_order(struct adviser *adviser, const struct miss_causes *causes)
{
    uint64_t lines = causes->own_conflicts.misses;
    uint64_t pages = repeated_page_misses(adviser, &causes->own_pages);
    const struct module *module =
        module_to_change(adviser, lines > pages ? &causes->own_conflicts : &causes->own_pages);
    if ((module && module->toolchain == TOOLCHAIN_GO) || order_of(adviser, module) ||
        (!is_worth_it(adviser, LEVEL_L1I, lines) && !is_worth_it(adviser, LEVEL_ITLB, pages)))
        return;
    json_t *summary = json_sprintf(
        "A function order may help: the program has %s L1i conflict misses (%.1f%%) and %s "
        "repeated iTLB misses (%.1f%%), and both kinds depend on where the linker places its "
        "functions.",
        text_count(lines).text, percent_of(adviser, LEVEL_L1I, lines), text_count(pages).text,
        percent_of(adviser, LEVEL_ITLB, pages));
    add_link_steps(adviser, add_item(adviser, "order", lines + pages, NULL, summary), module);
}

/* The sample's saving, scaled to the run's misses that are not cold. Negative for a rise. */
static int64_t estimate_saving(const struct adviser *adviser, enum level level, double before,
                               double after)
{
    uint64_t all = adviser->tally->costs.misses[level];
    uint64_t cold = adviser->tally->reuse[level == LEVEL_L1I ? GRAIN_LINE : GRAIN_PAGE].cold;
    return before ? MIN((int64_t)((double)all * (before - after) / before), (int64_t)(all - cold))
                  : 0;
}

static char *describe_saving(const struct adviser *adviser, enum level level, int64_t saving)
{
    return g_strdup_printf("%s %s %s misses (%.1f%%)", text_count(ABS(saving)).text,
                           saving < 0 ? "more" : "fewer", level == LEVEL_L1I ? "L1i" : "iTLB",
                           percent_of(adviser, level, ABS(saving)));
}

/* Where the search found nothing as good, it is lld's own order that is advised. */
static void advise_order(struct adviser *adviser, const struct found_order *found)
{
    const struct layout_score *scores = found->ranking.scores;
    bool is_ours = scores[LAYOUT_ORDER].known, is_program = found->module == adviser->program;
    if (!is_ours && !scores[LAYOUT_CALL_GRAPH].known)
        return;
    struct layout_misses before = scores[LAYOUT_LINKED].benchmarks[0],
                         after = scores[is_ours ? LAYOUT_ORDER : LAYOUT_CALL_GRAPH].benchmarks[0];
    int64_t lines = estimate_saving(adviser, LEVEL_L1I, (double)before.l1i, (double)after.l1i);
    int64_t pages = estimate_saving(adviser, LEVEL_ITLB, (double)before.itlb, (double)after.itlb);
    if (found->module->toolchain == TOOLCHAIN_GO || lines + pages <= 0 ||
        (!is_worth_it(adviser, LEVEL_L1I, MAX(lines, 0)) &&
         !is_worth_it(adviser, LEVEL_ITLB, MAX(pages, 0))))
        return;
    g_autofree char *on_lines = describe_saving(adviser, LEVEL_L1I, lines);
    g_autofree char *on_pages = describe_saving(adviser, LEVEL_ITLB, pages);
    json_t *summary = json_sprintf(
        "%s order%s%s would help: it would give about %s and %s, estimated from a sample.%s%s",
        is_ours ? "A function" : "lld's own", is_program ? "" : " for ",
        is_program ? "" : found->module->name, on_lines, on_pages,
        is_ours ? " Profile with `what_if=order` for a count over the whole run." : "",
        found->may_differ ? " The relinked file may differ: see the caution on its order." : "");
    add_link_steps(adviser, add_item(adviser, "order", lines + pages, NULL, summary),
                   found->module);
    if (!is_program)
        json_object_set_new(adviser->items->pdata[adviser->items->len - 1], "module",
                            json_string(found->module->name));
}

static void advise_split(struct adviser *adviser, const struct miss_causes *causes)
{
    const struct miss_cause *cause = &causes->dead_bytes;
    uint64_t whole = cause->misses + causes->capacity.misses;
    if (!is_worth_it(adviser, LEVEL_L1I, cause->misses) ||
        cause->misses * 100 < whole * LEAST_DEAD_PERCENT)
        return;
    const struct module *module = module_to_change(adviser, cause);
    enum toolchain toolchain = module ? module->toolchain : TOOLCHAIN_OTHER;
    json_t *summary =
        json_sprintf("Often-used cache lines contain code that never runs. It is %.0f%% of the "
                     "bytes that capacity misses fetch, which equals about %s L1i misses. Move the "
                     "rarely run paths out of these functions%s.",
                     100 * (double)cause->misses / (double)whole, text_count(cause->misses).text,
                     toolchain == TOOLCHAIN_GO ? "" : ", or let BOLT do it");
    json_t *steps = add_item(adviser, "split", cause->misses, cause, summary);
    if (toolchain == TOOLCHAIN_GO) {
        add_step(steps, "Move rare paths into functions of their own that are not inlined.",
                 "//go:noinline");
        return;
    }
    add_step(steps, "By hand, move rare paths into functions of their own, marked as cold.",
             toolchain == TOOLCHAIN_RUST ? "#[cold] #[inline(never)]"
                                         : "__attribute__((cold, noinline))");
    add_linker_step(toolchain, steps,
                    "For BOLT, keep the relocations when you link, and profile that build.",
                    "-Wl,--emit-relocs");
    add_edges_step(adviser, steps);
    g_autofree char *data = path_of(adviser, module, "bolt.fdata");
    const char *file = module == adviser->program ? "PROGRAM" : "LIBRARY";
    g_autofree char *command =
        g_strdup_printf("llvm-bolt %s -o %s.bolt -data=%s -reorder-blocks=ext-tsp "
                        "-reorder-functions=cdsort -split-functions -split-all-cold",
                        file, file, data);
    add_step(steps, "Run BOLT with the profile made for it (`bolt`).", command);
}

/* A backtick would end the code span. */
static char *name_for_sentence(const struct function *function)
{
    bool is_long = g_utf8_strlen(function->name, -1) > NAME_CHARACTERS;
    g_autofree char *head =
        is_long ? g_utf8_substring(function->name, 0, NAME_CHARACTERS) : g_strdup(function->name);
    return g_strconcat("`", g_strdelimit(head, "`", '\''), is_long ? "...`" : "`", NULL);
}

static void advise_conflict(struct adviser *adviser, const struct miss_cause *rivals)
{
    if (!is_worth_it(adviser, LEVEL_L1I, rivals->misses))
        return;
    const struct function *a = rivals->functions[0].function, *b = rivals->functions[1].function;
    g_autofree char *first = name_for_sentence(a), *second = name_for_sentence(b);
    json_t *summary = json_sprintf(
        "%s and %s conflict: they evict each other from the same cache sets, at a cost of %s L1i "
        "misses (%.1f%%) that a fully associative cache would not have.",
        first, second, text_count(rivals->misses).text,
        percent_of(adviser, LEVEL_L1I, rivals->misses));
    json_t *steps = add_item(adviser, "conflict", rivals->misses, rivals, summary);
    if (a->module == adviser->program || b->module == adviser->program)
        add_link_steps(adviser, steps, adviser->program);
    else if (is_library(adviser, a->module) || is_library(adviser, b->module))
        add_link_steps(adviser, steps, is_library(adviser, a->module) ? a->module : b->module);
    else
        add_step(steps,
                 "Neither function is in the main program. Change the position of one in its "
                 "library's link order.",
                 NULL);
}

/* The smallest cache, as a power of two of bytes, that would remove most capacity misses. */
static uint64_t working_set_bytes(const struct adviser *adviser)
{
    const uint64_t *bins = adviser->tally->reuse[GRAIN_LINE].bins;
    uint64_t capacity_misses = adviser->tally->costs.l1i_misses[MISS_CAPACITY], beyond = 0;
    int bin = REUSE_BINS - 1;
    while (bin > 0 && (beyond += bins[bin]) * 100 <= capacity_misses * (100 - WORKING_SET_PERCENT))
        bin--;
    return (uint64_t)LINE_BYTES << bin;
}

static void advise_capacity(struct adviser *adviser, const struct miss_cause *cause)
{
    if (!is_worth_it(adviser, LEVEL_L1I, cause->misses))
        return;
    json_t *summary = json_sprintf(
        "The working set is larger than the cache: it would take up to %.4g KiB to hold, and the "
        "L1i has %.4g KiB. %s misses (%.1f%%) fetch code that does run, so reordering functions "
        "cannot remove them.",
        (double)working_set_bytes(adviser) / 1024,
        (double)adviser->options->caches[LEVEL_L1I].bytes / 1024, text_count(cause->misses).text,
        percent_of(adviser, LEVEL_L1I, cause->misses));
    json_t *steps = add_item(adviser, "capacity", cause->misses, cause, summary);
    add_step(steps, "Do the work in batches, so that each stage's code is used while it is cached.",
             NULL);
    static const char *const for_size[] = {
        [TOOLCHAIN_OTHER] = "-Os", [TOOLCHAIN_GO] = NULL, [TOOLCHAIN_RUST] = "-C opt-level=s"};
    add_step(steps, "Or make these functions smaller, and compare the profiles.",
             for_size[adviser->toolchain]);
}

static void advise_huge_pages(struct adviser *adviser, const struct miss_causes *causes)
{
    uint64_t misses = repeated_page_misses(adviser, &causes->main_pages);
    if (!is_worth_it(adviser, LEVEL_ITLB, misses))
        return;
    json_t *summary =
        json_sprintf("Putting the program's code on 2 MiB pages would save about %s iTLB "
                     "misses (%.1f%%). Profile with `what_if=huge_pages` for the exact count.",
                     text_count(misses).text, percent_of(adviser, LEVEL_ITLB, misses));
    json_t *steps = add_item(adviser, "huge_pages", misses, &causes->main_pages, summary);
    if (adviser->toolchain == TOOLCHAIN_RUST) {
        add_step(steps, "Rewrite the program with BOLT, and add this to its flags.", "-hugify");
        return;
    }
    add_step(steps,
             "Link in Fetchline's `share/fetchline/huge_code.c`, which moves the code onto huge "
             "pages as the program starts. These flags work with every linker except gold.",
             "huge_code.c -Wl,-z,separate-code -Wl,-z,max-page-size=0x200000");
    add_step(steps, "Or, if BOLT rewrites the program, add this to its flags.", "-hugify");
}

static void advise_nothing(struct adviser *adviser)
{
    const struct costs *costs = &adviser->tally->costs;
    add_item(adviser, "none", 0, NULL,
             json_sprintf(
                 "No layout change is recommended: none would save a significant share of the %s "
                 "L1i and %s iTLB misses in %s instructions.",
                 text_count(costs->misses[LEVEL_L1I]).text,
                 text_count(costs->misses[LEVEL_ITLB]).text, text_count(costs->instructions).text));
}

static int compare_items(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    return ORDER(json_integer_value(json_object_get(b, "misses")),
                 json_integer_value(json_object_get(a, "misses")));
}

json_t *advice_build(const struct tally *tally, const struct options *options,
                     const struct miss_causes *causes, const struct module *program,
                     const GArray *orders)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    enum toolchain toolchain = program ? program->toolchain : TOOLCHAIN_OTHER;
    struct adviser adviser = {tally, options, program, orders, toolchain, items};
    for (guint i = 0; i < orders->len; i++)
        advise_order(&adviser, &g_array_index(orders, struct found_order, i));
    if (items->len == 0)
        advise_untried_order(&adviser, causes);
    advise_split(&adviser, causes);
    for (size_t i = 0; i < MISS_CAUSES_MAX_RIVALS; i++)
        advise_conflict(&adviser, &causes->rivals[i]);
    advise_capacity(&adviser, &causes->capacity);
    if (toolchain != TOOLCHAIN_GO) /* whose linker cannot align the code for them */
        advise_huge_pages(&adviser, causes);
    if (items->len == 0)
        advise_nothing(&adviser);

    g_ptr_array_sort(items, compare_items);
    json_t *advice = json_array();
    for (size_t i = 0; i < items->len; i++)
        json_array_append_new(advice, items->pdata[i]);
    return advice;
}
