#include "server/store/rosters.h"

/*
 * In project $1. A merge into a commit that the head contains is filed as the head's own build, and
 * a gate in a shallow clone cannot tell that.
 */
#define OF_BUILD(commit, merged_into, condition)                                                   \
    "SELECT id, job_id, benchmark, suite, case_name, selection, state, is_sum FROM history"        \
    " WHERE project_id = $1 AND commit = " commit " AND state <> 'canceled' AND " condition        \
    "  AND (same_commit(merged_into, " merged_into ")"                                             \
    "   OR merged_into = '' AND same_commit(parent, " merged_into "))"                             \
    " ORDER BY merged_into = '', job_id DESC"

/* The `merged_into` of the first of commit $2's measurements in this order. */
#define FIRST_BUILD(order)                                                                         \
    "(SELECT merged_into FROM history WHERE project_id = $1 AND commit = $2"                       \
    " AND state <> 'canceled' ORDER BY " order ", job_id DESC LIMIT 1)"

#define OF_MEASUREMENT(column) "(SELECT " column " FROM measurements WHERE id = $2)"

/* Takes over `result`, which may be NULL. */
static GArray *roster_of(PGresult *result)
{
    g_autoptr(PGresult) rows = result;
    if (!rows)
        return NULL;
    GArray *roster = roster_new();
    for (int row = 0; row < PQntuples(rows); row++) {
        struct roster_entry entry = {
            .id = db_get_int(rows, row, "id"),
            .job = db_get_int(rows, row, "job_id"),
            .benchmark = g_strdup(db_get_text(rows, row, "benchmark")),
            .suite = g_strdup(db_get_text(rows, row, "suite")),
            .case_name = g_strdup(db_get_text(rows, row, "case_name")),
            .selection = g_strdup(db_get_text(rows, row, "selection")),
            .state = db_get_choice(rows, row, "state", measurement_state_names),
            .is_sum = db_get_bool(rows, row, "is_sum"),
        };
        g_array_append_val(roster, entry);
    }
    roster_keep_standing(roster);
    return roster;
}

GArray *roster_of_commit(int64_t project_id, const char *commit, const char *merged_into,
                         GError **error)
{
    g_autoptr(GArray) roster = roster_of(db_query(
        error, OF_BUILD("$2", "coalesce($3, " FIRST_BUILD("merged_into <> ''") ")", "true"),
        db_int(project_id), db_text(commit), db_text(merged_into)));
    if (!roster || roster->len > 0)
        return g_steal_pointer(&roster);
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT FROM projects WHERE id = $1", db_int(project_id));
    if (rows && PQntuples(rows) > 0)
        return g_steal_pointer(&roster);
    if (rows)
        error_set(error, "not_found", "the project was deleted meanwhile");
    return NULL;
}

GArray *roster_around(int64_t project_id, int64_t measurement_id, const char *suite, GError **error)
{
    return roster_of(db_query(error,
                              OF_BUILD(OF_MEASUREMENT("commit"), OF_MEASUREMENT("merged_into"),
                                       "($3::text IS NULL OR coalesce(suite, benchmark) = $3)"),
                              db_int(project_id), db_int(measurement_id), db_text(suite)));
}

GArray *rosters_judged(int64_t project_id, const char *commit, GError **error)
{
    g_autoptr(GArray) own = roster_of(
        db_query(error, OF_BUILD("$2", "''", "true"), db_int(project_id), db_text(commit)));
    g_autoptr(GArray) merged =
        own ? roster_of(db_query(error, OF_BUILD("$2", FIRST_BUILD("merged_into = ''"), "true"),
                                 db_int(project_id), db_text(commit)))
            : NULL;
    if (!merged)
        return NULL;
    g_autoptr(GArray) own_ids = roster_judged(own), merged_ids = roster_judged(merged);
    return db_query_ids(error,
                        "SELECT id FROM measurements WHERE id = ANY ($1::bigint[] || $2::bigint[])"
                        " ORDER BY benchmark, job_id",
                        db_ids(own_ids), db_ids(merged_ids));
}
