//! Finds roughly where a connection can go with the fewest links, so that the wave need only search along that way.
//!
//! A link is worth so long a detour that a wave prices every cell in reach before it lays one. Which cells are in
//! reach is much quicker to learn by a plain flood from each end. Where the two do not meet, straight lines from the
//! shore of one show where a link would land.

use copperwave_board::LayerId;
use copperwave_core::params::STEP;
use copperwave_core::wave::{BLOCKED, NO_HEADING};
use copperwave_grid::{Size, Window};
use rustc_hash::FxHashMap;

/// How many cells to either side of the way the wave may stray.
const LEEWAY: u16 = 3;

/// The cells that one flood takes before it is the other's turn.
const TURN: usize = 64;

/// A site's mark is one of the first two. Or it is the side of its flood, 1 or 2, plus [`PER_STEP`] for each step from
/// where that began.
const UNSEEN: u32 = 0;
const BORDER: u32 = 3;
const SIDE: u32 = 3;
const PER_STEP: u32 = 4;

/// Level and upright first, which keeps a way that is read back from weaving.
const PLAINEST_FIRST: [usize; 8] = [0, 2, 4, 6, 1, 3, 5, 7];

/// What one net may do at each site of the lattice.
pub trait Terrain {
    fn admits_track(&self, site: usize, heading: usize) -> bool;

    /// The price of a step of a link into the site, or [`BLOCKED`].
    fn link_step(&self, site: usize, heading: usize) -> u32;

    /// The surcharge for the end of a link, or [`BLOCKED`].
    fn link_end(&self, site: usize) -> u32;
}

/// Where the wave may go.
pub struct Corridor {
    /// By site.
    pub tracks: Vec<bool>,
    pub links: Vec<[usize; 2]>,
    size: Size,
}

impl Corridor {
    fn open_around(&mut self, site: usize) {
        let (node, Size { columns, rows, .. }) = (self.size.node(site), self.size);
        let near = |at: u16, count: usize| at.saturating_sub(LEEWAY)..(count as u16).min(at + LEEWAY + 1);
        for row in near(node.row, rows) {
            self.size.runs(node.layer, row, near(node.column, columns)).for_each(|run| self.tracks[run].fill(true));
        }
    }
}

struct Flood {
    side: u32,
    /// In the order in which they were reached. Those from `spread` on have not had their turn.
    sites: Vec<usize>,
    spread: usize,
}

impl Flood {
    fn has_ended(&self) -> bool {
        self.spread == self.sites.len()
    }
}

pub struct Scout<'t, T> {
    terrain: &'t T,
    size: Size,
    marks: Vec<u32>,
    /// From the far end of each link that a flood went on from, to its near end.
    links: FxHashMap<usize, usize>,
    /// Sites looked at.
    pub work: u64,
}

impl<'t, T: Terrain> Scout<'t, T> {
    /// Invariant: `window` lies within [`Size::interior`].
    pub fn new(terrain: &'t T, size: Size, window: Window) -> Self {
        let mut marks = vec![BORDER; size.sites()];
        for row in window.top..=window.bottom {
            size.runs(LayerId(0), row, window.left..window.right + 1).for_each(|run| marks[run].fill(UNSEEN));
        }
        Self { terrain, size, marks, links: FxHashMap::default(), work: 0 }
    }

    /// From any of one set of sites to any of the other.
    pub fn corridor(&mut self, ends: [Vec<usize>; 2], most_links: usize) -> Option<Corridor> {
        let [mut near, mut far] = [1, 2].map(|side| Flood { side, sites: Vec::new(), spread: 0 });
        for (flood, sites) in [&mut near, &mut far].into_iter().zip(ends) {
            for site in sites.into_iter().filter(|&site| self.terrain.admits_track(site, NO_HEADING)) {
                if self.mark(flood, site, flood.side) {
                    return Some(self.through([site, site], false));
                }
            }
        }
        while !near.has_ended() {
            std::mem::swap(&mut near, &mut far);
            if let Some(meeting) = self.spread(&mut near, TURN) {
                return Some(self.through(meeting, false));
            }
        }
        let mut shore = 0;
        for links in 1..=most_links {
            for flood in [&mut far, &mut near] {
                if let Some(meeting) = self.spread(flood, usize::MAX) {
                    return Some(self.through(meeting, false));
                }
            }
            let mut landings = Vec::new();
            if let Some(link) =
                self.best_link(&near.sites[shore..], far.side, (links < most_links).then_some(&mut landings))
            {
                return Some(self.through(link, true));
            }
            shore = near.sites.len();
            for [from, to] in landings {
                self.mark(&mut near, to, SIDE ^ far.side);
                self.links.entry(to).or_insert(from);
            }
        }
        None
    }

    /// Returns whether the other flood has the site.
    fn mark(&mut self, flood: &mut Flood, site: usize, mark: u32) -> bool {
        if self.marks[site] == UNSEEN {
            self.marks[site] = mark;
            flood.sites.push(site);
        }
        self.marks[site] & SIDE == SIDE ^ flood.side
    }

    /// Returns the two sites at which it meets the other flood, if it does.
    fn spread(&mut self, flood: &mut Flood, most_sites: usize) -> Option<[usize; 2]> {
        for _ in 0..most_sites {
            let site = *flood.sites.get(flood.spread)?;
            flood.spread += 1;
            self.work += 1;
            let onwards = self.marks[site] + PER_STEP;
            for heading in 0..8 {
                let next = self.size.beside(site, heading);
                let is_new = self.marks[next] & flood.side == 0;
                if is_new && self.terrain.admits_track(next, heading) && self.mark(flood, next, onwards) {
                    return Some([site, next]);
                }
            }
        }
        None
    }

    /// The link from `shore` to the flood of `side` that makes the cheapest way. `landings` gets those that end where
    /// neither flood has been.
    fn best_link(
        &mut self,
        shore: &[usize],
        side: u32,
        mut landings: Option<&mut Vec<[usize; 2]>>,
    ) -> Option<[usize; 2]> {
        let terrain = self.terrain;
        let mut is_start = vec![false; self.marks.len()];
        shore.iter().for_each(|&site| is_start[site] = terrain.link_end(site) < BLOCKED);
        let price_at = |site: usize| self.marks[site] / PER_STEP * STEP + terrain.link_end(site);
        let (mut best, mut work) = ((BLOCKED, None), shore.len() as u64);
        for (&from, heading) in
            shore.iter().filter(|&&site| is_start[site]).flat_map(|site| (0..8).map(move |it| (site, it)))
        {
            let (mut to, mut price, mut last_landing) = (self.size.beside(from, heading), None, from);
            // A link that passes another start is never the shortest.
            while !is_start[to] && self.marks[to] != BORDER {
                let so_far = *price.get_or_insert_with(|| price_at(from)) + terrain.link_step(to, heading);
                if so_far >= best.0 {
                    break;
                }
                if self.marks[to] & SIDE == side && so_far + price_at(to) < best.0 {
                    best = (so_far + price_at(to), Some([from, to]));
                } else if let Some(landings) = landings.as_mut().filter(|_| self.marks[to] == UNSEEN)
                    && terrain.link_end(to) < BLOCKED
                    && terrain.admits_track(to, NO_HEADING)
                {
                    // The flood will go on from the first of a row of landings, so a longer link gains nothing.
                    let is_first = last_landing == from || self.size.beside(last_landing, heading) != to;
                    landings.extend(is_first.then_some([from, to]));
                    last_landing = to;
                }
                (to, price, work) = (self.size.beside(to, heading), Some(so_far), work + 1);
            }
        }
        self.work += work;
        best.1
    }

    /// Reads the way back from a site of each flood. The two are neighbours, or the ends of a link.
    fn through(&self, middle: [usize; 2], is_link: bool) -> Corridor {
        let mut corridor = Corridor { tracks: vec![false; self.marks.len()], links: Vec::new(), size: self.size };
        let mut links = Vec::from_iter(is_link.then_some(middle));
        let mut earlier = |&site: &usize| match self.marks[site].checked_sub(PER_STEP) {
            Some(mark) => PLAINEST_FIRST.into_iter().find_map(|heading| {
                let before = self.size.beside(site, heading ^ 4);
                (self.marks[before] == mark && self.terrain.admits_track(site, heading)).then_some(before)
            }),
            None => self.links.get(&site).copied().inspect(|&from| links.push([from, site])),
        };
        for end in middle {
            std::iter::successors(Some(end), &mut earlier).for_each(|site| corridor.open_around(site));
        }
        Corridor { links, ..corridor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { columns: 60, rows: 20, layers: 1 };

    fn site(row: u16, column: u16) -> usize {
        SIZE.site(copperwave_grid::Node { layer: LayerId(0), row, column })
    }

    fn column(site: usize) -> usize {
        SIZE.node(site).column.into()
    }

    /// Columns that tracks cannot cross but on the row `gate`, and a column that links cannot cross.
    struct Walls {
        columns: &'static [usize],
        gate: usize,
        body: usize,
    }

    impl Terrain for Walls {
        fn admits_track(&self, site: usize, _heading: usize) -> bool {
            !self.columns.contains(&column(site)) || usize::from(SIZE.node(site).row) == self.gate
        }

        fn link_step(&self, site: usize, heading: usize) -> u32 {
            if column(site) == self.body { BLOCKED } else { 50 + 50 * (heading as u32 % 2) }
        }

        fn link_end(&self, site: usize) -> u32 {
            if self.columns.contains(&column(site)) { BLOCKED } else { 0 }
        }
    }

    fn scouted(walls: &Walls, most_links: usize) -> Option<Corridor> {
        Scout::new(walls, SIZE, SIZE.interior()).corridor([3, 56].map(|end| vec![site(10, end)]), most_links)
    }

    fn spans(corridor: &Corridor) -> Vec<[usize; 2]> {
        let columns = |&[a, b]: &[usize; 2]| [a.min(b), a.max(b)].map(column);
        let mut spans: Vec<_> = corridor.links.iter().map(columns).collect();
        spans.sort_unstable();
        spans
    }

    #[test]
    fn a_detour_is_taken_before_a_link() {
        let corridor = scouted(&Walls { columns: &[30], gate: 2, body: 0 }, 1).unwrap();
        assert!(corridor.links.is_empty());
        assert!([site(10, 3), site(2, 30), site(10, 56)].iter().all(|&site| corridor.tracks[site]));
        assert!(!corridor.tracks[site(10, 30)]);
    }

    #[test]
    fn one_link_spans_two_walls_unless_a_body_stands_between_them() {
        let walls = |body| Walls { columns: &[20, 40], gate: 0, body };
        assert!(scouted(&walls(0), 0).is_none());
        assert_eq!(spans(&scouted(&walls(0), 2).unwrap()), [[19, 41]]);
        assert!(scouted(&walls(30), 1).is_none());
        assert_eq!(spans(&scouted(&walls(30), 2).unwrap()), [[19, 21], [39, 41]]);
    }
}
