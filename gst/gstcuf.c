/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/gstcuf.h"

GST_DEBUG_CATEGORY (gst_cuf_debug);
GST_DEBUG_CATEGORY (gst_cuf_transfer_debug);
GST_DEBUG_CATEGORY (gst_cuf_results_debug);

void
gst_cuf_init_debug (void)
{
  GST_DEBUG_CATEGORY_INIT (
      gst_cuf_results_debug, "cudafilters-results", 0, "What the analyzers find in each frame");
  GST_DEBUG_CATEGORY_INIT (gst_cuf_debug, "cudafilters", 0, "CUDA video filters");
  GST_DEBUG_CATEGORY_INIT (
      gst_cuf_transfer_debug, "cudafilters-transfer", 0, "Uploads and downloads, and their causes");
}

GQuark
gst_cuf_copy_quark (void)
{
  static gsize quark;

  if (g_once_init_enter (&quark))
    g_once_init_leave (&quark, g_quark_from_static_string ("gst-copy"));
  return (GQuark) quark;
}
