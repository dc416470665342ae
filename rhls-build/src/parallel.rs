//! Spreads work over threads.

use std::sync::Mutex;

/// The compiler recurses over its input, and in a build script it is not optimised.
const STACK_BYTES: usize = 256 << 20;

/// Maps `items` on up to `jobs` threads, and keeps their order.
pub fn in_parallel<'a, T: Sync, U: Send>(items: &'a [T], jobs: usize, work: impl Fn(&'a T) -> U + Sync) -> Vec<U> {
    let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().expect("nothing panics under this lock").next();
    std::thread::scope(|scope| {
        for _ in 0..jobs.max(1).min(items.len()) {
            let worker = || std::iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item)));
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).expect("a thread starts");
        }
    });
    results.into_iter().flatten().collect()
}
