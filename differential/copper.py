"""What else lies on copper or on the mask: the designer's tracks and vias, drawings, texts and openings."""

from dialects import numbers
from pads import barrel, pad, plain_pad
from sketch import Point, Sketch, corners, moved, three_points


def track(s: Sketch, start: Point, end: Point, layer: str, net: str) -> str:
    rest = f"(width {s.pick(0.25, 0.3, 0.5)}) (layer {s.words(layer)}) {s.net(net)} {s.id()}"
    if s.chance(0.2, since=6):
        mid = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2 - 0.4)
        return f"(arc {three_points(start, mid, end)} {rest})"
    return f"(segment (start {numbers(*start)}) (end {numbers(*end)}) {rest})"


def via(s: Sketch, at: Point, net: str, may_be_buried: bool = False) -> str:
    kind, ends, details = "", ["F.Cu", "B.Cu"], ""
    if len(s.copper) > 2 and s.chance(0.35):
        kind, ends = s.pick(("blind ", [s.copper[0], s.copper[2]]), ("micro ", s.copper[:2]))
        if may_be_buried and s.chance(0.5):
            kind, ends = "buried " if s.kicad >= 10 else "blind ", s.copper[1:3]
    elif s.chance(0.2, since=10):
        details = " (start_end_only yes)"
    else:
        details = barrel(s, 0.3)
        rings = " ".join(f'(layer "{name}" (size {s.between(0.6, 1.4)}))' for name in ("Inner", "B.Cu"))
        details += s.maybe(0.25, f"(padstack (mode front_inner_back) {rings})", since=9)
    details += s.maybe(0.2, "(tenting (front no) (back no))" if s.kicad >= 10 else "(tenting none)", since=9)
    size = f"(size {s.between(0.6, 1.3)}) (drill 0.3)"
    return f"(via {kind}(at {numbers(*at)}) {size} (layers {s.words(*ends)}){details} {s.net(net)} {s.id()})"


def fan_out(s: Sketch, at: Point) -> None:
    """A pad with a track, which may have no net or a stale one, and often a via."""
    net, start, end = s.any_net(), moved(at, -1.1, 0), moved(at, 0.9, s.pick(0, 0.6))
    s.add_part(start, [plain_pad(s, "1", (0, 0), net)])
    stated = s.pick(*[net] * 6, "", s.any_net())
    s.items.append(track(s, start, end, "F.Cu", stated))
    if s.chance(0.8):
        s.items.append(via(s, end, stated))


def loose_via(s: Sketch, at: Point) -> None:
    """A track of any net may pass it on an inner layer, where its ring may be gone."""
    s.items.append(via(s, at, s.any_net(), may_be_buried=True))
    if len(s.copper) > 2 and s.chance(0.3):
        gap = s.between(0.9, 1.3)
        s.items.append(track(s, moved(at, -1, -gap), moved(at, 1, -gap), s.pick(*s.copper[1:-1]), s.any_net()))


def drawing(s: Sketch, at: Point) -> None:
    layer = s.any_layer()
    rim = numbers(*moved(at, s.between(0.5, 1.3), 0))
    s.items.append(
        s.pick(
            s.line("gr", moved(at, -1.4, -1), moved(at, 1.4, 1), layer, s.between(0.1, 0.5)),
            f"(gr_circle (center {numbers(*at)}) (end {rim}) {s.stroke(layer, 0.2, filled=s.chance(0.5))})",
            s.patch("gr", corners(at, 2.4, 1.2)[1:], layer, s.maybe(0.5, s.net(s.any_net()), since=8)),
        )
    )


def text(s: Sketch, at: Point) -> None:
    layer, size = s.pick(s.any_layer(), s.any_layer(), "F.Mask", "B.Mask"), s.between(0.6, 0.9)
    newer = ["${REV}", "~{CS}", "x_{1}"] * (s.kicad >= 6) + ["@{2*21}"] * (s.kicad >= 10)
    words = s.pick("Rev", "gyp", "A\\nB", "Ω5", "жu", *newer)
    font = f"(size {size} {size}) (thickness {numbers(size / 7)}){s.maybe(0.15, 'italic')}"
    font += s.maybe(0.3, f"(line_spacing {s.between(1, 1.6)})", since=7)
    justify = s.maybe(0.2, s.pick("left", "right")) + " mirror" * layer.startswith("B.")
    effects = f"(effects (font {font}){f' (justify{justify})' * bool(justify)})"
    if s.chance(0.1, since=7):
        box = f"(start {numbers(*moved(at, -1.6, -1))}) (end {numbers(*moved(at, 1.6, 1))})"
        s.items.append(f'(gr_text_box "i" {box} (layer "{layer}") {s.id()} {effects} (stroke (width 0.1) (type solid)))')
        return
    knockout = s.maybe(0.15, "knockout", since=7)
    place = numbers(*at, s.pick(0, 0, 90, 30))
    s.items.append(f'(gr_text "{words}" (at {place}) (layer {s.words(layer)}{knockout}) {s.id()} {effects})')


def mask_opening(s: Sketch, at: Point) -> None:
    side, width, height = s.pick("F", "B"), s.between(1, 3), s.between(1, 3)
    if s.chance(0.3):
        s.add_part(at, [pad(s, "", "smd rect", "0 0", f"(size {width} {height})", [f"{side}.Mask"], "")], side)
        return
    s.items.append(s.patch("gr", corners(at, width, height), f"{side}.Mask"))
    if s.chance(0.4):
        s.add_part(at, [plain_pad(s, "1", (0, 0), s.any_net(), side)], side)


def cut_out(s: Sketch, at: Point) -> None:
    """A hole in the board, or a line on the margin layer."""
    s.items += s.pick(
        [f"(gr_circle (center {numbers(*at)}) (end {numbers(*moved(at, 0.9, 0))}) {s.stroke('Edge.Cuts', 0.05)})"],
        s.loop("gr", corners(at, 2.2, 0.8), "Edge.Cuts"),
        [s.line("gr", moved(at, -1, 0), moved(at, 1, 0.5), "Margin", 0.2)],
    )
