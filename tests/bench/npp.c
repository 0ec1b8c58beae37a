/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/peers.h"

#if HAVE_NPP
#include "tests/bench/npp-api.h"

enum {
  RESULT_BYTES = 256
};

static NppStreamContext context;
static uint8_t *scratch; /* holds a row's two maps, or is NPP's own */
static CufMatrix forward;

static void
upload_maps (const Row *row)
{
  const size_t count = (size_t) row->out.width * row->out.height;
  float *maps = malloc (2 * count * sizeof *maps), *at = maps;

  for (int y = 0; y < row->out.height; y++) {
    for (int x = 0; x < row->out.width; x++, at++) {
      CufPoint point = { -1, -1 };
      cuf_map_to_input (&row->warp.map, (CufPoint){ x, y }, &point);
      at[0] = (float) point.x;
      at[count] = (float) point.y;
    }
  }
  cudaMemcpy (scratch, maps, 2 * count * sizeof *maps, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize ();
  free (maps);
}

static bool
prepare (const Row *row, const CufStream *stream)
{
  context = npp_context (stream);
  scratch = peer_scratch (stream);
  if (row->work == WORK_WARP && row->warp.map.kind != CUF_MAP_MATRIX)
    upload_maps (row);
  cuf_matrix_invert (row->warp.map.matrix, &forward);
  return true;
}

static int
interpolation (const Row *row)
{
  if (row->work == WORK_WARP)
    return row->warp.method == CUF_SAMPLE_CATROM ? NPPI_INTER_CUBIC : NPPI_INTER_LINEAR;
  switch (row->resize.filter) {
    case CUF_FILTER_NEAREST:
      return NPPI_INTER_NN;
    case CUF_FILTER_CATROM:
      return NPPI_INTER_CUBIC;
    case CUF_FILTER_LANCZOS:
      return NPPI_INTER_LANCZOS;
    case CUF_FILTER_AREA:
      return NPPI_INTER_SUPER;
    default:
      return NPPI_INTER_LINEAR;
  }
}

#define BY_CHANNELS(name) \
  (channels == 1 ? name##_C1R_Ctx : channels == 3 ? name##_C3R_Ctx : name##_C4R_Ctx)

static NppStatus
call (const Row *row, const uint8_t *src, int src_pitch, uint8_t *dst, int dst_pitch)
{
  const int channels = row->in.format->grids[0].channels;
  const NppiSize in = { row->in.width, row->in.height }, out = { row->out.width, row->out.height };
  const NppiRect from = { 0, 0, in.width, in.height }, to = { 0, 0, out.width, out.height };
  const float *maps = (const float *) scratch;

  switch (row->work) {
    case WORK_MIRROR:
      return BY_CHANNELS (nppiMirror_8u) (src, src_pitch, dst, dst_pitch, in,
          !row->mirror.flip_x      ? NPP_HORIZONTAL_AXIS
              : row->mirror.flip_y ? NPP_BOTH_AXIS
                                   : NPP_VERTICAL_AXIS,
          context);
    case WORK_RESIZE:
      return BY_CHANNELS (nppiResize_8u) (
          src, src_pitch, in, from, dst, dst_pitch, out, to, interpolation (row), context);
    case WORK_DEMOSAIC:
      return nppiCFAToRGB_8u_C1C3R_Ctx (
          src, src_pitch, in, from, dst, dst_pitch, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, context);
    case WORK_CANNY:
      return nppiFilterCannyBorder_8u_C1R_Ctx (src, src_pitch, in, (NppiPoint){ 0, 0 }, dst,
          dst_pitch, out, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 50, 150, nppiNormL2,
          NPP_BORDER_REPLICATE, scratch, context);
    case WORK_COMPARE:
      if (BY_CHANNELS (nppiDotProd_8u64f) (src, src_pitch, dst, dst_pitch, in, (double *) scratch,
              scratch + RESULT_BYTES, context) < 0)
        return NPP_ERROR;
      return BY_CHANNELS (nppiNormDiff_L1_8u) (
          src, src_pitch, dst, dst_pitch, in, (double *) scratch, scratch + RESULT_BYTES, context);
    default:
      if (row->warp.map.kind != CUF_MAP_MATRIX)
        return BY_CHANNELS (nppiRemap_8u) (src, in, src_pitch, from, maps, 4 * out.width,
            maps + (ptrdiff_t) out.width * out.height, 4 * out.width, dst, dst_pitch, out,
            interpolation (row), context);
      if (cuf_matrix_is_affine (row->warp.map.matrix))
        return BY_CHANNELS (nppiWarpAffine_8u) (
            src, in, src_pitch, from, dst, dst_pitch, to, forward.m, interpolation (row), context);
      return BY_CHANNELS (nppiWarpPerspective_8u) (
          src, in, src_pitch, from, dst, dst_pitch, to, forward.m, interpolation (row), context);
  }
}

static void
run (const Round *round, int index)
{
  const Row *row = round->row;
  const CufImage *src = &round->src[index], *dst = &round->dst[index];

  npp_check (row, call (row, src->planes[0], src->pitches[0], dst->planes[0], dst->pitches[0]));
}
const Peer npp_peer = { prepare, NULL, run };
#else
const Peer npp_peer = { 0 };
#endif
