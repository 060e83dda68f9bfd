//! A wiring as vertices and edges: what dangles, what hangs together, and where it branches.

use copperwave_board::{Copper, LayerId, LayerSet, Point, Track};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typed_index_collections::TiVec;

use crate::net::{Tie, Wiring, is_pinned};
use crate::params::plan::MOST_TRACKS_OF_DOG_BONE;

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(usize);

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self(index)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> Self {
                id.0
            }
        }
    };
}

index!(VertexId);
index!(
    /// All the copper from one fork or tie to the next. A via at a fork is a branch of its own.
    BranchId
);
index!(
    /// Terminals and copper that hang together.
    PieceId
);

/// The branch of each track and via of a wiring.
#[derive(Clone, Debug)]
pub struct Branches(Vec<BranchId>);

impl Branches {
    /// Of the wiring's copper at an index.
    pub fn of(&self, copper: usize) -> BranchId {
        self.0[copper]
    }

    /// In the order of the wiring's copper.
    pub fn iter(&self) -> impl Iterator<Item = BranchId> {
        self.0.iter().copied()
    }

    /// With an entry for every branch, and some to spare.
    pub fn table<T: Clone>(&self, value: T) -> TiVec<BranchId, T> {
        vec![value; self.0.len()].into()
    }
}

/// The piece of each terminal, track and via of a net.
#[derive(Clone, Debug)]
pub struct Pieces {
    terminals: usize,
    /// Those of the terminals, then those of the copper.
    labels: Vec<PieceId>,
}

impl Pieces {
    pub fn of_terminals(&self) -> &[PieceId] {
        &self.labels[..self.terminals]
    }

    pub fn of_copper(&self) -> &[PieceId] {
        &self.labels[self.terminals..]
    }

    /// With an entry for every piece, and some to spare.
    pub fn table<T: Clone>(&self, value: T) -> TiVec<PieceId, T> {
        vec![value; self.labels.len()].into()
    }
}

/// A place where tracks end. A via is one vertex for all its layers. Invariant: a net has one via at a place.
#[derive(Clone, Debug)]
pub struct Vertex {
    pub at: Point,
    /// Indices into the wiring's copper and ties.
    pub via: Option<usize>,
    pub tracks: SmallVec<[usize; 3]>,
    pub ties: SmallVec<[usize; 1]>,
}

/// Tracks of one layer and width, end to end, with nothing joining them between the ends.
#[derive(Clone, Debug)]
pub struct Run {
    pub sample: Track,
    pub points: Vec<Point>,
    pub tracks: Vec<usize>,
    /// The vertices of the first and the last point.
    pub ends: [VertexId; 2],
}

impl Run {
    /// Its tracks, each pointing along it.
    pub fn segments(&self) -> impl Iterator<Item = Track> + Clone {
        self.points.windows(2).map(|ends| Track { start: ends[0], end: ends[1], ..self.sample })
    }
}

pub struct Graph<'w> {
    wiring: &'w Wiring,
    pub vertices: TiVec<VertexId, Vertex>,
    /// For each track and via, the vertices of its ends.
    pub ends: Vec<[VertexId; 2]>,
}

impl<'w> Graph<'w> {
    pub fn new(wiring: &'w Wiring) -> Self {
        let vertices = TiVec::with_capacity(wiring.copper.len() + wiring.ties.len());
        let mut graph = Self { wiring, vertices, ends: vec![[VertexId(0); 2]; wiring.copper.len()] };
        let mut known = FxHashMap::<(Point, Option<LayerId>), VertexId>::default();
        known.reserve(wiring.copper.len() * 2);
        let mut vertex_at = |vertices: &mut TiVec<VertexId, Vertex>, at: Point, layer: Option<LayerId>| {
            let is_reached = |&vertex: &VertexId| {
                vertices[vertex].via.zip(layer).is_none_or(|(via, layer)| wiring.copper[via].layers().contains(layer))
            };
            known.get(&(at, None)).copied().filter(is_reached).unwrap_or_else(|| {
                *known.entry((at, layer)).or_insert_with(|| {
                    vertices.push_and_get_key(Vertex { at, via: None, tracks: SmallVec::new(), ties: SmallVec::new() })
                })
            })
        };
        for (index, copper) in wiring.copper.iter().enumerate() {
            if let Copper::Via(via) = copper {
                let vertex = vertex_at(&mut graph.vertices, via.at, None);
                graph.vertices[vertex].via = Some(index);
                graph.ends[index] = [vertex; 2];
            }
        }
        for (index, copper) in wiring.copper.iter().enumerate() {
            if let Copper::Track(track) = copper {
                graph.ends[index] =
                    [track.start, track.end].map(|at| vertex_at(&mut graph.vertices, at, Some(track.layer)));
                for vertex in graph.ends[index] {
                    graph.vertices[vertex].tracks.push(index);
                }
            }
        }
        for (index, tie) in wiring.ties.iter().enumerate() {
            let vertex = vertex_at(&mut graph.vertices, tie.at, Some(tie.layer));
            graph.vertices[vertex].ties.push(index);
        }
        graph
    }

    pub fn far_end(&self, track: usize, vertex: VertexId) -> VertexId {
        let [one, other] = self.ends[track];
        if vertex == one { other } else { one }
    }

    /// A pinned via at the end of a few pinned tracks from a terminal. It keeps its place while the rest comes and goes.
    fn is_dog_bone(&self, index: VertexId) -> bool {
        self.vertices[index].via.is_some_and(|via| is_pinned(self.wiring.copper[via].item()))
            && self.is_near_terminal(index, None, MOST_TRACKS_OF_DOG_BONE)
    }

    /// By at most so many pinned tracks on one layer, other than the one that led here.
    fn is_near_terminal(&self, index: VertexId, came_by: Option<usize>, tracks: u32) -> bool {
        let is_way = |&&track: &&usize| Some(track) != came_by && is_pinned(self.wiring.copper[track].item());
        self.vertices[index].tracks.iter().filter(is_way).any(|&track| {
            let far = self.far_end(track, index);
            let leads_on = tracks > 1 && self.vertices[far].via.is_none();
            !self.vertices[far].ties.is_empty() || (leads_on && self.is_near_terminal(far, Some(track), tracks - 1))
        })
    }

    /// Takes out tracks with a loose end, vias that join under two layers, and ties that hold nothing. Dog-bones stay.
    pub fn prune(&mut self) {
        let mut doubtful: Vec<_> = self.vertices.keys().collect();
        while let Some(index) = doubtful.pop() {
            let vertex = &self.vertices[index];
            if let ([track], []) = (&vertex.tracks[..], &vertex.ties[..])
                && !self.is_dog_bone(index)
            {
                let (track, far) = (*track, self.far_end(*track, index));
                self.vertices[index].tracks.clear();
                self.vertices[far].tracks.retain(|other| *other != track);
                doubtful.push(far);
            }
        }
        for index in self.vertices.keys() {
            if self.is_dog_bone(index) {
                continue;
            }
            let vertex = &mut self.vertices[index];
            let tied: LayerSet = vertex.ties.iter().map(|&tie| self.wiring.ties[tie].layer).collect();
            if vertex.tracks.iter().fold(tied, |used, &track| used | self.wiring.copper[track].layers()).len() < 2 {
                vertex.via = None;
            }
            if vertex.tracks.is_empty() && vertex.via.is_none() {
                vertex.ties.clear();
            }
        }
    }

    pub fn vias(&self) -> impl Iterator<Item = usize> + '_ {
        self.vertices.iter().filter_map(|vertex| vertex.via)
    }

    pub fn ties(&self) -> impl Iterator<Item = Tie> + '_ {
        self.vertices.iter().flat_map(|vertex| &vertex.ties).map(|&tie| self.wiring.ties[tie])
    }

    fn continues_run(&self, vertex: &Vertex) -> bool {
        let kind = |track: usize| (self.wiring.copper[track].radius(), is_pinned(self.wiring.copper[track].item()));
        vertex.via.is_none() && vertex.ties.is_empty() && matches!(vertex.tracks[..], [a, b] if kind(a) == kind(b))
    }

    /// Closed loops that touch nothing else are left out.
    pub fn runs(&self) -> Vec<Run> {
        let mut seen = vec![false; self.wiring.copper.len()];
        let mut runs = Vec::new();
        for (first, vertex) in self.vertices.iter_enumerated().filter(|(_, vertex)| !self.continues_run(vertex)) {
            for &start in &vertex.tracks {
                let Copper::Track(sample) = self.wiring.copper[start] else { continue };
                let mut run = Run { sample, points: vec![vertex.at], tracks: Vec::new(), ends: [first; 2] };
                let mut next = Some(start).filter(|&track| !seen[track]);
                while let Some(track) = next {
                    seen[track] = true;
                    run.ends[1] = self.far_end(track, run.ends[1]);
                    let reached = &self.vertices[run.ends[1]];
                    run.points.push(reached.at);
                    run.tracks.push(track);
                    next = self.continues_run(reached).then(|| reached.tracks[0] + reached.tracks[1] - track);
                }
                if !run.tracks.is_empty() {
                    runs.push(run);
                }
            }
        }
        runs
    }

    pub fn branches(&self) -> Branches {
        let mut sets = UnionFind::new(self.wiring.copper.len());
        for vertex in self.vertices.iter().filter(|vertex| vertex.tracks.len() + vertex.ties.len() == 2) {
            for other in vertex.tracks.iter().skip(1).chain(&vertex.via) {
                sets.union(*vertex.tracks.first().unwrap_or(other), *other);
            }
        }
        Branches(sets.into_labeling().into_iter().map(BranchId).collect())
    }

    /// For a net with so many terminals.
    pub fn pieces(&self, terminals: usize) -> Pieces {
        let mut sets = UnionFind::new(terminals + self.wiring.copper.len());
        for vertex in &self.vertices {
            let copper = vertex.tracks.iter().chain(&vertex.via).map(|index| terminals + index);
            let mut members = copper.chain(vertex.ties.iter().map(|&tie| self.wiring.ties[tie].terminal.0));
            if let Some(first) = members.next() {
                members.for_each(|member| _ = sets.union(first, member));
            }
        }
        Pieces { terminals, labels: sets.into_labeling().into_iter().map(PieceId).collect() }
    }
}
