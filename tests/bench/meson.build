timing_dep = declare_dependency(
  sources: files('endpoints.c', 'timing.c'),
  dependencies: [common_dep, gst_base_dep, gst_video_dep],
)
executable('pipeline-bench', 'live.c', 'pipelines.c', dependencies: [timing_dep, device_dep])
executable('sweep-bench', 'feed.c', 'sweep.c', dependencies: [timing_dep, device_dep])
executable('cpu-bench', 'cpu.c', dependencies: timing_dep)
executable('frames-bench', 'frames.c', dependencies: timing_dep)
executable('cameras-bench', 'cameras.c', dependencies: timing_dep)
executable('track-bench', 'track.c', dependencies: gst_video_dep)
executable('model-bench', 'model.c', runtime_source, dependencies: [device_dep, gst_video_dep])
shared_module('beside', 'beside.c', dependencies: [timing_dep, device_dep])

soak = executable('soak', 'soak.c', 'soak-camera.c', tsan_support, dependencies: [device_dep, test_deps])
foreach backend, environment : backends
  test('soak', soak, args: '1600', env: environment, suite: [backend, 'soak'], timeout: 600)
endforeach

if not have_cuda
  subdir_done()
endif

npp_root = get_option('npp') != '' ? get_option('npp') : cuda_root
npp_dirs = [npp_root / 'lib', npp_root / 'lib64', cuda_root / 'lib64']
npp_deps = []
have_npp = true
foreach name : [
  'nppial_static', 'nppicc_static', 'nppidei_static', 'nppig_static', 'nppif_static', 'nppim_static',
  'nppist_static', 'nppitc_static', 'nppc_static', 'culibos', 'cudart_static',
]
  npp_deps += cc.find_library(name, dirs: npp_dirs, static: true, required: get_option('npp') != '')
  have_npp = have_npp and npp_deps[-1].found()
endforeach

copy_fatbin = custom_target(
  input: custom_target(input: 'copy.cu', output: 'copy.fatbin', depfile: 'copy.d', command: fatbin_command),
  output: 'copy_fatbin.c',
  command: [embed_command, 'cuf_bench_fatbin'],
  capture: true,
)

executable(
  'kernel-bench',
  files(
    'boxes.c', 'cvcuda.c', 'cvcuda-api.c', 'cvcuda-filters.c', 'cvcuda-tensor.c', 'filters.c',
    'kernels.c', 'npp.c', 'npp-filters.c', 'npp-tensor.c', 'peers.c', 'pictures.c', 'rows.c',
  ),
  copy_fatbin,
  c_args: ['-DHAVE_NPP=@0@'.format(have_npp.to_int()), '-idirafter', npp_root / 'include'],
  link_args: have_npp ? ['-lstdc++', '-lrt'] : [],
  dependencies: [device_dep, cuda_headers_dep, have_npp ? npp_deps : []],
)
