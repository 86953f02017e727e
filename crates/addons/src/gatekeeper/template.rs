//! A ConstraintTemplate (`validateTemplate`, pkg/webhook/policy.go).

use podfate_admission::matching::lists;
use podfate_cluster::Defect;
use podfate_data::{Gvk, Pointer, Value};
use podfate_finding::Place;
use podfate_rego::Footprint;

use super::cel::Cel;
use super::constraint::Constraint;
use super::rego::Rego;
use super::review::TemplateInput;
use super::schema;

const TARGET: &str = "/spec/targets/0";

pub(super) struct Template {
    object: Value,
    code: Code,
    /// Whether it may read the request's Namespace.
    pub reads_namespace: bool,
}

pub(super) enum Code {
    Rego(Box<Rego>),
    Cel(Box<Cel>),
    /// It is invalid, or uses what podfate cannot evaluate: why, and where.
    Unusable(String, Place),
}

/// A violation's text, and the field that decided it if that is known.
pub(super) type Message = (String, Option<Pointer>);

/// Why a template gives no messages.
pub(super) enum Silence {
    /// Gatekeeper fails with this message.
    Failed(String),
    /// podfate cannot tell: why, and where.
    Unknown(String, Place),
}

impl Template {
    /// A broken template is kept, so that its constraints are not taken for passing.
    pub fn new(object: &Value, defects: &mut Vec<Defect>) -> Template {
        let code = compile(object).unwrap_or_else(|defect| {
            let place = Place { line: defect.line, ..Place::of(object, defect.path.clone(), "") };
            defects.push(defect);
            Code::Unusable("its template is broken".into(), place)
        });
        Template {
            object: object.clone(),
            code,
            reads_namespace: object["spec"]["targets"].mentions("namespaceObject"),
        }
    }

    /// The kind of its constraints.
    pub fn kind(&self) -> &str {
        kind(&self.object)
    }

    pub fn parameter_schema(&self) -> Value {
        let validation = &self.object["spec"]["crd"]["spec"]["validation"];
        let is_legacy = validation["legacySchema"].as_bool().unwrap_or(Gvk::of(&self.object).version != "v1");
        schema::opened(&validation["openAPIV3Schema"], is_legacy)
    }

    pub fn is_for(&self, operation: &str) -> bool {
        let operations = &self.object["spec"]["targets"][0]["operations"];
        operations.is_empty() || lists(operations, operation)
    }

    /// The kinds that it reads from the inventory; `None` stands for any.
    pub fn inventory_kinds(&self) -> &[Option<String>] {
        if let Code::Rego(rego) = &self.code { &rego.inventory_kinds } else { &[] }
    }

    /// Whether Gatekeeper makes a ValidatingAdmissionPolicy of it (`ShouldGenerateVAP`).
    pub fn generates_policy(&self) -> bool {
        matches!(&self.code, Code::Cel(cel) if cel.generates_policy)
    }

    /// What it reads of a review, if that is known.
    pub fn review_reads(&self) -> Option<&Footprint> {
        if let Code::Rego(rego) = &self.code { Some(&rego.review_reads) } else { None }
    }

    pub fn evaluate(&self, constraint: &Constraint, input: &TemplateInput) -> Result<Vec<Message>, Silence> {
        match &self.code {
            Code::Rego(rego) => rego.evaluate(&constraint.parameters, input),
            Code::Cel(cel) => cel.evaluate(&constraint.object, input.review),
            Code::Unusable(why, place) => Err(Silence::Unknown(why.clone(), place.clone())),
        }
    }
}

pub(super) fn kind(template: &Value) -> &str {
    template["spec"]["crd"]["spec"]["names"]["kind"].str()
}

/// Of several languages, Gatekeeper prefers CEL, then the `rego` field, then Rego under `code`.
fn compile(template: &Value) -> Result<Code, Defect> {
    let fault = |path: &str, why: &str| Err(Defect::new(template, path, why));
    if kind(template).is_empty() {
        return fault("/spec/crd/spec/names/kind", "the template names no kind for its constraints");
    }
    if !template.name().eq_ignore_ascii_case(kind(template)) {
        return fault(
            "/metadata/name",
            &format!("the template must be named {}, after its kind", kind(template).to_lowercase()),
        );
    }
    let [target] = template["spec"]["targets"].items() else {
        return fault("/spec/targets", "a template has exactly one target");
    };
    if target["target"] != "admission.k8s.gatekeeper.sh" {
        return fault("/spec/targets/0/target", "the target must be admission.k8s.gatekeeper.sh");
    }
    let source = |engine: &str| {
        let index = target["code"].items().iter().position(|code| code["engine"] == engine)?;
        Some(Pointer::new(TARGET).key("code").index(index).key("source"))
    };
    match (source("K8sNativeValidation"), source("Rego")) {
        (Some(source), _) => Cel::compile(template, &source),
        _ if !target["rego"].is_empty() => Rego::compile(template, &TARGET.into()),
        (_, Some(source)) => Rego::compile(template, &source),
        _ => fault(TARGET, "the target has no rego, and no code for the engine Rego or K8sNativeValidation"),
    }
}
