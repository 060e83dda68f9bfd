//! The faults that count only in a project that makes errors of them.

use copperwave_board::{Board, Copper, Routing};
use copperwave_import::RaisedWarnings;
use copperwave_layout::{Layout, Owner, Peeler};
use copperwave_report::{Kind, Remark};

pub fn faults(board: &Board, routing: &Routing, raised: &RaisedWarnings) -> Vec<Remark> {
    let islands = routing.fills.iter().filter(|fill| raised.islands && fill.island).filter_map(|fill| {
        let (net, at) = (board.zone(fill.zone).net?, *fill.region.outer.first()?);
        let text = format!("the pour of {} keeps an island, at {at}", board.net(net).name);
        let remedy = Some("let the zone remove its islands".to_owned());
        Some(Remark { remedy, ..Remark::new(Kind::Fault, text) }.on_net(board, Some(net)).at(at))
    });
    let unchecked = raised.unchecked.iter().map(|check| Remark {
        remedy: Some("run KiCad's check".to_owned()),
        ..Remark::new(Kind::UncheckedRule, format!("the project makes an error of {check}, which is not checked"))
    });
    dead_ends(board, routing, raised).into_iter().chain(islands).chain(unchecked).collect()
}

fn dead_ends(board: &Board, routing: &Routing, raised: &RaisedWarnings) -> Vec<Remark> {
    if !raised.dangling_tracks && !raised.dangling_vias {
        return Vec::new();
    }
    let layout = Layout::routed(board, routing);
    let peeler = Peeler::new(&layout, &routing.fills);
    let ends = peeler.loose_ends(layout.added().map(|(id, _)| Owner::Added(id)));
    let faults = ends.into_iter().filter_map(|end| {
        let kind = match peeler.copper(end.owner)? {
            Copper::Track(_) if raised.dangling_tracks => "track",
            Copper::Via(_) if raised.dangling_vias => "via",
            _ => return None,
        };
        let text = format!("a new {kind} of {} leads nowhere, at {}", board.net(end.net).name, end.at);
        Some(Remark::new(Kind::Fault, text).on_net(board, Some(end.net)).at(end.at))
    });
    faults.collect()
}
