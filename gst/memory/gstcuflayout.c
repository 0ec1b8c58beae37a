/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcuflayout.h"

static GstCufLayout
make_layout (
    const CufFormat *format, gint width, gint height, const gsize *offsets, const gint *strides)
{
  GstCufLayout layout = { .format = format, .width = width, .height = height };

  for (gint plane = 0; plane < cuf_format_n_planes (format); plane++) {
    layout.offsets[plane] = offsets[plane];
    layout.strides[plane] = strides[plane];
  }
  return layout;
}

GstCufLayout
gst_cuf_layout_from_info (const GstVideoInfo *info)
{
  return make_layout (cuf_format_by_name (GST_VIDEO_INFO_NAME (info)), info->width, info->height,
      info->offset, info->stride);
}

gboolean
gst_cuf_layout_equal (const GstCufLayout *a, const GstCufLayout *b)
{
  return a->format == b->format && a->width == b->width && a->height == b->height &&
      memcmp (a->offsets, b->offsets, sizeof a->offsets) == 0 &&
      memcmp (a->strides, b->strides, sizeof a->strides) == 0;
}

void
gst_cuf_layout_place (const GstCufLayout *layout, guint8 *base, CufImage *image)
{
  for (gint plane = 0; plane < cuf_format_n_planes (layout->format); plane++) {
    image->planes[plane] = base + layout->offsets[plane];
    image->pitches[plane] = layout->strides[plane];
  }
}

static gboolean
check_plane (GstBuffer *buffer, const GstCufLayout *layout, gint plane, CufError *error)
{
  const gint64 row_bytes = cuf_format_row_bytes (layout->format, plane, layout->width),
               stride = layout->strides[plane];
  const gint64 size = (gint64) gst_buffer_get_size (buffer),
               first_row = (gint64) MIN (layout->offsets[plane], G_MAXINT64 / 2);
  const gint64 last_row =
      first_row + stride * (cuf_format_rows (layout->format, plane, layout->height) - 1);
  const gint64 start = MIN (first_row, last_row), end = MAX (first_row, last_row) + row_bytes;
  guint index, n_memories = 0;
  gsize skip;

  if (ABS (stride) < row_bytes)
    return cuf_invalid (error, "the video meta gives plane %d a stride of %d for rows of %d bytes",
        plane, (gint) stride, (gint) row_bytes);
  if (start < 0 || end > size)
    return cuf_invalid (error,
        "the buffer is too short for its video meta: it has %" G_GINT64_FORMAT
        " bytes, and plane %d runs from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
        size, plane, start, end);
  if (!gst_buffer_find_memory (buffer, start, end - start, &index, &n_memories, &skip) ||
      n_memories > 1)
    return cuf_invalid (error, "plane %d of the video meta is split between memories", plane);
  return TRUE;
}

static gboolean
read_video_meta (GstBuffer *buffer, const GstVideoMeta *meta, const GstVideoInfo *info,
    GstCufLayout *layout, CufError *error)
{
  if (meta->format != GST_VIDEO_INFO_FORMAT (info) ||
      meta->n_planes != GST_VIDEO_INFO_N_PLANES (info) || meta->width < (guint) info->width ||
      meta->height < (guint) info->height || MAX (meta->width, meta->height) > 2 * CUF_MAX_SIZE)
    return cuf_invalid (error,
        "the video meta (%s %ux%u, %u planes) contradicts the caps (%s %dx%d)",
        gst_video_format_to_string (meta->format), meta->width, meta->height, meta->n_planes,
        GST_VIDEO_INFO_NAME (info), info->width, info->height);

  *layout = make_layout (
      layout->format, (gint) meta->width, (gint) meta->height, meta->offset, meta->stride);
  for (gint plane = 0; plane < (gint) meta->n_planes; plane++) {
    if (!check_plane (buffer, layout, plane, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_crop_meta (
    const GstVideoCropMeta *meta, const GstCufLayout *layout, CufRect *crop, CufError *error)
{
  /* A pool's buffers can carry one that nobody filled in. */
  if (!meta || (meta->x | meta->y | meta->width | meta->height) == 0)
    return TRUE;
  if (MIN (meta->width, meta->height) == 0 || MAX (meta->width, meta->height) > CUF_MAX_SIZE ||
      (guint64) meta->x + meta->width > (guint) layout->width ||
      (guint64) meta->y + meta->height > (guint) layout->height)
    return cuf_invalid (error, "the crop meta (%ux%u at %u,%u) is empty or outside the %dx%d frame",
        meta->width, meta->height, meta->x, meta->y, layout->width, layout->height);
  *crop = (CufRect){ (gint) meta->x, (gint) meta->y, (gint) meta->width, (gint) meta->height };
  return TRUE;
}

gboolean
gst_cuf_layout_from_buffer (GstBuffer *buffer, const GstVideoInfo *info, GstCufLayout *layout,
    CufRect *crop, CufError *error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  *layout = gst_cuf_layout_from_info (info);
  *crop = (CufRect){ 0, 0, info->width, info->height };
  if (!meta && gst_buffer_get_size (buffer) < info->size)
    return cuf_invalid (error,
        "the buffer is too short for its caps: it has %zu bytes, and %s %dx%d takes %zu",
        gst_buffer_get_size (buffer), GST_VIDEO_INFO_NAME (info), info->width, info->height,
        info->size);
  return (!meta || read_video_meta (buffer, meta, info, layout, error)) &&
      read_crop_meta (gst_buffer_get_video_crop_meta (buffer), layout, crop, error);
}
