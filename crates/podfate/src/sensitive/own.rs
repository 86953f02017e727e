//! The secrets of one object, worked out in full only for a text that may quote one.

use std::sync::OnceLock;

use podfate_data::{Text, Value};

use super::values::each_part;
use super::{Values, is_secret, rewritten};

/// Beyond so many, seeking the hints one by one saves nothing.
const MOST_HINTS: usize = 32;

/// Does what [`Values::of`] the object does.
pub struct Own {
    object: Value,
    /// Every form of every value starts with one of these. `None` where the values are always asked.
    hints: OnceLock<Option<Vec<Text>>>,
    values: OnceLock<Values>,
}

impl Own {
    /// Those of `object`.
    pub fn of(object: &Value) -> Own {
        Own { object: object.clone(), hints: OnceLock::new(), values: OnceLock::new() }
    }

    /// The object.
    pub fn object(&self) -> &Value {
        &self.object
    }

    fn values(&self) -> &Values {
        self.values.get_or_init(|| Values::of(&self.object))
    }

    /// Takes them out of `text`.
    pub fn scrub(&self, text: &mut String) {
        let hints = self.hints.get_or_init(|| hints_in(&self.object));
        if hints.as_ref().is_none_or(|hints| hints.iter().any(|hint| text.contains(hint.as_str()))) {
            self.values().scrub(text);
        }
    }

    /// Takes them out of every string in `value`.
    pub fn scrub_all(&self, value: &mut Value) {
        self.values().scrub_all(value);
    }
}

fn hints_in(object: &Value) -> Option<Vec<Text>> {
    // A Secret's values are sought in other encodings too.
    if is_secret(object) {
        return None;
    }
    let mut hints = Vec::new();
    rewritten(object, |found| {
        if hints.len() <= MOST_HINTS && !found.is_plain() {
            each_part(found, |part| hints.push(unescaped_start(part.trim()).into()));
        }
        None
    });
    (hints.len() <= MOST_HINTS).then_some(hints)
}

/// The start of `value` that stays as it is between quotes.
fn unescaped_start(value: &str) -> &str {
    let stays = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/' | ':' | '=' | ' ');
    &value[..value.find(|c| !stays(c)).unwrap_or(value.len())]
}

#[cfg(test)]
mod tests {
    use podfate_data::map;

    use super::*;

    #[test]
    fn it_takes_out_what_the_values_do() {
        let parts = ["hunter2", "web", " ", "\"", "\\", "\n", "é", "<", "token=", "https://u:", "@h", "?t=", "INFO"];
        let (mut random, mut changed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..3000 {
            let count = random.choice([1, 2, MOST_HINTS + 2]).unwrap();
            let mut text = || (0..random.usize(1..6)).map(|_| random.choice(parts).unwrap()).collect::<String>();
            let values: Vec<_> = (0..count).map(|_| Value::from(text())).collect();
            let last = values[count - 1].clone();
            let objects = [
                map! { "metadata" => map! { "name" => "web" }, "args" => values.clone() },
                map! { "url" => values },
                map! { "apiVersion" => "v1", "kind" => "Secret", "data" => map! { "a" => "aHVudGVyMg==" } },
            ];
            for object in objects {
                let (own, all) = (Own::of(&object), Values::of(&object));
                for given in [last.str().to_owned(), last.to_string(), text()] {
                    let (mut shown, mut wanted) = (given.clone(), given.clone());
                    own.scrub(&mut shown);
                    all.scrub(&mut wanted);
                    assert_eq!(shown, wanted, "{object}");
                    changed += usize::from(shown != given);
                }
            }
        }
        assert!(changed > 3000, "{changed}");
    }
}
