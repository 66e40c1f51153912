// The demonstration's suite. It is plain Google Benchmark, with nothing added for Fetchline.
#include <benchmark/benchmark.h>

extern "C" {
#include "orders.h"
}

static void encode(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(handle_orders(true));
}
BENCHMARK(encode);

static void validate(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(handle_orders(false));
}
BENCHMARK(validate);

BENCHMARK_MAIN();
