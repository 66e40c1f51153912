#include "collector/layout/linked_files.h"

enum {
    MAX_READ_FILES = 256, /* each holds a descriptor */
};

static void free_file(void *data)
{
    struct linked_file *file = data;
    if (!file)
        return;
    text_section_free(file->text);
    g_strfreev(file->names);
    g_clear_pointer(&file->order, g_array_unref);
    g_free(file->addresses);
    g_free(file);
}

void linked_files_init(struct linked_files *files, const json_t *plan, bool reads_text)
{
    *files = (struct linked_files){.reads_text = reads_text,
                                   .orders = json_deep_copy(json_object_get(plan, "orders")),
                                   .by_id = g_ptr_array_new_with_free_func(free_file)};
}

void linked_files_clear(struct linked_files *files)
{
    json_decref(files->orders);
    g_ptr_array_unref(files->by_id);
}

struct linked_file *linked_files_find(const struct linked_files *files, uint32_t module)
{
    return module < files->by_id->len ? files->by_id->pdata[module] : NULL;
}

static GStrv names_of(const json_t *order)
{
    const json_t *array = json_object_get(order, "names");
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(names, json_string_value(json_array_get(array, i)));
    return g_strv_builder_end(names);
}

/*
 * An order for no module in particular is the main program's, or that of the first file that has
 * half of it. Which program of a script matters is known only at the end, so later ones get it too.
 */
static bool is_meant_for(const json_t *order, char *const *names, const struct linked_file *file)
{
    const char *module = json_string_value(json_object_get(order, "module"));
    bool is_open = !json_object_get(order, "used") ||
                   (file->is_program && !json_object_get(order, "used_by_main"));
    if (module ? !g_str_equal(module, file->module->name) : !is_open)
        return false;
    size_t count = 0, known = 0;
    for (; names[count]; count++)
        known += text_section_named(file->text, names[count]) != NULL;
    return 2 * known >= count || (known > 0 && (module || file->module->main));
}

static void take_order(struct linked_files *files, struct linked_file *file, bool by_name)
{
    size_t i;
    json_t *order;
    json_array_foreach (files->orders, i, order) {
        if (file->given || json_is_string(json_object_get(order, "module")) != by_name)
            continue;
        g_auto(GStrv) names = names_of(order);
        if (!is_meant_for(order, names, file))
            continue;
        json_object_set_new(order, "used", json_true());
        if (file->module->main)
            json_object_set_new(order, "used_by_main", json_true());
        if (*names || by_name)
            file->given = order;
        if (!*names)
            continue;
        file->order = text_section_find_order(file->text, names);
        file->names = g_steal_pointer(&names);
        file->addresses = g_new(uint64_t, file->text->count);
        text_section_place(file->text, (const uint32_t *)file->order->data, file->order->len, 0,
                           file->addresses);
    }
}

void linked_files_note(struct linked_files *files, const struct module *module, const char *path,
                       bool is_program)
{
    /* What is installed in /usr/local was built here. */
    if (!is_program && module->system && !g_str_has_prefix(path, "/usr/local/"))
        return;
    struct linked_file *file = linked_files_find(files, module->id);
    if (!file) {
        g_ptr_array_set_size(files->by_id, (int)MAX(files->by_id->len, module->id + 1));
        file = files->by_id->pdata[module->id] = g_new0(struct linked_file, 1);
        file->module = module;
    }
    file->is_program |= is_program;
    if (!files->reads_text || file->was_read || files->read == MAX_READ_FILES)
        return;
    file->was_read = true;
    file->text = text_section_read(path);
    if (!file->text)
        return;
    files->read++;
    take_order(files, file, true);
    take_order(files, file, false);
}
