# A package fails to compile. docs/signatures.md describes the fields.

- id: no-gpu-to-compile-for
  match:
    - '_get_cuda_arch_flags[\s\S]{0,1500}?(?:Found no NVIDIA driver|No CUDA GPUs are available|list index out of range)'
    - 'arch_list\[-1\]%gap%list index out of range'
    - 'cpp_extension[\s\S]{0,1500}?Found no NVIDIA driver'
    - 'Found no NVIDIA driver(?=[\s\S]{0,1500}?(?:building wheel|setup\.py|subprocess-exited))'
    - 'CUDA_ARCHITECTURES is set to %q%native%q%, but no (?:NVIDIA)? GPU'
    - 'Unknown compute capability\. Specify the target'
  weight: 8
  cause: gpu-not-visible
  say: the build asks a GPU what to compile for, and there is none here; compiling needs no GPU
  fix:
    - "name the architectures, and build again: {build_settings}"
    - "name the architectures of the GPUs that will run it, such as TORCH_CUDA_ARCH_LIST=\"8.0;9.0\" with FORCE_CUDA=1 (for CMake, CUDAARCHS), and build again"
  source: torch.utils.cpp_extension; messages of CMake and tiny-cuda-nn (recalled)
  cases:
    - when: "!gpu"
      sees: 'CUDA_ARCHITECTURES'
      cause: gpu-not-visible
      say: CMake asks a GPU what to compile for, and there is none here; compiling needs no GPU
      fix: name the architectures of the GPUs that will run it, such as -DCMAKE_CUDA_ARCHITECTURES="80;90"

- id: architecture-not-detected
  match: ['Unsupported gpu architecture %q%(?:compute|sm)_(?:N|%q%$)']
  weight: 7
  cause: not-compatibility
  sure: likely
  say: the build's script failed to tell the GPU's architecture, and gave nvcc no number for it
  fix: "name the architecture yourself[[, capability {capability}]], as with CUDAARCHS or the project's own setting"
  source: nvcc's messages

- id: no-driver-while-compiling
  match: [Found no NVIDIA driver, No CUDA GPUs are available]
  sees: ['setup\.py', 'build_ext', 'building wheel', '\b(?:compil|build)(?:e|ing)?\h(?:\w{1,12}\h){0,3}(?:ops?|extensions?|kernels?)\b']
  weight: 6
  cause: gpu-not-visible
  sure: likely
  say: the build asks a GPU what to compile for, and there is none here; compiling needs no GPU
  fix:
    - "name the architectures, and build again: {build_settings}"
    - "name the architectures of the GPUs that will run it, such as TORCH_CUDA_ARCH_LIST=\"8.0;9.0\" with FORCE_CUDA=1, and build again"
  source: torch.utils.cpp_extension

- id: framework-absent-from-build
  match: ['No module named %q%torch%q%(?![\w.])']
  sees: ['pip-build-env', 'get_requires_for_build', 'Getting requirements to build', 'build-system\.requires', 'builds-v0', 'setup\.py', 'build.dependenc', 'pip3?\hinstall\h%extension%', 'installing\h%near%(?:although|though|but)\h(?:py)?torch\his\h(?:already\h)?installed']
  weight: 6
  cause: not-compatibility
  say: the package imports torch while it is built, and the installer builds it in an empty environment
  fix: install torch first, and then the package with --no-build-isolation
  source: messages of pip and uv

- id: host-compiler-too-new
  match:
    - unsupported GNU version
    - unsupported Microsoft Visual Studio version
    - unsupported clang version
    - is greater than the maximum required version by CUDA
    - 'STL1002: Unexpected compiler version'
    - 'parameter packs not expanded with'
    - 'identifier %q%_Float(?:32|64|128)x?%q% is undefined'
    - 'identifier %q%__builtin_\w{1,40}%q% is undefined'
  weight: 7
  cause: package-mismatch
  say: "the C++ compiler is newer than this CUDA toolkit[[, {toolkit_cuda},]] accepts"
  fix:
    - "on {windows}, build with a newer CUDA toolkit (12.4 or newer for Visual Studio 17.10 and later), or with an older MSVC toolset"
    - "build with an older compiler[[, gcc {cuda_newest_gcc} at the newest]] (set CC, CXX and NVCC_CCBIN), or with a newer toolkit"
  source: CUDA 13.0 crt/host_config.h; torch.utils.cpp_extension, MSVC and nvcc (recalled)

- id: host-compiler-unsupported
  match: ['C\+\+ compiler is not supported for CUDA compilation']
  weight: 5
  cause: package-mismatch
  sure: likely
  say: the C++ compiler is not one of those that this CUDA works with
  fix: install a compiler that the program's release lists as supported, which is mostly an older Visual Studio, and select it
  source: MouseLand/Kilosort#552

- id: source-assumes-64-bit-long
  match: ['unresolved external symbol%line%\blong \* __cdecl at::Tensor(?:Base)?::(?:mutable_)?data(?:_ptr)?<long>']
  weight: 7
  cause: platform-mismatch
  say: the source was written for Linux, where a long has 64 bits; on Windows it has 32, and torch has no such tensor
  fix: replace long with int64_t in the extension's source, and build it again
  source: JIA-Lab-research/PointGroup#15

- id: compiler-test-fails
  match: ['errors? detected in the compilation of %q%[\w/.]{0,200}CMakeCUDACompilerId\.cu']
  weight: 4
  cause: package-mismatch
  sure: likely
  say: "nvcc fails on CMake's own test, mostly since the C++ compiler is newer than the toolkit[[, {toolkit_cuda},]] accepts"
  fix: "build with an older compiler[[, gcc {cuda_newest_gcc} at the newest]] (set CUDAHOSTCXX), or with a newer toolkit"
  source: messages of nvcc

- id: host-compiler-too-old
  match:
    - too old version of GCC
    - 'is less than the minimum required version by CUDA'
    - 'unrecognized command.line option %q%-std=(?:c|gnu)\+\+'
    - 'You need C\+\+\d\d to compile'
    - 'or later compatible compiler is required'
    - 'requires? (?:at least)? GCC (?:version)? (?:>=)? \d'
    - 'fatal error: %q%(?:stdatomic\.h|filesystem|optional|variant|span|charconv)%q%:'
    - 'Error: (?:unsupported|no such) instruction:? %q%v'
    - 'CMake %number% or higher is required'
    - 'SUPPORT_GLIBCXX_USE_C99 -? Failed'
  weight: 7
  cause: platform-too-old
  sure: likely
  say: the compiler or another build tool, or the standard that the build asks for, is older than the code needs
  fix: use newer ones (module load gcc, or conda install gxx cmake) and set CC and CXX; if setup.py names an old -std=, raise it
  source: torch's headers; messages of gcc (recalled)

- id: source-lacks-include
  match:
    - 'identifier %q%%fixed_integer%%q% is undefined'
    - 'has no member %q%%fixed_integer%'
    - '%fixed_integer%%q% does not name a type'
    - '%fixed_integer%%q% (?:was|has) not (?:been)? declared'
  weight: 5
  cause: package-mismatch
  sure: likely
  say: this source counts on a header that the standard library of gcc 13 and later no longer includes by itself
  fix: "add #include <cstdint> to the file that fails, or build with gcc 12"
  source: messages of gcc and nvcc (recalled)

- id: toolkit-older-than-glibc
  match: ['exception specification is incompatible%line%(?:cospi|sinpi|rsqrt)']
  weight: 8
  cause: package-mismatch
  say: this CUDA toolkit's headers clash with those of glibc 2.41 and later
  fix: build with CUDA 13 or newer, or with conda-forge's compilers, which bring an older glibc's headers
  source: glibc's mathcalls.h and CUDA's math_functions.h

- id: toolkit-too-old-for-source
  match:
    - 'only supported on CUDA %number% and above'
    - 'requires (?:at least)? CUDA (?:toolkit|version)? (?:>=)? %number%(?! driver)'
    - 'Value %q%c\+\+\d\d%q% is not defined for option'
    - 'CUDA %number% or (?:higher|later|newer|above) is required'
    - 'nvcc fatal%line%Unknown option'
    - 'Value %q%(?:native|all|all-major)%q% is not defined for option'
    - 'identifier %q%(?-i:__nv_|cuda[A-Z]|CUDA_|CUBLAS_|CU_|__hfma)\w{1,60}%q% is undefined'
    - 'texture is not a template'
    - 'CUDA toolkit headers are incompatible'
    - 'but the CUDA headers say the version is'
    - 'newer than toolkit \(\d'
  weight: 5
  cause: package-mismatch
  sure: likely
  say: "the CUDA toolkit that compiles it[[, {toolkit_cuda},]] is not one that this source was written for"
  fix: "put the nvcc of a toolkit that it supports[[, such as that of torch's CUDA {build_cuda},]] first on PATH, and point CUDA_HOME at it"
  source: messages of nvcc, flash-attn and CMake (recalled)

- id: source-for-other-torch
  match:
    - '(?:THC|TH|ATen|c10|torch)/[\w/]{1,60}\.(?:h|cuh)[>''"]?:? No such file'
    - '(?:THC|TH)/\w{1,60}\.(?:h|cuh)[>''"]? (?:file)? not found'
    - 'fatal error: %q%THC/'
    - 'AT_CHECK%q% was not declared'
    - 'identifier %q%(?:AT_CHECK|TH\w{1,40})%q% is undefined'
    - '%q%THC\w{1,40}%q% was not declared'
    - 'convert%line%DeprecatedTypeProperties'
    - 'conversion function from %q%const at::DeprecatedTypeProperties'
    - '(?:namespace|class) %q%(?:at|c10|torch)\b%line%has no member'
    - 'is not a member of %q%(?:at|c10|torch)\b'
  weight: 7
  cause: package-mismatch
  sure: likely
  say: "this source was written for another torch[[ than {torch}]]"
  fix: install the torch that its instructions name (THC left with 1.11), or take a newer release or fork of it
  source: torch's headers; messages of gcc and nvcc (recalled)

- id: source-for-other-rocm
  match:
    - 'unknown type name %q%(?:hip|roc)\w{2,60}'
    - 'use of undeclared identifier %q%(?:_{0,2}hip|roc)\w{2,60}'
    - 'which requires ROCm %number% or higher'
  weight: 5
  cause: package-mismatch
  sure: likely
  say: this source, or its compiler, was written for another ROCm than the one that it is built with
  fix: build with the ROCm that the project names, or take a release of the project from the time of yours
  source: clang's messages

- id: toolkit-part-missing
  match:
    - 'libdevice not found at'
    - 'Can.t find libdevice directory'
    - 'Couldn.t (?:invoke|find a suitable version of) ptxas'
    - 'Failed to launch ptxas'
    - 'No PTX compilation provider is available'
    - 'Cannot find ptxas'
    - 'libNVVM cannot be found'
    - 'Missing libdevice file'
    - 'CUDA_HOME (?:environment variable is not set|does not exist)'
    - 'No such file or directory: %q%[\w./:-]{0,100}nvcc'
    - 'nvcc%q%:? (?:command|was|is|executable)? not found'
    - '(?:Could not|Cannot|Unable to|Failed to) find nvcc'
    - 'Failed to execute %q%nvcc'
    - 'compiler specified in the environment variable CUDACXX'
    - 'No CMAKE_CUDA_COMPILER could be found'
    - 'CUDA Toolkit not found'
    - 'No CUDA toolkit found'
    - 'Could NOT find CUDA(?! driver)'
    - 'libNVVM is not available'
    - 'cudadevrt is not found'
    - 'Warning: Failed to find CUDA\.'
    - 'amdclang\+\+ not found'
    - 'No CUDA toolset found'
    - 'CUDA_TOOLKIT_ROOT_DIR not found'
    - 'Failed to find CUDA headers'
    - 'Failed to auto-detect CUDA root'
    - 'cannot open source file %q%%cuda_header%'
    - 'Cannot open include file: %q%%cuda_header%'
    - 'fatal error: %q%%cuda_header%'
    - 'cannot find -l(?:cu(?!da\b)|nv|nccl)'
    - 'BuildCustomizations%line%CUDA%line%not found'
    - 'cicc: (?:command)? not found'
    - 'Couldn.t get ptxas'
  weight: 6
  cause: library-missing
  say: a part of the CUDA toolkit that is needed to compile kernels (nvcc, ptxas, libdevice, a header or a library) cannot be found
  fix:
    - "on {windows}, install the whole CUDA toolkit[[ {build_cuda}]] after Visual Studio, and set CUDA_PATH and CUDA_HOME to its folder"
    - "use a devel image of CUDA[[ {build_cuda}]] as the {container} image's base, or install the toolkit in it, and set CUDA_HOME"
    - "install the whole toolkit[[ of CUDA {build_cuda}]] (module load cuda, or conda install cuda-toolkit), and point CUDA_HOME at it and LIBRARY_PATH at its lib folder"
  source: messages of XLA, Triton, Numba, CuPy, CMake, the compilers and torch.utils.cpp_extension (recalled)
  cases:
    - when: [culprit ~ cupy, cuda.major == 12]
      sees: 'cannot open source file|Failed to find CUDA headers'
      cause: library-missing
      say: CuPy compiles its kernels with the CUDA runtime's headers, which are not installed
      fix: '{pip} install "nvidia-cuda-runtime-cu12=={cuda.series}.*"'
    - sees: ['libdevice', 'ptxas', 'PTX compilation provider']
      lacks: 'libNVVM|numba|triton'
      cause: library-missing
      say: XLA compiles its kernels with ptxas and libdevice, and cannot find them
      fix: "install the toolkit's compiler (conda install cuda-nvcc), and set XLA_FLAGS=--xla_gpu_cuda_data_dir= to the folder that holds nvvm/"

- id: build-tool-missing
  match:
    - Failed to find C compiler
    - No working C\+\+ compiler found
    - 'Python\.h%q%: '
    - 'include file %q%Python\.h%q% not found'
    - 'bin/gcc%gap%cuda_utils[\s\S]{0,1000}?returned non-zero exit status'
    - Cannot find a working triton installation
    - 'Microsoft Visual C\+\+ %number% or greater is required'
    - 'Cannot find compiler %q%cl\.exe'
    - 'Compiler: cl is not found'
    - '%q%where%q%, %q%cl%q%\]%q% returned non-zero'
    - Ninja is required to load C\+\+ extensions
    - 'cannot execute %q%cc1plus'
    - 'fatal error: %q%(?:limits|cmath|cstdlib|type_traits|utility|crypt\.h)%q%:? No such file'
    - '\b(?:limits|cmath|cstdlib|type_traits|utility|crypt\.h)[''"] file not found'
    - 'No such file or directory: %q%ninja%q%$'
    - 'No CMAKE_CX{0,2}_COMPILER could be found'
    - 'cannot open file %q%python3\d{1,2}\.lib'
    - 'Error checking compiler version for cl\b'
    - 'Could not find MSVC'
    - 'Could not locate a supported Microsoft Visual C'
    - '%q%cl(?:\.exe)?%q% is not recognized as'
  weight: 6
  cause: library-missing
  say: a tool that compiling needs is absent; that is the C++ compiler or its headers, Python's headers, ninja or Triton
  fix:
    - "install Visual Studio's C++ build tools; for Triton, copy the include and libs folders of a full Python[[ {python}]] into {embedded_folder}"
    - "on {windows}, install Visual Studio's C++ build tools, and run from its x64 Native Tools prompt"
    - "install a compiler and the headers[[ in the {container} image]] (apt-get install build-essential python3-dev ninja-build), and the triton that goes with your torch"
  source: messages of Triton, torch inductor, setuptools, CMake and the compilers (recalled)
  cases:
    - when: windows
      sees: 'Python\.h|python3\d{1,2}\.lib'
      cause: library-missing
      say: this Python has no headers and libraries to compile with, as an embedded one has none
      fix: "copy the include and libs folders of a full Python[[ {python}]] into its folder[[, {embedded_folder}]]"
    - sees: 'Python\.h'
      cause: library-missing
      say: this Python has no headers to compile with
      fix: "install them[[ in the {container} image]] (apt-get install python3-dev, or dnf install python3-devel); without root, use a Python from conda or uv, which has them"
    - sees: ['Ninja is required', 'directory: %q%ninja']
      cause: library-missing
      say: extensions are compiled with ninja, which is not on PATH
      fix: "{pip} install ninja, and activate the environment, so that its programs are on PATH"
    - when: amd
      sees: '(?:limits|cmath|cstdlib|type_traits|utility)%q%:? (?:file not found|No such file)'
      cause: library-missing
      say: ROCm's clang takes its C++ headers from the newest gcc that it finds, and that one has none installed
      fix: install the libstdc++-N-dev of the highest number N in /usr/lib/gcc/x86_64-linux-gnu

- id: named-compiler-missing
  match:
    - 'No such file or directory: %q%(?<compiler>%host_compiler%)%q%$'
    - '(?:^|\h)(?<compiler>%host_compiler%): No such file or directory'
    - '(?:^|\h)(?<compiler>%host_compiler%): (?:command)? not found'
    - 'command %q%(?<compiler>%host_compiler%)%q% failed: No such file'
    - 'compiler (?:set|specified) in (?:the)? environment variable C(?:C|XX): (?<compiler>[\w/.+-]{0,100}[\w+])'
  weight: 6
  cause: library-missing
  say: "the build calls the compiler {compiler}, which is not there"
  fix: unset CC and CXX, or set them to a compiler that exists; if there is none, install one (module load gcc, or conda install gxx)
  source: messages of Python, nvcc, the shell, setuptools and CMake

- id: other-header-missing
  match: ['fatal error: %q%(?<header>(?!longintrepr)[\w/.+-]{1,80})%q%(?::|\hfile not found)', 'Cannot open include file: %q%(?<header>[\w/.+-]{1,80})']
  weight: 5
  cause: library-missing
  sure: likely
  say: "the compiler cannot find {header}"
  fix: "install the development package that holds {header}; if it belongs to the project, clone that with --recursive"
  source: messages of gcc, clang and MSVC

- id: package-file-missing
  match: ['imported target %gap%references the file %q%(?<file>%path%)%q% but this file does not exist']
  weight: 5
  cause: library-missing
  sure: likely
  say: "a package's files for CMake name {file}, which is not there"
  fix: install that package again, whole and of one version, or link that name to the library that you have
  source: CMake's messages

- id: compiler-killed
  match: ['Killed signal terminated program', 'internal compiler error: Killed', 'compiler is out of heap space', 'died due to signal 9', 'FAILED: \[code=137\]']
  weight: 7
  cause: not-compatibility
  say: the machine ran out of memory while compiling
  fix: compile fewer files at once, with MAX_JOBS=2
  source: messages of gcc, MSVC and nvcc (recalled)
