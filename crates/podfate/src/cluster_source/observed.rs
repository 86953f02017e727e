//! What a live cluster or a snapshot says of itself.

use anyhow::Context;
use podfate_cluster::{Defect, UnreadKind};
use podfate_data::{ServerVersion, Version};

use super::{ClusterSource, Flags};
use crate::input::Manifest;
use crate::output::remark;
use crate::snapshot::Header;

/// Takes a snapshot's header out of `manifests`, if there is one.
pub fn take_header(manifests: &mut Vec<Manifest>) -> anyhow::Result<Option<Header>> {
    let headers: Vec<_> = manifests.extract_if(.., |manifest| Header::is(&manifest.object)).collect();
    match &headers[..] {
        [] => Ok(None),
        [header] => {
            let source = &header.origin.document.source;
            let own =
                manifests.iter().filter(|manifest| std::sync::Arc::ptr_eq(&manifest.origin.document.source, source));
            Ok(Some(Header::read(header, own.count())?))
        }
        [_, second, ..] => Err(second
            .origin
            .excerpt(&"/kind".into(), "")
            .error("a cluster has one snapshot, and this is a second")
            .into()),
    }
}

impl ClusterSource {
    /// Flags win over what `header` says.
    pub(super) fn observe(&mut self, flags: &Flags, header: Header) -> anyhow::Result<()> {
        let (settings, server) = (&mut self.settings, &mut self.options.flags);
        let parsed = Some(&header.server_version)
            .filter(|version| !version.is_empty())
            .map(|version| version.parse::<Version>());
        let own = match parsed.transpose() {
            // Its dry runs decide admission, so simulating an older version does little harm.
            Err(_) if flags.live && is_newer(&header.server_version) => {
                let (theirs, ours) = (&header.server_version, Version::NEWEST);
                remark(&format!(
                    "warning: the server's version, {theirs}, is newer than podfate, which follows {ours}"
                ));
                Some(ours)
            }
            Err(error) if flags.kube_version.is_none() => {
                return Err(error).context("pass --kube-version with the nearest one");
            }
            own => own.ok().flatten(),
        };
        self.own_release = own.map(|version| ServerVersion {
            version,
            gates: [header.feature_gates, settings.release.gates.clone()].concat(),
        });
        if let Some(own) =
            self.own_release.as_ref().filter(|own| flags.kube_version.is_none_or(|asked| asked == own.version))
        {
            settings.release = own.clone();
        }
        let is_on = |plugin: &String| {
            !server.disable_plugins.contains(plugin) && (plugin != "PodSecurityPolicy" || settings.release.before(25))
        };
        let plugins: Vec<_> = header.admission_plugins.into_iter().filter(is_on).collect();
        server.enable_plugins.extend(plugins);
        settings.pod_security = header.pod_security;
        // A snapshot that was made from files names no server, and proves no more than they do.
        settings.observed = flags.live || !header.server_version.is_empty();
        settings.server_version = header.server_version;
        (settings.unread, self.whole) = (header.unread, header.whole);
        Ok(())
    }
}

fn is_newer(version: &str) -> bool {
    let minor = version
        .trim_start_matches('v')
        .strip_prefix("1.")
        .and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    minor.and_then(|minor| minor.parse::<u32>().ok()).is_some_and(|minor| minor > Version::NEWEST.0.into())
}

pub(super) fn unusable(defect: &Defect) -> UnreadKind {
    UnreadKind {
        kind: defect.object.kind.clone(),
        why: format!("podfate cannot use {}: {}.", defect.object, defect.message),
        except: Vec::new(),
    }
}
