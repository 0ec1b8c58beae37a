/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/draw/gstcufoverlays.h"

#include <math.h>

#include "common/color.h"

/* One frame's pass over its rectangles. */
typedef struct {
  GstCufOverlays *kept;
  CufOp *op;
  const CufPicture *picture;
  GArray *marks;
  CufError *left_out;

  guint seen, count; /* rectangles, and the marks that they gave */
  guint earlier;     /* marks of the compositions before this one */
  GstBuffer *pixels[GST_CUF_MAX_OVERLAYS];
} Pass;

static guint8
premultiply (guint value, guint alpha)
{
  return (guint8) ((value * alpha + 127) / 255);
}

/* AYUV rectangles have no colorimetry. GStreamer takes them as BT.709. */
static CufColorTransform
transform_from_yuv (void)
{
  const CufPicture yuv = { cuf_format_by_name ("Y444"), .kr = 0.2126, .kb = 0.0722 },
                   rgb = { cuf_format_by_name ("RGB"), .full_range = TRUE };

  return cuf_color_transform (&yuv, &rgb);
}

static void
convert_yuv_row (
    const CufColorTransform *to_rgb, const guint8 *in, guint8 *out, gint width, gboolean straight)
{
  for (gint x = 0; x < width; x++, in += 4, out += 4) {
    const gdouble alpha = in[0] / 255.0;

    for (gint c = 0; c < 3; c++) {
      const gdouble *gain = to_rgb->gain[c];
      const gdouble sum = gain[0] * in[1] + gain[1] * in[2] + gain[2] * in[3];
      const gint code = (gint) ((straight ? alpha * sum : sum) + alpha * to_rgb->offset[c] + 0.5);

      out[c] = (guint8) CLAMP (code, 0, in[0]);
    }
    out[3] = in[0];
  }
}

static void
convert_bgra_row (const guint8 *in, guint8 *out, gint width, gboolean straight)
{
  for (gint x = 0; x < width; x++, in += 4, out += 4) {
    for (gint c = 0; c < 3; c++)
      out[c] = straight ? premultiply (in[2 - c], in[3]) : in[2 - c];
    out[3] = in[3];
  }
}

/* GStreamer's own conversions trust the meta, and write to the rectangle, which is shared. */
static void
convert (const GstVideoMeta *meta, const guint8 *data, gboolean straight, guint8 *out)
{
  const CufColorTransform to_rgb = transform_from_yuv ();
  const gint width = (gint) meta->width;

  for (gsize y = 0; y < meta->height; y++, out += 4 * (gsize) width) {
    const guint8 *row = data + meta->offset[0] + y * meta->stride[0];

    if (meta->format == GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_YUV)
      convert_yuv_row (&to_rgb, row, out, width, straight);
    else
      convert_bgra_row (row, out, width, straight);
  }
}

static gsize
bytes_of_first (const GstCufOverlays *kept, guint count)
{
  const CufBitmap last = count > 0 ? kept->pictures[count - 1].bitmap : (CufBitmap){ 0 };

  return last.offset + 4 * (gsize) last.width * last.height;
}

static gboolean
can_store (const Pass *pass, const GstVideoMeta *meta, gsize size)
{
  if (!meta || MIN (meta->width, meta->height) == 0 ||
      MAX (meta->width, meta->height) > CUF_MAX_SIZE)
    return cuf_bad_frame (pass->left_out, "a side of its pixels is not from 1 to %d", CUF_MAX_SIZE);
  if (meta->stride[0] < 4 * (gint) meta->width || meta->offset[0] > size ||
      (guint64) meta->stride[0] * (meta->height - 1) + 4 * (guint64) meta->width >
          size - meta->offset[0])
    return cuf_bad_frame (pass->left_out, "its buffer does not fit its video meta");
  return bytes_of_first (pass->kept, pass->count) + 4 * (gsize) meta->width * meta->height <=
      (gsize) GST_CUF_OVERLAYS_MIB << 20 ||
      cuf_bad_frame (
          pass->left_out, "the frame's overlays have more than %d MiB", GST_CUF_OVERLAYS_MIB);
}

/* Makes a rectangle's pixels the next picture, in place of all later ones. `stored` says whether
 * they were fit for that. */
static gboolean
store (Pass *pass, GstVideoOverlayRectangle *rectangle, GstBuffer *pixels, gboolean *stored,
    CufError *error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (pixels);
  GstCufOverlays *kept = pass->kept;
  GstMapInfo map;

  *stored = can_store (pass, meta, gst_buffer_get_size (pixels)) &&
      (gst_buffer_map (pixels, &map, GST_MAP_READ) ||
          cuf_bad_frame (pass->left_out, "its buffer cannot be mapped"));
  if (!*stored)
    return TRUE;

  CufBitmap bitmap = { .width = (guint16) meta->width, .height = (guint16) meta->height };
  kept->count = pass->count;
  cuf_draw_drop_bitmaps (pass->op, CUF_MARK_PICTURE, bytes_of_first (kept, kept->count));
  guint8 *room = cuf_draw_add_bitmap (pass->op, CUF_MARK_PICTURE, &bitmap, error);
  if (room) {
    convert (meta, map.data,
        !(gst_video_overlay_rectangle_get_flags (rectangle) &
            GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA),
        room);
    kept->pictures[kept->count].seqnum = gst_video_overlay_rectangle_get_seqnum (rectangle);
    kept->pictures[kept->count++].bitmap = bitmap;
  }
  gst_buffer_unmap (pixels, &map);
  return room != NULL;
}

/* False if nothing of it can be drawn. */
static gboolean
find_place (const Pass *pass, GstVideoOverlayRectangle *rectangle, CufRect *place)
{
  guint width, height;
  gint x, y;

  gst_video_overlay_rectangle_get_render_rectangle (rectangle, &x, &y, &width, &height);
  if (MIN (width, height) == 0 || x >= pass->picture->width || y >= pass->picture->height ||
      (gint64) x + width <= 0 || (gint64) y + height <= 0)
    return FALSE;
  *place = (CufRect){ x, y, (gint) width, (gint) height };
  return MAX (width, height) <= CUF_MARK_REACH ||
      cuf_bad_frame (pass->left_out, "a side is scaled to more than %d", CUF_MARK_REACH);
}

/* A second textoverlay adds a composition that repeats the rectangles of the first. */
static gboolean
is_repeated (const Pass *pass, const GstBuffer *pixels, CufRect place)
{
  for (guint i = 0; i < pass->earlier; i++) {
    const CufMark *mark = &g_array_index (pass->marks, CufMark, pass->marks->len - pass->count + i);

    if (pass->pixels[i] == pixels && memcmp (&mark->rect, &place, sizeof place) == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
add_rectangle (Pass *pass, GstVideoOverlayRectangle *rectangle, CufError *error)
{
  const GstCufOverlays *kept = pass->kept;
  const gfloat opacity = gst_video_overlay_rectangle_get_global_alpha (rectangle);
  CufMark mark = { .kind = CUF_MARK_PICTURE, .color = (guint32) lroundf (255 * opacity) << 24 };

  if (!find_place (pass, rectangle, &mark.rect))
    return TRUE;

  /* With its own flags, these are the pixels as they are. */
  GstBuffer *pixels = gst_video_overlay_rectangle_get_pixels_unscaled_raw (
      rectangle, gst_video_overlay_rectangle_get_flags (rectangle));
  if (is_repeated (pass, pixels, mark.rect))
    return TRUE;

  gboolean stored = pass->count < kept->count &&
      kept->pictures[pass->count].seqnum == gst_video_overlay_rectangle_get_seqnum (rectangle);
  if (!stored && !store (pass, rectangle, pixels, &stored, error))
    return FALSE;
  if (stored) {
    mark.bitmap = kept->pictures[pass->count].bitmap;
    g_array_append_val (pass->marks, mark);
    pass->pixels[pass->count++] = pixels;
  }
  return TRUE;
}

gboolean
gst_cuf_overlays_add (GstCufOverlays *self, CufOp *op, GstBuffer *buffer, const CufPicture *picture,
    GArray *marks, CufError *left_out, CufError *error)
{
  Pass pass = { self, op, picture, marks, left_out };
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
    GstVideoOverlayComposition *composition = ((GstVideoOverlayCompositionMeta *) meta)->overlay;

    pass.earlier = pass.count;
    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (composition); i++) {
      if (pass.seen++ == GST_CUF_MAX_OVERLAYS) {
        cuf_error_set (
            left_out, CUF_ERROR_BAD_FRAME, "the frame has more than %d", GST_CUF_MAX_OVERLAYS);
        return TRUE;
      }
      if (!add_rectangle (
              &pass, gst_video_overlay_composition_get_rectangle (composition, i), error))
        return FALSE;
    }
  }
  return TRUE;
}
