// Has the two functions by which CodSpeed's fork of Google Benchmark is known, and its markers.
#include <valgrind/callgrind.h>

#include "guest.h"

namespace codspeed
{
class CodSpeed;
}

namespace benchmark
{
struct State {
    __attribute__((noipa)) State(long, codspeed::CodSpeed *)
    {
    }
    __attribute__((noipa)) void StartKeepRunning()
    {
    }
};
} // namespace benchmark

int main(int argc, char **argv)
{
    REQUIRE(argc == 1);
    CALLGRIND_DUMP_STATS_AT("Metadata: codspeed-cpp 2.3.0");
    for (int warmed_up = 0; warmed_up < 2; warmed_up++) {
        benchmark::State(1, nullptr).StartKeepRunning();
        CALLGRIND_ZERO_STATS;
        CALLGRIND_START_INSTRUMENTATION;
        work(100);
        CALLGRIND_STOP_INSTRUMENTATION;
    }
    CALLGRIND_DUMP_STATS_AT("main.cc::BM_work[100]");
}
