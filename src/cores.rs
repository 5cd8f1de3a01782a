//! Shares independent pieces of work among the processor's cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// As much as the main thread has on Linux and macOS, which the limits on depth were chosen for.
const STACK_BYTES: usize = 8 << 20;

/// The results, in the order of the items. Each thread calls `new_worker` once, and gives that worker the next item
/// until none is left.
pub fn map<'a, Item: Sync, Output: Send, Worker: FnMut(&'a Item) -> Output>(
    items: &'a [Item],
    new_worker: impl Fn() -> Worker + Sync,
) -> Vec<Output> {
    let taken = AtomicUsize::new(0);
    let work = || -> Vec<(usize, Output)> {
        let mut worker = new_worker();
        let next = || {
            let position = taken.fetch_add(1, Ordering::Relaxed);
            Some((position, worker(items.get(position)?)))
        };
        std::iter::from_fn(next).collect()
    };
    let threads = match items.len() {
        0 | 1 => 1,
        several => several.min(thread::available_parallelism().map_or(1, NonZero::get)),
    };
    let mut results = thread::scope(|scope| {
        // If one cannot be started, the others do its share.
        let start = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .ok()
        };
        let helpers: Vec<_> = (1..threads).filter_map(start).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_the_order_of_the_items() {
        for count in [0, 1, 1_000] {
            let items: Vec<usize> = (0..count).collect();
            assert_eq!(super::map(&items, || |item: &usize| *item), items);
        }
    }
}
