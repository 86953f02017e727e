//! The fields whose checks a webhook's model has. Any other field is a gap, so that silence is no pass.

use podfate_data::Value;

use super::Review;

/// The fields of a product's structures.
pub(super) struct Checked {
    pub(super) product: &'static str,
    /// Each structure's name and fields, apart by spaces. `field:Name` holds one or a list of the structure `Name`.
    /// What lies below any other field is checked with it.
    pub(super) structures: &'static [(&'static str, &'static str)],
    /// Further fields of those structures in the version `v1beta1`.
    pub(super) older: &'static [(&'static str, &'static str)],
}

impl Checked {
    /// Leaves a gap for each other field in the spec of `object`, which is a `structure`.
    pub(super) fn confine(&self, review: &mut Review, object: &Value, structure: &str) {
        let older = if object["apiVersion"].str().ends_with("/v1beta1") { self.older } else { &[] };
        self.walk(review, older, ("spec", &object["spec"]), structure);
    }

    fn walk(&self, review: &mut Review, older: &[(&str, &str)], (at, value): (&str, &Value), structure: &str) {
        for (index, item) in value.items().iter().enumerate() {
            self.walk(review, older, (&format!("{at}[{index}]"), item), structure);
        }
        for (key, inner) in value.entries().iter().filter(|(_, inner)| !inner.is_empty()) {
            let rows = self.structures.iter().chain(older).filter(|(name, _)| *name == structure);
            let mut fields = rows.flat_map(|(_, all)| all.split(' ')).map(|it| it.split_once(':').unwrap_or((it, "")));
            match fields.find(|(name, _)| *name == key.as_str()) {
                Some((_, "")) => {}
                Some((_, below)) => self.walk(review, older, (&format!("{at}.{key}"), inner), below),
                None => {
                    let what = format!("its checks of the field {key}, which podfate does not have");
                    review.depends_on(&format!("{at}.{key}"), self.product, what);
                }
            }
        }
    }
}
