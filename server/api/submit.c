/* The two ways to queue a job, and asking which pieces of its files to send. */
#include <inttypes.h>

#include "server/api/access.h"
#include "server/api/assembly.h"
#include "server/api/body.h"
#include "server/api/handlers.h"
#include "server/api/job_fields.h"
#include "server/api/lists.h"
#include "server/api/sniff.h"
#include "server/api/waiter.h"
#include "server/core/parse.h"
#include "server/http/reply.h"
#include "server/runtime/settings.h"
#include "server/store/jobs.h"

enum {
    MAX_KEY_BYTES = 255
};

/* Gives NULL if there is none. The prefix keeps callers' keys apart from the server's own. */
static bool read_key(const struct request *request, char **key, GError **error)
{
    const char *header = request_header(request, "Idempotency-Key");
    g_autofree char *name =
        header ? parse_name("Idempotency-Key", header, MAX_KEY_BYTES, error) : NULL;
    *key = name ? g_strconcat("request ", name, NULL) : NULL;
    return !header || name;
}

/* The job is safe by now, so nothing that goes wrong here may hide its id from the caller. */
static bool acknowledge(struct request *request, int64_t id)
{
    g_autoptr(json_t) job = json_pack("{s:I, s:s}", "id", (json_int_t)id, "state", "queued");
    g_autoptr(waiter) waiting = waiter_for_job(request, id, NULL);
    bool deleted = false;
    do {
        g_autoptr(GError) error = NULL;
        json_t *fresh = job_load(id, &error);
        if (fresh) {
            json_decref(job);
            job = fresh;
        }
        deleted = error && g_str_equal(error_code(error), "not_found");
    } while (!deleted && !job_has_ended(job) && waiting && waiter_wait(waiting));

    reply_json(request, request_query(request, "wait") && job_has_ended(job) ? 200 : 202, job);
    g_autofree char *location = g_strdup_printf("/jobs/%" PRId64, id);
    reply_header(request, "Location", location);
    return true;
}

/* Each may be NULL. */
struct files {
    const struct form_file *binary, *bundle, *image, *runtime;
};

static struct files files_of(const struct request *request)
{
    return (struct files){form_file(request->form, "binary"), form_file(request->form, "bundle"),
                          form_file(request->form, "image"), form_file(request->form, "runtime")};
}

static const struct form_file *upload_of(const struct files *files)
{
    return files->binary ? files->binary : files->bundle ? files->bundle : files->image;
}

static const struct spool *root_of(const struct files *files)
{
    const struct form_file *root = files->runtime ? files->runtime : files->image;
    return root && root != upload_of(files) ? &root->spool : NULL;
}

static bool check_files(const struct files *files, GError **error)
{
    if (files->binary && files->bundle)
        return fail(error, "bad_field", "send binary or bundle, not both");
    if (!upload_of(files))
        return fail(error, "bad_field",
                    "the field binary, or bundle, is needed: curl -F binary=@./program");
    if (files->image && files->runtime)
        return fail(error, "bad_field", "send image or runtime, not both");
    return (!files->binary || sniff_binary(files->binary, error)) &&
           (!files->bundle || sniff_archive(files->bundle, "bundle", error)) &&
           (!files->image || sniff_archive(files->image, "image", error)) &&
           (!files->runtime || sniff_archive(files->runtime, "runtime", error));
}

static json_t *read_columns(const struct request *request, const struct files *files,
                            GError **error)
{
    if (!check_files(files, error))
        return NULL;
    struct job_context context = {
        .upload_name = upload_of(files)->name,
        .is_binary = files->binary != NULL,
        .is_bundle = files->bundle != NULL,
        .has_image = files->image != NULL,
        .max_timeout = settings()->max_timeout,
        .max_memory = settings()->max_memory,
        .max_disk = settings()->max_disk,
    };
    g_autoptr(json_t) fields = request_fields(request, error);
    return fields ? job_fields_parse(fields, &context, error) : NULL;
}

/* NULL unless the caller may submit to it. An operator may name one that does not exist yet. */
static const char *choose_project(const struct request *request, const char *name, GError **error)
{
    const struct token *token = &request->token;
    if (!name)
        name = token->project_id ? token->project : "default";
    struct project project;
    bool is_operator = token->scope == SCOPE_ADMIN && !token->project_id;
    return is_operator || access_project(request, &project, name, SCOPE_SUBMIT, error) ? name
                                                                                       : NULL;
}

/* The same, from a form's fields. It leaves `project` zeroed if that does not exist yet. */
static bool find_project(const struct request *request, const json_t *fields,
                         struct project *project, GError **error)
{
    const char *text = json_string_value(json_object_get(fields, "project"));
    g_autofree char *named = NULL;
    if (text && text[strspn(text, " \t\r\n")] && !(named = parse_project("project", text, error)))
        return false;
    const char *name = choose_project(request, named, error);
    g_autoptr(GError) cause = NULL;
    if (!name || project_find(project, name, &cause) || g_str_equal(error_code(cause), "not_found"))
        return name != NULL;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool post_missing_pieces(struct request *request, GError **error)
{
    static const char *const names[] = {"project", NULL};
    if (!form_file(request->form, "pieces"))
        return fail(error, "bad_field", "the field pieces is needed: curl -F pieces=@list");
    g_autoptr(json_t) fields = body_check_members(request_fields(request, error), names, error);
    struct project project = {0};
    if (!fields || !find_project(request, fields, &project, error))
        return false;
    json_t *missing = assembly_find_missing(form_file(request->form, "pieces"), project.id, error);
    g_autoptr(json_t) answer = missing ? json_pack("{s:o}", "missing", missing) : NULL;
    return answer && reply_json(request, 200, answer);
}

static bool assemble_files(struct request *request, GError **error)
{
    if (!assembly_is_needed(request->form))
        return true;
    g_autoptr(json_t) fields = request_fields(request, error);
    struct project project = {0};
    return fields && find_project(request, fields, &project, error) &&
           assembly_run(request->form, project.id, error);
}

bool post_job(struct request *request, GError **error)
{
    g_autofree char *key = NULL;
    if (!waiter_check(request, error) || !read_key(request, &key, error) ||
        !assemble_files(request, error))
        return false;
    struct files files = files_of(request);
    g_autoptr(json_t) columns = read_columns(request, &files, error);
    const char *named = json_string_value(json_object_get(columns, "project"));
    const char *project = columns ? choose_project(request, named, error) : NULL;
    if (!project)
        return false;

    if (files.image || files.runtime)
        json_object_set_new(columns, "root_kind", json_string(files.image ? "image" : "runtime"));
    const struct form_file *input = form_file(request->form, "stdin");
    struct submission submission = {
        .project = project,
        .columns = columns,
        .upload = &upload_of(&files)->spool,
        .root = root_of(&files),
        .stdin = input && input->spool.bytes ? &input->spool : NULL,
        .key = key,
    };
    int64_t id = job_submit(&submission, error);
    g_clear_pointer(&request->form, form_free); /* its files, before a long wait */
    return id && acknowledge(request, id);
}

/* Takes `args` out of a rerun's fields. A blank one counts as absent, and `[]` is no arguments. */
static bool take_args(json_t *fields, json_t **args, GError **error)
{
    const json_t *given = json_object_get(fields, "args");
    const char *text = json_string_value(given);
    if (given && !text)
        return fail(error, "bad_field", "args must be text: words, or a JSON array of them");
    if (text && text[strspn(text, " \t\r\n")] && !(*args = list_words("args", text, error)))
        return false;
    json_object_del(fields, "args");
    return true;
}

bool post_rerun(struct request *request, GError **error)
{
    struct files files = files_of(request);
    if (upload_of(&files) || files.runtime)
        return fail(error, "bad_field",
                    "a rerun runs the stored upload: the only file that it takes is stdin");
    g_autofree char *key = NULL;
    if (!waiter_check(request, error) || !read_key(request, &key, error) ||
        (assembly_is_needed(request->form) &&
         !assembly_run(request->form, request->project.id, error)))
        return false;
    g_autoptr(json_t) options = request_fields(request, error), args = NULL;
    const struct form_file *input = form_file(request->form, "stdin");
    struct rerun_changes changes = {.options = options, .stdin = input ? &input->spool : NULL};
    if (!options || !take_args(options, &args, error) ||
        !reruns_take_sources(&changes.sources, options, error))
        return false;
    changes.args = args;
    int64_t id = job_rerun(request->job_id, &changes, key, error);
    g_clear_pointer(&request->form, form_free);
    return id && acknowledge(request, id);
}
