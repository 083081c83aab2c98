"""A line chart as SVG, for the docs."""

from collections.abc import Mapping, Sequence
from html import escape

LEFT, TOP, WIDTH, HEIGHT = 60, 20, 460, 280
TICKS = 5
COLOURS = ("#767676", "#b35c00", "#0b62c4", "#0a7d4f")

Axis = tuple[str, float]
"""Its title, and its highest value."""


def line_chart(lines: Mapping[str, Sequence[tuple[float, float]]], x: Axis, y: Axis) -> str:
    def place(across: float, up: float) -> tuple[float, float]:
        return round(LEFT + WIDTH * across / x[1], 1), round(TOP + HEIGHT * (1 - up / y[1]), 1)

    def label(text: str, at: tuple[float, float], anchor: str, style: str = "") -> str:
        return f'<text x="{at[0]}" y="{at[1]}" text-anchor="{anchor}" {style}>{escape(text)}</text>'

    bottom = TOP + HEIGHT
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 690 350" font-family="sans-serif"'
        ' font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        label(x[0], (LEFT + WIDTH / 2, bottom + 40), "middle"),
        label(y[0], (-TOP - HEIGHT / 2, 18), "middle", 'transform="rotate(-90)"'),
    ]
    for share in (tick / TICKS for tick in range(TICKS + 1)):
        across, up = place(x[1] * share, y[1] * share)
        parts.append(f'<path d="M{LEFT} {up}h{WIDTH}" stroke="#ddd"/>')
        parts.append(label(f"{x[1] * share:.3g}", (across, bottom + 18), "middle"))
        parts.append(label(f"{y[1] * share:.3g}", (LEFT - 8, up + 4), "end"))
    for (name, points), colour in zip(lines.items(), COLOURS, strict=False):
        places = [place(*point) for point in points]
        path = " ".join(f"{across},{up}" for across, up in places)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        end = (places[-1][0] + 8, places[-1][1] + 4)
        parts.append(label(f"{name} {points[-1][1]:.2f}", end, "start", f'fill="{colour}"'))
    return "\n".join([*parts, "</svg>\n"])
