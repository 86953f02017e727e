//! Secret, ConfigMap, downward API and projected volumes (`validateKeyToPath`, `validateDownwardAPIVolumeSource` and
//! `validateProjectionSources`, pkg/apis/core/validation/validation.go).

use std::collections::BTreeSet;

use podfate_data::{Text, Value};

use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::validate::{paths, pod, selector};

const VOLUME_FIELDS: &[&str] =
    &["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];
const KEY_TYPES: &[&str] = &["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];

fn permissions(holder: &Field, mode: &str, user: &str) {
    holder.at(mode).within_or(0..=0o777, "must be a number between 0 and 0777 (octal), both inclusive");
    pod::user_id(&holder.at(user));
}

fn default_permissions(source: &Field) {
    permissions(source, "defaultMode", "defaultUser");
}

fn file_path(path: &Field) {
    path.needed();
    paths::written_file(path);
}

/// A Secret or ConfigMap, whose name is in the field `name`.
pub fn keyed(source: &Field, name: &str) {
    source.needs(&[name]);
    default_permissions(source);
    source.for_each("items", keyed_file);
}

fn keyed_file(file: &Field) {
    file.needs(&["key"]);
    file_path(&file.at("path"));
    permissions(file, "mode", "user");
}

pub fn downward_api(source: &Field) {
    default_permissions(source);
    source.for_each("items", |file| downward_file(&file.shown_at(source)));
}

fn downward_file(file: &Field) {
    file_path(&file.at("path"));
    if let Some(reference) = file.given("fieldRef") {
        pod::field_reference(&reference, VOLUME_FIELDS);
        if file.has("resourceFieldRef") {
            file.invalid_as("resource", "fieldRef and resourceFieldRef can not be specified simultaneously");
        }
    } else if let Some(reference) = file.given("resourceFieldRef") {
        pod::resource_reference(&reference, true);
    } else {
        file.required("one of fieldRef and resourceFieldRef is required");
    }
    permissions(file, "mode", "user");
}

/// A projected volume, with the paths that its sources have taken so far.
struct Projection<'a> {
    volume: &'a Field<'a>,
    taken: BTreeSet<Text>,
}

pub fn projected(volume: &Field) {
    if podfate_data::pod::is_token_source(volume) {
        return;
    }
    default_permissions(volume);
    let mut projection = Projection { volume, taken: BTreeSet::new() };
    volume.for_each("sources", |source| {
        for keyed in ["secret", "configMap"].iter().filter_map(|name| source.given(name)) {
            keyed.needs(&["name"]);
            keyed.for_each("items", |file| {
                keyed_file(file);
                projection.take(&file.at("path"), &keyed["name"]);
            });
        }
        let fields = source.at("downwardAPI");
        fields.for_each("items", |file| {
            downward_file(&file.shown_at(&fields));
            projection.take(&file.at("path"), &file["path"]);
        });
        source.with("serviceAccountToken", |token| projection.token(token));
        source.with("clusterTrustBundle", |bundle| projection.trust_bundle(bundle));
        source.with("podCertificate", |certificate| projection.certificate(certificate));
        let detail = source.reworded(
            31,
            "may not specify more than 1 volume type",
            "may not specify more than 1 volume type per source",
        );
        source.forbidden_if(source.entries().len() > 1, detail);
    });
}

impl Projection<'_> {
    fn take(&mut self, path: &Field, quoted: &Value) {
        if !path.is_empty() && !self.taken.insert(path.text()) {
            path.shown_at(self.volume).invalid_as(quoted, "conflicting duplicate paths");
        }
    }

    fn token(&self, token: &Field) {
        let lifetime = token.at("expirationSeconds");
        lifetime.within_or(600..=i64::MAX, "may not specify a duration less than 10 minutes");
        lifetime.within_or(i64::MIN..=1 << 32, "may not specify a duration larger than 2^32 seconds");
        let unnumbered = token.shown_at(self.volume);
        let path = unnumbered.at("path");
        if path.needed() && path.since(30) {
            path.tightened(Tightening::TokenPath, || paths::written_file(&path));
        }
        pod::user_id(&token.at("user"));
    }

    fn trust_bundle(&mut self, bundle: &Field) {
        let labels = bundle.at("labelSelector");
        match (bundle.given("name"), bundle.given("signerName")) {
            (Some(_), Some(_)) => bundle.invalid("only one of name and signerName may be used"),
            (Some(name), None) => {
                name.needed_or("must be a valid object name");
                let own_part = name.str().rsplit(':').next().unwrap_or_default();
                for fault in Syntax::DnsSubdomain.faults(own_part, name.release()) {
                    name.invalid(format_args!("not a valid clustertrustbundlename: {fault}"));
                }
                labels.invalid_if(!labels.is_null(), "labelSelector must be unset if name is specified");
            }
            (None, Some(signer)) => {
                signer.needed_or("must be a valid signer name");
                signer_name(&signer);
                selector::selector(&labels);
            }
            (None, None) => bundle.required("either name or signerName must be specified"),
        }
        pod::user_id(&bundle.at("user"));
        file_path(&bundle.at("path"));
        self.take(&bundle.at("path"), &bundle["path"]);
    }

    fn certificate(&mut self, certificate: &Field) {
        signer_name(&certificate.at("signerName"));
        pod::user_id(&certificate.at("user"));
        certificate.at("keyType").among(KEY_TYPES);
        let domain = certificate["signerName"].str().split('/').next().unwrap_or_default();
        let built_in = (domain == "kubernetes.io" || domain.ends_with(".kubernetes.io")) && certificate.since(35);
        let (lifetime, longest) = (certificate.at("maxExpirationSeconds"), if built_in { 86_400 } else { 91 * 86_400 });
        lifetime.within_or(3600..=i64::MAX, "if provided, maxExpirationSeconds must be >= 3600");
        lifetime.within_or(i64::MIN..=longest, format_args!("if provided, maxExpirationSeconds must be <= {longest}"));
        let files = ["credentialBundlePath", "keyPath", "certificateChainPath"];
        for path in files.iter().filter_map(|name| certificate.given(name)) {
            paths::written_file(&path);
            self.take(&path, &path);
        }
        if !files.iter().any(|name| certificate.has(name)) {
            certificate.required("specify at least one of credentialBundlePath, keyPath, and certificateChainPath");
        }
    }
}

/// A signer's name, such as `example.com/signer-name`.
pub fn signer_name(name: &Field) {
    if !name.needed() {
        return;
    }
    let Some((domain, path)) = name.str().split_once('/').filter(|(_, path)| !path.contains('/')) else {
        return name.invalid("must be a fully qualified domain and path of the form 'example.com/signer-name'");
    };
    if domain.len() > 253 {
        name.too_long(253);
    }
    let labels = |part: &str, syntax: Syntax, subject: &str| {
        let faulty = part
            .split('.')
            .map(|label| (label, syntax.faults(label, name.release())))
            .find(|(_, faults)| !faults.is_empty());
        let Some((label, faults)) = faulty else { return };
        let label = podfate_data::go::Quoted(label);
        faults.iter().for_each(|fault| name.invalid_as(part, format_args!("validating {subject} {label}: {fault}")));
    };
    labels(domain, Syntax::DnsLabel, "label");
    if !domain.contains('.') {
        name.invalid_as(domain, "should be a domain with at least two segments separated by dots");
    }
    labels(path, Syntax::DnsSubdomain, "label");
    if name.str().len() > 571 {
        name.too_long(571);
    }
}
