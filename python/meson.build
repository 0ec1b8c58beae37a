interpreters = get_option('python') != '' ? [get_option('python')] : ['/usr/bin/python3', 'python3']
module_python = find_program(interpreters)

# Like the plugin, the module goes where it will be found, whatever the prefix.
python_dir = get_option('python-dir')
if python_dir == ''
  python_dir = run_command(
    module_python, '-c', 'import sysconfig; print(sysconfig.get_path("purelib"))',
    check: true,
  ).stdout().strip()
endif
install_subdir(
  'cudafilters',
  install_dir: python_dir,
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)

if not build_tests
  subdir_done()
endif

# Each suite's folder or files, and its backends.
suites = {
  'module': [['test_boxes.py', 'test_dlpack.py', 'test_faults.py', 'test_pictures.py', 'test_run.py'], ['cpu', 'gpu', 'sim-lazy']],
  'manual': [['test_manual.py'], ['cpu', 'gpu']],
  'install': [['test_install.py'], ['cpu']],
  'models': [['models'], ['cpu', 'gpu']],
}
foreach name, suite : suites
  foreach backend : suite[1]
    if backend not in backends
      continue
    endif
    test(
      'python-' + name,
      module_python,
      # A test that hangs prints its threads' stacks before Meson kills it.
      args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', '-o', 'faulthandler_timeout=300', '--tap', suite[0]],
      workdir: meson.current_source_dir() / 'tests',
      env: backends[backend] + {
        'CUDAFILTERS_TEST_BUILD': meson.project_build_root(),
        'CUDAFILTERS_TEST_GSTREAMER': gst_dep.version(),
        # This Python may bring its own copy of GStreamer, with other plugins.
        'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
      },
      protocol: 'tap',
      suite: [backend, 'python', name],
      timeout: 900,
      priority: name == 'models' ? 1 : 0,
    )
  endforeach
endforeach
