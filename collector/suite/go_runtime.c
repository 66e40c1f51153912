#include "collector/suite/go_runtime.h"

#include "collector/model/cases.h"

/* What each number adds to the state of the runtime's cheap generator, and its inverse. */
#define RANDOM_STEP UINT64_C(0xa0761d6478bd642f)
#define RANDOM_STEP_INVERSE UINT64_C(0x939c72e4af1e62cf)
_Static_assert((RANDOM_STEP * RANDOM_STEP_INVERSE) == 1, "modulo 2^64");

enum {
    WORD = sizeof(uint64_t),

    /* In a runtime.g. The linker and cgo know these offsets too, so they do not change. */
    STACK_LOW = 0,
    STACK_HIGH = 8,
    STACK_GUARD = 16,
    THREAD = 48,

    /*
     * From Go 1.22 on, a second generator lies just before the cheap one: a buffer, a key, the used
     * and the usable length of the buffer in one word, and a counter.
     */
    CHACHA_BUFFER_WORDS = 32,
    CHACHA_KEY_WORDS = 4,

    ROOMY_STACK_BYTES = 128 << 10,
    MAX_STRING_BYTES = 64 << 10,
};

const char *const go_runtime_variables[] = {
    "GOMAXPROCS=1",
    /* Whether a collection falls in a case depends on all that the program holds. */
    "GOGC=off",
    "GOMEMLIMIT=2GiB",
    /* The harness collects before each pass. Done in slices of time, that would shape the heap. */
    "GODEBUG=gcstoptheworld=1",
    NULL,
};

void go_runtime_sleep(struct go_runtime *runtime, const struct stop *stop)
{
    if (stop->state.thread != runtime->monitor)
        return;
    if (stop->image)
        image_watch_thread(stop->image, false);
    if (runtime->monitor_state == MONITOR_TO_HOLD) {
        runtime->monitor_state = MONITOR_HELD;
        stop_hold(stop);
    } else {
        runtime->monitor_state = MONITOR_NEEDED;
    }
}

void go_runtime_hold_monitor(struct go_runtime *runtime)
{
    if (runtime->monitor_state == MONITOR_NEEDED)
        runtime->monitor_state = MONITOR_TO_HOLD;
}

static uint64_t current_thread(const struct stop *stop)
{
    return stop_read_word(stop, stop_register(stop, GO_GOROUTINE) + THREAD);
}

void go_runtime_note_thread(struct go_runtime *runtime, const struct stop *stop)
{
    runtime->first_thread = current_thread(stop);
    stop_read(stop, runtime->first_thread, runtime->early_words, sizeof runtime->early_words);
}

/* It lies elsewhere in each version of Go, but no other word grows by a few such steps. */
static uint64_t find_random_state(const struct go_runtime *runtime, const struct stop *stop)
{
    uint64_t words[GO_THREAD_WORDS] = {0};
    stop_read(stop, runtime->first_thread, words, sizeof words);
    for (size_t i = 0; i < GO_THREAD_WORDS; i++) {
        uint64_t steps = (words[i] - runtime->early_words[i]) * RANDOM_STEP_INVERSE;
        if (steps > 0 && steps <= UINT32_MAX)
            return i * WORD;
    }
    return 0;
}

static void write_random(const struct stop *stop, uint64_t address, GRand *random)
{
    uint64_t high = g_rand_int(random);
    stop_write_word(stop, address, high << 32 | g_rand_int(random));
}

void go_runtime_seed(struct go_runtime *runtime, const struct stop *stop, uint32_t seed)
{
    if (!runtime->random_offset && !(runtime->random_offset = find_random_state(runtime, stop)))
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint64_t cheap = current_thread(stop) + runtime->random_offset;
    write_random(stop, cheap, random);

    uint64_t counter = cheap - WORD, lengths = counter - WORD;
    uint64_t usable = stop_read_word(stop, lengths) >> 32;
    if (usable != CHACHA_BUFFER_WORDS && usable != CHACHA_BUFFER_WORDS - CHACHA_KEY_WORDS)
        return;
    stop_write_word(stop, counter, 0);
    stop_write_word(stop, lengths, (uint64_t)CHACHA_BUFFER_WORDS << 32);
    for (uint64_t i = 1; i <= CHACHA_BUFFER_WORDS + CHACHA_KEY_WORDS; i++)
        write_random(stop, lengths - i * WORD, random);
}

bool go_runtime_grow_stack(const struct stop *stop)
{
    uint64_t goroutine = stop_register(stop, GO_GOROUTINE);
    uint64_t high = stop_read_word(stop, goroutine + STACK_HIGH);
    if (high - stop_read_word(stop, goroutine + STACK_LOW) >= ROOMY_STACK_BYTES)
        return false;
    stop_write_word(stop, goroutine + STACK_GUARD, high);
    return true;
}

char *go_runtime_read_string(const struct stop *stop, enum guest_register start,
                             enum guest_register length)
{
    size_t size = MIN(stop_register(stop, length), MAX_STRING_BYTES);
    g_autofree char *bytes = g_malloc0(size + 1);
    for (size_t at = 0; at < size; at += STOP_MAX_READ)
        stop_read(stop, stop_register(stop, start) + at, bytes + at, MIN(size - at, STOP_MAX_READ));
    return g_utf8_make_valid(bytes, -1);
}
