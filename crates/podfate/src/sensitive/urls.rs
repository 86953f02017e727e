//! Credentials in URLs: the user information, and the query's values.

use std::borrow::Cow;
use std::ops::Range;

use super::REDACTED;

/// kustomize names a git revision by the first, and kube-apiserver adds the second to every webhook call.
const PUBLIC_PARAMETERS: [&str; 2] = ["ref", "timeout"];

/// `text` without the credentials of the URLs in it.
pub(super) fn text(text: &str) -> Cow<'_, str> {
    without(text, credentials_in(text))
}

/// `url` without its credentials. It may lack a scheme, and hold characters that a URL may not.
pub fn url(url: &str) -> Cow<'_, str> {
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric());
    let start = url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).map_or(0, |(scheme, _)| scheme.len() + 3);
    without(url, credentials_after_scheme(url, start..url.len()))
}

/// `text` with a stand-in for each of `spans`, which are in order.
pub(super) fn without(text: &str, spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut safe, mut done) = (String::new(), 0);
    for span in spans {
        safe.extend([&text[done..span.start], REDACTED]);
        done = span.end;
    }
    Cow::Owned(safe + &text[done..])
}

/// Where the credentials of the URLs in `text` are, in order.
pub(super) fn credentials_in(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    while let Some(start) = scheme_end(&text[done..]).map(|offset| done + offset + 3) {
        let rest = &text[start..];
        let length = rest.find(|c: char| c.is_whitespace() || matches!(c, '"' | '`' | '<' | '>')).unwrap_or(rest.len());
        // In a list of URLs, the next one starts after a comma.
        let next = rest[..length].find("://").and_then(|next| rest[..next].rfind([',', ';']));
        let url = &rest[..next.unwrap_or(length)];
        done = start + url.len();
        let end = start + url.trim_end_matches([',', '.', ':', ';', '\'', '\\']).len();
        spans.extend(credentials_after_scheme(text, start..end));
    }
    spans
}

/// Where the first `://` is.
fn scheme_end(text: &str) -> Option<usize> {
    memchr::memchr_iter(b':', text.as_bytes()).find(|at| text[*at..].starts_with("://"))
}

fn credentials_after_scheme(text: &str, url: Range<usize>) -> Vec<Range<usize>> {
    let rest = &text[url.clone()];
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    let is_port = |port: &str| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let is_host = authority.ends_with(']') || authority.rsplit_once(':').is_none_or(|(_, port)| is_port(port));
    // A password with an unescaped slash leaves `user:pass` where the host should be.
    let user = authority.rfind('@').or_else(|| rest.rfind('@').filter(|_| !is_host));
    let mut spans = Vec::from_iter(user.map(|end| url.start..url.start + end));
    let host = user.unwrap_or_default();
    if let Some(mark) = rest[host..].find('?') {
        let mut start = url.start + host + mark + 1;
        for parameter in rest[host + mark + 1..].split('&') {
            // A token in base64 may end in `=`.
            let name = parameter.split_once('=').filter(|(_, value)| !value.trim_matches('=').is_empty());
            if name.is_none_or(|(name, _)| !PUBLIC_PARAMETERS.contains(&name)) {
                spans.push(start + name.map_or(0, |(name, _)| name.len() + 1)..start + parameter.len());
            }
            start += parameter.len() + 1;
        }
    }
    spans.retain(|span| !span.is_empty() && !text[span.clone()].starts_with(REDACTED));
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_the_rest_stays() {
        for (given, shown) in [
            (r#"Post "https://u:p@h:1/a?t=x&timeout=9s": no"#, r#"Post "https://*@h:1/a?t=*&timeout=9s": no"#),
            ("https://h/a?ref=v1.2&token=x", "https://h/a?ref=v1.2&token=*"),
            ("at https://u:p@ss@h, https://u:p/s#s@h/?dG8=.", "at https://*@h, https://*@h/?*."),
            ("nats://a:b@one:1,nats://c:d@two:2", "nats://*@one:1,nats://*@two:2"),
            ("oci://h:5000/app@sha256:0 or https://[::1]/a@b?", "oci://h:5000/app@sha256:0 or https://[::1]/a@b?"),
        ] {
            let shown = shown.replace('*', REDACTED);
            assert_eq!((&*text(given), &*text(&shown)), (&*shown, &*shown));
        }
        assert_eq!(url("u:p w@h:6443/?t=a b"), "(redacted)@h:6443/?t=(redacted)");
    }

    #[test]
    fn any_text_is_taken() {
        let parts = ["://", "@", ":", "/", "?", "&", "=", "é", ",", " ", "a", "1", "]", "."];
        let mut seed = 1_u64;
        for _ in 0..5000 {
            let mut part = || {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                parts[(seed >> 33) as usize % parts.len()]
            };
            let around: [String; 2] = std::array::from_fn(|_| (0..8).map(|_| part()).collect());
            let given = format!("{} https://u:hunter2@h/?t=hunter2 {}", around[0], around[1]);
            assert!(!text(&given).contains("hunter2") && url(&around[0]).len() < 200, "{given}");
        }
    }
}
