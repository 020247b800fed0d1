# Faults on AMD's GPUs. docs/signatures.md describes the fields.

- id: no-code-for-amd-gpu
  match:
    - hipErrorNoBinaryForGpu
    - hipErrorInvalidDeviceFunction
    - Unable to find code object for all current devices
    - No compatible code objects found
    - 'HIP error: (?:invalid device function|no kernel image|device kernel image is invalid|shared object initialization failed)'
    - 'ROCm error: (?:invalid device function|no kernel image)'
    - 'Cannot read %line%TensileLibrary'
    - 'Could not initialize Tensile (?:host|library)(?!: No devices)'
    - supported AMDGPU versions are
    - amdgpu is not supported
    - 'no rocblas support for gpu'
    - HSA_STATUS_ERROR_INVALID_ISA
    - 'Cannot find CO in the bundle'
    - 'hipBLASLt on (?:an)? unsupported architecture(?!! Overriding)'
    - 'Cannot find Symbol with name'
    - 'TensileLibrary[\w.]{0,30}\hnot found'
    - '%gfx%%q% is (?:invalid or)? not supported'
  weight: 8
  source: ROCm/clr hip_fatbin.cpp; messages of rocBLAS, TensorFlow, ollama and torch (recalled)
  cases: &missing_code
    - when: [amd, safe_override, "!windows"]
      cause: arch-too-new
      sure: likely
      say: "the code that ran has nothing for {gpu}; AMD's code runs only on the very targets that it was built for"
      notes: &integrated_first
        - "the processor has a GPU too (\"{integrated_beside}\"); if that one comes first, set HIP_VISIBLE_DEVICES=1 to leave it out"
      fix: "set HSA_OVERRIDE_GFX_VERSION={safe_override}, an override that runs a sibling's code and is known to work here; or install a build that has {gfx}"
      suggest: reinstall
    - {when: amd, judged: [arch-too-new, arch-too-old], notes: *integrated_first, suggest: reinstall}
    - when: dropped_gfx
      cause: arch-too-old
      sure: likely
      say: "the code that ran has nothing for {gpu}, which most ROCm builds have dropped"
      notes: *integrated_first
      fix: "install a build that has {gfx}, or build from source for it"
      suggest: reinstall
    - when: gfx
      cause: arch-too-new
      sure: likely
      say: "the code that ran has nothing for {gpu}; AMD's code runs only on the very targets that it was built for"
      notes: *integrated_first
      fix: "install a build that has {gfx}, or build from source for it"
      suggest: reinstall
  cause: arch-too-new
  sure: undecided
  say: the code that ran has nothing for this AMD GPU, and the report does not tell which GPU that is
  candidates:
    - arch-too-new: the build lacks this GPU's target, or an integrated GPU comes first
    - arch-too-old: the build has dropped this GPU
  settle: envresolve check

# A program that was ported to HIP may keep CUDA's words.
- id: ported-code-lacks-amd-gpu
  match: [invalid device function, no kernel image is available]
  weight: 8
  source: llama.cpp's messages
  cases: *missing_code

- id: amd-list-run-together
  match: ['gfx1030gfx1100']
  lacks: ['AMDGPU version : gfx(?!1030|1100)', '\bgfx(?:103[1-6]|110[1-3]|115\d|12\d\d)\b']
  weight: 9
  cause: not-compatibility
  say: this TensorFlow has code for the GPU, but a comma is missing from its list of targets, so it refuses gfx1030 and gfx1100
  fix: take a later build of tensorflow-rocm
  source: ROCm/tensorflow-upstream, device_description.h (recalled)

- id: override-invalid
  match: ['HSA_OVERRIDE_GFX_VERSION (?<override>[\w.]{1,12}) is invalid']
  weight: 9
  cause: not-compatibility
  say: "HSA_OVERRIDE_GFX_VERSION takes three numbers, and {override} is not that"
  fix: write it as 10.3.0 for gfx1030, or as 11.0.0 for gfx1100
  source: ROCR's messages

- id: hip-platform-undefined
  match: ['Must define exactly one of __HIP_PLATFORM']
  weight: 6
  cause: package-mismatch
  sure: likely
  say: the build does not tell HIP's headers their platform, or uses the name that ROCm 6 dropped
  fix: compile with -D__HIP_PLATFORM_AMD__, or with hipcc
  source: HIP's headers

- id: compiler-does-not-know-amd-gpu
  match: ['invalid target ID %q%(?<asked>%gfx%)']
  weight: 7
  cause: arch-too-new
  say: "this ROCm's compiler is older than {asked}"
  fix: build with a newer ROCm
  source: clang's messages (recalled)

- id: code-object-too-new
  match: [HSA_STATUS_ERROR_INVALID_CODE_OBJECT]
  weight: 6
  cause: package-mismatch
  sure: likely
  say: ROCm's runtime cannot read the GPU code, which is mostly from a newer compiler than it knows
  fix: upgrade ROCm, or compile and link with an older -mcode-object-version
  source: ROCm/ROCR-Runtime#321

- id: nvidia-build-on-amd-gpu
  match:
    - Found no NVIDIA driver
    - 'no CUDA.capable device is detected'
    - 'nvml\.dll'
    - 'No NVIDIA drivers? (?:was|were)? found'
    - '(?<!hipErrorInsufficientDriver:\h)driver version is insufficient'
    - cudaErrorInsufficientDriver
    - 'onnxruntime_providers_cuda'
    - 'libcuda\.so[.1]{0,2}%cannot_open%'
    - '%cuda_library%[\w.]{1,16}%cannot_open%'
    - 'libcudart\.so not found'
    - 'Requested CUDA version: [4-7]\.'
    - 'libnvidia-ml\.so'
    - 'nvcuda\.dll'
    - 'could not select device driver %q%nvidia'
    - NVML Shared Library Not Found
    - CUDA_HOME environment variable is not set
    - 'not able to access CUDA'
  when: [amd, "!hosted_notebook"]
  lacks: '\+rocm\d%gap%CUDA_HOME'
  weight: 9
  cause: platform-mismatch
  sure: likely
  say: "this is a build for NVIDIA's GPUs, and the GPU[[, {gpu},]] is AMD's"
  otherwise: "install the ROCm build of the package in its place[[; on {windows}, few have one, so look for a DirectML or Vulkan backend]]"
  suggest: reinstall
  source: messages of torch, the CUDA runtime and Docker

- id: amd-build-on-nvidia-gpu
  match: [No HIP GPUs are available, hipErrorNoDevice, no ROCm-capable device is detected]
  when: capability
  weight: 9
  cause: platform-mismatch
  sure: likely
  say: "this is a build for AMD's GPUs, and the GPU, {gpu}, is NVIDIA's"
  suggest: reinstall
  source: hip_runtime_api.h; messages of torch (recalled)

- id: no-amd-device
  match:
    - No HIP GPUs are available
    - hipErrorNoDevice
    - no ROCm-capable device is detected
    - HIP_ERROR_NoDevice
    - 'Unable to open /dev/kfd'
    - '/dev/kfd%line%(?:permission|no such file)'
    - 'not member of %q%(?:render|video)%q% group'
    - 'permissions? %line%/dev/kfd'
    - 'hsa_init%line%fail'
    - 'crw------- %line% kfd'
    - 'rocminfo%gap%HSA_STATUS_ERROR_OUT_OF_RESOURCES'
    - 'Tensile host: No devices found'
  weight: 6
  cause: gpu-not-visible
  sure: likely
  say: this process may not open an AMD GPU, or the runtime does not know it
  fix: "{give_gpu}"
  settle: envresolve host
  source: rocminfo's and HIP's messages (recalled)
  cases:
    - when: [wsl, amd, torch]
      cause: library-shadowed
      sure: likely
      weight: 6
      say: under WSL2 the GPU is reached only through WSL's own libhsa-runtime64.so, and torch's copy is loaded in its place
      fix: move libhsa-runtime64.so* out of torch/lib, so that the one in /opt/rocm/lib is loaded

- id: amd-gpu-below-minimum
  match: ['minimum required AMDGPU ISA is (?<lowest>%gfx%)']
  weight: 8
  cause: arch-too-old
  say: "this build needs {lowest} or newer[[, and the GPU is {gpu}]]"
  fix: use a newer GPU
  source: messages of TensorFlow for ROCm

- id: amd-gpu-unknown-to-driver
  match: ['not supported in kfd']
  weight: 8
  cause: arch-too-old
  sure: likely
  say: "the kernel's driver for ROCm does not take this GPU[[, {gpu}]]"
  fix: use a newer GPU
  source: messages of the amdkfd kernel driver

- id: bus-without-atomics
  match: [PCI rejects atomics]
  weight: 8
  cause: platform-too-old
  say: "ROCm needs PCIe atomics for this GPU[[, {gpu}]], and the slot or the processor does not offer them"
  fix: move the GPU to a PCIe 3.0 slot that is wired to the processor, or use a newer GPU
  source: messages of the amdkfd kernel driver

- id: amd-driver-not-loaded
  match: [ROCk module is NOT loaded, 'amdgpu not found in modules', 'Module amdgpu not found', 'Fatal error during GPU init', 'amdgpu%line%Failed to load firmware']
  weight: 7
  cause: driver-broken
  sure: likely
  say: AMD's kernel driver is not loaded
  fix: sudo modprobe amdgpu; if that fails, reinstall amdgpu-dkms for this kernel and reboot
  source: messages of rocminfo, rocm-smi and the kernel (recalled)
  cases:
    - sees: 'WSL environment detected'
      cause: platform-mismatch
      sure: likely
      say: this tool talks to AMD's kernel driver, which WSL2 does not have; programs reach the GPU without it
      fix: use rocminfo, or the tools on Windows
    - when: virtual_machine
      cause: gpu-not-visible
      sure: likely
      say: "a machine in {virtual_machine} sees only an emulated display, and not the GPU"
      fix: run on the machine itself, or pass the GPU through to the guest
    - when: wsl
      cause: gpu-not-visible
      sure: likely
      say: WSL2 has no kernel driver of AMD's, and reaches only some newer Radeons, through ROCm's own runtime for it
      fix: install AMD's driver for WSL on Windows, and ROCm with --usecase=wsl; for an older GPU, use Linux itself

- id: amd-memory-fault
  match: [Memory access fault by GPU node, HW Exception by GPU node, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, 'amdgpu%line%(?:gfxhub|ring \w{1,20} timeout)', 'MES failed to respond']
  weight: 5
  sure: undecided
  say: a kernel faulted or hung on the GPU, which has several causes
  candidates:
    - arch-too-new: an override runs another GPU's code, or an integrated GPU comes first
    - driver-broken: the kernel or the GPU's firmware has a fault, as after an update
    - not-compatibility: the program reads outside its memory
    - hardware-fault: the GPU is overclocked, or fails
  settle: envresolve check --smoke=full
  source: messages of ROCr and the kernel (recalled)
