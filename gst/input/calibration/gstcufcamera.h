/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a camera of a block's keys. */
#pragma once

#include "common/matrix.h"
#include "gst/input/calibration/gstcufsearch.h"

typedef enum {
  GST_CUF_MODEL_PINHOLE,
  GST_CUF_MODEL_FISHEYE,
  GST_CUF_MODEL_UNNAMED
} GstCufModel;

typedef struct {
  CufMatrix matrix;
  CufMatrix rectification; /* the identity unless the file has one */
  CufMatrix new_matrix;    /* the camera's unless the file has a projection */
  GstCufNumbers coefficients;
  GstCufModel model;
  gboolean has_fisheye_form; /* a column of four coefficients, as cv2.fisheye.calibrate gives */
  gint width, height;        /* 0 unless the file names them */
  struct {
    gint x, y, width, height;
  } window; /* the part of that size which frames show. All 0 for the whole */
  struct {
    gint width, height;
    gchar key[41];
    gboolean has_rival;
  } guess; /* without a size, the file's likeliest one. All 0 if none suits the principal point */
  gdouble binning_ratio; /* how many times wider than high a frame's pixels may be */
  gchar remarks[400];    /* what the file says and the camera does not honour. May be empty */
} GstCufCamera;

/* How many distortion coefficients a pinhole camera may have. Ends with 0. */
extern const gint gst_cuf_coefficient_counts[];

/* The first three columns of three rows. */
CufMatrix gst_cuf_first_columns (const GstCufNumbers *numbers);
gboolean gst_cuf_check_camera_matrix (const CufMatrix *matrix, CufError *error);

gboolean gst_cuf_keys_have_matrix (const GstCufKeys *keys);
gboolean gst_cuf_keys_have_coefficients (const GstCufKeys *keys);
/* For keys that have a matrix: whether that is empty or all 0, as for a camera that is absent. */
gboolean gst_cuf_keys_are_blank (const GstCufKeys *keys);

/* All but what concerns the frame's size. The model may also come from the blocks around `keys`. */
gboolean gst_cuf_camera_read_lens (const GstCufKeys *keys, GstCufCamera *camera, CufError *error);

void gst_cuf_camera_remark (GstCufCamera *camera, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
