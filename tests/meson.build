device_dep = declare_dependency(sources: files('support/device.c'), dependencies: kernels_dep)

kernel_harness = executable(
  'kernel-harness',
  files('kernels/canny.c', 'kernels/color.c', 'kernels/compare.c', 'kernels/frame.c',
    'kernels/main.c', 'kernels/mirror.c', 'kernels/resize.c', 'kernels/warp.c'),
  dependencies: device_dep,
)
subdir('bench')
