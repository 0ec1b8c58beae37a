executable('steer', 'steer.c', dependencies: test_deps)

if cc.has_header('dlpack/dlpack.h')
  cudart_dep = have_cuda ? cc.find_library(
    'cudart_static', dirs: cuda_root / 'lib64', static: true, required: false,
  ) : dependency('', required: false)
  executable(
    'infer',
    'infer.c',
    c_args: cudart_dep.found() ? '-DWITH_CUDA' : [],
    link_args: cudart_dep.found() ? ['-lstdc++', '-lrt'] : [],
    dependencies: [gst_dep, cudart_dep.found() ? [cudart_dep, cuda_headers_dep, system_deps] : []],
  )
endif

if have_cuda
  npp_libraries = []
  foreach name : ['nppidei', 'nppc']
    npp_libraries += cc.find_library(name, dirs: npp_dirs, required: false)
  endforeach
  if npp_libraries[0].found()
    executable(
      'npp',
      'npp.c',
      c_args: ['-idirafter', npp_root / 'include'],
      dependencies: [gst_video_dep, cuda_headers_dep, npp_libraries],
    )
  endif
endif
