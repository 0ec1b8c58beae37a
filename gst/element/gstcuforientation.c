/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcuforientation.h"

void
gst_cuf_orientation_clear (GstCufOrientation *self)
{
  for (guint scope = 0; scope < G_N_ELEMENTS (self->tags); scope++)
    gst_clear_event (&self->tags[scope]);
  g_free (self->stream_id);
  *self = (GstCufOrientation){ 0 };
}

static gboolean
read_direction (GstEvent *event, GstVideoOrientationMethod *direction)
{
  GstTagList *tags = NULL;

  if (event)
    gst_event_parse_tag (event, &tags);
  return tags && gst_video_orientation_from_tag (tags, direction);
}

/* Tags replace all earlier ones of their scope. Those of the stream win. */
static gboolean
follow_tags (GstCufOrientation *self, GstEvent *event)
{
  const gboolean names_one = read_direction (event, &(GstVideoOrientationMethod){ 0 });
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  gst_event_replace (&self->tags[gst_tag_list_get_scope (tags)], names_one ? event : NULL);
  if (!read_direction (self->tags[GST_TAG_SCOPE_STREAM], &self->direction) &&
      !read_direction (self->tags[GST_TAG_SCOPE_GLOBAL], &self->direction))
    self->direction = GST_VIDEO_ORIENTATION_IDENTITY;
  return names_one;
}

/* Some elements repeat the start of the same stream, without its tags. */
static void
follow_start (GstCufOrientation *self, GstEvent *event)
{
  const gchar *id;

  gst_event_parse_stream_start (event, &id);
  if (g_strcmp0 (id, self->stream_id) != 0) {
    gst_cuf_orientation_clear (self);
    self->stream_id = g_strdup (id);
  }
}

gboolean
gst_cuf_orientation_follow (GstCufOrientation *self, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    follow_start (self, event);
  return GST_EVENT_TYPE (event) == GST_EVENT_TAG && follow_tags (self, event);
}

gboolean
gst_cuf_accept_direction (gint direction, CufError *error)
{
  return direction != GST_VIDEO_ORIENTATION_CUSTOM ||
      cuf_invalid (error, "custom is not supported; cudawarpaffine takes any angle");
}

GParamSpec *
gst_cuf_direction_param (GstVideoOrientationMethod default_value)
{
  return g_param_spec_enum ("video-direction", "Video direction", "How to flip or turn the picture",
      GST_TYPE_VIDEO_ORIENTATION_METHOD, (gint) default_value, GST_CUF_PARAM);
}

CufTurn
gst_cuf_direction_turn (GstVideoOrientationMethod direction)
{
  static const CufTurn directions[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
    [GST_VIDEO_ORIENTATION_90R] = { .transpose = true, .flip_y = true },
    [GST_VIDEO_ORIENTATION_180] = { .flip_x = true, .flip_y = true },
    [GST_VIDEO_ORIENTATION_90L] = { .transpose = true, .flip_x = true },
    [GST_VIDEO_ORIENTATION_HORIZ] = { .flip_x = true },
    [GST_VIDEO_ORIENTATION_VERT] = { .flip_y = true },
    [GST_VIDEO_ORIENTATION_UL_LR] = { .transpose = true },
    [GST_VIDEO_ORIENTATION_UR_LL] = { .transpose = true, .flip_x = true, .flip_y = true },
  };

  return directions[direction];
}
