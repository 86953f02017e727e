//! A grant as a chart template.

use podfate_data::Value;

use crate::input::yaml_documents;

/// A chart template that renders `objects` only when the value `grant.enabled` is true.
pub(super) fn template(objects: &[Value], opens: &[String]) -> String {
    let comment: String = opens.iter().map(|sentence| format!("# {}\n", crate::output::printable(sentence))).collect();
    // `helm uninstall` must delete neither the namespace nor the policy that keeps its other pods confined.
    let mut objects = objects.to_vec();
    let lasts = |object: &&mut Value| {
        object["kind"] == "Namespace" || object["kind"].str().starts_with("ValidatingAdmissionPolicy")
    };
    for object in objects.iter_mut().filter(lasts) {
        object.entry("metadata").entry("annotations").set("helm.sh/resource-policy", "keep");
    }
    let body = format!("{comment}{}", yaml_documents(&objects)).replace("{{", r#"{{ "{{" }}"#);
    format!(
        "{{{{- /* Off unless grant.enabled is true. */}}}}\n{{{{- if (.Values.grant).enabled }}}}\n{body}{{{{- end }}}}\n"
    )
}
