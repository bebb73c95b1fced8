"""--format html, in Chromium. The screenshots stay in build/screenshots."""

import base64
import io
import re
import shutil

import numpy as np
import onnx
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.conformance.runners import spoiled
from tests.support.layers import layers
from tests.support.team import FLOOR, PLAIN, chain, save
from tests.support.tool import ROOT, VALID, run_tool
from tests.support.worker import Worker

HOSTILE = "</td><script>document.title='x'</script><img src=a onerror=alert(1)>\"'&amp;" + "w" * 99
LINEAR = 'mode = "linear", coordinate_transformation_mode = "asymmetric"'
BOX = "bar => (({x, y, width}) => ({x, y, width}))(bar.getBBox())"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def report_of(tmp_path, *arguments):
    page = tmp_path / "report.html"
    page.write_text(run_tool(*arguments, "--format", "html").stdout)
    return page


def lightness(page, style):
    colour = page.evaluate(f"getComputedStyle(document.body).{style}")
    return np.mean([int(part) for part in re.findall(r"\d+", colour)[:3]])


@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 1100), ("light", 375)])
def test_page_is_whole_by_itself_and_names_stay_text(browser, tmp_path, scheme, width):
    model = onnx.parser.parse_model(chain(LINEAR, FLOOR, PLAIN, shape="1,3,16,16"))
    model.graph.node[1].name = HOSTILE
    onnx.save(model, tmp_path / "<b>.onnx")
    report = report_of(tmp_path, "--check", tmp_path / "<b>.onnx", "--target", "qnn-htp")

    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(report.as_uri())
    page.screenshot(path=ROOT / f"build/screenshots/report-{scheme}-{width}.png", full_page=True)

    assert ([url for url in requests if not url.startswith("data:")], errors) == (
        [report.as_uri()],
        [],
    )
    assert page.locator("script").count() == 0
    assert HOSTILE in page.locator(".nodes").inner_text()
    assert page.locator("h2").inner_text().endswith("<b>.onnx")
    assert (page.locator(".survey tbody tr").count(), page.locator(".nodes tbody tr").count()) == (
        24,
        3,
    )
    assert page.evaluate("[...document.images].filter(each => each.naturalWidth == 32).length") >= 6
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    contrast = lightness(page, "backgroundColor") - lightness(page, "color")
    assert contrast * (1 if scheme == "light" else -1) > 150


@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 375)])
def test_each_kind_of_change_is_drawn_before_and_after(browser, tmp_path, scheme, width):
    model = onnx.parser.parse_model(chain(LINEAR, PLAIN, shape="1,3,8,8"))
    model.graph.node[0].output[0] = model.graph.node[2].input[0] = HOSTILE
    onnx.save(model, tmp_path / "model.onnx")
    flags = ("--target", "no-resize", "--select", "gather,weighted-gather")
    report = report_of(tmp_path, tmp_path / "model.onnx", "-o", tmp_path / "fixed.onnx", *flags)
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.goto(report.as_uri())
    page.screenshot(path=ROOT / f"build/screenshots/changes-{scheme}-{width}.png", full_page=True)

    def drawn(side):
        boxes = page.locator(f".sides figure:nth-child({side}) g:has(.node) text")
        return sorted(boxes.all_text_contents())

    written = sorted(each.op_type for each in onnx.load(tmp_path / "fixed.onnx").graph.node)
    written.remove("Sum")
    assert (drawn(1), drawn(2)) == (["Resize", "Resize"], written)
    assert page.locator(".sides").count() == 2
    assert HOSTILE in page.locator(".graph title").all_text_contents()
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_change_that_is_too_large_to_draw_says_so(tmp_path):
    report = report_of(tmp_path, "--check", ROOT / "tools/web/sample.onnx", "--target", "qnn-htp")
    assert re.search(r"These \d+ nodes are too many to draw", report.read_text())


def test_error_is_plotted_along_the_model_and_the_first_bad_node_is_marked(browser, tmp_path):
    model = layers("Relu", *["Sin"] * 30, "Tanh", *["Sin"] * 9, "Softsign")
    model.graph.node[31].name = HOSTILE
    onnx.save(model, tmp_path / "model.onnx")
    runner = spoiled("rounds=float16", "wrong=Tanh", "no=Softsign")
    page = browser.new_page()
    page.goto(report_of(tmp_path, "--check", tmp_path / "model.onnx", *runner.flags).as_uri())
    page.screenshot(path=ROOT / "build/screenshots/report-plot.png", full_page=True)

    def boxes(kind):
        return [each.evaluate(BOX) for each in page.locator(f".plot {kind}").all()]

    (first,) = boxes(".first")
    assert len(boxes(".mark")) == 2
    assert any(bar["x"] <= first["x"] <= bar["x"] + bar["width"] for bar in boxes(".bad"))
    assert max(bar["y"] for bar in boxes(".bad")) < min(bar["y"] for bar in boxes(".good"))
    assert HOSTILE in page.locator("figcaption li").first.inner_text()
    assert page.locator("script").count() == 0


def test_a_batch_starts_with_a_grid_that_leads_to_each_model(browser, tmp_path):
    for name in "ab":
        save(tmp_path / f"in/{name}.onnx", chain(FLOOR))
    (tmp_path / "in/c.onnx").touch()
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.goto(report_of(tmp_path, "--survey", tmp_path / "in").as_uri())
    assert (
        page.locator(".grid").bounding_box()["y"]
        < page.locator("details").first.bounding_box()["y"]
    )
    assert page.locator(".grid").bounding_box()["width"] <= 1100
    assert not page.locator(".survey").nth(1).is_visible()
    page.get_by_role("link", name="b.onnx").click()
    page.locator(".survey").nth(1).wait_for(state="visible", timeout=5000)
    page.screenshot(path=ROOT / "build/screenshots/batch.png", full_page=True)


def test_pictures_are_what_the_real_backends_compute(tmp_path):
    html = report_of(tmp_path, "--survey", VALID, "--target", "opencv@4").read_text()
    image, wanted, got, difference = (
        np.float32(Image.open(io.BytesIO(base64.b64decode(data))))[..., 0]
        for data in re.findall(r'base64,([^"]*)', html)
    )
    pattern = {"image": np.tile(image, (1, 3, 1, 1))}
    for picture, environment, backend in ((wanted, "test", "ort"), (got, "opencv-4", "opencv")):
        with Worker(environment, backend) as worker:
            np.testing.assert_array_equal(worker.run(VALID, pattern)[0][0, 0], picture)
    gap = np.abs(wanted - got)
    np.testing.assert_allclose(difference, 255 * gap / gap.max(), atol=3)
