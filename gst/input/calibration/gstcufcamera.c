/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/calibration/gstcufcamera.h"

#include "gst/input/calibration/gstcufkeys.h"

/* Names of models. Kalibr calls a fisheye's projection a pinhole too, so those names yield. */
#define PINHOLES \
  " plumbbob rationalpolynomial rational radtan radtan8 radialtangential brownconrady brown " \
  "opencv fullopencv pinholeradtan none "
#define PROJECTIONS " pinhole perspective standard normal rectified  "
#define OTHER_MODELS \
  " omni omnidir omnidirectional omniradtan mei ds doublesphere eucm ucm fov atan scaramuzza " \
  "ocam equirectangular division ftheta fisheye62 fisheye624 thinprismfisheye " \
  "inversebrownconrady modifiedbrownconrady "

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

static gboolean
read_matrix (const GstCufKeys *keys, GstCufRole role, CufMatrix *matrix, CufError *error)
{
  CufError cause = { 0 };
  GstCufTable table;
  CufMatrix inverse;

  if (!gst_cuf_keys_read (keys, role, &table, error))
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
  return gst_cuf_keys_read_number (keys, ROLE (FX), &m[0][0], error) &&
      gst_cuf_keys_read_number (keys, ROLE (FY), &m[1][1], error) &&
      gst_cuf_keys_read_number (keys, ROLE (CX), &m[0][2], error) &&
      gst_cuf_keys_read_number (keys, ROLE (CY), &m[1][2], error) &&
      gst_cuf_check_camera_matrix (&camera->matrix, error);
}

gboolean
gst_cuf_keys_are_blank (const GstCufKeys *keys)
{
  return gst_cuf_node_is_nothing (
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
    if (gst_cuf_node_is_nothing (entry->node))
      *model = GST_CUF_MODEL_PINHOLE;
    else if (gst_cuf_is_spelled (name, " true yes on ") ||
        (entry->node->text && gst_cuf_entry_read (entry, &table, NULL)))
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
  for (; keys && !*source; keys = gst_cuf_keys_further_out (keys)) {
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
  return gst_cuf_keys_read (keys, ROLE (COEFFICIENTS), &table, NULL) && table.numbers.count == 4;
}

/* Where no key names a model, a block's name may. It may also describe the glass or the rig, so
 * it refuses nothing. */
static void
take_model_from_names (const GstCufKeys *keys, GstCufCamera *camera)
{
  gboolean is_pinhole = !could_be_fisheye (keys);

  for (; keys && camera->model == GST_CUF_MODEL_UNNAMED; keys = gst_cuf_keys_further_out (keys)) {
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
      if (entry && !gst_cuf_node_is_nothing (entry->node))
        gst_cuf_camera_remark (
            camera, "%.40s is ignored, since a fisheye has none", entry->node->key);
      continue;
    }
    if ((entry || is_needed) && !gst_cuf_keys_read_number (keys, role, value, error))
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
    return gst_cuf_keys_read_number (keys, ROLE (K2), &k[0], error) &&
        gst_cuf_keys_read_number (keys, ROLE (K3), &k[1], error) &&
        gst_cuf_keys_read_number (keys, ROLE (K4), &k[2], error) &&
        gst_cuf_keys_read_number (keys, ROLE (K5), &k[3], error);
  }
  if (!has_table (keys, ROLE (COEFFICIENTS)) && FIND (keys, K1))
    return take_named_coefficients (keys, camera, error);
  if (!gst_cuf_keys_read (keys, ROLE (COEFFICIENTS), &table, error))
    return FALSE;

  const gchar *key = FIND (keys, COEFFICIENTS)->node->key;
  if (table.numbers.count == 0 && model && gst_cuf_node_is_nothing (model->node))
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

gboolean
gst_cuf_camera_read_lens (const GstCufKeys *keys, GstCufCamera *camera, CufError *error)
{
  const GstCufEntry *model = NULL;

  *camera = (GstCufCamera){ .model = GST_CUF_MODEL_UNNAMED };
  if (keys->entries->len > GST_CUF_MAX_ENTRIES)
    return cuf_invalid (error, "it has more than %d keys for one camera", GST_CUF_MAX_ENTRIES);
  if (!take_model (keys, camera, &model, error))
    return FALSE;
  take_model_from_names (keys, camera);
  if (!take_matrix (keys, camera, error) || !take_coefficients (keys, camera, model, error) ||
      !take_rectification (keys, camera, error))
    return FALSE;

  FOR_EACH_ENTRY (entry, keys) {
    const gboolean agrees = camera->model == GST_CUF_MODEL_FISHEYE && entry->node->text &&
        gst_cuf_is_spelled (entry->node->text, GST_CUF_FISHEYES);

    if (entry->role == ROLE (UNKNOWN) && !gst_cuf_node_is_nothing (entry->node) && !agrees)
      gst_cuf_camera_remark (camera, "%.40s is not understood, and is ignored", entry->node->key);
  }
  return TRUE;
}
