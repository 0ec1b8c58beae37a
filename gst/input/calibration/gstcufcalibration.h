/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calibration files in YAML, JSON or XML, and the cameras in them. */
#pragma once

#include "gst/input/calibration/gstcufcamerasize.h"
#include "gst/input/gstcuffile.h"

typedef struct {
  gchar path[160];                        /* the keys that lead to it. Empty at the top level */
  gchar name[GST_CUF_MAX_WORD + 1];       /* the last of them */
  gchar given_name[GST_CUF_MAX_WORD + 1]; /* its camera_name, if any */
  GstCufCamera camera;
  CufError error; /* why it cannot be used, which matters only if it is picked */
} GstCufCandidate;

typedef struct {
  guint count;
  GstCufCandidate candidates[]; /* at least one of them good */
} GstCufCalibration;

/* A GstCufRead that gives a GstCufCalibration. */
GBytes *gst_cuf_calibration_read (FILE *file, guint64 size, CufError *error);

/* With a NULL `name`, the only camera or the one at the top level. */
gboolean gst_cuf_calibration_pick (
    const GstCufCalibration *calibration, const gchar *name, GstCufCamera *camera, CufError *error);
