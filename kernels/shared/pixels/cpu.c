/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/cpu.h"

/* Calls `body` with the sizes of a component's samples and steps as constants. */
#define WITH_CONSTANTS(body, bytes, step, ...) \
  ((bytes) == 2         ? body (2, step, __VA_ARGS__) \
          : (step) == 1 ? body (1, 1, __VA_ARGS__) \
          : (step) == 2 ? body (1, 2, __VA_ARGS__) \
          : (step) == 3 ? body (1, 3, __VA_ARGS__) \
                        : body (1, 4, __VA_ARGS__))

/* One row of a component within a run. */
typedef struct {
  uint8_t *samples;
  int count;
} Row;

static Row
find_row (const CufPixelRun *run, const CufPixelImage *image, int c, int line)
{
  const CufComponent *own = &image->samples.components[c];
  const int sub_x = cuf_is_chroma (c) && image->quads.sub_x;
  const int y = cuf_is_chroma (c) && image->quads.sub_y
      ? cuf_min (run->y / 2, image->quads.chroma_rows - 1)
      : cuf_min (run->y + line, image->quads.height - 1);

  return (Row){ own->data + (ptrdiff_t) y * own->pitch + (run->x >> sub_x) * own->step,
    (run->width + sub_x) >> sub_x };
}

CUF_INLINE void
load_row (int bytes, ptrdiff_t step, Row row, CufBits bits, float *restrict codes)
{
  for (ptrdiff_t i = 0; i < row.count; i++) {
    const int sample = cuf_load_sample (row.samples + i * step, bytes);

    codes[i] = (float) (bytes == 1 ? sample : cuf_bits_decode (bits, sample));
  }
}

CUF_INLINE void
store_row (int bytes, ptrdiff_t step, Row row, CufBits bits, const float *restrict codes)
{
  for (ptrdiff_t i = 0; i < row.count; i++)
    cuf_store_sample (row.samples + i * step, bytes,
        cuf_round_code (codes[i], cuf_bits_white (bits)) << (bytes == 1 ? 0 : bits.shift));
}

static void
load (CufPixelRun *run, const CufPixelImage *image)
{
  const CufComponents *all = &image->samples;
  float halves[CUF_RUN_PIXELS / 2] = { 0 };

  for (int i = 0; i < 2 * CUF_MAX_CHANNELS; i++) {
    const int c = i / 2, line = i % 2;
    const bool sub_x = cuf_is_chroma (c) && image->quads.sub_x;
    float *codes = run->codes[c][line];

    if (!all->components[c].data) {
      memset (codes, 0, run->width * sizeof *codes);
      continue;
    }

    const Row row = find_row (run, image, c, line);
    WITH_CONSTANTS (load_row, all->sample_bytes, all->components[c].step, row, all->bits,
        sub_x ? halves : codes);
    for (ptrdiff_t x = 0; sub_x && x < row.count; x++)
      codes[2 * x] = codes[2 * x + 1] = halves[x];
  }
}

CUF_INLINE void
find_means (float (*lines)[CUF_RUN_PIXELS], int line, bool sub_y, int count, float *restrict means)
{
  for (ptrdiff_t x = 0; x < count; x++)
    means[x] = cuf_quad_mean ((const float[]){ lines[line][2 * x], lines[line][2 * x + 1],
                                  lines[1][2 * x], lines[1][2 * x + 1] },
        0, true, sub_y);
}

static void
store (CufPixelRun *run, const CufPixelImage *image)
{
  const CufComponents *all = &image->samples;
  float means[CUF_RUN_PIXELS / 2];

  for (int i = 0; i < 2 * CUF_MAX_CHANNELS; i++) {
    const int c = i / 2, line = i % 2;
    const bool sub_x = cuf_is_chroma (c) && image->quads.sub_x,
               sub_y = cuf_is_chroma (c) && image->quads.sub_y;
    float (*lines)[CUF_RUN_PIXELS] = run->codes[c];

    if (!all->components[c].data ||
        (sub_y && (line == 1 || run->y / 2 >= image->quads.chroma_rows)))
      continue;

    const Row row = find_row (run, image, c, line);
    for (int other = 0; sub_x && run->width % 2 && other < 2; other++)
      lines[other][run->width] = lines[other][run->width - 1];
    if (sub_y)
      find_means (lines, 0, true, row.count, means);
    else if (sub_x)
      find_means (lines, line, false, row.count, means);
    WITH_CONSTANTS (store_row, all->sample_bytes, all->components[c].step, row, all->bits,
        sub_x ? means : lines[line]);
  }
}

#if CUF_HAVE_AVX2
CUF_AVX2 static void
move_with_avx2 (CufPixelRun *run, const CufPixelImage *image, bool stores)
{
  if (stores)
    store (run, image);
  else
    load (run, image);
}
#else
#define move_with_avx2(...) ((void) 0)
#endif

void
cuf_pixel_run_load (CufPixelRun *run, const CufPixelImage *image)
{
  if (cuf_cpu_has_avx2 ())
    move_with_avx2 (run, image, false);
  else
    load (run, image);
}

void
cuf_pixel_run_store (CufPixelRun *run, const CufPixelImage *image)
{
  if (cuf_cpu_has_avx2 ())
    move_with_avx2 (run, image, true);
  else
    store (run, image);
}
