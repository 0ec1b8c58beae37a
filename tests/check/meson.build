check_support = static_library(
  'check-support',
  files(
    'canvas.c', 'files.c', 'objects.c', 'patch.c', 'results.c', 'rig.c', 'runner.c', 'support.c', 'table.c',
    'transcript.c',
  ),
  dependencies: [test_deps, common_dep],
)

suites = {'lists': ['cpu'], 'track': ['cpu']}
foreach name : [
  'alpha', 'analysis', 'bit-depth', 'class-names', 'colors', 'combine', 'compare', 'compare-faults',
  'coverage', 'custom', 'custom-kernel', 'deinterlace',
  'demosaic', 'detections', 'draw', 'draw-overlays', 'features', 'fields', 'filters', 'formats', 'hog', 'infer',
  'levels', 'lifecycle', 'metas', 'negotiation', 'orientation', 'pixels', 'pools', 'privacy', 'properties',
  'recording', 'redact', 'redact-hold', 'reports', 'resizing', 'stream', 'tensor', 'tensor-branches',
  'tensor-export', 'tensor-live', 'tensor-split', 'zones',
]
  suites += {name: backends.keys()}
endforeach
if have_cuda
  on_devices = ['gpu', 'sim-lazy', 'sim-eager']
  suites += {'contexts': on_devices, 'foreign': on_devices, 'memory': on_devices}
  suites += {'simulated': ['sim-lazy', 'sim-eager']}
endif

foreach name, runs_on : suites
  suite = executable(
    'check-' + name,
    name + '.c',
    name == 'track' ? matching_source : [],
    tsan_support,
    c_args: [
      '-DHAVE_ANALYTICS=@0@'.format(gst_analytics_dep.found().to_int()),
      '-DHAVE_PANGO=@0@'.format(pango_dep.found().to_int()),
    ],
    link_whole: check_support,
    dependencies: [test_deps, device_dep, gst_cuda_dep, gst_allocators_dep],
  )
  foreach backend : runs_on
    test(
      name,
      suite,
      env: backends[backend],
      protocol: 'tap',
      suite: backend,
      timeout: 600,
      # One measures the whole GPU's free memory. They go last, so that no core waits for them.
      is_parallel: backend != 'gpu',
      priority: backend == 'gpu' ? -1 : 0,
    )
  endforeach
endforeach

# The cameras are processes of their own, so that they can be killed, and need not share a GStreamer.
camera_suite = executable(
  'check-camera',
  files('camera.c', 'camera-server.c'),
  tsan_support,
  link_whole: check_support,
  dependencies: [test_deps, device_dep],
)
test(
  'camera',
  camera_suite,
  env: backends['cpu'] + {'CUDAFILTERS_TEST_CAMERA': meson.current_source_dir() / 'camera-server.py'},
  protocol: 'tap',
  suite: 'cpu',
  timeout: 600,
)

# This one calls the geometry itself, which the plugin does not export.
regions_suite = executable(
  'check-regions',
  'regions.c',
  geometry_sources,
  tsan_support,
  link_whole: check_support,
  dependencies: [test_deps, device_dep],
)
test('regions', regions_suite, env: backends['cpu'], protocol: 'tap', suite: 'cpu', timeout: 600)
