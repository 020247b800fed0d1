# What working installations print too. docs/signatures.md describes the fields.

- id: harmless-warning
  match:
    - 'Unable to register cu\w{2,5} factory'
    - 'Could not find TensorRT'
    - Could not load library with AVX
    - 'dynamic library %q%libnvinfer'
    - 'successful NUMA node read'
    - 'could not open file to read NUMA node'
    - 'binary is optimized (?:to use|with)'
    - 'supports instructions that this TensorFlow binary was not compiled'
    - 'computation placer already registered'
    - 'Plan failed with a cudnnException'
    - 'Applied workaround for CuDNN issue'
    - 'Torch was not compiled with flash attention'
    - 'TensorFloat32 tensor cores'
    - 'Attempting to run cuBLAS, but there was no current CUDA context'
    - 'which is older than the (?:ptxas|PTX compiler)'
    - 'has a minor version mismatch with the version'
    - 'TORCH_CUDA_ARCH_LIST is not set'
    - 'Unable to initialize backend %q%(?:rocm|tpu)'
    - 'is not a recognized feature for this target'
    - 'Not enough SMs to use max_autotune'
    - 'The pynvml package is deprecated'
    - 'Forward Compatibility mode ENABLED'
    - 'Can.t initialize NVML'
    - 'oneDNN custom operations are on'
    - 'destroy_process_group\(\) was not called'
    - 'automatically converted to use the'
    - 'hipBLASLt on an unsupported architecture! Overriding'
    - 'amdgpu\.ids: No such file'
    - 'A matching Triton is not available'
    - 'Memcpy nodes are added to the graph'
    - 'nodes were not assigned to the preferred'
    - 'NumbaPerformanceWarning'
    - 'does not natively support INT64'
    - 'libcuda\.so\.1 is not a symbolic link'
    - 'NV_WARN_NOTHING_TO_DO'
    - 'taints kernel'
    - 'CUDA lazy loading is not enabled'
    - 'Support for offline compilation for architectures'
    - 'MapSMtoCores for SM'
    - 'Bad things might happen unless you revert'
    - 'APIs are compatible, accepting this combination'
    - 'cannot find name for group ID'
    - 'GPU device discovery failed%gap%/sys/class/drm'
  weight: 3
  cause: not-compatibility
  sure: likely
  say: this is a harmless warning, which working installations print too
  fix: nothing needs to change
  source: messages of TensorFlow, XLA, torch and the NGC images (recalled)
  cases:
    - sees: ['%exception%', 'Segmentation fault', 'Aborted']
      weight: 1
      sure: undecided
      say: this warning is harmless, and the error beside it is not one that envresolve knows
      settle: envresolve check --smoke=full

- id: routine-line-alone
  weight: 2
  source: JAX's messages
  cases:
    - when: routine_complaint
      lacks: ['%exception%', 'Segmentation fault', 'Aborted', 'falling back to CPU']
      cause: not-compatibility
      sure: undecided
      say: JAX says on every machine with a GPU that it finds no TPU, and the report shows no other error
      settle: envresolve check

- id: image-extension-warning
  match: [Failed to load image Python extension]
  weight: 3
  source: torchvision/io/image.py (recalled)
  cases:
    - {judged: package-mismatch, suggest: realign, weight: 7}
    - sees: ['image\.so: undefined symbol']
      weight: 7
      cause: package-mismatch
      sure: likely
      say: "torchvision was built for another torch[[ than {torch}]]"
      suggest: realign
  cause: not-compatibility
  sure: likely
  say: only the image readers of torchvision.io are lost; the rest works
