//! Names each open connection, and finds out why it is open.

use copperwave_board::{Board, Cause, Fill, NetId, Nm, OpenConnection, PadId, Point};
use copperwave_layout::{Connectivity, Layout};

use crate::bottleneck::bottleneck;
use crate::connect::{Bounds, connect};
use crate::field::{Leave, Prices};
use crate::ladder::first_prices;
use crate::negotiate::rival;
use crate::plan::{Landing, Landings, NetPlan, Terminal};
use crate::router::Router;
use crate::wiring::Wiring;

/// Two pieces of a net that should be joined, by their nearest landings.
struct Gap {
    net: NetId,
    terminals: [Terminal; 2],
    nearest: [Landing; 2],
}

/// Uses the router up: it is left with plans that its wirings do not match.
pub fn open_connections(mut router: Router, fills: &[Fill]) -> Vec<OpenConnection> {
    let gaps = gaps(&router, fills);
    let describe = |gap: Gap| {
        let [one, other] = &gap.nearest;
        let (pads, ends) = ([one.pad(), other.pad()], [one.spine.0, other.spine.0]);
        let (net, (place, cause, remedy)) = (gap.net, explain(&mut router, gap));
        OpenConnection { net, pads, ends, place, cause, remedy }
    };
    gaps.into_iter().map(describe).collect()
}

/// For each net, the shortest set of connections that would join its pieces.
fn gaps(router: &Router, fills: &[Fill]) -> Vec<Gap> {
    let nets = router.routed_nets();
    let connectivity = Connectivity::of_nets(&router.layout, fills, |net| nets.binary_search(&net).is_ok());
    let open: Vec<_> = nets.iter().copied().filter(|&net| connectivity.open_count(net) > 0).collect();
    if open.is_empty() {
        return Vec::new();
    }
    let landings = Landings::new(&router.layout);
    let mut gaps = Vec::new();
    for net in open {
        let mut loose: Vec<_> = connectivity.groups(net).iter().map(|group| landings.terminal(group)).collect();
        loose.retain(|terminal| !terminal.landings.is_empty());
        loose.sort_by_key(|terminal| terminal.landings.len());
        let mut joined: Vec<_> = loose.pop().into_iter().collect();
        // For each loose piece: how far the nearest joined one is, which it is, and their two landings.
        let mut nearest = vec![(i64::MAX, 0, 0, 0); loose.len()];
        while let Some(newest) = joined.last() {
            for (best, terminal) in nearest.iter_mut().zip(&loose) {
                let (distance, from, to) = nearest_landings(newest, terminal);
                *best = (*best).min((distance, joined.len() - 1, from, to));
            }
            let Some(next) = (0..loose.len()).min_by_key(|&index| nearest[index]) else { break };
            let ((_, host, from, to), terminal) = (nearest.swap_remove(next), loose.swap_remove(next));
            let pair = [joined[host].landings[from].clone(), terminal.landings[to].clone()];
            gaps.push(Gap { net, terminals: [joined[host].clone(), terminal.clone()], nearest: pair });
            joined.push(terminal);
        }
    }
    gaps
}

/// Pads are easier to find than tracks, so they are named where there are any.
fn nearest_landings(one: &Terminal, other: &Terminal) -> (i64, usize, usize) {
    fn named(terminal: &Terminal) -> impl Iterator<Item = (usize, &Landing)> {
        let has_pad = terminal.landings.iter().any(|landing| landing.pad().is_some());
        terminal.landings.iter().enumerate().filter(move |(_, landing)| landing.pad().is_some() == has_pad)
    }
    let pairs = named(one)
        .flat_map(|(from, a)| named(other).map(move |(to, b)| (a.spine.0.distance(b.spine.0) as i64, from, to)));
    pairs.min().unwrap_or_default()
}

fn explain(router: &mut Router, gap: Gap) -> (Point, Cause, String) {
    let (board, ends) = (router.board(), gap.nearest.each_ref().map(|landing| landing.spine.0));
    if let Some((place, remedy)) = off_board(&router.layout, &gap) {
        return (place, Cause::OffBoard, remedy);
    }
    let out_of_time = (ends[0].midpoint(ends[1]), Cause::OutOfTime, "allow more time".to_owned());
    if router.clock.has_struck() {
        return out_of_time;
    }
    router.update_claims();
    let old = router.plan.net(gap.net);
    router.replan(NetPlan { terminals: gap.terminals.to_vec(), widths: old.widths.clone(), ..*old });
    router.grant(gap.net, Leave { neck_down: true, cross_planes: true, via_in_pad: true });
    let prices = Prices { overlap: Some(100), ..first_prices() };
    let bounds = Bounds { margin: Nm::from_um(10_000), limit: None, focus: None };
    let attempt = connect(router, router.plan.net(gap.net), Wiring::default(), &prices, bounds);
    if attempt.missing > 0 {
        return if router.clock.has_struck() { out_of_time } else { bottleneck(router, gap.net, &gap.nearest) };
    }
    let (mut place, mut rivals) = (None, Vec::new());
    for copper in &attempt.wiring.copper {
        router.layout.any_obstruction(copper, |obstruction| {
            place.get_or_insert_with(|| obstruction.place(copper));
            rivals.extend(rival(&obstruction).filter(|net| *net != gap.net && !rivals.contains(net)));
            false
        });
    }
    let place = place.unwrap_or(ends[1]);
    let remedy = if router.waves.is_plain() {
        "use the default wave, which can move other nets aside".to_owned()
    } else if rivals.iter().chain([&gap.net]).any(|&net| !router.plan.net(net).vias_allowed) {
        "allow these nets vias, which a custom rule bans".to_owned()
    } else {
        congestion_remedy(board, gap.net, &rivals, place)
    };
    (place, Cause::Congestion { rivals }, remedy)
}

fn off_board(layout: &Layout, gap: &Gap) -> Option<(Point, String)> {
    let board = layout.board();
    let name = |pad: Option<PadId>| {
        pad.map_or("the copper".to_owned(), |pad| board.footprint(board.pad(pad).footprint).reference.clone())
    };
    let region_of =
        |landing: &Landing| board.outline.regions.iter().position(|region| region.gap(&landing.shape) <= 0.0);
    let [one, other] = &gap.nearest;
    match [region_of(one), region_of(other)] {
        [None, _] => Some((one.spine.0, format!("move {} onto the board", name(one.pad())))),
        [_, None] => Some((other.spine.0, format!("move {} onto the board", name(other.pad())))),
        [a, b] => (a != b).then(|| {
            (
                other.spine.0,
                format!("put {} and {} on one board, or give them separate nets", name(one.pad()), name(other.pad())),
            )
        }),
    }
}

fn congestion_remedy(board: &Board, net: NetId, rivals: &[NetId], place: Point) -> String {
    const USUAL_CLEARANCE: Nm = Nm::from_um(150);
    let classes = rivals.iter().chain([&net]).map(|&net| &board.net(net).class);
    let roomier = format!("give the parts near {place} more room");
    match classes.max_by_key(|class| class.clearance).filter(|class| class.clearance > USUAL_CLEARANCE) {
        Some(class) => format!("{roomier}, or lower the {} mm clearance of class {}", class.clearance, class.name),
        None => format!("{roomier}, or add two copper layers"),
    }
}
