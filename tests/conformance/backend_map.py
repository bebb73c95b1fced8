"""Writes README.md and the manual's chart from the suite's results."""

import json
from collections import Counter
from pathlib import Path

from tests.conformance.backends import BACKENDS
from tests.conformance.features import FEATURES
from tests.conformance.picture import draw
from tests.support.tool import ROOT

STATIC = 200
DYNAMIC = 100
UNUSUAL = 70
SEED = 122604
CONTEXT_SEED = 5_310_000
RESAMPLER_SEED = 221_231
RESULTS = Path(__file__).with_name("results.json")
TEMPLATE = Path(__file__).with_name("README.template.md")


def table_row(*cells):
    return "| " + " | ".join(map(str, cells)) + " |"


def header_of(*columns):
    return table_row("Backend", *columns) + "\n|---" + "|--:" * len(columns) + "|"


HEADER = header_of(
    "Before: correct",
    "refused",
    "silently wrong",
    "After: correct",
    "reported",
    "failing",
    "Not foretold",
    "Left alone",
    "Dynamic: correct",
    "once pinned",
    "reported",
    "failing",
    "Unusual: correct",
    "reported",
    "failing",
)


MODEL_OUTCOMES = ("right", "reported", "other operators", "failing")
MODELS_HEADER = header_of("correct", *MODEL_OUTCOMES[1:])


# The heading of each column, the part that it is from, and the counts that it adds up.
USE_COLUMNS = [
    ("In context", "context", "nodes"),
    ("Before: correct", "context", "right before"),
    ("After: correct", "context", "right"),
    ("reported", "context", "reported"),
    ("other operators", "context", "other operators"),
    ("failing", "context", "failing", "not foretold"),
    ("worse", "context", "worse"),
    ("Next tool: tried", "context", "next tool"),
    ("worse", "context", "worse after next tool"),
    ("Widths: correct", "widths", "widths right"),
    ("reported", "widths", "widths reported"),
    ("failing", "widths", "widths failing", "widths worse", "widths not foretold"),
    ("Zoo: correct before", "zoo", "zoo right before"),
    ("after", "zoo", "zoo right after"),
    ("worse", "zoo", "zoo worse"),
    ("not run", "zoo", "zoo not run"),
]
USE_HEADER = header_of(*(heading for heading, *_ in USE_COLUMNS))


def use_row_of(backend, results):
    return table_row(
        label_of(backend),
        *(
            sum(results[part].get(key, 0) for key in keys) if part in results else ""
            for _, part, *keys in USE_COLUMNS
        ),
    )


RESAMPLER_COLUMNS = {
    "Before: correct": ["right before"],
    "left alone": ["left alone"],
    "After: correct": ["right"],
    "reported": ["reported"],
    "failing": ["failing", "worse"],
    "not run": ["not run", "dynamic not run"],
    "Dynamic: correct": ["dynamic right"],
    "dynamic, reported": ["dynamic reported"],
    "dynamic, failing": ["dynamic failing", "dynamic worse"],
}
RESAMPLERS_HEADER = header_of(*RESAMPLER_COLUMNS)


def resamplers_row_of(backend, counts):
    cells = (sum(counts.get(key, 0) for key in keys) for keys in RESAMPLER_COLUMNS.values())
    return table_row(label_of(backend).replace("no-resize", "no-resample"), *cells)


VERDICT_COLUMNS = {
    "models": "Models",
    "verified": "Verified, and correct",
    "fails": "Fail, at a named node",
    "disagrees": "Other verdict",
    "saved": "Saved models",
    "saved fails": "that fail",
    "saved small": "of at most 5 nodes",
}
VERDICTS_HEADER = header_of(*VERDICT_COLUMNS.values())


def verdicts_row_of(backend, counts):
    return table_row(backend.name, *(counts.get(key, 0) for key in VERDICT_COLUMNS))


def label_of(backend):
    return backend.name + ("" if backend.computes else " (built, not run)")


def models_row_of(backend, counts):
    return table_row(label_of(backend), *(counts.get(outcome, 0) for outcome in MODEL_OUTCOMES))


def failing_after(counts):
    return (
        counts["right"]
        + counts["refused"]
        + counts["wrong"]
        - counts["right after"]
        - counts["reported"]
    )


def row_of(backend, counts):
    unusual = [counts[f"unusual {outcome}"] for outcome in ("right", "reported", "failing")]
    return table_row(
        label_of(backend),
        *(counts[key] for key in ("right", "refused", "wrong", "right after", "reported")),
        failing_after(counts),
        *(
            counts[key]
            for key in (
                "not foretold",
                "left alone",
                "dynamic right",
                "dynamic pinned",
                "dynamic reported",
                "dynamic failing",
            )
        ),
        # The quantized NPU and FINN get none.
        *(unusual if any(unusual) else [""] * len(unusual)),
    )


def feature_cell(outcomes):
    marks = {"refused": "{} r", "wrong": "**{} w**"}
    parts = [mark.format(outcomes[kind]) for kind, mark in marks.items() if kind in outcomes]
    return " ".join(parts) or "·"


def record(backend, **measured):
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results.setdefault(backend.name, {}).update(measured)
    lines = [
        f"{json.dumps(name)}: {json.dumps(results[name], sort_keys=True)}"
        for name in sorted(results)
    ]
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for path, contents in generated_files().items():
        path.write_bytes(contents)


def generated_files() -> dict[Path, bytes]:
    results = json.loads(RESULTS.read_text())
    measured = [(backend, results[backend.name]) for backend in BACKENDS if backend.name in results]
    counts = [(backend, Counter(result["counts"])) for backend, result in measured]
    # FINN and the quantized NPU draw other nodes, and no-resize is no backend.
    comparable = [
        (backend, result["features"])
        for backend, result in measured
        if not backend.hardware and not backend.quantization and backend.target != "no-resize"
    ]
    totals = (
        [sum(comparable[0][1].get(name, {}).values()) for name in FEATURES] if comparable else []
    )
    feature_rows = [
        table_row(backend.name, *(feature_cell(features.get(name, {})) for name in FEATURES))
        for backend, features in comparable
    ]

    def table_of(part, header, row_for):
        rows = (row_for(backend, result[part]) for backend, result in measured if part in result)
        return "\n".join([header, *rows])

    page = TEMPLATE.read_text().format(
        static=STATIC,
        dynamic=DYNAMIC,
        unusual=UNUSUAL,
        counts="\n".join([HEADER, *(row_of(*each) for each in counts)]),
        use="\n".join(
            [USE_HEADER, *(use_row_of(*each) for each in measured if "context" in each[1])]
        ),
        features="\n".join([header_of(*FEATURES), table_row("*nodes*", *totals), *feature_rows]),
        models=table_of("models", MODELS_HEADER, models_row_of),
        resamplers=table_of("resamplers", RESAMPLERS_HEADER, resamplers_row_of),
        verdicts=table_of("verdicts", VERDICTS_HEADER, verdicts_row_of),
    )
    drawn = [
        (
            backend.name,
            [each["right"], each["refused"], each["wrong"]],
            [each["right after"], each["reported"], failing_after(each)],
        )
        for backend, each in counts
        if backend.computes and not backend.hardware and backend.target != "no-resize"
    ]
    return {
        TEMPLATE.with_name("README.md"): page.encode(),
        ROOT / "docs/backends.svg": draw(drawn, STATIC).encode(),
    }
