/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/frames/gstcufhostframe.h"

#include "gst/frames/gstcufallocation.h"
#include "gst/memory/gstcuffreelist.h"
#include "gst/memory/gstcufhost.h"
#include "gst/memory/gstcufpins.h"
#include "gst/memory/gstcufstaging.h"
#include "gst/memory/gstcuftwin.h"
#include "gst/memory/gstcufvideoinfo.h"
#include "gst/meta/gstcufmeta.h"

/* GStreamer would join the memories itself, but aborts if it has no room for that. */
static GstBuffer *
join_memories (const GstCufFrame *frame, CufError *error)
{
  const gsize size = frame->port->info.size;
  g_autoptr (GstBuffer) joined = gst_cuf_host_buffer_new (size);
  GstMapInfo map;

  if (!joined || !gst_buffer_map (joined, &map, GST_MAP_WRITE)) {
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "out of memory to join the parts of a frame");
    return NULL;
  }

  const gboolean whole = gst_buffer_extract (frame->buffer, 0, map.data, size) == size;
  gst_buffer_unmap (joined, &map);
  return whole || cuf_bad_frame (error, "could not map a frame") ? g_steal_pointer (&joined) : NULL;
}

/* GStreamer asserts that a meta has the format of the caps, which a mosaic's need not. */
static gboolean
map_frame (GstVideoFrame *mapped, const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!meta || meta->format == GST_VIDEO_INFO_FORMAT (info))
    return gst_video_frame_map (mapped, info, buffer, flags);
  *mapped = (GstVideoFrame){ *info, .buffer = buffer, .meta = gst_cuf_get_video_meta (buffer) };
  if (mapped->meta)
    return gst_video_meta_map (meta, 0, mapped->map, mapped->data, mapped->info.stride, flags);
  return gst_buffer_map (buffer, mapped->map, flags);
}

gboolean
gst_cuf_host_frame_map (
    GstCufHostFrame *self, const GstCufFrame *frame, GstMapFlags access, CufError *error)
{
  const gboolean has_meta = gst_cuf_get_video_meta (frame->buffer) != NULL;
  GstVideoFrame *mapped = &self->mapped;

  self->image = (CufImage){ .picture = frame->whole };
  self->joined = NULL;
  if (!has_meta && access == GST_MAP_READ && gst_buffer_n_memory (frame->buffer) > 1) {
    self->joined = join_memories (frame, error);
    if (!self->joined)
      return FALSE;
  }
  if (!map_frame (mapped, &frame->port->info, self->joined ? self->joined : frame->buffer,
          access | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
    gst_clear_buffer (&self->joined);
    return cuf_bad_frame (error, "could not map a frame");
  }
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES (mapped); plane++) {
    self->image.planes[plane] = GST_VIDEO_FRAME_PLANE_DATA (mapped, plane);
    self->image.pitches[plane] = GST_VIDEO_FRAME_PLANE_STRIDE (mapped, plane);
  }
  if (!has_meta)
    gst_cuf_layout_place (&frame->layout, mapped->map[0].data, &self->image);
  return TRUE;
}

void
gst_cuf_host_frame_unmap (GstCufHostFrame *self)
{
  gst_video_frame_unmap (&self->mapped);
  gst_clear_buffer (&self->joined);
}

gboolean
gst_cuf_frame_fill_spare_rows (
    const GstCufFrame *frame, const CufImage *image, const CufStream *stream, CufError *error)
{
  if (!GST_VIDEO_INFO_IS_INTERLACED (&frame->port->info))
    return TRUE;

  const GstCufLayout usual = gst_cuf_layout_from_info (&frame->port->info);
  if (!gst_cuf_layout_equal (&frame->layout, &usual) || gst_buffer_n_memory (frame->buffer) > 1 ||
      gst_buffer_get_size (frame->buffer) < frame->port->info.size)
    return TRUE;
  for (gint i = 1; i < usual.n_planes && usual.planes[i].spare_rows > 0; i++) {
    const GstCufPlane *plane = &usual.planes[i];
    const gssize pitch = image->pitches[i];
    guint8 *spare = image->planes[i] + plane->rows * pitch;

    if (!cuf_stream_copy (
            stream, spare, spare - MIN (plane->rows, 2) * pitch, plane->row_bytes, error))
      return FALSE;
  }
  return TRUE;
}

GstBuffer *
gst_cuf_port_acquire (
    GstCufBackend *backend, GstCufPort *port, const CufPicture *whole, CufError *error)
{
  const gint height = gst_cuf_port_is_alternate (port) ? 2 * whole->height : whole->height;
  GstBuffer *staged = NULL;
  guint size;

  if (port->staging_width != whole->width || port->staging_height != whole->height)
    gst_cuf_port_drop_staging (port);
  if (!port->staging) {
    g_autoptr (GstCaps) caps = gst_caps_new_simple (gst_cuf_media_type (whole->format), "format",
        G_TYPE_STRING, whole->format->name, "width", G_TYPE_INT, whole->width, "height", G_TYPE_INT,
        height, "interlace-mode", G_TYPE_STRING,
        gst_video_interlace_mode_to_string (port->info.interlace_mode), NULL);

    if (gst_cuf_port_is_alternate (port))
      gst_caps_set_features (
          caps, 0, gst_caps_features_from_string (GST_CAPS_FEATURE_FORMAT_INTERLACED));
    port->staging = gst_cuf_new_pool (backend, caps, NULL, 2, &size, error);
    port->staging_width = whole->width;
    port->staging_height = whole->height;
  }
  if (port->staging && gst_buffer_pool_set_active (port->staging, TRUE))
    gst_buffer_pool_acquire_buffer (port->staging, &staged, NULL);
  if (!staged)
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "could not allocate a copy of a frame");
  return staged;
}

static gboolean
write_pixels (const CufImage *pixels, const GstCufFrame *to, CufError *error)
{
  GstCufHostFrame mapped;

  if (!gst_cuf_host_frame_map (&mapped, to, GST_MAP_WRITE, NULL))
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "could not map a frame");
  gst_cuf_stage_image (pixels, &mapped.image);

  const gboolean filled =
      gst_cuf_frame_fill_spare_rows (to, &mapped.image, &(CufStream){ 0 }, error);
  gst_cuf_host_frame_unmap (&mapped);
  return filled;
}

/* A transfer cannot turn a plane over, nor make up a spare row. */
static gboolean
can_be_transferred (const GstCufHostFrame *from, const GstCufFrame *to)
{
  const GstCufBlockKind *kind = gst_cuf_twin_kind (gst_buffer_peek_memory (to->buffer, 0));
  gboolean can = kind && !from->joined;

  for (gint i = 0; can && i < kind->device.n_planes; i++)
    can = from->image.pitches[i] > 0 && kind->device.planes[i].spare_rows == 0;
  return can;
}

/* The driver would copy a frame that is not pinned too, but more slowly than we do. */
static gboolean
fill (GstCufBackend *backend, const GstCufFrame *frame, const GstCufHostFrame *from,
    const GstCufFrame *to, CufError *error)
{
  GstCufPins pins;
  gchar cause[160];

  if (!can_be_transferred (from, to) ||
      !gst_cuf_pins_hold (&pins, frame->buffer, backend->device->gpu, frame->port))
    return write_pixels (&from->image, to, error);

  g_snprintf (cause, sizeof cause, "%s reads a frame from where its source keeps it",
      GST_OBJECT_NAME (backend->element));
  const gboolean filled =
      gst_cuf_twin_fill (gst_buffer_peek_memory (to->buffer, 0), &from->image, cause, error);
  gst_cuf_pins_let_go (&pins);
  return filled;
}

GstBuffer *
gst_cuf_frame_stage (GstCufBackend *backend, const GstCufFrame *frame, CufError *error)
{
  g_autoptr (GstBuffer) staged = gst_cuf_port_acquire (backend, frame->port, &frame->whole, error);
  GstCufHostFrame from;
  GstCufFrame to;

  if (!staged || !gst_cuf_frame_init (&to, frame->port, staged, error) ||
      !gst_cuf_cuda_memory_complete (
          gst_buffer_peek_memory (frame->buffer, 0), CUF_DOWNLOAD, error) ||
      !gst_cuf_host_frame_map (&from, frame, GST_MAP_READ, error))
    return NULL;

  const gboolean written = fill (backend, frame, &from, &to, error);
  gst_cuf_host_frame_unmap (&from);
  if (!written)
    return NULL;
  /* When a map fails, GStreamer tries again with a copy in system memory. */
  if (backend->device &&
      !gst_cuf_twin_matches (gst_buffer_peek_memory (staged, 0), backend->device, &to.layout)) {
    cuf_error_set (error, CUF_ERROR_CUDA, "could not map a frame to upload from");
    return NULL;
  }
  return g_steal_pointer (&staged);
}

GstBuffer *
gst_cuf_frame_hold (GstCufBackend *backend, GstCufFrame *frame, CufError *error)
{
  if (frame->port->cuda_memory || (frame->memory && gst_cuf_free_list_has_claimed (frame->memory)))
    return gst_buffer_ref (frame->buffer);

  g_autoptr (GstBuffer) copy = gst_cuf_frame_stage (backend, frame, error);
  if (!copy)
    return NULL;
  gst_cuf_copy_metadata (frame->buffer, copy);
  return gst_cuf_frame_init (frame, frame->port, copy, error) ? g_steal_pointer (&copy) : NULL;
}
