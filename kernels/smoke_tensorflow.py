"""Smoke steps for TensorFlow from 1.14 on."""

import importlib
import os
from typing import Any, Callable, cast

from smoke_steps import Skip, compare, require_gpu, run

tf = cast(Any, None)


def gpus() -> Any:
    return tf.config.experimental.list_logical_devices("GPU")


def on_each_gpu(function: Callable[..., Any], *shapes: Any) -> None:
    random = importlib.import_module("numpy").random.RandomState(0)
    inputs = [random.rand(*shape).astype("float32") for shape in shapes]
    with tf.device("/CPU:0"):
        wanted = function(*map(tf.constant, inputs)).numpy()
    for device in gpus():
        with tf.device(device.name):
            result = function(*map(tf.constant, inputs))
        require_gpu("GPU" in result.device, "TensorFlow")
        compare(result.numpy(), wanted)


def start() -> None:
    global tf
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    tf = importlib.import_module("tensorflow")
    tf.compat.v1.enable_eager_execution()
    tf.config.set_soft_device_placement(False)
    require_gpu(bool(gpus()), "TensorFlow")


def elementwise() -> None:
    on_each_gpu(lambda a, b: tf.tanh(a * b + 1), (1000,), (1000,))


def matrix_product() -> None:
    on_each_gpu(tf.matmul, (64, 48), (48, 32))


def convolution() -> None:
    on_each_gpu(lambda image, kernel: tf.nn.conv2d(image, kernel, [1, 1, 1, 1], "VALID"), (2, 16, 16, 4), (3, 3, 4, 8))


def fft() -> None:
    on_each_gpu(lambda signal: tf.abs(tf.signal.rfft(signal)), (4, 64))


def kernel_compiled_at_run_time() -> None:
    try:
        compiled = tf.function(lambda a: 2 * a + 1, jit_compile=True)
    except TypeError:
        raise Skip("this TensorFlow has no jit_compile") from None
    on_each_gpu(compiled, (1000,))


if __name__ == "__main__":
    run([start, elementwise, matrix_product, convolution, fft, kernel_compiled_at_run_time])
