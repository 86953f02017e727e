//! A value that goes into a render, with the place where a person wrote it.

use std::fmt;
use std::sync::Arc;

use podfate_data::{Pointer, Value};

use super::Drafts;
use crate::input::{Excerpt, InputError, Manifest, Origin, Source};

/// A document or a part of one: a patch, a kustomization, a set of values.
#[derive(Clone)]
pub(in crate::input) struct Layer {
    pub value: Value,
    written: Written,
    /// Its place in what is `written`.
    at: Pointer,
}

#[derive(Clone)]
enum Written {
    Document(Origin),
    /// As YAML in a string, which is `outer`.
    Text {
        outer: Arc<Layer>,
        inner: Origin,
    },
    /// In another syntax, such as that of `--set`.
    Elsewhere(Excerpt),
}

/// Only the value, so that equal renders look equal wherever they are written.
impl fmt::Debug for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(formatter)
    }
}

impl Layer {
    pub fn of(manifest: &Manifest) -> Layer {
        let written = Written::Document(manifest.origin.clone());
        Layer { value: manifest.object.clone(), written, at: Pointer::default() }
    }

    /// The documents of `source`.
    pub fn all_in(source: &Arc<Source>) -> Result<Vec<Layer>, InputError> {
        let layer = |(value, origin)| Layer { value, written: Written::Document(origin), at: Pointer::default() };
        Ok(Origin::documents_in(source)?.into_iter().map(layer).collect())
    }

    /// `value`, all of which is shown at `place`.
    pub fn shown_at(value: Value, place: Excerpt) -> Layer {
        Layer { value, written: Written::Elsewhere(place), at: Pointer::default() }
    }

    /// What is at `path`, which is null if nothing is.
    pub fn part(&self, path: impl Into<Pointer>) -> Layer {
        let path = path.into();
        let value = path.find(&self.value).cloned().unwrap_or_default();
        Layer { value, written: self.written.clone(), at: self.at.clone().join(&path) }
    }

    /// The items of the list at `path`.
    pub fn items(&self, path: &str) -> Vec<Layer> {
        let list = self.part(path);
        (0..list.value.items().len()).map(|index| list.part(Pointer::default().index(index))).collect()
    }

    /// The documents in `text`, which this string holds.
    pub fn embedded(&self, text: &str) -> Result<Vec<Layer>, InputError> {
        let documents = Origin::documents_in(&Arc::new(Source::new("", text)));
        let outer = Arc::new(self.clone());
        let layer = |(value, inner)| Layer {
            value,
            written: Written::Text { outer: Arc::clone(&outer), inner },
            at: Pointer::default(),
        };
        Ok(documents.map_err(|error| self.place().error(error.message))?.into_iter().map(layer).collect())
    }

    /// Where it is written.
    pub fn place(&self) -> Excerpt {
        self.excerpt(&Pointer::default(), "")
    }

    /// Where the field at `path` is written, or else its nearest ancestor.
    pub fn excerpt(&self, path: &Pointer, label: &str) -> Excerpt {
        let path = self.at.clone().join(path);
        match &self.written {
            Written::Document(origin) => origin.excerpt(&path, label),
            Written::Text { outer, inner } => {
                let inner = inner.excerpt(&path, "");
                let place = outer.excerpt(&Pointer::default(), label).line_of_text(inner.position().line);
                Excerpt { secret: place.secret || inner.secret, ..place }
            }
            Written::Elsewhere(place) => Excerpt { label: label.into(), ..place.clone() },
        }
    }

    /// An origin all of whose fields are shown here.
    pub fn to_origin(&self) -> Option<Origin> {
        let Written::Document(origin) = &self.written else { return None };
        let mut origin = origin.clone();
        origin.within = origin.within.join(&self.at);
        Some(origin)
    }

    /// Whether [`Layer::change`] can work.
    pub fn is_editable(&self) -> bool {
        matches!(&self.written, Written::Document(origin) if origin.trace.is_some() || origin.document.source.path.is_some())
    }

    /// Drafts the edit of a file by which `change` is made to this value.
    pub fn change(&self, drafts: &mut Drafts, change: impl FnOnce(&mut Value) -> Option<()>) -> Option<()> {
        let Written::Document(origin) = &self.written else { return None };
        let Some(trace) = &origin.trace else {
            return change(super::reach(drafts.document(origin)?, &origin.within.clone().join(&self.at))?);
        };
        let mut wanted = trace.object.clone();
        change(super::reach(&mut wanted, &self.at)?)?;
        trace.amend(&trace.object, &wanted, drafts)
    }
}
