# What a report is compared with labelled ones by. After a change here, fit the models again: see docs/signatures.md.

# Outside ASCII, each character is a word. A word's stem is its first five bytes.
word: '[a-z]+|\d+|[\xc2-\xf4][\x80-\xbf]{1,3}'

# Healthy output has many of the words of a report, so nothing is guessed unless one of these is there.
complaint: |-
  (?:%trouble%|%unfit%|%absent%|\b(?:no(?=\h[a-z])(?!\hrunning)|never|nothing|only|but|why|instead|although|idle|wrong|invalid|illegal|unknown|
  undefined|fatal|denied|insufficient|blocked|however|whereas|closes|gone|without\hsupport|
  problems?|killed|dies|nan|stuck|slow\w{0,2}|too\h\w+|stop(?:s|ped))\b|vanish|disappear|throws|ignores|incorrect|\bblack\b|_ERROR_|refus|reject|complain|assert|freez|froze|lock(?:s|ed)\hup|
  reboot|restarts|fall\w{0,3}\h?back|segfault|-->?\hcpu|\?$|不|没|无法|怎么|错误|掉|慢|闪退|ない|ません|落ち|遅|エラー|오류|\bnicht|\bpas\b|не\h)

# A line in which a person tells what happened.
narration: |-
  ^(?![\w.]{0,80}(?:Error|Exception|Warning)\b|File\h"|\W{0,4}(?:error|warning|hint|note)\b)[^\n]{0,300}?
  (?:\b(?:(?-i:I)(?=\h[a-z]+\h|')|my|our|gives|gave|fails|dies|stops|crashes|worked|works|says|prints|shows|since|yet|although)\b(?![(_=]|\.\w)|
  [\xd0\xd1\xe3-\xed])

# Conditions as in signatures. Each cause that `judge` finds is a clue too.
facts:
  - capability
  - oldest_capability < 5.0
  - oldest_capability < 7.0
  - oldest_capability < 7.5
  - oldest_capability < 8.0
  - capability >= 8.0
  - capability >= 10.0
  - amd
  - gfx
  - dropped_gfx
  - safe_override
  - cuda < gpu_first_cuda
  - cuda >= gpu_first_cuda
  - cuda > driver_cuda
  - cuda <= driver_cuda
  - cuda.major > driver_cuda.major
  - cuda.major < driver_cuda.major
  - driver_cuda < 12
  - driver_cuda < 11
  - driver_cuda >= 13
  - toolkit_cuda != build_cuda
  - python < 3.9
  - python >= 3.12
  - glibc < 2.28
  - windows
  - mac
  - arm
  - jetson
  - wsl
  - musl
  - container
  - kubernetes
  - slurm
  - notebook
  - extension
  - fitting_framework
  - default_is_cpu
  - cuda_works
  - foreign_folder
  - other_machine
  - new_driver
  - after_suspend
  - erratic
  - old_processor
  - old_windows
  - virtual_machine
  - first_built > capability
