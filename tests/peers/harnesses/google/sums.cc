// Benchmarks whose work is multiplied by WORK. With BROKEN set, one of them fails.
#include <benchmark/benchmark.h>

#include <cstdlib>

static void sum(benchmark::State &state)
{
    const long count = state.range(0) * std::atol(std::getenv("WORK"));
    if (std::getenv("BROKEN") && state.range(0) == 100)
        state.SkipWithError("broken");
    for (auto _ : state) {
        for (long i = 0, total = 0; i < count; i++)
            benchmark::DoNotOptimize(total += i);
    }
    state.SetBytesProcessed(8 * state.range(0) * state.iterations());
    state.counters["allocs"] = 2000;
}

BENCHMARK(sum)->Arg(100);
BENCHMARK(sum)->Arg(1000)->Unit(benchmark::kMicrosecond);
BENCHMARK_MAIN();
