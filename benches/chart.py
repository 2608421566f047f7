"""Draws docs/images/speed.svg from the JSON of `cargo bench --bench scatter -- --peers --json FILE`.

Usage: python3 benches/chart.py FILE > docs/images/speed.svg
"""

import html
import json
import sys
from pathlib import Path
from typing import Any

WIDTH, LEFT, RIGHT, TOP = 780, 190, 130, 74
BAR, GAP = 15, 14
SERIES = [("accrue, exact", "#0969da"), ("best CUDA, inexact", "#8c959f")]
MEANINGS = {
    "one": "1 bin",
    "few": "256 bins",
    "mid": "65,536 bins",
    "many": "a million bins",
    "huge": "16 million bins",
    "skewed": "a million bins, skewed",
    "sorted": "a million bins, sorted",
}


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{html.escape(words)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{length:.1f}" height="{BAR - 1}" fill="{colour}"/>'


def chart(adapter: str, workloads: list[dict[str, Any]]) -> str:
    times = [(workload["milliseconds"]["exact"], workload["best_cuda"]) for workload in workloads]
    scale = (WIDTH - LEFT - RIGHT - 40) / max(map(max, times))
    height = TOP + len(times) * (2 * BAR + GAP)
    parts = [
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        text(
            16, 26, f"Scatter-add of 67 million f32 values on an {adapter}, in ms", 'font-size="16" font-weight="600"'
        ),
    ]
    for number, (name, colour) in enumerate(SERIES):
        parts += [bar(LEFT + 140 * number, 42, BAR - 1, colour), text(LEFT + 140 * number + 20, 54, name)]
    for row, (workload, (ours, theirs)) in enumerate(zip(workloads, times, strict=True)):
        y = TOP + row * (2 * BAR + GAP)
        parts.append(text(LEFT - 12, y + BAR + 4, MEANINGS[workload["workload"]], 'text-anchor="end"'))
        for offset, time, (_, colour) in zip((0, BAR), (ours, theirs), SERIES, strict=True):
            parts += [bar(LEFT, y + offset, time * scale, colour)]
            parts += [text(LEFT + time * scale + 6, y + offset + 12, f"{time:.2f}", 'font-size="12"')]
        verdict = f"{theirs / ours:.2f}× as fast" if ours <= theirs else f"{ours / theirs:.2f}× as slow"
        colour = SERIES[0][1] if ours <= theirs else "#c2410c"
        parts.append(text(WIDTH - 16, y + BAR + 4, verdict, f'text-anchor="end" font-weight="600" fill="{colour}"'))
    style = 'font-family="system-ui, sans-serif" font-size="14" fill="#24292f"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" {style}>', *parts, "</svg>"]
    )


if __name__ == "__main__":
    report = json.loads(Path(sys.argv[1]).read_text())
    seven = [workload for workload in report["workloads"] if workload["suite"] == "seven"]
    sys.stdout.buffer.write((chart(report["adapter"].split(" (")[0], seven) + "\n").encode())
