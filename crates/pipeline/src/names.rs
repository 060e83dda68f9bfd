//! Names in messages: the one that a user may have meant, and a long list cut short.

/// How many names of a long list are given.
pub const LISTED: usize = 6;

/// The first of those that are most like what was typed.
pub fn nearest<'n>(names: impl IntoIterator<Item = &'n str>, typed: &str) -> Option<&'n str> {
    let typed = typed.to_lowercase();
    // Jaro's measure misses two swapped letters in a name as short as GND.
    let alike = |form: &str| strsim::jaro(form, &typed).max(strsim::normalized_damerau_levenshtein(form, &typed));
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        // People leave out the path of the sheet that KiCad puts before a label.
        alike(&name).max(alike(name.rsplit('/').next().unwrap_or(&name)))
    };
    names.into_iter().min_by(|one, other| likeness(other).total_cmp(&likeness(one)))
}

/// Such as `A, B, C, D, E, F and 3 more`.
pub fn shortened<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(LISTED).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
