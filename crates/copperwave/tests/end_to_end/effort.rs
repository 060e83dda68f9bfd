//! The cells that waves expand are the same on every machine, so they can hold speed where a clock could not.

use crate::support::Folder;

/// In thousands.
const RECORDS: [(&str, u64); 5] =
    [("microcontroller", 346), ("four-layer", 608), ("bga", 345), ("keyboard", 447), ("power/motor-driver", 171)];

#[test]
fn no_fixture_takes_a_fifth_more_cells_than_its_record() {
    let thousands = |fixture: &str| {
        let log = Folder::with(fixture).run("route board.kicad_pcb -v").exits(0).stderr;
        let (_, rest) = log.split_once("routed after").and_then(|(_, rest)| rest.split_once(" and ")).unwrap();
        rest.split(' ').next().unwrap().parse::<u64>().unwrap() / 1000
    };
    let now = RECORDS.map(|(fixture, _)| (fixture, thousands(fixture)));
    assert!(now.iter().zip(RECORDS).all(|(now, (_, record))| now.1 * 5 <= record * 6), "{now:?}");
}
