//! Input past a limit is refused, and large input within the limits is read.

use copperwave_import::{limits, load};

use crate::boards::*;

fn polygon(corners: impl Iterator<Item = (f64, f64)>) -> String {
    let corners: String = corners.map(|(x, y)| format!("(xy {x:.5} {y:.5})")).collect();
    format!(r#"(gr_poly (pts {corners}) (layer "F.Cu"))"#)
}

#[test]
fn each_limit_is_named() {
    let huge_circle = r#"(gr_circle (center 0 0) (end 1900 0) (width 0.1) (layer "F.Cu"))"#;
    let tangle = polygon((0..4000).map(|corner| (f64::from(corner % 2) * 30.0, f64::from(corner * 7 % 30))));
    for (items, message) in [
        ("(".repeat(100_000), "nested deeper than the limit of 64"),
        (via("2001 0", "A"), "`at` of 2001 mm is beyond the limit of 2000 mm"),
        (via("1e300 0", "A"), "is beyond the limit of 2000 mm"),
        (track("1 1", "2 1", "A").replace("0.2", "1001"), "`width` of 1001 mm is beyond the limit of 1000 mm"),
        (track("1 1", "2 1", "A").replace("0.2", "-1"), "`width` is negative"),
        (part("R1", "1 1", "(clearance 101)"), "`clearance` of 101 mm is beyond the limit of 100 mm"),
        (r#"(gr_arc (start 0 0) (mid 9 0.000001) (end 1 0) (layer "F.Cu"))"#.to_owned(), "`arc` of"),
        (format!(r#"(gr_text "{}" (at 0 0) (layer "F.Cu"))"#, "x".repeat(20_001)), "more characters in one text"),
        (format!(r#"(via {})"#, "a ".repeat(3_000_000)), "more words in one item"),
        (huge_circle.repeat(1000), "more shapes and chords of curves"),
        (tangle, "in the border of a polygon"),
        (via("5 5", "A").repeat(25_000), "lie on top of each other"),
    ] {
        let refusal = refusal(framed(&items), "", "");
        assert!(refusal.contains(message), "{refusal}");
    }
    let project = r#"{"net_settings": {"classes": [{"name": "Default", "clearance": 1e9}]}}"#;
    assert!(refusal(framed(""), project, "").starts_with("b.kicad_pro: `clearance` of 1000000000 mm is beyond"));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::BOARD_BYTES + 1).unwrap();
    assert!(load(file.path()).map(drop).unwrap_err().to_string().ends_with("larger than the limit of 256 MB"));
}

#[test]
fn a_long_polygon_needs_no_deep_stack() {
    let round = (0..200_000)
        .map(|corner| f64::from(corner) * 3e-5)
        .map(|angle| (15.0 + 9.0 * angle.cos(), 15.0 + 9.0 * angle.sin()));
    assert_eq!(read(&framed(&polygon(round))).graphics[0].shapes[0].edges().count(), 200_000);
}

#[test]
fn a_board_of_a_hundred_megabytes_is_read() {
    let model = format!("(embedded_files (file (name \"m.step\") (data |{}|)))", "QUJD/+9=\n".repeat(11_200_000));
    let text = framed(&(model + &pad("R1", "5 5", "A")));
    assert!(text.len() > 100_000_000);
    assert_eq!(read(&text).pads.len(), 1);
}
