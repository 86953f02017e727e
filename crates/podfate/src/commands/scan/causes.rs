//! A scan as text: by cause, and under each cause by owner.

use std::collections::BTreeMap;

use podfate_data::Version;
use podfate_finding::{Id, Severity, Verdict};

use crate::output::printable;
use crate::report::Judged;
use crate::report::text::{Mark, Style};

/// Appended to a finding that holds without `--with` or `--kube-version` too.
pub(super) const ALREADY: &str = " (already so today)";
const OWNERS_SHOWN: usize = 10;

#[derive(Default)]
struct Cause {
    help: Option<String>,
    /// A line for each owner.
    owners: Vec<String>,
}

#[derive(Default)]
pub(super) struct Causes {
    causes: BTreeMap<(bool, Severity, Id, String), Cause>,
    verdicts: BTreeMap<Verdict, usize>,
    pods: usize,
}

impl Causes {
    /// `old` are the indices of the findings that hold without `--with` or `--kube-version` too.
    pub(super) fn add(&mut self, judged: Judged, old: &[usize], pods: usize) {
        let Judged { fate, diagnostics, .. } = judged;
        *self.verdicts.entry(fate.verdict()).or_default() += 1;
        self.pods += pods;
        let mut own = BTreeMap::<_, Vec<_>>::new();
        for (index, finding) in
            diagnostics.into_iter().enumerate().filter(|(_, finding)| finding.severity != Severity::Note)
        {
            own.entry((old.contains(&index), finding.severity, finding.id, finding.actor.clone()))
                .or_default()
                .push(finding);
        }
        for (key, findings) in own {
            let (cause, Some(first)) = (self.causes.entry(key).or_default(), findings.first()) else { continue };
            let more = if findings.len() > 1 { format!(", and {} more", findings.len() - 1) } else { String::new() };
            let count = if pods == 1 { "1 pod".into() } else { format!("{pods} pods") };
            cause.owners.push(format!("{} ({count}): {}{more}", fate.subject, first.message));
            cause.help = cause.help.take().or_else(|| first.help.clone());
        }
    }

    pub(super) fn text(&self, style: Style, version: Version) -> String {
        let (mut text, bold) = (String::new(), anstyle::Style::new().bold());
        let shown = if style.verbose { usize::MAX } else { OWNERS_SHOWN };
        for ((is_old, severity, id, actor), cause) in &self.causes {
            let heading = format!(
                "{}[{id}]: {actor}, for {} of the workloads{}",
                severity.name(),
                cause.owners.len(),
                if *is_old { ALREADY } else { "" }
            );
            text += &(style.paint(bold, &printable(&heading)) + "\n");
            let mark = if *severity == Severity::Error { Mark::Stopped } else { Mark::Unknown };
            text.extend(cause.owners.iter().take(shown).map(|owner| style.line(1, mark, owner)));
            if cause.owners.len() > shown {
                text += &style.line(1, Mark::Remark, &format!("{} more, which -v shows", cause.owners.len() - shown));
            }
            text.extend(cause.help.iter().map(|help| format!("  = help: {}\n", printable(help))));
            text.push('\n');
        }
        let verdicts: String =
            self.verdicts.iter().map(|(verdict, count)| format!(", {}: {count}", verdict.name())).collect();
        let workloads: usize = self.verdicts.values().sum();
        text + &style
            .paint(bold, &format!("Kubernetes {version}, pods: {}, workloads: {workloads}{verdicts}", self.pods))
            + "\n"
    }
}
