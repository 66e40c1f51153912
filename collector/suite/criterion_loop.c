#include "collector/suite/criterion_loop.h"

#include <string.h>

#include "collector/model/cases.h"

enum {
    CALL_OPCODE = 0xe8,
    CALL_BYTES = 5,
    /* Between the two calls of an inlined elapsed(), only the arguments are stored. */
    INLINED_ELAPSED_BYTES = 128,
};

static uint64_t total_iterations(const struct criterion_loops *loops)
{
    return loops->driver->request->options->iterations;
}

static unsigned expected_loops(const struct criterion_loops *loops)
{
    return total_iterations(loops) > 1 ? 2 : 1;
}

/* Kills the program too: left to itself, Criterion would go on for a second or more. */
static void give_up(struct criterion_loops *loops, const char *detail)
{
    case_list_fail(&loops->driver->cases, "case_error", detail);
    loops->driver->destination->abandoned = true;
}

static void set_timer(struct criterion_loops *loops, bool running)
{
    loops->loop.timing = running;
    loops->loop.timed |= running;
    analysis_watch(loops->driver->cases.analysis, running);
}

static bool is_in_loop(const struct loop *loop, const struct stop *stop)
{
    return loop->running && !loop->reported && loop->process == stop->socket &&
           loop->thread == stop->state.thread;
}

static void on_loop_returned(G_GNUC_UNUSED struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    struct loop *loop = &loops->loop;
    loop->running = false;
    if (loop->reported && loop->timed && !loop->timing)
        case_list_end_pass(&loops->driver->cases,
                           loops->begun == 1 ? 1 : total_iterations(loops) - 1);
    else
        give_up(loops, "The case's timer could not be followed. Build the suite with optimisation "
                       "and without LTO, use Criterion's default measurement, and in iter_custom "
                       "stop the timer with elapsed().");
}

static void begin_loop(struct criterion_loops *loops, const struct stop *stop, enum loop_kind kind,
                       bool async)
{
    if (!loops->driver->cases.open) {
        driver_fail(loops->driver, "no_cases",
                    "Criterion began a timed loop without announcing its case. The program must "
                    "call configure_from_args(), as criterion_group! does, and keep its symbols.");
    } else if (loops->loop.running || ++loops->begun > expected_loops(loops)) {
        give_up(loops, "The case has more than one timed loop, and Criterion would report only "
                       "the last. Give each call of iter() a case of its own.");
    } else {
        loops->loop = (struct loop){.running = true,
                                    .kind = kind,
                                    .async = async,
                                    .process = stop->socket,
                                    .thread = stop->state.thread};
        hooks_await_return(loops->driver->hooks, stop, on_loop_returned);
    }
}

void criterion_on_plain_loop(struct stop *stop, void *loops)
{
    begin_loop(loops, stop, LOOP_PLAIN, false);
}

void criterion_on_batched_loop(struct stop *stop, void *loops)
{
    begin_loop(loops, stop, LOOP_BATCHED, false);
}

void criterion_on_custom_loop(struct stop *stop, void *loops)
{
    begin_loop(loops, stop, LOOP_CUSTOM, false);
}

void criterion_on_async_plain_loop(struct stop *stop, void *loops)
{
    begin_loop(loops, stop, LOOP_PLAIN, true);
}

void criterion_on_async_batched_loop(struct stop *stop, void *loops)
{
    begin_loop(loops, stop, LOOP_BATCHED, true);
}

void criterion_on_async_custom_loop(struct stop *stop, void *loops)
{
    begin_loop(loops, stop, LOOP_CUSTOM, true);
}

static void start_timer(struct criterion_loops *loops, enum timer_sign sign)
{
    struct case_list *cases = &loops->driver->cases;
    if (sign > loops->sign && loops->loop.timed) {
        /* What was counted so far came before the real timer. */
        analysis_open_case(cases->analysis, cases->open->name);
    }
    loops->sign = sign;
    set_timer(loops, true);
}

/* The loop's frame is the first to read the clock twice. False if this is not the second time. */
static bool find_first_reading(struct loop *loop, uint64_t frame)
{
    for (unsigned i = 0; i < loop->early_count; i++)
        if (loop->early[i].frame == frame)
            loop->first = loop->early[i];
    return loop->first.frame;
}

static void on_now_returned(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    struct loop *loop = &loops->loop;
    struct reading reading = {stop_register(stop, GUEST_RSP), stop_register(stop, GUEST_RAX),
                              stop_register(stop, GUEST_RDX)};
    if (!loop->first.frame && !loop->async) {
        loop->first = reading;
        if (loops->sign == TIMER_UNSEEN && loop->kind != LOOP_BATCHED)
            start_timer(loops, TIMER_UNSEEN);
    } else if (loop->first.frame || find_first_reading(loop, reading.frame)) {
        loop->start = reading;
        start_timer(loops, TIMER_INSTANT);
    } else if (loop->early_count < LOOP_MAX_EARLY_READINGS) {
        loop->early[loop->early_count++] = reading;
    }
}

static void on_start_returned(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    if (!loops->loop.first.frame)
        find_first_reading(&loops->loop, stop_register(stop, GUEST_RSP));
    start_timer(loops, TIMER_MEASUREMENT);
}

/* Whether a call from the loop's own function to Instant::now() would start the timer. */
static bool awaits_instant(const struct criterion_loops *loops)
{
    return loops->sign == TIMER_UNSEEN || (loops->sign == TIMER_INSTANT && !loops->loop.timing);
}

/* Whether the caller of now() subtracts next, as elapsed() does, and does not read the clock again.
 */
static bool is_part_of_elapsed(const struct criterion_loops *loops, const struct stop *stop)
{
    uint64_t caller = stop_read_word(stop, stop_register(stop, GUEST_RSP));
    uint8_t code[INLINED_ELAPSED_BYTES] = {0};
    stop_read(stop, caller, code, sizeof code);
    for (size_t i = 0; i + CALL_BYTES <= sizeof code; i++) {
        int32_t distance;
        memcpy(&distance, code + i + 1, sizeof distance);
        hook_handler *called = hooks_find(loops->driver->hooks, caller + i + CALL_BYTES + distance);
        if (code[i] == CALL_OPCODE && called)
            return called == criterion_on_subtraction;
    }
    return false;
}

void criterion_on_now(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    struct hooks *hooks = loops->driver->hooks;
    struct loop *loop = &loops->loop;
    if (!is_in_loop(loop, stop) || hooks_awaits(hooks, stop, on_start_returned) ||
        hooks_awaits(hooks, stop, on_now_returned))
        return;
    uint64_t frame = stop_register(stop, GUEST_RSP) + sizeof(uint64_t);
    if (loop->first.frame && frame != loop->first.frame)
        return;
    if (!is_part_of_elapsed(loops, stop)) {
        if (!loop->first.frame || awaits_instant(loops))
            hooks_await_return(hooks, stop, on_now_returned);
    } else if (loop->first.frame) {
        loop->subtracting = true;
        analysis_watch(loops->driver->cases.analysis, false);
    }
}

static bool is_reading(const struct reading *reading, uint64_t seconds, uint64_t nanoseconds)
{
    return reading->frame && seconds == reading->seconds &&
           (uint32_t)nanoseconds == reading->nanoseconds;
}

/* Someone asks how long ago this was. True means that it is Criterion, at the loop's end. */
static bool note_elapsed(struct criterion_loops *loops, uint64_t seconds, uint64_t nanoseconds)
{
    struct loop *loop = &loops->loop;
    if (loop->timing && loops->sign == TIMER_INSTANT &&
        is_reading(&loop->start, seconds, nanoseconds)) {
        set_timer(loops, false);
    } else if (is_reading(&loop->first, seconds, nanoseconds)) {
        if (loops->sign == TIMER_UNSEEN)
            set_timer(loops, false);
        loop->reported = true;
    }
    return loop->reported;
}

void criterion_on_elapsed(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    const struct loop *loop = &loops->loop;
    if (!is_in_loop(loop, stop))
        return;
    /* With LTO, the compiler may pass an Instant itself in place of a reference to it. */
    uint64_t first = stop_register(stop, GUEST_RDI), second = stop_register(stop, GUEST_RSI);
    if (!is_reading(&loop->start, first, second) && !is_reading(&loop->first, first, second)) {
        second = stop_read_word(stop, first + sizeof first);
        first = stop_read_word(stop, first);
    }
    if (note_elapsed(loops, first, second)) {
        stop_set_register(stop, GUEST_RAX, LOOP_SECONDS);
        stop_set_register(stop, GUEST_RDX, 0);
        stop_return(stop);
    }
}

/* Timespec::sub_timespec(result, &later, &earlier) */
void criterion_on_subtraction(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    struct loop *loop = &loops->loop;
    if (!is_in_loop(loop, stop) || !loop->subtracting)
        return;
    loop->subtracting = false;
    uint64_t later = stop_register(stop, GUEST_RSI), earlier = stop_register(stop, GUEST_RDX);
    if (note_elapsed(loops, stop_read_word(stop, earlier),
                     stop_read_word(stop, earlier + sizeof earlier))) {
        stop_write_word(stop, later, loop->first.seconds + LOOP_SECONDS);
        stop_write_word(stop, later + sizeof later, loop->first.nanoseconds);
    }
    analysis_watch(loops->driver->cases.analysis, loop->timing);
}

void criterion_on_start(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    struct hooks *hooks = loops->driver->hooks;
    if (is_in_loop(&loops->loop, stop) && !hooks_awaits(hooks, stop, on_start_returned))
        hooks_await_return(hooks, stop, on_start_returned);
}

void criterion_on_end(struct stop *stop, void *data)
{
    struct criterion_loops *loops = data;
    if (is_in_loop(&loops->loop, stop) && loops->sign == TIMER_MEASUREMENT)
        set_timer(loops, false);
}

void criterion_check_loops(const struct criterion_loops *loops)
{
    if (loops->loop.running || loops->begun < expected_loops(loops))
        case_list_fail(&loops->driver->cases, "case_error", "The case left its timed loop early.");
}
