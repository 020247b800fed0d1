# Which parts of a report count, and for what. terms.yaml describes the patterns.

# Where a post of a thread starts. `name` is who wrote it, `asker` marks one of the asker's, and `reply` one that
# cannot be the first. Only the asker's posts are read.
headings:
  - '^@?(?<name>[\w.-]{2,39})\s(?<asker>opened(?:\hthis\hissue)?)\h(?:on\h)?%date%'
  - '^@?(?<name>[\w.-]{2,39})(?:\h\([\w\h]{1,30}\))?\h(?:commented|wrote|(?<reply>replied|answered)|(?<asker>asked))(?:\h?:|$|\h(?:on\h)?%date%)'
  - '^@?(?<name>[\w.-]{2,39})(?<!Built|ed)\son\h%month%\h\d{1,2}(?:,\h\d{4})?(?:$|\h\W)'
  - '^(?<name>[\w.-]{2,39})(?:\h\([^)\n]{1,40}\))?\s%month%\h\d{1,2},\h\d{4},\h\d{1,2}:\d\d\h?[ap]m'
  - '^@(?<name>[\w-]{2,39}):\h'
  - '^%rule%(?<asker>(?:Contributor\h)?Author$|(?:(?-i:OP)|asker|original\hposter)\b[^\n:]{0,30}(?::|[\])-]$))'
  - '^%rule%(?<reply>(?:\d{1,2}\h|accepted\h|first\h|second\h|another\h|maintainer.?s?\h)?(?:reply|replies|answers?|comments?|réponse|antwort|respuesta|回复|回答|ответ))(?:\h#?\d{1,3})?(?:\h(?:from|by)\h@?(?<name>[\w.-]{1,39})[^\n:]{0,40}?)?(?:\h\([^)\n]{1,40}\))?\h?(?::|[-=\])]{0,9}$)'
  - '^%rule%(?<reply>(?:an?\h|the\h)?(?:maintainer|someone(?:\helse)?|another\huser|colleague|commenter)(?:\h(?:replied|replies|answered|answers|wrote|writes|says))?:\h)'
  - '^(?<reply>\+1\b|same\shere\b|me\stoo\b|(?:it\h|this\h)?works\h(?:fine\h)?for\hme\b|I\h(?:can.t|cannot)\hreproduce\h(?:this|that|it)\b)'

# A heading without a name counts only after this, since programs print "Answer:" too.
complaint: '(?:error|exception)[:(]|\berror\h(?!rate)|\bfail|\bFalse$|not\hcompatible'

# What tells of a machine that works, of how things were before, or of what another package was built for.
# No fact is read there.
asides:
  - '(?<!not\h|n.t\h|never\h|longer\h|nothing\h|none\h)\b(?:works|worked|succeeds|(?:is|was|all|everything|runs|ran|trains|working|^)\h?(?:fine|good|ok|well)|(?<=[.,;]\h)(?:fine|good))(?:\h(?:fine|well|perfectly|great|ok|correctly))?\h(?:on|with|under)\h%clause%'
  - '(?:^|[.,;]\h)(?:on|with)\h%clause%,?\h(?:it|everything|this|the\hsame\h\w{1,12})\h(?:works|worked|(?:runs|ran|is|was)\hfine|does\h?n.t\hhappen)'
  - '^%rule%(?:(?:working|good)\h%machine%|%machine%(?:\h\w{1,12})?\h?[(:,-]\h?(?:works|working|ok|good|fine)\b)[^\n]{0,200}(?:\n(?![^\n]{0,40}(?:fail|broken|bad|not\hwork|n.t\hwork|error|crash|Traceback))[^\n]{0,200}){0,25}'
  - '^(?![^\n]{0,120}(?:fail|error|not\h|n.t\h))[^\n]{0,120}?(?:\(works\)|(?:[:-]|->)\hworks(?:\hfine)?\.?)$'
  - '\b(?<!not\h|n.t\h)(?:works|runs)\h(?:if|when)\hI\h(?:select|use|choose|pick)\h%clause%'
  - '\b(?:built|compiled)\h(?:[\w-]{1,20}\h){0,3}on\h(?:an?|the|my)\h(?:\w{1,8}\h)?\w{0,4}\d{2,4}\b(?=[^\n]{0,120}\bon\h(?:an?\h|the\h|my\h)?(?:\w{1,8}\h)?\w{0,4}\d{2,4})'
  - '\b(?:upgraded|moved|switched|went|migrated|changed|upgrading|moving|switching)(?:\h\w{1,12}){0,2}\hfrom\h%clause%\hto\h'
  - '\b(?:replaced|replacing|swapped)\h(?:my|an?|the|our)\h%clause%\h(?:with|by|for)\h'
  - '\b(?:my|our|the)\h(?:old|previous)\h(?:\w{1,10}\h){0,3}?\w{0,4}\d{2,4}'
  - '\S{1,300}\.whl(?=\his\hnot\ha\hsupported)'
  - '(?:incompatible\hwith\hthe\hcurrent\hplatform:|only\hhas\hwheels\h(?:for|with)|Wheels\hare\havailable\hfor)[^\n]{0,400}'
  - 'wheel\his\hcompatible\hwith[^\n,]{0,100}'
  - '^Py(?:Torch|thon)\h[^\n(]{1,60}(?=\(you\hhave)'
  - 'Model\hwas\htrained\hwith\h[^\n,]{1,60}(?=,\hyours\his)'
  - '^%start%[\w.-]{1,40}\h\S{1,30}\hdepends\hon\h[^\n]{0,100}'

# Lines that healthy programs print. They are no evidence of a fault, though facts are read from them.
routine:
  - 'NCCL\hINFO|RCCL\hINFO'
  - '^(?![^\n]{0,200}error:)[^\n]{0,200}?(?:lib[nr]ccl-(?:net|tuner|profiler|env)|libibverbs|libmlx5|libgdrapi|async_io|libaio|sparse_attn)'
  - 'Successfully\h(?:opened|loaded)'
  - 'Unable\hto\hinitialize\hbackend\h%q%(?:tpu|rocm%q%:\h(?:module|NOT_FOUND))|libtpu\.so'
  - 'Cannot\hdlopen\hsome\hTensorRT'
  - 'CUDA\hSETUP:\h(?:Solution|Possible)|Searching\hfor\hGPU\hlibrar'
  - ':\hCould\hnot\hcollect$|^Vulnerability\h[\w\h]{1,40}:'
  - '^(?:If|In\hcase)\hyou\h(?:see|get|encounter|run|hit)'

# Lines after which the program went on.
warnings:
  - '(?<!NCCL\h)(?-i:Warning\b|\bWARN(?:ING)?\b|\bINFO\b|\bDEBUG\b|\[warning\]|^warning:)(?![^\n]{0,40}(?:Runtime|Import)Error)'
  - '(?-i:(?:^|\h)[IW](?:\d{4})?\h(?:[\d:.\h]{10,40})?[\w/]{1,100}\.cc:\d)'

# What is kept from the middle of a long log although no signature knows it.
unknown_errors:
  - 'error\b(?!\hrate)'
  - 'failed\b'
  - 'fails\b'
  - 'cannot\b'
  - 'could not\b'
  - 'exception\b'
  - 'crash'
