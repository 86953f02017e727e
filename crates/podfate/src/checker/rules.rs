//! The policies, quotas, LimitRanges and the like among the inputs, and which of them come after each other input.
//!
//! Policies are compiled into an engine, so a cluster that lacks some needs an engine of its own. Namespaces share those:
//! one engine has the first so many rules of every namespace.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use podfate_cluster::{KindInfo, NAMESPACE, Role};
use podfate_data::{GroupKind, Gvk, ObjectKey, Text, Value};
use podfate_engine::Engine;

use super::install::Install;
use super::plan::Step;
use super::{Checker, order};
use crate::input::{Installer, Manifest};

/// At most so many engines are prepared, which keeps time and memory in step with the input.
const MOST_VIEWS: usize = 64;
/// The view without any rule that is surely new.
const BARE: Cut = Cut { install: None, of_cluster: 0, of_namespace: 0, is_strict: false };

/// An input that adds or changes a rule.
pub(super) struct Rule {
    pub(super) key: ObjectKey,
    pub(super) position: usize,
    /// What it replaces.
    pub(super) earlier: Option<Value>,
    is_grant: bool,
    pub(super) own: Sorts,
    /// Those of it and the rules after it: without grants, and with them.
    rest: [Sorts; 2],
}

/// What some rules have among them.
#[derive(Clone, Copy, Default)]
pub(super) struct Sorts {
    /// One that the cluster is known to lack.
    pub(super) is_sure: bool,
    /// Such a one that can change an object, or let more in.
    pub(super) helps: bool,
    /// One that can do so, and that the cluster may have already.
    pub(super) may_help: bool,
}

/// How many rules are there: of the whole cluster, and of each namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cut {
    /// Whose rules are cut short, if not everybody's.
    install: Option<usize>,
    of_cluster: usize,
    of_namespace: usize,
    /// Whether those are left out too that the cluster may have already.
    is_strict: bool,
}

/// The rules that come after one input, and could act on it.
pub(super) struct Ahead {
    pub(super) sorts: Sorts,
    /// Whether its pods come before all of them too, since the installer waits.
    pub(super) is_awaited: bool,
    /// The first few.
    pub(super) keys: Vec<ObjectKey>,
    cut: Cut,
}

/// All rules among the inputs.
#[derive(Default)]
pub(super) struct Rules {
    /// In order, by install and namespace. That is empty for the rules of the whole cluster.
    lists: HashMap<(usize, Text), Vec<Rule>>,
    /// The namespaces that have rules of several installs.
    shared: HashSet<Text>,
    views: HashMap<Cut, OnceLock<Option<Engine>>>,
}

impl Sorts {
    fn and(self, other: Sorts) -> Sorts {
        Sorts {
            is_sure: self.is_sure || other.is_sure,
            helps: self.helps || other.helps,
            may_help: self.may_help || other.may_help,
        }
    }
}

fn role_of(kind: &GroupKind) -> Option<Role> {
    KindInfo::find(podfate_engine::kinds(), kind).map(|info| info.role)
}

pub(super) fn is_rule_kind(kind: &GroupKind) -> bool {
    role_of(kind) == Some(Role::Policy)
}

/// Whether a new `rule` can do nothing but refuse.
fn only_refuses(kind: &GroupKind, rule: &Value) -> bool {
    match (kind.group.as_str(), kind.kind.as_str()) {
        ("", "ResourceQuota") | ("constraints.gatekeeper.sh" | "templates.gatekeeper.sh", _) => true,
        ("kyverno.io", "ClusterPolicy" | "Policy") => !rule["spec"]["rules"].items().iter().any(|it| it.has("mutate")),
        (_, name) => name.contains("Validating"),
    }
}

fn is_changed(earlier: &Value, now: &Value) -> bool {
    let differs = |(field, value): &(Text, Value)| {
        !matches!(field.as_str(), "apiVersion" | "metadata" | "status") && earlier[field.as_str()] != *value
    };
    let is_relabelled = || earlier.labels() != now.labels() || earlier.annotations() != now.annotations();
    if now["kind"] == "Namespace" { is_relabelled() } else { now.entries().iter().any(differs) }
}

/// Within a wave, Argo CD sends the kinds that it does not know last (`kindOrder`, gitops-engine, pkg/sync/sync_tasks.go).
pub(super) fn position(step: &Step, installer: Installer, object: &Value) -> usize {
    let is_last = installer == Installer::ArgoCd && {
        let kind = Gvk::of(object).group_kind();
        podfate_schema::built_in(&kind).is_none() || kind.group == "admissionregistration.k8s.io"
    };
    2 * step.turn.number + usize::from(is_last)
}

impl Rule {
    /// `None` if the input leaves the rules as they are.
    pub(super) fn of(checker: &Checker, step: &Step, installer: Installer, object: &Value) -> Option<Rule> {
        let (engine, key) = (&checker.engine, checker.key_of(object));
        let now = engine.get(&key.kind, &key.namespace, &key.name).present()?;
        let earlier = checker.earlier(&key);
        if earlier.as_ref().map_or(key.kind == NAMESPACE, |earlier| !is_changed(earlier, &now)) {
            return None;
        }
        let is_sure = earlier.is_some() || step.is_surely_new(engine, &key);
        let helps = earlier.is_some() || !only_refuses(&key.kind, &now);
        Some(Rule {
            position: position(step, installer, object),
            is_grant: role_of(&key.kind) == Some(Role::Grant),
            own: Sorts { is_sure, helps: helps && is_sure, may_help: helps && !is_sure },
            rest: Default::default(),
            key,
            earlier,
        })
    }
}

impl Rules {
    pub(super) fn new(checker: &Checker, installs: &[Install], inputs: &[Manifest], steps: &[Step]) -> Rules {
        let (engine, mut rules) = (&checker.engine, Rules::default());
        let mut kinds = engine.kinds();
        // Roles decide which of these a pod may use.
        let has_grants =
            kinds.iter().any(|it| matches!(it.kind.as_str(), "PodSecurityPolicy" | "SecurityContextConstraints"));
        kinds.retain(|kind| match role_of(kind) {
            Some(Role::Policy) => true,
            Some(Role::Grant) => has_grants,
            Some(Role::Setting) => matches!(kind.kind.as_str(), "Namespace" | "PodDefault" | "ResourceQuota"),
            _ => false,
        });
        let is_rule = |object: &Value| {
            let name = object["kind"].str();
            kinds.iter().any(|kind| kind.kind == name && **kind == Gvk::of(object).group_kind())
        };
        for step in steps.iter().filter(|step| !kinds.is_empty() && is_rule(&inputs[step.input].object)) {
            let rule = Rule::of(checker, step, installs[step.install].installer, &inputs[step.input].object);
            let Some(rule) = rule else { continue };
            let scope = if rule.key.kind == NAMESPACE { &rule.key.name } else { &rule.key.namespace };
            rules.lists.entry((step.install, scope.clone())).or_default().push(rule);
        }
        let mut seen = HashSet::new();
        for ((_, scope), list) in &mut rules.lists {
            rules.shared.extend((!seen.insert(scope)).then(|| scope.clone()));
            list.sort_by_key(|rule| rule.position);
            let mut rest = [Sorts::default(); 2];
            for rule in list.iter_mut().rev() {
                rest = [if rule.is_grant { rest[0] } else { rest[0].and(rule.own) }, rest[1].and(rule.own)];
                rule.rest = rest;
            }
        }
        let mut views = HashMap::from([(BARE, OnceLock::new())]);
        for step in steps {
            let ahead = rules.ahead(engine, step, installs[step.install].installer, &inputs[step.input].object);
            let Some(Ahead { sorts, cut, .. }) = ahead else { continue };
            for (is_needed, is_strict) in [(sorts.is_sure, false), (sorts.may_help, true)] {
                if is_needed && views.len() < MOST_VIEWS {
                    views.entry(Cut { is_strict, ..cut }).or_default();
                }
            }
        }
        Rules { views, ..rules }
    }

    /// Forgets the engines, which were made from a cluster that has changed since.
    pub(super) fn reset(&mut self) {
        self.views.values_mut().for_each(|view| _ = view.take());
    }

    /// `None` if no later rule can matter to the input at `step`.
    pub(super) fn ahead(&self, engine: &Engine, step: &Step, installer: Installer, object: &Value) -> Option<Ahead> {
        if self.lists.is_empty() {
            return None;
        }
        let namespace = Some(object.namespace()).filter(|it| !it.is_empty()).unwrap_or(&engine.settings().namespace);
        let now = position(step, installer, object);
        let [(of_cluster, global), (of_namespace, local)] = ["", namespace].map(|scope| {
            let list = self.lists.get(&(step.install, scope.into())).map_or(&[][..], Vec::as_slice);
            let there = list.partition_point(|rule| rule.position <= now);
            (if there < list.len() { there } else { usize::MAX }, &list[there..])
        });
        // A controller tries again until its pods have their grant.
        let needs_grants = step.turn.is_awaited || order::is_task(object);
        let next = || global.first().into_iter().chain(local.first());
        let sorts = next().fold(Sorts::default(), |sorts, rule| sorts.and(rule.rest[usize::from(needs_grants)]));
        // Each of a folder of policies would take an engine, and they are not about each other.
        if !sorts.is_sure && !sorts.may_help || is_rule_kind(&Gvk::of(object).group_kind()) {
            return None;
        }
        let install = (!global.is_empty() || self.shared.contains(namespace)).then_some(step.install);
        let named = [local, global].into_iter().flat_map(|rules| rules.iter().take(2));
        Some(Ahead {
            sorts,
            is_awaited: step.turn.is_awaited && next().all(|rule| rule.position / 2 > step.turn.number),
            keys: named.map(|rule| rule.key.clone()).collect(),
            cut: Cut { install, of_cluster, of_namespace, is_strict: false },
        })
    }

    /// `engine` without the rules that are `ahead`. Unless it `is_strict`, it keeps those that the cluster may have.
    /// There is none beyond [`MOST_VIEWS`].
    pub(super) fn view(&self, engine: &Engine, ahead: &Ahead, is_strict: bool) -> Option<&Engine> {
        self.cut(engine, Cut { is_strict, ..ahead.cut })
    }

    /// `engine` without any rule that is surely new.
    pub(super) fn bare(&self, engine: &Engine) -> Option<&Engine> {
        self.cut(engine, BARE)
    }

    fn cut(&self, engine: &Engine, cut: Cut) -> Option<&Engine> {
        let view = self.views.get(&cut)?;
        // No thread waits for another, which may be running this one's parallel work.
        if view.get().is_none() {
            let lists = self.lists.iter().filter(|((install, _), _)| cut.install.is_none_or(|own| own == *install));
            let later = lists.flat_map(|((_, scope), list)| {
                list.iter().skip(if scope.is_empty() { cut.of_cluster } else { cut.of_namespace })
            });
            let later = later.filter(|rule| cut.is_strict || rule.own.is_sure);
            let earlier = later.map(|rule| (rule.key.clone(), rule.earlier.clone())).collect();
            _ = view.set(engine.with_earlier(&earlier).ok());
        }
        view.get()?.as_ref()
    }
}
