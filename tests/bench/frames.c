/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* frames-bench CAPS ELEMENTS FRAMES
 *
 * Sends small frames through some elements, for tests/bench/instructions to count. */
#include "tests/bench/timing.h"

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc != 4) {
    g_printerr ("usage: %s CAPS ELEMENTS FRAMES\n", argv[0]);
    return 2;
  }
  bench_register_endpoints ();

  const gint frames = (gint) g_ascii_strtoll (argv[3], NULL, 10);
  return time_pipeline (&(Work){ "", 64, 48, 64, 48 }, argv[1], argv[2], "", FALSE, frames).time ==
      0;
}
