/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaundistort: lens correction with OpenCV's camera models. */
#include "gst/base/gstcufwarp.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufcalibration.h"

typedef struct {
  GstCufWarpSettings warp;
  GstCufText *camera_matrix, *dist_coeffs, *new_camera_matrix, *calibration_file;
  gint model;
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
parse_camera (const gchar *text, CufError *error)
{
  g_autoptr (GBytes) bytes = gst_cuf_parse_matrix (text, (const gint[]){ 9, 0 }, error);

  return bytes && gst_cuf_check_camera_matrix (g_bytes_get_data (bytes, NULL), error)
      ? g_steal_pointer (&bytes)
      : NULL;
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

/* Sizes such as 854x480 are 16:9 only to the nearest pixel. */
static gboolean
rescale (GstCufCalibration *calibration, const CufPicture *in)
{
  const gdouble x = (gdouble) in->width / calibration->width,
                y = (gdouble) in->height / calibration->height;
  const CufMatrix scaling = cuf_matrix_then (
      cuf_matrix_scaling (x, y), cuf_matrix_translation ((x - 1) / 2, (y - 1) / 2));

  calibration->camera = cuf_matrix_then (calibration->camera, scaling);
  calibration->new_camera = cuf_matrix_then (calibration->new_camera, scaling);
  return fabs (x / y - 1) <=
      1.0 / MIN (MIN (in->width, in->height), MIN (calibration->width, calibration->height));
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
make_lens (const GstCufCalibration *calibration, gdouble zoom)
{
  const gdouble (*camera)[3] = calibration->camera.m, *k = calibration->coefficients.values;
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
                         calibration->new_camera),
      &lens.to_ray);
  return lens;
}

static gboolean
make_map (GstCufWarp *warp, gconstpointer data, const GstCufVideo *in, GstCufWarpMap *map,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;
  const GstCufCalibration *file = gst_cuf_text_get (settings->calibration_file);
  const CufMatrix *camera = gst_cuf_text_get (settings->camera_matrix),
                  *new_camera = gst_cuf_text_get (settings->new_camera_matrix);
  const GstCufNumbers *coefficients = gst_cuf_text_get (settings->dist_coeffs);

  if (!file && !camera)
    return !coefficients ||
        gst_cuf_complain (complaint,
            FIELD (camera_matrix) | FIELD (dist_coeffs) | FIELD (calibration_file),
            "dist-coeffs needs a camera-matrix");

  GstCufCalibration calibration = file
      ? *file
      : (GstCufCalibration){ *camera, cuf_matrix_identity (), *camera,
          coefficients ? *coefficients : (GstCufNumbers){ .count = 4 }, GST_CUF_MODEL_UNNAMED };
  if (calibration.model == GST_CUF_MODEL_UNNAMED)
    calibration.model = settings->model;
  if (calibration.model == GST_CUF_MODEL_FISHEYE && calibration.coefficients.count != 4)
    return gst_cuf_complain (complaint,
        FIELD (model) | FIELD (dist_coeffs) | FIELD (calibration_file),
        "model fisheye needs 4 numbers in %s, not %d",
        file ? settings->calibration_file->text : "dist-coeffs", calibration.coefficients.count);
  if (calibration.width && !rescale (&calibration, &in->picture))
    return gst_cuf_complain (complaint, FIELD (calibration_file),
        "bad calibration-file: %s: it is for %dx%d, which has another shape than %dx%d",
        settings->calibration_file->text, calibration.width, calibration.height, in->picture.width,
        in->picture.height);
  if (new_camera)
    calibration.new_camera = *new_camera;

  map->map = (CufMap){ .kind = CUF_MAP_LENS, .lens = make_lens (&calibration, settings->zoom) };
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
  filter_class->schema.size = sizeof (Settings);
  warp_class->make_map = make_map;

  gst_cuf_warp_class_add_size (warp_class);
  gst_cuf_warp_class_add_text (warp_class, FIELD (camera_matrix), "camera-matrix", "Camera matrix",
      "Nine numbers, row by row: fx 0 cx, 0 fy cy, 0 0 1", parse_camera);
  gst_cuf_warp_class_add_text (warp_class, FIELD (dist_coeffs), "dist-coeffs",
      "Distortion coefficients", "In OpenCV's order (unset = all 0)", parse_coefficients);
  gst_cuf_warp_class_add_text (warp_class, FIELD (new_camera_matrix), "new-camera-matrix",
      "New camera matrix",
      "The output's camera matrix (unset = the file's projection, or the camera's)", parse_camera);
  gst_cuf_warp_class_add_text (warp_class, FIELD (calibration_file), "calibration-file",
      "Calibration file",
      "A YAML file from OpenCV or ROS, in place of camera-matrix, dist-coeffs and model",
      parse_file);
  gst_cuf_filter_class_add (filter_class, FIELD (model),
      g_param_spec_enum ("model", "Model", "The lens model, unless the calibration file names one",
          model_get_type (), GST_CUF_MODEL_PINHOLE, GST_CUF_PARAM));
  gst_cuf_filter_class_add (filter_class, FIELD (zoom),
      g_param_spec_double (
          "zoom", "Zoom", "Multiplies the new focal lengths", 1e-3, 1e3, 1, GST_CUF_PARAM));
}

static void
gst_cuf_undistort_init (GstCufUndistort *self)
{
}
