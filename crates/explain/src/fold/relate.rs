//! One finding for each cause: joins what is said of one pod, and leaves out the symptoms of a cause that is shown.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use podfate_finding::{Id, Severity};

use super::{Folded, MOST_CAUSES, MOST_TRACKED, remember};
use crate::reading::{Distance, Reading};

/// The letters of generated names (`alphanums`, apimachinery/pkg/util/rand).
const GENERATED: &str = "bcdfghjklmnpqrstvwxz2456789";

pub(super) fn one_for_each_cause(folded: Vec<Folded>) -> Vec<Folded> {
    let folded = joined(folded, |one| {
        let mut subjects = one.subjects.clone();
        subjects.sort();
        let table = if subjects.is_empty() { one.reading.table } else { 0 };
        one.reading.rank.map(|_| (one.reading.id, one.reading.headline.clone(), subjects, table))
    });
    joined(without_symptoms(folded), |one| {
        let Reading { id, distance, headline, sort, .. } = &one.reading;
        (*distance != Distance::Cause).then(|| (*id, one.severity(), *distance, headline.clone(), sort.clone()))
    })
}

/// The name of a subject that is a pod, without what its controller appended.
pub(super) fn workload(subject: &str) -> Option<&str> {
    let mut name = subject.strip_prefix("pod ")?;
    let is_appended = |part: &str| {
        part.chars().all(|c| c.is_ascii_digit()) || part.len() >= 5 && part.chars().all(|c| GENERATED.contains(c))
    };
    while let Some((start, _)) = name.rsplit_once('-').filter(|(_, last)| is_appended(last)) {
        name = start;
    }
    Some(name)
}

/// Makes one of those that have the same key.
fn joined<K: Eq + Hash>(folded: Vec<Folded>, key: impl Fn(&Folded) -> Option<K>) -> Vec<Folded> {
    let (mut kept, mut positions) = (Vec::<Folded>::new(), HashMap::<K, usize>::new());
    for one in folded {
        match key(&one).map(|key| positions.entry(key)) {
            Some(Entry::Occupied(position)) => kept[*position.get()].join(one),
            Some(Entry::Vacant(position)) => {
                position.insert(kept.len());
                kept.push(one);
            }
            None => kept.push(one),
        }
    }
    kept
}

impl Folded {
    fn join(&mut self, mut other: Folded) {
        if other.reading.rank < self.reading.rank {
            std::mem::swap(self, &mut other);
        }
        self.count += other.count - usize::from(self.first_line == other.first_line);
        // Of one pod, the last word counts.
        if self.reading.rank.is_none() {
            self.waiting.append(&mut other.waiting);
        } else if other.last_line > self.last_line {
            self.waiting = other.waiting;
        }
        self.first_line = self.first_line.min(other.first_line);
        self.last_line = self.last_line.max(other.last_line);
        self.reading.severity = self.reading.severity.min(other.reading.severity);
        self.add_details(other.reading.details, other.first_line);
        let lesser = self.reading.likely.split_off(self.reading.likely.len().min(1));
        let mut others = other.reading.likely.into_iter();
        for cause in others.next().into_iter().chain(lesser).chain(others) {
            remember(&mut self.reading.likely, cause, MOST_CAUSES);
        }
        other.subjects.into_iter().for_each(|subject| remember(&mut self.subjects, subject, MOST_TRACKED));
    }

    fn workloads(&self) -> impl Iterator<Item = &str> {
        self.subjects.iter().filter_map(|subject| workload(subject))
    }
}

fn without_symptoms(mut folded: Vec<Folded>) -> Vec<Folded> {
    let causes = cause_of_each(&folded);
    for (symptom, cause) in causes.iter().enumerate().filter_map(|(symptom, cause)| Some((symptom, (*cause)?))) {
        let is_news = matches!(folded[symptom].reading.distance, Distance::Exit | Distance::Signal | Distance::Restart)
            && folded[symptom].reading.id != folded[cause].reading.id
            || folded[symptom].reading.distance == Distance::GaveUp;
        if is_news && folded[cause].symptom.is_none() {
            folded[cause].symptom = Some(folded[symptom].message().0);
        }
    }
    folded.into_iter().zip(causes).filter(|(_, cause)| cause.is_none()).map(|(one, _)| one).collect()
}

/// For each symptom, the position of the nearest thing that accounts for it.
fn cause_of_each(folded: &[Folded]) -> Vec<Option<usize>> {
    // The lists hold one of each kind, which keeps the search short among thousands of findings.
    let kind = |one: &Folded| (one.reading.id, one.reading.distance, one.severity(), one.workloads().next().is_some());
    let note = |list: &mut Vec<usize>, position: usize| {
        if list.iter().all(|known| kind(&folded[*known]) != kind(&folded[position])) {
            list.push(position);
        }
    };
    let (mut all, mut unnamed, mut by_workload) = (Vec::new(), Vec::new(), HashMap::<&str, Vec<usize>>::new());
    for (position, one) in folded.iter().enumerate() {
        note(&mut all, position);
        if one.workloads().next().is_none() {
            note(&mut unnamed, position);
        }
        one.workloads().for_each(|name| note(by_workload.entry(name).or_default(), position));
    }
    let cause_of = |symptom: &Folded| {
        let candidates: Vec<usize> = match symptom.workloads().next() {
            _ if symptom.reading.distance == Distance::Cause => return None,
            Some(name) => by_workload.get(name).into_iter().flatten().chain(&unnamed).copied().collect(),
            None => all.clone(),
        };
        let causes = candidates.into_iter().filter(|cause| accounts_for(&folded[*cause], symptom));
        causes.min_by_key(|cause| folded[*cause].reading.distance)
    };
    folded.iter().map(cause_of).collect()
}

fn accounts_for(cause: &Folded, symptom: &Folded) -> bool {
    let (id, seen) = (cause.reading.id, symptom.reading.id);
    if cause.reading.distance >= symptom.reading.distance {
        return false;
    }
    let is_error = cause.severity() == Severity::Error;
    match symptom.reading.distance {
        Distance::Cause => false,
        Distance::Vague => {
            id == seen
                || [id, seen].iter().all(|id| id.name().starts_with("webhook-"))
                || match seen {
                    Id::CrdMissing => id == Id::ApiRemoved,
                    Id::ClaimUnbound => id == Id::AccessModeUnsupported,
                    Id::MountFails => {
                        matches!(id, Id::ConfigMissing | Id::CsiDriverMissing | Id::MultiAttach | Id::ClaimUnbound)
                            || id == Id::LimitTooLow
                    }
                    Id::ConfigMissing | Id::SandboxFails => is_error && stops_a_container(id),
                    Id::Evicted | Id::DeviceUnavailable => id == Id::NodeRejectsPod,
                    Id::NodeRejectsPod => id == Id::DeviceUnavailable,
                    _ => false,
                }
        }
        Distance::Exit => is_error && ends_a_program(id),
        Distance::Signal | Distance::Restart | Distance::Unready => {
            is_error && (ends_a_program(id) || matches!(id, Id::ProbeFails | Id::CrashLoop | Id::Evicted))
        }
        Distance::GaveUp | Distance::Waited => is_error,
    }
}

/// Whether the kubelet or the runtime fails so while it creates a container.
fn stops_a_container(id: Id) -> bool {
    matches!(
        id,
        Id::AppArmorDisabled
            | Id::AppArmorProfileMissing
            | Id::DeviceUnavailable
            | Id::EnvironmentInvalid
            | Id::LimitTooLow
            | Id::MountFails
            | Id::NodeFeatureMissing
            | Id::ProgramFails
            | Id::RunAsNonRoot
            | Id::SandboxFails
            | Id::SeccompProfileMissing
            | Id::SysctlForbidden
    )
}

fn ends_a_program(id: Id) -> bool {
    stops_a_container(id)
        || matches!(
            id,
            Id::AppArmorDenied
                | Id::GpuOutOfMemory
                | Id::OomKilled
                | Id::PodNetworkFails
                | Id::ServiceLinkClash
                | Id::SharedMemorySmall
        )
}
