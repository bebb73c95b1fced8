import tract


def load(path, inputs):
    model = tract.onnx().load(path).into_model().into_runnable()
    return lambda: [output.to_numpy() for output in model.run(list(inputs.values()))]


def start():
    return lambda path, inputs: load(path, inputs)()
