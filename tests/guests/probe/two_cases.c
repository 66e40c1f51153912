/* A marked suite whose second case makes TRIPS trips, or crashes if that is 0. */
#include <valgrind/callgrind.h>

#include "guest.h"

#ifndef TRIPS
#define TRIPS 10000
#endif

static void measure(const char *name, long trips)
{
    CALLGRIND_START_INSTRUMENTATION;
    if (!trips)
        abort();
    work(trips);
    CALLGRIND_STOP_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT(name);
}

int main(int argc, char **argv)
{
    measure("steady", 10000);
    measure("changing", TRIPS);
}
