//! CronJobs.

use podfate_data::Value;

use super::job;
use crate::cron;
use crate::field::Field;

/// A Job's name must fit a label, and the controller adds eleven characters to this one.
const LONGEST_NAME: usize = 52;

pub fn cron_job(cron_job: &Field, old_spec: Option<&Value>) {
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
    job::spec(&job_spec);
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
