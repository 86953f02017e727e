//! One JSON object a line, on standard error.
//!
//! A thread of its own writes them, since a write blocks for as long as nobody reads the pipe.

use std::io::Write;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use podfate_data::{Value, map};
use prometheus_client::metrics::counter::Counter;

use crate::sensitive;

/// The most bytes that wait for a reader. Further lines are dropped, and counted.
const BACKLOG_BYTES: usize = 1 << 20;
/// The most bytes of one field, since clients choose the names in a review.
pub(super) const FIELD_BYTES: usize = 4 << 10;
/// Lines within this interval are written together.
const BATCH: Duration = Duration::from_millis(10);
/// How long the end of the process waits for a reader.
const LAST_WRITE: Duration = Duration::from_secs(2);

pub(super) static DROPPED: LazyLock<Counter> = LazyLock::new(Counter::default);
static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { lines: String::new(), is_writing: false });
static CHANGED: Condvar = Condvar::new();

struct Backlog {
    lines: String,
    is_writing: bool,
}

fn backlog() -> MutexGuard<'static, Backlog> {
    BACKLOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the thread that writes.
pub(super) fn start() -> std::io::Result<()> {
    // The usual hook would block on standard error too, and its message may quote a reviewed object.
    std::panic::set_hook(Box::new(|panic| {
        write("error", "crashed", map! { "at" => panic.location().map(ToString::to_string).unwrap_or_default() });
    }));
    let mut reported = 0;
    super::spawn("log", move || {
        loop {
            let waited = CHANGED.wait_while(backlog(), |backlog| backlog.lines.is_empty());
            let mut waiting = waited.unwrap_or_else(PoisonError::into_inner);
            let lines = std::mem::take(&mut waiting.lines);
            waiting.is_writing = true;
            drop(waiting);
            _ = std::io::stderr().write_all(lines.as_bytes());
            let dropped = DROPPED.get() - reported;
            reported += dropped;
            if dropped > 0 {
                let fields = map! { "count" => i64::try_from(dropped).unwrap_or(i64::MAX) };
                backlog().lines.push_str(&line("warn", "log lines dropped", fields));
            }
            std::thread::sleep(BATCH);
            backlog().is_writing = false;
            CHANGED.notify_all();
        }
    })
}

/// Waits a little for the lines so far to be written.
pub(super) fn flush() {
    drop(CHANGED.wait_timeout_while(backlog(), LAST_WRITE, |backlog| backlog.is_writing || !backlog.lines.is_empty()));
}

pub(super) fn info(event: &str, fields: Value) {
    write("info", event, fields);
}

pub(super) fn warn(event: &str, fields: Value) {
    write("warn", event, fields);
}

pub(super) fn error(event: &str, error: &anyhow::Error) {
    write("error", event, map! { "error" => format!("{error:#}") });
}

fn write(level: &str, event: &str, fields: Value) {
    let line = line(level, event, fields);
    let mut backlog = backlog();
    if backlog.lines.len() >= BACKLOG_BYTES {
        DROPPED.inc();
        return;
    }
    backlog.lines.push_str(&line);
    if !backlog.is_writing {
        CHANGED.notify_all();
    }
}

fn line(level: &str, event: &str, mut fields: Value) -> String {
    for (_, field) in fields.make_map().iter_mut() {
        let shown = sensitive::text(field.str());
        if shown.len() > FIELD_BYTES || shown != field.str() {
            *field = super::shortened(&shown, FIELD_BYTES).into();
        }
    }
    fields.set("time", format!("{:.3}", jiff::Timestamp::now()));
    fields.set("level", level);
    fields.set("event", event);
    format!("{fields}\n")
}
