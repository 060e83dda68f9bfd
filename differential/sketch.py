"""A board in the making: its dice, its dialect, and the words that all items share."""

import random
import uuid
from collections.abc import Sequence
from typing import TypeVar

from dialects import numbers

Point = tuple[float, float]
T = TypeVar("T")

NETS = ("GND", "VCC", "/D0", "/D1", "/D2", "HV")
# The board is a grid of square cells with one feature in each, so that few features collide by themselves.
CELL = 4.6
COLUMNS, ROWS = 5, 4
ORIGIN = (30.0, 20.0)
BORDER = 0.8
SIZE = (COLUMNS * CELL + 2 * BORDER, ROWS * CELL + 2 * BORDER)


def moved(point: Point, x: float, y: float) -> Point:
    return point[0] + x, point[1] + y


def corners(centre: Point, width: float, height: float) -> list[Point]:
    return [moved(centre, x * width / 2, y * height / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def points(ring: Sequence[Point]) -> str:
    return "(pts " + " ".join(f"(xy {numbers(*point)})" for point in ring) + ")"


def three_points(start: Point, mid: Point, end: Point) -> str:
    return f"(start {numbers(*start)}) (mid {numbers(*mid)}) (end {numbers(*end)})"


class Sketch:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.kicad = (10, 9, 10, 8, 10, 7, 9, 6, 10, 5, 10, 4)[seed % 12]
        self.copper = ["F.Cu", *[f"In{n}.Cu" for n in range(1, self.pick(0, 0, 2, 2, 4) + 1)], "B.Cu"]
        self.items: list[str] = []
        self.parts = 0

    def pick(self, *choices: T) -> T:
        return self.dice.choice(choices)

    def between(self, least: float, most: float) -> float:
        return round(self.dice.uniform(least, most), 2)

    def chance(self, share: float, since: int = 0) -> bool:
        """Never true in a dialect older than KiCad `since`."""
        return self.dice.random() < share and self.kicad >= since

    def maybe(self, share: float, text: str, since: int = 0) -> str:
        return f" {text}" if self.chance(share, since) else ""

    def any_net(self) -> str:
        return self.pick("GND", "GND", *NETS)

    def any_layer(self) -> str:
        return self.pick("F.Cu", "B.Cu", *self.copper)

    def words(self, *names: str) -> str:
        return " ".join(name if self.kicad <= 5 and name and " " not in name else f'"{name}"' for name in names)

    def flag(self, name: str) -> str:
        return f"({name} yes)" if self.kicad >= 8 else f"({name})"

    def id(self) -> str:
        if self.kicad <= 5:
            return f"(tstamp {self.dice.getrandbits(31) | 1 << 30:X})"
        value = uuid.UUID(int=self.dice.getrandbits(128), version=4)
        return f'(uuid "{value}")' if self.kicad >= 8 else f"(tstamp {value})"

    def net(self, name: str, on_pad: bool = False) -> str:
        """An empty name is no net."""
        if self.kicad >= 10:
            return f'(net "{name}")' if name else ""
        number = NETS.index(name) + 1 if name else 0
        return f"(net {number} {self.words(name)})" if on_pad else f"(net {number})"

    def stroke(self, layer: str, width: float, filled: bool | None = None) -> str:
        fill = "" if filled is None or self.kicad < 6 else f" (fill {'solid' if filled else 'none'})"
        if self.kicad < 7:
            return f"(layer {self.words(layer)}) (width {width}){fill}"
        return f"(stroke (width {width}) (type solid)){fill} (layer {self.words(layer)})"

    def line(self, prefix: str, start: Point, end: Point, layer: str, width: float) -> str:
        return f"({prefix}_line (start {numbers(*start)}) (end {numbers(*end)}) {self.stroke(layer, width)})"

    def loop(self, prefix: str, ring: list[Point], layer: str) -> list[str]:
        return [self.line(prefix, start, end, layer, 0.05) for start, end in zip(ring, ring[1:] + ring[:1])]

    def patch(self, prefix: str, ring: list[Point], layer: str, extra: str = "") -> str:
        return f"({prefix}_poly {points(ring)} {self.stroke(layer, self.pick(0, 0.1), filled=True)}{extra})"

    def add_part(self, at: Point, items: Sequence[str], side: str = "F", angle: float = 0) -> None:
        self.parts += 1
        name, font = f"U{self.parts}", f'(at 0 0) (layer {self.words("F.Fab")}) (effects (font (size 1 1) (thickness 0.15)))'
        reference = f'(property "Reference" "{name}" {font})' if self.kicad >= 8 else f"(fp_text reference {name} {font})"
        head = f"{'footprint' if self.kicad >= 6 else 'module'} {self.words('lib:part')} (layer {self.words(side + '.Cu')})"
        body = "".join(f"\n    {item.strip()}" for item in (reference, *items) if item)
        self.items.append(f"({head} {self.id()} (at {numbers(*at, angle)}){body})")
