/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufcalibration.h"

#include "gst/input/gstcufyaml.h"

const gint gst_cuf_coefficient_counts[] = { 4, 5, 8, 12, 14, 0 };

typedef enum {
  CAMERA,
  COEFFICIENTS,
  RECTIFICATION,
  PROJECTION,
  WIDTH,
  HEIGHT,
  SIZE,
  SOME_WIDTH, /* of the frame, or of the chessboard */
  SOME_HEIGHT,
  FISHEYE,
  N_KEYS
} Key;

/* Spellings, in lower case and without separators. R and P mean other things outside ROS. */
static const struct {
  const gchar *name, *spellings, *in_ros;
} keys[N_KEYS] = {
  [CAMERA] = { "camera_matrix",
      " cameramatrix cameramat intrinsicmatrix intrinsics intrinsic mtx k ", "" },
  [COEFFICIENTS] = { "distortion_coefficients",
      " distortioncoefficients distortioncoeffs distcoefficients distcoeffs distcoeff distcoefs "
      "distortion dist d ",
      "" },
  [RECTIFICATION] = { "rectification_matrix", " rectificationmatrix ", " r " },
  [PROJECTION] = { "projection_matrix", " projectionmatrix ", " p " },
  [WIDTH] = { "image_width", " imagewidth ", "" },
  [HEIGHT] = { "image_height", " imageheight ", "" },
  [SIZE] = { "image_size", " imagesize cameraresolution ", "" },
  [SOME_WIDTH] = { "width", " width ", "" },
  [SOME_HEIGHT] = { "height", " height ", "" },
  [FISHEYE] = { "fisheye_model", " fisheyemodel ", "" },
};

typedef struct {
  yaml_document_t document;
  const gchar *model;         /* ROS's distortion_model */
  gboolean has_camera_name;   /* as ROS's own files do */
  const gchar *found[N_KEYS]; /* as the file spells them */
  GstCufYamlMatrix values[N_KEYS];
} Reader;

gboolean
gst_cuf_check_camera_matrix (const CufMatrix *matrix, CufError *error)
{
  CufMatrix inverse;

  if (!cuf_matrix_is_affine (*matrix) || matrix->m[2][2] != 1)
    return cuf_invalid (error, "its last row must be 0 0 1; is it transposed?");
  return cuf_matrix_invert (*matrix, &inverse) || cuf_invalid (error, "the matrix has no inverse");
}

/* Between spaces, for looking up in a list of spellings. */
static gchar *
spelling_of (const gchar *key)
{
  GString *spelling = g_string_new (" ");

  for (; key && *key; key++) {
    if (!strchr ("_- ", *key))
      g_string_append_c (spelling, g_ascii_tolower (*key));
  }
  return g_string_free (g_string_append_c (spelling, ' '), FALSE);
}

static gboolean
read_value (Reader *reader, Key key, const gchar *name, const yaml_node_t *node, CufError *error)
{
  GstCufYamlMatrix value;
  const GstCufNumbers *earlier = &reader->values[key].numbers;
  CufError cause = { 0 };

  if (!gst_cuf_yaml_matrix (&reader->document, node, &value, &cause))
    return cuf_invalid (error, "%.40s: %s", name, cause.message);

  gboolean same = earlier->count == value.numbers.count;
  for (gint i = 0; same && i < earlier->count; i++)
    same = earlier->values[i] == value.numbers.values[i];
  if (reader->found[key] && !same)
    return cuf_invalid (error, "it is ambiguous: %.40s and %.40s differ", reader->found[key], name);
  reader->found[key] = name;
  reader->values[key] = value;
  return TRUE;
}

/* The first pass finds the model, which tells the second whether the file is from ROS. */
static gboolean
read_pair (Reader *reader, const yaml_node_pair_t *pair, gint pass, CufError *error)
{
  const gchar *name = gst_cuf_yaml_text (yaml_document_get_node (&reader->document, pair->key));
  const yaml_node_t *node = yaml_document_get_node (&reader->document, pair->value);
  g_autofree gchar *spelling = spelling_of (name);

  reader->has_camera_name |= g_str_equal (spelling, " cameraname ");
  if (pass == 0 && g_str_equal (spelling, " distortionmodel ")) {
    const gchar *model = gst_cuf_yaml_text (node) ? gst_cuf_yaml_text (node) : "";
    if (reader->model && !g_str_equal (reader->model, model))
      return cuf_invalid (error, "it is ambiguous: it names two distortion models");
    reader->model = model;
  }
  for (Key key = 0; pass == 1 && key < N_KEYS; key++) {
    if (strstr (keys[key].spellings, spelling) ||
        (reader->model && strstr (keys[key].in_ros, spelling)))
      return read_value (reader, key, name, node, error);
  }
  return TRUE;
}

static gboolean
read_keys (Reader *reader, CufError *error)
{
  const yaml_node_t *root = yaml_document_get_root_node (&reader->document);

  for (gint pass = 0; pass < 2 && root && root->type == YAML_MAPPING_NODE; pass++) {
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
      if (!read_pair (reader, pair, pass, error))
        return FALSE;
    }
  }

  const Key last_needed = reader->has_camera_name && reader->model ? PROJECTION : COEFFICIENTS;
  for (Key key = 0; key <= HEIGHT; key++) {
    /* These come in pairs, so a lone one means that the file was cut short. */
    if (!reader->found[key] && (key <= last_needed || reader->found[key ^ 1]))
      return cuf_invalid (error, "it has no %s", keys[key].name);
  }
  return TRUE;
}

static gboolean
take_matrix (const Reader *reader, Key key, CufMatrix *matrix, CufError *error)
{
  const GstCufYamlMatrix *value = &reader->values[key];
  const gint columns = key == PROJECTION ? 4 : 3;
  CufError cause = { 0 };
  CufMatrix inverse;

  if (!reader->found[key])
    return TRUE;
  if (value->numbers.count != 3 * columns || (value->rows > 1 && value->rows != 3))
    return cuf_invalid (error, "%.40s is not 3x%d", reader->found[key], columns);
  for (gint i = 0; i < 9; i++)
    matrix->m[i / 3][i % 3] = value->numbers.values[i / 3 * columns + i % 3];

  if (key == RECTIFICATION)
    return cuf_matrix_invert (*matrix, &inverse) ||
        cuf_invalid (error, "%.40s has no inverse", reader->found[key]);
  return gst_cuf_check_camera_matrix (matrix, &cause) ||
      cuf_invalid (error, "%.40s: %s", reader->found[key], cause.message);
}

/* The key of the frame's width, or N_KEYS. A frame holds its principal point. */
static Key
find_size (const Reader *reader, const CufMatrix *camera)
{
  if (reader->found[WIDTH] || reader->found[SIZE])
    return reader->found[WIDTH] ? WIDTH : SIZE;
  return reader->found[SOME_WIDTH] && reader->found[SOME_HEIGHT] &&
          reader->values[SOME_WIDTH].numbers.values[0] > camera->m[0][2] &&
          reader->values[SOME_HEIGHT].numbers.values[0] > camera->m[1][2]
      ? SOME_WIDTH
      : N_KEYS;
}

static gboolean
take_size (const Reader *reader, GstCufCalibration *calibration, CufError *error)
{
  const Key first = find_size (reader, &calibration->camera);
  gint *sides[] = { &calibration->width, &calibration->height };

  for (gint axis = 0; axis < 2 && first != N_KEYS; axis++) {
    const Key key = first == SIZE ? SIZE : first + axis;
    const GstCufNumbers *numbers = &reader->values[key].numbers;
    const gdouble side = numbers->values[key == SIZE ? axis : 0];

    if (numbers->count != (key == SIZE ? 2 : 1) || side < 1 || side > G_MAXINT ||
        side != (gint) side)
      return cuf_invalid (error, "%.40s is not a size in pixels", reader->found[key]);
    *sides[axis] = (gint) side;
  }
  return TRUE;
}

static gboolean
take_model (const Reader *reader, GstCufCalibration *calibration, CufError *error)
{
  g_autofree gchar *model = spelling_of (reader->model);
  const GstCufYamlMatrix *coefficients = &reader->values[COEFFICIENTS];
  const gint count = coefficients->numbers.count;

  if (reader->model &&
      !strstr (" plumbbob rationalpolynomial radtan pinhole equidistant fisheye ", model))
    return cuf_invalid (error,
        "its distortion_model, \"%.40s\", is not plumb_bob, rational_polynomial or equidistant",
        reader->model);
  if (reader->model)
    calibration->model =
        strstr (" equidistant fisheye ", model) ? GST_CUF_MODEL_FISHEYE : GST_CUF_MODEL_PINHOLE;
  else if (reader->found[FISHEYE])
    calibration->model = reader->values[FISHEYE].numbers.values[0] != 0 ? GST_CUF_MODEL_FISHEYE
                                                                        : GST_CUF_MODEL_PINHOLE;

  if (coefficients->rows > 1 && coefficients->rows != count)
    return cuf_invalid (error, "%.40s is neither a row nor a column", reader->found[COEFFICIENTS]);
  if (calibration->model == GST_CUF_MODEL_FISHEYE
          ? count != 4
          : !gst_cuf_count_is_allowed (gst_cuf_coefficient_counts, count))
    return cuf_invalid (error,
        "%.40s has %d numbers; a pinhole has 4, 5, 8, 12 or 14, and a fisheye 4",
        reader->found[COEFFICIENTS], count);
  calibration->coefficients = coefficients->numbers;
  return TRUE;
}

GBytes *
gst_cuf_calibration_read (FILE *file, guint64 size, CufError *error)
{
  GstCufCalibration calibration = { .rectification = cuf_matrix_identity (),
    .model = GST_CUF_MODEL_UNNAMED };
  Reader reader = { 0 };

  if (!gst_cuf_yaml_load (file, size, &reader.document, error))
    return NULL;

  const gboolean good = read_keys (&reader, error) &&
      take_matrix (&reader, CAMERA, &calibration.camera, error) &&
      take_matrix (&reader, RECTIFICATION, &calibration.rectification, error) &&
      take_matrix (&reader, reader.found[PROJECTION] ? PROJECTION : CAMERA, &calibration.new_camera,
          error) &&
      take_size (&reader, &calibration, error) && take_model (&reader, &calibration, error);
  yaml_document_delete (&reader.document);
  return good ? g_bytes_new (&calibration, sizeof calibration) : NULL;
}
