import onnxruntime_qnn

from tests.adapters.ort import start_plugin


def start():
    settings = {
        "backend_path": onnxruntime_qnn.get_qnn_htp_path(),
        "soc_model": "57",
        "offload_graph_io_quantization": "0",
    }
    return start_plugin("QNNExecutionProvider", onnxruntime_qnn.get_library_path(), settings)
