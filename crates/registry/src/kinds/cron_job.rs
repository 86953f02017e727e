//! CronJobs.

use podfate_data::{ServerVersion, Value, map};

use super::job;
use crate::defaults::fill;
use crate::field::Field;
use crate::prepare::{gated, reset_status};
use crate::strategy::Strategy;
use crate::validate::job::spec as validate_job_spec;
use crate::{cron, gates, walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    template: Some(TEMPLATE),
    defaults,
    prepare,
    validate: Some(validate),
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("batch", "CronJob")
};

const TEMPLATE: &str = "spec.jobTemplate.spec.template";
const GATED_FIELDS: &[gated::Feature] = &[(gates::CRON_JOB_TIME_ZONE, &["timeZone"])];
/// A Job's name must fit a label, and the controller adds eleven characters to this one.
const LONGEST_NAME: usize = 52;
const CRON_JOB_PAGE: &str = "see https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/ for more details";

/// `SetDefaults_CronJob`, pkg/apis/batch/v1/defaults.go.
fn defaults(cron_job: &mut Value, release: &ServerVersion) {
    let spec = cron_job.entry("spec");
    walk::change(spec, "jobTemplate.spec.podFailurePolicy", &mut |policy| {
        job::failure_policy(policy, release.since(34))
    });
    fill(spec, "concurrencyPolicy", "Allow");
    spec.set_default("suspend", false);
    spec.set_default("successfulJobsHistoryLimit", 3);
    spec.set_default("failedJobsHistoryLimit", 1);
}

/// `cronJobStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/batch/cronjob/strategy.go.
fn prepare(cron_job: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(cron_job, old, GATED_FIELDS, release);
    reset_status(cron_job, old, map! {});
    Vec::new()
}

/// `ValidateCronJobCreate` and `ValidateCronJobUpdate`, pkg/apis/batch/validation/validation.go.
fn validate(cron_job: &Field, old: Option<&Value>) {
    let old_spec = old.map(|old| &old["spec"]);
    let spec = cron_job.at("spec");
    if spec.at("schedule").needed() {
        schedule(&spec, old_spec);
    }
    spec.at("startingDeadlineSeconds").not_negative();
    if old_spec.is_none_or(|old| old["timeZone"] != spec["timeZone"]) {
        spec.with("timeZone", time_zone);
    }
    spec.at("concurrencyPolicy").needs_one_of(&["Allow", "Forbid", "Replace"]);
    let job_spec = spec.down("jobTemplate.spec");
    validate_job_spec(&job_spec);
    job_spec.with("selector", |selector| selector.invalid("`selector` will be auto-generated"));
    if job_spec["manualSelector"].is_true() {
        job_spec.at("manualSelector").unsupported(&["nil", "false"]);
    }
    spec.at("successfulJobsHistoryLimit").not_negative();
    spec.at("failedJobsHistoryLimit").not_negative();
    let too_long = old_spec.is_none() && cron_job.name().len() > LONGEST_NAME;
    cron_job.down("metadata.name").invalid_if(too_long, format_args!("must be no more than {LONGEST_NAME} characters"));
}

fn schedule(spec: &Field, old: Option<&Value>) {
    let schedule = spec.at("schedule");
    if let Err(fault) = cron::check_schedule(schedule.str()) {
        schedule.invalid(fault);
    }
    if !schedule.str().contains("TZ") {
        return;
    }
    if spec.since(29) && !old.is_some_and(|old| old["schedule"].str().contains("TZ")) {
        schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
    } else if spec.has("timeZone") {
        schedule.invalid("cannot use both timeZone field and TZ or CRON_TZ in schedule");
    }
}

fn time_zone(zone: &Field) {
    if zone.is_empty() {
        zone.invalid("timeZone must be nil or non-empty string");
    } else if zone.str().eq_ignore_ascii_case("Local") {
        zone.invalid("timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones");
    }
    if let Some(fault) = cron::check_zone(zone.str()).err().filter(|_| !matches!(zone.str(), "" | "Local")) {
        zone.invalid(fault);
    }
}

/// `cronJobStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/batch/cronjob/strategy.go.
fn warn(cron_job: &Field, old: Option<&Value>) {
    warnings::name_in_pod_names(cron_job, old);
    warnings::template(cron_job, old, TEMPLATE);
    let spec = cron_job.at("spec");
    if warnings::is_new_generation(cron_job, old) {
        job::warn_of_spec(&spec.down("jobTemplate.spec"));
    }
    zone_in_schedule(&spec.at("schedule"));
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
