# The wrong build, or packages that do not fit each other. docs/signatures.md describes the fields.

- id: torch-without-cuda
  match:
    - not compiled with CUDA enabled
    - PyTorch is not linked with support for cuda
    - 'Cannot initialize CUDA without ATen_cuda'
    - 'no attribute %q%_cuda_(?:setDevice|getDeviceCount|resetPeak)'
    - 'Could not run %q%aten::%line% from the %q%CUDA%q% backend'
  weight: 8
  cause: cpu-only-build
  say: "this torch[[, {torch},]] is a CPU-only build"
  suggest: reinstall
  source: X-PLUG/MobileAgent#60; other messages of torch (recalled)
  cases:
    - &on_mac
      when: mac
      cause: platform-mismatch
      sure: likely
      say: the program asks for CUDA, which no Mac has
      fix: use the device "mps" or "cpu"

- id: jax-without-cuda
  match:
    - 'CUDA-enabled (?<framework>jax)lib is not installed'
    - 'no platforms that are instances of gpu are present'
    - 'Backend %q%cuda%q% is not in the list of known backends'
    - 'no attribute %q%GpuAllocatorConfig'
  weight: 4
  cause: cpu-only-build
  sure: likely
  say: JAX has no working CUDA plug-in, so it runs on the CPU; that matters only if JAX is to do the work
  fix: ["JAX has no CUDA build for {windows}; use WSL2", '{pip} install -U "jax[cuda12]"']
  suggest: reinstall
  source: JeffSHF/ColabDock#28; other messages of JAX (recalled)

- id: jax-backend-absent
  match: ['Error: Unable to initialize backend %q%(?<backend>rocm|tpu)%q%%gap%set JAX_PLATFORMS']
  weight: 5
  cause: platform-mismatch
  sure: likely
  say: "JAX_PLATFORMS asks for {backend}, which this JAX or this machine does not have"
  unset: [JAX_PLATFORMS]
  source: messages of JAX

- id: package-without-cuda
  match:
    - 'provider %q%CUDAExecutionProvider%q% is not in available provider names'
    - 'providers[^\n\[]{0,30}\[(?:%q%AzureExecutionProvider%q%, )?%q%CPUExecutionProvider%q%\](?<!=\[.CPUExecutionProvider.\])(?=[\s\S]{0,2000}onnxruntime.gpu)'
    - 'onnxruntime.gpu[\s\S]{0,2000}?available_providers\(\)\)?\s{1,3}\[(?:%q%AzureExecutionProvider%q%, )?%q%CPUExecutionProvider%q%\]'
    - 'Not compiled with (?:GPU|CUDA)\b'
    - 'was compiled without GPU support'
    - 'is_built_with_cuda\(\)\)?[\s:=>-]{1,6}False'
    - 'Cannot use GPU because you have installed CPU version'
    - 'no attribute %q%(?:StandardGpuResources|GpuIndex|GpuCloner|GpuMultiple|index_cpu_to_)'
    - 'Device API (?:cuda|gpu) is not enabled'
    - 'implementation for device cuda:\d not found'
    - 'only (?:available)? provider%line%CPUExecutionProvider'
    - 'execution-providers?: invalid choice: %q%cuda'
    - 'no attribute %q%gpu_(?:ctc|rnnt)'
  weight: 6
  cause: cpu-only-build
  say: "the package that prints this was built without CUDA"
  fix: "remove it and install its GPU build[[ ({culprit})]], or build it again where nvcc is found[[, with {build_settings}]]"
  source: messages of onnxruntime, detectron2, bitsandbytes, Paddle, Faiss, DGL, MMCV and llama.cpp (recalled)
  cases:
    - *on_mac
    - sees: 'Execution.?Provider'
      lacks: '\bJetson'
      cause: cpu-only-build
      say: the onnxruntime that is imported has no CUDA; onnxruntime and onnxruntime-gpu write the same files
      fix: "{pip} uninstall -y onnxruntime onnxruntime-gpu, and then: {pip} install onnxruntime-gpu"
    - sees: 'StandardGpuResources|GpuIndex|GpuCloner|GpuMultiple|index_cpu_to_'
      cause: cpu-only-build
      say: the faiss that is imported has no CUDA; faiss-cpu and faiss-gpu write the same files
      fix: uninstall both, and install faiss-gpu alone
    - sees: ['Could not find the bitsandbytes CUDA binary', 'CUDA binary not found']
      weight: 8
      cause: library-missing
      sure: likely
      say: "this bitsandbytes has no library for torch's CUDA[[, {build_cuda}]]"
      fix: "{pip} install -U bitsandbytes"

- id: no-library-for-this-cuda
  match: ['Required library version not found: (?<library>lib\w{1,40}_cuda\d{2,3}\w{0,12}\.so)']
  weight: 6
  cause: package-mismatch
  sure: likely
  say: "this release ships a library for each CUDA, and {library}, for yours, is not among them"
  fix: "upgrade it[[ ({pip} install -U {culprit})]], or use a CUDA that it has a library for"
  source: bitsandbytes' messages

- id: companion-without-cuda
  match: ['Could not run %q%torchvision::%line% from the %q%CUDA%q% backend']
  weight: 8
  cause: package-mismatch
  say: torch is a CUDA build, and torchvision beside it is CPU-only
  fix: &same_index reinstall torch and its companions with one command, from one index
  suggest: realign
  source: the dispatcher of torch (recalled)

- id: companion-cuda-differs
  match:
    - 'PyTorch and (?<other>\w{3,30}) were compiled with different CUDA'
  weight: 8
  cause: package-mismatch
  say: "torch and {other} were built with different CUDA versions"
  fix: *same_index
  suggest: realign
  source: deforum/deforum-stable-diffusion#348; m-bain/whisperX#320
  cases:
    - sees: 'has CUDA version (?:0\.0|None)\b'
      lacks: 'PyTorch has CUDA version\W(?:0\.0|None)'
      cause: cpu-only-build
      say: "{other} was built without CUDA, as happens where the build sees no GPU"
      fix: "build it again with FORCE_CUDA=1, or install its wheel for torch's CUDA[[, {build_cuda}]]"

- id: companion-does-not-load
  match:
    - 'operator torchvision::\w{1,40} does not exist'
    - 'No such operator (?:torchvision|torchaudio|xformers)::'
    - 'Couldn.t load custom C\+\+ ops'
    - 'partially initialized module %q%torchvision%q% has no attribute'
    - '(?:libtorchaudio|_torchaudio|libtorchtext|torchvision/_C|libtorchcodec)[\w.-]{0,50}\.so: undefined symbol'
    - 'Could not load this library: %line%torchaudio'
    - 'Could not find module %line%(?:libtorch(?:audio|text)|_torchaudio)\w{0,12}\.pyd'
  weight: 8
  cause: package-mismatch
  say: "a companion of torch[[, {culprit},]] was built for another torch[[ than {torch}]]"
  fix: *same_index
  suggest: realign
  source: vladmandic/sdnext#3531; other messages of torchvision and torchaudio (recalled)
  cases:
    - {judged: package-mismatch, suggest: realign, fix: *same_index}

- id: built-for-other-torch
  match:
    - 'xFormers can.t load C\+\+/CUDA extensions'
    - 'xFormers wasn.t buil[dt] with CUDA support'
    - 'xFormers was built for:%gap%\(you have'
  weight: 5
  cause: package-mismatch
  say: "xformers was built for another torch, CUDA or Python[[ than torch {torch}]]"
  fix: install the xformers that was built for your torch, from the same index
  suggest: realign
  source: xformers/_cpp_lib.py (recalled)
  cases:
    - {proven: cpu-only-build, suggest: reinstall, weight: 8}

- id: no-library-for-this-torch
  match: ['find (?:DGL)? C\+\+ (?:library)? graphbolt', 'find DGL C\+\+ sparse library']
  weight: 6
  cause: package-mismatch
  sure: likely
  say: "DGL ships a library for each torch that it knows, and yours[[, {torch},]] is not among them"
  fix: install DGL from its index for your torch, or go back to a torch that this DGL knows
  source: messages of DGL (recalled)

- id: toolkit-differs-from-torch
  match:
    - mismatches the version that was used to compile
    - 'Installed CUDA version %number% does not match the version torch was compiled with(?! %number% but since)'
    - 'version of Cuda that does not match the version used to compile Pytorch'
  weight: 8
  cause: package-mismatch
  say: "an extension is being compiled with another CUDA toolkit[[ ({toolkit_cuda})]] than torch was[[ ({build_cuda})]]"
  fix: "point CUDA_HOME at a toolkit of torch's CUDA[[, {build_cuda}]], or install the torch that is built for your toolkit[[, {toolkit_cuda}]]"
  source: torch.utils.cpp_extension, DeepSpeed and apex (recalled)

- id: jaxlib-does-not-fit
  match:
    - 'jaxlib is version %version%, but this version of jax requires version >= (?<wanted>%version%)'
    - 'jaxlib version (?<wanted>%version%) is newer than and incompatible with jax'
    - 'jaxlib (?:is)? version %line%(?:requires version|newer than and incompatible)'
  weight: 7
  cause: package-mismatch
  say: jax and jaxlib are of versions that do not go together
  fix:
    - '{pip} install "jax=={wanted}" "jaxlib=={wanted}", with [cuda12] or the like after jax if it is to use a GPU'
    - install them with one command, so that the installer picks versions that match
  source: messages of JAX

- id: numpy-does-not-fit
  match: ['(?<asker>\w{3,20}) needs NumPy (?<highest>%number%) or less']
  weight: 7
  cause: package-mismatch
  say: "this {asker} needs NumPy {highest} or older"
  fix: '{pip} install "numpy=={highest}.*", or upgrade {asker}'
  source: messages of Numba

- id: versions-do-not-fit
  match:
    - 'JAX plugin %line% is not compatible with the installed jaxlib'
    - 'Mismatched PJRT plugin PJRT API version'
    - 'Unexpected PJRT_\w{1,60} size'
    - 'multiple CuPy packages are installed'
    - 'cannot import name %line% from %q%triton'
    - 'MMCV==%version% is used but incompatible'
    - 'Numba needs NumPy'
    - 'No FFI handler registered for'
    - 'register_custom_call_target\(\): incompatible function arguments'
    - 'JAX plugin%gap%not compatible with the installed jaxlib'
  weight: 7
  cause: package-mismatch
  say: two installed packages are of versions that do not go together
  fix: install them with one command, so that the installer picks versions that match
  source: messages of JAX, CuPy, Triton, MMDetection and Numba (recalled)

- id: newer-mkl
  match: ['undefined symbol: iJIT_']
  weight: 8
  cause: package-mismatch
  say: this torch was built against an MKL from before 2024.1, which dropped that function
  fix: conda install "mkl<2024.1"
  source: pytorch/pytorch#123097 (recalled)

- id: missing-from-framework
  match:
    - 'module %q%(?<owner>torch|jax|jaxlib|triton|tensorflow|torchaudio|torchvision)[\w.]{0,60}%q% has no attribute'
    - 'cannot import name %line% from %q%(?<owner>torch|jax|jaxlib|torchvision|torchaudio)\b'
    - 'No module named %q%(?<owner>torch|torchvision|torchaudio|triton|jax|jaxlib|tensorflow|keras|numpy|mmengine|transformers|diffusers)\.\w'
    - '_OpNamespace%q% %line%has no attribute'
    - '(?<!initialized\s)module %q%(?<owner>numpy|keras|scipy|ml_dtypes|cupy|numba|tensorrt|onnxruntime)[\w.]{0,60}%q% has no attribute'
    - 'cannot import name %line% from %q%(?:google\.)?(?<owner>\w{2,40})[\w.]{0,80}%q% \([^\n)]{0,200}-packages'
    - 'infer_schema\(func\)'
    - 'Descriptors cannot (?:not)? be created directly'
    - 'Unsupported model IR version'
    - 'KeyError: %line%is already registered in'
  weight: 3
  cause: package-mismatch
  sure: likely
  say: "the code that failed was written for another release[[ of {owner}]]"
  fix:
    - "install the {owner} that the code was written for, or a release of that code from the time of your {owner}"
    - install the release that it asks for, or a release of that code that suits yours
  source: Python's import system
  cases:
    - {judged: package-mismatch, suggest: realign}

- id: call-does-not-fit
  match:
    - 'TypeError: (?<function>[\w.]{1,80})\(\) got an unexpected keyword argument %q%(?<argument>\w{1,60})'
  weight: 3
  cause: package-mismatch
  sure: undecided
  say: "{function} takes no {argument}, so its caller was probably written for another release"
  fix: "first try this: install the versions that the project names, or upgrade the caller and the package of {function} together"
  candidates:
    - package-mismatch: the caller is a library, or the code has run elsewhere
    - not-compatibility: the call is your own, and mistaken
  settle: envresolve check
  source: Python's built-in exceptions

- id: model-newer-than-library
  match: [Transformers does not recognize this architecture]
  weight: 5
  cause: package-mismatch
  sure: likely
  say: this Transformers is older than the model
  fix: "{pip} install -U transformers"
  source: messages of Transformers (recalled)

- id: torch-symbol
  match:
    - 'undefined symbol: (?<symbol>_Z[A-Z]{1,4}(?:2at|3c10|5torch|6caffe2)\w{0,300})'
    - 'undefined symbol: (?<symbol>(?:THP|THC|aoti_torch_|torch_)\w{1,100})'
    - 'undefined symbol: (?<symbol>(?:at|c10|torch)::[\w:]{1,100})'
  weight: 7
  cause: abi-mismatch
  say: "an extension[[, {extension},]] was compiled against another torch[[ than {torch}]]"
  fix: &rebuild
    - "install the wheel of {extension} made for your torch, or rebuild it from a clean checkout: {pip} install --no-cache-dir --no-build-isolation ."
    - delete the extension's build/ folder, and rebuild it against this torch with --no-cache-dir --no-build-isolation
  source: Dao-AILab/flash-attention#1644; vllm-project/vllm#13608
  cases:
    - sees: ['undefined symbol: _Z\w{0,300}(?-i:[EK_]Ss)']
      cause: abi-mismatch
      say: "an extension[[, {extension},]] uses the old C++ string ABI, or an older torch; torch moved to the new ABI with 2.6.0+cu126 and 2.7"
      fix: *rebuild
    - sees: 'undefined symbol: THPVariableClass'
      cause: abi-mismatch
      sure: undecided
      say: an extension does not find torch's own symbols
      fix: "first try this: import torch before the extension; else rebuild it against this torch"
      candidates:
        - abi-mismatch: it was compiled against another torch
        - not-compatibility: torch was not imported first
      settle: envresolve check
    - sees: ['torch/lib/lib(?:torch|caffe2|c10|shm)\w{0,12}\.so: undefined symbol']
      cause: library-shadowed
      sure: likely
      say: torch's own libraries do not fit each other, so one of them comes from another torch
      fix: take other copies of libtorch out of LD_LIBRARY_PATH, and reinstall torch

- id: runtime-symbol
  match: ['undefined symbol: (?<symbol>__cuda(?:P(?:op|ush)CallConfiguration|RegisterFatBinaryEnd)|cudaSetupArgument)']
  weight: 9
  cause: abi-mismatch
  say: "an extension was compiled with another CUDA toolkit than its framework[[ ({build_cuda})]], whose runtime lacks {symbol}"
  fix: "delete the extension's build/ folder, and rebuild it with the toolkit of the framework's CUDA[[, {build_cuda}]]"
  source: facebookresearch/maskrcnn-benchmark TROUBLESHOOTING.md (recalled)

- id: numpy-abi
  match:
    - compiled using NumPy 1\.x cannot be run in
    - _ARRAY_API not found
    - numpy\.dtype size changed
    - numpy\.ndarray size changed
    - 'module compiled against (?:API|ABI) version'
    - 'numpy\.core\.(?:multiarray|umath) failed to import'
    - 'Numpy is not available'
  weight: 6
  cause: abi-mismatch
  say: "a package was compiled against another NumPy than the one installed[[, {numpy}]]"
  fix: '{pip} install "numpy<2", or upgrade the package that was built for NumPy 1'
  source: nagadomi/nunif#135; pytorch/pytorch#135013; other messages of NumPy and Cython (recalled)
  cases:
    - when: numpy < 2
      lacks: 'NumPy 2\.'
      cause: abi-mismatch
      say: "a package was compiled against a newer NumPy than {numpy}"
      fix: upgrade NumPy, or rebuild that package with --no-build-isolation

- id: python-symbol
  match:
    - 'undefined symbol: (?-i:_?Py)\w{2,60}'
    - 'Python version mismatch: module was compiled for'
    - 'libpython[23]\.\d{1,2}m?\.so[\d.]{0,4}%cannot_open%'
    - 'Module use of python\d{2,3}\.dll conflicts'
  weight: 7
  cause: python-mismatch
  say: "a compiled module was built for another Python[[ than {python}]]"
  fix: reinstall it with this Python (python -m pip), and take other environments out of PYTHONPATH
  source: messages of CPython and pybind11 (recalled)
  cases:
    - when: shared == python
      sees: &libpython 'libpython(?<shared>[23]\.\d{1,2})m?\.so'
      cause: library-missing
      sure: likely
      say: "a module is linked against the shared library of Python {shared}, which is not on the loader's search path"
      fix: "put this Python's lib folder on LD_LIBRARY_PATH, or install libpython{shared}"
    - sees: *libpython
      cause: python-mismatch
      sure: likely
      say: "a module is linked against the shared library of Python {shared}, which cannot be found"
      fix: "use Python {shared}; if this is that Python, put its lib folder on LD_LIBRARY_PATH"
      candidates:
        - python-mismatch: the module was built for another Python
        - library-missing: this Python's own library is not on the search path

- id: written-for-other-python
  match:
    - '%q%type%q% object is not subscriptable'
    - 'unsupported operand type\(s\) for \|: %q%(?:type|_GenericAlias|ABCMeta)'
    - 'cannot import name %q%\w{3,30}%q% from %q%(?:collections|typing)%q% '
    - 'module %q%(?:collections|pkgutil|inspect|importlib|configparser)%q% has no attribute'
    - 'No module named %q%(?:distutils|imp|cgi|audioop|tomllib)%q%(?![\w.])'
    - 'mutable default %line%use default_factory'
    - 'OpenCV loader: missing configuration file'
    - 'future feature annotations is not defined'
    - 'longintrepr\.h%q%: No such file'
    - '-packages[/\\][^\n]{1,200}\n(?:[^\n]{0,200}\n){0,2}SyntaxError: invalid syntax'
  weight: 5
  cause: python-mismatch
  sure: likely
  say: "this code was written for another Python[[ than {python}]]"
  fix: use the Python that its instructions name, or a release of it that suits yours
  source: messages of CPython and OpenCV (recalled)

- id: other-symbol
  match:
    - 'undefined symbol: (?<symbol>\w{2,120})'
    - 'The specified procedure could not be found'
    - 'DLL load failed%line%%no_such_procedure%'
    - may indicate binary incompatibility
    - 'generic_type: type %line% is already registered'
    - '\[WinError 127\]'
    - 'procedure entry point%gap%could not be located'
    - 'referenced unknown base type'
    - 'C function %line%has wrong signature'
    - 'LNK2038: mismatch detected'
    - 'Detected broken [\w-]{2,30} binary'
  weight: 5
  cause: abi-mismatch
  sure: likely
  say: "a compiled module was built against another version of a library[[, one that had {symbol}]]"
  fix: "reinstall or rebuild it for the libraries that you have, and take other copies of them out of {library_path}"
  candidates:
    - abi-mismatch: it was built for another version than the one that is installed
    - library-shadowed: another copy of that library is found first
  source: the loaders of glibc and Windows
  cases:
    - sees: 'WinError 127%line%(?<library>%cuda_library%\w{0,24}\.dll)'
      cause: library-shadowed
      sure: likely
      say: "{library} is loaded beside parts of another version, which another package or folder brought"
      fix: "{drop_other_copy}"
    - sees: '(?<found>lib\w{1,40}_cpu\.so)(?:: undefined symbol|\.\.\.)'
      lacks: 'libtorch_cpu'
      cause: cpu-only-build
      sure: likely
      say: "the package loaded {found}, its library without GPU code, since it found no CUDA or has no library for it"
      fix: "upgrade it[[ ({pip} install -U {culprit})]], and see that libcudart is on {library_path}"
    - {when: extension, cause: abi-mismatch, sure: likely, say: "{extension} was built against another version of a library[[, one that had {symbol}]]", fix: *rebuild}
    - when: [jetson, container]
      sees: '(?:tegra|nvidia|compat)/lib\w{1,30}\.so[\d.]{0,8}: undefined symbol'
      cause: platform-mismatch
      sure: likely
      say: the image was made for another JetPack than this device's, whose libraries it is given
      fix: take the image whose tag names your L4T release
