/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/calibration/gstcufcamera.h"

#include <math.h>
#include <string.h>

#define ROLE(name) GST_CUF_ROLE_##name
#define FIND(keys, name) gst_cuf_keys_find (keys, ROLE (name))

#define FOR_EACH_ENTRY(entry, keys) \
  for (const GstCufEntry *(entry) = (const GstCufEntry *) (keys)->entries->data; \
       (entry) && (entry) < (const GstCufEntry *) (keys)->entries->data + (keys)->entries->len; \
       (entry)++)

/* Names of models. Kalibr calls a fisheye's projection a pinhole too, so those names yield. */
#define PINHOLES \
  " plumbbob rationalpolynomial rational radtan radtan8 radialtangential brownconrady brown " \
  "opencv fullopencv pinholeradtan none "
#define PROJECTIONS " pinhole perspective standard normal rectified  "
#define OTHER_MODELS \
  " omni omnidir omnidirectional omniradtan mei ds doublesphere eucm ucm fov atan scaramuzza " \
  "ocam equirectangular division ftheta fisheye62 fisheye624 thinprismfisheye " \
  "inversebrownconrady modifiedbrownconrady "

/* Lenses are centred better than this, and the usual frame sizes differ by more. */
#define MAX_OFF_CENTRE 0.1

const gint gst_cuf_coefficient_counts[] = { 4, 5, 8, 12, 14, 0 };

CufMatrix
gst_cuf_first_columns (const GstCufNumbers *numbers)
{
  CufMatrix matrix;

  for (gint i = 0; i < 9; i++)
    matrix.m[i / 3][i % 3] = numbers->values[i / 3 * (numbers->count / 3) + i % 3];
  return matrix;
}

gboolean
gst_cuf_check_camera_matrix (const CufMatrix *matrix, CufError *error)
{
  CufMatrix inverse;

  if (!cuf_matrix_is_affine (*matrix) || matrix->m[2][2] != 1)
    return cuf_invalid (error, "its last row must be 0 0 1; is it transposed?");
  return cuf_matrix_invert (*matrix, &inverse) || cuf_invalid (error, "the matrix has no inverse");
}

void
gst_cuf_camera_remark (GstCufCamera *camera, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *remark = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (camera->remarks[0])
    g_strlcat (camera->remarks, "; ", sizeof camera->remarks);
  g_strlcat (camera->remarks, remark, sizeof camera->remarks);
}

static gboolean
has_table (const GstCufKeys *keys, GstCufRole role)
{
  const GstCufEntry *entry = gst_cuf_keys_find (keys, role);

  return entry && (entry->is_certain || !entry->node->text);
}

gboolean
gst_cuf_keys_have_matrix (const GstCufKeys *keys)
{
  return has_table (keys, ROLE (MATRIX)) || FIND (keys, FX);
}

/* VINS and camodocal count a fisheye's terms from the linear one, whose k1 is always 1. */
static gboolean
counts_from_k2 (const GstCufKeys *keys)
{
  return !FIND (keys, K1) && FIND (keys, K2) && FIND (keys, K5) && !FIND (keys, P1);
}

gboolean
gst_cuf_keys_have_coefficients (const GstCufKeys *keys)
{
  return has_table (keys, ROLE (COEFFICIENTS)) || FIND (keys, K1) || counts_from_k2 (keys);
}

/* The next block that may speak for a camera, or NULL. */
static const GstCufKeys *
further_out (const GstCufKeys *keys)
{
  return keys->stem ? keys->stem : keys->outer;
}

static gboolean
read_entry (const GstCufEntry *entry, GstCufTable *table, CufError *error)
{
  CufError cause = { 0 };

  if (!gst_cuf_node_read_table (entry->node, table, &cause))
    return cuf_invalid (error, "%.40s: %s", entry->node->key, cause.message);

  /* Kalibr's short form. */
  const gdouble *v = table->numbers.values;
  if (entry->role == ROLE (MATRIX) && table->numbers.count == 4 && table->rows != 2)
    *table = (GstCufTable){ { 9, { v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 } } };
  return TRUE;
}

static gboolean
are_equal (const GstCufNumbers *a, const GstCufNumbers *b)
{
  gboolean equal = a->count == b->count;

  for (gint i = 0; equal && i < a->count; i++)
    equal = a->values[i] == b->values[i];
  return equal;
}

/* Reads the value of a role, which all its keys of the same standing must agree on. */
static gboolean
read_role (const GstCufKeys *keys, GstCufRole role, GstCufTable *table, CufError *error)
{
  const GstCufEntry *first = gst_cuf_keys_find (keys, role);
  GstCufTable other;

  if (!first)
    return cuf_invalid (error, "it has no %s", gst_cuf_role_name (role));
  if (!read_entry (first, table, error))
    return FALSE;
  FOR_EACH_ENTRY (entry, keys) {
    if (entry == first || entry->role != role || entry->is_certain != first->is_certain)
      continue;
    if (!read_entry (entry, &other, error))
      return FALSE;
    if (!are_equal (&table->numbers, &other.numbers))
      return cuf_invalid (
          error, "it is ambiguous: %.40s and %.40s differ", first->node->key, entry->node->key);
  }
  return TRUE;
}

static gboolean
read_number (const GstCufKeys *keys, GstCufRole role, gdouble *value, CufError *error)
{
  GstCufTable table;

  if (!read_role (keys, role, &table, error))
    return FALSE;
  *value = table.numbers.values[0];
  return table.numbers.count == 1 ||
      cuf_invalid (error, "%.40s is not one number", gst_cuf_keys_find (keys, role)->node->key);
}

static gboolean
read_matrix (const GstCufKeys *keys, GstCufRole role, CufMatrix *matrix, CufError *error)
{
  CufError cause = { 0 };
  GstCufTable table;
  CufMatrix inverse;

  if (!read_role (keys, role, &table, error))
    return FALSE;

  const gchar *key = gst_cuf_keys_find (keys, role)->node->key;
  const gint columns = role == ROLE (PROJECTION) ? 4 : 3;
  if (table.numbers.count != 3 * columns || (table.rows > 1 && table.rows != 3))
    return cuf_invalid (error, "%.40s is not 3x%d", key, columns);
  *matrix = gst_cuf_first_columns (&table.numbers);
  if (role == ROLE (RECTIFICATION))
    return cuf_matrix_invert (*matrix, &inverse) ||
        cuf_invalid (error, "%.40s has no inverse", key);
  return gst_cuf_check_camera_matrix (matrix, &cause) ||
      cuf_invalid (error, "%.40s: %s", key, cause.message);
}

static gboolean
take_matrix (const GstCufKeys *keys, GstCufCamera *camera, CufError *error)
{
  gdouble (*m)[3] = camera->matrix.m;

  if (has_table (keys, ROLE (MATRIX)) || !FIND (keys, FX))
    return read_matrix (keys, ROLE (MATRIX), &camera->matrix, error);
  camera->matrix = cuf_matrix_identity ();
  return read_number (keys, ROLE (FX), &m[0][0], error) &&
      read_number (keys, ROLE (FY), &m[1][1], error) &&
      read_number (keys, ROLE (CX), &m[0][2], error) &&
      read_number (keys, ROLE (CY), &m[1][2], error) &&
      gst_cuf_check_camera_matrix (&camera->matrix, error);
}

/* Whether a value is 0, false or empty. */
static gboolean
is_nothing (const GstCufNode *node)
{
  GstCufTable table;

  if (node->text && gst_cuf_is_spelled (node->text, " false no off none null  "))
    return TRUE;
  return gst_cuf_node_read_table (node, &table, NULL) &&
      are_equal (&table.numbers, &(GstCufNumbers){ table.numbers.count });
}

gboolean
gst_cuf_keys_are_blank (const GstCufKeys *keys)
{
  return is_nothing (
      (has_table (keys, ROLE (MATRIX)) ? FIND (keys, MATRIX) : FIND (keys, FX))->node);
}

/* The model that an entry names, or GST_CUF_MODEL_UNNAMED. */
static gboolean
read_model (const GstCufEntry *entry, GstCufCamera *camera, GstCufModel *model, CufError *error)
{
  const gchar *key = entry->node->key, *name = entry->node->text ? entry->node->text : "?";
  GstCufTable table;

  *model = GST_CUF_MODEL_UNNAMED;
  if (entry->role == ROLE (FISHEYE)) {
    if (is_nothing (entry->node))
      *model = GST_CUF_MODEL_PINHOLE;
    else if (gst_cuf_is_spelled (name, " true yes on ") ||
        (entry->node->text && read_entry (entry, &table, NULL)))
      *model = GST_CUF_MODEL_FISHEYE;
    else
      gst_cuf_camera_remark (camera, "%.40s is neither true nor false, and is ignored", key);
  } else if (gst_cuf_is_spelled (name, GST_CUF_FISHEYES)) {
    *model = GST_CUF_MODEL_FISHEYE;
  } else if (gst_cuf_is_spelled (name, PROJECTIONS)) {
    *model = entry->is_certain ? GST_CUF_MODEL_PINHOLE : GST_CUF_MODEL_UNNAMED;
  } else if (gst_cuf_is_spelled (name, PINHOLES)) {
    *model = GST_CUF_MODEL_PINHOLE;
  } else if (entry->is_certain || gst_cuf_is_spelled (name, OTHER_MODELS)) {
    return cuf_invalid (error,
        "its %.40s, \"%.40s\", is not a pinhole (plumb_bob, rational_polynomial, radtan) or a "
        "fisheye (equidistant); calibrate with one of those, or give cudaremap this model's maps",
        key, name);
  } else {
    gst_cuf_camera_remark (
        camera, "%.40s, \"%.40s\", is no known lens model, and is ignored", key, name);
  }
  return TRUE;
}

static gint
authority (const GstCufEntry *entry)
{
  return entry ? 1 + entry->is_certain * (1 + (entry->role == ROLE (MODEL))) : 0;
}

/* The nearest block that names a model decides. `source` becomes the entry that does. */
static gboolean
take_model (
    const GstCufKeys *keys, GstCufCamera *camera, const GstCufEntry **source, CufError *error)
{
  for (; keys && !*source; keys = further_out (keys)) {
    FOR_EACH_ENTRY (entry, keys) {
      GstCufModel model = GST_CUF_MODEL_UNNAMED;

      if ((entry->role == ROLE (MODEL) || entry->role == ROLE (FISHEYE)) &&
          !read_model (entry, camera, &model, error))
        return FALSE;
      if (model == GST_CUF_MODEL_UNNAMED)
        continue;

      const gboolean wins = authority (entry) > authority (*source);
      if (*source && model != camera->model) {
        if (authority (entry) == authority (*source))
          return cuf_invalid (error, "it is ambiguous: %.40s and %.40s name two distortion models",
              (*source)->node->key, entry->node->key);
        gst_cuf_camera_remark (camera, "%.40s is ignored, since %.40s names another model",
            (wins ? *source : entry)->node->key, (wins ? entry : *source)->node->key);
      }
      if (wins) {
        *source = entry;
        camera->model = model;
      }
    }
  }
  return TRUE;
}

static gboolean
could_be_fisheye (const GstCufKeys *keys)
{
  GstCufTable table;

  if (!has_table (keys, ROLE (COEFFICIENTS)))
    return FIND (keys, K4) && !FIND (keys, P1) && !FIND (keys, P2);
  return read_role (keys, ROLE (COEFFICIENTS), &table, NULL) && table.numbers.count == 4;
}

/* Where no key names a model, a block's name may. It may also describe the glass or the rig, so
 * it refuses nothing. */
static void
take_model_from_names (const GstCufKeys *keys, GstCufCamera *camera)
{
  gboolean is_pinhole = !could_be_fisheye (keys);

  for (; keys && camera->model == GST_CUF_MODEL_UNNAMED; keys = further_out (keys)) {
    const gboolean says_fisheye = gst_cuf_has_word (keys->name, GST_CUF_FISHEYES);

    if (gst_cuf_has_word (keys->name, OTHER_MODELS) || (says_fisheye && is_pinhole)) {
      gst_cuf_camera_remark (camera, "the model in the name %.40s is not applied", keys->name);
      return;
    }
    if (says_fisheye)
      camera->model = GST_CUF_MODEL_FISHEYE;
    is_pinhole |= gst_cuf_has_word (keys->name, " pinhole" PINHOLES);
  }
}

/* Coefficients with a key each. Their names tell the model if nothing else does. */
static gboolean
take_named_coefficients (const GstCufKeys *keys, GstCufCamera *camera, CufError *error)
{
  const gboolean is_tangential = FIND (keys, P1) || FIND (keys, P2);

  if (camera->model == GST_CUF_MODEL_UNNAMED && FIND (keys, K4) && !is_tangential) {
    camera->model = GST_CUF_MODEL_FISHEYE;
    gst_cuf_camera_remark (camera, "it names no model, and k1 to k4 are taken for a fisheye's");
  } else if (camera->model == GST_CUF_MODEL_UNNAMED) {
    camera->model = GST_CUF_MODEL_PINHOLE;
  }

  const gboolean is_fisheye = camera->model == GST_CUF_MODEL_FISHEYE;
  for (GstCufRole role = ROLE (K1); role < GST_CUF_N_ROLES; role++) {
    const GstCufEntry *entry = gst_cuf_keys_find (keys, role);
    const gboolean is_p = role == ROLE (P1) || role == ROLE (P2);
    const gboolean is_needed = is_p ? is_tangential : role <= (is_fisheye ? ROLE (K4) : ROLE (K2));
    gdouble *value = &camera->coefficients.values[camera->coefficients.count];

    if (is_fisheye && (is_p || role > ROLE (K4))) {
      if (entry && !is_nothing (entry->node))
        gst_cuf_camera_remark (
            camera, "%.40s is ignored, since a fisheye has none", entry->node->key);
      continue;
    }
    if ((entry || is_needed) && !read_number (keys, role, value, error))
      return FALSE;
    camera->coefficients.count++;
  }
  return TRUE;
}

static gboolean
take_coefficients (
    const GstCufKeys *keys, GstCufCamera *camera, const GstCufEntry *model, CufError *error)
{
  GstCufTable table;

  if (!has_table (keys, ROLE (COEFFICIENTS)) && counts_from_k2 (keys) &&
      camera->model != GST_CUF_MODEL_PINHOLE) {
    gdouble *k = camera->coefficients.values;

    camera->model = GST_CUF_MODEL_FISHEYE;
    camera->coefficients.count = 4;
    return read_number (keys, ROLE (K2), &k[0], error) &&
        read_number (keys, ROLE (K3), &k[1], error) &&
        read_number (keys, ROLE (K4), &k[2], error) && read_number (keys, ROLE (K5), &k[3], error);
  }
  if (!has_table (keys, ROLE (COEFFICIENTS)) && FIND (keys, K1))
    return take_named_coefficients (keys, camera, error);
  if (!read_role (keys, ROLE (COEFFICIENTS), &table, error))
    return FALSE;

  const gchar *key = FIND (keys, COEFFICIENTS)->node->key;
  if (table.numbers.count == 0 && model && is_nothing (model->node))
    table = (GstCufTable){ { 4 } };
  const gint count = table.numbers.count;
  if (table.rows > 1 && table.rows != count)
    return cuf_invalid (error, "%.40s is neither a row nor a column", key);

  /* Such a key may describe the glass, and not the calibration. */
  if (model && !model->is_certain && camera->model == GST_CUF_MODEL_FISHEYE && count != 4) {
    gst_cuf_camera_remark (camera,
        "%.40s is ignored, since a fisheye has 4 coefficients and not %d", model->node->key, count);
    camera->model = GST_CUF_MODEL_PINHOLE;
  }
  if (camera->model == GST_CUF_MODEL_FISHEYE
          ? count != 4
          : !gst_cuf_count_is_allowed (gst_cuf_coefficient_counts, count))
    return cuf_invalid (error,
        "%.40s has %d numbers; a pinhole has 4, 5, 8, 12 or 14, and a fisheye 4", key, count);
  camera->coefficients = table.numbers;
  camera->has_fisheye_form = count == 4 && table.rows == 4;
  return TRUE;
}

/* Outside ROS, R and P can also be a camera's pose. That has no P, or one of another form. */
static gboolean
take_rectification (const GstCufKeys *keys, GstCufCamera *camera, CufError *error)
{
  const GstCufEntry *r = FIND (keys, RECTIFICATION), *p = FIND (keys, PROJECTION),
                    *model = FIND (keys, MODEL), *name = FIND (keys, NAME);
  const gboolean is_ros = model && model->is_certain;
  CufMatrix rectification, projection;
  CufError cause = { 0 };

  camera->rectification = cuf_matrix_identity ();
  camera->new_matrix = camera->matrix;
  if (!p && !(r && r->is_certain)) {
    if (is_ros && (r || (name && name->is_certain)))
      gst_cuf_camera_remark (camera,
          "it has no %sprojection_matrix, so frames are not rectified; is it cut short?",
          r ? "" : "rectification_matrix and no ");
  } else if (read_matrix (keys, ROLE (RECTIFICATION), &rectification, &cause) &&
      read_matrix (keys, ROLE (PROJECTION), &projection, &cause)) {
    camera->rectification = rectification;
    camera->new_matrix = projection;
  } else if (!p || p->is_certain || (r && (r->is_certain || is_ros))) {
    return cuf_reword (error, cause, "%s", cause.message);
  } else {
    gst_cuf_camera_remark (camera, "%.40s is ignored (%s)", p->node->key, cause.message);
  }
  return TRUE;
}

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
    if (!read_number (keys, role, &size[0], error) ||
        !read_number (keys, role + 1, &size[1], error))
      return FALSE;
  } else {
    if (entry->node->text) {
      g_autofree gchar *text =
          g_strdelimit (g_strndup (entry->node->text, GST_CUF_MAX_WORD), "xX", ' ');
      gst_cuf_numbers_parse (text, (const gint[]){ 2, 0 }, &table.numbers, NULL);
    } else if (!read_role (keys, role, &table, error)) {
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

  for (; keys; keys = further_out (keys)) {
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

  read_number (keys, ROLE (BINNING_X), &x, NULL);
  read_number (keys, ROLE (BINNING_Y), &y, NULL);
  camera->binning_ratio = MAX (x, 1) / MAX (y, 1);
  if (MAX (x, y) > 1 && !camera->width && !camera->window.width && !camera->guess.width)
    gst_cuf_camera_remark (camera, "its binning is ignored, since it names no size");
}

gboolean
gst_cuf_camera_read (
    const GstCufKeys *keys, const GArray *sizes, GstCufCamera *camera, CufError *error)
{
  const GstCufEntry *model = NULL;

  *camera = (GstCufCamera){ .model = GST_CUF_MODEL_UNNAMED };
  if (keys->entries->len > GST_CUF_MAX_ENTRIES)
    return cuf_invalid (error, "it has more than %d keys for one camera", GST_CUF_MAX_ENTRIES);
  if (!take_model (keys, camera, &model, error))
    return FALSE;
  take_model_from_names (keys, camera);
  if (!take_matrix (keys, camera, error) || !take_coefficients (keys, camera, model, error) ||
      !take_rectification (keys, camera, error) || !take_size (keys, sizes, camera, error) ||
      !take_window (keys, camera, error))
    return FALSE;
  take_binning (keys, camera);

  FOR_EACH_ENTRY (entry, keys) {
    const gboolean agrees = camera->model == GST_CUF_MODEL_FISHEYE && entry->node->text &&
        gst_cuf_is_spelled (entry->node->text, GST_CUF_FISHEYES);

    if (entry->role == ROLE (UNKNOWN) && !is_nothing (entry->node) && !agrees)
      gst_cuf_camera_remark (camera, "%.40s is not understood, and is ignored", entry->node->key);
  }
  return TRUE;
}
