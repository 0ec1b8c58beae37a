/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Limits on memory that the environment may set. */
#pragma once

#include "gst/gstcuf.h"

/* In bytes, from a variable in MiB. Anything but a whole number gets a warning and the default. */
gsize gst_cuf_budget (const gchar *variable, gsize by_default);
