//! New copper that leads nowhere, for the projects that make an error of it.

use copperwave_board::{Board, Routing};
use copperwave_import::DanglingErrors;
use copperwave_layout::{Layout, Owner};
use copperwave_report::{Kind, Remark};

use crate::repair::Peeler;

pub fn faults(board: &Board, routing: &Routing, errors: DanglingErrors) -> Vec<Remark> {
    if errors == DanglingErrors::default() {
        return Vec::new();
    }
    let mut routed = board.clone();
    routed.tracks.extend(&routing.tracks);
    routed.vias.extend(&routing.vias);
    let layout = Layout::new(&routed);
    let ends = Peeler::new(&layout, &routing.fills).loose_ends();
    let faults = ends.into_iter().filter_map(|end| {
        let kind = match end.owner {
            Owner::Track(index) if errors.tracks && index as usize >= board.tracks.len() => "track",
            Owner::Via(index) if errors.vias && index as usize >= board.vias.len() => "via",
            _ => return None,
        };
        let text = format!("a new {kind} of {} leads nowhere, at {}", board.net(end.net).name, end.at);
        Some(Remark::new(Kind::Fault, text).on_net(board, Some(end.net)).at(end.at))
    });
    faults.collect()
}
