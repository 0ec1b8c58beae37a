/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/custom/custom.h"

#include <stdio.h>

#include "kernels/resize/resize.h"
#include "kernels/shared/pixels/pixels.h"

typedef struct {
  CufOp op;
  CufBuffer code; /* on the host */
  size_t code_size;
  void *module;
  void *quads, *patches; /* its kernels */
  int patch_width;
  CufCustomJob job;
} Custom;

/* With four bytes to a pixel, a wider patch would take two accesses that each use half a sector. */
static int
find_patch_width (const CufPicture *in, const CufPicture *out)
{
  return cuf_format_unpacked (in->format)->grids[0].step == 4 &&
          cuf_format_unpacked (out->format)->grids[0].step == 4
      ? 4
      : 8;
}

static int
write_arrangement (char *text, const char *macro, const CufPicture *picture)
{
  const CufFormat *format = cuf_format_unpacked (picture->format);
  int places[CUF_MAX_CHANNELS];

  cuf_pixels_places (format, places);
  return sprintf (text, "#define %s %d, %d, %d, %d, %d, %d, %d\n", macro,
      cuf_format_sample_bytes (format), format->sub_x, format->sub_y, places[0], places[1],
      places[2], places[3]);
}

void
cuf_custom_write_macros (
    const CufPicture *in, const CufPicture *out, char text[CUF_CUSTOM_MACROS_BYTES])
{
  text += write_arrangement (text, "CUF_IN", in);
  text += write_arrangement (text, "CUF_OUT", out);
  sprintf (text, "#define CUF_SAME_SIZE %d\n#define CUF_PATCH_WIDTH %d\n",
      in->width == out->width && in->height == out->height, find_patch_width (in, out));
}

static void
clear (CufOp *op)
{
  Custom *self = (Custom *) op;

  if (self->module) {
    cuf_stream_drain (&op->stream, NULL);
    (void) CUF_GPU_CALL (op->stream.gpu, NULL, cuModuleUnload, self->module);
  }
  self->module = NULL;
  self->code_size = 0;
  cuf_buffer_clear (&self->code, &(CufStream){ 0 });
}

static bool
load (Custom *self, const void *code, size_t size, CufError *error)
{
  CufGpu *gpu = self->op.stream.gpu;

  if (size == self->code_size && memcmp (code, self->code.data, size) == 0)
    return true;
  clear (&self->op);
  if (!cuf_buffer_reserve (&self->code, &(CufStream){ 0 }, size, error) ||
      !CUF_GPU_CALL (gpu, error, cuModuleLoadData, &self->module, code) ||
      !CUF_GPU_CALL (
          gpu, error, cuModuleGetFunction, &self->quads, self->module, "cuf_custom_quads") ||
      !CUF_GPU_CALL (
          gpu, error, cuModuleGetFunction, &self->patches, self->module, "cuf_custom_patches"))
    return false;
  memcpy (self->code.data, code, size);
  self->code_size = size;
  return true;
}

bool
cuf_custom_plan (CufOp *op, const void *code, size_t size, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Custom *self = (Custom *) op;
  CufCustomJob *job = &self->job;
  const CufColorTransform to_rgb = cuf_color_to_rgb (in), from_rgb = cuf_color_from_rgb (out);

  if (!code) {
    clear (op);
    return cuf_resize_plan (op->steps[0],
        &(CufResizeParams){ CUF_FILTER_BILINEAR, true, { 0, 0, in->width, in->height },
            { 0, 0, out->width, out->height }, 0xff000000, .weighs_alpha = true },
        in, out, error);
  }

  self->patch_width = find_patch_width (in, out);
  job->to_rgb = cuf_color_matrix (&to_rgb, 0);
  job->from_rgb = cuf_color_matrix (&from_rgb, 0);
  job->alpha_gain = in->format->has_alpha ? 1 / (float) cuf_bits_max (cuf_picture_bits (in)) : 0;
  job->alpha_offset = in->format->has_alpha ? 0 : 1;
  job->opaque = (float) cuf_bits_max (cuf_picture_bits (out));
  for (CufAxis axis = CUF_X; axis <= CUF_Y; axis++)
    job->chroma_origin[axis] = in->cosited[axis] ? 0 : 0.5F;
  return load (self, code, size, error);
}

CufCustomJob *
cuf_custom_job (CufOp *op)
{
  return &((Custom *) op)->job;
}

static bool
launch (void *data, bool in_patches, CufError *error)
{
  const Custom *self = data;

  return cuf_stream_launch (&self->op.stream,
      &(CufLaunch){ in_patches ? self->patches : self->quads, self->job.pixels.tiling.end_block,
          CUF_PIXEL_THREADS, 0, &self->job },
      error);
}

static bool
run_kernel (CufOp *op, const CufRun *images, CufError *error)
{
  Custom *self = (Custom *) op;
  const CufPicture *out = &images->out->picture;

  self->job.pixels = (CufPixelJob){ cuf_pixel_image (images->in), cuf_pixel_image (images->out) };
  return cuf_pixels_cover (&self->job.pixels, (CufRect){ 0, 0, out->width, out->height },
      cuf_pixels_allow_patches (images->in) && cuf_pixels_allow_patches (images->out)
          ? self->patch_width
          : 0,
      launch, self, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  return ((Custom *) op)->module ? cuf_op_run_on_grids (op, run_kernel, images, false, error)
                                 : cuf_op_run (op->steps[0], images, error);
}

const CufOpClass cuf_custom_class = { .name = "custom",
  .size = sizeof (Custom),
  .steps = { &cuf_resize_class },
  .run = run,
  .clear = clear,
  .takes_packings = true };
