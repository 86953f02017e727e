//! The injection templates that Istio has released, known by their digests.

use podfate_cluster::generated;

/// What stands in a snapshot for a template's text, before its digest.
const DIGEST: &str = "digest:";

/// The minor and patch numbers of an Istio 1.x.
pub(super) type Release = (u32, u32);
pub(super) const NEWEST: Release = (30, 0);

/// Each text of manifests/charts/istio-control/istio-discovery/files/injection-template.yaml, with its first release.
const SIDECAR: &[(u64, Release)] = &[
    (0x64f4_a184_0663_b1a3, (19, 0)),
    (0xacda_6681_c67f_689c, (19, 8)),
    (0x21f3_5caa_621e_409b, (20, 0)),
    (0x279a_3272_9fbb_83b6, (20, 4)),
    (0xf35c_6ec6_d0b1_a2be, (21, 0)),
    (0xc9e2_3675_48b6_2a98, (22, 0)),
    (0xf751_7f59_30a5_83f7, (23, 0)),
    (0x9aff_fc4e_96ca_2451, (24, 0)),
    (0x5fb3_5e1b_0199_005e, (25, 0)),
    (0x383d_4066_490c_3c11, (25, 4)),
    (0x73f1_e9f7_6386_0526, (26, 0)),
    (0x9e5e_6d7f_f65d_a795, (26, 2)),
    (0x2a2c_de2f_8c6d_3842, (26, 3)),
    (0xdc54_b2a9_faea_6ed1, (26, 5)),
    (0xda62_4bd0_e98a_de4a, (27, 0)),
    (0xd56a_8132_6e90_90df, (27, 2)),
    (0x5dd1_7b39_248f_66fb, (27, 6)),
    (0x4d5e_63e8_5de0_6711, (28, 0)),
    (0x3004_22f4_0c33_66fd, (28, 4)),
    (0x386a_4297_65f6_763e, (28, 6)),
    (0x7edf_6797_1016_2acb, (29, 0)),
    (0xf5cf_3105_7b8a_5bd4, (29, 1)),
    (0x7ec7_5b5c_ffb3_ffe1, (30, 0)),
];
/// The same for gateway-injection-template.yaml.
const GATEWAY: &[(u64, Release)] = &[
    (0xde20_79ea_a29c_00c2, (19, 0)),
    (0x8c74_bf49_2ce9_ff9b, (19, 8)),
    (0x08ef_7020_fc7b_c25b, (20, 0)),
    (0x353e_00b0_bac6_1a73, (20, 3)),
    (0x5785_529a_373c_17d2, (20, 4)),
    (0x8b98_0651_e30b_2311, (20, 8)),
    (0xd8d6_598d_b137_0945, (22, 0)),
    (0x489a_901b_bdd0_9ab8, (22, 2)),
    (0xb889_2036_63b4_18d9, (23, 0)),
    (0x419d_215b_6458_7544, (23, 6)),
    (0xc4f5_8e2b_c068_678f, (26, 0)),
    (0x3685_8614_6680_4dea, (26, 3)),
    (0x8571_73ab_022b_8e45, (27, 0)),
    (0x1c06_c549_28dd_d5f2, (29, 0)),
];

/// What a stock template injects.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Role {
    Sidecar,
    Gateway,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Template {
    pub(super) role: Role,
    pub(super) release: Release,
}

impl Template {
    /// The stock template that has this text, if one has.
    pub(super) fn with_text(text: &str) -> Option<Template> {
        let digest = digest(text);
        [(Role::Sidecar, SIDECAR), (Role::Gateway, GATEWAY)].into_iter().find_map(|(role, known)| {
            known.iter().find(|(known, _)| *known == digest).map(|&(_, release)| Template { role, release })
        })
    }
}

/// Blank lines and the ends of lines do not count, since Helm and YAML change them.
fn digest(text: &str) -> u64 {
    let given = text.strip_prefix(DIGEST).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let lines = || Vec::from_iter(text.trim().lines().map(str::trim_end).filter(|line| !line.is_empty()));
    given.unwrap_or_else(|| generated::number(&lines()))
}

/// A short text that counts as the same template.
pub(super) fn abridged(text: &str) -> String {
    format!("{DIGEST}{:016x}", digest(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_helm_and_yaml_change_leaves_a_digest_as_it_is() {
        let text = "spec:\n  containers: []";
        assert_eq!(abridged(text), "digest:f3c75b9375cedfb6");
        assert_eq!(abridged("spec: \n\n  containers: []\n"), abridged(&abridged(text)));
        assert_ne!(abridged("spec:\ncontainers: []"), abridged(text));
    }
}
