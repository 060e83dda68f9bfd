//! Ordinary files and paths, and that nothing is ever lost.

use std::fs;

use copperwave::{Error, Options, Watch};

use crate::support::{Folder, PROGRAM, Run};

#[test]
fn the_rule_files_are_copied_beside_the_output() {
    let folder = Folder::with("timer");
    folder.write("board.kicad_dru", "(version 1)\n");
    folder.run("route board.kicad_pro -o new/v1.2.kicad_pcb").exits(0);
    assert_eq!(folder.list("new"), ["v1.2.kicad_dru", "v1.2.kicad_pcb", "v1.2.kicad_pro"]);
    assert_eq!(folder.read("new/v1.2.kicad_pro"), folder.read("board.kicad_pro"));
    assert_eq!(folder.read("new/v1.2.kicad_dru"), "(version 1)\n");
}

#[test]
fn each_replaced_file_gets_a_backup_of_its_own() {
    let folder = Folder::with("timer");
    for (number, old) in ["first", "second"].into_iter().enumerate() {
        folder.write("other.kicad_pcb", old);
        folder.write("other.kicad_pro", "another project");
        folder.run("route board.kicad_pcb -o other.kicad_pcb").exits(0).says("Kept the old file as other-backups");
        assert_eq!(folder.read(&format!("other-backups/other-00{}.kicad_pcb", number + 1)), old);
        assert_eq!(folder.read(&format!("other-backups/other-00{}.kicad_pro", number + 1)), "another project");
    }
    folder.run("route board.kicad_pcb -o other.kicad_pcb").exits(0);
    assert_eq!(folder.list("other-backups").len(), 4, "equal bytes need no backup");
}

#[test]
fn rule_files_that_the_input_lacks_are_left_and_named() {
    let folder = Folder::with("timer");
    folder.write("other.kicad_dru", "(version 1)");
    folder
        .run("route board.kicad_pcb -o other.kicad_pcb")
        .exits(0)
        .says("KiCad will judge the output by other.kicad_dru");
    assert_eq!(folder.read("other.kicad_dru"), "(version 1)");
}

#[test]
fn in_place_keeps_the_input_as_a_backup() {
    let folder = Folder::with("timer");
    let input = folder.read("board.kicad_pcb");
    folder.run("route board.kicad_pcb --in-place").exits(0);
    assert_eq!(folder.list("."), ["board-backups", "board.kicad_pcb", "board.kicad_pro"]);
    assert_eq!(folder.read("board-backups/board-001.kicad_pcb"), input);
    folder.run("check board.kicad_pcb").exits(0);
}

#[test]
fn a_board_that_kicad_has_open_is_read_but_not_replaced() {
    let folder = Folder::with("timer");
    folder.write("~board.kicad_pcb.lck", "{}");
    let input = folder.read("board.kicad_pcb");
    folder.run("route board.kicad_pcb --in-place").refuses("KiCad has board.kicad_pcb open");
    assert_eq!(folder.read("board.kicad_pcb"), input);
    folder.run("route board.kicad_pcb").exits(0);
}

#[test]
fn a_board_that_is_saved_or_opened_during_the_run_is_not_replaced() {
    let run_while_writing = |name: &str| {
        let folder = Folder::with("timer");
        let watch = Watch { progress: Some(&|_| folder.write(name, "new")), ..Watch::default() };
        let board = folder.path("board.kicad_pcb");
        let error = copperwave::route_file(&board, &board, &Options::default(), watch).unwrap_err();
        assert!(!folder.read("board.kicad_pcb").contains("(segment"));
        assert!(folder.list(".").iter().all(|name| name.contains("board.kicad_p")), "nothing is left behind");
        error
    };
    assert!(matches!(run_while_writing("board.kicad_pcb"), Error::ChangedMeanwhile(_)));
    assert!(matches!(run_while_writing("~board.kicad_pcb.lck"), Error::OpenInKicad { .. }));
}

#[test]
fn an_unreadable_board_gets_one_message_and_no_output() {
    let folder = Folder::with("timer");
    folder.write("board.kicad_pcb", &folder.read("board.kicad_pcb")[..3000]);
    folder.write("sheet.kicad_sch", "(kicad_sch (version 20231120))");
    let run = folder.run("route board.kicad_pcb").refuses("copperwave: board.kicad_pcb:");
    assert_eq!((run.stderr.lines().count(), run.stdout.as_str()), (1, ""));
    folder.run("route sheet.kicad_sch").refuses("schematic");
    folder.run("route missing.kicad_pcb").refuses("missing.kicad_pcb: cannot read");
    folder.run("route board.kicad_pcb -o board.kicad_pro").refuses("must be named NAME.kicad_pcb");
    assert_eq!(folder.list("."), ["board.kicad_pcb", "board.kicad_pro", "sheet.kicad_sch"]);
}

#[test]
fn files_as_people_save_and_name_them_give_the_same_routing() {
    let folder = Folder::with("timer");
    folder.run("route board.kicad_pcb").exits(0);
    let (clean, expected) = (folder.read("board.kicad_pcb"), folder.board("board.routed.kicad_pcb").tracks);
    let variants = [
        ("crlf", "kicad_pcb", clean.replace('\n', "\r\n")),
        ("marked", "kicad_pcb", format!("\u{feff}{clean}")),
        ("spaced", "kicad_pcb", clean.replace(") (", ")\n\t(")),
        ("LOUD", "KICAD_PCB", clean.clone()),
        ("my boards/Plättchen 基板 v1.2", "kicad_pcb", clean.clone()),
    ];
    for (stem, extension, text) in variants {
        folder.write(&format!("{stem}.{extension}"), text);
        folder.write(&format!("{stem}.kicad_pro"), folder.read("board.kicad_pro"));
        Run::of(folder.command(PROGRAM).args(["route", &format!("{stem}.{extension}")])).exits(0);
        let output = format!("{stem}.routed.kicad_pcb");
        assert_eq!(folder.board(&output).tracks, expected, "{stem}");
        assert!(folder.read(&output).starts_with("(kicad_pcb"), "{stem}");
    }
}

#[test]
fn a_read_only_board_is_routed_but_not_replaced() {
    let folder = Folder::with("timer");
    for path in ["board.kicad_pcb", "board.kicad_pro"].map(|name| folder.path(name)) {
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
    }
    folder.run("route board.kicad_pcb").exits(0);
    assert!(!fs::metadata(folder.path("board.routed.kicad_pro")).unwrap().permissions().readonly());
    folder.run("route board.kicad_pcb --in-place").refuses("read-only");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::support::laborious_board;

    #[test]
    fn a_link_to_a_board_finds_its_project_and_stays_a_link() {
        let folder = Folder::with("timer");
        folder.run("route board.kicad_pcb").exits(0);
        symlink("board.kicad_pcb", folder.path("link.kicad_pcb")).unwrap();
        folder.run("route link.kicad_pcb --in-place").exits(0);
        assert!(folder.path("link.kicad_pcb").is_symlink());
        assert!(folder.read("board.kicad_pcb") == folder.read("board.routed.kicad_pcb"));
    }

    #[test]
    fn new_files_have_the_usual_permissions_and_replaced_ones_keep_theirs() {
        let folder = Folder::with("timer");
        let mode = |name: &str| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
        fs::set_permissions(folder.path("board.kicad_pcb"), fs::Permissions::from_mode(0o640)).unwrap();
        folder.run("route board.kicad_pcb").exits(0);
        folder.run("route board.kicad_pcb --in-place").exits(0);
        assert_eq!((mode("board.routed.kicad_pcb"), mode("board.kicad_pcb")), (mode("board.kicad_pro"), 0o640));
    }

    /// A limit on the size of files kills the program in the middle of a write or, if its signal is ignored, fails
    /// the write as a full disk does.
    #[test]
    fn a_kill_or_a_full_disk_while_writing_leaves_the_old_files_whole() {
        for (signal, code) in [("-", None), ("''", Some(2))] {
            let folder = Folder::with("timer");
            folder.write("old.kicad_pcb", "earlier output");
            folder.write("old.kicad_pro", "earlier project");
            let script = format!(
                "trap {signal} XFSZ; ulimit -c 0; ulimit -f 8; exec \"$0\" route board.kicad_pcb -o old.kicad_pcb"
            );
            assert_eq!(Run::of(folder.command("sh").args(["-c", &script, PROGRAM])).code, code);
            assert_eq!(folder.read("old.kicad_pcb"), "earlier output");
            assert_eq!(folder.read("old.kicad_pro"), "earlier project");
        }
    }

    #[test]
    fn ctrl_c_writes_the_legal_part_and_exits_130() {
        let folder = Folder::new();
        folder.write("board.kicad_pcb", laborious_board());
        folder.interrupt("route board.kicad_pcb");
        folder.run("check board.routed.kicad_pcb").exits(1).says(", 0 problems");
    }
}
