//! The copper on the way from one pad to another, which custom rules name by `fromTo`.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use copperwave_board::rules::{Identity, Paths, Truth};
use copperwave_board::{Board, NetId};

use crate::connectivity::later_touching;
use crate::{Layout, Owner};

/// For each item of a net, those that it touches.
type Neighbours = BTreeMap<Owner, Vec<Owner>>;

/// For each item of a net, the least of all that it is joined to.
type Components = BTreeMap<Owner, Owner>;

impl Layout<'_> {
    /// The board with its rules told which copper of this layout is on their paths; `None` if they name none.
    pub fn board_with_paths(&self) -> Option<Board> {
        let mut board = Some(self.board()).filter(|board| !board.rules.custom.paths.is_empty())?.clone();
        let mut by_net = BTreeMap::new();
        for paths in &mut board.rules.custom.paths {
            paths.members = Some(self.members(paths, &mut by_net));
        }
        Some(board)
    }

    /// This layout's added copper on another copy of its board.
    pub fn moved_to<'o>(&self, board: &'o Board) -> Layout<'o> {
        let mut layout = Layout::new(board);
        self.added().for_each(|(_, copper)| _ = layout.add(*copper));
        layout
    }

    /// Which way KiCad takes hangs on the order of items in its memory, so only what every way needs is surely on it.
    fn members(
        &self,
        paths: &Paths,
        by_net: &mut BTreeMap<NetId, (Neighbours, Components)>,
    ) -> HashMap<Identity, Truth> {
        let (board, mut members) = (self.board(), HashMap::new());
        for (first, lasts) in &paths.ends {
            let Some(net) = board.pad(*first).net else { continue };
            let (neighbours, components) = &*by_net.entry(net).or_insert_with(|| with_components(self.neighbours(net)));
            let Some(component) = components.get(&Owner::Pad(*first)) else { continue };
            let mut joined = lasts.iter().filter(|&&last| components.get(&Owner::Pad(last)) == Some(component));
            let (Some(&last), None) = (joined.next(), joined.next()) else { continue };
            let Some(shortest) = way(neighbours, Owner::Pad(*first), Owner::Pad(last), None) else { continue };
            let mut note = |owner: Owner, truth: Truth| {
                let known = members.entry(Identity::of(self.item(owner))).or_insert(truth);
                *known = truth.max(*known);
            };
            let (from, to) = (shortest[shortest.len() - 1], shortest[0]);
            // A way through a fill can take in any of the net's copper.
            if board.zones.iter().any(|zone| zone.net == Some(net)) {
                neighbours.keys().for_each(|&owner| note(owner, Truth::Maybe));
                continue;
            }
            // It never goes by the first track of a branch, which only touches the corner that it leaves from.
            let possible = on_some_way(neighbours, [from, to]);
            let is_branch = |owner: &Owner| {
                let near: Vec<_> = neighbours[owner].iter().filter(|other| possible.contains(other)).collect();
                near.iter()
                    .all(|&one| *one != to && near.iter().all(|&other| one == other || neighbours[one].contains(other)))
            };
            possible.iter().filter(|owner| !is_branch(owner)).for_each(|&owner| note(owner, Truth::Maybe));
            let is_needed = |&owner: &Owner| owner == from || way(neighbours, from, to, Some(owner)).is_none();
            shortest.into_iter().filter(is_needed).for_each(|owner| note(owner, Truth::Yes));
        }
        members
    }

    fn neighbours(&self, net: NetId) -> Neighbours {
        let mut neighbours = Neighbours::new();
        for [one, other] in
            self.parts().filter(|part| part.net == Some(net)).flat_map(|part| later_touching(self, part))
        {
            neighbours.entry(one).or_default().push(other);
            neighbours.entry(other).or_default().push(one);
        }
        neighbours
    }
}

/// The items on any way between two: those that no single item cuts off from both.
fn on_some_way(neighbours: &Neighbours, ends: [Owner; 2]) -> BTreeSet<Owner> {
    let reached_without = |avoided: Owner| {
        let (mut reached, mut waiting) = (BTreeSet::from([avoided]), ends.to_vec());
        while let Some(owner) = waiting.pop() {
            if reached.insert(owner) {
                waiting.extend(&neighbours[&owner]);
            }
        }
        reached
    };
    neighbours.keys().copied().map(reached_without).reduce(|one, other| &one & &other).unwrap_or_default()
}

/// The fewest items that lead from one to another, the last first.
fn way(neighbours: &Neighbours, from: Owner, to: Owner, avoided: Option<Owner>) -> Option<Vec<Owner>> {
    let (mut came_from, mut waiting) = (BTreeMap::from([(from, None)]), VecDeque::from([from]));
    while let Some(owner) = waiting.pop_front() {
        if owner == to {
            return Some(std::iter::successors(Some(to), |owner| came_from[owner]).collect());
        }
        for &next in neighbours.get(&owner).into_iter().flatten().filter(|&&next| Some(next) != avoided) {
            came_from.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                Some(owner)
            });
        }
    }
    None
}

fn with_components(neighbours: Neighbours) -> (Neighbours, Components) {
    let mut components = Components::new();
    for &least in neighbours.keys() {
        let mut due = vec![least];
        while let Some(owner) = due.pop() {
            if let Entry::Vacant(vacant) = components.entry(owner) {
                vacant.insert(least);
                due.extend(&neighbours[&owner]);
            }
        }
    }
    (neighbours, components)
}
