/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A libFuzzer target for each reader of what users write. READER picks one. Whatever the bytes,
 * it must give a sound result or a message, and never both. */
#include <math.h>

#include "common/format.h"
#include "gst/input/calibration/gstcufcalibration.h"
#include "gst/input/gstcufcube.h"
#include "gst/input/gstcufnamelist.h"
#include "gst/input/gstcufnpy.h"
#include "gst/input/gstcufpolygons.h"

#define READER_NUMBERS 1
#define READER_CALIBRATION 2
#define READER_NPY 3
#define READER_POLYGONS 4
#define READER_NAMES 5
#define READER_CUBE 6

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static void
check_numbers (const GstCufNumbers *numbers)
{
  g_assert_true (gst_cuf_count_is_allowed (gst_cuf_coefficient_counts, numbers->count));
  for (gint i = 0; i < numbers->count; i++)
    g_assert_true (isfinite (numbers->values[i]));
}

/* What was read must read the same once it is printed again. */
static gboolean
fuzz_numbers (const gchar *text, CufError *error)
{
  g_autoptr (GString) printed = g_string_new (NULL);
  GstCufNumbers numbers, again;

  if (!gst_cuf_numbers_parse (text, gst_cuf_coefficient_counts, &numbers, error))
    return FALSE;
  check_numbers (&numbers);
  for (gint i = 0; i < numbers.count; i++)
    g_string_append_printf (printed, "%.17g, ", numbers.values[i]);
  g_assert_true (gst_cuf_numbers_parse (printed->str, gst_cuf_coefficient_counts, &again, NULL) &&
      again.count == numbers.count);
  for (gint i = 0; i < numbers.count; i++)
    g_assert_true (again.values[i] == numbers.values[i]);
  return TRUE;
}

/* Whatever its points, a polygon's spans stay within its box. */
static void
check_polygon (const CufPolygons *polygons, gint index)
{
  const CufRect box = cuf_polygon_box (polygons, index);
  CufSpan spans[CUF_MAX_POLYGON_SPANS];

  g_assert_true (polygons->starts[index + 1] - polygons->starts[index] >= 3);
  for (gint step = 0; step <= 4; step++) {
    const gint y = box.y + (box.height - 1) * step / 4;

    for (gint i = cuf_polygon_spans (polygons, index, y, CUF_MAX_SIZE, spans); i-- > 0;)
      g_assert_true (MAX (box.x, 0) <= spans[i].first && spans[i].first < spans[i].end &&
          spans[i].end <= MIN (box.x + box.width, CUF_MAX_SIZE));
  }
}

static gboolean
fuzz_polygons (const gchar *text, CufError *error)
{
  g_autoptr (GBytes) result = gst_cuf_parse_polygons (text, error);
  g_autoptr (GString) printed = g_string_new (NULL);

  if (!result)
    return FALSE;

  const CufPolygons *polygons = g_bytes_get_data (result, NULL);
  for (gint index = 0; index < polygons->count; index++) {
    check_polygon (polygons, index);
    for (gint i = polygons->starts[index]; i < polygons->starts[index + 1]; i++)
      g_string_append_printf (
          printed, "%.17g %.17g ", polygons->points[i].x, polygons->points[i].y);
    g_string_append_c (printed, '|');
  }

  g_autoptr (GBytes) again = gst_cuf_parse_polygons (printed->str, NULL);
  g_assert_true (again && g_bytes_equal (again, result));
  return TRUE;
}

static gboolean
fuzz_names (const gchar *text, CufError *error)
{
  g_autoptr (GPtrArray) names = gst_cuf_name_list_parse (text, error);

  g_assert_true (!names || names->len <= GST_CUF_MAX_NAMES);
  for (guint i = 0; names && i < names->len; i++)
    g_assert_true (g_utf8_validate (names->pdata[i], -1, NULL));
  return names != NULL;
}

static void
check_pick (const GstCufCalibration *calibration, const gchar *name)
{
  CufError error = { 0 };
  GstCufCamera camera;
  const gboolean picked = gst_cuf_calibration_pick (calibration, name, &camera, &error);

  g_assert_true (picked == (error.message[0] == '\0'));
  if (!picked)
    return;
  check_numbers (&camera.coefficients);
  g_assert_true (camera.model != GST_CUF_MODEL_FISHEYE || camera.coefficients.count == 4);
  g_assert_true (gst_cuf_check_camera_matrix (&camera.matrix, NULL) &&
      gst_cuf_check_camera_matrix (&camera.new_matrix, NULL));
  g_assert_true ((camera.width > 0) == (camera.height > 0) &&
      (camera.window.width > 0) == (camera.window.height > 0));
}

static void
check_calibration (const GstCufCalibration *calibration)
{
  check_pick (calibration, NULL);
  check_pick (calibration, "2");
  for (guint i = 0; i < calibration->count; i++)
    check_pick (calibration, calibration->candidates[i].path);
}

static void
check_table (const CufLutTable *table, gint count)
{
  for (gint c = 0; c < 3; c++)
    g_assert_true (table->least[c] < table->most[c]);
  for (gint i = 0; i < 4 * count; i++)
    g_assert_true (isfinite (table->entries[i]));
}

static void
check_lut (const CufLut *lut)
{
  g_assert_true (
      lut->shaper.size != 1 && lut->cube.size != 1 && lut->shaper.size + lut->cube.size > 0);
  check_table (&lut->shaper, lut->shaper.size);
  check_table (&lut->cube, lut->cube.size * lut->cube.size * lut->cube.size);
}

static gboolean
fuzz_file (gchar *data, gsize size, CufError *error)
{
  FILE *file = fmemopen (data, size + 1, "rb");
  g_autoptr (GBytes) result = (READER == READER_NPY ? gst_cuf_npy_read
          : READER == READER_CUBE                   ? gst_cuf_cube_read
                                                    : gst_cuf_calibration_read) (file, size, error);

  fclose (file);
  if (result && READER == READER_NPY) {
    const GstCufNpy *npy = g_bytes_get_data (result, NULL);
    g_assert_true (
        npy->width > 0 && npy->height > 0 && MAX (npy->width, npy->height) <= CUF_MAX_SIZE);
    g_assert_true (g_bytes_get_size (result) ==
        sizeof *npy + sizeof *npy->values * npy->width * npy->height * npy->channels);
  } else if (result && READER == READER_CUBE) {
    check_lut (g_bytes_get_data (result, NULL));
  } else if (result) {
    check_calibration (g_bytes_get_data (result, NULL));
  }
  return result != NULL;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autofree gchar *copy = memcpy (g_malloc0 (size + 1), data, size);
  CufError error = { 0 };
  const gboolean read = READER == READER_NUMBERS ? fuzz_numbers (copy, &error)
      : READER == READER_NAMES                   ? fuzz_names (copy, &error)
      : READER == READER_POLYGONS                ? fuzz_polygons (copy, &error)
                                                 : fuzz_file (copy, size, &error);

  g_assert_true (read == (error.message[0] == '\0'));
  return 0;
}
