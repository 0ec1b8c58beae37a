/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaundistort: lens correction with OpenCV's camera models. */
#include "gst/base/gstcufwarp.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/calibration/gstcufcalibration.h"

typedef struct {
  GstCufWarpSettings warp;
  GstCufText *camera_matrix, *dist_coeffs, *new_camera_matrix, *calibration_file;
  GstCufText *camera, *rectification;
  gint model;
  gboolean has_model; /* it has been set, if only to its default */
  gdouble zoom;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufUndistort, gst_cuf_undistort, GST_CUF, UNDISTORT, GstCufWarp)

struct _GstCufUndistort {
  GstCufWarp parent;
};

G_DEFINE_TYPE (GstCufUndistort, gst_cuf_undistort, GST_TYPE_CUF_WARP)
GST_ELEMENT_REGISTER_DEFINE (
    cudaundistort, "cudaundistort", GST_RANK_NONE, gst_cuf_undistort_get_type ());

static GST_CUF_DEFINE_ENUM (model_get_type, "GstCufLensModel",
    { GST_CUF_MODEL_PINHOLE, "OpenCV's pinhole, with 4, 5, 8, 12 or 14 coefficients", "pinhole" },
    { GST_CUF_MODEL_FISHEYE, "OpenCV's fisheye, with 4 coefficients", "fisheye" });

static GBytes *
parse_intrinsics (const gchar *text, const gint *counts, CufError *error)
{
  GstCufNumbers numbers;

  if (!gst_cuf_numbers_parse (text, counts, &numbers, error))
    return NULL;

  const CufMatrix matrix = gst_cuf_first_columns (&numbers);
  return gst_cuf_check_camera_matrix (&matrix, error) ? g_bytes_new (&matrix, sizeof matrix) : NULL;
}

static GBytes *
parse_camera_matrix (const gchar *text, CufError *error)
{
  return parse_intrinsics (text, (const gint[]){ 9, 0 }, error);
}

static GBytes *
parse_projection (const gchar *text, CufError *error)
{
  return parse_intrinsics (text, (const gint[]){ 9, 12, 0 }, error);
}

static GBytes *
parse_rectification (const gchar *text, CufError *error)
{
  return gst_cuf_parse_matrix (text, (const gint[]){ 9, 0 }, error);
}

static GBytes *
parse_name (const gchar *text, CufError *error)
{
  gchar *name = g_strstrip (g_strdup (text));

  return g_bytes_new_take (name, strlen (name) + 1);
}

static GBytes *
parse_coefficients (const gchar *text, CufError *error)
{
  GstCufNumbers numbers = { 0 };

  return gst_cuf_numbers_parse (text, gst_cuf_coefficient_counts, &numbers, error)
      ? g_bytes_new (&numbers, sizeof numbers)
      : NULL;
}

static GBytes *
parse_file (const gchar *path, CufError *error)
{
  return gst_cuf_read_file (path, gst_cuf_calibration_read, error);
}

static void
move_pixels (GstCufCamera *camera, CufMatrix move)
{
  camera->matrix = cuf_matrix_then (camera->matrix, move);
  camera->new_matrix = cuf_matrix_then (camera->new_matrix, move);
}

/* Sizes such as 854x480 are 16:9 only to the nearest pixel. */
static gboolean
rescale (GstCufCamera *camera, const CufPicture *in)
{
  const gdouble x = (gdouble) in->width / camera->width, y = (gdouble) in->height / camera->height;
  const gdouble tolerance =
      1.0 / MIN (MIN (in->width, in->height), MIN (camera->width, camera->height));

  move_pixels (camera,
      cuf_matrix_then (
          cuf_matrix_scaling (x, y), cuf_matrix_translation ((x - 1) / 2, (y - 1) / 2)));
  return fabs (x / y - 1) <= tolerance || fabs (x / y * camera->binning_ratio - 1) <= tolerance;
}

/* The projection onto a sensor tilted about x, then y, in radians. */
static CufMatrix
sensor_tilt (gdouble x, gdouble y)
{
  const CufMatrix turn = cuf_matrix_then (
      (CufMatrix){ { { 1, 0, 0 }, { 0, cos (x), sin (x) }, { 0, -sin (x), cos (x) } } },
      (CufMatrix){ { { cos (y), 0, -sin (y) }, { 0, 1, 0 }, { sin (y), 0, cos (y) } } });

  return cuf_matrix_then (turn,
      (CufMatrix){ { { turn.m[2][2], 0, -turn.m[0][2] }, { 0, turn.m[2][2], -turn.m[1][2] },
          { 0, 0, 1 } } });
}

static CufLens
make_lens (const GstCufCamera *calibration, gdouble zoom)
{
  const gdouble (*camera)[3] = calibration->matrix.m, *k = calibration->coefficients.values;
  CufLens lens = {
    .tilt = sensor_tilt (k[12], k[13]),
    .focal_x = camera[0][0],
    .focal_y = camera[1][1],
    .centre_x = camera[0][2],
    .centre_y = camera[1][2],
    .fisheye = calibration->model == GST_CUF_MODEL_FISHEYE,
  };

  memcpy (lens.k, k, sizeof lens.k);
  cuf_matrix_invert (cuf_matrix_then (cuf_matrix_then (calibration->rectification,
                                          cuf_matrix_scaling (zoom, zoom)),
                         calibration->new_matrix),
      &lens.to_ray);
  return lens;
}

/* Takes the file's camera, and fits it to the frame. */
static gboolean
take_from_file (const Settings *settings, const CufPicture *in, GstCufCamera *camera,
    GstCufNotices *notices, GstCufComplaint *complaint)
{
  const gchar *path = settings->calibration_file->text;
  const GstCufFields both = FIELD (calibration_file) | FIELD (camera);
  CufError cause = { 0 };

  if (!gst_cuf_calibration_pick (gst_cuf_text_get (settings->calibration_file),
          gst_cuf_text_get (settings->camera), camera, &cause))
    return gst_cuf_complain (complaint, both, "bad %s: %s: %s",
        settings->camera ? "camera" : "calibration-file", path, cause.message);

  if (settings->camera_matrix || settings->dist_coeffs)
    gst_cuf_notice (notices, "%s no effect beside a calibration-file",
        !settings->dist_coeffs        ? "camera-matrix has"
            : settings->camera_matrix ? "camera-matrix and dist-coeffs have"
                                      : "dist-coeffs has");
  if (settings->model == GST_CUF_MODEL_FISHEYE && camera->model == GST_CUF_MODEL_PINHOLE)
    gst_cuf_notice (notices, "model fisheye has no effect, since %s is of a pinhole", path);
  gst_cuf_camera_settle_size (camera, in->width, in->height);
  if (camera->remarks[0])
    gst_cuf_notice (notices, "calibration-file %s: %s", path, camera->remarks);

  if (camera->window.width && in->width == camera->width && in->height == camera->height) {
    gst_cuf_notice (
        notices, "calibration-file %s: its roi is ignored, since frames have the full size", path);
  } else if (camera->window.width) {
    move_pixels (camera, cuf_matrix_translation (-camera->window.x, -camera->window.y));
    camera->width = camera->window.width;
    camera->height = camera->window.height;
  }
  return !camera->width || rescale (camera, in) ||
      gst_cuf_complain (complaint, both,
          "bad calibration-file: %s: it is for %dx%d, which has another shape than %dx%d", path,
          camera->width, camera->height, in->width, in->height);
}

static void
notice_idle_settings (GstCufWarp *warp, const Settings *settings, GstCufNotices *notices)
{
  const GstCufFields idle = (settings->new_camera_matrix ? FIELD (new_camera_matrix) : 0) |
      (settings->rectification ? FIELD (rectification) : 0) |
      (settings->model != GST_CUF_MODEL_PINHOLE ? FIELD (model) : 0) |
      (settings->zoom != 1 ? FIELD (zoom) : 0);
  g_autofree gchar *names =
      gst_cuf_schema_names (&GST_CUF_FILTER_GET_CLASS (warp)->core.schema, idle);

  if (idle)
    gst_cuf_notice (notices, "%s: no effect without a camera-matrix or a calibration-file", names);
}

static gboolean
make_map (GstCufWarp *warp, gconstpointer data, const GstCufVideo *in, GstCufWarpMap *map,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;
  const gboolean has_file = gst_cuf_text_get (settings->calibration_file) != NULL;
  const CufMatrix *matrix = gst_cuf_text_get (settings->camera_matrix),
                  *new_matrix = gst_cuf_text_get (settings->new_camera_matrix),
                  *rectification = gst_cuf_text_get (settings->rectification);
  const GstCufNumbers *coefficients = gst_cuf_text_get (settings->dist_coeffs);
  GstCufCamera camera;

  if (!has_file && settings->camera)
    gst_cuf_notice (&map->notices, "camera has no effect without a calibration-file");
  if (has_file) {
    if (!take_from_file (settings, &in->picture, &camera, &map->notices, complaint))
      return FALSE;
  } else if (matrix) {
    camera = (GstCufCamera){ *matrix, cuf_matrix_identity (), *matrix,
      coefficients ? *coefficients : (GstCufNumbers){ .count = 4 }, GST_CUF_MODEL_UNNAMED };
  } else {
    notice_idle_settings (warp, settings, &map->notices);
    return !coefficients ||
        gst_cuf_complain (complaint,
            FIELD (camera_matrix) | FIELD (dist_coeffs) | FIELD (calibration_file),
            "dist-coeffs needs a camera-matrix");
  }

  if (camera.model == GST_CUF_MODEL_UNNAMED && camera.has_fisheye_form && !settings->has_model)
    return gst_cuf_complain (complaint,
        FIELD (model) | FIELD (has_model) | FIELD (calibration_file) | FIELD (camera),
        "bad calibration-file: %s: it names no model, and a column of four coefficients is "
        "cv2.fisheye's form; set model to fisheye or pinhole",
        settings->calibration_file->text);
  if (camera.model == GST_CUF_MODEL_UNNAMED)
    camera.model = settings->model;
  if (camera.model == GST_CUF_MODEL_FISHEYE && camera.coefficients.count != 4)
    return gst_cuf_complain (complaint,
        FIELD (model) | FIELD (dist_coeffs) | FIELD (calibration_file) | FIELD (camera),
        "model fisheye needs 4 numbers in %s, not %d",
        has_file ? settings->calibration_file->text : "dist-coeffs", camera.coefficients.count);
  if (new_matrix)
    camera.new_matrix = *new_matrix;
  if (rectification)
    camera.rectification = *rectification;

  map->map = (CufMap){ .kind = CUF_MAP_LENS, .lens = make_lens (&camera, settings->zoom) };
  return TRUE;
}

static void
gst_cuf_undistort_class_init (GstCufUndistortClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);
  GstCufWarpClass *warp_class = GST_CUF_WARP_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA lens correction",
      "Filter/Effect/Video/Hardware",
      "Removes a lens's distortion, by a calibration from OpenCV or ROS", GST_CUF_AUTHOR);
  filter_class->core.schema.size = sizeof (Settings);
  warp_class->make_map = make_map;

  gst_cuf_warp_class_add_size (warp_class);
  gst_cuf_add_text (warp_class, FIELD (camera_matrix), "camera-matrix", "Camera matrix",
      "Nine numbers, row by row: fx 0 cx, 0 fy cy, 0 0 1", parse_camera_matrix);
  gst_cuf_add_text (warp_class, FIELD (dist_coeffs), "dist-coeffs", "Distortion coefficients",
      "In OpenCV's order (unset = all 0)", parse_coefficients);
  gst_cuf_add_text (warp_class, FIELD (new_camera_matrix), "new-camera-matrix", "New camera matrix",
      "The output's camera matrix, or a 3x4 projection (unset = the file's, or the camera's)",
      parse_projection);
  gst_cuf_add_text (warp_class, FIELD (calibration_file), "calibration-file", "Calibration file",
      "A YAML, JSON or XML file, in place of camera-matrix, dist-coeffs and model", parse_file);
  GstCufField *model = gst_cuf_core_class_add (filter_class, FIELD (model),
      g_param_spec_enum ("model", "Model", "The lens model, unless the calibration file names one",
          model_get_type (), GST_CUF_MODEL_PINHOLE, GST_CUF_PARAM));
  gst_cuf_schema_add_was_set (&filter_class->core.schema, model, FIELD (has_model));
  gst_cuf_core_class_add (filter_class, FIELD (zoom),
      g_param_spec_double (
          "zoom", "Zoom", "Multiplies the new focal lengths", 1e-3, 1e3, 1, GST_CUF_PARAM));
  gst_cuf_add_text (warp_class, FIELD (camera), "camera", "Camera",
      "Which camera of a file that has several: a block's name, or 1 or 2 of a stereo pair",
      parse_name);
  gst_cuf_add_text (warp_class, FIELD (rectification), "rectification", "Rectification",
      "Nine numbers, the R of cv2.stereoRectify (unset = the file's, or none)",
      parse_rectification);
}

static void
gst_cuf_undistort_init (GstCufUndistort *self)
{
}
