//! The commands that the manual shows.
//!
//! In a `console` block, each `$` line is run in its page's folder. It must exit as its `# exit N` says, or with 0,
//! and print each line that follows it. A command in a `sh` block names the reader's own files, and must parse.

use std::path::PathBuf;

use clap::Parser;

use crate::support::{Desk, repository, shell_in};

/// Each line of each block in `language`, with its page.
fn lines_in(language: &str) -> Vec<(PathBuf, String)> {
    let roots = ["README.md", "docs", "examples", "policies", "deploy"]
        .map(|root| walkdir::WalkDir::new(repository().join(root)));
    let pages = roots
        .into_iter()
        .flatten()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    let lines = |page: PathBuf| {
        let text = std::fs::read_to_string(&page).unwrap().replace("\\\n", " ");
        let blocks =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(&format!("{language}\n")));
        blocks.flat_map(str::lines).map(|line| (page.clone(), line.to_owned())).collect::<Vec<_>>()
    };
    pages.flat_map(lines).collect()
}

#[cfg(unix)]
#[test]
fn each_console_block_runs_as_shown() {
    let (scratch, mut ran, mut count) = (Desk::with(&[]), None, 0);
    for (page, line) in lines_in("console") {
        if let Some(command) = line.strip_prefix("$ ") {
            let scratch = format!("{}/", scratch.path().display());
            let command = command.replace("cargo run -q -p podfate --", "podfate").replace("/tmp/", &scratch);
            let code = command.split_once("# exit ").map_or(0, |(_, code)| code.parse().unwrap());
            ran = Some(shell_in(page.parent().unwrap(), &command).exits(code));
            count += 1;
        } else if line.trim() != "…" {
            ran = ran.map(|ran| ran.says(&line));
        }
    }
    assert!(count > 10);
}

#[test]
fn each_other_command_parses() {
    let lines = lines_in("sh");
    let commands = lines
        .iter()
        .flat_map(|(page, line)| line.split(['|', '>', '#', ';']).map(move |command| (page, command.trim())));
    let own: Vec<_> = commands.filter(|(_, command)| command.starts_with("podfate ")).collect();
    assert!(own.len() > 10);
    for (page, command) in own {
        let words = command
            .split('\'')
            .enumerate()
            .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        if let Err(error) = podfate::cli::Cli::try_parse_from(words) {
            assert!(!error.use_stderr(), "{}: {command}\n{error}", page.display());
        }
    }
}
