#include "server/http/reply_budget.h"

#include "server/http/route.h"
#include "server/runtime/reply_memory.h"

/* Only a read can be refused once it has been answered. */
bool reply_budget_add(struct request *request, GError **error)
{
    if (request->response_bytes <= REPLY_LARGE_BYTES || !g_str_equal(request->route->method, "GET"))
        return true;
    if (!reply_memory_add_unsent((int64_t)request->response_bytes))
        return fail(error, "too_many_downloads",
                    "other large replies that are still being read fill the server's room for "
                    "them: try again");
    request->unsent_bytes = request->response_bytes;
    return true;
}

void reply_budget_remove(const struct request *request)
{
    if (request->unsent_bytes)
        reply_memory_remove_unsent((int64_t)request->unsent_bytes);
}
