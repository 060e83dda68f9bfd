//! Shell completions and the man page, both made from the flags' own descriptions.

use std::io::Write;

use clap::CommandFactory;
use clap_mangen::Man;

use crate::terminal::print;
use crate::{Arguments, Outcome};

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "copperwave", &mut script);
    print(&script)?;
    Ok(0)
}

/// One page, with a section for each subcommand.
pub fn man_page() -> Outcome {
    let (command, mut page) = (Arguments::command(), Vec::new());
    let top = Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        let name = subcommand.get_name();
        let (man, mut section) = (Man::new(subcommand.clone().bin_name(format!("copperwave {name}"))), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        writeln!(page, ".SH {}", name.to_uppercase())?;
        page.extend(String::from_utf8(section)?.replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ").bytes());
    }
    for (heading, body) in [crate::EXAMPLES, crate::EXIT_CODES].iter().filter_map(|text| text.split_once(":\n")) {
        writeln!(page, ".SH \"{}\"\n.nf\n{}\n.fi", heading.to_uppercase(), body.replace('-', "\\-"))?;
    }
    print(&page)?;
    Ok(0)
}
