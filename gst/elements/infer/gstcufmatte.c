/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/infer/gstcufmatte.h"

#include "gst/base/gstcuffilter.h"
#include "kernels/matte/matte.h"

#define EVENT "CudaMask"

typedef struct {
  GstCufFilter parent;
  GstBuffer *mask;
  GstCaps *caps;
  GstCufPort port;
  CufRect covered;
  GstCufFrame frame;
} GstCufMatte;

typedef GstCufFilterClass GstCufMatteClass;

G_DEFINE_TYPE (GstCufMatte, gst_cuf_matte, GST_TYPE_CUF_FILTER)

GstEvent *
gst_cuf_matte_event_new (GstBuffer *mask, GstCaps *caps, CufRect covered)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
      gst_structure_new (EVENT, "mask", GST_TYPE_BUFFER, mask, "caps", GST_TYPE_CAPS, caps, "x",
          G_TYPE_INT, covered.x, "y", G_TYPE_INT, covered.y, "width", G_TYPE_INT, covered.width,
          "height", G_TYPE_INT, covered.height, NULL));
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufMatte *self = (GstCufMatte *) base;
  CufRect *covered = &self->covered;
  g_autoptr (GstCaps) caps = NULL;

  if (!gst_event_has_name (event, EVENT))
    return GST_BASE_TRANSFORM_CLASS (gst_cuf_matte_parent_class)->sink_event (base, event);

  gst_clear_buffer (&self->mask);
  gst_structure_get (gst_event_get_structure (event), "mask", GST_TYPE_BUFFER, &self->mask, "caps",
      GST_TYPE_CAPS, &caps, "x", G_TYPE_INT, &covered->x, "y", G_TYPE_INT, &covered->y, "width",
      G_TYPE_INT, &covered->width, "height", G_TYPE_INT, &covered->height, NULL);
  if (gst_caps_replace (&self->caps, caps))
    gst_cuf_port_set_caps (&self->port, caps);
  gst_event_unref (event);
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  plan->second_input = &((GstCufMatte *) filter)->frame;
  return cuf_matte_plan (op, &in->picture, &out->picture, error);
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer settings, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufMatte *self = (GstCufMatte *) filter;
  const CufRect covered = self->covered;

  cuf_matte_set_covered (op,
      (CufRect){
          covered.x - frame->crop.x, covered.y - frame->crop.y, covered.width, covered.height });
  return self->mask ? gst_cuf_frame_init (&self->frame, &self->port, self->mask, error)
                    : cuf_bad_frame (error, "the frame has come without a mask");
}

static void
finalize (GObject *object)
{
  GstCufMatte *self = (GstCufMatte *) object;

  gst_clear_buffer (&self->mask);
  gst_clear_caps (&self->caps);
  gst_cuf_port_clear (&self->port);
  G_OBJECT_CLASS (gst_cuf_matte_parent_class)->finalize (object);
}

static void
gst_cuf_matte_class_init (GstCufMatteClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA matte",
      "Filter/Converter/Video/Hardware", "Makes a model's mask the alpha channel", GST_CUF_AUTHOR);
  klass->input_formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  gst_cuf_filter_class_set_formats (klass,
      GST_CUF_FORMATS ("A420", "RGBA", "BGRA", "ARGB", "ABGR", "GBRA", "A444_10LE", "AYUV", "VUYA",
          "RGBA64_LE", "ARGB64"));
  klass->core.op_class = &cuf_matte_class;
  klass->format_rule = GST_CUF_FORMAT_CONVERT;
  klass->plan = plan;
  klass->plan_frame = plan_frame;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sink_event;
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_cuf_matte_init (GstCufMatte *self)
{
}
