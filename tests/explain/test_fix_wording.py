"""One message may need different fixes, and the report tells which."""

import pytest

NO_HEADER = "fatal error: {}: No such file or directory"
NO_LIBRARY = "OSError: {}: cannot open shared object file: No such file or directory"
NO_HANDLE = "Could not create cudnn handle: CUDNN_STATUS_ALLOC_FAILED"


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("ptxas fatal : Value 'sm_121a' is not defined for option 'gpu-name'", "set TRITON_PTXAS_PATH"),
        ("nvcc fatal : Unsupported gpu architecture 'compute_100f'", "CUDA 12.9 or newer"),
        ("RuntimeError: Ninja is required to load C++ extensions", "pip install ninja"),
        (NO_HEADER.format("Python.h"), "without root, use a Python from conda or uv"),
        ("/opt/rocm/bin/hipcc a.cpp\nfatal error: 'cmath' file not found", "libstdc++-N-dev"),
        ("a.h:24:7: error: 'uint32_t' does not name a type", "#include <cstdint>"),
        (NO_LIBRARY.format("libcudnn.so"), "link that name to the libcudnn.so.N"),
        (NO_LIBRARY.format("libcufft.so.11"), 'pip install "nvidia-cufft-cu12"'),
        ("Unable to load any of {libcudnn_ops.so.9}\nCannot load symbol cudnnCreate", '"nvidia-cudnn-cu12==9.*"'),
        (f"jax 0.4.35\n{NO_HANDLE}", "set XLA_PYTHON_CLIENT_PREALLOCATE=false"),
        (f"tensorflow 2.15.0\n{NO_HANDLE}", "set TF_FORCE_GPU_ALLOW_GROWTH=true"),
        ("In a Kubernetes pod: insufficient shared memory", "emptyDir"),
        ("OSError: [Errno 30] Read-only file system: '/home/app/.cupy'", "CUPY_CACHE_DIR"),
        ("modprobe nvidia: Exec format error", "reinstall the driver for this kernel"),
        ("My GPU has compute capability 2.1\nFailed to load NVIDIA kernel module", "a driver of branch 390"),
        ("Tesla K80\nFailed to load NVIDIA kernel module", "a driver of branch 470"),
        ("Command '/e/triton/bin/ptxas --gpu-name=sm_121a a.ptx' returned non-zero", "set TRITON_PTXAS_PATH"),
        ("ERROR: Unable to find the kernel source tree for the currently running kernel.", "linux-headers"),
        ("NVIDIA H20, torch 2.3.0+cu121\nFloating point exception (core dumped)", '"nvidia-cublas-cu12==12.4.5.8"'),
        (
            "ptxas C:\\Temp\\a.ptx, line 5; fatal : Unsupported .version 8.6; current version is '8.5'",
            "newer CUDA first",
        ),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'ninja'", "pip install ninja"),
        ("from PyQt5 import QtCore\nOSError: [WinError 1114] A DLL initialization routine failed.", "upgrade PyQt5"),
        ("kernels compiled for compute capability 8.0 on device with compute capability 7.0", "for capability 7.0"),
        ("has model type qwen3 but Transformers does not recognize this architecture", "pip install -U transformers"),
        ("_pickle.UnpicklingError: Weights only load failed.", "if you trust the file"),
        ("Flash attention only supports gpu architectures in the range [sm80, sm90]\nNo available kernel", "newer GPU"),
        ("ImportError: /e/site-packages/_k2.cpython-37m.so: undefined symbol: _ZN3c104implE", "wheel of k2 made"),
        (
            "LD_LIBRARY_PATH=/usr/local/cuda/lib64:/usr/local/cuda/lib64/stubs\ncuDNN version mismatch",
            "take /usr/local/cuda/lib64/stubs out",
        ),
    ],
)
def test_the_fix_suits_the_report(envresolve, text, fix):
    assert fix in envresolve.json("explain", input=text, code=None)["findings"][0]["fix"]


def test_torch_is_not_given_a_setting_of_tensorflow(envresolve):
    fix = envresolve.json("explain", input=f"torch 2.5.1\n{NO_HANDLE}", code=0)["findings"][0]["fix"]
    assert "smaller batch" in fix
    assert "TF_" not in fix


@pytest.mark.parametrize(
    "text",
    [
        "vLLM 0.8.5 on 8x MI300X\nValueError: 28 attention heads must be divisible by tensor parallel size (8).",
        "RTX 4070\nModel was trained with torch 1.10.0+cu102, yours is 2.5.1+cu124. Bad things might happen unless you "
        "revert torch to 1.x.",
    ],
)
def test_a_version_that_only_seems_unfit_is_not_replaced(envresolve, text):
    report = envresolve.json("explain", input=text, code=None)
    assert report["cause"] == "not-compatibility"
    assert "command" not in report


@pytest.mark.parametrize("build", [", torch 2.8.0+cu128", ", torch 2.3.0+cu118", ""])
def test_an_h20_gets_another_cublas_only_beside_an_early_cuda_12(envresolve, build):
    done = envresolve("explain", input=f"NVIDIA H20{build}\nFloating point exception (core dumped)", code=3)
    assert "nvidia-cublas" not in done.stdout


def test_a_crash_of_the_kernel_is_not_blamed_on_the_processor(envresolve):
    text = "kernel BUG at mm/slub.c:379!\ninvalid opcode: 0000 [#1] SMP NOPTI\nRIP: nv_free [nvidia]"
    assert envresolve.json("explain", input=text, code=3)["signature"] != "old-processor"
