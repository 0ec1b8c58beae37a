/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Signals for bindings, which read metas slowly or not at all. */
#pragma once

#include "gst/gstcuf.h"

/* Gives a class the actions `describe-frame`, `list-frames` and `list-slots`. They need nothing
 * from the element, so they work in any state. */
void gst_cuf_listing_install_signals (GstElementClass *klass);
