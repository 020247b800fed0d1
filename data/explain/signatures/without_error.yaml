# What is said when no better signature is seen. docs/signatures.md describes the fields.

- id: facts-alone
  weight: 5
  source: the rules of `judge`; AlexeyAB/darknet#6853
  cases:
    - proven: [driver-broken, driver-too-new]
      lacks: &own_error '^(?:Key|Index|Name|Syntax|Indentation|FileNotFound|Permission|ZeroDivision|UnicodeDecode)Error: |satisfies the requirement'
      sure: likely
    - {proven: [arch-too-new, arch-too-old, driver-too-old, ptx-too-new], lacks: *own_error, sure: likely, suggest: reinstall}
    - {proven: platform-mismatch, when: "!amd", lacks: *own_error, sure: likely, suggest: reinstall}
    # Beside AMD's GPUs, a bare version is mostly that of a ROCm build which the catalogue does not list.
    - {proven: platform-mismatch, when: build_cuda, lacks: [*own_error, zluda], sure: likely, suggest: reinstall}
    - {proven: cpu-only-build, sees: ['cuda', 'gpu', 'nvidia', 'TX'], lacks: *own_error, sure: likely, suggest: reinstall, weight: 4}
    - {proven: package-mismatch, lacks: *own_error, sure: likely, suggest: realign, weight: 3}
    # An extension beside another release than it asks for may run, so that counts only if something went wrong.
    - judged: package-mismatch
      sees: &trouble ['error\b', 'fail', 'exception', 'crash', 'fault\b(?<!default)', 'abort', '\bhang', '\bnan\b']
      lacks: *own_error
      sure: likely
      suggest: realign
      weight: 3
    - when: [capability >= 8.0, cuda < 11, framework, "!torch", "!fitting_framework"]
      lacks: *own_error
      weight: 4
      cause: arch-too-new
      sure: likely
      say: "CUDA {cuda} is older than {gpu}: the start takes many minutes, and its cuDNN then gives wrong results"
      fix: "use a release built with CUDA {gpu_first_cuda} or newer"

# Prose that tells of an architecture, and quotes no message.
- id: capability-in-prose
  match: ['compute capabilit', 'not compatible', 'incompatible', 'not supported', 'unsupported']
  weight: 3
  source: the rules of `judge`
  cases:
    - when: [capability <= 6.1, "!fitting_framework"]
      sees: &architecture_words ['(?:compute|CUDA) capabilit', '\bsm_?\d{2,3}\b', 'Blackwell', 'Pascal', 'Maxwell']
      lacks: '%exception%'
      cause: arch-too-old
      sure: undecided
      say: "many builds have dropped {gpu}"
      settle: envresolve check
    - when: [capability >= 10.0, "!fitting_framework"]
      sees: *architecture_words
      lacks: '%exception%'
      cause: arch-too-new
      sure: undecided
      say: "builds from before CUDA {gpu_first_cuda} have no code for {gpu}"
      settle: envresolve check

- id: crash-under-override
  match: ['Segmentation fault', 'segfault', 'SIGSEGV']
  when: amd
  sees: 'HSA_OVERRIDE_GFX_VERSION=(?<override>[\d.]{3,8})'
  weight: 3
  cause: arch-too-new
  sure: undecided
  say: "HSA_OVERRIDE_GFX_VERSION={override} runs another GPU's code, which crashes unless the two are siblings"
  settle: envresolve check
  source: ROCm/ROCm#4557
  cases:
    - when: dropped_gfx
      sees: 'HSA_OVERRIDE_GFX_VERSION=1'
      cause: arch-too-old
      sure: likely
      say: "the override runs a newer generation's code on {gpu}, which most ROCm builds have dropped"
      fix: "unset HSA_OVERRIDE_GFX_VERSION, and install a build that has {gfx}"

- id: python-exception
  match:
    - '^(?<error>(?:Key|Index|Name|Type|Syntax|Indentation|FileNotFound|Permission|ZeroDivision|UnicodeDecode|UnboundLocal))Error: (?![^\n]{0,200}(?:cuda|gpu|nvcc|nvidia))'
  lacks: '\bERROR\b[^\n]{0,80}(?:cuda|nvidia)\b|@cuda\.jit|-packages[/\\][\w/\\]{0,60}(?:cuda|nvidia)[\w/\\]{0,60}\.py"[^\n]{0,80}\n(?:[^\n]{0,200}\n){0,2}%exception%'
  weight: 2
  cause: not-compatibility
  sure: likely
  say: "this is an ordinary {error}Error of the program, and nothing in the report points at the GPU's software"
  source: Python's built-in exceptions
  cases:
    - sees: '-packages[/\\][\w/\\]{1,80}\.py", line \d{1,6}, in <module>\n(?:[^\n]{0,200}\n){0,2}(?:Type|Name|Key|Index)Error: '
      cause: package-mismatch
      sure: undecided
      say: an installed package fails while it is imported, mostly beside a release that it was not written for
      candidates:
        - package-mismatch: it was written for other releases of its dependencies
        - python-mismatch: it was written for another Python
      settle: envresolve check

- id: nothing-wrong
  when: [fitting_framework, cuda_works]
  lacks: *trouble
  weight: 2
  cause: not-compatibility
  sure: likely
  say: "the report shows no error, and {fitting_framework} fits {gpu}[[ with driver {driver}]]"
  source: the rules of `judge`

- id: unrecognised
  weight: 1
  sure: undecided
  say: the report shows no error that envresolve knows, and its facts show no fault
  settle: &smoke envresolve check --smoke=full
  source: none is needed
  cases:
    - sees: ['%exception%', 'Segmentation fault']
      sure: undecided
      say: this is not an error that envresolve knows, and the report's facts show no fault
      settle: *smoke
