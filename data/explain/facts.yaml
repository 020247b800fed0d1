# How facts are read from a report. Each named group of a pattern states the fact of that name. Patterns run in order,
# and the first value found is trusted most, so the output of tools comes before prose. terms.yaml describes the syntax.
#
#   gpu, capability     one of NVIDIA's GPUs; maybe_gpu, series and generation count only if no other is named
#   amd_gpu             one of AMD's, by its name or its target
#   package, version    a package (the subject if none is named) with its conda_build, or a list of each
#   *_cuda              a CUDA version: the driver's, the subject's build, the machine's toolkit, or some that prose names
#   *_targets           a printed list of architectures: the subject's build's, or that of the package in `extension`
#   build_is_cpu        the subject's build has no CUDA
#   names_subject       the report speaks of the subject, even if it gives no version
#   any other name      kept as text, for signatures to test and quote

# The package that a bare version and the facts named build_* are about, with a command that shows which copy is imported,
# and the companions that applications install with it.
subject:
  package: torch
  show_import: python -c "import torch; print(torch.__file__, torch.version.cuda)"
  companions: [torchvision, torchaudio]
aliases: {pytorch: torch, tf: tensorflow, tf-nightly: tensorflow, pytorch-gpu: torch}
gpus_without_numbers: [xp, x, v, rtx, black, z, pascal, nano, nx, xavier, orin, thor, spark, nvgpu]

patterns:
  # GPUs
  - '(?<gpu>(?:NVIDIA|GeForce|Tesla|Quadro|TITAN|RTX|A\d\d)%gpu_words%) with CUDA capability sm_(?<capability>\d{2,3})'
  - 'with CUDA capability sm_(?<capability>\d{2,3})'
  - 'Found GPU\d{1,2} (?<gpu>[^\n]{0,60}?) which is of (?:cuda|compute) capability (?:\(CC\))? (?<capability>\d{1,2}\.\d)'
  - 'name: (?<gpu>[^\n,]{3,60}), pci bus id: [\w:.]{1,20}, compute capability: (?<capability>\d{1,2}\.\d)'
  - 'name: (?<gpu>[^\n,]{3,60}?) (?:computeCapability|major): (?<capability>\d{1,2}(?:\.| minor: )\d)'
  - 'Device \d{1,2}: (?<gpu>[^\n,]{3,60}), compute capability (?<capability>\d{1,2}\.\d)'
  - '^(?<gpu>[\w\h-]{3,50}), (?<capability>\d{1,2}\.\d), (?<driver>%driver%)'
  - '^(?<gpu>(?:NVIDIA|Tesla|Quadro|GeForce)[\w\h-]{3,50}), (?<driver>\d{3}\.\d{2,3}(?:\.\d\d)?)\b'
  - '^\|\h\d{1,2}\h(?<gpu>[a-z][^|\n]{2,40}?)\h(?:On|Off|WDDM|TCC)\h\|'
  - '(?<several_gpus>\bGPU\h?1\b|^\|\h1\h[a-z]|same (?:machine|box|node|server|host))'
  - '(?:(?<![a-z])|(?<=\dx))(?<gpu>(?:GeForce|Quadro|Tesla|TITAN|Jetson|DGX|RTX|GTX)(?=[\h\d_-]|X)(?:(?!\h(?:and|or|vs|to|et|und|y)\h)[\w\h-]){1,32})'
  - 'NVIDIA\h(?<gpu>[a-z]{1,2}\d{1,4}[\w\h-]{0,24})'
  - '(?<![a-z\d])(?<gpu>(?:GT|MX)\h?\d{3,4}M?)\b'
  - '(?:(?<![a-z\d.])|(?<=\dx))(?<gpu>(?:[AHV]100S?|[AH]800|H200|G[HB][23]00|B[23]00|GB10|P100|L40S?|A10G|K80|K[24]0[cm]|A[2456]000|A4500))(?![a-z\d]|\.\d)'
  - '(?:(?<![\w./:-])|(?<=\dx))(?<gpu>(?-i:T4|L4|L20|A10|A16|A30|A40|H20|P40|M[46]0|K[24]0|Orin|Xavier))(?![\w:]|\.\d|-\d{4})'
  - 'NVIDIA\h(?<gpu>Thor|Tegra\hX\d)\b'
  - '(?<![\w.:/=-])(?<maybe_gpu>%geforce_number%|[79][5-8]0)\h?(?:ti|super)\b'
  - '(?:\b(?:gpus?|gpu\h(?:type|model|name)|card|carte|karte|tarjeta|placa|my|an?|on|une?|una|einer?|nvidia(?:\hRX)?|\dx)|显卡|卡|机器|グラボ|видеокарта)%is%(?<maybe_gpu>%geforce_number%)(?:[sDM]\b|(?![\w]|[.:]\d))'
  - '(?<![\w.:/=-])(?<maybe_gpu>%geforce_number%)\h?(?:gpu|card|laptop|[RG]TX|显卡|上)'
  - '(?:compatible with|GPU has|device has|GPU is|has a|your \w{1,8} has|current) (?:compute|cuda)? capability:? (?:is)? \(?(?<capability>\d{1,2}(?:\.|, )\d)'
  - 'get_device_capability\([^\n)]{0,12}\)\)?\s{1,3}\((?<capability>\d{1,2}, \d)\)'
  - '(?:\(|, |^|\bwith )compute capability:? (?<capability>\d{1,2}\.\d)(?:[,)]|$)'
  - '\(sm_?(?<capability>\d{2,3})\)'
  - '\bSM:?\h(?<capability>0x[3-9a-f]0\d)\b'
  - '--gpu-name[=\h]sm_(?<capability>\d{2,3})'
  - 'Value %q%sm_(?<capability>\d{2,3})a?%q% is not defined'
  - '(?:current GPU is|Current capability:|capability in your current machine is|Target GPU SM|expecting compute|compatible with CUDA arch|extension for compute capability|(?:card|GPU|machine) has compute capability)\h(?<capability>\d{1,2}\.?\d{1,2})\b'
  - '(?:gpu\.product=)(?<gpu>[\w-]{3,40})'
  - '^(?<maybe_gpu>%geforce_number%),\h(?:driver|cuda|torch)'
  - '\b(?:laptop|gpu|card)\h(?<maybe_gpu>%geforce_number%)\b'
  - '(?:cuda|cudnn|ubuntu|driver|torch)[^\n]{0,80}[,+]\h?(?<maybe_gpu>%geforce_number%)(?:,|$)'
  - '(?:card|GPU|device)\h(?:is|has|with)(?:\h(?:of|an?|only))?\h(?:compute|CUDA)\hcapability(?:\hof)?\h(?<capability>\d{1,2}\.\d)\b(?!\hor\h|\+)'
  - '\b[RG]TX\h?(?<maybe_gpu>%geforce_number%)\b'
  - '\bRTX\h?(?<series>[2-5]0)(?:xx|00\hseries)?(?![\w.])(?!\h(?:or|and)\h(?:newer|later|above))'
  - '\b(?<series>[2-5]0)(?:xx\b|[\h-]series\b|系)'
  # A list of generations tells what a program supports.
  - '(?<!/|[a-z]-)\b(?:%generation%(?:(?:,|,?\hor|,?\hand)\h(?:%generation%|Ada)){1,6}(*SKIP)(*FAIL)|(?<generation>%generation%))\b(?!\h(?:GPUs\h)?(?:or|and)\h(?:newer|later|above)|\hVOC)'
  - '(?<amd_gpu>Radeon(?:\(TM\))?\h(?:RX|PRO|AI|VII|Instinct|\d{3,4}[MS]?\b)[\w\h]{0,16})'
  - '(?<![a-z\d])(?<amd_gpu>(?:RX\h?\d{3,4}[MS]?(?:\h?(?:XTX|XT|GRE))?|[5-9]\d\d0\h?(?:XTX|XT|GRE)|(?<=AMD\h)[67]\d[05]0[MS]|MI\d{2,3}[AX]?|W[67][89]00|R9700))\b'
  - '(?<!required\hAMDGPU\hISA\his\h|[,;]\h|[,;/''"_]|gfx\w{3}\h|gfx\w{4}\h|TARGETS=|ARCH=)(?<amd_gpu>%gfx%)\b(?![,;\h]{1,2}gfx|[''/-])'


  # The driver
  - 'driver (?:on your system is)? too old \(found (?:version)? (?<driver_cuda>\d{4,5})\)'
  - '(?:Driver|KMD) Version\h?: (?<driver>%driver%)\s{1,3}CUDA (?:UMD)? Version\h?: (?<driver_cuda>%number%)'
  - 'Driver Version\h?: (?<driver>%driver%)'
  - 'NVRM version: %line%Module%line%\h(?<driver>%driver%)'
  - 'GPU Firmware: (?<driver>%driver%)'
  - 'driver_version%gap%(?<![\d.])(?<driver>[3-7]\d\d\.\d{2,3}(?:\.\d\d)?)\b(?!\hW)'
  - 'supported by the NVIDIA (?<driver>%driver%) driver'
  - 'kernel reported version is: (?<driver>%driver%)'
  - 'driver.s CUDA version is (?<driver_cuda>%number%)'
  - 'CUDA Driver Version\h?[:=] (?<driver_cuda>\d{4,5}|%number%)'
  - '(?:drivers?|Game\h?Ready|pilote|treiber(?:version)?|controlador|sterownik|驱动(?:程序)?|驅動|ドライバ(?:ー)?|드라이버|драйвер(?:а)?)(?:\hnvidia)?(?:%is%|-)R?(?<driver>%driver%)'
  - '%start%R?(?<driver>%driver%)(?:\.xx?)?\h(?:nvidia\h|series\h)?driver'
  - 'NVIDIA-SMI (?<driver>%driver%)(?! (?:Driver|KMD))'
  - 'nvidia-smi (?:says|shows|reports):? CUDA%is%(?<driver_cuda>%number%)'
  - 'cudaDriverVersion (?<driver_cuda>\d{4,5})'
  - 'Driver API Version: (?<driver_cuda>%number%)'
  - 'CUDA Toolkit:? %number%, Driver:? (?<driver_cuda>%number%)'
  - '__cuda(?:==?|-)(?<driver_cuda>%number%)[=-]0'
  - '\bCUDA\h(?<driver_cuda>%number%)\hdriver'


  # Packages
  - '\(you have (?<version>[012]\.\d{1,2}\.\d[\w.+]{0,40})\)'
  - 'PyTorch version\h?: (?<version>%version%)'
  - 'torch\.__version__, torch\.version\.cuda%line%\n%q%(?<version>%version%)%q%,?\h%q%(?<build_cuda>%number%)'
  - 'Your installed torch==(?<version>%version%)'
  - '(?:\+|\x252B)cu\d{2,3}torch(?<wheel_torch>\d\.\d{1,2})(?![\d.]{0,4}andhigher)'
  - 'torch\.__version__\)?[\s''":=]{1,6}(?<version>%version%)'
  - '^Name: (?<package>%package%)\nVersion: (?<version>%version%)'
  - '^(?:\[conda\]\h|-\h)?(?<package>%package%)[\h=](?<version>%version%)[\h=](?<conda_build>(?:py\d|cpu|cuda|gpu)[\w.]{2,60})'
  - '^(?:\[(?:pip3?|conda)\]\h)?(?<package>%package%)(?:\h|==)(?<version>%version%)(?:$|\h(?:pypi|@|/))'
  - '(?<![\w-])(?<package>%package%)-(?<version>%version%)(?:-(?:cp|py)\d|\.dist-info|\h|$)'
  - '%start%(?<package>%package%(?:%and%%package%){1,4})%is%(?<version>%version%(?:%and%%version%){1,4})'
  - '%start%(?<!build |requires |require |needs |using Num|since |before |until |from |least )(?<package>%package%)%is%(?<version>%version%)(?![\w.]{0,3}x|\)\.\hPlease\hmake|\h(?:or|and)\h(?:newer|later|higher|above))'
  - '(?:^|\b(?:with|get|got|prints|shows|says)\h)%q%(?<version>[012]\.\d{1,2}\.\d(?:\.dev\d{8})?\+(?:cu\d{2,3}|cpu))%q%(?:$|[\h,.])'
  - '^%q%(?<version>[012]\.\d{1,2}\.\d)%q%\n%gap%current PyTorch install'

  # The CUDA of torch's build
  - 'CUDA used to build PyTorch\h?: (?<build_cuda>%number%)'
  - 'CUDA used to build PyTorch\h?: (?<build_is_cpu>None|Could not collect)'
  - 'torch\.version\.cuda\)?(?:[\s''":=]|is|->){1,8}(?:(?<build_cuda>%number%)|(?<build_is_cpu>None))'
  - '^(?:\[conda\]\h)?(?<build_is_cpu>cpuonly|pytorch-mutex\h1\.0\hcpu)\b'
  - 'PyTorch has CUDA Version=(?<build_cuda>%number%)'
  - 'version torch was compiled with (?<build_cuda>%number%)'
  - 'used to compile PyTorch \((?<build_cuda>%number%)\)'
  - 'pytorch-cuda[\h=]{1,2}(?<build_cuda>%number%)'
  - '%start%(?:py)?torch%is%%version%(?:[\h,(]|with|for|built|build|avec|mit|con){1,6}CUDA\h?(?<build_cuda>%number%)'
  - 'CUDA\h?(?<build_cuda>%number%)\h(?:build|package|wheel|variant)'
  - '(?:built|compiled)\h(?:on|with|for|against)\hCUDA\h?(?<build_cuda>%number%)'
  - '(?<![\w+.-])(?<build_cuda>cu\d{2,3})\b(?<!cu1\d)'
  - '(?<![\w+.-])cu(?<build_cuda>1\d\.\d)\b'

  # Printed architectures
  - 'install supports CUDA capabilities(?<build_targets>%sm_list%)'
  - 'get_arch_list\(\)\)?[\s:=>-]{0,6}(?:returns|gives|is|shows)?(?<build_targets>%sm_list%)'
  - '\[(?<build_targets>''sm_\d\d''%sm_list%)''\]'
  - '(?<extension>\w{2,30}) arch flags\h(?:%path%;\h)?(?<extension_targets>(?:(?:sm_\d{2,3}|\d{1,2}\.\d)[,\h]{0,2}){1,20})'
  - '(?:built|compiled)%line%TORCH_CUDA_ARCH_LIST=%q%(?<extension_targets>(?:\d{1,2}\.\da?(?:\+PTX)?[;\h]?){1,20})'
  - '(?:(?:compiled|built)\h(?:for|with)|installation\hwith|supported)(?:\h(?:the|cuda|gpu|compute|arch\w{0,10}|capabilit\w{1,3}|are|is)){0,4}:?\h\[?(?<extension_targets>(?:%q%(?:sm_?)?(?:[3-9]|1[0-2])\.?\d0?a?%q%[,;\h]{0,2}){2,20})(?![\w.]\d)'
  - '(?:-arch[=\h]|arch=(?=compute)|CUDA_ARCH(?:ITECTURES|_LIST|_BIN)\h?=\h?|CUDAARCHS=)%q%(?:sm_|compute_)?(?<first_built_major>[3-9]|1[0-2])\.?(?<first_built_minor>\d)(?!\d)'


  # Other CUDA versions
  - 'CUDA runtime version\h?: (?<toolkit_cuda>%number%)'
  - 'compilation tools, release (?<toolkit_cuda>%number%)'
  - 'The detected CUDA version \((?<toolkit_cuda>%number%)\)'
  - 'Installed CUDA version (?<toolkit_cuda>%number%) does not'
  - '(?:/cuda-|\\CUDA\\v)(?<toolkit_cuda>%number%)[/\\](?:bin|include|targets)'
  - '(?:nvcc|CUDA compiler|CUDA toolkit|system CUDA)(?:\h(?:says|shows|reports|-V|--version))?%is%(?:CUDA\h)?(?<toolkit_cuda>%number%)'
  - 'nvidia/cuda:(?<toolkit_cuda>%number%)'
  - 'CUDA/cuDNN version%is%(?<some_cuda>%number%)'
  - 'cuda(?:toolkit|-version)[\h=]{1,2}(?<some_cuda>%number%)'
  - '(?<![\w/])(?<!\d\h)CUDA%is%(?<some_cuda>%number%)'
  - 'cupy-(?<some_cuda>cuda\d{3})\b'
  - '(?<![\w/])CUDA\h?(?<some_cuda>(?:8|9|1[0-4])(?:\.\d)?)(?![\w.]\d|\w)'
  - '(?<![\w-])cuDNN%is%(?<cudnn>[5-9](?:\.\d{1,2}){0,2})\b'
  - 'nvidia-cudnn-cu\d\d(?:\h|==)(?<cudnn>%number%)'

  # Python and the system
  - 'Python version\h?: (?:python\h)?(?<python>[23]\.\d{1,2})'
  - '[/\\]python(?<python>[23]\.\d{1,2})[/\\](?:site|dist)- packages'
  - '(?<![\w/\\])Python%is%(?<python>[23]\.\d{1,2})'
  - '\bpy\h-(?<python>3\.\d{1,2})'
  - '-cp(?<python>[23]\d{1,2})-cp\d(?![\s\S]{0,1000}not\ha\hsupported\hwheel)'
  - '\\Python(?<python>3\d{1,2})\\'
  - 'glibc[\h=-]?(?<glibc>2\.\d{1,2})'
  - 'ldd \(%line%\) (?<glibc>2\.\d{1,2})'
  - '(?<arm>aarch64|\barm64\b|\bJetPack|\bJetson)'
  - '\b(?<rare_processor>armv[67]l|ppc64le|Power\h?[89]|riscv64|s390x|i686)\b'
  - '\b(?<old_processor>Xeon(?:\(R\))?\h(?:CPU\h)?(?:[EXLW][357]\d{3}|E[357]-\d{4}L?\h(?:v2|0))|i[357][\h-](?:[23]\d{3}[A-Z]{0,2}|[89]\d0)|Core(?:\(TM\))?\h?2\h(?:Duo|Quad)|Phenom|Athlon\hII|Opteron|Celeron|Pentium|FX-[468]\d{3}|(?:Sandy|Ivy)\h?Bridge|QEMU\hVirtual\hCPU|kvm64)\b'
  - '\b(?<musl>alpine|musl)\b'
  - '(?<jetson>\bJetPack|\bJetson|\bL4T\b|-tegra\b)'
  - '\w:(?:[\w.]{1,20}-){0,3}r(?<image_l4t>3\d)\.\d'
  - '(?:\bL4T\hR?|(?<![:\w-])r)(?<device_l4t>3\d)(?:\.\d|\h\(release)'
  - '(?<linux>\bLinux\b|/(?:site|dist)- packages/|Ubuntu|Debian|CentOS|Fedora)'
  - '(?<windows>\bWindows\b|\bwin\h?1[01]\b|win_amd64|\bwin-64\b|\bWDDM\b|PowerShell|\.dll\b|\.exe\b)'
  - '\b(?<old_windows>Win(?:dows)?\h?(?:7|8(?:\.1)?|XP|Server\h20(?:08|12|16)))\b'
  - '\b(?<virtual_machine>VMware|VirtualBox|vmwgfx)\b'
  - '(?<wsl>\bWSL)'
  - '(?<runs_on_linux>(?<![\w:])/(?:usr|opt|(?<home_on_linux>home)|root)/[\w./-]{0,200}(?:/(?:site|dist)-packages/|\.so\b)|\.so[\d.]{0,8}:\h|you.re\hon\hLinux)'
  - '(?<runs_on_windows>\b[A-Z]:\\[\w\x80-\xff]|\bon\hwin32\b|WinError|DLL\hload|you.re\hon\hWindows|\bMSC\hv\.|python_embedd?ed)'
  - '(?<mac>\bMacBook|\bmacOS\b|\bMac\hOS\h?X\b|\bMac\h(?:M\d|mini|Studio)|\bM[1-5]\hMac|Apple\h(?:Silicon|M\d)|macosx_\d|osx-arm64|/Library/Frameworks/|/opt/homebrew/|\b(?:on|my|Intel)\h(?:an?\h)?Mac\b)'
  - '(?<amd>hipError|HIP\herror|\+rocm\d|rocminfo|/opt/rocm|rocBLAS|MIOpen\(|\b%gfx%\b|\bHSA_|\bROCm[\h/-]?v?\d|/dev/kfd|ROCm\h(?:wheel|build|device)|(?<!NVIDIA/|NVIDIA\hor\h)\bAMD\h(?:card|GPU|graphics|Radeon\b(?![\w\h()]{0,16}Graphics)|\(ROCm|[5-9]\d[05]0[MS]\b)|\b(?:on|my|with|using)\hROCm\b|A卡|AMD显卡|\bRadeon\h(?:R[579]|HD)\h\d|(?:GPU|card)[\w\h]{0,30}(?::|\his)\h(?:an\h)?AMD\b|whl/rocm)'
  - '(?<integrated_beside>with\hRadeon(?:\h\w{3,5})?\hGraphics|\biGPU\b)'
  - '(?<kubernetes>kubernetes|kubectl|\bk[38]s\b|microk8s|\b(?-i:GKE|EKS|AKS)\b|openshift|device.plugin|gpu.operator)'
  - '(?<container>docker|podman|singularity|apptainer|enroot)'
  - '(?<container>container\b|kubernetes|\bk8s\b|\bpod\b)'
  - '(?<slurm>\bslurm|\bsbatch\b|\bsrun\b|login node)'
  - '(?<other_machine>\b(?:another|other|second|new|remote|two|both|(?:on|but)\hthe)\h(?:%machine%|gpu|card)|\b(?:but|and)\h(?:not|fails)\hon\b)'
  - '(?<hosted_notebook>\bColab\b|\bKaggle\b|"/content/)'
  - '(?<notebook>\bColab\b|\bKaggle\b|\bJupyter|<ipython-input|ipykernel_|^Cell\hIn\h?\[|^[!\x25]pip\h)'
  - '(?<command_prompt>^[A-Z]:\\[^\n>]{0,200}>|\.bat\b)'
  - '(?<embedded_python>\b[A-Z]:\\[\w\\.-]{0,150}python_embedd?ed)\b'
  - '(?<embedded_folder>python_embedd?ed)'
  - '(?<windows_venv>\b[A-Z]:\\[\w\\.-]{0,150}\\venv)\\(?:Lib|Scripts)\\'
  - '(?<image_application>ComfyUI)'

  # Settings and symptoms
  - 'CUDA_VISIBLE_DEVICES(?:%q%\])?\h?=\h?%q%(?<visible_devices>[\w,-]{0,60})'
  - 'LD_LIBRARY_PATH[\s=:"'']{1,4}(?:[^\s:]{0,200}:){0,30}?(?<foreign_folder>/[^\s:"'']{0,150}/stubs)\b'
  - 'LD_LIBRARY_PATH[\s=:"'']{1,4}(?:[^\s:]{0,200}:){0,30}?(?<foreign_folder>/[^\s:"'']{0,150}?(?:cuda|cudnn|nccl|hpc_sdk)[^\s:"'']{0,100})'
  - '(?<!unset )(?<forced_jit>CUDA_FORCE_(?:PTX_)?JIT)=%q%1'
  - '(?<disabled_jit>CUDA_DISABLE_(?:PTX_)?JIT)=%q%1'
  - '(?<routine_complaint>Unable to initialize backend %q%tpu)'
  - '(?:after|since|from|once)\h[\w\h]{0,30}(?<after_suspend>suspend|hibernat|\bsleep\b|\bslept\b|\bresumes\b|\bwak(?:es|ing)\b|standby)'
  - '\b(?:if|when|whenever)\h(?:I|we)\h(?<after_suspend>suspend|hibernate)\b'
  - '\b(?<after_suspend>suspend|hibernat)[^\n]{0,40}\b(?:wak|woke|resum)'
  - '(?:after|since)\h(?:I\h|we\h)?(?:updat|upgrad|mov|switch)\w{1,3}\h(?:[\w.]{1,10}\h){0,4}(?<new_driver>drivers?)\b'
  - '(?:updat|upgrad)ed\h(?:the|my|our)\h(?:\w{1,8}\h){0,2}(?<new_driver>drivers?)\b[^\n]{0,40}\b(?:after\hthat|since\hthen|and\hnow)\b'
  - 'since\h(?:I|we)\hinstalled\h(?:[\w'']{1,10}\h){0,2}(?:new|newest|latest)\h(?:\w{1,8}\h)?(?<new_driver>drivers?)\b'
  - '\b(?<new_driver>driver)\hwent\hfrom\h'
  - '\bFrom\h(?<new_driver>driver)\h%driver%\hon\b'
  - '(?<erratic>\bat\hrandom|\brandomly|intermittent|overclock|\+\d{2,4}\h?(?:MHz|core|mem)|\bERR!|\briser|\bXid\b|memtest|\bRMA\b|only\h(?:on\h)?one\h(?:card|GPU)\hof|(?:until|only|needs?|have\hto)\h[\w\h]{0,24}(?:reboot|power.cycle))'
  - '\b(?<own_cpp_runtime>PyQt[56]?|PySide[26]|Blender|QGIS)\b'
  - '(?<zluda>zluda)'
  - 'CUDA available\h?:?\h(?<cuda_works>True|Yes)'
  - 'is_available\(\)%gives%(?<cuda_works>True)'

  # The packages that are merely named. suspects.yaml tells whose error it is.
  - '-packages[/\\](?<extension>%extension%)'
  - '(?<![\w-])(?<!\[pip3\]\h|\[conda\]\h)(?<extension>%extension%)(?![a-z])'
  - '-packages[/\\](?<framework>jax|tensorflow|cupy|torch)[/\\]'
  - '(?<![a-z])(?<framework>jax|tensorflow|cupy|torch)(?![a-z])'
  - '(?<names_subject>torch)'
  - 'Py(?<framework>Torch)'
  - '(?<companion>torchvision|torchaudio)'
