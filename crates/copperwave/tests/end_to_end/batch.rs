//! Folders of boards, and the options beside them.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, laborious_board, tracks_of};

const BATCH: &str = "route in --out-dir out --json";

fn column(boards: &[Value], key: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.replace('\\', "/"));
    boards.iter().map(|board| text(&board[key])).collect()
}

fn two_boards() -> Folder {
    let folder = Folder::new();
    folder.copy("timer", "in/a/board");
    folder.copy("pogo", "in/b/board");
    folder
}

#[test]
fn the_tree_is_mirrored_with_the_bytes_of_single_runs() {
    let folder = two_boards();
    for leftover in ["a/board-backups/old", "a/_autosave-board", "a/board.routed", ".history/board"] {
        folder.copy("timer", &format!("in/{leftover}"));
    }
    let boards = folder.run(BATCH).exits(0).boards();
    assert_eq!(column(&boards, "board"), ["a/board.kicad_pcb", "b/board.kicad_pcb"]);
    for name in ["a", "b"] {
        folder.run(&format!("route in/{name}/board.kicad_pcb -o {name}.kicad_pcb")).exits(0);
        assert!(
            folder.read(&format!("out/{name}/board.routed.kicad_pcb")) == folder.read(&format!("{name}.kicad_pcb"))
        );
    }
}

#[test]
fn files_projects_and_folders_mix_and_no_board_is_routed_twice() {
    let run = two_boards().run("route in/a/board.kicad_pro in/b in/a/../b/board.kicad_pcb --out-dir out --json");
    assert_eq!(column(&run.exits(0).boards(), "board"), ["a/board.kicad_pcb", "b/board.kicad_pcb"]);
}

#[test]
fn the_output_folder_may_lie_among_the_boards() {
    let folder = two_boards();
    folder.run("route in --out-dir in/out").exits(0);
    folder.run("route in --out-dir in/out").exits(0).says("2 boards: 2 finished, 0 unfinished, 0 failed (2 unchanged)");
}

#[test]
fn bad_boards_are_named_in_every_report_and_end_nothing() {
    let folder = two_boards();
    folder.write("in/empty.kicad_pcb", "");
    folder.write("in/truncated.kicad_pcb", &folder.read("in/a/board.kicad_pcb")[..3000]);
    let boards = folder.run(BATCH).exits(2).boards();
    assert_eq!(column(&boards, "verdict"), ["finished", "finished", "failed", "failed"]);
    for report in ["report.html", "report.json", "report.csv", "junit.xml"] {
        let text = folder.read(&format!("out/{report}"));
        assert!(text.contains("empty.kicad_pcb") && text.contains("truncated.kicad_pcb"), "{report}");
    }
}

#[test]
fn a_batch_needs_boards_and_a_folder_to_write_to() {
    let folder = two_boards();
    folder.write("none/notes.txt", "");
    folder.run("route none --out-dir out").refuses("no KiCad board was found");
    folder.run("route in").refuses("needs --out-dir");
    folder.run("route in mistyped --out-dir out").refuses("mistyped");
}

#[test]
fn a_second_run_routes_only_what_changed_and_keeps_the_verdicts() {
    let folder = two_boards();
    folder.copy("unfinishable/thermometer", "in/c");
    let skipped = |flags: &str| column(&folder.run(&format!("{BATCH}{flags}")).exits(1).boards(), "skipped").join(" ");
    assert_eq!(skipped(""), "false false false");
    assert_eq!(skipped(" --threads 1"), "true true true");
    folder.replace("in/a/board.kicad_pcb", "555 blinker", "555 flasher");
    folder.replace("in/b/board.kicad_pro", "\"track_width\": 0.3", "\"track_width\": 0.25");
    assert_eq!(skipped(""), "false false true");
    fs::remove_file(folder.path("out/a/board.routed.kicad_pcb")).unwrap();
    folder.write("out/.copperwave/c.json", "{");
    assert_eq!(skipped(""), "false true false");
    assert_eq!(skipped(" --seed 1"), "false false false");
}

#[test]
fn a_board_that_was_cut_short_is_routed_again() {
    let folder = Folder::new();
    folder.write("in/board.kicad_pcb", laborious_board());
    for _ in 0..2 {
        let boards = folder.run(&format!("{BATCH} --time-limit 0.01")).exits(1).boards();
        assert_eq!([column(&boards, "cut_short"), column(&boards, "skipped")], [["true"], ["false"]]);
    }
}

#[test]
fn the_nearest_options_file_applies_and_flags_win() {
    let folder = two_boards();
    folder.write("in/copperwave.toml", "\u{feff}nets = ['GND']\r\nwidth = ['GND=1mm']\r\ntime-limit = 60\r\n");
    folder.write("in/b/copperwave.toml", "nets = ['GND']\nwidth = ['GND=0.5mm']\n");
    let widths = || {
        ["a", "b"].map(|name| {
            let board = folder.board(&format!("out/{name}/board.routed.kicad_pcb"));
            assert_eq!(board.tracks, tracks_of(&board, "GND"));
            board.tracks.iter().map(|track| track.width).max().unwrap().mm()
        })
    };
    folder.run(BATCH).exits(0);
    assert_eq!(widths(), [1.0, 0.5]);
    folder.run(&format!("{BATCH} --width GND=0.6mm")).exits(0);
    assert_eq!(widths(), [0.6, 0.6]);
}

#[test]
fn a_misspelt_option_is_an_error_with_its_line() {
    let folder = Folder::with("timer");
    folder.write("copperwave.toml", "seed = 3\ntime_limit = 10\n");
    folder.run("route board.kicad_pcb").refuses("copperwave.toml:2: unknown field `time_limit`");
}
