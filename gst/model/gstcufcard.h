/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A card says how a model's pictures are prepared, and how its outputs are read. Each kind of
 * export has a file in `kinds` that fills one in. */
#pragma once

#include "gst/meta/gstcufjson.h"
#include "gst/meta/gstcufnames.h"
#include "gst/model/gstcufsession.h"
#include "kernels/decode/params.h"

typedef enum {
  GST_CUF_TASK_AUTO,
  GST_CUF_TASK_DETECT,
  GST_CUF_TASK_CLASSIFY,
  GST_CUF_TASK_EMBED,
  GST_CUF_TASK_MASK,
  GST_CUF_TASK_IMAGE
} GstCufTask;

typedef struct GstCufCard GstCufCard;

typedef struct {
  const gchar *name;
  gboolean (*recognise) (const GstCufSession *session);
  /* Before the session is bound. */
  gboolean (*describe) (GstCufCard *card, const GstCufSession *session, CufError *error);
  /* After that, for the task detect. False if the outputs are not as this kind has them. */
  gboolean (*find_boxes) (GstCufCard *card, const GstCufSession *session);
} GstCufModelKind;

struct GstCufCard {
  const GstCufModelKind *kind;
  GstCufTask task;          /* the model's own, or auto if it does not say */
  GstStructure *properties; /* of cudainfer, as text. They count unless the user has set them. */
  gint size_step;           /* of which a slot's sides are multiples, or 0 */
  GBytes *names;            /* or NULL */
  gboolean has_independent_classes; /* of which a classifier's logits each go through a sigmoid */

  gint width, height;        /* of a slot, once the session is bound */
  CufDecodeParams decoding;  /* for detect and classify */
  const GstCufArray *output; /* for the other tasks */
};

void gst_cuf_card_clear (GstCufCard *self);

/* Completes it for a bound session, with the task, the names and the size that have been settled.
 */
gboolean gst_cuf_card_find_outputs (
    GstCufCard *self, const GstCufSession *session, CufError *error);

/* The rest is for the kinds. */

/* Takes name=value pairs between spaces. */
void gst_cuf_card_prefer (GstCufCard *self, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
void gst_cuf_card_prefer_number (GstCufCard *self, const gchar *name, gdouble value);
/* From a JSON number or a list of them, each times `factor`. Anything else stands for `unset`. */
void gst_cuf_card_prefer_list (
    GstCufCard *self, const gchar *name, json_t *numbers, gdouble unset, gdouble factor);
/* From a JSON list, or an object whose keys are numbers. Anything else gives none. */
void gst_cuf_card_set_names (GstCufCard *self, json_t *names);

/* Items x 4 boxes in shares of the slot, with their centres, and items x classes logits. */
gboolean gst_cuf_card_read_queries (
    GstCufCard *self, const GstCufArray *boxes, const GstCufArray *logits, gboolean has_background);
/* Items x fields: a box, a score, a class, and then any points. */
gboolean gst_cuf_card_read_rows (GstCufCard *self, const GstCufArray *rows);
/* Fields x items: a box with its centre, a score for each class, and then any points. */
gboolean gst_cuf_card_read_anchors (GstCufCard *self, const GstCufArray *anchors, gint n_classes);
