#include "server/api/body.h"

#include "server/core/parse.h"
#include "server/core/phrase.h"
#include "server/store/history.h"
#include "server/store/rosters.h"

json_t *body_check_members(json_t *given, const char *const *names, GError **error)
{
    g_autoptr(json_t) body = given;
    const char *name;
    json_t *value;
    json_object_foreach (body, name, value) {
        if (!g_strv_contains(names, name)) {
            g_autofree char *known = g_strjoinv(", ", (char **)names);
            error_set(error, "bad_field", "The body has %s, and may only have: %s.",
                      phrase_name(name).text, known);
            return NULL;
        }
    }
    return g_steal_pointer(&body);
}

json_t *body_member(const json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

char *body_commit(const struct project *project, const char *field, const char *text,
                  GError **error)
{
    g_autofree char *name = parse_commit(field, text ? text : "", error);
    g_autofree char *commit = name ? history_resolve(project->id, name, error) : NULL;
    g_autoptr(GArray) roster = commit ? roster_of_commit(project->id, commit, NULL, error) : NULL;
    if (!roster)
        return NULL;
    if (roster->len > 0)
        return g_steal_pointer(&commit);
    error_set(error, "bad_field", "`%s` is %s, which has no jobs in this project. Submit it first.",
              field, phrase_name(name).text);
    return NULL;
}
