/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/draw/kernels.h"

static void
copy_part (const CufDrawPart *part)
{
  const CufGrid *src = &part->src, *dst = &part->dst;

  for (int y = 0; y < dst->height; y++) {
    if (cuf_grid_is_dense (dst)) {
      memcpy (cuf_grid_row (dst, y), cuf_grid_row (src, y), cuf_grid_row_bytes (dst));
    } else {
      for (int x = 0; x < dst->width; x++)
        cuf_draw_copy_pixel (part, x, y);
    }
  }
}

CUF_INLINE void
paint_mark (const CufDrawJob *job, CufMark mark, CufMarkKind kind, int sample_bytes)
{
  const CufRect cells = cuf_draw_cells (mark.rect, (CufRect){ 0, 0, job->width, job->height });

  for (int row = cells.y; row < cells.y + cells.height; row++) {
    for (int column = cells.x; column < cells.x + cells.width; column++)
      cuf_draw_cell (job, &mark, kind, sample_bytes, job->light, column, row);
  }
}

CUF_INLINE void
paint_marks (const CufDrawJob *job, int sample_bytes)
{
  for (int i = 0; i < job->n_marks; i++) {
    const CufMark mark = job->marks[i];

    if (mark.kind == CUF_MARK_PICTURE)
      paint_mark (job, mark, CUF_MARK_PICTURE, sample_bytes);
    else if (mark.kind == CUF_MARK_STROKE)
      paint_mark (job, mark, CUF_MARK_STROKE, sample_bytes);
    else if (mark.kind == CUF_MARK_MASK)
      paint_mark (job, mark, CUF_MARK_MASK, sample_bytes);
    else
      paint_mark (job, mark, CUF_MARK_FILL, sample_bytes);
  }
}

static void
draw (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufDrawJob job = *(const CufDrawJob *) data;

  for (int i = 0; i < job.n_parts; i++)
    copy_part (&job.parts[i]);
  if (job.sample_bytes == 1)
    paint_marks (&job, 1);
  else
    paint_marks (&job, 2);
}

const CufCpuKernel cuf_draw_cpu = { draw };
