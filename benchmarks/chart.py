"""Draws the chart in docs/performance.md from the table there: python -m benchmarks.chart"""

from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"

TABLE = "| Share of a constant view |"
TARGETS = {"Counts": 0.5, "Page of 20": 0.35, "Profile page": 0.12, "Follow or unfollow": 0.07}
COLOURS = {
    "SQLite + Redis": "#5546d8",
    "SQLite": "#8a7fe8",
    "MariaDB + Redis": "#0f8b8d",
    "PostgreSQL + Redis": "#c46a12",
}
LEFT, TOP, BAR, GAP, WHOLE = 140, 64, 16, 18, 760
GROUP = len(COLOURS) * BAR + GAP


def shares() -> dict[tuple[str, str], float]:
    """By store and work."""
    table = (DOCS / "performance.md").read_text().partition(TABLE)[2].partition("\n\n")[0]
    stores, _, *rows = (
        [c.strip() for c in line.strip("|").split("|")] for line in table.split("\n")
    )
    return {
        (store, work): float(cell)
        for work, *cells in rows
        for store, cell in zip(stores, cells, strict=True)
    }


def shapes(measured: dict[tuple[str, str], float]) -> Iterator[str]:
    yield '<text x="16" y="24" font-weight="bold">Share of a constant Flask view’s rate</text>'
    for n, (store, colour) in enumerate(COLOURS.items()):
        yield f'<text x="{16 + 150 * n}" y="48" fill="{colour}">■ {store}</text>'
    yield f'<text x="{16 + 150 * len(COLOURS)}" y="48">| target</text>'
    for group, (work, target) in enumerate(TARGETS.items()):
        top = TOP + group * GROUP
        yield f'<text x="{LEFT - 10}" y="{top + 36}" text-anchor="end">{work}</text>'
        for n, (store, colour) in enumerate(COLOURS.items()):
            y, width = top + n * BAR, round(measured[store, work] * WHOLE)
            yield f'<rect x="{LEFT}" y="{y}" width="{width}" height="{BAR - 2}" fill="{colour}"/>'
        x = LEFT + round(target * WHOLE)
        yield f'<path d="M{x} {top - 4}v{GROUP - GAP + 6}" stroke="#000" stroke-width="2"/>'
    for tenth in range(8):
        x, y = LEFT + tenth * WHOLE // 10, TOP + len(TARGETS) * GROUP + 4
        yield f'<text x="{x}" y="{y}" text-anchor="middle" fill="#666">{tenth / 10}</text>'


def main() -> None:
    size = f'width="720" height="{TOP + len(TARGETS) * GROUP + 20}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="#fff"/>',
        *shapes(shares()),
        "</svg>\n",
    ]
    (DOCS / "images" / "throughput.svg").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
