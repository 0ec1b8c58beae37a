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

/* clang-format off */
G_DEFINE_QUARK (gst-copy, gst_cuf_copy)
/* clang-format on */
