/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blank frames for cudadraw to draw on, and what it drew there. */
#pragma once

#include "tests/check/support.h"

#define SIZE "width=200,height=100,framerate=25/1"
#define GREY RAW "format=GRAY8," SIZE
#define RGB RAW "format=RGB," SIZE
#define NV12 RAW "format=NV12," SIZE

typedef GstVideoRectangle Box;

enum {
  WIDTH = 200,
  HEIGHT = 100,
  BACKGROUND = 100
};

static const Box middle = { 40, 40, 30, 20 };

GstBuffer *blank_frame (const gchar *caps);
/* A score of NAN is none. */
GstBuffer *with_region (GstBuffer *buffer, const gchar *name, Box box, gdouble score);

typedef struct {
  Box box;
  gint count, darkest, brightest;
} Drawn;

/* What differs from the background in a frame of GREY, which this takes. */
Drawn find_drawn (GstBuffer *frame);
void assert_box (Box got, Box wanted);
