/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* White frames for cudaredact to hide parts of, and checks of what it hid. */
#pragma once

#include "tests/check/support.h"

#define GREY(width, height) RAW "format=GRAY8,width=" #width ",height=" #height ",framerate=25/1"
#define CAPS GREY (64, 48)
#define FILL "cudaredact method=fill margin=0 hold-time=0"

enum {
  WHITE = 255,
  MAX_REGIONS = 4096
};

typedef GstVideoRectangle Box;

static const Box nothing, face = { 8, 8, 16, 16 };

static inline GstBuffer *
with_named (GstBuffer *buffer, const gchar *label, Box box)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, label, box.x, box.y, box.w, box.h);
  return buffer;
}

static inline GstBuffer *
with_region (GstBuffer *buffer, Box box)
{
  return with_named (buffer, "face", box);
}

static inline GstBuffer *
white_frame (const gchar *caps, GstClockTime time)
{
  GstBuffer *buffer = filled_frame (caps, WHITE);

  GST_BUFFER_PTS (buffer) = time;
  return buffer;
}

static inline GstBuffer *
white (void)
{
  return white_frame (CAPS, GST_CLOCK_TIME_NONE);
}

static inline GstBuffer *
crowded (GstBuffer *buffer, gint count)
{
  for (gint i = 0; i < count; i++)
    with_region (buffer, (Box){ i % 64, i / 64 % 16, 1, 1 });
  return buffer;
}

static inline gboolean
holds (Box box, gint x, gint y)
{
  return x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h;
}

/* Takes a white frame. Of one component, the samples of the two boxes must change, and no other. */
static inline void
assert_changes (GstHarness *harness, GstBuffer *input, guint component, Box one, Box other)
{
  g_autoptr (GstBuffer) output = process (harness, input);
  const GstVideoInfo info = output_info (harness);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &info, output, GST_MAP_READ));
  for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, component); y++) {
    for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&info, component); x++) {
      const gboolean shows = *sample_address (&frame, component, x, y) == WHITE;

      if (shows == (holds (one, x, y) || holds (other, x, y)))
        ck_abort_msg ("%d,%d is %s", x, y, shows ? "not hidden" : "hidden");
    }
  }
  gst_video_frame_unmap (&frame);
}

static inline void
assert_hides (GstHarness *harness, GstBuffer *input, Box box)
{
  assert_changes (harness, input, 0, box, nothing);
}

static inline void
assert_drops (GstHarness *harness, GstBuffer *input, GstFlowReturn flow)
{
  fail_unless_equals_int (gst_harness_push (harness, input), flow);
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
}
