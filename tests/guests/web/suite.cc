// A suite of as many cases as CASES says, and some with awkward names. Built with -DWORSE, the
// cases that call `scale` do twice the work, and one case reports an error.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

#ifdef WORSE
static const bool worse = true;
#else
static const bool worse = false;
#endif

__attribute__((noinline)) static void scale(long steps)
{
    for (long i = 0; i < (worse ? 2 * steps : steps); i++)
        benchmark::ClobberMemory();
}

__attribute__((noinline)) static void shift(long steps)
{
    for (long i = 0; i < steps; i++)
        benchmark::DoNotOptimize(i << 1);
}

static void repeat(benchmark::State &state, void (*work)(long), long steps)
{
    for (auto _ : state)
        work(steps);
}

static void add(const std::string &name, void (*work)(long), long steps)
{
    benchmark::RegisterBenchmark(name.c_str(), repeat, work, steps);
}

static void fragile(benchmark::State &state)
{
    if (worse)
        state.SkipWithError("<b>no</b> input");
    repeat(state, shift, 1);
}

int main(int argc, char **argv)
{
    const char *count = getenv("CASES");
    for (long i = 0; count && i < strtol(count, nullptr, 10); i++)
        add("shift/" + std::to_string(i), shift, 100 + i);
    add("<b>scale</b> a+b&c=%20#/../測定", scale, 1000);
    add("scale long " + std::string(4000, '&'), scale, 2000);
    benchmark::RegisterBenchmark("fragile", fragile);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
