from tests.adapters.ort import ort, start_provider
from tests.wine import direct3d


def start():
    direct3d.fill_gaps()
    # Release 1.16 only stands in for 1.24, which has the Cast of opset 19 that it lacks.
    unwatched = ["Cast"] if ort.__version__.startswith("1.16.") else []
    # Without device_id it looks for DXCore, which Wine lacks, and silently takes the CPU.
    return start_provider("DmlExecutionProvider", {"device_id": 0}, unwatched=unwatched)
