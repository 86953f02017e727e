//! From a field of a rendered object back to the patch, template or value that set it.
//!
//! The tools tell only the file that an object came from. The rest is inferred from the files, so it guides a report
//! and drafts a fix, and never decides a verdict.

mod drafts;
mod layer;
mod overlay;
mod template;
mod values;

use podfate_data::{Pointer, Value};

use super::Excerpt;
use crate::sensitive::{Values, redacted};
pub use drafts::Drafts;
pub(super) use layer::Layer;
pub(super) use overlay::{Kustomized, Patch};
pub(super) use values::Templated;

/// How one object was rendered.
pub(super) struct Trace {
    pub object: Value,
    pub maker: Maker,
}

pub(super) enum Maker {
    Kustomize(Kustomized),
    Helm(Templated),
}

impl Trace {
    /// The chart's file, as Helm names it.
    pub fn template(&self) -> Option<&str> {
        match &self.maker {
            Maker::Helm(templated) => Some(&templated.template),
            Maker::Kustomize(_) => None,
        }
    }

    /// Where a person would change the field at `path`.
    pub fn excerpt(&self, path: &Pointer, label: &str) -> Option<Excerpt> {
        let excerpt = match &self.maker {
            Maker::Kustomize(kustomized) => kustomized.excerpt(&self.object, path, label),
            Maker::Helm(templated) => templated.excerpt(&self.object, path, label),
        }?;
        // Under the name that a value or patch gives it, a secret may not look like one.
        let own = path.find(&self.object).filter(|own| is_scalar(own));
        let mut line = excerpt.line().to_owned();
        Values::of(&self.object).scrub(&mut line);
        let is_sensitive =
            line != excerpt.line() || own.is_some_and(|own| path.find(&redacted(&self.object)) != Some(own));
        Some(Excerpt { secret: excerpt.secret || is_sensitive, ..excerpt })
    }

    fn amend(&self, object: &Value, wanted: &Value, drafts: &mut Drafts) -> Option<()> {
        match &self.maker {
            Maker::Kustomize(kustomized) => kustomized.amend(object, wanted, drafts),
            Maker::Helm(templated) => templated.amend(object, wanted, drafts),
        }
    }
}

fn is_scalar(value: &Value) -> bool {
    !matches!(value, Value::List(_) | Value::Map(_))
}

/// The fields by which strategic merge tells the items of Kubernetes' lists apart.
const MERGE_KEYS: [&str; 6] = ["mountPath", "containerPort", "name", "port", "topologyKey", "ip"];

/// How far `path` in `rendered` can be followed in `written`, whose lists may be in another order or partial. Returns
/// the place there, and whether that is all the way.
fn counterpart(rendered: &Value, path: &Pointer, written: &Value) -> (Pointer, bool) {
    let (mut place, mut rendered, mut written) = (Pointer::default(), rendered, written);
    for token in path.tokens() {
        if let Some(items) = written.as_list() {
            let Ok(index) = token.parse::<usize>() else { return (place, false) };
            let (count, item) = (rendered.items().len(), &rendered[index]);
            let key = MERGE_KEYS.into_iter().find(|key| item.has(key));
            let by_key = || key.and_then(|key| items.iter().position(|own| is_same(&own[key], &item[key])));
            let by_index = || (index < items.len() && key.is_none() && items.len() == count).then_some(index);
            let found = items.iter().position(|own| own == item).or_else(by_key).or_else(by_index);
            let Some(found) = found else { return (place, false) };
            (place, rendered, written) = (place.index(found), item, &items[found]);
        } else {
            let Some(field) = written.get(&token) else { return (place, false) };
            (place, rendered, written) = (place.key(&token), &rendered[&*token], field);
        }
    }
    (place, true)
}

/// Whether `written` can be what became `rendered`, given that Flux fills variables in.
fn is_same(written: &Value, rendered: &Value) -> bool {
    written == rendered || written.str().contains("${")
}

/// The value at `path`, with the maps on the way made where they are missing.
pub(super) fn reach<'a>(value: &'a mut Value, path: &Pointer) -> Option<&'a mut Value> {
    path.tokens().try_fold(value, |node, token| match node {
        Value::List(_) => node.items_mut().get_mut(token.parse::<usize>().ok()?),
        _ => Some(node.entry(&token)),
    })
}

fn pointer_of<T: AsRef<str>>(tokens: &[T]) -> Pointer {
    tokens.iter().fold(Pointer::default(), |path, token| path.key(token.as_ref()))
}

fn tokens_of(path: &Pointer) -> Vec<String> {
    path.tokens().map(|token| token.into_owned()).collect()
}

/// Takes the field or item at `path` out of `value`.
fn remove(value: &mut Value, path: &Pointer) -> Option<()> {
    let tokens = tokens_of(path);
    let (last, parent) = tokens.split_last()?;
    let parent = pointer_of(parent).find_mut(value)?;
    match parent.as_list().map(<[Value]>::len) {
        Some(length) => _ = parent.make_list().remove(last.parse().ok().filter(|index| *index < length)?),
        None => _ = parent.remove(last),
    }
    Some(())
}
