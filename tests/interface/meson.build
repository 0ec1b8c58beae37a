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
foreach backend, environment : backends
  test('interface', interface_suite, env: environment, protocol: 'tap', suite: backend, timeout: 600)
endforeach
