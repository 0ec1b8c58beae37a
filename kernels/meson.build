kernel_sources = files(
  'op.c', 'ops.c', 'run.c',
  'blobs/blobs.c', 'blobs/cpu.c',
  'blur/blur.c', 'blur/cpu.c',
  'canny/canny.c', 'canny/cpu.c',
  'color/color.c', 'color/cpu.c',
  'combine/combine.c', 'combine/cpu.c',
  'compare/compare.c', 'compare/cpu.c',
  'convert/convert.c', 'convert/cpu.c', 'convert/weights.c',
  'corners/corners.c', 'corners/cpu.c',
  'custom/custom.c',
  'decode/cpu.c', 'decode/decode.c',
  'deinterlace/cpu.c', 'deinterlace/deinterlace.c',
  'demosaic/cpu.c', 'demosaic/demosaic.c',
  'denoise/cpu.c', 'denoise/denoise.c',
  'draw/cpu.c', 'draw/draw.c',
  'equalize/cpu.c', 'equalize/equalize.c',
  'flow/cpu.c', 'flow/flow.c',
  'hog/cpu.c', 'hog/hog.c',
  'lines/cpu.c', 'lines/lines.c',
  'math/cpu.c', 'math/formulas.c', 'math/math.c',
  'matte/cpu.c', 'matte/matte.c',
  'mirror/cpu.c', 'mirror/mirror.c',
  'morphology/cpu.c', 'morphology/morphology.c',
  'motion/cpu.c', 'motion/motion.c', 'motion/zones.c',
  'overlay/cpu.c', 'overlay/overlay.c',
  'redact/cpu.c', 'redact/groups.c', 'redact/redact.c', 'redact/stencil.c',
  'resize/bands.c', 'resize/cpu.c', 'resize/parts.c', 'resize/resize.c', 'resize/sparse.c',
  'resize/sparse-cpu.c', 'resize/tables-cpu.c', 'resize/weights.c',
  'resize/fields.c', 'resize/stages.c',
  'shared/grey/cpu.c', 'shared/grey/grey.c',
  'shared/label/label.c',
  'shared/light/cpu.c', 'shared/light/light.c', 'shared/light/tables.c',
  'shared/mask/paint.c',
  'shared/pack/cpu.c', 'shared/pack/pack.c',
  'shared/pixels/cpu.c', 'shared/pixels/pixels.c',
  'shared/rank/cpu.c', 'shared/rank/rank.c',
  'shared/smooth/cpu.c', 'shared/smooth/gaussian.c', 'shared/smooth/smooth.c',
  'shared/weigh/cpu.c', 'shared/weigh/weigh.c',
  'sharpen/cpu.c', 'sharpen/sharpen.c',
  'tensor/cpu.c', 'tensor/tensor.c',
  'threshold/cpu.c', 'threshold/threshold.c',
  'warp/antialias.c', 'warp/antialias-cpu.c', 'warp/cpu.c', 'warp/places.c', 'warp/pyramid.c',
  'warp/warp.c',
)
# Each has a .cu file of its name. The slowest to compile come first.
kernel_folders = [
  'warp', 'resize', 'convert', 'demosaic',
  'canny', 'mirror', 'tensor', 'compare', 'redact', 'draw', 'blur', 'blobs',
  'combine', 'corners', 'decode', 'deinterlace', 'hog', 'lines', 'math', 'matte', 'morphology',
  'color', 'denoise', 'equalize', 'flow', 'motion', 'overlay', 'sharpen', 'threshold',
  'shared/grey', 'shared/label', 'shared/light', 'shared/pack', 'shared/rank', 'shared/smooth',
  'shared/weigh',
]
fatbins = []
fatbin_sources = []

if have_cuda
  fs = import('fs')
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  bin2c = find_program(cuda_root / 'bin' / 'bin2c', 'bin2c')

  # Last in the search path, since a distribution's toolkit has its headers in /usr/include.
  cuda_headers_dep = declare_dependency(compile_args: ['-idirafter', cuda_root / 'include'])

  cuda_archs = get_option('cuda-archs')
  if cuda_archs == ['all']
    # Machine code runs on the later GPUs of its major version, so the first of each will do.
    # Jetsons are the exception: each needs its own, and all of them are aarch64.
    jetsons = [87, 88, 101, 110]
    known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    cuda_archs = []
    newest = 0
    foreach arch : range(75, 200)
      if 'sm_@0@'.format(arch) not in known
        continue
      elif arch in jetsons
        cuda_archs += host_machine.cpu_family() == 'aarch64' ? arch.to_string() : []
      elif arch / 10 > newest / 10
        cuda_archs += arch.to_string()
        newest = arch
      endif
    endforeach
    cuda_archs += '@0@-ptx'.format(newest)
  endif

  # CUDA 11's assembler miscompiles these kernels. Its PTX is sound, and the driver can compile that.
  if run_command(nvcc, '--version', check: true).stdout().contains('release 11.')
    ptx_archs = []
    foreach arch : cuda_archs
      ptx = arch.split('-')[0] + '-ptx'
      ptx_archs += ptx in ptx_archs ? [] : ptx
    endforeach
    cuda_archs = ptx_archs
  endif

  nvcc_args = ['-std=c++17', '--fmad=false', '-Xfatbin=-compress-all', '-I', meson.project_source_root()]
  foreach arch : cuda_archs
    nvcc_args += '-gencode=arch=compute_@0@,code=@1@_@0@'.format(
      arch.split('-')[0],
      arch.endswith('-ptx') ? 'compute' : 'sm',
    )
  endforeach
  if get_option('werror')
    nvcc_args += '-Werror=all-warnings'
  endif

  fatbin_command = [nvcc, nvcc_args, '--fatbin', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@']
  embed_command = [bin2c, '--const', '--type', 'longlong', '--padd', '0', '@INPUT@', '--name']

  foreach folder : kernel_folders
    op = fs.name(folder)
    if get_option('fatbins') != ''
      fatbin = files(get_option('fatbins') / op + '.fatbin')
    else
      fatbin = custom_target(
        input: folder / op + '.cu',
        output: op + '.fatbin',
        depfile: op + '.d',
        command: fatbin_command,
      )
    endif
    fatbins += fatbin
    fatbin_sources += custom_target(
      input: fatbin,
      output: op + '_fatbin.c',
      command: [embed_command, 'cuf_@0@_fatbin'.format(op)],
      capture: true,
    )
  endforeach
endif

# NVRTC compiles these round a user's function.
kernel_sources += custom_target(
  input: [
    '../common/grid.h', '../common/limits.h', '../common/portable.h', 'custom/entries.cuh',
    'custom/frame.cuh', 'custom/job.h', 'shared/affine.h', 'shared/pixels/job.h', 'shared/pixels/patch.cuh',
    'shared/pixels/pixels.cuh', 'shared/quads.h', 'shared/round.h', 'tiling.h',
  ],
  output: 'custom_sources.c',
  command: [find_program('custom/embed.py'), meson.project_source_root(), '@INPUT@'],
  capture: true,
)

kernels_lib = static_library(
  'cufkernels',
  kernel_sources,
  fatbin_sources,
  # GCC would join two passes over a row into a loop that it then cannot vectorise. Nor would it
  # vectorise a float's clamp, for the sake of exceptions that nothing reads.
  c_args: cc.get_supported_arguments('-fno-loop-unroll-and-jam', '-fno-trapping-math'),
  dependencies: common_dep,
  gnu_symbol_visibility: 'hidden',
)

kernels_dep = declare_dependency(link_with: kernels_lib, dependencies: common_dep)

summary('CUDA backend', have_cuda ? ' '.join(cuda_archs) : 'no')
