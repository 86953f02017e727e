//! The threads on which reviews are evaluated.
//!
//! One for each core, working through a queue, is a tenth faster than many that sleep in turn with cold caches.
//! Waking one costs about as much as a simple review, so a short queue is left to those that are awake.
//! Spare ones step in only when a review has waited, so that a few slow evaluations do not hold up the rest.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::threads::STACK_BYTES;

const SPARES_PER_CORE: usize = 3;
/// How long a review waits for a usual thread before a spare one may take it.
const PATIENCE: Duration = Duration::from_millis(10);
/// The expected wait for which another usual thread is woken.
const WORTH_A_THREAD: Duration = Duration::from_micros(300);

/// Work that the first thread to get to it takes.
type Job = Mutex<Option<Box<dyn FnOnce() + Send>>>;

pub(super) struct Evaluators {
    usual: Handle,
    cores: usize,
    queue: Arc<Mutex<Queue>>,
    /// Leaked, since dropping it would wait for its evaluations.
    spare: &'static Runtime,
}

struct Queue {
    jobs: VecDeque<Weak<Job>>,
    /// The threads that are working through it.
    threads: usize,
    /// When one of them was last woken or took a job, and how long the last job took.
    moved: Instant,
    took: Duration,
}

impl Queue {
    fn needs_thread(&self, cores: usize) -> bool {
        let ahead = u32::try_from(self.jobs.len().div_ceil(self.threads.max(1))).unwrap_or(u32::MAX);
        let is_slow = || self.took.saturating_mul(ahead).max(self.moved.elapsed()) >= WORTH_A_THREAD;
        ahead > 0 && (self.threads == 0 || self.threads < cores && is_slow())
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A crash shows in that the job sends no result.
fn perform(job: &Weak<Job>) {
    if let Some(work) = job.upgrade().and_then(|job| locked(&job).take()) {
        _ = catch_unwind(AssertUnwindSafe(work));
    }
}

fn work_through(shared: &Mutex<Queue>) {
    let (mut queue, mut start) = (locked(shared), Instant::now());
    while let Some(job) = queue.jobs.pop_front() {
        queue.moved = start;
        drop(queue);
        perform(&job);
        let end = Instant::now();
        queue = locked(shared);
        (queue.took, start) = (end.saturating_duration_since(start), end);
    }
    queue.threads -= 1;
}

impl Evaluators {
    /// Also returns the runtime for the connections.
    pub(super) fn start(cores: usize) -> std::io::Result<(Evaluators, Runtime)> {
        let build = |builder: &mut Builder, evaluations| {
            builder.thread_stack_size(STACK_BYTES).max_blocking_threads(evaluations).build()
        };
        let main = build(Builder::new_multi_thread().enable_all().worker_threads(cores.div_ceil(2)), cores)?;
        let spare = build(&mut Builder::new_current_thread(), cores * SPARES_PER_CORE)?;
        let queue = Queue { jobs: VecDeque::new(), threads: 0, moved: Instant::now(), took: Duration::ZERO };
        let (usual, queue) = (main.handle().clone(), Arc::new(Mutex::new(queue)));
        Ok((Evaluators { usual, cores, queue, spare: Box::leak(Box::new(spare)) }, main))
    }

    /// Runs `work` on a thread. If the caller gives up first, it never starts; once started, it cannot be cancelled.
    pub(super) async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
        let (sender, mut result) = oneshot::channel();
        let job: Arc<Job> = Arc::new(Mutex::new(Some(Box::new(move || _ = sender.send(work())))));
        if self.enqueue(&job) {
            // The other connections that are ready add their reviews first.
            tokio::task::yield_now().await;
            self.wake();
        }
        let received = match timeout(PATIENCE, &mut result).await {
            Ok(received) => received,
            Err(_) => {
                let job = Arc::downgrade(&job);
                self.spare.spawn_blocking(move || perform(&job));
                result.await
            }
        };
        received.ok().context("it crashed, which is a bug")
    }

    /// Returns whether a thread should be woken.
    fn enqueue(&self, job: &Arc<Job>) -> bool {
        let mut queue = locked(&self.queue);
        // While every usual thread is held up, nothing else removes the jobs that spare ones have done.
        while queue.jobs.pop_front_if(|job| job.strong_count() == 0).is_some() {}
        queue.jobs.push_back(Arc::downgrade(job));
        queue.needs_thread(self.cores)
    }

    fn wake(&self) {
        let mut queue = locked(&self.queue);
        if queue.needs_thread(self.cores) {
            (queue.threads, queue.moved) = (queue.threads + 1, Instant::now());
            drop(queue);
            let queue = Arc::clone(&self.queue);
            self.usual.spawn_blocking(move || work_through(&queue));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    #[test]
    fn slow_work_holds_up_nothing_else() -> anyhow::Result<()> {
        let ((evaluators, runtime), both) = (Evaluators::start(1)?, Arc::new(Barrier::new(2)));
        let meet = |both: Arc<Barrier>| evaluators.run(move || both.wait().is_leader());
        let met = async { tokio::try_join!(meet(Arc::clone(&both)), meet(Arc::clone(&both))) };
        let met = runtime.block_on(async { timeout(LONG, met).await });
        runtime.shutdown_background();
        let (first, second) = met??;
        assert_ne!(first, second);
        Ok(())
    }

    #[test]
    fn another_thread_is_woken_only_for_a_long_wait() {
        let needs_thread = |jobs, threads, took, moved| {
            let jobs = std::iter::repeat_with(|| Arc::downgrade(&Arc::default())).take(jobs).collect();
            Queue { jobs, threads, moved, took: WORTH_A_THREAD / 10 * took }.needs_thread(4)
        };
        let (lately, long_ago) = (Instant::now() + LONG, Instant::now() - WORTH_A_THREAD);
        let wanted = [(1, 0, 1, lately), (20, 2, 1, lately), (1, 1, 10, lately), (1, 3, 1, long_ago)];
        let unwanted = [(0, 0, 1, long_ago), (9, 1, 1, lately), (18, 2, 1, lately), (99, 4, 10, long_ago)];
        let answers = [wanted, unwanted].map(|cases| cases.map(|(a, b, c, d)| needs_thread(a, b, c, d)));
        assert_eq!(answers, [[true; 4], [false; 4]]);
    }

    #[test]
    fn a_crash_is_an_error_and_the_thread_goes_on() -> anyhow::Result<()> {
        let (evaluators, runtime) = Evaluators::start(1)?;
        assert!(runtime.block_on(evaluators.run(|| std::panic::resume_unwind(Box::new(())))).is_err());
        assert_eq!(runtime.block_on(evaluators.run(|| 7))?, 7);
        Ok(())
    }
}
