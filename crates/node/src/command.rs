//! Command lines: those of running processes, and those that units would start.

use crate::root::{Root, file_name};
use crate::{FoundBy, systemd};

const MAX_COMMAND_LINE: u64 = 64 << 10;

/// A program and its arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command(pub(crate) Vec<String>);

impl Command {
    pub(crate) fn program(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    /// Every value of a flag with one of these names. Go programs take one dash or two.
    pub(crate) fn values<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.0.iter().enumerate().filter_map(move |(index, word)| {
            let flag = word.strip_prefix('-')?.trim_start_matches('-');
            match flag.split_once('=') {
                Some((name, value)) => names.contains(&name).then_some(value),
                None => self.0.get(index + 1).map(String::as_str).filter(|_| names.contains(&flag)),
            }
        })
    }

    /// The last value of a flag with one of these names.
    pub(crate) fn flag(&self, names: &[&str]) -> Option<String> {
        self.values(names).last().map(String::from)
    }

    /// The part that starts `program`, past wrappers such as `env` and `sh -c`.
    pub(crate) fn unwrapped(self, program: &str) -> Command {
        let is_shell = matches!(file_name(self.program()), "sh" | "bash");
        let all = if is_shell { self.0.iter().flat_map(|script| words(script)).collect() } else { self.0 };
        let start = all.iter().position(|word| !word.contains('=') && file_name(word) == program);
        Command(all.into_iter().skip(start.unwrap_or_default()).collect())
    }
}

/// Splits at white space outside quotes, and takes quotes and backslashes away.
pub(crate) fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

/// What runs on a node, or would.
pub(crate) struct Programs<'a> {
    root: &'a Root,
    /// Each with its id.
    processes: Vec<(u32, Command)>,
}

impl<'a> Programs<'a> {
    pub(crate) fn new(root: &'a Root) -> Programs<'a> {
        let mut ids: Vec<u32> = root.names("/proc").iter().flatten().filter_map(|name| name.parse().ok()).collect();
        ids.sort_unstable();
        // Processes end while they are read, so a failure here is no news.
        let lines =
            ids.iter().filter_map(|id| Some((*id, root.bytes(&format!("/proc/{id}/cmdline"), MAX_COMMAND_LINE).ok()?)));
        Programs { root, processes: lines.map(|(id, line)| (id, process(&String::from_utf8_lossy(&line)))).collect() }
    }

    /// The processes of `program`, by rising id.
    pub(crate) fn running(&self, program: &str) -> impl Iterator<Item = &Command> {
        self.processes.iter().map(|(_, command)| command).filter(move |command| file_name(command.program()) == program)
    }

    /// The `PATH` of the processes of `program`, joined. Nothing else of their environment is kept.
    pub(crate) fn search_path(&self, program: &str) -> Option<String> {
        let path = |(id, _): &(u32, Command)| {
            let environment = self.root.bytes(&format!("/proc/{id}/environ"), MAX_COMMAND_LINE).ok()?;
            String::from_utf8_lossy(&environment)
                .split('\0')
                .find_map(|set| Some(set.strip_prefix("PATH=")?.to_owned()))
        };
        let own = self.processes.iter().filter(|(_, command)| file_name(command.program()) == program);
        Some(own.filter_map(path).collect::<Vec<_>>().join(":")).filter(|joined| !joined.is_empty())
    }

    /// How `program` was started, or else how the first of `units` would start it.
    pub(crate) fn find(&self, program: &str, units: &[&str]) -> Option<(Command, FoundBy)> {
        let running = self.running(program).next().map(|command| (command.clone(), FoundBy::Process));
        let unit = || units.iter().find_map(|unit| systemd::command(self.root, unit));
        running.or_else(|| Some((unit()?.unwrapped(program), FoundBy::Unit)))
    }
}

/// A process that has rewritten its title, as k3s does, shows one string with spaces.
fn process(line: &str) -> Command {
    let line = line.trim_end_matches('\0');
    Command(if line.contains('\0') { line.split('\0').map(String::from).collect() } else { words(line) })
}
