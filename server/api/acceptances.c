/* Accepting regressions, and the record of that. */
#include "server/api/body.h"
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/core/parse.h"
#include "server/gate/accepting.h"
#include "server/http/reply.h"
#include "server/report/json.h"

enum {
    MAX_REASON = 2000,
    MAX_PERSON = 200,
    DEFAULT_PAGE = 100,
    MAX_PAGE = 1000,
    MAX_AT_ONCE = 10000,
};

bool get_acceptances(struct request *request, GError **error)
{
    g_autofree char *branch = NULL;
    if (!query_name(request, "branch", parse_branch, &branch, error))
        return false;
    struct acceptance_filter filter = {request_query(request, "benchmark"), branch, INT64_MAX,
                                       DEFAULT_PAGE};
    if (!query_int(request, "before", 1, INT64_MAX, &filter.before, error) ||
        !query_int(request, "limit", 1, MAX_PAGE, &filter.limit, error))
        return false;
    g_autoptr(GPtrArray) acceptances = acceptances_list(request->project.id, &filter, error);
    if (!acceptances)
        return false;
    g_autoptr(json_t) answer = json_pack("{so}", "acceptances", acceptances_to_json(acceptances));
    return reply_json(request, 200, answer);
}

/* A member's text without the space around it. An absent one is `fallback`, unless that is NULL. */
static char *read_text(const json_t *body, const char *name, size_t max_bytes, const char *fallback,
                       GError **error)
{
    const json_t *value = body_member(body, name);
    if (fallback && !value)
        return g_strdup(fallback);
    g_autofree char *text =
        g_strstrip(g_strdup(json_is_string(value) ? json_string_value(value) : ""));
    if (*text && strlen(text) <= max_bytes)
        return g_steal_pointer(&text);
    error_set(error, "bad_field", "`%s` must be text of 1 to %zu bytes.", name, max_bytes);
    return NULL;
}

/* A form gives it as text. */
static bool read_judgement_id(const json_t *body, int64_t *id, GError **error)
{
    if (body_member(body, "commit") || body_member(body, "benchmark") || body_member(body, "base"))
        return fail(error, "bad_field",
                    "Give either `judgement`, or `commit` with any `benchmark` and `base`.");
    const json_t *value = body_member(body, "judgement");
    g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value))
                                                  : json_dumps(value, JSON_ENCODE_ANY);
    return g_ascii_string_to_signed(g_strstrip(text), 10, 1, INT64_MAX, id, NULL) ||
           fail(error, "bad_field",
                "`judgement` must be the `id` of a judgement, which is a number.");
}

/* Leaves out repeats. */
static GArray *read_ids(const json_t *body, const char *name, GError **error)
{
    const json_t *list = body_member(body, name);
    g_autoptr(GArray) ids = ids_new();
    bool valid = json_array_size(list) > 0 && json_array_size(list) <= MAX_AT_ONCE;
    for (size_t i = 0; valid && i < json_array_size(list); i++) {
        int64_t id = json_integer_value(json_array_get(list, i));
        guint known = 0;
        while (known < ids->len && g_array_index(ids, int64_t, known) != id)
            known++;
        if (known == ids->len)
            ids_add(ids, id);
        valid = id > 0;
    }
    if (valid)
        return g_steal_pointer(&ids);
    error_set(error, "bad_field", "`%s` must be a JSON list of 1 to %d ids.", name, MAX_AT_ONCE);
    return NULL;
}

static GPtrArray *accept_as_asked(const struct project *project, const json_t *body,
                                  const struct acceptance_signature *signature, GPtrArray *pending,
                                  GError **error)
{
    if (body_member(body, "judgements")) {
        if (body_member(body, "judgement") || body_member(body, "commit") ||
            body_member(body, "benchmark") || body_member(body, "base")) {
            error_set(error, "bad_field", "`judgements` takes only `reason` and `by` with it.");
            return NULL;
        }
        g_autoptr(GArray) ids = read_ids(body, "judgements", error);
        return ids ? accept_judgements(project, ids, signature, error) : NULL;
    }
    if (body_member(body, "judgement")) {
        int64_t id;
        return read_judgement_id(body, &id, error) ? accept_judgement(project, id, signature, error)
                                                   : NULL;
    }
    g_autofree char *benchmark = read_text(body, "benchmark", RULE_MAX_TEXT, "", error);
    g_autofree char *commit =
        benchmark
            ? body_commit(project, "commit", json_string_value(body_member(body, "commit")), error)
            : NULL;
    g_autofree char *named = commit ? read_text(body, "base", COMMIT_MAX_NAME, "", error) : NULL;
    g_autofree char *base = named && *named ? parse_commit("base", named, error) : NULL;
    if (!named || (*named && !base))
        return NULL;
    struct accept_query query = {project, commit, base, *benchmark ? benchmark : NULL};
    return accept_commit(&query, signature, pending, error);
}

bool post_acceptances(struct request *request, GError **error)
{
    static const char *const names[] = {"judgement", "judgements", "commit", "base",
                                        "benchmark", "reason",     "by",     NULL};
    g_autoptr(json_t) body = body_check_members(request_fields(request, error), names, error);
    g_autofree char *reason = body ? read_text(body, "reason", MAX_REASON, NULL, error) : NULL;
    g_autofree char *by =
        reason ? read_text(body, "by", MAX_PERSON, request->token.name, error) : NULL;
    if (!by)
        return false;
    struct acceptance_signature signature = {by, request->token.name, reason};
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) added =
        accept_as_asked(&request->project, body, &signature, pending, error);
    if (!added)
        return false;
    g_autoptr(json_t) answer = json_pack("{so so}", "acceptances", acceptances_to_json(added),
                                         "pending", texts_to_json(pending));
    return reply_json(request, 201, answer);
}

bool post_revocations(struct request *request, GError **error)
{
    static const char *const names[] = {"acceptances", NULL};
    g_autoptr(json_t) body = body_check_members(request_json(request, error), names, error);
    g_autoptr(GArray) ids = body ? read_ids(body, "acceptances", error) : NULL;
    g_autoptr(db_transaction) transaction = ids ? db_begin(error) : NULL;
    g_autoptr(GPtrArray) revoked =
        transaction ? acceptances_revoke(request->project.id, ids, request->token.name, error)
                    : NULL;
    if (!revoked)
        return false;
    if (revoked->len < ids->len)
        return fail(error, "not_found",
                    "This project lacks some of these acceptances, so none was revoked.");
    g_autoptr(json_t) answer = json_pack("{so}", "acceptances", acceptances_to_json(revoked));
    return db_commit(transaction, error) && reply_json(request, 200, answer);
}

bool delete_acceptance(struct request *request, GError **error)
{
    int64_t id;
    bool whole_suite = false;
    g_autoptr(acceptance) revoked =
        path_id(request, "acceptance", &id, error) &&
                query_flag(request, "whole_suite", &whole_suite, error)
            ? acceptance_revoke(request->project.id, id, whole_suite, request->token.name, error)
            : NULL;
    if (!revoked)
        return false;
    g_autoptr(json_t) json = acceptance_to_json(revoked);
    return reply_json(request, 200, json);
}
