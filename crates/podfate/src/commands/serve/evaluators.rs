//! The threads on which reviews are evaluated.
//!
//! One for each core, working through a queue, is a tenth faster than many that sleep in turn with cold caches.
//! Spare ones step in only when a review has waited, so that a few slow evaluations do not hold up the rest.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::threads::STACK_BYTES;

const SPARES_PER_CORE: usize = 3;
/// How long a review waits for a usual thread before a spare one may take it.
const PATIENCE: Duration = Duration::from_millis(10);

pub(super) struct Evaluators {
    usual: Handle,
    /// Leaked, since dropping it would wait for its evaluations.
    spare: &'static Runtime,
}

impl Evaluators {
    /// Also returns the runtime for the connections.
    pub(super) fn start(cores: usize) -> std::io::Result<(Evaluators, Runtime)> {
        let build = |builder: &mut Builder, evaluations| {
            builder.thread_stack_size(STACK_BYTES).max_blocking_threads(evaluations).build()
        };
        let main = build(Builder::new_multi_thread().enable_all().worker_threads(cores.div_ceil(2)), cores)?;
        let spare = build(&mut Builder::new_current_thread(), cores * SPARES_PER_CORE)?;
        Ok((Evaluators { usual: main.handle().clone(), spare: Box::leak(Box::new(spare)) }, main))
    }

    /// Runs `work` on a thread. If the caller gives up first, it never starts; once started, it cannot be cancelled.
    pub(super) async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
        let (sender, mut result) = oneshot::channel();
        let job = Arc::new(Mutex::new(Some(move || _ = sender.send(work()))));
        let offer = |threads: &Handle| {
            let job = Arc::downgrade(&job);
            threads.spawn_blocking(move || job.upgrade().and_then(|job| job.lock().ok()?.take()).map(|job| job()));
        };
        offer(&self.usual);
        let received = match timeout(PATIENCE, &mut result).await {
            Ok(received) => received,
            Err(_) => {
                offer(self.spare.handle());
                result.await
            }
        };
        received.ok().context("it crashed, which is a bug")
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
    fn a_crash_is_an_error_and_the_thread_goes_on() -> anyhow::Result<()> {
        let (evaluators, runtime) = Evaluators::start(1)?;
        assert!(runtime.block_on(evaluators.run(|| std::panic::resume_unwind(Box::new(())))).is_err());
        assert_eq!(runtime.block_on(evaluators.run(|| 7))?, 7);
        Ok(())
    }
}
