# Kinds of message, whichever library words them. A signature of the library's own outweighs these.
# docs/signatures.md describes the fields.

- id: gpu-outside-list
  match:
    - '(?:GPU|device|card|architecture|capability)%line%not compatible with%line%(?:arch|sm_|capabilit)'
    - 'Mismatched GPU Architecture'
    - 'compiled for%line%but your (?:current)? (?:GPU|device)'
    - '(?:GPU|CUDA|device) (?:architecture|arch|capability)[\w\h.()]{0,24}(?<!or\hGPU|or\hGPU\h) not (?:yet|currently)? supported'
    - 'SM version (?:is)? not supported'
    - 'Unsupported (?:SM\b|(?:CUDA|compute|device) (?:arch|capabilit)|GPU (?:device|detected)|sm_\d)'
    - 'compute capability %number%%line%not supported'
    - 'does not support (?:this|your|the current) GPU'
    - 'mismatch of architecture'
    - 'kernels compiled for compute capability (?<made>%number%)%line%on device with (?:compute capability (?<own>%number%))?'
    - 'does not (?:include|contain|have) (?:any)? (?:code|kernels?|support) for (?:this|your|the) (?:CUDA)? (?:GPU|device|architecture)'
    - 'GPU is not supported by this'
    - 'capability in your current machine is \d{2,3}, which is not supported'
    - 'Rebuild this file with -gpu=cc\d'
    - 'wheel package built for your GPU'
    - 'compiled without support for the current GPU'
    - 'find compatible%line%for compute capability (?<listed>\d{2,3})?'
  weight: 8
  source: messages of Paddle, TensorRT, llama.cpp and others (recalled)
  cases:
    - judged: [arch-too-new, arch-too-old]
      fix: "install a build[[ of {culprit}]] that has code for {gpu}"
      suggest: reinstall
    - when: own < made
      cause: arch-too-old
      say: "the code was compiled for capability {made}, and runs on no older GPU, such as this one of {own}"
      fix: "compile it for capability {own}, or ask for a newer GPU"
    - when: listed < 80
      cause: arch-too-old
      sure: likely
      say: "this build has no code for sm_{listed}"
      fix: "build it again for sm_{listed}"
    - when: capability >= 8.0
      cause: arch-too-new
      sure: likely
      say: "this release is older than {gpu}"
      fix: "install a newer release[[ of {culprit}]], built with CUDA {gpu_first_cuda} or newer"
    - when: capability < 8.0
      cause: arch-too-old
      sure: likely
      say: "this release does not support {gpu}"
      fix: "install an older release[[ of {culprit}]], build it for capability {capability}, or use a newer GPU"
  sure: undecided
  say: the build does not support this GPU, and the report does not tell which GPU that is
  candidates:
    - arch-too-new: the GPU is newer than the build
    - arch-too-old: the build has dropped this GPU
  settle: envresolve check

- id: made-for-another-gpu
  match: ['expecting compute (?<own>%number%) got compute (?<made>%number%)']
  weight: 8
  cause: arch-too-new
  say: &other_gpu "this file was built on a GPU of capability {made}, and runs on no other, such as this one of {own}"
  fix: &build_it_here delete the engine file, and build it again on this machine
  source: TensorRT's messages (recalled)
  cases:
    - {when: own < made, cause: arch-too-old, say: *other_gpu, fix: *build_it_here}

- id: made-by-another-version
  match:
    - 'Version tag does not match'
    - 'engine plan file is not compatible with this version'
    - 'Serialized Engine Version'
  weight: 6
  cause: package-mismatch
  sure: likely
  say: the engine file was made by another TensorRT than the one that loads it
  fix: *build_it_here
  source: TensorRT's messages (recalled)
  cases:
    - {sees: 'got 0\.0\.0', cause: not-compatibility, sure: likely, say: the engine file is damaged or is none, fix: "write and read it as a binary file, and build it again"}

- id: driver-older-than-needed
  match:
    - '(?:requires?|needs?|minimum(?: required)?) (?:an?|the)? (?:NVIDIA|CUDA|GPU)? driver (?:version|release)? (?:is|of|>=|:)? \d'
    - 'driver(?![\d\h.]{0,12}\s+CUDA\hversion\his)[\w\h.()]{0,40} (?:is too old|is older than (?:the)? (?:required|minimum)|is outdated)'
    - 'please (?:update|upgrade) your (?:NVIDIA|GPU|graphics)? driver'
    - 'insufficient (?:CUDA|NVIDIA)? driver'
    - 'likely using older driver'
    - 'only supports NVIDIA drivers for CUDA [\d.x]{2,5} or higher'
    - 'driver entry point (?:was not found|for cu)'
    - 'Incompatible kernel and userspace%line%Upgrade amdgpu'
  weight: 5
  cause: driver-too-old
  sure: likely
  say: "the driver[[, {driver},]] is older than this build needs"
  fix: "{update_driver}, or install a build for an older CUDA[[, such as {driver_cuda}]]"
  source: messages of RAPIDS, ollama, Warp and others (recalled)
  cases:
    - sees: 'driver (?:version)? (?:is|:)? 0\.0\b'
      weight: 7
      cause: gpu-not-visible
      sure: likely
      say: a driver of version 0.0 is none at all
      fix: "install the driver if the machine has none; else {give_gpu}"

- id: driver-newer-than-known
  match: ['CUDA driver version \d{5} is not supported', 'only supports NVIDIA drivers for CUDA(?! [\d.x]{2,5} or higher)', 'driver[\w\h.()]{0,30} is (?:too new|newer than (?:the|this))']
  weight: 6
  cause: driver-too-new
  sure: likely
  say: this release refuses a driver that is newer than those it knows
  fix: upgrade the package that prints this
  source: messages of cuda-python (recalled) and CUDA.jl
  cases:
    - sees: 'driver version \d{5} is not'
      cause: package-mismatch
      sure: likely
      say: the CUDA bindings are of another major version than the rest
      fix: upgrade the package that prints this, such as cuda-bindings

- id: two-versions-differ
  match:
    - '(?:was|is|were) built (?:with|against|for) %line%%number%%line%but (?:\w{2,20} was built|loaded|found|linked|is running|running|you|the|current|detected)'
    - 'compiled (?:with|against|for) %line%%number%%line%(?:but|while|whereas) %line%\d\.\d'
    - 'linked against %line%%number%%line%but loaded'
    - 'version mismatch'
    - 'incompatible (?:library)? versions?'
    - 'version %version%%line%(?:is|,) (?:not compatible|incompatible) with'
    - 'requires [\w-]{2,30} (?:version)? ?(?:[=<>]=?|at least) ?%version%%line%(?:but|found|you have)'
    - 'is required%line%but found [\w-]{2,30}==\d'
    - 'only (?:supports|works with) (?:Py)?torch\h?[=<>v\d]'
    - 'upgrade (?:py)?torch to at least'
    - 'less than the minimum required version'
  lacks: 'minor version mismatch'
  weight: 4
  cause: package-mismatch
  sure: likely
  say: "a package[[, {culprit},]] was made for another version of something than the one that it finds"
  fix: install the version that the message asks for, or the release of that package which goes with yours
  source: messages of many libraries (recalled)
  cases:
    - sees: 'linked against [\w/]{3,20} (?<major>\d{1,2})\.\d%line%but loaded [\w/]{3,20} \k<major>\.'
      lacks: ['%exception%', '\[E\]|\berror\b|fail|crash|wrong']
      cause: not-compatibility
      sure: likely
      say: this is a warning about another minor version of a library, which works all the same
      fix: nothing needs to change
    - {judged: package-mismatch, suggest: realign}

- id: version-below-minimum
  match:
    - 'requires (?:at least)? (?<part>%named%) (?:backend)? (?:version)? (?:>=|v)? \d[\d.x]{0,10} or (?:newer|later|higher|above)'
    - 'requires\h(?:%line%\hand\h)?(?<part>%named%) (?:backend)? (?:version)? >= \d'
    - 'requires at least (?<part>%named%) (?:version)? \d'
    - '(?<part>%named%) (?:version)? (?:>= \d[\d.x]{0,10}|\d[\d.x]{0,10} or (?:newer|later|higher|above)) (?:is)? required'
    - 'requires a (?:more recent|newer) (?:version of)? %q%(?<part>%named%)'
    - 'Please (?:upgrade|update) (?:your)? (?<part>%named%)[\w\h]{0,12} to (?:at least|version)? v?\d'
    - '(?<part>%named%) version is too old'
    - 'Supported (?<part>%named%) versions are'
    - '(?<part>ptxas) before %number% is known to miscompile'
  weight: 4
  cause: package-mismatch
  sure: likely
  say: "the {part} that it finds is not of a version that it can work with"
  fix: "install the {part} that the message asks for, or an older release of the package that prints it"
  source: messages of Transformer Engine, FlashInfer, cuDF, CuPy and PyG
  cases:
    - when: part ~ *ython
      cause: python-mismatch
      sure: likely
      say: "this release needs a newer Python[[ than {python}]]"
      fix: use the Python that the message asks for, or an older release
    - when: part ~ *river
      cause: driver-too-old
      sure: likely
      say: "the driver[[, {driver},]] is older than this release needs"
      fix: "{update_driver}, or take an older release"

- id: gpu-library-not-loaded
  match:
    - '(?:Cannot|Can.t|Could not|Couldn.t|Failed to|Unable to) (?:dl)?(?:load|locate|find|open)[\w\h]{0,24}? %q%%library_name%[\w\h]{0,10}library'
    - 'Could not (?:load|locate|find|open)[\w\h]{0,24}?:? %q%%library_file%'
    - 'Failed to (?:load|locate|find|open|dlopen)[\w\h]{0,24}?:? %q%%library_file%'
    - 'Unable to (?:load|locate|find|open|dlopen)[\w\h]{0,24}?:? %q%%library_file%'
    - 'Cannot (?:load|locate|find|open|dlopen)[\w\h]{0,24}?:? %q%%library_file%'
    - '%library_name%%q%\)?:? (?:library|was|is|could)? (?:be)? not found'
    - 'dynamic library \(%library_name%[;)]%line%not configured correctly'
    - 'Could not find (?:the)? %line%CUDA binary'
    - 'CUDA binary not found'
    - 'No OpenCL (?:device|platform)s? found'
    - 'Unable to (?:find|dynamically load)%line%(?:cuda|nvrtc|cublas|cudnn)%q% (?:shared)? lib'
    - 'Could not find: (?<library>nv\w{2,20}\.dll)'
    - 'Library %library_name% is not initialized'
    - '%library_name% is unavailable'
    - 'native library cannot be correctly loaded'
    - 'No library found under'
  weight: 4
  cause: library-missing
  sure: likely
  say: "a library that it needs[[, {library},]] is not installed, or is not where it is looked for"
  fix:
    - '{pip} install "{library_wheel}", and put its {library_folder} folder on {library_path}; or choose a build for the CUDA and cuDNN that you have'
    - "install the package that holds it, and put its folder on {library_path}"
  source: messages of Paddle, TensorRT, CTranslate2, CMake and others (recalled)

- id: built-without-gpu
  match:
    - '(?:built|compiled|installed) without (?:CUDA|GPU|cuDNN|NCCL|ROCm)'
    - '(?:not|n.t) (?:been)? built with (?:CUDA|GPU|ROCm)'
    - '(?:CUDA|GPU)(?!\hlazy|\hgraph)[\w\h]{0,14} (?:is|was) not enabled'
    - 'No CUDA support'
    - 'With CUDA: False'
    - 'installed (?:the)? CPU(?:.only)? version'
    - 'CPU-only (?:build|version)%line%(?:install|detected)'
    - 'Failed to load custom C\+\+ ops\. Running on CPU'
    - 'name %q%_C%q% is not defined'
    - 'no registered Platform called %q%CUDA'
    - 'gpu-layers option will be ignored'
    - '(?<!_)\bBLAS\ =\ 0\b'
    - '\bBLAS=0\b'
    - 'is_compiled_with_cuda\(\)%gives%False'
    - 'doesn.t have NCCL\b'
    - 'are using %line%CPU version'
    - 'Tree Learner was not enabled'
    - 'was not compiled with (?:GPU|CUDA)'
    - '(?:built|compiled) with no (?:CUDA|GPU)'
    - '(?:GPU|CUDA) support:? (?:is)? disabled'
    - 'requires CUDA, which is not available on your system'
    - 'Unknown (?:encoder|decoder) %q%\w{1,8}_(?:nvenc|cuvid)'
    - 'no CUDA\W{1,3}enabled OpenCV'
    - 'not linked (?:with|against) CUDA'
    - 'compile (?:it|\w{1,20})? with%line%(?:USE|WITH|ENABLE)_(?:CUDA|GPU)\b'
    - 'recompile%line%(?:USE|WITH|ENABLE)_(?:CUDA|GPU)'
    - 'rebuild%line%with (?:CUDA|GPU) (?:support|enabled)'
    - 'without GPU package installed'
    - 'build of %line%does not support GPUs'
    - 'requires (?:the)? cuda extensions'
    - 'No CUDA extension has been built'
    - 'OpenCV Cuda: NO\b'
    - 'Ensure PyTorch with CUDA support is installed'
  weight: 5
  cause: cpu-only-build
  sure: likely
  say: "the package that prints this[[, {culprit},]] was built without support for the GPU"
  fix: "install its GPU build in its place, or build it again where nvcc is found[[, with {build_settings}]]"
  source: messages of LightGBM, OpenCV, MXNet, Paddle, OpenMM, llama.cpp and others (recalled)
  cases:
    - when: windows
      sees: 'have NCCL'
      cause: platform-mismatch
      say: there is no NCCL for Windows
      fix: use the backend gloo, or WSL2
    - when: jetson
      sees: 'have NCCL'
      cause: platform-mismatch
      sure: likely
      say: NVIDIA builds torch for a Jetson without NCCL
      fix: use the backend gloo, or run it in one process

- id: gpu-option-ignored
  match: ['Manually-specified variables were not used by the project']
  sees: '\b(?<option>(?-i:[A-Z]{2,12}_(?:CUBLAS|HIPBLAS|CUDA|HIP)))\b(?:=(?:ON|1)\b|$)'
  lacks: 'CMake Error|\berror:'
  weight: 3
  cause: cpu-only-build
  sure: likely
  say: "this release does not know the option {option}, so it was built without support for the GPU"
  fix: look the option's present name up in the project's instructions, and build again from a clean folder
  source: CMake's messages

- id: built-for-other-system
  match:
    - 'exec format error'
    - 'cannot execute binary file'
    - 'wrong ELF class'
    - 'invalid ELF header'
    - 'libc\.musl'
    - 'is not a valid Win32 application'
    - 'does not match the detected host platform'
    - 'no matching manifest for'
    - 'incompatible architecture \(have'
    - '(?:is)? only (?:supported|available) (?:on|for) Linux'
    - 'only supports Linux'
    - 'not (?:yet)? supported on (?:native)? (?:Windows|macOS)'
    - 'Windows (?:is)? not (?:yet)? supported'
    - 'Zero version placeholder'
    - 'does not (?:currently)? build wheels for'
    - 'does not support Windows'
    - 'does not support %q%(?:osx|win|linux)-\w{2,8}%q%'
    - 'skipping incompatible %line%when searching for'
    - 'machine type %q%\w{3,6}%q% conflicts with target'
    - 'fatal error: %q%(?:x86|imm|xmm|emm)intrin\.h'
    - 'Error relocating %line%symbol not found'
    - 'loading shared library ld-linux'
    - 'unrecognized command.line option %q%-m(?:f16c|avx|sse|fma|64|fpu=neon)'
    - 'was pulled with platform %line%expected'
    - 'Unsupported (?:architecture|platform|machine):? %q%(?:arm|aarch64|i686|ppc|riscv|s390|darwin)'
  weight: 6
  cause: platform-mismatch
  sure: likely
  say: this was built for another processor or operating system
  fix: "take a build for this system, or build it here[[; on {windows}, WSL2 runs what is made for Linux]]"
  source: messages of the loaders, Docker and torch (recalled)

- id: tensorflow-on-windows
  match: ['tensorflow-gpu', 'tensorflow\[and-cuda']
  when: windows
  sees: ['(?:tensorflow(?:-gpu)?|\btf)%is%2\.(?:1[1-9]|2\d)\b', 'and-cuda']
  weight: 3
  cause: cpu-only-build
  sure: likely
  say: TensorFlow has no GPU build for Windows after 2.10
  fix: 'use WSL2, or: {pip} install "tensorflow<2.11"'
  source: TensorFlow's installation guide (recalled)

- id: module-of-linux
  match: ['No module named %q%(?<absent>triton|resource|fcntl|uvloop|vllm\._C)%q%(?![\w.])']
  when: windows
  weight: 4
  cause: platform-mismatch
  sure: likely
  say: "{absent} is published only for Linux"
  fix: use WSL2; Triton has a port, triton-windows, which must go with your torch
  source: Python's import system

- id: compiled-part-not-imported
  match: ['name %q%(?<absent>\w{1,30}_(?:ext|cuda(?:_\w{1,12})?|kernels?))%q% is not defined']
  weight: 4
  cause: abi-mismatch
  sure: undecided
  say: "the package failed to import its compiled part, {absent}, and hid that error"
  fix: "first try this: import {absent} by itself, which shows the error; mostly it must be built again for your torch"
  candidates:
    - abi-mismatch: it was compiled against another torch or CUDA
    - cpu-only-build: it was installed where it found no nvcc, and left its GPU code out
  settle: envresolve check
  source: Python's import system

- id: kernels-not-imported
  match: ['SM\d{2,3} kernel is not available\. Make sure', 'kernels is needed to be installed']
  weight: 5
  cause: abi-mismatch
  sure: undecided
  say: the package could not import its compiled kernels, and hid that error; mostly they were built for another torch
  fix: "first try this: install its wheel for your torch[[, {torch}]], or build it again from a clean checkout"
  candidates:
    - abi-mismatch: they were compiled against another torch or CUDA
    - library-missing: they were never built or installed
  settle: envresolve check
  source: thu-ml/SageAttention#173; messages of AutoAWQ

- id: compiled-part-absent
  match:
    - 'No module named %q%(?<absent>[\w.]{0,40}(?:\._C|\._ext|_cuda|_CUDA|_kernels?|_ops))%q%(?![\w.])'
    - 'cannot import name %q%(?<absent>_C|_ext|\w{1,40}_cuda|\w{1,40}_ext)%q% from'
  weight: 4
  cause: cpu-only-build
  sure: undecided
  say: "the package's compiled part, {absent}, is absent"
  candidates:
    - cpu-only-build: it was installed where it found no nvcc, and left its GPU code out
    - python-mismatch: it was compiled for another Python
    - not-compatibility: Python imports the source folder in place of the installed package
  settle: envresolve check
  source: Python's import system
