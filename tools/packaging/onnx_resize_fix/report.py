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


class Complaint(TypedDict):
    target: str
    code: str
    message: str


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
    node_index: int | None
    other_node_index: int | None
    complaints: list[Complaint]
    in_baseline: bool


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


class Symptom(TypedDict):
    outcome: Literal["correct", "wrong", "refused", "crashed", "hung"]
    message: str | None
    error: float | None


class Saved(TypedDict):
    folder: str
    real_weights: bool
    real_inputs: bool


class Failure(Symptom):
    node: Node | None
    position: int | None
    part: list[str]
    saved: Saved | None


class Piece(TypedDict):
    first: int
    last: int
    outcome: Literal["correct", "wrong", "refused", "crashed", "hung"]
    error: float | None


class BackendRun(TypedDict):
    backend: str
    version: str | None
    precision: str | None
    inputs: list[str]
    before: Symptom | None
    after: Symptom | None
    failures: list[Failure]
    pieces: list[Piece]


class ResizeNode(Node):
    place: str
    mode: str
    sampling: str
    type: str
    input_shape: list[int | None] | None
    output_shape: list[int | None] | None
    result: Literal["kept", "rewritten", "replaced"]


class OtherNode(ResizeNode):
    kind: Literal["GridSample", "AffineGrid", "RoiAlign", "interpolation"]


class SurveyRow(TypedDict):
    target: str
    title: str
    release: str | None
    verdict: Literal["right", "fixable", "unfixable"]
    refused: int
    left_to_cpu: int
    wrong: int
    unfixable: int
    needs_fixed_shape: bool
    rewritten: int
    replaced: int
    added_ms: float | None
    added_bytes: int
    ties_shape: bool
    basis: Literal["run", "some releases run", "from its source, not run"]


class BaselineEntry(TypedDict):
    code: str
    target: str | None
    node: str | None


class Model(TypedDict):
    path: str
    status: Literal["clean", "fixed", "faulty", "failed", "differs"]
    exit_status: int
    output: str | None
    error: str | None
    ties_shape: bool
    resize_nodes: int
    findings: list[Finding]
    verification: Verification | None
    unused_data_files: list[str]
    runner: Runner | None
    nodes: list[ResizeNode]
    other_nodes: list[OtherNode]
    survey: list[SurveyRow]
    stale_baseline: list[BaselineEntry]
    whole_model: list[BackendRun]


class Report(TypedDict):
    version: int
    tool_version: str
    models: list[Model]
    summary: dict[str, int]
    exit_status: int
