//! Asks a real server and podfate the same, and groups what differs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use podfate_data::{Value, Version};
use rayon::prelude::*;

use super::CLUSTER;
use super::shrink::shrink;
use crate::compare::{self, Aspect, Difference};
use crate::judge::Judge;
use crate::plane::Plane;
use crate::record::{self, UnfitEdit};
use crate::suite::{Case, documents};

/// How often to ask the API server again. Go's map order puts a given key of a small map first as seldom as one time in
/// eight.
const RETRIES: usize = 40;

/// Cases that differ in the same way.
pub struct Group {
    /// What differs, without indices and values.
    pub symptom: String,
    /// The cases, each with its difference.
    pub cases: Vec<(Case, Difference)>,
}

/// The outcome of a run. An update is left out if its object cannot be stored first.
#[derive(Default)]
pub struct Tally {
    /// How many cases the server gave each status code.
    pub codes: BTreeMap<i64, usize>,
    /// How many cases differ in nothing.
    pub agreed: usize,
    /// The others, the largest group first.
    pub groups: Vec<Group>,
}

impl Tally {
    /// How many cases were compared.
    pub fn total(&self) -> usize {
        self.codes.values().sum()
    }
}

/// A real server and podfate, with the same cluster.
pub struct Trial<'a> {
    plane: Plane,
    judge: Judge<'a>,
    stored: AtomicUsize,
}

impl Trial<'_> {
    /// Runs the server for as long as `work` takes.
    pub fn with<T>(version: Version, work: impl FnOnce(&Trial) -> Result<T>) -> Result<T> {
        let source = Judge::source(CLUSTER, version, &[])?;
        let judge = Judge::new(&source)?;
        let plane = Plane::start(version, &[])?;
        plane.load(&documents(CLUSTER)?)?;
        work(&Trial { plane, judge, stored: AtomicUsize::new(0) })
    }

    /// Asks both about each case.
    pub fn run(&self, cases: &[Case]) -> Result<Tally> {
        let answers = cases.par_iter().map(|case| self.compare(case)).collect::<Result<Vec<_>>>()?;
        let (mut tally, mut groups) = (Tally::default(), BTreeMap::<_, Vec<_>>::new());
        for (case, answer) in cases.iter().zip(answers) {
            let Some((code, differences)) = answer else { continue };
            *tally.codes.entry(code).or_default() += 1;
            match differences.into_iter().next() {
                Some(first) => {
                    let symptom = symptoms(&first).pop_first().unwrap_or_default();
                    groups.entry(symptom).or_default().push((case.clone(), first));
                }
                None => tally.agreed += 1,
            }
        }
        tally.groups = groups.into_iter().map(|(symptom, cases)| Group { symptom, cases }).collect();
        tally.groups.sort_by_key(|group| Reverse(group.cases.len()));
        Ok(tally)
    }

    /// A small case that has the group's symptom, and no new one.
    pub fn reproduce(&self, group: &Group) -> Result<(Case, Difference)> {
        let smallest = group.cases.iter().min_by_key(|(case, _)| case.object.to_string().len());
        let (case, mut difference) = smallest.cloned().context("the group is empty")?;
        let object = shrink(case.object.clone(), |smaller| {
            let known = symptoms(&difference);
            let is_same = |found: &Difference| {
                let symptoms = symptoms(found);
                found.aspect == difference.aspect && symptoms.contains(&group.symptom) && symptoms.is_subset(&known)
            };
            let (_, found) = self.compare(&Case { object: smaller.clone(), ..case.clone() })?.unwrap_or_default();
            Ok(found.into_iter().find(is_same).map(|found| difference = found).is_some())
        })?;
        Ok((Case { object, ..case }, difference))
    }

    /// The server's status code, and where podfate differs from it.
    ///
    /// Of several errors in one map, the API server reports the first in Go's random order. Any of its answers counts
    /// as right.
    fn compare(&self, case: &Case) -> Result<Option<(i64, Vec<Difference>)>> {
        let mut answer = self.compare_once(case)?;
        for _ in 0..RETRIES {
            match answer.as_ref().map(|(_, found)| found.as_slice()) {
                Some([only]) if only.aspect == Aspect::Reason => answer = self.compare_once(case)?,
                _ => break,
            }
        }
        Ok(answer)
    }

    fn compare_once(&self, case: &Case) -> Result<Option<(i64, Vec<Difference>)>> {
        let mut case = case.clone();
        if !case.update.is_null() {
            // A finalizer keeps the name of an earlier object taken.
            let name = format!("stored-{}", self.stored.fetch_add(1, Ordering::Relaxed));
            case.object.entry("metadata").set("name", name);
        }
        let real = match record::request(self.plane.client(), &case) {
            Err(error) if error.is::<UnfitEdit>() => None,
            other => other?,
        };
        Ok(real.map(|real| (real["code"].int(), self.differences(&case, &real))))
    }

    fn differences(&self, case: &Case, real: &Value) -> Vec<Difference> {
        match self.judge.check(case, real) {
            Ok((result, _)) if case.object["kind"] != "Pod" => compare::first_request(real, &result),
            Ok((result, exit_code)) => compare::differences(real, &result, exit_code),
            Err(error) => vec![Difference::no_report(real, &error)],
        }
    }
}

/// The gist of a difference, less what tells one case from another.
fn symptoms(difference: &Difference) -> BTreeSet<String> {
    difference.gist.iter().map(|line| compare::without_values(line)).collect()
}
