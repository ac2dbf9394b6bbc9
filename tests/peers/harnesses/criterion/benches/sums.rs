//! Benchmarks whose work is multiplied by WORK. With BROKEN set, the last one fails.
use criterion::{black_box, criterion_group, criterion_main, Criterion, Throughput};

fn sums(c: &mut Criterion) {
    let work: u64 = std::env::var("WORK").unwrap().parse().unwrap();
    let sum = |size: u64| (0..size * work).map(black_box).sum::<u64>();
    c.bench_function("sum 100", |b| b.iter(|| sum(100)));
    let mut group = c.benchmark_group("a group with a long name");
    group.throughput(Throughput::Bytes(8000));
    group.bench_function("sum/1000", |b| {
        assert!(std::env::var("BROKEN").is_err(), "broken");
        b.iter(|| sum(1000))
    });
}

criterion_group!(benches, sums);
criterion_main!(benches);
