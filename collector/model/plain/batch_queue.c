#include "collector/model/plain/batch_queue.h"

#include "collector/model/base/self_stats.h"

enum {
    /* A stage's tables leave the processor's caches between its turns, so turns are long. */
    TURN_BATCHES = 24,
};

/* The functions up to batch_queue_new() need the lock. */

static uint64_t finished(const struct batch_queue *queue)
{
    uint64_t done = queue->submitted;
    for (int stage = 0; stage < STAGES; stage++)
        done = MIN(done, queue->stages[stage].done);
    return done;
}

/* Gives a turn to the free stage that is furthest behind, unless that has done `enough` batches. */
static bool take_turn(struct batch_queue *queue, uint64_t enough)
{
    struct stage_progress *next = NULL;
    for (struct stage_progress *stage = queue->stages; stage < queue->stages + STAGES; stage++)
        if (!stage->busy && stage->done < (next ? next->done : enough))
            next = stage;
    if (!next)
        return false;

    uint64_t first = next->done, end = MIN(queue->submitted, first + TURN_BATCHES);
    next->busy = true;
    g_mutex_unlock(&queue->lock);
    for (uint64_t number = first; number < end; number++)
        stage_run(next - queue->stages, &queue->batches[number % queue->batch_count],
                  queue->options, next->bench);
    g_mutex_lock(&queue->lock);
    next->busy = false;
    next->done = end;
    if (queue->awaited)
        g_cond_signal(&queue->work_done);
    return true;
}

static void *serve(void *data)
{
    struct batch_queue *queue = data;
    g_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (!queue->wakeups) {
            g_cond_wait(&queue->work_waits, &queue->lock);
            continue;
        }
        queue->wakeups--;
        while (!queue->closing && take_turn(queue, queue->submitted - TURN_BATCHES / 2))
            SELF_COUNT(stages_on_other_threads, 1);
        queue->working--;
    }
    g_mutex_unlock(&queue->lock);
    return NULL;
}

static void wake_threads(struct batch_queue *queue)
{
    for (; queue->working < queue->spare_cores; queue->working++) {
        queue->wakeups++;
        g_cond_signal(&queue->work_waits);
    }
}

static void reach(struct batch_queue *queue, uint64_t done)
{
    while (finished(queue) < done) {
        queue->awaited = !take_turn(queue, queue->submitted);
        if (queue->awaited)
            g_cond_wait(&queue->work_done, &queue->lock);
        queue->awaited = false;
    }
}

struct batch_queue *batch_queue_new(const struct options *options, unsigned batch_count,
                                    unsigned cores)
{
    struct batch_queue *queue = g_aligned_alloc0(1, sizeof *queue, CACHE_LINE);
    queue->options = options;
    queue->batch_count = batch_count;
    queue->spare_cores = batch_count > TURN_BATCHES ? MIN(cores - 1, STAGES) : 0;
    queue->filling = queue->batches = g_new0(struct batch, queue->batch_count);
    g_mutex_init(&queue->lock);
    g_cond_init(&queue->work_waits);
    g_cond_init(&queue->work_done);
    for (int stage = 0; stage < STAGES; stage++)
        queue->stages[stage].bench = workbench_new();
    /* Now, and as many on every host: a thread takes a pid, and the program's must repeat. */
    for (int i = 0; batch_count > 1 && i < STAGES; i++)
        queue->threads[i] = g_thread_new("stages", serve, queue);
    return queue;
}

void batch_queue_free(struct batch_queue *queue)
{
    g_mutex_lock(&queue->lock);
    queue->closing = true;
    g_cond_broadcast(&queue->work_waits);
    g_mutex_unlock(&queue->lock);
    for (int i = 0; i < STAGES; i++)
        g_clear_pointer(&queue->threads[i], g_thread_join);
    for (int stage = 0; stage < STAGES; stage++)
        g_free(queue->stages[stage].bench);
    g_mutex_clear(&queue->lock);
    g_cond_clear(&queue->work_waits);
    g_cond_clear(&queue->work_done);
    g_free(queue->batches);
    g_aligned_free(queue);
}

void batch_queue_submit(struct batch_queue *queue)
{
    g_mutex_lock(&queue->lock);
    uint64_t waiting = ++queue->submitted - finished(queue);
    if (waiting >= TURN_BATCHES && queue->submitted % (TURN_BATCHES / 2) == 0)
        wake_threads(queue);
    if (waiting == queue->batch_count)
        reach(queue, finished(queue) + 1);
    queue->filling = &queue->batches[queue->submitted % queue->batch_count];
    g_mutex_unlock(&queue->lock);
    batch_empty(queue->filling);
}

void batch_queue_wait(struct batch_queue *queue)
{
    g_mutex_lock(&queue->lock);
    reach(queue, queue->submitted);
    g_mutex_unlock(&queue->lock);
}
