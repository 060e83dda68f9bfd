//! Differential pairs, and rules on length.

use copperwave_board::Nm;
use serde_json::Value;

use crate::support::{Folder, bare_board, folder_of, part, tracks_of};

const FRONT: &str = "smd rect (at 0 0) (size 1.2 0.4) (layers \"F.Cu\" \"F.Mask\")";
const BACK: &str = "smd rect (at 0 0) (size 1.2 0.4) (layers \"B.Cu\" \"B.Mask\")";

/// Two nets from the left of a board to the right, with `far` as the pads' nets there, from the top.
fn link(nets: [&str; 2], far: [&str; 2], far_pad: &str, more: &str) -> Folder {
    let near = [0, 1].map(|index| part(index, (1.3, 6.0 + 0.8 * index as f64), FRONT, nets[index]));
    let far = [0, 1].map(|index| part(2 + index, (38.7, 13.1 + 0.8 * index as f64), far_pad, far[index]));
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((40.0, 20.0), &[&near.concat(), &far.concat(), more].concat()));
    folder
}

fn plain_link(rule: &str) -> Folder {
    let folder = link(["D+", "D-"], ["D+", "D-"], FRONT, "");
    folder.write("board.kicad_dru", format!("(version 1)\n(rule \"wish\" {rule})\n"));
    folder
}

fn routed_pairs(folder: &Folder, flags: &str) -> Vec<Value> {
    let report = &folder.run(format!("route board.kicad_pcb --json {flags}").trim_end()).exits(0).boards()[0];
    folder.run("check board.routed.kicad_pcb").exits(0);
    report["pairs"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_coupled(pair: &Value, share: f64) {
    let [length, uncoupled, skew] =
        [&pair["lengths_mm"][0], &pair["uncoupled_mm"], &pair["skew_mm"]].map(|figure| figure.as_f64().unwrap());
    assert!(uncoupled < length * (1.0 - share) && skew <= 0.3, "{pair}");
}

fn length_of(folder: &Folder, net: &str) -> f64 {
    tracks_of(&folder.board("board.routed.kicad_pcb"), net).iter().map(|track| track.length()).sum::<Nm>().mm()
}

#[test]
fn a_pair_stays_together_whatever_the_side_and_order_of_its_pads() {
    for (far, pad, vias) in
        [(["D+", "D-"], FRONT, 0), (["D+", "D-"], BACK, 1), (["D-", "D+"], BACK, 1), (["D-", "D+"], FRONT, 2)]
    {
        let pair = &routed_pairs(&link(["D+", "D-"], far, pad, ""), "")[0];
        assert_coupled(pair, 0.8);
        assert!(pair["vias"][0] == pair["vias"][1] && pair["vias"][0].as_u64() <= Some(vias), "{pair}");
    }
}

#[test]
fn usb_c_is_coupled_on_both_sides_of_its_series_resistors() {
    let pairs = routed_pairs(&Folder::with("usb-c"), "");
    assert_eq!(pairs.len(), 2);
    assert!(pairs.iter().all(|pair| pair["uncoupled_mm"].as_f64() < pair["lengths_mm"][0].as_f64()), "{pairs:?}");
    assert_coupled(pairs.iter().min_by_key(|pair| pair["uncoupled_mm"].as_f64().unwrap() as u64).unwrap(), 0.8);
}

#[test]
fn a_pair_whose_far_pads_lie_well_apart_is_still_made_equally_long() {
    let ends = [((1.3, 6.0), "D+"), ((1.3, 6.8), "D-"), ((38.7, 6.0), "D+"), ((33.0, 10.0), "D-")];
    let parts: String = ends.into_iter().enumerate().map(|(index, (at, net))| part(index, at, FRONT, net)).collect();
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((40.0, 20.0), &parts));
    let pair = &routed_pairs(&folder, "--pair D+,D-")[0];
    assert!(pair["skew_mm"].as_f64() < Some(0.3), "{pair}");
}

#[test]
fn a_long_branch_on_one_net_is_not_made_up_for_on_the_way_of_the_other() {
    let taps = part(4, (37.0, 2.0), FRONT, "D+") + &part(5, (38.7, 15.2), FRONT, "D-");
    let pair = &routed_pairs(&link(["D+", "D-"], ["D+", "D-"], FRONT, &taps), "--pair D+,D-")[0];
    assert!(pair["skew_mm"].as_f64() > Some(1.0) && pair["skew_ps"].as_f64() < Some(17.0), "{pair}");
}

#[test]
fn like_parts_that_lead_to_unlike_nets_end_a_pair() {
    let resistor = |y: f64, near: &str, far: &str| {
        let pad = |number: u8, net: &str| {
            format!("(pad {number} smd rect (at {} 0) (size 0.6 0.6) (layers F.Cu) (net \"{net}\"))", number * 2)
        };
        format!("(footprint R_0402 (layer F.Cu) (at 18 {y}) {} {})\n", pad(1, near), pad(2, far))
    };
    let resistors = resistor(9.0, "D+", "X") + &resistor(10.0, "D-", "Y");
    let pairs =
        |more: &str| routed_pairs(&link(["D+", "D-"], ["X", "Y"], FRONT, &(resistors.clone() + more)), "").len();
    assert_eq!([pairs(""), pairs(&part(9, (30.0, 3.0), FRONT, "X"))], [2, 1]);
}

#[test]
fn a_supply_is_no_pair_unless_it_is_named_as_one() {
    let folder = link(["V+", "V-"], ["V+", "V-"], FRONT, "");
    assert!(routed_pairs(&folder, "").is_empty());
    assert_coupled(&routed_pairs(&folder, "--pair V+,V-")[0], 0.9);
    folder.run("route board.kicad_pcb --pair V+").refuses("two different nets");
    folder.run("route board.kicad_pcb --pair V+,W-").refuses("no net matches 'W-'");
    folder.run("route board.kicad_pcb --pair V+,V- --pair V-,V+").refuses("more than one pair");
}

#[test]
fn a_pair_parts_where_it_must_and_says_so() {
    // A wall across the board, with two slits that take one track each.
    let wall = [(0.0, 3.0), (3.3, 16.0), (16.3, 20.0)].map(|(top, bottom)| {
        format!(
            "(zone (layers \"*.Cu\") (keepout (tracks not_allowed) (vias not_allowed)) \
             (polygon (pts (xy 19 {top}) (xy 21 {top}) (xy 21 {bottom}) (xy 19 {bottom}))))\n"
        )
    });
    let folder = link(["D+", "D-"], ["D+", "D-"], FRONT, &wall.concat());
    folder.run("route board.kicad_pcb --layers F.Cu").exits(0).says("pair not coupled: D+ and D- run apart");
}

#[test]
fn rules_on_skew_and_uncoupled_length_are_kept() {
    let pair = &routed_pairs(&Folder::with("pairs/lvds-link"), "")[0];
    assert!(pair["skew_mm"].as_f64() < Some(0.15) && pair["uncoupled_mm"].as_f64() < Some(8.0), "{pair}");
}

#[test]
fn a_pair_meanders_together_to_its_least_length() {
    let folder = plain_link("(constraint length (min 55mm) (max 56mm))");
    assert_coupled(&routed_pairs(&folder, "")[0], 0.9);
    assert!(["D+", "D-"].iter().all(|net| (55.0..56.0).contains(&length_of(&folder, net))));
}

#[test]
fn single_nets_are_matched_to_the_longest_of_their_rule() {
    let clock = [part(4, (8.0, 3.0), FRONT, "CLOCK"), part(5, (38.0, 3.0), FRONT, "CLOCK")].concat();
    let folder = plain_link("(constraint skew (max 0.2mm))");
    folder.add_items(&clock);
    routed_pairs(&folder, "");
    assert!((length_of(&folder, "CLOCK") - length_of(&folder, "D+")).abs() <= 0.2);

    folder.replace("board.kicad_dru", "(max 0.2mm)", "(max 0.2mm) (within_diff_pairs)");
    routed_pairs(&folder, "");
    assert!(length_of(&folder, "CLOCK") < 30.1);
}

#[test]
fn a_rule_sets_the_gap() {
    let folder = plain_link("(constraint diff_pair_gap (min 0.58mm) (opt 0.6mm) (max 0.62mm))");
    routed_pairs(&folder, "");
    folder.replace("board.routed.kicad_dru", "(min 0.58mm) (opt 0.6mm) (max 0.62mm)", "(max 0.3mm)");
    folder.run("check board.routed.kicad_pcb").exits(1).says("rule not met: D+ has a gap of 0.600 mm");
}

#[test]
fn a_rule_that_is_missed_is_reported() {
    for (constraint, said) in
        [("length (max 20mm)", "a length of"), ("diff_pair_uncoupled (max 0.1mm)", "an uncoupled")]
    {
        let folder = plain_link(&format!("(constraint {constraint})"));
        folder.run("route board.kicad_pcb").exits(1).says("2 of 2 connections").says("rule not met").says(said);
    }
}

#[test]
fn a_pair_that_only_the_circuit_names_is_coupled() {
    let both = |reference: &str, x: f64, y: f64| {
        let pad = |number: usize, net: &str| {
            format!(
                "(pad \"{number}\" {} (net \"{net}\"))",
                FRONT.replace("(at 0 0)", &format!("(at 0 {})", 0.8 * number as f64))
            )
        };
        format!(
            "(footprint \"part\" (layer \"F.Cu\") (at {x} {y}) (property \"Reference\" \"{reference}\") {} {})\n",
            pad(1, "CANH"),
            pad(2, "CANL")
        )
    };
    assert_coupled(&routed_pairs(&folder_of(&[both("U1", 3.0, 5.0), both("J1", 37.0, 20.0)]), "")[0], 0.9);
}

#[test]
fn pads_that_are_walled_in_escape_by_vias_and_stay_coupled() {
    // The room between the pads and the wall takes two vias, but no pair of tracks that has met before them.
    let wall = "(zone (layers \"F.Cu\") (keepout (tracks not_allowed) (vias allowed)) \
                (polygon (pts (xy 2.9 0) (xy 6 0) (xy 6 20) (xy 2.9 20))))\n";
    let pair = &routed_pairs(&link(["D+", "D-"], ["D+", "D-"], BACK, wall), "")[0];
    assert_coupled(pair, 0.9);
    assert_eq!(pair["vias"], serde_json::json!([1, 1]));
}

#[test]
fn tracks_that_no_trunk_carries_are_drawn_together() {
    // The pads at the far end are too far apart to be a port.
    let ports = [(0, 1.3, 6.0), (1, 1.3, 6.8), (2, 8.0, 6.0), (3, 8.0, 6.8), (4, 38.0, 3.6), (5, 38.0, 9.4)];
    let pads = ports.map(|(number, x, y)| part(number, (x, y), FRONT, ["D+", "D-"][number % 2]));
    assert_coupled(&routed_pairs(&folder_of(&pads), "")[0], 0.7);
}
