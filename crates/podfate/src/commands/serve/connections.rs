//! Limits the number of connections. When all slots are taken, the longest idle one is closed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// How long a connection must be idle before it may be closed for another.
const PATIENCE: Duration = Duration::from_millis(750);
const RETRY: Duration = Duration::from_millis(50);

pub(super) struct Slots {
    free: Arc<Semaphore>,
    taken: Vec<Weak<Connection>>,
    is_wanted: Arc<AtomicBool>,
}

/// An open connection, which holds its slot until this is dropped.
pub(super) struct Connection {
    activity: Mutex<Activity>,
    dismissal: Notify,
    is_wanted: Arc<AtomicBool>,
    _slot: Option<OwnedSemaphorePermit>,
}

/// In the order in which connections are closed: new ones first, since kube-apiserver's have been answered before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    NewSince(Instant),
    AnsweredAt(Instant),
    Busy,
}

impl Slots {
    pub(super) fn new(count: usize) -> Slots {
        Slots { free: Arc::new(Semaphore::new(count)), taken: Vec::new(), is_wanted: Arc::default() }
    }

    /// Waits for a slot, closing an idle connection if there is one.
    pub(super) async fn take(&mut self) -> Arc<Connection> {
        let mut slot = Arc::clone(&self.free).try_acquire_owned().ok();
        while slot.is_none() {
            self.is_wanted.store(true, Ordering::Relaxed);
            self.dismiss_one();
            slot = timeout(RETRY, Arc::clone(&self.free).acquire_owned()).await.ok().and_then(Result::ok);
        }
        self.is_wanted.store(false, Ordering::Relaxed);
        let connection = Arc::new(Connection {
            activity: Mutex::new(Activity::NewSince(Instant::now())),
            dismissal: Notify::new(),
            is_wanted: Arc::clone(&self.is_wanted),
            _slot: slot,
        });
        self.taken.retain(|taken| taken.strong_count() > 0);
        self.taken.push(Arc::downgrade(&connection));
        connection
    }

    /// Closes the idlest connection, and returns whether any had been idle for long enough.
    pub(super) fn dismiss_one(&self) -> bool {
        let now = Instant::now();
        let idle = |connection: Arc<Connection>| {
            let activity = *connection.activity();
            let (Activity::NewSince(since) | Activity::AnsweredAt(since)) = activity else { return None };
            (now.saturating_duration_since(since) >= PATIENCE).then_some((activity, connection))
        };
        let idlest = self.taken.iter().filter_map(Weak::upgrade).filter_map(idle).min_by_key(|(activity, _)| *activity);
        idlest.map(|(_, connection)| connection.dismiss()).is_some()
    }
}

impl Connection {
    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its review has arrived in full, so it keeps its slot until that is answered.
    pub(super) fn mark_busy(&self) {
        *self.activity() = Activity::Busy;
    }

    pub(super) fn mark_answered(&self) {
        *self.activity() = Activity::AnsweredAt(Instant::now());
    }

    /// Whether another client waits for a slot.
    pub(super) fn is_slot_wanted(&self) -> bool {
        self.is_wanted.load(Ordering::Relaxed)
    }

    /// Tells its task to close it.
    pub(super) fn dismiss(&self) {
        self.mark_busy();
        self.dismissal.notify_one();
    }

    pub(super) async fn dismissed(&self) {
        self.dismissal.notified().await;
    }
}
