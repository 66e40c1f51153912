#include "collector/layout/order_files.h"

#include <errno.h>
#include <string.h>

#include "collector/layout/packed_sample.h"
#include "common/profile/layout_plan.h"
#include "common/profile/report/layout.h"
#include "common/profile/report/ranking.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "common/util/text.h"

enum {
    MAX_ORDER_FILE_BYTES = 64 << 20,
};

static const char SAMPLE_FILE[] = "sample.txt";
static const char SUFFIX[] = ".layout";
static const char COMMAND_FOLDER[] = "main.command";

static GString *read_file(const char *path, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[BUFSIZ];
    for (size_t got; file && text->len <= MAX_ORDER_FILE_BYTES &&
                     (got = fread(buffer, 1, sizeof buffer, file)) > 0;)
        g_string_append_len(text, buffer, (gssize)got);
    if (!file || ferror(file))
        error_set(error, "bad_order", "Cannot read %s: %s.", path, g_strerror(errno));
    else if (text->len > MAX_ORDER_FILE_BYTES)
        error_set(error, "bad_order", "%s is over the limit of %d MiB for an order file.", path,
                  MAX_ORDER_FILE_BYTES >> 20);
    else if (strlen(text->str) != text->len)
        error_set(error, "bad_order", "%s is not plain text with one symbol name per line.", path);
    else
        return g_steal_pointer(&text);
    return NULL;
}

/* Just as lld reads it, so that the prediction is for what lld would do. */
static bool read_order(json_t *plan, const char *module, const char *path, GError **error)
{
    g_autoptr(GString) text = read_file(path, error);
    if (!text)
        return false;
    json_t *names = json_array();
    for (char *rest = text->str, *line; (line = strsep(&rest, "\n"));)
        if (*g_strstrip(line) && *line != '#')
            json_array_append_new(names, text_to_json(line));
    layout_plan_add_order(plan, module, names);
    return true;
}

static bool read_sample(json_t *plan, const char *module, const char *path, GError **error)
{
    g_autoptr(GString) text = read_file(path, error);
    if (!text)
        return false;
    size_t length = strlen(g_strchomp(text->str));
    if (length > LAYOUT_MAX_SAMPLE_BYTES || !packed_sample_is_sound(text->str))
        return fail(error, "bad_order", "%s is not a sample that --layout wrote.", path);
    layout_plan_add_sample(plan, module, text->str, length);
    return true;
}

typedef bool file_reader(json_t *plan, const char *module, const char *path, GError **error);

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Whether a subfolder of this name would be no subfolder, another module's, or in a file's way. */
static bool is_reserved(const char *name)
{
    static const char *const names[] = {
        ".", "..", COMMAND_FOLDER, SAMPLE_FILE, "advice.json", "orders.json", NULL};
    const struct layout_file *file;
    for (size_t i = 0; (file = layout_file_at(i)); i++)
        if (g_str_equal(name, file->name))
            return true;
    return g_strv_contains(names, name) || g_str_has_suffix(name, SUFFIX);
}

/* The module "main" is the command, and "./main" a file of that name. The client agrees. */
char *order_files_subfolder(const char *module)
{
    if (g_str_equal(module, "main"))
        return g_strdup(COMMAND_FOLDER);
    g_autofree char *name = g_path_get_basename(module);
    return g_strconcat(name, is_reserved(name) ? SUFFIX : "", NULL);
}

/* In the folder of the library itself, its name is taken. */
static char *folder_of(const char *top, const char *module)
{
    g_autofree char *name = order_files_subfolder(module);
    g_autofree char *path = g_build_filename(top, name, NULL);
    bool is_taken =
        !is_reserved(name) && access(path, F_OK) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR);
    return g_strconcat(path, is_taken ? SUFFIX : "", NULL);
}

static char *module_of(const char *folder)
{
    if (g_str_equal(folder, COMMAND_FOLDER))
        return g_strdup("main");
    size_t length = strlen(folder) - (g_str_has_suffix(folder, SUFFIX) ? strlen(SUFFIX) : 0);
    g_autofree char *name = g_strndup(folder, length);
    return g_strdup(g_str_equal(name, "main") ? "./main" : name);
}

/* Reads the file `name` in the folder and in each subfolder. One of them must have it. */
static bool read_folder(json_t *plan, const char *folder, const char *name, file_reader *reader,
                        GError **error)
{
    if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
        return fail(error, "bad_order", "%s is a file. Name a folder that --layout wrote.", folder);
    /* g_dir_open() does not keep errno. */
    g_autoptr(GDir) listing = access(folder, R_OK) == 0 ? g_dir_open(folder, 0, NULL) : NULL;
    if (!listing)
        return fail(error, "bad_order", "Cannot read the folder %s: %s.", folder,
                    g_strerror(errno));
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (const char *part = ""; part; part = g_dir_read_name(listing)) {
        g_autofree char *path = g_build_filename(folder, part, name, NULL);
        /* A subfolder with advice of its own is another run's. */
        g_autofree char *advice = g_build_filename(folder, part, "advice.json", NULL);
        if (g_utf8_validate(part, -1, NULL) && access(path, F_OK) == 0 &&
            (!*part || access(advice, F_OK) != 0))
            g_ptr_array_add(parts, g_strdup(part));
    }
    if (parts->len == 0)
        return fail(error, "bad_order", "%s has no %s. Name a folder that --layout wrote.", folder,
                    name);
    g_ptr_array_sort(parts, compare_names);
    for (guint i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        g_autofree char *path = g_build_filename(folder, part, name, NULL);
        g_autofree char *module = *part ? module_of(part) : NULL;
        if (!reader(plan, module, path, error))
            return false;
    }
    return true;
}

/* The library that a folder is named after, or NULL. The caller frees it. */
static char *library_of(const char *folder)
{
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    g_autofree char *last = g_path_get_basename(whole), *name = module_of(last);
    bool is_library =
        g_utf8_validate(name, -1, NULL) && g_regex_match_simple("\\.so(\\.[0-9]+)*$", name, 0, 0);
    return is_library ? g_steal_pointer(&name) : NULL;
}

bool order_files_read(json_t *plan, const char *path, GError **error)
{
    const char *equals = strchr(path, '=');
    if (equals && access(path, F_OK) != 0) {
        g_autofree char *module = g_utf8_make_valid(path, equals - path);
        return read_order(plan, module, equals + 1, error);
    }
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *library = library_of(folder);
    if (is_folder && !library)
        return read_folder(plan, path, "lld.txt", read_order, error);
    g_autofree char *file = g_build_filename(path, is_folder ? "lld.txt" : NULL, NULL);
    return read_order(plan, library, file, error);
}

bool order_files_read_samples(json_t *plan, const char *folder, GError **error)
{
    g_autofree char *library = library_of(folder);
    g_autofree char *file = g_build_filename(folder, SAMPLE_FILE, NULL);
    if (library && access(file, F_OK) == 0)
        return read_sample(plan, library, file, error);
    return read_folder(plan, folder, SAMPLE_FILE, read_sample, error);
}

bool order_files_prepare_folder(const char *folder, GError **error)
{
    return (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
           fail(error, "bad_output", "Cannot write in %s: %s.", folder, g_strerror(errno));
}

static bool write_file(const char *folder, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    error);
}

/* NAME.json, with one member NAME. Takes `value`. */
static bool write_json(const char *folder, const char *name, json_t *value, GError **error)
{
    g_autoptr(json_t) json = json_pack("{so}", name, value);
    g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    g_autofree char *file = g_strconcat(name, ".json", NULL);
    g_autoptr(GString) lines = g_string_append_c(g_string_new(text), '\n');
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&lines));
    return write_file(folder, file, bytes, error);
}

static bool write_order(const char *top, const struct profile_order *order, GError **error)
{
    g_autofree char *folder = order->is_program ? g_strdup(top) : folder_of(top, order->module);
    if (!order_files_prepare_folder(folder, error))
        return false;
    const struct layout_file *file;
    for (size_t i = 0; (file = layout_file_at(i)); i++) {
        g_autoptr(GBytes) bytes = layout_render(file, order, error);
        if (!bytes || !write_file(folder, file->name, bytes, error))
            return false;
    }
    g_autoptr(GBytes) sample = g_bytes_new_static(order->sample, strlen(order->sample));
    return write_file(folder, SAMPLE_FILE, sample, error);
}

bool order_files_write(const char *folder, const json_t *json, GError **error)
{
    g_autoptr(profile_t) profile = profile_read(json, PROFILE_LAYOUT_GRAPH, error);
    if (!profile || !layout_has_files(profile, error))
        return false;
    const struct profile_layout *layout = &profile->layout;
    for (size_t i = 0; i < layout->order_count; i++)
        if (!write_order(folder, &layout->orders[i], error))
            return false;
    return write_json(folder, "advice", layout_advice_to_json(layout), error) &&
           write_json(folder, "orders", layout_orders_to_json(layout), error);
}
