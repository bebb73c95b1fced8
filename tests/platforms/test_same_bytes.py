"""Every build writes the same bytes, and finds the same, as the development build."""

import hashlib
import json
import shlex
import shutil
from random import Random

import onnx
import pytest

from tests.platforms.emulators import QEMU, run_script
from tests.property.flags import draw_flags
from tests.property.referee import Referee
from tests.property.trial import runnable_graph
from tests.support import resamplers
from tests.support.packages import unpack
from tests.support.shared import CASES, CORPUS, MORE_CASES
from tests.support.tool import BINARY

SHARED_FLAGS = [
    "--target generic",
    "--target no-resize",
    "--target qnn-htp --unsafe-fixes",
    "--target opencv,tract",
    "--target ort-cpu --faster",
    "--target directml --opset 13",
    "--target nncase,tvm",
]
GRAPHS = range(7000, 7200)

IN_PAGE = """async ({ name, flags }) => {
  const { runTool } = await import("./tool.js");
  const files = new Map([[name, document.getElementById("given").files[0]]]);
  const words = [name, "-o", "out.onnx", "--format=json", ...flags];
  const { stdout, output } = await runTool({ words, files, output: "out.onnx" });
  const digest = output && await crypto.subtle.digest("SHA-256", await output.arrayBuffer());
  return [stdout, digest && Array.from(new Uint8Array(digest))];
}"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module", params=["shared", "drawn", "resamplers"])
def runs(request, work):
    """Folders of models in `work`, each with the flags for a run."""
    if request.param == "shared":
        if not CORPUS.is_dir():
            pytest.skip("../shared/corpus is absent")
        (work / "shared").mkdir()
        for folder in (CORPUS, CASES, MORE_CASES):
            for model in folder.rglob("*.onnx"):
                shutil.copy(
                    model, work / "shared" / "-".join(model.relative_to(folder.parent).parts)
                )
        return [("shared", flags.split()) for flags in SHARED_FLAGS]
    if request.param == "resamplers":
        (work / "resamplers").mkdir()
        for number, case in enumerate(resamplers.cases(70, 30) + resamplers.cases(170, 10, True)):
            onnx.save(case.model(), work / f"resamplers/{number}.onnx")
        return [("resamplers", ["--target", name]) for name in ("no-resample", "qnn-htp", "ncnn")]
    found = []
    with Referee() as referee:
        for number in GRAPHS:
            (work / str(number)).mkdir()
            graph, _ = runnable_graph(number, referee, work / f"{number}/model.onnx")
            found.append((str(number), draw_flags(Random(f"flags {number}"), graph)[0]))
    return found


def outcome(model, digest):
    """What must not depend on the system. Errors and suggested commands do."""
    findings = [
        # A Windows shell needs quotes around a list.
        finding | {"help": None, "message": finding["message"].replace('"', "")}
        for finding in model["findings"]
    ]
    return digest, model["status"], findings


def outcomes_of(program, runs, work, with_wine=False):
    out = work / "out"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    lines = [
        f"mkdir out/{i}; {shlex.join([*map(str, program), folder, *flags])} --format json "
        f"--output-dir out/{i} >out/{i}.json"
        for i, (folder, flags) in enumerate(runs)
    ]
    (out / "script").write_text("\n".join(lines))
    printed = run_script("bash out/script", work, with_wine).stdout
    found = {}
    for i, (folder, flags) in enumerate(runs):
        report = (out / f"{i}.json").read_text()
        assert report, printed
        for model in json.loads(report)["models"]:
            written = model["output"] and (work / model["output"].replace("\\", "/")).read_bytes()
            name = model["path"][len(folder) + 1 :]
            found[folder, name, tuple(flags)] = outcome(
                model, written and hashlib.sha256(written).digest()
            )
    return found


@pytest.fixture(scope="module")
def expected(runs, work):
    found = outcomes_of([BINARY], runs, work)
    assert sum(status == "fixed" for _, status, *_ in found.values()) > len(found) / 4
    return found


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    differing = [run for run in expected if actual[run] != expected[run]]
    for run in differing[:1]:
        assert actual[run] == expected[run], f"{len(differing)} differ: {differing[:20]}"


@pytest.mark.parametrize(
    ("platform", "emulator"),
    [("linux-x86_64", []), ("linux-aarch64", QEMU), ("windows-x86_64", ["wine"])],
    ids=["linux", "arm", "windows"],
)
def test_program(platform, emulator, runs, work, expected):
    (program,) = (unpack(platform, work) / "bin").iterdir()
    assert_same(outcomes_of([*emulator, program], runs, work, emulator == ["wine"]), expected)


def test_page(browser, site, work, expected):
    page = browser.new_page()
    page.goto(site)
    page.evaluate("""document.body.append(
        Object.assign(document.createElement("input"), { type: "file", id: "given" }))""")
    actual = {}
    for folder, name, flags in expected:
        page.set_input_files("#given", work / folder / name)
        report, digest = page.evaluate(IN_PAGE, {"name": name, "flags": list(flags)})
        actual[folder, name, flags] = outcome(
            json.loads(report)["models"][0], digest and bytes(digest)
        )
    assert_same(actual, expected)
