/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/model/kinds/gstcufkinds.h"

extern const GstCufModelKind gst_cuf_hugging_face_kind, gst_cuf_plain_kind, gst_cuf_rf_detr_kind,
    gst_cuf_rt_detr_kind, gst_cuf_ultralytics_kind, gst_cuf_yunet_kind;

gboolean
gst_cuf_card_read (GstCufCard *self, const GstCufSession *session, CufError *error)
{
  /* What the file itself says comes before what lies beside it. The last takes any model. */
  static const GstCufModelKind *const kinds[] = { &gst_cuf_ultralytics_kind, &gst_cuf_rf_detr_kind,
    &gst_cuf_rt_detr_kind, &gst_cuf_yunet_kind, &gst_cuf_hugging_face_kind, &gst_cuf_plain_kind };
  const GstCufModelKind *const *kind = kinds;

  while (!(*kind)->recognise (session))
    kind++;
  self->kind = *kind;
  self->properties = gst_structure_new_empty ("properties");
  return self->kind->describe (self, session, error);
}
