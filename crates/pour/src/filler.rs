//! Fills all the zones of a board in their order, and remembers the results.

use std::collections::BTreeMap;
use std::sync::Arc;

use copperwave_board::{Fill, LayerId, LayerSet, Region, ZoneId};
use copperwave_layout::Layout;
use rayon::prelude::*;

use crate::islands::remove_islands;
use crate::job::{Job, Pass, Stop};
use crate::outline::Outlines;
use crate::place::{Aim, Place, rank};
use crate::sheet::{Pieces, Sheet};

/// As in KiCad: how often zones may spread into the room that removed islands leave.
const MOST_REFILLS: usize = 8;

/// Fills the zones of one board, again and again as its routing changes.
///
/// A zone is poured anew on a layer only when copper of another net has changed near it there.
pub struct Filler<'b> {
    jobs: Vec<Job<'b>>,
    layers: LayerSet,
    aim: Aim,
    stop: Box<Stop<'b>>,
    gave_up: bool,
}

impl<'b> Filler<'b> {
    /// Does the work that depends only on the board's own items.
    pub fn new(layout: &Layout<'b>) -> Self {
        Self::on(layout, layout.board().all_layers(), Aim::Written)
    }

    pub(crate) fn on(layout: &Layout<'b>, layers: LayerSet, aim: Aim) -> Self {
        let board = layout.board();
        let outlines = Outlines::new(board);
        let mut zones: Vec<_> = (0..board.zones.len()).map(ZoneId::from_index).collect();
        zones.retain(|&id| outlines.bounds(id).is_some());
        zones.sort_by_key(|&id| rank(board, id));
        let places: Vec<_> = zones
            .iter()
            .flat_map(|&id| (board.zone(id).layers & layers).iter().map(move |layer| (id, layer)))
            .collect();
        let prepare = |(zone, layer)| {
            let place = Place { board, zone: board.zone(zone), layer, aim };
            (zone, Sheet::new(place, outlines.extent(&place, zone), layout))
        };
        let mut jobs: Vec<Job> = Vec::new();
        for (zone, sheet) in places.into_par_iter().map(prepare).collect::<Vec<_>>() {
            jobs.push(Job::new(zone, sheet, &jobs));
        }
        Self { jobs, layers, aim, stop: Box::new(|| false), gave_up: false }
    }

    /// Asks `stop` before each zone and layer that needs pouring, and leaves it empty if the answer is yes.
    pub fn stopped_by(self, stop: impl Fn() -> bool + Send + Sync + 'b) -> Self {
        Self { stop: Box::new(stop), ..self }
    }

    /// Whether the last fill left any zone empty or unfinished because it was told to stop.
    pub fn gave_up(&self) -> bool {
        self.gave_up
    }

    /// The fills that KiCad would make round the layout, which must be of the same board.
    pub fn fill(&mut self, layout: &Layout) -> Vec<Fill> {
        let fills = self.fill_with_islands(layout);
        self.without_islands(layout, fills)
    }

    /// Every piece of every zone, none of them marked as an island.
    pub fn fill_with_islands(&mut self, layout: &Layout) -> Vec<Fill> {
        let (count, stop) = (self.jobs.len(), &*self.stop);
        let mut by_layer = BTreeMap::<LayerId, Vec<_>>::new();
        for (index, job) in self.jobs.iter_mut().enumerate() {
            by_layer.entry(job.sheet.place.layer).or_default().push((index, job));
        }
        let pour_layer = |(_, mut jobs): (_, Vec<(usize, &mut Job)>)| {
            let (mut now, mut poured) = (vec![Pieces::default(); count], Vec::new());
            jobs.sort_by_key(|(_, job)| job.depth);
            for due in jobs.chunk_by_mut(|one, other| one.1.depth == other.1.depth) {
                let pass = Pass { now: &now, first: None };
                let new: Vec<_> =
                    due.par_iter_mut().map(|(index, job)| (*index, job.pour(layout, pass, stop))).collect();
                new.iter().for_each(|(index, pieces)| now[*index] = pieces.clone().unwrap_or_default());
                poured.extend(new);
            }
            poured
        };
        let mut pieces = vec![Pieces::default(); count];
        self.gave_up = false;
        for (index, result) in by_layer.into_par_iter().flat_map_iter(pour_layer).collect::<Vec<_>>() {
            self.gave_up |= result.is_none();
            pieces[index] = result.unwrap_or_default();
        }
        self.fills_of(&pieces)
    }

    /// Removes islands from the result of [`Self::fill_with_islands`], and lets other zones take their room.
    ///
    /// Copper that was added in between may save a piece, but only a new fill makes other nets' zones clear it.
    pub fn without_islands(&mut self, layout: &Layout, mut fills: Vec<Fill>) -> Vec<Fill> {
        if self.jobs.iter().all(|job| job.above().next().is_none()) {
            remove_islands(layout, &mut fills, self.aim);
            return fills;
        }
        let elsewhere: Vec<_> = fills.iter().filter(|fill| !self.layers.contains(fill.layer)).cloned().collect();
        let first = self.pieces_of(&fills);
        let (mut poured, mut seen) = (first.clone(), first.clone());
        remove_islands(layout, &mut fills, self.aim);
        for round in 0..MOST_REFILLS {
            let now = self.pieces_of(&fills);
            let has_moved: Vec<_> = now.iter().zip(&seen).map(|(now, seen)| now != seen).collect();
            // KiCad pours a layer again if it has lost an island, or has a zone under a higher one of the same net.
            let stirring = self.jobs.iter().zip(&has_moved).filter(|&(job, &moved)| moved || job.is_outranked());
            let stirred: LayerSet = stirring.map(|(job, _)| job.sheet.place.layer).collect();
            let is_due = |job: &Job| {
                let changes = (!job.kin.is_empty() || job.gets_rim()) && stirred.contains(job.sheet.place.layer);
                job.above().any(|other| has_moved[other]) || (round == 0 && changes)
            };
            let due = self.pour_where(layout, Pass { now: &now, first: Some(&first) }, is_due);
            let Some(due) = due.into_iter().map(|(index, pieces)| Some((index, pieces?))).collect::<Option<Vec<_>>>()
            else {
                self.gave_up = true;
                break;
            };
            if due.is_empty() {
                break;
            }
            due.into_iter().for_each(|(index, pieces)| poured[index] = pieces);
            fills = [self.fills_of(&poured), elsewhere.clone()].concat();
            remove_islands(layout, &mut fills, self.aim);
            seen = now;
        }
        fills
    }

    /// The pieces of the jobs that `wanted` picks; `None` for those that were stopped.
    fn pour_where(
        &mut self,
        layout: &Layout,
        pass: Pass,
        wanted: impl Fn(&Job) -> bool,
    ) -> Vec<(usize, Option<Pieces>)> {
        let due: Vec<_> = self.jobs.iter_mut().enumerate().filter(|(_, job)| wanted(job)).collect();
        due.into_par_iter().map(|(index, job)| (index, job.pour(layout, pass, &*self.stop))).collect()
    }

    fn fills_of(&self, pieces: &[Pieces]) -> Vec<Fill> {
        let fills = self.jobs.iter().zip(pieces).flat_map(|(job, pieces)| {
            let (zone, layer) = (job.zone, job.sheet.place.layer);
            pieces.iter().map(move |region| Fill { zone, layer, region: region.clone(), island: false })
        });
        fills.collect()
    }

    fn pieces_of(&self, fills: &[Fill]) -> Vec<Pieces> {
        let mut regions: BTreeMap<(ZoneId, LayerId), Vec<Region>> = BTreeMap::new();
        for fill in fills {
            regions.entry((fill.zone, fill.layer)).or_default().push(fill.region.clone());
        }
        let of_job = |job: &Job| Arc::new(regions.remove(&(job.zone, job.sheet.place.layer)).unwrap_or_default());
        self.jobs.iter().map(of_job).collect()
    }
}
