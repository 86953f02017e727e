//! A node's facts for people.

use std::path::Path;

use podfate_data::{Value, map};
use podfate_node::{AppArmor, Facts, FoundBy, Problem, Runtime, Severity, UnusedBecause};

use crate::output::printable;

pub(super) fn render(facts: &Facts, host_paths: &[String]) -> String {
    let mut rows = facts.runtime.as_ref().map(runtime).unwrap_or_default();
    rows.extend(apparmor(&facts.apparmor));
    rows.push(("seccomp profiles", list(facts.kubelet.seccomp_profiles.as_deref())));
    rows.push(("unsafe sysctls", list(facts.kubelet.allowed_unsafe_sysctls.as_deref())));
    let policy = facts.kubelet.topology_manager_policy.as_ref().filter(|policy| *policy != "none");
    rows.extend(policy.map(|policy| ("topology manager", policy.clone())));
    rows.extend(facts.apparmor_obstacle().map(|why| ("AppArmor in pods", format!("none, since {why}"))));
    let asked =
        facts.host_paths.iter().filter(|(path, _)| host_paths.iter().any(|it| Path::new(it) == Path::new(path)));
    rows.extend(asked.map(|(path, found)| ("host path", format!("{path} ({found:?})"))));
    let mut text: String = rows.iter().map(|(name, value)| format!("{name:<18}{}\n", printable(value))).collect();
    text.extend(facts.problems.iter().map(problem));
    text.extend(facts.runtime.as_ref().and_then(helm_values));
    text
}

fn list(items: Option<&[String]>) -> String {
    match items {
        None => "unknown".into(),
        Some([]) => "none".into(),
        Some(items) => items.join(", "),
    }
}

fn runtime(runtime: &Runtime) -> Vec<(&'static str, String)> {
    let evidence = match runtime.found_by {
        FoundBy::Process => "the running process".into(),
        FoundBy::Unit => "its systemd unit".into(),
        FoundBy::Layout => format!("the {} layout", runtime.distribution),
    };
    let version = runtime.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    vec![
        ("runtime", format!("{}{version}", runtime.name)),
        ("config", format!("{} (from {evidence})", runtime.config)),
        ("imports", list(runtime.handlers.as_ref().map(|_| &runtime.imports[..]))),
        ("handlers", list(runtime.handlers.as_deref())),
        ("default handler", runtime.default.clone().unwrap_or("unknown".into())),
    ]
}

fn apparmor(apparmor: &AppArmor) -> Vec<(&'static str, String)> {
    let state = apparmor.enabled.map_or("unknown", |enabled| if enabled { "enabled" } else { "disabled" });
    let mut rows = vec![("AppArmor", state.to_owned())];
    if apparmor.enabled == Some(true) {
        let profiles = apparmor
            .profiles
            .as_ref()
            .map(|loaded| Vec::from_iter(loaded.iter().map(|(name, mode)| format!("{name} ({mode})"))));
        rows.push(("loaded profiles", list(profiles.as_deref())));
    }
    rows
}

fn problem(problem: &Problem) -> String {
    let word = match problem.severity {
        Severity::Error => "error",
        Severity::Unknown | Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    let mut text = format!("\n{word}: {}\n", printable(&problem.message));
    text.extend(problem.file.iter().map(|file| format!("  --> {}{line}\n", printable(file))));
    text.extend(problem.help.iter().map(|help| format!("   = help: {}\n", printable(help))));
    text
}

/// Shown when NVIDIA's toolkit has written to a file that nobody reads.
fn helm_values(runtime: &Runtime) -> Option<String> {
    let unread = runtime.unused.iter().filter(|unused| unused.because == UnusedBecause::NotRead);
    unread.flat_map(|unused| &unused.handlers).find(|name| name.starts_with("nvidia"))?;
    let variables = runtime.toolkit_env.iter().map(|set| map! { "name" => &*set.name, "value" => &*set.value });
    let values = map! { "toolkit" => map! { "env" => variables.collect::<Value>() } };
    Some(format!("\n# Helm values for gpu-operator\n{}", podfate_yaml::write(&values)))
}
