"""The five levels' look. They differ in lightness as well as hue, and in line width and words as well as colour."""

Colour = tuple[int, int, int]

COLOURS: dict[str | None, Colour] = {
    "imminent": (235, 35, 35),
    "caution": (255, 205, 20),
    "info": (80, 195, 255),
    "relevant_but_not_critical": (115, 85, 225),
    None: (150, 150, 150),
}
"""By severity, highest first. None is irrelevant."""

WEIGHTS: dict[str | None, int] = {"imminent": 5, "caution": 3, "info": 2, "relevant_but_not_critical": 1, None: 1}
"""Line widths, as multiples of the thinnest."""

WORDS: dict[str | None, str] = {
    "imminent": "IMMINENT",
    "caution": "CAUTION",
    "info": "info",
    "relevant_but_not_critical": "not critical",
    None: "irrelevant",
}

PAPER: Colour = (240, 242, 245)
INK: Colour = (20, 24, 30)
PATH: Colour = (60, 165, 140)
WARNING: Colour = (255, 150, 235)  # unlike any severity, since it speaks of the sensors and not of the road
