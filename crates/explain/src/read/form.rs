//! Messages that need no code of their own: a headline, a quotation, and a table of causes.

use std::ops::Range;

use podfate_finding::Id;

use super::Message;
use super::message::tidy;
use crate::pattern::Pattern;
use crate::reading::{Distance, Milestone, Reading};

/// What each layer between the kubelet and the kernel puts around an error, and the paths that they make up.
static LAYERS: Pattern = Pattern::new(concat!(
    r"rpc error: code = \w+ desc = |Error response from daemon: |kubernetes\.io/csi: |^(init|process|caused):? ",
    r"|failed to (create containerd (task|container)|create shim( task)?|create task for container): ",
    r#"|failed to (start|generate|create|setup network for) (sandbox|container) "\w*"( spec)?: "#,
    r#"|failed to (pull and unpack image|resolve reference) "[^"]*": |failed to generate spec( opts)?: "#,
    r"|(OCI runtime|runc) \w+ failed: |unable to start container process: |error during container init: ",
    r#"|\w+_linux\.go:\d+: |(starting container process|container init) caused:? |: unknown$|,? which is unexpected$"#,
    r#"| \(UniqueName: "[^"]*"\)( pod "[^"]*" \(UID: "[^"]*"\))?|mount src=\S+ dst=\S+ (\w+=\S+ )+"#,
    r"|/var/lib/kubelet/pods/[0-9a-f-]+/|/run/containerd/io\.containerd\S*?/rootfs|\.\.\d{4}_[\d_.]+/?",
    r"|Mounting command: \S+ Mounting arguments: .*? Output: |unable to retrieve OCI runtime error \([^)]*\): ",
));
static DIGEST: Pattern = Pattern::new(r"\b([0-9a-f]{12})[0-9a-f]{52}\b");
/// What differs from one try to the next.
static FIGURES: Pattern = Pattern::new(r"[0-9a-f-]{8,}|\d+");

/// In bytes. A longer quotation loses its middle, since a chain of errors ends with its cause.
const LONGEST_QUOTE: usize = 340;

/// Rows of phrases and their cause, of which the first that fits counts. Phrases are in lower case, with `|` between
/// them, and an empty one always fits. In a cause, `{key}` stands for the pattern's group of that name.
pub type Causes = &'static [(&'static str, &'static str)];

/// What a finding repeats of its message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    /// The match alone, where what follows is noise or may be secret.
    Match,
    /// The match and the rest of its line.
    Sentence,
    /// The rest of its line.
    Rest,
    /// The match and the rest of its record.
    Block,
}

/// How to read a message. Those with another cause, or another `key` in the pattern, become another finding.
#[derive(Clone, Copy)]
pub struct Form {
    id: Id,
    actor: &'static str,
    headline: &'static str,
    quote: Quote,
    causes: Causes,
    distance: Distance,
    is_warning: bool,
    until: Option<Milestone>,
    next: Option<&'static str>,
}

impl Form {
    pub const fn new(id: Id, actor: &'static str, headline: &'static str) -> Form {
        let (quote, distance) = (Quote::Sentence, Distance::Cause);
        Form { id, actor, headline, quote, causes: &[], distance, is_warning: false, until: None, next: None }
    }

    pub const fn quoting(self, quote: Quote) -> Form {
        Form { quote, ..self }
    }

    pub const fn causes(self, causes: Causes) -> Form {
        Form { causes, ..self }
    }

    pub const fn at_distance(self, distance: Distance) -> Form {
        Form { distance, ..self }
    }

    pub const fn vague(self) -> Form {
        self.at_distance(Distance::Vague)
    }

    pub const fn warning(self) -> Form {
        Form { is_warning: true, ..self }
    }

    pub const fn until(self, milestone: Milestone) -> Form {
        Form { until: Some(milestone), ..self }
    }

    pub const fn next(self, command: &'static str) -> Form {
        Form { next: Some(command), ..self }
    }

    /// The stretch of text that it accounts for, if that is more than the match.
    pub fn quoted(&self, message: &Message) -> Option<Range<usize>> {
        (self.quote != Quote::Match && self.distance == Distance::Cause).then(|| message.extent())
    }

    pub fn read(&self, message: &Message) -> Reading {
        let said = match self.quote {
            Quote::Match => tidy(message.hit.whole()),
            Quote::Sentence => message.sentence(),
            Quote::Rest => message.rest(),
            Quote::Block => message.passage(),
        };
        self.read_as(message, &said)
    }

    /// As [`Form::read`], with `said` for the quotation.
    pub fn read_as(&self, message: &Message, said: &str) -> Reading {
        let key = message.get("key");
        let quotation = gist(said);
        let mut reading = Reading::new(self.id, self.actor, self.headline).sorted(key).warning_if(self.is_warning);
        reading = reading.at_distance(self.distance).varying(FIGURES.replace(&quotation, ""), quotation);
        // A name may hold any word.
        let words = if key.len() > 3 { said.replace(key, "") } else { said.into() };
        if let Some((_, cause)) = first_fit(self.causes, &words) {
            reading = reading.caused_by(&cause.replace("{key}", key));
        }
        reading.awaited = (self.until == Some(Milestone::Pulled)).then(|| key.into());
        Reading { until: self.until, next: self.next.map(|next| next.replace("{key}", key)), ..reading }
    }
}

/// The first row that fits `text`: its position, and its cause.
pub fn first_fit(causes: Causes, text: &str) -> Option<(usize, &'static str)> {
    let text = text.to_ascii_lowercase();
    let fits = |phrases: &str| phrases.split('|').any(|phrase| text.contains(phrase));
    causes.iter().enumerate().find(|(_, (phrases, _))| fits(phrases)).map(|(position, (_, cause))| (position, *cause))
}

/// `said` without its layers, and short.
pub fn gist(said: &str) -> String {
    let text = tidy(&DIGEST.replace(&LAYERS.replace(said, ""), "$1")).replace(" : ", ": ");
    if text.len() <= LONGEST_QUOTE {
        return text;
    }
    let (head, tail) = (LONGEST_QUOTE * 2 / 5, text.len() - LONGEST_QUOTE * 3 / 5);
    format!("{} … {}", &text[..text.floor_char_boundary(head)], &text[text.floor_char_boundary(tail)..])
}
