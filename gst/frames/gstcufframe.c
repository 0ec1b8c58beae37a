/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/frames/gstcufframe.h"

#include "gst/memory/gstcufcuda.h"

gboolean
gst_cuf_is_empty_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

GstVideoMeta *
gst_cuf_get_video_meta (GstBuffer *buffer)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  return meta && meta->format == GST_VIDEO_FORMAT_ENCODED && meta->n_planes == 0 ? NULL : meta;
}

static gsize
size_of (const GstCufFrame *frame)
{
  return frame->memory ? frame->memory->size : gst_buffer_get_size (frame->buffer);
}

static gboolean
is_in_one_memory (GstBuffer *buffer, gsize offset, gsize size)
{
  guint first, count;
  gsize skip;

  return gst_buffer_find_memory (buffer, offset, size, &first, &count, &skip) && count == 1;
}

static gboolean
check_plane (const GstCufFrame *frame, gint index, gint64 size, CufError *error)
{
  const GstCufPlane *plane = &frame->layout.planes[index];
  const gint64 stride = plane->stride;
  const gint64 first_row = (gint64) MIN (plane->offset, G_MAXINT64 / 2),
               last_row = first_row + stride * (plane->rows - 1);
  const gint64 start = MIN (first_row, last_row),
               end = MAX (first_row, last_row) + plane->row_bytes;

  if (ABS (stride) < plane->row_bytes)
    return cuf_bad_frame (error,
        "the video meta gives plane %d a stride of %d for rows of %d bytes", index, plane->stride,
        plane->row_bytes);
  if (start < 0 || end > size)
    return cuf_bad_frame (error,
        "the buffer is too short for its video meta: it has %" G_GINT64_FORMAT
        " bytes, and plane %d runs from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
        size, index, start, end);
  return frame->memory || is_in_one_memory (frame->buffer, start, end - start) ||
      cuf_bad_frame (error, "plane %d of the video meta is split between memories", index);
}

static gboolean
take_layout (GstCufFrame *frame, const gsize *offsets, const gint *strides, CufError *error)
{
  const gint64 size = (gint64) size_of (frame);

  for (gint i = 0; i < frame->layout.n_planes; i++) {
    frame->layout.planes[i].offset = offsets[i];
    frame->layout.planes[i].stride = strides[i];
    if (!check_plane (frame, i, size, error))
      return FALSE;
  }
  return TRUE;
}

/* GStreamer asserts on a number that is no format. */
static const gchar *
format_name (GstVideoFormat format)
{
  g_autoptr (GEnumClass) formats = g_type_class_ref (GST_TYPE_VIDEO_FORMAT);

  return format != GST_VIDEO_FORMAT_UNKNOWN && g_enum_get_value (formats, format)
      ? gst_video_format_to_string (format)
      : "no known format,";
}

static gboolean
read_video_meta (GstCufFrame *frame, const GstVideoMeta *meta, CufError *error)
{
  const GstVideoInfo *info = &frame->port->info;

  /* Sources have no one name for a mosaic's format. */
  if ((meta->format != GST_VIDEO_INFO_FORMAT (info) &&
          frame->whole.format->family != CUF_FAMILY_BAYER) ||
      meta->n_planes != GST_VIDEO_INFO_N_PLANES (info) || meta->width < (guint) info->width ||
      meta->height < (guint) info->height || MAX (meta->width, meta->height) > 2 * CUF_MAX_SIZE)
    return cuf_bad_frame (error,
        "the video meta (%s %ux%u, %u planes) contradicts the caps (%s %dx%d)",
        format_name (meta->format), meta->width, meta->height, meta->n_planes,
        frame->whole.format->name, info->width, info->height);

  if (meta->width != (guint) info->width || meta->height != (guint) info->height) {
    frame->whole.width = (gint) meta->width;
    frame->whole.height = (gint) meta->height;
    if (gst_cuf_port_is_alternate (frame->port))
      frame->whole = cuf_picture_field (&frame->whole, 0);
    frame->layout = gst_cuf_layout_of_picture (&frame->whole, meta->offset, meta->stride);
  }
  return take_layout (frame, meta->offset, meta->stride, error);
}

/* A CUDAMemory knows its own layout. Any other memory has the default one. */
static gboolean
assume_layout (GstCufFrame *frame, CufError *error)
{
  const GstVideoInfo *info = &frame->port->info;
  const gsize size = size_of (frame);
  const GstVideoInfo *own = frame->memory ? gst_cuf_cuda_memory_info (frame->memory) : NULL;

  if (own && own->finfo == info->finfo && own->width >= info->width && own->height >= info->height)
    return take_layout (frame, own->offset, own->stride, error);
  return size >= info->size ||
      cuf_bad_frame (error,
          "the buffer is too short for its caps: it has %zu bytes, and %s %dx%d takes %zu", size,
          frame->whole.format->name, info->width, info->height, info->size);
}

static gboolean
read_crop_meta (GstCufFrame *frame, const GstVideoCropMeta *meta, CufError *error)
{
  const CufPicture *whole = &frame->whole;

  /* A pool's buffers can carry one that nobody filled in. */
  if (!meta || (meta->x | meta->y | meta->width | meta->height) == 0)
    return TRUE;
  if (gst_cuf_port_is_alternate (frame->port))
    return ((meta->x | meta->y) == 0 && meta->width == (guint) frame->port->info.width &&
               meta->height == (guint) frame->port->info.height) ||
        cuf_bad_frame (error, "a crop meta on a single field is not supported");
  if (MIN (meta->width, meta->height) == 0 || MAX (meta->width, meta->height) > CUF_MAX_SIZE ||
      (guint64) meta->x + meta->width > (guint) whole->width ||
      (guint64) meta->y + meta->height > (guint) whole->height)
    return cuf_bad_frame (error,
        "the crop meta (%ux%u at %u,%u) is empty or outside the %dx%d frame", meta->width,
        meta->height, meta->x, meta->y, whole->width, whole->height);
  frame->crop =
      (CufRect){ (gint) meta->x, (gint) meta->y, (gint) meta->width, (gint) meta->height };
  return TRUE;
}

static gboolean
take_memories (GstCufFrame *frame, CufError *error)
{
  const guint count = gst_buffer_n_memory (frame->buffer);

  frame->memory = NULL;
  for (guint i = 0; i < count; i++) {
    GstMemory *memory = gst_buffer_peek_memory (frame->buffer, i);

    frame->memory = count == 1 ? memory : NULL;
    if (!memory->allocator || GST_MEMORY_IS_NOT_MAPPABLE (memory))
      return cuf_bad_frame (error, "memory %u of the buffer cannot be mapped", i);
  }
  return TRUE;
}

gboolean
gst_cuf_frame_init (GstCufFrame *frame, GstCufPort *port, GstBuffer *buffer, CufError *error)
{
  const GstVideoMeta *meta = gst_cuf_get_video_meta (buffer);

  /* GStreamer's own CUDA calls for this frame, a decoder's too, are made in this thread. */
  if (port->cuda_memory)
    cuf_driver_ignore_captures_for_good ();
  frame->port = port;
  frame->buffer = buffer;
  frame->whole = port->picture;
  if (gst_cuf_port_is_alternate (port))
    frame->whole = cuf_picture_field (&port->picture, 0);
  frame->layout = port->layout;
  frame->crop = (CufRect){ 0, 0, frame->whole.width, frame->whole.height };
  return take_memories (frame, error) &&
      (meta ? read_video_meta (frame, meta, error) : assume_layout (frame, error)) &&
      read_crop_meta (frame, gst_buffer_get_video_crop_meta (buffer), error);
}
