#include "collector/suite/hooks.h"

struct awaited_return {
    int process;
    uint64_t thread, address;
    hook_handler *returned;
};

struct hooks {
    const struct hook *table;
    void *data;
    GHashTable *entries; /* an address, to its row of `table`; the same in every process */
    GArray *returns;     /* struct awaited_return */
};

struct hooks *hooks_new(const struct hook *table, void *data)
{
    struct hooks *hooks = g_new(struct hooks, 1);
    *hooks = (struct hooks){table, data, g_hash_table_new(NULL, NULL),
                            g_array_new(false, false, sizeof(struct awaited_return))};
    return hooks;
}

void hooks_free(struct hooks *hooks)
{
    g_hash_table_unref(hooks->entries);
    g_array_unref(hooks->returns);
    g_free(hooks);
}

static void set_breakpoints(struct hooks *hooks, const struct stop *stop)
{
    for (const struct hook *hook = hooks->table; hook->symbol; hook++) {
        g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
        address_space_find(stop->space, stop->state.address, hook->symbol, addresses);
        for (guint i = 0; i < addresses->len; i++) {
            uint64_t address = g_array_index(addresses, uint64_t, i);
            g_hash_table_insert(hooks->entries, GSIZE_TO_POINTER(address), (void *)hook);
            stop_add_breakpoint(stop, address);
        }
    }
}

static bool is_of_thread(const struct awaited_return *awaited, const struct stop *stop)
{
    return awaited->process == stop->socket && awaited->thread == stop->state.thread;
}

void hooks_serve(struct hooks *hooks, struct stop *stop)
{
    if (stop_is_at_mapping(stop)) {
        set_breakpoints(hooks, stop);
        return;
    }
    uint64_t address = stop->state.address;
    /* The innermost first: after a tail call, two functions return to one place. */
    for (guint i = hooks->returns->len; i-- > 0;) {
        struct awaited_return awaited = g_array_index(hooks->returns, struct awaited_return, i);
        if (awaited.address != address || !is_of_thread(&awaited, stop))
            continue;
        g_array_remove_index(hooks->returns, i);
        stop_remove_breakpoint(stop, address);
        awaited.returned(stop, hooks->data);
    }
    const struct hook *hook = g_hash_table_lookup(hooks->entries, GSIZE_TO_POINTER(address));
    if (hook)
        hook->entered(stop, hooks->data);
}

void hooks_await_return(struct hooks *hooks, const struct stop *stop, hook_handler *returned)
{
    struct awaited_return awaited = {stop->socket, stop->state.thread,
                                     stop_read_word(stop, stop_register(stop, GUEST_RSP)),
                                     returned};
    g_array_append_val(hooks->returns, awaited);
    stop_add_breakpoint(stop, awaited.address);
}

bool hooks_awaits(const struct hooks *hooks, const struct stop *stop, hook_handler *returned)
{
    for (guint i = 0; i < hooks->returns->len; i++) {
        const struct awaited_return *awaited =
            &g_array_index(hooks->returns, struct awaited_return, i);
        if (awaited->returned == returned && is_of_thread(awaited, stop))
            return true;
    }
    return false;
}
