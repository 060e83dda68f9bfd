//! Packs a trace of the two waves for the page.

use copperwave_board::Nm;
use copperwave_pipeline::Trace;
use serde_json::{Value, json};

use crate::host::Host;

/// Writes the part `blocked`, a byte for each cell, and for each wave its cells and their costs, as 32-bit numbers.
pub fn send(host: &dyn Host, trace: &Trace) -> Value {
    host.write("blocked", &trace.blocked.iter().map(|&blocked| u8::from(blocked)).collect::<Vec<_>>());
    for (part, spread) in [("breadthFirst", &trace.breadth_first), ("leastCost", &trace.least_cost)] {
        host.write(
            part,
            &spread.cells.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>(),
        );
    }
    json!({
        "columns": trace.columns,
        "rows": trace.rows,
        "origin": [Nm(trace.origin.x).mm(), Nm(trace.origin.y).mm()],
        "pitch": trace.pitch.mm(),
        "paths": { "breadthFirst": trace.breadth_first.path, "leastCost": trace.least_cost.path },
    })
}
