/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufletterbox.h"

#include "gst/caps/gstcuffixate.h"

/* Whether a side is as close to the ideal as rounding can bring it. */
static gboolean
is_rounded (gint side, gdouble ideal, gint multiple)
{
  return side == gst_cuf_round_size (ideal, 1) || side == gst_cuf_round_size (ideal, multiple);
}

CufRect
gst_cuf_letterbox (gdouble ratio, GstCufCanvas canvas)
{
  const gint width = canvas.width, height = canvas.height;
  const gint columns = canvas.x_multiple, rows = canvas.y_multiple * canvas.fields;
  CufRect content = { 0, 0, width, height };

  if (is_rounded (width, height * ratio, canvas.x_multiple) ||
      is_rounded (height, width / ratio, canvas.y_multiple))
    return content;
  content.width = MIN (width, gst_cuf_round_size (height * ratio, columns));
  content.height = MIN (height, gst_cuf_round_size (width / ratio, rows));
  content.x = (width - content.width) / 2 / columns * columns;
  content.y = (height - content.height) / 2 / rows * rows;
  return content;
}
