# Values that follow from others, and the words of each kind of system. Entries are tried in order, and a name keeps the
# first text that it gets. `when` and the texts are those of signatures. With `read`, the groups that the pattern in `as`
# finds in that value become values too.

# How a command is typed. NAME and VALUE stand for a variable's.
- {when: [windows, embedded_python], pip: '{embedded_python}\python.exe -m pip'}
- when: [windows, embedded_folder, "!embedded_python"]
  pip: '.\{embedded_folder}\python.exe -m pip'
  installing_there: Run the commands in the folder that holds {embedded_folder}.
- {when: [windows, windows_venv], pip: '{windows_venv}\Scripts\python.exe -m pip'}
- {when: [windows, embedded_folder], has_usual_companions: "yes"}
- {when: image_application, has_usual_companions: "yes"}
- when: notebook
  pip: "%pip"
  set_variable: "%env NAME=VALUE"
  unset_variable: import os; os.environ.pop("NAME", None)
  installing_there: Run the commands in a cell, and then restart the kernel.
- {when: [windows, command_prompt], set_variable: set "NAME=VALUE", unset_variable: set NAME=}
- when: windows
  set_variable: $env:NAME = "VALUE"
  unset_variable: $env:NAME = $null
  library_path: PATH
  choose_again: install a build of the package that is made for this GPU and driver
- {when: [container, "!windows"], installing_there: "Make the change in the image too, or it is lost with the container."}
- {pip: pip, library_path: LD_LIBRARY_PATH}
- {when: windows, settle_instead: "nvidia-smi, and then {pip} list; explain their output together with the error"}

# Builds that must not be replaced by those of the usual indexes. JetPack 7 is the first to take ordinary Arm wheels.
- {when: gpu_first_cuda >= 13, takes_usual_wheels: "yes"}
- {added_package: "{other_culprit}"}
- {added_package: "{extension}"}
- {when: [jetson, added_package, "!takes_usual_wheels"], keep_framework: "leave JetPack's torch as it is; build {added_package} on the device with --no-build-isolation --no-deps, or take its wheel for your JetPack from Jetson AI Lab"}
- {when: [jetson, "!takes_usual_wheels"], keep_framework: "install NVIDIA's build for your JetPack release, with its companions from the same place; ordinary Arm wheels do not run on a Jetson"}
- {when: [private_build, added_package], keep_framework: "keep torch {private_build}, for which no published wheel is built, and build {added_package} against it with --no-build-isolation --no-deps"}
- {when: mac, keep_framework: "a Mac has no CUDA: install the plain build, without the nvidia packages, and use the device \"mps\" or \"cpu\""}

# The systems for which many GPU packages have no wheels.
- {lacks_wheels: "{mac}"}
- {lacks_wheels: "{musl}"}
- {lacks_wheels: "{arm}"}
- {when: [windows, "!python"], lacks_wheels: Windows}

# The first architecture that a compiler was told to build for. Such lists begin with the oldest.
- {first_built: "{first_built_major}.{first_built_minor}"}

# AMD's GPUs from before CDNA and RDNA 2.
- {read: gfx, as: '^(?<dropped_gfx>gfx(?:[78]\w\w|90[0-7c]|101\d))$'}

# The driver, and how a process comes by a GPU.
- {isolated: "{container}"}
- {isolated: "{slurm}"}
- {isolated: "{wsl}"}
- {isolated: "{kubernetes}"}
- when: jetson
  update_driver: move to a newer JetPack, which holds the driver
  give_gpu: start a container with --runtime nvidia, and be in the group video
- when: wsl
  update_driver: update the driver on Windows (install none inside WSL2)
  repair_driver: reinstall the driver on Windows and remove any inside WSL2; then run wsl --update and wsl --shutdown
  give_gpu: use WSL2 with a current driver on Windows and none inside it, and put /usr/lib/wsl/lib first on LD_LIBRARY_PATH
- when: [windows, container]
  repair_driver: update Docker Desktop and the driver on Windows, then restart both
  give_gpu: use Docker Desktop with WSL2, and start the container with --gpus all
- {when: [windows, amd], repair_driver: "reinstall AMD's driver, and restart Windows", give_gpu: "update AMD's driver, and see that HIP_VISIBLE_DEVICES hides no GPU"}
- when: windows
  repair_driver: reinstall NVIDIA's driver, and restart Windows
  give_gpu: see that nvidia-smi lists the GPU, and that CUDA_VISIBLE_DEVICES is not set
- when: hosted_notebook
  give_gpu: choose a runtime with a GPU in the notebook's settings
  repair_driver: delete the runtime and start a new one, and install no driver in it
- {when: [amd, container], give_gpu: "start the container with --device /dev/kfd --device /dev/dri --group-add video --group-add render"}
- {when: amd, give_gpu: "join the groups render and video, log in again, and see that HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES hide no GPU"}
- {when: kubernetes, give_gpu: "ask for nvidia.com/gpu in the pod's limits, and run it with NVIDIA's runtime (runtimeClassName: nvidia, or as the node's default)"}
- {when: container ~ *ainer, give_gpu: "start the container with its GPUs: docker --gpus all, podman --device nvidia.com/gpu=all, or apptainer --nv"}
- {when: container ~ singularity, give_gpu: start the container with --nv}
- {when: container ~ podman, give_gpu: start the container with --device nvidia.com/gpu=all}
- when: container
  update_driver: update the host's driver
  give_gpu: start the container with --gpus all, or reserve the GPU in its Compose file
- {when: slurm, give_gpu: "ask the scheduler for a GPU: --gres=gpu:1"}
- update_driver: update the driver
  give_gpu: "check CUDA_VISIBLE_DEVICES, also in launch scripts; ask the scheduler for a GPU (--gres=gpu:1); give a container --gpus all"
- {restart_driver: "{repair_driver}"}
- {restart_driver: "sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm, or reboot"}

# Frameworks that take nearly all of the GPU's memory at their start.
- {when: framework ~ jax, allocate_on_demand: set XLA_PYTHON_CLIENT_PREALLOCATE=false}
- {when: framework ~ tensorflow, allocate_on_demand: set TF_FORCE_GPU_ALLOW_GROWTH=true}
- {when: "!framework", allocate_on_demand: "for TensorFlow set TF_FORCE_GPU_ALLOW_GROWTH=true"}

# Another copy of a library.
- {when: windows, drop_other_copy: "take other copies of CUDA and cuDNN out of PATH, so that the package's own is found"}
- {when: foreign_folder, drop_other_copy: "take {foreign_folder} out of LD_LIBRARY_PATH"}
- {drop_other_copy: "unset LD_LIBRARY_PATH (and unload CUDA modules), so that the package's own copy is found"}

# The wheel that holds a library. `wanted` is the number in its name, which for some is the CUDA's.
- {read: library, as: '(?:\.so\.|64_)(?<wanted>1\d|\d)'}
- {read: library, as: '(?:cudart|cublas|nvrtc|nvJitLink|cupti)\w{0,4}?(?:\.so\.|64_)(?<wanted_cuda>1\d|[89])'}
- {read: python, as: '(?<python_major>\d)\.(?<python_minor>\d+)'}
- {library_cuda: "{wanted_cuda}"}
- {library_cuda: "{cuda.major}"}
- {library_cuda: "12"}
- {when: [library ~ *cudnn*, library_cuda >= 11, wanted >= 8], library_wheel: "nvidia-cudnn-cu{library_cuda}=={wanted}.*"}
- {when: [library ~ *cudnn*, library_cuda >= 11, "!wanted"], library_wheel: "nvidia-cudnn-cu{library_cuda}"}
- {when: [library ~ *nccl*, library_cuda >= 11], library_wheel: "nvidia-nccl-cu{library_cuda}"}
- {when: [library ~ *cusparselt*, library_cuda >= 12], library_wheel: "nvidia-cusparselt-cu{library_cuda}"}
- {when: [library ~ *cudss*, library_cuda >= 12], library_wheel: "nvidia-cudss-cu{library_cuda}"}
- {when: [library ~ *nvshmem*, library_cuda >= 12], library_wheel: "nvidia-nvshmem-cu{library_cuda}"}
- {when: [library_cuda >= 11, library_cuda <= 12], cuda_suffix: "-cu{library_cuda}"}
- {when: [library ~ *cudart*, library_cuda >= 11], library_wheel: "nvidia-cuda-runtime[[{cuda_suffix}]]"}
- {when: [library ~ *cublas*, library_cuda >= 11], library_wheel: "nvidia-cublas[[{cuda_suffix}]]"}
- {when: [library ~ *nvrtc*, library_cuda >= 11], library_wheel: "nvidia-cuda-nvrtc[[{cuda_suffix}]]"}
- {when: [library ~ *nvjitlink*, library_cuda >= 12], library_wheel: "nvidia-nvjitlink[[{cuda_suffix}]]"}
- {when: [library ~ *curand*, library_cuda >= 11], library_wheel: "nvidia-curand[[{cuda_suffix}]]"}
- {when: [library ~ *cufft*, wanted == 10, library_cuda >= 11], library_wheel: nvidia-cufft-cu11}
- {when: [library ~ *cufft*, wanted == 11], library_wheel: nvidia-cufft-cu12}
- {when: [library ~ *cufft*, wanted == 12], library_wheel: nvidia-cufft}
- {when: windows, library_folder: bin}
- {library_folder: lib}
