//! Shares the memory limit out among the reviews under way. A review waits until there is room for it.
//!
//! Large reviews have shares of their own, so that ordinary ones never queue behind them. A quarter of the limit is
//! left for connections, and another for policies, watched objects and the allocator.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Every connection may hold a body or a reply of this size without a reservation.
pub(super) const SMALL_BYTES: usize = 32 << 10;
/// `SMALL_BYTES` plus the TLS and HTTP buffers.
const CONNECTION_BYTES: usize = 128 << 10;
/// The most that the evaluation of an ordinary review takes.
const ORDINARY_BYTES: usize = 2 << 20;
/// The bytes per semaphore permit.
const UNIT: usize = 1 << 10;

pub(super) struct Memory {
    limit: usize,
    bodies: Share,
    ordinary: Share,
    large: Share,
    /// The least that a large review reserves, so that large reviews never occupy all the threads.
    least_large: usize,
}

struct Share {
    free: Arc<Semaphore>,
    units: u32,
}

/// A memory reservation, released when this is dropped.
pub(super) struct Room(Option<OwnedSemaphorePermit>);

impl Room {
    pub(super) const NONE: Room = Room(None);

    /// Gives back all but `bytes`.
    pub(super) fn keep(self, bytes: usize) -> Room {
        Room(self.0.map(|mut permit| permit.split(bytes.div_ceil(UNIT)).unwrap_or(permit)))
    }
}

impl Share {
    fn new(bytes: usize) -> Share {
        let units = u32::try_from(bytes / UNIT).unwrap_or(u32::MAX).clamp(1, 1 << 28);
        Share { free: Arc::new(Semaphore::new(units as usize)), units }
    }

    /// A request for more than the whole share gets all of it.
    async fn take(&self, bytes: usize) -> Room {
        let units = u32::try_from(bytes.div_ceil(UNIT)).map_or(self.units, |units| units.min(self.units));
        Room(Arc::clone(&self.free).acquire_many_owned(units).await.ok())
    }
}

impl Memory {
    pub(super) fn new(limit: usize, cores: usize) -> Memory {
        let large = limit / 16 * 5;
        Memory {
            limit,
            bodies: Share::new(limit / 8),
            ordinary: Share::new(limit / 16),
            large: Share::new(large),
            least_large: large / (2 * cores),
        }
    }

    /// How many connections fit.
    pub(super) fn connections(&self) -> usize {
        (self.limit / 4 / CONNECTION_BYTES).max(1)
    }

    pub(super) async fn for_body(&self, bytes: usize) -> Room {
        self.bodies.take(bytes).await
    }

    /// Whether a body waits for room. The semaphore hands what is free to the first in its queue.
    pub(super) fn is_wanted_for_bodies(&self) -> bool {
        self.bodies.free.available_permits() == 0
    }

    /// Reserves memory to evaluate `body`, plus `more` bytes. `None` if that would not fit even alone.
    pub(super) async fn for_evaluation(&self, body: &[u8], more: usize) -> Option<Room> {
        let cost = Some(rough_cost(body)).filter(|bytes| *bytes <= ORDINARY_BYTES / 8).unwrap_or_else(|| cost(body));
        match cost.saturating_add(more) {
            bytes if bytes <= ORDINARY_BYTES => Some(self.ordinary.take(bytes).await),
            bytes if bytes <= self.limit / 2 => Some(self.large.take(bytes.max(self.least_large)).await),
            _ => None,
        }
    }
}

/// The cost of a byte, and of each comma, bracket and brace.
const TEXT: usize = 4;
const ITEM: usize = 150;
const LIST: usize = 300;
const MAP: usize = 1800;

/// At least [`cost`], since the marks within strings count too, and much quicker.
fn rough_cost(json: &[u8]) -> usize {
    let marks = [(b',', ITEM), (b'[', LIST), (b'{', MAP)];
    let each = marks.map(|(mark, cost)| memchr::memchr_iter(mark, json).count().saturating_mul(cost));
    each.into_iter().fold(json.len().saturating_mul(TEXT), usize::saturating_add)
}

/// About the most bytes that JSON takes once it is parsed, decoded, defaulted and converted for Rego. Its length says
/// little: `{}` takes hundreds of times its two bytes.
fn cost(json: &[u8]) -> usize {
    let (mut cost, mut rest) = (json.len().saturating_mul(TEXT), json);
    while let [byte, after @ ..] = rest {
        rest = if *byte == b'"' { after_string(after) } else { after };
        cost = cost.saturating_add(match byte {
            b',' => ITEM,
            b'[' => LIST,
            b'{' => MAP,
            _ => 0,
        });
    }
    cost
}

fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some((_, [found, after @ ..])) = memchr::memchr2(b'"', b'\\', rest).map(|at| rest.split_at(at)) {
        if *found == b'"' {
            return after;
        }
        rest = after.get(1..).unwrap_or_default();
    }
    &[]
}

#[cfg(test)]
mod tests {
    use super::{cost, rough_cost};

    #[test]
    fn only_the_structure_outside_strings_counts() {
        let plain = cost(br#"["abcdefg","h"]"#);
        assert_eq!([cost(br#"["{[,\"{[","h"]"#), cost(br#"["abcde\\","h"]"#)], [plain, plain]);
        assert!(cost(br#"["ab\\",{},{},1]"#) > 2 * plain);
        assert_eq!(rough_cost(br#"[{"a":[1,2]},"b"]"#), cost(br#"[{"a":[1,2]},"b"]"#));
        assert_eq!(cost(br#""{\"#), cost(b"abc"));
    }
}
