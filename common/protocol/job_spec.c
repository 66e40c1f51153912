#include "common/protocol/job_spec.h"

#include "common/profile/layout_plan.h"
#include "common/util/error.h"

/* A member that is null counts as absent. */
static json_t *member(const json_t *job, const char *name)
{
    json_t *value = json_object_get(job, name);
    return json_is_null(value) ? NULL : value;
}

static bool malformed(const char *name, GError **error)
{
    return fail(error, "bad_packet", "the job's \"%s\" is malformed", name);
}

/* Leaves `*number`, the default, if the member is absent. */
static bool take_number(const json_t *job, const char *name, int64_t least, int64_t *number,
                        GError **error)
{
    const int64_t most = INT64_C(1) << 48; /* sums and conversions of units cannot overflow */
    const json_t *value = member(job, name);
    if (!value)
        return true;
    *number = json_integer_value(value);
    return (json_is_integer(value) && *number >= least && *number <= most) ||
           malformed(name, error);
}

static bool take_words(const json_t *job, const char *name, GStrv *words, GError **error)
{
    const json_t *array = member(job, name);
    if (array && !json_is_array(array))
        return malformed(name, error);
    *words = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++) {
        (*words)[i] = g_strdup(json_string_value(json_array_get(array, i)));
        if (!(*words)[i])
            return malformed(name, error);
    }
    return true;
}

static bool take_root(const json_t *job, enum job_root *root, GError **error)
{
    const char *name = json_string_value(member(job, "root"));
    *root = g_strcmp0(name, "runtime") == 0 ? JOB_ROOT_RUNTIME
            : g_strcmp0(name, "image") == 0 ? JOB_ROOT_IMAGE
                                            : JOB_ROOT_WORKER;
    return *root != JOB_ROOT_WORKER || !member(job, "root") || malformed("root", error);
}

bool job_spec_parse(struct job_spec *spec, const json_t *job, GError **error)
{
    *spec = (struct job_spec){
        .command = g_strdup(json_string_value(member(job, "command"))),
        .options = json_incref(member(job, "options")),
        .layout_plan = layout_plan_from_packet(member(job, "order")),
        .repeat = 1,
        .timeout = 1800,
        .memory = INT64_C(4) << 30,
        .disk = INT64_C(2) << 30,
        .processes = JOB_DEFAULT_PROCESSES,
    };
    if (member(job, "command") && !spec->command)
        return malformed("command", error);
    if (spec->layout_plan && !json_is_object(spec->layout_plan))
        return malformed("order", error);
    return take_number(job, "id", 0, &spec->id, error) &&
           take_number(job, "upload_bytes", 0, &spec->upload_bytes, error) &&
           take_number(job, "stdin_bytes", 0, &spec->stdin_bytes, error) &&
           take_number(job, "root_bytes", 0, &spec->root_bytes, error) &&
           take_root(job, &spec->root, error) && take_words(job, "setup", &spec->setup, error) &&
           take_words(job, "load", &spec->load, error) &&
           take_words(job, "warmup", &spec->warmup, error) &&
           take_words(job, "inputs", &spec->inputs, error) &&
           take_words(job, "args", &spec->args, error) &&
           take_words(job, "env", &spec->env, error) &&
           take_number(job, "repeat", 1, &spec->repeat, error) &&
           take_number(job, "seed_offset", 0, &spec->seed_offset, error) &&
           take_number(job, "timeout", 1, &spec->timeout, error) &&
           take_number(job, "memory", 1, &spec->memory, error) &&
           take_number(job, "disk", 1, &spec->disk, error) &&
           take_number(job, "processes", 1, &spec->processes, error);
}

void job_spec_clear(struct job_spec *spec)
{
    g_free(spec->command);
    g_strfreev(spec->setup);
    g_strfreev(spec->load);
    g_strfreev(spec->warmup);
    g_strfreev(spec->inputs);
    g_strfreev(spec->args);
    g_strfreev(spec->env);
    json_decref(spec->layout_plan);
    json_decref(spec->options);
    *spec = (struct job_spec){0};
}
