//! Pads, drawings, texts and zones.

use copperwave_board::{Board, LayerId, Nm, PadJoin, Point, Shape};

use crate::boards::*;

fn with_pad(place: &str, pad: &str) -> Board {
    read(&framed(&part("U1", place, &format!(r#"(pad "1" {pad})"#))))
}

fn covers(shapes: &[Shape], point: Point) -> bool {
    shapes.iter().any(|shape| shape.contains(point))
}

#[test]
fn each_shape_of_pad_has_its_own_copper() {
    let custom = "(options (anchor rect)) (primitives (gr_line (start 0 0) (end 3 0) (width 0.4)) (gr_bbox (start -5 -5) (end 5 5)))";
    for (shape, details, inside, outside) in [
        ("circle", "", (0.0, 0.99), (0.72, 0.72)),
        ("rect", "", (0.99, 0.49), (0.0, 0.51)),
        ("oval", "", (0.99, 0.0), (0.87, 0.37)),
        ("roundrect", "(roundrect_rratio 0.25)", (0.92, 0.42), (0.94, 0.44)),
        ("roundrect", "(roundrect_rratio 0) (chamfer_ratio 0.4) (chamfer top_right)", (-0.99, -0.49), (0.81, -0.31)),
        ("roundrect", "(roundrect_rratio 0.25) (chamfer_ratio 0.4) (chamfer top_right)", (-0.92, 0.42), (-0.94, 0.44)),
        ("trapezoid", "(rect_delta 0.4 0)", (-0.99, 0.69), (0.99, 0.31)),
        ("custom", custom, (3.19, 0.0), (2.0, 0.21)),
    ] {
        let board = with_pad("0 0", &format!(r#"smd {shape} (at 0 0) (size 2 1) (layers "F.Cu") {details}"#));
        let shapes = &board.pads[0].copper[0].shapes;
        assert!(
            covers(shapes, at(inside.0, inside.1)) && !covers(shapes, at(outside.0, outside.1)),
            "{shape} {details}"
        );
    }
}

#[test]
fn a_pad_moves_with_its_part_but_has_an_angle_of_its_own() {
    let board = with_pad("10 10 90", r#"thru_hole oval (at 2 0) (size 3 1) (drill 0.5 (offset 1 0)) (layers "*.Cu")"#);
    let pad = &board.pads[0];
    assert_eq!(pad.hole, Some(Shape::disc(at(10.0, 8.0), mm(0.25))));
    assert_eq!(pad.copper[0].shapes, [Shape::Capsule { a: at(10.0, 8.0), b: at(12.0, 8.0), radius: mm(0.5) }]);
}

#[test]
fn a_padstack_gives_each_layer_its_size() {
    let stack = r#"(padstack (mode front_inner_back) (layer "Inner" (shape circle) (size 1 1)) (layer "B.Cu" (shape rect) (size 3 3)))"#;
    let board =
        with_pad("5 5", &format!(r#"thru_hole circle (at 0 0) (size 2 2) (drill 0.5) (layers "*.Cu") {stack}"#));
    let widths = [0, 1, 2, 3].map(|layer| board.pads[0].copper_on(LayerId(layer)).unwrap().size.0);
    assert_eq!(widths, [2.0, 1.0, 1.0, 3.0].map(mm));
}

#[test]
fn an_unplated_pad_has_copper_only_beyond_its_hole() {
    let layers = |size| {
        with_pad("5 5", &format!(r#"np_thru_hole circle (at 0 0) (size {size}) (drill 2) (layers "*.Cu")"#)).pads[0]
            .layers()
            .len()
    };
    assert_eq!([layers("2 2"), layers("3 3")], [0, 4]);
}

#[test]
fn a_pad_on_the_mask_alone_is_an_opening() {
    let board = with_pad("5 5", r#"smd rect (at 0 0) (size 1 1) (layers "F.Mask")"#);
    assert_eq!((board.pads.len(), board.mask_openings.len()), (0, 1));
}

#[test]
fn a_clearance_of_zero_inherits_only_in_old_files() {
    let text = framed(&part(
        "U1",
        "5 5",
        r#"(clearance 0.4) (pad "1" smd rect (at 0 0) (size 1 1) (layers "F.Cu") (clearance 0))"#,
    ));
    assert_eq!(read(&text).pads[0].clearance, None);
    assert_eq!(read(&text.replace("20260206", "20221018")).pads[0].clearance, Some(mm(0.4)));
}

#[test]
fn ties_and_jumpers_name_the_pads_of_their_own_part() {
    let pads = ["1", "2", "2"]
        .map(|number| format!(r#"(pad "{number}" smd rect (at 0 0) (size 1 1) (layers "F.Cu"))"#))
        .concat();
    let groups = r#"(net_tie_pad_groups "1, 2") (duplicate_pad_numbers_are_jumpers yes)"#;
    // Enough text lies between the parts that different threads read them.
    let gap = format!("(descr \"{}\")", "x".repeat(200_000));
    let board = read(&framed(&(part("R1", "1 1", &(pads.clone() + &gap)) + &part("R2", "9 9", &(pads + groups)))));
    let numbers =
        |groups: &[Vec<_>]| groups.concat().iter().map(|id: &copperwave_board::PadId| id.index()).collect::<Vec<_>>();
    assert_eq!(numbers(&board.footprints[1].net_ties), [3, 4, 5]);
    assert_eq!(numbers(&board.footprints[1].jumpers), [4, 5]);
}

#[test]
fn an_old_arc_turns_clockwise_and_is_covered_closely() {
    let board = read(&framed(r#"(gr_arc (start 10 10) (end 15 10) (angle 90) (width 0.2) (layer "F.Cu"))"#));
    for degrees in 0..=90 {
        let on_arc = |radius| at(10.0, 10.0) + at(radius, 0.0).rotated(-f64::from(degrees));
        let covered =
            [4.8975, 4.90001, 5.09999, 5.1025].map(|radius| covers(&board.graphics[0].shapes, on_arc(radius)));
        assert_eq!(covered, [false, true, true, false], "{degrees}");
    }
}

#[test]
fn a_drawing_is_solid_only_where_kicad_fills_it() {
    for (drawing, solid) in [
        ("gr_poly (pts (xy 1 1) (xy 9 1) (xy 5 9)) (width 0.1)", true),
        ("gr_poly (pts (xy 1 1) (xy 9 1) (xy 5 9)) (width 0.1) (fill none)", false),
        ("gr_circle (center 5 5) (end 8 5) (width 0)", true),
        ("gr_circle (center 5 5) (end 8 5) (width 0.1)", false),
        ("gr_rect (start 1 1) (end 9 9) (radius 1) (stroke (width 0.1)) (fill yes)", true),
    ] {
        let board = read(&framed(&format!(r#"({drawing} (layer "F.Cu"))"#)));
        assert_eq!(covers(&board.graphics[0].shapes, at(5.0, 5.0)), solid, "{drawing}");
    }
}

/// The boxes are those of the ink that KiCad 10 draws for letters of 21 mm with a pen of 2 mm.
#[test]
fn a_text_is_covered_closely() {
    for (text, layer, justify, ink) in [
        ("H", "", "left top", [5.32, 19.32, -0.1, 22.89]),
        ("H", "", "left mirror", [-19.32, -5.32, -12.38, 10.61]),
        ("HHH\\nH", "", "right bottom", [-63.32, -5.32, -58.48, -1.68]),
        ("HHH", "knockout", "", [-31.33, 31.33, -14.72, 12.94]),
    ] {
        let effects = format!("(effects (font (size 21 21) (thickness 2)) (justify {justify}))");
        let board = read(&framed(&format!(r#"(gr_text "{text}" (at 0 0) (layer "F.Cu" {layer}) {effects})"#)));
        let bounds = board.graphics[0].shapes.iter().map(Shape::bounds).reduce(|a, b| a.union(b)).unwrap();
        let [left, right, top, bottom] = ink.map(|side| mm(side).0);
        let margins = [left - bounds.min.x, bounds.max.x - right, top - bounds.min.y, bounds.max.y - bottom];
        assert!(margins.iter().all(|&margin| (Nm::ZERO..mm(0.05)).contains(&Nm(margin))), "{text}: {margins:?}");
    }
}

#[test]
fn a_text_of_a_part_shows_its_fields_unless_it_is_hidden() {
    let letters = |flags: &str| {
        let text = format!(r#"(fp_text user "${{REFERENCE}}" (at 0 0) (layer "F.Cu") {flags})"#);
        read(&framed(&part("R123", "5 5", &text))).graphics.iter().map(|text| text.shapes.len()).sum::<usize>()
    };
    assert_eq!([letters(""), letters("hide"), letters("(hide yes)")], [4, 0, 0]);
}

#[test]
fn boxes_tables_and_dimensions_on_copper_are_obstacles() {
    for item in [
        r#"gr_text_box "a" (start 5 5) (end 15 15)"#,
        r#"table (cells (table_cell "a" (start 5 5) (end 15 15)))"#,
        "dimension (type aligned) (pts (xy 5 6) (xy 15 6)) (height 4)",
        "dimension 10 (width 0.3) (crossbar (pts (xy 5 10) (xy 15 10)))",
        "target plus (at 10 10) (size 2) (width 0.1)",
    ] {
        let board = read(&framed(&format!(r#"({item} (layer "F.Cu"))"#)));
        assert!(covers(&board.graphics[0].shapes, at(10.0, 10.0)), "{item}");
    }
}

#[test]
fn an_old_fill_is_grown_by_its_pen_unless_its_zone_says_not_to() {
    let zone = |version, setting| {
        let square = "(pts (xy 1 1) (xy 9 1) (xy 9 9) (xy 1 9))";
        let fields = format!("(tstamp 5E12AB) (connect_pads yes (clearance 0.3)) (min_thickness 0.2) {setting}");
        let text = framed(&format!(r#"(zone (layer "B.Cu") {fields} (polygon {square}) (filled_polygon {square}))"#));
        read(&text.replace("20260206", version))
    };
    let left = |board: Board| Nm(board.fills[0].region.bounds().min.x);
    assert_eq!(left(zone("20171130", "")), mm(0.9));
    assert_eq!(left(zone("20221018", "(filled_areas_thickness no)")), mm(1.0));
    assert_eq!(left(zone("20260206", "")), mm(1.0));
    let read = &zone("4", "").zones[0];
    assert_eq!((read.pad_join, read.clearance), (PadJoin::Solid, mm(0.3)));
    assert_eq!(read.uuid, "00000000-0000-0000-0000-0000005e12ab");
}

#[test]
fn a_via_is_open_where_it_or_the_board_says_so() {
    for (setup, own, exposed) in [
        ("", "", [false, false]),
        ("(pcbplotparams (viasonmask true))", "", [true, true]),
        ("(tenting front)", "", [false, true]),
        ("(tenting (front no) (back no))", "(tenting (front yes) (back none))", [false, true]),
    ] {
        let items = format!("(setup {setup}) {}", via("1 1", "A").replace("(net", &format!("{own} (net")));
        assert_eq!(read(&framed(&items)).vias[0].exposed, exposed, "{setup} {own}");
    }
}
