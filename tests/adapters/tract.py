import tract


def run(path, inputs):
    model = tract.onnx().load(path).into_model().into_runnable()
    return [output.to_numpy() for output in model.run(list(inputs.values()))]


def start():
    return run
