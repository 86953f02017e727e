//! Calls at a limited rate, and times them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Connector, Endpoint, Failure, Reply, Webhook, wire};
use podfate_data::Value;
use podfate_finding::{Finding, Id};

use crate::webhooks::call::Caller;

/// Kubernetes' latency objective for a whole mutating API call is one second.
const SLOW: Duration = Duration::from_secs(1);

/// The one webhook that is probed. Calls come one after the other.
pub(super) struct Paced {
    caller: Caller,
    interval: Duration,
    /// When each call began, and how long it took.
    calls: Mutex<Vec<(Instant, Duration)>>,
}

impl Paced {
    pub(super) fn new(caller: Caller, per_second: u32) -> Paced {
        Paced { caller, interval: Duration::from_secs(1) / per_second.max(1), calls: Mutex::default() }
    }

    fn calls(&self) -> MutexGuard<'_, Vec<(Instant, Duration)>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn latencies(&self) -> Vec<Duration> {
        let mut latencies: Vec<_> = self.calls().iter().map(|(_, latency)| *latency).collect();
        latencies.sort();
        latencies
    }

    pub(super) fn is_unused(&self) -> bool {
        self.calls().is_empty()
    }

    pub(super) fn summary(&self) -> String {
        let latencies = self.latencies();
        match latencies.get(latencies.len() / 2).zip(latencies.last()) {
            Some((median, slowest)) => format!("{} calls, median {median:.1?}, slowest {slowest:.1?}", latencies.len()),
            None => "no call".into(),
        }
    }

    pub(super) fn slowness(&self, endpoint: &Endpoint) -> Option<Finding> {
        let (name, timeout) = (endpoint.name(), endpoint.timeout_seconds());
        let slowest = self.latencies().pop().filter(|slowest| *slowest > SLOW.min(Duration::from_secs(timeout) / 2))?;
        let finding =
            Finding::warning(Id::WebhookSlow, format!("{name} took {slowest:.1?} of its {timeout}s with no load"));
        Some(finding.by(name).help("Every pod waits for it, and under load it will time out."))
    }
}

/// Answers for whichever webhook the engine asks for.
pub(super) struct Only(pub(super) Arc<Paced>);

impl Connector for Only {
    fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        Some(Box::new(Connected(Arc::clone(&self.0), endpoint.clone())))
    }
}

struct Connected(Arc<Paced>, Endpoint);

impl Webhook for Connected {
    fn review(&self, request: &Request, object: &Value, _notes: &mut Notes) -> Result<Reply, Failure> {
        let Connected(paced, endpoint) = self;
        let review = wire::review(endpoint, request, object)?;
        let last = paced.calls().last().map(|(start, _)| *start);
        std::thread::sleep(last.map(|start| paced.interval.saturating_sub(start.elapsed())).unwrap_or_default());
        let start = Instant::now();
        let answer = paced.caller.post(&review);
        paced.calls().push((start, start.elapsed()));
        wire::reply(endpoint, request, &review, &answer?)
    }
}
