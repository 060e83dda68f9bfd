//! The room that texts take.

use super::*;

#[test]
fn a_track_keeps_off_the_place_that_a_text_takes_where_its_font_is_missing() {
    let cache = r#"(render_cache "MMM" 90 (polygon (pts (xy 9.9 1) (xy 10.1 1) (xy 10.1 2))))"#;
    let effects = r#"(effects (font (face "Narrow") (size 2 2) (thickness 0.2)) (justify right))"#;
    let text = format!(r#"(gr_text "MMM" (at 10 1 90) (layer "F.Cu") {effects} {cache})"#);
    let board = routed(&[ends(ON_FRONT), text.clone(), zone("X", "F.Cu", "", WHOLE_BOARD)]);
    assert!(gap(&board, FRONT, (10.0, 7.5)) > 1.0 && fill_gap(&board, FRONT, (10.0, 7.5)) > 1.0);

    // Not even where there is no other way; but a track of the designer's, who has the font, is no fault.
    let folder =
        folder_with(&[ends(ON_FRONT), text.replace(r#""MMM""#, r#""MMMMMMM""#).replace("(at 10 1 ", "(at 10 -1 ")]);
    folder.run("route board.kicad_pcb --layers F.Cu").exits(1).says("0 of 1");
    folder.add_items(r#"(segment (start 3 7.5) (end 17 7.5) (width 0.25) (layer "F.Cu") (net "S"))"#);
    folder.run("check board.kicad_pcb").exits(0);
}

#[test]
fn the_overbar_of_italic_text_does_not_lean() {
    let left = |style: &str| {
        let effects = format!("(effects (font (size 2 2) (thickness 0.2) {style}) (justify left))");
        let board = folder_with(&[format!(r#"(gr_text "~{{CS}}" (at 10 4) (layer "F.Cu") {effects})"#)])
            .board("board.kicad_pcb");
        board.graphics[0].shapes.iter().map(|shape| shape.bounds().min.x).min()
    };
    assert_eq!(left("italic"), left(""));
}

#[test]
fn a_text_is_as_large_as_what_kicad_will_draw() {
    let stale_cache = r#"(render_cache "I" 0 (polygon (pts (xy 10 1) (xy 10.2 1) (xy 10.2 2))))"#;
    for (words, font, cache) in [
        ("MMMMMMMM", r#"(face "Sans")"#, stale_cache),
        ("@{10^12}", "", ""),
        ("MMMMMMMM\\nMMMMMMMM", "(line_spacing 0.1)", ""),
    ] {
        let effects = format!("(effects (font {font} (size 1.2 1.2) (thickness 0.2)) (justify right))");
        let text = format!(r#"(gr_text "{words}" (at 10 1 90) (layer "F.Cu") {effects} {cache})"#);
        let board = folder_with(&[text]).board("board.kicad_pcb");
        let covers =
            |y: f64| board.graphics[0].shapes.iter().any(|shape| shape.distance_to(Point::from_mm(10.0, y)) < 1e5);
        assert!([9.5, 10.0, 10.5].into_iter().any(covers), "{words}");
    }
}

#[test]
fn a_product_of_whole_numbers_takes_no_more_room_than_it_is_written_in() {
    let length = |words: &str| {
        let effects = "(effects (font (size 1 1) (thickness 0.15)) (justify left))";
        let text = format!(r#"(gr_text "{words}" (at 1 4) (layer "F.Cu") {effects})"#);
        let board = folder_with(&[text]).board("board.kicad_pcb");
        board.graphics[0].shapes.iter().map(|shape| shape.bounds().max.x).max().unwrap()
    };
    assert!((length("9801")..length("000000000000")).contains(&length("@{99*99}")));
    assert!(length("@{1/3}") > length("0.33333333333333331"));
}
