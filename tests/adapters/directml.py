from tests.adapters.ort import ort, start_provider
from tests.wine import direct3d


def start():
    direct3d.fill_gaps()
    # Release 1.16 only stands in for 1.24, which has the Cast of opset 19 that it lacks.
    unwatched = ["Cast"] if ort.__version__.startswith("1.16.") else []
    return start_provider("DmlExecutionProvider", unwatched=unwatched)
