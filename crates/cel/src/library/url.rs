//! URLs (`URLs`, k8s.io/apiserver/pkg/cel/library/urls.go), parsed as Go's net/url does: only the scheme's case is
//! normalised.

use std::collections::BTreeMap;
use std::fmt::Write;

use podfate_data::Text;
use podfate_data::go::Quoted;

use super::{Cost, Function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome};
use crate::value::Opaque;

const PART: &str = "URL.() string";

pub const FUNCTIONS: &[Function] = &[
    pure("url", "(string) URL", to_url).costing(Cost::Passes(1)),
    pure("isURL", "(string) bool", given!([Val::Str(text)] => Url::of_request(text).is_ok().into())),
    pure("getScheme", PART, given!([value] => url(value)?.scheme.as_str().into())),
    pure("getHost", PART, given!([value] => url(value)?.host.as_str().into())),
    pure("getHostname", PART, given!([value] => url(value)?.hostname().into())),
    pure("getPort", PART, given!([value] => split_port(&url(value)?.host).1.into())),
    pure("getEscapedPath", PART, given!([value] => url(value)?.path.as_str().into())),
    pure("getQuery", "URL.() map(string, list(string))", given!([value] => url(value)?.parameters())),
];

#[derive(Debug, Default, PartialEq)]
pub struct Url {
    scheme: String,
    user: String,
    host: String,
    /// Escaped.
    path: String,
    /// What follows the scheme when no slash does.
    opaque: String,
    query: String,
    fragment: String,
}

fn is_plain(byte: u8, also: &str) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~$&+,=:;".contains(&byte) || also.as_bytes().contains(&byte)
}

fn unescape(text: &str) -> Result<Vec<u8>, String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let code = piece.split_at_checked(2).filter(|(digits, _)| !digits.starts_with('+'));
        let Some((Ok(byte), rest)) = code.map(|(digits, rest)| (u8::from_str_radix(digits, 16), rest)) else {
            let escape: String = "%".chars().chain(piece.chars().take(2)).collect();
            return Err(format!("invalid URL escape {}", Quoted(&escape)));
        };
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    Ok(bytes)
}

/// `getEscapedPath` keeps the path as written, unless that holds a character that must be escaped.
fn escaped_path(written: &str) -> Result<String, String> {
    let bytes = unescape(written)?;
    if written.bytes().all(|byte| is_plain(byte, "/@!'()*[]%")) {
        return Ok(written.into());
    }
    Ok(bytes.into_iter().fold(String::new(), |mut path, byte| {
        let _infallible = if is_plain(byte, "/@") { path.write_char(byte.into()) } else { write!(path, "%{byte:02X}") };
        path
    }))
}

fn split_port(host: &str) -> (&str, &str) {
    host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or((host, ""))
}

fn read_host(host: &str) -> Result<String, String> {
    let after = match host.strip_prefix('[') {
        Some(inside) => inside.rsplit_once(']').ok_or("missing ']' in host")?.1,
        None => host.rfind(':').and_then(|colon| host.get(colon..)).unwrap_or_default(),
    };
    if !split_port(after).0.is_empty() {
        return Err(format!("invalid port {} after host", Quoted(after)));
    }
    if let Some(bad) = host.chars().find(|c| c.is_ascii() && !is_plain(*c as u8, "!'()*[]<>\"%")) {
        return Err(format!("invalid character {} in host name", Quoted(&bad.to_string())));
    }
    let escapes_ascii = |piece: &&str| piece.starts_with(|c| ('0'..'8').contains(&c)) && !piece.starts_with("25");
    if let Some(piece) = host.split('%').skip(1).find(escapes_ascii) {
        return Err(format!("invalid URL escape \"%{}\"", piece.get(..2).unwrap_or(piece)));
    }
    Ok(String::from_utf8_lossy(&unescape(host)?).into())
}

fn split_scheme(text: &str) -> Result<(&str, &str), String> {
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    match text.split_once(':') {
        Some(("", _)) => Err("missing protocol scheme".into()),
        Some((scheme, rest)) if is_scheme(scheme) => Ok((scheme, rest)),
        _ => Ok(("", text)),
    }
}

impl Url {
    /// Reads an absolute URL or path, in which `#` is a character like any other.
    pub fn of_request(text: &str) -> Result<Url, String> {
        Url::read(text, true).map_err(|why| format!("parse {}: {why}", Quoted(text)))
    }

    fn read(text: &str, request: bool) -> Result<Url, String> {
        match text {
            "" => return Err("empty url".into()),
            "*" => return Ok(Url { path: text.into(), ..Url::default() }),
            _ if text.contains(|c: char| c.is_ascii_control()) => {
                return Err("net/url: invalid control character in URL".into());
            }
            _ => {}
        }
        let (scheme, rest) = split_scheme(text)?;
        let (mut rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Url { scheme: scheme.to_ascii_lowercase(), query: query.into(), ..Url::default() };
        if !rest.starts_with('/') {
            let opaque = Url { opaque: rest.into(), ..url };
            return if scheme.is_empty() { Err("invalid URI for request".into()) } else { Ok(opaque) };
        }
        if let Some(after) = rest.strip_prefix("//")
            && (!scheme.is_empty() || !request && !after.starts_with('/'))
        {
            let authority;
            (authority, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            url.host = read_host(host)?;
            if !user.bytes().all(|byte| is_plain(byte, "!'()*%@")) {
                return Err("net/url: invalid userinfo".into());
            }
            url.user = String::from_utf8_lossy(&unescape(user)?).into();
        }
        Ok(Url { path: escaped_path(rest)?, ..url })
    }

    fn hostname(&self) -> &str {
        let name = split_port(&self.host).0;
        name.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')).unwrap_or(name)
    }

    fn parameters(&self) -> Val {
        let decode =
            |text: &str| unescape(&text.replace('+', " ")).map(|bytes| Text::from(String::from_utf8_lossy(&bytes)));
        let mut parameters = BTreeMap::<Text, Vec<Val>>::new();
        for pair in self.query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let (Ok(name), Ok(value)) = (decode(name), decode(value)) {
                parameters.entry(name).or_default().push(Val::Str(value));
            }
        }
        Val::object(parameters.into_iter().map(|(name, values)| (name, Val::list(values))))
    }
}

fn to_url(args: &[Val]) -> Outcome {
    let [Val::Str(text)] = args else { return Err(Fail::NoOverload) };
    let (before, fragment) = text.split_once('#').unwrap_or((text, ""));
    match Url::of_request(text).and_then(|_| unescape(fragment)).and_then(|_| Url::read(before, false)) {
        Ok(url) => Ok(Opaque::Url(Box::new(Url { fragment: fragment.into(), ..url })).into()),
        Err(why) => Err(Fail::runtime(format_args!("URL parse error during conversion from string: {why}"))),
    }
}

fn url(value: &Val) -> Outcome<&Url> {
    if let Some(Opaque::Url(url)) = value.as_opaque() { Ok(url) } else { Err(Fail::NoOverload) }
}
