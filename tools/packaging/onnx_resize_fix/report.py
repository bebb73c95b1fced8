"""The JSON report. docs/report.schema.json describes each field."""

from __future__ import annotations

from typing import Literal, TypedDict


class Node(TypedDict):
    op: str
    name: str
    output: str


class Fix(TypedDict):
    kind: Literal["exact", "repair", "unsafe"]
    action: str
    proof: Literal["equal", "sampled", "run", "none"]


class Finding(TypedDict):
    code: str
    rule: str
    severity: Literal["note", "warning", "error"]
    node: Node | None
    place: str | None
    message: str
    fix: Fix | None
    fixable: bool
    fixed: bool
    help: str | None


class Verification(TypedDict):
    verdict: Literal["verified", "differs", "could not check"]
    reason: str | None
    place: str | None
    difference: float | None
    in_steps: bool
    checks: list[str]
    moved_values: int
    caveats: list[str]
    unchecked: list[str]
    runtime_version: str | None


class Runner(TypedDict):
    nodes: int
    right: int
    sampled: int
    models: int
    calls: int
    precision: str | None


class Model(TypedDict):
    path: str
    status: Literal["clean", "fixed", "faulty", "failed", "differs"]
    exit_status: int
    output: str | None
    error: str | None
    resize_nodes: int
    findings: list[Finding]
    verification: Verification | None
    unused_data_files: list[str]
    runner: Runner | None


class Report(TypedDict):
    version: int
    tool_version: str
    models: list[Model]
    summary: dict[str, int]
    exit_status: int
