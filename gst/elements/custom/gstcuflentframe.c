/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/custom/gstcuflentframe.h"

#include "gst/elements/custom/gstcufplanes.h"
#include "gst/frames/gstcufhostframe.h"
#include "gst/frames/gstcufrun.h"
#include "gst/memory/gstcufloan.h"
#include "gst/meta/gstcufjson.h"
#include "gst/meta/gstcufmeta.h"

enum {
  ALL_PLANES = -1
};

enum {
  EXPORT_VERSIONED = 1,
  EXPORT_ON_HOST = 2
};

enum {
  PROP_FORMAT = 1,
  PROP_COLORIMETRY,
  PROP_N_PLANES,
  PROP_DEVICE_ID,
  PROP_RUNNING_TIME,
  PROP_BUFFER,
  PROP_JSON,
  PROP_ERROR
};

struct _GstCufLentFrame {
  GObject parent;
  GstCufDevice *device;
  GstCufFrame frame; /* without its port or buffer */
  GstVideoColorimetry colorimetry;
  GstMapFlags access;
  GstClockTime running_time;

  GMutex lock;
  GstBuffer *pixels; /* which holds the frame's memory; NULL once it is finished */
  GSList *writers;   /* of GstCufLoan */
  guint taken_planes;
  gchar *error; /* of the last signal that failed */
};

G_DEFINE_TYPE (GstCufLentFrame, gst_cuf_lent_frame, G_TYPE_OBJECT)

/* Any other memory may move once it is unmapped, or be one of the few that a camera has. */
static gboolean
can_keep (GstCufBackend *backend, const GstCufFrame *frame)
{
  if (backend->device)
    return gst_cuf_run_reaches (backend, frame);

  gboolean can = frame->memory && gst_memory_is_type (frame->memory, GST_ALLOCATOR_SYSMEM) &&
      gst_cuf_layout_is_aligned (&frame->layout, cuf_format_sample_bytes (frame->whole.format));
  for (gint i = 0; i < frame->layout.n_planes; i++)
    can &= frame->layout.planes[i].stride > 0;
  return can;
}

GstCufLentFrame *
gst_cuf_lent_frame_new (GstCufBackend *backend, const GstCufFrame *frame, GstMapFlags access,
    GstClockTime running_time, CufError *error)
{
  g_autoptr (GstCufLentFrame) self = g_object_new (GST_TYPE_CUF_LENT_FRAME, NULL);

  g_set_object (&self->device, backend->device);
  self->frame = *frame;
  self->colorimetry = frame->port->info.colorimetry;
  self->access = access;
  self->running_time = running_time;
  if (access != GST_MAP_READ || can_keep (backend, frame)) {
    self->pixels = gst_buffer_ref (frame->buffer);
    return g_steal_pointer (&self);
  }

  self->pixels = gst_cuf_frame_stage (backend, frame, error);
  if (!self->pixels || !gst_cuf_frame_init (&self->frame, frame->port, self->pixels, error))
    return NULL;
  gst_cuf_copy_metadata (frame->buffer, self->pixels);
  self->frame.crop = frame->crop;
  return g_steal_pointer (&self);
}

static gboolean
check_plane (const GstCufLentFrame *self, gint plane, CufError *error)
{
  const gint count = self->frame.layout.n_planes;

  if (!self->pixels)
    return cuf_invalid (error, "the frame has gone on, and can only be written before that");
  if (plane == ALL_PLANES ? count == 1 : (guint) plane < (guint) count)
    return TRUE;
  return cuf_invalid (error, "%s has %d planes: take them one by one, or convert it to RGB",
      self->frame.whole.format->name, count);
}

static guint64
lend_plane (GstCufLentFrame *self, gint plane, GstCufLoanTerms terms, guint flags, CufError *error)
{
  const GstCufFrame *frame = &self->frame;
  CufImage image = { frame->whole };
  GstCufPlaneView view;

  terms.memory = frame->memory;
  terms.device = self->device;
  terms.layout = &frame->layout;
  terms.access = self->access;
  terms.is_on_host = !self->device || (flags & EXPORT_ON_HOST);
  terms.element = "cudacustom";

  GstCufLoan *loan = gst_cuf_loan_new (&terms, &image, error);
  if (!loan)
    return 0;
  image = cuf_image_crop (&image, frame->crop);
  if (!gst_cuf_view_plane (&image, plane, &view, error)) {
    gst_cuf_loan_cancel (loan);
    return 0;
  }
  if (self->access != GST_MAP_READ)
    self->writers = g_slist_prepend (self->writers, gst_cuf_loan_keep (loan));
  self->taken_planes |= 1U << plane;
  return gst_cuf_loan_export (loan,
      (CufDlTensor){ view.data, .ndim = 3, CUF_DL_UINT, 8 * view.sample_bytes, 1,
          (int64_t[]){ view.rows, view.columns, view.channels },
          (int64_t[]){ view.pitch / view.sample_bytes, view.channels, 1 } },
      (flags & EXPORT_VERSIONED) != 0, self->access == GST_MAP_READ ? CUF_DL_READ_ONLY : 0);
}

static void
note_error (GstCufLentFrame *self, const CufError *error)
{
  g_free (self->error);
  self->error = g_strdup (error->message);
}

static guint64
export_dlpack (GstCufLentFrame *self, gint plane, gint64 stream, GObject *stream_owner, guint flags)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  CufError error = { 0 };
  const guint64 address = check_plane (self, plane, &error)
      ? lend_plane (self, MAX (plane, 0),
            (GstCufLoanTerms){ .stream = stream, .stream_owner = stream_owner }, flags, &error)
      : 0;

  if (!address)
    note_error (self, &error);
  return address;
}

/* With the lock held. */
static gboolean
settle (GstCufLentFrame *self, CufError *error)
{
  g_autoptr (GSList) writers = g_steal_pointer (&self->writers);
  gboolean settled = TRUE;

  for (const GSList *link = writers; link; link = link->next)
    settled &= gst_cuf_loan_settle (link->data, error);
  return settled;
}

gboolean
gst_cuf_lent_frame_finish (GstCufLentFrame *self, gboolean *was_taken, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  *was_taken = self->taken_planes == (1U << self->frame.layout.n_planes) - 1;
  gst_clear_buffer (&self->pixels);
  return settle (self, error);
}

static GstBuffer *
finish (GstCufLentFrame *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&self->pixels);
  CufError error = { 0 };

  if (settle (self, &error))
    return g_steal_pointer (&buffer);
  note_error (self, &error);
  return NULL;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufLentFrame *self = GST_CUF_LENT_FRAME (object);
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (id == PROP_FORMAT)
    g_value_set_string (value, self->frame.whole.format->name);
  else if (id == PROP_COLORIMETRY)
    g_value_take_string (value, gst_video_colorimetry_to_string (&self->colorimetry));
  else if (id == PROP_N_PLANES)
    g_value_set_int (value, self->frame.layout.n_planes);
  else if (id == PROP_DEVICE_ID)
    g_value_set_int (value, self->device ? cuf_gpu_device_id (self->device->gpu) : -1);
  else if (id == PROP_RUNNING_TIME)
    g_value_set_uint64 (value, self->running_time);
  else if (id == PROP_BUFFER)
    g_value_set_boxed (value, self->pixels);
  else if (id == PROP_JSON)
    g_value_take_string (value, gst_cuf_json_describe (self->pixels));
  else
    g_value_set_string (value, self->error);
}

static void
finalize (GObject *object)
{
  GstCufLentFrame *self = GST_CUF_LENT_FRAME (object);

  settle (self, NULL);
  gst_clear_buffer (&self->pixels);
  g_clear_object (&self->device);
  g_free (self->error);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_cuf_lent_frame_parent_class)->finalize (object);
}

static void
gst_cuf_lent_frame_class_init (GstCufLentFrameClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *properties[] = {
    [PROP_FORMAT] = g_param_spec_string ("format", "Format", "As caps name it", NULL, flags),
    [PROP_COLORIMETRY] =
        g_param_spec_string ("colorimetry", "Colorimetry", "As caps name it", NULL, flags),
    [PROP_N_PLANES] =
        g_param_spec_int ("n-planes", "Planes", "How many it has", 1, CUF_MAX_PLANES, 1, flags),
    [PROP_DEVICE_ID] = g_param_spec_int (
        "cuda-device-id", "CUDA device", "Where it lies (-1 = the host)", -1, G_MAXINT, -1, flags),
    [PROP_RUNNING_TIME] = g_param_spec_uint64 (
        "running-time", "Running time", "In nanoseconds", 0, G_MAXUINT64, 0, flags),
    [PROP_BUFFER] = g_param_spec_boxed (
        "buffer", "Buffer", "With the frame's times and metas", GST_TYPE_BUFFER, flags),
    [PROP_JSON] = g_param_spec_string (
        "json", "JSON", "Its regions, as cudajsonenc writes them", NULL, flags),
    [PROP_ERROR] = g_param_spec_string ("error", "Error", "Why a signal last failed", NULL, flags),
  };

  G_OBJECT_CLASS (klass)->get_property = get_property;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  g_object_class_install_properties (G_OBJECT_CLASS (klass), G_N_ELEMENTS (properties), properties);
  g_signal_new_class_handler ("export-dlpack", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (export_dlpack), NULL, NULL, NULL,
      G_TYPE_UINT64, 4, G_TYPE_INT, G_TYPE_INT64, G_TYPE_OBJECT, G_TYPE_UINT);
  g_signal_new_class_handler ("finish", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (finish), NULL, NULL, NULL, GST_TYPE_BUFFER,
      0);
}

static void
gst_cuf_lent_frame_init (GstCufLentFrame *self)
{
  g_mutex_init (&self->lock);
}
