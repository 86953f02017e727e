//! An expression's tokens.

use podfate_data::{Text, Value};

use crate::Error;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Name(Text),
    QuotedName(Text),
    Number(i64),
    Literal(Value),
    Sign(&'static str),
    End,
}

/// Each sign, the longer first, with its name in Kyverno's errors.
const SIGNS: [(&str, &str); 25] = [
    ("[?", "tFilter"),
    ("[]", "tFlatten"),
    ("||", "tOr"),
    ("&&", "tAnd"),
    ("==", "tEQ"),
    ("!=", "tNE"),
    ("<=", "tLTE"),
    (">=", "tGTE"),
    ("<", "tLT"),
    (">", "tGT"),
    (".", "tDot"),
    ("*", "tStar"),
    (",", "tComma"),
    (":", "tColon"),
    ("@", "tCurrent"),
    ("|", "tPipe"),
    ("&", "tExpref"),
    ("!", "tNot"),
    ("(", "tLparen"),
    (")", "tRparen"),
    ("[", "tLbracket"),
    ("]", "tRbracket"),
    ("{", "tLbrace"),
    ("}", "tRbrace"),
    ("-", "tNumber"),
];

impl Token {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Token::Name(_) => "tUnquotedIdentifier",
            Token::QuotedName(_) => "tQuotedIdentifier",
            Token::Number(_) => "tNumber",
            Token::Literal(Value::Str(_)) => "tStringLiteral",
            Token::Literal(_) => "tJSONLiteral",
            Token::Sign(sign) => SIGNS.iter().find(|(known, _)| known == sign).map_or("tUnknown", |(_, name)| name),
            Token::End => "tEOF",
        }
    }
}

/// The tokens of `text`, each with its offset.
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token, usize)>, Error> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\r']);
        let offset = text.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let (token, length) = token(first, rest).map_err(|message| Error::Syntax { message, offset })?;
        tokens.push((token, offset));
        rest = &rest[length..];
    }
}

fn token(first: char, text: &str) -> Result<(Token, usize), String> {
    let run = |allowed: fn(&u8) -> bool| &text[..1 + text.bytes().skip(1).take_while(allowed).count()];
    let json = |text: &str| Value::from_json(text).map_err(|error| error.to_string());
    match first {
        'a'..='z' | 'A'..='Z' | '_' => {
            let name = run(|c| c.is_ascii_alphanumeric() || *c == b'_');
            Ok((Token::Name(name.into()), name.len()))
        }
        '0'..='9' | '-' if run(u8::is_ascii_digit) != "-" => {
            let digits = run(u8::is_ascii_digit);
            Ok((Token::Number(digits.parse().map_err(|_| "Invalid token: tNumber")?), digits.len()))
        }
        '"' | '\'' | '`' => {
            let end = closing(first, text).ok_or_else(|| format!("Unclosed delimiter: {first}"))?;
            let token = match first {
                '"' => Token::QuotedName(json(&text[..=end])?.text()),
                '`' => Token::Literal(json(&text[1..end].replace("\\`", "`"))?),
                _ => Token::Literal(text[1..end].replace("\\'", "'").into()),
            };
            Ok((token, end + 1))
        }
        _ => match SIGNS.iter().find(|(sign, _)| text.starts_with(sign)) {
            Some((sign, _)) => Ok((Token::Sign(sign), sign.len())),
            None => Err(format!("Unknown char: '{}'", first.escape_default())),
        },
    }
}

/// Where the quote that `text` starts with is closed. In a raw string, a backslash escapes only the quote.
fn closing(quote: char, text: &str) -> Option<usize> {
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((offset, c)) = chars.next() {
        if c == quote {
            return Some(offset);
        }
        chars.next_if(|(_, next)| c == '\\' && (quote != '\'' || *next == quote));
    }
    None
}
