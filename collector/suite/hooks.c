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

    bool narrowed;
    int process;
    enum guest_register coroutine;
};

struct hooks *hooks_new(const struct hook *table, void *data)
{
    struct hooks *hooks = g_new(struct hooks, 1);
    *hooks = (struct hooks){.table = table,
                            .data = data,
                            .entries = g_hash_table_new(NULL, NULL),
                            .returns = g_array_new(false, false, sizeof(struct awaited_return))};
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

static uint64_t thread_of(const struct hooks *hooks, const struct stop *stop)
{
    return hooks->narrowed ? stop_register(stop, hooks->coroutine) : stop->state.thread;
}

static bool is_of_thread(const struct hooks *hooks, const struct awaited_return *awaited,
                         const struct stop *stop)
{
    return awaited->process == stop->socket && awaited->thread == thread_of(hooks, stop);
}

hook_handler *hooks_find(const struct hooks *hooks, uint64_t address)
{
    const struct hook *hook = g_hash_table_lookup(hooks->entries, GSIZE_TO_POINTER(address));
    return hook ? hook->entered : NULL;
}

void hooks_serve(struct hooks *hooks, struct stop *stop)
{
    if (hooks->narrowed && stop->socket != hooks->process)
        return;
    if (stop_is_at_mapping(stop)) {
        set_breakpoints(hooks, stop);
        return;
    }
    uint64_t address = stop->state.address;
    /* The innermost first: after a tail call, two functions return to one place. */
    for (guint i = hooks->returns->len; i-- > 0;) {
        struct awaited_return awaited = g_array_index(hooks->returns, struct awaited_return, i);
        if (awaited.address != address || !is_of_thread(hooks, &awaited, stop))
            continue;
        g_array_remove_index(hooks->returns, i);
        stop_remove_breakpoint(stop, address);
        awaited.returned(stop, hooks->data);
    }
    hook_handler *entered = hooks_find(hooks, address);
    if (entered)
        entered(stop, hooks->data);
}

void hooks_await(struct hooks *hooks, const struct stop *stop, uint64_t address,
                 hook_handler *reached)
{
    struct awaited_return awaited = {stop->socket, thread_of(hooks, stop), address, reached};
    g_array_append_val(hooks->returns, awaited);
    stop_add_breakpoint(stop, address);
}

void hooks_await_return(struct hooks *hooks, const struct stop *stop, hook_handler *returned)
{
    hooks_await(hooks, stop, stop_read_word(stop, stop_register(stop, GUEST_RSP)), returned);
}

bool hooks_awaits(const struct hooks *hooks, const struct stop *stop, hook_handler *returned)
{
    for (guint i = 0; i < hooks->returns->len; i++) {
        const struct awaited_return *awaited =
            &g_array_index(hooks->returns, struct awaited_return, i);
        if (awaited->returned == returned && is_of_thread(hooks, awaited, stop))
            return true;
    }
    return false;
}

void hooks_cancel(struct hooks *hooks, const struct stop *stop)
{
    for (guint i = hooks->returns->len; i-- > 0;) {
        const struct awaited_return *awaited =
            &g_array_index(hooks->returns, struct awaited_return, i);
        if (is_of_thread(hooks, awaited, stop)) {
            stop_remove_breakpoint(stop, awaited->address);
            g_array_remove_index(hooks->returns, i);
        }
    }
}

void hooks_narrow(struct hooks *hooks, const struct stop *stop, enum guest_register coroutine)
{
    hooks->narrowed = true;
    hooks->process = stop->socket;
    hooks->coroutine = coroutine;
}
