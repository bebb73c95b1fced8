from tests.adapters.ort import start_provider
from tests.wine import direct3d


def start():
    direct3d.fill_gaps()
    # Without device_id it looks for DXCore, which Wine lacks, and silently takes the CPU.
    return start_provider("DmlExecutionProvider", {"device_id": 0})
