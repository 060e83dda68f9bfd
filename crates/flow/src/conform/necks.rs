//! Lays a track through each neck that is too narrow, since KiCad measures a net's copper as one. Where there is
//! no room for one, the spare via that pinches the fill goes, or the track that does so takes another way.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, Fill, LayerId, LayerSet, NetId, Nm, Point, Rect, Shape, Track, Vec2};
use copperwave_core::complete::fill_in;
use copperwave_core::cost::Prices;
use copperwave_core::net::is_pinned;
use copperwave_core::optimise::tidy;
use copperwave_core::params::complete::FAULT_HISTORY;
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use copperwave_layout::{FillIndex, Role};
use copperwave_pour::Neck;

/// The track is lengthened in steps of a quarter of its width, and at most this far each way.
const LONGEST_HALF: Nm = Nm::from_um(15_000);

/// In degrees, from the way straight through a neck. That may miss a pad whose corner is all that the fill touches. The
/// last closes a gap between two tips.
const TURNS: [f64; 8] = [0.0, 15.0, -15.0, 35.0, -35.0, 60.0, -60.0, 90.0];

/// Copper further than this from a neck has no part in it.
const REACH: Nm = Nm::from_um(1500);

/// Leaves the necks that have no room for a track. Returns whether any was laid.
pub(super) fn widen(router: &mut Router, fills: &[Fill], necks: &mut Vec<Neck>) -> bool {
    let count = necks.len();
    if count == 0 {
        return false;
    }
    let indices: Vec<_> = fills.iter().map(|fill| (fill, FillIndex::new(&fill.region))).collect();
    necks.retain(|neck| {
        let Some((net, track)) = neck.net.and_then(|net| Some((net, through(router, net, neck, &indices)?))) else {
            return true;
        };
        router.add_fittings(net, [Copper::Track(track)]);
        false
    });
    necks.len() < count
}

/// Takes out the spare via that is nearest to each neck. Returns whether there was any.
pub(super) fn withdraw_vias(router: &mut Router, necks: &[Neck]) -> bool {
    let nets = router.board().net_ids().filter(|&net| router.board().course(net).fewest_vias == 0);
    let fittings = nets.flat_map(|net| router.fittings(net).iter().map(move |&copper| (net, copper)));
    let vias: Vec<_> = fittings.filter(|(_, copper)| matches!(copper, Copper::Via(_))).collect();
    let nearest = |neck: &Neck| {
        let by_distance = vias.iter().map(|&via| (Nm::round(via.1.ends().0.distance(neck.finding.place)), via));
        by_distance.min().filter(|&(distance, _)| distance < REACH).map(|(_, via)| via)
    };
    let withdrawn: Vec<_> = necks.iter().filter_map(nearest).collect();
    for &(net, via) in &withdrawn {
        router.refit(net, router.fittings(net).iter().copied().filter(|&other| other != via).collect());
    }
    !withdrawn.is_empty()
}

/// Reroutes the branch of a plain signal that is nearest to a neck, further from that and from `all` others. Returns
/// whether there was one, and it is whole again.
pub(super) fn divert_track(router: &mut Router, neck: &Neck, all: &[Neck]) -> bool {
    let (place, Some(layer)) = (neck.finding.place, neck.finding.layer) else { return false };
    let is_plain = |&net: &NetId| {
        Some(net) != neck.net
            && router.plan().net(net).trunks.is_empty()
            && router.fittings(net).is_empty()
            && !router.wiring(net).tracks().any(|track| is_pinned(Item::Track(track)))
    };
    let tracks = router.routed_nets().into_iter().filter(is_plain).flat_map(|net| {
        router.wiring(net).copper.iter().enumerate().filter_map(move |(index, copper)| match copper {
            Copper::Track(track) if track.layer == layer => {
                Some((Nm::round(copper.shape().distance_to(place)) + track.width / 2, net, index))
            }
            _ => None,
        })
    });
    let Some((distance, net, index)) = tracks.min().filter(|&(distance, ..)| distance < REACH) else { return false };
    let (lattice, missing, mut cells) = (&router.grid().lattice, router.net(net).missing, Vec::new());
    for neck in all.iter().filter(|neck| neck.finding.layer == Some(layer)) {
        let lack = neck.finding.fault.required().unwrap_or_default() - Nm::round(neck.span[0].distance(neck.span[1]));
        let shunned = Shape::disc(neck.finding.place, distance + lack + lattice.pitch());
        let visit = |node, at| cells.extend(shunned.contains(at).then_some(node));
        lattice.whole().around_rect(shunned.bounds(), layer, visit);
    }
    router.add_history(&cells, FAULT_HISTORY);
    router.rewire(net, router.wiring(net).without_branches_of([index]));
    fill_in(router, &[net], &Prices::FIRST);
    tidy::extend_to_anchors(router, &[net]);
    router.net(net).missing <= missing && super::reshape::fault_count(router, net) == 0
}

fn through(router: &Router, net: NetId, neck: &Neck, fills: &[(&Fill, FillIndex)]) -> Option<Track> {
    let (board, layer, middle) = (router.board(), neck.finding.layer?, neck.finding.place);
    let width = neck.finding.fault.required()?.max(board.track_widths(net, layer).min);
    // A track whose side makes the neck does not mend it.
    let runs_through = |track: &Track| track.shapes().iter().any(|shape| shape.widened(-width / 4).contains(middle));
    let is_mended = |copper: &Copper| matches!(copper, Copper::Track(track) if track.layer == layer && track.width >= width && runs_through(track));
    if router.fittings(net).iter().any(is_mended) || !router.plan().net(net).layers.contains(layer) {
        return None;
    }
    let own = || fills.iter().filter(|(fill, _)| fill.layer == layer && board.zone(fill.zone).net == Some(net));
    let is_broad = |&at: &Point| {
        own().any(|(_, fill)| fill.holds_disc(at, width / 2)) || is_deep_in_copper(router, net, layer, at, width)
    };
    let along = heading(neck.span[0], neck.span[1]).turn_90();
    let track_at = |turn: f64| {
        let end = |sense: f64| {
            let (step, along) = ((width / 4).0.max(1), along.rotate_scale(Vec2::from_angle(turn.to_radians())));
            (1..=LONGEST_HALF.0 / step)
                .map(|count| middle + Point::round(along * sense * (count * step) as f64))
                .find(is_broad)
        };
        Some(Track::straight(net, layer, end(-1.0)?, end(1.0)?, width))
    };
    let cuts_other_fill = |track: &Track| {
        let mut others = fills.iter().filter(|(fill, _)| fill.layer == layer && board.zone(fill.zone).net != Some(net));
        others.any(|(_, index)| track.shapes().iter().any(|shape| index.is_within(shape, Nm::ZERO)))
    };
    TURNS
        .into_iter()
        .filter_map(track_at)
        .find(|track| !cuts_other_fill(track) && router.layout().is_clear(&Copper::Track(*track)))
}

/// In a pad, a via or a track.
fn is_deep_in_copper(router: &Router, net: NetId, layer: LayerId, at: Point, width: Nm) -> bool {
    router.layout().any_near(Rect::spanning(at, at), LayerSet::only(layer), |part| {
        let depth = match router.layout().item(part.owner) {
            Item::Pad(_) => part.shape.bounds().width().min(part.shape.bounds().height()) / 4,
            Item::Via(_) | Item::Track(_) => part.shape.radius() / 2,
            _ => return false,
        };
        let reach = depth.min(width / 2).0;
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| Point::new(x * reach, y * reach));
        part.role == Role::Copper && part.net == Some(net) && steps.iter().all(|&step| part.shape.contains(at + step))
    })
}
