package demo;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/** Benchmarks whose work is multiplied by WORK. With BROKEN set, one of them fails. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class Sums {
    private static final int WORK = Integer.parseInt(System.getenv("WORK"));

    @Param({"100"})
    public int size;

    @Benchmark
    @BenchmarkMode({Mode.Throughput, Mode.AverageTime, Mode.SampleTime})
    public long[] fill() {
        return new long[size * WORK];
    }

    @Benchmark
    @BenchmarkMode(Mode.AverageTime)
    public void spin() {
        if (System.getenv("BROKEN") != null) {
            throw new IllegalStateException("broken");
        }
        Blackhole.consumeCPU(size * WORK);
    }
}
