/* Tokens, and the settings of projects. */
#include "server/api/access.h"
#include "server/api/body.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/core/parse.h"
#include "server/http/etag.h"
#include "server/http/reply.h"
#include "server/runtime/settings.h"
#include "server/store/quotas.h"
#include "server/store/tokens.h"

/* The body's fields, each of which must be one of `names`, as strings. Nulls are left out. */
static json_t *read_fields(const struct request *request, const char *const *names, GError **error)
{
    g_autoptr(json_t) given = body_check_members(request_fields(request, error), names, error);
    g_autoptr(json_t) fields = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value) {
        if (json_is_array(value) || json_is_object(value)) {
            error_set(error, "bad_field", "%s must be a single value", name);
            return NULL;
        }
        g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value))
                                                      : json_dumps(value, JSON_ENCODE_ANY);
        if (!json_is_null(value))
            json_object_set_new(fields, name, json_string(text));
    }
    return given ? g_steal_pointer(&fields) : NULL;
}

static const char *field(const json_t *fields, const char *name, const char *fallback)
{
    const char *text = json_string_value(json_object_get(fields, name));
    return text ? text : fallback;
}

bool get_whoami(struct request *request, GError **error G_GNUC_UNUSED)
{
    const struct token *token = &request->token;
    g_autoptr(json_t) caller =
        json_pack("{s:s?, s:s?, s:s?, s:b, s:s}", "name", token->id ? token->name : NULL, "scope",
                  scope_name(token->scope), "project", token->project_id ? token->project : NULL,
                  "public_read", settings()->public_read, "version", FETCHLINE_VERSION);
    return reply_json(request, 200, caller);
}

bool get_tokens(struct request *request, GError **error)
{
    const char *name = request_query(request, "project");
    struct project project = {.id = request->token.project_id};
    if (name && !access_project(request, &project, name, SCOPE_ADMIN, error))
        return false;
    g_autoptr(json_t) list = json_pack("{s:o}", "tokens", tokens_list(project.id, error));
    return list && reply_json(request, 200, list);
}

/* A token for every project must be asked for by name, so that none is made by an omission. */
static bool choose_reach(const struct request *request, const json_t *fields, int64_t *project_id,
                         GError **error)
{
    bool everywhere;
    if (!parse_flag("all_projects", field(fields, "all_projects", "0"), &everywhere, error))
        return false;
    if (everywhere && request->token.project_id)
        return fail(error, "forbidden", "only a token for every project can make another");
    const char *text = field(fields, "project", request->token.project);
    if (everywhere == (*text != '\0'))
        return fail(error, "bad_field", "give either project, or all_projects=true");
    if (everywhere)
        return true;

    g_autofree char *name = parse_project("project", text, error);
    struct project project;
    if (!name ||
        !(request->token.project_id ? access_project(request, &project, name, SCOPE_ADMIN, error)
                                    : project_ensure(&project, name, error)))
        return false;
    *project_id = project.id;
    return true;
}

bool post_token(struct request *request, GError **error)
{
    static const char *const names[] = {"name", "scope", "project", "all_projects", NULL};
    g_autoptr(json_t) fields = read_fields(request, names, error);
    g_autofree char *name =
        fields ? parse_name("name", field(fields, "name", ""), TOKEN_MAX_NAME, error) : NULL;
    int scope;
    struct token wanted = {0};
    if (!name || !parse_choice("scope", field(fields, "scope", ""), scope_names, &scope, error) ||
        !choose_reach(request, fields, &wanted.project_id, error))
        return false;
    wanted.scope = SCOPE_READ + scope;
    g_strlcpy(wanted.name, name, sizeof wanted.name);
    g_autoptr(json_t) token = token_create(&wanted, error);
    return token && reply_json(request, 201, token);
}

bool delete_token(struct request *request, GError **error)
{
    int64_t id;
    return path_id(request, "token", &id, error) &&
           token_revoke(id, request->token.project_id, error) && reply_empty(request, 204);
}

static json_t *project_to_json(const struct project *project)
{
    return json_pack("{s:s, s:s, s:b, s:s*, s:s*, s:o*}", "name", project->name, "main_branch",
                     project->main_branch, "public", project->public, "repository",
                     *project->repository ? project->repository : NULL, "source_root",
                     *project->source_root ? project->source_root : NULL, "quota",
                     project->quota ? json_integer(project->quota) : NULL);
}

static bool reply_project(struct request *request, unsigned status, const struct project *project)
{
    g_autoptr(json_t) value = project_to_json(project);
    reply_json(request, status, value);
    etag_set(request, value);
    return true;
}

bool get_projects(struct request *request, GError **error)
{
    g_autoptr(GArray) projects = projects_list(access_readable(request), error);
    if (!projects)
        return false;
    json_t *list = json_array();
    for (guint i = 0; i < projects->len; i++)
        json_array_append_new(list, project_to_json(&g_array_index(projects, struct project, i)));
    g_autoptr(json_t) answer = json_pack("{s:o}", "projects", list);
    return reply_json(request, 200, answer);
}

/* Empty text clears a setting. */
static bool change_path(const json_t *fields, const char *name,
                        char *(*parse)(const char *, const char *, GError **),
                        char setting[PROJECT_MAX_PATH + 1], GError **error)
{
    const char *text = field(fields, name, NULL);
    if (!text)
        return true;
    g_autofree char *clean = text[strspn(text, " ")] ? parse(name, text, error) : g_strdup("");
    if (clean)
        g_strlcpy(setting, clean, PROJECT_MAX_PATH + 1);
    return clean != NULL;
}

/* A project's own admin may send it back unchanged, with the other settings. */
static bool change_quota(struct project *project, const struct token *token, const json_t *fields,
                         GError **error)
{
    g_autofree char *text = g_strdup(field(fields, "quota", NULL));
    if (!text)
        return true;
    int64_t quota = 0;
    if (*g_strstrip(text) && g_ascii_strcasecmp(text, "none") != 0 &&
        !parse_size("quota", text, 1 << 20, 1LL << 50, &quota, error))
        return false;
    if (token->project_id && quota != project->quota)
        return fail(error, "forbidden", "only a token for every project can change a quota");
    project->quota = quota;
    return true;
}

static bool change_project(struct project *project, const json_t *fields, GError **error)
{
    const char *branch_text = field(fields, "main_branch", NULL);
    const char *public_text = field(fields, "public", NULL);
    g_autofree char *branch = NULL;
    if ((branch_text && !(branch = parse_branch("main_branch", branch_text, error))) ||
        (public_text && !parse_flag("public", public_text, &project->public, error)))
        return false;
    if (branch)
        g_strlcpy(project->main_branch, branch, sizeof project->main_branch);
    return change_path(fields, "repository", parse_repository, project->repository, error) &&
           change_path(fields, "source_root", parse_folder, project->source_root, error) &&
           project_update(project, error);
}

bool post_project(struct request *request, GError **error)
{
    static const char *const names[] = {"name",        "main_branch", "public", "repository",
                                        "source_root", "quota",       NULL};
    g_autoptr(json_t) fields = read_fields(request, names, error);
    g_autofree char *name = fields ? parse_project("name", field(fields, "name", ""), error) : NULL;
    if (!name)
        return false;
    struct project project;
    if (project_find(&project, name, NULL))
        return fail(error, "project_exists", "there is already a project \"%s\"", name);
    g_autoptr(db_transaction) transaction = db_begin(error);
    return transaction && project_ensure(&project, name, error) && project_hold(&project, error) &&
           change_quota(&project, &request->token, fields, error) &&
           change_project(&project, fields, error) && db_commit(transaction, error) &&
           reply_project(request, 201, &project);
}

bool get_project(struct request *request, GError **error G_GNUC_UNUSED)
{
    return reply_project(request, 200, &request->project);
}

bool get_project_storage(struct request *request, GError **error)
{
    int64_t used, quota = request->project.quota;
    if (!quota_used(request->project.id, &used, error))
        return false;
    g_autoptr(json_t) storage =
        json_pack("{s:I, s:o?}", "used_bytes", (json_int_t)used, "left_bytes",
                  quota ? json_integer(MAX(quota - used, 0)) : NULL);
    return reply_json(request, 200, storage);
}

static bool check_unchanged(const struct request *request, GError **error)
{
    g_autoptr(json_t) value = project_to_json(&request->project);
    return etag_check(request, value, "project's settings", error);
}

bool patch_project(struct request *request, GError **error)
{
    static const char *const names[] = {"main_branch", "public", "repository",
                                        "source_root", "quota",  NULL};
    g_autoptr(json_t) fields = read_fields(request, names, error);
    g_autoptr(db_transaction) transaction = fields ? db_begin(error) : NULL;
    return transaction && project_hold(&request->project, error) &&
           check_unchanged(request, error) &&
           change_quota(&request->project, &request->token, fields, error) &&
           change_project(&request->project, fields, error) && db_commit(transaction, error) &&
           reply_project(request, 200, &request->project);
}

bool delete_project(struct request *request, GError **error)
{
    return check_unchanged(request, error) && project_delete(&request->project, error) &&
           reply_empty(request, 204);
}
