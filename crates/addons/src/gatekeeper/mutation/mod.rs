//! Assign, AssignMetadata, AssignImage and ModifySet (`Mutate`, pkg/mutation/system.go).

mod edit;
mod image;
mod location;
mod mutator;

use podfate_admission::stage::Operation;
use podfate_cluster::{Defect, redaction};
use podfate_data::{Gvk, Value};
use podfate_finding::Place;

use super::scope::{Candidate, NamespaceMissing};
use super::{MUTATIONS, Trouble, Unevaluated, sound};
use edit::Obstacle;
use mutator::Mutator;

/// In the order in which they run: by kind, then by name.
pub(super) struct Mutators(Vec<Mutator>);

impl Mutators {
    pub fn new<'a>(objects: impl Iterator<Item = &'a Value>, defects: &mut Vec<Defect>) -> Mutators {
        let mut all = sound(objects.map(Mutator::new), defects);
        all.sort_by_cached_key(|mutator| (mutator.object["kind"].text(), mutator.object.name().to_owned()));
        let rival = |mutator: &Mutator| Some(all.iter().find(|other| mutator.conflicts_with(other))?.title());
        let rivals: Vec<Option<String>> = all.iter().map(rival).collect();
        let unopposed = all.into_iter().zip(rivals).map(|(mutator, rival)| {
            let Some(rival) = rival else { return Ok(mutator) };
            let why = format!("{rival} takes a field on this path for another type, so Gatekeeper applies neither");
            Err(Defect::new(&mutator.object, "/spec/location", why))
        });
        Mutators(sound(unopposed, defects))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read_namespaces(&self) -> bool {
        self.0.iter().any(|mutator| mutator.scope.reads_namespace())
    }

    /// Applies them in rounds until one changes nothing. An object from an expansion has no operation.
    pub fn apply(
        &self,
        object: &Value,
        namespace: &Value,
        operation: Option<Operation>,
        is_redacted: bool,
    ) -> Result<Value, Trouble> {
        let (gvk, mut object) = (Gvk::of(object), object.clone());
        let mut last = None;
        for _ in 0..=self.0.len() {
            let before = object.clone();
            for mutator in self.0.iter().filter(|mutator| mutator.is_for(&gvk, operation)) {
                let candidate = Candidate { object: &object, namespace, is_generated: operation.is_none() };
                let applied = match mutator.scope.holds(candidate) {
                    Ok(false) => continue,
                    Ok(true) => mutator.apply(&object, is_redacted),
                    Err(NamespaceMissing) => Err(Obstacle::Mismatch(NamespaceMissing::MESSAGE.into())),
                };
                let mutated = applied.map_err(|obstacle| trouble(mutator, &object, obstacle))?;
                if mutated != object {
                    (object, last) = (mutated, Some(mutator));
                }
            }
            if object == before {
                return Ok(object);
            }
        }
        let culprit = last.map(|mutator| mutator.object.clone()).unwrap_or_default();
        Err(Trouble::Failed(culprit, format!("mutation not converging for {}", describe(&object))))
    }
}

fn trouble(mutator: &Mutator, object: &Value, obstacle: Obstacle) -> Trouble {
    let policy = mutator.object.clone();
    let (why, path) = match obstacle {
        Obstacle::Mismatch(why) => {
            let id = format!("{{{MUTATIONS} {}  {}}}", policy["kind"].str(), policy.name());
            return Trouble::Failed(
                policy,
                format!("mutation for mutator {id} failed for {}: {why}", describe(object)),
            );
        }
        Obstacle::ExternalData => ("it needs external data", "/spec/parameters/assign/externalData"),
        Obstacle::Redacted => (redaction::WHY, "/spec/location"),
    };
    let place = Place::of(&policy, path, "");
    Trouble::Unknown(Box::new(Unevaluated { policy, decides: true, why: why.into(), place }))
}

fn describe(object: &Value) -> String {
    let Gvk { group, kind, .. } = Gvk::of(object);
    let name = if object.name().is_empty() { object["metadata"]["generateName"].str() } else { object.name() };
    format!("{group} {kind} {} {name}", object.namespace())
}
