harness = executable(
  'kernel-harness',
  files(
    'alpha.c', 'arithmetic.c', 'blobs.c', 'blur.c', 'canny.c', 'color.c', 'compare.c', 'corners.c',
    'decode.c', 'deinterlace.c', 'demosaic.c', 'draw.c', 'frame.c', 'guarded.c', 'hog.c', 'light.c',
    'lines.c', 'main.c', 'matte.c', 'mirror.c', 'morphology.c', 'planes.c',
    'ranking.c', 'redact.c', 'resize.c', 'tensor.c', 'threshold.c', 'warp.c',
    'grading.c', 'luma.c', 'overlay.c', 'pixels.c', 'streams.c',
  ),
  dependencies: device_dep,
)
test('kernels', harness, protocol: 'tap', suite: ['kernels', 'harness'], timeout: 1200)

test(
  'resize-bands',
  executable('resize-bands', 'bands.c', dependencies: kernels_dep),
  protocol: 'tap',
  suite: 'kernels',
  timeout: 300,
)
test(
  'warp-footprints',
  executable('warp-footprints', 'footprints.c', dependencies: kernels_dep),
  protocol: 'tap',
  suite: 'kernels',
)
test(
  'tiling',
  executable('tiling', 'tiling.c', dependencies: common_dep),
  protocol: 'tap',
  suite: 'kernels',
)

if have_cuda
  # The simulated driver runs the CPU code, but on the jobs and tables that are planned for a GPU.
  test(
    'kernels-simulated',
    harness,
    args: get_option('b_sanitize') == 'none' ? [] : ['--cases', '25'], # Sanitizers triple its time.
    env: backends['sim-lazy'],
    protocol: 'tap',
    suite: 'kernels',
    timeout: 1200,
  )

  # Each launch must fit a smaller card too, and keep it busy.
  foreach arch : get_option('b_sanitize') == 'none' ? ['75', '86', '89'] : []
    test(
      'kernels-sm' + arch,
      harness,
      args: ['--cases', '12'],
      env: backends['sim-lazy'] + {'CUDA_SIM_ARCH': arch},
      protocol: 'tap',
      suite: 'kernels',
      timeout: 600,
    )
  endforeach

  cuobjdump = find_program(cuda_root / 'bin' / 'cuobjdump', 'cuobjdump', required: false)
  test(
    'kernel-names',
    find_program('check-names'),
    args: [cuobjdump.found() ? cuobjdump.full_path() : '', harness, fatbins],
    suite: 'kernels',
    timeout: 300,
  )
  test(
    'kernel-float64',
    find_program('check-float64'),
    args: [cuobjdump.found() ? cuobjdump.full_path() : '', fatbins],
    suite: 'kernels',
    timeout: 300,
  )
endif
