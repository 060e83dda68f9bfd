//! No run loses a file, hides that it replaced one, or takes other boards down with it.

use crate::support::Folder;

const REPORTS: [&str; 4] = ["report.html", "report.json", "report.csv", "junit.xml"];

#[test]
fn reports_and_pictures_replace_their_own_kind_and_back_up_any_other() {
    let folder = Folder::with("timer");
    let names = REPORTS.into_iter().chain(["top.svg", "top.png"]);
    names.clone().for_each(|name| folder.write(&format!("out/{name}"), name));
    for (seed, width) in [(1, 100), (2, 200)] {
        folder.run(&format!("route board.kicad_pcb --report out --seed {seed}")).exits(0);
        for picture in ["top.svg", "top.png"] {
            folder.run(&format!("draw board.kicad_pcb -o out/{picture} --width {width}")).exits(0);
        }
    }
    for name in names {
        let (stem, extension) = name.split_once('.').unwrap();
        let backups = folder.list(&format!("out/{stem}-backups"));
        let kept = backups.iter().filter(|backup| backup.ends_with(extension));
        assert_eq!(kept.map(|backup| folder.read(&format!("out/{stem}-backups/{backup}"))).collect::<Vec<_>>(), [name]);
    }
}

#[test]
fn reports_that_cannot_be_written_are_found_out_before_a_board_is_replaced() {
    let folder = Folder::with("timer");
    let input = folder.read("board.kicad_pcb");
    folder.write("file", "");
    folder.write("taken/report.csv/file", "");
    for flags in ["--in-place --report file", "--in-place --report taken", "--out-dir out --report file"] {
        folder.run(&format!("route board.kicad_pcb {flags}")).refuses("cannot");
    }
    assert!(folder.read("board.kicad_pcb") == input && !folder.path("out").exists());
}

#[test]
fn a_batch_that_cannot_remember_a_board_has_still_routed_it() {
    let folder = Folder::with("timer");
    folder.write("out/.copperwave", "");
    let run = folder.run("route board.kicad_pcb --out-dir out").exits(0);
    assert!(run.stderr.contains("the next run will route board.kicad_pcb again"), "{run:?}");
}

#[test]
fn no_name_steers_the_terminal() {
    let folder = Folder::with("timer");
    folder.replace("board.kicad_pcb", "/OUT", "/OUT\\x1b]0;title\\x07");
    for command in ["route board.kicad_pcb --nets OUT", "check \x1b[2J.kicad_pcb", "route board.kicad_pcb -vv"] {
        let run = folder.run(command);
        assert!(!run.stderr.is_empty() && !(run.stderr.clone() + &run.stdout).contains(['\x1b', '\x07']), "{run:?}");
    }
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::support::{PROGRAM, Run, laborious_board};

    #[test]
    fn the_backup_of_a_private_board_is_private() {
        let folder = Folder::with("timer");
        fs::set_permissions(folder.path("board.kicad_pcb"), fs::Permissions::from_mode(0o600)).unwrap();
        folder.run("route board.kicad_pcb --in-place").exits(0);
        let backup = fs::metadata(folder.path("board-backups/board-001.kicad_pcb")).unwrap();
        assert_eq!(backup.permissions().mode() & 0o777, 0o600);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_summary_that_cannot_be_printed_does_not_say_that_nothing_was_replaced() {
        let (folder, full) = (Folder::with("timer"), fs::File::create("/dev/full").unwrap());
        Run::of(folder.command(PROGRAM).args(["route", "board.kicad_pcb", "--in-place"]).stdout(full)).exits(1);
        folder.run("check board.kicad_pcb").exits(0);
    }

    /// Writing past a limit on the size of files kills a process as surely as a lack of memory does.
    #[test]
    fn a_board_that_kills_its_process_fails_alone() {
        let folder = Folder::new();
        ["a", "b", "c", "d"].into_iter().for_each(|name| folder.copy("timer", &format!("in/{name}")));
        folder.write("in/b.kicad_pcb", folder.read("in/b.kicad_pcb") + &" ".repeat(3_000_000));
        let script = "ulimit -c 0; ulimit -f 2000; exec \"$0\" route in --out-dir out --json --threads 2";

        let boards = Run::of(folder.command("sh").args(["-c", script, PROGRAM])).refuses("died").boards();

        let verdicts: Vec<_> = boards.iter().map(|board| board["verdict"].as_str().unwrap()).collect();
        assert_eq!(verdicts, ["finished", "failed", "finished", "finished"]);
        assert!(REPORTS.iter().all(|name| folder.read(&format!("out/{name}")).contains("b.kicad_pcb")));
    }

    #[test]
    fn ctrl_c_reaches_the_boards_of_a_batch() {
        let folder = Folder::new();
        folder.write("board.kicad_pcb", laborious_board());
        folder.interrupt("route . --out-dir out");
        assert!(folder.read("out/report.json").contains(r#""cut_short": true"#));
    }
}
