//! Writes what is guessed about a circuit into a `copperwave.toml`, as comments that the user can turn into settings.

use std::path::Path;

use copperwave_board::{Board, LayerId, NetId};
use copperwave_circuit::{Amps, Domain, Draw, Evidence, Group, Intent, Poles, Role};
use copperwave_flow::edge_margin;
use copperwave_import::Sources;
use copperwave_report::printable;
use copperwave_review::{significant, track_capacity, via_capacity};
use toml_writer::{ToTomlKey, TomlKeyBuilder};

use crate::error::Error;
use crate::intent::intent;
use crate::names::{LISTED, shortened};
use crate::options::Options;
use crate::options_file::Keys;

/// Starts each line that is ours to write again.
const MARK: &str = "#>";

/// The new text of the settings file at `settings`. All of `old` stays, but for the guesses that it held.
pub fn init(path: &Path, sources: Sources, settings: &Path, old: &str) -> Result<String, Error> {
    let options = Options::default().with_file(settings, old)?;
    let board = copperwave_import::parse(path, sources)?.board;
    let mut page = Page { board: &board, intent: &intent(&board, &options)?, stated: Keys::of(old), lines: Vec::new() };
    page.heading(&format!("What copperwave reads in {}.", path.file_name().unwrap_or_default().display()));
    page.remark("To confirm or correct a guess, take the two marks off the start of its line and edit the value.");
    page.remark("`copperwave init` writes the marked lines anew, and keeps all others.");
    page.board_settings(&options);
    page.domains();
    page.nets();
    page.matched();
    page.presets();
    page.parts();
    Ok(merged(old, &page.lines))
}

/// The guesses go before the first table, where a dotted key still means what it says.
fn merged(old: &str, guesses: &[String]) -> String {
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let (byte_order_mark, old) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
    let kept: Vec<_> = old.lines().filter(|line| !line.starts_with(MARK)).collect();
    let before_table =
        |table| kept[..table].iter().rposition(|line: &&str| !line.starts_with('#')).map_or(0, |last| last + 1);
    let place = kept.iter().position(|line| line.trim_start().starts_with('[')).map_or(kept.len(), before_table);
    let guesses: Vec<_> = guesses.iter().map(|line| format!("{MARK} {line}").trim_end().to_owned()).collect();
    let lines =
        kept[..place].iter().copied().chain(guesses.iter().map(String::as_str)).chain(kept[place..].iter().copied());
    std::iter::once(byte_order_mark).chain(lines.flat_map(|line| [line, newline])).collect()
}

/// Invariant: each line is valid TOML by itself, and no two set the same key.
struct Page<'a> {
    board: &'a Board,
    intent: &'a Intent,
    stated: Keys<'a>,
    lines: Vec<String>,
}

impl Page<'_> {
    fn remark(&mut self, text: &str) {
        self.lines.push(format!("# {}", printable(text)));
    }

    fn heading(&mut self, text: &str) {
        self.lines.push(String::new());
        self.remark(text);
    }

    fn setting(&mut self, key: &str, value: &str, reason: &str) {
        self.lines.push(format!("{key} = {value}  # {}", printable(reason)));
    }

    /// Nothing for what the user has stated.
    fn guess(&mut self, net: NetId, key: &str, value: &str, evidence: &Evidence) {
        if let Evidence::Guessed(reason) = evidence {
            let name = &self.board.net(net).name;
            let table = format!("net.{}", quoted(name));
            if self.stated.has_room_for(&["net", name, key]) {
                self.setting(&format!("{table}.{key}"), value, reason);
            } else {
                self.remark(&format!("For your table [{table}]: {key} = {value}  # {reason}"));
            }
        }
    }

    fn board_settings(&mut self, options: &Options) {
        self.heading("The board");
        if options.edge_margin.is_none() {
            let usual = self.board.rules.minimums.edge_clearance.max(edge_margin(self.intent));
            self.setting("edge-margin", &quoted(&format!("{usual}mm")), "from new copper to a milled edge");
        }
        if options.vias_in_pads.is_none() {
            self.setting("vias-in-pads", "false", "true if your maker fills and caps vias");
        }
        let mut kinds = Vec::new();
        for keep_out in &self.intent.keep_outs {
            if let Evidence::Guessed(reason) = &keep_out.evidence {
                self.remark(&format!("Copper is kept away: {reason}."));
            }
            kinds.push(quoted(&keep_out.kind.to_string()));
        }
        self.lines.dedup();
        kinds.sort_unstable();
        kinds.dedup();
        if options.ignore.is_empty() && !kinds.is_empty() {
            self.setting("ignore", &format!("[{}]", kinds.join(", ")), "lets copper into those places");
        }
    }

    fn domains(&mut self) {
        for domain in &self.intent.domains {
            let Domain { nets, gap, mains, evidence } = domain;
            let by = gap.as_ref().map(|gap| format!(" by {} mm", gap.value)).unwrap_or_default();
            self.heading(&format!("Kept apart from the rest{by}: {}", self.net_names(nets)));
            if *mains {
                self.guess(nets[0], "mains", "true", evidence);
            }
            match (gap, evidence) {
                (Some(gap), _) => self.guess(nets[0], "isolation", &quoted(&format!("{}mm", gap.value)), &gap.evidence),
                (None, Evidence::Guessed(reason)) => {
                    let evidence =
                        Evidence::Guessed(format!("{reason}; the voltage is unknown, so this gap is only an example"));
                    self.guess(nets[0], "isolation", &quoted("3mm"), &evidence);
                }
                (None, Evidence::Stated) => {}
            }
        }
        for Poles { sides, gap } in &self.intent.poles {
            let [one, other] = sides.each_ref().map(|nets| self.net_names(nets));
            self.heading(&format!("Live and neutral, which need {} mm: {one} against {other}", gap.value));
        }
    }

    fn matched(&mut self) {
        for group in &self.intent.matched {
            let nets: Vec<_> = group.nets(self.board).collect();
            self.heading(&format!("Matched by delay, as {}: {}", group.name, self.net_names(&nets)));
            let tolerance = quoted(&format!("{}ps", group.tolerance.value.0));
            nets.first().inspect(|&&net| self.guess(net, "tolerance", &tolerance, &group.tolerance.evidence));
        }
    }

    /// To set beside the currents.
    fn presets(&mut self) {
        let (board, amps) = (self.board, |amps: Amps| significant(amps.0));
        let tracks = board.presets.track_widths.iter();
        let tracks = tracks.map(|&width| format!("{width} mm: {} A", amps(track_capacity(board, LayerId(0), width))));
        self.list("The project's track widths, and what they carry on the front for a rise of 10 °C", tracks.collect());
        let vias = board.presets.vias.iter();
        let vias = vias.map(|via| format!("{}/{} mm: {} A", via.diameter, via.drill, amps(via_capacity(via.drill))));
        self.list("The project's vias, and what they carry", vias.collect());
    }

    fn nets(&mut self) {
        let kinds = [
            (Role::Ground, "Grounds"),
            (Role::Supply, "Supplies"),
            (Role::Heavy, "Other nets that carry current"),
            (Role::Clock, "Clocks"),
            (Role::Rf, "Radio lines"),
        ];
        let (board, intent) = (self.board, self.intent);
        for (role, heading) in kinds {
            for (index, id) in board.net_ids().filter(|&net| intent.net(net).role() == role).enumerate() {
                let net = intent.net(id);
                if index == 0 {
                    self.heading(heading);
                } else if net.carries_current() {
                    self.lines.push(String::new());
                }
                net.role.iter().for_each(|known| self.guess(id, "role", &quoted(&role.to_string()), &known.evidence));
                if let Some(current) = &net.current {
                    let amps = (current.value.0 * 100.0).ceil() / 100.0;
                    self.guess(id, "current", &quoted(&format!("{amps}A")), &current.evidence);
                }
                if let Some(voltage) = net.voltage.as_ref().filter(|voltage| voltage.value.0.abs() <= 20_000.0) {
                    self.guess(id, "voltage", &quoted(&format!("{}V", voltage.value.0)), &voltage.evidence);
                }
                if !net.sources.is_empty() && !net.loads.is_empty() {
                    self.remark(&format!("from {} to {}", self.part_names(&net.sources), self.part_names(&net.loads)));
                }
            }
        }
    }

    fn parts(&mut self) {
        let (board, intent) = (self.board, self.intent);
        let reference = |part| &board.footprint(part).reference;
        let group = |group: &Group| group.name.clone();
        let converters =
            intent.converters.iter().map(|it| format!("{} on {}", reference(it.chip), board.net(it.switch_node).name));
        let served = intent
            .decouplings
            .iter()
            .map(|it| it.supply)
            .map(|[own, pin]| format!("{} for {}", reference(board.pad(own).footprint), board.pad_name(pin)));
        let lists: [(&str, Vec<String>); 8] = [
            ("Switching converters", converters.collect()),
            ("Shunts", intent.shunts.iter().map(|shunt| reference(shunt.part).clone()).collect()),
            (
                "Crystals and oscillators",
                intent.crystals.iter().map(|crystal| reference(crystal.part).clone()).collect(),
            ),
            ("Exposed pads", intent.exposed_pads.iter().map(|&pad| board.pad_name(pad)).collect()),
            ("Decoupling", served.collect()),
            ("Pairs", intent.pairs.iter().map(group).collect()),
            ("Buses", intent.buses.iter().map(group).collect()),
            ("Sensitive signals", intent.sensitive.iter().map(|&net| board.net(net).name.clone()).collect()),
        ];
        lists.into_iter().for_each(|(heading, names)| self.list(heading, names));
    }

    fn list(&mut self, heading: &str, mut entries: Vec<String>) {
        entries.dedup();
        if !entries.is_empty() {
            self.heading(heading);
            entries.chunks(LISTED).for_each(|entries| self.remark(&format!("  {}", entries.join("; "))));
        }
    }

    fn net_names(&self, nets: &[NetId]) -> String {
        shortened(nets.iter().map(|&net| &*self.board.net(net).name))
    }

    /// Those with the most current first.
    fn part_names(&self, draws: &[Draw]) -> String {
        let part = |draw: &Draw| self.board.pad(draw.pad).footprint;
        let total = |draws: &[Draw]| (part(&draws[0]), draws.iter().map(|draw| draw.current.0).sum::<f64>());
        let mut parts: Vec<_> = draws.chunk_by(|one, other| part(one) == part(other)).map(total).collect();
        parts.sort_by(|one, other| other.1.total_cmp(&one.1));
        shortened(parts.iter().map(|&(part, _)| &*self.board.footprint(part).reference))
    }
}

fn quoted(text: &str) -> String {
    TomlKeyBuilder::new(text).as_basic().to_toml_key()
}
