# The driver is too old or broken. docs/signatures.md describes the fields.

- id: driver-too-old
  match:
    - driver on your system is too old
    - CallRequiresNewerDriver
    - CALL_REQUIRES_NEWER_DRIVER
    - 'API call is not supported in the installed CUDA driver'
    - 'compatibility mode is UNAVAILABLE'
    - 'container was built for NVIDIA Driver Release'
    - '(?:CUDA|NVIDIA) driver (?:version )?(?:%number% )?(?:is)? too old'
    - 'NVMLError_FunctionNotFound'
    - 'CUDA driver is older than'
    - 'graphics driver supports CUDA %number%, but'
    - 'requires %q%__cuda%q% to be at least'
    - 'too old \(found version \d'
  weight: 9
  source: pytorch/pytorch#112553; CUDA 13.0 driver_types.h; the NGC images' banner (recalled)
  cases:
    - judged: driver-too-old
      fix: &older_build_or_newer_driver
        - "install a build for CUDA {driver_cuda} or older, or {update_driver}[[ to {cuda_lowest_driver} or newer]]"
        - "{update_driver}[[ to {cuda_lowest_driver} or newer]], or install a build for the CUDA that nvidia-smi shows"
      suggest: reinstall
    - when: driver_cuda.major > cuda.major
      sees: 'driver entry point'
      cause: driver-too-new
      sure: likely
      say: "this release, built with CUDA {cuda}, asks for the driver's functions in a way that those of CUDA {driver_cuda} refuse"
      fix: upgrade the package that prints this
    - when: "!driver"
      sees: 'driver entry point %q%cuDeviceGetUuid'
      cause: driver-too-new
      sure: likely
      say: every driver since CUDA 9.2 has that function, but those of CUDA 13 refuse the way that older programs ask for it
      fix: upgrade the package that prints this
    - cause: driver-too-old
      say: "the driver[[ supports CUDA {driver_cuda}, and]] is too old for this build[[, which uses CUDA {build_cuda}]]"
      notes: ["the CUDA {toolkit_cuda} toolkit on the machine does not change what the driver supports"]
      fix: *older_build_or_newer_driver
      suggest: reinstall

- id: driver-interface-too-old
  match:
    - 'does not support the required (?<interface>nvenc) API version'
    - 'minimum required Nvidia driver for (?<interface>nvenc)(?! is \(unknown)'
    - '(?<interface>OptiX)%line%Unsupported.ABI.version'
    - '(?<interface>OptiX)%line%with code 7801'
  lacks: 'Cannot load (?:libnvidia-encode|nvEncodeAPI)'
  weight: 9
  cause: driver-too-old
  say: "{interface} is a part of the driver, and this driver[[, {driver},]] is older than the one that the program was built for"
  fix: "{update_driver}, or use a build that is made for an older {interface}"
  source: messages of FFmpeg and OptiX

- id: insufficient-driver
  match:
    - driver version is insufficient
    - InsufficientDriver
    - INSUFFICIENT_DRIVER
  numbers: [35]
  weight: 8
  source: CUDA 13.0 driver_types.h
  cases:
    - when: mac
      cause: platform-mismatch
      sure: likely
      say: the program asks for CUDA, which no Mac has
      fix: "{keep_framework}"
    - {judged: driver-too-old, fix: *older_build_or_newer_driver, suggest: reinstall}
    - sees: ['%given_no_gpu%', 'Driver Version\h?[:=] 0\b']
      cause: gpu-not-visible
      sure: likely
      say: no driver can be seen here, and the CUDA runtime reports that as an old one
      fix: "{give_gpu}"
    - sees: '^\h{0,12}image:\h\S[\s\S]{0,600}?^\h{0,12}(?:volumes|ports|environment):'
      lacks: 'runtime:\hnvidia|driver:\hnvidia|gpus:|capabilities:|nvidia\.com/gpu'
      cause: gpu-not-visible
      sure: likely
      say: this service reserves no GPU, so it sees no driver, and the CUDA runtime reports that as an old one
      fix: "{give_gpu}"
    - when: [hosted_notebook, "!gpu", "!driver"]
      cause: gpu-not-visible
      sure: undecided
      say: a runtime without a GPU has no driver, and the CUDA runtime reports that as an old one
      fix: "first try this: {give_gpu}"
      candidates:
        - gpu-not-visible: this runtime has no GPU
        - driver-too-old: a package that you added is built for a newer CUDA than the driver's
      settle: envresolve check
    - when: [container, driver_cuda >= 12.4, "!cuda"]
      cause: gpu-not-visible
      sure: undecided
      say: "driver {driver} does for most builds, so the container may see no driver at all"
      fix: "first try this: {give_gpu}"
      candidates:
        - gpu-not-visible: the container was given no GPU
        - driver-too-old: the image has a newer CUDA than the driver's
      settle: envresolve check
    - when: [container, cuda >= 11, driver_cuda >= cuda]
      cause: gpu-not-visible
      sure: undecided
      say: "driver {driver} does for CUDA {cuda}, so the container probably sees no driver at all"
      fix: "{give_gpu}"
      candidates:
        - gpu-not-visible: the container was given no GPU
        - driver-too-old: a package brings a newer CUDA runtime than the report shows
      settle: envresolve check
    - when: [cuda >= 11, driver_cuda.major >= cuda.major]
      cause: driver-too-old
      sure: undecided
      say: "driver {driver} should do for CUDA {cuda}, so a newer runtime or another libcuda is being loaded"
      fix: "first try this: {update_driver}, or take builds (of NCCL too) for CUDA {driver_cuda}"
      candidates:
        - driver-too-old: a package brings a newer CUDA runtime than the report shows
        - library-shadowed: an old libcuda is found before the driver's
        - gpu-not-visible: the process sees no libcuda at all, as in a container without GPUs
      settle: envresolve check
  cause: driver-too-old
  sure: likely
  say: "the driver[[, {driver},]] is too old for the CUDA runtime[[, {cuda}]]; the same message appears where there is no driver at all"
  fix: *older_build_or_newer_driver
  suggest: reinstall

- id: driver-symbol-missing
  match: ['undefined symbol: (?<symbol>(?-i:cu[A-Z]|nvml[A-Z])\w{2,80})', 'Can.t find (?<symbol>nvml\w{2,80})', 'Driver missing function: (?<symbol>cu\w{2,80})', 'Cannot load (?<symbol>(?-i:cu[A-Z])\w{2,80})', 'entry point (?<symbol>cu\w{2,80}) could not be located%line%nvcuda', 'Cannot load (?<symbol>cuvid\w{2,80})']
  weight: 8
  cause: driver-too-old
  sure: likely
  say: "{symbol} is a function of the driver, and this driver[[, {driver},]] is too old to have it; it is no ABI fault"
  fix: *older_build_or_newer_driver
  suggest: reinstall
  source: vllm-project/vllm#11623
  cases:
    - when: "!gpu"
      sees: '\b(?<early>(?:GTX?|GeForce)\h?[2-5]\d[05]M?)\b'
      cause: arch-too-old
      sure: likely
      say: "{symbol} came with a later driver than the last one for the {early}"
      fix: take a much older release, or use a newer GPU

- id: image-needs-newer-driver
  match: ['unsatisfied condition: cuda >= (?<needed>%number%)', 'unsupported CUDA version: driver %number% < image (?<needed>\d{1,2}\.\d)']
  weight: 9
  cause: driver-too-old
  say: &image_asks "the image asks for a driver of CUDA {needed} or newer[[, and driver {driver} has CUDA {driver_cuda}]]"
  fix: "use an image built on an older CUDA, or {update_driver}; within CUDA {needed.major}, -e NVIDIA_DISABLE_REQUIRE=1 lifts the check"
  source: NVIDIA/cloud-native-docs docker-specialized.md
  cases:
    - when: needed < 11
      cause: driver-too-old
      say: *image_asks
      fix: "use an image built on an older CUDA, or {update_driver}"

- id: driver-dropped-gpu
  match:
    - 'supported through the (?:NVIDIA)? (?<branch>\d{3})\.xx Legacy drivers'
    - 'is not supported by the NVIDIA \d{3}[\d.]{0,8} driver'
  weight: 9
  cause: driver-too-new
  say: "this driver does not support the GPU[[, {gpu}]]"
  fix: ["install a driver of branch {branch}", "install the proprietary driver of the last branch that supports the GPU"]
  source: NVIDIA/open-gpu-kernel-modules kernel messages (recalled)
  cases:
    - when: gpu_first_cuda > driver_cuda
      cause: driver-too-old
      say: "driver {driver} is older than {gpu}"
      fix: "{update_driver}"

- id: needs-proprietary-modules
  match: ['nvidia\.ko because it does not include the required GPU', 'not supported by open%gap%does not include the required GPU']
  weight: 9
  cause: arch-too-old
  say: "the driver's open kernel modules need Turing or newer[[, and this is {gpu}]]"
  fix: install the driver's proprietary variant, of branch 580 at the newest, and reboot
  source: NVIDIA/open-gpu-kernel-modules kernel messages (recalled)

- id: needs-open-modules
  match: ['requires use of the NVIDIA open kernel modules']
  weight: 9
  cause: driver-broken
  say: this GPU works only with the driver's open kernel modules, and the proprietary ones are installed
  fix: install the driver's open variant, such as nvidia-open, and reboot
  source: messages of the kernel module (recalled)

- id: stub-driver
  match: [driver is a stub library, StubLibrary, CUDA_ERROR_STUB_LIBRARY, 'running with a stub', 'stub version of (?:nvml|the driver)', 'libcuda\.so[.1]{0,2} (?:=>|paths:) %path%/stubs/', '(?:loaded|loads)%line%/stubs/libcuda\.so', '/stubs/libcuda\.so[.1]{0,2}: undefined symbol', 'GDK package is a stub library']
  numbers: [34]
  weight: 9
  cause: library-shadowed
  say: the toolkit's stub libcuda, which is only for linking, is found before the driver's
  fix: take the folder that ends in /stubs out of LD_LIBRARY_PATH and /etc/ld.so.conf.d
  source: CUDA 13.0 driver_types.h; seen with torch, JAX and CuPy on an H100

- id: driver-version-mismatch
  match:
    - Driver/library version mismatch
    - NVML_ERROR_LIB_RM_VERSION_MISMATCH
    - NVMLError_LibRmVersionMismatch
    - 'API mismatch: the client has the version'
    - 'does not match DSO version'
    - 'libcuda reported version is: (?<library_version>\d{3}\.\d{2,3})[\d.]{0,4}\b%gap%kernel reported version is: (?!\k<library_version>)\d'
    - 'NVML/RM version mismatch'
    - 'nvidia\w{0,8}: disagrees about version of symbol'
  weight: 9
  cause: driver-broken
  say: the driver's kernel module and its libraries are of different versions, as after an upgrade
  fix: ["{repair_driver}", "reboot; if it stays, remove all NVIDIA driver packages and install one version"]
  source: illinois-scicomp/machine-shop-maintenance#70; nvml.h; messages of the kernel module and TensorFlow (recalled)

- id: system-driver-mismatch
  match: [unsupported display driver / cuda driver combination, SystemDriverMismatch, SYSTEM_DRIVER_MISMATCH]
  numbers: [803]
  weight: 9
  cause: driver-broken
  say: the libcuda that was loaded does not match the driver's kernel module
  fix:
    - "in the {container} image, take /usr/local/cuda/compat out of LD_LIBRARY_PATH and /etc/ld.so.conf.d; on the host, reboot after a driver upgrade"
    - reboot after a driver upgrade; in a container, take /usr/local/cuda/compat out of LD_LIBRARY_PATH and /etc/ld.so.conf.d
  source: CUDA 13.0 driver_types.h; gpustack/gpustack#4678

- id: forward-compatibility-refused
  match: [forward compatibility was attempted on non supported HW, CompatNotSupportedOnDevice, COMPAT_NOT_SUPPORTED_ON_DEVICE]
  numbers: [804]
  weight: 9
  cause: driver-broken
  sure: undecided
  settle: envresolve check
  say: libcuda is newer than the kernel module, which only data-centre GPUs allow
  fix: reboot after a driver upgrade; in a container, remove /usr/local/cuda/compat or update the host's driver
  candidates: &newer_libcuda
    - driver-broken: the driver was upgraded, and the machine has not been restarted
    - driver-too-old: an image brings a libcuda in /usr/local/cuda/compat, since its CUDA is newer than the driver's
  source: CUDA 13.0 driver_types.h
  cases:
    - when: [container, cuda > driver_cuda]
      cause: driver-too-old
      sure: likely
      say: "the image's CUDA {cuda} is newer than driver {driver}, so it uses a libcuda of its own, which only data-centre GPUs allow"
      fix: "{update_driver}, or remove /usr/local/cuda/compat from the image"
      candidates: *newer_libcuda
    - sees: ['\bimage\b', 'docker', 'container']
      lacks: '(?:upgrad|updat)\w{1,3}%near%driver'
      cause: driver-too-old
      sure: undecided
      say: the image probably uses a libcuda of its own, newer than the host's driver, which only data-centre GPUs allow
      fix: "{update_driver}, or use an image built on an older CUDA"
      candidates: *newer_libcuda
      settle: envresolve check

- id: system-not-ready
  match: [system not yet initialized, SystemNotReady, SYSTEM_NOT_READY]
  numbers: [802]
  weight: 9
  cause: driver-broken
  say: CUDA cannot start until NVIDIA Fabric Manager, of the driver's very version, has set up the NVSwitch fabric
  fix: sudo systemctl start nvidia-fabricmanager, or ask the provider for another node
  source: CUDA 13.0 driver_types.h; huggingface/huggingface_hub#4134

- id: fabric-manager-differs
  match: ['fabric manager %line%interface version (?<manager>%driver%) don.t match with driver version (?<wanted>%driver%)']
  weight: 9
  cause: driver-broken
  say: "Fabric Manager {manager} needs a driver of that very version, and this one is {wanted}"
  fix: "install Fabric Manager {wanted}, and hold the two at one version"
  source: messages of Fabric Manager

- id: driver-not-loaded
  match:
    - 'communicate with the NVIDIA driver'
    - 'nvml error: driver not loaded'
    - 'DriverNotLoaded'
    - 'NVML: Driver Not Loaded'
    - 'Module nvidia(?:.uvm)? not found in directory'
    - 'initialization error: driver (?:rpc )?error'
    - 'lib(?:cuda|nvidia-ml)\.so[\d.]{0,12}: file too short'
    - '/dev/nvidia(?:-uvm|ctl)%q%:? no such file'
    - 'failed to load NVIDIA kernel module'
    - 'could not insert %q%nvidia'
    - RmInitAdapter failed
    - 'GPL-incompatible module nvidia'
    - 'Bad return status for module build'
    - 'Unable to load the kernel module %q%nvidia'
    - 'Key was rejected by service'
    - '(?:modprobe|insmod)%line%Exec format error'
    - '(?:nvidia|modprobe)%gap%Required key not available'
    - 'Direct firmware load for nvidia%line%failed'
    - 'Unable to find the kernel source tree'
    - 'Could not resolve Linux kernel version'
    - 'has reported problems\. \(Code 43'
  weight: 8
  cause: driver-broken
  say: the driver is not loaded or not whole, as after a kernel upgrade or under Secure Boot
  sure: likely
  fix: ["{repair_driver}", "reinstall the driver for this kernel (sudo dkms autoinstall), then reboot; on a cluster, run on a GPU node"]
  source: nvml.h; NVIDIA/nvidia-docker#1525; messages of nvidia-smi and modprobe (recalled)
  cases:
    - when: [wsl, "!container"]
      cause: gpu-not-visible
      sure: undecided
      say: under WSL2 the GPU is reached only through WSL's own nvidia-smi and libcuda
      fix: "first try this: {give_gpu}"
      candidates:
        - gpu-not-visible: this is WSL1, or Windows is older than 21H2
        - library-shadowed: a Linux driver was installed inside WSL2, and is found first
        - driver-broken: the driver on Windows is too old, or does not start
      settle: envresolve host
    - sees: ['Key was rejected by service', 'Required key not available']
      cause: driver-broken
      say: Secure Boot refuses the driver's kernel module, whose key it does not trust
      fix: enrol the module's key (mokutil --import) or install your distribution's signed driver, and reboot
    - sees: Unable to find the kernel source tree
      cause: library-missing
      say: the driver's module cannot be built without the headers of the running kernel
      fix: install them (linux-headers-$(uname -r), or kernel-devel of that version), and install the driver again
    - {judged: driver-too-new}
    - when: [capability < 5.0, "!driver", "!hosted_notebook"]
      lacks: ['dkms', 'secure\h?boot', 'kernel\h(?:update|upgrade)']
      cause: driver-too-new
      sure: undecided
      say: "the last driver for {gpu} is of branch {gpu_last_driver}, and an installer mostly takes a newer one"
      fix: "first try this: install a driver of branch {gpu_last_driver}"
      candidates:
        - driver-too-new: the installed driver has dropped this GPU, which dmesg then says
        - driver-broken: its module is not built for this kernel, or Secure Boot refuses it
      settle: envresolve host
    - sees: ['\briser', 'nvidia-smi%near%(?:lists|shows|sees)\h(?:only\h)?(?:\d|two|three|seven)\b']
      cause: hardware-fault
      sure: undecided
      say: the driver fails to start one card, which mostly lies in its seat, its riser or its power
      fix: "first try this: reseat it, or swap it with another"
      candidates:
        - hardware-fault: the fault follows the card or the slot
        - driver-broken: it began with an update, or a cold start ends it
      settle: envresolve host
    - when: [hosted_notebook]
      cause: gpu-not-visible
      sure: likely
      say: this runtime has no GPU
      fix: "{give_gpu}"

- id: cuda-on-intel-gpu
  match: &asks_for_cuda [driver version is insufficient, Found no NVIDIA driver, no CUDA-capable device is detected, not compiled with CUDA enabled, CUDA driver library cannot be found]
  when: ["!gpu", "!driver", "!amd"]
  sees: ['\bGPU\h?(?::|is)\h?(?:an\h)?Intel\b', '\bIntel(?:\(R\))?\h(?:Arc|Iris|U?HD\hGraphics|GPU|graphics)\b']
  weight: 9
  cause: platform-mismatch
  sure: likely
  say: the program asks for CUDA, and the only GPU that the report names is Intel's
  fix: use the program's backend for Intel (XPU, OpenVINO or DirectML), or the CPU
  source: messages of torch and the CUDA runtime

- id: cuda-without-nvidia-gpu
  match: *asks_for_cuda
  when: ["!gpu", "!driver", "!amd", "!mac", "!isolated"]
  sees: '(?:%not%\hhave\han?|have\hno)\hNVIDIA\h(?:GPU|card|graphics)'
  weight: 9
  cause: platform-mismatch
  sure: likely
  say: the program asks for CUDA, and the report says that there is no GPU of NVIDIA's
  fix: use the program's settings for the CPU, or its build for your GPU's maker
  source: messages of torch and the CUDA runtime
