//! The rules that generate or change other objects after the request (pkg/background/generate, and
//! pkg/engine/handlers/mutation/mutate_existing.go).

use podfate_cluster::Cluster;
use podfate_data::{Gvk, Value, map};
use podfate_finding::Place;
use podfate_jmespath::wildcard_matches;

use crate::conditions::Conditions;
use crate::context::{Context, Entry};
use crate::halt::{Evaluated, Halt};
use crate::matching::{KindSelector, selects_labels};
use crate::mutate::Mutation;
use crate::query::Query;
use crate::template::Template;

/// What a rule does to another object.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The rule.
    pub rule: Place,
    /// The object as the rule leaves it. For [`Deed::Unknown`] it has only a kind and names, which may be `*`.
    pub object: Value,
    /// What is done.
    pub deed: Deed,
    /// Whether the rule is known to run.
    pub is_sure: bool,
}

/// What is done to an object.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Deed {
    /// It is created, unless it exists.
    Create,
    /// It is created, or else replaced.
    Synchronize,
    /// It exists, and is changed.
    Change,
    /// podfate cannot tell, for this reason.
    Unknown(String),
}

/// One triggered rule at work.
pub(crate) struct Work<'a> {
    pub policy: &'a Value,
    pub cluster: &'a Cluster,
    /// The objects that are there beside the cluster's.
    pub workloads: &'a [Value],
    pub done: Vec<(Value, Deed)>,
}

fn rendered(written: &Value, context: &mut Context) -> Evaluated<Value> {
    Template::new(written).render(context)
}

/// What `written` says of its object, with `*` for what is not known. `None` if Kyverno fails to fill that in.
fn named(written: &Value, context: &mut Context) -> Option<Value> {
    let mut field = |name: &str| match rendered(&written[name], context) {
        Ok(value) => Some(value.text()),
        Err(Halt::Unknown(_)) => Some("*".into()),
        Err(Halt::Error(_)) => None,
    };
    let metadata = map! { "name" => field("name")?, "namespace" => field("namespace")? };
    Some(map! { "apiVersion" => field("apiVersion")?, "kind" => field("kind")?, "metadata" => metadata })
}

/// `content` under the kind and names of `target`.
fn laid_out(content: &Value, target: &Value) -> Value {
    let mut object = content.clone();
    ["apiVersion", "kind"].into_iter().filter(|it| !target[*it].is_empty()).for_each(|it| object.set(it, &target[it]));
    let mut metadata = target["metadata"].clone();
    metadata.set("labels", content.labels());
    metadata.set("annotations", content.annotations());
    metadata.make_map().retain(|_, value| !value.is_empty());
    object.set("metadata", metadata);
    object.remove("status");
    object
}

/// Whether a merge sets nothing but annotations, as one does that restarts a workload.
fn only_annotates(patch: &Value) -> bool {
    !patch.entries().is_empty()
        && patch.entries().iter().all(|(key, inner)| key == "annotations" || only_annotates(inner))
}

impl Work<'_> {
    pub fn run(&mut self, rule: &Value, context: &Context) {
        let (generate, mutate) = (&rule["generate"], &rule["mutate"]);
        let deed = if generate["synchronize"].is_true() { Deed::Synchronize } else { Deed::Create };
        mutate["targets"].items().iter().for_each(|target| self.change(mutate, target, context));
        if !generate.is_empty() && generate["foreach"].is_empty() {
            self.generate(generate, &deed, Ok(true), &mut context.clone());
        }
        for each in generate["foreach"].items() {
            let (entries, conditions) =
                (Entry::all(&each["context"], self.policy), Conditions::new(&each["preconditions"]));
            match context.clone().elements(&Query::new(each["list"].str())) {
                Ok(elements) => {
                    for (index, element) in elements.items().iter().enumerate().filter(|(_, it)| !it.is_null()) {
                        let context = &mut context.for_element(element, index, 0, &entries);
                        let holds = conditions.evaluate(context).map(|decision| decision.holds);
                        self.generate(each, &deed, holds, context);
                    }
                }
                Err(Halt::Unknown(why)) => {
                    let metadata = map! { "name" => "*", "namespace" => "*" };
                    let any =
                        map! { "apiVersion" => &each["apiVersion"], "kind" => &each["kind"], "metadata" => metadata };
                    self.done.push((any, Deed::Unknown(why)));
                }
                Err(Halt::Error(_)) => {}
            }
        }
    }

    fn generate(&mut self, written: &Value, deed: &Deed, is_wanted: Evaluated<bool>, context: &mut Context) {
        let Some(target) = named(written, context).filter(|_| !matches!(is_wanted, Ok(false))) else { return };
        let kinds = written["cloneList"]["kinds"].strs().map(KindSelector::new).map(|selector| {
            let (mut each, group) = (target.clone(), selector.group.trim_matches('*'));
            each.set("apiVersion", format!("{group}/{}", selector.version).trim_start_matches('/'));
            each.set("kind", selector.kind);
            each.entry("metadata").set("name", "*");
            each
        });
        let targets = if written["cloneList"].is_empty() { vec![target.clone()] } else { kinds.collect() };
        for target in targets {
            match is_wanted.clone().and_then(|_| self.contents(written, &target, context)) {
                Ok(objects) => self.done.extend(objects.into_iter().map(|object| (object, deed.clone()))),
                Err(Halt::Unknown(why)) => self.done.push((target, Deed::Unknown(why))),
                Err(Halt::Error(_)) => {}
            }
        }
    }

    /// The objects that `data`, `clone` or `cloneList` makes for `target`.
    fn contents(&self, written: &Value, target: &Value, context: &mut Context) -> Evaluated<Vec<Value>> {
        let parts = map! {
            "clone" => &written["clone"], "cloneList" => &written["cloneList"], "data" => &written["data"],
            "name" => &written["name"], "namespace" => &written["namespace"],
        };
        let (parts, kind) = (rendered(&parts, context)?, Gvk::of(target).group_kind());
        let (one, list) = (&parts["clone"], &parts["cloneList"]);
        if one.is_empty() && list.is_empty() {
            return Ok(Vec::from_iter(parts.get("data").map(|data| laid_out(data, target))));
        }
        let namespace = if one.is_empty() { list } else { one }["namespace"].str();
        let is_source = |object: &&Value| match one.is_empty() {
            true => selects_labels(&list["selector"], object.labels()),
            false => one["name"] == object.name(),
        };
        let sources = Vec::from_iter(self.cluster.list(&kind, namespace).iter().filter(is_source));
        if (one.is_empty() || sources.is_empty()) && !self.cluster.knows_all_in(&kind, namespace) {
            return Err(Halt::Unknown(format!(
                "it copies from the namespace {namespace}, whose objects of that kind were not given"
            )));
        }
        let copy = |source: &Value| {
            let name = if one.is_empty() { source.name() } else { target.name() };
            laid_out(source, &map! { "metadata" => map! { "name" => name, "namespace" => target.namespace() } })
        };
        Ok(sources.into_iter().map(copy).collect())
    }

    fn change(&mut self, mutate: &Value, written: &Value, context: &Context) {
        let Some(wanted) = named(written, &mut context.clone()) else { return };
        let (kind, mut patch) = (Gvk::of(&wanted).group_kind(), mutate.clone());
        patch.remove("targets");
        let mutation = Mutation::new(self.policy, &map! { "mutate" => patch });
        let (entries, conditions) =
            (Entry::all(&written["context"], self.policy), Conditions::new(&written["preconditions"]));
        let selector = rendered(&written["selector"], &mut context.clone()).unwrap_or_default();
        let fits = |pattern: &str, own: &str| pattern.is_empty() || own.is_empty() || wildcard_matches(pattern, own);
        let is_target = |object: &&Value| {
            object["kind"] == wanted["kind"]
                && fits(wanted.namespace(), object.namespace())
                && fits(wanted.name(), object.name())
                && selects_labels(&selector, object.labels())
        };
        for target in self.cluster.all(&kind).iter().chain(self.workloads).filter(is_target) {
            let (mut context, mut changed) = (context.for_target(target, &entries), target.clone());
            context.request.budget.reset();
            let holds = conditions.evaluate(&mut context).map(|decision| decision.holds);
            let outcome = holds.and_then(|holds| holds.then(|| mutation.apply(&mut changed, &mut context)).transpose());
            match outcome {
                Ok(_) if changed != *target => self.done.push((changed, Deed::Change)),
                Err(Halt::Unknown(why)) if !only_annotates(&mutate["patchStrategicMerge"]) => {
                    self.done.push((target.clone(), Deed::Unknown(why)));
                }
                _ => {}
            }
        }
    }
}
