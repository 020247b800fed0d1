"""Smoke steps for JAX. XLA compiles every one of them at run time."""

import importlib
import os
from typing import Any, Callable, cast

from smoke_steps import compare, require_gpu, run

jax = cast(Any, None)


def on_each_gpu(function: Callable[..., Any], *shapes: Any) -> None:
    random = importlib.import_module("numpy").random.RandomState(0)
    inputs = [random.rand(*shape).astype("float32") for shape in shapes]
    wanted = function(*jax.device_put(inputs, jax.devices("cpu")[0]))
    for device in jax.devices("gpu"):
        compare(jax.jit(function)(*jax.device_put(inputs, device)), wanted)


def start() -> None:
    global jax
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = importlib.import_module("jax")
    require_gpu(jax.default_backend() == "gpu", "JAX")


def elementwise() -> None:
    on_each_gpu(lambda a, b: jax.numpy.tanh(a * b + 1), (1000,), (1000,))


def matrix_product() -> None:
    on_each_gpu(jax.numpy.matmul, (64, 48), (48, 32))


def convolution() -> None:
    on_each_gpu(lambda image, kernel: jax.lax.conv(image, kernel, (1, 1), "VALID"), (2, 4, 16, 16), (8, 4, 3, 3))


def fft() -> None:
    on_each_gpu(lambda signal: abs(jax.numpy.fft.rfft(signal)), (4, 64))


def attention() -> None:
    on_each_gpu(lambda q, k, v: jax.numpy.matmul(jax.nn.softmax(jax.numpy.matmul(q, k.T) / 8), v), *[(32, 64)] * 3)


if __name__ == "__main__":
    run([start, elementwise, matrix_product, convolution, fft, attention])
