//! Profiles of every rule kind, and small mistakes in them.

use fastrand::Rng;

const PREAMBLES: &[&str] = &[
    "",
    "abi <abi/3.0>,\n",
    "# A comment.\n@{MORE} = @{DIRS}/a \"/b c\"\n@{MORE} += /d\n",
    "alias /usr/ -> /opt/usr/,\n",
];
const HEADS: &[&str] = &[
    "profile app",
    "profile app flags=(attach_disconnected, complain)",
    "profile app /usr/bin/{a,b} (audit mediate_deleted)",
    "/usr/bin/app",
    "profile \"an app\" /bin/a xattrs=(user.a=b)",
    "profile :ns:app",
];
const SYMBOLS: &[u8] = b",,, \n\t{}[]()*?^-=\"#/@\\!>:$&+.rwaxipl0";

pub fn rules() -> Vec<&'static str> {
    include_str!("rules.txt").lines().collect()
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A profile with up to two mistakes, which often are none.
pub fn mutated_profile(random: &mut Rng) -> String {
    let rules = rules();
    let body: String = (0..random.usize(1..4)).map(|_| format!("  {}\n", pick(random, &rules))).collect();
    let variables = "@{DATA}=/data\n@{DIRS}=/a/ /b/\n$on=true\n";
    let mut parts = [format!("{variables}{}{} {{\n", pick(random, PREAMBLES), pick(random, HEADS)), body + "}\n"];
    for _ in 0..random.usize(1..3) {
        mutate(&mut parts[usize::from(random.u8(..5) > 0)], random, &rules);
    }
    if random.u8(..10) == 0 { parts.concat().replace('\n', "\r\n") } else { parts.concat() }
}

fn mutate(text: &mut String, random: &mut Rng, rules: &[&str]) {
    let at = random.usize(..text.len());
    let is_edge = |c: char| " \n,()=".contains(c);
    let word = text[..at].rfind(is_edge).map_or(0, |edge| edge + 1)..text[at..].find(is_edge).map_or(at, |n| at + n);
    let other: Vec<&str> = pick(random, rules).split_inclusive(' ').collect();
    let other = pick(random, &other);
    match random.u8(..7) {
        0 => drop(text.remove(at)),
        1 | 2 => text.insert(at, SYMBOLS[random.usize(..SYMBOLS.len())].into()),
        3 => text.replace_range(word, ""),
        4 => text.replace_range(word, other.trim_matches(is_edge)),
        5 => text.insert_str(word.start, other),
        _ => text.insert(word.end, '\n'),
    }
}
