//! Names each open connection, and finds out why it is open.

mod bottleneck;

use bottleneck::bottleneck;
use copperwave_board::{Board, Cause, Copper, Fill, LayerId, NetId, Nm, OpenConnection, PadId, Point, ViaKind};
use copperwave_core::conflicts::rival;
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::{Landing, Landings, NetPlan, Relaxations, Terminal, Wiring};
use copperwave_core::state::Router;
use copperwave_layout::Connectivity;

use crate::vias;

/// Two pieces of a net that should be joined, by their nearest landings.
struct Ratline {
    net: NetId,
    terminals: [Terminal; 2],
    nearest: [Landing; 2],
}

/// `soldered` is the only layer on which pads can be joined, if there is just one.
pub fn open_connections(router: &mut Router, fills: &[Fill], soldered: Option<LayerId>) -> Vec<OpenConnection> {
    let ratlines = ratlines(router, fills);
    let describe = |ratline: Ratline| {
        let [one, other] = &ratline.nearest;
        let (pads, ends) = ([one.pad(), other.pad()], [one.spine.0, other.spine.0]);
        let (net, (place, cause, mut remedy)) = (ratline.net, explain(router, &ratline, soldered));
        if matches!(cause, Cause::NoPath { .. } | Cause::Barred { .. } | Cause::Congestion { .. })
            && soldered.is_none()
            && let Some(kinds) = vias_that_would_do(router, &ratline)
        {
            let words = Vec::from_iter(kinds.iter().map(|kind| kind.word()));
            let (named, flag) = (words.join(" and "), words.join(","));
            remedy = format!("{remedy}; or allow {named} vias, if your fab makes them: --vias {flag}");
        }
        OpenConnection { net, pads, ends, place, cause, remedy }
    };
    let mut open: Vec<_> = ratlines.into_iter().map(describe).collect();
    // Where a frame is to blame, moving the parts is no cure, and one cure serves them all.
    let mut off_board = open.iter_mut().filter(|open| open.cause == Cause::OffBoard).peekable();
    if off_board.peek().is_some() && router.board().frame_among(&router.board().outline.regions).is_some() {
        let mut remedy = "move the outer loop from Edge.Cuts to a drawing layer".to_owned();
        off_board.for_each(|open| open.remedy = std::mem::take(&mut remedy));
    }
    open
}

/// For each net, the shortest set of connections that would join its pieces.
fn ratlines(router: &Router, fills: &[Fill]) -> Vec<Ratline> {
    let nets = router.routed_nets();
    let connectivity = Connectivity::of_nets(router.layout(), fills, |net| nets.binary_search(&net).is_ok());
    let open: Vec<_> = nets.iter().copied().filter(|&net| connectivity.open_count(net) > 0).collect();
    if open.is_empty() {
        return Vec::new();
    }
    let landings = Landings::new(router.layout());
    let mut ratlines = Vec::new();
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
            ratlines.push(Ratline { net, terminals: [joined[host].clone(), terminal.clone()], nearest: pair });
            joined.push(terminal);
        }
    }
    ratlines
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

/// The net's plan for just this connection, with every last resort.
fn lenient_plan(router: &Router, ratline: &Ratline) -> NetPlan {
    NetPlan {
        terminals: ratline.terminals.to_vec(),
        relaxations: Relaxations::ALL,
        trunks: Vec::new(),
        links: Vec::new(),
        ..router.plan().net(ratline.net).clone()
    }
}

/// Kinds of via that are not all allowed, and that would make the connection on the board as it is.
fn vias_that_would_do(router: &mut Router, ratline: &Ratline) -> Option<&'static [ViaKind]> {
    const CHOICES: [&[ViaKind]; 3] = [&[ViaKind::Micro], &[ViaKind::Blind], &[ViaKind::Micro, ViaKind::Buried]];
    CHOICES.into_iter().find(|kinds| {
        let (mut plan, mut more) = (lenient_plan(router, ratline), vias::partial(router.board(), ratline.net, kinds));
        more.retain(|new| plan.spare_vias.iter().all(|via| via.kind != new.kind));
        if more.is_empty() || router.waves().is_plain() {
            return false;
        }
        plan.spare_vias.extend(&more);
        // A rule may ban only through vias.
        plan.vias_allowed |= plan.most_vias != Some(0);
        let attempt = connect(router.view_for(&plan), &plan, Wiring::default(), &Prices::FIRST, Bounds::UNLIMITED);
        let is_new =
            |copper: &Copper| matches!(copper, Copper::Via(via) if more.iter().any(|new| new.kind == via.kind));
        attempt.missing == 0 && attempt.wiring.copper.iter().any(is_new)
    })
}

fn explain(router: &mut Router, ratline: &Ratline, soldered: Option<LayerId>) -> (Point, Cause, String) {
    let (board, ends) = (router.board(), ratline.nearest.each_ref().map(|landing| landing.spine.0));
    if let Some((place, remedy)) = off_board(board, ratline) {
        return (place, Cause::OffBoard, remedy);
    }
    let out_of_time = (ends[0].midpoint(ends[1]), Cause::OutOfTime, "allow more time".to_owned());
    if router.clock().was_cut_short() {
        return out_of_time;
    }
    let plan = lenient_plan(router, ratline);
    let router = router.view_for(&plan);
    let prices = Prices { overlap: Some(100), ..Prices::FIRST };
    let attempt = connect(router, &plan, Wiring::default(), &prices, Bounds::UNLIMITED);
    if attempt.missing > 0 {
        return if router.clock().was_cut_short() {
            out_of_time
        } else {
            bottleneck(router, &plan, &ratline.nearest, soldered)
        };
    }
    let (mut place, mut rivals) = (None, Vec::new());
    for copper in &attempt.wiring.copper {
        router.layout().any_obstruction(copper, |obstruction| {
            place.get_or_insert_with(|| obstruction.place(copper));
            rivals.extend(rival(&obstruction).filter(|net| *net != ratline.net && !rivals.contains(net)));
            false
        });
    }
    let place = place.unwrap_or(ends[1]);
    let remedy = if router.waves().is_plain() {
        "use the default wave, which can move other nets aside".to_owned()
    } else if rivals.iter().chain([&ratline.net]).any(|&net| !router.plan().net(net).vias_allowed) {
        "allow these nets vias, which a custom rule bans".to_owned()
    } else {
        congestion_remedy(board, ratline.net, &rivals, place)
    };
    (place, Cause::Congestion { rivals }, remedy)
}

fn off_board(board: &Board, ratline: &Ratline) -> Option<(Point, String)> {
    let name = |pad: Option<PadId>| {
        pad.map_or("the copper".to_owned(), |pad| board.footprint(board.pad(pad).footprint).reference.clone())
    };
    let [one, other] = &ratline.nearest;
    match ratline.terminals.each_ref().map(|terminal| terminal.board) {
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
