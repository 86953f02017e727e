//! The commands that the manual shows.
//!
//! In a `console` block, each `$` line is run in its page's folder. It must exit as its `# exit N` says, or with 0,
//! and print each line that follows it. A command in a `sh` block, a sentence or a table names the reader's own files
//! and cluster, for which `tests/reader` and a real control plane stand in. It must not end with bad usage or input.

mod prose;

use std::path::{Path, PathBuf};
use std::process::Command;

use podfate_data::Version;
use podfate_harness::hooks::Stage;
use podfate_harness::install;
use podfate_harness::plane::Plane;
use podfate_harness::served::Site;
use podfate_harness::suite::Suite;

use crate::support::{Desk, objects, repository, shell_in};

fn pages() -> impl Iterator<Item = PathBuf> {
    let roots =
        ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "docs", "examples", "policies", "deploy"];
    let files = roots.into_iter().flat_map(|root| walkdir::WalkDir::new(repository().join(root))).flatten();
    files.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|end| end == "md"))
}

/// Each line of each block in `language`, with its page.
fn lines_in(language: &str) -> Vec<(PathBuf, String)> {
    let lines = |page: PathBuf| {
        let text = std::fs::read_to_string(&page).unwrap().replace("\\\n", " ");
        let blocks =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(&format!("{language}\n")));
        blocks.flat_map(str::lines).map(|line| (page.clone(), line.to_owned())).collect::<Vec<_>>()
    };
    pages().flat_map(lines).collect()
}

#[cfg(unix)]
#[test]
fn each_console_block_runs_as_shown() {
    let (scratch, mut ran, mut count) = (Desk::with(&[]), None, 0);
    for (page, line) in lines_in("console") {
        if let Some(command) = line.strip_prefix("$ ") {
            let scratch = format!("{}/", scratch.path().display());
            let command = command.replace("/tmp/", &scratch);
            let code = command.split_once("# exit ").map_or(0, |(_, code)| code.parse().unwrap());
            ran = Some(shell_in(page.parent().unwrap(), &command).exits(code));
            count += 1;
        } else if line.trim() != "…" {
            ran = ran.map(|ran| ran.says(&line));
        }
    }
    assert!(count > 10);
}

/// These build, install or need a node's kubelet. `.ci/run` and the tests of the harness and the chart do their work.
const NOT_RUN: [&str; 8] = [
    "cargo ",
    "PARSER=",
    "helm install",
    "kubectl krew",
    "kubectl debug",
    "kubectl cp",
    "kubectl exec",
    "kubectl delete",
];

#[cfg(unix)]
#[test]
#[ignore = "needs helm, kustomize and a real control plane"]
fn each_other_command_runs() -> anyhow::Result<()> {
    let (desk, site, plane) = (Desk::with(&[]), Site::new()?, Plane::start(Version::DEFAULT, &[])?);
    let stage = Stage::set(&Suite::open(Path::new("incident-apparmor-dropped"))?, 0)?;
    let (root, own) = (repository(), site.path(""));
    desk.expect(
        &format!("cp -r '{0}/tests/reader/.' '{0}/policies' '{1}'/tls.* .", root.display(), own.display()),
        0,
        "",
    );
    desk.write("ca.pem", std::fs::read(site.path("ca.crt"))?);
    desk.write("cluster/webhooks.yaml", &stage.cluster);
    desk.expect("podfate apparmor generate --preset nvidia --name gpu > gpu.profile", 0, "");
    let stored = ["cluster/webhooks.yaml", "cluster/nodes.yaml", "job.yaml", "event.yaml"];
    plane.load(&stored.map(|name| objects(&desk.read(name))).concat())?;
    let mut kubeconfig = objects(&std::fs::read_to_string(plane.kubeconfig())?).remove(0);
    kubeconfig.items_of_mut("contexts")[0].set("name", "staging");
    kubeconfig.set("current-context", "staging");
    desk.write("kubeconfig", kubeconfig.to_string());
    let [helm, kustomize] = [install::helm()?, install::kustomize()?].map(|tool| tool.with_file_name(""));
    let tools = [install::kubernetes(Version::DEFAULT)?, helm, kustomize].map(|folder| folder.display().to_string());

    let mut lines = lines_in("sh");
    lines.retain(|(_, line)| !NOT_RUN.iter().any(|start| line.starts_with(start)));
    lines.sort_by(|a, b| a.0.cmp(&b.0));
    let inline = prose::commands();
    assert!(lines.len() > 30 && inline.len() > 20);
    lines.extend(inline);
    let (address, mut server) = (site.address.to_string(), None);
    for (page, line) in lines {
        let line =
            line.replace("127.0.0.1:8443", &address).replace("localhost:9443", &address).replace("/host", "host");
        let line = line.replace("~/.zfunc/", "").replace("/usr/local/share/man/man1/", "");
        if let Some(arguments) = line.strip_prefix("podfate serve ") {
            desk.expect(&format!("cp -r policies '{}'", own.display()), 0, "");
            drop(server.take());
            server =
                Some(site.start(Command::new(env!("CARGO_BIN_EXE_podfate")).arg("serve").args(arguments.split(' ')))?);
            continue;
        }
        let ran = shell_in(desk.path(), &format!("PATH='{}':$PATH; {line}", tools.join(":")));
        assert!(matches!(ran.code, 0 | 1 | 3), "{}: {line}\n{ran:?}", page.display());
    }
    Ok(())
}

#[test]
fn each_link_leads_to_a_page_and_a_heading() {
    let anchor = |line: &str| -> String {
        let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || *c == '-').collect()
    };
    let mut count = 0;
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            let is_there =
                heading.is_empty() && target.exists() || std::fs::read_to_string(target).is_ok_and(has_heading);
            assert!(is_there, "{}: {link}", page.display());
            count += 1;
        }
    }
    assert!(count > 50);
}
