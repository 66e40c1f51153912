#include <valgrind/callgrind.h>

#include "guest.h"

static void start_and_stop(void)
{
    work(1);
    CALLGRIND_START_INSTRUMENTATION;
    work(100);
    CALLGRIND_STOP_INSTRUMENTATION;
    work(10000);
}

static void toggle(void)
{
    work(100);
    CALLGRIND_TOGGLE_COLLECT;
    work(1000);
    CALLGRIND_TOGGLE_COLLECT;
    work(10000);
}

static void dumps(void)
{
    work(100000);
    CALLGRIND_ZERO_STATS;
    work(1000);
    CALLGRIND_DUMP_STATS_AT("first");
    for (int i = 0; i < 3; i++) {
        work(20000);
        CALLGRIND_DUMP_STATS_AT("again");
    }
}

static void odd_names(void)
{
    static char long_name[100000];
    memset(long_name, 'x', sizeof long_name - 1);
    CALLGRIND_DUMP_STATS_AT(long_name);
    long_name[sizeof long_name - 2] = 'y';
    CALLGRIND_DUMP_STATS_AT(long_name);
    CALLGRIND_DUMP_STATS_AT(long_name);
    long_name[4096] = '\0';
    CALLGRIND_DUMP_STATS_AT(long_name);
    CALLGRIND_DUMP_STATS_AT("caf\xe9");
    CALLGRIND_DUMP_STATS_AT((const char *)8);
}

static void many_names(void)
{
    for (int i = 0; i < atoi(arguments[2]); i++) {
        char name[20];
        sprintf(name, "%d", i);
        work(1);
        CALLGRIND_DUMP_STATS_AT(name);
    }
    CALLGRIND_DUMP_STATS_AT("0");
}

FRAME void measured_part(void)
{
    work(100);
    STAY();
}

static void unmarked(void)
{
    for (int i = 0; i < 3; i++) {
        work(10000);
        measured_part();
    }
}

SCENES(SCENE(start_and_stop), SCENE(toggle), SCENE(dumps), SCENE(odd_names), SCENE(many_names),
       SCENE(unmarked))
