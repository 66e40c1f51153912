/* The gate's state of a commit and of each branch. Unlike the gate, these start no job. */
#include "server/api/handlers.h"
#include "server/api/query.h"
#include "server/core/parse.h"
#include "server/core/phrase.h"
#include "server/http/gzip.h"
#include "server/http/reply.h"
#include "server/report/json.h"
#include "server/store/history.h"

enum {
    DEFAULT_BRANCHES = 20,
    MAX_BRANCHES = 50, /* on a page */
    MAX_SEARCHED_BRANCHES = 10000,
};

bool get_commit(struct request *request, GError **error)
{
    struct gate_query query = {.project = &request->project};
    g_autofree char *commit = parse_commit("commit", request_path(request, "commit"), error);
    g_autofree char *base = NULL, *merged_into = NULL;
    if (!commit)
        return query_blame(error);
    if (!query_name(request, "base", parse_commit, &base, error) ||
        !query_name(request, "merged_into", parse_commit, &merged_into, error) ||
        !query_int(request, "expect", 0, GATE_MAX_EXPECTED, &query.expect, error))
        return false;
    query.commit = commit;
    query.base = base;
    query.merged_into = merged_into;
    g_autoptr(gate) judged = gate_judge(&query, error);
    if (!judged)
        return false;
    if (!judged->newest)
        return fail(error, "not_found", "Project %s has no jobs for commit %s.",
                    phrase_name(request->project.name).text, phrase_name(commit).text);
    g_autoptr(json_t) json = commit_report_to_json(judged);
    char *text = json_dumps(json, JSON_COMPACT);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(text, strlen(text), free, text);
    return gzip_reply(request, TYPE_JSON, bytes);
}

static void keep_matching(GArray *branches, const char *search)
{
    g_autofree char *wanted = g_utf8_casefold(search, -1);
    for (guint i = branches->len; i-- > 0;) {
        g_autofree char *name = g_utf8_casefold(g_array_index(branches, struct branch, i).name, -1);
        if (!strstr(name, wanted))
            g_array_remove_index(branches, i);
    }
}

bool get_branches(struct request *request, GError **error)
{
    int64_t limit = DEFAULT_BRANCHES, skip = 0;
    if (!query_int(request, "limit", 1, MAX_BRANCHES, &limit, error) ||
        !query_int(request, "skip", 0, MAX_SEARCHED_BRANCHES, &skip, error))
        return false;
    const char *search = request_query(request, "search");
    int most = (int)(search ? MAX_SEARCHED_BRANCHES : MIN(skip + limit, MAX_SEARCHED_BRANCHES));
    g_autoptr(GArray) branches = history_branches(&request->project, most, error);
    int count;
    if (!branches ||
        !history_count_branches(request->project.id, MAX_SEARCHED_BRANCHES, &count, error))
        return false;
    if (search) {
        keep_matching(branches, search);
        count = (int)branches->len;
    }

    g_autoptr(json_t) list = json_array();
    for (int64_t i = skip; i < MIN(branches->len, skip + limit); i++) {
        const struct branch *branch = &g_array_index(branches, struct branch, i);
        g_autoptr(gate) latest = gate_judge(
            &(struct gate_query){.project = &request->project, .commit = branch->commit}, error);
        if (!latest)
            return false;
        json_array_append_new(list, branch_to_json(branch->name, latest));
    }
    g_autoptr(json_t) answer = json_pack("{ss si sO}", "main_branch", request->project.main_branch,
                                         "count", count, "branches", list);
    return reply_json(request, 200, answer);
}
