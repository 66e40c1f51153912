#include "server/store/pool.h"

#include <poll.h>

#include "server/runtime/locks.h"
#include "server/store/watchdog.h"

enum {
    WAIT_SECONDS = 10,
    IDLE_TIME = 5 * G_TIME_SPAN_SECOND,
    REFUSAL_TIME = G_TIME_SPAN_SECOND,
};

struct idler {
    PGconn *connection;
    int64_t since;
};

static struct {
    GMutex lock;
    GQueue line; /* a GCond for each thread that wants a connection, first come first served */
    GQueue idle; /* of struct idler. The latest is first and is lent first, so the others age. */
    unsigned most, lent, opening;
    unsigned for_workers; /* how many of those that are lent or opening */
    int64_t renewed_at;
    int64_t refused_at; /* when a connection last failed to open */
} pool;

/* Work that may take long leaves half of the connections to requests. */
static turnstile long_work;
static _Thread_local turnstile *passed;
static _Thread_local bool serves_worker;

void pool_open(unsigned connections)
{
    pool.most = connections;
    long_work.places = (connections - 1) / 2;
}

void pool_serve_worker(void)
{
    serves_worker = true;
}

static PGconn *unwrap(struct idler *taken)
{
    g_autofree struct idler *idler = taken;
    return idler ? idler->connection : NULL;
}

static void close_idle_before(int64_t time)
{
    while (pool.idle.tail && ((struct idler *)pool.idle.tail->data)->since < time)
        PQfinish(unwrap(g_queue_pop_tail(&pool.idle)));
}

void pool_close(void)
{
    hold_lock(&pool.lock);
    close_idle_before(INT64_MAX);
}

void pool_renew(void)
{
    hold_lock(&pool.lock);
    pool.renewed_at = g_get_monotonic_time();
    close_idle_before(INT64_MAX);
}

/* While the database refuses more connections, threads share those that are open. */
static bool can_get_one(void)
{
    return pool.idle.head || pool.lent == 0 ||
           g_get_monotonic_time() - pool.refused_at > REFUSAL_TIME;
}

static bool can_lend(void)
{
    unsigned kept_for_workers = pool.for_workers == 0;
    return pool.lent + pool.opening + kept_for_workers < pool.most && can_get_one();
}

static bool has_turn(const GList *place)
{
    return (pool.line.head == place && can_lend()) ||
           (serves_worker && pool.for_workers == 0 && can_get_one());
}

static void call_next_in_line(void)
{
    if (pool.line.head && can_lend())
        g_cond_signal(pool.line.head->data);
}

/* The background threads give one back every second, which is when the idle ones are closed. */
void pool_give_back(PGconn *connection)
{
    g_clear_pointer(&passed, turnstile_leave);
    if (PQstatus(connection) != CONNECTION_OK)
        pool_renew();
    hold_lock(&pool.lock);
    struct idler idler = {connection, g_get_monotonic_time()};
    close_idle_before(idler.since - IDLE_TIME);
    if (PQtransactionStatus(connection) == PQTRANS_IDLE &&
        connection_opened_at(connection) > pool.renewed_at)
        g_queue_push_head(&pool.idle, g_memdup2(&idler, sizeof idler));
    else
        PQfinish(connection);
    pool.lent--;
    pool.for_workers -= serves_worker;
    call_next_in_line();
}

/* PostgreSQL says nothing on an idle connection, except goodbye. */
static PGconn *take_idle(void)
{
    PGconn *idle;
    while ((idle = unwrap(g_queue_pop_head(&pool.idle))) &&
           poll(&(struct pollfd){.fd = PQsocket(idle), .events = POLLIN}, 1, 0) != 0)
        PQfinish(idle);
    return idle;
}

/* Gives an idle connection, or NULL and the right to open one. False once the deadline passes. */
static bool await_turn(int64_t deadline, PGconn **idle)
{
    hold_lock(&pool.lock);
    GCond called;
    g_cond_init(&called);
    GList place = {.data = &called};
    g_queue_push_tail_link(&pool.line, &place);
    int64_t now;
    while ((now = g_get_monotonic_time()) < deadline && !has_turn(&place))
        g_cond_wait_until(&called, &pool.lock, MIN(deadline, now + REFUSAL_TIME));
    g_queue_unlink(&pool.line, &place);
    g_cond_clear(&called);
    if (now < deadline) {
        *idle = take_idle();
        pool.lent += *idle != NULL;
        pool.opening += *idle == NULL;
        pool.for_workers += serves_worker;
    }
    call_next_in_line();
    return now < deadline;
}

/* Says whether the pool has a connection, this one or another. */
static bool end_opening(const PGconn *opened)
{
    hold_lock(&pool.lock);
    pool.opening--;
    if (opened) {
        pool.lent++;
    } else {
        pool.refused_at = g_get_monotonic_time();
        pool.for_workers -= serves_worker;
    }
    call_next_in_line();
    return pool.lent > 0 || pool.idle.head;
}

PGconn *pool_borrow(GError **error)
{
    g_autoptr(turnstile) place = turnstile_enter(watch_is_patient() ? &long_work : NULL);
    int64_t deadline = g_get_monotonic_time() + WAIT_SECONDS * G_TIME_SPAN_SECOND;
    for (PGconn *connection; await_turn(deadline, &connection);) {
        g_autoptr(GError) refusal = NULL;
        if (!connection && !end_opening(connection = watchdog_connect(&refusal))) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return NULL;
        }
        if (connection) {
            passed = g_steal_pointer(&place);
            return connection;
        }
    }
    error_set(error, "unavailable", "every database connection stayed busy for %d seconds",
              WAIT_SECONDS);
    return NULL;
}
