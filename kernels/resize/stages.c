/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/stages.h"

#include "common/scratch.h"
#include "kernels/shared/light/light.h"

enum {
  /* Of the picture between the pass and a resize after it. Deeper ones take the slow kernels. */
  LEAST_MIDDLE_DEPTH = 10
};

/* A picture between two stages. */
typedef struct {
  CufFormat format;
  CufScratch scratch;
} Middle;

typedef struct {
  CufOp op;
  CufRect crop;
  CufOp *before, *pass, *after; /* each may be NULL */
  Middle middles[2];            /* before the pass and after it */
} LightResize;

/* A format like `model`, with this chroma and depth. */
static const CufFormat *
make_format (Middle *middle, const CufFormat *model, const CufFormat *chroma, int depth, bool alpha)
{
  const char *layout = model->family == CUF_FAMILY_RGB ? (alpha ? "GBRA" : "GBR")
      : alpha                                          ? "A420"
                                                       : "NV12";

  middle->format = *cuf_format_by_name (layout);
  middle->format.depth = depth;
  middle->format.sub_x = chroma->sub_x;
  middle->format.sub_y = chroma->sub_y;
  return &middle->format;
}

static CufRect
all_of (const CufPicture *picture)
{
  return (CufRect){ 0, 0, picture->width, picture->height };
}

static void
take_sites (CufPicture *picture, const CufPicture *model)
{
  memcpy (picture->cosited, model->cosited, sizeof picture->cosited);
  picture->short_chroma = model->short_chroma && picture->height == model->height;
  picture->phase[CUF_X] = picture->phase[CUF_Y] = 0;
}

/* What the pass reads. It keeps the input's depth and codes, so that flat areas reach it exactly.
 */
static CufPicture
picture_before (LightResize *self, CufRect content, const CufPicture *in, const CufPicture *out)
{
  const CufFormat *format = cuf_format_unpacked (in->format), *to = out->format;
  const bool shrinks = (int64_t) content.width * content.height <= (int64_t) in->width * in->height;
  const bool has_finer_chroma = to->sub_x + to->sub_y < format->sub_x + format->sub_y;
  CufPicture picture = *in;

  picture.width = shrinks ? content.width : in->width;
  picture.height = shrinks ? content.height : in->height;
  picture.format = format;
  take_sites (&picture, in);
  if (format->family == CUF_FAMILY_YUV && to->family != CUF_FAMILY_GRAY &&
      (shrinks || has_finer_chroma)) {
    if (to->sub_x != format->sub_x || to->sub_y != format->sub_y)
      picture.format =
          make_format (&self->middles[0], format, to, format->depth, format->has_alpha);
    take_sites (&picture, out);
  }
  return picture;
}

/* What the pass writes, if another resize follows. */
static CufPicture
picture_after (LightResize *self, const CufPicture *before, const CufPicture *out)
{
  const CufFormat *format = cuf_format_unpacked (out->format);
  const bool has_alpha = before->format->has_alpha;
  CufPicture picture = *out;

  picture.width = before->width;
  picture.height = before->height;
  picture.format = format->family == CUF_FAMILY_GRAY && !has_alpha
      ? format
      : make_format (&self->middles[1], format, before->format,
            cuf_max (format->depth, LEAST_MIDDLE_DEPTH), has_alpha);
  picture.headroom = picture.format == format ? out->headroom : 0;
  take_sites (&picture, before);
  return picture;
}

static bool
has_size (const CufPicture *picture, int width, int height)
{
  return picture->width == width && picture->height == height;
}

static bool
plan_before (LightResize *self, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *before, CufError *error)
{
  CufResizeParams own = *params;

  own.content = all_of (before);
  self->before = self->op.steps[0];
  return cuf_scratch_reserve (&self->middles[0].scratch, &self->op.stream, before, error) &&
      cuf_resize_plan (self->before, &own, in, before, error);
}

static bool
plan_after (LightResize *self, const CufResizeParams *params, bool dithers, const CufPicture *after,
    const CufPicture *out, CufError *error)
{
  CufResizeParams own = *params;

  own.crop = all_of (after);
  own.dithers = dithers;
  self->after = cuf_op_extra (&self->op, &cuf_resize_class, error);
  return self->after &&
      cuf_scratch_reserve (&self->middles[1].scratch, &self->op.stream, after, error) &&
      cuf_resize_plan (self->after, &own, after, out, error);
}

bool
cuf_light_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  LightResize *self = (LightResize *) op;
  const CufLightChange change = cuf_picture_light_change (in, out, params->color);

  self->before = self->pass = self->after = NULL;
  if (!cuf_light_changes (change))
    return cuf_resize_plan (op->steps[0], params, in, out, error);

  const CufPicture cropped = cuf_picture_crop (in, params->crop),
                   from = cuf_picture_with_depth (&cropped, params->bit_depth),
                   to = cuf_picture_with_depth (out, params->bit_depth);
  const CufPicture before = picture_before (self, params->content, &from, &to);
  const bool starts_with_pass =
      has_size (&from, before.width, before.height) && cuf_picture_sites_equal (&from, &before);
  const bool ends_with_pass = cuf_picture_is_all (&to, params->content) &&
      has_size (&to, before.width, before.height) &&
      (to.format->family == CUF_FAMILY_GRAY || cuf_picture_sites_equal (&to, &before)) &&
      !(params->weighs_alpha && from.format->has_alpha && !to.format->has_alpha);
  const CufPicture after = ends_with_pass ? to : picture_after (self, &before, &to);
  const bool dithers = cuf_resize_dithers (params, in, out);

  self->crop = params->crop;
  self->pass = cuf_op_extra (op, &cuf_light_class, error);
  return self->pass && (starts_with_pass || plan_before (self, params, in, &before, error)) &&
      cuf_light_plan (self->pass, change, dithers && ends_with_pass, &before, &after, error) &&
      (ends_with_pass || plan_after (self, params, dithers, &after, out, error));
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  const LightResize *self = (LightResize *) op;

  if (!self->pass)
    return cuf_op_run (op->steps[0], images, error);

  const CufImage cropped = cuf_image_crop (images->in, self->crop),
                 *before = self->before ? &self->middles[0].scratch.image : &cropped,
                 *after = self->after ? &self->middles[1].scratch.image : images->out;
  return (!self->before || cuf_op_run (self->before, &(CufRun){ images->in, 1, before }, error)) &&
      cuf_op_run (self->pass, &(CufRun){ before, 1, after }, error) &&
      (!self->after || cuf_op_run (self->after, &(CufRun){ after, 1, images->out }, error));
}

static void
clear (CufOp *op)
{
  LightResize *self = (LightResize *) op;

  for (int i = 0; i < CUF_N_ELEMENTS (self->middles); i++)
    cuf_scratch_clear (&self->middles[i].scratch, &op->stream);
}

const CufOpClass cuf_light_resize_class = { .name = "light_resize",
  .size = sizeof (LightResize),
  .steps = { &cuf_resize_class },
  .run = run,
  .clear = clear,
  .takes_packings = true };
