/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstColorBalance over a filter's properties brightness, contrast, saturation and hue, which are
 * videobalance's. */
#pragma once

#include "gst/gstcuf.h"

void gst_cuf_balance_init (GstColorBalanceInterface *interface);
