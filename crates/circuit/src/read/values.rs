//! Numbers in the values of parts and in the names of nets.

use super::words::words;

/// The first number in `text` and the letters after it. In `4k7` and `R010` a letter stands for the point.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let digits = |text: &str| text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len());
    let (whole, rest) = text.split_at(digits(text));
    let mark = rest.chars().next().map_or(0, char::len_utf8);
    let fraction = &rest[mark..][..digits(&rest[mark..])];
    let is_point = rest.starts_with(['.', ',']);
    let has_fraction = is_point || rest.starts_with(char::is_alphabetic);
    if whole.is_empty() && (fraction.is_empty() || !(is_point || rest.starts_with('R'))) {
        return None;
    }
    let number = format!("0{whole}.{}0", if has_fraction { fraction } else { "" }).parse().ok()?;
    Some((number, if is_point { &rest[mark + fraction.len()..] } else { rest }.trim_start()))
}

/// Some libraries put the size of the package first, as in `R0402_10K`, which is not 40 mΩ.
pub(super) fn without_package(value: &str) -> &str {
    const SIZES: [&str; 10] = ["01005", "0201", "0402", "0603", "0805", "1206", "1210", "1812", "2010", "2512"];
    const PARTING: [char; 4] = ['_', '-', '/', ' '];
    let named = value.trim().trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
    let (size, rest) = named.split_once(PARTING).unwrap_or((named, ""));
    let rest = rest.trim_start_matches(PARTING);
    // In `1210 1%` it is the value.
    let has_value = leading_number(rest).is_some_and(|(_, unit)| !unit.starts_with(['%', 'W', 'w', '/']));
    let is_number = named == value.trim() && !size.starts_with('0') && !has_value;
    if SIZES.contains(&size) && !is_number { rest } else { value }
}

/// `large` says that the part is too large to be anything but a shunt if its value is in `m` or `M`.
pub(super) fn ohms(value: &str, large: bool) -> Option<f64> {
    let (number, unit) = leading_number(value.trim())?;
    let says_milli = ["mR", "mΩ", "mΩ", "mO", "mo"].iter().any(|milli| unit.starts_with(milli));
    let scale = match unit.chars().next() {
        Some('m') if says_milli || (large && !unit.starts_with("meg")) => 1e-3,
        Some('m' | 'M') => 1e6,
        Some('k' | 'K') => 1e3,
        Some(letter) if letter.is_ascii_alphabetic() && !"RrEOo".contains(letter) => return None,
        _ => 1.0,
    };
    Some(number * scale)
}

/// Farads or henries.
pub(super) fn small_quantity(value: &str) -> Option<f64> {
    let (number, unit) = leading_number(value.trim())?;
    let scale = match unit.chars().next()? {
        'p' | 'P' => 1e-12,
        'n' | 'N' => 1e-9,
        'u' | 'U' | 'µ' | 'μ' => 1e-6,
        'm' => 1e-3,
        _ => return None,
    };
    Some(number * scale)
}

/// A rating such as `500MA` or `2.5A` in a text in upper case.
pub(super) fn amps(text: &str) -> Option<f64> {
    words(text).find_map(|word| match leading_number(word)? {
        (number, "MA") => Some(number / 1000.0),
        (number, "A") => Some(number),
        _ => None,
    })
}

/// The size of a voltage such as `3V3`, `VCC1.8V` or `230VAC` in a text in upper case.
pub(super) fn volts(text: &str) -> Option<f64> {
    words(text).find_map(|word| {
        let number = word.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let prefix = &word[..word.len() - number.len()];
        let (number, unit) = leading_number(number)?;
        let is_rail = prefix.len() <= 1 || prefix.contains('V') || matches!(prefix, "USB" | "DC" | "AC" | "PP");
        let scale = if unit.starts_with("KV") { Some(1000.0) } else { unit.starts_with('V').then_some(1.0) };
        scale.filter(|_| is_rail).map(|scale| number * scale)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resistances_are_read_as_people_write_them() {
        let values =
            [("4k7", 4700.0), ("R010", 0.01), ("0R", 0.0), ("0,5", 0.5), ("1m", 1e6), ("5 mΩ", 0.005), ("22/1%", 22.0)];
        for (value, expected) in values {
            assert_eq!(ohms(value, false), Some(expected), "{value}");
        }
        assert_eq!([ohms("3m", true), ohms("R", true), ohms("DNP", true)], [Some(0.003), None, None]);
    }

    #[test]
    fn the_size_of_a_package_is_no_value() {
        let values =
            ["R0402_10K_1%", "0603 4R7", "R0805", "1210 1%", "R010"].map(|it| ohms(without_package(it), false));
        assert_eq!(values, [Some(1e4), Some(4.7), None, Some(1210.0), Some(0.01)]);
        for shunt in ["2512 0R15", "1206_0R15", "0805 - 0R15", "R_0805_0R15"] {
            assert_eq!(ohms(without_package(shunt), false), Some(0.15), "{shunt}");
        }
        assert_eq!(small_quantity(without_package("CC0603_1UF_16V")), Some(1e-6));
    }

    #[test]
    fn voltages_and_ratings_are_found_among_other_words() {
        assert_eq!(["+3V3", "VCC_1.8V", "230VAC", "P5V0"].map(volts), [3.3, 1.8, 230.0, 5.0].map(Some));
        assert_eq!(["GPIO5V", "V5", "A12"].map(volts), [None; 3]);
        assert_eq!(["FUSE 500MA", "250V/2.5A", "1206"].map(amps), [Some(0.5), Some(2.5), None]);
    }
}
