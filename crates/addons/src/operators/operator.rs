//! What an operator's file declares, and how that joins the engine.

use podfate_admission::webhook::{self, VALIDATING};
use podfate_cluster::{Cluster, KindInfo};
use podfate_data::{GroupKind, Value, pod};
use podfate_finding::Finding;
use podfate_workload::{Child, Context, Controller, Reconciled};

use super::children::port_fault;
use super::flags::Flags;
use super::webhook::{Hook, Models};
use super::{field_types, stand_ins};
use crate::addon::{Addon, Extensions};

/// The model of one operator. Start from [`Operator::BARE`].
#[derive(Clone, Copy)]
pub(crate) struct Operator {
    /// The groups and kinds that it reconciles.
    pub(super) kinds: &'static [(&'static str, &'static str)],
    /// Further kinds that its webhooks judge, and that have no pods.
    pub(super) judges: &'static [(&'static str, &'static str)],
    /// What it does about a stored object, which was the third argument before an update.
    pub(super) reconcile: fn(&Context, &Value, Option<&Value>) -> Reconciled,
    /// The kinds that it looks up, such as runtimes. Each also needs a rule in deploy/reader.yaml.
    pub(super) reads: &'static [KindInfo],
    /// Its webhooks, the defaulting ones first.
    pub(super) webhooks: &'static [Hook],
    /// Words of which one is in the name of its webhooks' Service or configuration. Kubebuilder gives the webhooks of
    /// different products the same names and paths, such as `mpod.kb.io`.
    pub(super) marks: &'static [&'static str],
    /// Whether it gives the containers of an object's children more variables than the model names.
    pub(super) adds_variables: fn(&Value) -> bool,
    /// The flags of its Deployments that matter.
    pub(super) flags: &'static [Flags],
}

impl Operator {
    /// An operator that does nothing.
    pub(super) const BARE: Operator = Operator {
        kinds: &[],
        reconcile: |_, _, _| Reconciled::default(),
        reads: &[],
        webhooks: &[],
        marks: &[],
        judges: &[],
        adds_variables: |_| false,
        flags: &[],
    };
}

impl Addon for Operator {
    fn kinds(&self) -> &'static [KindInfo] {
        self.reads
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        let is_shown = |hook: &&Hook| webhook::endpoints(cluster).any(|endpoint| hook.is_at(&endpoint, self.marks));
        let unseen: Vec<_> = self.webhooks.iter().filter(|hook| hook.is_standard && !is_shown(hook)).collect();
        for (group, kind) in self.kinds.iter().chain(self.judges) {
            let unseen = unseen.iter().copied().filter(|hook| hook.kinds.contains(&(*group, *kind))).collect();
            let operator = if self.kinds.contains(&(*group, *kind)) { *self } else { Operator::BARE };
            let controller = Running { operator, unseen };
            into.controllers.insert(GroupKind::new(group, kind), Box::new(controller));
        }
        if !self.webhooks.is_empty() {
            into.webhooks.push(Box::new(Models { hooks: self.webhooks, marks: self.marks }));
        }
    }
}

/// The controller of one kind in one cluster.
struct Running {
    operator: Operator,
    /// The webhooks that come with every installation, and that the cluster's objects do not show. The controller
    /// counts on them, so they act here, where they cost other kinds nothing.
    unseen: Vec<&'static Hook>,
}

impl Controller for Running {
    fn reconcile(&self, context: &Context, object: &Value, old: Option<&Value>) -> Reconciled {
        let (cluster, mut object, mut old) = (context.cluster, object.clone(), old.cloned());
        // A definition has checked the types, unless it keeps unknown fields, and then the operator cannot decode them.
        let findings = field_types::faults(&object);
        if !findings.is_empty() {
            return Reconciled { findings, ..Reconciled::default() };
        }
        let settings = cluster.settings();
        // A real cluster's list proves that a webhook is off, and an object that is stored has passed it.
        let may_refuse = !(settings.recreates || settings.observed && cluster.knows_all(&VALIDATING));
        let mut findings = Vec::new();
        for hook in &self.unseen {
            if let Some(old) = old.as_mut().filter(|_| hook.is_mutating()) {
                hook.run(cluster, old, None);
            }
            let found = hook.run(cluster, &mut object, old.as_ref());
            findings.extend(found.into_iter().filter(|_| may_refuse));
        }
        let mut reconciled = (self.operator.reconcile)(context, &object, old.as_ref());
        if (self.operator.adds_variables)(&object) {
            let surge = reconciled.surge.iter_mut().flat_map(|surge| surge.needed.iter_mut().chain(&mut surge.created));
            // What a step of a workflow creates is the user's own object.
            let is_own = |child: &&mut Child| !child.needs_permission;
            reconciled.children.iter_mut().chain(surge).filter(is_own).for_each(stand_ins::variables_in);
        }
        // An operator's own children lie in a namespace that it watches.
        if pod::controller_of(&object).is_none_or(|owner| owner["apiVersion"] != object["apiVersion"]) {
            findings.extend(self.operator.flags.iter().filter_map(|flags| flags.gap(cluster, &object)));
        }
        // The controller's own complaint about a field that a webhook refuses says nothing new.
        let is_refused = |own: &Finding| findings.iter().any(|it| it.is_blocker() && it.place == own.place);
        reconciled.findings.retain(|own| !is_refused(own));
        reconciled.findings.splice(..0, findings);
        reconciled.findings.extend(reconciled.children.iter().filter_map(|child| port_fault(child, &object)));
        reconciled
    }
}
