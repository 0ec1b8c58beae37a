/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A dim video with a white patch that moves, a detector that finds the patch, and a count of what
 * comes out. The patch is taller than wide when the frame is shown, and only then is it found. */
#pragma once

#include "tests/check/support.h"

/* The two ends of a description. In between go cudatensorsplit, named "detect", and cudaredact. A
 * splitter named "second" gets a model that finds nothing. */
#define PATCH_SOURCE \
  "videotestsrc name=source num-buffers=" G_STRINGIFY ( \
      PATCH_FRAMES) " pattern=solid-color " \
                    "foreground-color=0xff404040 ! capsfilter name=size " \
                    "caps=video/x-raw,format=GRAY8,width=128," \
                    "height=96,framerate=25/1,pixel-aspect-ratio=1/1 ! identity"
#define PATCH_TENSOR "cudatensor width=96 height=96 type=uint8 channels=gray border-color=0"
#define PATCH_SINK "cudaresize qos=false ! video/x-raw,format=GRAY8 ! fakesink name=sink"
#define PATCH_FRAMES 12

typedef enum {
  PATCH_FINDS,
  PATCH_GIVES_NAN,
  PATCH_GIVES_STRAY_BYTES,
  PATCH_GIVES_SHARES,
  PATCH_GIVES_NO_SLOT,
  PATCH_N_ANSWERS
} PatchAnswer;

typedef struct {
  /* What a test may set. */
  const gchar *orientation; /* the tag */
  gboolean has_no_detector;
  PatchAnswer answers[PATCH_FRAMES]; /* for each tensor */
  gint resize_at;                    /* the frame at which the source's size changes, unless 0 */
  gboolean seeks;

  /* What came out. */
  gint frames, showing, hidden_whole;
  gchar *error, *warning; /* the first of each */

  gint painted, examined;
  GstElement *pipeline;
} Patch;

void patch_play (Patch *patch, const gchar *description);
void patch_clear (Patch *patch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Patch, patch_clear)

/* Whether the description's elements are all installed. */
gboolean can_build (const gchar *description);
