//! Which value or template line of a chart set a field, and which value to edit.

use std::sync::Arc;

use podfate_data::{Edit, EditOp, Pointer, Value, diff};

use super::template::{Sketch, Use, unquoted};
use super::{Drafts, Layer, Patch, counterpart, is_scalar, pointer_of, reach, remove, tokens_of};
use crate::input::repository::{Chart, Rendering};
use crate::input::{Excerpt, Source};

/// An object that Helm rendered.
pub(in crate::input) struct Templated {
    pub rendering: Arc<Rendering>,
    /// As Helm names it: `app/charts/db/templates/a.yaml`.
    pub template: String,
}

/// A value that fills a field.
struct Feed {
    /// Its keys, from the values of the template's own chart.
    value: Pointer,
    /// How many tokens of the path lead to the field.
    depth: usize,
}

/// A template, among the charts that hold it.
struct Site<'a> {
    source: Arc<Source>,
    chart: &'a Chart,
    /// Each set of values from the one that wins, with the keys under which it has those of `chart`.
    values: Vec<(&'a Layer, Pointer)>,
}

impl Templated {
    fn site(&self) -> Option<Site<'_>> {
        let (mut chart, mut name) = (&self.rendering.chart, self.template.split_once('/')?.1);
        let given = self.rendering.values.iter().rev().chain(&chart.values);
        let mut values: Vec<_> = given.map(|layer| (layer, Pointer::default())).collect();
        while let Some((alias, rest)) = name.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
            (chart, name) = (chart.dependency(alias)?, rest);
            values.iter_mut().for_each(|(_, prefix)| *prefix = prefix.clone().key(alias));
            values.extend(chart.values.iter().map(|layer| (layer, Pointer::default())));
        }
        Some(Site { source: chart.source(name)?, chart, values })
    }

    pub fn excerpt(&self, object: &Value, path: &Pointer, label: &str) -> Option<Excerpt> {
        let setting = |patch: &Patch| {
            let place = patch.setting(object, path).filter(|_| path.find(object).is_some_and(is_scalar))?;
            patch.selects(object, object).then(|| patch.layer.excerpt(&place, label))
        };
        if let Some(excerpt) = self.rendering.patches.iter().rev().find_map(setting) {
            return Some(excerpt);
        }
        let (site, tokens) = (self.site()?, tokens_of(path));
        let in_value = site.feeds(object, &tokens).into_iter().find_map(|feed| site.written(&feed, object, &tokens));
        let is_packed = site.source.path.is_none();
        let template = Some(if is_packed { self.template.clone() } else { site.source.name.clone() });
        let Some((layer, place)) = in_value else {
            return Some(Excerpt { template: template.filter(|_| is_packed), ..site.line(object, path, label) });
        };
        // Nobody edits the defaults of a chart that was pulled; they override them.
        let is_default = !self.rendering.values.iter().any(|given| std::ptr::eq(given, layer));
        let over = self.rendering.values.iter().rfind(|given| given.is_editable());
        let excerpt = over.filter(|_| is_default && self.rendering.is_pulled).unwrap_or(layer).excerpt(&place, label);
        // Another value on the line may go into a Secret.
        let is_shared = excerpt.line().contains('{') && excerpt.line().contains(',');
        Some(Excerpt { template, secret: excerpt.secret || is_shared, ..excerpt })
    }

    /// Edits the values that win, of those that are in a file.
    pub fn amend(&self, object: &Value, wanted: &Value, drafts: &mut Drafts) -> Option<()> {
        let site = self.site()?;
        let position = site.values.iter().position(|(layer, _)| layer.is_editable())?;
        if self.rendering.is_pulled && position >= self.rendering.values.len() {
            return None;
        }
        let (layer, prefix) = &site.values[position];
        let mut edits = diff(object, wanted);
        while let Some(edit) = edits.pop() {
            let tokens = tokens_of(&edit.path);
            let feeds = site.feeds(object, &tokens);
            let Some(feed) = feeds.iter().find(|feed| site.written(feed, object, &tokens).is_some()).or(feeds.first())
            else {
                // The template may fill the fields of a new map one by one.
                let fields = edit.new.entries().iter().map(|(key, new)| Edit {
                    path: edit.path.clone().key(key),
                    new: new.clone(),
                    ..edit.clone()
                });
                edits.extend(edit.new.as_map().map(|_| fields)?);
                continue;
            };
            // Helm merges maps, and replaces a list whole.
            let rest = tokens[feed.depth..].iter().take_while(|token| token.parse::<usize>().is_err()).count();
            let field = &tokens[..feed.depth + rest];
            let within = feed.value.clone().join(&pointer_of(&field[feed.depth..]));
            let is_inherited = site.values[position + 1..].iter().any(|(layer, prefix)| {
                prefix.clone().join(&within).find(&layer.value).is_some_and(|own| !own.is_empty())
            });
            let place = prefix.clone().join(&within);
            layer.change(drafts, |values| {
                let new = match pointer_of(field).find(wanted) {
                    Some(new) => new.clone(),
                    None if edit.op == EditOp::Remove && edit.old.is_true() => false.into(),
                    None if is_inherited => Value::Null,
                    None => return remove(values, &place),
                };
                *reach(values, &place)? = new;
                Some(())
            })?;
        }
        Some(())
    }
}

impl<'a> Site<'a> {
    /// The values that may fill the field at `tokens` or one of its ancestors, from the likeliest.
    fn feeds(&self, object: &Value, tokens: &[String]) -> Vec<Feed> {
        let is_key = |(_, token): &(usize, &String)| token.parse::<usize>().is_err();
        let (ends, keys): (Vec<_>, Vec<_>) =
            tokens.iter().enumerate().filter(is_key).map(|(index, key)| (index + 1, key.as_str())).unzip();
        let feed = |used: &Use, count: usize| Feed { value: pointer_of(&used.value), depth: ends[count - 1] };
        let mut own = Sketch::of(&self.source.text, object["kind"].str()).uses;
        own.retain(|used| !used.keys.is_empty() && keys.starts_with(&used.keys));
        own.sort_by_key(|used| (std::cmp::Reverse(used.keys.len()), used.is_condition));
        // Where each container has a value of its own, they are in the containers' order.
        let item = tokens.iter().find_map(|token| token.parse::<usize>().ok()).unwrap_or(0);
        if own.get(item).is_some_and(|used| used.keys == own[0].keys && !used.is_condition) {
            own.swap(0, item);
        }
        let mut feeds: Vec<_> = own.iter().map(|used| feed(used, used.keys.len())).collect();
        // A named template does not show where it is included.
        for partial in self.chart.partials() {
            for used in Sketch::of(&partial.text, "").uses.iter().filter(|used| !used.keys.is_empty()) {
                let count = (1..=keys.len()).rev().find(|count| keys[..*count].ends_with(&used.keys));
                feeds.extend(count.map(|count| feed(used, count)));
            }
        }
        feeds
    }

    /// Where the value is written, if it agrees with what was rendered.
    fn written(&self, feed: &Feed, object: &Value, tokens: &[String]) -> Option<(&'a Layer, Pointer)> {
        let (field, rest) = tokens.split_at(feed.depth);
        let rendered = pointer_of(field).find(object).unwrap_or(Value::null());
        let mut ancestors = (0..=rest.len()).rev().map(|length| pointer_of(&rest[..length]));
        let present = ancestors.find(|ancestor| ancestor.find(rendered).is_some())?;
        let (layer, place) = self.values.iter().find_map(|(layer, prefix)| {
            let is_global = feed.value.is_within(&"/global".into());
            let start = if is_global { feed.value.clone() } else { prefix.clone().join(&feed.value) };
            let (within, is_whole) = counterpart(rendered, &present, start.find(&layer.value)?);
            is_whole.then(|| (*layer, start.join(&within)))
        })?;
        let (own, theirs) = (place.find(&layer.value)?, present.find(rendered)?);
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let agrees = match (is_scalar(own), is_scalar(theirs)) {
            _ if theirs.is_empty() => own.is_empty() || own.is_false(),
            (true, true) => !own.is_empty() && text(theirs).contains(&text(own)),
            (true, false) => own.is_true() && rest.is_empty(),
            (false, is_scalar) => !is_scalar && !own.is_empty(),
        };
        agrees.then_some((layer, place))
    }

    /// The template's line for the field at `path`, or else for its nearest ancestor.
    fn line(&self, object: &Value, path: &Pointer, label: &str) -> Excerpt {
        let tokens = if path.as_str().is_empty() { tokens_of(&"/metadata/name".into()) } else { tokens_of(path) };
        let keys: Vec<_> = tokens.iter().map(String::as_str).filter(|token| token.parse::<usize>().is_err()).collect();
        let fields = Sketch::of(&self.source.text, object["kind"].str()).fields;
        // The item of a list is told by its name, where the template spells that out.
        let items = (1..=tokens.len()).filter(|length| tokens[length - 1].parse::<usize>().is_ok());
        let mut start = 0;
        for length in items {
            let name = pointer_of(&tokens[..length]).find(object).map_or("", |item| item["name"].str());
            let depth = tokens[..length].iter().filter(|token| token.parse::<usize>().is_err()).count();
            let named = fields[start..].iter().position(|field| {
                field.keys.split_last() == Some((&"name", &keys[..depth])) && unquoted(field.text) == name
            });
            start += named.unwrap_or(0);
            if named.is_some() && length == tokens.len() {
                return Excerpt::new(&self.source, fields[start].range.clone(), label);
            }
        }
        let on_the_way = fields.iter().enumerate().filter(|(_, field)| keys.starts_with(&field.keys));
        let nearest = on_the_way.min_by_key(|(index, field)| (std::cmp::Reverse(field.keys.len()), *index < start));
        Excerpt::new(&self.source, nearest.map_or(0..0, |(_, field)| field.range.clone()), label)
    }
}
