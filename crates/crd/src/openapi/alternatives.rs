//! `anyOf`, `oneOf`, `allOf` and `not` (`schemaPropsValidator.Validate`,
//! k8s.io/kube-openapi/pkg/validation/validate/schema_props.go).

use podfate_data::Value;
use podfate_data::go::Quoted;

use crate::node::Node;
use crate::report::{At, Class, Report};

pub fn check(node: &Node, report: &mut Report) {
    let any = trials(node, node.schema["anyOf"].items(), report);
    if !any.is_empty() && passed(&any) == 0 {
        refuse(node, "must validate at least one schema (anyOf)", "has none of the forms allowed", report);
        explain(any, report);
    }

    let one = trials(node, node.schema["oneOf"].items(), report);
    let rule = "must validate one and only one schema (oneOf). Found";
    match passed(&one) {
        0 if !one.is_empty() => {
            refuse(node, &format!("{rule} none valid"), "has none of the forms allowed", report);
            explain(one, report);
        }
        0 | 1 => {}
        count => {
            let plain = format!("may have only one of the forms allowed, but has {count}");
            refuse(node, &format!("{rule} {count} valid alternatives"), &plain, report);
        }
    }

    let all = trials(node, node.schema["allOf"].items(), report);
    let (wanted, met) = (all.len(), passed(&all));
    all.into_iter().for_each(|trial| report.absorb(trial));
    if met < wanted {
        let none = if met == 0 { ". None validated" } else { "" };
        refuse(node, &format!("must validate all the schemas (allOf){none}"), "must meet every condition", report);
    }

    let not = node.schema.get("not").map(std::slice::from_ref).unwrap_or_default();
    if passed(&trials(node, not, report)) > 0 {
        refuse(node, "must not validate the schema (not)", "has a form that is not allowed", report);
    }
}

/// Validates the value against each schema. If podfate cannot check one of them, it concludes nothing from the others.
fn trials<'a>(node: &Node, schemas: &[Value], report: &mut Report<'a>) -> Vec<Report<'a>> {
    let judge = |schema| {
        let mut trial = Report::new(report.served);
        super::value(&node.under(schema), &mut trial);
        trial
    };
    let trials: Vec<_> = schemas.iter().map(judge).collect();
    if trials.iter().all(|trial| trial.found.gaps.is_empty()) {
        return trials;
    }
    report.found.gaps.extend(trials.into_iter().flat_map(|trial| trial.found.gaps));
    Vec::new()
}

fn passed(trials: &[Report]) -> usize {
    trials.iter().filter(|trial| trial.found.faults.is_empty()).count()
}

/// Reports the errors of the alternative that passed the most checks, or of the first such.
fn explain(trials: Vec<Report>, report: &mut Report) {
    trials.into_iter().rev().max_by_key(|trial| trial.progress).into_iter().for_each(|best| report.absorb(best));
}

fn refuse(node: &Node, rule: &str, plain: &str, report: &mut Report) {
    let detail = format!("{} {rule}", Quoted(&node.path.dotted()));
    report.fail(At(String::new(), node.path.pointer()), Class::Invalid, Some(&"".into()), &detail, plain);
}
