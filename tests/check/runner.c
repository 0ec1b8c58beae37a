/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a suite's cases and reports each as TAP. libcheck has no way to skip one. */
#include <unistd.h>

#include "tests/check/support.h"

typedef struct {
  const gchar *name;
  TFun function;
} Case;

static GArray *cases;
static GstElement *context_keeper;
static gchar *unmet_need, *last_description;

void
add_case (TCase *tests, const gchar *name, TFun function)
{
  const Case added = { name, function };

  if (_gst_check_list_tests)
    g_print ("Test: %s\n", name);
  else if (_gst_check_run_test_func (name))
    g_array_append_val (cases, added);
}

gboolean
can_run (gboolean condition, const gchar *needs)
{
  if (!condition && !unmet_need)
    unmet_need = g_strdup (needs);
  return condition;
}

void
note_description (const gchar *description)
{
  g_free (last_description);
  last_description = g_strdup (description);
}

void
release_context (void)
{
  g_clear_pointer (&context_keeper, pipeline_free);
}

static gboolean
keep_context (void)
{
  context_keeper = gst_element_factory_make ("cudamirror", NULL);
  if (!context_keeper)
    g_error ("the plugin is not in GST_PLUGIN_PATH");
  gst_object_ref_sink (context_keeper);
  return gst_element_set_state (context_keeper, GST_STATE_READY) != GST_STATE_CHANGE_FAILURE;
}

static void
print_comment (const gchar *label, const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", 0);
  g_autofree gchar *joined = g_strjoinv ("\n# ", lines);

  g_print ("# %s: %s\n", label, joined);
}

static gboolean
passes (const Case *test)
{
  Suite *suite = suite_create (g_get_prgname ());
  TCase *only = tcase_create (test->name);
  SRunner *runner = srunner_create (suite);

  _tcase_add_test (only, test->function, test->name, 0, 0, 0, 1);
  suite_add_tcase (suite, only);
  /* CUDA does not survive a fork. */
  srunner_set_fork_status (runner, CK_NOFORK);
  srunner_run_all (runner, CK_SILENT);

  TestResult **failures = srunner_failures (runner);
  const gboolean failed = srunner_ntests_failed (runner) > 0;
  if (failed) {
    g_autofree gchar *place =
        g_strdup_printf ("%s:%d", tr_lfile (failures[0]), tr_lno (failures[0]));
    print_comment (place, tr_msg (failures[0]));
  }
  if (failed && last_description)
    print_comment ("the last description", last_description);
  can_run (srunner_ntests_run (runner) > 0, "to be chosen by CK_RUN_CASE and CK_RUN_SUITE");
  free (failures);
  srunner_free (runner);
  return !failed;
}

/* Returns whether it passed or was skipped. */
static gboolean
report (guint number, const Case *test, gboolean has_backend)
{
  const gboolean may_lack_backend =
      on_cuda () && !g_getenv ("CUDA_SIM_MODE") && !g_getenv ("CUDAFILTERS_TEST_NEEDS_GPU");
  const gboolean ok = can_run (has_backend, "a GPU") ? passes (test) : may_lack_backend;

  if (!ok && !has_backend)
    print_comment ("this backend does not start", g_getenv ("CUDAFILTERS_BACKEND"));
  if (ok && unmet_need)
    g_print ("ok %u - %s # SKIP needs %s\n", number, test->name, unmet_need);
  else
    g_print ("%sok %u - %s\n", ok ? "" : "not ", number, test->name);
  g_clear_pointer (&unmet_need, g_free);
  g_clear_pointer (&last_description, g_free);
  return ok;
}

int
main (int argc, char **argv)
{
  gboolean ok = TRUE;

  g_setenv ("CUDAFILTERS_BACKEND", "cpu", FALSE);
  gst_check_init (&argc, &argv);
  cases = g_array_new (FALSE, FALSE, sizeof (Case));
  add_tests (NULL);

  /* The plan comes first, so that a suite that ends early fails. */
  if (!_gst_check_list_tests)
    g_print ("1..%u\n", cases->len);
  const gboolean has_backend = cases->len > 0 && keep_context ();
  for (guint i = 0; i < cases->len; i++) {
    ok &= report (i + 1, &g_array_index (cases, Case, i), has_backend);
    if (ok)
      gst_task_cleanup_all ();
  }

  remove_files ();
  /* A failed case leaves its pipelines running, and GStreamer would wait for them at exit. */
  if (!ok)
    _exit (EXIT_FAILURE);
  release_context ();
  g_array_unref (cases);
  g_thread_pool_stop_unused_threads ();
  return EXIT_SUCCESS;
}
