/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/infer/gstcufpictures.h"

#include <math.h>

#include "gst/element/gstcuforientation.h"
#include "gst/elements/infer/gstcufmatte.h"
#include "gst/frames/gstcufallocation.h"
#include "gst/frames/gstcufrun.h"
#include "gst/frames/gstcufscan.h"
#include "gst/meta/gstcufmeta.h"
#include "gst/tensor/gstcufstreams.h"
#include "kernels/decode/decode.h"

typedef struct {
  GstCaps *caps;
  GstEvent *caps_event; /* kept, so that a branch pushes it once */
  GstCufPort port;
  GstBufferPool *pool;
} Stream;

static void
stream_free (gpointer data)
{
  Stream *stream = data;

  if (stream->pool)
    gst_buffer_pool_set_active (stream->pool, FALSE);
  gst_clear_object (&stream->pool);
  gst_cuf_port_clear (&stream->port);
  gst_clear_event (&stream->caps_event);
  gst_clear_caps (&stream->caps);
  g_free (stream);
}

static Stream *
get_stream (
    GstCufPictures *self, GstCufBackend *backend, guint number, GstCaps *caps, CufError *error)
{
  guint size;

  if (!self->by_stream)
    self->by_stream = g_hash_table_new_full (NULL, NULL, NULL, stream_free);

  Stream *stream = g_hash_table_lookup (self->by_stream, GUINT_TO_POINTER (number));
  if (stream && stream->pool && gst_caps_is_equal (stream->caps, caps))
    return stream;
  stream = g_new (Stream, 1);
  *stream = (Stream){ gst_caps_ref (caps), gst_event_new_caps (caps) };
  g_hash_table_insert (self->by_stream, GUINT_TO_POINTER (number), stream);
  if (gst_cuf_port_set_caps (&stream->port, caps))
    stream->pool = gst_cuf_new_pool (backend, caps, NULL, 0, &size, error);
  else
    cuf_error_set (
        error, CUF_ERROR_INVALID, "the model's picture has over %d pixels one way", CUF_MAX_SIZE);
  return stream->pool ? stream : NULL;
}

static gint
scale_edge (gint edge, gint64 to, gint from)
{
  return (gint) ((edge * to + from / 2) / from);
}

/* An image has the channels and the normalisation of the model's input. Returns how many. */
static gint
describe_output (const GstCufModel *model, const GstCufListedSlot *slot, CufPictureParams *params)
{
  const GstCufArray *output = model->card.output;
  const CufTensorParams input = gst_cuf_tensor_settings_params (&model->settings->tensor);
  const gboolean is_planar = output->rank == 4 && (output->dims[1] == 1 || output->dims[1] == 3),
                 is_normalised = model->card.task == GST_CUF_TASK_IMAGE && input.type != CUF_UINT8;
  const gint channels = output->rank == 3 ? 1 : (gint) output->dims[is_planar ? 1 : 3];
  const gint64 height = output->dims[1 + is_planar], width = output->dims[2 + is_planar];
  const CufRect content = slot->content;
  const gint left = MIN (scale_edge (content.x, width, input.width), (gint) width - 1),
             top = MIN (scale_edge (content.y, height, input.height), (gint) height - 1);

  params->view = channels == 3 && !is_planar ? gst_cuf_array_by_items (output, 0)
                                             : gst_cuf_array_by_fields (output, 0);
  params->width = (gint) width;
  params->part = (CufRect){ left, top,
    MAX (scale_edge (content.x + content.width, width, input.width) - left, 1),
    MAX (scale_edge (content.y + content.height, height, input.height) - top, 1) };
  params->turn = cuf_turn_inverse (gst_cuf_direction_turn (slot->direction));
  for (gint i = 0; i < channels; i++) {
    const gint field = channels == 3 && input.channels == CUF_CHANNELS_BGR ? 2 - i : i;
    const gboolean holds_codes = output->type == CUF_VALUE_UINT8;

    params->fields[i] = field;
    params->gains[i] = holds_codes ? 1 : (gfloat) (255 * (is_normalised ? input.std[field] : 1));
    params->offsets[i] = holds_codes || !is_normalised ? 0 : (gfloat) (255 * input.mean[field]);
  }
  return channels;
}

/* Its pixels have the shape that shows the source as the frame did, bar a letterbox's rounding. */
static GstCaps *
new_caps (const GstVideoInfo *in, CufRect source, CufRect size, gint channels)
{
  const gdouble aspect =
      (gdouble) source.width * in->par_n / in->par_d / source.height * size.height / size.width;
  gint par_n = 1, par_d = 1;

  if (fabs (aspect - 1) > 0.01)
    gst_util_double_to_fraction (round (aspect * 1000) / 1000, &par_n, &par_d);
  return gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      channels == 1 ? "GRAY8" : "RGBx", "width", G_TYPE_INT, size.width, "height", G_TYPE_INT,
      size.height, "framerate", GST_TYPE_FRACTION, in->fps_n, in->fps_d, "pixel-aspect-ratio",
      GST_TYPE_FRACTION, MAX (par_n, 1), par_d, NULL);
}

static void
copy_metadata (GstBuffer *frame, const GstVideoInfo *in, CufRect source, GstBuffer *picture,
    const GstVideoInfo *out)
{
  const CufRect all = { 0, 0, out->width, out->height };
  GstCufGeometry geometry = { .crop = source, .shown = all };

  cuf_matrix_invert (cuf_resize_matrix (&(CufResizeParams){
                         .crop = { 0, 0, source.width, source.height }, .content = all }),
      &geometry.map.matrix);
  gst_buffer_copy_into (picture, frame, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_cuf_mark_progressive (picture);
  gst_cuf_copy_metas (
      frame, picture, &(GstCufMetaChange){ &geometry, in, out, .changes_colors = TRUE });
}

GstSample *
gst_cuf_pictures_make (GstCufPictures *self, GstCufBackend *backend, const GstCufModel *model,
    gint run_slot, const GstCufTensorContents *contents, gint slot, CufError *error)
{
  const GstCufListedSlot *listed = &g_array_index (contents->slots, GstCufListedSlot, slot);
  const GstCufListedFrame *frame =
      &g_array_index (contents->frames, GstCufListedFrame, listed->frame);
  CufPictureParams params = { .slot = run_slot };
  const gint channels = describe_output (model, listed, &params);
  g_autoptr (GstBuffer) picture = NULL;
  GstCufPort in = { 0 };
  GstCufFrame out;

  gst_cuf_port_set_caps (&in, gst_sample_get_caps (frame->sample));

  g_autoptr (GstCaps) caps =
      new_caps (&in.info, listed->source, cuf_turn_rect (params.turn, params.part, 0, 0), channels);
  Stream *stream = get_stream (self, backend, frame->stream, caps, error);
  cuf_decode_set_picture (backend->op, &params);
  if (!stream ||
      !((gst_buffer_pool_set_active (stream->pool, TRUE) &&
            gst_buffer_pool_acquire_buffer (stream->pool, &picture, NULL) == GST_FLOW_OK) ||
          cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of memory for the model's picture")) ||
      !gst_cuf_frame_init (&out, &stream->port, picture, error) ||
      !gst_cuf_run (backend, NULL, 0, &out, error))
    return NULL;

  GstBuffer *original = gst_sample_get_buffer (frame->sample);
  if (model->card.task == GST_CUF_TASK_MASK) {
    g_autoptr (GstEvent) event = gst_cuf_matte_event_new (picture, stream->caps, listed->source);

    return gst_cuf_stream_sample_change (frame->sample, original, event);
  }
  copy_metadata (original, &in.info, listed->source, picture, &stream->port.info);
  return gst_cuf_stream_sample_change (frame->sample, picture, stream->caps_event);
}

void
gst_cuf_pictures_clear (GstCufPictures *self)
{
  g_clear_pointer (&self->by_stream, g_hash_table_unref);
}
