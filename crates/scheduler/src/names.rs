//! The names of a set of nodes, listed on first use.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use podfate_data::Text;

use crate::set::NodeSet;

/// Derefs to a slice, built lazily: most pods fit most nodes, so always listing them would make a scan quadratic.
#[derive(Clone, Default)]
pub struct NodeNames {
    all: Arc<[Text]>,
    chosen: NodeSet,
    listed: OnceLock<Vec<Text>>,
}

impl NodeNames {
    pub(crate) fn among(all: &Arc<[Text]>, chosen: &NodeSet) -> NodeNames {
        NodeNames { all: all.clone(), chosen: chosen.clone(), listed: OnceLock::new() }
    }

    /// Whether there is none, without listing them.
    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }
}

impl Deref for NodeNames {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        self.listed.get_or_init(|| self.chosen.iter().filter_map(|node| self.all.get(node)).cloned().collect())
    }
}

impl FromIterator<Text> for NodeNames {
    fn from_iter<Names: IntoIterator<Item = Text>>(names: Names) -> NodeNames {
        let all = Arc::<[Text]>::from_iter(names);
        NodeNames::among(&all, &NodeSet::of(all.len(), 0..all.len()))
    }
}

impl fmt::Debug for NodeNames {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.deref().fmt(formatter)
    }
}
