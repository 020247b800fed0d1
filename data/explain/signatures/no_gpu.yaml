# CUDA does not start, or finds no GPU. docs/signatures.md describes the fields.

- id: unknown-error-at-start
  match:
    - CUDA unknown error
    - 'cuInit%line%(?:CUDA_ERROR_UNKNOWN|UNKNOWN ERROR \(999|unknown error)'
    - 'cudaErrorUnknown'
    - CUDA driver initialization failed
    - 'library init failure: \d'
    - 'CUDA%line%UNKNOWN_ERROR'
    - 'code: 999, reason'
    - '(?:init|initialize) (?:the)? (?:GPU|CUDA): unknown error'
  numbers: [999, 30, 304]
  weight: 5
  cause: driver-broken
  sure: likely
  say: the driver fails to start CUDA, as after a suspend, or when nvidia_uvm is not loaded
  fix: "{restart_driver}"
  source: CUDA 13.0 driver_types.h; apptainer-userdocs gpu.rst; pytorch c10/cuda/CUDAFunctions.cpp (recalled)
  cases:
    - sees: '(?:UNKNOWN ERROR \(|init failure:)\h?(?:30[23]|-1|100)\b'
      cause: gpu-not-visible
      sure: likely
      say: no driver or no GPU can be seen here
      fix: "{give_gpu}"
    - &judged_start {judged: [driver-broken, library-shadowed, gpu-not-visible, driver-too-new], weight: 6}
    - &proven_build {proven: [driver-too-old, cpu-only-build, platform-mismatch], suggest: reinstall, weight: 6}

- id: device-count-failed
  match: ['Unexpected error from cudaGetDeviceCount%gap%Error (?:1|2|304|500|801|999):', 'error 500\W{1,3}named symbol']
  weight: 8
  cause: driver-broken
  sure: likely
  say: the driver fails to list the GPUs, before any package's code runs or any memory is used
  fix: ["{repair_driver}", "reboot; for a container, update the host's driver and the container toolkit together"]
  settle: envresolve check --smoke
  source: pytorch c10/cuda/CUDAFunctions.cpp (recalled); CUDA 13.0 driver_types.h

- id: container-runtime-missing
  match:
    - could not select device driver
    - 'unknown or invalid runtime name: nvidia'
    - 'Unknown runtime specified nvidia'
    - unresolvable CDI devices
    - 'nvidia-container-runtime-hook%q%: executable file not found'
    - no known GPU vendor found
    - 'no runtime for %q%nvidia%q% is configured'
    - 'nvidia-container-runtime%q%:? (?:no such file|executable file not found)'
    - 'stat nvidia\.com/gpu=\w{1,40}: no such file'
  weight: 8
  cause: gpu-not-visible
  say: the container engine is not set up to pass GPUs in
  fix:
    - "on {windows}, {give_gpu}"
    - "install nvidia-container-toolkit, then: sudo nvidia-ctk runtime configure && sudo systemctl restart docker (for CDI: sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml)"
  source: NVIDIA/cloud-native-docs cdi-support.md; messages of Docker and Podman (recalled)
  cases:
    - when: mac
      cause: platform-mismatch
      sure: likely
      say: the container asks for NVIDIA's GPUs, and Docker on a Mac can pass in none
      fix: take the image for CPUs, and start it without --gpus

- id: container-lacks-nvidia-smi
  match: ['exec: \\?%q%nvidia-smi\\?%q%: executable file not found']
  weight: 7
  cause: gpu-not-visible
  sure: likely
  say: the container has no nvidia-smi, which comes in with the GPU
  fix: start the container with --gpus all
  source: messages of runc

- id: cluster-offers-no-gpu
  match:
    - 'could not load NVML library'
    - 'Incompatible (?:platform|strategy) detected'
    - 'Detected non-NVML platform'
    - 'invalid device discovery strategy'
    - 'No devices found\. Waiting indefinitely'
    - 'Insufficient (?:nvidia|amd)\.com/gpu'
    - 'Failed to initialize NVML: ERROR_LIBRARY_NOT_FOUND'
    - 'did you set the docker default runtime to'
    - 'nvidia-device-plugin%line%CrashLoopBackOff'
    - 'allocatable%line%(?:nvidia|amd)\.com/gpu%q%: %q%0\b'
  weight: 7
  cause: gpu-not-visible
  sure: likely
  say: the device plug-in does not run under NVIDIA's runtime, so it sees no driver and the node offers no GPU
  fix: "make nvidia the node's default runtime (sudo nvidia-ctk runtime configure --runtime=containerd --set-as-default) and restart it, or give the plug-in runtimeClassName: nvidia"
  source: messages of NVIDIA's device plug-in and Kubernetes (recalled)
  cases:
    - sees: 'nvidia-smi%near%(?:node|host)%gap%No devices were found'
      cause: driver-broken
      sure: likely
      say: the node's own nvidia-smi finds no GPU, so its driver does not start one
      fix: read the lines with NVRM in the node's dmesg; Blackwell needs the open kernel modules, and a driver that knows it

- id: driver-files-moved
  match:
    - '(?:stat.ing file|cannot stat|failed to stat CDI host device|mount)%line%(?:libcuda|nvidia)[\w./-]{0,60}%q%: No such file or directory'
    - 'failed to locate libcuda\.so'
  weight: 7
  cause: driver-broken
  sure: likely
  say: the container toolkit looks for a file of the driver that is not there, as after an update of the driver
  fix: "make the CDI file again (sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml), with --library-search-path if the driver is in an unusual folder"
  source: messages of crun, runc and nvidia-ctk (recalled)

- id: gpu-withheld
  match:
    - 'Failed to initialize NVML: (?:Unknown Error|Insufficient Permissions|GPU access blocked)'
    - 'WSL environment detected but no adapters were found'
    - 'NvRmMemInit\w{0,8} failed with Permission'
    - 'Can.t initialize nvrm channel'
  weight: 7
  cause: gpu-not-visible
  sure: likely
  say: the process may not open the GPU's device files; a container loses them when systemd reloads its cgroups
  fix: ["under {wsl}, {give_gpu}", "on {windows}, {give_gpu}", "on this device ({jetson}), {give_gpu}", "restart the container, and pass the devices by CDI or with --device /dev/nvidia*; check the permissions of /dev/nvidia*"]
  source: nvml.h; NVIDIA Container Toolkit troubleshooting guide (recalled)
  cases:
    - sees: 'no-cgroups = true'
      lacks: rootless
      cause: gpu-not-visible
      sure: likely
      say: with no-cgroups, NVIDIA's runtime does not let the container open the GPU's device files
      fix: set no-cgroups = false in /etc/nvidia-container-runtime/config.toml, and restart the engine

- id: switched-off-by-variable
  match: ['CUDA is disabled due to setting (?<variable>NUMBA_DISABLE_CUDA)=1']
  weight: 6
  cause: gpu-not-visible
  sure: likely
  say: "{variable} turns the GPU off"
  unset: [NUMBA_DISABLE_CUDA]
  source: Numba's messages

- id: no-device
  match:
    - No CUDA GPUs are available
    - 'No NVIDIA drivers? (?:was|were)? found'
    - Found no NVIDIA driver
    - no CUDA-capable device is detected
    - CUDA_ERROR_NO_DEVICE
    - cudaErrorNoDevice
    - NVIDIA Driver was not detected
    - No visible GPU devices
    - No devices were found
    - Could not find any nv files on this host
    - 'kernel driver does not appear to be running on this host'
    - 'no NVIDIA GPU device is present'
    - 'no GPUs found'
    - 'No NVIDIA GPU detected'
    - 'nvidia-container-cli: device error'
    - 'ProcessGroupNCCL is only supported with GPUs'
    - 'No supported gpu backend found'
    - 'Failed to infer device type'
    - 'you requested gpus?: %gap%machine only has: \[\]'
    - 'no compatible GPUs were discovered'
    - 'CUDA GPU not (?:found|detected)'
    - 'cannot find any torch accelerator'
    - 'only works on NVIDIA GPUs'
    - '0 active drivers'
    - 'Device string must not be empty'
    - 'no CUDA.(?:capable|enabled|compatible) (?:devices?|GPUs?)'
    - 'No CUDA devices? (?:found|available|detected)'
    - 'CL_PLATFORM_NOT_FOUND'
    - 'CUDA device is not set properly'
    - 'GPU device not found'
    - 'PLATFORM_NOT_FOUND_KHR'
    - 'gres\.conf file /dev/nvidia'
    - 'No MIG devices found'
    - 'couldn.t find any available GPU'
    - 'No platform detected, vLLM is running on'
  numbers: [100, 38]
  weight: 5
  source: CUDA 13.0 driver_types.h; kcosta42/VQGAN-CLIP-Docker#1; thuml/Time-Series-Library#10; TensorFlow, JAX and Apptainer recalled
  cases:
    - *judged_start
    - *proven_build
    - &suspended
      when: after_suspend
      cause: driver-broken
      sure: likely
      say: after a suspend, the driver's nvidia_uvm often no longer works
      fix: "{restart_driver}"
    - &hidden_by_variable
      when: visible_devices
      cause: gpu-not-visible
      sure: likely
      say: "CUDA_VISIBLE_DEVICES={visible_devices} names no GPU that this process has; they count from 0"
      unset: [CUDA_VISIBLE_DEVICES]
    - when: [wsl, "!container"]
      cause: gpu-not-visible
      sure: undecided
      say: under WSL2 the GPU is reached only through WSL's own libcuda, which this process does not load or which finds none
      fix: "{give_gpu}"
      candidates:
        - gpu-not-visible: Windows' driver is too old, or the GPU is in TCC mode
        - library-shadowed: a Linux driver was installed inside WSL2, and its libcuda is found first
      settle: envresolve check
    - when: container
      cause: gpu-not-visible
      sure: likely
      say: the container was given no GPU, or may not open it
      fix: "{give_gpu}"
    - when: slurm
      cause: gpu-not-visible
      sure: likely
      say: the job was given no GPU, or this ran on a login node
      fix: "{give_gpu}"
  cause: gpu-not-visible
  sure: likely
  say: this process sees no GPU; reinstalling packages will not change that
  fix: "{give_gpu}"
  candidates:
    - gpu-not-visible: the job, the container or the process was given no GPU
    - driver-broken: the driver is not installed, or does not start
  settle: envresolve host

- id: invalid-device-ordinal
  match: [invalid device ordinal, 'cudaErrorInvalidDevice\b', 'CUDA_ERROR_INVALID_DEVICE\b', 'Invalid device id', 'Invalid CUDA device index', 'device >= 0 && device < num_gpus', 'machine only has: \[\d']
  weight: 6
  cause: not-compatibility
  sure: likely
  say: &beyond "the program asks for a GPU beyond those that it can see[[ (CUDA_VISIBLE_DEVICES={visible_devices})]]"
  fix: &from_zero "number GPUs from 0 within the visible ones, and start no more processes than there are GPUs[[; in {slurm}, ask for them by node and not by task]]"
  candidates:
    - not-compatibility: the program names a GPU that the machine does not have
    - gpu-not-visible: a variable, the job or the container hides some
  source: CUDA 13.0 driver_types.h; messages of torch (recalled)
  cases:
    - {when: visible_devices, cause: gpu-not-visible, sure: likely, say: *beyond, fix: *from_zero}
    - {when: isolated, cause: gpu-not-visible, sure: likely, say: *beyond, fix: *from_zero}
    - sees: '(?:\b[2-9]|\btwo|\bfour|\beight)\hGPUs%near%(?:\bbut|\byet)\b%near%(?:device_count|sees|finds|detects)%near%\b(?:1|one)\b'
      cause: gpu-not-visible
      sure: likely
      say: the program sees fewer GPUs than the machine has, and asks for one of the others
      fix: see whether CUDA_VISIBLE_DEVICES is set, in the shell or by the program itself, and name every GPU in it

- id: cuda-not-available
  match:
    - 'is_available(?:\(\))?%gives%False'
    - 'Attempting to deserialize object on a CUDA device'
    - 'list_physical_devices\(%q%GPU%q%\)(?!%gap%PhysicalDevice\()'
    - 'physical_device:CPU:0%q%, device_type=%q%CPU%q%\)\]'
    - 'cuda\.device_count\(\)%gives%0\b'
    - 'Invalid CUDA %q%device(?! index)'
    - Cannot access accelerator device when none is available
    - 'no supported devices found for platform CUDA'
    - '^\[CpuDevice\(id=0\)\]'
    - 'CUDA available\h?:?\h(?:False|No)\b'
    - Torch is not able to use GPU
    - No GPU/TPU found
    - 'CUDA is (?:still)? (?:not |un)available'
    - '(?:not|n.t) detect (?:my|the|any|a)? (?:NVIDIA|AMD)? (?:GPU|CUDA)\b'
    - '(?:GPU|CUDA) (?:is)? not detected'
    - '(?:GPU|CUDA) not available'
    - '(?:GPU|CUDA) (?:is)? not recogni[sz]ed'
    - 'not see (?:my|the|any|a)? (?:GPU|CUDA)\b'
    - 'GPU available: False'
    - 'Unable to initialize backend %q%cuda'
    - Could not find cuda drivers on your machine
    - 'Num GPUs Available: 0'
    - 'not able to access CUDA'
  weight: 3
  source: torch.utils.collect_env; messages of JAX and TensorFlow (recalled)
  cases:
    - *judged_start
    - *proven_build
    - *suspended
    - *hidden_by_variable
    - sees: '(?:unless|only|works|fine)%near%(?:\bas\h(?:root|superuser)|with\hsudo)'
      cause: gpu-not-visible
      sure: likely
      say: root sees the GPU, so this user may not open its device files
      fix: join the groups that own /dev/nvidia* or /dev/kfd, mostly video and render, and log in again
    - when: [windows, tensorflow >= 2.11]
      cause: cpu-only-build
      weight: 6
      say: "TensorFlow {tensorflow} has no GPU build for Windows; the last was 2.10"
      fix: 'use WSL2, or: {pip} install "tensorflow<2.11"'
    - when: [wsl, amd, torch]
      cause: library-shadowed
      sure: likely
      lacks: '\+(?:cpu|cu\d)'
      say: under WSL2 the GPU is reached only through WSL's own libhsa-runtime64.so, and torch's copy is loaded in its place
      fix: move libhsa-runtime64.so* out of torch/lib, so that the one in /opt/rocm/lib is loaded
    - when: [keep_framework, arm]
      cause: cpu-only-build
      sure: likely
      say: on a Jetson, the builds that a plain pip install brings cannot use the GPU
      fix: "{keep_framework}"
    - when: [build_cuda.major > driver_cuda.major]
      cause: driver-too-old
      weight: 6
      say: "the build uses CUDA {build_cuda}, and driver {driver} supports only CUDA {driver_cuda}"
      fix: "install a build for CUDA {driver_cuda} or older, or {update_driver}[[ to {cuda_lowest_driver} or newer]]"
      suggest: reinstall
    - sees: '^pytorch\h[\d.]{3,12}\hpy[\d.]{3,5}_cpu'
      cause: cpu-only-build
      sure: likely
      say: conda chose its CPU-only build of torch
      fix: install the build for CUDA in its place
    - when: default_is_cpu
      cause: cpu-only-build
      sure: likely
      say: "on this platform, the torch {torch} that a plain pip install brings is CPU-only"
      suggest: reinstall
    - sees: '%given_no_gpu%'
      cause: gpu-not-visible
      sure: likely
      say: this ran where no GPU can be seen
      fix: "{give_gpu}"
    - when: [hosted_notebook, "!gpu"]
      cause: gpu-not-visible
      sure: undecided
      say: a hosted notebook has no GPU unless one is chosen for it
      fix: "first try this: {give_gpu}"
      candidates:
        - gpu-not-visible: this runtime has no GPU
        - cpu-only-build: a package that you added has replaced the build for CUDA
      settle: envresolve check
    - when: new_driver
      cause: driver-broken
      sure: undecided
      say: the GPU has not been found since the driver was updated
      fix: "first try this: reboot"
      candidates:
        - driver-broken: the new driver is not loaded, or not whole
        - driver-too-new: it has dropped this GPU, or the program cannot work with it
      settle: envresolve host
    - when: [framework, "!build_cuda", "!torch", "!tensorflow"]
      sees: ['No GPU/TPU found', 'CpuDevice']
      cause: cpu-only-build
      sure: undecided
      say: JAX finds no GPU and names no fault, which is how a jaxlib without CUDA behaves
      candidates:
        - cpu-only-build: the CUDA plug-in is not installed
        - gpu-not-visible: the job or container was given no GPU
      settle: envresolve check
    - when: [build_cuda]
      cause: gpu-not-visible
      sure: undecided
      say: this is a CUDA build, yet it finds no GPU
      candidates:
        - gpu-not-visible: the job or container was given no GPU
        - driver-broken: the driver is absent or does not start
        - driver-too-old: the driver is of an older CUDA than the build
      settle: envresolve check
  sure: undecided
  say: the framework finds no GPU, and the report does not tell why
  candidates:
    - cpu-only-build: the installed build has no CUDA
    - gpu-not-visible: the job or container was given no GPU
    - driver-too-old: the driver is of an older CUDA than the build
    - library-missing: the CUDA libraries that it opens are absent
  settle: envresolve check
