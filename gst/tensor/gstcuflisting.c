/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/tensor/gstcuflisting.h"

#include "gst/meta/gstcufjson.h"
#include "gst/tensor/gstcuftensormeta.h"

/* Bindings can list neither a buffer's metas nor a region's parameters. */
static gchar *
describe_frame (GstElement *element, GstBuffer *frame)
{
  return gst_cuf_json_describe (frame);
}

static void
add_frames (GByteArray *rows, const GstCufTensorContents *contents)
{
  for (guint i = 0; i < contents->frames->len; i++) {
    const GstCufListedFrame *frame = &g_array_index (contents->frames, GstCufListedFrame, i);
    const guint64 row[] = { frame->stream, frame->running_time, frame->first_slot,
      frame->total_slots };

    g_byte_array_append (rows, (const guint8 *) row, sizeof row);
  }
}

static void
add_slots (GByteArray *rows, const GstCufTensorContents *contents)
{
  for (guint i = 0; i < contents->slots->len; i++) {
    const GstCufListedSlot *slot = &g_array_index (contents->slots, GstCufListedSlot, i);
    const CufRect source = slot->source, content = slot->content;
    const gint32 row[] = { slot->frame, slot->region_id, (gint32) slot->label, slot->direction,
      source.x, source.y, source.width, source.height, content.x, content.y, content.width,
      content.height };

    g_byte_array_append (rows, (const guint8 *) row, sizeof row);
  }
}

/* NULL for a buffer that is no tensor. */
static GBytes *
list (GstBuffer *tensor, void (*add) (GByteArray *rows, const GstCufTensorContents *contents))
{
  g_autoptr (GstCufTensorContents) contents =
      tensor ? gst_cuf_tensor_meta_read (tensor, NULL) : NULL;

  if (!contents)
    return NULL;

  GByteArray *rows = g_byte_array_new ();
  add (rows, contents);
  return g_byte_array_free_to_bytes (rows);
}

static GBytes *
list_frames (GstElement *element, GstBuffer *tensor)
{
  return list (tensor, add_frames);
}

static GBytes *
list_slots (GstElement *element, GstBuffer *tensor)
{
  return list (tensor, add_slots);
}

static void
install (GstElementClass *klass, const gchar *name, GCallback handler, GType result)
{
  g_signal_new_class_handler (name, G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      handler, NULL, NULL, NULL, result, 1, GST_TYPE_BUFFER | G_SIGNAL_TYPE_STATIC_SCOPE);
}

void
gst_cuf_listing_install_signals (GstElementClass *klass)
{
  install (klass, "describe-frame", G_CALLBACK (describe_frame), G_TYPE_STRING);
  install (klass, "list-frames", G_CALLBACK (list_frames), G_TYPE_BYTES);
  install (klass, "list-slots", G_CALLBACK (list_slots), G_TYPE_BYTES);
}
