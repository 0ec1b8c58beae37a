/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model's file, loaded into ONNX Runtime. It is bound to one shape of input and keeps its memory,
 * since on a GPU any change of shape costs a hundred milliseconds.
 *
 * Where the model cannot share the backend's memory, the session downloads its input and uploads
 * its outputs. Its users see no difference. */
#pragma once

#include "common/tensor.h"
#include "gst/memory/gstcufdevice.h"
#include "gst/model/gstcufarray.h"
#include "gst/model/gstcufruntime.h"

typedef struct {
  const gchar *model, *runtime;
  GstCufProvider provider;
  GBytes *provider_options;
  GstCufDevice *device; /* the backend's, or NULL */
} GstCufSessionSource;

/* Reference-counted. Only a run changes one that is bound, and none of these fields. */
typedef struct {
  gchar *path;
  gboolean is_on_gpu;
  CufError drawback; /* why it is slower than it could be, if it is */
  /* Of GstCufArray, as the model declares them. Binding settles the outputs. */
  GArray *inputs, *outputs;
  CufTensorShape shape; /* that it is bound to, or zeros */
} GstCufSession;

GstCufSession *gst_cuf_session_open (const GstCufSessionSource *source, CufError *error);
void gst_cuf_session_unref (GstCufSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCufSession, gst_cuf_session_unref)

/* An entry of the model's metadata, or NULL. */
gchar *gst_cuf_session_get_metadata (const GstCufSession *self, const gchar *key);

/* The input that takes the pictures, or NULL. */
const GstCufArray *gst_cuf_session_picture_input (const GstCufSession *self);

static inline const GstCufArray *
gst_cuf_session_first_output (const GstCufSession *self)
{
  return &g_array_index (self->outputs, GstCufArray, 0);
}

/* Once. It also runs the model on zeros, since the first run takes seconds. */
gboolean gst_cuf_session_bind (
    GstCufSession *self, const CufTensorShape *shape, gint width, gint height, CufError *error);

/* Whether the first slot of an output held shares that add up to 1 after that first run. */
gboolean gst_cuf_session_gives_shares (const GstCufSession *self, const GstCufArray *output);

/* Runs the model on some slots of a tensor, and returns when the outputs are there. */
gboolean gst_cuf_session_run (
    GstCufSession *self, GstMemory *tensor, gint first_slot, gint n_slots, CufError *error);

/* The first slots of an output as floats on the host, to be freed. NULL on failure. */
gfloat *gst_cuf_session_fetch (
    GstCufSession *self, const GstCufArray *output, gint n_slots, CufError *error);
