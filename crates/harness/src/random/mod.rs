//! `harness random`: podfate beside a real API server, on seeded random pods. This finds rules that no suite shows.

mod faults;
mod shrink;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use fastrand::Rng;
use podfate_data::{Gvk, Release, Value, Version, map};
use podfate_schema::Type;
use rayon::prelude::*;

use crate::compare::{Aspect, Difference};
use crate::grammar::Grammar;
use crate::judge::Judge;
use crate::plane::Plane;
use crate::record;
use crate::suite::{Case, documents, stream};

const CLUSTER: &str = include_str!("cluster.yaml");

/// The pods to make, and what to print of the differences.
#[derive(clap::Args)]
pub struct Args {
    /// The minor version of Kubernetes
    #[arg(long, default_value_t = Version::DEFAULT)]
    version: Version,
    /// How many pods
    #[arg(long, default_value_t = 2000)]
    count: usize,
    /// The same seed gives the same pods [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    /// How many kinds of difference get a reproducer; the others get a line
    #[arg(long, value_name = "N", default_value_t = 10)]
    show: usize,
    /// Also write the reproducers as a suite, ready for `record`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

impl Args {
    /// Fails if any pod differs.
    pub fn run(self) -> Result<ExitCode> {
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let trial = Trial::start(self.version)?;
        let tally = trial.run(seed, self.count)?;
        let (shown, others) = tally.groups.split_at(self.show.min(tally.groups.len()));
        let mut reproducers = Vec::new();
        for group in shown {
            let (pod, difference) = trial.reproduce(group)?;
            println!("{} pods: {}\n  {difference}\n  {pod}\n", group.pods.len(), group.symptom);
            reproducers.push(pod);
        }
        others.iter().for_each(|group| println!("{} pods: {:.300}", group.pods.len(), group.symptom));
        if let Some(folder) = &self.save {
            save(folder, self.version, &reproducers).with_context(|| format!("cannot write {}", folder.display()))?;
        }
        let codes: Vec<_> = tally.codes.iter().map(|(code, count)| format!("{code} to {count}")).collect();
        println!("{}, seed {seed}: the server answered {}", self.version, codes.join(", "));
        println!("{}/{} agree; {} kinds of difference", tally.agreed, self.count, tally.groups.len());
        Ok(if tally.groups.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// The first `count` pods of a seed. About a third have one or two slips.
pub fn pods(version: Version, seed: u64, count: usize) -> Result<Vec<Value>> {
    let grammar = Grammar::parse(include_str!("pods.yaml"))?;
    let kind = Type::of(&Gvk::new("v1", "Pod"), &Release::stock(version)).context("no schema of Pod")?;
    let mut rng = Rng::with_seed(seed);
    let mut next = || {
        let mut pod = grammar.generate("pod", &mut rng)?;
        faults::prune(&mut pod, kind);
        let slips = match rng.u8(..100) {
            0..65 => 0,
            65..85 => 1,
            _ => 2,
        };
        (0..slips).for_each(|_| faults::slip(&mut pod, kind, &mut rng));
        Ok(pod)
    };
    (0..count).map(|_| next()).collect()
}

/// Pods that differ in the same way.
pub struct Group {
    /// The way, less indices and values.
    pub symptom: String,
    /// The pods, each with its difference.
    pub pods: Vec<(Value, Difference)>,
}

/// The outcome of a run.
pub struct Tally {
    /// How many pods the server gave each status code.
    pub codes: BTreeMap<i64, usize>,
    /// How many pods differ in nothing.
    pub agreed: usize,
    /// The others, the largest group first.
    pub groups: Vec<Group>,
}

/// A real server and podfate, with the same cluster.
pub struct Trial {
    version: Version,
    plane: Plane,
    judge: Judge,
}

impl Trial {
    /// Starts the server.
    pub fn start(version: Version) -> Result<Trial> {
        let judge = Judge::new(CLUSTER, version, &[])?;
        let plane = Plane::start(version, &[])?;
        plane.load(&documents(CLUSTER)?)?;
        Ok(Trial { version, plane, judge })
    }

    /// Asks both about each pod of a seed.
    pub fn run(&self, seed: u64, count: usize) -> Result<Tally> {
        let pods = pods(self.version, seed, count)?;
        let answers = pods.par_iter().map(|pod| self.compare(pod)).collect::<Result<Vec<_>>>()?;
        let (mut codes, mut agreed, mut groups) = (BTreeMap::new(), 0, BTreeMap::<_, Vec<_>>::new());
        for (pod, (code, differences)) in pods.into_iter().zip(answers) {
            *codes.entry(code).or_default() += 1;
            match differences.into_iter().next() {
                Some(first) => {
                    groups.entry(symptoms(&first).pop_first().unwrap_or_default()).or_default().push((pod, first))
                }
                None => agreed += 1,
            }
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(symptom, pods)| Group { symptom, pods }).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.pods.len()));
        Ok(Tally { codes, agreed, groups })
    }

    /// A small pod that has the group's symptom, and no further difference of that aspect.
    pub fn reproduce(&self, group: &Group) -> Result<(Value, Difference)> {
        let smallest = group.pods.iter().min_by_key(|(pod, _)| pod.to_string().len());
        let (pod, mut difference) = smallest.cloned().context("the group is empty")?;
        let pod = shrink::shrink(pod, |smaller| {
            let known = symptoms(&difference);
            let is_same = |found: &Difference| {
                let symptoms = symptoms(found);
                found.aspect == difference.aspect && symptoms.contains(&group.symptom) && symptoms.is_subset(&known)
            };
            let found = self.compare(smaller)?.1.into_iter().find(is_same);
            Ok(found.map(|found| difference = found).is_some())
        })?;
        Ok((pod, difference))
    }

    /// The server's status code, and where podfate differs from it.
    fn compare(&self, pod: &Value) -> Result<(i64, Vec<Difference>)> {
        let case = Case::new(&map! { "object" => pod });
        let ask = || {
            let real = record::request(self.plane.client(), &case)?.unwrap_or_default();
            Ok((real["code"].int(), self.judge.differences(&case, &real)))
        };
        let mut answer: Result<(i64, Vec<Difference>)> = ask();
        // Of several faults in one map, the server names the first in Go's random order. Any of its answers is right.
        let is_only_worded_otherwise = |found: &[Difference]| matches!(found, [only] if only.aspect == Aspect::Reason);
        for _ in 0..RETRIES {
            if answer.as_ref().is_ok_and(|(_, found)| is_only_worded_otherwise(found)) {
                answer = ask();
            }
        }
        answer
    }
}

/// Go puts one of a small map's keys first as seldom as one time in eight.
const RETRIES: usize = 40;

/// The gist of a difference, less what tells one pod from another.
fn symptoms(difference: &Difference) -> BTreeSet<String> {
    difference.gist.iter().map(|line| crate::compare::without_values(line)).collect()
}

fn save(folder: &Path, version: Version, pods: &[Value]) -> Result<()> {
    let settings = map! {
        "about" => "Random pods, each shrunk to one rule.",
        "versions" => Value::from_iter([version.to_string()]),
    };
    let case = |(index, pod): (usize, &Value)| map! { "name" => format!("pod-{index}"), "object" => pod };
    fs::create_dir(folder)?;
    fs::write(folder.join("suite.yaml"), stream([&settings]))?;
    fs::write(folder.join("cluster.yaml"), CLUSTER)?;
    Ok(fs::write(folder.join("cases.yaml"), stream(&pods.iter().enumerate().map(case).collect::<Vec<_>>()))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_decides_the_pods() {
        let made = |seed| pods(Version::DEFAULT, seed, 20).unwrap();
        assert_eq!(made(1), made(1));
        assert_ne!(made(1), made(2));
    }

    #[test]
    fn pods_have_only_the_fields_of_their_version() {
        let is_gated = |version| pods(version, 1, 300).unwrap().iter().any(|pod| pod["spec"].has("schedulingGates"));
        assert!(is_gated(Version::DEFAULT));
        assert!(!is_gated(Version::OLDEST));
    }
}
