#include "collector/arguments.h"

#include <string.h>
#include <unistd.h>

#include "collector/layout/order_files.h"
#include "common/profile/layout_plan.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/text.h"

/*
 * Gives a profile option's flag its own spelling, --l1i-cap, if it was typed as CCTLib has it,
 * -l1i_cap, or in between.
 */
static char *respell(const char *word, bool *takes_next_word)
{
    const char *bare = word + strspn(word, "-");
    size_t length = strcspn(bare, "=");
    g_autofree char *name = g_strdelimit(g_strndup(bare, length), "-", '_');
    bool option = options_is_name(name);
    static const char *const with_value[] = {"output", "o",         "format",   "case", "layout",
                                             "order",  "old_order", "fit_with", "load", "warmup",
                                             "tool",   "t",         NULL};
    *takes_next_word = !bare[length] && (option || g_strv_contains(with_value, name));
    return option ? g_strconcat("--", g_strdelimit(name, "_", '-'), bare + length, NULL)
                  : g_strdup(word);
}

/* Our flags end at "--" or at the program's name. Returns the index at which the command starts. */
static int take_flags(int argc, char **argv, GStrvBuilder *flags)
{
    g_strv_builder_add(flags, argv[0]);
    int i = 1;
    for (; i < argc && argv[i][0] == '-'; i++) {
        if (g_str_equal(argv[i], "--"))
            return i + 1;
        bool takes_next_word;
        g_autofree char *flag = respell(argv[i], &takes_next_word);
        g_strv_builder_add(flags, flag);
        if (takes_next_word && i + 1 < argc)
            g_strv_builder_add(flags, argv[++i]);
    }
    return i;
}

static gboolean give_option(const char *flag, const char *value, void *given,
                            G_GNUC_UNUSED GError **error)
{
    g_autofree char *name = g_strdelimit(g_strdup(flag + 2), "-", '_');
    json_object_set_new(given, name, text_to_json(value));
    return true;
}

/* GOption keeps pointers to the entries' strings, so they go into `strings`. */
static void add_profile_options(GOptionGroup *group, GStringChunk *strings)
{
    const struct option_help *help;
    for (size_t i = 0; (help = options_help(i)); i++) {
        g_autofree char *summary = help->initial[0]
                                       ? g_strdup_printf("%s (%s)", help->summary, help->initial)
                                       : g_strdup(help->summary);
        const GOptionEntry entries[] = {
            {.long_name = g_strdelimit(g_string_chunk_insert(strings, help->name), "_", '-'),
             .flags = G_OPTION_FLAG_FILENAME,
             .arg = G_OPTION_ARG_CALLBACK,
             .arg_data = (gpointer)give_option,
             .description = g_string_chunk_insert(strings, summary),
             .arg_description = help->argument},
            {0},
        };
        g_option_group_add_entries(group, entries);
    }
}

/* As a shell splits words, with no expansion. A blank line leaves `words` NULL. */
static bool split_command(const char *flag, const char *line, GStrv *words, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (line && !g_shell_parse_argv(line, NULL, words, &cause) &&
        cause->code != G_SHELL_ERROR_EMPTY_STRING)
        return fail(error, "bad_option", "%s has an unclosed quote, or ends in a backslash.", flag);
    /* A load generator may take these for arguments and succeed, with the wrong work done. */
    for (char **word = *words; word && *word; word++)
        if (text_is_shell_operator(*word))
            return fail(error, "bad_option",
                        "%s has the word %s, but no shell reads it. Write it as: sh -c 'LINE'",
                        flag, *word);
    return true;
}

struct layout_flags {
    GStrv orders, old_orders, fit_with; /* each may be NULL */
};

static void layout_flags_clear(struct layout_flags *flags)
{
    g_strfreev(flags->orders);
    g_strfreev(flags->old_orders);
    g_strfreev(flags->fit_with);
}

static bool parse_flags(struct arguments *arguments, char ***flags, json_t *given, char **format,
                        struct layout_flags *layout, char **tool, GError **error)
{
    g_autofree char *load = NULL, *warmup = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->output,
         "Write the profile to FILE, or to standard output for -", "FILE"},
        {"format", 0, 0, G_OPTION_ARG_STRING, format,
         "json, text, pprof, callgrind, folded, cctlib or hpcrun (json)", "FORMAT"},
        {"case", 0, 0, G_OPTION_ARG_FILENAME, &arguments->case_name,
         "Run one case of a suite, and give its profile alone", "NAME"},
        {"layout", 0, 0, G_OPTION_ARG_FILENAME, &arguments->layout,
         "Write a function order and a profile for BOLT in FOLDER", "FOLDER"},
        {"order", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &layout->orders,
         "Predict the counts after a link with this order for lld, or a folder's orders", "FILE"},
        {"fit-with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &layout->fit_with,
         "Also fit the order to the benchmark whose --layout wrote FOLDER", "FOLDER"},
        {"old-order", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &layout->old_orders,
         "Report what is left of the gain of this order, or of a folder's orders", "FILE"},
        {"load", 0, 0, G_OPTION_ARG_FILENAME, &load,
         "Count a server while COMMAND runs beside it, and then stop it", "COMMAND"},
        {"warmup", 0, 0, G_OPTION_ARG_FILENAME, &warmup,
         "Run COMMAND before the load, while nothing is counted", "COMMAND"},
        {"tool", 't', 0, G_OPTION_ARG_FILENAME, tool,
         "Stand in for Pin with CCTLib's ins_reuse_client.so", "FILE"},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &arguments->quiet, "Print no progress and no summary",
         NULL},
        {"reference", 0, 0, G_OPTION_ARG_NONE, &arguments->reference,
         "Take no short cuts: the same counts, more slowly", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &arguments->version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, given, NULL);
    g_option_group_add_entries(group, entries);
    add_profile_options(group, strings);

    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARG...]");
    g_option_context_set_summary(
        context, "Runs PROGRAM, prints a summary of its instruction-cache profile to standard\n"
                 "error, and exits as PROGRAM did.");
    g_option_context_set_main_group(context, group);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, flags, &cause))
        return fail(error, "bad_option", "%s. See --help.", cause->message);
    return split_command("--load", load, &arguments->load, error) &&
           split_command("--warmup", warmup, &arguments->warmup, error);
}

static bool read_each(json_t *plan, char **paths,
                      bool (*reader)(json_t *plan, const char *path, GError **error),
                      GError **error)
{
    for (; paths && *paths; paths++)
        if (!reader(plan, *paths, error))
            return false;
    return true;
}

/* --order stands for what_if=order too, and the others for edges=1. */
static bool apply_layout_flags(struct arguments *arguments, const struct layout_flags *flags,
                               GError **error)
{
    struct options *options = &arguments->options;
    if (!flags->orders && options->what_if & WHAT_IF_ORDER)
        return fail(error, "bad_option",
                    "Name the order to try with --order FILE. A run with --layout writes one.");
    const char *searching = arguments->layout   ? "--layout"
                            : flags->fit_with   ? "--fit-with"
                            : flags->old_orders ? "--old-order"
                                                : NULL;
    options->what_if |= flags->orders ? WHAT_IF_ORDER : 0;
    options->edges |= searching != NULL;
    if (searching && options->what_if)
        return fail(error, "bad_option",
                    "%s needs a run of the program as it is, without --order or --what-if.",
                    searching);
    if (flags->fit_with && g_strv_length(flags->fit_with) > LAYOUT_MAX_FIT_WITH)
        return fail(error, "bad_option", "--fit-with can be given at most %d times.",
                    LAYOUT_MAX_FIT_WITH);
    json_t *plan = arguments->layout_plan = layout_plan_new();
    return read_each(plan, flags->orders, order_files_read, error) &&
           read_each(plan, flags->old_orders, order_files_read, error) &&
           read_each(plan, flags->fit_with, order_files_read_samples, error);
}

/* --case stands for harness=auto too, and for a filter, unless the name cannot be one. */
static bool apply_case_flag(const char *name, json_t *given, GError **error)
{
    if (!name)
        return true;
    if (!*name)
        return fail(error, "bad_option", "--case needs the name of a case.");
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    g_autoptr(json_t) implied = json_pack("{ss}", "harness", "auto");
    if (strlen(name) <= OPTIONS_MAX_GLOB && !strpbrk(name, "\r\n") && g_str_equal(name, trimmed))
        json_object_set_new(implied, "cases", text_to_json(name));
    json_object_update_missing(given, implied);
    return true;
}

/* Pin's -t stands for the defaults of CCTLib's tool, and for the name that it gives its output. */
static bool apply_tool_flag(struct arguments *arguments, const char *tool, char **format,
                            json_t *given, GError **error)
{
    g_autofree char *name = g_path_get_basename(tool);
    if (!g_str_equal(name, "ins_reuse_client.so"))
        return fail(error, "bad_option",
                    "-t names the Pin tool to stand in for, which must be ins_reuse_client.so.");
    g_autoptr(json_t) implied = json_pack("{ss ss}", "model", "capacity", "cct", "0");
    json_object_update_missing(given, implied);
    if (*format)
        return true;
    *format = g_strdup("cctlib");
    const char *prefix = g_getenv("INS_REUSE_CLIENT_OUTPUT_FILE");
    if (!arguments->output)
        arguments->output = g_strdup_printf("%s%s%d.json", prefix ? prefix : "insReuse.out.",
                                            g_get_host_name(), getpid());
    return true;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    arguments->command = argv + take_flags(argc, argv, builder);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    g_autoptr(json_t) given = json_object();
    g_autofree char *format = NULL, *tool = NULL;
    __attribute__((cleanup(layout_flags_clear))) struct layout_flags layout = {0};
    if (!parse_flags(arguments, &flags, given, &format, &layout, &tool, error))
        return false;
    if (arguments->version)
        return true;

    if (tool && !apply_tool_flag(arguments, tool, &format, given, error))
        return false;
    if (format && !arguments->output)
        arguments->output = g_strdup("-");
    arguments->format = report_format_find(format ? format : "json", error);
    if (!arguments->format || !apply_case_flag(arguments->case_name, given, error) ||
        !options_parse(&arguments->options, given, error) ||
        !apply_layout_flags(arguments, &layout, error))
        return false;
    if (arguments->case_name && !arguments->options.suite)
        return fail(error, "bad_option",
                    "--case is for a suite, so it cannot go with --harness none.");
    if (arguments->warmup && !arguments->load)
        return fail(error, "bad_option",
                    "--warmup needs --load, the command during which the server is counted.");
    if (arguments->load && arguments->options.suite)
        return fail(
            error, "bad_option",
            "--load is for a server and --harness auto for a benchmark suite: give one of them.");
    return arguments->command[0] ||
           fail(error, "bad_option",
                "Name the program to profile: fetchline-collect [OPTIONS] -- PROGRAM [ARG...]");
}

void arguments_clear(struct arguments *arguments)
{
    g_free(arguments->output);
    g_free(arguments->case_name);
    g_free(arguments->layout);
    json_decref(arguments->layout_plan);
    g_strfreev(arguments->load);
    g_strfreev(arguments->warmup);
}
