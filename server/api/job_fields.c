#include "server/api/job_fields.h"

#include "common/profile/options.h"
#include "server/api/lists.h"
#include "server/core/parse.h"
#include "server/store/projects.h"

enum {
    MAX_MESSAGE_CHARACTERS = 4096,
    MAX_REPEAT = 25,
    DEFAULT_TIMEOUT = 1800,
    MIN_MEMORY = 16 << 20,
    MIN_DISK = 1 << 20,
};
#define DEFAULT_MEMORY (4LL << 30)
#define DEFAULT_DISK (2LL << 30)

static char *read_message(const char *field G_GNUC_UNUSED, const char *text,
                          GError **error G_GNUC_UNUSED)
{
    long length = MIN(g_utf8_strlen(text, -1), MAX_MESSAGE_CHARACTERS);
    return g_strstrip(g_utf8_substring(text, 0, length));
}

/* Each but `leg` is stored in the column of its name. */
static const struct field {
    const char *name;
    char *(*read_text)(const char *field, const char *text, GError **error);
    json_t *(*read_list)(const char *field, const char *text, GError **error);
    bool needs_bundle;
} plain_fields[] = {
    {"project", .read_text = parse_project},
    {"benchmark", .read_text = parse_benchmark},
    {"leg", .read_text = parse_benchmark},
    {"commit", .read_text = parse_commit},
    {"branch", .read_text = parse_branch},
    {"commit_time", .read_text = parse_time},
    {"message", .read_text = read_message},
    {"labels", .read_list = list_labels},
    {"ancestors", .read_list = list_commits},
    {"merged_into", .read_text = parse_commit},
    {"pull_requests", .read_list = list_pull_requests},
    {"args", .read_list = list_words},
    {"env", .read_list = list_environment},
    {"load", .read_list = list_words},
    {"warmup", .read_list = list_words},
    {"command", .read_text = list_path, .needs_bundle = true},
    {"setup", .read_list = list_words, .needs_bundle = true},
    {"inputs", .read_list = list_paths, .needs_bundle = true},
};

static const char *const limit_fields[] = {"timeout", "memory", "disk", "repeat", NULL};

static const struct field *find_field(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(plain_fields); i++)
        if (g_str_equal(plain_fields[i].name, name))
            return &plain_fields[i];
    return NULL;
}

/* NULL if it is absent or blank, as a CI variable that is not set gives. */
static const char *given(const json_t *fields, const char *name)
{
    const char *text = json_string_value(json_object_get(fields, name));
    return text && text[strspn(text, " \t\r\n")] ? text : NULL;
}

static bool is_known(const char *name)
{
    return find_field(name) || g_strv_contains(limit_fields, name) || options_is_name(name);
}

static bool check_names(const json_t *fields, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)fields, name, value) {
        if (is_known(name))
            continue;
        g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
        if (is_known(plain))
            return fail(error, "bad_field", "unknown field \"%s\": it is spelled %s", name, plain);
        return fail(error, "bad_field", "unknown field \"%.100s\": /openapi.json lists the fields",
                    name);
    }
    return true;
}

static bool read_field(json_t *columns, const struct field *field, const char *text,
                       const struct job_context *context, GError **error)
{
    if (field->needs_bundle && context->is_binary)
        return fail(error, "bad_field", "%s goes with bundle, not with binary", field->name);
    if (field->read_list)
        return json_object_set_new(columns, field->name,
                                   field->read_list(field->name, text, error)) == 0;
    /* A program of an image is named as a shell in it would name it. */
    bool in_image = g_str_equal(field->name, "command") && context->has_image &&
                    (!context->is_bundle || text[0] == '/');
    g_autofree char *value = in_image ? parse_name(field->name, text, LIST_MAX_PATH_BYTES, error)
                                      : field->read_text(field->name, text, error);
    return value && json_object_set_new(columns, field->name, json_string(value)) == 0;
}

static bool read_repeat(const char *text, int64_t *repeat, GError **error)
{
    g_autofree char *digits = g_strstrip(g_strdup(text));
    return g_ascii_string_to_signed(digits, 10, 1, MAX_REPEAT, repeat, NULL) ||
           fail(error, "bad_field", "repeat must be a whole number from 1 to %d, not \"%.100s\"",
                MAX_REPEAT, digits);
}

static bool read_limits(json_t *columns, const json_t *fields, const struct job_context *context,
                        GError **error)
{
    int64_t timeout = MIN(DEFAULT_TIMEOUT, context->max_timeout), repeat = 1;
    int64_t memory = MIN(DEFAULT_MEMORY, context->max_memory);
    int64_t disk = MIN(DEFAULT_DISK, context->max_disk);
    const char *text = given(fields, "timeout");
    if (text && !parse_duration("timeout", text, context->max_timeout, &timeout, error))
        return false;
    text = given(fields, "memory");
    if (text && !parse_size("memory", text, MIN_MEMORY, context->max_memory, &memory, error))
        return false;
    text = given(fields, "disk");
    if (text && !parse_size("disk", text, MIN_DISK, context->max_disk, &disk, error))
        return false;
    text = given(fields, "repeat");
    if (text && !read_repeat(text, &repeat, error))
        return false;
    json_object_set_new(columns, "timeout_seconds", json_integer(timeout));
    json_object_set_new(columns, "memory_bytes", json_integer(memory));
    json_object_set_new(columns, "disk_bytes", json_integer(disk));
    json_object_set_new(columns, "repeat", json_integer(repeat));
    return true;
}

static bool read_options(json_t *columns, const json_t *fields, GError **error)
{
    g_autoptr(json_t) chosen = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)fields, name, value)
        if (options_is_name(name) && given(fields, name))
            json_object_set(chosen, name, value);
    struct options options;
    if (!options_parse(&options, chosen, error))
        return false;
    if (options.what_if)
        return fail(error, "bad_option",
                    "what_if is for a rerun: submit the job without it, then send it to "
                    "POST /jobs/ID/rerun.");
    return json_object_set_new(columns, "options", options_to_json(&options)) == 0;
}

/* The last part of a path from any system, or `fallback` if that is not fit to be a name. */
static json_t *file_name(const char *path, const char *fallback)
{
    g_autofree char *valid = g_strdelimit(g_utf8_make_valid(path ? path : "", -1), "\\", '/');
    const char *slash = strrchr(valid, '/');
    g_autofree char *name = parse_benchmark("", slash ? slash + 1 : valid, NULL);
    return json_string(name ? name : fallback);
}

/* Each leg of a CI matrix is a benchmark of its own, with its own history and baseline. */
static bool add_leg(json_t *columns, GError **error)
{
    const char *leg = json_string_value(json_object_get(columns, "leg"));
    if (!leg)
        return true;
    g_autofree char *name =
        g_strconcat(json_string_value(json_object_get(columns, "benchmark")), "@", leg, NULL);
    if (strlen(name) > BENCHMARK_MAX_NAME)
        return fail(error, "bad_field",
                    "benchmark and leg, with an @ between them, must have at most %d bytes",
                    BENCHMARK_MAX_NAME);
    json_object_del(columns, "leg");
    return json_object_set_new(columns, "benchmark", json_string(name)) == 0;
}

/* A command with no words is one that was not given. */
static void drop_if_empty(json_t *columns, const char *name)
{
    if (json_array_size(json_object_get(columns, name)) == 0)
        json_object_del(columns, name);
}

/* A load generator may take these for arguments and succeed, with the wrong work done. */
static bool check_no_shell(const json_t *columns, const char *name, GError **error)
{
    const json_t *words = json_object_get(columns, name);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (text_is_shell_operator(word))
            return fail(error, "bad_field",
                        "%s has the word %s, but no shell reads it. Write it as: sh -c 'LINE'",
                        name, word);
    }
    return true;
}

static bool check_load(const json_t *columns, GError **error)
{
    if (!json_object_get(columns, "load"))
        return !json_object_get(columns, "warmup") ||
               fail(error, "bad_field",
                    "warmup needs load, the command during which the server is counted");
    struct options options;
    if (!check_no_shell(columns, "load", error) || !check_no_shell(columns, "warmup", error) ||
        !options_parse(&options, json_object_get(columns, "options"), error))
        return false;
    return !options.suite ||
           fail(error, "bad_field",
                "load is for a server and harness=auto for a benchmark suite: send one of them");
}

static bool check_room_for_cases(const json_t *columns, GError **error)
{
    return !json_object_get(json_object_get(columns, "options"), "harness") ||
           json_string_length(json_object_get(columns, "benchmark")) <= SUITE_MAX_BENCHMARK ||
           fail(error, "bad_field",
                "with harness=auto, benchmark and any leg must have at most %d bytes, which leaves "
                "room for the names of the cases",
                SUITE_MAX_BENCHMARK);
}

static bool fill_in(json_t *columns, const struct job_context *context, GError **error)
{
    const char *command = json_string_value(json_object_get(columns, "command"));
    if (context->is_bundle && !command)
        return fail(error, "bad_field",
                    "a bundle needs command, the path in it of the program to run");
    if (json_array_size(json_object_get(columns, "ancestors")) &&
        !json_object_get(columns, "branch"))
        return fail(error, "bad_field",
                    "ancestors needs branch, or the job would count as one of the main branch");
    if (json_object_get(columns, "merged_into") && !json_object_get(columns, "branch"))
        return fail(error, "bad_field",
                    "merged_into needs branch, or the job would count as one of the main branch");
    drop_if_empty(columns, "setup");
    drop_if_empty(columns, "load");
    drop_if_empty(columns, "warmup");
    json_object_set_new(columns, "upload_name", file_name(context->upload_name, ""));
    if (!json_object_get(columns, "benchmark"))
        json_object_set_new(columns, "benchmark",
                            file_name(command ? command : context->upload_name, "program"));
    return check_load(columns, error) && add_leg(columns, error) &&
           check_room_for_cases(columns, error);
}

json_t *job_fields_parse(const json_t *fields, const struct job_context *context, GError **error)
{
    if (!check_names(fields, error))
        return NULL;
    g_autoptr(json_t) columns =
        json_pack("{s:{}, s:[], s:[], s:[], s:[]}", "labels", "ancestors", "args", "env", "inputs");
    for (size_t i = 0; i < G_N_ELEMENTS(plain_fields); i++) {
        const char *text = given(fields, plain_fields[i].name);
        if (text && !read_field(columns, &plain_fields[i], text, context, error))
            return NULL;
    }
    bool sound = read_limits(columns, fields, context, error) &&
                 read_options(columns, fields, error) && fill_in(columns, context, error);
    return sound ? g_steal_pointer(&columns) : NULL;
}
