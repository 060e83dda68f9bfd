//! Boards that are routed under custom rules. Each test measures the written copper itself.

use copperwave_board::{Board, Nm, Point, Track};

use crate::support::{Folder, PIN, bare_board, net, part, track, tracks_of};

const SURFACE_PAD: &str = "smd rect (at 0 0) (size 1.2 1.2) (layers \"F.Cu\" \"F.Mask\")";

/// One rule for each line of a fabricator's list of capabilities, as such files are usually written.
const RULES_BY_CAPABILITY: &str = r#"(version 1)
# Two layers, 35 µm.
(rule "Track, outer" (layer outer) (condition "A.Type == 'track'") (constraint track_width (min 0.127mm)))
(rule "Track, inner" (layer inner) (condition "A.Type == 'track'") (constraint track_width (min 0.09mm)))
(rule "Spacing" (layer outer) (condition "A.Type == 'track' && B.Type == A.Type") (constraint clearance (min 0.22mm)))
(rule "Drill" (constraint hole_size (min 0.2mm) (max 6.3mm)))
(rule "Via" (condition "A.Type == 'via'") (constraint hole_size (min 0.45mm)) (constraint annular_width (min 0.2mm)))
(rule "Plated slot" (condition "A.Type == 'pad' && A.isPlated() && A.Hole_Size_X != A.Hole_Size_Y")
    (constraint hole_size (min 0.5mm)))
(rule "Castellation" (condition "A.Type == 'pad' && A.Fabrication_Property == 'Castellated pad'")
    (constraint hole_size (min 0.6mm)))
(rule "Holes of two nets" (condition "A.Net != B.Net") (constraint hole_to_hole (min 0.5mm)))
(rule "Via to track" (condition "A.Type == 'via' && B.Type == 'track'") (constraint hole_clearance (min 0.254mm)))
(rule "Bare hole to track" (condition "A.Type == 'pad' && !A.isPlated() && B.Type == 'track'")
    (constraint hole_clearance (min 0.254mm)))
(rule "Edge" (condition "A.Type == 'track'") (constraint edge_clearance (min 0.3mm)))
(rule "Lettering" (layer "?.Silkscreen") (condition "A.Type == 'Text' || A.Type == 'Text Box'")
    (constraint text_thickness (min 0.15mm)) (constraint text_height (min 1mm)))
(rule "Silk to pad" (condition "A.Type == 'pad' && B.Layer == '?.Silkscreen'") (constraint silk_clearance (min 0.15mm)))
"#;

/// The other usual manner: what costs extra is banned or asserted, and sizes are in mils.
const RULES_BY_PRICE: &str = r#"(version 1)
(rule "Standard service" (constraint track_width (min 12mil)) (constraint connection_width (min 5mil)))
(rule "Through vias only" (constraint disallow micro_via buried_via blind_via))
(rule "No small vias" (condition "A.Type == 'Via'") (constraint assertion "A.Hole >= 0.3mm && A.Diameter > A.Hole"))
(rule "No via in a pad" (condition "A.Type == 'Via' && B.Pad_Type == 'SMD'")
    (constraint physical_hole_clearance (min 4mil)))
(rule "Mask" (constraint solder_mask_expansion (opt 2mil)))
(rule "Fiducials" (condition "A.Fabrication_Property == 'Fiducial*'") (constraint clearance (min 1mm)))
(rule "Courtyards" (constraint courtyard_clearance (min 0.1mm)))
"#;

fn with_rules(folder: Folder, rules: &str) -> Folder {
    folder.write("board.kicad_dru", format!("(version 1)\n{rules}\n"));
    folder
}

/// A board of 40 × 30 mm.
fn sketch(pads: &[((f64, f64), &str, &str)], items: &str, rules: &str) -> Folder {
    let parts: String = pads.iter().enumerate().map(|(number, &(at, pad, net))| part(number, at, pad, net)).collect();
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((40.0, 30.0), &(parts + items)));
    with_rules(folder, rules)
}

fn outline(corners: &[(f64, f64)]) -> String {
    format!("(polygon (pts {}))", corners.iter().map(|(x, y)| format!("(xy {x} {y})")).collect::<String>())
}

fn area(name: &str, corners: &[(f64, f64)]) -> String {
    let allowed = "(keepout (tracks allowed) (vias allowed) (pads allowed) (copperpour allowed) (footprints allowed))";
    format!("(zone (name \"{name}\") (layers \"F.Cu\" \"B.Cu\") {allowed} {})\n", outline(corners))
}

#[track_caller]
fn routed(folder: &Folder) -> Board {
    let run = folder.run("route board.kicad_pcb").exits(0);
    assert!(!run.stdout.contains("took out"), "{}", run.stdout);
    folder.run("check board.routed.kicad_pcb").exits(0);
    folder.board("board.routed.kicad_pcb")
}

fn via_count(board: &Board, name: &str) -> usize {
    board.vias.iter().filter(|via| via.net == Some(net(board, name))).count()
}

fn ends(track: &Track) -> [Point; 2] {
    [track.start, track.end]
}

#[test]
fn a_fabricators_list_of_capabilities_is_kept_and_claimed() {
    let folder = Folder::with("microcontroller");
    folder.write("board.kicad_dru", RULES_BY_CAPABILITY);
    let board = routed(&folder);
    assert!(!board.vias.is_empty());
    for via in &board.vias {
        assert!(via.drill >= Nm::from_um(450) && via.diameter - via.drill >= Nm::from_um(400), "{via:?}");
    }
}

#[test]
fn a_fabricators_bans_and_assertions_are_kept_and_claimed() {
    let folder = Folder::with("timer");
    folder.write("board.kicad_dru", RULES_BY_PRICE);
    assert!(routed(&folder).tracks.iter().all(|track| track.width >= Nm(304_800)));
}

#[test]
fn a_mistake_in_any_rule_is_refused_with_its_line() {
    let rules = "(rule wide (constraint track_width (min 1mm)))\n\
                 (rule silk (condition \"A.Tpye == 'Text'\") (constraint text_height (min 1mm)))";
    with_rules(Folder::with("timer"), rules).run("route board.kicad_pcb").refuses("board.kicad_dru:3").refuses("Tpye");
}

/// Two nets from edge to edge, so that one must pass under the other.
fn crossing(rules: &str) -> Folder {
    let pads = [((1.2, 15.0), "A"), ((38.8, 15.0), "A"), ((20.0, 1.2), "B"), ((20.0, 28.8), "B")];
    sketch(&pads.map(|(at, net)| (at, SURFACE_PAD, net)), "", rules)
}

#[test]
fn the_other_net_gives_way_to_one_that_may_have_no_vias() {
    for (spared, other) in [("A", "B"), ("B", "A")] {
        let rule = format!("(rule few (condition \"A.NetName == '{spared}'\") (constraint via_count (max 1)))");
        let board = routed(&crossing(&rule));
        assert_eq!([via_count(&board, spared), via_count(&board, other)], [0, 2]);
    }
}

#[test]
fn a_net_is_left_open_rather_than_given_too_many_vias() {
    let folder = crossing("(rule few (constraint via_count (max 1)))");
    folder.run("route board.kicad_pcb").exits(1).says("1 of 2");
    assert_eq!(folder.board("board.routed.kicad_pcb").vias, []);
}

#[test]
fn a_net_gets_as_many_vias_as_a_rule_asks_for() {
    let board = routed(&crossing("(rule many (constraint via_count (min 3)))"));
    assert_eq!([via_count(&board, "A"), via_count(&board, "B")], [3, 3]);
}

#[test]
fn corners_are_as_blunt_and_segments_as_long_as_rules_ask() {
    let rules = "(rule blunt (constraint track_angle (min 135)))\n\
                 (rule pieces (constraint track_segment_length (min 0.3mm) (max 8mm)))";
    let board = routed(&with_rules(Folder::with("timer"), rules));
    let is_in_pad = |at: Point, track: &Track| {
        board
            .pads
            .iter()
            .filter_map(|pad| pad.copper_on(track.layer))
            .flat_map(|copper| &copper.shapes)
            .any(|shape| shape.contains(at))
    };
    for (index, one) in board.tracks.iter().enumerate() {
        assert!((Nm::from_um(300)..=Nm::from_um(8000)).contains(&one.length()), "{one:?}");
        for other in board.tracks[..index].iter().filter(|other| other.layer == one.layer) {
            for at in ends(one).into_iter().filter(|&at| ends(other).contains(&at) && !is_in_pad(at, one)) {
                let [a, b] = [one, other].map(|track| (track.start - at + (track.end - at)).vec().normalize());
                assert!(a.dot(b).acos().to_degrees() > 134.9 || a.dot(b) <= -1.0, "{one:?} {other:?}");
            }
        }
    }
}

#[test]
fn the_links_of_a_poured_net_keep_a_least_angle_too() {
    let folder = with_rules(Folder::with("power/buck"), "(rule square (constraint track_angle (min 90)))");
    assert!(!folder.run("route board.kicad_pcb -v").exits(0).stdout.contains("taken out"));
    let widths = folder.board("board.routed.kicad_pcb").tracks.into_iter().map(|track| track.width.mm());
    assert!(widths.fold(0.0, f64::max) >= 1.0, "supplies stay wide");
}

const ACROSS: [((f64, f64), &str, &str); 2] = [((4.0, 15.0), PIN, "A"), ((36.0, 15.0), PIN, "A")];
const BAND: [(f64, f64); 4] = [(15.0, -1.0), (25.0, -1.0), (25.0, 31.0), (15.0, 31.0)];

#[test]
fn a_track_widens_through_an_area_that_asks_for_it() {
    let rule = "(rule load (condition \"A.intersectsArea('load')\") (constraint track_width (min 2mm)))";
    let board = routed(&sketch(&ACROSS, &area("load", &BAND), rule));
    let crosses_middle = |track: &&Track| (track.start.x < 20_000_000) != (track.end.x < 20_000_000);
    assert!(board.tracks.iter().filter(crosses_middle).all(|track| track.width >= Nm::from_um(2000)));
    assert!(board.tracks.iter().any(|track| track.width < Nm::from_um(500)));
}

#[test]
fn a_track_narrows_where_a_rule_lets_it() {
    let wall = |from: f64, to: f64| {
        let banned = area("wall", &[(19.0, from), (21.0, from), (21.0, to), (19.0, to)]);
        banned.replace("tracks allowed", "tracks not_allowed")
    };
    let rules = "(rule wide (constraint track_width (min 1mm)))\n\
                 (rule narrow (condition \"A.intersectsArea('gate')\") (constraint track_width (min 0.2mm)))";
    let board = routed(&sketch(&ACROSS, &(area("gate", &BAND) + &wall(-1.0, 14.7) + &wall(15.3, 31.0)), rules));
    assert!(board.tracks.iter().any(|track| track.width < Nm::from_um(600)));
}

#[test]
fn a_smaller_via_stands_only_where_a_rule_lets_it() {
    let surface = |size: &str, layer: &str| format!("smd rect (at 0 0) (size {size}) (layers \"{layer}\")");
    let (pad, target, wall, side) =
        (surface("0.4 0.4", "F.Cu"), surface("1 1", "B.Cu"), surface("4 1", "F.Cu"), surface("1 3", "F.Cu"));
    // A yard in the area, with room beside its pad for a via of 0.4 mm only. The other net has room for any.
    let yard = [((20.0, 9.0), &wall), ((20.0, 11.0), &wall), ((18.5, 10.0), &side), ((21.5, 10.0), &side)];
    let ends =
        [((19.5, 10.0), &pad, "A"), ((30.0, 10.0), &target, "A"), ((4.0, 4.0), &pad, "B"), ((9.0, 4.0), &target, "B")];
    let pads =
        yard.map(|(at, pad)| (at, pad, "")).into_iter().chain(ends).map(|(at, pad, net)| (at, pad.as_str(), net));
    let rule = "(rule fine (condition \"A.intersectsArea('fine')\") \
                (constraint via_diameter (min 0.4mm)) (constraint hole_size (min 0.2mm)))";
    let board = routed(&sketch(&Vec::from_iter(pads), &area("fine", &BAND), rule));
    let mut vias: Vec<_> = board.vias.iter().map(|via| (via.at.x > 15_000_000, via.diameter)).collect();
    vias.sort_unstable();
    assert_eq!(vias, [(false, Nm::from_um(600)), (true, Nm::from_um(400))]);
}

#[test]
fn a_net_that_is_confined_to_an_area_follows_it() {
    let trough =
        [(2.0, 13.0), (6.0, 13.0), (6.0, 24.0), (34.0, 24.0), (34.0, 13.0), (38.0, 13.0), (38.0, 28.0), (2.0, 28.0)];
    let rule =
        "(rule inside (condition \"A.NetName == 'A' && !A.enclosedByArea('hot')\") (constraint disallow track via))";
    let board = routed(&sketch(&ACROSS, &area("hot", &trough), rule));
    assert!(board.tracks.iter().flat_map(ends).any(|end| end.y > 24_000_000));
}

#[test]
fn a_slot_makes_up_for_creepage() {
    let pads = [((18.0, 12.0), "L"), ((18.0, 18.0), "L"), ((22.0, 12.0), "A"), ((22.0, 18.0), "A")];
    let pads = pads.map(|(at, net)| (at, SURFACE_PAD, net));
    let rule = "(rule mains (condition \"A.NetName == 'L'\") (constraint creepage (min 6mm)))";
    let slot = "(gr_rect (start 19.5 5) (end 20.5 25) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))";
    assert!(!tracks_of(&routed(&sketch(&pads, slot, rule)), "L").is_empty());
    sketch(&pads, "", rule).run("route board.kicad_pcb").exits(1).says("0 of 2");
}

/// A pour in the shape of an hourglass, with a waist of 0.4 mm.
fn hourglass() -> String {
    let upper = [(1.0, 5.0), (18.0, 5.0), (19.0, 14.8), (21.0, 14.8), (22.0, 5.0), (39.0, 5.0)];
    let corners: Vec<_> = upper.into_iter().chain(upper.into_iter().rev().map(|(x, y)| (x, 30.0 - y))).collect();
    let settings = "(connect_pads yes (clearance 0.2)) (min_thickness 0.2) (fill yes)";
    format!("(zone (net \"A\") (layer \"F.Cu\") {settings} {})", outline(&corners))
}

#[test]
fn a_track_widens_the_neck_of_a_pour() {
    let folder = sketch(&ACROSS, &hourglass(), "(rule neck (severity error) (constraint connection_width (min 1mm)))");
    assert!(routed(&folder).tracks.iter().any(|track| track.width >= Nm::from_um(1000)));
}

#[test]
fn a_neck_that_only_a_refill_brings_back_is_widened_too() {
    let joined = "(segment (start 4 15) (end 36 15) (width 1) (layer \"B.Cu\") (net \"A\"))";
    let pads = [ACROSS[0], ACROSS[1], ((8.0, 8.0), SURFACE_PAD, "A")];
    let rule = "(rule neck (severity error) (constraint connection_width (min 1mm)))";
    let board = routed(&sketch(&pads, &(hourglass() + joined), rule));
    let covers_waist = |track: &Track| track.shapes()[0].contains(Point::from_mm(20.0, 15.0));
    assert_eq!(board.tracks.iter().filter(|track| covers_waist(track)).count(), 2);
}

#[test]
fn a_zone_that_a_rule_bans_is_named() {
    let folder = sketch(&ACROSS, &hourglass(), "(rule bare (layer F.Cu) (constraint disallow zone))");
    folder.run("route board.kicad_pcb").says("\"bare\"");
}

#[test]
fn each_of_many_nets_keeps_a_rule_of_its_own() {
    let width = |number: i64| 200 + 7 * number;
    let (mut parts, mut rules) = (String::new(), String::new());
    for number in 0..18 {
        let (name, y) = (format!("N{number}"), 2.0 + 1.5 * number as f64);
        parts += &part(2 * number as usize, (3.0, y), SURFACE_PAD, &name);
        parts += &part(2 * number as usize + 1, (37.0, 29.5 - y), SURFACE_PAD, &name);
        let (width, gap) = (width(number) as f64 / 1000.0, 0.2 + 0.003 * number as f64);
        rules += &format!(
            "(rule r{number} (condition \"A.NetName == '{name}'\") \
             (constraint track_width (min {width}mm)) (constraint clearance (min {gap:.3}mm)))\n"
        );
    }
    let board = routed(&sketch(&[], &parts, &rules));
    for number in 0..18 {
        let tracks = tracks_of(&board, &format!("N{number}"));
        assert!(tracks.iter().all(|track| track.width == Nm::from_um(width(number))), "{tracks:?}");
    }
}

#[test]
fn a_poured_net_is_stitched_only_as_far_as_its_via_count_allows() {
    let rule = "(rule few (condition \"A.NetName == 'GND'\") (constraint via_count (max 3)))";
    let folder = with_rules(Folder::with("timer"), rule);
    let run = folder.run("route board.kicad_pcb --pour GND").exits(0);
    assert!(!run.stdout.contains("took out"), "{}", run.stdout);
    assert!(via_count(&folder.board("board.routed.kicad_pcb"), "GND") <= 3);
}

#[test]
fn an_added_pour_keeps_the_rules_that_the_filler_does_not_know() {
    let pads = |pad: &str, net: &str, y: f64| part(1, (5.0, y), pad, net) + &part(2, (35.0, y), pad, net);
    let gap_to_pour = |pad: &str, rule: &str| {
        let folder = sketch(&[], &(pads(pad, "A", 10.0) + &pads(PIN, "GND", 20.0)), rule);
        folder.run("route board.kicad_pcb --pour GND").exits(0);
        let board = folder.board("board.routed.kicad_pcb");
        let on_front = board.fills.iter().filter(|fill| fill.layer.index() == 0);
        on_front.map(|fill| fill.region.gap(&board.pads[0].copper[0].shapes[0]) / 1e6).fold(1e9, f64::min)
    };
    assert!(gap_to_pour(SURFACE_PAD, "") < 0.3);
    assert!((0.6..0.8).contains(&gap_to_pour(&format!("{SURFACE_PAD} (solder_mask_margin 0.6)"), "")));
    assert!((0.6..0.8).contains(&gap_to_pour(SURFACE_PAD, "(rule r (constraint solder_mask_expansion (opt 0.6mm)))")));
    let creepage = r#"(rule r (constraint creepage (min 2mm)) (condition "A.NetName == 'A' && B.NetName == 'GND'"))"#;
    assert!((2.0..2.1).contains(&gap_to_pour(SURFACE_PAD, creepage)));
    let by_pads = r#"(rule r (constraint creepage (min 2mm)) (condition "A.Type == 'Pad' && A.NetName == 'A'"))"#;
    assert!(gap_to_pour(SURFACE_PAD, by_pads) >= 2.0);
    for constraint in ["disallow zone", "physical_hole_clearance (min 0.3mm)", "silk_clearance (min 0.2mm)"] {
        let rule = format!("(rule none (severity error) (constraint {constraint}))");
        let folder = sketch(&[], &pads(PIN, "GND", 20.0), &rule);
        folder.run("route board.kicad_pcb --pour GND").refuses("rule \"none\" does not allow a pour of GND");
    }
}

#[test]
fn a_wrong_gap_is_a_fault_however_short_the_uncoupled_length() {
    let half = |net: &str, y: f64| {
        part(1, (5.0, y), SURFACE_PAD, net)
            + &part(2, (35.0, y), SURFACE_PAD, net)
            + &track(net, "F.Cu", 0.25, &[(5.0, y), (35.0, y)])
    };
    let rule = "(rule r (constraint diff_pair_gap (max 0.25mm)) (constraint diff_pair_uncoupled (max 50mm)))";
    let folder = sketch(&[], &(half("D_P", 10.0) + &half("D_N", 12.0)), rule);
    folder.run("route board.kicad_pcb").exits(1).says("has a gap of 1.750 mm");
}

#[test]
fn a_chosen_net_is_to_blame_for_the_skew_that_it_gives_another() {
    let ends = |net: &str, y: f64, x: f64| part(1, (5.0, y), SURFACE_PAD, net) + &part(2, (x, y), SURFACE_PAD, net);
    let parts = ends("D0", 10.0, 20.0) + &ends("D1", 20.0, 35.0);
    let rule = r#"(rule r (condition "A.NetName == 'D*'") (constraint skew (max 1mm)))"#;
    for laid in [String::new(), track("D0", "F.Cu", 0.25, &[(5.0, 10.0), (20.0, 10.0)])] {
        sketch(&[], &(parts.clone() + &laid), rule)
            .run("route board.kicad_pcb --nets D1")
            .exits(1)
            .says("D0 has a skew");
    }
}

#[test]
fn stitching_vias_keep_a_wide_distance_between_their_holes() {
    let folder = with_rules(Folder::with("timer"), "(rule far (constraint hole_to_hole (min 3mm)))");
    folder.run("route board.kicad_pcb --pour GND").exits(0);
    let vias = folder.board("board.routed.kicad_pcb").vias;
    let gaps = vias.iter().enumerate().flat_map(|(index, one)| {
        vias[..index].iter().map(|other| one.at.distance(other.at) - (one.drill + other.drill).f64() / 2.0)
    });
    assert!((2.999e6..5e6).contains(&gaps.fold(f64::MAX, f64::min)));
}

#[test]
fn copper_keeps_off_the_silkscreen_where_that_is_an_error() {
    let line = r#"(gr_line (start 20 10) (end 20 20) (stroke (width 0.2)) (layer "F.SilkS"))"#;
    let zone = r#"(zone (layer "F.SilkS") (polygon (pts (xy 19.9 10) (xy 20.1 10) (xy 20.1 20) (xy 19.9 20))))"#;
    let gap = |silk: &str, severity: &str| {
        let parts = part(1, (5.0, 15.0), SURFACE_PAD, "A") + &part(2, (35.0, 15.0), SURFACE_PAD, "A") + silk;
        let rule = format!("(rule silk (severity {severity}) (constraint silk_clearance (min 0.5mm)))");
        let tracks = tracks_of(&routed(&sketch(&[], &parts, &rule)), "A");
        let shapes = tracks.iter().filter(|track| track.layer.index() == 0).flat_map(Track::shapes);
        shapes
            .map(|it| it.distance_to_segment(Point::from_mm(20.0, 10.0), Point::from_mm(20.0, 20.0)))
            .fold(1e9, f64::min)
    };
    assert!(gap(line, "warning") < 0.0);
    assert!(gap(line, "error") >= 0.6e6);
    assert!(gap(zone, "error") >= 0.5e6);
}

#[test]
fn a_warning_that_is_not_checked_is_not_claimed_once_it_is_an_error() {
    let folder = sketch(&[], &(part(1, (5.0, 15.0), PIN, "A") + &part(2, (35.0, 15.0), PIN, "A")), "");
    folder
        .write("board.kicad_pro", r#"{"board": {"design_settings": {"rule_severities": {"copper_sliver": "error"}}}}"#);
    folder.run("route board.kicad_pcb").exits(1).says("makes an error of copper_sliver");
}

#[test]
fn a_ground_makes_way_for_a_net_with_a_greatest_length() {
    let signal = part(1, (3.0, 15.0), SURFACE_PAD, "A") + &part(2, (33.0, 15.0), SURFACE_PAD, "A");
    let ground = part(3, (3.0, 9.0), PIN, "GND") + &part(4, (33.0, 21.0), PIN, "GND");
    let folder =
        sketch(&[], &(signal + &ground), r#"(rule r (condition "A.NetName == 'A'") (constraint length (max 32mm)))"#);
    folder.run("route board.kicad_pcb --pour GND").exits(0);
}
