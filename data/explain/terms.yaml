# The patterns in this folder are PCRE2 expressions over bytes, in any letter case, with ^ and $ at each line.
# A space stands for a little white space of any kind or none, so that wrapped lines match; \h keeps to one line.
# %name% is replaced by the term below, as it stands and without its line breaks.
#
# In the middle of a long log, a pattern is found by its longest literal outside any group, which needs five characters.
# So give alternatives as separate patterns, and not with a | outside a group.

gap: '[\s\S]{0,300}?'
line: '[^\n]{0,200}?'
q: '[''"`]?'
start: '(?<![\w.+-])'
number: '\d{1,2}\.\d{1,2}(?:\.\d{1,3})?'
version: '\d{1,4}\.\d{1,3}(?:\.\d{1,4}){0,2}(?:(?:a|b|rc)\d{1,2})?(?:\.?post\d{1,3})?(?:\.dev\d{1,14})?(?:(?:\+|\x252B)[\w.]{1,50})?'
driver: '[3-7]\d\d(?:\.\d{1,3}){0,2}(?![\d\x25]|\h?[MG]i?B|W)'
# What stands between a name and its version in a list, a table or a sentence.
is: '(?:[\h:=|''"(]|\b(?:versions?|ver|is|are|at|of|v(?=\d))|_?_version__|\.(?=_)|版本|号|为|是|バージョン|は|버전|версия|versi(?:ó|o)n|versão){0,12}'
# What stands between a call and its result.
gives: '(?:[\s:=>)#''"-]|is|now|returns?|returned|gives|prints|says|shows|still|always|ist|est|es|renvoie|devuelve|返回|是|为|一直|が|は){1,12}'
cuda_call: '(?:cuda|cuInit|cuModule\w{1,12}|cuCtx\w{1,12}|cuLink\w{1,12}|NumCudaDevices)[^\n]{0,160}?'
# How programs print the number of a CUDA error, which takes the place of NUMBER. A lookbehind stands after its word,
# so that it is not tried at every byte of the gap.
numbered:
  - '%cuda_call%error(?<![a-z]{8}error)(?:[ _-]?code| number)?[\h:=#(]{1,4}NUMBER\b(?!\.\d)'
  - '%cuda_call%failure(?:\hwith\herror)?[\h:=(]{1,3}NUMBER\b(?!\.\d)'
  - '%cuda_call%failed(?:\hwith)?(?:\h(?:status|code|result))?[\h:=(]{1,3}NUMBER\b(?!\.\d)'
  - '%cuda_call%return(?:ed|s|\hcode)[\h:=(]{1,3}NUMBER\b(?!\.\d)'
  - '%cuda_call%fails\hwith\h(?:error\h)?NUMBER\b(?!\.\d)'
  - '%cuda_call%\bcode[:=]\h?NUMBER,\hreason'
  - 'cuInit err:\hNUMBER\b'
  - '\[NUMBER\] Call to cu'
  - 'CudaAPIError: \[NUMBER\]'
path: '[\w./+@~-]{1,250}'
cuda_library: '(?<![a-z])(?:lib)?(?:cudart|cublas|cublasLt|cudnn|cufft|curand|cusolver|cusparse|cusparseLt|cupti|cufile|cutensor|nccl|nvrtc|nvJitLink|nvToolsExt|nvjpeg|npp[a-z]{1,5}|nvshmem|nvinfer|nvvm|cudss|nvonnxparser)'
cannot_open: ':? cannot open shared object file'
no_such_procedure: '(?:specified procedure|指定的程序|指定されたプロシージャ|angegebene Prozedur|procédure spécifiée|proceso especificado|указанная процедура|지정된 프로시저)'
extension: |-
  (?:flash[_-]attn|flashinfer|xformers|vllm|sgl[_-]kernel|mamba[_-]ssm|causal[_-]conv1d|bitsandbytes|detectron2|mmcv|apex|
  deepspeed|torch[_-](?:scatter|sparse|cluster)|pyg[_-]lib|pytorch3d|spconv|tinycudann|kaolin|natten|exllamav?2?|auto[_-]gptq|
  autoawq|sageattention|transformer[_-]engine|maskrcnn[_-]benchmark|minkowskiengine|gsplat|diff[_-]gaussian[_-]rasterization|
  nvdiffrast|dgl|pointnet2[_-]ops|simple[_-]knn|groundingdino|nunchaku|gptqmodel|tensorrt[_-]llm)
package: |-
  (?:pytorch|torch|torchvision|torchaudio|torchtext|torchcodec|tensorflow(?:[_-](?:gpu|cpu))?|tf[_-]nightly|tf|jax|jaxlib|
  jax[_-]cuda\d\d[_-](?:plugin|pjrt)|cupy(?:[_-]cuda\d\d\w?)?|numba|triton|onnxruntime(?:[_-]gpu)?|numpy|mkl|
  nvidia[_-](?:cudnn|nccl|cublas|nvjitlink)[_-]cu\d\d|faiss(?:[_-][cg]pu)?(?:[_-]cu\d\d)?|ctranslate2|llama[_-]cpp[_-]python|
  paddlepaddle(?:[_-]gpu)?|cu(?:df|ml)(?:[_-]cu\d\d)?|xgboost|sglang|torchao|tensorrt|%extension%)
# What a program may ask for by its version.
named: '\b(?:%package%|CUDA(?:\hRuntime|\htoolkit)?|cu(?:DNN|BLAS(?:Lt)?|SPARSE(?:Lt)?|TENSOR)|NCCL|NVRTC|nvcc|ROCm|RSMI|Python|driver|transformers|diffusers|accelerate|peft|protobuf|onnx|keras|scipy|mmengine)(?![\w-])'
gpu_words: '[\w\h()-]{0,40}'
generation: '(?:Kepler|Maxwell|Pascal|Volta|Turing|Ampere|Hopper|Blackwell)'
geforce_number: '(?:10|16|20|30|40|50)[5-9]0'
sm_list: '(?:[\s,''"\[]{0,6}(?:sm|compute)_\d{2,3}[af]?){1,30}'
gfx: 'gfx\d{1,2}[\da-f]{2}'
rocm_library: '(?<![a-z])(?:lib)?(?:amdhip64|hip(?:blas|blaslt|sparse|fft|rand|solver|rtc)|roc(?:blas|sparse|solver|fft|rand|tx64|tracer64|m_smi64)|MIOpen|rccl|hsa-runtime64|amd_comgr|migraphx)'
library_name: '(?<library>(?!libnvinfer|nvinfer)(?:%cuda_library%|%rocm_library%)(?:[\w.-]{0,30}\w)?)'
and: '(?:,?\h(?:and|et|und|y|e|&)\h|,\h|\h?/\h?)'
exception: '^[\w.]{0,80}(?:Error|Exception):\h'
month: '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}'
date: '(?:%month%\h\d|\d{1,4}[\h/.-]\w|yesterday|last\h(?:week|month|year)|an?\h\w{3,6}\hago)'
# What is drawn before a heading.
rule: '[-=#\[(\h]{0,12}'
machine: '(?:machine|server|node|box|pc|host|system|setup|env(?:ironment)?|laptop|desktop|workstation|cluster)'
# Prose up to the next stop, or to a word that turns to what fails.
clause: '(?:(?![.,;:!?](?:\s|$)|\h(?:but|while|whereas|however|yet|until|and\h(?:it\h)?(?:fails|crashes|not|bad))\b)[^\n]){1,100}'
cuda_header: '(?:cu(?:da|blas|dnn|sparse|solver|rand|fft)\w{0,20}\.h|nccl\.h|nvrtc\.h|vector_types\.h|crt/\w{1,30}\.h|nv/target|cub/|thrust/|cuda/std|NvInfer\w{0,20}\.h)'
fixed_integer: '\bu?int(?:8|16|32|64|ptr)_t'
host_compiler: '(?:[\w./-]{0,100}/)?(?:[\w-]{1,40}-)?(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?)(?:-\d{1,2})?'
gpu_requirement: '(?:%package%|nvidia-|cuda-|rocm|pytorch-triton)[\w.=<>+-]{0,40}'
library_file: '(?=lib|[\w.-]{1,40}\.(?:so|dll))%library_name%'
# Words of a complaint, in any program's or person's wording.
not: '(?:\bnot\b|n.t\b|\bcannot|\bunable\hto|\bfail(?:s|ed|ure)?\hto|\bno\hlonger)'
absent: '(?:%not%\h(?:be\h)?(?:find|found|load|(?:dl)?open|locate|exist|install)|\bmissing\b(?!\?)|no\hsuch\hfile|failed\h(?:loading|finding)|找不到|未找到|丢失|缺少|无法加载|没有那个文件|見つから|開けません|찾을\h수\h없|nicht\h(?:gefunden|öffnen)|introuvable|no\hse\h(?:encuentra|encontró)|не\h(?:обнаруж|найден))'
unfit: '(?:mismatch|incompatib|unsupported|%not%\h(?:yet\h|be\h)?(?:compatible|support|match)|only\hsupports?|too\h(?:old|new|low)|outdated|disagree|conflicts?\hwith|不兼容|不支持|不受支持|只支持|不一致|不匹配|太[旧低]|过[旧低])'
near: '[^\n]{0,80}?'
gpu_software: '(?:cuda|cudnn|cublas|nvcc|nvrtc|nvidia|nvml|nccl|tensorrt|opencl|optix|rocm|\bhip\b|cudf|cuml|cupy|(?-i:\bcu[A-Z])|\bgpus?\b)'
architecture: '(?:\b(?:sm|compute)[_\h]?\d{2,3}\b|算力|\b(?:Volta|Turing|Ampere|Hopper)\h(?:GPU|or)|compute\hcapabilit|\barchitectures?\b|\barch\b)'
program_part: '(?:\w\.(?:so|dll|dylib|h|hpp|cuh)\b|\b(?:lib|librar(?:y|ies)|nvcc|ptxas|lld|bitcode|command|utility)\b|(?:%cuda_library%|%rocm_library%)(?=[.,:\x22\x27]|$|\h(?:is\h|was\h)?(?:not\hfound|missing|librar))|(?:cuda|rocm|opencl)\h(?:toolkit|runtime|librar|install|header|compiler))'
trouble: '(?:errors?\b(?!\hrate)|fail|exception|crash|\bfault\b|abort|\bhangs?\b|broken|报错|失败|崩溃|\bon:?\h(?:the\h)?CPU|%not%)'
# What shows that a container or a shell was started where no GPU is.
given_no_gpu: |-
  (?:login\hnode|without\h--(?:gpus|nv)\b|NVIDIA\hDriver\hwas\hnot\hdetected|nvidia-smi:?\h(?:command\h)?not\hfound|
  (?<!nvidia-)(?:docker|podman)\hrun\h(?![\s\S]{0,400}(?:--gpus|--runtime|--device[=\h](?!/dev/nvidia)))|
  (?:singularity|apptainer)\h(?:exec|run|shell)\h(?![\s\S]{0,400}--(?:nv|rocm)))
driver_part: '(?:kernel\hmodule|nvidia\.ko|\bdkms|modprobe|nouveau|secure\h?boot|nvidia-installer|amdgpu\hmodule|\bNVRM:)'
