//! Which classes a net is in, and the values that follow.

use copperwave_board::rules::NetClass;
use copperwave_board::{Net, NetId, Nm};
use regex_lite::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::Settings;
use crate::budget::at_most;
use crate::{Dialect, Problem, limits};

pub(super) const DEFAULT_CLASS: &str = "Default";

/// Bytes for one compiled pattern. A larger one counts as a wildcard only.
const REGEX_SIZE: usize = 1 << 16;

/// A class as it is stored: any value may be left to another class.
#[derive(Clone, Debug, Default)]
pub(super) struct ClassEntry {
    pub name: String,
    /// The lowest comes first.
    pub priority: i64,
    pub clearance: Option<Nm>,
    pub track_width: Option<Nm>,
    pub via_diameter: Option<Nm>,
    pub via_drill: Option<Nm>,
    pub pair_width: Option<Nm>,
    pub pair_gap: Option<Nm>,
}

impl ClassEntry {
    fn over(&self, base: &NetClass) -> NetClass {
        // A size of zero is no size, while a clearance of zero is meant.
        let size = |own: Option<Nm>, base| own.filter(|&size| size > Nm::ZERO).unwrap_or(base);
        NetClass {
            name: self.name.clone(),
            clearance: self.clearance.unwrap_or(base.clearance).max(Nm::ZERO),
            track_width: size(self.track_width, base.track_width),
            via_diameter: size(self.via_diameter, base.via_diameter),
            via_drill: size(self.via_drill, base.via_drill),
            pair_width: size(self.pair_width, base.pair_width),
            pair_gap: self.pair_gap.unwrap_or(base.pair_gap).max(Nm::ZERO),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Membership {
    by_name: FxHashMap<String, Vec<String>>,
    patterns: Vec<Pattern>,
}

/// KiCad tries a pattern both as a wildcard and as a regular expression.
#[derive(Debug)]
struct Pattern {
    class: String,
    wildcard: WildMatch,
    regex: Option<Regex>,
}

impl Membership {
    pub fn assign(&mut self, net: &str, class: &str) {
        self.by_name.entry(net.to_owned()).or_default().push(class.to_owned());
    }

    pub fn add_pattern(&mut self, pattern: &str, class: &str) -> Result<(), Problem> {
        // Parentheses alone, as in the many `Net-(R1-Pad1)`, only group: no need to compile those.
        if !pattern.contains(['*', '?', '+', '.', '[', '{', '|', '^', '$', '\\']) {
            self.assign(pattern, class);
            self.assign(&pattern.replace(['(', ')'], ""), class);
            return Ok(());
        }
        at_most(self.patterns.len() + 1, limits::NET_PATTERNS, "patterns of net names")?;
        let regex = RegexBuilder::new(&format!("^{pattern}$")).size_limit(REGEX_SIZE).build().ok();
        // KiCad's engine refuses to repeat the anchor, where ours would let `+*` match every net.
        let regex = regex.filter(|_| !pattern.starts_with(['+', '*', '?']));
        self.patterns.push(Pattern { class: class.to_owned(), wildcard: WildMatch::new(pattern), regex });
        Ok(())
    }

    fn classes_of(&self, net: &str) -> Vec<&String> {
        let matches = |pattern: &&Pattern| {
            pattern.wildcard.matches(net) || pattern.regex.as_ref().is_some_and(|regex| regex.is_match(net))
        };
        let by_pattern = self.patterns.iter().filter(matches).map(|pattern| &pattern.class);
        self.by_name.get(net).into_iter().flatten().chain(by_pattern).collect()
    }
}

impl Settings {
    pub(super) fn add_class(&mut self, class: ClassEntry) -> Result<(), Problem> {
        self.classes.push(class);
        at_most(self.classes.len(), limits::NET_CLASSES, "net classes")
    }

    pub(super) fn default_class(&self) -> NetClass {
        let entries = self.classes.iter().filter(|entry| entry.name == DEFAULT_CLASS);
        entries.fold(NetClass::default(), |base, entry| entry.over(&base))
    }

    pub(super) fn class_names(&self) -> Vec<String> {
        let others = self.classes.iter().map(|entry| entry.name.as_str()).filter(|&name| name != DEFAULT_CLASS);
        std::iter::once(DEFAULT_CLASS).chain(others).map(str::to_owned).collect()
    }

    /// Invariant: `names` is sorted.
    pub fn nets(&self, names: &[String], dialect: Dialect) -> Vec<Net> {
        let default = self.default_class();
        let mut ranked: Vec<_> = self.classes.iter().filter(|entry| entry.name != DEFAULT_CLASS).collect();
        ranked.sort_by_key(|entry| (entry.priority, &entry.name));
        let net = |name: &String| {
            let member_of = self.membership.classes_of(&dialect.with_braced_overbars(name));
            let entries: Vec<_> = ranked.iter().filter(|entry| member_of.contains(&&entry.name)).collect();
            let class = entries.iter().rev().fold(default.clone(), |base, entry| entry.over(&base));
            let mut class_names: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
            if class_names.is_empty() {
                class_names.push(DEFAULT_CLASS.to_owned());
            }
            let partner = partner_name(name).and_then(|partner| names.binary_search(&partner).ok());
            Net { name: name.clone(), class, class_names, partner: partner.map(NetId::from_index) }
        };
        names.iter().map(net).collect()
    }
}

/// What the names of both halves of a differential pair begin with.
pub(crate) fn pair_stem(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    stem.strip_suffix(['P', 'N', '+', '-']).unwrap_or(stem)
}

/// The halves of a differential pair differ in a final `P`/`N` or `+`/`-`, which digits and `_` may follow.
fn partner_name(name: &str) -> Option<String> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    let opposite = match stem.chars().next_back()? {
        'P' => 'N',
        'N' => 'P',
        '+' => '-',
        '-' => '+',
        _ => return None,
    };
    Some(format!("{}{opposite}{}", &stem[..stem.len() - 1], &name[stem.len()..]))
}
