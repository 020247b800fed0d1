# A complaint in words that no other signature knows. What it speaks of gives the likeliest cause, but never a verdict.
# docs/signatures.md describes the fields.

- id: gist
  weight: 2
  source: none is needed
  cases:
    - when: mac
      sees: ['%trouble%%near%%gpu_software%', '%gpu_software%%near%(?:%unfit%|%trouble%)']
      cause: platform-mismatch
      sure: undecided
      say: the error speaks of a GPU's software, and the report of a Mac, which has no CUDA
      fix: 'first try this: {keep_framework}'
      settle: &check envresolve check
    - sees: '(?:install|compil|build)\w{0,3}\h%extension%%line%(?:freez|froze|lock(?:s|ed)\hup|unresponsive|reboots)'
      cause: not-compatibility
      sure: undecided
      say: compiling GPU code on every core takes more memory than most machines have
      fix: "first try this: compile fewer files at once, with MAX_JOBS=2"
      settle: envresolve suggest, with the requirement
    - when: old_windows
      sees: ['crash', '\bDLL\b', 'TypeInitializ', 'entry\hpoint']
      cause: platform-too-old
      sure: undecided
      say: "many builds call functions that {old_windows} does not have"
      fix: "first try this: take an older release, or use a newer Windows"
      settle: *check
    - when: old_processor
      sees: ['crash', '\bAVX', '\b(?:exits|closes|quits|dies)\b', 'core\hdumped', 'initialization\hroutine']
      cause: platform-too-old
      sure: undecided
      say: "many builds use AVX or AVX2, which a processor like {old_processor} lacks"
      fix: &without_avx "first try this: take a build without AVX2, or build from source on this machine"
      settle: *check
    - sees: '(?:\bno|without|lacks?|only\h(?:has|supports)|%not%\h(?:have|support))\hAVX'
      cause: platform-too-old
      sure: undecided
      say: the report speaks of a processor without the AVX instructions that many builds use
      fix: *without_avx
      settle: *check
    - when: driver > good_driver
      sees: ['(?<good_driver>%driver%),?\h(?:driver\h|everything\h|it\h)?(?:works|worked|(?:is|was)\h(?:fine|ok|good|clean|stable)|showed\hnone|had\hno)\b', '(?<!not\h|n.t\h)\b(?:works|worked|fine)\h(?:\w{1,10}\h)?(?:on|with|under)\h(?:the\h)?(?:driver\h)?(?<good_driver>%driver%)', '\b(?:on|with)\h(?:the\h)?driver\h(?<good_driver>%driver%)(?:\.xx?)?,?\h(?:it|everything|all)\h(?:(?!\hnot)[\w\h]){0,30}?(?:work(?:s|ed)|fine|normally)']
      cause: driver-too-new
      sure: undecided
      say: "it works with driver {good_driver}, and fails with {driver}"
      fix: "first try this: upgrade the program, or stay on driver {good_driver}"
      settle: *check
    - sees: ['\bXid\h?(?:error\h)?\d', '\bECC\h(?:\w{1,16}\h)?errors?\b(?!\h?:?$|\h?:\h?0)', '\|\h?ERR!', 'overheat', 'overclock%line%(?:glitch|artifact|black|crash)', 'GPUs?\b[\w\h,]{0,30}\b(?:is|gets?)\h(?:sometimes\h)?lost', 'power\h(?:cuts|goes|shuts)\h(?:off|out|down)', '(?:%machine%|computer)\h(?:\w{1,12}\h)?(?:reboots|restarts|resets|(?:shuts|turns|powers|switches)\h(?:itself\h)?(?:off|down))', '(?:Malformed|Bad)\hTLP', '\breseat', 'monitors?\hloses?\h(?:input|signal)', 'hardware\h(?:issue|fault|error|failure|problem)', 'PCIe\hBus\hError', 'row.remap\w{0,5}\h(?:fail|error)']
      cause: hardware-fault
      sure: undecided
      say: the report speaks of a fault in the GPU itself
      candidates:
        - hardware-fault: it happens with different programs, on this GPU alone
        - driver-broken: it began with an update of the driver
      settle: &smoke envresolve check --smoke=full
    - when: image_l4t != device_l4t
      sees: '%trouble%'
      cause: package-mismatch
      sure: undecided
      say: "the image is made for L4T {image_l4t}, and this device has L4T {device_l4t}"
      fix: "first try this: take the image whose tag names r{device_l4t}"
      settle: *check
    - when: after_suspend
      sees: '%trouble%'
      cause: driver-broken
      sure: undecided
      say: after a suspend, the driver's nvidia_uvm often no longer works
      fix: "first try this: {restart_driver}"
      settle: envresolve host
    - sees: '%absent%%near%nvidia-container-(?:cli|toolkit)'
      cause: library-missing
      sure: undecided
      say: a part of NVIDIA's container toolkit cannot be found
      fix: "first try this: install nvidia-container-toolkit again, and restart the engine"
      settle: envresolve host
    - when: isolated
      sees: ['lib(?:cuda|nvidia-ml)\.so%near%%absent%', '%absent%%near%lib(?:cuda|nvidia-ml)\.so', 'nvidia-smi:?\h%near%%absent%']
      cause: gpu-not-visible
      sure: undecided
      say: a part of the driver cannot be found, as where no GPU was passed in
      fix: "first try this: {give_gpu}"
      settle: envresolve host
    - sees: ['(?:Pascal|Volta|Turing|Ampere|Hopper|\bsm_?\d\d)%near%(?:or\h(?:newer|higher|later|above)|及以上)', 'only\h(?:enabled|supported|available)\h(?:for|on)\h(?:Volta|Turing|Ampere|Hopper)', 'hardware\hwith\h\w{2,8}\hsupport']
      cause: arch-too-old
      sure: undecided
      say: "the error asks for a newer GPU[[ than {gpu}]]"
      fix: "first try this: turn that feature off, or take an older release"
      settle: *check
    - when: [capability >= 8.0, cuda < 11]
      sees: ['\bhang|stall|stuck|\bblocks\b|\bnan\b', '%trouble%']
      cause: arch-too-new
      sure: undecided
      say: "CUDA {cuda} is older than {gpu}: the start takes many minutes, and its cuDNN then gives wrong results"
      fix: "first try this: use a release built with CUDA {gpu_first_cuda} or newer"
      settle: *check
    - sees: '(?:capability|CC)\h(?:version\h)?(?:>=|of\hat\hleast)\h?\d\.\d'
      when: capability < 6.0
      cause: arch-too-old
      sure: undecided
      say: "the program asks for a capability that {gpu} may not have"
      fix: "first try this: take an older release, or use a newer GPU"
      settle: *check
    - when: capability >= 7.5
      sees: &architecture ['%architecture%%near%(?:%unfit%|not\hdefined|invalid|unknown|required)', '(?:%unfit%|invalid|unknown|wrong|rejects|only\henabled)%near%%architecture%']
      cause: arch-too-new
      sure: undecided
      say: "the error speaks of a GPU's architecture, so the code may have been built without that of {gpu}"
      fix: "first try this: take a newer build, or build it for capability {capability} with CUDA {gpu_first_cuda} or newer"
      candidates: &architectures
        - arch-too-new: the GPU is newer than the code or its compiler
        - arch-too-old: the code needs a newer GPU
      settle: *check
    - when: capability
      sees: *architecture
      cause: arch-too-old
      sure: undecided
      say: "the error speaks of a GPU's architecture, and many builds have dropped {gpu}"
      fix: "first try this: take an older build, or build it for capability {oldest_capability}"
      candidates: *architectures
      settle: *check
    - when: "!gpu"
      sees: ['(?:compute\hcapabilit|\bsm_?\d\d\b)%near%(?:%unfit%|at\hleast|minimum)', '(?:%unfit%|at\hleast|minimum)%near%(?:compute\hcapabilit|\bsm_?\d\d\b)']
      cause: arch-too-old
      sure: undecided
      say: the error speaks of a GPU's architecture, and the report does not tell which GPU this is
      candidates: *architectures
      settle: *check
    - sees: ['(?:roll\w{0,3}\hback|downgrad\w{1,3}|go\w{0,3}\hback|退回|降级)%near%(?:driver|驱动|\b[45]\d\d\b)%near%(?:work|fix|fine|好)', 'work(?:s|ed)\h(?:fine\h)?(?:with|on)\h(?:\w{1,3}\h)?(?:earlier|older|previous)\h(?:\w{1,8}\h)?drivers?']
      cause: driver-too-new
      sure: undecided
      say: it works with an older driver, so the program may be older than this one, or the GPU dropped from it
      fix: "first try this: upgrade the program, or stay on the driver that works"
      settle: *check
    - sees: ['\bcpuonly\b', 'py[\d.]{3,5}_cpu_\d', '(?:jaxlib|tensorflow|pytorch)[\h-][\d.]{3,10}[\h-]cpu_', 'FP16\his\hnot\hsupported\hon\hCPU', 'providers%line%Azure%q%\hand\h%q%CPU', 'version\.cuda\W{1,3}(?:\w{2,8}\h)?None', 'is_built_with_cuda%gives%False', '(?:compile|build)\hwith\h(?:GPU|CUDA)\hto', 'providers%near%\[(?:%q%Azure\w{17}%q%,\h?)?%q%CPUExecutionProvider%q%\]', 'providers:\s[^\n\[]{0,8}\[%q%Azure\w{17}%q%,\h?%q%CPUExecutionProvider%q%\]', 'CUDAExecutionProvider%near%(?:vanish|disappear|missing|gone)', 'get_num_gpus%gives%0\b']
      cause: cpu-only-build
      sure: undecided
      say: the report shows a build without code for GPUs
      fix: "first try this: remove it, and install the program's build for GPUs"
      settle: *check
    - when: [onnxruntime, onnxruntime-gpu]
      cause: cpu-only-build
      sure: undecided
      say: onnxruntime and onnxruntime-gpu write the same files, so the build without CUDA may be the one that is imported
      fix: "first try this: {pip} uninstall -y onnxruntime onnxruntime-gpu, and then: {pip} install onnxruntime-gpu"
      settle: *check
    - sees: '%start%(?<listed>paddlepaddle|onnxruntime|faiss-cpu|tensorflow-cpu)%is%%version%'
      lacks: '(?:paddlepaddle|onnxruntime|faiss)[_-]gpu|%exception%'
      when: capability
      cause: cpu-only-build
      sure: undecided
      say: "{listed} is the package's build for CPUs, and the report names none for GPUs"
      fix: "first try this: uninstall {listed}, and install its build for GPUs"
      settle: *check
    - when: windows
      sees: 'install%near%\b(?<linux_only>cu(?:df|ml|graph|vs)|rapids|nvidia-tensorflow|nccl|vllm|sglang)\b'
      cause: platform-mismatch
      sure: undecided
      say: "{linux_only} is published only for Linux"
      fix: "first try this: install it under WSL2"
      settle: *check
    - sees: &no_release ['from\hversions:', '%not%\hfind\h(?:any|a)\hversion', 'no\hversion\hsatisfies', '%not%\hfind\ha\hwheel', 'not\ha\hsupported\hwheel', 'wheel\his\hnot\hsupported']
      when: lacks_wheels
      cause: platform-mismatch
      sure: undecided
      say: the installer finds no release, and many GPU packages have none for this system
      settle: &suggest envresolve suggest, with the requirement
    - sees: *no_release
      cause: python-mismatch
      sure: undecided
      say: "the installer finds no release that suits this Python[[, {python},]] and this system"
      settle: *suggest
    - sees: '(?:asks?\hfor|requires?|needs?|wants)\hglibc[\h_]?(?:>=\h?)?2\.\d\d'
      cause: platform-too-old
      sure: undecided
      say: the report speaks of a glibc that a build needs
      fix: "first try this: take an older release or a conda-forge build, or use a container"
      settle: *check
    - sees: ['\bPTX%near%(?:%unfit%|version)', '%unfit%%near%PTX']
      cause: ptx-too-new
      sure: undecided
      say: the error speaks of the version of PTX, which the driver must compile
      fix: "first try this: {update_driver}, or install a build for an older CUDA"
      settle: *check
    - sees: ['\bdrivers?\b%near%mismatch', '%driver_part%%near%(?:%trouble%|missing|block)', '%trouble%%near%%driver_part%', 'fabric.?manager']
      cause: driver-broken
      sure: undecided
      say: the report speaks of a part of the driver that is not in order
      fix: ["first try this: {repair_driver}", "first try this: reboot, and see that nvidia-smi works"]
      settle: envresolve host
    - sees: ['\bdrivers?\b%near%(?:%unfit%|insufficient|or\h(?:newer|later|higher)|upgrade|newer)', '(?:%unfit%|insufficient|newer|minimum|requires?|(?:update|upgrade)\hyour)[\w\h]{0,24}\hdrivers?\b']
      cause: driver-too-old
      sure: undecided
      say: "the error speaks of the driver's version[[, which is {driver}]]"
      fix: "first try this: {update_driver}"
      candidates:
        - driver-too-old: the build is for a newer CUDA than the driver's
        - driver-broken: the driver's parts are of different versions
        - driver-too-new: the program is older than the driver, and refuses it
      settle: *check
    - sees: ['(?:%not%\h|failed\h)alloc', 'alloc\w{0,6}\h(?:failed|failure|error)', 'failed\hin%near%alloc', '(?:not\henough|insufficient|too\hlittle|out\hof)\h(?:\w{1,8}\h){0,2}(?:memory|VRAM)', '\bOOMs?\b', 'Tried\hto\hallocate', '爆显存|显存不[足够]', '\[Errno\h(?:12|28)\]']
      cause: not-compatibility
      sure: undecided
      say: the error speaks of memory that could not be had
      fix: "first try this: use a smaller batch or model"
      settle: *smoke
    - sees: ['may\hbe\hhidden\hby', '(?:multiple|two|duplicate|conflicting)\h(?:copies|versions|installations)\hof']
      cause: library-shadowed
      sure: undecided
      say: the error speaks of two copies of one library
      fix: "first try this: {drop_other_copy}"
      settle: *check
    - sees: ['(?:symbol|entry\hpoint)%near%%absent%', '(?:%absent%|unresolved|undefined)%near%(?:symbol|reference\hto)']
      cause: abi-mismatch
      sure: undecided
      say: the error speaks of a function that a library lacks
      candidates:
        - abi-mismatch: a module was built against another version of that library
        - library-shadowed: another copy of that library is found first
        - library-missing: the library is not there at all
      settle: *check
    - sees: ['%absent%%near%%program_part%', '%program_part%%near%%absent%']
      cause: library-missing
      sure: undecided
      say: the error speaks of a library, a header or a tool that cannot be found
      fix: "first try this: install the package that holds it, and put its folder on {library_path}"
      candidates:
        - library-missing: it is not installed, or not where it is looked for
        - package-mismatch: another version of it is installed
      settle: *check
    - sees: '%trouble%%near%(?<library>%cuda_library%\w{0,30}(?:\.so\.\d{1,2}|\.dll))\b(?![(:+\]])'
      cause: library-missing
      sure: undecided
      say: "the error speaks of {library}, which may not be installed"
      fix: "first try this: install it, or take a build for the CUDA that you have"
      settle: *check
    - sees: ['ncclShm', '/dev/shm', 'invalid (?:resource handle|device context)', '\bOnly\h[\w\h-]{1,30}\h(?:is|are)\hsupported', 'ncclInvalidArgument', 'INVALID_ARGUMENT|InvalidArgument\b|API\hUsage\hError', '\bshapes?\b%near%(?:expected|found|match|broadcast)', '(?:expected|unexpected)%near%\b(?:shape|dtype|data\htype)', 'must\hbe\h(?:divisible|a\hmultiple|positive|contiguous)', 'incompatible\hfunction\harguments', 'two\hdevices', 'only\hsupports%near%up\hto\h\d']
      cause: not-compatibility
      sure: undecided
      say: the error speaks of how the program uses the GPU or its shared memory, and not of a build
      settle: *smoke
    - sees: ['fails?\h(?:on|under|with)\hpython\h?3\.\d{1,2}\b(?=%gap%\b3\.\d{1,2}\b%near%(?:works|installs|fine))', 'python\h?v?[23]\.\d%near%%unfit%', '%unfit%%near%python\h?(?:version|[23]\.\d)']
      cause: python-mismatch
      sure: undecided
      say: "the error speaks of Python's version[[, which is {python}]]"
      settle: *check
    - sees: ['(?:version|\d\.\d)%near%%unfit%(?!%near%back\hto\hCPU)', '%unfit%%near%(?:version|\d\.\d)', '(?:compiled|built)%near%(?:different|another)%near%version', '(?:requires?|needs?|expected|(?:compiled|built)\hagainst)%near%\d[.,]\h?\d%near%(?:but|found|got|have|detected|installed)\b', '\b%gpu_software%\his\h\d[\d.]{1,6},?\h(?:and\h)?not\h\d']
      cause: package-mismatch
      sure: undecided
      say: the error speaks of versions that do not go together
      fix: "first try this: install the version that it asks for, or a release of that program which goes with yours"
      settle: *check
    - when: [amd, "!capability"]
      sees: '%not%%near%(?:cuda|nvidia)|(?:requires?|only)%near%(?:cuda|nvidia)'
      lacks: '\brocm|\bhip'
      cause: platform-mismatch
      sure: undecided
      say: the program asks for CUDA, and the GPU is AMD's
      fix: "first try this: install the ROCm build of the package in its place"
      settle: *check
    - sees: &no_gpu ['(?:\bno|%not%\h(?:\w{1,8}\h)?(?:find|detect|see|use|access|recogni[sz]e))\h(?:[\w-]{1,12}\h){0,3}(?:GPUs?|nvidia-smi|(?:CUDA|OpenCL|HIP)[\w\h-]{0,10}devices?)\b', '\bGPUs?\b[\w\h]{0,20}%not%\h(?:be\w{0,3}\h)?(?:found|detected|visible|available|accessible|used)', '(?:找不到|检测不到|识别不到|用不了|无法使用)\h?(?:显卡|GPU)', '(?:显卡|GPU)[^\n]{0,12}用不[上了]', '(?:fall\w{0,3}\hback\hto|only\h(?:uses?|runs?\hon)|runs?\h(?:only|entirely)\hon)\h(?:the\h)?CPU']
      when: isolated
      cause: gpu-not-visible
      sure: undecided
      say: the program finds no GPU, and the report does not tell why
      fix: "first try this: {give_gpu}"
      candidates: &no_gpu_causes
        - gpu-not-visible: the job, the container or the process was given no GPU
        - cpu-only-build: the installed build has no code for GPUs
        - library-missing: the CUDA libraries that it opens are absent
        - driver-broken: the driver is absent or does not start
      settle: *check
    - sees: *no_gpu
      cause: cpu-only-build
      sure: undecided
      say: the program finds no GPU, and the report does not tell why
      fix: "first try this: if nvidia-smi lists the GPU, install the program's build for GPUs"
      candidates: *no_gpu_causes
      settle: *check
    - sees: ['(?:%not%\h|error\h|failed\h)(?:compil|build)\w{0,4}%near%(?:kernel|shader|\bPTX)', '(?:kernel|shader|\bJIT)%near%(?:compil|build)\w{0,6}\h(?:fail|error)', '(?<!@)(?:\bJIT|NVRTC)\b%near%%trouble%', 'Compiling\h\w{1,8}\hkernel%gap%%trouble%']
      cause: jit-failure
      sure: undecided
      say: the error speaks of a kernel that failed to compile; the compiler's own lines say why
      settle: *smoke
    - sees: ['(?:is|are|becomes?|became|to|contains?|got|found|detected)\hNaNs?\b', '\bNaNs?\h(?:loss|detected|encountered|values)']
      cause: not-compatibility
      sure: undecided
      say: the numbers went wrong, which mostly comes from the data, the settings or too low a precision
      settle: *smoke
    - sees: ['(?:NCCL|all.?reduce|\bDDP\b|tensor.parallel)%near%(?:\bhang|stuck|freez|stall|deadlock|time[ds]?\h?out)', '(?:\bhang|stuck|freez|stall|deadlock)%near%(?:NCCL|all.?reduce)', '(?:several|multi\w{0,4}|more|\d)[\h-]GPUs?\b%near%(?:\bhang|stuck|freez)', 'NCCL_(?:P2P|IB)_DISABLE=1', 'NCCL\hWARN']
      cause: not-compatibility
      sure: undecided
      say: the GPUs do not reach each other, which mostly lies in the network or in the PCIe bus's settings
      fix: "first try this: NCCL_P2P_DISABLE=1; if that helps, turn off ACS or the IOMMU"
      settle: *smoke
    - sees: '(?:spconv|cumm|pcdet)[\s\S]{0,2000}?Floating.point.exception|Floating.point.exception[\s\S]{0,2000}?(?:spconv|cumm|pcdet)'
      cause: abi-mismatch
      sure: undecided
      say: spconv dies in this way beside a NumPy or a torch that it was not built for
      fix: 'first try this: {pip} install "numpy<2", and the spconv for your CUDA'
      settle: *check
    - when: toolkit_cuda
      sees: ['(?:compil|build)\w{0,5}\h%near%%trouble%', '\.(?:cu|cuh|h|hpp|cpp)[(:]\d{1,6}%near%error']
      cause: package-mismatch
      sure: undecided
      say: "a build with CUDA {toolkit_cuda} fails, mostly since the source or the C++ compiler is of another age"
      fix: "first try this: use the CUDA that the project names[[, and gcc {cuda_newest_gcc} at the newest]]"
      settle: *check
    - when: [driver_cuda >= 13, cuda.major < driver_cuda.major]
      sees: ['access violation', 'Segmentation fault']
      cause: driver-too-new
      sure: undecided
      say: "a program from before CUDA {driver_cuda.major} crashes on driver {driver}"
      fix: "first try this: upgrade the package that crashes"
      settle: *smoke
    - when: new_driver
      sees: ['error\b', 'fail', 'crash', 'fatal', 'freez|froze', '\bhang', '\bon\h(?:the\h)?CPU']
      cause: driver-too-new
      sure: undecided
      say: it has failed since the driver was updated
      fix: "first try this: reboot; then upgrade the program, or go back to the driver that worked"
      candidates:
        - driver-too-new: the program cannot work with this driver
        - driver-broken: the new driver is not loaded, or not whole
      settle: *check
    - sees: 'cuda%line%\bunknown\herror'
      when: "!isolated"
      cause: driver-broken
      sure: undecided
      say: CUDA gives no reason, as when the driver is not in order after an update or a suspend
      fix: "first try this: {restart_driver}"
      settle: envresolve host
    - sees: ['Permission\hdenied', '\bis\hread-only', '%not%\hhave\hpermission', '40[134]\h(?:Unauthorized|Forbidden|Not\hFound)', 'timed\hout', 'Connection\hrefused', '\b40[134]\hClient\hError', 'Max\hretries\hexceeded', 'handshake\htimeout', '(?:file|model)%near%(?:corrupt|incomplete)', 'Protobuf\hparsing\hfailed', 'NO_PUBKEY', 'sbatch:\herror']
      lacks: '/dev/(?:nvidia|dri|kfd)'
      cause: not-compatibility
      sure: undecided
      say: the error speaks of permissions, the network, a download or the scheduler, and not of a build
      settle: *smoke
    - sees: '%exception%'
      lacks: ['%gpu_software%', 'DLL|\.so\b|symbol|No module named|cannot import']
      cause: not-compatibility
      sure: undecided
      say: this is not an error that envresolve knows, and nothing in the report speaks of the GPU or its software
      settle: *smoke
