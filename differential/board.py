"""The files of one small board, from a seed."""

from collections.abc import Callable

import copper
import pads
import rules
import zones
from dialects import FILE_VERSIONS, layer_number
from sketch import BORDER, CELL, COLUMNS, NETS, ORIGIN, ROWS, SIZE, Point, Sketch, corners, moved

# What may stand in a cell, and how often.
FEATURES: dict[Callable[[Sketch, Point], None], float] = {
    pads.surface_part: 8,
    pads.plated_part: 7,
    pads.unplated_part: 1.2,
    pads.net_tie: 1,
    pads.part_with_copper: 0.7,
    pads.pad_with_drawing: 0.8,
    copper.fan_out: 3,
    copper.loose_via: 1.2,
    copper.drawing: 1,
    copper.text: 2,
    copper.mask_opening: 1,
    copper.cut_out: 0.8,
    zones.rule_area: 2,
    zones.part_with_zone: 0.5,
}
USER_LAYERS = ("B.Mask", "F.Mask", "Edge.Cuts", "Margin", "B.CrtYd", "F.CrtYd", "F.Fab")


def preamble(s: Sketch) -> list[str]:
    kinds = dict.fromkeys(s.copper, "signal") | dict.fromkeys(USER_LAYERS, "user")
    layers = [f"({layer_number(name, s.kicad)} {s.words(name)} {kind})" for name, kind in kinds.items()]
    setup = f"(pad_to_mask_clearance {s.pick(0, 0, 0.05, 0.1)}){s.maybe(0.2, '(solder_mask_min_width 0.1)')}"
    if s.kicad >= 9:
        tented = s.pick("yes", "yes", "no")
        setup += f" (tenting (front {tented}) (back {tented}))" if s.kicad >= 10 else " (tenting front back)"
    if s.kicad <= 5:
        setup += " (trace_min 0.15) (via_min_size 0.5) (via_min_drill 0.3)"
    nets = [f"(net {number} {s.words(name)})" for number, name in enumerate(("", *NETS))] * (s.kicad < 10)
    classes = rules.legacy_classes(s) if s.kicad <= 5 else []
    return ["(general (thickness 1.6))", f"(layers {' '.join(layers)})", f"(setup {setup})", *nets, *classes]


def generate(seed: int) -> dict[str, str]:
    """The text of each file, by its suffix."""
    s = Sketch(seed)
    s.items += preamble(s) + s.loop("gr", corners(zones.CENTRE, *SIZE), "Edge.Cuts")
    cells = [(column, row) for column in range(COLUMNS) for row in range(ROWS)]
    for column, row in s.dice.sample(cells, s.dice.randint(11, 17)):
        centre = moved(ORIGIN, BORDER + (column + 0.5) * CELL, BORDER + (row + 0.5) * CELL)
        feature = s.dice.choices(list(FEATURES), list(FEATURES.values()))[0]
        feature(s, moved(centre, s.between(-0.3, 0.3), s.between(-0.3, 0.3)))
    zones.pours(s)
    maker = '(host differential "1")' if s.kicad <= 5 else "(generator differential)"
    body = "".join(f"  {item}\n" for item in s.items)
    files = {".kicad_pcb": f"(kicad_pcb (version {FILE_VERSIONS[s.kicad]}) {maker}\n{body})\n"}
    if s.kicad >= 6:
        files[".kicad_pro"] = rules.project(s)
    if s.chance(0.5, since=6):
        files[".kicad_dru"] = rules.custom_rules(s)
    return files
