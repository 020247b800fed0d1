# Faults of the program, its data or its resources. docs/signatures.md describes the fields.

- id: out-of-memory
  match:
    - '(?:^|CUDA|GPU|[:''"(]|error) out of memory'
    - OutOfMemoryError
    - _OUT_OF_MEMORY
    - cudaErrorMemoryAllocation
    - OOM when allocating
    - 'RESOURCE_EXHAUSTED'
    - 'Failed to allocate memory for requested buffer'
    - 'is less than desired GPU memory utilization'
    - 'cudaMalloc failed'
    - 'Allocation on device'
    - 'requires more system memory'
    - 'Out of GPU memory'
    - 'not enough (?:free)? (?:GPU|device|video) memory(?!\?)'
    - 'insufficient (?:GPU|device) memory'
    - 'CL_MEM_OBJECT_ALLOCATION_FAILURE'
    - 'unable to allocate (?:CUDA|ROCm)\d buffer'
    - 'ErrorOutOfDeviceMemory'
    - 'could not cudaMalloc'
    - 'OutOfMemory Error'
    - 'try increasing the workspace size'
    - 'initialization failure with error:? 2\b'
  weight: 7
  cause: not-compatibility
  say: &memory_ran_out memory ran out; the environment works, and reinstalling will not help
  fix: &use_less_memory use a smaller batch, model or precision, and see with nvidia-smi whether another process holds the GPU
  source: ali-vilab/VGen#104; CUDA 13.0 driver_types.h; TensorFlow, XLA, onnxruntime and vLLM recalled

# A person's words count for less than a program's error beside them.
- id: out-of-memory-in-prose
  match: ['(?<!ruled\hout\h)(?:ran|runs?|running|goes|went) out of memory']
  weight: 4
  cause: not-compatibility
  sure: likely
  say: *memory_ran_out
  fix: *use_less_memory
  source: none is needed

- id: cache-has-no-room
  match: ['larger than the (?:maximum number of tokens that can be stored in|available) KV cache', 'No available memory for the cache blocks']
  weight: 7
  cause: not-compatibility
  say: the model leaves too little of the GPU's memory for its cache; the environment works
  fix: lower max_model_len, or raise gpu_memory_utilization
  source: vLLM's messages (recalled)

- id: kernel-needs-more-shared-memory
  match: ['out of resource: shared memory']
  weight: 7
  cause: not-compatibility
  say: this kernel's settings ask for more shared memory than the GPU has
  fix: lower the kernel's num_stages or its block sizes
  source: Triton's messages (recalled)

- id: allocator-assert
  match: ['NVML_SUCCESS == r INTERNAL ASSERT FAILED']
  weight: 6
  cause: not-compatibility
  sure: likely
  say: memory ran out, and torch failed to ask NVML for the details, as on a MIG slice or a Jetson
  fix: use a smaller batch or model
  source: pytorch c10/cuda/CUDACachingAllocator.cpp (recalled)

- id: host-resources
  match:
    - oom-kill
    - oom_kill
    - OOMKilled
    - 'is killed by signal'
    - 'DUE TO TIME LIMIT'
    - 'can.t allocate memory'
    - '(?<!read-write:\s)Cannot allocate memory(?! in static TLS)'
    - 'paging file is too small'
    - '\[WinError 1455\]'
    - No space left on device
    - Disk quota exceeded
    - Too many open files
    - 'std::bad_alloc'
    - '(?-i)^(?:[^\n]{0,100}\d\h)?Killed\b'
    - 'SIGKILL'
    - 'DefaultCPUAllocator: not enough memory'
    - 'pthread_create failed'
    - 'return code = -9\b'
    - 'exitcode\h?: -9\b'
  weight: 6
  cause: not-compatibility
  say: the job ran out of the machine's memory, disk, open files or time; the GPU packages are not at fault
  fix: ask for more of it, or use fewer data-loader workers
  source: messages of Slurm, Linux, Windows and torch (recalled)

- id: folder-not-writable
  match: [Read-only file system, unable to open database file, attempt to write a readonly database]
  weight: 6
  cause: not-compatibility
  sure: likely
  say: the program may not write a file, mostly in its cache of compiled kernels; the GPU packages are not at fault
  fix: point HOME, or the cache's own variable (TRITON_CACHE_DIR, TORCH_EXTENSIONS_DIR, CUPY_CACHE_DIR, MIOPEN_USER_DB_PATH), at a folder that you can write
  source: messages of Linux and SQLite

- id: shared-memory
  match:
    - Error while creating shared memory segment
    - insufficient shared memory
    - out of shared memory
    - '(?<!PCIe\s)Bus error'
    - 'unable to (?:write to|open|mmap)%line%</torch_'
    - 'failed to extend /dev/shm'
    - 'failed to allocate receive FIFO'
  weight: 7
  cause: not-compatibility
  say: /dev/shm is too small, as it is by default in a container
  fix:
    - "in {kubernetes}, mount an emptyDir with medium: Memory at /dev/shm"
    - start the container with --shm-size=16g or --ipc=host
  source: pytorch/torchtitan#853; torch's DataLoader (recalled)

- id: device-assert
  match:
    - 'device-side assert triggered'
    - cudaErrorAssert
    - CUDA_ERROR_ASSERT
    - 'thread: \[[\d,]{5,14}\] Assertion'
  numbers: [710, 59]
  weight: 7
  cause: not-compatibility
  say: a kernel's own check failed, nearly always on an index or a label that is out of range
  fix: run once on the CPU or with CUDA_LAUNCH_BLOCKING=1 to find the line, then check labels and indices
  source: Deci-AI/super-gradients#1307; CUDA 13.0 driver_types.h; the number 59 is from before CUDA 10.1

- id: launch-failure
  match: [unspecified launch failure, an illegal instruction was encountered, 'CUDA_ERROR_LAUNCH_FAILED', 'cudaErrorLaunchFailure']
  weight: 5
  cause: not-compatibility
  sure: undecided
  say: a kernel was loaded and then failed, which the program can cause as well as the hardware
  fix: "first try this: run with CUDA_LAUNCH_BLOCKING=1, or under compute-sanitizer, to find the kernel"
  candidates: &program_or_hardware
    - not-compatibility: it happens at one place in one program, on any GPU
    - hardware-fault: it happens at random, on this GPU alone
  settle: envresolve check --smoke=full
  source: CUDA 13.0 driver_types.h
  cases:
    - &suspended
      when: after_suspend
      cause: driver-broken
      sure: likely
      say: after a suspend, the driver's nvidia_uvm often no longer works
      fix: "{restart_driver}"
    - &erratic
      when: erratic
      cause: hardware-fault
      sure: undecided
      say: kernels that fail at random, or leave the GPU unusable, point at the GPU itself
      fix: "first try this: use another GPU; look for Xid lines in dmesg, and undo any overclocking"
      candidates: *program_or_hardware
      settle: envresolve check --smoke=full

- id: kernel-fault
  match:
    - illegal memory access
    - ILLEGAL_ADDRESS
    - cudaErrorIllegalAddress
    - misaligned address
    - invalid configuration argument
    - too many resources requested for launch
    - the launch timed out
    - 'LAUNCH_OUT_OF_RESOURCES'
  numbers: [9, 700, 701, 702, 716]
  weight: 5
  cause: not-compatibility
  sure: likely
  say: a kernel was loaded and then failed, which points at the program, its input or the hardware
  fix: run with CUDA_LAUNCH_BLOCKING=1, or under compute-sanitizer, to find the kernel
  candidates: *program_or_hardware
  source: CUDA 13.0 driver_types.h
  cases:
    - *suspended
    - *erratic

- id: graph-capture-broken
  match: [when stream is capturing, previous error during capture, cudaErrorStreamCapture, CUDA_ERROR_STREAM_CAPTURE_]
  weight: 5
  cause: not-compatibility
  sure: likely
  say: while it recorded a CUDA graph, the program did what a graph cannot hold, such as waiting for the GPU
  fix: turn the program's CUDA graphs off, or take a release that has mended this
  source: CUDA 13.0 driver_types.h

- id: fork-after-cuda
  match:
    - Cannot re-initialize CUDA in forked subprocess
    - CUDA initialized before forking
  weight: 7
  cause: not-compatibility
  say: the process forked after CUDA had started, and CUDA cannot be used in such a child
  fix: use multiprocessing's "spawn" start method, or touch the GPU only after forking
  source: messages of torch and Numba (recalled)

- id: initialization-error
  match: ['CUDA error: initialization error', cudaErrorInitializationError, CUDA_ERROR_NOT_INITIALIZED, '(?:error \(3\)|cuInit failed)\W{1,3}initialization error', 'cuda runtime error \(3\)']
  weight: 4
  source: CUDA 13.0 driver_types.h
  cases:
    - sees: ['fork', 'child\hprocess', 'multiprocessing', 'num_workers', 'DataLoader', 'celery', 'gunicorn']
      weight: 6
      cause: not-compatibility
      sure: likely
      say: CUDA was used in a process that forked after it had started
      fix: use multiprocessing's "spawn" start method, or touch the GPU only after forking
  sure: undecided
  say: CUDA could not start in this process
  candidates:
    - not-compatibility: the process forked after CUDA had started
    - driver-broken: the driver does not start at all
  settle: envresolve check --smoke

- id: gpu-busy
  match: ['busy or unavailable', DevicesUnavailable, DEVICE_UNAVAILABLE]
  weight: 6
  cause: not-compatibility
  sure: undecided
  say: the GPU refuses this process, mostly because another holds it in exclusive mode
  fix: "first try this: see with nvidia-smi who holds it, and give each process a GPU of its own"
  candidates:
    - not-compatibility: another process holds it
    - driver-broken: the driver is stuck, which a restart ends
    - hardware-fault: it happens on one GPU alone, which nothing uses
  settle: envresolve check --smoke
  source: CUDA 13.0 driver_types.h
  cases:
    - sees: ['exclusive.(?:process|mode)', 'E\. Process']
      cause: not-compatibility
      sure: likely
      say: another process holds the GPU, which is in exclusive mode
      fix: see with nvidia-smi who holds it, and give each process a GPU of its own

- id: library-has-no-room
  match:
    - '(?:CUBLAS|CUDNN|CUSOLVER|CUSPARSE)_STATUS_NOT_INITIALIZED'
    - Unable to find a valid cuDNN algorithm
    - _STATUS_ALLOC_FAILED
    - 'miopenStatusAllocFailed'
    - Failed to get convolution algorithm
    - 'Could not create cudnn handle'
    - 'failed to create cublas handle'
    - DNN library initialization failed
    - 'No algorithm worked'
    - 'cublas runtime error ?: (?:resource allocation failed|library not initialized)'
  weight: 4
  cause: not-compatibility
  sure: undecided
  say: &no_room cuBLAS or cuDNN could not start, which is how they mostly report a full GPU
  fix: &make_room "use a smaller batch, [[{allocate_on_demand}, ]]and see with nvidia-smi what else holds the GPU; if memory is free, run once on the CPU, which shows an index that is out of range"
  candidates: &full_or_unfit
    - not-compatibility: the GPU's memory is full, or an earlier kernel failed on a bad index
    - library-shadowed: another copy of the library is found first
    - package-mismatch: the library is for another CUDA than the rest, or than the driver's
  settle: envresolve check --smoke=full
  source: ultralytics/yolov5#11250; EleutherAI/lm-evaluation-harness#1689; messages of TensorFlow (recalled)
  cases:
    - {suggest: reinstall, weight: 6, proven: [arch-too-new, arch-too-old, driver-too-old]}
    - sees: ['_ALLOC_FAILED', 'AllocFailed', 'valid cuDNN algorithm', 'convolution algorithm', '\bbatch', '\bmemory\b(?!\?)', '\bVRAM']
      cause: not-compatibility
      sure: likely
      say: *no_room
      fix: *make_room
      candidates: *full_or_unfit
      settle: envresolve check --smoke=full

- id: program-error
  match:
    - Expected all tensors to be on the same device
    - shapes cannot be multiplied
    - 'size mismatch'
    - must match the size of tensor
    - 'Input type%line%and weight type%line%should be the same'
    - 'expected scalar type'
    - 'must have the same dtype'
    - 'Error\(s\) in loading state_dict'
    - 'can.t convert cuda:\d device type tensor'
    - 'is invalid for input of size'
    - 'modified by an inplace operation'
    - 'Expected to have finished reduction'
    - 'Given groups=\d'
    - 'No available kernel\. Aborting'
    - 'only support fp16 and bf16'
    - 'not implemented for %q%(?:Half|Long|Int|BFloat16)'
    - 'Expected a %q%cuda%q% device type'
    - 'does not require grad and does not have'
    - 'Target \d{1,9} is out of bounds'
    - 'index out of range in self'
    - 'backward through the graph a second time'
    - 'probability tensor contains either'
    - 'but torch\.cuda\.device_count\(\) is [1-9]'
    - 'A tensor with all NaNs was produced'
    - 'Attempting to unscale FP16 gradients'
    - 'Cannot copy out of meta tensor'
    - 'Sizes of tensors must match'
    - 'Placeholder storage has not been allocated'
    - 'mat1 and mat2 must have'
    - 'calling a __host__ function%line%is not allowed'
    - 'uses too much shared data'
    - 'no optimization profile has been defined'
    - 'before the current process has finished its bootstrapping'
    - 'only dense CPU tensors can be pinned'
    - 'cannot be modified after being initialized'
    - 'does not satisfy any optimization profiles'
    - 'context stack was not empty'
    - 'does not have a deterministic implementation'
  weight: 6
  cause: not-compatibility
  say: this is a fault in the program, its tensors or its checkpoint, and not in the environment
  source: messages of torch (recalled)

- id: checkpoint-holds-objects
  match: [Weights only load failed]
  weight: 6
  cause: not-compatibility
  sure: likely
  say: since 2.6, torch.load refuses a checkpoint that holds more than tensors, unless it is told otherwise
  fix: upgrade the package that loads it; or, if you trust the file, pass weights_only=False
  source: messages of torch (recalled)

- id: setting-refused
  match:
    - 'Unknown flags? in (?<variable>XLA_FLAGS)'
    - 'Unrecognized (?:key %line%in)? (?:Caching|CUDA )?Allocator (?:option|config)'
    - 'out of bounds in ConfigTokenizer'
  weight: 6
  cause: not-compatibility
  sure: likely
  say: "a variable[[, {variable},]] holds a setting that this release does not know"
  fix: ["take that setting out of {variable}", "take that setting out of PYTORCH_CUDA_ALLOC_CONF"]
  source: messages of XLA and torch

- id: input-refused
  match: ['you passed in a non-contiguous input', 'canUse32BitIndexMath']
  weight: 5
  cause: not-compatibility
  sure: likely
  say: the library refuses this input, which is too large for it or not contiguous
  fix: use a smaller batch, or call .contiguous() on the input
  source: messages of torch (recalled)

- id: ranks-share-a-gpu
  match: [Duplicate GPU detected]
  weight: 6
  cause: not-compatibility
  say: two ranks use the same GPU, which NCCL does not allow
  fix: start no more processes than there are GPUs, and give each its own before its first collective (torch.cuda.set_device with LOCAL_RANK)
  source: NCCL's messages

- id: distributed-setup
  match:
    - collective operation timeout
    - 'address already in use'
    - ncclRemoteError
    - ncclSystemError
    - 'unhandled system error'
    - 'Socket creation failed'
    - 'NCCL timeout'
    - 'NCCL communicator was aborted'
    - 'RendezvousConnectionError'
    - ncclInvalidUsage
    - 'client socket has (?:timed out|failed)'
    - 'Connection (?:reset|closed) by (?:remote)? peer'
    - 'no socket interface found'
    - 'peer access is not supported'
    - 'ncclInternalError'
    - 'Timed out (?:initializing process group|waiting \d+ms)'
    - 'NET/IB%line%(?:Got completion|async event)'
    - 'Call to ibv_\w{1,20} failed'
    - 'NCCL WARN%line%Connect to%line%failed'
  weight: 5
  cause: not-compatibility
  sure: likely
  say: the ranks could not reach or keep up with each other, which points at the launch, the network or one rank's own error
  fix: "name the network interface in NCCL_SOCKET_IFNAME (give a container --network host and --ipc host); with NCCL_DEBUG=INFO, look for the first rank that failed; on one machine, try NCCL_P2P_DISABLE=1"
  source: nccl.h; messages of torch.distributed (recalled)

- id: collective-failed
  match: [ncclUnhandledCudaError, 'unhandled cuda error']
  weight: 3
  sure: undecided
  say: a CUDA call failed inside NCCL; with NCCL_DEBUG=WARN, it prints which
  candidates:
    - not-compatibility: memory ran out, or the GPUs cannot reach each other (NCCL_P2P_DISABLE=1 shows that)
    - driver-too-old: this NCCL was built for a newer CUDA than the driver's
    - arch-too-new: this NCCL is older than the GPU
  settle: envresolve check --smoke=full
  source: nccl.h
