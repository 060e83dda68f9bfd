//! Boards that need other vias than their class's, and panels.

use std::path::Path;

use copperwave_board::{Board, Cause, Nm, Point, ViaKind};
use copperwave_flow::Settings;

use crate::support::{Folder, PAD, PIN, bare_board, net, part};

fn fine_bga() -> Folder {
    let (folder, stem) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dense/bga-needs-microvia"));
    for extension in ["kicad_pcb", "kicad_pro"] {
        folder.write(&format!("board.{extension}"), std::fs::read(stem.with_extension(extension)).unwrap());
    }
    folder
}

fn spans(board: &Board, kind: ViaKind) -> Vec<u32> {
    board.vias.iter().filter(|via| via.kind == kind).map(|via| via.layers.0).collect()
}

const PITCH: f64 = 1.27;

/// Ten by ten balls, each on a net `N…` to a ring of pins. Also returns their places by that number, in pitches from the centre.
fn large_bga() -> (Folder, Vec<[f64; 2]>) {
    let mut balls = Vec::from_iter((0..100).map(|index| [index % 10, index / 10].map(|it| f64::from(it) - 4.5)));
    balls.sort_by(|one, other| one[1].atan2(one[0]).total_cmp(&other[1].atan2(other[0])));
    let (mut pads, mut pins) = (String::new(), String::new());
    for (index, [x, y]) in balls.iter().map(|ball| ball.map(|it| it * PITCH)).enumerate() {
        pads += &format!("(pad {index} smd circle (at {x} {y}) (size 0.5 0.5) (layers F.Cu) (net \"N{index}\"))");
        let (sine, cosine) = (std::f64::consts::TAU * (index as f64 - 49.5) / 100.0).sin_cos();
        pins += &part(index, (40.0 + 36.0 * cosine, 40.0 + 36.0 * sine), PIN, &format!("N{index}"));
    }
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((80.0, 80.0), &format!("(footprint BGA (at 40 40) {pads}) {pins}")));
    folder.replace("board.kicad_pcb", "(2 \"B.Cu\"", "(4 \"In1.Cu\" signal) (6 \"In2.Cu\" signal) (2 \"B.Cu\"");
    (folder, balls)
}

#[test]
fn a_pair_on_inner_balls_stays_coupled() {
    let (folder, balls) = large_bga();
    let [one, other] = [[1.5, -0.5], [1.5, 0.5]].map(|ball| balls.iter().position(|&it| it == ball).unwrap());
    // Their pins change places with others, so as to stand side by side.
    let mut text = folder.read("board.kicad_pcb");
    for (ball, pin, name) in [(one, 49, "D_P"), (other, 50, "D_N")] {
        let net = |index: usize| format!("\"N{index}\"");
        let (on_part, on_ring) = text.split_at(text.find("(footprint \"pad\"").unwrap());
        let name = format!("\"{name}\"");
        text = on_part.replace(&net(ball), &name) + &on_ring.replace(&net(pin), &name).replace(&net(ball), &net(pin));
    }
    folder.write("board.kicad_pcb", text);
    let pair = &folder.run("route board.kicad_pcb -o out.kicad_pcb --json").exits(0).boards()[0]["pairs"][0];
    assert!(pair["uncoupled_mm"].as_f64().unwrap() < 6.0, "{pair}");
}

#[test]
fn the_inner_balls_of_a_large_bga_get_dog_bones_that_point_outwards() {
    let (folder, balls) = large_bga();
    folder.run("route board.kicad_pcb -o out.kicad_pcb").exits(0);

    let board = folder.board("out.kicad_pcb");
    assert!((30..=36).contains(&board.vias.len()), "{} vias", board.vias.len());
    let points_outwards = |&(index, ball): &(usize, &[f64; 2])| {
        let [x, y] = ball.map(|it| 40.0 + (it + it.signum() / 2.0) * PITCH);
        let mut vias = board.vias.iter().filter(|via| via.net == Some(net(&board, &format!("N{index}"))));
        vias.any(|via| via.at.distance(Point::from_mm(x, y)) < 300_000.0)
    };
    // Polishing finds a few of the 36 inner balls a better way.
    let regular = balls.iter().enumerate().filter(points_outwards).count();
    assert!(regular >= 30, "{regular} dog-bones");
}

#[test]
fn micro_vias_are_named_as_the_remedy_and_never_used_unasked() {
    let folder = fine_bga();
    folder.run("route board.kicad_pcb -o out.kicad_pcb").exits(1).says("--vias micro");
    assert!(folder.board("out.kicad_pcb").vias.iter().all(|via| via.kind == ViaKind::Through));
}

#[test]
fn only_the_balls_that_need_a_micro_via_get_one() {
    let folder = fine_bga();
    folder.run("route board.kicad_pcb -o out.kicad_pcb --vias micro").exits(0).says("micro via of 0.22/0.1 mm");
    folder.run("check out.kicad_pcb").exits(0);
    assert_eq!(spans(&folder.board("out.kicad_pcb"), ViaKind::Micro), [0b11; 4]);
}

#[test]
fn micro_and_buried_vias_cross_a_board_that_bans_through_ones() {
    let folder = Folder::with("dense/interposer");
    folder.run("route board.kicad_pcb -o open.kicad_pcb").exits(1).says("--vias micro,buried");
    folder.write("copperwave.toml", r#"vias = ["micro", "buried"]"#);
    folder.run("route board.kicad_pcb -o out.kicad_pcb").exits(0);
    folder.run("check out.kicad_pcb").exits(0);
    let board = folder.board("out.kicad_pcb");
    assert_eq!(spans(&board, ViaKind::Buried), [0b01_1110; 16]);
    assert!(spans(&board, ViaKind::Micro).iter().all(|span| [0b11, 0b11_0000].contains(span)));
    assert!(spans(&board, ViaKind::Through).is_empty());
}

#[test]
fn a_smaller_preset_via_comes_before_one_in_a_pad() {
    let surface = |size: &str, layer: &str| format!("smd rect (at 0 0) (size {size}) (layers \"{layer}\")");
    // A yard with room beside its pad for a via of 0.4 mm, but not for one of 0.8 mm.
    let walls = [((10.0, 9.0), "4 1"), ((10.0, 11.0), "4 1"), ((8.5, 10.0), "1 3"), ((11.5, 10.0), "1 3")];
    let walls = walls.map(|(at, size)| part(0, at, &surface(size, "F.Cu"), "")).concat();
    let ends =
        part(1, (9.5, 10.0), &surface("0.4 0.4", "F.Cu"), "A") + &part(2, (16.0, 10.0), &surface("1 1", "B.Cu"), "A");
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((20.0, 20.0), &(walls + &ends)));
    folder.write(
        "board.kicad_pro",
        r#"{"net_settings": {"classes": [{"name": "Default", "via_diameter": 0.8, "via_drill": 0.4}]},
            "board": {"design_settings": {"via_dimensions": [{"diameter": 0.4, "drill": 0.2}],
                "rules": {"min_via_diameter": 0.4, "min_through_hole_diameter": 0.2}}}}"#,
    );
    folder.run("route board.kicad_pcb -o out.kicad_pcb").exits(0).says("through via of 0.4/0.2 mm");
    let [via] = folder.board("out.kicad_pcb").vias[..] else { panic!() };
    assert!(via.diameter == Nm::from_um(400) && via.at.x > Nm::from_um(9900).0);
}

#[test]
fn a_connection_between_two_boards_of_a_panel_costs_no_search() {
    let second = "(gr_rect (start 32 0) (end 62 20) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))";
    let pads = [5.0, 25.0, 37.0, 57.0].map(|x| part(x as usize, (x, 10.0), PAD, "A")).concat();
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((30.0, 20.0), &(pads + second)));
    let outcome = copperwave_flow::route(&folder.board("board.kicad_pcb"), &Settings::default()).unwrap();
    assert_eq!(Vec::from_iter(outcome.open.iter().map(|open| &open.cause)), [&Cause::OffBoard]);
    assert!(outcome.routing.tracks.len() == 2 && outcome.work < 1000, "{}", outcome.work);
}

#[test]
fn one_net_crosses_a_free_pad_where_there_is_no_other_way() {
    let surface = |size: &str| format!("smd rect (at 0 0) (size {size}) (layers \"F.Cu\")");
    let walls = [4.7, 15.3].map(|y| part(0, (10.0, y), &surface("1 9.4"), "")).concat();
    let ends = |net, y| [3.0, 17.0].map(|x| part(1, (x, y), PAD, net)).concat();
    let tracks_across = |pin_type: &str, nets: &str, rules: &str, code: i32| {
        let plug =
            part(2, (10.0, 10.0), &format!("{} (pintype \"{pin_type}\")", surface("0.8 0.8")), "unconnected-(U1)");
        let folder = Folder::new();
        folder.write("board.kicad_pcb", bare_board((20.0, 20.0), &[walls.as_str(), &plug, nets].concat()));
        folder.write("board.kicad_dru", format!("(version 1) {rules}"));
        let run = folder.run("route board.kicad_pcb -o out.kicad_pcb --layers F.Cu").exits(code);
        run.says(if code == 0 { "A crosses the free pad P2.1" } else { "open" });
        let tracks = folder.board("out.kicad_pcb").tracks;
        tracks.iter().filter(|track| (track.start.x < 10_000_000) != (track.end.x < 10_000_000)).count()
    };
    assert_eq!(tracks_across("passive", &ends("A", 7.0), "", 1), 0);
    assert_eq!(tracks_across("free", &ends("A", 7.0), "", 0), 1);
    let physical = "(rule apart (constraint physical_clearance (min 0.15mm)) (condition \"A.Net != B.Net\"))";
    assert_eq!(tracks_across("free", &ends("A", 7.0), physical, 1), 0);
    assert_eq!(tracks_across("free", &(ends("A", 7.0) + &ends("B", 13.0)), "", 1), 1);
}

#[test]
fn a_track_is_searched_for_at_the_width_that_it_has_on_its_layer() {
    let walls = [4.75, 15.25]
        .map(|y| part(0, (10.0, y), "thru_hole rect (at 0 0) (size 1 9.8) (drill 0.3) (layers \"*.Cu\")", ""));
    let pin = "thru_hole circle (at 0 0) (size 1.6 1.6) (drill 0.8) (layers \"*.Cu\")";
    let board =
        bare_board((20.0, 20.0), &(walls.concat() + &[3.0, 17.0].map(|x| part(1, (x, 10.0), pin, "A")).concat()));
    let folder = Folder::new();
    folder.write(
        "board.kicad_pcb",
        board.replacen("(2 \"B.Cu\"", "(4 \"In1.Cu\" signal) (6 \"In2.Cu\" signal) (2 \"B.Cu\"", 1),
    );
    let rule = |on, width| format!("(rule {on} (layer {on}) (constraint track_width (min {width}mm) (opt {width}mm)))");
    folder.write("board.kicad_dru", format!("(version 1) {} {}", rule("outer", 0.6), rule("inner", 0.2)));
    folder.run("route board.kicad_pcb -o out.kicad_pcb").exits(0);
    assert!(folder.board("out.kicad_pcb").tracks.iter().any(|track| track.width == Nm::from_um(200)));
}
