//! The text of tracks and vias.

use copperwave_board::{LayerId, Track, Via, ViaKind};

use crate::ids::Ids;
use crate::style::{Style, point};

pub(crate) fn write_track(out: &mut String, style: &Style, ids: &mut Ids, track: &Track) {
    let mut fields = vec![point("start", track.start)];
    fields.extend(track.mid.map(|mid| point("mid", mid)));
    fields.extend([
        point("end", track.end),
        format!("(width {})", track.width),
        format!("(layer {})", style.layer(track.layer)),
        style.net(track.net),
    ]);
    style.write_item(out, ids, if track.mid.is_some() { "(arc" } else { "(segment" }, fields);
}

pub(crate) fn write_via(out: &mut String, style: &Style, ids: &mut Ids, via: &Via) {
    let [top, bottom] = [via.layers.iter().next(), via.layers.iter().last()].map(|end| end.unwrap_or(LayerId(0)));
    let fields = vec![
        point("at", via.at),
        format!("(size {})", via.diameter),
        format!("(drill {})", via.drill),
        format!("(layers {} {})", style.layer(top), style.layer(bottom)),
        style.net(via.net),
    ];
    let head = match via.kind {
        ViaKind::Through => "(via",
        ViaKind::Buried if style.dialect.names_nets() => "(via buried",
        ViaKind::Blind | ViaKind::Buried => "(via blind",
        ViaKind::Micro => "(via micro",
    };
    style.write_item(out, ids, head, fields);
}
