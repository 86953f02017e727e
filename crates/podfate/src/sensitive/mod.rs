//! The one place that decides what may be secret. Whatever podfate prints, records or logs goes through it.
//!
//! | to show | use |
//! |---|---|
//! | an error, a log line or any other message | [`text`] |
//! | a URL that the user gave, well formed or not | [`url`] |
//! | a message that may quote an object | [`Values::of`], then [`Values::scrub`]; or [`Own`], for a few messages |
//! | what a policy says or writes, having looked objects up | [`Read::by_policies`], then [`Read::scrub`] |
//! | an object that the user gave and asked to have back | [`without_secret_data`] |
//! | any other object | [`redacted`], or [`rewritten`] to keep some values |
//! | a line of a file | [`spans_in_line`] |

mod computed;
mod fields;
mod line;
mod own;
mod readings;
mod urls;
mod values;
mod words;

use std::borrow::Cow;

use podfate_data::{Gvk, Value};

pub use computed::words as words_in;
pub use fields::{Class, Field, Found, rewritten};
pub use line::spans_in_line;
pub use own::Own;
/// A stand-in may say more, but always contains this, by which the engine knows it.
pub use podfate_cluster::REDACTED;
pub use readings::{Read, each_scalar};
pub use urls::url;
pub use values::Values;
pub use words::{assigned_credential, is_copy};

/// `message` without the credentials that it shows itself: those in URLs, and the likes of `password=x`.
pub fn text(message: &str) -> Cow<'_, str> {
    if !has_separator(message) {
        return message.into();
    }
    let message = urls::text(message);
    match words::assigned_in_message(&message) {
        spans if spans.is_empty() => message,
        spans => urls::without(&message, spans).into_owned().into(),
    }
}

/// Without one, a text has no URL and assigns nothing.
fn has_separator(text: &str) -> bool {
    memchr::memchr2(b':', b'=', text.as_bytes()).is_some()
}

/// Whether `object` is a Secret.
pub fn is_secret(object: &Value) -> bool {
    object["kind"] == "Secret" && Gvk::of(object).group.is_empty()
}

/// `object` without anything that may be secret. Its shape stays.
pub fn redacted(object: &Value) -> Value {
    let is_harmless = |found: &Found| matches!(found.class, Class::Annotation(_)) && found.is_plain();
    rewritten(&without_secret_data(object), |found| (!is_harmless(found)).then(|| found.stand_in()))
}

/// `object` without its values if it is a Secret, and else as it is.
pub fn without_secret_data(object: &Value) -> Value {
    let mut object = object.clone();
    if !is_secret(&object) {
        return object;
    }
    let values = Values::of_secret(&object);
    // A misspelt `stringData` holds secrets as well.
    for (_, data) in object.make_map().iter_mut().filter(|(field, _)| !fields::describes_a_secret(field)) {
        match data.as_map() {
            Some(_) => data.make_map().iter_mut().for_each(|(_, value)| *value = REDACTED.into()),
            None => *data = REDACTED.into(),
        }
    }
    if object.annotations().as_map().is_some() {
        for (key, text) in object.entry("metadata").entry("annotations").make_map().iter_mut() {
            if is_copy(key) {
                *text = REDACTED.into();
            }
            values.scrub_all(text);
        }
    }
    object
}

/// Calls `visit` on every string in `value`, but for the keys of maps.
pub fn each_string<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str)) {
    match value {
        Value::Str(text) => visit(text),
        Value::List(items) => items.iter().for_each(|item| each_string(item, visit)),
        _ => value.entries().iter().for_each(|(_, inner)| each_string(inner, visit)),
    }
}
