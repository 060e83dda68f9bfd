//! Lays a track through each neck that is too narrow. KiCad measures a net's copper as one.

use copperwave_board::rules::{Item, Severity};
use copperwave_board::{Copper, Fill, LayerId, LayerSet, NetId, Nm, Point, Rect, Track};
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use copperwave_layout::{FillIndex, Role};
use copperwave_pour::{Neck, necks};

/// The track is lengthened in steps of a quarter of its width, and at most this far each way.
const LONGEST_HALF: Nm = Nm::from_um(15_000);

/// Returns whether any track was laid.
pub(super) fn widen(router: &mut Router, fills: &[Fill]) -> bool {
    let necks = necks(router.layout(), fills, Severity::Error);
    if necks.is_empty() {
        return false;
    }
    let (indices, mut any): (Vec<_>, _) =
        (fills.iter().map(|fill| (fill, FillIndex::new(&fill.region))).collect(), false);
    for neck in necks {
        if let Some((net, track)) =
            neck.net.and_then(|net| Some((net, Copper::Track(through(router, net, &neck, &indices)?))))
        {
            router.refit(net, [router.fittings(net), &[track]].concat());
            any = true;
        }
    }
    any
}

fn through(router: &Router, net: NetId, neck: &Neck, fills: &[(&Fill, FillIndex)]) -> Option<Track> {
    let (board, layer, middle) = (router.board(), neck.finding.layer?, neck.finding.place);
    let width = neck.finding.fault.required()?.max(board.track_widths(net, layer).min);
    let is_mended = |copper: &Copper| matches!(copper, Copper::Track(track) if track.layer == layer && track.width >= width && track.shapes().iter().any(|shape| shape.contains(middle)));
    if router.fittings(net).iter().any(is_mended) || !router.plan().net(net).layers.contains(layer) {
        return None;
    }
    let own = || fills.iter().filter(|(fill, _)| fill.layer == layer && board.zone(fill.zone).net == Some(net));
    let is_broad = |&at: &Point| {
        own().any(|(_, fill)| fill.holds_disc(at, width / 2)) || is_deep_in_copper(router, net, layer, at, width)
    };
    let along = heading(neck.span[0], neck.span[1]).turn_90();
    let end = |sense: f64| {
        let step = (width / 4).0.max(1);
        (1..=LONGEST_HALF.0 / step)
            .map(|count| middle + Point::round(along * sense * (count * step) as f64))
            .find(is_broad)
    };
    let track = Track::straight(net, layer, end(-1.0)?, end(1.0)?, width);
    let cuts_other_fill = fills.iter().any(|(fill, index)| {
        fill.layer == layer
            && board.zone(fill.zone).net != Some(net)
            && track.shapes().iter().any(|shape| index.is_within(shape, Nm::ZERO))
    });
    (!cuts_other_fill && router.layout().is_clear(&Copper::Track(track))).then_some(track)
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
