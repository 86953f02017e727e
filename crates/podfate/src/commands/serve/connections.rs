//! The places for connections. When all are taken, the client that has kept the server waiting longest loses its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// The time that a client has for its next step before it may lose its place.
const PATIENCE: Duration = Duration::from_millis(750);
const RETRY: Duration = Duration::from_millis(50);

pub(super) struct Places {
    free: Arc<Semaphore>,
    taken: Vec<Weak<Connection>>,
    is_wanted: Arc<AtomicBool>,
}

/// An open connection, which has its place until this is dropped.
pub(super) struct Connection {
    activity: Mutex<Activity>,
    dismissal: Notify,
    is_wanted: Arc<AtomicBool>,
    _place: Option<OwnedSemaphorePermit>,
}

/// In the order in which connections lose their places: an API server's have been answered before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    NewSince(Instant),
    AnsweredAt(Instant),
    Busy,
}

impl Places {
    pub(super) fn new(count: usize) -> Places {
        Places { free: Arc::new(Semaphore::new(count)), taken: Vec::new(), is_wanted: Arc::default() }
    }

    /// Waits for a place, and makes one if it can.
    pub(super) async fn take(&mut self) -> Arc<Connection> {
        let mut place = Arc::clone(&self.free).try_acquire_owned().ok();
        while place.is_none() {
            self.is_wanted.store(true, Ordering::Relaxed);
            self.dismiss_one();
            place = timeout(RETRY, Arc::clone(&self.free).acquire_owned()).await.ok().and_then(Result::ok);
        }
        self.is_wanted.store(false, Ordering::Relaxed);
        let connection = Arc::new(Connection {
            activity: Mutex::new(Activity::NewSince(Instant::now())),
            dismissal: Notify::new(),
            is_wanted: Arc::clone(&self.is_wanted),
            _place: place,
        });
        self.taken.retain(|taken| taken.strong_count() > 0);
        self.taken.push(Arc::downgrade(&connection));
        connection
    }

    /// Returns whether any connection had been idle for long enough.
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

    /// Its review has arrived whole, so it keeps its place until that is answered.
    pub(super) fn mark_busy(&self) {
        *self.activity() = Activity::Busy;
    }

    pub(super) fn mark_answered(&self) {
        *self.activity() = Activity::AnsweredAt(Instant::now());
    }

    /// Whether another client waits for a place.
    pub(super) fn is_place_wanted(&self) -> bool {
        self.is_wanted.load(Ordering::Relaxed)
    }

    /// Has it closed.
    pub(super) fn dismiss(&self) {
        self.mark_busy();
        self.dismissal.notify_one();
    }

    pub(super) async fn dismissed(&self) {
        self.dismissal.notified().await;
    }
}
