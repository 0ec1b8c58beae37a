test(
  'kernels',
  executable(
    'kernel-harness',
    files('canny.c', 'color.c', 'compare.c', 'frame.c',
      'main.c', 'mirror.c', 'resize.c', 'warp.c'),
    dependencies: device_dep,
  ),
  protocol: 'tap',
  suite: 'kernels',
  timeout: 1200,
)
