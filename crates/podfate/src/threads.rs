//! The threads that run the engine.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// Policies and documents nest, and each level takes stack.
pub(crate) const STACK_BYTES: usize = 16 << 20;
/// Files of up to so many bytes are judged in about the time that it takes to start and end threads.
const LITTLE: u64 = 16 << 10;

/// The workers that have not been started.
static HELD: Mutex<Vec<ThreadBuilder>> = Mutex::new(Vec::new());

/// Starts a worker for each core.
pub(crate) fn start() {
    // This fails only if there is a pool already, which then serves.
    _ = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();
}

/// Makes this thread the first worker, and holds the others back until [`release`]. Only it may start parallel work.
pub(crate) fn start_alone() {
    let hold = |worker| {
        HELD.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
        Ok(())
    };
    // Dropping the pool would end its workers.
    ThreadPoolBuilder::new()
        .use_current_thread()
        .spawn_handler(hold)
        .build()
        .map_or_else(|_| start(), std::mem::forget);
}

/// Starts the workers that are held back, if any. The work of one that cannot be started goes to the others.
pub(crate) fn release() {
    for worker in HELD.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| worker.run());
    }
}

/// As [`release`], unless `paths` are files that hold little.
pub(crate) fn release_for(paths: &[PathBuf]) {
    let size = |path: &PathBuf| path.metadata().ok().filter(std::fs::Metadata::is_file).map(|file| file.len());
    if paths.iter().map(size).try_fold(0, |sum: u64, size| sum.checked_add(size?)).is_none_or(|sum| sum > LITTLE) {
        release();
    }
}
