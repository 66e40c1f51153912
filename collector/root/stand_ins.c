/*
 * A library of the worker's stands in if it exports more than the runtime's, and the job can tell
 * no difference in linking: nothing that the job loads asks for a symbol that it lacks, and it
 * rests on no library that gives way to an earlier one. Each that gives way may take others with
 * it.
 */
#include "collector/root/stand_ins.h"

#include "collector/root/linkage.h"

struct search {
    GHashTable *imports; /* of the upload, and of the runtime's libraries that will be loaded */
    GHashTable *lowered; /* the names of the worker's libraries that give way to earlier ones */
};

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Whether `some` has a name that `others` lacks, and that is in `among` unless that is NULL. */
static bool has_more(GHashTable *some, GHashTable *others, GHashTable *among)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, some);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        if (!g_hash_table_contains(others, name) && (!among || g_hash_table_contains(among, name)))
            return true;
    return false;
}

static bool rests_on_lowered(const struct search *search, const char *path)
{
    g_autoptr(GHashTable) seen = names_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(path));
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(linkage) library = linkage_read(paths->pdata[i]);
        for (guint j = 0; library && j < library->needed->len; j++) {
            const char *name = library->needed->pdata[j];
            if (g_hash_table_contains(search->lowered, name))
                return true;
            if (g_hash_table_add(seen, g_strdup(name)))
                g_ptr_array_add(paths, g_build_filename(WORKER_LIBRARIES, name, NULL));
        }
    }
    return false;
}

static void review(struct search *search, struct library_pair *pair)
{
    g_autoptr(GHashTable) brought = names_new(), workers = names_new();
    if (pair->workers) {
        linkage_add_exports(brought, pair->brought);
        linkage_add_exports(workers, pair->workers);
    }
    pair->stands_in =
        g_hash_table_size(brought) > 0 && g_hash_table_size(workers) > g_hash_table_size(brought) &&
        !has_more(brought, workers, search->imports) && !rests_on_lowered(search, pair->workers);
    if (pair->stands_in)
        return;
    linkage_add_imports(search->imports, pair->brought);
    if (has_more(workers, brought, NULL))
        g_hash_table_add(search->lowered, g_path_get_basename(pair->workers));
}

void stand_ins_find(GArray *pairs, const GPtrArray *upload)
{
    g_autoptr(GHashTable) imports = names_new(), lowered = names_new();
    struct search search = {imports, lowered};
    for (guint i = 0; pairs->len > 0 && i < upload->len; i++)
        linkage_add_imports(imports, upload->pdata[i]);
    for (guint i = 0; i < pairs->len; i++)
        g_array_index(pairs, struct library_pair, i).stands_in = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (guint i = 0; i < pairs->len; i++) {
            struct library_pair *pair = &g_array_index(pairs, struct library_pair, i);
            if (!pair->stands_in)
                continue;
            review(&search, pair);
            changed |= !pair->stands_in;
        }
    }
}
