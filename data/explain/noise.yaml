# What is taken out of pasted text before it is read, in order. terms.yaml describes the patterns.

# What takes no room on a screen. Lines that a terminal wrapped are joined after this.
unseen:
  - {match: '(?:\x1b|\^\[|\\x1b|\\033|\xef\xbf\xbd|←|␛)\[[\d;?]{0,20}[a-z]', by: ''}
  - {match: '\x1b\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\)', by: ''}
  - {match: '(?-i)\[[\d;]{1,12}m(?!s)', by: ''}
  - {match: '\xe2\x80[\x8b-\x8f]|\xc2\xad|[\x01-\x08\x0e-\x1f]', by: ''}

decoration:
  # Typography: quotes, dashes, spaces, full-width punctuation and the boxes of rich tracebacks.
  - {match: '(?-i)‘|’', by: "'"}
  - {match: '(?-i)“|”|„|«|»|&quot;', by: '"'}
  - {match: '\xe2\x80[\x90-\x94]|\xe2\x88\x92', by: '-'}
  - {match: '(?-i)\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]|\xe3\x80\x80|\xe2[\x94\x95][\x80-\xbf]|&nbsp;|[\t\x0b\x0c]', by: ' '}
  - {match: '：', by: ':'}
  - {match: '，|、', by: ', '}
  - {match: '（', by: '('}
  - {match: '）', by: ')'}
  # Markdown and HTML.
  - {match: '&#0?39;|&#x27;|&apos;', by: "'"}
  - {match: '&gt;', by: '>'}
  - {match: '&lt;', by: '<'}
  - {match: '<br\h?/?>', by: "\n"}
  - {match: '</?(?:code|pre|b|strong|p|details|summary)>|\*\*|`|\\(?=[_*\[\]])(?!__init__|_C\b)', by: ''}
  - {match: '\x20{2,}', by: ' '}
  # Prefixes: quoting, ranks, workers, containers, build steps and time stamps.
  - match: "^(?:\\x20|>|\\[(?:rank|default|node)?\\h?\\d{1,5}\\]:?|\\[\\d+,\\d+\\]<std\\w+>:|\\d{1,5}:\\x20|\
      \\([\\w\\h=]{1,40}\\hpid=\\d+[^)\\n]{0,40}\\)|[a-z][\\w.-]{0,40}[_-]\\d{1,3}\\x20\\||#\\d{1,3}\\x20\\d+\\.\\d+|\
      \\[?\\d{4}-\\d\\d-\\d\\d[T\\x20]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?\\]?:?|\
      \\[\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?\\]|std(?:out|err)\\x20F|\
      (?:ERROR|WARNING|INFO)\\x20\\d\\d-\\d\\d\\x20[\\d:]{8}\\x20\\[[\\w./]+:\\d+\\]|(?-i:E)\\x20){1,8}"
    by: ''
  # Builds that a message only recommends must not be taken for the installed one.
  - {match: '^For CUDA [\d.]{3,5} use pip install torch[^\n]{0,200}', by: ''}
  - {match: '\x20?\n(?:\x20?\n)*+', by: "\n"}
