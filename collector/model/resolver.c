#include "collector/model/resolver.h"

enum {
    /* A batch takes about as long as a wake-up, so either side wakes the other for several. */
    WORTH_WAKING = 16,
};

struct resolver {
    const struct options *options;
    struct batch *batches;
    unsigned batch_count;
    GThread *thread;

    GMutex lock;
    GCond work_waits;
    GCond work_done;
    uint64_t submitted;
    uint64_t resolved;
    uint64_t awaited; /* the value of `resolved` that the filling thread sleeps for */
    bool busy;        /* some thread is resolving a batch */
    bool closing;
};

/* With the lock held. */
static void resolve_next(struct resolver *resolver)
{
    struct batch *batch = &resolver->batches[resolver->resolved % resolver->batch_count];
    resolver->busy = true;
    g_mutex_unlock(&resolver->lock);
    batch_resolve(batch, resolver->options);
    g_mutex_lock(&resolver->lock);
    resolver->busy = false;
    if (++resolver->resolved == resolver->awaited)
        g_cond_signal(&resolver->work_done);
}

static void *serve(void *data)
{
    struct resolver *resolver = data;
    g_mutex_lock(&resolver->lock);
    while (!resolver->closing) {
        if (resolver->resolved < resolver->submitted && !resolver->busy)
            resolve_next(resolver);
        else
            g_cond_wait(&resolver->work_waits, &resolver->lock);
    }
    g_mutex_unlock(&resolver->lock);
    return NULL;
}

/* With the lock held. */
static void reach(struct resolver *resolver, uint64_t resolved)
{
    while (resolver->resolved < resolved) {
        if (resolver->busy) {
            resolver->awaited = resolved;
            g_cond_wait(&resolver->work_done, &resolver->lock);
        } else {
            resolve_next(resolver);
        }
    }
}

struct resolver *resolver_new(const struct options *options, unsigned batch_count)
{
    struct resolver *resolver = g_new0(struct resolver, 1);
    resolver->options = options;
    resolver->batch_count = batch_count;
    resolver->batches = g_new0(struct batch, resolver->batch_count);
    g_mutex_init(&resolver->lock);
    g_cond_init(&resolver->work_waits);
    g_cond_init(&resolver->work_done);
    /* Now, before the program starts: a thread takes a pid, and the program's must repeat. */
    if (batch_count > 1)
        resolver->thread = g_thread_new("resolver", serve, resolver);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    g_mutex_lock(&resolver->lock);
    resolver->closing = true;
    g_cond_signal(&resolver->work_waits);
    g_mutex_unlock(&resolver->lock);
    if (resolver->thread)
        g_thread_join(resolver->thread);
    g_mutex_clear(&resolver->lock);
    g_cond_clear(&resolver->work_waits);
    g_cond_clear(&resolver->work_done);
    g_free(resolver->batches);
    g_free(resolver);
}

struct batch *resolver_batch(struct resolver *resolver)
{
    return &resolver->batches[resolver->submitted % resolver->batch_count];
}

void resolver_submit(struct resolver *resolver)
{
    g_mutex_lock(&resolver->lock);
    uint64_t waiting = ++resolver->submitted - resolver->resolved;
    if (waiting == resolver->batch_count)
        reach(resolver, resolver->resolved + MIN(waiting, WORTH_WAKING));
    if (waiting % WORTH_WAKING == 0 && !resolver->busy)
        g_cond_signal(&resolver->work_waits);
    g_mutex_unlock(&resolver->lock);
}

void resolver_finish(struct resolver *resolver)
{
    g_mutex_lock(&resolver->lock);
    reach(resolver, resolver->submitted);
    g_mutex_unlock(&resolver->lock);
}
