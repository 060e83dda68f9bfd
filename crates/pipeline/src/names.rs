//! Names in messages: the one that a user may have meant, and a long list cut short.

/// How many names of a long list are given.
pub const LISTED: usize = 6;

/// A name that is less like what was typed than this is no slip of the finger.
const LIKE_A_SLIP: f64 = 0.7;

/// The first of those that are most like what was typed.
pub fn nearest<'n>(names: impl IntoIterator<Item = &'n str>, typed: &str) -> Option<&'n str> {
    names.into_iter().min_by(|one, other| likeness(other, typed).total_cmp(&likeness(one, typed)))
}

pub fn is_slip_for(name: &str, typed: &str) -> bool {
    likeness(name, typed) >= LIKE_A_SLIP
}

/// From 0 to 1.
fn likeness(name: &str, typed: &str) -> f64 {
    let (name, typed) = (name.to_lowercase(), typed.to_lowercase());
    // Jaro's measure misses two swapped letters in a name as short as GND.
    let alike = |form: &str| strsim::jaro(form, &typed).max(strsim::normalized_damerau_levenshtein(form, &typed));
    // People leave out the path of the sheet that KiCad puts before a label.
    alike(&name).max(alike(name.rsplit('/').next().unwrap_or(&name)))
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
