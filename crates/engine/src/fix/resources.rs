//! Chooses requests and limits. A request only reserves; a limit throttles or kills, so each is recorded.

use podfate_data::pod::containers;
use podfate_data::{Pointer, Quantity, Value};

use super::draft::{Draft, split};
use crate::fate::Fate;

/// How many presets of guessed amounts there are, from the largest to the smallest.
pub(super) const PRESETS: usize = 3;

/// How a draft's amounts are chosen, and which were.
#[derive(Clone, Default)]
pub(super) struct Sizing {
    resource_preset: usize,
    /// The containers as admission leaves them, with a LimitRange's defaults.
    defaulted: Vec<Value>,
    pub(super) has_guessed: bool,
    /// For each limit that podfate chose, a sentence that asks the author for it.
    pub(super) chosen_limits: Vec<String>,
}

impl Sizing {
    pub(super) fn new(resource_preset: usize, fate: &Fate) -> Sizing {
        let defaulted = fate.requests.iter().flat_map(|trace| containers(&trace.object["spec"]));
        Sizing { resource_preset, defaulted: defaulted.map(|own| own.fields.clone()).collect(), ..Sizing::default() }
    }

    fn preset(&self, side: &str, resource: &str) -> Option<Quantity> {
        let [requests, limits]: [[&str; PRESETS]; 2] = match resource {
            "cpu" => [["100m", "50m", "10m"], ["500m", "100m", "10m"]],
            "memory" => [["128Mi", "64Mi", "32Mi"], ["512Mi", "128Mi", "32Mi"]],
            "ephemeral-storage" => [["256Mi", "128Mi", "64Mi"], ["1Gi", "256Mi", "64Mi"]],
            _ => return None,
        };
        if side == "limits" { limits } else { requests }.get(self.resource_preset)?.parse().ok()
    }
}

/// The container, side and resource of a path such as `…/resources/limits/cpu`.
pub(super) fn amount_at(path: &Pointer) -> Option<(Pointer, String, String)> {
    let (list, resource) = split(path)?;
    let (resources, side) = split(&list)?;
    let (container, field) = split(&resources)?;
    (field == "resources").then_some((container, side, resource))
}

fn place(container: &Pointer, side: &str, resource: &str) -> Pointer {
    container.clone().key("resources").key(side).key(resource)
}

impl Draft {
    fn amount(&self, container: &Pointer, side: &str, resource: &str) -> Option<Quantity> {
        Quantity::of(self.get(&place(container, side, resource)))
    }

    /// The container's own request, or else the one that admission gives it.
    fn request(&self, container: &Pointer, resource: &str) -> Option<Quantity> {
        self.amount(container, "requests", resource).or_else(|| self.original_request(container, resource))
    }

    fn original_request(&self, container: &Pointer, resource: &str) -> Option<Quantity> {
        let defaulted = self.sizing.defaulted.iter().rfind(|own| own["name"] == self.get(container)["name"])?;
        Quantity::of(&defaulted["resources"]["requests"][resource])
    }

    /// The need that the manifest shows beyond the preset: the container's `emptyDir` volumes, and its runtime's heap.
    /// Files in a memory-backed `emptyDir` count against the memory limit of the container that wrote them.
    fn shown_need(&self, container: &Pointer, resource: &str) -> Option<Quantity> {
        let medium = match resource {
            "memory" => "Memory",
            "ephemeral-storage" => "",
            _ => return None,
        };
        let (fields, spec) = (self.get(container), self.get(&self.spec_of(container)?));
        let is_mounted =
            |volume: &&Value| fields["volumeMounts"].items().iter().any(|own| own["name"] == volume["name"]);
        let folders = spec["volumes"].items().iter().filter(is_mounted).map(|volume| &volume["emptyDir"]);
        let sizes =
            folders.filter(|own| own["medium"].str() == medium).filter_map(|own| Quantity::of(&own["sizeLimit"]));
        sizes.chain(heap_size(fields).filter(|_| resource == "memory")).reduce(|sum, size| sum + size)
    }

    /// The preset, on top of what the container shows that it needs.
    fn estimate(&self, container: &Pointer, side: &str, resource: &str) -> Option<Quantity> {
        let preset = self.sizing.preset(side, resource)?;
        let base = for_accelerators(self.get(container), resource).filter(|_| side == "limits").unwrap_or(preset);
        Some(self.shown_need(container, resource).map_or(base, |need| need + base))
    }

    /// Guesses a request or limit that the container lacks, in keeping with the other if it has that.
    pub(super) fn guess(&mut self, container: &Pointer, side: &str, resource: &str, why: &str) {
        let path = place(container, side, resource);
        let Some(estimate) = self.estimate(container, side, resource).filter(|_| self.get(&path).is_null()) else {
            return;
        };
        let request = self.request(container, resource);
        let amount = match self.amount(container, "limits", resource) {
            // With a limit and no request, the limit is the request already.
            Some(limit) => limit,
            None => request.map_or(estimate, |request| request.max(estimate)),
        };
        self.sizing.has_guessed = true;
        self.choose(&path, amount, why, "; the amount is a guess");
    }

    /// Gives a container that has only a request the limit that it needs at least.
    pub(super) fn limit_to_request(&mut self, container: &Pointer, resource: &str, why: &str) {
        let needed = self.shown_need(container, resource).and(self.estimate(container, "limits", resource));
        if let Some(amount) = self.request(container, resource).max(needed) {
            self.choose(&place(container, "limits", resource), amount, why, "; the amount is a guess");
        }
    }

    /// Sets the amount that a LimitRange prescribes, unless it is a limit below [`Draft::shown_need`].
    pub(super) fn set_amount(&mut self, path: &Pointer, amount: &Value, why: &str) {
        let Some(((container, side, resource), amount)) = amount_at(path).zip(Quantity::of(amount)) else {
            return self.set(path, amount, why);
        };
        if side != "limits" || self.shown_need(&container, &resource) < Some(amount) {
            self.choose(path, amount, why, "");
        }
    }

    /// Records each limit that admission derives from a guessed request, as GKE Autopilot does. `fate` is the draft's.
    pub(super) fn note_derived_limits(&mut self, fate: &Fate) {
        let admitted = Sizing::new(0, fate).defaulted;
        let own: Vec<_> = self.specs().iter().flat_map(|spec| self.containers(spec)).collect();
        for (container, resource) in
            own.iter().flat_map(|own| ["cpu", "memory", "ephemeral-storage"].map(|name| (own, name)))
        {
            let name = &self.get(container)["name"];
            let limit = |all: &[Value]| {
                Quantity::of(&all.iter().rfind(|own| own["name"] == *name)?["resources"]["limits"][resource])
            };
            let is_derived = limit(&admitted).is_some() && limit(&admitted) != limit(&self.sizing.defaulted);
            if self.sizing.has_guessed && is_derived && self.amount(container, "limits", resource).is_none() {
                let name = name.str();
                let advice = format!(
                    "give container {name} a resources.requests.{resource}, from which admission derives its limit"
                );
                self.sizing.chosen_limits.push(advice);
            }
        }
    }

    fn choose(&mut self, path: &Pointer, amount: Quantity, why: &str, caveat: &str) {
        if let Some((container, _, resource)) = amount_at(path).filter(|(_, side, _)| side == "limits") {
            let name = self.get(&container)["name"].str();
            let needed = self.shown_need(&container, &resource).max(self.original_request(&container, &resource));
            let floor = needed.map(|needed| format!("; it needs {needed} or more")).unwrap_or_default();
            self.sizing
                .chosen_limits
                .push(format!("give container {name} a resources.limits.{resource}, {why}{floor}"));
        }
        self.set(path, amount, &format!("{why}{caveat}"));
    }

    /// Sets a CPU limit that takes the same share of the quota as the author's memory limit, so that the namespace runs
    /// out of CPU no sooner than of memory. A share that could starve the container is not set.
    pub(super) fn share_cpu(&mut self, container: &Pointer, quotas: &[Value], why: &str) {
        let path = place(container, "limits", "cpu");
        let memory = self.amount(container, "limits", "memory").filter(|_| self.sizing.chosen_limits.is_empty());
        let millis = |quota: &Value| {
            let hard = |resource| Quantity::of(&quota["spec"]["hard"][resource]);
            let share = i128::from(hard("limits.cpu")?.millis()) * i128::from(memory?.units());
            share.checked_div(hard("limits.memory")?.units().into())
        };
        let least = quotas.iter().filter(|quota| quota["spec"]["hard"].has("limits.cpu")).map(millis).min().flatten();
        let Some(share) = least.and_then(|millis| format!("{millis}m").parse::<Quantity>().ok()) else { return };
        let needed = self.request(container, "cpu").max(for_accelerators(self.get(container), "cpu"));
        if share.millis() >= 1000 && Some(share) >= needed && self.get(&path).is_null() {
            self.guess(container, "requests", "cpu", "so that it does not reserve its whole limit");
            self.set(&path, share, &format!("{why}; that is the share of the quota which its memory limit takes"));
        }
    }
}

/// The CPU or memory that it takes to keep the container's accelerators busy, if it has any.
fn for_accelerators(container: &Value, resource: &str) -> Option<Quantity> {
    let each = match resource {
        "cpu" => "2",
        "memory" => "8Gi",
        _ => return None,
    };
    let is_accelerator = |name: &str| ["/gpu", "/tpu", "/neuron", "/gaudi"].iter().any(|end| name.ends_with(end));
    let amounts = ["requests", "limits"].into_iter().flat_map(|side| container["resources"][side].entries());
    let count = amounts.filter(|(name, _)| is_accelerator(name)).filter_map(|(_, count)| Quantity::of(count)).max()?;
    Some(each.parse::<Quantity>().ok()?.times(count.units())).filter(|amount| !amount.is_zero())
}

/// The largest heap that the container's command or environment allows Java, Node.js or Go.
fn heap_size(container: &Value) -> Option<Quantity> {
    let variables = container["env"].items();
    let command = ["command", "args"].into_iter().flat_map(|field| container[field].items());
    let words = command
        .chain(variables.iter().map(|variable| &variable["value"]))
        .flat_map(|text| text.str().split_whitespace());
    let flags = words.filter_map(|word| match word.strip_prefix("-Xmx") {
        Some(size) if size.ends_with(char::is_alphabetic) => Some(format!("{}i", size.to_uppercase())),
        Some(bytes) => Some(bytes.to_owned()),
        None => word.strip_prefix("--max-old-space-size=").map(|size| format!("{size}Mi")),
    });
    let go = variables.iter().filter(|variable| variable["name"] == "GOMEMLIMIT");
    let go = go.map(|variable| variable["value"].str().trim_end_matches('B').to_owned());
    flags.chain(go).filter_map(|size| size.parse().ok()).max()
}
