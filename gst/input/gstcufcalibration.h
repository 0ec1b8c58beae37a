/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Camera calibrations, from OpenCV's YAML files and ROS's camera_info. */
#pragma once

#include "common/matrix.h"
#include "gst/input/gstcuffile.h"
#include "gst/input/gstcufnumbers.h"

typedef enum {
  GST_CUF_MODEL_PINHOLE,
  GST_CUF_MODEL_FISHEYE,
  GST_CUF_MODEL_UNNAMED
} GstCufModel;

typedef struct {
  CufMatrix camera;
  CufMatrix rectification; /* the identity unless the file has one */
  CufMatrix new_camera;    /* the camera's unless the file has a projection */
  GstCufNumbers coefficients;
  GstCufModel model;
  gint width, height; /* 0 unless the file names them */
} GstCufCalibration;

/* How many distortion coefficients a pinhole camera may have. Ends with 0. */
extern const gint gst_cuf_coefficient_counts[];

gboolean gst_cuf_check_camera_matrix (const CufMatrix *matrix, CufError *error);

/* A GstCufRead that gives a GstCufCalibration. */
GBytes *gst_cuf_calibration_read (FILE *file, guint64 size, CufError *error);
