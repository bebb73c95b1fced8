"""Shows a report to a person, with print() or in a notebook."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from html import escape
from typing import Any

from onnx_resize_fix.report import Finding, Model

SEVERITIES = ("error", "warning", "note")
SURVEY_COLUMNS = ("backend", "verdict", "refused", "on CPU", "wrong", "basis")
# In a finding's help, a command follows these words (lib/gate/finding.h).
BEFORE_COMMAND = "run this, with your own numbers in place of the examples: "
# An option that changes the fixes, as help quotes it: '--faster', '--opset 13' or '--sizes=never'.
QUOTED_OPTION = re.compile(
    r"'--(target|opset|like|sizes|qdq|unsafe-fixes|faster|select|ignore)(?:[ =]([\w@.,-]+))?'"
)
MOST_PLACES = 3


class DisplayedReport(dict[str, Any]):
    """The report's dictionary, with nothing added but its looks."""

    def __str__(self) -> str:
        return "\n\n".join("\n".join(map(_printable, _lines(model))) for model in self["models"])

    def _repr_html_(self) -> str:
        return "".join(map(_section, self["models"]))


def _printable(text: str) -> str:
    """Names from a model may hold control characters."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _summary(model: Model) -> Iterator[str]:
    faults = [each for each in model["findings"] if each["severity"] != "note"]
    fixed = sum(each["fixed"] for each in faults)
    if model["error"]:
        yield f"{model['path']}: {model['error']}"
    elif model["survey"]:
        correct = sum(row["verdict"] == "right" for row in model["survey"])
        yield f"{model['path']}: correct on {correct} of {len(model['survey'])} backends"
    elif faults:
        noun = "fault" if len(faults) == 1 else "faults"
        yield f"{model['path']}: {len(faults)} {noun}, {fixed} fixed, {len(faults) - fixed} left"
    else:
        yield f"{model['path']}: no faults"
    if any(row["needs_fixed_shape"] for row in model["survey"] or ()):
        yield "Some backends need a fixed shape. For those, survey it again with input_shape=..."
    if model["ties_shape"]:
        yield "With the fixes, the model accepts only the input shape that it declares."
    if verification := model["verification"]:
        verdict: str = verification["verdict"]
        reason = verification["reason"]
        runs = [run for run in model["whole_model"] if run["after"]]
        if verdict == "verified" and runs:
            names = (f"{run['backend']} {run['version'] or ''}".strip() for run in runs)
            verdict += f" on {', '.join(names)}"
        yield verdict + (f": {reason}" if reason else "")
        yield from (f"  {line}" for line in (*verification["checks"], *verification["caveats"]))


def _findings(model: Model) -> Iterator[tuple[Finding, str]]:
    """Yields the gravest first, and equal findings once, with the places of them all."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for each in sorted(model["findings"], key=lambda each: SEVERITIES.index(each["severity"])):
        groups.setdefault((_heading(each), each["message"], *_remedies(each)), []).append(each)
    for equal in groups.values():
        places = [each["place"] for each in equal if each["place"]]
        more = f" and {len(places) - MOST_PLACES} more" if len(places) > MOST_PLACES else ""
        yield equal[0], ", ".join(places[:MOST_PLACES]) + more


def _heading(finding: Finding) -> str:
    return f"{finding['severity']}[{finding['code']} {finding['rule']}]"


def _remedies(finding: Finding) -> Iterator[str]:
    if fix := finding["fix"]:
        state = "fixed" if finding["fixed"] else "fix" if finding["fixable"] else "not fixed"
        yield f"{state} ({fix['kind']}): {fix['action']}"
    if finding["help"]:
        yield f"help: {QUOTED_OPTION.sub(_as_argument, _with_arguments(finding['help']))}"


def _as_argument(option: re.Match[str]) -> str:
    name, value = option.groups("")
    if not value and name not in ("unsafe-fixes", "faster"):
        return f"{name}=..."
    return f"{name.replace('-', '_')}={int(value) if value.isdigit() else value or True!r}"


def _with_arguments(advice: str) -> str:
    """Replaces a command that pins inputs by the arguments that do the same in Python."""
    start, _, command = advice.partition(BEFORE_COMMAND)
    words = [part for word in shlex.split(command) for part in word.split("=", word[:2] == "--")]
    pins: dict[str, dict[str, str]] = {}
    for index, word in enumerate(words[:-1]):
        if word in ("--input-shape", "--input-value"):
            name, _, numbers = words[index + 1].rpartition(":")
            items = ("'n'" if each == "n" else each for each in numbers.split(","))
            pins.setdefault(word[2:].replace("-", "_"), {})[name] = ", ".join(items)
    arguments = (
        option + "={" + ", ".join(f"{name!r}: [{items}]" for name, items in each.items()) + "}"
        for option, each in pins.items()
    )
    return start + BEFORE_COMMAND.replace("run", "pass") + ", ".join(arguments) if pins else advice


def _survey(model: Model) -> list[tuple[str, ...]]:
    return [
        (
            row["target"],
            "needs a fixed shape"
            if row["needs_fixed_shape"]
            else row["verdict"].replace("right", "correct"),
            *map(str, (row["refused"], row["left_to_cpu"], row["wrong"])),
            row["basis"],
        )
        for row in model["survey"]
    ]


def _lines(model: Model) -> Iterator[str]:
    yield from _summary(model)
    if rows := _survey(model):
        rows.insert(0, SURVEY_COLUMNS)
        widths = [max(len(row[column]) for row in rows) for column in range(len(SURVEY_COLUMNS))]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    for finding, places in _findings(model):
        yield f"{_heading(finding)}: {finding['message']}"
        if places:
            yield f"  --> {places}"
        yield from (f"  {line}" for line in _remedies(finding))


def _table(columns: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    def line(tag: str, cells: tuple[str, ...]) -> str:
        # A notebook aligns cells to the right, and reads text between dollar signs as a formula.
        start = f'<{tag} style="text-align: left" class="tex2jax_ignore mathjax_ignore">'
        return f"<tr>{''.join(f'{start}{escape(_printable(each))}</{tag}>' for each in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table>{line('th', columns)}{body}</table>" if rows else ""


def _section(model: Model) -> str:
    first, *others = (escape(_printable(line)) for line in _summary(model))
    findings: list[tuple[str, ...]] = [
        (_heading(each), places, each["message"], "; ".join(_remedies(each)))
        for each, places in _findings(model)
    ]
    return (
        f"<p>{'<br>'.join([f'<b>{first}</b>', *others])}</p>"
        + _table(SURVEY_COLUMNS, _survey(model))
        + _table(("finding", "node", "problem", "fix"), findings)
    )
