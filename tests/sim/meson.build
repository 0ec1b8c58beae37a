simulated_driver = shared_library(
  'cuda',
  files('driver.c', 'kernels.c', 'queue.c', 'unused.c', 'weighing.c'),
  soversion: '1',
  dependencies: [kernels_dep, cuda_headers_dep, dependency('glib-2.0')],
)
simulated_driver_dir = meson.current_build_dir()
