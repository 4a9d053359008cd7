"""A small drawing of each kind of product, as an address that holds the picture itself."""

from urllib.parse import quote

COLOURS = {"moss": "#5f7f4a", "slate": "#66788a", "ochre": "#cf9a2c", "rust": "#b5532f", "navy": "#2f4577"}
# On a square of 64: the shape that takes the product's colour, and the pale lines that are drawn on it.
DRAWINGS = {
    "tent": ("M3 52 30 12h4l27 40z", "M32 18v34M32 30 22 52M32 30l10 22"),
    "sleeping bag": (
        "M18 20a14 14 0 0 1 28 0l-5 36q-9 5-18 0z",
        "M26 19a6 5 0 1 0 0-1M21 32h22M23 42h18M32 26v28",
    ),
    "stove": ("M18 56V42q0-8 11-9v-6H15v-4h34v4H35v6q11 1 11 9v14zM32 5q10 13 0 16-10-3 0-16", "M19 46h26"),
    "hiking boot": ("M10 12h20l3 18 20 8q6 3 6 14H8z", "M9 46h49M24 19h6M25 25h6M28 33l5-2M35 37l4-3"),
    "trail runner": ("M6 24q8 7 16-2l16 11 17 5q6 3 4 10H5z", "M6 43h52M22 31l4-5M28 35l4-5M12 38h10"),
    "rain shell": (
        "M23 18q0-13 9-13t9 13l10 4 9 28-8 2-7-19v25H19V33l-7 19-8-2 9-28z",
        "M32 21v37M28 13q4 13 8 0zM23 46h5M36 46h5",
    ),
    "fleece": ("M25 9h14v5l12 4 9 30-8 2-7-20v26H19V30l-7 20-8-2 9-30 12-4z", "M32 10v18M20 51h24M36 30h5"),
    "rucksack": (
        "M26 5h12v6q11 2 11 14v9h5v18h-5v7H15v-7h-5V34h5v-9q0-12 11-14z",
        "M16 26h32M24 22v10M40 22v10M23 40h18v12H23z",
    ),
    "flask": ("M26 5h12v11q6 3 6 10v33H20V26q0-7 6-10z", "M26 13h12M21 52h22M26 28v16"),
    "headlamp": (
        "M4 27q28-9 56 0v11q-6-2-14-3v9H18v-9q-8 1-14 3z",
        "M26 34a6 6 0 1 0 0-1M9 31l5-1M50 30l5 1",
    ),
    "lantern": ("M30 4h4v7l11 6v4h-3v28h4v9H18v-9h4V21h-3v-4l11-6z", "M27 23h10v24H27zM32 30v10"),
}
ACCESSORY = ("M22 14h20l-3 8q12 12 9 32H16q-3-20 9-32z", "M25 23h14M38 23l5 10M27 38h10v8H27z")


def picture(kind: str, colour: str = "") -> str:
    """Returns a `data:` address. With no colour, it is the pouch that any accessory comes in."""
    shape, lines = DRAWINGS[kind] if colour else ACCESSORY
    svg = (
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 64 64'>"
        f"<path d='{shape}' fill='{COLOURS.get(colour, '#8a8378')}'/>"
        f"<path d='{lines}' fill='none' stroke='#f4efe2'/></svg>"
    )
    return "data:image/svg+xml," + quote(svg, safe=" '=/:")
