//! What is written, in each version of the format.

use std::path::Path;

use copperwave_board::{Fill, LayerId, NetId, Nm, Point, Rect, Region, Routing, Track, ZoneId};
use copperwave_export::splice;
use copperwave_import::{Document, Sources, parse};

const OLD_TRACK: &str = "\n  (segment (start 9 9) (end 8 8) (width 0.3) (layer Top) (net 7))";
const STALE_FILL: &str = "\n    (filled_polygon (pts (xy 0 0) (xy 1 0) (xy 1 1)))";

fn board(version: u32) -> String {
    let text = format!(
        r#"(kicad_pcb (version {version})
  (layers (0 Top signal) (31 Bottom signal))
  (net 7 "a \"b\"")
  (gr_circle (center 10 10) (end 25 10) (layer Edge.Cuts)){OLD_TRACK}
  (zone (net 7) (layer Top) (min_thickness 0.2) (fill (thermal_gap 0.5))
    (polygon (pts (xy 0 0) (xy 20 0) (xy 20 20))){STALE_FILL})
)
"#
    );
    if version < 20260206 { text } else { text.replace("(net 7)", r#"(net "a \"b\"")"#) }
}

fn read(bytes: impl Into<Vec<u8>>) -> Document {
    parse(Path::new("b.kicad_pcb"), Sources { board: bytes.into(), ..Sources::default() }).unwrap()
}

fn written(document: &Document, routing: &Routing) -> String {
    String::from_utf8(splice(document, routing)).unwrap()
}

fn square(from: f64, to: f64) -> Vec<Point> {
    Rect::spanning(Point::from_mm(from, from), Point::from_mm(to, to)).corners().to_vec()
}

fn routing(document: &Document) -> Routing {
    let (net, end) = (NetId(0), Point::from_mm(3.0, -0.000001));
    let region = Region { outer: square(1.0, 9.0), holes: vec![square(3.0, 4.0), square(6.0, 7.0)] };
    Routing {
        tracks: vec![Track::straight(net, LayerId(1), Point::from_mm(1.5, 2.0), end, Nm::from_um(250))],
        vias: vec![document.board.through_via(net, end, Nm::from_um(600), Nm::from_um(300))],
        fills: vec![Fill { zone: ZoneId(0), layer: LayerId(0), region, island: true }],
    }
}

const VERSIONS: [u32; 7] = [4, 20171130, 20211014, 20221018, 20240108, 20241229, 20260206];

#[test]
fn each_version_gets_its_own_dialect() {
    let one_line = "\n  (segment (start 1.5 2) (end 3 -0.000001) (width 0.25) (layer ";
    for (version, pieces) in [
        (20171130, [&format!("{one_line}Bottom) (net 7))"), "(layers Top Bottom)", "(filled_polygon\n      (pts"]),
        (20211014, [&format!("{one_line}\"Bottom\") (net 7) (tstamp "), "(filled_areas_thickness no)", "(island)"]),
        (20240108, ["\n  (segment\n    (start 1.5 2)", "(net 7)\n    (uuid \"", "(fill yes (thermal_gap"]),
        (20260206, ["\n    (net \"a \\\"b\\\"\")\n    (uuid \"", "(layer \"Top\")\n      (island yes)", "(fill yes"]),
    ] {
        let document = read(board(version));
        let text = written(&document, &routing(&document));
        pieces.iter().for_each(|piece| assert!(text.contains(piece), "{piece} in {text}"));
    }
}

#[test]
fn what_is_written_reads_back() {
    for version in VERSIONS {
        let document = read(board(version));
        let routing = routing(&document);
        let again = read(splice(&document, &routing)).board;
        assert_eq!((&again.tracks[1..], &again.vias), (&routing.tracks[..], &routing.vias));
        let ([fill], wanted) = (&again.fills[..], &routing.fills[0].region) else { panic!("one fill in {version}") };
        assert!((fill.region.area() / wanted.area() - 1.0).abs() < 0.001, "{version}");
        let probes = [2.999, 3.001, 5.0, 6.5, 1.05, 0.999].map(|x| Point::from_mm(x, x + 0.4));
        assert_eq!(probes.map(|at| fill.region.contains(at)), probes.map(|at| wanted.contains(at)), "{version}");
    }
}

#[test]
fn nothing_but_stale_fills_and_a_byte_order_mark_goes() {
    let text = written(&read(format!("\u{FEFF}{}", board(20221018))), &Routing::default());
    assert_eq!(text, board(20221018).replace(STALE_FILL, ""));
}

#[test]
fn line_endings_follow_the_file_and_change_no_id() {
    let [unix, windows] = [board(20240108), board(20240108).replace('\n', "\r\n")].map(read);
    assert_eq!(written(&windows, &routing(&windows)), written(&unix, &routing(&unix)).replace('\n', "\r\n"));
}

#[test]
fn an_id_that_is_taken_is_not_used_again() {
    let first = read(board(20240108));
    let second = read(splice(&first, &routing(&first)));
    let text = written(&second, &routing(&second));
    let ids: std::collections::BTreeSet<_> = text.lines().filter(|line| line.contains("(uuid")).collect();
    assert_eq!(ids.len(), 4);
}

#[test]
fn a_lifted_track_goes_with_its_teardrop_and_nothing_else() {
    let teardrop = "\n  (zone (net 7) (layer Top) (attr (teardrop)) (polygon (pts (xy 8 8) (xy 9 8) (xy 8 9))))";
    let mut document = read(board(20221018).replace(OLD_TRACK, &format!("{OLD_TRACK}{teardrop}")));
    assert_eq!(document.lift(|_, _| true, |_, _| true), (1, 0));
    assert_eq!((document.board.zones.len(), document.board.fills[0].zone), (1, ZoneId(0)));
    assert_eq!(written(&document, &Routing::default()), board(20221018).replace(OLD_TRACK, "").replace(STALE_FILL, ""));
}

#[test]
fn a_removal_leaves_the_end_of_a_comment() {
    let text = board(4).replace(STALE_FILL, &format!("\n  # (old){STALE_FILL}"));
    assert_eq!(read(splice(&read(text), &Routing::default())).board.zones.len(), 1);
}

#[test]
fn a_pour_is_added_where_there_is_none() {
    for version in VERSIONS {
        let mut document = read(board(version));
        let outline = Region { outer: document.board.bounds().corners().to_vec(), holes: Vec::new() };
        document.add_pour(NetId(0), LayerId(1), outline, |_, _| Nm::ZERO);
        let fill = Fill { zone: ZoneId(1), layer: LayerId(1), ..routing(&document).fills.remove(0) };
        let mut again = read(splice(&document, &Routing { fills: vec![fill], ..Routing::default() })).board;
        let mut zone = again.zones.remove(0);
        zone.uuid.clear();
        zone.serial = document.board.zones[1].serial;
        assert_eq!((zone, again.fills.len()), (document.board.zones[1].clone(), 1), "{version}");
    }
}

#[test]
fn no_group_lists_a_lifted_track_and_one_that_is_emptied_goes() {
    let with_groups = |items: &str| board(20221018).replace(OLD_TRACK, items).replace(STALE_FILL, "");
    let track = |id: &str| OLD_TRACK.replace("(net 7)", &format!("(net 7) (tstamp {id})"));
    let (goes, stays) = (track("A1"), track("b2"));
    let emptied = "\n  (generated (uuid \"c3\") (members \"a1\"))\n  (group \"\" (id d4) (members c3))";
    let outer = |members: &str| format!("\n  (group \"all\" (id e5) (members{members}))");
    let mut document = read(with_groups(&format!("{goes}{stays}{emptied}{}", outer(" d4\n b2 a1"))));
    document.lift(|index, _| index == 0, |_, _| false);
    assert_eq!(written(&document, &Routing::default()), with_groups(&format!("{stays}{}", outer("\n b2"))));
}
