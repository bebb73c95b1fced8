"""Runs the tool on one model, or on many in one process, as starting it takes most of its time."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.property.flags import options_in
from tests.support.tool import run_tool


@dataclass
class Run:
    # None if the tool did not end, or did not report on the model.
    status: int | None
    output: Path
    error: str = ""
    report: dict = field(default_factory=dict)

    @property
    def wrote(self):
        return self.status in (0, 1) and self.output.exists()


def run_alone(source, output, flags):
    """The report is saved beside the output."""
    try:
        result = run_tool(source, "-o", output, "--format", "json", *flags)
    except subprocess.TimeoutExpired as error:
        return Run(None, output, f"no exit in {error.timeout} s")
    output.with_suffix(".json").write_text(result.stdout)
    report = result.json["models"][0] if result.status in (0, 1) else {}
    return Run(result.status, output, result.stderr, report)


def run_together(flags_by_source, folder):
    """A Run for each source. The sources have different names, and the outputs go to `folder`."""
    runs = {
        source: Run(None, folder / source.name, "the run of many models at once failed")
        for source in flags_by_source
    }
    if not runs:
        return runs
    lines = []
    for source, flags in flags_by_source.items():
        lines.append(f'[models."{source.name}"]')
        lines += [f"{key} = {json.dumps(value)}" for key, value in options_in(flags).items()]
    options = folder.with_suffix(".toml")
    options.write_text("\n".join(lines) + "\n")
    arguments = ["--output-dir", folder, "--config", options, "--format", "json", "-j", 1]
    try:
        reports = run_tool(*runs, *arguments).json["models"]
    except (subprocess.TimeoutExpired, json.JSONDecodeError):
        return runs
    for report in reports:
        source = Path(report["path"])
        runs[source] = Run(report["exit_status"], folder / source.name, report["error"], report)
    return runs
