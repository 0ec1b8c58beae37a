/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacustom: the application's own code, on frames that stay where they are. */
#include "gst/base/gstcuffilter.h"
#include "gst/elements/custom/gstcufcallback.h"
#include "gst/elements/custom/gstcufkernel.h"
#include "gst/elements/custom/gstcuflender.h"
#include "gst/elements/gstcufelements.h"
#include "gst/frames/gstcufrun.h"
#include "kernels/resize/resize.h"

typedef struct {
  GstCufText *kernel, *kernel_file, *uniforms;
  gboolean in_place;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufCustom, gst_cuf_custom, GST_CUF, CUSTOM, GstCufFilter)

struct _GstCufCustom {
  GstCufFilter parent;
  GstCufLender lender;
  gboolean has_callback; /* for the current frame */
};

G_DEFINE_TYPE (GstCufCustom, gst_cuf_custom, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudacustom, "cudacustom", GST_RANK_NONE, gst_cuf_custom_get_type ());

static const GstCufKernel *
kernel_of (const Settings *settings)
{
  return gst_cuf_text_get (settings->kernel ? settings->kernel : settings->kernel_file);
}

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;
  const GstCufFields sources = FIELD (kernel) | FIELD (kernel_file);

  shape->color.mode = CUF_COLOR_NONE;
  if (settings->in_place) {
    shape->size_rule = GST_CUF_SIZE_KEEP;
    shape->format_rule = GST_CUF_FORMAT_KEEP;
  }
  if (settings->kernel && settings->kernel_file)
    return gst_cuf_complain (complaint, sources, "kernel and kernel-file are both set; unset one");
  if (in && kernel_of (settings) && !gst_cuf_filter_get_core (filter)->backend.device)
    return gst_cuf_complain (
        complaint, sources, "kernel and kernel-file need a GPU, and this element runs on the CPU");
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const GstCufKernel *kernel = kernel_of (settings);
  const CufPicture *from = &in->picture, *to = &out->picture;
  g_autoptr (GBytes) code = NULL;
  gint arch;

  cuf_matrix_invert (cuf_resize_matrix (&(CufResizeParams){
                         .crop = { 0, 0, from->width, from->height }, .content = plan->shown }),
      &plan->map.matrix);
  gst_cuf_kernel_set_uniforms (
      kernel, gst_cuf_text_get (settings->uniforms), cuf_custom_job (op)->uniforms, &plan->notices);
  if (kernel &&
      !(cuf_gpu_arch (op->stream.gpu, &arch, error) &&
          (code = gst_cuf_kernel_compile (kernel, from, to, arch, error))))
    return FALSE;

  gsize size = 0;
  const void *bytes = code ? g_bytes_get_data (code, &size) : NULL;
  return cuf_custom_plan (op, bytes, size, from, to, error);
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer settings, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufCustom *self = GST_CUF_CUSTOM (filter);

  self->has_callback = gst_cuf_callback_is_connected (self);
  plan->idle = !self->has_callback && !kernel_of (settings);
  plan->changes_colors = !plan->idle;
  plan->shows_more =
      plan->idle ? NULL : "cudacustom may have moved its picture; put cudaredact in front of that";
  return TRUE;
}

static gboolean
run (GstCufFilter *filter, gconstpointer data, const GstCufFrame *in, const GstCufFrame *out,
    CufError *error)
{
  const Settings *settings = data;
  GstCufBackend *backend = &gst_cuf_filter_get_core (filter)->backend;
  const gboolean has_callback = GST_CUF_CUSTOM (filter)->has_callback,
                 writes_first = !has_callback || settings->in_place || kernel_of (settings);
  const GstClockTime time = gst_cuf_filter_running_time (filter, out->buffer);

  cuf_custom_job (backend->op)->time =
      GST_CLOCK_TIME_IS_VALID (time) ? (gfloat) ((gdouble) time / GST_SECOND) : 0;
  return (!writes_first || gst_cuf_run (backend, in, 1, out, error)) &&
      (!has_callback ||
          gst_cuf_callback_run (
              (GstCufCall){ backend, settings->in_place ? NULL : in, out, writes_first, time },
              error));
}

/* A view of the output may outlive its callback, which only our own memory allows. */
static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  guint size, least, most;

  if (!gst_cuf_filter_get_core (base)->backend.device && gst_query_get_n_allocation_pools (query)) {
    gst_query_parse_nth_allocation_pool (query, 0, NULL, &size, &least, &most);
    gst_query_set_nth_allocation_pool (query, 0, NULL, size, least, most);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_cuf_custom_parent_class)->decide_allocation (base, query);
}

static GObject *
lend_frame (GstCufCustom *self, GstSample *sample)
{
  return gst_cuf_lender_lend (&self->lender, &gst_cuf_filter_get_core (self)->backend, sample);
}

static void
finalize (GObject *object)
{
  gst_cuf_lender_clear (&GST_CUF_CUSTOM (object)->lender);
  G_OBJECT_CLASS (gst_cuf_custom_parent_class)->finalize (object);
}

static void
gst_cuf_custom_class_init (GstCufCustomClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA custom",
      "Filter/Effect/Video/Hardware", "Runs a kernel or a callback of your own on each frame",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_custom_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->size_rule = GST_CUF_SIZE_CANVAS;
  filter_class->format_rule = GST_CUF_FORMAT_CONVERT;
  filter_class->shape = shape;
  filter_class->plan = plan;
  filter_class->plan_frame = plan_frame;
  filter_class->run = run;
  GST_BASE_TRANSFORM_CLASS (klass)->decide_allocation = decide_allocation;
  G_OBJECT_CLASS (klass)->finalize = finalize;

  gst_cuf_add_text (klass, FIELD (kernel), "kernel", "Kernel",
      "CUDA source that defines float4 pixel (Frame frame, int x, int y)", gst_cuf_parse_kernel);
  gst_cuf_add_text (klass, FIELD (kernel_file), "kernel-file", "Kernel file",
      "A file with that source", gst_cuf_parse_kernel_file);
  gst_cuf_add_text (klass, FIELD (uniforms), "uniforms", "Uniforms",
      "The numbers that the kernel reads, as name=number between commas", gst_cuf_parse_uniforms);
  gst_cuf_core_class_add (filter_class, FIELD (in_place),
      g_param_spec_boolean ("in-place", "In place",
          "Give callbacks one writable frame, which starts as the input", FALSE, GST_CUF_PARAM));

  gst_cuf_callback_install_signals (GST_ELEMENT_CLASS (klass));
  g_signal_new_class_handler ("lend-frame", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (lend_frame), NULL, NULL, NULL, G_TYPE_OBJECT,
      1, GST_TYPE_SAMPLE | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
gst_cuf_custom_init (GstCufCustom *self)
{
  g_mutex_init (&self->lender.lock);
}
