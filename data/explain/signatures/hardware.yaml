# The GPU itself fails. docs/signatures.md describes the fields.

- id: memory-errors
  match:
    - 'uncorrectable (?:double.bit)? ECC error'
    - uncorrectable NVLink error
    - ECC_UNCORRECTABLE
    - NVLINK_UNCORRECTABLE
    - 'cudaError(?:ECC|Nvlink)Uncorrectable'
    - 'double.bit (?:ECC)? error'
    - 'Remapping Failure Occurred\h?:\h?Yes'
    - 'over nvlink or a hardware error'
    - 'uncorrectable hardware errors? detected'
    - 'NVRM: Xid%line%\):?\h(?<xid>48|63|64|74|92|94|95|140|149|171|172)\b'
    - 'uncorrectable hardware error\('
    - 'SXid %line%, Fatal'
    - 'GPU \d{1,2}: FAULTY'
    - 'by GPU node%line%reason\W{1,3}(?:[DS]RAM)? ECC'
  numbers: [214, 220]
  weight: 9
  cause: hardware-fault
  say: "the GPU's memory or links report errors that cannot be corrected[[ (Xid {xid})]]; no package is to blame"
  fix:
    - "run on another node (--exclude), and report this one to those who run {slurm}"
    - "reset the GPU or restart the machine; if it comes back, use another and have this one checked (nvidia-smi -q -d ECC)"
  source: CUDA 13.0 driver_types.h; NVIDIA's catalogue of Xid errors (recalled)

- id: gpu-lost
  match:
    - 'f[ae]ll\w{0,3} off the bus'
    - Unable to determine the device handle for
    - 'GPU is lost'
    - NVML_ERROR_GPU_IS_LOST
    - GPU requires reset
    - 'NVRM: Xid%line%\):?\h(?<xid>79|61|62|119|120|154)\b'
    - 'infoROM is corrupted'
    - 'without the required external power'
    - 'NV_ERR_RESET_REQUIRED'
    - 'NV_ERR_GPU_IS_LOST'
    - 'NVML%line%error code 15\b'
    - 'PCIe Bus Error: severity=Uncorrect'
  weight: 9
  cause: hardware-fault
  sure: likely
  say: "the GPU has stopped answering[[ (Xid {xid})]]; no package is to blame"
  fix: check its power supply, cooling and seating, and restart the machine; on a cluster, report the node
  candidates:
    - hardware-fault: too little power, too much heat, a bad slot or riser, or a failing card
    - driver-broken: a fault in the driver or its firmware, mostly after an update or a suspend
  source: messages of nvidia-smi and the kernel module; NVIDIA's catalogue of Xid errors (recalled)

- id: node-lacks-a-gpu
  match: ['gres/gpu count reported lower than configured']
  weight: 6
  cause: hardware-fault
  sure: undecided
  say: Slurm finds fewer GPUs on the node than it is told to expect
  fix: "first try this: on that node, compare lspci and nvidia-smi with gres.conf"
  candidates:
    - hardware-fault: lspci lacks one too
    - driver-broken: lspci has them all, and nvidia-smi does not
    - not-compatibility: the count in gres.conf or slurm.conf is wrong
  settle: envresolve host
  source: Slurm's messages

- id: other-xid
  match: ['NVRM: Xid%line%\):?\h(?<xid>\d{1,3})\b', 'XidCriticalError', '\bXid error:? (?<xid>\d{1,3})\b', 'SXid \(PCI']
  weight: 4
  cause: hardware-fault
  sure: undecided
  say: "the driver logged an Xid error[[, {xid}]], which a program's fault can cause as well as the hardware's"
  candidates:
    - hardware-fault: it happens with different programs, on this GPU alone
    - not-compatibility: it happens with one program, on any GPU
  settle: envresolve check --smoke=full
  source: NVIDIA's catalogue of Xid errors (recalled)
