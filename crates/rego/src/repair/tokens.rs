//! Fixes the syntax that regorus would refuse or misread.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Edit, apply};
use crate::{Error, ErrorKind, Version};

/// Words after which an expression goes on.
const PREFIX_WORDS: [&str; 10] = ["as", "contains", "default", "else", "every", "if", "in", "not", "some", "with"];
const OTHER_KEYWORDS: [&str; 5] = ["false", "import", "null", "package", "true"];
/// Chained bodies each get a copy of their rule's head. This bounds how much that adds to the source.
const MAX_REPEATED_BYTES: usize = 1 << 20;

struct Token<'a> {
    text: &'a str,
    at: Range<usize>,
    line: u32,
    starts_line: bool,
    /// Whether it follows a dot, where a keyword is just a name.
    is_field: bool,
}

impl Token<'_> {
    fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    fn is_prefix_word(&self) -> bool {
        !self.is_field && PREFIX_WORDS.contains(&self.text)
    }

    fn ends_term(&self) -> bool {
        !self.is_prefix_word() && self.text.starts_with(|c: char| c.is_ascii_alphanumeric() || "_\"`)]}".contains(c))
    }
}

pub(super) fn mend(source: &str, module: usize, version: Version) -> Result<String, Error> {
    let tokens = tokenize(source);
    if version == Version::V0
        && let Some(Token { text, line, .. }) = keyword_not_imported(&tokens)
    {
        let message = format!("in Rego v0, `{text}` needs `import rego.v1` or `import future.keywords.{text}`");
        return Err(Error::new(ErrorKind::Invalid, module, *line, message));
    }
    let mut edits = repeated_heads(&tokens).ok_or(Error::unsupported(module, 1, "too many chained rule bodies"))?;
    if version == Version::V0 {
        edits.extend(repeated_imports(&tokens));
    }
    let mut is_header = false;
    for (previous, token) in tokens.iter().zip(tokens.iter().skip(1)) {
        if previous.starts_line {
            is_header = matches!(previous.text, "import" | "package");
        }
        if previous.text == "$" && token.text.starts_with(['"', '`']) {
            return Err(Error::unsupported(module, token.line, "template strings are not evaluated"));
        }
        if is_header && token.is_field && token.text == "not" {
            return Err(Error::unsupported(module, token.line, "`future.keywords.not` is not evaluated"));
        }
        if token.starts_line && matches!(token.text, "(" | "[") && previous.ends_term() {
            // regorus would call or index the end of the line before.
            edits.push((previous.at.end..previous.at.end, ";".into()));
        } else if token.is_field && !is_header && OTHER_KEYWORDS.contains(&token.text) {
            edits.push((previous.at.start..token.at.end, format!("[\"{}\"]", token.text)));
        }
    }
    Ok(apply(source, edits))
}

/// regorus would print a warning, and then read such a keyword as a name.
fn keyword_not_imported<'a>(tokens: &'a [Token]) -> Option<&'a Token<'a>> {
    let lines = tokens.chunk_by(|_, next| !next.starts_line && next.text != "import");
    let imports = lines.map(on_one_line).filter(|line| line.starts_with("import "));
    let imports: Vec<String> = imports.map(|line| line.replace("[\"", ".").replace("\"]", "")).collect();
    let has = |path: &str| imports.iter().any(|line| line.split(' ').nth(1) == Some(path));
    if has("rego.v1") || has("future.keywords") {
        return None;
    }
    let is_imported =
        |word: &str| has(&format!("future.keywords.{word}")) || word == "in" && has("future.keywords.every");
    let missing: Vec<_> = ["contains", "every", "if", "in"].into_iter().filter(|word| !is_imported(word)).collect();
    tokens.array_windows().find_map(|[previous, token, next]| {
        let is_keyword = match token.text {
            "every" => next.is_word() && !next.starts_line,
            _ => previous.ends_term() && !token.starts_line,
        };
        (is_keyword && missing.contains(&token.text)).then_some(token)
    })
}

/// Removes each import that repeats an earlier one, which v0 allows and regorus does not.
fn repeated_imports(tokens: &[Token]) -> Vec<Edit> {
    let (mut seen, mut edits) = (BTreeSet::new(), Vec::new());
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        if let [first @ Token { text: "import", .. }, .., last] = line
            && !seen.insert(on_one_line(line))
        {
            edits.push((first.at.start..last.at.end, String::new()));
        }
    }
    if seen.contains("import rego.v1") { Vec::new() } else { edits }
}

/// Turns `head { a } { b }` into two rules.
fn repeated_heads(tokens: &[Token]) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    let (mut depth, mut repeated) = (0_usize, 0);
    let (mut rule_start, mut head_end) = (0, None);
    let mut in_body = false;
    for (index, (previous, token)) in (1..).zip(tokens.iter().zip(tokens.iter().skip(1))) {
        if depth == 0 {
            let follows_body = std::mem::take(&mut in_body);
            let follows_rule = follows_body || token.starts_line && previous.ends_term();
            if follows_rule && token.is_word() && (!token.is_prefix_word() || token.text == "default") {
                (rule_start, head_end) = (index, None);
            } else if token.text == "{" && (previous.ends_term() || matches!(previous.text, "if" | "else")) {
                in_body = true;
                let end = *head_end.get_or_insert(index);
                if follows_body {
                    let head = on_one_line(tokens.get(rule_start..end)?);
                    repeated += head.len();
                    (repeated <= MAX_REPEATED_BYTES).then_some(())?;
                    edits.push((token.at.start..token.at.start, format!(" {head} ")));
                }
            }
        }
        match token.text {
            "{" | "[" | "(" => depth += 1,
            "}" | "]" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(edits)
}

fn on_one_line(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut end = None;
    for token in tokens {
        if end.is_some_and(|end| end != token.at.start) {
            text.push(' ');
        }
        match token.text.strip_prefix('`').and_then(|raw| raw.strip_suffix('`')) {
            Some(raw) => text += &serde_json::Value::from(raw).to_string(),
            None => text += token.text,
        }
        end = Some(token.at.end);
    }
    text
}

/// Words, strings and single symbols. What is malformed is left for the parser to report.
fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut start, mut line, mut starts_line) = (0, 1_u32, true);
    while let Some(rest) = source.get(start..)
        && let Some(first) = rest.chars().next()
    {
        let is_word_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = match first {
            '#' => rest.find('\n'),
            '`' => rest.match_indices('`').nth(1).map(|(end, _)| end + 1),
            '"' => quoted_length(rest),
            _ if is_word_part(first) => rest.find(|c| !is_word_part(c)),
            _ => Some(first.len_utf8()),
        };
        let text = length.and_then(|length| rest.get(..length)).unwrap_or(rest);
        if first != '#' && !first.is_whitespace() {
            let is_field = tokens.last().is_some_and(|last| last.text == "." && last.at.end == start);
            tokens.push(Token { text, at: start..start + text.len(), line, starts_line, is_field });
            starts_line = false;
        }
        starts_line |= first == '\n';
        line = text.matches('\n').fold(line, |line, _| line.saturating_add(1));
        start += text.len();
    }
    tokens
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let mut ends = |byte: u8| {
        let is_end = byte == b'\n' || byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    };
    text.bytes().skip(1).position(&mut ends).map(|end| end + 2)
}
