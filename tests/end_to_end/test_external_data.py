import os
import shutil

import numpy as np
import onnx
import pytest

from tests.support import runtime
from tests.support.external import INPUTS, expected_output, save_external
from tests.support.tool import VALID, run_tool


@pytest.fixture
def source(tmp_path):
    return save_external(tmp_path / "in/model.onnx")


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out/fixed.onnx"


def assert_right(path, bias=1):
    np.testing.assert_array_equal(runtime.run(path, INPUTS)[0], expected_output(bias))


def rewrite_entries(path, **entries):
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        for entry in tensor.external_data:
            entry.value = entries.get(entry.key, entry.value)
    path.write_bytes(model.SerializeToString())


@pytest.mark.parametrize("one_file", [True, False])
def test_output_in_another_folder_stands_alone(one_file, tmp_path, output):
    source = save_external(tmp_path / "in/model.onnx", one_file=one_file)
    assert run_tool(source, "-o", output).status == 0
    shutil.rmtree(source.parent)
    assert_right(output)
    tensors = onnx.load(output, load_external_data=False).graph.initializer
    assert {tensor.name: bool(tensor.external_data) for tensor in tensors} == {
        "bias": True,
        "r_sizes": False,
    }


@pytest.mark.parametrize("name", ["fixed.onnx", "model.onnx"])
def test_output_beside_or_over_the_input_shares_its_data(source, name):
    before = (source.parent / "weights.bin").read_bytes()
    assert run_tool(source, "-o", source.parent / name).status == 0
    assert_right(source.parent / name)
    assert set(os.listdir(source.parent)) == {"model.onnx", "weights.bin", name}
    assert (source.parent / "weights.bin").read_bytes() == before


def test_check_needs_only_the_data_that_a_resize_reads(tmp_path, output):
    source = save_external(tmp_path / "in/model.onnx", one_file=False)
    rules = run_tool("--check", source).rules
    (source.parent / "bias").rename(tmp_path / "bias")
    result = run_tool("--check", source)
    assert result.status == 1 and result.rules == [*rules, "absent-data"]
    assert run_tool(source, "-o", output).status == 2 and not output.exists()
    (source.parent / "sizes").rename(tmp_path / "sizes")
    result = run_tool("--check", source)
    assert result.status == 2 and "needs tensor 'sizes'" in result.stderr


def test_data_in_a_subfolder(source, output):
    (source.parent / "sub").mkdir()
    (source.parent / "weights.bin").rename(source.parent / "sub/weights.bin")
    rewrite_entries(source, location="sub/weights.bin")
    assert run_tool(source, "-o", output).status == 0
    assert_right(output)


def test_another_models_data_file_is_never_overwritten(source, output):
    neighbour = save_external(output.with_name("other.onnx"), bias=2)
    before = (output.parent / "weights.bin").read_bytes()
    assert run_tool(source, "-o", output).status == 0
    assert_right(output)
    assert neighbour.exists()
    assert (output.parent / "weights.bin").read_bytes() == before


def unused_after(*arguments):
    result = run_tool(*arguments, "--format", "json")
    assert result.status == 0
    return [model["unused_data_files"] for model in result.json["models"]]


def test_replacing_an_output_names_its_old_data_and_deletes_none(tmp_path, output):
    unused = []
    for bias in (1, 1, 2, 3, 1):
        source = save_external(tmp_path / f"in{bias}/model.onnx", bias=bias)
        unused += unused_after(source, "-o", output)
        assert_right(output, bias)
    names = ["weights.bin", "fixed.onnx.data", "fixed.onnx.1.data"]
    assert unused == [[], [], *([str(output.with_name(name))] for name in names)]
    assert set(os.listdir(output.parent)) == {output.name, *names}


@pytest.mark.parametrize("flags", [[], ["-q"]])
def test_old_data_that_is_a_link_stays_with_its_target(flags, source, output):
    run_tool(source, "-o", output)
    link = output.with_name("weights.bin")
    link.rename(output.with_name("blob"))
    link.symlink_to("blob")
    result = run_tool(VALID, "-o", output, *flags)
    assert f"{output} no longer uses {link}, which was not deleted\n" in result.stdout
    assert link.read_bytes() == source.with_name("weights.bin").read_bytes()


def test_old_data_that_the_output_reaches_through_a_link_is_in_use(source, output):
    run_tool(source, "-o", output)
    output.with_name("weights.bin").rename(output.with_name("blob"))
    output.with_name("weights.bin").symlink_to("blob")
    rewrite_entries(output, location="blob")
    assert unused_after(source, "-o", output) == [[]]


def test_batch_in_place_names_the_data_that_a_fix_made_needless(tmp_path):
    folders = [tmp_path / "a", tmp_path / "b"]
    for folder in folders:
        save_external(folder / "model.onnx", one_file=False)
    assert unused_after(tmp_path, "--in-place") == [[str(each / "sizes")] for each in folders]
    for folder in folders:
        (folder / "sizes").unlink()
        assert_right(folder / "model.onnx")


def test_replaced_data_that_a_neighbour_shares_stays(source, output, tmp_path):
    run_tool(source, "-o", output)
    run_tool(output, "-o", output.with_name("copy.onnx"))
    run_tool(save_external(tmp_path / "newer/model.onnx", bias=2), "-o", output)
    assert_right(output, 2)
    assert_right(output.with_name("copy.onnx"))


def test_output_may_not_be_the_inputs_data_file(source):
    result = run_tool(source, "-o", source.parent / "weights.bin")
    assert result.status == 2
    assert "keeps its weights in that file" in result.stderr


@pytest.mark.parametrize("over_the_link", [False, True])
def test_hugging_face_cache(over_the_link, source, output, tmp_path):
    snapshot = tmp_path / "snapshots/main"
    snapshot.mkdir(parents=True)
    blobs = source.parent.rename(tmp_path / "blobs")
    for name, blob in (("model.onnx", "1a"), ("weights.bin", "2b")):
        (blobs / name).rename(blobs / blob)
        (snapshot / name).symlink_to(f"../../blobs/{blob}")
    before = {path: path.read_bytes() for path in blobs.iterdir()}
    output = snapshot / "model.onnx" if over_the_link else output
    assert run_tool(snapshot / "model.onnx", "-o", output).status == 0
    assert_right(output)
    assert run_tool("--check", output).status == 0
    assert {path: path.read_bytes() for path in blobs.iterdir()} == before


def test_link_out_of_the_folder_is_refused(source, output, tmp_path):
    (source.parent / "weights.bin").rename(tmp_path / "private")
    (source.parent / "weights.bin").symlink_to(tmp_path / "private")
    result = run_tool(source, "-o", output)
    assert result.status == 2
    assert "leaves the model's folder" in result.stderr
    assert "cp -L" in result.stderr
    assert os.listdir(output.parent) == []


def test_link_in_the_output_folder_is_not_written_through(source, output, tmp_path):
    (tmp_path / "private").write_text("mine")
    (output.parent / "weights.bin").symlink_to(tmp_path / "private")
    assert run_tool(source, "-o", output).status == 0
    assert_right(output)
    assert (tmp_path / "private").read_text() == "mine"


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"location": ""}, "is empty"),
        ({"location": "{folder}/weights.bin"}, "is absolute"),
        ({"location": "../in/weights.bin"}, "leaves the model's folder"),
        ({"location": "gone.bin"}, "No such file"),
        ({"location": "."}, "not a regular file"),
        ({"location": "pipe"}, "not a regular file"),
        ({"offset": "-1"}, "not a non-negative whole number"),
        ({"offset": "1e3"}, "not a non-negative whole number"),
        ({"offset": str(2**64 - 1)}, "past the end"),
        ({"length": str(2**60)}, "past the end"),
        ({"length": "4"}, "its shape needs"),
    ],
)
def test_bad_entry_is_refused(entries, cause, source, output):
    os.mkfifo(source.parent / "pipe")
    rewrite_entries(
        source, **{key: value.format(folder=source.parent) for key, value in entries.items()}
    )
    result = run_tool(source, "-o", output)
    assert result.status == 2
    assert cause in result.stderr
    assert "tensor '" in result.stderr
    assert os.listdir(output.parent) == []


def test_external_data_cannot_go_to_standard_output(source):
    result = run_tool(source, "-o", "-")
    assert (result.status, result.stdout) == (2, "")
