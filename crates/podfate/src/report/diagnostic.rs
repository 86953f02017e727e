//! A finding at its source lines. Its JSON form is part of the output contract of every command.

use podfate_data::{Pointer, Value, map};
use podfate_finding::{Finding, Id, Place, Severity};

use super::Excuse;
use crate::cluster_source::Origins;
use crate::exit::Exit;
use crate::input::{Excerpt, Origin};
use crate::output::shell_quoted;
use crate::sensitive;

/// A finding, ready to be shown.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What kind of thing it reports.
    pub id: Id,
    /// How much it matters.
    pub severity: Severity,
    /// Who acts; may be empty.
    pub actor: String,
    /// The field, in the subject or in `object`.
    pub path: Pointer,
    /// The cluster's object that holds the field, if the subject does not.
    pub object: Option<String>,
    /// What happens.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where to look first.
    pub excerpt: Option<Excerpt>,
    /// Other places that take part.
    pub related: Vec<Excerpt>,
    /// The webhook or policy that put the field there.
    pub introduced_by: Option<String>,
    /// Whether something that was not evaluated could change it.
    pub likely: bool,
    /// Whether an earlier refusal hides it.
    pub behind_refusal: bool,
    /// Whether it names something that was not evaluated.
    pub is_gap: bool,
    /// Why it does not decide the exit code.
    pub excuse: Option<Excuse>,
}

impl Diagnostic {
    /// `finding`, at no line yet.
    pub fn of(finding: &Finding) -> Diagnostic {
        Diagnostic {
            id: finding.id,
            severity: finding.severity,
            actor: finding.actor.to_string(),
            path: finding.place.path.clone(),
            object: finding.place.object.as_ref().map(ToString::to_string),
            message: sensitive::text(&finding.message).into_owned(),
            help: finding.help.as_deref().map(|help| with_quoted_actor(&sensitive::text(help), &finding.actor)),
            excerpt: None,
            related: Vec::new(),
            introduced_by: finding.introduced_by.as_ref().map(ToString::to_string),
            likely: finding.likely,
            behind_refusal: finding.behind_refusal,
            is_gap: finding.is_gap,
            excuse: None,
        }
    }

    /// `finding` at its lines: in the subject at `own`, or in the cluster's objects. A general note has none.
    pub fn located(finding: &Finding, own: Option<&Origin>, origins: &Origins) -> Diagnostic {
        let is_general = finding.severity == Severity::Note && finding.place == Place::default();
        let excerpt = |place: &Place| {
            let origin =
                place.object.as_ref().map_or(own, |object| origins.get_for(object, own)).filter(|_| !is_general)?;
            Some(origin.excerpt_in_text(&place.path, place.line, &place.label))
        };
        Diagnostic {
            excerpt: excerpt(&finding.place).or_else(|| excerpt(&Place::default())),
            related: finding.related.iter().filter_map(excerpt).collect(),
            ..Diagnostic::of(finding)
        }
    }

    /// The exit that it calls for by itself.
    pub fn exit(&self) -> Exit {
        if self.severity == Severity::Error { Exit::Failed } else { Exit::Fine }
    }

    /// Whether it makes the verdict unknown. That holds for one that `[[ignore]]` has made a note, too.
    pub fn leaves_doubt(&self) -> bool {
        self.is_gap || self.likely
    }

    /// Whether it can decide the exit code.
    pub fn counts(&self) -> bool {
        self.severity != Severity::Note || self.leaves_doubt()
    }

    /// Its JSON form.
    pub fn to_value(&self) -> Value {
        let text = |text: &Option<String>| text.as_deref().map_or(Value::Null, Value::from);
        let mut value = map! {
            "actor" => self.actor.as_str(),
            "help" => self.help.as_deref().unwrap_or_default(),
            "id" => self.id.name(),
            "location" => self.excerpt.as_ref().map_or(Value::Null, location),
            "message" => self.message.as_str(),
            "path" => self.path.as_str(),
            "severity" => self.severity.name(),
        };
        let extras = [
            ("object", text(&self.object)),
            ("introducedBy", text(&self.introduced_by)),
            ("likely", self.likely.into()),
            ("behindRefusal", self.behind_refusal.into()),
            ("excuse", self.excuse.as_ref().map_or(Value::Null, excuse)),
            ("related", self.related.iter().map(location).collect()),
        ];
        for (field, extra) in extras.into_iter().filter(|(_, extra)| !extra.is_empty() && !extra.is_false()) {
            value.set(field, extra);
        }
        value
    }
}

fn excuse(excuse: &Excuse) -> Value {
    match excuse {
        Excuse::Waived(reason) => map! { "kind" => excuse.name(), "reason" => reason.as_str() },
        _ => map! { "kind" => excuse.name() },
    }
}

/// Help may suggest the actor's name as a flag's value. A manifest chooses that name, and users paste the suggestion.
fn with_quoted_actor(help: &str, actor: &str) -> String {
    let quoted = shell_quoted(actor);
    let flags = ["--assume-pass", "--webhook-url"].into_iter().filter(|_| !actor.is_empty() && quoted != actor);
    flags.fold(help.into(), |help, flag| help.replace(&format!("{flag} {actor}"), &format!("{flag} {quoted}")))
}

fn location(excerpt: &Excerpt) -> Value {
    let position = excerpt.position();
    let number = |number: usize| i64::try_from(number).unwrap_or(i64::MAX);
    let mut location = map! { "column" => number(position.column), "file" => excerpt.source.name.as_str(), "line" => number(position.line) };
    for (field, text) in
        [("label", excerpt.label.as_str()), ("template", excerpt.template.as_deref().unwrap_or_default())]
    {
        if !text.is_empty() {
            location.set(field, text);
        }
    }
    location
}
