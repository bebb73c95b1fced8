"""The page in Chromium, from drop to download. The screenshots stay in build/screenshots."""

import re
import shutil

import numpy as np
import onnx
import pytest
from playwright.sync_api import expect

from tests.support import runtime
from tests.support.external import INPUTS, expected_output, save_external
from tests.support.team import FLOOR, chain, save
from tests.support.tool import BROKEN, ROOT, VALID, run_tool

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, site):
    """Also holds the page to asking nothing of another site, and sending nothing."""
    context = browser.new_context(viewport={"width": 1100, "height": 800})
    requests, errors = [], []
    context.on("request", lambda request: requests.append(request))
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(site)
    yield page
    assert errors == []
    assert {request.method for request in requests} == {"GET"}
    assert [
        each.url for each in requests if not each.url.startswith((site, "blob:", "data:"))
    ] == []
    context.close()


def drop(page, *paths):
    """As a file manager does, so that folders work too."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 200, "data": data})


def shows(page, text, screenshot=None):
    expect(page.locator("[role=status]", has_text=text).first).to_be_attached()
    assert not re.search(r"--[a-z]|wrote ", page.inner_text("body"))
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if screenshot:
        page.wait_for_timeout(300)
        page.screenshot(path=ROOT / f"build/screenshots/page-{screenshot}.png", full_page=True)


def repair(page, target):
    page.select_option("#target", target)
    page.click("#repair")


def download(page, folder):
    with page.expect_download() as started:
        page.click("#download")
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_from_drop_to_download(page, tmp_path):
    shows(page, "", "empty")
    drop(page, VALID)
    shows(page, "of 24 backends", "survey")
    expect(page.locator(".survey tbody tr")).to_have_count(24)
    page.click(".survey tr:has-text('Qualcomm NPU') td")
    expect(page.locator("#target")).to_have_value("qnn-htp")
    page.click("#repair")
    shows(page, "Repaired for Qualcomm NPU", "repaired")
    assert page.locator("img:visible").first.evaluate("image => image.naturalWidth") > 0

    fixed = download(page, tmp_path)
    assert fixed.name == "nearest-floor.qnn-htp.onnx"
    run_tool(VALID, "-o", tmp_path / "expected.onnx", "--target", "qnn-htp")
    assert fixed.read_bytes() == (tmp_path / "expected.onnx").read_bytes()
    inputs = runtime.noise(onnx.load(VALID))
    np.testing.assert_array_equal(runtime.run(fixed, inputs), runtime.run(VALID, inputs))

    page.select_option("#target", "ncnn")
    expect(page.locator("#download")).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [375, 1100])
def test_sample_shows_its_pictures_first_and_nothing_is_cut_off(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    page.click("#sample")
    shows(page, "sample.onnx resamples correctly on", f"sample-{width}-{scheme}")
    expect(page.get_by_alt_text("What the backend computes").first).to_be_in_viewport()
    assert page.locator(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")
    repair(page, "opencv")
    shows(page, "Repaired for OpenCV", f"repaired-{width}-{scheme}")


def test_manual_and_page_link_to_each_other_and_the_search_finds_an_error(page, site):
    page.set_viewport_size({"width": 1400, "height": 800})
    page.click("header a")
    page.locator(".md-search__input").press_sequentially("Antialiasing")
    expect(page.locator(".md-search-result__item").first).to_contain_text("TensorRT")
    page.goto(f"{site}manual/rules/gather/")
    page.get_by_role("link", name="Playground").click()
    expect(page.locator("#drop")).to_be_visible()


def test_damaged_file_and_then_a_whole_one(page, tmp_path):
    damaged = tmp_path / "<img src=x>.onnx"
    damaged.write_bytes(BROKEN.read_bytes()[:100])
    error = run_tool("--check", damaged, "--format=json").json["models"][0]["error"]
    drop(page, damaged)
    shows(page, f"<img src=x>.onnx: {error}", "damaged")
    expect(page.locator("#form")).to_be_hidden()
    page.set_input_files("#files", BROKEN)
    shows(page, "quantized-scales.onnx resamples")
    drop(page, shutil.copy(VALID, tmp_path / "model.pb"))
    shows(page, "model.pb resamples")


def test_asks_for_a_shape(page, tmp_path):
    drop(page, save(tmp_path / "dynamic.onnx", chain(FLOOR, shape="1,3,h,w")))
    repair(page, "qnn-htp")
    shows(page, "needs fixed inputs", "pins")
    expect(page.locator("#download")).to_be_hidden()
    page.fill("#pin-fields input", "[1, 3 5,7]")
    page.click("#repair")
    shows(page, "Repaired")
    assert "unfixable" not in page.inner_text("body")
    x = np.random.default_rng(0).random((1, 3, 5, 7), np.float32)
    np.testing.assert_array_equal(
        runtime.run(download(page, tmp_path), {"x": x}),
        runtime.run(tmp_path / "dynamic.onnx", {"x": x}),
    )


@pytest.mark.parametrize("way", ["together", "later", "folder"])
def test_external_data(way, page, tmp_path):
    model = save_external(tmp_path / "source/model.onnx")
    weights = model.with_name("weights.bin")
    if way == "later":
        drop(page, model)
        shows(page, "keeps its weights in weights.bin")
    drop(page, *{"together": [model, weights], "later": [weights], "folder": [model.parent]}[way])
    repair(page, "generic")
    shows(page, "Keep it in the folder of the original")
    shutil.copy(weights, tmp_path)
    np.testing.assert_array_equal(
        runtime.run(download(page, tmp_path), INPUTS)[0], expected_output(1)
    )


@pytest.mark.parametrize("location", ["sub/weights.bin", "sub\\weights.bin"])
def test_data_file_that_has_lost_its_folder(location, page, tmp_path):
    model = onnx.load(save_external(tmp_path / "source/model.onnx"))
    # The survey then does without it.
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], location)
    weights = tmp_path / "weights.bin"
    weights.write_bytes(model.graph.initializer[0].raw_data)
    model.graph.initializer[0].ClearField("raw_data")
    onnx.save(model, tmp_path / "model.onnx")
    drop(page, tmp_path / "model.onnx")
    shows(page, "drop its external data files here too")
    drop(page, weights)
    expect(page.locator("#verdict")).to_have_text(re.compile(r"backends\.(?!.*drop)"))
    repair(page, "generic")
    shows(page, "Repaired")


def test_too_large(page, tmp_path):
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate((1 << 30) + 1)
    drop(page, tmp_path / "huge.onnx")
    shows(page, "too large for a browser tab")


def test_dropped_profile_is_a_backend(page, tmp_path):
    profile = shutil.copy(ROOT / "profiles/nncase.json", tmp_path / "board.json")
    drop(page, profile)
    shows(page, "Now drop a model")
    drop(page, VALID)
    shows(page, "of 25 backends")
    repair(page, "board.json")
    shows(page, "for board.json", "profile")
    run_tool(VALID, "-o", tmp_path / "expected.onnx", "--target", profile)
    assert download(page, tmp_path).read_bytes() == (tmp_path / "expected.onnx").read_bytes()
