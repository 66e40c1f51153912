/*
 * Plays its arguments in order:
 *
 *   start, stop, toggle, zero, dump   that marker; toggle+stop and the like send two in a row
 *   =NAME                             a dump with a name
 *   NUMBER                            work(NUMBER)
 *   call, thread or fork ... end      plays what is between in measured(), a thread or a child
 *   crash, fail                       ends by a signal, or with status 3
 */
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "guest.h"

static void *play(void *unused);

FRAME void measured(void)
{
    play(NULL);
    STAY();
}

static void play_in_thread(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, play, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void play_in_child(void)
{
    if (fork() == 0) {
        play(NULL);
        _exit(0);
    }
    wait(NULL);
    while (strcmp(*++arguments, "end") != 0)
        continue;
}

/* Unlike strcmp(), it takes the same steps wherever the argument lies. */
static bool is(const char *word)
{
    const char *given = *arguments;
    for (; *word && *word == *given; word++)
        given++;
    return *word == *given;
}

static void *play(void *unused)
{
    while (*++arguments && !is("end")) {
        if (is("start")) {
            CALLGRIND_START_INSTRUMENTATION;
        } else if (is("stop")) {
            CALLGRIND_STOP_INSTRUMENTATION;
        } else if (is("toggle")) {
            CALLGRIND_TOGGLE_COLLECT;
        } else if (is("start+toggle")) {
            CALLGRIND_START_INSTRUMENTATION;
            CALLGRIND_TOGGLE_COLLECT;
        } else if (is("toggle+stop")) {
            CALLGRIND_TOGGLE_COLLECT;
            CALLGRIND_STOP_INSTRUMENTATION;
        } else if (is("zero")) {
            CALLGRIND_ZERO_STATS;
        } else if (is("dump")) {
            CALLGRIND_DUMP_STATS;
        } else if (**arguments == '=') {
            CALLGRIND_DUMP_STATS_AT(*arguments + 1);
        } else if (is("call")) {
            measured();
        } else if (is("thread")) {
            play_in_thread();
        } else if (is("fork")) {
            play_in_child();
        } else if (is("crash")) {
            abort();
        } else if (is("fail")) {
            exit(3);
        } else {
            REQUIRE(atol(*arguments) > 0);
            work(atol(*arguments));
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    arguments = argv;
    play(NULL);
}
