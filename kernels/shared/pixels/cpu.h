/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's side of job.h. It takes two rows at a time in runs, as an array of floats for each
 * component, so that each of its loops becomes vector code. */
#pragma once

#include "kernels/shared/pixels/job.h"
#include "kernels/vector.h"

enum {
  CUF_RUN_PIXELS = 256
};

typedef struct {
  int x, y, width; /* in pixels. x and y are even */
  float codes[CUF_MAX_CHANNELS][2][CUF_RUN_PIXELS];
} CufPixelRun;

void cuf_pixel_run_load (CufPixelRun *run, const CufPixelImage *image);
void cuf_pixel_run_store (CufPixelRun *run, const CufPixelImage *image);

/* Defines the CufCpuKernel of a function that takes the job, the site and the codes. A last odd row
 * is made twice, as a quad's is. */
#define CUF_DEFINE_PIXEL_CPU(name, Job, function) \
  static void function##_rows (const void *data, void *scratch, CufSlice slice) \
  { \
    const Job job = *(const Job *) data; \
    const CufRect part = job.pixels.part; \
    const int right = cuf_min (2 * (part.x + part.width), job.pixels.out.quads.width); \
    CufPixelRun run; \
\
    CUF_FOR_EACH_IN_SLICE (row, slice, part.height) { \
      for (run.x = 2 * part.x, run.y = 2 * (part.y + row); run.x < right; \
           run.x += CUF_RUN_PIXELS) { \
        const int x = run.x, width = run.width = cuf_min (right - x, CUF_RUN_PIXELS); \
\
        cuf_pixel_run_load (&run, &job.pixels.in); \
        for (int line = 0; line < 2; line++) { \
          const int y = cuf_min (run.y + line, job.pixels.out.quads.height - 1); \
\
          for (int i = 0; i < width; i++) { \
            float codes[] = { run.codes[0][line][i], run.codes[1][line][i], run.codes[2][line][i], \
              run.codes[3][line][i] }; \
\
            function (&job, (CufPixelSite){ x + i, y, true }, codes); \
            CUF_UNROLL \
            for (int c = 0; c < CUF_MAX_CHANNELS; c++) \
              run.codes[c][line][i] = codes[c]; \
          } \
        } \
        cuf_pixel_run_store (&run, &job.pixels.out); \
      } \
    } \
  } \
  CUF_DEFINE_VECTOR_KERNEL (name, function##_rows, .is_sliced = true)
