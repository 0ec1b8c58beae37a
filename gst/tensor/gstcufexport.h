/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lends a tensor's memory to a framework, through DLPack. */
#pragma once

#include "gst/gstcuf.h"

/* Gives a class the action signals `export-dlpack` and `export-dlpack-full`, and those of
 * gstcuflisting.h. They need nothing from the element, so they work in any state. */
void gst_cuf_export_install_signal (GstElementClass *klass);
