//! The plugin's commands, without KiCad. `crates/plugin/tests/editor.py` tests it in the editor.

use serde_json::Value;

use crate::support::{Folder, PROGRAM, Run};

#[test]
fn it_is_installed_for_each_kicad_that_is_new_enough() {
    let folder = Folder::new();
    let install = || Run::of(folder.command(PROGRAM).args(["plugin", "install"]).env("KICAD_DOCUMENTS_HOME", "."));
    install().refuses("start KiCad once");
    let kicad = if cfg!(target_os = "linux") { "kicad" } else { "KiCad" };
    for version in ["8.0", "9.0", "10.0"] {
        folder.write(&format!("{kicad}/{version}/plugins/other.py"), "");
    }

    install().exits(0).says("Enable KiCad API");

    let plugins = ["8.0", "9.0", "10.0"].map(|version| folder.list(&format!("{kicad}/{version}/plugins")).len());
    assert_eq!(plugins, [1, 2, 2]);
}

#[test]
fn each_installed_action_runs_and_says_that_it_needs_kicad() {
    let folder = Folder::new();
    folder.run("plugin install --dir plugins").exits(0);
    let manifest: Value = serde_json::from_str(&folder.read("plugins/copperwave/plugin.json")).unwrap();
    let actions = manifest["actions"].as_array().unwrap();
    assert_eq!(actions.len(), 3);
    for action in actions {
        let program = folder.path("plugins/copperwave").join(action["entrypoint"].as_str().unwrap());
        let arguments = action["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap());
        Run::of(folder.command(program.to_str().unwrap()).args(arguments).env_remove("KICAD_API_SOCKET"))
            .refuses("is for KiCad to call");
    }
}
