"""The chart of recall against tokens, as SVG."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape

Curves = Mapping[str, Sequence[tuple[float, float]]]
"""Points of tokens and recall, by system."""

_PANEL, _LEFT, _TOP, _WIDTH, _HEIGHT = 300, 48, 64, 228, 220
_STYLES = ('stroke="#4338ca"', 'stroke="#c2410c"', 'stroke="#6b7280" stroke-dasharray="5 3"')


def recall_against_tokens(sets: Mapping[str, Curves]) -> str:
    width, height = _PANEL * len(sets), _TOP + _HEIGHT + 52
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img"'
        ' font-family="sans-serif" font-size="12" fill="#111827">',
        "<title>Recall against tokens of context, from 1 to 20 hits</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for place, (system, style) in enumerate(zip(next(iter(sets.values())), _STYLES, strict=False)):
        x = _LEFT + 140 * place
        parts += [f'<path d="M{x} 18h24" {style} stroke-width="2.5"/>', _text(x + 30, 22, system, "start")]
    for place, (label, curves) in enumerate(sets.items()):
        parts += [
            f'<g transform="translate({_LEFT + _PANEL * place} {_TOP})">',
            *_panel(label, curves),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def _panel(label: str, curves: Curves) -> Iterator[str]:
    most = max(1, *(tokens for curve in curves.values() for tokens, _ in curve))
    unit = 10 ** math.floor(math.log10(most / 4))
    step = math.ceil(most / 4 / unit) * unit
    yield _text(_WIDTH / 2, -12, f"Recall, {label}")
    yield _text(_WIDTH / 2, _HEIGHT + 38, "Tokens of context")
    for fifth in range(6):
        y = _HEIGHT * (1 - fifth / 5)
        yield f'<path d="M0 {y:.0f}h{_WIDTH}" stroke="#e5e7eb"/>' + _text(
            -8, y + 4, f"{fifth / 5:.1f}", "end"
        )
    for quarter in range(5):
        yield _text(_WIDTH * quarter / 4, _HEIGHT + 18, f"{step * quarter:,}")
    for curve, style in zip(curves.values(), _STYLES, strict=False):
        points = " ".join(f"{_WIDTH * x / step / 4:.1f},{_HEIGHT * (1 - y):.1f}" for x, y in curve)
        yield f'<polyline points="{points}" fill="none" {style} stroke-width="2.5"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'
