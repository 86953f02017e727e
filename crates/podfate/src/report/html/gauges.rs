//! Bars for each pool's GPUs and each queue's quota.

use podfate_data::{Quantity, QuantityFormat};
use podfate_engine::overview::{Count, Overview, Stock, WantedQuota, is_gpu};
use podfate_finding::counted;

use super::markup::{folded, section, text};

/// The other pools or queues are folded away.
const MOST_SHOWN: usize = 4;
/// Of a pool's nodes, so many sorts are drawn, those with the most free GPUs first.
const MOST_SORTS: usize = 8;
/// Up to this many GPUs are drawn one by one.
const MOST_CELLS: i64 = 64;

/// One resource of a pool or a queue.
#[derive(Default)]
struct Gauge {
    resource: String,
    is_gpu: bool,
    is_quota: bool,
    total: Quantity,
    used: Quantity,
    free: Quantity,
    wanted: Quantity,
    wanted_anywhere: Quantity,
    /// Further amounts, which are shown if they are positive.
    remarks: Vec<(Quantity, &'static str)>,
    /// Markup for the nodes that make it up.
    nodes: String,
}

/// A pool or a queue.
struct Holder {
    name: String,
    about: String,
    gauges: Vec<Gauge>,
}

pub(super) fn render(overview: &Overview) -> String {
    let mut pools = holders(overview.gpus.chunk_by(|a, b| a.pool == b.pool).filter_map(pool).collect(), "pool");
    if !pools.is_empty() && !overview.knows_pods {
        pools += r#"<p class="aside">Only the pods that were given count as using GPUs.</p>"#;
    }
    let by_queue = overview.quotas.chunk_by(|a, b| (&a.quota.by, &a.quota.queue) == (&b.quota.by, &b.quota.queue));
    let both = section("GPUs by pool", &pools)
        + &section("Quota by queue", &holders(by_queue.filter_map(queue).collect(), "queue"));
    if both.is_empty() { both } else { format!(r#"<div class="room">{both}</div>"#) }
}

fn pool(stocks: &[Stock]) -> Option<Holder> {
    let gauge = |stock: &Stock| {
        let Count { free, used, total } = stock.count;
        let closed = total.saturating_sub(used).saturating_sub(free);
        Gauge {
            resource: stock.resource.to_string(),
            wanted: whole(stock.wanted),
            wanted_anywhere: whole(stock.wanted_anywhere),
            remarks: vec![(whole(closed), "unavailable")],
            nodes: if stock.nodes.len() > 1 { nodes(stock) } else { String::new() },
            ..Gauge::of(stock.count)
        }
    };
    let members = stocks.iter().skip(1).fold(stocks.first()?.nodes.clone(), |all, stock| all.or(&stock.nodes));
    let (name, about) = match members.len() {
        0 => ("No pool".into(), "has these for the pods' selectors and tolerations".into()),
        count => (stocks.first()?.pool.to_string(), counted(count, "node")),
    };
    Some(Holder { name, about, gauges: stocks.iter().map(gauge).collect() })
}

/// A pod needs its GPUs on one node, so these small bars show what a sum hides.
fn nodes(stock: &Stock) -> String {
    let mut sorts = stock.by_node.iter().rev();
    let sort = |(count, nodes): (&Count, &usize)| {
        format!("<li>{}{} with <b>{}</b> free</li>", Gauge::of(*count).bar(), counted(nodes, "node"), count.free)
    };
    let first: String = sorts.by_ref().take(MOST_SORTS).map(sort).collect();
    let rest = match sorts.map(|(_, nodes)| nodes).sum::<usize>() {
        0 => String::new(),
        rest => format!("<li>and {}</li>", counted(rest, "more node")),
    };
    format!(r#"<ul class="nodes">{first}{rest}</ul>"#)
}

fn whole(count: i64) -> Quantity {
    Quantity::whole(count, QuantityFormat::Decimal)
}

fn queue(quotas: &[WantedQuota]) -> Option<Holder> {
    let gauge = |WantedQuota { quota, wanted, wanted_anywhere }: &WantedQuota| {
        let own = (quota.total - quota.used).max(Quantity::ZERO);
        let remarks = [
            (quota.used - quota.total, "over its quota"),
            (quota.free - own, "of the free by borrowing"),
            (own - quota.free, "unavailable"),
        ];
        let flavor = if quota.flavor.is_empty() { String::new() } else { format!(" on {}", quota.flavor) };
        Gauge {
            resource: format!("{}{flavor}", quota.resource),
            is_gpu: is_gpu(&quota.resource),
            total: quota.total,
            used: quota.used,
            free: quota.free,
            wanted: *wanted,
            wanted_anywhere: *wanted_anywhere,
            remarks: remarks.into(),
            is_quota: true,
            nodes: String::new(),
        }
    };
    let (first, mut gauges) = (&quotas.first()?.quota, Vec::from_iter(quotas.iter().map(gauge)));
    gauges.sort_by_key(|gauge| !gauge.is_gpu);
    Some(Holder { name: first.queue.to_string(), about: first.by.to_string(), gauges })
}

/// Those that fall short come first, and then those of which something is wanted.
fn holders(mut all: Vec<Holder>, noun: &str) -> String {
    all.sort_by_key(|it| (!it.gauges.iter().any(Gauge::is_short), !it.gauges.iter().any(Gauge::is_wanted)));
    let (first, rest) = all.split_at(all.len().min(MOST_SHOWN));
    let cards = |holders: &[Holder]| holders.iter().map(Holder::card).collect::<String>();
    cards(first) + &folded(&counted(rest.len(), &format!("more {noun}")), &cards(rest))
}

impl Holder {
    /// Beside GPUs, another resource is folded away unless it falls short.
    fn card(&self) -> String {
        let has_gpus = self.gauges.iter().any(|gauge| gauge.is_gpu);
        let (first, rest): (Vec<_>, Vec<_>) =
            self.gauges.iter().partition(|it| it.is_gpu || it.is_short() || !has_gpus);
        let bars = |gauges: &[&Gauge]| gauges.iter().map(|gauge| gauge.render()).collect::<String>();
        let others = folded(&counted(rest.len(), "more resource"), &bars(&rest));
        let (name, about) = (text(&self.name), text(&self.about));
        format!("<div class=\"card holder\"><h3>{name} <small>{about}</small></h3>{}{others}</div>\n", bars(&first))
    }
}

impl Gauge {
    fn of(Count { free, used, total }: Count) -> Gauge {
        Gauge { is_gpu: true, total: whole(total), used: whole(used), free: whole(free), ..Gauge::default() }
    }

    fn short(&self) -> Quantity {
        (self.wanted - self.free).max(Quantity::ZERO)
    }

    fn is_short(&self) -> bool {
        self.wanted > self.free
    }

    fn is_wanted(&self) -> bool {
        !(self.wanted + self.wanted_anywhere).is_zero()
    }

    fn render(&self) -> String {
        let figures = [
            ("used", self.used, "used"),
            ("free", self.free, "free"),
            ("wanted", self.wanted, "wanted"),
            ("short", self.short(), "short"),
            ("anywhere", self.wanted_anywhere, "wanted here or elsewhere"),
        ];
        let has_any = self.is_quota || !self.total.is_zero();
        let figures = figures
            .into_iter()
            .enumerate()
            .filter(|(index, (_, amount, _))| *index < 2 && has_any || !amount.is_zero());
        let keys = figures
            .map(|(_, (class, amount, word))| format!(r#"<li class="{class}"><b>{}</b> {word}</li>"#, figure(amount)));
        let remarks = self.remarks.iter().filter(|(amount, _)| *amount > Quantity::ZERO);
        let items: String =
            keys.chain(remarks.map(|(amount, words)| format!("<li>{} {words}</li>", figure(*amount)))).collect();
        let total = figure(self.total);
        format!(
            r#"<div class="gauge"><p><code>{}</code> <span>{}</span></p>{}<ul>{items}</ul>{}</div>"#,
            text(&self.resource),
            if self.is_quota { format!("quota {total}") } else { format!("{total} in all") },
            self.bar(),
            self.nodes
        )
    }

    /// What there is, and below it what is wanted, from where the free part begins. The page's policy allows no
    /// `style` attribute, so the lengths are SVG's.
    fn bar(&self) -> String {
        let (there, asked, short) = (self.used + self.free, self.used + self.wanted, self.short());
        let end = self.total.max(there).max(asked + self.wanted_anywhere);
        let percent = |amount: Quantity| 100.0 * amount.nanos().max(0) as f64 / end.nanos().max(1) as f64;
        let parts = [
            ("closed", 0, there, self.total),
            ("used", 0, Quantity::ZERO, self.used),
            ("free", 0, self.used, there),
            ("wanted", 1, self.used, asked - short),
            ("short", 1, asked - short, asked),
            ("anywhere", 1, asked, asked + self.wanted_anywhere),
        ];
        let mut shapes = String::new();
        for (class, row, from, to) in parts.into_iter().filter(|(_, _, from, to)| from < to) {
            let ((y, height), x, width) = ([(0, 18), (21, 9)][row], percent(from), percent(to - from));
            shapes += &format!(r#"<rect class="{class}" x="{x:.2}%" y="{y}" width="{width:.2}%" height="{height}"/>"#);
        }
        let cells = Some(end.units()).filter(|cells| self.is_gpu && *cells <= MOST_CELLS).unwrap_or(0);
        for cell in 1..cells {
            let x = percent(whole(cell));
            shapes += &format!(r#"<line x1="{x:.2}%" x2="{x:.2}%" y2="30"/>"#);
        }
        format!(r#"<svg aria-hidden="true" height="{}">{shapes}</svg>"#, if self.is_wanted() { 30 } else { 18 })
    }
}

/// Kubernetes writes 2000 as `2k` and 0.5 as `500m`, which is no way to count GPUs or cores.
fn figure(amount: Quantity) -> String {
    match amount.format() {
        QuantityFormat::Decimal if amount.units().unsigned_abs() < 1_000_000 => {
            (amount.millis() as f64 / 1000.0).to_string()
        }
        _ => amount.to_string(),
    }
}
