"""Made-up results, laid out as each tool writes them."""

import json


def hyperfine_1(*results):
    return json.dumps({"results": results})


def timed(command, times, **more):
    return {"command": command, "times": times, "exit_codes": [0] * len(times), **more}


def hyperfine_2(times, architecture="x86_64"):
    measurements = [
        {
            "time_wall_clock": {"value": time, "unit": "second"},
            "memory_peak_resident": {"value": 4096, "unit": "byte"},
            "instructions": {"value": 7},
            "exit_code": 0,
        }
        for time in times
    ]
    metadata = {"start_time": "2020-01-01T00:00:00Z", "platform": {"architecture": architecture}}
    results = [{"command": "./job", "measurements": measurements}]
    return json.dumps({"schema_version": 2, "metadata": metadata, "results": results})


def perf_text(seconds=1.5, instructions=2_600_000, misses=9000, group=",", mark="."):
    report = f"""
 Performance counter stats for 'job':

  1,234.50 msec task-clock   #  0.823 CPUs utilized
  1,000,000      cycles       #  0.001 GHz
  {instructions:,}      instructions #  2.60  insn per cycle
  {misses:,}      cache-misses                    (49.98%)
  <not counted>      branches                     (0.00%)
  <not supported>    cpu_atom/cycles/

  {seconds:.9f} seconds time elapsed

  1.000000000 seconds user
  0.250000000 seconds sys
"""
    return "7 things printed by the job\n" + report.translate({ord(","): group, ord("."): mark})


def perf_csv(separator=",", mark="."):
    rows = """12.50;msec;task-clock;12500000;100.00;0.9;CPUs utilized
1000;;cycles:u;12500000;100.00;;
2600;;instructions:u;6250000;50.00;2.60;insn per cycle
5;;cpu/event=0x3c,umask=0/;12500000;100.00;;
<not counted>;;branches;0;0.00;;
"""
    return rows.translate({ord(";"): separator, ord("."): mark})


def perf_json(mark="."):
    line = (
        '{"counter-value" : "%s", "unit" : "%s", "event" : "%s", "event-runtime" : 9, '
        '"pcnt-running" : %s}\n'
    )
    rows = [
        ("12.500000", "msec", "task-clock", "100.00"),
        ("1000.000000", "", "cycles:u", "100.00"),
        ("2600.000000", "", "instructions:u", "50.00"),
        ("<not counted>", "", "branches", "0.00"),
    ]
    return "".join(line % row for row in rows).replace(".", mark)


def gnu_time(elapsed="1:02.50", status=0, before=""):
    return f"""{before}\tCommand being timed: "./job -x"
\tUser time (seconds): 60.00
\tSystem time (seconds): 1.50
\tElapsed (wall clock) time (h:mm:ss or m:ss): {elapsed}
\tMaximum resident set size (kbytes): 2048
\tExit status: {status}
"""


def go(nanoseconds, names=("Parse-8", "Print/big-8"), processor="Chip"):
    results = [
        f"Benchmark{name} \t 1000\t {time} ns/op\t {1000 / time:.2f} MB/s\t 64 B/op\n"
        for name in names
        for time in nanoseconds
    ]
    return f"goos: linux\ncpu: {processor}\n{''.join(results)}PASS\n"


def google_benchmark(microseconds, **more):
    runs = [
        {"name": "sort/8", "real_time": time, "cpu_time": time, "time_unit": "us", **more}
        for time in microseconds
    ]
    runs += [
        {"name": "sort/8_mean", "real_time": 1},
        {"name": "sort/8_cv", "run_type": "aggregate", "real_time": float("nan")},
        {"name": "gpu", "skipped": True},
    ]
    return json.dumps({"context": {"num_cpus": 4}, "benchmarks": runs})


ONE_OF_EACH = {
    "hyperfine-1": hyperfine_1(timed("a", [1, 2], parameters={"n": "1"}), timed("b", [3, 4])),
    "hyperfine-2": hyperfine_2([1, 2]),
    "perf-text": perf_text(),
    "perf-csv": perf_csv(mark=","),
    "perf-json": perf_json(),
    "time": gnu_time(before="Command terminated by signal 9\n"),
    "go": "Unit MB/s better=lower\nnote: before\n" + go([5, 6]) + "note: after\n" + go([4]),
    "google-benchmark": google_benchmark([1, 2], items_per_second=5),
    "wide": 'Title\nrun;before (ms);after (ms)\n1;"1.200,5";900\n2;1100;NA\nmean;1;2\n',
    "long": "case,arm,time,rss_kb,exit\nx,old,1.5,10,0\nx,new,1.25 s,12,1\n",
    "arms": "operation,old ms,old errors,new ms,new errors,ok\n-,ms,-,ms,-,-\nx,2,0,1,3,true\n",
    "list": "# note\n1,5 ms\n2 s\n",
}
