//! The places at which a pair calls: a connector, a protection part, two resistors in series, a chip.

use copperwave_board::{Board, Nm, PadId, Point};

/// Pads of the two nets that are further apart than this have nothing to do with each other.
const WIDEST_PORT: Nm = Nm::from_um(5500);

/// Between stations that are nearer than this, the tracks would part again as soon as they had met.
const SHORTEST_STRETCH: Nm = Nm::from_um(2800);

/// A pad of each net, side by side.
pub type PadPair = [PadId; 2];

/// A USB-C receptacle has three ports, and a part that the signal flows through has two.
#[derive(Clone, Debug)]
pub struct Station {
    pub ports: Vec<PadPair>,
}

impl Station {
    /// Whether the pad is on one of the station's parts.
    pub fn holds(&self, board: &Board, pad: PadId) -> bool {
        self.ports[0].iter().any(|&own| board.pad(own).footprint == board.pad(pad).footprint)
    }

    /// Whether it has a row of four pads of the two nets in turn, as a USB-C receptacle does.
    pub fn alternates(&self) -> bool {
        self.ports.len() == 3
    }

    /// The pads at which the signal may really come in: for each way round that a plug fits, those of each net.
    pub fn inlets(&self) -> Vec<[Vec<PadId>; 2]> {
        let pads = [0, 1].map(|half| Vec::from_iter(self.ports.iter().map(|port| port[half])));
        let is_shared = |port: &PadPair, half: usize| pads[half].iter().filter(|&&pad| pad == port[half]).count() == 2;
        let middle = self.ports.iter().find(|port| self.alternates() && is_shared(port, 0) && is_shared(port, 1));
        let Some(&middle) = middle else { return vec![pads] };
        let outer = [0, 1].map(|half| Vec::from_iter(pads[half].iter().copied().filter(|&pad| pad != middle[half])));
        vec![middle.map(|pad| vec![pad]), outer]
    }

    pub fn distance(&self, board: &Board, other: &Self) -> Nm {
        let gaps = self.ports.iter().flat_map(|&own| {
            other.ports.iter().map(move |&theirs| Nm::round(centre(board, own).distance(centre(board, theirs))))
        });
        gaps.min().unwrap_or_default()
    }
}

pub fn centre(board: &Board, port: PadPair) -> Point {
    board.pad(port[0]).position.midpoint(board.pad(port[1]).position)
}

/// `pads` are those of each net.
pub fn stations(board: &Board, pads: [&[PadId]; 2]) -> Vec<Station> {
    let span = |port: &PadPair| board.pad(port[0]).position.distance(board.pad(port[1]).position);
    let parts = |port: &PadPair| port.map(|pad| board.pad(pad).footprint);
    let mut ports: Vec<PadPair> =
        pads[0].iter().flat_map(|&one| pads[1].iter().map(move |&other| [one, other])).collect();
    ports.retain(|port| span(port) <= WIDEST_PORT.f64());
    ports.sort_by_key(|port| (parts(port)[0] != parts(port)[1], span(port) as i64));
    let mut stations: Vec<Station> = Vec::new();
    for port in ports {
        match stations.iter_mut().find(|station| port.iter().any(|&pad| station.holds(board, pad))) {
            None => stations.push(Station { ports: vec![port] }),
            Some(station)
                if parts(&station.ports[0]) == parts(&port) && span(&port) < span(&station.ports[0]) * 1.2 =>
            {
                station.ports.push(port);
            }
            Some(_) => {}
        }
    }
    stations
}

/// The edges of the shortest tree over the stations that are long enough to couple, the longest first.
pub fn stretches(board: &Board, stations: &[Station]) -> Vec<[usize; 2]> {
    let mut edges: Vec<_> = (0..stations.len())
        .flat_map(|to| (0..to).map(move |from| (stations[from].distance(board, &stations[to]), [from, to])))
        .collect();
    edges.sort_unstable();
    let mut joined = petgraph::unionfind::UnionFind::new(stations.len());
    edges.retain(|&(length, [from, to])| joined.union(from, to) && length >= SHORTEST_STRETCH);
    edges.into_iter().rev().map(|(_, ends)| ends).collect()
}
