//! The command that a systemd service starts.

use std::collections::{BTreeMap, HashMap};

use crate::command::{Command, words};
use crate::root::Root;

/// A file in an earlier folder hides those of the same name in later ones.
const FOLDERS: [&str; 6] = [
    "/etc/systemd/system",
    "/run/systemd/system",
    "/run/systemd/generator",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/lib/systemd/system",
];

/// Linux starts no longer command.
const MAX_EXPANSION: usize = 2 << 20;

/// Variables by name.
pub(crate) type Environment = HashMap<String, String>;

/// The `ExecStart` of `unit`, after drop-ins and variables; `None` if it is absent or masked.
pub(crate) fn command(root: &Root, unit: &str) -> Option<Command> {
    let mut settings = Vec::new();
    for file in files(root, unit)? {
        settings.extend(service_settings(&root.text_or_empty(&file)));
    }
    // An empty assignment forgets all before it.
    let list = |key: &str| {
        let values: Vec<&str> = settings.iter().filter(|(name, _)| name == key).map(|(_, value)| &**value).collect();
        values.rsplit(|value| value.is_empty()).next().unwrap_or_default().to_vec()
    };
    let mut environment: Environment = list("Environment").into_iter().flat_map(words).filter_map(assignment).collect();
    for pattern in list("EnvironmentFile") {
        for file in root.glob(pattern.trim_start_matches('-')).unwrap_or_default() {
            let lines = logical_lines(&root.text_or_empty(&file));
            environment.extend(lines.iter().filter_map(|line| assignment(words(line).join(" "))));
        }
    }
    Some(expand(list("ExecStart").last()?.trim_start_matches(['-', '@', '+', '!', ':']), &environment))
}

/// The unit's file, then its drop-ins by name.
fn files(root: &Root, unit: &str) -> Option<Vec<String>> {
    let name = format!("{unit}.service");
    let holder = FOLDERS.iter().find(|folder| root.names(folder).is_ok_and(|names| names.contains(&name)));
    let main = holder.map(|folder| format!("{folder}/{name}"));
    let mut drop_ins = BTreeMap::new();
    for folder in FOLDERS {
        for file in root.names(&format!("{folder}/{name}.d")).unwrap_or_default() {
            if file.ends_with(".conf") && !file.starts_with('.') {
                let path = format!("{folder}/{name}.d/{file}");
                drop_ins.entry(file).or_insert(path);
            }
        }
    }
    // A link to /dev/null masks a file.
    let is_masked = |path: &String| {
        root.bytes(path, 1)
            .map_or_else(|error| error.kind() != std::io::ErrorKind::PermissionDenied, |bytes| bytes.is_empty())
    };
    let drop_ins = drop_ins.into_values().filter(|path| !is_masked(path));
    (!main.as_ref().is_some_and(is_masked)).then(|| main.into_iter().chain(drop_ins).collect())
}

fn service_settings(text: &str) -> Vec<(String, String)> {
    let mut in_service = false;
    let setting = |line: String| {
        if line.starts_with('[') {
            in_service = line == "[Service]";
        }
        assignment(line).filter(|_| in_service)
    };
    logical_lines(text).into_iter().filter_map(setting).collect()
}

fn assignment(line: String) -> Option<(String, String)> {
    line.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()))
}

/// The lines that are no comments, with continued ones joined.
pub(crate) fn logical_lines(text: &str) -> Vec<String> {
    let (mut lines, mut current) = (Vec::new(), String::new());
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';'])).chain([""]) {
        match line.strip_suffix('\\') {
            Some(start) => current.extend([start, " "]),
            None => lines.push(std::mem::take(&mut current) + line),
        }
    }
    lines
}

/// `$NAME` as a whole word becomes any number of words; `${NAME}` becomes part of one.
pub(crate) fn expand(line: &str, environment: &Environment) -> Command {
    let mut room = MAX_EXPANSION;
    let mut value = |name: &str| {
        let value = environment.get(name).map(String::as_str).filter(|value| value.len() <= room).unwrap_or_default();
        room -= value.len();
        value
    };
    let mut result = Vec::new();
    for word in words(line) {
        match word.strip_prefix('$').filter(|name| !name.starts_with('{')) {
            Some(name) => result.extend(words(value(name))),
            None => {
                let mut pieces = word.split("${");
                let mut whole = pieces.next().unwrap_or_default().to_owned();
                for (name, rest) in pieces.map(|piece| piece.split_once('}').unwrap_or(("", piece))) {
                    whole.extend([value(name), rest]);
                }
                result.push(whole);
            }
        }
    }
    Command(result)
}
