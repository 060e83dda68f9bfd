//! Outlines, tidy and not.

use copperwave_import::{Document, Note};

use crate::boards::*;

fn lines(ends: &[(&str, &str)]) -> String {
    ends.iter().map(|(from, to)| format!(r#"(gr_line (start {from}) (end {to}) (layer "Edge.Cuts"))"#)).collect()
}

fn rect(from: &str, to: &str) -> String {
    format!(r#"(gr_rect (start {from}) (end {to}) (layer "Edge.Cuts"))"#)
}

/// With a pad at (5, 5).
fn outlined(edges: &str) -> Document {
    try_read(bare(&(pad("R1", "5 5", "A") + edges)), "{}", "").unwrap()
}

/// A square of 20 mm, out of order, whose last line stops at `end`.
fn square_ending_at(end: &str) -> String {
    lines(&[("20 20", "20 0"), ("0 0", "20 0"), ("20 20", "0 20"), ("0 20", end)])
}

fn holds(document: &Document, x: f64, y: f64) -> bool {
    document.board.outline.regions.iter().any(|region| region.contains(at(x, y)))
}

#[test]
fn a_gap_is_closed_and_noted_by_its_size() {
    let hairline = Note::GapClosed { at: at(0.0, 0.025), gap: mm(0.05) };
    let open = Note::OpenOutline { ends: vec![at(0.0, 0.0), at(0.0, 3.0)] };
    for (end, notes) in [("0 0.009", vec![]), ("0 0.05", vec![hairline]), ("0 3", vec![open])] {
        let document = outlined(&square_ending_at(end));
        assert_eq!(document.notes, notes);
        assert!(holds(&document, 19.0, 19.0) && !holds(&document, 21.0, 19.0));
        assert_eq!(document.board.outline.edges.len(), 5, "an edge crosses the gap");
    }
}

#[test]
fn lines_drawn_twice_and_stray_lines_leave_the_outline_whole() {
    let twice =
        outlined(&(square_ending_at("0 0") + &lines(&[("20 0", "0 0"), ("7 7", "7 7")]) + &rect("0 0", "20 20")));
    assert!(twice.notes.is_empty() && holds(&twice, 10.0, 10.0));
    let stray = outlined(&(lines(&[("20 0", "30 0")]) + &square_ending_at("0 0")));
    assert_eq!(stray.notes, [Note::StrayEdges { ends: vec![at(20.0, 0.0), at(30.0, 0.0)] }]);
    assert!(holds(&stray, 10.0, 10.0));
}

#[test]
fn loops_nest_as_board_cut_out_and_board() {
    let hole = part("H1", "30 15", r#"(fp_circle (center 0 0) (end 2 0) (layer "Edge.Cuts"))"#);
    let document = outlined(&[rect("14 14", "16 16"), FRAME.to_owned(), rect("10 10", "20 20"), hole].concat());
    assert_eq!([5.0, 12.0, 15.0, 30.0].map(|x| holds(&document, x, 15.0)), [true, false, true, false]);
}

#[test]
fn without_an_outline_a_box_round_the_parts_stands_in() {
    for edges in [String::new(), rect("6 6", "7 7")] {
        let document = outlined(&edges);
        assert_eq!(document.notes, [Note::NoOutline]);
        assert!(holds(&document, 3.0, 3.0) && !holds(&document, 9.0, 5.0));
    }
}

#[test]
fn several_boards_and_parts_beside_them_are_noted() {
    let items = [FRAME.to_owned(), rect("50 0", "60 10"), pad("R2", "55 5", "A"), pad("R3", "45 5", "A")];
    let notes = [Note::SeveralBoards(2), Note::PartsOffBoard { references: vec!["R3".to_owned()] }];
    assert_eq!(outlined(&items.concat()).notes, notes);
}
