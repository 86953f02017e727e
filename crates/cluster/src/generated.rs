//! Stand-ins for what a cluster picks at random. They depend only on their seed, so reports are reproducible.

/// The characters of generated names (`alphanums`, k8s.io/apimachinery/pkg/util/rand/rand.go).
const ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";

/// FNV-1a, spelled out because recorded replies rely on it never changing.
pub fn number(seed: &[&str]) -> u64 {
    let bytes = seed.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Up to 13 characters of a generated name.
pub fn suffix(seed: &[&str], length: usize) -> String {
    let digits = std::iter::successors(Some(number(seed)), |rest| Some(rest / 27));
    digits.take(length).map(|rest| char::from(ALPHABET[(rest % 27) as usize])).collect()
}

/// A UUID.
pub fn uid(seed: &[&str]) -> String {
    let high = number(seed);
    let low = high.rotate_left(29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (high, low) = (high & !0xf000 | 0x4000, low & (u64::MAX >> 4) | 1 << 63);
    let digits = format!("{:032x}", u128::from(high) << 64 | u128::from(low));
    [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
}
