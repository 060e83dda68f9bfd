//! What goes to stdout and stderr.

use crate::support::{Folder, PROGRAM, Run};

#[test]
fn results_go_to_stdout_and_logs_to_stderr_on_request() {
    let folder = Folder::with("timer");
    let plain = folder.run("route board.kicad_pcb").exits(0).says("25 of 25 connections");
    assert_eq!((plain.stdout.lines().count(), plain.stderr.as_str()), (2, ""));
    let quiet = folder.run("route board.kicad_pcb -q").exits(0);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    let by_variable = Run::of(folder.command(PROGRAM).args(["route", "board.kicad_pcb"]).env("RUST_LOG", "info"));
    for run in [folder.run("route board.kicad_pcb -v"), by_variable] {
        assert!(run.stderr.contains("INFO") && !run.stdout.contains("INFO") && !run.stderr.contains('\u{1b}'));
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_output_nor_the_exit_code() {
    let folder = Folder::with("unfinishable/thermometer");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(folder.command(PROGRAM).args(["route", "board.kicad_pcb"]).stdout(writer)).exits(1);
    assert_eq!(run.stderr, "");
    assert!(folder.path("board.routed.kicad_pcb").exists());
}

#[test]
fn names_cannot_steer_the_terminal() {
    let folder = Folder::with("unfinishable/thermometer");
    folder.replace("board.kicad_pcb", "/SENSE", "\\x1b[2J");
    assert!(!folder.run("route board.kicad_pcb").exits(1).says("[2J").stdout.contains('\u{1b}'));
}

#[test]
fn help_completions_and_the_man_page_know_the_flags() {
    let folder = Folder::new();
    folder.run("--help").exits(0).says("Examples:").says("Exit codes:");
    folder.run("route --help").exits(0).says("Examples:").says("--skip-nets");
    folder.run("completions bash").exits(0).says("--skip-nets");
    folder.run("man").exits(0).says(".TH copperwave 1").says(r"\-\-skip\-nets");
    folder.run("route board.kicad_pcb --time-limit nan").refuses("seconds above 0");
    folder.run("route board.kicad_pcb --in-place -o other.kicad_pcb").refuses("cannot be used with");
}
