//! What holds for any board.

use copperwave::{Kind, Options, Verdict, Weight};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Folder, PIN, bare_board, part};

const COLUMNS: usize = 6;
const PITCH: f64 = 3.6;

const POUR: &str = r#"(zone (net "N0") (layers "F.Cu" "B.Cu") (connect_pads (clearance 0.3)) (min_thickness 0.2)
    (fill (thermal_gap 0.3) (thermal_bridge_width 0.4)) (polygon (pts (xy 0 0) (xy 23 0) (xy 23 19) (xy 0 19))))"#;

fn pad() -> impl Strategy<Value = String> {
    let shape = prop::sample::select(&["rect", "oval", "circle"][..]);
    let surface = (shape, 0..360, 0.3..1.6, 0.3..1.6, prop::sample::select(&["F", "B"][..]));
    let surface = surface.prop_map(|(shape, angle, width, height, side): (_, i32, f64, f64, _)| {
        format!("smd {shape} (at 0 0 {angle}) (size {width:.3} {height:.3}) (layers \"{side}.Cu\" \"{side}.Mask\")")
    });
    prop_oneof![Just(PIN.to_owned()), surface]
}

/// Pads of any kind, each somewhere in a square of its own so that none collide, with or without a pour.
fn board() -> impl Strategy<Value = String> {
    let square = prop::option::weighted(0.8, (pad(), -0.5..0.5, -0.5..0.5, 0..8));
    (prop::collection::vec(square, COLUMNS * 5), any::<bool>()).prop_map(|(squares, poured)| {
        let parts = squares.into_iter().enumerate().filter_map(|(index, square)| {
            let (pad, x, y, net): (_, f64, f64, i32) = square?;
            let at = (2.5 + PITCH * (index % COLUMNS) as f64 + x, 2.3 + PITCH * (index / COLUMNS) as f64 + y);
            Some(part(index, at, &pad, &format!("N{net}")))
        });
        bare_board((23.0, 19.0), &parts.chain(poured.then(|| POUR.to_owned())).collect::<String>())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        max_shrink_iters: 50,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_random_board_routes_to_one_that_check_accepts_and_that_routing_leaves_alone(text in board()) {
        let (folder, options) = (Folder::new(), Options::default());
        folder.write("board.kicad_pcb", text);
        let mut routed = copperwave::route(folder.path("board.kicad_pcb"), &options)?;
        let report = routed.report().clone();
        prop_assert_eq!(report.verdict, Verdict::Finished, "{:#?}", report.remarks);
        let is_bug = |remark: &&copperwave::Remark| remark.kind == Kind::Note && remark.text.contains("bug");
        prop_assert_eq!(report.remarks.iter().find(is_bug), None);

        let output = folder.path("routed.kicad_pcb");
        routed.save(&output)?;
        let checked = copperwave::check(&output)?;
        prop_assert_eq!((checked.count(Weight::Open), checked.count(Weight::Problem)), (0, 0), "{:#?}", checked);
        let again = copperwave::route(&output, &options)?;
        prop_assert!(again.bytes() == routed.bytes());
    }
}
