"""Two stacked bars a backend, before and after the tool, as SVG."""

LABEL, BAR, GAP, ROW, TOP = 130, 300, 24, 24, 62
# Okabe and Ito's colours, which stay apart for colour-blind readers.
KINDS = [
    ("correct", "#0072b2", "#fff"),
    ("refused or reported", "#c8c8c8", "#222"),
    ("silently wrong", "#d55e00", "#fff"),
]


def text(x, y, words, style=""):
    return f'<text x="{x:g}" y="{y}" {style}>{words}</text>'


def bar(x, y, counts, total):
    for count, (_, fill, ink) in zip(counts, KINDS, strict=True):
        width = BAR * count / total
        if count:
            yield f'<rect x="{x:g}" y="{y}" width="{width:g}" height="{ROW - 5}" fill="{fill}"/>'
        if width >= 7 * len(str(count)) + 2:
            yield text(
                x + width / 2, y + 14, count, f'text-anchor="middle" font-size="11" fill="{ink}"'
            )
        x += width


def draw(rows, total):
    """Each row is a name, and the counts of KINDS before and after."""
    width, height = LABEL + 2 * BAR + GAP + 16, TOP + ROW * len(rows) + 36
    starts = (LABEL, LABEL + BAR + GAP)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="13" fill="#222" role="img">',
        "<title>Resize nodes on each backend, before and after onnx-resize-fix</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(
            LABEL,
            24,
            f"{total} random legal Resize nodes on each backend",
            'font-size="16" font-weight="bold"',
        ),
        text(starts[0], TOP - 10, "As they are"),
        text(starts[1], TOP - 10, "After onnx-resize-fix --target"),
    ]
    for index, (name, *sides) in enumerate(sorted(rows, key=lambda row: row[1][0])):
        y = TOP + index * ROW
        parts.append(text(LABEL - 8, y + 14, name, 'text-anchor="end"'))
        for x, counts in zip(starts, sides, strict=True):
            parts += bar(x, y, counts, total)
    x = LABEL
    for name, fill, _ in KINDS:
        parts.append(f'<rect x="{x}" y="{height - 25}" width="12" height="12" fill="{fill}"/>')
        parts.append(text(x + 17, height - 14, name))
        x += 50 + 7 * len(name)
    return "\n".join([*parts, "</svg>\n"])
