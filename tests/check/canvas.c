/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/canvas.h"

#include <math.h>

GstBuffer *
blank_frame (const gchar *caps)
{
  return filled_frame (caps, BACKGROUND);
}

GstBuffer *
with_region (GstBuffer *buffer, const gchar *name, Box box, gdouble score)
{
  GstVideoRegionOfInterestMeta *meta =
      gst_buffer_add_video_region_of_interest_meta (buffer, name, box.x, box.y, box.w, box.h);

  if (!isnan (score))
    gst_video_region_of_interest_meta_add_param (
        meta, gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, score, NULL));
  return buffer;
}

Drawn
find_drawn (GstBuffer *frame)
{
  gint left = WIDTH, top = HEIGHT, right = 0, bottom = 0;
  Drawn drawn = { .darkest = 255 };
  guint8 pixels[HEIGHT][WIDTH];

  gst_buffer_extract (frame, 0, pixels, sizeof pixels);
  gst_buffer_unref (frame);
  for (gint y = 0; y < HEIGHT; y++) {
    for (gint x = 0; x < WIDTH; x++) {
      if (pixels[y][x] == BACKGROUND)
        continue;
      left = MIN (left, x), top = MIN (top, y);
      right = MAX (right, x + 1), bottom = MAX (bottom, y + 1);
      drawn.darkest = MIN (drawn.darkest, pixels[y][x]);
      drawn.brightest = MAX (drawn.brightest, pixels[y][x]);
      drawn.count++;
    }
  }
  drawn.box = (Box){ left, top, right - left, bottom - top };
  return drawn;
}

void
assert_box (Box got, Box wanted)
{
  fail_unless (memcmp (&got, &wanted, sizeof got) == 0, "%d,%d %dx%d is not %d,%d %dx%d", got.x,
      got.y, got.w, got.h, wanted.x, wanted.y, wanted.w, wanted.h);
}
