//! The result of a scan as plain data: by cause, and under each cause by owner. It is safe to print.

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::{ObjectKey, Text, Version};
use podfate_finding::{Id, Severity, Verdict};

use crate::exit::Exit;
use crate::report::{Diagnostic, Excuse, Judged};

/// All that a scan has found.
pub(crate) struct Summary {
    /// The version of Kubernetes that it judges by.
    pub(crate) version: Version,
    /// The planned change, in a few words.
    pub(crate) change: Option<String>,
    /// How many pods the workloads have now.
    pub(crate) pods: usize,
    /// How many workloads have each verdict.
    pub(crate) verdicts: BTreeMap<Verdict, usize>,
    /// The causes, those without an excuse first.
    pub(crate) causes: BTreeMap<Cause, Owners>,
    /// The owners that have an error without an excuse.
    pub(crate) broken: BTreeSet<ObjectKey>,
    /// Sentences on what was not scanned, and on what was excused.
    pub(crate) remarks: Vec<String>,
    pub(crate) exit: Exit,
}

/// Who objects, and how.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause {
    pub(crate) excuse: Option<Excuse>,
    pub(crate) severity: Severity,
    pub(crate) id: Id,
    pub(crate) actor: Text,
}

/// The workloads that one cause concerns.
#[derive(Default)]
pub(crate) struct Owners {
    /// How many they are.
    pub(crate) count: usize,
    /// They, by the help for them. A workload that needs several cures is under each.
    pub(crate) by_help: BTreeMap<Option<String>, Vec<Owner>>,
}

/// A workload, with the findings that have one cause and one help.
pub(crate) struct Owner {
    pub(crate) key: ObjectKey,
    pub(crate) pods: usize,
    /// The message of the first.
    pub(crate) message: String,
    /// How many others there are.
    pub(crate) more: usize,
}

impl Summary {
    pub(super) fn new(version: Version, change: Option<String>) -> Summary {
        let (pods, verdicts, causes, broken, remarks, exit) = Default::default();
        Summary { version, change, pods, verdicts, causes, broken, remarks, exit }
    }

    /// Adds a workload that has so many `pods`, and calls for `exit`.
    pub(super) fn add(&mut self, judged: &Judged, pods: usize, exit: Exit) {
        let key = &judged.fate.subject;
        *self.verdicts.entry(judged.fate.verdict()).or_default() += 1;
        (self.pods, self.exit) = (self.pods + pods, self.exit.max(exit));
        let mut own = BTreeMap::<Cause, BTreeMap<Option<String>, Owner>>::new();
        for finding in judged.diagnostics.iter().filter(|finding| finding.severity != Severity::Note) {
            let Diagnostic { excuse, severity, id, actor, help, message, .. } = finding;
            let cause = Cause { excuse: excuse.clone(), severity: *severity, id: *id, actor: actor.as_str().into() };
            let first = || Owner { key: key.clone(), pods, message: message.clone(), more: 0 };
            own.entry(cause).or_default().entry(help.clone()).and_modify(|owner| owner.more += 1).or_insert_with(first);
        }
        for (cause, by_help) in own {
            if cause.excuse.is_none() && cause.severity == Severity::Error {
                self.broken.insert(key.clone());
            }
            let owners = self.causes.entry(cause).or_default();
            owners.count += 1;
            by_help.into_iter().for_each(|(help, owner)| owners.by_help.entry(help).or_default().push(owner));
        }
    }
}
