//! `--live --record`: the replies that a later run without the cluster will need.

use std::collections::BTreeSet;
use std::mem::replace;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use podfate_cluster::User;
use podfate_finding::{Id, counted};

use super::Checker;
use crate::cluster_source::{ClusterSource, Flags};
use crate::config::Config;
use crate::input::Manifest;
use crate::output::remark;
use crate::webhooks::recorder::Recorder;

/// A recording that is wanted of a live cluster, with no flag that calls webhooks.
pub(super) struct Wish {
    path: PathBuf,
    /// Whether `--as` names the user, as it then will in the replay.
    keeps_user: bool,
}

impl Wish {
    /// Takes it out of `flags`, so that the report is that of `--live` alone.
    pub(super) fn take(flags: &mut Flags, mut config: Config) -> (Config, Option<Wish>) {
        let calls = flags.webhooks.call_webhooks || !flags.webhooks.webhook_url.is_empty();
        let is_meant = flags.is_live() && !calls;
        let path = flags.webhooks.record.take_if(|_| is_meant);
        config.replay.take_if(|_| path.is_some());
        (config, path.map(|path| Wish { path, keeps_user: flags.user.is_some() }))
    }

    /// Judges `manifests` as the replay will, since a reply answers only the very same request: as new objects, with no
    /// dry run.
    pub(super) fn record(self, source: &mut ClusterSource, manifests: &[Manifest]) -> anyhow::Result<()> {
        let client = source.client.clone().context("--record needs a live cluster, or a flag that calls webhooks")?;
        let recorder = Arc::new(Recorder::new(client, &self.path)?);
        let (options, live) = (source.options.clone(), source.live.take());
        let asker = if self.keeps_user { source.user.clone() } else { User::admin() };
        let user = replace(&mut source.user, asker);
        source.options.flags.live = None;
        source.options.flags.connector = Some(Arc::clone(&recorder) as _);

        let checker = Checker::new(source, manifests, &[])?;
        let findings = manifests.iter().flat_map(|manifest| checker.judge(manifest).diagnostics);
        let gaps: BTreeSet<_> = findings.filter(|it| it.id == Id::WebhookNotEvaluated).map(|it| it.message).collect();
        drop(checker);
        (source.options, source.live, source.user) = (options, live, user);

        if let Some(first) = gaps.first() {
            remark(&format!("warning: the recording lacks {}; {first}", counted(gaps.len(), "answer")));
        }
        recorder.save(&self.path)
    }
}
