/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Number lists that are too long for a command line. */
#include <time.h>

#include "tests/check/support.h"

/* In the processor's time, which other work hardly changes. */
static gdouble
time_to_set (gint count)
{
  g_autoptr (GstElement) element = parse ("cudaundistort");
  g_autoptr (GString) list = g_string_new (NULL);

  for (gint i = 0; i < count; i++)
    g_string_append (list, "np.float64(0.5), 1, ");

  const clock_t start = clock ();
  g_object_set (element, "dist-coeffs", list->str, NULL);
  return (gdouble) (clock () - start) / CLOCKS_PER_SEC;
}

GST_START_TEST (a_long_list_takes_linear_time)
{
  const gdouble few = time_to_set (10000), many = time_to_set (200000);

  /* Twenty times the numbers. A square law would give 400. */
  fail_unless (many < 100 * few, "%g s against %g s", many, few);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_long_list_takes_linear_time);
}
