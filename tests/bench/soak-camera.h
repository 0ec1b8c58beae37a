/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The soak's cudacamerasrc. Its camera is a file, and so dies at each end of that. */
#pragma once

#include <glib.h>

typedef struct SoakCamera SoakCamera;

/* Without a URI it writes a short clip of its own. NULL if GStreamer lacks a plugin for it. */
SoakCamera *soak_camera_start (const gchar *uri);
/* Prints its counts. An error, a step back in time or a camera that never came back is fatal. */
void soak_camera_finish (SoakCamera *self);
