//! Return paths, impedance, matching by delay, and the direction and price of layers.

use copperwave_board::{Board, LayerId, Nm, Point, Track};
use serde_json::{Value, json};

use crate::support::{Folder, PIN, folder_of, net, pads, part, tracks_of};

const FRONT: &str = "smd rect (at 0 0) (size 1.2 0.4) (layers \"F.Cu\" \"F.Mask\")";
const BACK: &str = "smd rect (at 0 0) (size 1.2 0.4) (layers \"B.Cu\" \"B.Mask\")";

/// Of a board that is only 0.3 mm thick.
const THIN: &str = "(general (thickness 0.3))\n";

fn ground_on(layers: &[&str]) -> String {
    let zone = |layer: &&str| {
        format!(
            "(zone (net \"GND\") (layer \"{layer}\") (connect_pads (clearance 0.3)) (min_thickness 0.25) \
             (fill (thermal_gap 0.4) (thermal_bridge_width 0.5)) (polygon (pts (xy 0 0) (xy 40 0) (xy 40 30) (xy 0 30))))\n"
        )
    };
    layers.iter().map(zone).collect::<String>()
        + &part(8, (10.0, 26.0), PIN, "GND")
        + &part(9, (30.0, 26.0), PIN, "GND")
}

fn pair(far_pad: &str) -> String {
    let ends = |(index, net): (usize, &str)| {
        let y = 0.8 * index as f64;
        part(index, (4.0, 8.0 + y), FRONT, net) + &part(2 + index, (36.0, 14.0 + y), far_pad, net)
    };
    ["D+", "D-"].into_iter().enumerate().map(ends).collect()
}

fn routed(folder: &Folder) -> (Value, Board) {
    let report = folder.run("route board.kicad_pcb --json").exits(0).boards().remove(0);
    (report, folder.board("board.routed.kicad_pcb"))
}

fn ground_vias(board: &Board) -> impl Iterator<Item = Point> {
    board.vias.iter().filter(|via| via.net == Some(net(board, "GND"))).map(|via| via.at)
}

fn length(tracks: impl IntoIterator<Item = Track>) -> f64 {
    tracks.into_iter().map(|track| track.length()).sum::<Nm>().mm()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn each_via_of_a_pair_or_a_clock_has_a_ground_via_beside_it() {
    let clock = part(4, (4.0, 20.0), FRONT, "CLK") + &part(5, (36.0, 20.0), BACK, "CLK");
    let (report, board) = routed(&folder_of(&[pair(BACK), clock, ground_on(&["F.Cu", "B.Cu"])]));
    assert_eq!(report["pairs"][0]["vias_with_return"], 2);
    let signals: Vec<_> = board.vias.iter().filter(|via| via.net != Some(net(&board, "GND"))).collect();
    assert_eq!(signals.len(), 3);
    assert!(signals.iter().all(|via| ground_vias(&board).any(|ground| ground.distance(via.at) <= 2e6)));
}

#[test]
fn plain_tracks_that_wall_in_the_vias_of_a_pair_move_aside_for_a_ground_via() {
    let halves =
        [("D+", 9.6), ("D-", 10.4)].map(|(net, y)| pads(net, FRONT, &[(4.0, y)]) + &pads(net, BACK, &[(36.0, y)]));
    let served = |kind: &str| {
        let lines = [("K", 8.1), ("L", 8.8), ("M", 11.2), ("Q", 11.9)];
        let walls = lines.map(|(net, y)| pads(&format!("{net}_{kind}"), FRONT, &[(1.5, y), (38.5, y)])).concat();
        let (report, _) = routed(&folder_of(&[halves.concat(), walls, ground_on(&["F.Cu", "B.Cu"])]));
        report["pairs"][0]["vias_with_return"].clone()
    };
    assert_eq!(["IO", "CLK"].map(served), [2, 0]);
}

#[test]
fn a_bus_that_runs_straight_between_two_headers_is_not_pinched() {
    let header = |x: f64| {
        let pin = |index: u32| {
            format!("(pad {index} smd rect (at 0 {}) (size 1 1) (layers F.Cu) (net D{index}))", 2.54 * f64::from(index))
        };
        format!("(footprint header (layer F.Cu) (at {x} 8) {})\n", (0..4).map(pin).collect::<String>())
    };
    let (_, board) = routed(&folder_of(&[header(2.0), header(38.0)]));
    assert_eq!(board.tracks.len(), 4);
}

#[test]
fn no_ground_via_is_left_to_dangle_where_only_one_layer_has_ground() {
    let (report, board) = routed(&folder_of(&[pair(BACK), ground_on(&["B.Cu"])]));
    assert_eq!((&report["pairs"][0]["vias_with_return"], ground_vias(&board).count()), (&json!(0), 0));
}

#[test]
fn a_radio_line_is_fenced_and_its_impedance_is_reported() {
    let folder =
        folder_of(&[THIN.to_owned(), pads("ANT", FRONT, &[(5.0, 12.0), (35.0, 12.0)]), ground_on(&["F.Cu", "B.Cu"])]);
    let (report, board) = routed(&folder);
    for side in [-1, 1] {
        let posts = ground_vias(&board).filter(|at| (0..1_500_000).contains(&((at.y - 12_000_000) * side)));
        assert!(posts.count() >= 17);
    }
    assert!((number(&report["lines"][0]["impedance"]["ohms"]) - 50.0).abs() < 5.0, "{report}");
    folder.run("check board.routed.kicad_pcb").says("line: ANT").says("Ω coplanar on F.Cu");
}

#[test]
fn a_target_sets_the_sizes_of_a_pair_and_of_a_single_net() {
    let single = part(4, (4.0, 20.0), FRONT, "VIDEO") + &part(5, (36.0, 20.0), FRONT, "VIDEO");
    let folder = folder_of(&[THIN.to_owned(), pair(FRONT), single, ground_on(&["B.Cu"])]);
    for [of_pair, of_single] in [[85.0, 45.0], [115.0, 62.0]] {
        let settings = format!("net.\"D?\".impedance = \"{of_pair}ohm\"\nnet.VIDEO.impedance = \"{of_single}Ω\"\n");
        folder.write("copperwave.toml", settings);
        let (report, _) = routed(&folder);
        for (line, target) in [(&report["pairs"][0], of_pair), (&report["lines"][0], of_single)] {
            assert!((number(&line["impedance"]["ohms"]) / target - 1.0).abs() < 0.03, "{line}");
        }
        assert!(report["remarks"].as_array().unwrap().iter().all(|remark| remark["kind"] != "neck_down"), "{report}");
    }
    folder.write("copperwave.toml", "net.VIDEO.impedance = \"200ohm\"\n");
    folder.run("route board.kicad_pcb").exits(0).says("off target: VIDEO");
    folder.write("copperwave.toml", "net.VIDEO.impedance = 50\n");
    folder.run("route board.kicad_pcb").refuses("needs a unit");
}

#[test]
fn a_target_that_cannot_be_worked_towards_is_named() {
    let folder = folder_of(&[pads("VIDEO", FRONT, &[(4.0, 20.0), (36.0, 20.0)])]);
    folder.write("copperwave.toml", "net.VIDEO.impedance = \"75ohm\"\n");
    folder.run("route board.kicad_pcb").exits(0).says("VIDEO has a target of 75 Ω, but no plane");
    let folder = folder_of(&[THIN.to_owned(), pair(FRONT), ground_on(&["B.Cu"])]);
    folder.write("copperwave.toml", "net.\"D+\".impedance = \"90ohm\"\nnet.\"D-\".impedance = \"50ohm\"\n");
    folder.run("route board.kicad_pcb").exits(0).says("but its pair is laid for that of its partner");
}

/// All nets have it. Its signals take 5 ps for each millimetre on the front, 8 on the back, and 10 in a via.
fn give_profile(folder: &Folder, is_pair: bool) {
    let layer = |name: &str, width: u32, gap: u32, delay: u32| {
        json!({"signal_layer": name, "top_reference_layer": "UNDEFINED", "bottom_reference_layer": "UNDEFINED",
               "width": width * 1000, "diff_pair_gap": gap * 1000, "delay": delay * 1_000_000})
    };
    let profile = json!({
        "profile_name": "fast", "type": u8::from(is_pair), "target_impedance": 90.0, "enable_time_domain_tuning": true,
        "via_prop_delay": 10_000_000, "via_overrides": [],
        "layer_entries": [layer("F.Cu", 300, 200, 5), layer("B.Cu", 220, 280, 8)],
    });
    let project = json!({
        "net_settings": {"classes": [{"name": "Default", "tuning_profile": "fast"}]},
        "tuning_profiles": {"meta": {"version": 0}, "tuning_profiles_impedance_geometric": [profile]},
    });
    folder.write("board.kicad_pro", project.to_string());
}

#[test]
fn a_tuning_profile_gives_a_pair_its_sizes_on_each_layer() {
    let folder = folder_of(&[pair(BACK)]);
    give_profile(&folder, true);
    let (report, board) = routed(&folder);
    let tracks = tracks_of(&board, "D+");
    assert!(tracks.iter().all(|track| track.width == Nm::from_um([300, 220][track.layer.index()])), "{tracks:?}");
    assert!(number(&report["pairs"][0]["uncoupled_mm"]) < 5.0, "{report}");
}

#[test]
fn a_rule_in_picoseconds_is_met_and_checked_by_the_delays_of_the_profile() {
    let folder = folder_of(&[pads("A", FRONT, &[(5.0, 15.0), (35.0, 15.0)])]);
    give_profile(&folder, false);
    folder.write("board.kicad_dru", "(version 1)\n(rule \"late\" (constraint length (min 200ps) (max 205ps)))\n");
    let (_, board) = routed(&folder);
    assert!((40.0..41.0).contains(&length(tracks_of(&board, "A"))));
    folder.replace("board.routed.kicad_dru", "(min 200ps) (max 205ps)", "(max 190ps)");
    folder.run("check board.routed.kicad_pcb").exits(1).says("rule not met: A has a delay of 20").says("is 190 ps");
}

#[test]
fn a_pairs_skew_counts_the_way_to_the_die() {
    let folder = folder_of(&[pair(FRONT).replacen("(net \"D+\")", "(net \"D+\") (die_length 2)", 1)]);
    let (report, board) = routed(&folder);
    assert!(number(&report["pairs"][0]["skew_ps"]) < 1.0, "{report}");
    assert!(length(tracks_of(&board, "D-")) > length(tracks_of(&board, "D+")) + 2.0);
}

#[test]
fn a_memory_is_matched_with_no_rule_and_no_further_than_its_tolerance_asks() {
    let folder = Folder::with("pairs/memory");
    let (report, matched) = routed(&folder);
    let groups = report["groups"].as_array().unwrap();
    assert_eq!(Vec::from_iter(groups.iter().map(|group| &group["name"])), ["U2 byte 0", "U2 address"]);
    for group in groups {
        let share = number(&group["spread_ps"]) / number(&group["tolerance_ps"]);
        assert!((0.5..=1.0).contains(&share), "{group}");
    }

    folder.write("copperwave.toml", "net.\"/DQ0\".tolerance = \"1ns\"\n");
    let (report, free) = routed(&folder);
    assert!(number(&report["groups"][0]["spread_ps"]) > 20.0, "{report}");
    assert!(length(free.tracks.clone()) < length(matched.tracks.clone()));
    assert_eq!(tracks_of(&free, "/GPIO0"), tracks_of(&matched, "/GPIO0"));
}

#[test]
fn lanes_that_run_side_by_side_push_each_other_apart_for_their_meanders() {
    // The outer lanes start further back, and the inner one has no room between them.
    let connector = |starts: [f64; 3]| {
        let halves =
            ["D0_P", "D0_N", "CLK_P", "CLK_N", "D1_P", "D1_N"].into_iter().zip([0.0, 0.45, 0.9, 1.35, 1.8, 2.25]);
        let pad = |(index, (name, y)): (usize, (&str, f64))| {
            format!(
                "(pad {index} smd rect (at {} {y}) (size 0.8 0.2) (layers F.Cu) (net CSI_{name}))",
                starts[index / 2]
            )
        };
        format!("(footprint row (layer F.Cu) (at 0 14) {})\n", halves.enumerate().map(pad).collect::<String>())
    };
    let folder = folder_of(&[connector([2.0, 12.0, 2.0]), connector([38.0; 3])]);
    let (report, _) = routed(&folder);
    assert!(number(&report["groups"][0]["spread_ps"]) <= 20.0, "{report}");
    assert!(report["pairs"].as_array().unwrap().iter().all(|pair| number(&pair["uncoupled_mm"]) < 1.0), "{report}");
}

#[test]
fn plain_tracks_bulge_out_of_the_way_of_a_meander_but_sensitive_ones_stay() {
    let verdict = |kind: &str| {
        let pad = "smd rect (at 0 0) (size 0.8 0.2) (layers F.Cu)";
        let line = |net: &str, y: f64| pads(net, pad, &[(2.0, y), (38.0, y)]);
        let walls = [("K", 14.1), ("L", 14.55), ("M", 15.45), ("Q", 15.9)];
        let folder = folder_of(&[line("A", 15.0), walls.map(|(net, y)| line(&format!("{net}_{kind}"), y)).concat()]);
        let rule = "(rule long (condition \"A.NetName == 'A'\") (constraint length (min 50mm)))";
        folder.write("board.kicad_dru", format!("(version 1)\n{rule}\n"));
        folder.run("route board.kicad_pcb --layers F.Cu --json").boards().remove(0)["verdict"].clone()
    };
    assert_eq!(["IO", "CLK"].map(verdict), ["finished", "unfinished"]);
}

#[test]
fn a_layer_takes_the_direction_and_the_price_that_it_is_given() {
    let level = part(0, (4.0, 4.0), PIN, "LEVEL") + &part(1, (36.0, 4.0), PIN, "LEVEL");
    let folder = folder_of(&[level, pads("UPRIGHT", PIN, &[(20.0, 8.0), (20.0, 27.0)])]);
    let layers = |settings: &str| {
        folder.write("copperwave.toml", settings);
        let (_, board) = routed(&folder);
        ["LEVEL", "UPRIGHT"].map(|name| tracks_of(&board, name)[0].layer).map(LayerId::index)
    };
    assert_eq!(layers("layer.\"F.Cu\".direction = \"horizontal\"\nlayer.\"B.Cu\".direction = \"vertical\"\n"), [0, 1]);
    assert_eq!(layers("layer.\"*\".direction = \"horizontal\"\nlayer.\"F.Cu\".direction = \"vertical\"\n"), [1, 0]);
    assert_eq!(layers("layer.\"F.Cu\".direction = \"vertical\"\n"), [1, 0]);
    assert_eq!(layers("layer.\"F.Cu\".price = 2\n"), [1, 1]);
    assert_eq!(layers("layer.\"B.Cu\".price = 1.5\n"), [0, 0]);
    folder.write("copperwave.toml", "layer.\"B.Cu\".price = 0\n");
    folder.run("route board.kicad_pcb").refuses("from 1 to 20");
    folder.write("copperwave.toml", "layer.\"In1.Cu\".price = 2\n");
    folder.run("route board.kicad_pcb").refuses("no copper layer matches");
}
