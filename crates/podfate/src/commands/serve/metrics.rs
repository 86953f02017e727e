//! The Prometheus metrics at `/metrics`.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type Labels<T, const N: usize> = [(&'static str, T); N];

pub(super) struct Metrics {
    registry: Registry,
    reviews: Family<Labels<&'static str, 2>, Counter>,
    durations: Family<Labels<&'static str, 1>, Histogram, fn() -> Histogram>,
    decisions: Family<Labels<String, 2>, Counter>,
    reloaded: Family<Labels<&'static str, 1>, Gauge>,
    pub(super) certificate_expiry: Gauge,
    pub(super) handshake_failures: Counter,
    pub(super) connections_dismissed: Counter,
    pub(super) watch_failures: Counter,
    pub(super) cache_misses: Counter,
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(super) fn new() -> Metrics {
        let mut registry = Registry::with_prefix("podfate");
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_25, 2.0, 16));
        let durations = Family::new_with_constructor(histogram);
        let all = &mut registry;
        all.register("review_duration_seconds", "From a review's first byte to its answer", durations.clone());
        all.register("log_lines_dropped", "Lines that nobody read in time", super::log::DROPPED.clone());
        Metrics {
            durations,
            reviews: add(all, "reviews", "Reviews by route and outcome"),
            decisions: add(all, "policy_decisions", "What each policy did, or would do but for warn mode"),
            reloaded: add(all, "last_reload_successful", "0 while the last good policies or certificate stand in"),
            certificate_expiry: add(all, "certificate_expiry_timestamp_seconds", "When the certificate in use expires"),
            handshake_failures: add(all, "tls_handshake_failures", "Connections that never got to a request"),
            connections_dismissed: add(all, "connections_dismissed", "Idle or slow connections closed to make room"),
            watch_failures: add(all, "watch_failures", "Lists and watches that failed"),
            cache_misses: add(all, "cache_misses", "Look-ups that were confirmed with the API server"),
            registry,
        }
    }

    pub(super) fn review(&self, route: &'static str, outcome: &'static str, took: Duration) {
        self.reviews.get_or_create(&[("route", route), ("outcome", outcome)]).inc();
        self.durations.get_or_create(&[("route", route)]).observe(took.as_secs_f64());
    }

    pub(super) fn decision(&self, policy: &str, decision: &str) {
        // prometheus-client does not escape label values.
        let policy = policy.replace(['"', '\\', '\n'], "_");
        self.decisions.get_or_create(&[("policy", policy), ("decision", decision.to_owned())]).inc();
    }

    /// Returns whether the attempt before it had another result.
    pub(super) fn reload(&self, what: &'static str, succeeded: bool) -> bool {
        self.reloaded.get_or_create(&[("what", what)]).set(succeeded.into()) != i64::from(succeeded)
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
