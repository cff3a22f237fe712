//! Finding the host in a network address.

/// The host in a URL or an address, in the form that rules are matched against.
pub(crate) fn host_of(address: &str) -> Option<String> {
    let address = address.trim();
    let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = after_scheme.split(['/', '?', '#', '\\']).next()?;
    let host = without_port(authority.rsplit('@').next()?)?;
    let is_plain = host.chars().all(|c| c.is_alphanumeric() || "-._:".contains(c));
    let host = host.trim_end_matches('.').to_lowercase();
    if is_plain && !host.is_empty() { Some(host) } else { None }
}

fn without_port(host: &str) -> Option<&str> {
    match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None if host.matches(':').count() == 1 => host.split(':').next(),
        None => Some(host),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_what_a_client_would_reach() {
        assert_eq!(host_of("https://me:pw@Example.COM.:8443/a@b").unwrap(), "example.com");
        assert_eq!(host_of("http://[::1]:80/").unwrap(), "::1");
        assert_eq!(host_of("https://a.test\\@b.test").unwrap(), "a.test");
        assert_eq!([host_of("https:///x"), host_of("a b")], [None, None]);
    }
}
