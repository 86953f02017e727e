//! The URLs of an API server and of its proxy.

use std::fmt;
use std::net::IpAddr;

use anyhow::{Context, bail};
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use percent_encoding::percent_decode_str;

/// A URL with its credentials split off. It is displayed without its path too, where a gateway may keep a token.
pub(super) struct Address {
    /// Without user, query and fragment.
    pub url: Uri,
    /// As written, before the `@`.
    userinfo: Option<String>,
}

impl Address {
    /// `scheme` is for a text that has none.
    pub fn parse(text: &str, scheme: &str) -> Option<Address> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or((scheme, text.trim()));
        let rest = rest.split(['?', '#']).next()?;
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (userinfo, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        let url: Uri = format!("{}://{host}{path}", scheme.to_lowercase()).parse().ok()?;
        let is_whole = url.port_u16().is_some() || url.host() == Some(host);
        is_whole.then(|| Address { url, userinfo: userinfo.map(str::to_owned) })
    }

    /// The user and password in it.
    pub fn login(&self) -> Option<(String, String)> {
        let userinfo = self.userinfo.as_deref()?;
        let (user, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some((decoded(user), decoded(password)))
    }

    pub fn is_tls(&self) -> bool {
        self.url.scheme_str() == Some("https")
    }

    pub fn is_socks(&self) -> bool {
        matches!(self.url.scheme_str(), Some("socks5" | "socks5h"))
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    fn port(&self) -> u16 {
        self.url.port_u16().unwrap_or(match self.url.scheme_str() {
            Some("https") => 443,
            Some("http") => 80,
            _ => 1080,
        })
    }

    /// A proxy's URL as kube-rs takes it: with its port, and with its user and password.
    pub fn as_proxy(&self) -> Option<Uri> {
        let user = self.userinfo.as_ref().map(|userinfo| format!("{}@", userinfo.replace('@', "%40")));
        let (scheme, host) = (self.url.scheme_str()?, self.url.host()?);
        format!("{scheme}://{}{host}:{}", user.unwrap_or_default(), self.port()).parse().ok()
    }

    /// The proxy for this server. The kubeconfig's `proxy-url` always applies. `$HTTPS_PROXY` and `$HTTP_PROXY` apply
    /// to their scheme, but not on loopback or in `$NO_PROXY` (golang.org/x/net/http/httpproxy).
    pub fn proxy(
        &self,
        configured: Option<&str>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> anyhow::Result<Option<Address>> {
        let either =
            |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|text| !text.is_empty());
        let name = if self.is_tls() { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let (source, text) = match (configured, either(name)) {
            (Some(text), _) => ("the kubeconfig's proxy-url", text.to_owned()),
            (None, Some(text)) if !self.is_loopback() && !self.is_in(&either("NO_PROXY").unwrap_or_default()) => {
                (name, text)
            }
            _ => return Ok(None),
        };
        let proxy = Address::parse(&text, "http").filter(|proxy| proxy.as_proxy().is_some());
        let proxy = proxy.with_context(|| format!("{source} is no URL; a password in it must be percent-encoded"))?;
        if !proxy.is_socks() && !matches!(proxy.url.scheme_str(), Some("http" | "https")) {
            bail!("{source} must start with http://, https:// or socks5://");
        }
        Ok(Some(proxy))
    }

    fn is_in(&self, no_proxy: &str) -> bool {
        // Go accepts `host:port` and `*.domain` in `$NO_PROXY`; hyper accepts neither.
        let port = format!(":{}", self.port());
        let hosts = no_proxy.split(',').map(str::trim).map(|entry| entry.strip_suffix(&port).unwrap_or(entry));
        let hosts: Vec<_> =
            hosts.map(|host| host.strip_prefix("*.").unwrap_or(host).trim_matches(['[', ']'])).collect();
        let matcher = Matcher::builder().all("http://proxy").no(hosts.join(",")).build();
        hosts.contains(&"*") || matcher.intercept(&self.url).is_none()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let authority = self.url.authority().map_or("", http::uri::Authority::as_str);
        write!(formatter, "{}://{authority}", self.url.scheme_str().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(server: &str, configured: Option<&str>, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, text)| (*text).to_owned());
        Address::parse(server, "https")?.proxy(configured, variable).ok()??.as_proxy().map(|url| url.to_string())
    }

    #[test]
    fn the_proxy_is_chosen_as_go_chooses_it() {
        let (set, chosen) = (("https_proxy", "u:p@ss@proxy:3128"), Some("http://u:p%40ss@proxy:3128/".to_owned()));
        assert_eq!(proxy("https://a.example:6443", None, &[set]), chosen);
        for server in ["https://127.0.0.1:6443", "localhost:6443", "https://[::1]", "http://a.example"] {
            assert_eq!(proxy(server, None, &[set]), None, "{server}");
        }
        for list in ["*", "b, example", "*.example", ".example", "a.example:6443"] {
            assert_eq!(proxy("https://a.example:6443", None, &[set, ("NO_PROXY", list)]), None, "{list}");
        }
        assert_eq!(proxy("https://a.example:6443", None, &[set, ("NO_PROXY", "a.example:443,10.0.0.0/8")]), chosen);
        assert_eq!(proxy("https://10.1.2.3", None, &[set, ("no_proxy", "10.0.0.0/8")]), None);
        let configured = proxy("https://127.0.0.1", Some("socks5://b"), &[set, ("NO_PROXY", "*")]);
        assert_eq!(configured.as_deref(), Some("socks5://b:1080/"));
    }

    #[test]
    fn no_text_is_shown_with_its_password() {
        let (pieces, mut random) = (["/", "@", ":", "?", "#", "%", "[", "a", " ", "://"], fastrand::Rng::with_seed(1));
        for _ in 0..5000 {
            let noise: String = (0..random.usize(..3)).filter_map(|_| random.choice(pieces)).collect();
            let text = format!("https://u:hunter2{noise}@host:1/?t=hunter2");
            assert!(
                Address::parse(&text, "https").is_none_or(|address| !address.to_string().contains("hunter2")),
                "{text}"
            );
        }
    }
}
