import cv2


def run(path, inputs):
    net = cv2.dnn.readNetFromONNX(path)
    for name, data in inputs.items():
        # A bare array of rank 3 would be taken for an image with channels.
        net.setInput(cv2.Mat(data, wrap_channels=False), name)
    return net.forward(net.getUnconnectedOutLayersNames())


def start():
    return run
