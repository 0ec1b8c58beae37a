/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that a description may name. The interface's checksums depend on every value here. */
#include <glib/gstdio.h>

#include "tests/check/support.h"

enum {
  MAP_WIDTH = 57,
  MAP_HEIGHT = 41
};

static const gchar calibration[] = "image_width: 64\n"
                                   "image_height: 48\n"
                                   "camera_matrix: [52, 0, 31, 0, 51, 24.5, 0, 0, 1]\n"
                                   "distortion_coefficients: [-0.25, 0.08, 0.002, -0.001, 0]\n";

static gchar *folder;

static void
write_file (const gchar *name, const gchar *contents, gsize size)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);

  fail_unless (g_file_set_contents (path, contents, (gssize) size, NULL), "cannot write %s", path);
}

/* A gentle bend that starts outside the picture. A float holds each position exactly. */
static gfloat
position (gchar axis, gint x, gint y)
{
  return (gfloat) (axis == 'x' ? 350 * x + y * y / 2 - 400 : 270 * y + x * x / 4 - 300) / 256;
}

static void
write_map (const gchar *name, const gchar *axes)
{
  g_autofree gchar *header =
      g_strdup_printf ("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d%s), }\n",
          MAP_HEIGHT, MAP_WIDTH, axes[1] ? ", 2" : "");
  g_autoptr (GString) npy = g_string_new_len ("\x93NUMPY\1\0", 8);

  g_string_append_c (npy, (gchar) strlen (header));
  g_string_append_c (npy, 0);
  g_string_append (npy, header);
  for (gint i = 0; i < MAP_WIDTH * MAP_HEIGHT; i++) {
    for (const gchar *axis = axes; *axis; axis++) {
      const gfloat value = position (*axis, i % MAP_WIDTH, i / MAP_WIDTH);
      g_string_append_len (npy, (const gchar *) &value, sizeof value);
    }
  }
  write_file (name, npy->str, npy->len);
}

void
remove_files (void)
{
  if (!folder)
    return;

  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  for (const gchar *name; files && (name = g_dir_read_name (files));) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);
    g_remove (path);
  }
  g_rmdir (folder);
  g_clear_pointer (&folder, g_free);
}

gboolean
can_infer (void)
{
  g_autofree gchar *model = expand_files ("$MODELS/finder.onnx");

  return can_run (g_getenv ("CUDAFILTERS_ONNXRUNTIME") && g_file_test (model, G_FILE_TEST_EXISTS),
      "python3-onnx, and ONNX Runtime in CUDAFILTERS_ONNXRUNTIME");
}

gchar *
expand_files (const gchar *description)
{
  g_auto (GStrv) around_models = g_strsplit (description, "$MODELS", 0);
  g_autofree gchar *with_models = g_strjoinv (g_getenv ("CUDAFILTERS_TEST_MODELS"), around_models);
  g_auto (GStrv) parts = g_strsplit (with_models, "$FILES", 0);

  if (!folder && g_strv_length (parts) > 1) {
    folder = g_dir_make_tmp ("cudafilters-XXXXXX", NULL);
    fail_unless (folder);
    write_map ("x.npy", "x");
    write_map ("y.npy", "y");
    write_map ("xy.npy", "xy");
    write_file ("camera.yaml", calibration, strlen (calibration));
  }
  return g_strjoinv (folder, parts);
}
