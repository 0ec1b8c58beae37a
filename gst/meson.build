gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: false)
pango_dep = dependency('pangoft2', version: '>= 1.44', required: get_option('pango'), include_type: 'system')

jansson_dep = dependency('jansson', version: '>= 2.13')

gst_cuda_dep = []
if have_cuda
  gst_cuda_dep = [dependency('gstreamer-cuda-1.0', version: gst_version), cuda_headers_dep]
endif

# What reads text and files from users stands alone, so that it can be fuzzed.
input_sources = files(
  'input/gstcufcube.c', 'input/gstcufdialect.c', 'input/gstcuffile.c', 'input/gstcufnamelist.c', 'input/gstcufnpy.c',
  'input/gstcufnumbers.c', 'input/gstcufpolygons.c', 'input/gstcuftree.c', 'input/gstcufxml.c',
  'input/gstcufyaml.c',
  'input/calibration/gstcufcalibration.c', 'input/calibration/gstcufcamera.c',
  'input/calibration/gstcufcamerasize.c', 'input/calibration/gstcufkeys.c',
  'input/calibration/gstcufsearch.c',
)
input_deps = [dependency('glib-2.0', version: '>= 2.68'), dependency('yaml-0.1'), common_dep]

geometry_sources = files(
  'geometry/gstcuffieldindex.c', 'geometry/gstcufgeometry.c', 'geometry/gstcuflensindex.c',
)

runtime_source = files('model/gstcufruntime.c')
matching_source = files('elements/track/gstcufmatching.c')

plugin = shared_module(
  'gstcudafilters',
  files(
    'gstcuf.c', 'plugin.c',
    'base/gstcufanalyzer.c', 'base/gstcuffilter.c', 'base/gstcufmetafilter.c', 'base/gstcufmixer.c',
    'base/gstcufmixercaps.c', 'base/gstcufmixerinput.c', 'base/gstcufmixersecond.c', 'base/gstcufnavigation.c',
    'base/gstcufnegotiation.c', 'base/gstcufstill.c', 'base/gstcuftemporal.c', 'base/gstcufwarp.c',
    'caps/gstcufcaps.c', 'caps/gstcufcolors.c', 'caps/gstcuffixate.c', 'caps/gstcufformats.c',
    'caps/gstcufinterlacing.c', 'caps/gstcufletterbox.c', 'caps/gstcufpeers.c', 'caps/gstcufport.c',
    'caps/gstcufsilence.c',
    'element/gstcufaggregator.c', 'element/gstcufareas.c', 'element/gstcufbackend.c', 'element/gstcufcore.c',
    'element/gstcuforientation.c', 'element/gstcufparams.c', 'element/gstcufreport.c',
    'element/gstcufschema.c', 'element/gstcufsettings.c', 'element/gstcufworkers.c',
    'elements/gstcufbloblist.c', 'elements/gstcufblobs.c', 'elements/gstcufblur.c', 'elements/gstcufcanny.c',
    'elements/gstcufcombine.c', 'elements/gstcufcorners.c', 'elements/gstcufdeinterlace.c',
    'elements/gstcufdemosaic.c', 'elements/gstcufdenoise.c', 'elements/gstcufequalize.c',
    'elements/gstcufhog.c', 'elements/gstcufjsonenc.c',
    'elements/gstcuflines.c', 'elements/gstcufmath.c', 'elements/gstcufmirror.c',
    'elements/gstcufmorphology.c', 'elements/gstcufmotion.c', 'elements/gstcufremap.c',
    'elements/gstcufresize.c', 'elements/gstcufthreshold.c', 'elements/gstcufundistort.c',
    'elements/gstcufwarpaffine.c', 'elements/gstcufwarpperspective.c',
    'elements/camera/gstcufcameraoutput.c', 'elements/camera/gstcufcamerasrc.c',
    'elements/camera/gstcufconnection.c', 'elements/camera/gstcufpasswords.c',
    'elements/color/gstcufbalance.c', 'elements/color/gstcufcolor.c',
    'elements/compare/gstcufcompare.c', 'elements/compare/gstcufcomparepads.c',
    'elements/compare/gstcufpairing.c', 'elements/compare/gstcufscores.c',
    'elements/custom/gstcufcallback.c', 'elements/custom/gstcufcustom.c', 'elements/custom/gstcufkernel.c',
    'elements/custom/gstcuflender.c', 'elements/custom/gstcuflentframe.c', 'elements/custom/gstcufnvrtc.c',
    'elements/custom/gstcufplanes.c',
    'elements/draw/gstcufboxes.c', 'elements/draw/gstcufdraw.c', 'elements/draw/gstcuffeatures.c',
    'elements/draw/gstcufoverlays.c', 'elements/draw/gstcufwords.c',
    'elements/infer/gstcufexaminer.c', 'elements/infer/gstcufinfer.c', 'elements/infer/gstcufinferpads.c',
    'elements/infer/gstcufinfersettings.c', 'elements/infer/gstcufmatte.c', 'elements/infer/gstcufmodel.c',
    'elements/infer/gstcufpictures.c',
    'elements/overlay/gstcufoverlay.c', 'elements/overlay/gstcufpicturefile.c',
    'elements/redact/gstcufhold.c', 'elements/redact/gstcufproof.c', 'elements/redact/gstcufredact.c',
    'elements/redact/gstcufupstream.c',
    'elements/split/gstcufannotate.c', 'elements/split/gstcufbranch.c', 'elements/split/gstcufbranchitem.c',
    'elements/split/gstcufbranchqueue.c', 'elements/split/gstcufmodellatency.c',
    'elements/split/gstcufrows.c', 'elements/split/gstcufsender.c', 'elements/split/gstcufsharedlatency.c',
    'elements/split/gstcuffindings.c', 'elements/split/gstcufsightings.c', 'elements/split/gstcuftensorsplit.c',
    'elements/stabilize/gstcufcameramove.c', 'elements/stabilize/gstcufpath.c',
    'elements/stabilize/gstcufstabilize.c',
    'elements/tensor/gstcufbatch.c', 'elements/tensor/gstcufselection.c', 'elements/tensor/gstcuftensor.c',
    'elements/tensor/gstcuftensorpad.c', 'elements/tensor/gstcuftensorsettings.c',
    'elements/track/gstcuftrack.c', 'elements/track/gstcuftracker.c',
    'elements/zones/gstcufpassage.c', 'elements/zones/gstcufzones.c',
    'frames/gstcufallocation.c', 'frames/gstcufframe.c', 'frames/gstcufhostframe.c',
    'frames/gstcufprogressive.c', 'frames/gstcufrun.c', 'frames/gstcufscan.c', 'frames/gstcufwindow.c',
    'memory/gstcufblock.c', 'memory/gstcufbudget.c', 'memory/gstcufcontext.c', 'memory/gstcufdevice.c',
    'memory/gstcuffreelist.c', 'memory/gstcufhost.c', 'memory/gstcuflayout.c', 'memory/gstcufpins.c',
    'memory/gstcufloan.c',
    'memory/gstcufpool.c', 'memory/gstcufpoolpolicy.c', 'memory/gstcufstaging.c', 'memory/gstcuftwin.c',
    'memory/gstcufvideoinfo.c',
    'meta/gstcufanalytics.c', 'meta/gstcufcustommeta.c', 'meta/gstcufdetails.c', 'meta/gstcufexamination.c',
    'meta/gstcufgeometrymeta.c', 'meta/gstcufjson.c', 'meta/gstcufmeta.c', 'meta/gstcufnames.c', 'meta/gstcufregions.c',
    'model/gstcufarray.c', 'model/gstcufcard.c', 'model/gstcufsession.c',
    'model/kinds/gstcufhuggingface.c', 'model/kinds/gstcufkinds.c',
    'model/kinds/gstcufplain.c', 'model/kinds/gstcufrfdetr.c',
    'model/kinds/gstcufrtdetr.c', 'model/kinds/gstcufultralytics.c', 'model/kinds/gstcufyunet.c',
    'tensor/gstcufexport.c', 'tensor/gstcuflisting.c', 'tensor/gstcufstreams.c', 'tensor/gstcuftensormeta.c',
    'tensor/gstcuftensorpool.c',
    pango_dep.found() ? 'elements/draw/gstcuffont.c' : 'elements/draw/gstcuffont-none.c',
    have_cuda ? 'memory/gstcufcuda.c' : 'memory/gstcufcuda-none.c',
  ),
  geometry_sources,
  matching_source,
  runtime_source,
  input_sources,
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DPACKAGE_ORIGIN="@0@"'.format(get_option('package-origin')),
    '-DVERSION="@0@"'.format(meson.project_version()),
    '-DHAVE_ANALYTICS=@0@'.format(gst_analytics_dep.found().to_int()),
    # As in GStreamer's releases. Less optimised builds, such as the sanitizers', keep the checks.
    get_option('optimization') == '3' ? ['-DG_DISABLE_CAST_CHECKS'] : [],
  ],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: [kernels_dep, input_deps, gst_dep, gst_base_dep, gst_video_dep, gst_analytics_dep, gst_cuda_dep, jansson_dep, pango_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('plugin-dir') != '' ? get_option('plugin-dir') : gst_dep.get_variable('pluginsdir'),
)
plugin_dir = meson.current_build_dir()

summary('Text in cudadraw', pango_dep.found(), bool_yn: true)
