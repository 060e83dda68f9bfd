//! Supplies, grounds and isolation, with no option given.

use copperwave_board::{Board, LayerId, Nm, Point, Track};
use copperwave_review::{NetCopper, Network};

use crate::support::{Folder, PAD, PIN, bare_board, least_gap, net, pad, pads, part, track, tracks_of};

const MAINS: [&str; 4] = ["/AC_L", "/AC_N", "/FUSED", "/SWITCHED"];
const SAFE: [&str; 9] = ["GND", "+5V", "/BASE", "/BUTTON", "/COIL", "/RELAY_ON", "/RESET", "/RX", "/TX"];

fn routed(folder: &Folder, options: &str) -> Board {
    folder.run(format!("route board.kicad_pcb -o out.kicad_pcb {options}").trim_end()).exits(0);
    folder.board("out.kicad_pcb")
}

fn folder_with(size: (f64, f64), items: &str) -> Folder {
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board(size, items));
    folder
}

fn network<'b>(board: &'b Board, name: &str) -> Network<'b> {
    Network::new(board, NetCopper::of(board, net(board, name)))
}

fn milliohms(board: &Board, name: &str, ends: [&str; 2]) -> f64 {
    network(board, name).resistances(&ends.map(|end| pad(board, end)))[0][1].unwrap().0 * 1000.0
}

fn widths(board: &Board, name: &str) -> Vec<Nm> {
    let mut widths: Vec<_> = tracks_of(board, name).iter().map(|track| track.width).collect();
    widths.sort_unstable();
    widths.dedup();
    widths
}

fn zone(net: &str, layer: &str, [left, top, right, bottom]: [u32; 4]) -> String {
    format!(
        "(zone (net \"{net}\") (layer \"{layer}\") (connect_pads (clearance 0.3)) (min_thickness 0.25) \
         (fill (thermal_gap 0.4) (thermal_bridge_width 0.5)) \
         (polygon (pts (xy {left} {top}) (xy {right} {top}) (xy {right} {bottom}) (xy {left} {bottom}))))\n"
    )
}

#[test]
fn a_bucks_current_has_wide_copper_and_its_signals_keep_their_class() {
    let board = routed(&Folder::with("power/buck"), "");
    assert!(milliohms(&board, "/SW", ["U1.8", "L1.1"]) < 4.0);
    assert!(milliohms(&board, "/VOUT", ["R4.2", "J2.1"]) < 3.0);
    for signal in ["/COMP", "/ISENSE"] {
        assert_eq!(widths(&board, signal), [Nm::from_mm(0.2)], "{signal}");
    }
}

#[test]
fn class_widths_and_a_given_width_bind() {
    let folder = Folder::with("power/buck");
    assert_eq!(widths(&routed(&folder, "--class-widths"), "/SW"), [Nm::from_mm(0.2)]);
    let board = routed(&folder, "--width /VIN=0.45mm");
    assert_eq!(widths(&board, "/VIN"), [Nm::from_mm(0.45)]);
    assert!(widths(&board, "/SW").last() >= Some(&Nm::from_mm(1.0)));
}

#[test]
fn a_custom_rule_caps_a_supplys_width() {
    let folder = Folder::with("power/buck");
    folder.write("board.kicad_dru", "(version 1)\n(rule \"slim\" (constraint track_width (max 0.7mm)))\n");
    let widest = routed(&folder, "").tracks.iter().map(|track| track.width).max().unwrap();
    assert!((Nm::from_mm(0.5)..=Nm::from_mm(0.7)).contains(&widest), "{widest}");
}

#[test]
fn exposed_pads_get_arrays_and_capacitors_short_loops() {
    let board = routed(&Folder::with("power/motor-driver"), "");
    for (chip, capacitor) in [("U1", "C2"), ("U2", "C3")] {
        let pin = |part: &str, number: u32| pad(&board, &format!("{part}.{number}"));
        let exposed = &board.pad(pin(chip, 9)).copper[0].shapes[0];
        assert!(board.vias.iter().filter(|via| exposed.contains(via.at)).count() >= 4, "{chip}");
        let there = network(&board, "+BATT").distance(pin(capacitor, 2), &[pin(chip, 5)]).unwrap();
        let back = network(&board, "GND").distance(pin(capacitor, 1), &[pin(chip, 1), pin(chip, 9)]).unwrap();
        assert!(there + back < Nm::from_mm(12.0), "{capacitor}: {there} and {back}");
    }
}

#[test]
fn mains_keeps_its_gap_from_tracks_and_from_a_new_pour() {
    let folder = Folder::with("power/mains-relay");
    assert!(least_gap(&routed(&folder, ""), &MAINS, &SAFE) > 5.0);
    let poured = routed(&folder, "--pour GND");
    assert!(poured.fills.iter().any(|fill| fill.layer == LayerId(0)));
    assert!(least_gap(&poured, &MAINS, &SAFE) > 5.0);
}

#[test]
fn a_new_pour_keeps_its_gap_from_a_live_track_of_the_users_and_an_unused_live_pin() {
    let pins = [(5.0, 5.0, "HV"), (15.0, 5.0, "HV"), (35.0, 5.0, "NC"), (5.0, 27.0, "GND"), (35.0, 27.0, "GND")];
    let pins: String = (1..).zip(pins).map(|(number, (x, y, net))| part(number, (x, y), PIN, net)).collect();
    let detour = ["5 5) (end 5 15", "5 15) (end 15 15", "15 15) (end 15 5"]
        .map(|ends| format!("(segment (start {ends}) (width 0.5) (layer \"F.Cu\") (net \"HV\"))\n"));
    let folder = folder_with((40.0, 30.0), &(pins + &detour.concat()));
    folder.write("copperwave.toml", "net.HV.isolation = '4mm'\nnet.NC.isolation = '4mm'\n");
    let board = routed(&folder, "--pour GND");
    assert!(!board.fills.is_empty());
    assert!(least_gap(&board, &["HV", "NC"], &["GND"]) >= 4.0);
}

#[test]
fn a_small_part_on_the_mains_does_not_bring_live_near_to_neutral() {
    let folder = Folder::with("power/mains-relay");
    let board = folder.board("board.kicad_pcb");
    let pad = |number: i32, name: &str| {
        let (x, code) = (f64::from(number) * 1.4, net(&board, name).index() + 1);
        format!(r#"(pad "{number}" smd rect (at {x} 0) (size 0.9 0.9) (layers "F.Cu") (net {code} "{name}"))"#)
    };
    let pads = pad(1, "/FUSED") + &pad(2, "/SWITCHED");
    folder.add_items(&format!(r#"(footprint "R" (layer "F.Cu") (at 122.9 100) (property "Reference" "R9") {pads})"#));
    let board = routed(&folder, "");
    assert!(least_gap(&board, &["/FUSED"], &["/SWITCHED"]) < 0.6);
    assert!(least_gap(&board, &["/AC_L", "/FUSED", "/SWITCHED"], &["/AC_N"]) >= 1.249);
}

#[test]
fn a_new_pour_of_neutral_keeps_away_from_live() {
    let board = routed(&Folder::with("power/mains-relay"), "--pour /AC_N");
    assert!(least_gap(&board, &["/AC_L", "/FUSED"], &["/AC_N"]) > 2.0);
}

#[test]
fn a_ground_that_is_routed_last_or_anew_is_stitched() {
    let folder = Folder::with("power/buck");
    let stitches = |board: &Board| board.vias.iter().filter(|via| via.net == Some(net(board, "GND"))).count();
    folder.run("route board.kicad_pcb --in-place --skip-nets GND");
    assert!(stitches(&routed(&folder, "--nets GND")) > 30);
    assert!(stitches(&routed(&Folder::with_routed("power/buck"), "--reroute --nets GND")) > 30);
}

#[test]
fn a_second_run_changes_nothing() {
    for name in ["power/buck", "power/mains-relay", "power/motor-driver"] {
        let folder = Folder::with_routed(name);
        routed(&folder, "");
        assert!(folder.read("out.kicad_pcb") == folder.read("board.kicad_pcb"), "{name}");
    }
}

#[test]
fn a_new_pour_goes_round_a_zone_of_the_users() {
    let pins = [part(1, (5.0, 5.0), PIN, "VCC"), part(2, (9.0, 5.0), PIN, "VCC")].concat();
    let grounds = [part(3, (5.0, 15.0), PIN, "GND"), part(4, (25.0, 15.0), PIN, "GND")].concat();
    let board =
        routed(&folder_with((30.0, 20.0), &(pins + &grounds + &zone("VCC", "F.Cu", [2, 2, 12, 8]))), "--pour GND");
    let on_front = |at: Point| board.fills.iter().find(|fill| fill.layer == LayerId(0) && fill.region.contains(at));
    let net_at = |x, y| on_front(Point::from_mm(x, y)).and_then(|fill| board.zone(fill.zone).net);
    assert_eq!((net_at(7.0, 3.0), net_at(20.0, 5.0)), (Some(net(&board, "VCC")), Some(net(&board, "GND"))));
}

#[test]
fn a_trunk_gives_way_to_a_signal_that_has_no_other_way() {
    let wall = |top: u32, bottom: f64| {
        format!("(gr_rect (start 14 {top}) (end 16 {bottom}) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))\n")
    };
    let pins = [("VBAT", 7.0), ("A", 13.0)].into_iter().enumerate();
    let pins =
        pins.map(|(index, (net, y))| part(2 * index, (4.0, y), PIN, net) + &part(2 * index + 1, (26.0, y), PIN, net));
    let board = routed(
        &folder_with((30.0, 20.0), &(pins.collect::<String>() + &wall(1, 9.0) + &wall(11, 19.0))),
        "--layers F.Cu",
    );
    let width_at = |x: f64| {
        let passes = |track: &&Track| {
            (track.start.x.min(track.end.x)..=track.start.x.max(track.end.x)).contains(&Nm::from_mm(x).0)
        };
        tracks_of(&board, "VBAT").iter().filter(passes).map(|track| track.width).max().unwrap()
    };
    let [open, gate] = [5.5, 15.0].map(width_at);
    assert!(open >= Nm::from_mm(1.0) && gate <= Nm::from_mm(0.5), "{open} and {gate}");
}

#[test]
fn a_slot_in_the_only_pour_is_bridged() {
    let slot = "(segment (start 20 1) (end 20 46) (width 0.2) (layer \"B.Cu\") (net \"S\"))\n";
    let signal = part(1, (20.0, 1.5), PIN, "S") + &part(2, (20.0, 46.0), PIN, "S");
    let grounds = part(3, (14.0, 10.0), PIN, "GND") + &part(4, (26.0, 10.0), PIN, "GND");
    let items = signal + &grounds + slot + &zone("GND", "B.Cu", [0, 0, 40, 50]);
    let board = routed(&folder_with((40.0, 50.0), &items), "--nets GND");
    assert!(network(&board, "GND").distance(pad(&board, "P3.1"), &[pad(&board, "P4.1")]).unwrap() < Nm::from_mm(18.0));
}

/// A ground pour that keeps its islands, of which a track of the user's has cut off the right half.
fn with_island() -> Folder {
    let fence = "(segment (start 20 0.8) (end 20 19.2) (width 0.2) (layer \"B.Cu\") (net \"S\"))\n";
    let signal = part(1, (20.0, 2.0), PIN, "S") + &part(2, (20.0, 18.0), PIN, "S");
    let grounds = part(3, (4.0, 10.0), PIN, "GND") + &part(4, (12.0, 10.0), PIN, "GND");
    let pour = zone("GND", "B.Cu", [1, 1, 39, 19]).replace("(fill ", "(fill (island_removal_mode 1) ");
    folder_with((40.0, 20.0), &(signal + &grounds + fence + &pour))
}

#[test]
fn an_island_that_its_zone_keeps_is_joined() {
    let board = routed(&with_island(), "--nets GND");
    assert!(board.fills.iter().any(|fill| fill.region.contains(Point::from_mm(30.0, 10.0))));
    assert!(board.fills.iter().all(|fill| !fill.island));
    assert_eq!(board.vias.len(), 2);
}

#[test]
fn signals_make_way_for_the_link_to_an_island() {
    let small = "smd rect (at 0 0) (size 0.4 0.4) (layers \"F.Cu\")";
    let corners = ["20 2", "20 18", "20 12.2", "24.5 12.2", "24.5 8.8", "20 8.8"];
    let side = |at: usize| {
        format!("(segment (start {}) (end {}) (width 0.2) (layer B.Cu) (net S))\n", corners[at], corners[at + 1])
    };
    let fence = &[0, 2, 3, 4].map(side).concat();
    let signal = part(1, (20.0, 2.0), PIN, "S") + &part(2, (20.0, 18.0), PIN, "S");
    let grounds = pads("GND", &PAD.replace("F.", "B."), &[(8.0, 10.5), (12.0, 10.5)]);
    let pour = zone("GND", "B.Cu", [6, 9, 24, 12]).replace("(fill ", "(fill (island_removal_mode 1) ");
    // They cover the pour, and leave no room for a via between them.
    let lines =
        [("K", 9.3), ("L", 10.1), ("M", 10.9), ("N", 11.7)].map(|(net, y)| pads(net, small, &[(2.0, y), (38.0, y)]));
    let board = routed(&folder_with((40.0, 20.0), &(signal + &grounds + fence + &pour + &lines.concat())), "");
    assert!(board.fills.iter().any(|fill| fill.region.contains(Point::from_mm(23.0, 10.5))));
    assert!(board.fills.iter().all(|fill| !fill.island));
}

#[test]
fn a_signal_moves_off_the_corner_that_it_cut_from_a_pour_which_may_get_no_link() {
    let signal = pads("S", PAD, &[(13.0, 1.8), (27.0, 15.8)]);
    let pour = zone("GND", "F.Cu", [1, 7, 20, 29]).replace("(fill ", "(fill (island_removal_mode 1) ");
    let folder = folder_with((30.0, 30.0), &(signal + &pads("GND", PAD, &[(5.0, 20.0), (9.0, 20.0)]) + &pour));
    let bare = "(rule bare (condition \"A.NetName == 'GND'\") (constraint disallow track))";
    folder.write("board.kicad_dru", format!("(version 1) {bare}"));
    assert_eq!(routed(&folder, "--layers F.Cu").fills.len(), 1);
}

#[test]
fn an_island_gets_no_copper_on_a_complete_board_nor_against_a_rule() {
    let folder = with_island();
    assert!(routed(&folder, "").vias.is_empty());
    folder.write("board.kicad_dru", "(version 1) (rule few (constraint via_count (max 2)))");
    assert!(routed(&folder, "--nets GND").vias.is_empty());
}

#[test]
fn only_a_light_supply_gets_a_single_via_where_it_changes_layer() {
    let pads = part(1, (5.0, 10.0), PAD, "+5V") + &part(2, (35.0, 10.0), &PAD.replace("F.", "B."), "+5V");
    let vias = |amps: &str| routed(&folder_with((40.0, 20.0), &pads), &format!("--current +5V={amps}A")).vias.len();
    assert_eq!(vias("0.2"), 1);
    assert!(vias("0.6") > 1);
}

#[test]
fn a_ground_without_a_pour_is_a_mesh() {
    let corners = [(4.0, 4.0), (24.0, 4.0), (24.0, 25.0), (4.0, 25.0)].into_iter().enumerate();
    let board = routed(
        &folder_with((28.0, 29.0), &corners.map(|(index, at)| part(index, at, PIN, "GND")).collect::<String>()),
        "",
    );
    let ground = network(&board, "GND");
    for corner in 0..4 {
        let [from, to] = [corner, (corner + 1) % 4].map(|index| pad(&board, &format!("P{index}.1")));
        assert!(ground.distance(from, &[to]).unwrap() < Nm::from_mm(30.0), "from P{corner}");
    }
    assert!(widths(&board, "GND")[0] >= Nm::from_mm(1.0));
}

/// With a row of pads 1 mm apart, each on a net.
fn row(name: &str, reference: &str, (x, y): (f64, f64), nets: &[&str]) -> String {
    let pad = |(index, net): (usize, &&str)| {
        format!(
            r#"(pad "{}" smd rect (at 0 {index}) (size 1.2 0.6) (layers "F.Cu" "F.Mask") (net "{net}"))"#,
            index + 1
        )
    };
    let pads: String = nets.iter().enumerate().map(pad).collect();
    format!("(footprint \"{name}\" (layer \"F.Cu\") (at {x} {y}) (property \"Reference\" \"{reference}\") {pads})\n")
}

fn decoupled_chip() -> String {
    row("SOIC", "U1", (12.0, 9.0), &["VCC", "GND", "A", "B"]) + &row("C_0603", "C1", (17.0, 9.0), &["VCC", "GND"])
}

#[test]
fn signals_go_round_a_capacitors_loop() {
    let crossing = |index: usize| {
        let (x, net) = (13.6 + 0.9 * index as f64, format!("S{index}"));
        row("pad", &format!("TP{index}"), (x, 5.0), &[&net]) + &row("pad", &format!("TP1{index}"), (x, 14.0), &[&net])
    };
    let signals = [0, 2].map(crossing).concat();
    let board = routed(&folder_with((30.0, 20.0), &(decoupled_chip() + &signals)), "");
    for (name, ends) in [("VCC", ["C1.1", "U1.1"]), ("GND", ["C1.2", "U1.2"])] {
        let way = network(&board, name).distance(pad(&board, ends[0]), &[pad(&board, ends[1])]).unwrap();
        assert!(way < Nm::from_mm(5.2), "{name}: {way}");
    }
}

#[test]
fn a_capacitors_loop_keeps_off_the_way_out_of_the_pins_beside_it() {
    let signals = ["A", "B", "C", "D"];
    let items = row("SOIC", "U1", (12.0, 9.0), &["VCC", "A", "B", "C", "D", "GND"])
        + &row("C_0603", "C1", (14.5, 14.0), &["VCC", "GND"])
        + &row("PinHeader", "J1", (25.0, 10.0), &signals);
    let board = routed(&folder_with((30.0, 20.0), &items), "");
    for signal in signals {
        assert_eq!(tracks_of(&board, signal).iter().map(Track::length).sum::<Nm>(), Nm::from_mm(13.0), "{signal}");
    }
}

#[test]
fn a_ground_keeps_only_the_track_that_crosses_a_higher_pour() {
    let strip = zone("VCC", "F.Cu", [18, 1, 22, 19]).replace("(min_thickness", "(priority 1) (min_thickness");
    let items = pads("GND", PAD, &[(3.0, 14.0), (37.0, 14.0)]) + &pads("VCC", PAD, &[(20.0, 3.0), (20.0, 6.0)]);
    let folder = folder_with((40.0, 20.0), &(items + &zone("GND", "F.Cu", [1, 1, 39, 19]) + &strip));
    let tracks = tracks_of(&routed(&folder, "--layers F.Cu"), "GND");
    let is_at_strip = |at: Point| (Nm::from_mm(15.0)..Nm::from_mm(25.0)).contains(&Nm(at.x));
    assert!(!tracks.is_empty() && tracks.iter().all(|it| is_at_strip(it.start) && is_at_strip(it.end)), "{tracks:?}");
}

#[test]
fn a_capacitors_loop_gives_way_to_a_signal_that_has_no_other_way() {
    let slot = |left: f64, top: f64, right: f64, bottom: f64| {
        format!(
            "(gr_rect (start {left} {top}) (end {right} {bottom}) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))\n"
        )
    };
    // The signal starts in a pocket, whose mouth the direct way from the pin to the capacitor closes.
    let pocket = slot(11.0, 3.0, 12.5, 8.0) + &slot(16.5, 3.0, 18.0, 8.0) + &slot(13.0, 3.0, 16.0, 3.5);
    let signal = row("pad", "TP1", (14.5, 6.0), &["S"]) + &row("pad", "TP2", (14.5, 17.0), &["S"]);
    let folder = folder_with((30.0, 20.0), &(decoupled_chip() + &pocket + &signal));
    let run = folder.run("route board.kicad_pcb -o out.kicad_pcb --layers F.Cu -vv").exits(0);
    assert!(run.stderr.contains("gives way"), "{}", run.stderr);
}

#[test]
fn a_radios_line_is_as_wide_as_fifty_ohms_ask() {
    let parts =
        row("SMA_Edge", "J1", (4.0, 10.0), &["RF_OUT"]) + &row("QFN", "U1", (24.0, 10.0), &["RF_OUT", "A", "B"]);
    let ground = part(1, (14.0, 17.0), PIN, "GND") + &part(2, (18.0, 17.0), PIN, "GND");
    let pours = zone("GND", "F.Cu", [0, 0, 30, 20]) + &zone("GND", "B.Cu", [0, 0, 30, 20]);
    let poured = folder_with((30.0, 20.0), &[&*parts, &ground, &pours].concat());
    // On 1.6 mm of FR-4, with 0.3 mm to the ground on each side.
    assert_eq!(widths(&routed(&poured, ""), "RF_OUT").last(), Some(&Nm::from_mm(1.2)));
    assert_eq!(widths(&routed(&poured, "--class-widths"), "RF_OUT"), [Nm::from_mm(0.2)]);
    poured.write("board.kicad_dru", "(version 1)\n(rule \"own\" (constraint track_width (opt 0.35mm)))\n");
    assert_eq!(widths(&routed(&poured, ""), "RF_OUT"), [Nm::from_mm(0.35)]);
    let elsewhere = folder_with((30.0, 20.0), &(parts + &ground + &zone("GND", "B.Cu", [12, 15, 20, 19])));
    assert_eq!(widths(&routed(&elsewhere, ""), "RF_OUT"), [Nm::from_mm(0.2)]);
}

#[test]
fn a_repair_lays_no_loops_that_the_pour_closes_already() {
    let signal = row("pad", "TP1", (4.0, 3.0), &["S"]) + &row("pad", "TP2", (26.0, 3.0), &["S"]);
    let supply = track("VCC", "F.Cu", 0.4, &[(12.0, 9.0), (17.0, 9.0)]);
    let others = ["T", "U"]
        .into_iter()
        .zip([16.0, 18.0])
        .map(|(net, y)| pads(net, PAD, &[(4.0, y), (26.0, y)]) + &track(net, "F.Cu", 0.2, &[(4.0, y), (26.0, y)]));
    let stub = track("GND", "F.Cu", 0.2, &[(17.0, 10.0), (19.0, 12.0)]);
    let items = decoupled_chip() + &signal + &supply + &stub + &zone("GND", "F.Cu", [8, 6, 22, 14]);
    let board = routed(&folder_with((30.0, 20.0), &(items + &others.collect::<String>())), "--repair");
    let length: Nm = tracks_of(&board, "GND").iter().map(Track::length).sum();
    assert!(!tracks_of(&board, "S").is_empty() && length < Nm::from_mm(6.0), "{length}");
}

#[test]
fn a_supply_goes_by_way_of_its_own_pour() {
    let items = pads("+5V", PAD, &[(5.0, 19.0), (35.0, 19.0)]) + &zone("+5V", "F.Cu", [6, 10, 34, 16]);
    let board = routed(&folder_with((40.0, 30.0), &items), "");
    assert!(board.tracks.iter().map(Track::length).sum::<Nm>() < Nm::from_mm(12.0));
}

#[test]
fn a_supply_inside_another_ones_small_pour_is_still_widened() {
    let items = pads("+5V", PAD, &[(17.0, 15.0), (23.0, 15.0)]) + &pads("+3V3", PAD, &[(15.0, 10.0), (25.0, 10.0)]);
    let board = routed(&folder_with((40.0, 30.0), &(items + &zone("+3V3", "F.Cu", [12, 8, 28, 20]))), "");
    assert!(widths(&board, "+5V")[0] >= Nm::from_mm(0.6));
}

#[test]
fn a_field_of_ground_balls_gets_vias_inside_it() {
    let ball = |index: u32| {
        let (x, y) = (0.8 * f64::from(index % 8), 0.8 * f64::from(index / 8));
        format!("(pad \"{index}\" smd circle (at {x:.1} {y:.1}) (size 0.4 0.4) (layers \"F.Cu\") (net \"GND\"))")
    };
    let chip = format!("(footprint \"BGA\" (layer \"F.Cu\") (at 15 12) {})", String::from_iter((0..64).map(ball)));
    let folder =
        folder_with((40.0, 30.0), &(chip + &pads("GND", PIN, &[(5.0, 5.0)]) + &zone("GND", "B.Cu", [0, 0, 40, 30])));
    folder.write(
        "board.kicad_pro",
        r#"{"net_settings": {"classes": [{"name": "Default", "clearance": 0.1, "via_diameter": 0.5, "via_drill": 0.3}]}}"#,
    );
    let is_inside = |at: Point| (15_000_000..20_600_000).contains(&at.x) && (12_000_000..17_600_000).contains(&at.y);
    assert!(routed(&folder, "").vias.iter().filter(|via| is_inside(via.at)).count() >= 8);
}
