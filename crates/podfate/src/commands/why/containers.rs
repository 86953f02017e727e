//! What the statuses of a pod's containers show. A program's own output may hold secrets, and is never repeated.

use podfate_data::Value;
use podfate_data::pod::{containers, is_finished};
use podfate_finding::{Finding, Id, Phase, counted};

use super::objects::{Event, Objects, PATIENCE, time};
use super::pods::KUBELET;
use super::sign::{Sign, explained, quoted, with_page};
use crate::output::shell_quoted;

/// The kubelet forgets its back-off once a container has run for so many seconds.
const RECENT: i64 = 600;
/// A container that has been restarted so often, and lately, is in a loop even while it runs.
const LOOPING: i64 = 3;

struct Container<'a> {
    objects: &'a Objects,
    pod: &'a Value,
    name: &'a str,
    status: &'a Value,
}

pub(super) fn signs(objects: &Objects, pod: &Value) -> Vec<Sign> {
    let statuses =
        ["initContainerStatuses", "containerStatuses"].into_iter().flat_map(|list| pod["status"][list].items());
    let findings =
        statuses.filter_map(|status| Container { objects, pod, name: status["name"].str(), status }.finding());
    let by_kubelet = |finding: Finding| if finding.actor.is_empty() { finding.by(KUBELET) } else { finding };
    findings.map(|finding| Sign::new(Phase::Node, by_kubelet(finding), None)).collect()
}

impl<'a> Container<'a> {
    fn spec(&self) -> &'a Value {
        containers(&self.pod["spec"]).find(|it| it.name() == self.name).map_or(Value::null(), |it| it.fields)
    }

    /// The latest warning about it that `is_wanted`.
    fn warning(&self, is_wanted: impl Fn(&Event) -> bool) -> Option<&'a Event> {
        let is_its = |event: &Event| event.container.is_empty() || event.container == self.name;
        self.objects.events(self.pod).into_iter().find(|event| event.is_warning && is_its(event) && is_wanted(event))
    }

    fn is_init(&self) -> bool {
        self.pod["status"]["initContainerStatuses"].items().iter().any(|it| it["name"] == self.name)
    }

    fn is_sidecar(&self) -> bool {
        self.is_init() && self.spec()["restartPolicy"] == "Always"
    }

    fn is_last_to_end(&self) -> bool {
        let others = self.pod["status"]["containerStatuses"].items();
        !others.is_empty() && others.iter().all(|it| it["state"].has("terminated"))
    }

    /// Whether the kubelet starts it again even after it has succeeded.
    fn is_kept_running(&self) -> bool {
        let of_pod = if self.is_init() { Some("Never") } else { self.pod["spec"]["restartPolicy"].as_str() };
        !is_finished(self.pod) && self.spec()["restartPolicy"].as_str().or(of_pod).unwrap_or("Always") == "Always"
    }

    /// Whether this is its first run, and so early in it that probes are expected to fail.
    fn is_starting(&self) -> bool {
        let (startup, readiness) = (&self.spec()["startupProbe"], &self.spec()["readinessProbe"]);
        let field = |name: &str, default: i64| startup[name].as_int().unwrap_or(default);
        let allowed = match startup.is_null() || self.status["started"].is_true() {
            true => readiness["initialDelaySeconds"].int().saturating_add(PATIENCE),
            false => (field("failureThreshold", 3).saturating_mul(field("periodSeconds", 10)))
                .saturating_add(field("initialDelaySeconds", 0)),
        };
        self.status["restartCount"].int() == 0
            && self.objects.is_within(allowed, time(&self.status["state"]["running"]["startedAt"]))
    }

    fn finding(&self) -> Option<Finding> {
        let (state, last) = (&self.status["state"], &self.status["lastState"]["terminated"]);
        let (reason, message) = (state["waiting"]["reason"].str(), state["waiting"]["message"].str());
        let (end, is_ready) = (time(&last["finishedAt"]), self.status["ready"].is_true());
        let may_be_recent = end.is_some_and(|end| self.objects.now - end < RECENT);
        let is_recent = may_be_recent && (self.objects.has_clock || !is_ready);
        let was_brief = time(&last["startedAt"]).zip(end).is_none_or(|(start, end)| end - start < RECENT);
        let may_loop = may_be_recent && was_brief && self.status["restartCount"].int() >= LOOPING;
        let has_ended = state.has("terminated");
        match reason {
            "ContainerCreating" | "PodInitializing" => None,
            "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "RegistryUnavailable" => {
                Some(self.no_image(reason, message))
            }
            "CrashLoopBackOff" => Some(self.ended(last)),
            // The kubelet ends a sidecar once the others have ended.
            "" if has_ended && self.is_sidecar() && self.is_last_to_end() => None,
            "" if has_ended && self.is_kept_running() => Some(self.ended(&state["terminated"])),
            "" if state["terminated"]["exitCode"].int() != 0 => Some(self.ended(&state["terminated"])),
            "" if may_loop && is_recent && state.has("running") => Some(self.ended(last)),
            "" if may_loop && state.has("running") => {
                let message = format!("{}; the dump does not show how long it has run since", self.ended(last).message);
                Some(Finding::gap(Id::CrashLoop, message).help("Dump the events and the nodes too."))
            }
            "" if state.has("running") && !is_ready => {
                let finding = self.failed_probe(&["Readiness", "Startup"])?;
                let early = format!("{}; it is still within the time for its start", finding.message);
                Some(if self.is_starting() { Finding::gap(finding.id, early) } else { finding })
            }
            "" if is_recent && last["exitCode"].int() != 0 && state.has("running") => {
                let mut finding = self.ended(last);
                finding.soften();
                Some(finding)
            }
            "" => None,
            "InvalidImageName" => Some(self.not_created(Id::ImageNameInvalid, reason, message)),
            _ => Some(self.not_created(Id::Stalled, reason, message)),
        }
    }

    fn not_created(&self, id: Id, reason: &str, message: &str) -> Finding {
        // runc quotes the value of a variable that it refuses, which may come from a Secret.
        let shown = message.split("environment variable").next().unwrap_or_default();
        let as_said =
            || Finding::error(id, format!("the container {} is not created: {reason}: {}", self.name, quoted(shown)));
        explained(reason, message).unwrap_or_else(as_said)
    }

    fn no_image(&self, reason: &str, message: &str) -> Finding {
        // While it backs off, only an event has the registry's answer.
        let event = self.warning(|event| event.message.starts_with("Failed to pull image"));
        let message = event.map_or(message, |event| event.message.as_str());
        explained(reason, message).filter(|finding| finding.id == Id::ImagePullFails).unwrap_or_else(|| {
            let image = self.spec()["image"].str();
            with_page(Finding::error(
                Id::ImagePullFails,
                format!("the image {image} cannot be pulled: {}", quoted(message)),
            ))
        })
    }

    fn ended(&self, end: &Value) -> Finding {
        let (name, restarts, reason) = (self.name, self.status["restartCount"].int(), end["reason"].str());
        let again = if restarts > 0 { format!(", after {}", counted(restarts, "restart")) } else { String::new() };
        let previous = if self.status["state"].has("terminated") { "" } else { " --previous" };
        let logs = format!("Next: kubectl logs POD -c {}{previous}", shell_quoted(name));
        if matches!(reason, "StartError" | "ContainerCannotRun") {
            return self.not_created(Id::ProgramFails, reason, end["message"].str());
        }
        if reason == "OOMKilled" {
            let (limit, help) = match self.spec()["resources"]["limits"]["memory"].as_str() {
                Some(limit) => (format!("at its limit of {limit}"), "Raise its memory limit, or have it use less."),
                None => ("with no limit of its own".into(), "The node ran out. Request the memory that it uses."),
            };
            let message = format!("the container {name} is killed for want of memory, {limit}{again}");
            return Finding::error(Id::OomKilled, message).help(help);
        }
        // The kubelet ends a container with SIGTERM, which it may take for a clean end, and then with SIGKILL.
        let was_told = matches!(end["exitCode"].int(), 0 | 137 | 143);
        if let Some(probe) = self.failed_probe(&["Liveness", "Startup"]).filter(|_| was_told) {
            return Finding { message: format!("{}; the kubelet ends it for that{again}", probe.message), ..probe };
        }
        let (code, meaning) = (end["exitCode"].int(), meaning_of(end["exitCode"].int()));
        let id = if self.pod["spec"]["restartPolicy"] == "Never" { Id::JobFailed } else { Id::CrashLoop };
        Finding::error(id, format!("the container {name} exits with {code}{again}")).help(format!("{meaning}{logs}"))
    }

    fn failed_probe(&self, sorts: &[&str]) -> Option<Finding> {
        let event =
            self.warning(|it| it.reason == "Unhealthy" && sorts.iter().any(|sort| it.message.starts_with(sort)))?;
        let sort = event.message.split(' ').next().unwrap_or_default().to_lowercase();
        let result = event.message.split_once(": ").map(|(_, result)| result).unwrap_or_default();
        let probe = &self.spec()[format!("{sort}Probe").as_str()];
        let is_own_output = probe.has("exec") || probe.is_null();
        // A response's body follows on the next line.
        let result =
            if is_own_output { "its command fails".into() } else { quoted(result.lines().next().unwrap_or_default()) };
        Some(with_page(Finding::error(
            Id::ProbeFails,
            format!("the container {} fails its {sort} probe: {result}", self.name),
        )))
    }
}

fn meaning_of(code: i64) -> &'static str {
    match code {
        0 => "Its program ends, and restartPolicy is Always. Keep it in the foreground, or make this a Job.\n",
        126 => "Its command cannot be executed.\n",
        127 => "Its command is not in the image.\n",
        132 => "It uses an instruction that the node's processor lacks.\n",
        137 => "It was killed, by SIGKILL.\n",
        139 => "It crashed with a segmentation fault.\n",
        _ => "",
    }
}
