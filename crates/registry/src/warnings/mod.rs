//! The warnings that come back with a valid object.

mod container;
mod placement;
mod pod;
mod volume;

use podfate_data::{Gvk, Release, Value};

use crate::field::{Field, Report};
use crate::kind::Kind;
use crate::names::Syntax;
use crate::resource::CLASS_ANNOTATION;

/// A port or path is compared with no more earlier ones than this, which bounds the work for a huge list.
const MOST_COMPARED: usize = 256;
const CRON_JOB_PAGE: &str = "see https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/ for more details";

/// The server's warnings, most starting with their field path. It sends them only if the object is valid.
pub fn warnings(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &Release) -> Vec<String> {
    let Some(kind) = Kind::of(gvk) else { return Vec::new() };
    let report = Report::new(release);
    let root = report.root(object);
    // An update that leaves the spec alone is not told again of what is in it.
    let respecified =
        old.is_none_or(|old| kind != Kind::Pod && old["metadata"]["generation"] != object["metadata"]["generation"]);
    if old.is_none() {
        name(&root.down("metadata.name"), kind);
    }
    match kind.template_route() {
        // The server reads this kind's stored template in an update, and older ones leave `spec` out in a create.
        Some(route) if respecified && kind == Kind::ReplicationController => {
            let read = report.root(old.unwrap_or(object));
            let template = read.down(route);
            pod::pod(
                &if old.is_none() && release.before(27) { template.shown_alone("template") } else { template },
                false,
            );
        }
        Some(route) if respecified => pod::pod(&root.down(route), false),
        None if respecified && kind == Kind::Pod => pod::pod(&root, true),
        _ => {}
    }
    let spec = root.at("spec");
    match kind {
        Kind::Claim => claim(&root),
        Kind::StatefulSet => stateful_set(&spec, old.is_some()),
        Kind::Job if respecified => job(&spec),
        Kind::CronJob => {
            if respecified {
                job(&spec.down("jobTemplate.spec"));
            }
            zone_in_schedule(&spec.at("schedule"));
        }
        _ => {}
    }
    report.into_warnings()
}

fn name(name: &Field, kind: Kind) {
    let used_in = match kind {
        Kind::Pod => "the Pod's hostname",
        Kind::Deployment | Kind::ReplicaSet | Kind::ReplicationController | Kind::Job | Kind::CronJob => {
            "Pod names and hostnames"
        }
        _ => return,
    };
    let faults = Syntax::DnsLabel.faults(name.str(), name.release());
    if !faults.is_empty() && name.since(27) {
        name.warn(format_args!(
            "this is used in {used_in}, which can result in surprising behavior; a DNS label is recommended: [{}]",
            faults.join(" ")
        ));
    }
}

fn claim(claim: &Field) {
    if claim.annotations().has(CLASS_ANNOTATION) && claim.since(27) {
        let advice = r#"deprecated since v1.8; use "storageClassName" attribute instead"#;
        claim.down("metadata.annotations").key(CLASS_ANNOTATION).warn(advice);
    }
    volume::claim_spec(&claim.at("spec"));
}

fn stateful_set(spec: &Field, is_update: bool) {
    spec.for_each("volumeClaimTemplates", |claim| {
        let own = claim.at("spec");
        volume::claim_spec(&if is_update { own.shown_as("Spec") } else { own.unshown() });
    });
    if spec["revisionHistoryLimit"].int() < 0 && spec.since(33) {
        spec.at("revisionHistoryLimit")
            .warn("a negative value retains all historical revisions; a value >= 0 is recommended");
    }
}

fn job(spec: &Field) {
    let vast = spec["completions"].int() > 100_000 && spec["parallelism"].int() > 10_000;
    if vast && spec["completionMode"] == "Indexed" && spec.since(28) {
        spec.warn(
            "In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than 10^4, \
             Kubernetes might not be able to track completedIndexes when a big number of indexes fail",
        );
    }
}

fn zone_in_schedule(schedule: &Field) {
    if schedule.str().contains("TZ") {
        schedule.warn_unplaced(schedule.reworded(
            29,
            format!("CRON_TZ or TZ used in spec.{schedule} is not officially supported, {CRON_JOB_PAGE}"),
            format!("cannot use TZ or CRON_TZ in spec.{schedule}, use timeZone instead, {CRON_JOB_PAGE}"),
        ));
    }
}

fn whole_bytes(amount: &Field) {
    if amount.is_fractional() {
        amount.warn(format_args!("fractional byte value {} is invalid, must be an integer", amount.value));
    }
}
