"""Smoke steps for CuPy."""

import importlib
from typing import Any, Callable, cast

from smoke_steps import compare, require_gpu, run

cupy = cast(Any, None)


def on_each_gpu(function: Callable[..., Any], *shapes: Any) -> None:
    """`function` takes the array module first."""
    numpy = importlib.import_module("numpy")
    inputs = [numpy.random.RandomState(0).rand(*shape).astype("float32") for shape in shapes]
    for device in range(cupy.cuda.runtime.getDeviceCount()):
        with cupy.cuda.Device(device):
            compare(function(cupy, *map(cupy.asarray, inputs)), function(numpy, *inputs))


def start() -> None:
    global cupy
    cupy = importlib.import_module("cupy")
    require_gpu(cupy.cuda.runtime.getDeviceCount() > 0, "CuPy")


def elementwise() -> None:
    on_each_gpu(lambda arrays, a: arrays.tanh(a * a + 1), (1000,))


def matrix_product() -> None:
    on_each_gpu(lambda arrays, a, b: arrays.dot(a, b), (64, 48), (48, 32))


def fft() -> None:
    on_each_gpu(lambda arrays, signal: abs(arrays.fft.rfft(signal)), (4, 64))


def sort() -> None:
    on_each_gpu(lambda arrays, values: arrays.sort(values), (1000,))


def kernel_compiled_at_run_time() -> None:
    kernel = cupy.ElementwiseKernel("float32 a", "float32 b", "b = 2 * a + 1", "envresolve_smoke")
    on_each_gpu(lambda arrays, a: kernel(a) if arrays is cupy else 2 * a + 1, (1000,))


if __name__ == "__main__":
    run([start, elementwise, matrix_product, fft, sort, kernel_compiled_at_run_time])
