/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pipeline that beside_model.py times, as a library for it to load. */
#include "tests/bench/timing.h"

Timing time_resize (const gchar *memory, gint frames);

Timing
time_resize (const gchar *memory, gint frames)
{
  if (!gst_is_initialized ()) {
    gst_init (NULL, NULL);
    bench_register_endpoints ();
  }
  return time_pipeline (
      &(Work){ "", 1920, 1080, 1280, 720 }, memory, "cudaresize backend=cuda", "", FALSE, frames);
}
