# Needs clang. A quick seeded run is a test; give a fuzzer more -runs to search for longer.
if not cc.has_argument('-fsanitize=fuzzer-no-link')
  subdir_done()
endif

foreach reader, names : {
  'numbers': ['commas', 'numpy'],
  'polygons': ['bars', 'numpy'],
  'names': ['commas', 'dict', 'numbered'],
  'calibration': [
    'aliases.yaml', 'camera-info.yaml', 'groups.json', 'kalibr.yaml', 'opencv.yaml', 'orb-slam.yaml',
    'ros.yaml', 'stereo.xml',
  ],
  'cube': ['adobe.cube', 'resolve.cube'],
  'npy': ['both.npy', 'fortran.npy', 'fractions.npy', 'whole.npy'],
}
  seeds = []
  foreach name : names
    seeds += meson.current_source_dir() / 'seeds' / reader / name
  endforeach
  fuzzer = executable(
    'fuzz-' + reader,
    'fuzz.c',
    input_sources,
    c_args: ['-fsanitize=fuzzer', '-DREADER=READER_' + reader.to_upper()],
    link_args: '-fsanitize=fuzzer',
    dependencies: input_deps,
  )
  test(
    reader,
    fuzzer,
    args: ['-seed=1', '-runs=100000', '-max_len=2048', '-timeout=5', '-seed_inputs=' + ','.join(seeds)],
    suite: 'fuzz',
    timeout: 600,
  )
endforeach
