# A call to one of CUDA's libraries fails. That has many causes, so only the facts can make it a matter of compatibility.
# docs/signatures.md describes the fields.

- id: library-call-failed
  match:
    - '(?:CUBLAS|CUDNN|CUSOLVER|CUSPARSE|CURAND)_STATUS_(?:EXECUTION_FAILED|INTERNAL_ERROR|MAPPING_ERROR|LAUNCH_FAILURE|NOT_SUPPORTED|INVALID_VALUE)'
    - CUFFT_INTERNAL_ERROR
    - 'cublas runtime error ?: the GPU program failed to execute'
    - 'Blas (?:xGEMM|SGEMM|GEMM)(?:Batched)? launch failed'
    - 'THCudaCheck FAIL%line%error=11'
    - 'was unable to find an engine to execute this computation'
    - CUDA_ERROR_INVALID_HANDLE
    - 'cublas failed \(\d{1,2}\)'
    - 'CUBLAS error:? (?:8|13|15)\b'
    - 'cuBLAS API failed with status'
    - 'cublasLt ran into an error'
  weight: 4
  source: cublas_api.h, cudnn_graph.h and cufft.h (recalled); NVIDIA/nvidia-docker#1106; immich-app/immich#23110
  cases:
    - {proven: [arch-too-new, arch-too-old], suggest: reinstall, weight: 6}
    - sees: 'Warning: Plan failed with a cudnnException'
      lacks: '%exception%'
      weight: 3
      cause: not-compatibility
      sure: likely
      say: cuDNN turned one plan down and torch took another, which torch 2.3.0 prints as a warning
      fix: nothing needs to change
    - when: capability < 8.0
      sees: 'NOT_SUPPORTED%gap%CUDA_R_16BF'
      cause: arch-too-old
      say: "bfloat16 needs capability 8.0, which {gpu} lacks"
      fix: use float16 or float32
    - when: [capability >= 7.5, cuda < gpu_first_cuda, cuda < 11]
      cause: arch-too-new
      sure: likely
      say: "the libraries of CUDA {cuda} are older than {gpu}, which came with CUDA {gpu_first_cuda}"
      fix: "install a build[[ of {culprit}]] that has code for {gpu}, or build it with CUDA {gpu_first_cuda} or newer[[ and {build_settings}]]"
      suggest: upgrade
    - when: build_cuda < gpu_first_cuda
      sees: CUFFT_INTERNAL_ERROR
      cause: arch-too-new
      sure: likely
      say: "the cuFFT of CUDA {build_cuda} fails on {gpu}, which came with CUDA {gpu_first_cuda}"
      suggest: upgrade
    - when: [capability >= 10.0, culprit, "!fitting_framework"]
      sees: 'NOT_SUPPORTED|status 15'
      cause: arch-too-new
      sure: likely
      say: "{culprit} asks cuBLAS for something that it does not offer on {gpu}, as with int8"
      fix: "use float16, or a release of {culprit} that knows this GPU"
    - when: [capability >= 8.0, culprit, "!fitting_framework", "!build_cuda"]
      sees: 'cublas failed \((?:8|13)\)'
      cause: arch-too-new
      sure: likely
      say: "the cuBLAS that is built into this {culprit} seems to be older than {gpu}"
      fix: "install a newer build of {culprit}, such as conda's"
      suggest: upgrade
    - when: [cudnn >= 9.11, oldest_capability < 7.5]
      sees: CUDNN_STATUS
      cause: arch-too-old
      say: "cuDNN {cudnn} has dropped all GPUs below capability 7.5, such as {gpu}"
      fix: '{pip} install "nvidia-cudnn-cu12<9.11"'
    - when: foreign_folder
      cause: library-shadowed
      sure: likely
      say: "a CUDA library in {foreign_folder} is probably loaded in place of the one that the package ships"
      fix: "{drop_other_copy}"
      settle: envresolve check
    - {judged: [arch-too-new, arch-too-old], sure: undecided, settle: envresolve check}
    - when: ["!fitting_framework", "!build_cuda"]
      sees: CUFFT_INTERNAL_ERROR
      cause: arch-too-new
      sure: undecided
      say: cuFFT fails so where it is older than the GPU, as that of CUDA 11.7 does on an RTX 40 card
      fix: "first try this: a build for CUDA 11.8 or newer"
      candidates:
        - arch-too-new: the build's CUDA is older than the GPU
        - not-compatibility: memory ran out
      settle: envresolve check --smoke=full
    - sees: 'CUBLAS_STATUS_INVALID_VALUE'
      cause: library-shadowed
      sure: undecided
      say: cuBLAS refused a call; when even a small product fails, two copies of cuBLAS are being mixed
      fix: "first try this: {drop_other_copy}"
      candidates:
        - library-shadowed: another cuBLAS is found first, as on LD_LIBRARY_PATH
        - not-compatibility: the shapes or strides are wrong
      settle: envresolve check --smoke=full
    - when: zluda
      cause: platform-mismatch
      sure: likely
      say: ZLUDA stands in for CUDA here, and has only a part of its libraries
      fix: turn off what calls this library, such as cuDNN or cuBLASLt, or use the program's build for ROCm
  cause: not-compatibility
  sure: undecided
  say: a CUDA library call failed; that mostly follows a lack of memory or a bad index, and no fact here points at the environment
  fix: "first try this: use a smaller batch[[, and {allocate_on_demand}]]; if memory is free, run once on the CPU, which shows an index that is out of range"
  candidates:
    - not-compatibility: memory ran out, or an earlier kernel failed; CUDA_LAUNCH_BLOCKING=1 shows which
    - library-shadowed: another copy of the library is found first
    - arch-too-new: the library is older than the GPU
  settle: envresolve check --smoke=full

- id: cublas-older-than-h20
  match: [Floating point exception]
  weight: 5
  source: vllm-project/vllm#4392; InternLM/lmdeploy#3342
  cases:
    - when: [cuda >= 12, cuda < 12.4]
      sees: &h20 '\bH20\b'
      cause: arch-too-new
      sure: likely
      say: &divides_by_zero the cuBLAS of the first releases of CUDA 12 divides by zero on an H20, in some products of 16-bit matrices
      fix: 'use a build for CUDA 12.4 or newer; to keep yours: {pip} install "nvidia-cublas-cu12==12.4.5.8"'
    - when: "!cuda"
      sees: *h20
      cause: arch-too-new
      sure: undecided
      say: *divides_by_zero
      fix: "first try this: use a build for CUDA 12.4 or newer"
      settle: envresolve check --smoke=full
