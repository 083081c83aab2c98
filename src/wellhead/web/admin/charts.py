"""Line charts, as coordinates for an SVG that the server draws."""

from math import floor, log10

from msgspec import Struct

WIDTH, HEIGHT = 600, 100


class Chart(Struct):
    points: str
    area: str
    top: float
    """The value at the upper edge."""
    seconds: float


def chart(samples: list[tuple[float, float]], top: float | None = None) -> Chart | None:
    """From (seconds, value) pairs. Without `top`, the scale ends at a round number."""
    if len(samples) < 2:
        return None
    top = top or _round_up(max(value for _, value in samples))
    end = samples[-1][0] or 1.0
    xy = [(WIDTH * seconds / end, HEIGHT * (1 - value / top)) for seconds, value in samples]
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in xy)
    return Chart(points, f"{xy[0][0]:.1f},{HEIGHT} {points} {WIDTH},{HEIGHT}", top, end)


def _round_up(value: float) -> float:
    if value <= 1:
        return 1
    unit: int = 10 ** floor(log10(value))
    return next(step * unit for step in (1, 2, 5, 10) if step * unit >= value)
