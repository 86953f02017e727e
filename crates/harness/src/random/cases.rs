//! Seeded random cases.

use anyhow::{Context, Result};
use fastrand::Rng;
use podfate_data::{EditOp, Gvk, ServerVersion, Value, Version, diff, map};
use podfate_schema::Type;

use super::faults;
use crate::grammar::Grammar;
use crate::record::edited;
use crate::suite::Case;

/// What is asked of the server. The default is to create pods.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Requests {
    /// Send workloads instead of pods; only the answer to the workload itself is compared
    #[arg(long)]
    pub workloads: bool,
    /// Store each object, and compare the answer to an update of it
    #[arg(long)]
    pub updates: bool,
}

/// The first `count` cases of a seed. Of objects that are only created, about a third have one or two mistakes.
pub fn cases(requests: Requests, version: Version, seed: u64, count: usize) -> Result<Vec<Case>> {
    let grammar = Grammar::parse(concat!(include_str!("pods.yaml"), include_str!("workloads.yaml")))?;
    let mut maker = Maker { grammar, release: ServerVersion::stock(version), rng: Rng::with_seed(seed) };
    let subject = if requests.workloads { "workload" } else { "pod" };
    (0..count).map(|_| if requests.updates { maker.update(subject) } else { maker.creation(subject) }).collect()
}

struct Maker {
    grammar: Grammar,
    release: ServerVersion,
    rng: Rng,
}

impl Maker {
    fn object(&mut self, subject: &str) -> Result<(Value, Type)> {
        let mut object = self.grammar.generate(subject, &mut self.rng)?;
        let kind = Type::of(&Gvk::of(&object), &self.release).with_context(|| format!("no schema for a {subject}"))?;
        faults::prune(&mut object, kind);
        Ok((object, kind))
    }

    fn creation(&mut self, subject: &str) -> Result<Case> {
        let (mut object, kind) = self.object(subject)?;
        let slips = match self.rng.u8(..100) {
            0..65 => 0,
            65..85 => 1,
            _ => 2,
        };
        (0..slips).for_each(|_| faults::slip(&mut object, kind, &mut self.rng));
        Ok(Case::new(&map! { "object" => object }))
    }

    fn update(&mut self, subject: &str) -> Result<Case> {
        let (mut object, kind) = self.object(subject)?;
        // A stored pod would use up a quota, which podfate's cluster would not learn of.
        if matches!(object.namespace(), "metered" | "scoped") {
            object.entry("metadata").set("namespace", "open");
        }
        loop {
            let update = if self.rng.u8(..3) == 0 {
                self.grammar.generate(&format!("{subject}Change"), &mut self.rng)?
            } else {
                let mut slipped = object.clone();
                faults::slip(&mut slipped, kind, &mut self.rng);
                edits(&object, &slipped)
            };
            if edited(&object, &update).is_ok_and(|new| new != object && new.name() == object.name()) {
                return Ok(Case::new(&map! { "object" => object, "update" => update }));
            }
        }
    }
}

/// The `update` of a case that makes `new` of `old`.
fn edits(old: &Value, new: &Value) -> Value {
    let mut update = map! {};
    for edit in diff(old, new) {
        match edit.path.as_str().rsplit_once('/') {
            Some((list, index)) if edit.op == EditOp::Add && index.parse::<usize>().is_ok() => {
                update.set(&format!("{list}/-"), edit.new);
            }
            _ => update.set(edit.path.as_str(), edit.new),
        }
    }
    update
}

#[cfg(test)]
mod tests {
    use super::*;

    fn objects(requests: Requests, version: Version, seed: u64, count: usize) -> Vec<(Value, Value)> {
        cases(requests, version, seed, count).unwrap().into_iter().map(|case| (case.object, case.update)).collect()
    }

    #[test]
    fn a_seed_decides_the_cases() {
        for (workloads, updates) in [(false, false), (false, true), (true, false), (true, true)] {
            let made = |seed| objects(Requests { workloads, updates }, Version::DEFAULT, seed, 30);
            assert_eq!(made(1), made(1));
            assert_ne!(made(1), made(2));
            assert!(
                made(1)
                    .iter()
                    .all(|(object, update)| (object["kind"] != "Pod", !update.is_empty()) == (workloads, updates))
            );
        }
    }

    #[test]
    fn pods_have_only_the_fields_of_their_version() {
        let is_gated = |version| {
            objects(Requests::default(), version, 1, 300).iter().any(|(pod, _)| pod["spec"].has("schedulingGates"))
        };
        assert!(is_gated(Version::DEFAULT));
        assert!(!is_gated(Version::OLDEST));
    }
}
