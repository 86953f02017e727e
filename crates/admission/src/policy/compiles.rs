//! The API server compiles the CEL of a webhook, policy or device request before it stores the object
//! (`validateCELCondition`, pkg/apis/admissionregistration/validation, and `validateCELSelector`,
//! pkg/apis/resource/validation).

use podfate_cel::{CompileError, Env, Type, Usage, device_sizes};
use podfate_data::go::Quoted;
use podfate_data::{Cause, Pointer, Value, Version};
use podfate_finding::{Finding, Id, Place};

use super::{GROUP, inputs};
use crate::stage::{Notes, Request};

/// The limit on a device selector's estimated cost, from 1.32 (`CELSelectorExpressionMaxCost`, k8s.io/api/resource).
const SELECTOR_LIMIT: u64 = 1_000_000;

/// Finds the expressions of one object that do not compile.
struct Compiler<'a> {
    object: &'a Value,
    version: Version,
    id: Id,
    refused: Vec<(Cause, Finding)>,
}

/// The server's cause and a finding for each expression in `object` that does not compile or may cost too much.
pub(crate) fn refused_expressions(request: &Request, object: &Value, notes: &mut Notes) -> Vec<(Cause, Finding)> {
    let (gvk, version) = (&request.resource.gvk, request.cluster.release().version);
    let mut compiler = Compiler { object, version, id: Id::PolicyBroken, refused: Vec::new() };
    if gvk.group == GROUP {
        // An expression that is stored already may use newer libraries than a new one.
        let usage = if request.old.is_some() { Usage::Stored } else { Usage::New };
        let env = inputs::declare(Env::new(version, usage), &("params", Type::Dyn));
        let env = if object["spec"].has("paramKind") { env } else { env.hiding("params") };
        compiler.check(&env, "webhooks.*.matchConditions.*.expression", &[Type::Bool]);
        compiler.policy(env);
    } else if gvk.group == "resource.k8s.io" {
        compiler.id = Id::InvalidObject;
        let env = Env::of_devices(version);
        let requests = if gvk.kind == "ResourceClaimTemplate" {
            "spec.spec.devices.requests.*"
        } else {
            "spec.devices.requests.*"
        };
        let holders = ["", ".exactly", ".firstAvailable.*"].map(|below| format!("{requests}{below}"));
        for holder in holders.iter().map(String::as_str).chain(["spec", "spec.deviceSelector"]) {
            for (path, source) in places(object, &format!("{holder}.selectors.*.cel.expression")) {
                compiler.selector(&env, path, source, notes);
            }
        }
    }
    compiler.refused
}

/// The strings at a route of keys joined by dots, where `*` stands for every item of a list.
fn places<'a>(object: &'a Value, route: &str) -> Vec<(Pointer, &'a str)> {
    let mut found = vec![(Pointer::default(), object)];
    for step in route.split('.') {
        let below = |(path, value): (Pointer, &'a Value)| -> Vec<_> {
            match step {
                "*" => {
                    value.items().iter().enumerate().map(|(index, item)| (path.clone().index(index), item)).collect()
                }
                key => value.get(key).map(|inner| (path.key(key), inner)).into_iter().collect(),
            }
        };
        found = found.into_iter().flat_map(below).collect();
    }
    found.into_iter().map(|(path, value)| (path, value.str())).collect()
}

impl Compiler<'_> {
    fn policy(&mut self, env: Env) {
        self.check(&env, "spec.matchConditions.*.expression", &[Type::Bool]);
        let mut env = env.with_variables();
        for (index, variable) in self.object["spec"]["variables"].items().iter().enumerate() {
            let (name, source) = (variable["name"].str(), variable["expression"].str());
            if !source.trim().is_empty()
                && let Err(error) = env.define(name, source)
            {
                let path = Pointer::new("/spec/variables").index(index).key("expression");
                self.refuse(path, Some(error));
                // The variable is declared all the same, so that its uses are no further errors.
                _ = env.define(name, "dyn(0)");
            }
        }
        self.check(&env, "spec.validations.*.expression", &[Type::Bool]);
        self.check(&env, "spec.auditAnnotations.*.valueExpression", &[Type::String, Type::Null]);
        let unauthorized = env.clone().hiding("authorizer").hiding("authorizer.requestResource");
        self.check(&unauthorized, "spec.validations.*.messageExpression", &[Type::String]);
        let env = env.with_patch_types();
        self.check(&env, "spec.mutations.*.jsonPatch.expression", &[Type::list(Type::json_patch())]);
        self.check(&env, "spec.mutations.*.applyConfiguration.expression", &[Type::open_object("Object")]);
    }

    fn selector(&mut self, env: &Env, path: Pointer, source: &str, notes: &mut Notes) {
        let error = env.compile(source, &[Type::Bool, Type::Dyn]).err();
        if error.is_some() || self.version < Version(32) {
            return self.refuse(path, error);
        }
        match env.estimate(source, self.version, &device_sizes) {
            Some(..=SELECTOR_LIMIT) => {}
            Some(_) => {
                let (message, field) = ("Forbidden: too complex, exceeds cost limit".into(), path.to_field_path());
                let help = "Nest fewer loops. Search no text whose length the server cannot tell, as after string() \
                            or orValue(), and compare quantities with compareTo().";
                let finding = Finding::error(self.id, "this selector may cost more than the server allows");
                let cause = Cause { reason: "FieldValueForbidden".into(), message, field };
                self.refused.push((cause, finding.at(path, "").help(help)));
            }
            None => notes.add(Finding::gap(Id::NotChecked, "the selector's cost cannot be estimated").at(path, "")),
        }
    }

    /// A blank expression is the registry's to refuse.
    fn check(&mut self, env: &Env, route: &str, results: &[Type]) {
        for (path, source) in places(self.object, route).into_iter().filter(|(_, source)| !source.trim().is_empty()) {
            self.refuse(path, env.compile(source, results).err());
        }
    }

    fn refuse(&mut self, path: Pointer, error: Option<CompileError>) {
        let source = path.find(self.object).unwrap_or(Value::null());
        let Some(error) = error else { return };
        let is_policy = self.id == Id::PolicyBroken;
        let detail = match &error {
            CompileError::ResultType { found, .. } if !is_policy => {
                format!("must evaluate to bool or the unknown type, not {found}")
            }
            CompileError::ResultType { expected, found } => {
                let got = if self.version >= Version(32) { format!(" but got {found}") } else { String::new() };
                format!("must evaluate to {}{got}", expected.replace("null", "null_type"))
            }
            other => other.to_string(),
        };
        let message =
            format!("Invalid value: {}: {detail}", Quoted(if is_policy { source.str().trim() } else { source.str() }));
        let cause = Cause { reason: "FieldValueInvalid".into(), message, field: path.to_field_path() };
        let line = if let CompileError::Source { line, .. } = error { Some(line) } else { None };
        let finding = Finding::error(self.id, format!("the server would refuse this expression: {}", error.summary()));
        let finding = finding.placed(Place { line, ..Place::field(path, "") });
        self.refused.push((cause, if is_policy { finding.by(self.object.name()) } else { finding }));
    }
}
