//! Second paths. Where the way through a net's copper between two pads is much longer or thinner than it need be, new
//! copper cuts it short. That shrinks a capacitor's loop, bridges a slot in a pour, and makes a mesh of a bare ground.
//!
//! One wave does it: the net's own copper is cheap to cross, and free cells cost a multiple of that. So the cheapest
//! path leaves the copper only where a brace pays.

mod lay;
mod map;
mod search;

use copperwave_board::{Copper, NetId, Nm, PadId, Point, Rect};
use copperwave_core::net::Load;
use copperwave_core::state::Router;
use copperwave_layout::Boxes;
use rayon::prelude::*;

use self::map::{CopperMap, Misfit};
use self::search::{Aim, Span};
use super::Power;
use super::own_copper::Poured;
use super::room::Room;
use crate::reserves::Firmness;

/// The grid can offer a way that exact geometry refuses. The next search then goes round that place.
const TRIES: usize = 3;

/// Spans that are searched side by side. One is searched again if another's brace has since come this near to it.
const BATCH: usize = 16;
const STALE_WITHIN: Nm = Nm::from_um(12_000);

/// Pads nearer to each other than this count as one place of the mesh.
const SAME_PLACE: Nm = Nm::from_um(3000);

/// Places further apart are not braced to each other.
const LONGEST_SPAN: Nm = Nm::from_um(35_000);

pub fn brace(router: &mut Router, power: &Power, net: NetId, poured: &Poured) {
    let spans = spans(router, power, net);
    if spans.is_empty() || !power.needs[net.index()].is_some_and(|need| need.takes_spare_tracks) {
        return;
    }
    let Some(room) = power.room(router, net) else { return };
    let map = CopperMap::new(&room, poured);
    let screened: Vec<_> = spans.par_iter().with_max_len(1).map(|span| search::is_direct(&room, &map, span)).collect();
    router.add_work(screened.iter().map(|&(_, work)| work).sum());
    // A brace only makes the ways of others shorter, so a span that needs none needs none later.
    let indirect: Vec<_> = spans.iter().zip(screened).filter(|(_, (is_direct, _))| !is_direct).map(|it| it.0).collect();
    let mut bracer = Bracer { power, net, poured, map };
    for batch in indirect.chunks(BATCH) {
        if router.clock().has_run_out() {
            break;
        }
        bracer.brace_batch(router, batch);
    }
}

/// The copper for a span, which is none if no brace pays; or what exact geometry refused of it.
type Proposal = Result<Vec<Copper>, Misfit>;

struct Bracer<'b> {
    power: &'b Power<'b>,
    net: NetId,
    poured: &'b Poured<'b>,
    map: CopperMap,
}

impl Bracer<'_> {
    fn brace_batch(&mut self, router: &mut Router, batch: &[&Span]) {
        let view = router.view(&[self.net]).router();
        let found: Vec<_> = batch.par_iter().with_max_len(1).map(|span| self.propose(view, span)).collect();
        let mut changed = Vec::<Rect>::new();
        for (span, (first, work)) in batch.iter().zip(found) {
            router.add_work(work);
            let is_needless = first.as_ref().is_ok_and(Vec::is_empty);
            let ends = span.to.iter().chain([&span.from]).map(|&pad| router.board().pad(pad).position);
            let proposed = first.iter().flatten().flat_map(|copper| <[_; 2]>::from(copper.ends()));
            let area = Rect::around(ends.chain(proposed)).unwrap_or_default();
            let is_current = is_needless || !changed.iter().any(|other| other.overlaps(area));
            let copper = self.copper_that_fits(router, span, is_current.then_some(first));
            for piece in &copper {
                changed.push(piece.shape().bounds().grown(STALE_WITHIN));
                self.map.add(router, piece);
            }
            router.add_fittings(self.net, copper);
        }
    }

    /// `first` saves the first search.
    fn copper_that_fits(&mut self, router: &mut Router, span: &Span, mut first: Option<Proposal>) -> Vec<Copper> {
        for _ in 0..TRIES {
            let (proposal, work) = match first.take() {
                Some(proposal) => (proposal, 0),
                None => self.propose(router.view(&[self.net]).router(), span),
            };
            router.add_work(work);
            match proposal {
                Ok(copper) => return copper,
                Err(misfit) => self.map.refuse(&router.grid().lattice, misfit),
            }
        }
        Vec::new()
    }

    /// Also returns the work done.
    fn propose(&self, router: &Router, span: &Span) -> (Proposal, u64) {
        let room = self.power.room(router, self.net).filter(|_| !router.clock().has_run_out());
        let Some(room) = room else { return (Ok(Vec::new()), 0) };
        // What is kept clear for other loops or for the ground gives way to a loop, or to the ground itself.
        let is_urgent = span.aim == Aim::Short || room.need.is_ground;
        let room = Room { bars: if is_urgent { Firmness::Strict } else { room.bars }, ..room };
        let (path, work) = search::better_way(&room, &self.map, span);
        (path.map_or(Ok(Vec::new()), |path| lay::braces(&room, &self.map, self.poured, &path, span.aim)), work)
    }
}

/// The loops of capacitors and converters first, then the neighbours of the mesh, the nearest first.
fn spans(router: &Router, power: &Power, net: NetId) -> Vec<Span> {
    let (board, intent) = (router.board(), power.intent);
    let short = |from: PadId, to: &[PadId]| Span { from, to: to.to_vec(), aim: Aim::Short };
    let hot_loops = intent.converters.iter().flat_map(|it| &it.hot_loop).map(|ends| short(ends[0], &ends[1..]));
    let capacitors = intent.decouplings.iter().flat_map(|decoupling| {
        let [capacitor, pin] = decoupling.supply;
        [short(capacitor, &[pin]), short(decoupling.capacitor_ground, &decoupling.chip_grounds)]
    });
    let mut spans: Vec<_> = hot_loops.chain(capacitors).filter(|span| board.pad(span.from).net == Some(net)).collect();
    // A ring could put the load's current through a sense track.
    let senses = router.plan().net(net).terminals.iter().any(|terminal| terminal.load == Load::Sense);
    if !senses && power.needs[net.index()].is_some_and(|need| need.carries_current) {
        let is_roomy = power.is_ground(net) || power.zoning.is_poured(net) || power.zoning.reference.is_none();
        let aim = if is_roomy { Aim::Mesh } else { Aim::Ring };
        spans.extend(neighbours(router, net).into_iter().map(|[from, to]| Span { from, to: vec![to], aim }));
    }
    spans
}

/// Each place with the nearest one in each of four directions.
fn neighbours(router: &Router, net: NetId) -> Vec<[PadId; 2]> {
    let board = router.board();
    let (mut places, mut boxes) = (Vec::<(PadId, Point)>::new(), Boxes::new(board.bounds()));
    for id in board.pad_ids().filter(|&id| board.pad(id).net == Some(net) && !board.pad(id).copper.is_empty()) {
        let at = board.pad(id).position;
        let is_same = |place: usize| places[place].1.distance(at) <= SAME_PLACE.f64();
        if !boxes.overlapping(Rect::spanning(at, at).grown(SAME_PLACE)).into_iter().any(is_same) {
            boxes.insert(places.len(), Rect::spanning(at, at));
            places.push((id, at));
        }
    }
    let mut pairs = Vec::new();
    for &(from, at) in &places {
        let mut nearest = [None; 4];
        for reach in [LONGEST_SPAN / 4, LONGEST_SPAN] {
            for place in boxes.overlapping(Rect::spanning(at, at).grown(reach)) {
                let (to, there) = places[place];
                let (step, span) = (there - at, (Nm::round(at.distance(there)), [from.min(to), from.max(to)]));
                let known = &mut nearest[usize::from(step.x > step.y) * 2 + usize::from(step.x > -step.y)];
                if to != from && span.0 < reach && known.is_none_or(|nearest| span < nearest) {
                    *known = Some(span);
                }
            }
            if !nearest.contains(&None) {
                break;
            }
        }
        pairs.extend(nearest.into_iter().flatten());
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs.into_iter().map(|(_, ends)| ends).collect()
}
