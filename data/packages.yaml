# What cannot be read from a package's files. Each block starts with the names, or * patterns, that it is about; conda's
# names stand beside PyPI's. The first block that matches counts. All fields are optional.
#
#   role                    application, framework, companion (built with torch, variant for variant), extension (links
#                           against torch), plugin (a part of a framework), bundle, library or compiler (these serve others)
#   main                    the libraries whose baseline decides the verdict, the first match first
#   baseline                commonest (the default) or first, where linked-in or specialised modules may outnumber the general ones
#   gpu_code_from           from this version, a build without GPU code is a CPU build
#   same_cuda_as_torch      the versions that need torch's very CUDA, and not only its major
#   follows_torch_cuda      it ships a library for each CUDA, and loads the one that suits torch
#   compiles_with_nvrtc     it compiles kernels at run time with the NVRTC of its own CUDA
#   older_is_fatal          a framework refuses an older minor release of it than it was built with
#   spellings               what to install for a GPU when only the name is asked for, the preferred first
#   cpu_spelling            what to install with --cpu
#   gpu_name                this is a CPU package, and that is its GPU build
#   gpu_parts               unless a package of this pattern is installed beside it
#   conda                   its name on conda channels
#   on_pytorch_index        the versions that have a build for each variant of torch there
#   eras                    how commands of each era name that index
#   wheel_address           where the wheel of a row of the index "release" is
#   wheel_page              the find-links page for a torch build, if wheel_page_torch admits it
#   architectures_variable  it can be built from source, and this variable lists the GPUs
#   source_needs            what that build imports
#   opens                   libraries that it opens by name at run time, and cannot work on a GPU without
#   smoke                   the script in kernels/ that tests it
#   pins                    requirements that its metadata lacks; if_broken is the verdict without one, or "note"
#   limits                  what holds whatever the code says: lowest_capability, no_jit_from, advised_driver,
#                           opens_plain_libcuda
#   features                what is lost if a library cannot run, and the capabilities on which it is used
#
# A pin or limit applies to the `versions`, `cuda` versions and `platform` that it names.

torch pytorch libtorch:
  role: framework
  main: [libtorch_cuda_cu.so, libtorch_cuda.so, libcaffe2_gpu.so, libATen.so*, libtorch.so, torch_cuda_cu.dll, torch_cuda.dll]
  baseline: first
  gpu_code_from: 0
  compiles_with_nvrtc: true
  conda: pytorch
  on_pytorch_index: ">=0"
  smoke: smoke_torch.py
  eras:
    - {versions: <1.11, option: --find-links, page: torch_stable.html}
    - {versions: <2, option: --extra-index-url}
    - {option: --index-url}
  pins:
    - {versions: <2.3, add: numpy<2, why: it was built against NumPy 1, if_broken: partial}  # pytorch/pytorch#132179
    - {versions: <2.4.1, platform: windows, add: numpy<2, why: it was built against NumPy 1, if_broken: partial}  # pytorch/pytorch#135013
    # pypa/setuptools#4385
    - {versions: ">=1.10,<2.2", add: setuptools<70, why: its cpp_extension imports what setuptools 70 removed, if_broken: note}
  limits:
    # AlexeyAB/darknet#6853, alexanderkroner/saliency#25
    - {cuda: <11, no_jit_from: 8.0, why: the cuDNN 7 inside it gives wrong results on Ampere and later}
    - {cuda: <9, no_jit_from: 7.0, why: the cuBLAS of CUDA 8 fails on Volta and later}  # NVIDIA/nvidia-docker#1106
    - {versions: ==2.1.*, platform: linux, opens_plain_libcuda: true, why: handle_0 INTERNAL ASSERT FAILED}

torchvision:
  role: companion
  main: [_C*]
  gpu_code_from: 0.3
  same_cuda_as_torch: <0.15.2
  on_pytorch_index: ">=0.3"
  pins:
    # The metadata of these releases admits a torch that they cannot be imported with.
    - {versions: ==0.3.0, add: torch==1.1.0}
    - {versions: <0.3, add: torch<1.1}
    - {versions: <0.5, add: pillow<7, why: it imports PILLOW_VERSION}  # pytorch/vision#1712

torchaudio:
  role: companion
  main: [libtorchaudio.*, _torchaudio*]
  gpu_code_from: 0.10
  same_cuda_as_torch: <2.11.1
  on_pytorch_index: ">=0.10"
  pins:
    - {versions: <0.4, add: torch<1.4}
    - {versions: ==2.11.0, add: torch>=2.11}  # runpod/containers#162

vllm:
  role: application
  main: [_C_stable_libtorch*, _C.*]
  baseline: first
  features:
    - {library: _vllm_fa2_C*, name: FlashAttention 2, from: 8.0}
    - {library: _vllm_fa3_C*, name: FlashAttention 3, from: 9.0, to: 9.0}
    - {library: _flashmla*, name: FlashMLA, from: 9.0, to: 9.0}
    - {library: _moe_C*, name: mixture-of-experts models}

xformers:
  role: extension
  main: [_C.*]
  architectures_variable: TORCH_CUDA_ARCH_LIST
  features:
    - {library: _C_flashattention3*, name: FlashAttention 3, from: 9.0, to: 9.0}
    - {library: flash_attn_3/_C*, name: FlashAttention 3, from: 9.0, to: 9.0}

flash-attn:
  role: extension
  wheel_address: https://github.com/Dao-AILab/flash-attention/releases/download/v{release}/{file}
  architectures_variable: FLASH_ATTN_CUDA_ARCHS
  source_needs: [einops, ninja, packaging, psutil]
  limits:
    - {versions: ">=2", lowest_capability: 8.0, why: FlashAttention 2 is written for Ampere and later}
  source: Dao-AILab/flash-attention@060c9188be setup.py and README.md

torch-scatter torch-sparse torch-cluster torch-spline-conv pyg-lib:
  role: extension
  wheel_page: https://data.pyg.org/whl/torch-{torch}+{variant}.html
  wheel_page_torch: ">=1.4,<2.13"
  architectures_variable: TORCH_CUDA_ARCH_LIST
  source: pyg-team/pytorch_geometric@5c6461b230 README.md

bitsandbytes:
  role: plugin
  follows_torch_cuda: true

mslk:
  role: extension

jax:
  role: framework
  spellings: ["jax[cuda13]", "jax[cuda12]"]
  cpu_spelling: jax
  gpu_name: jax
  gpu_parts: jax*
  smoke: smoke_jax.py

jaxlib:
  role: plugin

jax-cuda*:
  role: plugin
  main: [xla_cuda_plugin.so]
  opens: ["libcublas.so.{cuda}", libcudnn.so]
  pins:
    - {add: "jaxlib=={version}"}  # JAX leaves a plug-in of another version unused.
  limits:
    - {lowest_capability: 5.2, why: JAX's installation guide gives 5.2 as the lowest for CUDA 12}

tensorflow tensorflow-gpu tensorflow-base:
  role: framework
  main: [libtensorflow_cc.so*, _pywrap_tensorflow_internal.*]
  gpu_code_from: 0
  spellings: ["tensorflow[and-cuda]"]
  cpu_spelling: tensorflow-cpu
  opens: ["libcudart.so.{cuda}", "libcublas.so.{cuda}", libcudnn.so, libcufft.so, libcusolver.so, libcusparse.so]
  smoke: smoke_tensorflow.py
  limits:
    - {cuda: <11, no_jit_from: 8.0, why: the cuDNN 7 that it needs gives wrong results on Ampere and later}

tensorflow-cpu:
  gpu_name: tensorflow

cupy cupy-core cupy-cuda*:
  role: framework
  compiles_with_nvrtc: true
  spellings: ["cupy-cuda13x[ctk]", "cupy-cuda12x[ctk]", cupy-cuda13x, cupy-cuda12x, cupy-cuda11x]
  conda: cupy
  opens: ["libnvrtc.so.{cuda}"]
  smoke: smoke_cupy.py

onnxruntime-gpu:
  role: framework
  main: [libonnxruntime_providers_cuda.so, onnxruntime_providers_cuda.dll]
  gpu_code_from: 0
  spellings: ["onnxruntime-gpu[cuda,cudnn]", onnxruntime-gpu]
  cpu_spelling: onnxruntime
  conda: onnxruntime
  smoke: smoke_onnxruntime.py

onnxruntime:
  gpu_name: onnxruntime-gpu
  main: [libonnxruntime_providers_cuda.so]

triton pytorch-triton:
  role: compiler

nvidia-cuda-nvrtc* nvidia-cuda-nvcc* cuda-nvrtc:
  role: compiler

nvidia-cudnn-cu* cudnn libcudnn:
  role: library
  older_is_fatal: true
  limits:
    - {versions: ">=9.11", lowest_capability: 7.5, why: "cuDNN 9.11 dropped Maxwell, Pascal and Volta"}
    - {versions: ">=8.8", lowest_capability: 5.0, why: cuDNN 8.8 dropped Kepler}
    - {versions: ">=9.26", cuda: ">=13", platform: linux, advised_driver: 615.71.09, why: "so nixpkgs quotes NVIDIA; it has been seen to run on 580"}
  source: immich-app/immich#23110; JuliaGPU/CUDA.jl#2890; nixpkgs cudnn.nix

nvidia-cublas* nvidia-nccl-* libcublas nccl:
  role: library

cuda-toolkit:
  role: bundle

# These hold no GPU code and pull none in, so nothing is fetched to find that out.
numpy scipy pandas matplotlib pillow scikit-learn scikit-image opencv-python* h5py pyarrow requests tqdm pyyaml:
pip uv setuptools wheel packaging ninja psutil pytest ipython jupyter* notebook tensorboard sympy networkx einops:
