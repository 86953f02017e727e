//! `podfate snapshot`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use flate2::Compression;
use flate2::write::GzEncoder;
use podfate_cluster::{POD, UnreadKind};

use crate::exit::Exit;
use crate::input::{Inputs, Reading};
use crate::live::{self, Discovery, Need};
use crate::snapshot::{State, trim};
use crate::{cluster_source, output, save};

/// The arguments of `podfate snapshot`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Write to this file, compressed if its name ends in .gz [default: standard output]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// The same, as a flag
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    output: Option<PathBuf>,
    /// Compress with gzip
    #[arg(short = 'z', long)]
    gzip: bool,
    /// Read namespaced objects in this namespace only, but for pods (repeatable)
    #[arg(short, long)]
    namespace: Vec<String>,
    /// Make the snapshot from these dumped objects instead of a live cluster (repeatable)
    #[arg(long, value_name = "FILE|DIR", conflicts_with_all = ["context", "namespace"])]
    cluster: Vec<PathBuf>,
    #[command(flatten)]
    connection: live::Flags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let mut state = if args.cluster.is_empty() {
        let client = args.connection.connect()?;
        let need = Need { namespaces: args.namespace.iter().map(Into::into).collect(), ..Need::everything() };
        live::fetch(&client, &Discovery::new(&client)?, &need)?
    } else {
        from_files(
            Inputs::read(&args.cluster, Reading { is_cluster: true, ..Reading::default() })?.some(&args.cluster)?,
        )?
    };
    trim::drop_unread_data(&mut state.objects);
    // With --namespace, only pods are wanted from the other namespaces.
    let is_as_asked = |unread: &UnreadKind| {
        !args.namespace.is_empty() && args.namespace.iter().all(|name| unread.spares(name)) && !unread.covers(&POD)
    };
    for unread in state.header.unread.iter().filter(|unread| !is_as_asked(unread)) {
        output::remark(&format!("warning: {} is not whole in the snapshot. {}", unread.kind, unread.why));
    }
    match args.file.or(args.output).filter(|path| path != Path::new("-")) {
        Some(path) => {
            let gzip = args.gzip || path.extension().is_some_and(|end| end == "gz");
            save::create(&path, |file| write(&state, file, gzip))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        None => write(&state, &mut output::stdout(), args.gzip)?,
    }
    Ok(Exit::Fine)
}

fn from_files(mut inputs: Inputs) -> anyhow::Result<State> {
    let mut header = cluster_source::take_header(&mut inputs.manifests)?.unwrap_or_default();
    let objects: Vec<_> = inputs.manifests.into_iter().map(|manifest| trim::trimmed(manifest.object)).collect();
    let kinds = objects.iter().map(|object| podfate_data::Gvk::of(object).group_kind());
    header
        .whole
        .extend(kinds.filter(|kind| !header.unread.iter().any(|unread| unread.covers(kind))).collect::<Vec<_>>());
    Ok(State { header, objects })
}

fn write(state: &State, mut out: &mut dyn Write, gzip: bool) -> std::io::Result<()> {
    if gzip {
        let mut encoder = GzEncoder::new(&mut out, Compression::default());
        state.write(&mut encoder)?;
        encoder.finish()?;
    } else {
        state.write(&mut out)?;
    }
    out.flush()
}
