//! Why a text is no JSON object, in the words of Go's `encoding/json`, which the API server passes on.

use std::iter::Peekable;
use std::slice::Iter;

/// Go's decoder stops at this depth.
const DEEPEST: usize = 10_000;

type Scanned<T = ()> = Result<T, String>;

/// The error of decoding `text` into a Go map, if there is one.
pub fn object_error(text: &[u8]) -> Option<String> {
    if let Err(error) = Scanner(text.iter().peekable()).document() {
        return Some(error);
    }
    let found = match text.trim_ascii_start().first()? {
        b'{' | b'n' => return None,
        b'[' => "array",
        b'"' => "string",
        b't' | b'f' => "bool",
        _ => "number",
    };
    Some(format!("json: cannot unmarshal {found} into Go value of type map[string]interface {{}}"))
}

fn unexpected(byte: u8, context: &str) -> String {
    let shown = match byte {
        b'\'' | b'\\' | b'\n' | b'\r' | b'\t' => byte.escape_ascii().to_string(),
        0..0x20 | 0x7f => format!("\\x{byte:02x}"),
        0x80..=0xa0 | 0xad => format!("\\u{byte:04x}"),
        _ => char::from(byte).into(),
    };
    format!("invalid character '{shown}' {context}")
}

struct Scanner<'a>(Peekable<Iter<'a, u8>>);

impl Scanner<'_> {
    fn takes(&mut self, wanted: &[u8]) -> bool {
        self.0.next_if(|byte| wanted.contains(byte)).is_some()
    }

    fn skip(&mut self, skipped: &[u8]) {
        while self.takes(skipped) {}
    }

    fn byte(&mut self) -> Scanned<u8> {
        self.0.next().copied().ok_or_else(|| "unexpected end of JSON input".into())
    }

    /// The next byte that is no white space, which must be one of `wanted`.
    fn token(&mut self, wanted: &[u8], context: &str) -> Scanned<u8> {
        self.skip(b" \t\r\n");
        self.byte().and_then(|byte| if wanted.contains(&byte) { Ok(byte) } else { Err(unexpected(byte, context)) })
    }

    /// The next byte of a literal. The end of the text counts as a space.
    fn inner(&mut self, wanted: &[u8], context: &str) -> Scanned<u8> {
        let byte = self.byte().unwrap_or(b' ');
        if wanted.contains(&byte) { Ok(byte) } else { Err(unexpected(byte, context)) }
    }

    fn document(&mut self) -> Scanned {
        let mut closers = Vec::new();
        loop {
            if closers.last() == Some(&b'}') {
                self.token(b"\"", "looking for beginning of object key string")?;
                self.string()?;
                self.token(b":", "after object key")?;
            }
            match self.token(b"{[\"tfn-0123456789", "looking for beginning of value")? {
                opener @ (b'{' | b'[') if closers.len() >= DEEPEST => {
                    return Err(unexpected(opener, "exceeded max depth"));
                }
                opener @ (b'{' | b'[') => {
                    let closer = if opener == b'{' { b'}' } else { b']' };
                    self.skip(b" \t\r\n");
                    if !self.takes(&[closer]) {
                        closers.push(closer);
                        continue;
                    }
                }
                b'"' => self.string()?,
                b't' => self.word("true")?,
                b'f' => self.word("false")?,
                b'n' => self.word("null")?,
                first => self.number(first)?,
            }
            while let Some(&closer) = closers.last() {
                let context = if closer == b'}' { "after object key:value pair" } else { "after array element" };
                if self.token(&[b',', closer], context)? == b',' {
                    break;
                }
                closers.pop();
            }
            if closers.is_empty() {
                self.skip(b" \t\r\n");
                return self.0.next().map_or(Ok(()), |byte| Err(unexpected(*byte, "after top-level value")));
            }
        }
    }

    fn word(&mut self, word: &str) -> Scanned {
        for letter in word.bytes().skip(1) {
            self.inner(&[letter], &format!("in literal {word} (expecting '{}')", char::from(letter)))?;
        }
        Ok(())
    }

    fn string(&mut self) -> Scanned {
        loop {
            match self.byte()? {
                b'"' => return Ok(()),
                byte @ 0..0x20 => return Err(unexpected(byte, "in string literal")),
                b'\\' => {
                    let digits = if self.inner(b"bfnrtu\\/\"", "in string escape code")? == b'u' { 4 } else { 0 };
                    for _ in 0..digits {
                        self.inner(b"0123456789abcdefABCDEF", "in \\u hexadecimal character escape")?;
                    }
                }
                _ => {}
            }
        }
    }

    fn number(&mut self, first: u8) -> Scanned {
        const DIGITS: &[u8] = b"0123456789";
        let first = if first == b'-' { self.inner(DIGITS, "in numeric literal")? } else { first };
        if first != b'0' {
            self.skip(DIGITS);
        }
        if self.takes(b".") {
            self.inner(DIGITS, "after decimal point in numeric literal")?;
            self.skip(DIGITS);
        }
        if self.takes(b"eE") {
            self.takes(b"+-");
            self.inner(DIGITS, "in exponent of numeric literal")?;
            self.skip(DIGITS);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use podfate_data::Value;

    #[test]
    fn it_takes_the_objects_that_another_parser_takes() {
        let pieces = ["{", "}", "[", "]", ":", ",", "\"a\"", "\"", "\\", "1", "0", "-", ".", "true", "nul", " "];
        let (mut random, mut taken) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..20_000 {
            let inner: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!("{{\"k\":{inner}}}");
            let is_valid = Value::from_json(&text).is_ok();
            assert_eq!(super::object_error(text.as_bytes()).is_none(), is_valid, "{text}");
            taken += usize::from(is_valid);
        }
        assert!(taken > 500);
    }
}
