//! A scan's summary as text and as Markdown.

use podfate_finding::{Severity, counted, some_of};

use super::summary::{Cause, Owner, Owners, Summary};
use crate::exit::Exit;
use crate::output::printable;
use crate::report::Excuse;
use crate::report::markdown::{self, MOST_LISTED, code};
use crate::report::text::{Mark, Style};

/// Without `-v`, a cause shows so many cures, and each cure so many owners.
const MOST_SHOWN: usize = 10;

impl Owner {
    /// `Deployment ml/web (2 pods): what happens, and 3 more`, on one line.
    pub(crate) fn line(&self) -> String {
        let pods = if self.pods == 0 { "no pod now".into() } else { counted(self.pods, "pod") };
        let words: Vec<_> = self.message.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let more = if self.more > 0 { format!(", and {} more", self.more) } else { String::new() };
        format!("{} ({pods}): {}{more}", self.key, words.join(" "))
    }
}

impl Cause {
    /// `error[pod-security]: PodSecurity, for 2 of the workloads`.
    pub(crate) fn heading(&self, owners: &Owners) -> String {
        let Cause { severity, id, actor, excuse } = self;
        let excuse = excuse.as_ref().map(|excuse| format!(" ({excuse})")).unwrap_or_default();
        format!("{}[{id}]: {actor}, for {} of the workloads{excuse}", severity.name(), owners.count)
    }
}

impl Summary {
    /// `Kubernetes 1.34, pods: 3, workloads: 2, denied: 2`.
    pub(crate) fn counts(&self) -> String {
        let verdicts: String =
            self.verdicts.iter().map(|(verdict, count)| format!(", {}: {count}", verdict.name())).collect();
        let workloads: usize = self.verdicts.values().sum();
        format!("Kubernetes {}, pods: {}, workloads: {workloads}{verdicts}", self.version, self.pods)
    }

    /// What the planned change breaks, if there is one.
    pub(crate) fn outcome(&self) -> Option<String> {
        let names: Vec<_> = self.broken.iter().map(ToString::to_string).collect();
        let is_excused = |cause: &Cause| {
            cause.severity == Severity::Error && cause.excuse.as_ref().is_some_and(|excuse| *excuse != Excuse::Today)
        };
        let effect = match (names.len(), self.exit) {
            (0, Exit::Fine) if self.causes.keys().any(is_excused) => {
                "breaks only what is waived or in the baseline".into()
            }
            (0, Exit::Fine) => "breaks no workload".into(),
            (0, _) => "breaks no workload that podfate is sure of".into(),
            (count, _) => format!("breaks {}: {}", counted(count, "workload"), some_of(&names)),
        };
        self.change.as_ref().map(|change| format!("the change ({change}) {effect}"))
    }

    pub(super) fn to_text(&self, style: Style) -> String {
        let bold = |line: &str| style.paint(anstyle::Style::new().bold(), &printable(line)) + "\n";
        let most = if style.verbose { usize::MAX } else { MOST_SHOWN };
        let rest = |count: usize, what: &str| {
            (count > most).then(|| style.line(1, Mark::Remark, &format!("{} more{what}, which -v shows", count - most)))
        };
        let mut text = String::new();
        for (cause, owners) in self.causes.iter().filter(|(it, _)| style.verbose || it.excuse != Some(Excuse::Baseline))
        {
            text += &bold(&cause.heading(owners));
            let mark = if cause.severity == Severity::Error { Mark::Stopped } else { Mark::Unknown };
            for (help, owners) in by_help(owners).into_iter().take(most) {
                text.extend(owners.iter().take(most).map(|owner| style.line(1, mark, &owner.line())));
                text.extend(rest(owners.len(), ""));
                for (index, line) in help.iter().flat_map(|help| help.lines()).enumerate() {
                    text += &format!("{:>10}{}\n", if index == 0 { "= help: " } else { "" }, printable(line));
                }
            }
            text.extend(rest(owners.by_help.len(), " cures"));
            text.push('\n');
        }
        text.extend(self.remarks.iter().cloned().chain(self.outcome()).map(|line| format!("{}\n", printable(&line))));
        text + &bold(&self.counts())
    }

    pub(super) fn to_markdown(&self) -> String {
        let section = |(cause, owners): (&Cause, &Owners)| {
            let mut section = format!("#### {}\n\n", code(&cause.heading(owners)));
            let cures = by_help(owners);
            // One section must fit a page, so its lines are shared among the cures.
            let most = (2 * MOST_LISTED / cures.len().max(1)).clamp(2, MOST_LISTED);
            for (help, owners) in cures.into_iter().take(MOST_LISTED) {
                section.extend(owners.iter().take(most).map(|owner| format!("- {}\n", code(&owner.line()))));
                section.extend((owners.len() > most).then(|| format!("- and {} more\n", owners.len() - most)));
                section.extend(help.iter().map(|help| format!("  - help: {}\n", code(help))));
            }
            section + &markdown::rest(owners.by_help.len())
        };
        let shown = self.causes.iter().filter(|(cause, _)| cause.excuse != Some(Excuse::Baseline));
        let remarks: Vec<_> = self.remarks.iter().cloned().chain(self.outcome()).collect();
        markdown::page(self.exit, &self.counts(), &remarks, &shown.map(section).collect::<Vec<_>>())
    }
}

/// The cure for most workloads first. Those without a help come last, so that no other's seems to be theirs.
fn by_help(owners: &Owners) -> Vec<(&Option<String>, &Vec<Owner>)> {
    let mut cures: Vec<_> = owners.by_help.iter().collect();
    cures.sort_by_key(|(help, owners)| (help.is_none(), std::cmp::Reverse(owners.len())));
    cures
}
