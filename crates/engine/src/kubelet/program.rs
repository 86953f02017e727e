//! Whether a container's program runs: its command, its working folder and its postStart hook.

use podfate_cluster::redaction;
use podfate_data::go::Quoted;
use podfate_data::pod::{self, Container};
use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id, Remedy};
use podfate_node::Facts;

use super::launch::{Launch, effective, is_relative, items, path_parts};
use super::layout::{Entry, Layout, Mount};
use super::written::{self, File};

pub(super) fn check(launch: &mut Launch) {
    for container in pod::containers(launch.spec()) {
        working_folder(launch, container);
        command(launch, container, &container.fields["command"][0], &|| container.pointer().key("command").index(0));
        post_start(launch, container);
    }
}

/// runc makes a working folder that is missing (`validateProcessSpec`, utils_linux.go, and `prepareRootfs`,
/// libcontainer/rootfs_linux.go).
fn working_folder(launch: &mut Launch, container: Container) {
    let (folder, place) = (container.fields["workingDir"].str(), || container.pointer().key("workingDir"));
    if folder.is_empty() {
        return;
    } else if is_relative(folder) {
        launch.refuse_unless_crio(Id::ProgramFails, "Cwd must be an absolute path", place(), "Begin it with a slash.");
        return;
    }
    let (layout, parts) = (Layout::of(launch.spec(), container), path_parts(folder));
    let why = match layout.at(launch, &Facts::default(), &parts) {
        Entry::File(_) | Entry::BelowFile => "not a directory",
        Entry::Absent if layout.around(&parts).is_some_and(Mount::is_read_only) => "read-only file system",
        _ => return,
    };
    let words = format!("the working folder {folder} cannot be made: {why}");
    launch.refuse(Id::ProgramFails, &words, place(), "Name a folder that the volume has, or one outside it.");
}

/// The kubelet kills a container whose postStart hook fails (`startContainer`,
/// pkg/kubelet/kuberuntime/kuberuntime_container.go), and runs no `tcpSocket` (pkg/kubelet/lifecycle/handlers.go).
fn post_start(launch: &mut Launch, container: Container) {
    let Some(hook) = container.fields["lifecycle"].get("postStart") else { return };
    let place = || container.pointer().key("lifecycle").key("postStart");
    let is_declared = |name: &str| container.fields["ports"].items().iter().any(|port| port["name"] == name);
    if hook.has("tcpSocket") {
        let words = "its postStart hook fails, since the kubelet cannot run a tcpSocket handler";
        launch.refuse(Id::ProgramFails, words, place().key("tcpSocket"), "Use exec, httpGet or sleep.");
    } else if let Some(name) = hook["httpGet"]["port"].as_str().filter(|name| !is_declared(name)) {
        let words = format!("its postStart hook fails, since the container has no port named {name}");
        launch.refuse(Id::ProgramFails, &words, place().key("httpGet").key("port"), "Give the port's number.");
    }
    command(launch, container, &hook["exec"]["command"][0], &|| place().key("exec").key("command").index(0));
}

fn command(launch: &mut Launch, container: Container, program: &Value, place: &dyn Fn() -> Pointer) {
    let Some(program) = program.as_str().filter(|text| !text.contains("$(") && !redaction::is_marker(program)) else {
        return;
    };
    if program.is_empty() {
        let words = "exec: \"\": executable file not found";
        launch.refuse(Id::ProgramFails, words, place(), "Name a program, or leave command out for the image's own.");
        return;
    }
    if program.contains(' ') && !program.contains('\\') {
        let message =
            format!("no shell splits the command of {}, so its first item must be a file's name", container.name());
        let help = "Make each word an item of its own, or run it with [sh, -c, ...].";
        launch.findings.push(Finding::warning(Id::ProgramFails, message).at(place(), "holds a space").help(help));
    }
    let folder = if program.starts_with('/') { "/" } else { container.fields["workingDir"].str() };
    if !program.contains('/') {
        search_path(launch, container);
    } else if folder.starts_with('/') {
        in_volume(launch, container, &format!("{folder}/{program}"), place);
    }
}

/// A container's own `PATH` replaces the image's, and nothing expands `$PATH` in it.
fn search_path(launch: &mut Launch, container: Container) {
    let mut paths = items(container.fields, "env").filter(|(_, variable)| variable["name"] == "PATH");
    let Some((index, variable)) = paths.next().filter(|_| paths.next().is_none()) else { return };
    let (value, place) = (variable["value"].str(), container.pointer().key("env").index(index));
    let help = "Write out the whole PATH, or give the program's full name.";
    if value.is_empty() && !variable.has("valueFrom") {
        launch.refuse(Id::ProgramFails, "executable file not found in $PATH, which is empty", place, help);
    } else if value.split(':').any(|part| matches!(part, "$PATH" | "${PATH}" | "$(PATH)"))
        && !value.split(':').any(|part| matches!(part, "/bin" | "/usr/bin"))
    {
        let message = format!(
            "nothing expands the image's PATH into that of {}, so its program may not be found",
            container.name()
        );
        launch.findings.push(Finding::warning(Id::ProgramFails, message).at(place, "").help(help));
    }
}

fn in_volume(launch: &mut Launch, container: Container, program: &str, place: &dyn Fn() -> Pointer) {
    let (layout, parts) = (Layout::of(launch.spec(), container), path_parts(program));
    let Some(mount) = layout.around(&parts) else { return };
    let words = |why: &str| format!("exec: {}: {why}", Quoted(&format!("/{}", parts.join("/"))));
    let why = match layout.at(launch, &Facts::default(), &parts) {
        // Whichever keys an object that was not given has, they get the volume's mode.
        Entry::Unknown if mount.fields["subPathExpr"].is_empty() && written::has_no_program(mount.volume) => {
            "permission denied, since no file of the volume has a mode such as 0755"
        }
        Entry::Unknown | Entry::File(None) => return,
        Entry::File(Some(file)) if !may_run(launch.spec(), &container, &file) => {
            let volume = Pointer::new("/spec/volumes").index(mount.volume_index);
            let source = written::source(mount.volume).filter(|_| !file.has_own_mode);
            let path = source.map_or_else(place, |(field, _)| volume.key(field).key("defaultMode"));
            let help = "Give the file the mode 0755, or have its interpreter run it.";
            let finding = launch.refuse(
                Id::ProgramFails,
                &words(&format!("permission denied, by the mode {:04o}", file.mode)),
                path,
                help,
            );
            // Whoever may read the files may run them.
            let runnable = file.mode | (file.mode & 0o444) >> 2;
            finding.remedy = source.filter(|_| runnable != file.mode).map(|_| Remedy::Set(runnable.into()));
            return;
        }
        Entry::File(Some(file)) => return script(launch, &file, &words, place()),
        Entry::Folder => "is a directory",
        Entry::Absent | Entry::BelowFile => "no such file or directory",
    };
    let help = format!(
        "The volume at {} hides what the image has there. Put an executable program in it, or mount it elsewhere.",
        mount.path()
    );
    launch.refuse(Id::ProgramFails, &words(why), place(), &help);
}

/// The files belong to root, and to the `fsGroup`, which may read them (`SetVolumeOwnership`,
/// pkg/volume/volume_linux.go). Another user keeps `DAC_OVERRIDE` until its program starts, and then must read a script.
fn may_run(spec: &Value, container: &Container, file: &File) -> bool {
    let group = (file.mode >> 3) | if spec["securityContext"].has("fsGroup") { 4 } else { 0 };
    let (rights, context) = (file.mode | group, &container.fields["securityContext"]);
    let lists = |list: &str| {
        context["capabilities"][list]
            .strs()
            .any(|name| ["ALL", "DAC_OVERRIDE"].iter().any(|it| it.eq_ignore_ascii_case(name)))
    };
    let overrides = !lists("drop") || lists("add") || context["privileged"].is_true();
    let may_read = rights & 4 != 0 || !file.content().is_some_and(|content| content.starts_with(b"#!"));
    let may_be_root = effective(spec, container, "runAsUser").0.int() == 0;
    file.mode & 0o111 != 0 && (may_be_root || may_read && (overrides || rights & 1 != 0))
}

/// Linux runs text only if its first line names an interpreter (fs/binfmt_script.c). No message quotes the file.
fn script(launch: &mut Launch, file: &File, words: &dyn Fn(&str) -> String, place: Pointer) {
    if file.is_left_out() {
        let message = format!("whether {} runs depends on its first line, which was left out", file.path);
        let name = file.path.as_str();
        let gap = Finding::gap(Id::ProgramFails, message)
            .at(place, "")
            .help(format!("Give its ConfigMap or Secret among the inputs, or pass --assume-pass {name}."));
        return launch.findings.push(gap.waived_by(name, format!("the mounted program {name} starts")));
    }
    let Some(content) = file.content() else {
        let message = format!("not checked that {} is a program or starts with #!", file.path);
        return launch.findings.push(Finding::note(Id::NotChecked, message).at(place, ""));
    };
    let Some(text) = std::str::from_utf8(&content).ok().filter(|text| !text.contains('\0')) else { return };
    let line = text.split('\n').next().unwrap_or_default();
    match line
        .strip_prefix("#!")
        .map(|rest| Vec::from_iter(rest.split([' ', '\t']).filter(|word| !word.is_empty())))
        .as_deref()
    {
        None => {
            launch.refuse(
                Id::ProgramFails,
                &words("exec format error"),
                place,
                "Begin the script with a line such as #!/bin/sh.",
            );
        }
        Some([name] | ["/usr/bin/env", name]) if name.ends_with('\r') => {
            let words = words("no such file or directory, since its first line ends with a carriage return");
            launch.refuse(Id::ProgramFails, &words, place, "Save the script with Unix line ends.");
        }
        Some(_) => {}
    }
}
