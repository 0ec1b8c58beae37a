project(
  'cudafilters',
  'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'optimization=3', 'debug=true'],
)

cc = meson.get_compiler('c')
root_include = include_directories('.')
system_deps = [cc.find_library('m'), cc.find_library('dl', required: false), dependency('threads')]

if host_machine.endian() != 'little'
  error('The kernels read 16-bit samples in the byte order of the host, which must be little-endian.')
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()

add_project_arguments(
  '-DCUF_HAVE_CUDA=@0@'.format(have_cuda.to_int()),
  get_option('b_sanitize') == 'none' ? [] : ['-DCUF_IS_SANITIZED'],
  # The same bytes on both backends need the same roundings, so neither compiler may fuse.
  '-ffp-contract=off',
  '-fno-math-errno',
  # A short pixel loop that straddles two fetch blocks can take half as long again.
  '-falign-loops=32',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wvla',
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  language: 'c',
)

subdir('common')
subdir('kernels')
subdir('gst')
subdir('tests')
subdir('python')
if build_tests
  subdir('docs/examples')
endif
