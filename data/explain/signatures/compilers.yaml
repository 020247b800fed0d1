# Code that is compiled at run time, by the driver or by a package's own compiler. docs/signatures.md describes the fields.

- id: unsupported-ptx-version
  match:
    - PTX was compiled with an unsupported toolchain
    - UnsupportedPtxVersion
    - UNSUPPORTED_PTX_VERSION
    - 'Unsupported \.version %number%; current version is'
  numbers: [222]
  weight: 8
  cause: ptx-too-new
  say: "the driver[[, {driver},]] must compile PTX that a newer CUDA[[ ({cuda})]] wrote, and cannot"
  notes: ["driver {driver} compiles PTX up to that of CUDA {driver_cuda}; minor-version compatibility does not cover PTX"]
  fix: &newer_driver_or_older_build
    - "install a build made with CUDA {driver_cuda} or older, or {update_driver}[[ to {cuda_driver} or newer]]"
    - "{update_driver}[[ to {cuda_driver} or newer]], or install a build made with the CUDA that nvidia-smi shows"
  source: CUDA 13.0 driver_types.h and ptxas; vllm-project/vllm#31700; Jittor/jittor#194
  cases:
    - {judged: ptx-too-new, suggest: reinstall, fix: *newer_driver_or_older_build}
    - sees: 'ptxas\h(?:/|[A-Z]:)%line%Unsupported\h\.version'
      cause: ptx-too-new
      say: a package wrote PTX for a newer CUDA than that of the ptxas which it calls; the driver has no part in it
      fix: upgrade that package, or put the ptxas of a newer CUDA first on PATH (for Triton, name it in TRITON_PTXAS_PATH)
    - when: cuda <= driver_cuda
      cause: ptx-too-new
      say: "driver {driver} compiles PTX up to that of CUDA {driver_cuda}, and a package brings PTX from a newer one"
      fix: "install a build made with CUDA {driver_cuda} or older, or {update_driver}"

- id: ptx-jit-failed
  match:
    - PTX JIT compilation failed
    - CUDA_ERROR_INVALID_PTX
    - ErrorInvalidPtx
    - Failed to load PTX text as a module
  numbers: [218, 78]
  weight: 7
  source: CUDA 13.0 driver_types.h; the number 78 is from before CUDA 10.1; open-mmlab/mmdetection#766
  cases:
    - {judged: ptx-too-new, suggest: reinstall}
    - when: [cuda > driver_cuda]
      cause: ptx-too-new
      sure: likely
      say: "CUDA {cuda} writes PTX that driver {driver}, of CUDA {driver_cuda}, cannot compile"
      fix: *newer_driver_or_older_build
    - when: [fitting_framework, toolkit_cuda != build_cuda]
      sees: ['jit/fuser', 'fused_kernel', 'TorchScript']
      cause: jit-failure
      sure: likely
      say: "the PTX that the TorchScript fuser made at run time was rejected, with a CUDA {toolkit_cuda} toolkit beside a CUDA {build_cuda} build"
      notes:
        - "this is no architecture gap: {fitting_framework} has code for {gpu}"
        - "nor is the driver too old: {driver} covers CUDA {build_cuda}"
        - "the build for CUDA {toolkit_cuda} of the same versions is reported to cure it"
      suggest: match-toolkit
    - judged: [arch-too-new, arch-too-old]
      cause: jit-failure
      sure: likely
      say: the build has no machine code for the GPU, and the driver could not compile its PTX instead
      suggest: reinstall
    - when: gpu
      cause: jit-failure
      sure: likely
      say: "the driver could not compile PTX for {gpu}: the code was built for another GPU, or made at run time"
      fix: "rebuild what you compiled on the machine that runs it[[, with {build_settings}]]"
      settle: envresolve check --smoke=full
  cause: jit-failure
  sure: undecided
  say: the driver could not compile PTX; why cannot be told, since the report does not give the GPU, the driver and the build
  candidates:
    - ptx-too-new: the driver is older than the CUDA that wrote the PTX
    - arch-too-new: the build has no machine code for this GPU, and its PTX does not suit it
    - library-shadowed: another CUDA's NVRTC or JIT library is found first
  settle: envresolve check --smoke=full

- id: ptx-for-newer-gpu
  match: ['SM version specified by \.target is higher than default SM version']
  weight: 7
  cause: arch-too-old
  sure: likely
  say: the PTX was written for a newer GPU than the one that it is compiled for
  fix: "build the code for this GPU[[, of capability {oldest_capability}]]"
  candidates:
    - arch-too-old: the GPU is older than the PTX's .target
    - jit-failure: the program tells ptxas no architecture, or a wrong one
  source: messages of ptxas (recalled)

- id: ptxas-does-not-know-gpu
  match:
    - 'is not defined for option %q%gpu-name'
    - 'ptxas does not support CC \d'
    - 'ptxas too old\. Falling back'
    - 'bin/ptxas%line%--gpu-name=sm_1\d\d%line%returned non-zero'
  weight: 7
  cause: arch-too-new
  say: "the ptxas that compiles kernels at run time is older than the GPU[[, {gpu}]]"
  fix: "put the ptxas of a newer toolkit[[, of CUDA {gpu_first_cuda} at least,]] first on PATH; Triton brings its own, so set TRITON_PTXAS_PATH for it; or upgrade the framework"
  source: triton-lang/triton#6859
  cases:
    - sees: 'Value %q%sm_(?<asked>[2-7]\d)%q%'
      when: asked < 75
      cause: arch-too-old
      sure: likely
      say: "the ptxas that compiles kernels at run time no longer compiles for sm_{asked}"
      fix: install a build for an older CUDA, or use a newer GPU
    - {judged: arch-too-new, suggest: upgrade}

- id: compiler-does-not-know-gpu
  match:
    - invalid value for --gpu-architecture
    - 'is not a recognized processor for this target%gap%LLVM ERROR'
    - 'computeCapability not supported'
    - 'Unknown compute capability \(?\d{1,2}[.,]'
    - 'PTX \.?version %number% does not support \.?target'
    - 'libnvvm ?: error: -arch=compute_\d{2,3} is an unsupported option'
  weight: 7
  cause: jit-failure
  say: "the compiler that makes kernels at run time (NVRTC, LLVM or NVVM)[[, of CUDA {build_cuda},]] does not know this GPU"
  notes: ["capability {capability} came with CUDA {gpu_first_cuda}"]
  fix: "install a build made with a CUDA that knows the GPU[[: {gpu_first_cuda} or newer]]"
  suggest: upgrade
  source: pytorch/pytorch#87595; triton-lang/triton#6859; RLinf/RLinf#92; Improbable-AI/walk-these-ways#72; messages of ptxas, XLA and libnvvm (recalled)
  cases:
    - sees: '-arch=(?:compute|sm)_(?<asked>[23]\d)\b'
      cause: arch-too-old
      say: "the run-time compiler no longer compiles for sm_{asked}"
      fix: install a build for an older CUDA, or use a newer GPU
    - when: oldest_capability < cuda_oldest
      cause: arch-too-old
      say: "the run-time compiler of CUDA {cuda} no longer compiles for {gpu}"
      otherwise: "install a build for an older CUDA, which still compiles for capability {oldest_capability}"
      suggest: reinstall

- id: llvm-does-not-know-gpu
  match: ['%q%sm_(?<asked>\d{2,3})a?%q% is not a recognized processor']
  weight: 4
  cause: arch-too-new
  sure: likely
  say: "the compiler inside this package is older than the GPU, and does not know sm_{asked}"
  fix: upgrade the package that compiles the kernels, such as Triton, with its framework
  source: LLVM's messages

- id: nvrtc-refuses-option
  match: [NVRTC_ERROR_INVALID_OPTION]
  weight: 4
  cause: arch-too-new
  sure: undecided
  say: "NVRTC refuses an option, which is mostly the architecture of a GPU that is newer than it[[; {gpu} needs CUDA {gpu_first_cuda}]]"
  fix: "first try this: install a newer CUDA toolkit, and take older ones out of {library_path}"
  candidates:
    - arch-too-new: NVRTC is older than the GPU
    - arch-too-old: NVRTC has dropped the GPU
    - jit-failure: the option is another
  settle: envresolve check --smoke=full
  source: nvrtc.h (recalled)

- id: invalid-kernel-image
  match:
    - device kernel image is invalid
    - InvalidKernelImage
    - CUDA_ERROR_INVALID_IMAGE
    - CUDA_ERROR_INVALID_SOURCE
  numbers: [200, 47]
  weight: 7
  source: CUDA 13.0 driver_types.h; ollama/ollama#12258
  cases:
    - {judged: [driver-too-old, arch-too-new, arch-too-old], suggest: reinstall}
    - sees: 'NVRTC_ERROR_COMPILATION'
      cause: jit-failure
      sure: likely
      say: a kernel failed to compile at run time, so there was no code to load
      settle: envresolve check --smoke=full
    - when: driver_cuda < 12.4
      cause: driver-too-old
      sure: likely
      say: "driver {driver} cannot read machine code from a newer CUDA: it is compressed with zstd, or made by a bundled ptxas of CUDA 12"
      fix: "{update_driver} to 550 or newer, or use a build made with CUDA {driver_cuda}; for Triton, set TRITON_PTXAS_PATH to that CUDA's ptxas"
    - when: [capability >= 8.6, cuda < gpu_first_cuda]
      cause: arch-too-new
      sure: likely
      say: "code built with CUDA {cuda} has nothing for {gpu}, which came with CUDA {gpu_first_cuda}"
      suggest: upgrade
    - when: [capability >= 8.9, "!driver", "!fitting_framework"]
      cause: arch-too-new
      sure: undecided
      say: "the machine code does not load on {gpu}, so the build may be older than that"
      candidates: &unreadable_code
        - driver-too-old: the code comes from a newer CUDA than the driver's
        - arch-too-old: the build has dropped this GPU
        - arch-too-new: the GPU is newer than the code
      settle: envresolve check --smoke=full
  cause: driver-too-old
  sure: undecided
  say: the driver cannot read the machine code that it was given
  candidates: *unreadable_code
  settle: envresolve check --smoke=full

- id: jit-compiler-not-found
  match:
    - PTX JIT compiler library not found
    - JitCompilerNotFound
    - JIT_COMPILER_NOT_FOUND
  numbers: [221]
  weight: 8
  cause: library-missing
  say: the driver's libnvidia-ptxjitcompiler.so cannot be found
  fix: mount it into the container with the rest of the driver, or reinstall the driver
  source: CUDA 13.0 driver_types.h

- id: jit-disabled
  match: [PTX JIT compilation was disabled, JitCompilationDisabled, JIT_COMPILATION_DISABLED]
  numbers: [223]
  weight: 8
  cause: jit-failure
  say: the build has only PTX for this GPU, and CUDA_DISABLE_PTX_JIT forbids compiling it
  unset: [CUDA_DISABLE_PTX_JIT, CUDA_DISABLE_JIT]
  source: CUDA 13.0 driver_types.h

- id: runtime-compilation-failed
  match:
    - NVRTC_ERROR_COMPILATION
    - HIPRTC_ERROR_COMPILATION
    - 'nvrtc: error'
    - NVVM_ERROR_COMPILATION
    - 'ptxas (?:fatal|exited with non-zero)'
    - Internal Triton PTX codegen error
    - 'PassManager::run failed'
    - 'nvrtc compilation failed'
    - 'CompileError: nvcc compilation of'
    - 'Error launching CUDA compiler: 256'
    - 'compiler\.CompileException'
    - 'LLVM ERROR:'
    - JIT compilation failed
    - 'Error compiling (?:program|kernel)'
    - 'CL_BUILD_PROGRAM_FAILURE'
    - 'CUDA kernel (?:compilation|build) failed'
    - 'Build Program Failure'
    - '__triton_launcher%line%failed to map segment'
    - 'Code object build failed'
    - 'MIOpen\(HIP\): Error \[Compile\]'
    - 'Setting up TensorFlow plugin%line%Failed!'
  weight: 4
  cause: jit-failure
  sure: likely
  say: a kernel failed to compile at run time; the compiler's own lines say whether the source or the toolchain is at fault
  settle: envresolve check --smoke=full
  source: nvrtc.h and nvvm.h; messages of XLA and Triton (recalled)
