//! What the statuses of a pod's containers show. A program's own output may hold secrets, and is never repeated.

use podfate_data::Value;
use podfate_data::pod::containers;
use podfate_finding::{Finding, Id, Phase, counted};

use super::objects::{Event, Objects, time};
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

    fn finding(&self) -> Option<Finding> {
        let (state, last) = (&self.status["state"], &self.status["lastState"]["terminated"]);
        let (reason, message) = (state["waiting"]["reason"].str(), state["waiting"]["message"].str());
        let is_recent = time(&last["finishedAt"]).is_some_and(|end| self.objects.now - end < RECENT);
        let is_looping = is_recent && self.status["restartCount"].int() >= LOOPING;
        match reason {
            "ContainerCreating" | "PodInitializing" => None,
            "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "RegistryUnavailable" => {
                Some(self.no_image(reason, message))
            }
            "CrashLoopBackOff" => Some(self.ended(last)),
            "" if state["terminated"]["exitCode"].int() != 0 => Some(self.ended(&state["terminated"])),
            "" if is_looping && state.has("running") => Some(self.ended(last)),
            "" if state.has("running") && !self.status["ready"].is_true() => {
                self.failed_probe(&["Readiness", "Startup"])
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
