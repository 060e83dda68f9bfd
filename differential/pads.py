"""Parts: pads of every kind, shape and list of layers, net ties, and copper drawn in footprints."""

from dialects import numbers
from sketch import NETS, Point, Sketch, corners, moved, points


def overrides(s: Sketch) -> str:
    spoke = "thermal_bridge_width" if s.kicad >= 7 else "thermal_width"
    return (
        s.maybe(0.08, f"(clearance {s.between(0.1, 0.45)})")
        + s.maybe(0.08, f"(solder_mask_margin {s.between(-0.05, 0.25)})")
        + s.maybe(0.12, f"(zone_connect {s.pick(0, 1, 2)})")
        + s.maybe(0.08, f"({spoke} {s.between(0.2, 0.7)})")
        + s.maybe(0.08, f"(thermal_gap {s.between(0.2, 0.6)})")
        + s.maybe(0.08, f"(thermal_bridge_angle {s.pick(0, 30, 45)})", since=7)
    )


def form(s: Sketch, least: float, most: float, plain: bool = False) -> tuple[str, str]:
    """The word for a shape, and the children that describe it."""
    width, height = s.between(least, most), s.between(least, most)
    newer = ["roundrect", "roundrect", *["custom"] * (not plain)] if s.kicad >= 5 else []
    shape = s.pick("rect", "circle", "oval", *["trapezoid"] * (not plain), *newer)
    details = f"(size {width} {width if shape == 'circle' else height})"
    if shape == "trapezoid":
        details += f" (rect_delta {s.pick('0.2 0', '0 0.2')})"
    elif shape == "roundrect":
        details += f" (roundrect_rratio {s.between(0.05, 0.4)})"
        details += s.maybe(0.3, "(chamfer_ratio 0.2) (chamfer top_left bottom_right)", since=6)
    elif shape == "custom":
        wing = points([(0, -0.3), (0.9, -0.5), (0.9, 0.4), (0, 0.3)])
        primitives = f"(gr_poly {wing} (width {s.pick(0, 0.1)}){' (fill yes)' * (s.kicad >= 6)})"
        if s.chance(0.5, since=8):
            ends = s.dice.sample(["-2 0", "0 2", "0 -2", "2.2 0", "-1.5 1.5", "-0.7 0"], s.pick(1, 2))
            primitives += "".join(f" (gr_vector (start 0 0) (end {end}))" for end in ends)
        options = f"(clearance {s.pick('outline', 'convexhull')}) (anchor {s.pick('rect', 'circle')})"
        details += f" (options {options}) (primitives {primitives})"
    return shape, details


def pad(s: Sketch, number: str, kind: str, place: str, details: str, layers: list[str], net: str) -> str:
    return f"(pad {s.words(number)} {kind} (at {place}) {details} (layers {s.words(*layers)}) {s.net(net, on_pad=True)})"


def plain_pad(s: Sketch, number: str, at: Point, net: str, side: str = "F", size: float = 0.8) -> str:
    return pad(s, number, "smd rect", numbers(*at), f"(size {size} {size})", [f"{side}.Cu", f"{side}.Mask"], net)


def surface_part(s: Sketch, at: Point) -> None:
    side, angle, count = s.pick("F", "F", "B"), s.pick(0, 0, 90, 180, 45, 17), s.pick(1, 2, 2)
    items = [s.maybe(0.1, f"(zone_connect {s.pick(0, 1, 2)})"), s.maybe(0.06, f"(clearance {s.between(0.1, 0.35)})")]
    twins = count == 2 and s.chance(0.15)
    items.append(s.maybe(0.5 * twins, "(duplicate_pad_numbers_are_jumpers yes)", since=10))
    net = s.any_net()
    for index in range(count):
        shape, details = form(s, 0.6, 1.1 if count == 2 else 1.8, plain=count == 2)
        layers = [f"{side}.Cu", f"{side}.Mask"]
        if s.chance(0.12):
            layers = s.pick(["F.Cu", "B.Cu", "F.Mask", "B.Mask"], ["*.Cu", "*.Mask"], [f"{side}.Cu"], [f"{side}.Cu", "*.Mask"])
        details += s.maybe(0.08, "(drill (offset 0.1 -0.1))") + overrides(s)
        place = numbers((index - 0.5) * 2 * (count - 1), 0, angle)
        kind = f"{s.pick('smd', 'smd', 'smd', 'connect')} {shape}"
        items.append(pad(s, "1" if twins else str(index + 1), kind, place, details, layers, net if twins else s.any_net()))
    if s.chance(0.5):
        items += s.loop("fp", corners((0, 0), 3.2, 2), f"{side}.CrtYd")
    s.add_part(at, items, side, angle)


def barrel(s: Sketch, drill: float) -> str:
    """What a plated pad and a via can both say of their rings and their hole."""
    text = ""
    if s.chance(0.35, since=6):
        text += f" {s.flag('remove_unused_layers')}" + s.maybe(0.7, s.flag("keep_end_layers"))
        saved = s.words(*(layer for layer in s.copper[1:-1] if s.chance(0.5)))
        text += s.maybe(0.5, f"(zone_layer_connections {saved})", since=7)
    if len(s.copper) > 2 and s.chance(0.15, since=10):
        ends = s.pick(s.copper[:2], s.copper[:-3:-1])
        text += f" ({s.pick('backdrill', 'tertiary_drill')} (size {numbers(drill + s.between(0.2, 1.2))}) (layers {s.words(*ends)}))"
    elif s.chance(0.12, since=10):
        size = f"(size {numbers(drill + s.between(0.3, 1.2))})"
        cut = s.pick(f"countersink {size} (angle 90)", f"counterbore {size} (depth {s.between(0.1, 0.7)})")
        text += f" ({s.pick('front', 'back')}_post_machining {cut})"
    return text


def plated_part(s: Sketch, at: Point) -> None:
    angle, count, items = s.pick(0, 0, 90, 30), s.pick(1, 1, 2), []
    for index in range(count):
        shape, details = form(s, 1.2, 1.5 if count == 2 else 2.2, plain=count == 2)
        drill = s.between(0.4, 0.6)
        details += f" (drill {f'oval {drill} 0.7' if s.chance(0.15) else drill}{s.maybe(0.1, '(offset 0.1 0)')})"
        if shape != "custom" and s.chance(0.15, since=9):
            rings = [f'(layer "{name}" (shape circle) (size {numbers(*[s.between(1.1, 1.5)] * 2)}))' for name in ("Inner", "B.Cu")]
            details += f" (padstack (mode front_inner_back) {' '.join(rings)})"
        layers = s.pick(*[["*.Cu", "*.Mask"]] * 6, ["F&B.Cu", "*.Mask"], ["F.Cu", "F.Mask"], ["B.Cu", "B.Mask"], ["*.Cu"])
        place = numbers((index - 0.5) * 2.1 * (count - 1), 0, angle)
        details += barrel(s, drill) + overrides(s)
        items.append(pad(s, str(index + 1), f"thru_hole {shape}", place, details, layers, s.any_net()))
    s.add_part(at, items, angle=angle)


def unplated_part(s: Sketch, at: Point) -> None:
    shape, details = s.pick(
        ("circle", "(size 1.5 1.5) (drill 1.5)"),
        ("oval", "(size 2.2 1) (drill oval 2.2 1)"),
        ("circle", "(size 2.6 2.6) (drill 1)"),
        ("rect", "(size 2.4 2.4) (drill 0.9)"),
    )
    layers = s.pick(["*.Cu", "*.Mask"], ["F&B.Cu", "*.Mask"], ["*.Mask"], ["B.Cu", "B.Mask"])
    s.add_part(at, [pad(s, "", f"np_thru_hole {shape}", "0 0", details, layers, s.pick("", s.any_net()))])


def net_tie(s: Sketch, at: Point) -> None:
    """Its bar overlaps the pads, only just meets them, or falls short."""
    nets, side = s.dice.sample(("GND", *NETS[:4]), 2), s.pick("F", "B")
    pads = [plain_pad(s, str(index + 1), (x, 0), nets[index], side) for index, x in enumerate((-0.9, 0.9))]
    declared = '(net_tie_pad_groups "1, 2")' if s.kicad >= 7 else '(tags "net tie")'
    bar = s.patch("fp", corners((0, 0), s.pick(1.8, 1.8, 1.2, 1.0, 0.9), 0.4), f"{side}.Cu")
    s.add_part(at, [declared, bar, *pads], side)


def part_with_copper(s: Sketch, at: Point) -> None:
    """An antenna or a logo: copper without a net, which may touch a pad."""
    side = s.pick("F", "B")
    arm = s.pick(
        s.line("fp", (-0.7, 0), (1.5, s.between(-1, 1)), f"{side}.Cu", 0.3),
        s.patch("fp", corners((s.pick(0.1, 0.7), 0), 1.6, 0.6), f"{side}.Cu"),
    )
    s.add_part(at, [arm, plain_pad(s, "1", (-1, 0), s.any_net(), side, size=1.1)], side)


def pad_with_drawing(s: Sketch, at: Point) -> None:
    """A drawing of the board's own on a pad, from which it takes its net."""
    net, side = s.any_net(), s.pick("F", "B")
    s.add_part(moved(at, -0.8, 0), [plain_pad(s, "1", (0, 0), net, side)], side)
    stated = s.maybe(0.4, s.net(s.pick(net, s.any_net())), since=8)
    s.items.append(s.patch("gr", corners(moved(at, s.pick(-0.5, 0.2), 0), 2, s.pick(0.5, 1.6)), f"{side}.Cu", stated))
