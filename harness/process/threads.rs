//! Work in parallel that goes on with fewer threads when the machine has no more.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// A thread that panics ends the run anyway, so a poisoned lock need not add to the noise.
pub fn locked<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` on at most `count` threads, the calling one included, each with its number.
/// Since a thread may not start, `work` must take its tasks from a queue that all of them share.
pub fn on_threads(count: usize, work: impl Fn(usize) + Sync) {
    let work = &work;
    thread::scope(|scope| {
        let _ = (1..count)
            .try_for_each(|number| thread::Builder::new().spawn_scoped(scope, move || work(number)).map(drop));
        if count > 0 {
            work(0);
        }
    });
}

/// Applies `action` to each item on at most `jobs` threads, and returns the results in order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], jobs: usize, action: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (waiting, done) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || locked(&waiting).next();
    on_threads(jobs.min(items.len()), |_| {
        while let Some((index, item)) = next() {
            let result = action(item);
            locked(&done).push((index, result));
        }
    });
    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
