/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/gstcufelements.h"
#include "gst/meta/gstcufcustommeta.h"
#include "gst/meta/gstcufdetails.h"
#include "gst/meta/gstcufgeometrymeta.h"
#include "gst/tensor/gstcuftensormeta.h"

/* Elements register whether or not there is a GPU, because the registry is cached. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  gst_cuf_init_debug ();
  gst_cuf_geometry_meta_register ();
  gst_cuf_tensor_meta_register ();
  gst_cuf_custom_meta_register (GST_CUF_ZONES_META);
  gst_cuf_custom_meta_register_lasting (GST_CUF_EVENTS_META);
  gst_cuf_custom_meta_register_lasting (GST_CUF_DETAILS_META);
  registered &= GST_ELEMENT_REGISTER (cudamirror, plugin);
  registered &= GST_ELEMENT_REGISTER (cudaresize, plugin);
  registered &= GST_ELEMENT_REGISTER (cudawarpaffine, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacanny, plugin);
  registered &= GST_ELEMENT_REGISTER (cudawarpperspective, plugin);
  registered &= GST_ELEMENT_REGISTER (cudaundistort, plugin);
  registered &= GST_ELEMENT_REGISTER (cudaremap, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacompare, plugin);
  registered &= GST_ELEMENT_REGISTER (cudatensor, plugin);
  registered &= GST_ELEMENT_REGISTER (cudatensorsplit, plugin);
  registered &= GST_ELEMENT_REGISTER (cudainfer, plugin);
  registered &= GST_ELEMENT_REGISTER (cudatrack, plugin);
  registered &= GST_ELEMENT_REGISTER (cudazones, plugin);
  registered &= GST_ELEMENT_REGISTER (cudajsonenc, plugin);
  registered &= GST_ELEMENT_REGISTER (cudadraw, plugin);
  registered &= GST_ELEMENT_REGISTER (cudaredact, plugin);
  registered &= GST_ELEMENT_REGISTER (cudablur, plugin);
  registered &= GST_ELEMENT_REGISTER (cudamorphology, plugin);
  registered &= GST_ELEMENT_REGISTER (cudathreshold, plugin);
  registered &= GST_ELEMENT_REGISTER (cudamath, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacombine, plugin);
  registered &= GST_ELEMENT_REGISTER (cudablobs, plugin);
  registered &= GST_ELEMENT_REGISTER (cudamotion, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacorners, plugin);
  registered &= GST_ELEMENT_REGISTER (cudalines, plugin);
  registered &= GST_ELEMENT_REGISTER (cudahog, plugin);
  registered &= GST_ELEMENT_REGISTER (cudademosaic, plugin);
  registered &= GST_ELEMENT_REGISTER (cudadeinterlace, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacamerasrc, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacustom, plugin);
  registered &= GST_ELEMENT_REGISTER (cudacolor, plugin);
  registered &= GST_ELEMENT_REGISTER (cudadenoise, plugin);
  registered &= GST_ELEMENT_REGISTER (cudaequalize, plugin);
  registered &= GST_ELEMENT_REGISTER (cudaoverlay, plugin);
  registered &= GST_ELEMENT_REGISTER (cudastabilize, plugin);
  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudafilters,
    "Video filters on CUDA, with the same results on the CPU", plugin_init, VERSION, "LGPL",
    PACKAGE, PACKAGE_ORIGIN)
