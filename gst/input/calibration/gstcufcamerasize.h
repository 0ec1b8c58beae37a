/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames for which a camera was calibrated: their size, window and binning. */
#pragma once

#include "gst/input/calibration/gstcufcamera.h"

/* For a camera whose lens has been read. The size may also come from the blocks around `keys`.
 * `sizes` are the file's. */
gboolean gst_cuf_camera_read_size (
    const GstCufKeys *keys, const GArray *sizes, GstCufCamera *camera, CufError *error);

/* Takes the guessed size if frames of this size cannot be the camera's. Remarks on any doubt. */
void gst_cuf_camera_settle_size (GstCufCamera *camera, gint width, gint height);
