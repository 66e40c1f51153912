#include "server/store/objects.h"

#include <stdatomic.h>

#include "common/util/log.h"
#include "server/runtime/settings.h"
#include "server/runtime/shutdown.h"
#include "server/store/s3.h"

/* The service's id is the name of its folder, so that several services can share a bucket. */
static char *pieces_folder, *marker_key;
static atomic_bool is_checked;

static char *key_of(const char *name)
{
    return g_strconcat(pieces_folder, "/", name, NULL);
}

static bool fail_without_flag(GError **error)
{
    return fail(error, "no_object_store",
                "uploads are in an object store, and this server was started without "
                "--object-store: give every server that flag");
}

static bool any_are_named(bool *any, GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(error, "SELECT FROM pieces WHERE object IS NOT NULL ORDER BY object LIMIT 1");
    *any = rows && PQntuples(rows) > 0;
    return rows != NULL;
}

static GBytes *marker_text(void)
{
    static const char text[] = "This folder holds the uploads of a Fetchline service.\n";
    return g_bytes_new_static(text, strlen(text));
}

static bool read_marker(bool *found, GError **error)
{
    g_autoptr(GArray) get = s3_requests_new();
    s3_requests_add(get, "GET", g_strdup(marker_key), NULL);
    if (!s3_send(get, error))
        return false;
    const GBytes *reply = g_array_index(get, struct s3_request, 0).reply;
    g_autoptr(GBytes) text = marker_text();
    *found = reply != NULL;
    return !reply || g_bytes_equal(reply, text) || s3_fail_not_s3(error);
}

static bool write_marker(GError **error)
{
    g_autoptr(GArray) put = s3_requests_new();
    s3_requests_add(put, "PUT", g_strdup(marker_key), marker_text());
    bool found;
    return s3_send(put, error) && read_marker(&found, error) && (found || s3_fail_not_s3(error));
}

/* The marker tells the store that has our pieces from anything else that was named by mistake. */
bool objects_check(GError **error)
{
    bool any, found;
    if (!any_are_named(&any, error) || !read_marker(&found, error))
        return false;
    if (any && !found)
        return fail(error, "no_object_store",
                    "this service's uploads are in another object store than the one that "
                    "--object-store names, which has no %s",
                    marker_key);
    return is_checked = found || write_marker(error);
}

bool objects_start(GError **error)
{
    bool any;
    if (!any_are_named(&any, error))
        return false;
    if (!settings()->object_store)
        return !any || fail_without_flag(error);
    g_autoptr(PGresult) rows = db_query(error, "SELECT service FROM storage");
    if (!rows || !s3_start(error))
        return false;
    pieces_folder = g_strconcat(db_get_text(rows, 0, "service"), "/pieces", NULL);
    marker_key = g_strconcat(db_get_text(rows, 0, "service"), "/marker", NULL);

    /* A store that has worked and is down must not keep the rest of the service down too. */
    g_autoptr(GError) cause = NULL;
    if (!objects_check(&cause)) {
        if (!any || !g_str_equal(error_code(cause), "object_store_failed")) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        log_error("%s", cause->message);
    }
    return db_run(error, "UPDATE storage SET in_objects = $1",
                  db_bool(!settings()->leave_object_store));
}

bool objects_are_wanted(bool *wanted, GError **error)
{
    *wanted = false;
    if (!settings()->object_store)
        return true;
    g_autoptr(PGresult) rows = db_query(error, "SELECT in_objects FROM storage");
    *wanted = rows && db_get_bool(rows, 0, "in_objects");
    return rows != NULL;
}

bool objects_write(batch *frames, GError **error)
{
    g_autoptr(GArray) requests = s3_requests_new();
    for (size_t i = 0; i < json_array_size(frames->rows); i++) {
        g_autofree char *name = g_uuid_string_random();
        json_object_set_new(json_array_get(frames->rows, i), "object", json_string(name));
        s3_requests_add(requests, "PUT", key_of(name), batch_frame(frames, i));
    }
    return (is_checked || objects_check(error)) && s3_send(requests, error);
}

GPtrArray *objects_read(const GPtrArray *names, GError **error)
{
    if (!settings()->object_store) {
        fail_without_flag(error);
        return NULL;
    }
    g_autoptr(GArray) requests = s3_requests_new();
    for (guint i = 0; i < names->len; i++)
        s3_requests_add(requests, "GET", key_of(names->pdata[i]), NULL);
    if (!s3_send(requests, error))
        return NULL;
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(frames,
                        g_steal_pointer(&g_array_index(requests, struct s3_request, i).reply));
    return frames;
}

#define IS_NAMED "EXISTS (SELECT FROM pieces WHERE object = name)"

static bool note_orphans(const GPtrArray *names, GError **error)
{
    g_autoptr(json_t) ours = json_array();
    for (guint i = 0; i < names->len; i++)
        if (g_uuid_string_is_valid(names->pdata[i]))
            json_array_append_new(ours, json_string(names->pdata[i]));
    return db_run(error,
                  "INSERT INTO orphans SELECT name"
                  " FROM (SELECT jsonb_array_elements_text($1)::uuid AS name) listed"
                  " WHERE NOT " IS_NAMED " ON CONFLICT DO NOTHING",
                  db_json(ours));
}

static bool find_orphans(GError **error)
{
    g_autofree char *after = NULL;
    while (!shutdown_reached(SHUTDOWN_DRAINING)) {
        g_autoptr(GPtrArray) names = s3_list(pieces_folder, after, error);
        if (!names || !note_orphans(names, error))
            return false;
        if (names->len == 0 || g_strcmp0(names->pdata[names->len - 1], after) <= 0)
            break;
        g_free(after);
        after = g_ptr_array_steal_index(names, names->len - 1);
    }
    /* Some were listed between their write and their row. */
    return db_run(error, "DELETE FROM orphans WHERE " IS_NAMED);
}

static bool delete_orphans(GError **error)
{
    while (!shutdown_reached(SHUTDOWN_DRAINING)) {
        g_autoptr(json_t) names =
            db_query_json(error,
                          "SELECT json_agg(name) FROM (SELECT name FROM orphans"
                          "  WHERE since < now() - make_interval(hours => $1) AND NOT " IS_NAMED
                          " LIMIT 1000) old",
                          db_int(settings()->keep_objects));
        if (!json_array_size(names))
            return names != NULL;
        g_autoptr(GArray) requests = s3_requests_new();
        for (size_t i = 0; i < json_array_size(names); i++)
            s3_requests_add(requests, "DELETE", key_of(json_string_value(json_array_get(names, i))),
                            NULL);
        if (!s3_send(requests, error) ||
            !db_run(error,
                    "DELETE FROM orphans"
                    " WHERE name = ANY (ARRAY(SELECT jsonb_array_elements_text($1)::uuid))",
                    db_json(names)))
            return false;
        log_info("deleted %u unused objects from the object store", requests->len);
    }
    return true;
}

bool objects_remove_orphans(GError **error)
{
    return !settings()->object_store || (find_orphans(error) && delete_orphans(error));
}
