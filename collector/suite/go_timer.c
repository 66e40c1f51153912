#include "collector/suite/go_timer.h"

#include "collector/model/cases.h"
#include "collector/suite/go_runtime.h"

static void update_watch(const struct go_timer *timer)
{
    analysis_watch(timer->driver->cases.analysis,
                   timer->b && timer->running && !timer->harness_calls &&
                       (!timer->parallel_body || timer->parallel_calls));
}

static void rewind_pass(const struct stop *stop)
{
    if (stop->image)
        image_rewind(stop->image);
}

static void restart_contexts(const struct stop *stop)
{
    if (stop->image)
        image_restart_contexts(stop->image);
}

static void end_pass(const struct go_timer *timer, const struct stop *stop)
{
    struct case_list *cases = &timer->driver->cases;
    case_list_end_pass(cases, timer->iterations);
    if (stop->image && cases->open->passes == 1)
        image_save_history(stop->image);
}

void go_timer_begin(struct go_timer *timer, const struct stop *stop, uint64_t iterations)
{
    *timer = (struct go_timer){.driver = timer->driver,
                               .b = stop_register(stop, GUEST_RAX),
                               .iterations = iterations,
                               .running = true};
    rewind_pass(stop);
    update_watch(timer);
}

void go_timer_end(struct go_timer *timer, const struct stop *stop)
{
    if (timer->b)
        end_pass(timer, stop);
    go_timer_abandon(timer);
}

void go_timer_abandon(struct go_timer *timer)
{
    timer->b = 0;
    update_watch(timer);
}

/*
 * For a method of the measured B: leaves out all until it returns. False for another B, and for a
 * function that is entered again after its stack has grown.
 */
static bool enter(struct go_timer *timer, const struct stop *stop, hook_handler *returned)
{
    struct hooks *hooks = timer->driver->hooks;
    if (stop_register(stop, GUEST_RAX) != timer->b || hooks_awaits(hooks, stop, returned))
        return false;
    hooks_await_return(hooks, stop, returned);
    timer->harness_calls++;
    update_watch(timer);
    return true;
}

static void on_left(G_GNUC_UNUSED struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    timer->harness_calls -= timer->harness_calls > 0;
    update_watch(timer);
}

static void on_start(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    if (enter(timer, stop, on_left))
        timer->running = true;
}

static void on_stop(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    if (enter(timer, stop, on_left))
        timer->running = false;
}

static void on_reset_done(struct stop *stop, void *data)
{
    const struct go_timer *timer = data;
    if (timer->b)
        rewind_pass(stop);
    on_left(stop, data);
}

static void on_reset(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    /* The harness resets the timer before each call, so this is the time to make room. */
    if (timer->expected && go_runtime_grow_stack(stop))
        return;
    enter(timer, stop, on_reset_done);
}

static uint64_t all_iterations(const struct go_timer *timer)
{
    return timer->driver->request->options->iterations;
}

/*
 * A loop takes its slow path when its counter reaches its target. Go 1.24 first sets the target to
 * 1, and that is where the cold pass ends. Later versions set it to the whole number at once, so we
 * lower it. The two are neighbours that were both 0.
 */
static void lower_loop_target(struct go_timer *timer, const struct stop *stop)
{
    uint64_t words[GO_B_WORDS] = {0};
    stop_read(stop, timer->b, words, sizeof words);
    for (size_t i = 0; i + 1 < GO_B_WORDS && !timer->loop_target; i++) {
        if (words[i] == all_iterations(timer) && words[i + 1] == 1 && !timer->before_loop[i] &&
            !timer->before_loop[i + 1]) {
            timer->loop_target = timer->b + i * sizeof *words;
            stop_write_word(stop, timer->loop_target, 1);
        }
    }
}

static void on_loop_checked(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    bool goes_on = stop_register(stop, GUEST_RAX) & 1;
    if (all_iterations(timer) > 1 && timer->loop_checks == 1)
        lower_loop_target(timer, stop);
    if (all_iterations(timer) > 1 && timer->loop_checks == 2 && !goes_on)
        case_list_fail(&timer->driver->cases, "case_error",
                       "Fetchline cannot tell the iterations of b.Loop() apart in this version of "
                       "Go. Use iterations=1, or a loop up to b.N.");
    on_left(stop, timer);
}

static void on_loop_check(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    if (!enter(timer, stop, on_loop_checked))
        return;
    if (++timer->loop_checks == 1)
        stop_read(stop, timer->b, timer->before_loop, sizeof timer->before_loop);
    /* If the timer is stopped, the harness is about to fail the case. */
    if (timer->loop_checks != 2 || all_iterations(timer) == 1 || !timer->running)
        return;
    end_pass(timer, stop);
    timer->iterations = all_iterations(timer) - 1;
    if (timer->loop_target) {
        stop_write_word(stop, timer->loop_target, all_iterations(timer));
        stop_write_word(stop, timer->loop_target + sizeof(uint64_t), 2);
        stop_set_register(stop, GUEST_RAX, true);
        stop_return(stop);
    }
}

static void on_parallel_done(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    timer->parallel_body = timer->parallel_calls = 0;
    restart_contexts(stop);
    update_watch(timer);
}

static void on_parallel(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    if (stop_register(stop, GUEST_RAX) != timer->b || timer->parallel_body)
        return;
    timer->parallel_body = stop_read_word(stop, stop_register(stop, GUEST_RBX));
    hooks_await_return(timer->driver->hooks, stop, on_parallel_done);
    update_watch(timer);
}

static void on_body_done(G_GNUC_UNUSED struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    timer->parallel_calls--;
    update_watch(timer);
}

static void on_body(struct stop *stop, void *data)
{
    struct go_timer *timer = data;
    timer->parallel_calls++;
    restart_contexts(stop);
    hooks_await_return(timer->driver->hooks, stop, on_body_done);
    update_watch(timer);
}

static void on_parallel_goroutine(struct stop *stop, void *data)
{
    const struct go_timer *timer = data;
    struct hooks *hooks = timer->driver->hooks;
    if (timer->b && timer->parallel_body && !go_runtime_grow_stack(stop) &&
        !hooks_awaits(hooks, stop, on_body))
        hooks_await(hooks, stop, timer->parallel_body, on_body);
}

const struct hook go_timer_hooks[] = {
    {"testing.(\\*B).StartTimer", on_start},
    {"testing.(\\*B).StopTimer", on_stop},
    {"testing.(\\*B).ResetTimer", on_reset},
    {"testing.(\\*B).loopSlowPath", on_loop_check},
    {"testing.(\\*B).RunParallel", on_parallel},
    {"testing.(\\*B).RunParallel.func1", on_parallel_goroutine},
    {0},
};
