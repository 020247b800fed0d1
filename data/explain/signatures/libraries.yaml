# What the loader cannot find, or finds in the wrong place. docs/signatures.md describes the fields.

- id: torch-plain-libcuda
  match: ['handle_0 INTERNAL ASSERT FAILED']
  only_in: ==2.1.*
  weight: 9
  cause: library-missing
  say: torch 2.1 opens the driver by the unversioned name libcuda.so (its handle 0), and this machine has only libcuda.so.1
  notes: [neither the GPU's architecture nor the driver's age has a part in it]
  fix: 'mkdir -p ~/lib && ln -s "$(/sbin/ldconfig -p | grep -om1 "/.*libcuda.so.1$")" ~/lib/libcuda.so && export LD_LIBRARY_PATH=~/lib:$LD_LIBRARY_PATH'
  hides: &hidden_oom
    cause: not-compatibility
    say: that code runs while an out-of-memory message is being built, so the assert very likely hides an out-of-memory error
    fix: use a smaller batch or model
  source: pytorch c10/cuda/driver_api.cpp of 2.1

- id: torch-nvml-handle
  match: ['handle_1 INTERNAL ASSERT FAILED', 'Can.t open libnvidia-ml\.so']
  weight: 9
  cause: library-missing
  say: torch cannot open libnvidia-ml.so.1
  fix: give the container the driver's utility libraries (NVIDIA_DRIVER_CAPABILITIES=compute,utility)
  hides: *hidden_oom
  source: pytorch c10/cuda/driver_api.cpp of 2.1

- id: plain-libcuda-missing
  match: ['libcuda\.so%cannot_open%', 'libcuda\.so cannot (?:be)? found', 'cannot find -lcuda\b', 'Failed to dlopen libcuda\.so(?!\.)']
  weight: 7
  cause: library-missing
  say: a library asks for the unversioned name libcuda.so, and only libcuda.so.1 is on the search path
  fix:
    - 'under {wsl}2: export LD_LIBRARY_PATH=/usr/lib/wsl/lib:$LD_LIBRARY_PATH'
    - link libcuda.so to libcuda.so.1 in a folder on LD_LIBRARY_PATH and LIBRARY_PATH
  source: THU-MIG/yolov10#395; messages of Triton and ld (recalled)

- id: engine-lacks-driver
  match: ['load library failed: (?<library>libnvidia-ml\.so\.1)']
  weight: 7
  cause: library-missing
  say: "the container asked for a GPU, but its engine cannot find the driver's own library, {library}"
  fix:
    - "{repair_driver}"
    - install the driver on the host; if it has one, use Docker Engine, since Docker Desktop for Linux and the snap do not see it
  source: NVIDIA/nvidia-container-toolkit#154

- id: driver-library-missing
  match:
    - '(?<library>libcuda\.so\.1|libnvidia-ml\.so(?:\.1)?)%cannot_open%'
    - 'NVML Shared Library Not Found'
    - 'Could not open (?<library>libcuda\.so)'
    - 'CUDA driver library cannot be found'
    - 'couldn.t find libnvidia-ml\.so library'
    - 'nvcuda\.dll%q%(?:; dlerror| not found| \(or one)'
    - 'Cannot load (?<library>libcuda\.so\.1|libnvcuvid\.so\.1|libnvidia-encode\.so\.1)'
    - 'Function %q%cu(?:Init|DeviceGet\w{0,8})%q% not found'
    - 'while loading shared libraries: (?<library>libcuda\.so\.1|libnvidia-ml\.so\.1)'
  weight: 6
  cause: library-missing
  sure: likely
  say: "the driver's own library[[, {library},]] cannot be found; no package supplies it"
  fix: "install the driver if the machine has none; else {give_gpu}"
  source: messages of pynvml, Numba and TensorFlow (recalled)
  cases:
    - {judged: [gpu-not-visible, driver-broken]}
    - when: container
      sees: 'Cannot load lib(?:nvcuvid|nvidia-encode)'
      cause: library-missing
      sure: likely
      say: "a container is given the driver's video libraries[[, such as {library},]] only if it asks for them"
      fix: start it with its GPUs and with NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
    - sees: ['%given_no_gpu%', 'docker build']
      cause: gpu-not-visible
      sure: likely
      say: "there is no driver where this ran, so its library[[ {library}]] is absent"
      fix: "{give_gpu}"
    - when: [container, "!kubernetes", "!wsl"]
      lacks: '--gpus|--nv\b|--runtime|runtime:|nvidia-docker|NVIDIA-SMI\h\d'
      cause: gpu-not-visible
      sure: likely
      say: "an image has no driver, and a container gets its library[[ {library}]] only with its GPUs"
      fix: "{give_gpu}"

- id: graphics-driver-not-passed
  match: ['libnvoptix', 'lib(?:EGL|GLX)_nvidia', 'OptiX(?:_ERROR_| Error\W{1,4})LIBRARY.NOT.FOUND']
  when: container
  sees: ['%absent%', 'NOT_FOUND']
  lacks: '\bWSL'
  weight: 5
  cause: library-missing
  sure: likely
  say: this library belongs to the driver's graphics part, which a container is given only if it asks for it
  fix: start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics
  source: NVIDIA/cloud-native-docs docker-specialized.md

- id: no-vulkan-driver
  match: ['createInstance\w{0,6}: ErrorIncompatibleDriver', 'VK_ERROR_INCOMPATIBLE_DRIVER', 'vkCreateInstance failed -9\b']
  weight: 4
  cause: library-missing
  sure: undecided
  say: Vulkan finds no driver
  fix: "first try this: install the driver with its graphics libraries; a container also needs NVIDIA_DRIVER_CAPABILITIES=all"
  candidates:
    - library-missing: the driver's Vulkan library or its ICD file is absent
    - driver-broken: the driver is not whole
    - arch-too-old: the GPU has no Vulkan
  settle: envresolve host
  source: mani-skill/ManiSkill#1374; upscayl/upscayl#988

- id: torch-library-missing
  match: ['(?<library>libtorch_cuda_c(?:u|pp)\.so|libcaffe2(?!_nvrtc)\w{0,10}\.so)%cannot_open%']
  weight: 7
  cause: abi-mismatch
  say: "an extension was compiled against an older torch, which had {library}"
  fix: delete the extension's build/ folder and old .so files, then reinstall it with --no-cache-dir --no-build-isolation
  source: lxxue/FRNN#18
  cases:
    - &cpu_torch {proven: cpu-only-build, suggest: reinstall}
    - &clash {judged: package-mismatch, suggest: realign}

- id: torch-cuda-library-missing
  match: ['(?<library>libtorch_cuda\.so|libc10_cuda\.so)%cannot_open%']
  weight: 6
  cause: package-mismatch
  sure: likely
  say: "a package built for a CUDA torch needs {library}, and the torch beside it is CPU-only or was not imported first"
  suggest: reinstall
  source: glibc's loader; torch's own file names
  cases:
    - when: amd
      cause: platform-mismatch
      sure: likely
      say: "a package that was built for NVIDIA's GPUs needs {library}, and the GPU is AMD's"
      fix: "install the ROCm build of that package[[, {extension},]] in its place, or remove it"
    - *cpu_torch

- id: torch-rocm-library-missing
  match: ['(?<library>libtorch_hip\.so|libc10_hip\.so)%cannot_open%']
  weight: 6
  cause: package-mismatch
  sure: likely
  say: "a package[[, {culprit},]] was built for a ROCm torch and needs {library}, which the torch beside it lacks"
  otherwise: install torch and its companions with one command, from one index
  suggest: realign
  source: glibc's loader; torch's own file names

- id: cuda-library-missing
  match:
    - '(?<library>(?!libnvinfer)%cuda_library%[\w-]{0,30}\.so(?:\.(?<wanted>\d{1,2})[\d.]{0,8})?)%q%%cannot_open%'
    - 'failed to open (?<library>(?:lib)?nvrtc-builtins[\w.]{1,20}\w)'
    - '(?<library>%cuda_library%[\w.*\[\]-]{0,20}) not found in the system path'
    - 'Library (?<library>%cuda_library%[\w.-]{0,30}) is not found or cannot be loaded'
    - 'Could not (?:load|locate|find) (?:dynamic library|library|module)? %q%(?<library>(?!libnvinfer|nvinfer)(?:%cuda_library%|zlibwapi)[\w.-]{0,30}\.(?:dll|so(?:\.\d{1,4}){0,3}+))(?!%line%undefined symbol)'
    - 'Unable to load any of \{(?<library>libcudnn[\w.]{1,40})'
    - 'depends on %q%(?<library>%cuda_library%[\w.-]{0,30})%q% which is missing'
    - '(?<library>%cuda_library%[\w.]{0,30}), needed by %line%not found'
    - '(?<library>%cuda_library%[\w.]{0,30}) => not found'
    - 'Failure finding %q%(?<library>%cuda_library%[\w.*]{0,30})'
    - 'open CUDA library (?<library>lib[\w.]{1,30}\w)'
    - 'Cannot find (?<library>%cuda_library%\.so[\d.]{0,6}) in'
    - '(?:Import|OS)Error: (?<library>%cuda_library%\w{0,30}\.so[\d.]{0,8}+)(?!: (?:undefined|version|symbol|cannot (?:enable|allocate)))'
    - '(?:Import|OS)Error: (?<library>libnvinfer\w{0,10}\.so[\d.]{0,8})'
    - 'with error: (?<library>libnvinfer\w{0,10}\.so[\d.]{0,8})'
    - 'while loading shared libraries: (?<library>%cuda_library%[\w-]{0,30}\.so[\d.]{0,8})'
  weight: 6
  source: NVlabs/MambaVision#12; tensorflow/tensorflow#4827; vllm-project/vllm#4312; Gourieff/sd-webui-reactor#503; pytorch/pytorch#58101; torch, CTranslate2, cuDNN and onnxruntime recalled
  cases:
    - sees: ['Ignore above cudart dlerror']
      lacks: ['Cannot dlopen some GPU libraries', 'ImportError', 'dynamic library %q%(?:lib)?cu(?:dnn|blas)']
      weight: 3
      cause: library-missing
      sure: likely
      say: "TensorFlow cannot find {library}; that matters only if it is to use a GPU"
      fix: ["on {windows}, install the CUDA and cuDNN that this TensorFlow was built for", '{pip} install "tensorflow[and-cuda]"']
    - sees: '\.dll%line%error (?:code)? 193\b'
      cause: platform-mismatch
      say: "{library} was found, but is built for another processor, mostly for 32 bits"
      fix: put its 64-bit build in its place
    - sees: '(?<asker>%package%) %version% requires (?<pin>nvidia-[\w-]{1,30}==[\d.]{1,20}\d)%line%but you have'
      cause: package-mismatch
      say: "{asker} needs {pin}, and another package has put its own version in that place, without {library}"
      fix: "choose releases that ask for the same version, or give each its own environment; {pip} install {pin} mends {asker} alone"
    - when: [library ~ *.so, "!jetson"]
      cause: library-missing
      say: "{library} is asked for by its name without a version, which NVIDIA's wheels and runtime images do not have"
      fix: "[[if it is not installed, {pip} install {library_wheel}; ]]link that name to the {library}.N that you have, and put the link's folder on {library_path}"
    - when: [wanted_cuda != build_cuda.major]
      cause: library-missing
      say: "a package was built for CUDA {wanted} and needs {library}, but this environment has CUDA {build_cuda}"
      fix: "install that package's build for CUDA {build_cuda.major}, or rebuild it here; or move the environment to CUDA {wanted_cuda}"
    - when: [library ~ *cudnn*, library_wheel, "!jetson"]
      cause: library-missing
      say: &absent "{library} is not installed, or is not on the loader's search path; another version of it will not do"
      fix: '{pip} install "{library_wheel}", and put its nvidia/cudnn/{library_folder} folder on {library_path}; or choose a release made for the cuDNN that you have'
    - when: [wanted_cuda >= 11, "!jetson"]
      cause: library-missing
      say: "a package was built for CUDA {wanted} and needs {library}, which is not installed or not on the loader's search path"
      fix: "choose its build for the CUDA that you have, or a torch for CUDA {wanted_cuda}; or {pip} install {library_wheel}, and put its {library_folder} folder on {library_path}"
  cause: library-missing
  say: *absent
  fix:
    - "on this device ({jetson}), install the package that holds {library} from NVIDIA's apt repository, or take builds for your JetPack"
    - '{pip} install "{library_wheel}", and put its {library_folder} folder on {library_path}; or choose a build for the CUDA that you have'
    - "install the NVIDIA package that holds {library} and put its folder on {library_path}, or choose a build for the CUDA and cuDNN that you have"
  settle: envresolve check

- id: gpu-libraries-not-loaded
  match:
    - Cannot dlopen some GPU libraries
    - Failed to create CUDAExecutionProvider
    - 'LoadLibrary failed with error 126'
    - CUDA_PATH is set but CUDA wasn.?t able to be loaded
    - 'Unable to load cu(?:DNN|BLAS|SPARSE|SOLVER|FFT|PTI)'
    - CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED
    - 'CUDA Setup failed despite GPU being available'
  weight: 5
  cause: library-missing
  sure: likely
  say: the CUDA libraries that this package opens are absent, or of another major version
  fix: install them with the package, as tensorflow[and-cuda], jax[cuda12] and onnxruntime-gpu[cuda,cudnn] do, or choose the release that is made for the CUDA and cuDNN that you have
  settle: envresolve check
  source: jax-ml/jax#30050; messages of TensorFlow, onnxruntime, cuDNN and bitsandbytes (recalled)
  cases:
    - sees:
        - 'trying file=(?<found>(?![\w./+-]{0,200}-packages/)%path%/%cuda_library%[\w.]{1,20})\n[^\n]{0,80}generating link map'
        - 'calling init: (?<found>(?![\w./+-]{0,200}-packages/)%path%/%cuda_library%[\w.]{1,20})'
      cause: library-shadowed
      weight: 7
      say: "{found} is loaded in place of the copy that the package ships"
      fix: take its folder out of LD_LIBRARY_PATH
    - when: foreign_folder
      sees: 'Unable to load cu'
      cause: library-shadowed
      sure: likely
      say: "a CUDA library in {foreign_folder} is probably loaded in place of the one that the package ships"
      fix: &drop_folder "{drop_other_copy}"
    - sees: 'Unable to load cu(?:SPARSE|SOLVER)'
      cause: library-shadowed
      sure: undecided
      say: the library fails to load, mostly since an older nvJitLink or cuBLAS is found before the one that goes with it
      fix: "first try this: {drop_other_copy}"
      candidates:
        - library-shadowed: another CUDA is on LD_LIBRARY_PATH
        - library-missing: the package was installed without its CUDA libraries
      settle: envresolve check

- id: windows-library-missing
  match: ['\[WinError 126\]%gap%(?<library>[\w-]{1,40}\.dll)', 'DLL load failed%line%(?:specified module could not|指定的模块|指定されたモジュール|angegebene Modul|module spécifié|módulo especificado|указанный модуль|지정된 모듈)', '\[WinError 1114\]', 'DLL load failed(?!%line%%no_such_procedure%)', 'erro\w? loading %q%[^\s"]{0,200}?(?<library>[\w-]{1,40}\.dll)', 'Visual C\+\+ Redistributable is not installed', 'Could not find module %q%%line%(?<library>[\w-]{1,40}\.(?:dll|pyd))%q% \(or one of its dependencies']
  weight: 5
  cause: library-missing
  sure: likely
  say: "a DLL[[ that {library} depends on]] is missing, often the Visual C++ runtime or a CUDA library"
  fix: install the Microsoft Visual C++ Redistributable, and the CUDA that the package was built for
  source: Windows system error codes; torch/__init__.py (recalled)
  candidates:
    - library-missing: the Visual C++ runtime or a CUDA library is absent
    - abi-mismatch: the package was built for another torch
  cases:
    - when: old_windows
      cause: platform-too-old
      sure: undecided
      say: "many builds call functions that {old_windows} does not have"
      fix: "first try this: take an older release, or use a newer Windows"
      candidates:
        - platform-too-old: the build needs Windows 10
        - library-missing: the Visual C++ runtime or a CUDA library is absent
      settle: envresolve check
    - sees: 'while importing (?:__triton_launcher|cuda_utils)'
      cause: jit-failure
      sure: undecided
      say: a module that Triton compiled does not load
      fix: "first try this: delete the caches of Triton and of torchinductor, and install the Visual C++ Redistributable"
      candidates:
        - jit-failure: the cache holds a module from another Python or Triton
        - library-missing: the Visual C++ runtime is absent or old
      settle: envresolve check
    - when: [extension, wheel_torch.series != torch.series]
      cause: abi-mismatch
      weight: 7
      say: "{extension} was built for torch {wheel_torch}, and this is torch {torch}"
      fix: &wheel_for_torch "install the wheel of {extension} that is built for your torch[[, {torch}]][[, and Python {python}]]"
    - when: extension
      cause: abi-mismatch
      sure: likely
      lacks: ['WinError 126', '\.dll%q% \(or one of']
      say: "the compiled part of {extension} does not load, as when it was built for another torch or CUDA"
      fix: *wheel_for_torch
      candidates:
        - abi-mismatch: it was built for another torch
        - library-missing: it was built for another CUDA, whose libraries are absent
    - when: [own_cpp_runtime, "!old_processor"]
      sees: ['WinError 1114', 'initialization routine failed']
      cause: library-shadowed
      sure: likely
      say: "a DLL fails to start, as it does when {own_cpp_runtime} has loaded its own, older Visual C++ runtime first"
      fix: "upgrade {own_cpp_runtime}, or import the package before it; install the newest Visual C++ Redistributable too"

- id: other-library-missing
  match: ['(?<library>(?!libnvinfer)lib[\w+.-]{1,60}\.so[\d.]{0,12})%cannot_open%']
  weight: 4
  cause: library-missing
  sure: likely
  say: "{library} is not installed, or is not on the loader's search path"
  fix: "install the package that holds {library}; if it is there, put its folder on LD_LIBRARY_PATH"
  source: glibc's loader

- id: cuda-library-symbol
  match:
    - 'undefined symbol:? %q%(?<symbol>_{0,2}(?:nvJitLink|cublas|cudnn|nccl|cusparse|cusolver|cufft|cupti|nvrtc|nvshmem|(?-i:cuda[A-Z])|ZN\d{1,2}cudnn)\w{1,120})'
    - 'undefined symbol: (?<symbol>\w{1,200}), version lib(?:cu|nv)'
    - 'symbol (?<symbol>\w{1,200}),? version lib(?:cu|nv)[\w.]{1,40} not defined in file'
    - 'version %q%(?<symbol>lib(?:cu|nv)[\w.]{1,40})%q% not found \(required by'
    - 'Could not load symbol (?<symbol>cu\w{1,60})'
    - 'Cannot load symbol (?<symbol>cu\w{1,60})'
    - 'version (?<symbol>lib(?:cu|nv)[\w.]{1,40}) not defined in file'
  weight: 8
  cause: library-shadowed
  sure: undecided
  say: "the CUDA library that is loaded lacks {symbol}, so it is older than the one that the package was built with"
  fix: "first try this: {drop_other_copy}"
  candidates: &older_library
    - library-shadowed: another copy is found before the right one
    - package-mismatch: only an older version is installed, and it must be upgraded
  settle: envresolve check
  source: pytorch/pytorch#103832, pytorch/pytorch#111469; rwth-i6/returnn#1802
  cases:
    - when: [nvidia-nccl-cu11, nvidia-nccl-cu12]
      cause: library-shadowed
      say: "nvidia-nccl-cu11 {nvidia-nccl-cu11} and nvidia-nccl-cu12 {nvidia-nccl-cu12} write the same file, and the one that won lacks {symbol}"
      fix: "pip uninstall nvidia-nccl-cu11 && pip install --force-reinstall --no-deps nvidia-nccl-cu12=={nvidia-nccl-cu12}"
    - sees: ['Unable to load any of \{(?:lib)?cudnn\w{0,16}?(?:\.so\.|64_)(?<major>\d)', 'Unable to load any of', 'Cannot load symbol cudnn']
      cause: library-missing
      say: the cuDNN that this package opens is absent, or of another major version
      fix:
        - '{pip} install "nvidia-cudnn-cu{library_cuda}=={major}.*", and put its nvidia/cudnn/{library_folder} folder on {library_path}'
        - "install that cuDNN, and put its folder on {library_path}"
    # These packages bring or pin their own libraries, so an older one comes from elsewhere.
    - sees: ['-packages/(?:torch|nvidia|jax\w{0,16})/', 'libtorch', 'LD_LIBRARY_PATH', '/usr/(?:local|lib)/[\w./-]{0,80}lib(?:cu|nv|nccl)']
      cause: library-shadowed
      sure: likely
      say: "an older copy of a CUDA library, which lacks {symbol}, is loaded in place of the one that the package was built with"
      fix: "{drop_other_copy}; if the error stays, install the package[[, {culprit},]] again at the same version, which brings back the libraries that it pins"
      candidates: *older_library
      settle: envresolve check

- id: optional-package-missing
  match:
    - 'package for (?<absent>\w{3,30}) doesn.t seem to be installed'
    - 'package (?<absent>\w{3,30}) seems to be not installed'
    - 'No package metadata was found for %q%(?<absent>%package%)'
    - 'Error: %line%Please install (?<absent>%named%)'
    - 'ImportError: %q%\w{1,40}%q% requires (?:either)? %q%(?<absent>%package%)'
  weight: 3
  cause: library-missing
  sure: likely
  say: "the feature that is used needs {absent}, which is not installed"
  fix: "install the build of {absent} that goes with your framework, or turn that feature off"
  source: messages of Transformers, torchaudio and PyG

- id: ffmpeg-missing
  match: ['FFmpeg libraries are not found', 'Failed to initiali[sz]e FFmpeg extension', 'Could not load libtorchcodec']
  weight: 4
  cause: library-missing
  sure: likely
  say: "a package[[, {culprit},]] finds no shared FFmpeg libraries of a version that it knows"
  fix: install them from conda-forge or the system, in a version that the package names
  candidates:
    - library-missing: FFmpeg is absent, is a static program, or is too new
    - package-mismatch: the package was built for another torch
  settle: envresolve check
  source: messages of torchaudio; of torchcodec (recalled)

- id: jetson-library-not-mounted
  match: ['%cuda_library%\.so[\d.]{0,12}:? file not recognized: File truncated', '%cuda_library%\.so[\d.]{0,12}:? file too short']
  when: arm
  weight: 6
  cause: library-missing
  sure: likely
  say: in JetPack 4's images the CUDA libraries are empty files, until NVIDIA's runtime mounts the device's over them
  fix: 'run with --runtime nvidia; for docker build, set "default-runtime": "nvidia" in /etc/docker/daemon.json'
  source: messages of ld and glibc's loader

- id: other-copy-loaded
  match:
    - 'may need newer version of nvJitLink'
    - 'version %q%(?!GLIBC|CXXABI)(?-i:[A-Z])[\w.]{3,40}%q% not found \(required by'
    - 'undefined symbol: \w{1,80}, version (?:(?<!_dl_sym,\hversion\h)GLIBC_PRIVATE|LIBFFI|OPENSSL|ROCR_|hip_)'
    - 'undefined reference to %q%\w{1,80}@(?:ROCR_|hip_|lib(?:cu|nv))'
    - 'but found lib[gi]?omp\w{0,5}\.\w{2,5} already initialized'
    - 'mount error: file creation failed%line%lib(?:nvidia|cuda)%line%file exists'
    - 'was loaded from a system path(?:, %q%/|\. This)'
    - 'incompatible library detected in PATH'
    - 'Option %q%[\w-]{1,60}%q% registered more than once'
  weight: 6
  cause: library-shadowed
  sure: likely
  say: there are two copies of a library, and the wrong one is found first
  fix: *drop_folder
  settle: envresolve check
  source: messages of nvJitLink, glibc's loader, Intel's OpenMP and libnvidia-container (recalled)

- id: older-onnxruntime-loaded
  match: ['requested API version \[\d{1,3}\] is not available', 'given version \[\d{1,3}\] is not supported, only version']
  weight: 6
  cause: package-mismatch
  sure: likely
  say: the ONNX Runtime that is loaded is older than the one that the program was built with
  fix: install the newer one, and take other copies out of {library_path}
  source: messages of ONNX Runtime
  cases:
    - when: windows
      cause: library-shadowed
      sure: likely
      say: an older onnxruntime.dll is loaded; Windows has its own in System32, which it finds before those on PATH
      fix: put the newer onnxruntime.dll beside the program's .exe

- id: torch-cudnn-version
  match:
    - 'cuDNN version incompatibility: PyTorch was compiled against \((?<built>[\d,\s]{1,12})\)%line%\((?<found>[\d,\s]{1,12})\)'
    - 'cuDNN version (?:incompatibility|mismatch)'
    - PyTorch already comes bundled with cuDNN
    - CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH
    - CUDNN_STATUS_VERSION_MISMATCH
  weight: 8
  cause: library-shadowed
  say: "another cuDNN[[ ({found})]] is loaded in place of the one that the package ships[[ ({built})]]"
  fix: *drop_folder
  source: pytorch/pytorch#80637; seen on an H100; cudnn_graph.h (recalled)

- id: xla-library-version
  match:
    - 'Loaded runtime CuDNN library: (?<found>[\d.]{1,10}\d)%line%compiled with:? (?<built>[\d.]{1,10}\d)'
    - 'Found (?:CUDA|cu\w{2,8}) version (?<found>\d{1,6}), but JAX was built against version (?<built>\d{1,6})'
    - 'Outdated (?:CUDA|cu\w{2,8}) installation'
  weight: 8
  cause: package-mismatch
  sure: likely
  say: "the CUDA library that is loaded[[, {found},]] is older than the one that the framework was built with[[, {built}]]"
  fix: "install a newer one[[: {built} or later]], or an older framework; if it is installed, {drop_other_copy}"
  source: conda-forge/jaxlib-feedstock#329; messages of JAX (recalled)
  cases:
    - when: driver_cuda < 12
      sees: 'Found CUDA version 11\d\d\d, but JAX was built against version 12'
      cause: driver-too-old
      say: "JAX was built for CUDA 12, and driver {driver} supports only CUDA {driver_cuda}"
      fix: "{update_driver} to 525 or newer, or install a JAX for CUDA 11"
    - when: foreign_folder
      cause: library-shadowed
      sure: likely
      say: "an older library[[, {found},]] in {foreign_folder} is loaded in place of the one that the framework was built with[[, {built}]]"
      fix: *drop_folder

- id: old-glibc
  match: ['GLIBC_(?<needed>2\.\d{1,2})[\d.]{0,4}%q% not found']
  weight: 8
  cause: platform-too-old
  say: "a library needs glibc {needed}, which is newer than this system's[[, {glibc}]]"
  fix: use a container (envresolve dockerfile), a conda-forge build or an older release, or build from source; do not replace glibc
  source: pytorch/pytorch#14274; pyg-team/pyg-lib#548
  cases:
    - sees: 'not found \(required by /\.singularity\.d/libs'
      cause: platform-too-old
      say: "a library that --nv brings in from the host needs glibc {needed}, which is newer than the image's"
      fix: build the image on a newer base, or take that library out of nvliblist.conf

- id: old-libstdcxx
  match: ['(?<needed>GLIBCXX_3\.4\.\d{1,2})%q% not found', '(?<needed>CXXABI_1\.3\.\d{1,2})%q% not found']
  weight: 8
  cause: platform-too-old
  say: "a library needs {needed}, which the libstdc++ that is loaded is too old to have"
  fix: load a newer gcc module, or conda install -c conda-forge libstdcxx-ng and put that lib/ first on LD_LIBRARY_PATH
  source: glibc's loader; pytorch/pytorch#5066
  cases:
    - sees: '(?<found>/[\w./+-]{0,150}(?:conda|forge|envs)[\w./+-]{0,150}/libstdc\+\+\.so\.6): version[^\n]{1,60}required by /(?:usr/lib|lib|opt/(?:rocm|amdgpu))'
      cause: library-shadowed
      say: "the environment's {found} is loaded in place of the system's, and lacks {needed}"
      fix: conda install -c conda-forge libstdcxx-ng

- id: old-processor
  match: ['Illegal instruction(?!s)', 'illegal hardware instruction', '-1073741795', '3221225501', '\bSIGILL\b', 'invalid opcode(?!:\h\d)', '0xc000001d', '非法指令', 'compiled to use AVX\w{0,5} instructions, but', 'built using AVX instructions', 'built for CPUs supporting', '(?:CPU|processor)%line%does not (?:report)? support (?:for)? (?:AVX|SSE)', 'CPU does not support x86-64-v']
  lacks: ['an illegal instruction was encountered', '(?:CUDA|Warp|Exception:)[\h_]illegal.instruction']
  weight: 5
  cause: platform-too-old
  sure: likely
  say: the build uses instructions, such as AVX, that this processor lacks
  fix: run on a newer node, or build from source on this one
  source: messages of the shell, TensorFlow and jaxlib (recalled)
  cases:
    - when: arm
      cause: platform-mismatch
      sure: undecided
      say: a library runs instructions that this Arm processor lacks, as the OpenBLAS in some NumPy wheels does
      fix: "first try this: set OPENBLAS_CORETYPE=ARMV8, or install another NumPy"
      settle: envresolve check --smoke
    - when: mac
      sees: 'Apple\hM\d|\bM[1-5]\h(?:Pro|Max|Mac|chip)|\bMac(?:Book)?\h(?:\w{3}\h)?M\d|Apple\hSilicon'
      cause: platform-mismatch
      sure: likely
      say: this is a Python for Intel's processors, and the Mac has Apple's
      fix: install a Python for arm64, and the packages anew

- id: old-system
  match:
    - 'FATAL: kernel too old'
    - 'is supported on MacOS \d'
    - 'which was built for Mac OS X \d'
    - 'which is newer than running OS'
    - 'Symbol not found: %line%\$NEWLAPACK'
    - 'could not be located in the dynamic link library (?:KERNEL32|USER32|ADVAPI32|SHELL32|dxgi)\.dll'
    - 'Unsupported Windows version'
    - 'Unsupported JetPack version'
    - 'WSL1 is not (?:currently)? supported'
    - 'libstdc\+\+ runtime is older than'
    - 'api-ms-win-core-path%line%missing'
  weight: 6
  cause: platform-too-old
  sure: likely
  say: this build needs a newer release of the operating system
  fix: take an older build, or run it on a newer system
  source: messages of glibc, dyld, Windows, torch and onnxruntime (recalled)

- id: old-container-engine
  match: ['pthread_create failed%line%Operation not permitted']
  weight: 7
  cause: platform-too-old
  sure: likely
  say: the image's glibc starts threads with clone3, which Docker refused before 20.10.10
  fix: update the container engine, or take an image with a glibc before 2.34, such as Ubuntu 20.04
  source: OpenBLAS's messages; Docker's release notes (recalled)

- id: static-tls-full
  match: ['(?<library>[\w./+-]{1,200}): cannot allocate memory in static TLS block', cannot allocate memory in static TLS block]
  weight: 7
  cause: platform-too-old
  sure: likely
  say: "glibc has too little room left for a library that is loaded late[[, {library}]]; from 2.32 it keeps more"
  fix: name that library in LD_PRELOAD, or import its package first
  source: glibc's loader

- id: executable-stack
  match: ['(?<library>[\w+.-]{1,80}): cannot enable executable stack']
  weight: 8
  cause: abi-mismatch
  say: "{library} asks for an executable stack, which glibc refuses from 2.41"
  fix: "install a newer release, or: patchelf --clear-execstack {library}"
  source: glibc 2.41 NEWS (recalled)
