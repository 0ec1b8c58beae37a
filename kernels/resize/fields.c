/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/fields.h"

enum {
  FIELDS = 2
};

typedef struct {
  CufOp op;
  CufResizeScan scan;
} FieldResize;

/* The rows of a frame's rectangle that belong to a field, counted within that field. So a crop at
 * an odd row does not swap the fields. */
static CufRect
rect_in_field (CufRect rect, int field)
{
  const int top = (rect.y + 1 - field) / 2, bottom = (rect.y + rect.height + 1 - field) / 2;

  return (CufRect){ rect.x, top, rect.width, bottom - top };
}

static bool
has_both_fields (const CufPicture *picture, CufRect rect)
{
  for (int field = 0; field < FIELDS; field++) {
    const CufPicture half = cuf_picture_field (picture, field),
                     part = cuf_picture_crop (&half, rect_in_field (rect, field));

    if (part.height < 1 || cuf_picture_sites (&part, part.format->n_grids - 1, CUF_Y).count < 1)
      return false;
  }
  return picture->phase[CUF_Y] == 0;
}

bool
cuf_field_resize_fits (const CufResizeParams *params, const CufPicture *in, const CufPicture *out)
{
  return has_both_fields (in, params->crop) && has_both_fields (out, params->content);
}

bool
cuf_field_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufResizeScan scan, CufError *error)
{
  ((FieldResize *) op)->scan = scan;
  if (scan == CUF_RESIZE_FRAME)
    return cuf_light_resize_plan (op->steps[0], params, in, out, error);

  /* Single fields all have the first one's size, and so take its plan. */
  for (int field = 0; field < (scan == CUF_RESIZE_ONE_FIELD ? 1 : FIELDS); field++) {
    const CufPicture from = cuf_picture_field (in, field), to = cuf_picture_field (out, field);
    CufResizeParams own = *params;

    own.crop = rect_in_field (params->crop, field);
    if (own.crop.height == 0) /* The crop leaves one row, which is the other field's. */
      own.crop = rect_in_field (params->crop, !field);
    own.content = rect_in_field (params->content, field);
    if (!cuf_light_resize_plan (op->steps[field], &own, &from, &to, error))
      return false;
  }
  return true;
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  if (((FieldResize *) op)->scan != CUF_RESIZE_BOTH_FIELDS)
    return cuf_op_run (op->steps[0], images, error);

  for (int field = 0; field < FIELDS; field++) {
    const CufImage from = cuf_image_field (images->in, field),
                   to = cuf_image_field (images->out, field);

    if (!cuf_op_run (op->steps[field], &(CufRun){ &from, 1, &to }, error))
      return false;
  }
  return true;
}

const CufOpClass cuf_field_resize_class = { .name = "field_resize",
  .size = sizeof (FieldResize),
  .steps = { &cuf_light_resize_class, &cuf_light_resize_class },
  .run = run,
  .takes_packings = true };
