//! Mount, remount, umount and pivot_root rules.

use super::conditions::Condition;
use super::scan::{self, Kind};
use super::{Body, Compiled, Parse, Parser, Word, missing_comma, names};

/// The options that make a mount something other than a new file system.
const BINDS_OR_MOVES: &[&str] = &["bind", "B", "rbind", "R", "move", "M"];

impl Parser<'_> {
    pub(super) fn mount(&mut self, keyword: &Word, body: &mut Body) -> Parse {
        let conditions = self.conditions()?;
        conditions.iter().for_each(|condition| self.check_mount_condition(condition));
        let line_end = self.cursor.is_on_new_line().then(|| self.cursor.last_character());
        let path = self.mount_operand();
        let mut target = None;
        if keyword.text == "mount" && scan::operand_length(self.cursor.rest()) == 2 && self.cursor.eat("->") {
            self.cursor.skip_space();
            target = Some(self.mount_operand().ok_or_else(|| self.unexpected("a mount point"))?);
        }
        let values = |keys: [&str; 2]| -> Vec<&Word> {
            let wanted = conditions.iter().filter(|condition| keys.contains(&condition.key.text.as_str()));
            wanted.flat_map(|condition| &condition.values).collect()
        };
        let (types, options) = (values(["fstype", "vfstype"]), values(["options", "option"]));
        if keyword.text != "umount" && keyword.text != "unmount" {
            let has_source = keyword.text == "mount" && path.is_some();
            if !is_possible(keyword.text == "remount", &options, has_source, !types.is_empty()) {
                let why = "a bind or move takes no fstype, and a remount or change of propagation no source either";
                self.refuse(self.cursor.since(keyword.span), format!("no mount can match this rule: {why}"));
            }
            body.patterns.extend(types.into_iter().map(|name| (name.clone(), Compiled::Always)));
        }
        body.patterns.extend(path.into_iter().chain(target).map(|path| (path, Compiled::Always)));
        // Without its comma, the rule has taken the start of the next line for its path.
        self.end_rule().map_err(|problem| line_end.map_or(problem, missing_comma))
    }

    fn mount_operand(&mut self) -> Option<Word> {
        let rest = self.cursor.rest();
        let length = scan::operand_length(rest);
        let operand = (length > 0 && &rest[..length] != "->" && !scan::is_key(rest)).then(|| self.cursor.take(length));
        self.cursor.skip_space();
        operand
    }

    fn check_mount_condition(&mut self, condition: &Condition) {
        self.require_known(&condition.key, "condition of mount rules", &["fstype", "vfstype", "options", "option"]);
        for option in condition.values.iter().filter(|_| condition.key.text.starts_with("option")) {
            if names::MOUNT_OPTIONS_SINCE_4.contains(&option.text.as_str()) {
                self.needs_apparmor_4(option.span, "this mount option");
            } else {
                self.require_known(option, "mount option that AppArmor mediates", names::MOUNT_OPTIONS);
            }
        }
    }

    pub(super) fn pivot_root(&mut self, body: &mut Body) -> Parse {
        let mut old_root = None;
        while self.cursor.peek().0 == Kind::Key {
            old_root = Some(self.key_and_values()?);
        }
        if let Some(Condition { key, values, .. }) = old_root {
            self.require_known(&key, "condition of pivot_root rules", &["oldroot"]);
            body.patterns.extend(values.into_iter().take(1).map(|path| (path, Compiled::Always)));
        }
        body.patterns.extend(self.cursor.take_kind(&[Kind::Id]).map(|path| (path, Compiled::Always)));
        self.cursor.skip_comments();
        self.arrow_target()?;
        self.cursor.skip_comments();
        self.end_rule()
    }
}

/// Whether some call of mount(2) has these options together with a source and a type as given.
fn is_possible(remounts: bool, options: &[&Word], has_source: bool, has_type: bool) -> bool {
    let is_command = |option: &str| {
        let propagation = option.trim_start_matches("make-").trim_start_matches('r');
        option == "remount" || ["unbindable", "private", "slave", "shared"].contains(&propagation)
    };
    let fits = |option: &str| match option {
        _ if BINDS_OR_MOVES.contains(&option) => !has_type,
        _ if is_command(option) => !has_type && !has_source,
        _ => true,
    };
    let mut options = options.iter().map(|option| option.text.as_str()).chain(remounts.then_some("remount")).peekable();
    options.peek().is_none() || options.any(fits)
}
