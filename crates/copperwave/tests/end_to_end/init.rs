//! Showing what is guessed about a circuit, and overruling it.

use crate::support::Folder;

const SETTINGS: &str = "copperwave.toml";
const INIT: &str = "init board.kicad_pcb";

#[test]
fn guesses_are_comments_that_become_settings_when_their_marks_are_taken_off() {
    let folder = Folder::with("microcontroller");
    folder.run(INIT).exits(0).says("Wrote copperwave.toml");
    let guesses = folder.read(SETTINGS);
    assert!(guesses.lines().all(|line| line.starts_with("#>")), "{guesses}");
    assert!(guesses.contains("#> net.\"+3V3\".role = \"supply\"  # its name\n"), "{guesses}");
    folder.run(INIT).exits(0);
    assert_eq!(folder.read(SETTINGS), guesses);

    folder.write(SETTINGS, guesses.replace("#>", ""));
    folder.run(INIT).exits(0);
    let again = folder.read(SETTINGS);
    assert!(!again.lines().any(|line| line.starts_with("#> net.\"+3V3\"")), "{again}");
}

#[test]
fn what_the_file_says_is_kept_and_obeyed() {
    let folder = Folder::with("microcontroller");
    let (head, tail) = ("\u{feff}seed = 3 # lucky\r\n", "# Measured.\r\n[net.\"+3V*\"]\r\ncurrent = \"150 mA\"\r\n");
    folder.write(SETTINGS, format!("{head}{tail}"));
    folder.run(INIT).exits(0);
    let text = folder.read(SETTINGS);
    assert!(text.starts_with(head) && text.ends_with(tail), "{text}");
    assert!(text.contains("net.\"+3V3\".role") && !text.contains("net.\"+3V3\".current"), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn guesses_about_a_net_that_has_a_table_still_make_a_valid_file() {
    let folder = Folder::with("microcontroller");
    for (old, is_closed) in [
        ("[net.GND]\ncurrent = '1A'", true),
        ("\u{feff}[net]\nGND.current = '1A'", true),
        ("net.GND = { current = '1A' }", true),
        ("net = { GND = { current = '1A' } }", true),
        ("net.GND.current = '1A'", false),
        ("[net.'+3V3']\ncurrent = '1A'", false),
    ] {
        folder.write(SETTINGS, old);
        folder.run(INIT).exits(0);
        let text = folder.read(SETTINGS);
        assert_eq!(text.contains("For your table [net.\"GND\"]: role = \"ground\""), is_closed, "{text}");
        folder.write(SETTINGS, text.replace("#>", ""));
        folder.run(INIT).exits(0);
    }
}

#[test]
fn any_name_of_a_net_stays_text() {
    let folder = Folder::with("microcontroller");
    folder.replace("board.kicad_pcb", "\"+3V3\"", r#""+3V3\"\\ #\nseed = x""#);
    folder.run(INIT).exits(0);
    folder.write(SETTINGS, folder.read(SETTINGS).replace("#>", ""));
    folder.run(INIT).exits(0);
}

#[test]
fn a_wrong_setting_is_an_error_with_its_line_and_the_nearest_right_one() {
    let folder = Folder::with("microcontroller");
    for (line, error) in [
        ("edge_margin = '1mm'", "unknown field `edge_margin`; did you mean `edge-margin`?"),
        ("net.GND.curent = '1A'", "unknown field `curent`; did you mean `current`?"),
        ("net.GND.role = 'suply'", "unknown variant `suply`; did you mean `supply`?"),
        ("net.GND.current = '1 Amp'", "'Amp' is no unit for a current; did you mean 'A'?"),
        ("net.GND.current = 2", "the current needs a unit, A or mA"),
        ("net.GND.isolation = '-1mm'", "the gap must be from 0 to 100 mm"),
        ("net.GDN.role = 'ground'", "no net matches 'GDN'; did you mean 'GND'?"),
        ("net.GND.role = 'power'", "unknown variant `power`, expected one of `signal`, `ground`, `supply`"),
        ("net.GND = { role = 'signal', current = '1A' }", "the role `signal` of GND does not go with its current"),
        (
            "net.+3V3.current = '1A'",
            "invalid unquoted key, expected letters, numbers, `-`, `_`; put a net's name in quotes",
        ),
        ("ignore = ['antena']", "unknown variant `antena`; did you mean `antenna`?"),
    ] {
        let text = format!("# Mine.\n{line}\n");
        folder.write(SETTINGS, &text);
        for command in [INIT, "route board.kicad_pcb"] {
            folder.run(command).refuses(&format!("copperwave.toml:2: {error}"));
        }
        assert_eq!(folder.read(SETTINGS), text);
    }
}

#[test]
fn the_flag_for_a_current_needs_a_net_and_a_unit() {
    let folder = Folder::with("timer");
    folder.run("route board.kicad_pcb --current GND=5").refuses("needs a unit");
    folder.run("route board.kicad_pcb --current GDN=5A").refuses("did you mean 'GND'?");
    folder.run("route board.kicad_pcb --current GND=100mA").exits(0);
}

#[test]
fn units_are_read_as_people_type_them() {
    let folder = Folder::with("power/mains-relay");
    folder.write(SETTINGS, "edge-margin = '500 µm'\ncurrent = ['GND=200uA']\nnet.'/AC_L'.voltage = '120 V AC'\n");
    folder.run(INIT).exits(0);
    let text = folder.read(SETTINGS);
    assert!(text.contains("from the rest by 3 mm") && text.contains("neutral, which need 0.6 mm"), "{text}");
}

#[test]
fn the_projects_presets_are_listed_with_what_they_carry() {
    let folder = Folder::with("timer");
    let presets = r#"{"track_widths": [0, 1], "via_dimensions": [{"diameter": 0.6, "drill": 0.3}]}"#;
    folder.write("board.kicad_pro", format!(r#"{{"board": {{"design_settings": {presets}}}}}"#));
    folder.run(INIT).exits(0);
    let text = folder.read(SETTINGS);
    assert!(text.contains("#   1 mm: 2.39 A\n") && text.contains("#   0.6/0.3 mm: 1.53 A\n"), "{text}");
}
