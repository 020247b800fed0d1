# An installer finds nothing that it can install. docs/signatures.md describes the fields.

- id: wheel-for-other-system
  match:
    - '-(?<wheel_tag>(?:cp|py)(?<wheel_major>\d)(?<wheel_minor>\d{0,2}))-(?<wheel_abi>\w{1,12})-(?<wheel_platform>[\w.]{1,100})\.whl is not a supported wheel'
    - is not a supported wheel on this platform
    - 'incompatible with the current platform'
    - 'dependency is incompatible with the current'
  weight: 6
  source: messages of pip and uv
  cases:
    - sees: '\h\(\d{1,2}\)\.whl'
      cause: not-compatibility
      sure: likely
      say: the file's name ends in the number of a second download, which pip takes for a part of the system's tag
      fix: give it back the name that it was published with
    - &on_mac
      when: mac
      sees: '(?:requirement|found for|candidates for|Distribution|Because|provides|^-|^ERROR:|are\hincompatible\n)%line%(?:nvidia|cuda|\+cu\d|triton|xformers|flash.attn|bitsandbytes|[_-]gpu\b|linux_|win_amd)'
      cause: platform-mismatch
      sure: likely
      say: that build is made for Linux or Windows, and not for a Mac
      fix: "{keep_framework}"
    - sees: 'compatible with (?<made_for>\w{3,10})%line%but you.re on (?<running_on>\w{3,10})'
      lacks: 'compatible with (?:C?Python|Linux%line%on Linux)'
      cause: platform-mismatch
      say: "the wheel is made for {made_for}, and this is {running_on}"
      fix: &wheel_for_system "take a wheel that is built for this system[[, for Python {python}]][[ and torch {torch}]], or build the package from source"
    - when: [windows, wheel_platform ~ *linux*]
      cause: platform-mismatch
      say: the wheel is made for Linux, and this is Windows
      fix: *wheel_for_system
    - when: [linux, "!windows", wheel_platform ~ win*]
      cause: platform-mismatch
      say: the wheel is made for Windows, and this is Linux
      fix: *wheel_for_system
    - when: [arm, wheel_platform ~ *x86_64]
      cause: platform-mismatch
      say: the wheel is made for x86-64, and this is an Arm machine
      fix: *wheel_for_system
    - when: [wheel_minor != python_minor, wheel_abi ~ cp*]
      cause: python-mismatch
      say: "the wheel is made for Python {wheel_major}.{wheel_minor}, and this is Python {python}"
      fix: "take the wheel that has cp{python_major}{python_minor} in its name in place of {wheel_tag}, or use Python {wheel_major}.{wheel_minor}"
    - when: [wheel_minor == python_minor, wheel_platform ~ manylinux1_*]
      cause: python-mismatch
      sure: likely
      say: "nearly every Linux takes {wheel_platform}, so pip belongs to another Python, or to one without the ABI {wheel_abi}"
      fix: "take the wheel whose name has a tag that `{pip} debug --verbose` lists"
    - when: [wheel_minor == python_minor, wheel_platform ~ manylinux*]
      cause: platform-too-old
      sure: likely
      say: "the wheel suits Python {python}, so this system's glibc or pip is older than {wheel_platform} needs"
      fix: upgrade pip; if that is not enough, use a container, a conda-forge build or an older release
    - when: [windows, wheel_platform ~ win_amd64, wheel_minor == python_minor]
      cause: python-mismatch
      sure: likely
      say: "the wheel suits Python {python} on Windows, so pip belongs to another Python, or to one of 32 bits"
      fix: "see which it is with `{pip} --version`, and take the wheel for that one"
    - when: [wheel_minor == python_minor, wheel_platform ~ linux_x86_64, "!mac", "!rare_processor"]
      cause: python-mismatch
      sure: likely
      say: &other_pip "the wheel suits Python {python} on this system, so pip belongs to another Python"
      fix: &own_pip "install it with `python -m pip`, without sudo; `pip --version` names the Python that pip belongs to"
    - when: [wheel_minor == python_minor, arm, wheel_platform ~ linux_aarch64]
      cause: python-mismatch
      sure: likely
      say: *other_pip
      fix: *own_pip
    - when: [wheel_minor == python_minor]
      cause: platform-mismatch
      sure: likely
      say: "the wheel suits Python {python}, so this system is not {wheel_platform}"
      fix: *wheel_for_system
  cause: python-mismatch
  sure: likely
  say: "the wheel is made for another Python or another system[[: for Python {wheel_major}.{wheel_minor} on {wheel_platform}]]"
  fix: "take the wheel whose name has a tag that `{pip} debug --verbose` lists"
  candidates:
    - python-mismatch: this is another Python than the wheel's
    - platform-mismatch: this is another system or processor

- id: no-wheel
  match:
    - 'satisfies the requirement (?<asked>%gpu_requirement%)'
    - 'No matching distribution found for (?<asked>%gpu_requirement%)'
    - 'Unable to find installation candidates for (?<asked>%gpu_requirement%)'
    - 'there is no version of (?<asked>%gpu_requirement%)'
    - 'requires a different Python'
    - 'no wheels with a matching (?:Python|platform)'
    - '(?<asked>%gpu_requirement%) has no usable wheels'
    - 'doesn.t have a source distribution or wheel for the current platform'
    - 'does not satisfy Python'
    - 'is not compatible with some of the required packages Python requirement'
    - 'Didn.t find wheel for'
    - 'incompatible with the existing python installation'
    - 'requires python\h?(?:>=|\[)%line%but none of the providers'
    - '(?:Dynamo|torch\.compile) is not supported on Python'
    - 'not yet supported for torch\.compile'
    - 'Cannot install on Python version'
    - 'only has wheels with the following Python'
  weight: 5
  source: messages of pip, uv, Poetry, conda and torch (recalled)
  cases:
    - sees: ['Retrying \(Retry', 'Could not fetch URL', 'CERTIFICATE_VERIFY_FAILED', 'ProxyError']
      cause: not-compatibility
      sure: likely
      say: the installer could not reach the index
      fix: check the network, the proxy and the certificates
    - sees: ['matching Python', 'different Python\b(?! version)', 'only has wheels with the following Python', 'existing python installation', 'supported (?:for torch\.compile|on Python)', 'on Python version', 'satisfy Python', 'Python requirement', 'requires python', 'Python (?:ABI|implementation) tag']
      cause: python-mismatch
      say: "that release is not built for this Python[[, {python}]]"
      otherwise: &python_of_release "use a Python that it has wheels for[[ ({culprit_pythons})]], or a release that is built for yours"
      suggest: reinstall
    - *on_mac
    - when: mac
      sees: 'wheel for the current platform|matching platform tag'
      cause: platform-mismatch
      sure: likely
      say: that release has no wheel for this Mac
      fix: choose an older release; many packages have stopped building for Intel's Macs
    - when: [glibc < 2.28]
      cause: platform-too-old
      sure: likely
      say: "newer wheels need glibc 2.28, and this system has {glibc}"
      suggest: reinstall
    - sees: ['CentOS (?:Linux)? (?:release)? [67]', 'RHEL 7', 'Amazon Linux 2\b', 'Ubuntu 1[68]\.04%gap%manylinux_2_28', '(?:matching platform tag|on Linux) \((?:e\.g\.,)? %q%manylinux_2_(?:1\d|2[0-7])']
      cause: platform-too-old
      sure: likely
      say: newer wheels need glibc 2.28, which this system predates
      fix: use a container (envresolve dockerfile), a conda-forge build or an older release
    - sees: '\b(?:CentOS|RHEL)\b(?!%near%\b(?:[89]|10)\b)'
      lacks: ['from versions: none', '\+cu\d']
      cause: platform-too-old
      sure: undecided
      say: newer wheels need glibc 2.28, which came with version 8 of this system
      fix: "first try this: take a release that the installer lists, a conda-forge build or a container"
      candidates:
        - platform-too-old: this is version 7 or older
        - python-mismatch: that release is not built for this Python
      settle: envresolve suggest, with the requirement
    - sees: ['only has wheels for the following platform', 'matching platform tag', '\bmusl|\bAlpine', '32.bit']
      cause: platform-mismatch
      sure: likely
      say: "that release has no wheel for this system[[, {windows}]]"
      fix: choose a release or an index that has one; if a lock file holds only another system's wheels, make it anew
    - when: windows
      sees: '(?:requirement|found for|candidates for|Distribution|Because) %q%(?<absent>triton|nvidia-(?:nccl|cufile|nvshmem|cusparselt)[\w-]{0,8}|jax-cuda[\w-]{1,12}|jaxlib(?===[\d.]{3,9}\+cuda)|vllm|faiss-gpu|cu(?:df|ml)[\w-]{0,8}|tensorflow-(?:text|io)[\w-]{0,16})'
      cause: platform-mismatch
      say: "{absent} is not published for Windows"
      fix: "use WSL2, or leave {absent} out; Triton has a port, triton-windows"
    - when: windows
      sees: 'Didn.t find wheel for'
      cause: platform-mismatch
      sure: likely
      say: NVIDIA's index has no wheel of this package for Windows
      fix: use WSL2
    - when: [linux, "!windows"]
      sees: '(?:requirement|found for|candidates for|Because) %q%(?<absent>[\w-]{1,30}-(?:windows|directml|macos|metal)|pywin32)\b'
      cause: platform-mismatch
      say: "{absent} is not published for Linux"
      fix: "leave {absent} out, or take the package that it stands in for"
    - when: rare_processor
      cause: platform-mismatch
      sure: likely
      say: "that release probably has no wheel for {rare_processor}"
      fix: build it from source, or take conda-forge's build if there is one
    - when: arm
      cause: platform-mismatch
      sure: likely
      say: that release probably has no wheel for Arm
      fix: ["{keep_framework}", "choose a release or an index that has wheels for aarch64, or build from source"]
    - sees: 'requirement \w{1,20}==(?<release>[\d.]{1,12})\+(?<variant>cu\d{2,3}|rocm[\d.]{1,8}) \(from versions:[^)]{0,1500}\b\k<release>[,)]'
      cause: package-mismatch
      sure: likely
      say: "the index that was asked has release {release}, but not its {variant} build, which only the project's own index has"
      otherwise: "add the project's index for {variant} with --extra-index-url"
      suggest: reinstall
    - sees: 'no version of \w{1,20}==[\d.]{1,12}\+(?<variant>cu\d{2,3}|rocm[\d.]{1,8}) and you require'
      cause: package-mismatch
      sure: undecided
      say: "only the project's own index has {variant} builds"
      fix: "first try this: name that index for this package"
      candidates:
        - package-mismatch: that index was not asked, or lacks this release
        - python-mismatch: it has no wheel for this Python
      settle: envresolve suggest, with the requirement
    - sees: 'no version of %gap%(?<asker>%package%)==\S{1,60} depends on'
      cause: package-mismatch
      sure: likely
      say: "{asker} pins a release that the indexes which were asked do not have"
      fix: "add the index that has it, or take another release of {asker}"
    - sees: 'has no usable wheels'
      cause: platform-mismatch
      sure: undecided
      say: that release has no wheel for this system and this Python, and the installer may not build it from source
      fix: "first try this: take a release that has a wheel, or allow the build"
      candidates:
        - platform-mismatch: it is not built for this system or processor
        - python-mismatch: it is not built for this Python
      settle: envresolve suggest, with the requirement
    - when: lacks_python
      cause: python-mismatch
      sure: likely
      say: "that release has no wheel for Python {lacks_python}"
      otherwise: *python_of_release
      suggest: reinstall
    - sees: '(?:requirement|found for) (?<absent>triton|nvidia-(?:nccl|cufile|nvshmem)[\w-]{0,8}|jax-cuda[\w-]{1,12})\b'
      lacks: 'from versions: \d'
      when: "!linux"
      cause: platform-mismatch
      sure: undecided
      say: "{absent} is published only for Linux, and the index has no release for this system"
      candidates:
        - platform-mismatch: this is Windows or a Mac
        - python-mismatch: this Python is too new for it
      settle: envresolve suggest, with the requirement
    - sees: ['nvidia-%line%\(from versions: 0\.0\.1\.dev\d\)', 'installation candidates for nvidia-']
      cause: platform-mismatch
      sure: undecided
      say: NVIDIA's libraries have no wheels for this system, which is then mostly Windows or a Mac
      fix: "first try this: use Linux or WSL2, or ask for these packages only with the marker sys_platform == 'linux'"
      candidates:
        - platform-mismatch: this is not Linux on x86-64
        - platform-too-old: its wheels need a newer glibc
      settle: envresolve suggest, with the requirement
    - sees: 'requirement %line%\(from versions: [^)\s]{1,30}\+(?<variant>rocm[\d.]{0,6}\d|cu\d{2,3})'
      lacks: '\b(?:Python\W{0,12}|py\h-|cp)3\.?1[2-9]\b'
      cause: package-mismatch
      sure: undecided
      say: "the index for {variant} has other releases, but not this one"
      fix: "first try this: take a release that the installer lists, or the index of another CUDA or ROCm"
      candidates:
        - package-mismatch: that release was never built for this variant, or was withdrawn
        - python-mismatch: it is not built for this Python
      settle: envresolve suggest, with the requirement
    - sees: 'from versions: none'
      lacks: '\b(?:Python\W{0,12}|py\h-|cp)3\.?1[3-9]\b'
      cause: python-mismatch
      sure: undecided
      say: the index has no release at all that suits this Python and this system
      candidates:
        - python-mismatch: this Python is too new or too old for it, or has 32 bits
        - platform-too-old: its wheels need a newer glibc
        - platform-mismatch: it is not built for this system or processor
      settle: envresolve suggest, with the requirement
  cause: python-mismatch
  sure: undecided
  say: "that release is not built for this Python[[, {python},]] or for this platform or index"
  fix: "first try this: take a release that the installer lists, or use a Python that this one has wheels for[[ ({culprit_pythons})]]"
  candidates:
    - python-mismatch: this Python is too new or too old for it
    - platform-mismatch: it is not built for this system or processor
    - package-mismatch: that release was withdrawn, or lies on another index
  settle: envresolve suggest, with the requirement

- id: wheel-misnamed
  match: [is not a valid wheel filename, Invalid wheel filename]
  weight: 5
  cause: not-compatibility
  sure: likely
  say: the file's name is not that of a wheel, and installers read the version and the tags from it
  fix: give it back the name that it was published with; if the package made that name, take a newer release
  source: pip's messages

- id: conda-sees-no-driver
  match: ['nothing provides __cuda', '__cuda%line%which is missing on the system', '__cuda%line%for which no candidates were found', '__cuda%q% does not match any of the available']
  weight: 7
  cause: gpu-not-visible
  sure: likely
  say: conda sees no NVIDIA driver here, as in an image's build or on a login node, and so it refuses GPU builds
  fix: "set CONDA_OVERRIDE_CUDA to the CUDA of the driver that it will run with, such as 12.4, and install again"
  source: messages of conda, mamba and pixi (recalled)
  cases:
    - sees: '\bpixi\b'
      cause: gpu-not-visible
      sure: likely
      say: pixi counts on a driver only if the manifest declares one, and so it refuses GPU builds
      fix: 'put cuda = "12" (the driver''s CUDA) under [system-requirements]; where there is no GPU, also set CONDA_OVERRIDE_CUDA to it'

- id: conda-driver-too-old
  match: ['__cuda ?>=? ?(?<needed>[\d.]{2,5})%line%conflict', '__cuda%gap%Your installed (?:CUDA driver|version) is']
  weight: 6
  cause: driver-too-old
  sure: likely
  say: &needs_newer_driver "the packages need a driver of a newer CUDA[[, {needed},]] than this one's[[, {driver_cuda}]]"
  fix: &builds_for_driver "ask for builds of the driver's CUDA[[ (cuda-version={driver_cuda})]], or {update_driver}"
  source: messages of conda and mamba (recalled)
  cases:
    - sees: 'installed (?:CUDA driver|version) is: not available'
      cause: gpu-not-visible
      sure: likely
      say: conda sees no NVIDIA driver here, and so it refuses GPU builds
      fix: set CONDA_OVERRIDE_CUDA to the CUDA of the driver that it will run with
    - sees: '-> __cuda(?:$|\[)'
      lacks: ['__cuda==\d', 'installed CUDA driver is: \d']
      cause: gpu-not-visible
      sure: undecided
      say: conda lists no driver among this system's features, but its classic solver also lists much that is in order
      fix: "first try this: set CONDA_OVERRIDE_CUDA to the CUDA of the driver that it will run with, and solve with mamba"
      candidates:
        - gpu-not-visible: conda sees no driver here, as on a login node
        - package-mismatch: other requirements conflict
      settle: envresolve suggest -r environment.yml
    - when: asked_cuda > driver_cuda
      sees: '__cuda(?:\[version=)?%q%\h?>=\h?(?<asked_cuda>\d{1,2}(?:\.\d)?)'
      cause: driver-too-old
      sure: likely
      say: *needs_newer_driver
      fix: *builds_for_driver
    - when: driver_cuda
      cause: package-mismatch
      sure: undecided
      say: conda's classic solver lists the driver whenever it fails, and nothing here asks for a newer one
      fix: "first try this: solve with mamba, or with --solver=libmamba, which names the conflict; often a channel is missing"
      candidates:
        - package-mismatch: the packages ask for versions that do not go together
        - not-compatibility: a channel that has a dependency is not named
      settle: envresolve suggest -r environment.yml

- id: conda-glibc-too-old
  match: ['nothing provides __glibc', '__glibc%line%which is missing on the system', 'requires __glibc%line%none of the providers']
  weight: 7
  cause: platform-too-old
  say: "the packages need a newer glibc than this system's[[, {glibc}]]"
  fix: ask for an older release, or use a container (envresolve dockerfile)
  source: messages of conda and mamba (recalled)

- id: requirements-conflict
  match:
    - 'requires (?<wanted>(?:torch|triton|jax|nvidia-)[\w-]{0,30}[=<>]=?%version%)%line%but you (?:have|.ll have)'
    - 'have conflicting dependencies'
    - ResolutionImpossible
    - 'requirements are unsatisfiable'
    - 'version solving failed'
    - UnsatisfiableError
    - 'Could not solve for environment specs'
    - 'Encountered problems while solving'
    - 'Cannot solve the request because of'
  weight: 4
  cause: package-mismatch
  sure: likely
  say: "the packages ask for versions that do not go together[[; one needs {wanted}]]"
  fix: loosen your own pin on the package that they disagree about, and install them all with one command
  lacks: 'following package could not be installed %line%does not exist \(perhaps a typo'
  source: messages of pip, uv, Poetry, conda and pixi
  cases:
    - sees: 'Because (?<absent>[\w.-]{1,60}) was not found in the package registry'
      cause: not-compatibility
      sure: likely
      say: "the index that was asked has no package named {absent}"
      fix: check the name; add a project's own index beside the default one, and not in its place
    - sees: '^\W{0,4}python\h?=[\d.=*\h]{3,14}is\hnot\hinstallable'
      cause: python-mismatch
      sure: likely
      say: a package that is asked for has no build for this Python
      fix: leave Python's version open, or name one that the message lists
    - sees: ['Package python conflicts for:\s[^\n]{0,300}-> python\[[^\n]{0,200}\n(?:[^\n]{1,200}\n){0,6}?python=', 'python\h?[\d.=*]{3,12}\hpin\b', 'pin-1\his\hnot\hinstallable']
      cause: python-mismatch
      sure: undecided
      say: "the conflict is about Python[[ {python}]], which a package may have no build for"
      fix: "first try this: leave Python's version open, or name one that the message lists"
      candidates:
        - python-mismatch: a package has no build for this Python
        - package-mismatch: other requirements conflict
      settle: envresolve suggest -r environment.yml
    - sees: 'found to be in conflict%gap%^\h{0,4}-\h[^\n]{1,80}=py\d{2,3}\w{1,20}$'
      cause: python-mismatch
      sure: undecided
      say: the conflict is with a package that holds Python at its version
      fix: "first try this: make a new environment, and leave Python's version open"
      candidates:
        - python-mismatch: a package has no build for this Python
        - package-mismatch: other requirements conflict
      settle: envresolve suggest -r environment.yml
    - *on_mac
    - sees: '(?<asker>%package%)(?:\h|==)%version% depends on (?<wanted>%package%[=<>~]=?[\w.,<>=+]{1,40}\w)'
      cause: package-mismatch
      weight: 5
      say: "{asker} needs {wanted}, and something else asks for another version"
      fix: "pin {wanted}, or choose the release of {asker} that goes with yours"

- id: system-packages-conflict
  match:
    - 'packages have unmet dependencies:%gap%(?:cuda|nvidia|cudnn|nvinfer|nccl|rocm|amdgpu)%line%(?:Depends|Conflicts|Breaks):'
    - 'trying to overwrite %line%which is also in package [\w.+-]{0,30}(?:cuda|nvidia|cublas|rocm|amdgpu)'
    - 'from install of %line%conflicts with file from package [\w.+-]{0,30}(?:cuda|nvidia|rocm|amdgpu)'
  weight: 4
  cause: package-mismatch
  sure: likely
  say: the system's GPU packages do not go together, mostly because they come from two repositories or two releases
  fix: take them all from one repository and release; NVIDIA's cuda-toolkit packages, unlike those named cuda, leave the driver alone
  source: messages of apt, dpkg and rpm (recalled)

- id: conda-package-absent
  match: [PackagesNotFoundError, ResolvePackageNotFound, 'does not exist \(perhaps a typo']
  weight: 4
  sure: undecided
  say: conda's channels have no such package for this system
  candidates:
    - platform-mismatch: the file was exported on another system, or the package is not built for this one
    - not-compatibility: the channel that has it is not named
  settle: envresolve suggest -r environment.yml
  source: conda's messages
  cases:
    - *on_mac
    - sees: '^- (?<asked>\w{2,30}==[\d.]{1,12}\+\w{2,12})$'
      cause: not-compatibility
      sure: likely
      say: "{asked} is how pip names a build, and conda has no such version"
      fix: install that requirement with pip, from the project's own index
    - when: windows
      sees: '^- (?:cu(?:df|ml|graph|vs)|rapids|nccl|libgcc|libstdcxx|ld_impl|readline|ncurses|faiss-gpu|jaxlib|\w{0,8}triton|libcufile)'
      cause: platform-mismatch
      sure: likely
      say: these packages are not built for Windows
      fix: use WSL2, or leave out the packages that only Linux has

- id: download-failed
  match: [DO NOT MATCH THE HASHES, ReadTimeoutError, 'IncompleteRead', CondaHTTPError, 'BadZipFile', 'failed finding central directory', 'HeaderTooLarge', 'MetadataIncompleteBuffer', 'invalid load key', 'due to network timeout', 'invalid magic characters', 'Wheel %line%located at %line%is invalid', 'Failed to open project URL']
  weight: 5
  cause: not-compatibility
  sure: likely
  say: a download failed or left a damaged file
  fix: delete the file or the installer's cache, and download it again
  source: messages of pip, conda, torch and safetensors (recalled)
