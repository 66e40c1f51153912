// A Google Benchmark suite whose counts can be worked out: work(n) runs 2n + 1 instructions.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <unistd.h>

extern "C" void work(long trips);
extern "C" void unwanted(long trips);
extern "C" void small();
extern "C" void large();

// small() fills 100 lines, and large() 600, which is more than the L1i holds.
asm(R"(
.macro counted name
.globl \name; .type \name, @function
\name: dec %rdi; jnz \name; ret
.size \name, . - \name
.endm
.macro wide name, lines
.p2align 6; .globl \name; .type \name, @function
\name: .fill \lines * 64 - 1, 1, 0x90; ret
.size \name, . - \name
.endm
.text
counted work
counted unwanted
wide small, 100
wide large, 600
)");

static void Sized(benchmark::State &state)
{
    unwanted(5000);
    for (auto _ : state)
        work(state.range(0));
    unwanted(5000);
}
BENCHMARK(Sized)->Arg(10)->Arg(1000);

static void Paused(benchmark::State &state)
{
    while (state.KeepRunning()) {
        work(10);
        state.PauseTiming();
        large();
        state.ResumeTiming();
        small();
    }
}
BENCHMARK(Paused);

template <void (*function)()> static void Wide(benchmark::State &state)
{
    function();
    for (auto _ : state)
        function();
}
BENCHMARK(Wide<small>)->Name("small");
BENCHMARK(Wide<large>)->Name("large");
BENCHMARK(Wide<small>)->Name("odd [a+b]{1}(x)|\\ $^ é");

static void Work(benchmark::State &state)
{
    for (auto _ : state)
        work(100);
}

static void Unwanted(const benchmark::State &)
{
    unwanted(100);
}
BENCHMARK(Work)->Name("own")->MinTime(500);
BENCHMARK(Work)->Name("own")->MinWarmUpTime(500);
BENCHMARK(Work)->Name("own")->Repetitions(5);
BENCHMARK(Work)->Name("own")->Iterations(3);
BENCHMARK(Work)->Name("own")->Iterations(1000000000);
BENCHMARK(Work)->Name("own")->Threads(2)->Threads(3);
BENCHMARK(Work)->Name("twice")->Setup(Unwanted)->Teardown(Unwanted);
BENCHMARK(Work)->Name("twice");

static void Delegates(benchmark::State &state)
{
    for (auto _ : state)
        std::thread(work, 100).join();
    std::thread(unwanted, 100).join();
}
BENCHMARK(Delegates);

struct Fixed : benchmark::Fixture {
    void SetUp(const benchmark::State &) override
    {
        unwanted(100);
    }
};

BENCHMARK_F(Fixed, Case)(benchmark::State &state)
{
    Work(state);
}

static void Crashes(benchmark::State &state)
{
    for (auto _ : state)
        __builtin_trap();
}

static void Exits(benchmark::State &)
{
    exit(0);
}

static void Complains(benchmark::State &state)
{
    for (auto _ : state) {
        state.SkipWithError("the data is missing");
        break;
    }
}

int main(int argc, char **argv)
{
    if (getenv("BROKEN")) {
        benchmark::RegisterBenchmark("crashes", Crashes);
        benchmark::RegisterBenchmark("after (a crash)", Work);
        benchmark::RegisterBenchmark("exits", Exits);
        benchmark::RegisterBenchmark("complains", Complains);
        benchmark::RegisterBenchmark("last", Work);
    }
    if (getenv("ENDLESS"))
        benchmark::RegisterBenchmark("endless", [](benchmark::State &) { pause(); });
    puts("A line before the list.");
    fflush(stdout);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    puts("A line after it.");
    return getenv("STATUS") ? 7 : 0;
}
