/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcuflayout.h"

GstCufLayout
gst_cuf_layout_of_picture (const CufPicture *picture, const gsize *offsets, const gint *strides)
{
  GstCufLayout layout = { .n_planes = cuf_format_n_planes (picture->format) };

  for (gint i = 0; i < layout.n_planes; i++)
    layout.planes[i] = (GstCufPlane){ offsets[i], strides[i],
      cuf_format_row_bytes (picture->format, i, picture->width),
      cuf_format_rows (picture->format, i, picture->height) };
  return layout;
}

GstCufLayout
gst_cuf_layout_from_info (const GstVideoInfo *info)
{
  const CufPicture picture = { cuf_format_by_name (GST_VIDEO_INFO_NAME (info)), info->width,
    GST_VIDEO_INFO_FIELD_HEIGHT (info) };
  GstCufLayout layout = gst_cuf_layout_of_picture (&picture, info->offset, info->stride);

  for (gint i = 1;
       i < layout.n_planes && GST_VIDEO_INFO_IS_INTERLACED (info) && picture.format->sub_y; i++) {
    GstCufPlane *plane = &layout.planes[i];
    const gsize end = i + 1 < layout.n_planes ? layout.planes[i + 1].offset : info->size;

    plane->spare_rows =
        plane->rows % 2 == 1 && plane->offset + (gsize) plane->stride * (plane->rows + 1) <= end;
  }
  return layout;
}

gboolean
gst_cuf_layout_equal (const GstCufLayout *a, const GstCufLayout *b)
{
  gboolean equal = a->n_planes == b->n_planes;

  for (gint i = 0; equal && i < a->n_planes; i++) {
    const GstCufPlane *p = &a->planes[i], *q = &b->planes[i];

    equal = p->offset == q->offset && p->stride == q->stride && p->row_bytes == q->row_bytes &&
        p->rows == q->rows;
  }
  return equal;
}

gboolean
gst_cuf_layout_is_aligned (const GstCufLayout *layout, gint bytes)
{
  gsize starts = 0;

  for (gint i = 0; i < layout->n_planes; i++)
    starts |= layout->planes[i].offset | layout->planes[i].stride;
  return starts % bytes == 0;
}

void
gst_cuf_layout_place (const GstCufLayout *layout, guint8 *base, CufImage *image)
{
  for (gint i = 0; i < layout->n_planes; i++) {
    image->planes[i] = base + layout->planes[i].offset;
    image->pitches[i] = layout->planes[i].stride;
  }
}
