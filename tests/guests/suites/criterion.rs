//! A Criterion suite. The functions in assembly run a known number of instructions.
use criterion::async_executor::AsyncExecutor;
use criterion::profiler::Profiler;
use criterion::{criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};
use std::future::Future;
use std::path::Path;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

/// Defines a function of that many one-byte instructions.
macro_rules! function {
    ($name:ident, $size:expr) => {
        std::arch::global_asm!(concat!(
            ".text\n.balign 64\n.globl ", stringify!($name), "\n.type ", stringify!($name),
            ", @function\n", stringify!($name), ":\n.fill ", $size, " - 1, 1, 0x90\nret\n.size ",
            stringify!($name), ", ", $size
        ));
        extern "C" {
            fn $name();
        }
    };
}

function!(timed_code, 640);
function!(untimed_code, 64);

fn timed() {
    unsafe { timed_code() }
}

fn untimed() {
    unsafe { untimed_code() }
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        untimed()
    }
}

fn set_up() -> Guard {
    untimed();
    Guard
}

fn work() -> Guard {
    timed();
    Guard
}

fn loops(c: &mut Criterion) {
    let mut group = c.benchmark_group("loops");
    group.bench_function("iter", |b| {
        let _guard = set_up();
        b.iter(timed)
    });
    group.bench_function("large_drop", |b| b.iter_with_large_drop(work));
    for size in [BatchSize::PerIteration, BatchSize::NumIterations(4)] {
        let name = format!("{:?}", size);
        group.bench_function(BenchmarkId::new("batched", &name), |b| {
            b.iter_batched(set_up, |input| (input, work()), size)
        });
        group.bench_function(BenchmarkId::new("batched_ref", &name), |b| {
            b.iter_batched_ref(set_up, |_| work(), size)
        });
    }
    group.bench_function("custom", |b| {
        b.iter_custom(|iterations| {
            let mut sum = Duration::ZERO;
            for _ in 0..iterations {
                let _guard = set_up();
                let start = Instant::now();
                timed();
                sum += start.elapsed();
            }
            sum
        })
    });
    group.bench_function("custom_without_timer", |b| {
        b.iter_custom(|iterations| {
            (0..iterations).for_each(|_| timed());
            Duration::from_nanos(iterations)
        })
    });
    group.bench_function("reads_the_clock", |b| {
        b.iter(|| {
            let taken = Instant::now().elapsed();
            timed();
            (taken, Instant::now())
        })
    });
    group.bench_function("thread", |b| b.iter(|| std::thread::spawn(timed).join()));
    group.bench_function("async", |b| b.to_async(Executor).iter(|| async { timed() }));
    group.bench_function("async_batched", |b| {
        b.to_async(Executor)
            .iter_batched_ref(set_up, |_| async { work() }, BatchSize::SmallInput)
    });
}

/// Like Tokio's, it reads the clock before the first poll.
struct Executor;

impl Wake for Executor {
    fn wake(self: Arc<Self>) {}
}

#[inline(never)]
fn note_time() -> Vec<Instant> {
    vec![Instant::now()]
}

impl AsyncExecutor for Executor {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let _notes = criterion::black_box(note_time());
        let _guard = set_up();
        let waker = Waker::from(Arc::new(Executor));
        let mut future = Box::pin(future);
        loop {
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return value;
            }
        }
    }
}

fn names(c: &mut Criterion) {
    let long = "x".repeat(100);
    for name in ["a+b (é) [1]", "twice", "twice", "two\nlines", &(long.clone() + "1"), &(long + "2")] {
        c.bench_function(&format!("names/{}", name), |b| b.iter(timed));
    }
}

fn sized(c: &mut Criterion) {
    for size in [1, 3] {
        c.bench_with_input(BenchmarkId::new("sized", size), &size, |b, &size| {
            b.iter(|| (0..size).for_each(|_| timed()))
        });
    }
}

fn faults(c: &mut Criterion) {
    if std::env::var_os("FAULTS").is_none() {
        return;
    }
    c.bench_function("faults/first", |b| b.iter(timed));
    c.bench_function("faults/in_set_up", |_| panic!("no input"));
    c.bench_function("faults/in_loop", |b| b.iter(|| panic!("wrong answer")));
    c.bench_function("faults/in_loop", |b| b.iter(timed));
    c.bench_function("faults/afterwards", |b| {
        b.iter(timed);
        std::process::abort()
    });
    c.bench_function("faults/two_loops", |b| {
        b.iter(untimed);
        b.iter(timed)
    });
    c.bench_function("faults/last", |b| b.iter(timed));
}

/// Like pprof's, it writes into Criterion's folder.
struct Writer;

impl Profiler for Writer {
    fn start_profiling(&mut self, _: &str, _: &Path) {}

    fn stop_profiling(&mut self, _: &str, folder: &Path) {
        std::fs::create_dir_all(folder).unwrap()
    }
}

criterion_group!(plain, loops, names, faults);
criterion_group! {
    name = profiled;
    config = Criterion::default().with_profiler(Writer);
    targets = sized
}
criterion_main!(plain, profiled);
