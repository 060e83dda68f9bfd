//! The last passes, on copper that is laid by hand.

use copperwave_board::{Board, Copper, LayerId, NetId, Nm, Point, Track};
use copperwave_circuit::Intent;
use copperwave_core::clock::Clock;
use copperwave_core::net::Plan;
use copperwave_core::state::{Router, Setup};
use copperwave_import::Sources;
use copperwave_layout::Layout;
use copperwave_pour::necks_after_refill;

use super::LocalWidths;
use crate::bystanders::Bystanders;
use crate::job::Settings;
use crate::planes::Zoning;
use crate::pours;

const NET: NetId = NetId(0);

/// Two pins of one net, and zones over the whole board, each given by its net and layer.
fn board(zones: &[(&str, &str)]) -> Board {
    let pin = |x: u32| {
        format!(
            r#"(footprint "pin" (layer "F.Cu") (at {x} 3)
                 (pad "1" thru_hole circle (at 0 0) (size 1.6 1.6) (drill 0.8) (layers "*.Cu") (net "A")))"#
        )
    };
    let zone = |(net, layer): &(&str, &str)| {
        format!(
            r#"(zone (net "{net}") (layer "{layer}") (connect_pads yes (clearance 0.3)) (min_thickness 0.15)
                 (polygon (pts (xy 0 0) (xy 20 0) (xy 20 15) (xy 0 15))))"#
        )
    };
    let text = format!(
        r#"(kicad_pcb (version 20260206)
             (layers (0 "F.Cu" signal) (4 "In1.Cu" signal) (6 "In2.Cu" signal) (2 "B.Cu" signal) (25 "Edge.Cuts" user))
             (gr_rect (start 0 0) (end 20 15) (stroke (width 0.1)) (fill no) (layer "Edge.Cuts")) {} {} {})"#,
        pin(3),
        pin(17),
        zones.iter().map(zone).collect::<String>()
    );
    let rules = "(version 1) (rule neck (severity error) (constraint connection_width (min 0.25mm)))";
    let sources = Sources { board: text.into(), project: None, rules: Some(rules.into()) };
    copperwave_import::parse("board.kicad_pcb".as_ref(), sources).unwrap().board
}

/// What is left of the fittings, and how many necks a refill will have.
fn settled(board: &Board, fittings: Vec<Copper>) -> (Vec<Copper>, usize) {
    let (layout, clock, settings) = (Layout::new(board), Clock::new(None, None, None), Settings::default());
    let mut plan = Plan::new(&layout, None, None);
    let zoning = Zoning::new(board, &Intent::plain(board), plan.layers);
    let mut bystanders = Bystanders::adapt(&layout, &zoning, &settings, &mut plan);
    let widths = LocalWidths::adapt(board, &mut plan);
    let setup = Setup { wave: settings.wave, fineness: 2.0, clock: &clock, painter: &|_, _| {}, process: None };
    let router = &mut Router::new(layout, plan, setup).unwrap();
    let mut fills = pours::settle(router, &zoning, &mut bystanders, None);
    router.refit(NET, fittings);
    fills.renew(router);
    let refill = super::settle(router, widths, &[], &mut fills);
    (router.fittings(NET).to_vec(), necks_after_refill(router.layout(), refill.fills().unwrap_or_default()).len())
}

fn via(board: &Board, x: f64, y: f64) -> Copper {
    Copper::Via(board.through_via(NET, Point::from_mm(x, y), Nm::from_um(600), Nm::from_um(300)))
}

fn track((x, y): (f64, f64), (to_x, to_y): (f64, f64)) -> Copper {
    let (from, to) = (Point::from_mm(x, y), Point::from_mm(to_x, to_y));
    Copper::Track(Track::straight(NET, LayerId(0), from, to, Nm::from_um(300)))
}

#[test]
fn a_corner_that_grazes_a_track_of_its_net_is_joined_to_it() {
    let corners = [(3.0, 3.0), (3.0, 8.0), (10.0, 3.295), (17.0, 8.0), (17.0, 3.0), (3.0, 3.0)];
    let (left, necks) = settled(&board(&[]), corners.windows(2).map(|pair| track(pair[0], pair[1])).collect());
    assert_eq!((left.len(), necks), (6, 0));
}

#[test]
fn a_stub_goes_with_the_via_at_its_end() {
    let board = board(&[]);
    let needed = track((3.0, 3.0), (17.0, 3.0));
    let stub = [track((3.0, 3.0), (3.0, 8.0)), track((3.0, 8.0), (6.0, 11.0)), via(&board, 6.0, 11.0)];
    assert_eq!(settled(&board, [&[needed], &stub[..]].concat()).0, [needed]);
}

#[test]
fn a_stitching_via_goes_if_it_pinches_a_pour_without_a_net() {
    let board = board(&[("", "F.Cu"), ("A", "In1.Cu"), ("A", "B.Cu")]);
    let with_second_at = |x| {
        let (left, necks) = settled(&board, vec![via(&board, 10.0, 10.0), via(&board, x, 10.0)]);
        (left.len(), necks)
    };
    assert_eq!([11.4, 11.6].map(with_second_at), [(1, 0), (2, 0)]);
}
