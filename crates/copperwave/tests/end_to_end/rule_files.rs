//! Rules never go missing, and never linger.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::support::Folder;

const RULES: &str = "(version 1)\n";

#[test]
fn a_copy_of_a_board_is_refused_until_it_is_given_its_project() {
    let folder = Folder::with("timer");
    folder.write("board.kicad_dru", RULES);
    folder.run("route board.kicad_pcb").exits(0);
    for copy in ["board-v2", "old_Board", "board2", "board-backups/board-001"] {
        folder.write(&format!("{copy}.kicad_pcb"), folder.read("board.kicad_pcb"));
        folder.run(&format!("route {copy}.kicad_pcb")).refuses("board.kicad_pro'");
        folder.run(&format!("check {copy}.kicad_pcb")).refuses("give --project");
    }

    folder.run("route board-v2.kicad_pcb --project board.kicad_pro").exits(0);
    folder.run("route board2.kicad_pcb --project board.kicad_pro --out-dir out").exits(0);

    for extension in ["kicad_pcb", "kicad_pro", "kicad_dru"] {
        let expected = folder.read(&format!("board.routed.{extension}"));
        assert!(folder.read(&format!("board-v2.routed.{extension}")) == expected, "{extension}");
        assert!(folder.read(&format!("out/board2.routed.{extension}")) == expected, "{extension}");
    }
    folder.run("check board2.kicad_pcb --project board.kicad_pro").exits(1);
    folder.write("board-v3.kicad_pcb", folder.read("board.routed.kicad_pcb"));
    folder.run("draw board-v3.kicad_pcb -o plain.svg").exits(0);
    folder.run("draw board-v3.kicad_pcb -o drop.svg --drop GND").refuses("give --project");
    folder.run("draw board-v3.kicad_pcb -o drop.svg --drop GND --project board.kicad_pro").exits(0);
    folder.run("route board2.kicad_pcb --project missing.kicad_pro").refuses("missing.kicad_pro: cannot read");
    folder.run("route board2.kicad_pcb --project board.kicad_pcb").refuses("must be named NAME.kicad_pro");
}

#[test]
fn a_renamed_board_is_known_by_its_schematic_or_by_the_project_that_it_left() {
    let folder = Folder::with("timer");
    folder.write("blinker.kicad_pcb", folder.read("board.kicad_pcb"));
    folder.run("check blinker.kicad_pcb").exits(1).says("KiCad's defaults apply");
    folder.write(
        "second.kicad_pcb",
        folder.read("board.kicad_pcb").replacen("(pad ", "(sheetfile \"board.kicad_sch\") (pad ", 1),
    );
    folder.run("check second.kicad_pcb").refuses("--project 'board.kicad_pro'");
    fs::remove_file(folder.path("board.kicad_pcb")).unwrap();
    folder.run("check blinker.kicad_pcb").refuses("--project 'board.kicad_pro'");
}

#[test]
fn a_board_that_holds_its_own_rules_needs_no_project() {
    let folder = Folder::with("timer");
    folder.copy("keyboard", "board-old");
    folder.run("check board-old.kicad_pcb").exits(1);
}

#[test]
fn a_rule_file_that_is_damaged_is_an_error() {
    for extension in ["kicad_pro", "kicad_dru"] {
        let (folder, name) = (Folder::with("timer"), format!("board.{extension}"));
        for bytes in [vec![0; 1], vec![0; 900], [RULES.as_bytes(), &[0; 900]].concat()] {
            folder.write(&name, bytes);
            folder.run("route board.kicad_pcb").refuses(&format!("{name}: the file holds NUL bytes"));
        }
        fs::remove_file(folder.path(&name)).unwrap();
        fs::create_dir(folder.path(&name)).unwrap();
        folder.run("route board.kicad_pcb").refuses(&format!("{name}: cannot read"));
        fs::remove_dir(folder.path(&name)).unwrap();
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("moved", folder.path(&name)).unwrap();
            folder.run("route board.kicad_pcb").refuses(&format!("{name}: this is a link to a file that is not"));
        }
    }
}

#[test]
fn custom_rules_that_were_copied_go_once_the_input_has_none() {
    for (flags, output) in [("-o new", "new"), ("--out-dir out", "out/board.routed")] {
        let folder = Folder::with("timer");
        let command = format!("route board.kicad_pcb {}", flags.replace("new", "new.kicad_pcb"));
        folder.run(&command).exits(0);
        folder.write("board.kicad_dru", RULES);
        folder.run(&command).exits(0);
        fs::remove_file(folder.path("board.kicad_dru")).unwrap();

        folder.run(&command).exits(0).says("is now a backup");

        assert!(!folder.path(&format!("{output}.kicad_dru")).exists());
        let name = output.rsplit('/').next().unwrap();
        assert_eq!(folder.read(&format!("{output}-backups/{name}-001.kicad_dru")), RULES);
    }
}

#[test]
fn custom_rules_that_were_written_for_the_output_stay() {
    let folder = Folder::with("timer");
    folder.run("route board.kicad_pcb").exits(0);
    folder.write("board.routed.kicad_dru", RULES);
    let file = fs::File::options().write(true).open(folder.path("board.routed.kicad_dru")).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
    folder.run("route board.kicad_pcb").exits(0).says("KiCad will judge the output by board.routed.kicad_dru");
}
