# The patterns in this folder are PCRE2 expressions over bytes, in any letter case, with ^ and $ at each line.
# A space stands for a little white space of any kind or none, so that wrapped lines match; \h keeps to one line.
# %name% is replaced by the term below, as it stands and without its line breaks.
#
# In the middle of a long log, a pattern is found by its longest literal outside any group, which needs five characters.
# So give alternatives as separate patterns, and not with a | outside a group.

gap: '[\s\S]{0,300}?'
line: '[^\n]{0,200}?'
q: '[''"]?'
start: '(?<![\w.+-])'
number: '\d{1,2}\.\d{1,2}(?:\.\d{1,3})?'
version: '\d{1,4}\.\d{1,3}(?:\.\d{1,4}){0,2}(?:(?:a|b|rc)\d{1,2})?(?:\.?post\d{1,3})?(?:\.dev\d{1,14})?(?:(?:\+|\x252B)[\w.]{1,50})?'
driver: '[3-7]\d\d(?:\.\d{1,3}){0,2}(?![\d\x25]|\h?[MG]i?B|W)'
# What stands between a name and its version in a list, a table or a sentence.
is: '(?:[\h:=|''"(]|\b(?:version|ver|is|at|of|v(?=\d))|_?_version__|\.(?=_)|版本|号|为|是|バージョン|は|버전|версия|versi(?:ó|o)n|versão){0,12}'
# What stands between a call and its result.
gives: '(?:[\s:=>)#-]|is|now|returns?|returned|gives|prints|says|shows|still|always|ist|est|es|renvoie|devuelve|返回|是|为|一直|が|は){1,12}'
cuda_error: '(?:cuda|cuInit|cuModule\w{1,12}|NumCudaDevices)[^\n]{0,60}?(?<![a-z]{8})error(?:[ _]?code| number)?[\h:=#(]{1,4}'
path: '[\w./+@~-]{1,250}'
cuda_library: '(?<![a-z])(?:lib)?(?:cudart|cublas|cublasLt|cudnn|cufft|curand|cusolver|cusparse|cusparseLt|cupti|cufile|cutensor|nccl|nvrtc|nvJitLink|nvToolsExt|nvjpeg|npp[a-z]{1,5}|nvshmem|nvinfer|nvvm)'
cannot_open: ':? cannot open shared object file'
extension: |-
  (?:flash[_-]attn|flashinfer|xformers|vllm|sgl[_-]kernel|mamba[_-]ssm|causal[_-]conv1d|bitsandbytes|detectron2|mmcv|apex|
  deepspeed|torch[_-](?:scatter|sparse|cluster)|pyg[_-]lib|pytorch3d|spconv|tinycudann|kaolin|natten|exllamav?2?|auto[_-]gptq|
  autoawq|sageattention|transformer[_-]engine|maskrcnn[_-]benchmark|minkowskiengine|gsplat|diff[_-]gaussian[_-]rasterization|
  nvdiffrast|dgl|faiss|ctranslate2|llama[_-]cpp)
package: |-
  (?:pytorch|torch|torchvision|torchaudio|torchtext|torchcodec|tensorflow(?:[_-](?:gpu|cpu))?|tf[_-]nightly|tf|jax|jaxlib|
  jax[_-]cuda\d\d[_-](?:plugin|pjrt)|cupy(?:[_-]cuda\d\d\w?)?|numba|triton|onnxruntime(?:[_-]gpu)?|numpy|mkl|
  nvidia[_-](?:cudnn|nccl|cublas|nvjitlink)[_-]cu\d\d|%extension%)
gpu_words: '[\w\h()-]{0,40}'
sm_list: '(?:[\s,''"\[]{0,6}(?:sm|compute)_\d{2,3}[af]?){1,30}'
