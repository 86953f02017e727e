//! Images that a node cannot name or pull (kubelet/images/image_manager.go, and the registries' own errors).

use podfate_finding::Id;

use super::form::{Causes, Form, Quote};
use super::node::KUBELET;
use super::{Reader, fallback, known};
use crate::reading::Milestone;

const CAUSES: Causes = &[
    (
        "no match for platform|no matching manifest|no image found in",
        "The image has no build for the node's architecture. Build one, or select nodes by kubernetes.io/arch.",
    ),
    ("pull qps", "The kubelet limits its own pulls, and tries again. If this lasts, raise its registryPullQPS."),
    (
        "toomanyrequests|too many requests|rate limit",
        "The registry limits the rate of pulls. Sign in through imagePullSecrets, or use a mirror.",
    ),
    ("no space left", "The node's disk is too small for the image. Use larger disks, or a smaller image."),
    ("x509:", "The node does not trust the registry's certificate. Give its container runtime the registry's CA."),
    ("http response to https", "The registry speaks plain HTTP. Give it TLS, or list it as insecure in the runtime."),
    (
        "rcar|tee evidence|security validate|decrypt",
        "The image is signed or encrypted, and the guest did not get its key. Read the key broker's log for why \
         attestation failed.",
    ),
    (
        "pull access denied|insufficient_scope|requested access to the resource is denied",
        "The repository is private, or its name is wrong: registries answer both alike. Check the name, and then the \
         pod's imagePullSecrets.",
    ),
    (
        "code = notfound|manifest unknown|name unknown|404 not found",
        "The registry has no such tag or repository. Correct the name, or push the image.",
    ),
    (
        "unauthorized|forbidden|denied|authentication required|no basic auth|authorization failed|failed to authorize",
        "The registry refuses the node's credentials. Name a valid Secret of the pod's namespace in imagePullSecrets, \
         or let the node's cloud identity pull.",
    ),
    ("schema 1|schema1|media type", "The image has a format that this runtime does not read. Build and push it again."),
    ("not found", "The registry has no such tag or repository. Correct the name, or push the image."),
    (
        "no such host|server misbehaving|name resolution|: lookup ",
        "The node cannot resolve the registry's name. Nodes do not use the cluster's DNS: check the name and their \
         resolver.",
    ),
    (
        "i/o timeout|connection refused|connection reset|unreachable|no route|handshake timeout|awaiting headers|: eof",
        "The node cannot reach the registry. Check its route, its firewall and the runtime's proxy settings.",
    ),
    (
        "context canceled|deadline exceeded",
        "The pull takes too long, as a large image's does. Pull it ahead of time, or raise the runtime's and the \
         kubelet's time limits.",
    ),
];

const PULL: Form =
    Form::new(Id::ImagePullFails, KUBELET, "the node cannot pull an image").causes(CAUSES).until(Milestone::Pulled);

pub const READERS: &[Reader] = &[
    known(&["Failed to pull image"], "[Ff]ailed to pull image {key}", PULL),
    fallback(&["pull and unpack image"], "failed to pull and unpack image {key}:", |message| {
        vec![PULL.read_as(message, &format!("{}: {}", message.get("key"), message.rest()))]
    }),
    known(&["Back-off pulling image"], "Back-off pulling image {key}", PULL.quoting(Quote::Match).causes(&[]).vague()),
    known(
        &["pull policy of Never"],
        "Container image {key} is not present with pull policy of Never",
        PULL.quoting(Quote::Match).causes(&[(
            "",
            "imagePullPolicy is Never, and this node lacks the image. Load it onto every node, or use IfNotPresent.",
        )]),
    ),
    known(
        &["apply default image tag"],
        "Failed to apply default image tag",
        Form::new(Id::ImageNameInvalid, KUBELET, "the kubelet cannot parse an image's name").quoting(Quote::Rest),
    ),
    known(
        &["Failed to inspect image"],
        "Failed to inspect image {key}",
        Form::new(Id::ImagePullFails, KUBELET, "the node cannot look an image up").causes(&[
            ("short name|short-name", "CRI-O does not guess a registry. Write the image's name in full."),
            ("", "The node's image store is damaged, or its runtime does not answer. Remove the image there."),
        ]),
    ),
];
