common_lib = static_library(
  'cufcommon',
  files('buffer.c', 'color.c', 'copy.c', 'driver.c', 'error.c', 'fence.c', 'format.c', 'gpu.c',
    'image.c', 'lens.c', 'light.c', 'matrix.c', 'pages.c', 'polygon.c', 'readback.c', 'scratch.c',
    'spares.c'),
  include_directories: root_include,
  dependencies: system_deps,
  gnu_symbol_visibility: 'hidden',
)

common_dep = declare_dependency(
  link_with: common_lib,
  include_directories: root_include,
  dependencies: system_deps,
)
