/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudajsonenc: a line of JSON for each frame, with all that was found in it. */
#include "gst/base/gstcufmetafilter.h"
#include "gst/elements/gstcufelements.h"
#include "gst/meta/gstcufjson.h"

typedef struct {
  GstCufMetaFilterSettings base;
  gboolean empty;
} Settings;

G_DECLARE_FINAL_TYPE (GstCufJsonEnc, gst_cuf_json_enc, GST_CUF, JSON_ENC, GstCufMetaFilter)

struct _GstCufJsonEnc {
  GstCufMetaFilter parent;
};

G_DEFINE_TYPE (GstCufJsonEnc, gst_cuf_json_enc, GST_TYPE_CUF_META_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudajsonenc, "cudajsonenc", GST_RANK_NONE, gst_cuf_json_enc_get_type ());

static GstBuffer *
encode (GstCufMetaFilter *filter, gconstpointer settings, const GstCufMetaFrame *frame)
{
  g_autoptr (json_t) object = json_pack ("{so si si}", "running-time",
      GST_CLOCK_TIME_IS_VALID (frame->running_time)
          ? json_integer ((json_int_t) frame->running_time)
          : json_null (),
      "width", frame->info->width, "height", frame->info->height);

  if (!gst_cuf_json_add_frame (object, frame->buffer, frame->regions) &&
      !((const Settings *) settings)->empty)
    return NULL;

  g_autoptr (GBytes) line = g_string_free_to_bytes (gst_cuf_json_print (object));
  return gst_buffer_new_wrapped_bytes (line);
}

static void
gst_cuf_json_enc_class_init (GstCufJsonEncClass *klass)
{
  GstCufMetaFilterClass *filter_class = GST_CUF_META_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "JSON encoder",
      "Encoder/Metadata", "Writes a line of JSON with each frame's regions, events and results",
      GST_CUF_AUTHOR);
  gst_cuf_meta_filter_class_add_pads (filter_class, "application/x-ndjson");
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->encode = encode;
  gst_cuf_core_class_add (klass, GST_CUF_FIELD (Settings, empty),
      g_param_spec_boolean ("empty", "Empty frames",
          "Write a line for a frame in which nothing was found too", FALSE, GST_CUF_PARAM));
}

static void
gst_cuf_json_enc_init (GstCufJsonEnc *self)
{
}
