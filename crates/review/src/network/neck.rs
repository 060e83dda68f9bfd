//! The places where copper is least for the current that it carries.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use copperwave_board::{LayerId, Nm, PadId, Point, Vec2, maths};
use copperwave_circuit::Amps;
use petgraph::unionfind::UnionFind;

use super::flow::Flow;
use super::graph::{Carrier, Placed};
use crate::conductor::{SECTION_POWER, cooling, track_capacity, via_capacity};
use crate::sheet::{Bitmap, Face, TILE};

/// How many of a sheet's most loaded faces are searched for a neck.
const FACES_SEARCHED: usize = 8;
/// A way across a fill is followed for at most this many pixels.
const WIDEST_NECK: usize = 200;
/// A shorter way across only nicks the border.
const THINNEST_FILL: Nm = Nm::from_um(100);
/// Its length is followed this many pixels each way, beyond which its ends no longer cool it.
const LONGEST_NECK: f64 = 400.0;
/// A fill's neck lasts while the copper is under this many times its least width.
const NECK_FLARE: f64 = 1.5;
/// Tracks in line are one neck while their currents differ by less than this share.
const SAME_CURRENT: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeckKind {
    /// A run of tracks of one width.
    Track(LayerId),
    Via,
    Fill(LayerId),
    /// All the spokes, or the solid border, between a fill and a pad.
    Spokes(LayerId, PadId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neck {
    pub kind: NeckKind,
    pub at: Point,
    /// For a via, its drill.
    pub width: Nm,
    pub length: Nm,
    pub current: Amps,
    /// What warms it by 10 °C, by IPC-2221's formula for a long track.
    pub capacity: Amps,
}

impl Neck {
    /// How wide a long track must be to carry its current.
    pub fn width_for_current(&self) -> Nm {
        Nm::round(self.width.f64() * maths::pow(self.current.0 / self.capacity.0, SECTION_POWER.recip()))
    }

    /// Its current as a share of what it can carry, which for a short neck is more than the formula says.
    pub fn load(&self) -> f64 {
        self.current.0 / (self.capacity.0 * cooling(self.length))
    }
}

impl Flow<'_> {
    /// Each run of tracks, each via, each pad on a fill and the narrowest places of fills, the most loaded first.
    pub fn necks(&self) -> Vec<Neck> {
        let mut necks = self.track_necks();
        for (via, current) in self.network.copper.vias.iter().zip(self.via_currents()) {
            let capacity = via_capacity(via.drill);
            necks.push(Neck { kind: NeckKind::Via, at: via.at, width: via.drill, length: Nm::ZERO, current, capacity });
        }
        for placed in &self.network.graph.sheets {
            necks.extend(self.spoke_necks(placed).chain(self.fill_necks(placed)));
        }
        necks.retain(|neck| neck.current.0 > 0.0 && neck.capacity.0 > 0.0);
        necks.sort_by_cached_key(|neck| std::cmp::Reverse(neck.load().to_bits()));
        necks
    }

    fn neck(&self, kind: NeckKind, layer: LayerId, at: Point, [width, length]: [Nm; 2], amps: f64) -> Neck {
        Neck {
            kind,
            at,
            width,
            length,
            current: Amps(amps),
            capacity: track_capacity(self.network.board, layer, width),
        }
    }

    fn track_necks(&self) -> Vec<Neck> {
        let (graph, tracks) = (&self.network.graph, &self.network.copper.tracks);
        let links = graph.links.iter().filter_map(|link| match link.carrier {
            Carrier::Track(index) => Some((link, &tracks[index], self.amps(link).abs())),
            _ => None,
        });
        let links: Vec<_> = links.collect();
        let mut ends: Vec<_> =
            (0..links.len()).flat_map(|index| links[index].0.ends.map(|node| (node, index))).collect();
        ends.sort_unstable();
        let mut runs = UnionFind::new(links.len());
        for meeting in ends.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, a), &(_, b)) in meeting.iter().flat_map(|a| meeting.iter().map(move |b| (a, b))) {
                let ((_, one, amps), (_, other, other_amps)) = (links[a], links[b]);
                if one.width == other.width && (amps - other_amps).abs() <= SAME_CURRENT * amps {
                    runs.union(a, b);
                }
            }
        }
        let mut by_run: Vec<_> = runs.into_labeling().into_iter().zip(&links).collect();
        by_run.sort_by_key(|&(run, (link, ..))| (run, std::cmp::Reverse(link.length)));
        let necks = by_run.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let &(longest, track, amps) = run[0].1;
            let at = graph.places[longest.ends[0]].midpoint(graph.places[longest.ends[1]]);
            let length = run.iter().map(|(_, (link, ..))| link.length).sum();
            self.neck(NeckKind::Track(track.layer), track.layer, at, [track.width, length], amps)
        });
        necks.collect()
    }

    /// Each face of a sheet, with the current across it.
    fn faces<'p>(&self, placed: &'p Placed) -> impl Iterator<Item = (&'p Face, f64)> {
        let links = &self.network.graph.links[placed.links.clone()];
        placed.sheet.mesh.faces.iter().zip(links.iter().map(|link| self.amps(link)))
    }

    fn spoke_necks(&self, placed: &Placed) -> impl Iterator<Item = Neck> {
        let sheet = &placed.sheet;
        // By pad: the current, and by cell the width of the border across each axis.
        let mut borders = BTreeMap::<usize, (f64, BTreeMap<u32, [f64; 2]>)>::new();
        for (face, amps) in self.faces(placed) {
            for (end, sign) in [(0, 1.0), (1, -1.0)] {
                if sheet.mesh.cells[face.cells[end] as usize].area == 0.0
                    && let Ok(index) = sheet.contacts.binary_search_by_key(&face.cells[end], |contact| contact.0)
                {
                    let (total, cells) = borders.entry(sheet.contacts[index].1).or_default();
                    *total += sign * amps;
                    cells.entry(face.cells[1 - end]).or_default()[usize::from(face.axis)] += face.width;
                }
            }
        }
        borders.into_iter().map(move |(pad, (amps, cells))| {
            let width = sheet.length(cells.values().map(|[x, y]| maths::hypot(*x, *y)).sum());
            let kind = NeckKind::Spokes(sheet.layer, self.network.copper.pads[pad]);
            self.neck(kind, sheet.layer, self.network.graph.places[pad], [width, Nm::ZERO], amps.abs())
        })
    }

    fn fill_necks(&self, placed: &Placed) -> impl Iterator<Item = Neck> {
        let (sheet, cells) = (&placed.sheet, &placed.sheet.mesh.cells);
        let inner = |face: &Face| face.cells.iter().all(|&cell| cells[cell as usize].area > 0.0);
        let faces: Vec<_> = self.faces(placed).collect();
        let mut loaded: Vec<_> = (faces.iter().filter(|(face, _)| inner(face)))
            .map(|(face, amps)| (amps.abs() / maths::pow(face.width, SECTION_POWER), *face))
            .collect();
        if loaded.len() > FACES_SEARCHED {
            loaded.select_nth_unstable_by(FACES_SEARCHED, |a, b| b.0.total_cmp(&a.0));
        }
        loaded.into_iter().take(FACES_SEARCHED).filter_map(move |(_, face)| {
            let [start, end] = {
                let reach = Vec2::from_angle(f64::from(face.axis) * PI / 2.0) * cells[face.cells[0] as usize].side();
                // The narrowest place may lie within either cell.
                shortest_chord(&sheet.bitmap, (-4..=4).map(|step| face.middle + reach * f64::from(step) / 5.0))?
            };
            // The way from one centroid to the next can cut a corner, just beyond the chord's end.
            let [from, to] =
                [(start, end), (end, start)].map(|(tip, other)| beyond(&sheet.bitmap, tip, (tip - other).normalize()));
            let across = |(face, amps): &(&Face, f64)| {
                let [a, b] = face.cells.map(|cell| cells[cell as usize].centroid);
                let [side_a, side_b] = [a, b].map(|centroid| (end - start).cross(centroid - start) > 0.0);
                let crosses = side_a != side_b && (b - a).cross(from - a) * (b - a).cross(to - a) <= 0.0;
                crosses.then_some(if side_a { *amps } else { -amps })
            };
            let amps = faces.iter().filter_map(across).sum::<f64>().abs();
            let size = [(end - start).hypot(), neck_length(&sheet.bitmap, [start, end])].map(|side| sheet.length(side));
            Some(self.neck(
                NeckKind::Fill(sheet.layer),
                sheet.layer,
                sheet.bitmap.point(start.lerp(end, 0.5)),
                size,
                amps,
            ))
        })
    }
}

/// The ends of the copper on a line through a place, if they are under `most` pixels apart.
fn chord(bitmap: &Bitmap, at: Vec2, direction: Vec2, most: usize) -> Option<[Vec2; 2]> {
    let back = bitmap.run(at, -direction, most);
    let ahead = bitmap.run(at, direction, most - back);
    (1..most).contains(&(back + ahead)).then(|| [at - direction * back as f64, at + direction * ahead as f64])
}

/// Up to two tiles on from the end of a chord, short of any copper.
fn beyond(bitmap: &Bitmap, tip: Vec2, direction: Vec2) -> Vec2 {
    let places = (1..=2 * TILE).map(|step| tip + direction * step as f64);
    places.take_while(|&at| !bitmap.is_copper(at)).last().unwrap_or(tip)
}

/// Whether copper goes on at both sides of a chord, as it does not at one that cuts off a corner.
fn is_passage(bitmap: &Bitmap, [start, end]: [Vec2; 2]) -> bool {
    let (middle, width) = (start.lerp(end, 0.5), (end - start).hypot());
    let (onwards, reach) = ((end - start).turn_90() / width, (width as usize / 2).clamp(3, TILE));
    width * bitmap.pitch.f64() >= THINNEST_FILL.f64()
        && [onwards, -onwards].iter().all(|&way| bitmap.run(middle, way, reach) == reach)
}

fn shortest_chord(bitmap: &Bitmap, places: impl Iterator<Item = Vec2>) -> Option<[Vec2; 2]> {
    let directions = [0, 4, 2, 6, 1, 3, 5, 7].map(|step| Vec2::from_angle(f64::from(step) * PI / 8.0));
    let lines = places.flat_map(|at| directions.map(|direction| (at, direction)));
    lines.fold(None, |shortest, (at, direction)| {
        let most = shortest.map_or(WIDEST_NECK, |[a, b]: [Vec2; 2]| ((b - a).hypot() + 0.5) as usize);
        chord(bitmap, at, direction, most).filter(|&chord| is_passage(bitmap, chord)).or(shortest)
    })
}

/// How far copper goes on, at right angles to a chord, without growing much wider.
fn neck_length(bitmap: &Bitmap, [start, end]: [Vec2; 2]) -> f64 {
    let (middle, width, across) = (start.lerp(end, 0.5), (end - start).hypot(), (end - start).normalize());
    let stride = (width / 2.0).max(2.0);
    let is_narrow = |at: Vec2| chord(bitmap, at, across, (NECK_FLARE * width) as usize + 1).is_some();
    let strides = [stride, -stride].map(|stride| {
        let steps = 1..(LONGEST_NECK / stride.abs()) as usize;
        steps.take_while(|&step| is_narrow(middle + across.turn_90() * stride * step as f64)).count()
    });
    (strides[0] + strides[1] + 1) as f64 * stride
}
