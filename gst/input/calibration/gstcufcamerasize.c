/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/calibration/gstcufcamerasize.h"

#include <math.h>
#include <string.h>

#include "gst/input/calibration/gstcufkeys.h"

/* Lenses are centred better than this, and the usual frame sizes differ by more. */
#define MAX_OFF_CENTRE 0.1

static gboolean
is_whole (gdouble value, gint least)
{
  return value >= least && value <= G_MAXINT && value == floor (value);
}

/* Two keys, or one with two numbers or with text such as 640x480. */
static gboolean
read_size (const GstCufKeys *keys, GstCufRole role, gdouble size[2], CufError *error)
{
  const GstCufEntry *entry = gst_cuf_keys_find (keys, role);
  GstCufTable table = { 0 };

  if (role != ROLE (SIZE)) {
    if (!gst_cuf_keys_read_number (keys, role, &size[0], error) ||
        !gst_cuf_keys_read_number (keys, role + 1, &size[1], error))
      return FALSE;
  } else {
    if (entry->node->text) {
      g_autofree gchar *text =
          g_strdelimit (g_strndup (entry->node->text, GST_CUF_MAX_WORD), "xX", ' ');
      gst_cuf_numbers_parse (text, (const gint[]){ 2, 0 }, &table.numbers, NULL);
    } else if (!gst_cuf_keys_read (keys, role, &table, error)) {
      return FALSE;
    }
    size[0] = table.numbers.count == 2 ? table.numbers.values[0] : 0;
    size[1] = table.numbers.values[1];
  }
  return (is_whole (size[0], 1) && is_whole (size[1], 1)) ||
      cuf_invalid (error, "%.40s is not a size in pixels",
          gst_cuf_keys_find (keys, role + (role != ROLE (SIZE) && is_whole (size[0], 1)))
              ->node->key);
}

/* A frame holds its principal point, and NumPy's shapes have the height first. */
static gboolean
check_likely_size (
    const GstCufCamera *camera, const gdouble size[2], gboolean may_be_swapped, CufError *error)
{
  const gdouble x = camera->matrix.m[0][2], y = camera->matrix.m[1][2];

  if (size[0] <= x || size[1] <= y)
    return cuf_invalid (error, "it does not hold the principal point");
  return !may_be_swapped ||
      4 * hypot (size[1] / 2 - x, size[0] / 2 - y) >= hypot (size[0] / 2 - x, size[1] / 2 - y) ||
      cuf_invalid (error, "it seems to have the height first");
}

/* How far the principal point is from a frame's centre, as a share of a side. */
static gdouble
off_centre (const GstCufCamera *camera, gdouble width, gdouble height)
{
  return MAX (
      fabs (camera->matrix.m[0][2] / width - 0.5), fabs (camera->matrix.m[1][2] / height - 0.5));
}

/* The principal point tells the frame's size from other sizes, and its width from its height. */
static void
guess_size (const GArray *sizes, GstCufCamera *camera)
{
  const gboolean is_wide = camera->matrix.m[0][2] > camera->matrix.m[1][2];
  gdouble best = G_MAXDOUBLE;

  for (guint i = 0; i < sizes->len; i++) {
    const GstCufSize *size = &g_array_index (sizes, GstCufSize, i);
    const gboolean is_swapped = is_wide != (size->sides[0] > size->sides[1]);
    const gdouble width = size->sides[is_swapped], height = size->sides[!is_swapped];

    if (!is_whole (width, 2) || !is_whole (height, 2))
      continue;

    const gdouble off = off_centre (camera, width, height);
    if (off > MAX_OFF_CENTRE)
      continue;
    camera->guess.has_rival |=
        camera->guess.width && (width != camera->guess.width || height != camera->guess.height);
    if (off < best) {
      best = off;
      camera->guess.width = (gint) width;
      camera->guess.height = (gint) height;
      g_strlcpy (camera->guess.key, size->key, sizeof camera->guess.key);
    }
  }
}

void
gst_cuf_camera_settle_size (GstCufCamera *camera, gint width, gint height)
{
  const gdouble x = camera->matrix.m[0][2], y = camera->matrix.m[1][2];
  const gboolean suits_frame = off_centre (camera, width, height) <= MAX_OFF_CENTRE;

  if (MAX (fabs (x), fabs (y)) <= 1 && MIN (x, y) > 0) {
    gst_cuf_camera_remark (camera,
        "its principal point (%g, %g) is taken for pixels; is the matrix normalised?", x, y);
    return;
  }
  if (camera->width || camera->window.width ||
      (camera->guess.width == width && camera->guess.height == height))
    return;

  if (camera->guess.width && !suits_frame) {
    camera->width = camera->guess.width;
    camera->height = camera->guess.height;
    if (camera->guess.has_rival)
      gst_cuf_camera_remark (camera,
          "of its sizes, %dx%d (%s) is taken for the calibration's; add image_width and "
          "image_height",
          camera->width, camera->height, camera->guess.key);
  } else if (camera->guess.width) {
    gst_cuf_camera_remark (camera,
        "%dx%d (%s) is ignored, since the principal point suits the frame too; add image_width and "
        "image_height",
        camera->guess.width, camera->guess.height, camera->guess.key);
  } else if (!suits_frame) {
    gst_cuf_camera_remark (camera,
        "it gives no frame size, and its principal point (%g, %g) is far from the centre of %dx%d; "
        "add image_width and image_height",
        x, y, width, height);
  }
}

/* From the nearest block that has one. A bare width and height may be the chessboard's. */
static gboolean
take_size (const GstCufKeys *keys, const GArray *sizes, GstCufCamera *camera, CufError *error)
{
  static const struct {
    GstCufRole role;
    gboolean is_certain;
  } sources[] = { { ROLE (WIDTH), TRUE }, { ROLE (SIZE), TRUE }, { ROLE (SOME_WIDTH), TRUE },
    { ROLE (WIDTH), FALSE }, { ROLE (SIZE), FALSE }, { ROLE (SOME_WIDTH), FALSE } };
  const gsize remarked = strlen (camera->remarks);

  for (; keys; keys = gst_cuf_keys_further_out (keys)) {
    for (gsize i = 0; i < G_N_ELEMENTS (sources); i++) {
      const GstCufRole role = sources[i].role;
      const GstCufEntry *entry = gst_cuf_keys_find (keys, role);
      CufError cause = { 0 };
      gdouble size[2];

      if (!entry && role == ROLE (WIDTH) && sources[i].is_certain)
        entry = FIND (keys, HEIGHT);
      if (!entry || entry->is_certain != sources[i].is_certain)
        continue;

      const gboolean is_binding = entry->is_certain && role != ROLE (SOME_WIDTH);
      const gboolean is_size = read_size (keys, role, size, &cause);
      if (is_size &&
          (is_binding || check_likely_size (camera, size, role == ROLE (SIZE), &cause))) {
        camera->width = (gint) size[0];
        camera->height = (gint) size[1];
        return TRUE;
      }
      if (is_binding)
        return cuf_reword (error, cause, "%s", cause.message);
      if (role != ROLE (SOME_WIDTH) || (!is_size && entry->is_certain && FIND (keys, SOME_HEIGHT)))
        gst_cuf_camera_remark (camera, "%.40s is ignored (%s)", entry->node->key, cause.message);
    }
  }
  /* A size that is said to be ignored must stay so. */
  if (strlen (camera->remarks) == remarked)
    guess_size (sizes, camera);
  return TRUE;
}

/* ROS's roi. A list under that key is OpenCV's valid part of the output, which moves nothing. */
static gboolean
take_window (const GstCufKeys *keys, GstCufCamera *camera, CufError *error)
{
  static const gchar *const names[] = { "x_offset", "y_offset", "width", "height" };
  const GstCufEntry *entry = FIND (keys, WINDOW);
  gdouble v[G_N_ELEMENTS (names)];

  if (!entry || (!entry->node->text && !gst_cuf_node_is_mapping (entry->node)) ||
      gst_cuf_node_find (entry->node, "data"))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    const GstCufNode *node = gst_cuf_node_find (entry->node, names[i]);

    if (!node || !node->text ||
        !gst_cuf_number_parse (node->text, strlen (node->text), &v[i], NULL) ||
        !is_whole (v[i], 0)) {
      gst_cuf_camera_remark (
          camera, "%.40s is ignored, since it has no %s in pixels", entry->node->key, names[i]);
      return TRUE;
    }
  }
  if (v[0] == 0 && v[1] == 0 &&
      ((v[2] == 0 && v[3] == 0) || (v[2] == camera->width && v[3] == camera->height)))
    return TRUE;
  if (v[2] == 0 || v[3] == 0 ||
      (camera->width && (v[0] + v[2] > camera->width || v[1] + v[3] > camera->height)))
    return cuf_invalid (
        error, "its %.40s is empty, or reaches outside the frame", entry->node->key);
  camera->window.x = (gint) v[0];
  camera->window.y = (gint) v[1];
  camera->window.width = (gint) v[2];
  camera->window.height = (gint) v[3];
  return TRUE;
}

/* Rescaling to the frame does the binning, so only a change of shape needs to be known. */
static void
take_binning (const GstCufKeys *keys, GstCufCamera *camera)
{
  gdouble x = 1, y = 1;

  gst_cuf_keys_read_number (keys, ROLE (BINNING_X), &x, NULL);
  gst_cuf_keys_read_number (keys, ROLE (BINNING_Y), &y, NULL);
  camera->binning_ratio = MAX (x, 1) / MAX (y, 1);
  if (MAX (x, y) > 1 && !camera->width && !camera->window.width && !camera->guess.width)
    gst_cuf_camera_remark (camera, "its binning is ignored, since it names no size");
}

gboolean
gst_cuf_camera_read_size (
    const GstCufKeys *keys, const GArray *sizes, GstCufCamera *camera, CufError *error)
{
  if (!take_size (keys, sizes, camera, error) || !take_window (keys, camera, error))
    return FALSE;
  take_binning (keys, camera);
  return TRUE;
}
