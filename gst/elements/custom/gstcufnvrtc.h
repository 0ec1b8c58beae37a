/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NVIDIA's compiler, loaded at run time, and a cache of what it has made. */
#pragma once

#include "gst/gstcuf.h"

/* The name by which a program includes the user's source, and by which the log calls it. */
#define GST_CUF_USER_FILE "kernel"

/* Code that a GPU of the compute capability `arch` can load. `program` may include that file and
 * cuf_custom_sources. NULL on failure, with the compiler's words in `log` if it ran. */
GBytes *gst_cuf_nvrtc_compile (
    const gchar *program, const gchar *user_source, gint arch, gchar **log, CufError *error);
