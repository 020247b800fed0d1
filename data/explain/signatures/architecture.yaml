# The GPU is newer or older than the code. docs/signatures.md describes the fields.

- id: no-kernel-image
  match:
    - no kernel image is available
    - NoKernelImageForDevice
    - CUDA_ERROR_NO_BINARY_FOR_GPU
    - no binary for GPU
    - has no device code compatible with CUDA arch
    - 'was not compiled for SM \d'
    - 'is for sm\d{2,3}(?:-sm\d{2,3})?, but was built for sm\d'
  numbers: [209, 48]
  weight: 8
  source: CUDA 13.0 driver_types.h and cuda.h; the number 48 is from before CUDA 10.1; ggml, XGBoost and xformers recalled
  cases: &missing_code
    - when: extension_targets
      judged: [arch-too-new, arch-too-old]
      fix: &rebuild_extension
        - "install a build of {extension} that has code for this GPU, or build it from a clean checkout with {build_settings} set: {pip} install --no-cache-dir --no-build-isolation ."
        - "install a build[[ of {culprit}]] that has code for {gpu}, or build it from source for capability {capability}"
      suggest: reinstall
    - &judged_architecture
      judged: [arch-too-new, arch-too-old, ptx-too-new, jit-failure]
      notes: ["it does run on {working_gpu}, so the same versions can stay there"]
      suggest: reinstall
    - when: forced_jit
      cause: jit-failure
      say: "{forced_jit} makes the driver ignore machine code, and this build has no PTX to fall back on"
      unset: [CUDA_FORCE_PTX_JIT, CUDA_FORCE_JIT]
    - when: first_built > capability
      cause: arch-too-old
      sure: likely
      say: "the code was compiled for capability {first_built}, and runs on no older GPU, such as {gpu}"
      fix: "compile it again from a clean folder, for capability {capability}"
    - when: [capability >= 8.0, cuda < gpu_first_cuda, cuda.major < gpu_first_cuda.major, "!fitting_framework"]
      cause: arch-too-new
      sure: likely
      say: "{gpu} came with CUDA {gpu_first_cuda}, so code built with CUDA {cuda} has nothing for it"
      fix: &rebuild "install a build[[ of {culprit}]] that has code for {gpu}, or build it with CUDA {gpu_first_cuda} or newer[[ and {build_settings}]]"
      suggest: upgrade
    - when: [oldest_capability < cuda_oldest, build_cuda]
      cause: arch-too-old
      say: "CUDA {build_cuda} compiles only for capability {cuda_oldest} and up, which leaves out {gpu}"
      suggest: reinstall
    - when: [extension, oldest_capability >= 8.6]
      cause: arch-too-new
      sure: likely
      say: "[[{fitting_framework} has code for {gpu}, but ]]{extension} seems to be built only for GPUs older than {gpu}"
      fix: *rebuild_extension
      settle: &check envresolve check
    - when: [extension, capability <= 7.5]
      cause: arch-too-old
      sure: likely
      say: "[[{fitting_framework} has code for {gpu}, but ]]{extension} seems to be built only for GPUs newer than {gpu}"
      fix: *rebuild_extension
      settle: *check
    - when: [capability <= 7.0, "!fitting_framework"]
      sees: 'torch\.AcceleratorError'
      cause: arch-too-old
      sure: likely
      say: "this traceback is from torch 2.8 or later, whose default builds have dropped {gpu}"
      suggest: reinstall
    - when: [jetson, capability <= 6.2]
      cause: arch-too-old
      sure: likely
      say: "{gpu} is an early Jetson, which builds leave out unless they are told to include it"
      fix: ["{keep_framework}; build your own code for capability {capability}"]
      settle: *check
    - when: [jetson, gpu]
      cause: arch-too-new
      sure: likely
      say: "{gpu} is a Jetson, which needs code of its own; ordinary Arm wheels have none for it"
      fix: ["{keep_framework}", "install the build made for your JetPack release"]
      settle: *check
    - when: [culprit, capability <= 7.0, "!fitting_framework"]
      cause: arch-too-old
      sure: likely
      say: "this build of {culprit} has no code for {gpu}, which many builds have dropped"
      fix: "go back to an earlier release of {culprit}, take its build for CUDA 12 or older, or build it for capability {capability}"
      suggest: reinstall
    - when: [culprit, capability >= 10.0, "!fitting_framework"]
      cause: arch-too-new
      sure: likely
      say: "this build of {culprit} has no code for {gpu}, which came with CUDA {gpu_first_cuda}"
      fix: *rebuild
      suggest: upgrade
    - when: "!gpu"
      sees: '\b(?<early>(?:GTX?|GeForce)\h?[2-7]\d[05]M?)\b'
      cause: arch-too-old
      sure: likely
      say: "the {early} is of the Kepler generation or older, which nearly all builds have dropped"
      fix: take a much older release, build from source with CUDA 10.2 or older, or use a newer GPU
    - when: [oldest_capability <= 6.1, capability >= 7.5, capability < 10.0, "!fitting_framework"]
      cause: arch-too-old
      sure: undecided
      say: "the code that ran has nothing for one of {gpu}; many builds have dropped capability {oldest_capability}"
      fix: "first try this: leave the older GPU out with CUDA_VISIBLE_DEVICES, or take an older build"
      candidates: &code_candidates
        - arch-too-new: the GPU is newer than the code in the framework or in an extension
        - arch-too-old: the build has dropped this GPU
        - jit-failure: CUDA_FORCE_PTX_JIT is set, and the build has no PTX
      settle: *check
    # With the build unknown nothing is decided, but a GPU near either end of the range makes one side the likelier.
    - when: [capability >= 7.5, "!fitting_framework"]
      cause: arch-too-new
      sure: undecided
      say: "the code that ran has nothing for {gpu}; the report does not tell which build that is"
      fix: "first try this: take a newer build, or build it for capability {capability} with CUDA {gpu_first_cuda} or newer"
      candidates: *code_candidates
      settle: *check
    - when: capability <= 7.0
      cause: arch-too-old
      sure: undecided
      say: "the code that ran has nothing for {gpu}, which many builds have dropped; the report does not tell which package that is"
      fix: "first try this: take an older build, or build it for capability {oldest_capability}"
      candidates: *code_candidates
      settle: *check
    - when: [capability >= 8.0, fitting_framework]
      sees: ['%extension%', '\.cu:\d', '\bextensions?\b', 'compiled? (?:on|for)', 'built (?:on|for)', 'setup\.py']
      cause: arch-too-new
      sure: undecided
      say: "{fitting_framework} has code for {gpu}, so another package lacks it, or another environment ran"
      candidates: *code_candidates
      settle: *check
    - when: fitting_framework
      sure: undecided
      say: "{fitting_framework} has code for {gpu}, so another package lacks it, or a setting hides it"
      candidates: *code_candidates
      settle: *check
    - when: "!capability"
      sure: undecided
      say: the code that ran has nothing for this GPU; to say why takes both the GPU and the build
      candidates: *code_candidates
      settle: *check

- id: hopper-kernel-elsewhere
  match: ['/hopper/flash_\w{1,40}\.h:\d{1,4}\): invalid argument']
  weight: 7
  cause: arch-too-new
  sure: likely
  say: "FlashAttention 3's kernels are for Hopper alone, and this release also starts them on newer GPUs[[, such as {gpu}]]"
  fix: upgrade xformers together with torch, or turn its attention off
  source: YanWenKun/ComfyUI-Docker#128

- id: invalid-device-function
  match:
    - invalid device function
    - InvalidDeviceFunction
    - named symbol not found
    - invalid device symbol
  numbers: [98, 8]
  weight: 7
  source: CUDA 13.0 driver_types.h; the number 8 is from before CUDA 10.1 (recalled)
  cases:
    - *judged_architecture
    - when: [extension, fitting_framework, toolkit_cuda != build_cuda, build_cuda < 11]
      cause: package-mismatch
      sure: likely
      say: "{extension} was compiled with CUDA {toolkit_cuda}, and torch with CUDA {build_cuda}; before CUDA 11 they must be the same"
      fix: "rebuild {extension} with the CUDA {build_cuda} toolkit"
    - *missing_code

- id: torch-capability-list
  match:
    - is not compatible with the current PyTorch installation
    - install supports CUDA capabilities
  weight: 8
  source: pytorch/pytorch#52736, pytorch/pytorch#53164
  cases:
    - *judged_architecture
    - when: [build_targets, fitting_framework]
      cause: not-compatibility
      sure: likely
      weight: 3
      say: "this warning is a false alarm: the listed code runs on {gpu}"
    - when: capability >= 8.0
      cause: arch-too-new
      say: "this torch has no code for {gpu}, which came with CUDA {gpu_first_cuda}"
      suggest: upgrade
    - when: capability <= 7.2
      cause: arch-too-old
      say: "this torch has dropped {gpu}"
      suggest: reinstall
    - *missing_code

- id: torch-capability-range
  match:
    - 'capability (?<own>%number%)\.%gap%Minimum and Maximum cuda capability supported%gap%\((?<lowest>%number%)\) - \((?<highest>%number%)\)'
  weight: 8
  source: pytorch/pytorch#172629
  cases:
    - when: own < lowest
      cause: arch-too-old
      say: "this torch has code for capabilities {lowest} to {highest}, and the GPU has {own}"
      suggest: reinstall
    - when: own.major > highest.major
      cause: arch-too-new
      say: "this torch has code for capabilities {lowest} to {highest}, and the GPU has {own}"
      suggest: reinstall
    - weight: 3
      cause: not-compatibility
      say: "this warning is a false alarm: code for capability {highest} runs on {own}"
      fix: nothing needs to change

- id: torch-built-for-list
  match:
    - '\(CC\) (?<own>%number%)\.%gap%CCs this version of PyTorch was built for%gap%- (?<lowest>%number%) which'
  weight: 8
  source: torch/cuda/__init__.py of torch 2.16.0
  cases:
    - when: own < lowest
      cause: arch-too-old
      say: "this torch has code from capability {lowest} up, and the GPU has {own}"
      suggest: reinstall
  cause: arch-too-new
  sure: likely
  say: "this torch has no code for capability {own}"
  suggest: reinstall

- id: torch-gpu-too-old
  match:
    - no longer supports this GPU because it is too old
    - minimum cuda capability (?:that we support|supported by this library) is
  weight: 8
  cause: arch-too-old
  say: "this torch has dropped [[{gpu}, ]]a GPU that is older than all its code"
  suggest: reinstall
  source: turboderp-org/exllamav2#786
  cases:
    - {judged: arch-too-old, suggest: reinstall}

- id: torch-needs-newer-cuda
  match: ['requires CUDA_VERSION >= \d{4,5} (?:for|to)']
  weight: 7
  cause: arch-too-new
  say: "this torch was built with a CUDA older than the GPU[[, {gpu}]]"
  suggest: upgrade
  source: pytorch torch/cuda/__init__.py, 0.4 to 1.6 (recalled)

- id: tensorflow-jit-from-ptx
  match: ['not built with CUDA kernel binaries compatible with compute capability (?<own>%number%)']
  weight: 6
  source: tensorflow/tensorflow#97387
  cases:
    - when: own >= 8.0
      sees: ['CUDA_ERROR_INVALID_(?:PTX|HANDLE)', 'no kernel image']
      weight: 8
      cause: arch-too-new
      say: "this TensorFlow has no machine code for capability {own}, and the driver cannot compile its PTX instead"
      fix: &tensorflow_for_gpu "use a build that has code for capability {own}, such as NVIDIA's TensorFlow container, or build from source"
      suggest: reinstall
    - when: own < 6.0
      cause: arch-too-old
      sure: likely
      say: "this TensorFlow has no machine code for capability {own}"
      suggest: reinstall
  cause: arch-too-new
  say: "this TensorFlow has no machine code for capability {own}; the driver must compile its PTX, which is slow and can fail"
  fix: *tensorflow_for_gpu

- id: needs-newer-gpu
  match:
    # A capability or a generation that is asked for.
    - '(?:require[sd]?|needs?|only\hsupport(?:s|ed)|(?:does\hnot\hhave|not\hof))\h[\w\h]{0,30}?capability(?:\h(?:of|at|least)|[\h>=(])*+(?<needed>\d{1,2}\.\d)?(?<=[\d>=(]|[>=]\h)'
    - '\bmin(?:imum)?\h(?:(?:required|supported|CUDA|compute)\h){0,3}capability(?:\his|:)?\h?(?<needed>\d{1,2}\.\d)?'
    - 'capability (?:of)? (?:at least|>=)? (?<needed>%number%)%line%(?:required|needed)'
    - 'capabilit\w{1,3} (?:%number%|detected)?[^\n.]{0,40}?(?:too (?:low|old)|is below|(?:lower|less) than|not enough|insufficient)'
    - 'requires (?:\.target|GPUs with|building with)? (?:sm|CC)[_\h]?(?:version|[\d.]{2,4} or (?:higher|newer|later|above))'
    - 'requires %number% (?:compute)? capability'
    - '(?:need|use|require|only support)s? [\w\h]{0,24}(?:Pascal|Volta|Turing|Ampere|Hopper)[\w\h]{0,14}\hor newer'
    - '(?:Volta|Turing|Ampere|Hopper)%line%or (?:higher|newer|later) is required'
    - 'requires (?:an?)? (?:NVIDIA)? (?:Volta|Turing|Ampere|Ada|Hopper)\b'
    - 'GPU (?:device)? (?:is)? too old'
    - 'Insufficient compute capability'
    - 'Compute capability < %number% detected'
    - 'only supports? Blackwell'
    - 'only supports gpu architectures in the range%gap%No available kernel'
    - 'unsupported on this GPU generation'
    - 'fp8e4nv is not supported on this architecture'
    - 'on Ampere/Ada cards only supports'
    - 'directive requires %gfx%\+'
    - 'Triton only supports devices of CUDA Capability'
    - too old to be supported by the triton GPU compiler
    # A feature that only newer GPUs have.
    - 'Feature %line% requires \.target sm_'
    - 'fp8e4nv%line%not supported (?:in this architecture|on CUDA arch)'
    - 'Expected (?:is_sm80|is_sm8x|is_sm90)%line% to be true'
    - 'Current CUDA Device does not support bfloat16'
    - 'Your setup doesn.t support bf16'
    - 'Requested \w{1,16} compute type, but the target device'
    - 'not support efficient \w{1,16} computation(?!\. The model weights)'
    - 'Cannot select: intrinsic \x25llvm\.nvvm\.shfl'
    - 'cutlassF: no kernel found to launch'
    - 'pre SM \d\d GPUs do not support'
    - 'identifier %q%__(?:dp4a|hfma2|hadd2|hmul2)%q% is undefined'
    - 'needs target feature dot'
    - 'missing the necessary PTX files'
    - 'Unsupported GPU architecture \d{2,3} due to the lack of'
    - 'no instance of overloaded function %q%atomicAdd%q%'
    - '(?:FP[48]|bf16|bfloat16) is not (?:available|supported) on this (?:device|GPU)'
    - 'device doesn.t support required NVENC features'
  lacks: ['xFormers can.t load C', 'xFormers wasn.t buil']
  weight: 7
  cause: arch-too-old
  say: "this feature or package needs a newer GPU[[ than {gpu}]]"
  fix: turn the feature off (such as SDPA in place of FlashAttention), or use a newer GPU
  source: messages of flash-attn, TensorFlow, vLLM, xformers, torch inductor, Triton and ptxas (recalled)
  cases:
    - sees: 'device=%q%cpu%q%%gap%%gap%not support efficient'
      cause: not-compatibility
      sure: likely
      say: the model is put on the CPU, which does not have this compute type
      fix: use the compute type float32 or int8
    - when: mac
      sees: 'not support efficient'
      cause: not-compatibility
      sure: likely
      say: on a Mac the model is put on the CPU, which does not have this compute type
      fix: use the compute type float32 or int8
    - when: oldest_capability >= 7.5
      sees: 'not support efficient float16'
      cause: cpu-only-build
      sure: undecided
      say: "{gpu} does compute in float16, so the model was probably put on the CPU"
      candidates:
        - cpu-only-build: the framework has no CUDA, and the program fell back to the CPU
        - gpu-not-visible: the process was given no GPU
      settle: *check
    - when: oldest_capability >= 10.0
      lacks: ['compute type', 'not support efficient', 'xFormers can.t load C', 'xFormers wasn.t buil']
      cause: arch-too-new
      sure: likely
      say: "{gpu} is newer than the GPUs that this asks for, so the check or the kernel does not know it"
      fix: "upgrade the package that prints this[[, {culprit}]], to a build for CUDA {gpu_first_cuda} or newer"
    - when: oldest_capability >= needed
      weight: 2
      sure: undecided
      say: "capability {needed} is asked for, which {gpu} has, so that is not the fault unless another GPU was used"
      settle: *check
    - sees: ['triton GPU compiler', 'Triton only supports']
      cause: arch-too-old
      say: "torch.compile needs Triton, which needs a newer GPU[[ than {gpu}]]"
      fix: turn torch.compile off, by setting TORCHDYNAMO_DISABLE=1
    - sees: ['^[^\n]{0,200}(?:Error|error)[^\n]{0,200}(?:bfloat16|bf16)']
      cause: arch-too-old
      say: "bfloat16 needs capability 8.0[[, which {gpu} lacks]]"
      fix: use float16 (dtype="half") or float32
    - sees: ['Requested \w{1,16} compute type', 'not support efficient']
      cause: arch-too-old
      sure: likely
      say: "this compute type needs a newer GPU[[ than {gpu}]], or the model was put on the CPU"
      fix: use the compute type float32 or int8

- id: library-architecture-mismatch
  match:
    - _STATUS_ARCH_MISMATCH
    - CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH
    - requires an architectural feature absent from the device
    - 'Target GPU SM \d{2,3} is not supported by this TensorRT'
    - 'cuDNN version \d{5,6} is not compatible with devices with SM'
    - 'which is not yet supported in this version of the container'
    - 'but your GPU has capability \(\d{1,2}, \d\) \(too new\)'
    - 'flash-attention/hopper[/\\]%line%invalid argument'
    - 'smVerHex2Dig'
  weight: 7
  source: cublas_api.h and cudnn_graph.h; messages of TensorRT, torch, xformers and NGC images (recalled)
  cases:
    - *judged_architecture
    - when: [capability <= 7.2, culprit]
      lacks: cuDNN
      cause: arch-too-old
      sure: likely
      say: "this release of {culprit} has dropped {gpu}"
      fix: "install an older release of {culprit}, or use a newer GPU"
    - when: capability <= 7.2
      cause: arch-too-old
      sure: likely
      say: "a CUDA library has dropped {gpu}"
      notes: ["cuDNN 9.11 dropped all GPUs below capability 7.5[[; this is cuDNN {cudnn}]]"]
      fix: 'install an older release of the library, such as: {pip} install "nvidia-cudnn-cu12<9.11"'
    - sees: ['not yet supported', 'too new']
      cause: arch-too-new
      say: "this release is older than the GPU[[, {gpu}]]"
      fix: use a newer release
    - *missing_code

- id: nvcc-unknown-architecture
  match:
    - 'Unsupported gpu architecture %q%(?:compute|sm)_(?<asked>\d{2,3})'
    - 'Unknown CUDA arch \((?<asked_major>\d{1,2})\.'
    - 'Value %q%(?:compute|sm)_(?<asked>\d{2,3})[af]?%q% is not defined for option(?! %q%gpu-name)'
    - 'nvcc%line%Unsupported gpu architecture %q%(?<asked>\d{2,3})'
    - 'unsupported CUDA gpu architecture:? %q%sm_(?<asked>\d{2,3})'
  weight: 7
  source: nvcc 13.0; pytorch torch/utils/cpp_extension.py (recalled)
  cases:
    - when: asked_major < 5
      cause: arch-too-old
      sure: likely
      say: "this torch no longer compiles for capability {asked_major}.x"
      fix: take that architecture out of TORCH_CUDA_ARCH_LIST, or build with an older torch
    - sees: '%q%(?<family>(?:compute|sm)_\d{3}f)%q%'
      cause: arch-too-new
      say: "this compiler is older than the targets for a whole family of GPUs, such as {family}, which came with CUDA 12.9"
      fix: build with CUDA 12.9 or newer
    - when: [cuda < gpu_first_cuda]
      cause: arch-too-new
      say: "the compiler of CUDA {cuda} is older than {gpu}"
      fix: "build with CUDA {gpu_first_cuda} or newer, or name an older architecture with its PTX (+PTX in TORCH_CUDA_ARCH_LIST)"
    - when: [asked >= 50, cuda < 11]
      cause: arch-too-new
      say: "the compiler of CUDA {cuda} is older than sm_{asked}"
      fix: take that architecture out of the build's list, or build with a newer CUDA toolkit
    - when: [asked >= 50, asked <= 72]
      sees: 'Value %q%(?:compute|sm)_[5-7]\d%q% is not defined'
      cause: arch-too-new
      sure: likely
      say: "this compiler is older than sm_{asked}; those that have dropped it use other words"
      fix: build with a newer CUDA toolkit, of version 12 at the newest
    - when: [asked >= 10, asked <= 72, oldest_capability >= 7.5]
      cause: package-mismatch
      sure: likely
      say: "the build asks for sm_{asked}, which this CUDA toolkit[[, {toolkit_cuda},]] has dropped and {gpu} does not need"
      fix: "take it out of the build's list (TORCH_CUDA_ARCH_LIST, which setup.py may set itself), and name capability {capability}"
    - when: [asked >= 10, asked <= 72]
      cause: arch-too-old
      sure: likely
      say: "this CUDA toolkit[[, {toolkit_cuda},]] no longer compiles for sm_{asked}"
      fix: take that architecture out of the build's list (TORCH_CUDA_ARCH_LIST, which setup.py may set itself), or build with an older toolkit
  cause: arch-too-new
  say: "the compiler or the torch that drives it is older than the architecture asked for[[; {gpu} needs CUDA {gpu_first_cuda}]]"
  fix: build with a newer CUDA toolkit (and torch); or take that architecture out of the build's list, and add PTX to the newest that stays (+PTX in TORCH_CUDA_ARCH_LIST)
