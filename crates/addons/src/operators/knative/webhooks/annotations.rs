//! The checks of annotations (pkg/apis/autoscaling/annotation_validation.go, and revision_validation.go in
//! pkg/apis/serving/v1).

use podfate_data::go::Quoted;
use podfate_data::time::parse_duration;
use podfate_data::{Pointer, Quantity, Value};

use crate::config_maps::{self, Configuration, Followed};
use crate::operators::Review;

const SCALING: &str = "autoscaling.knative.dev";
const KPA: &str = "kpa.autoscaling.knative.dev";
const HPA: &str = "hpa.autoscaling.knative.dev";
const SECOND: i64 = 1_000_000_000;
const MOST: i64 = i32::MAX as i64;
const NETWORKING: &str = "certificate-class certificate.class disable-auto-tls disable-external-domain-tls \
    disableAutoTLS http-protocol httpOption ingress-class ingress.class";

/// The annotations at one place of an object.
pub(super) struct Annotations<'a, 'b> {
    pub(super) review: &'a mut Review<'b>,
    /// The path of the metadata that holds them.
    pub(super) at: &'a str,
    pub(super) given: &'a Value,
}

/// The key and the value of the annotation `name` of `group`, which may be written in camel case.
fn lookup<'v>(given: &'v Value, group: &str, name: &str) -> Option<(String, &'v str)> {
    let capital = |(index, word): (usize, &str)| match word.split_at_checked(1).filter(|_| index > 0) {
        Some((first, rest)) => first.to_uppercase() + rest,
        None => word.to_owned(),
    };
    let is_recent = matches!(name, "activation-scale" | "progress-deadline") || name.contains("-resource-");
    let older = (!is_recent).then(|| name.split('-').enumerate().map(capital).collect::<String>());
    let mut keys = [name.to_owned()].into_iter().chain(older).map(|name| format!("{group}/{name}"));
    keys.find_map(|key| given[key.as_str()].as_str().map(|text| (key.clone(), text)))
}

impl Annotations<'_, '_> {
    fn refuse(&mut self, key: &str, message: &str) {
        let path = Pointer::from_field_path(self.at, Value::null()).key("annotations").key(key);
        self.review.reject(&format!("{}.annotations.{key}", self.at), message).at(path);
    }

    /// Refuses for the sake of a `setting`. Without its ConfigMap that is a gap.
    fn refuse_by(&mut self, (settings, setting): (&Configuration, &str), key: &str, message: &str) {
        if settings.is_given() {
            return self.refuse(key, message);
        }
        let what = format!("{setting} in its ConfigMap config-autoscaler, which was not given");
        self.review.depends_on(&format!("{}.annotations", self.at), "Knative", what);
    }

    /// An annotation that is given, with its key, if `parse` reads it.
    fn read<T>(&mut self, group: &str, name: &str, parse: fn(&str) -> Option<T>) -> Option<(String, T)> {
        let (key, text) = lookup(self.given, group, name)?;
        let parsed = parse(text);
        if parsed.is_none() {
            self.refuse(&key, &format!("invalid value: {text}"));
        }
        Some((key, parsed?))
    }

    fn bound(&mut self, key: &str, is_within: bool, (least, most): (&str, &str)) {
        if !is_within {
            self.refuse(key, &format!("expected {least} <= {} <= {most}", self.given[key].str()));
        }
    }

    fn number(&mut self, group: &str, name: &str, least: f64, most: f64) {
        if let Some((key, number)) = self.read(group, name, |text| text.parse::<f64>().ok()) {
            self.bound(
                &key,
                number.is_nan() || (least..=most).contains(&number),
                (&least.to_string(), &most.to_string()),
            );
        }
    }

    fn count(&mut self, name: &str) -> Option<(String, i64)> {
        let (key, count) = self.read(SCALING, name, |text| text.parse::<i64>().ok())?;
        self.bound(&key, (0..=MOST).contains(&count), ("0", &MOST.to_string()));
        Some((key, count))
    }

    /// A duration of whole seconds that is not negative, or nothing.
    fn seconds(&mut self, name: &str) {
        let parse = |text: &str| if text.is_empty() { Some(0) } else { parse_duration(text).ok() };
        let Some((key, nanos)) = self.read("serving.knative.dev", name, parse) else { return };
        if nanos % SECOND != 0 || nanos < 0 {
            let why = if nanos % SECOND != 0 { "is not at second precision" } else { "must be positive" };
            self.refuse(&key, &format!("{name}={} {why}", self.given[key.as_str()].str()));
        }
    }

    /// Those of a Service, Configuration or Route itself.
    pub(super) fn of_owner(&mut self, has_traffic: bool) {
        let given = self.given;
        for (key, _) in given.entries().iter().filter(|(key, _)| key.starts_with(SCALING)) {
            let advice = "autoscaling annotations must be put under \"spec.template.metadata.annotations\" to work";
            self.refuse(key, &format!("invalid key name {} ({advice})", Quoted(key)));
        }
        if has_traffic {
            self.seconds("rollout-duration");
        }
    }

    /// Those of a revision's template, beside the autoscaler's.
    pub(super) fn of_template(&mut self) {
        const QUEUE: &str = "queue.sidecar.serving.knative.dev";
        let given = self.given;
        for (key, _) in given.entries() {
            let is_known = |name: &str| NETWORKING.split(' ').any(|known| name.strip_prefix('/') == Some(known));
            if key.strip_prefix("networking.knative.dev").is_some_and(|name| !is_known(name)) {
                self.refuse(key, &format!("invalid key name {}", Quoted(key)));
            }
        }
        self.seconds("progress-deadline");
        self.number(QUEUE, "resource-percentage", 0.1, 100.0);
        for resource in ["cpu", "ephemeral-storage", "memory"] {
            for side in ["limit", "request"] {
                self.read(QUEUE, &format!("{resource}-resource-{side}"), |text| text.parse::<Quantity>().ok());
            }
        }
    }

    pub(super) fn of_autoscaler(&mut self) -> Followed<()> {
        if self.given.entries().iter().all(|(key, _)| !key.starts_with(SCALING)) {
            return Ok(());
        }
        let settings = config_maps::KNATIVE_AUTOSCALER.read(self.review.cluster)?;
        self.scales(&settings)?;
        self.metric(&settings)?;
        self.number(SCALING, "panic-threshold-percentage", 110.0, 1000.0);
        self.number(SCALING, "panic-window-percentage", 1.0, 100.0);
        self.number(SCALING, "target-utilization-percentage", 1.0, 100.0);
        self.read(SCALING, "target-burst-capacity", |text| {
            text.parse::<f64>().ok().filter(|it| *it >= 0.0 || *it == -1.0)
        });
        if let Some((key, target)) =
            self.read(SCALING, "target", |text| text.parse::<f64>().ok()).filter(|it| it.1 < 0.01)
        {
            self.refuse(&key, &format!("target {target} should be at least 0.01"));
        }
        for (name, least, is_whole) in
            [("scale-down-delay", 0, true), ("scale-to-zero-pod-retention-period", 0, false), ("window", 6, true)]
        {
            let Some((key, nanos)) = self.read(SCALING, name, |text| parse_duration(text).ok()) else { continue };
            self.bound(&key, (least * SECOND..=3600 * SECOND).contains(&nanos), (&format!("{least}s"), "1h0m0s"));
            if is_whole && nanos % SECOND != 0 {
                self.refuse(&key, "must be specified with at most second precision");
            }
        }
        Ok(())
    }

    fn scales(&mut self, settings: &Configuration) -> Followed<()> {
        let (least, ceiling) = (self.count("min-scale").map_or(0, |(_, count)| count), self.count("max-scale"));
        let most = ceiling.as_ref().map_or(MOST, |(_, count)| if *count == 0 { MOST } else { *count });
        if let Some((key, count)) = ceiling {
            if most < least {
                self.refuse(&key, &format!("max-scale={most} is less than min-scale={least}"));
            }
            match settings.text("max-scale-limit")?.parse::<i64>().unwrap_or(0) {
                0 => {}
                limit if count == 0 => {
                    self.refuse(&key, &format!("max-scale=0 (unlimited), must be less than {limit}"))
                }
                limit => self.bound(&key, count <= limit, ("1", &limit.to_string())),
            }
        }
        if let Some((key, first)) = self.count("activation-scale") {
            match first {
                _ if least > first => {
                    self.refuse(&key, &format!("min-scale={least} is greater than activation-scale={first}"))
                }
                _ if most < first => {
                    self.refuse(&key, &format!("max-scale={most} is less than activation-scale={first}"))
                }
                0 | 1 => self.refuse(&key, &format!("activation-scale={first} must be greater than 1")),
                _ => {}
            }
        }
        let setting = "allow-zero-initial-scale";
        if let Some((key, 0)) = self.count("initial-scale")
            && !settings.text(setting)?.eq_ignore_ascii_case("true")
        {
            self.refuse_by((settings, setting), &key, "invalid value: 0 is not allowed by cluster");
        }
        Ok(())
    }

    fn metric(&mut self, settings: &Configuration) -> Followed<()> {
        let class = lookup(self.given, SCALING, "class").map(|(_, class)| class);
        self.read(SCALING, "class", |it| (!it.ends_with(".knative.dev") || it == KPA || it == HPA).then_some(()));
        if class == Some(KPA) {
            self.read(SCALING, "metric-aggregation-algorithm", |name| {
                matches!(name, "" | "linear" | "weighted-exponential" | "weightedExponential").then_some(())
            });
        }
        let Some((key, metric)) = lookup(self.given, SCALING, "metric") else { return Ok(()) };
        let (setting, message) = ("pod-autoscaler-class", format!("invalid value: {metric}"));
        let is_refused = match class.map_or_else(|| settings.text(setting), Ok)? {
            "" | KPA => !matches!(metric, "concurrency" | "rps"),
            other => other == HPA && metric.is_empty(),
        };
        match class {
            _ if !is_refused => {}
            Some(_) => self.refuse(&key, &message),
            None => self.refuse_by((settings, setting), &key, &message),
        }
        Ok(())
    }
}
