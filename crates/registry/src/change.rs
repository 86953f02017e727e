//! Semantic equality, by which the API server decides whether an update changes a field (`Semantic`,
//! k8s.io/apimachinery/pkg/api/equality/semantic.go): `1Gi` equals `1073741824`, and an empty list equals an absent
//! one.

use podfate_data::{Edit, Quantity, Value, diff};

/// The edits from `old` to `new` that change the meaning.
pub fn changes(old: &Value, new: &Value) -> Vec<Edit> {
    let mut edits = diff(old, new);
    edits.retain(|edit| !(respells_amount(edit) || is_nothing(&edit.old) && is_nothing(&edit.new)));
    edits
}

pub fn is_same(old: &Value, new: &Value) -> bool {
    old == new || changes(old, new).is_empty()
}

/// Whether the field `name` differs between `holder` and `old`. An empty value counts as absent.
pub fn has_changed(holder: &Value, old: &Value, name: &str) -> bool {
    !(holder[name].is_empty() && old[name].is_empty() || is_same(&old[name], &holder[name]))
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_list().is_some_and(<[Value]>::is_empty)
}

fn respells_amount(edit: &Edit) -> bool {
    let mut upward = edit.path.tokens().rev();
    let is_amount = upward.next().is_some_and(|key| matches!(&*key, "sizeLimit" | "divisor"))
        || upward.next().is_some_and(|key| matches!(&*key, "limits" | "requests" | "overhead"));
    is_amount && Quantity::of(&edit.old).is_some_and(|old| Quantity::of(&edit.new) == Some(old))
}
