# The lines are compiled in, so that the suite runs anywhere.
recorded_lines = custom_target(
  input: ['embed.py', 'elements.txt', 'pixels.txt'],
  output: 'lines.c',
  command: [python, '@INPUT@'],
  capture: true,
)

interface_suite = executable(
  'check-interface',
  files('elements.c', 'interface.c', 'pixels.c'),
  recorded_lines,
  tsan_support,
  link_whole: check_support,
  dependencies: [test_deps, common_dep],
)
# Under a sanitizer it takes minutes, and the other suites run the same elements.
foreach backend, environment : get_option('b_sanitize') == 'none' ? backends : {}
  test('interface', interface_suite, env: environment, protocol: 'tap', suite: backend, timeout: 600)
endforeach
