//! One fault, and its mended twin, for each topic.

use copperwave_board::rules::ViaSize;
use copperwave_board::{Board, LayerSet, Nm, Point, Presets, Shape};
use copperwave_circuit::{
    Amps, Crystal, Decoupling, Domain, Draw, Evidence, Intent, KeepOut, KeepOutKind, Known, NetIntent, Poles, Role,
    Shunt, Volts,
};
use copperwave_review::{Review, Topic, review};

use crate::boards::*;

fn guessed<T>(value: T) -> Known<T> {
    Known { value, evidence: Evidence::Guessed("a test".to_owned()) }
}

fn stated<T>(value: T) -> Known<T> {
    Known { value, evidence: Evidence::Stated }
}

fn reviewed(items: &[String], tell: impl Fn(&Board, &mut Intent)) -> Review {
    let board = board(items);
    let mut intent = Intent { nets: vec![NetIntent::default(); board.nets.len()], ..Intent::default() };
    tell(&board, &mut intent);
    review(&board, &intent)
}

/// The findings' topics, with a `!` after each that binds.
fn topics(review: &Review) -> String {
    let keys = review.findings.iter().map(|found| found.topic.key().to_owned() + if found.binding { "!" } else { "" });
    keys.collect::<Vec<_>>().join(" ")
}

fn value(review: &Review, topic: Topic) -> f64 {
    review.measures.iter().find(|measure| measure.topic == topic).unwrap().value
}

fn small(part: &str, net: &str, at: Place) -> String {
    land(part, net, at, (1.0, 1.0))
}

fn give_role(board: &Board, intent: &mut Intent, name: &str, role: Role) {
    intent.nets[net(board, name).index()].role = Some(guessed(role));
}

/// Makes `N` carry a current from `A.1` to each of `loads`.
fn feed(board: &Board, intent: &mut Intent, role: Role, current: Known<Amps>, loads: &[&str]) {
    let draw = |name: &&str| Draw { pad: pad(board, name), current: current.value };
    let (sources, loads) = (vec![draw(&"A.1")], loads.iter().map(draw).collect());
    intent.nets[net(board, "N").index()] =
        NetIntent { role: Some(guessed(role)), current: Some(current), sources, loads, ..NetIntent::default() };
}

fn rail(width: f64, length: f64) -> [String; 3] {
    let line = [(0.0, 0.0), (length, 0.0)];
    [small("A", "N", line[0]), small("B", "N", line[1]), track("N", "F.Cu", width, &line)]
}

#[test]
fn a_thin_track_binds_only_if_its_current_was_stated() {
    let with = |width, current: Known<f64>| {
        let current = Known { value: Amps(current.value), evidence: current.evidence };
        reviewed(&rail(width, 21.0), |board, intent| feed(board, intent, Role::Supply, current.clone(), &["B.1"]))
    };
    assert_eq!(topics(&with(0.25, guessed(3.0))), "bottleneck");
    assert_eq!(topics(&with(1.0, guessed(3.0))), "");
    assert_eq!(topics(&with(1.0, stated(3.0))), "bottleneck!");
    let sound = with(1.4, stated(3.0));
    assert_eq!(topics(&sound), "");
    assert!(with(0.25, stated(3.0)).findings[0].remedy.contains("1.4 mm"));
    let supply = &sound.supplies[0];
    assert!((supply.resistance.0 / 7.02e-3 - 1.0).abs() < 0.01 && (supply.drop.0 / 21.06e-3 - 1.0).abs() < 0.01);
}

#[test]
fn a_remedy_is_enough_and_names_the_projects_presets() {
    let remedy = |items: &[String], amps, widths: &[i64]| {
        let mut board = board(items);
        let size = |(diameter, drill)| ViaSize { diameter: Nm::from_um(diameter), drill: Nm::from_um(drill) };
        let vias = [(700, 300), (1000, 600), (1200, 700)].map(size).to_vec();
        board.presets = Presets { track_widths: widths.iter().copied().map(Nm::from_um).collect(), vias };
        let mut intent = Intent::plain(&board);
        feed(&board, &mut intent, Role::Supply, stated(Amps(amps)), &["B.1"]);
        review(&board, &intent).findings.remove(0).remedy
    };
    // 2.45 A need 1.03 mm.
    assert_eq!(remedy(&rail(0.25, 21.0), 2.45, &[1000, 3000]), "widen it to 1.1 mm, or pour a zone there");
    assert_eq!(
        remedy(&rail(0.25, 21.0), 2.45, &[1000, 1270, 1500]),
        "widen it to the project's 1.27 mm, or pour a zone there"
    );
    let back = shaped_land("B", "N", "rect", "B.Cu", ((0.0, 0.0), 0.0), (1.0, 1.0));
    let through = [small("A", "N", (0.0, 0.0)), back, via("N", (0.0, 0.0))];
    assert_eq!(remedy(&through, 5.0, &[]), "use 4 vias side by side, or 2 of the project's 1/0.6 mm");
}

#[test]
fn a_stated_current_with_nowhere_to_go_is_not_passed_in_silence() {
    let with = |current: Known<Amps>| {
        topics(&reviewed(&rail(0.25, 21.0), |board, intent| feed(board, intent, Role::Heavy, current.clone(), &[])))
    };
    assert_eq!([with(stated(Amps(3.0))), with(guessed(Amps(3.0)))], ["bottleneck", ""]);
}

#[test]
fn a_short_neck_is_cooled_by_its_ends() {
    let [a, b, _] = rail(2.0, 21.0);
    let pieces = [(2.0, 0.0, 8.0), (0.6, 8.0, 11.0), (2.0, 11.0, 21.0)];
    let tracks = pieces.map(|(width, from, to)| track("N", "F.Cu", width, &[(from, 0.0), (to, 0.0)])).concat();
    let review =
        reviewed(&[a, b, tracks], |board, intent| feed(board, intent, Role::Supply, stated(Amps(3.0)), &["B.1"]));
    assert_eq!(topics(&review), "");
    assert_eq!(review.supplies[0].bottleneck.unwrap().width, Nm::from_mm(0.6));
}

#[test]
fn each_load_of_a_heavy_net_may_take_the_whole_current() {
    let branch = small("C", "N", (0.0, 20.0)) + &track("N", "F.Cu", 0.7, &[(0.0, 0.0), (0.0, 20.0)]);
    let items = [rail(2.0, 20.0).concat(), branch];
    let with = |role| reviewed(&items, |board, intent| feed(board, intent, role, stated(Amps(3.0)), &["B.1", "C.1"]));
    assert_eq!([Role::Supply, Role::Heavy].map(|role| topics(&with(role))), ["", "bottleneck!"]);
}

#[test]
fn a_drop_is_judged_against_the_voltage() {
    let at = |volts| {
        topics(&reviewed(&rail(0.5, 80.0), |board, intent| {
            feed(board, intent, Role::Supply, guessed(Amps(1.0)), &["B.1"]);
            intent.nets[net(board, "N").index()].voltage = Some(guessed(Volts(volts)));
        }))
    };
    assert_eq!([at(1.0), at(12.0)], ["voltage_drop", ""]);
}

#[test]
fn a_sense_track_must_start_at_the_shunt() {
    let tapped_at = |x| {
        let sense = small("U", "N", (x, 5.0)) + &track("N", "F.Cu", 0.2, &[(x, 0.0), (x, 5.0)]);
        reviewed(&[rail(1.0, 20.0).concat(), sense], |board, intent| {
            feed(board, intent, Role::Supply, guessed(Amps(1.0)), &["B.1"]);
            let senses = vec![[pad(board, "B.1"), pad(board, "U.1")]];
            let part = board.pad(senses[0][0]).footprint;
            intent.shunts.push(Shunt { part, ohms: Some(0.01), senses, evidence: Evidence::Stated });
        })
    };
    assert_eq!([topics(&tapped_at(9.5)), topics(&tapped_at(20.0))], ["sense", ""]);
    assert!((value(&tapped_at(9.5), Topic::Sense) - 4.91).abs() < 0.05);
}

#[test]
fn a_capacitor_is_as_far_as_its_ground_goes_round() {
    let pads = [("C", "V", 0.0, 0.0), ("U", "V", 3.0, 0.0), ("CG", "G", 0.0, 2.0), ("UG", "G", 3.0, 2.0)];
    let pads = pads.map(|(part, net, x, y)| small(part, net, (x, y))).concat();
    let round = |y| {
        let ground = track("G", "F.Cu", 0.2, &[(0.0, 2.0), (0.0, y), (3.0, y), (3.0, 2.0)]);
        reviewed(&[pads.clone(), ground, track("V", "F.Cu", 0.2, &[(0.0, 0.0), (3.0, 0.0)])], |board, intent| {
            give_role(board, intent, "V", Role::Supply);
            give_role(board, intent, "G", Role::Ground);
            let [c, u, foot, ground] = ["C.1", "U.1", "CG.1", "UG.1"].map(|name| pad(board, name));
            intent.decouplings.push(Decoupling { supply: [c, u], capacitor_ground: foot, chip_grounds: vec![ground] });
        })
    };
    assert_eq!([topics(&round(32.0)), topics(&round(4.0))], ["decoupling", ""]);
    assert!((value(&round(32.0), Topic::Decoupling) - 66.0).abs() < 0.1);
}

#[test]
fn a_crystal_wants_short_tracks() {
    let round = |y| {
        let line = track("N", "F.Cu", 0.2, &[(0.0, 0.0), (0.0, y), (5.0, y), (5.0, 0.0)]);
        topics(&reviewed(&[small("Y", "N", (0.0, 0.0)), small("U", "N", (5.0, 0.0)), line], |board, intent| {
            intent.crystals.push(Crystal { part: board.pads[0].footprint, nets: vec![net(board, "N")] });
        }))
    };
    assert_eq!([round(15.0), round(2.0)], ["crystal", ""]);
}

#[test]
fn a_slot_under_a_radio_line_is_measured_by_the_way_round() {
    let half = [(-5.0, -30.0), (9.0, -30.0), (9.0, 20.0), (11.0, 20.0), (11.0, -30.0), (25.0, -30.0)];
    let slotted: Vec<_> = half.into_iter().chain([(25.0, 30.0), (-5.0, 30.0)]).collect();
    let line = track("N", "F.Cu", 0.2, &[(0.0, 0.0), (10.0, 0.0), (20.0, 0.0)]);
    let items = [small("A", "N", (0.0, 0.0)), small("B", "N", (20.0, 0.0)), line, fill("G", "B.Cu", &slotted)];
    let with = |more: String| {
        reviewed(&[items.concat(), more], |board, intent| {
            give_role(board, intent, "N", Role::Rf);
            give_role(board, intent, "G", Role::Ground);
        })
    };
    let bridge = via("G", (8.0, 1.0)) + &via("G", (12.0, 1.0)) + &track("G", "F.Cu", 0.3, &[(8.0, 1.0), (12.0, 1.0)]);
    assert_eq!([topics(&with(String::new())), topics(&with(bridge))], ["slot", ""]);
    assert!((value(&with(String::new()), Topic::Slot) - 40.0).abs() < 3.0);
}

#[test]
fn an_exposed_pad_wants_vias() {
    let chip = r#"(footprint "qfn" (layer "F.Cu") (at 0 0) (property "Reference" "U" (layer "F.SilkS"))
        (pad "1" smd rect (at -3 -1) (size 0.8 0.3) (layers "F.Cu")) (pad "2" smd rect (at 3 1) (size 0.8 0.3) (layers "F.Cu"))
        (pad "3" smd rect (at 0 0) (size 4 4) (layers "F.Cu") (net "G")))"#;
    let with = |vias: &[Place]| {
        reviewed(&[chip.to_owned(), vias.iter().map(|&at| via("G", at)).collect()], |board, intent| {
            give_role(board, intent, "G", Role::Ground);
            intent.exposed_pads.push(pad(board, "U.3"));
        })
    };
    assert_eq!(topics(&with(&[(0.0, 0.0), (5.0, 0.0)])), "exposed_pad");
    let four = with(&rectangle((-1.0, -1.0), (1.0, 1.0)));
    assert_eq!((&*topics(&four), value(&four, Topic::ExposedPad)), ("", 4.0));
}

/// The pads of `L` and of `N` are 7 mm apart, and a track of `N` bulges towards `L`.
fn barrier(gap: f64, more: &str, needed: Option<Known<Nm>>, mains: bool) -> Review {
    let pads = [("A", "L", 0.0, 0.0), ("B", "L", 0.0, 4.0), ("C", "N", 8.0, 0.0), ("D", "N", 8.0, 4.0)];
    let pads = pads.map(|(part, net, x, y)| small(part, net, (x, y))).concat();
    let bulge = track("N", "F.Cu", 0.2, &[(8.0, 0.0), (gap + 0.6, 0.0), (8.0, 4.0)]);
    reviewed(&[pads, bulge, more.to_owned()], |board, intent| {
        let evidence = guessed(()).evidence;
        intent.domains.push(Domain { nets: vec![net(board, "L")], gap: needed.clone(), mains, evidence });
    })
}

#[test]
fn a_gap_binds_if_it_is_stated_or_from_mains() {
    let five = Nm::from_mm(5.0);
    assert_eq!(topics(&barrier(0.3, "", None, false)), "isolation");
    assert_eq!(topics(&barrier(3.0, "", None, false)), "");
    assert_eq!(topics(&barrier(3.0, "", Some(guessed(five)), false)), "isolation");
    assert_eq!(topics(&barrier(3.0, "", Some(guessed(five)), true)), "isolation!");
    assert_eq!(topics(&barrier(3.0, "", Some(stated(five)), false)), "isolation!");
    assert_eq!(topics(&barrier(5.0, "", Some(stated(five)), true)), "");
}

#[test]
fn live_near_neutral_binds_unless_the_pads_are_as_near() {
    let with = |pads: f64, track_gap: f64| {
        let line = track("N", "F.Cu", 0.2, &[(pads + 1.0, 0.0), (track_gap + 0.6, 0.0)]);
        topics(&reviewed(&[small("A", "L", (0.0, 0.0)), small("B", "N", (pads + 1.0, 0.0)), line], |board, intent| {
            let sides = ["L", "N"].map(|name| vec![net(board, name)]);
            intent.poles.push(Poles { sides, gap: guessed(Nm::from_mm(1.25)) });
        }))
    };
    assert_eq!([with(3.0, 1.25), with(3.0, 1.2), with(1.3, 1.2)], ["", "isolation!", "isolation!"]);
    assert_eq!([with(0.6, 0.58), with(0.6, 0.3)], ["isolation", "isolation!"]);
}

#[test]
fn a_gap_goes_round_a_slot_that_is_wide_enough() {
    let with_slot = |right: f64| {
        let slot = format!(r#"(gr_rect (start 1.5 -2.5) (end {right} 20) (stroke (width 0.1)) (layer "Edge.Cuts"))"#);
        value(&barrier(3.0, &slot, None, false), Topic::Isolation)
    };
    // From the corner of pad A over the slot's end, to the round end of the track.
    let exact = 1.0_f64.hypot(2.0) + 1.0 + 1.1_f64.hypot(2.5) - 0.1;
    assert!((with_slot(2.5) / exact - 1.0).abs() < 0.03, "{} for {exact}", with_slot(2.5));
    assert!((with_slot(2.0) - 3.0).abs() < 0.001);
}

#[test]
fn a_fill_counts_under_an_antenna_but_not_on_a_score_line() {
    let with = |kind, copper: String| {
        reviewed(&[copper], |_, intent| {
            let ring = rectangle((0.0, 0.0), (10.0, 5.0)).map(|(x, y)| Point::from_mm(x, y)).to_vec();
            let shape = Shape::Polygon { ring, radius: Nm::ZERO };
            intent.keep_outs.push(KeepOut { kind, shape, layers: LayerSet::first(2), evidence: Evidence::Stated });
        })
    };
    let pour = || fill("G", "B.Cu", &rectangle((6.0, -9.0), (20.0, 9.0)));
    let antenna = with(KeepOutKind::Antenna, pour());
    assert_eq!((&*topics(&antenna), value(&antenna, Topic::KeepOut)), ("keep_out", 20.0));
    assert_eq!(topics(&with(KeepOutKind::ScoreLine, pour())), "");
    assert_eq!(topics(&with(KeepOutKind::ScoreLine, via("G", (1.0, 1.0)))), "keep_out");
}

#[test]
fn a_stated_edge_margin_spares_only_the_way_to_a_pad_at_the_edge() {
    let along = |y| {
        let line = track("N", "F.Cu", 0.2, &[(0.0, 99.2), (0.0, y), (20.0, y)]);
        topics(&reviewed(&[small("A", "N", (0.0, 99.2)), line], |_, intent| {
            intent.edge_margin = Some(Nm::from_mm(1.0))
        }))
    };
    assert_eq!([along(99.2), along(98.9)], ["edge_margin!", ""]);
}

#[test]
fn vias_in_small_pads_count_where_they_are_forbidden() {
    let items = [small("A", "N", (0.0, 0.0)), via("N", (0.2, 0.0))];
    let found = [Some(false), None].map(|allowed| topics(&reviewed(&items, |_, intent| intent.vias_in_pads = allowed)));
    assert_eq!(found, ["via_in_pad!", ""]);
}
