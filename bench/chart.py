"""Draws speed ratios as bars on a logarithmic axis, in SVG."""

import math
from html import escape

COLOURS = ["#2a6fbb", "#d9822b", "#3c8d5a"]
LABEL_WIDTH, DOUBLING, BAR, GAP, HEADER = 170, 70, 13, 9, 52


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def draw_chart(ratios: dict[str, dict[str, float]]) -> str:
    """`ratios[workload][peer]` is Heddle's speed as a multiple of the peer's. Bars grow from 1."""
    peers = list(next(iter(ratios.values())))
    powers = [0, *(math.log2(ratio) for row in ratios.values() for ratio in row.values())]
    low, high = math.floor(min(powers)), math.ceil(max(powers))
    row_height = BAR * len(peers) + GAP
    width, height = max(LABEL_WIDTH + (high - low) * DOUBLING + 60, 560), HEADER + row_height * len(ratios)

    def x_of(ratio: float) -> float:
        return LABEL_WIDTH + (math.log2(ratio) - low) * DOUBLING

    parts = [f'<rect width="{width}" height="{height}" fill="#fff"/>', text(8, 18, "Heddle's speed as a multiple of")]
    parts += [text(230 + 70 * index, 18, peer, colour=COLOURS[index]) for index, peer in enumerate(peers)]
    for power in range(low, high + 1):
        x = x_of(2**power)
        parts.append(f'<path d="M{x} {HEADER - 6}V{height}" stroke="{"#222" if power == 0 else "#ddd"}"/>')
        parts.append(text(x, HEADER - 10, f"{2**power:g}x", "middle"))
    for number, (workload, row) in enumerate(ratios.items()):
        top = HEADER + number * row_height
        parts.append(text(8, top + row_height / 2, workload))
        for index, peer in enumerate(peers):
            left, right = sorted([x_of(1), x_of(row[peer])])
            y = top + index * BAR
            size = f'width="{right - left:.1f}" height="{BAR - 1}"'
            parts.append(f'<rect x="{left:.1f}" y="{y}" {size} fill="{COLOURS[index]}"/>')
            parts.append(text(right + 4, y + BAR - 2, f"{row[peer]:.2f}"))
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {font}>'
    return "\n".join([head, *parts, "</svg>\n"])
