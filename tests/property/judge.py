"""The verdict on one result: it is no worse than its original, and a repair gives the answer."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

import onnx

from tests.property import batch
from tests.property.compare import difference, excuses_in
from tests.property.flags import options_in
from tests.property.interface import interface_change, removed_inputs
from tests.support.worker import Refused


@dataclass
class Verdict:
    number: int
    flags: list[str]
    # The kind of fault that the model was drawn with, if any.
    drawn_with: str | None = None
    # The cause of each kind of bad result.
    faults: dict[str, str] = field(default_factory=dict)
    compared_in_full: bool = False
    compared_with_twin: bool = False
    compared_at_another_batch: bool = False
    rewritten: bool = False
    refused_when_empty: bool = False
    refused_to_pin: bool = False
    kept_in: Path | None = None

    @property
    def title(self):
        return f"graph {self.number} ({self.drawn_with or 'healthy'}): {shlex.join(self.flags)}"

    def cause(self, kind):
        return self.faults[kind].strip().splitlines()[0]

    def __str__(self):
        lines = [f"  {kind}: {self.cause(kind)}" for kind in self.faults]
        return "\n".join([self.title, *lines, f"  saved in {self.kept_in}"])


def repairs_site(finding, site):
    """Whether it restores what the faulty node was meant to compute. The rules from RF400 on, and
    the one for ambiguous nodes, rewrite a node that has a meaning."""
    return (
        finding["fixed"]
        and finding["node"] is not None
        and site is not None
        and finding["node"]["name"] == site.name
        and finding["fix"]["kind"] == "repair"
        and finding["code"] < "RF400"
        and finding["rule"] != "ambiguous"
    )


def ran(answer):
    return not isinstance(answer, Refused)


def shapes_in(feed):
    return "with " + ", ".join(f"{name} {list(data.shape)}" for name, data in feed.items())


class Judge:
    def __init__(self, case, run, referee, verdict):
        self.case, self.run, self.referee, self.verdict = case, run, referee, verdict
        self.graph, self.site = case.graph, case.graph.site
        self.options = options_in(case.flags)
        self.findings = run.report["findings"]
        self.result = onnx.load(run.output)
        self.is_unchanged = run.output.read_bytes() == case.path.read_bytes()
        self.gone = removed_inputs(self.graph.model, self.result)

        self.is_repaired = any(repairs_site(each, self.site) for each in self.findings)
        has_answer = bool(self.site and self.site.kind.has_answer)
        self.owes_answer = (
            has_answer and run.status == 0 and (self.is_repaired or self.site.kind.is_evident)
        )
        self.may_give_answer = has_answer and self.is_repaired
        # A repair that has an answer is held to it, and so excuses nothing.
        self.excuses = excuses_in(
            each for each in self.findings if not (has_answer and repairs_site(each, self.site))
        )
        self.lost_default = bool(self.site and self.site.default in self.gone)
        if self.lost_default or (self.is_repaired and not has_answer):
            self.excuses.values.add(self.site.name)
            self.excuses.lengths.add(self.site.name)
        # The model then computes with the default in place of what is fed, as a finding says.
        self.excuses.may_fail |= self.lost_default

    def blame(self, kind, cause):
        self.verdict.faults.setdefault(kind, cause)

    def taken_from(self, feed):
        return {name: data for name, data in feed.items() if name not in self.gone}

    def first_difference(self, actual, *references):
        """Of the first output that matches none of the references."""
        for index, trace in enumerate(self.graph.traces):
            causes = [
                difference(actual[index], each[index], trace, self.excuses) for each in references
            ]
            if all(causes):
                name = self.graph.model.graph.output[index].name
                return f"{name} (after {', '.join(sorted(trace.resizes))}) {causes[0]}"
        return None

    def check_interface(self):
        if change := interface_change(self.graph.model, self.result, self.options, self.findings):
            self.blame("changed inputs or outputs", change)

    def check_validity(self):
        if self.is_unchanged or not (objection := self.referee.objection(self.run.output)):
            return
        if self.referee.objection(self.case.path):
            return
        if not any(map(ran, self.case.expected)):
            # A correct edit can bring to light a contradiction that the broken model already had.
            onnx.save(self.graph.twin, self.case.twin_path)
            if not self.site.kind.is_evident or self.referee.objection(self.case.twin_path):
                return
        self.blame("refused by the checker", str(objection))

    def check_outputs(self):
        case = self.case
        if not self.owes_answer and not any(map(ran, case.expected)):
            return
        if self.is_unchanged:
            answers = [case.expected[index] for index in case.taken]
        else:
            feeds = [self.taken_from(self.graph.feeds[index]) for index in case.taken]
            answers = self.referee.outputs(self.run.output, feeds)
        for index, actual in zip(case.taken, answers, strict=True):
            self.check_feed(
                self.graph.feeds[index], actual, case.expected[index], case.meant[index]
            )

    def check_feed(self, feed, actual, original, meant):
        where = shapes_in(feed)
        if not ran(actual):
            # The manual's limit: what replaces a dynamic Resize need not take an empty tensor.
            if any(tensor.size == 0 for tensor in [*feed.values(), *meant]):
                self.verdict.refused_when_empty |= ran(original)
            elif self.excuses.may_fail:
                pass
            elif ran(original):
                self.blame("refused by ONNX Runtime", f"{where}: {actual}")
            elif self.owes_answer:
                self.blame("exit 0, and still refused", f"{where}: {actual}")
            return
        if self.owes_answer:
            self.verdict.compared_with_twin = self.site.name not in self.excuses.values
            if cause := self.first_difference(actual, meant):
                self.blame("exit 0, and unlike the healthy twin", f"{where}: {cause}")
        references = [original] + [meant] * self.may_give_answer
        if ran(original) and (cause := self.first_difference(actual, *references)):
            kind = "wrong repair" if self.may_give_answer else "unreported change"
            self.blame(kind, f"{where}: {cause}")

    def freed_outputs(self, model, path, feed):
        path = path.with_suffix(".freed.onnx")
        onnx.save(batch.with_free_batch(model, self.graph.batched_inputs), path)
        return self.referee.outputs(path, [feed])[0]

    def check_another_batch(self):
        case, graph = self.case, self.graph
        if self.is_unchanged or not graph.batched_inputs or batch.asks_for_a_tie(self.options):
            return
        original = case.expected[0]
        # A faulty node that gives other outputs than its twin does not work at any batch.
        if not ran(original) or self.lost_default or self.first_difference(original, case.meant[0]):
            return
        feed = batch.with_twice_the_batch(graph.feeds[0], graph.batched_inputs)
        expected = self.freed_outputs(graph.model, case.path, feed)
        if not ran(expected) or not all(
            twice.size == 2 * once.size > 0 for twice, once in zip(expected, original, strict=True)
        ):
            return
        self.verdict.compared_at_another_batch = True
        actual = self.freed_outputs(self.result, self.run.output, self.taken_from(feed))
        if ran(actual):
            references = [expected]
            if self.may_give_answer:
                references += filter(ran, [self.freed_outputs(graph.twin, case.twin_path, feed)])
            cause = self.first_difference(actual, *references)
        else:
            cause = None if self.excuses.may_fail else str(actual)
        if not cause:
            return
        if not batch.has_rewrite(self.findings):
            self.blame("tied to its batch for no reason", f"{shapes_in(feed)}: {cause}")
        elif not batch.reports_a_tie(self.run.report, case.path, case.flags):
            self.blame("tied to its batch, and not reported", f"{shapes_in(feed)}: {cause}")


def judge(case, run, second_run, referee):
    """`second_run` is that on the first one's output, or None where that is the model itself."""
    site = case.graph.site
    verdict = Verdict(case.number, case.flags, site and site.kind.name)
    # The manual's limit: a pin would make such a model unloadable, so nothing is written.
    if run.status == 2 and "with pinned inputs, runtimes would see" in run.error:
        opset = next(each.version for each in case.graph.model.opset_import if not each.domain)
        verdict.refused_to_pin = opset < 11
        if verdict.refused_to_pin:
            return verdict
    for each, source in [(run, "the model"), (second_run, "the result")]:
        if each and not each.wrote:
            verdict.faults["exit status"] = f"{each.status} for {source}: {each.error}"
    if not run.wrote:
        return verdict
    if (
        second_run
        and second_run.wrote
        and second_run.output.read_bytes() != run.output.read_bytes()
    ):
        rules = sorted({each["rule"] for each in second_run.report["findings"] if each["fixed"]})
        verdict.faults["second run"] = f"it changes bytes, and fixes {rules}"

    checks = Judge(case, run, referee, verdict)
    checks.check_interface()
    checks.check_validity()
    if "changed inputs or outputs" not in verdict.faults:
        checks.check_outputs()
    if not verdict.faults:
        checks.check_another_batch()
    verdict.compared_in_full = not checks.excuses.values and (
        ran(case.expected[0]) or checks.owes_answer
    )
    # Folded constants and other tidying do not count.
    verdict.rewritten = not checks.is_unchanged and any(
        finding["fixed"] and finding["rule"].startswith("target-") for finding in checks.findings
    )
    return verdict
