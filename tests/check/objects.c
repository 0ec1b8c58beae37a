/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/check/objects.h"

GstBuffer *
frame_with (GstClockTime time, const Sight *sights, gint count, const gchar *caps)
{
  GstBuffer *frame = caps ? filled_frame (caps, 0) : gst_buffer_new_allocate (NULL, 1, NULL);

  GST_BUFFER_PTS (frame) = time;
  for (gint i = 0; i < count; i++) {
    const Sight *sight = &sights[i];

    if (sight->width > 0)
      gst_buffer_add_video_region_of_interest_meta (frame, sight->label ? sight->label : "person",
          sight->x, sight->y, sight->width, sight->height)
          ->id = i;
  }
  return frame;
}

GstStructure *
details_of (GstBuffer *frame, gint id)
{
  GstVideoRegionOfInterestMeta *meta = gst_buffer_get_video_region_of_interest_meta_id (frame, id);

  return meta ? gst_video_region_of_interest_meta_get_param (meta, "details") : NULL;
}

guint64
track_of (GstBuffer *frame, gint id)
{
  const GstStructure *details = details_of (frame, id);
  guint64 track = 0;

  if (details)
    gst_structure_get_uint64 (details, "track-id", &track);
  return track;
}
