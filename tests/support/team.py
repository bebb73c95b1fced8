"""Small models with known faults, for the tests of reports over many."""

import onnx

from tests.support.text_models import model_text

# Qualcomm's NPU picks other pixels for it.
FLOOR = 'mode = "nearest", nearest_mode = "floor"'
# And for this one it is right.
PLAIN = f'{FLOOR}, coordinate_transformation_mode = "asymmetric"'


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(onnx.parser.parse_model(text), path)
    return path


def chain(*attributes, first=0, shape="1,3,4,4", name="x"):
    """A Resize by 2 for each, all of the input, and numbered from `first`."""
    numbers = range(first, first + len(attributes))
    nodes = [
        f"[Resize_{number}] t{number} = Resize<{each}>({name}, , s)"
        for number, each in zip(numbers, attributes, strict=True)
    ]
    joined = f"y = Sum({', '.join(f't{number}' for number in numbers)})"
    return model_text(
        f"float[{shape}] {name}", " ".join([*nodes, joined]), "float[4] s = {1, 1, 2, 2}"
    )
