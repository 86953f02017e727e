//! Strips one line of colours, box drawing and log prefixes, and tells whether it starts a new record.

use std::borrow::Cow;

use crate::pattern::Pattern;

/// An ANSI colour code: raw, escaped, or with its escape character lost in pasting.
static COLOUR: Pattern =
    Pattern::new(r"(\x1b|\\+(u001[bB]|x1[bB]|033|e)|\^\[|\xe2\x90\x9b|\xef\xbf\xbd)\[[\d;]*[A-Za-z]|\[(\d[\d;]*m|0K)");

/// What a runner, a collector or a logger puts before every line, even within a message.
static STAMP: Pattern = Pattern::new(concat!(
    r"^(\[?(\d{2,4}[-/]\d\d[-/]\d\d[T,\s]+)?\d\d:\d\d:\d\d[.,\d]*(Z|\s?[+-]\d\d:?\d\d| UTC)?\]?",
    r"|[A-Z][a-z]{2} \d+ \d\d:\d\d:\d\d \S+ [^\s:]+:|\[\s*\d+\.\d+\]|std(out|err) [FP]",
    r"|\([^()]*pid=\d+[^()]*\)|[DIWE] \d\d-\d\d \d\d:\d\d:\d\d \S+\]|\{\w+\.py:\d+\} [A-Z]+ -",
    r#"|\[pod/\S+\]|[\w.-]+ \||##\[\w+\]|#\d+ \d+\.\d+|Step #\d+( - "\S+")?:|remote:|\S+ \(\w+-exec\):"#,
    r")(\s|$)|^##\[\w+\]",
));

/// The source line that some consoles print at the right.
static RIGHT_COLUMN: Pattern = Pattern::new(r"\s\s[\w-]+\.py:\d+$");

static RECORD: Pattern = Pattern::new(concat!(
    r#"^\s*([IWEF]\d{4} \d|\{"|(time|ts|level|type)=|audit[:\[]"#,
    r#"|(\S+ ){0,2}(Normal|Warning)\s\s|\[(Normal|Warning)\]"#,
    r"|(Normal|Warning) [A-Z]\w+ |Warning:|\[?(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|Error:|Error from server",
    r"|[$%] |\+ (kubectl|helm) |PS \S+>|\S+@\S+[$#] |\S+/\S+ (created|configured|unchanged|serverside-applied)",
    r#"|at [\w.$<>]+\(|File "|Traceback |Caused by:|HTTP response |with [\w.\[\]"-]+,$|on \S+\.tf line "#,
    r"|(- )?(reason|type|status|phase|startTime|last\w+Time|observedGeneration|apiVersion|Reason|Type|Status|IP):\s",
    r"|(Events|Conditions|Containers|IP):$|```|section_(start|end):)",
));

/// No tool wraps words at more columns, so a longer line is whole.
const WIDEST_WRAP: usize = 130;

/// After these words, a line that starts with `error:` is a wrap, and not kubectl's own.
const BEFORE_ERROR: [&str; 6] = ["rpc", "validation", "requirement", "initialization", "mount", "nvml"];

const FRAME: [char; 8] = ['│', '┃', '║', '╷', '╵', '|', '>', '\u{feff}'];

/// How strongly a line break separates the text around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Break {
    /// A word wrap.
    Wrap,
    /// A message of several lines may go on.
    Paragraph,
    /// Another entry, event or command starts.
    Record,
}

pub struct Line {
    pub text: String,
    /// In characters.
    pub width: usize,
    /// The weakest break that can come before it.
    pub opens: Break,
    is_stamped: bool,
}

impl Line {
    pub fn read(raw: &str) -> Line {
        let plain = if COLOUR.is_in(raw) { Cow::Owned(COLOUR.replace(raw, "")) } else { Cow::Borrowed(raw) };
        let mut text = plain.trim_end().trim_end_matches(['│', '┃', '║']).trim_end();
        if text.starts_with('|') {
            text = text.trim_end_matches('|').trim_end();
        }
        let mut stamped = false;
        loop {
            let comment = text.strip_prefix('#').filter(|rest| rest.is_empty() || rest.starts_with(' '));
            if let Some(rest) = comment.or_else(|| text.trim_start().strip_prefix(FRAME)) {
                (text, stamped) = (rest.strip_prefix(' ').unwrap_or(rest), false);
            } else if let Some(rest) = STAMP.find(text).and_then(|stamp| text.get(stamp.end..)) {
                (text, stamped) = (rest, true);
            } else {
                break;
            }
        }
        let text = RIGHT_COLUMN.before(text).trim_end();
        let opens = match text {
            _ if RECORD.is_in(text) || plain.contains("##[") => Break::Record,
            _ if text.is_empty() || stamped => Break::Paragraph,
            _ => Break::Wrap,
        };
        Line { text: text.into(), width: text.chars().count(), opens, is_stamped: stamped }
    }

    /// Whether a terminal may have cut this line from the end of `previous`.
    pub fn continues(&self, previous: &Line) -> bool {
        let repeats = self.text.get(..12).is_some_and(|start| previous.text.starts_with(start));
        self.opens == Break::Wrap && !repeats && !self.text.starts_with("  ") && !self.text.contains('\t')
    }

    pub fn break_after(&self, previous: &Line) -> Break {
        let text = self.text.trim_start();
        let is_unfinished = previous.text.ends_with([':', ',']) && !text.is_empty();
        let is_sentence = text.starts_with(char::is_uppercase);
        let last_word = previous.text.rsplit(' ').next().unwrap_or_default();
        match self.opens {
            Break::Record if is_unfinished && text.starts_with('{') => Break::Wrap,
            _ if text.starts_with("error:") && !BEFORE_ERROR.contains(&last_word) => Break::Record,
            Break::Record => Break::Record,
            _ if is_unfinished => Break::Wrap,
            _ if self.is_stamped && previous.text.is_empty() && !previous.is_stamped => Break::Record,
            _ if is_sentence && previous.text.ends_with('.') => Break::Paragraph,
            Break::Paragraph if is_sentence && previous.width > WIDEST_WRAP => Break::Record,
            Break::Wrap if self.text.starts_with(char::is_uppercase) && previous.width > WIDEST_WRAP => {
                Break::Paragraph
            }
            opens => opens,
        }
    }
}
