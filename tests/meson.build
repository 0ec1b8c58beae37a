build_tests = false
test_deps = [gst_dep, gst_base_dep, gst_video_dep, gst_analytics_dep]
foreach name : ['check', 'app', 'controller']
  test_deps += dependency('gstreamer-@0@-1.0'.format(name), required: get_option('tests'))
  if not test_deps[-1].found()
    subdir_done()
  endif
endforeach

build_tests = true
gst_allocators_dep = dependency('gstreamer-allocators-1.0')
python = find_program('/usr/bin/python3', 'python3')

tsan_support = get_option('b_sanitize').contains('thread') ? files('support/glib-for-tsan.c') : []
device_dep = declare_dependency(sources: files('support/device.c'), dependencies: kernels_dep)

if run_command(python, '-c', 'import onnx', check: false).returncode() == 0
  custom_target(
    input: 'pipelines/graphs.py',
    output: 'finder.onnx',
    command: [python, '-B', '@INPUT@', '@OUTDIR@'],
    build_by_default: true,
  )
endif

# Each suite of pipelines runs on each of these. `gpu` says that it was skipped where there is none.
test_environment = {
  'GST_PLUGIN_PATH_1_0': plugin_dir,
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
  'CUDAFILTERS_TEST_MODELS': meson.current_build_dir(),
  'CUDAFILTERS_TEST_EXAMPLES': meson.project_build_root() / 'docs' / 'examples',
}
backends = {'cpu': test_environment + {'CUDAFILTERS_BACKEND': 'cpu'}}
if have_cuda
  subdir('sim')
  test_environment += {'CUDAFILTERS_TEST_SIMULATED_DRIVER': simulated_driver_dir}
  backends = {
    'cpu': test_environment + {'CUDAFILTERS_BACKEND': 'cpu'},
    'gpu': test_environment + {'CUDAFILTERS_BACKEND': 'cuda'},
  }
  foreach mode : ['lazy', 'eager']
    backends += {
      'sim-' + mode: backends['gpu'] + {'CUDA_SIM_MODE': mode, 'LD_LIBRARY_PATH': simulated_driver_dir},
    }
  endforeach
endif

subdir('kernels')
subdir('check')
subdir('interface')
subdir('bench')
subdir('fuzz')

foreach backend : have_cuda ? ['cpu', 'gpu'] : ['cpu']
  test(
    'pipelines',
    python,
    args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', meson.current_source_dir() / 'pipelines', '--tap'],
    env: backends[backend],
    protocol: 'tap',
    suite: [backend, 'python', 'pipelines'],
    timeout: 1800,
    priority: 1, # The longest tests start first.
  )
endforeach
